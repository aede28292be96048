/* EXT_mesh_opacity_micromap as a file holds it, and what Dapple keeps in its `extras`. */
#ifndef DP_SCENE_STORED_H
#define DP_SCENE_STORED_H

#include "scene/gltf/primitives.h"

#define DP_MICROMAP_EXTENSION "EXT_mesh_opacity_micromap"

enum {
    DP_NOTES_VERSION = 1,
    DP_FINGERPRINT_WORDS = sizeof(dapple_fingerprint) / sizeof(uint64_t),
    DP_WORD_DIGITS = 16,
    DP_FINGERPRINT_DIGITS = DP_FINGERPRINT_WORDS * DP_WORD_DIGITS
};

/* The root's array of micromaps, unchecked, or NULL. */
const json_t *dp_stored_micromaps(dp_gltf *gltf);

/* A primitive's extension object, or NULL. */
const json_t *dp_stored_attachment(dp_gltf *gltf, const dp_primitive *primitive);

/* The settings that Dapple recorded, or no bytes. */
dp_bytes dp_stored_recipe(dp_gltf *gltf);

/* Marks the views and accessors that serve nothing but the stored bake. That bake may be damaged. */
void dp_mark_obsolete(dp_gltf *gltf, const dp_primitives *primitives);

/* The rest take a primitive that has a micromap. */

/* Whether its micromap has 2-state records alone, so that its special indices approximate too. */
bool dp_stored_is_two_state(dp_gltf *gltf, const dp_primitive *primitive);

/* Its triangle count as far as that can be told without decompressing it. */
uint32_t dp_stored_triangle_count(dp_gltf *gltf, const dp_primitive *primitive);

#endif
