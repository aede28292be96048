/* EXT_mesh_opacity_micromap as a file holds it, and the notes that Dapple keeps in its `extras`. */
#ifndef DP_GLTF_MICROMAP_EXTENSION_H
#define DP_GLTF_MICROMAP_EXTENSION_H

#include "scene/gltf/primitives.h"

#define DP_MICROMAP_EXTENSION "EXT_mesh_opacity_micromap"

enum {
    DP_NOTES_VERSION = 1
};

/* The root's array of micromaps, unchecked, or NULL. */
const json_t *dp_stored_micromaps(dp_gltf *gltf);

/* A primitive's extension object, or NULL. */
const json_t *dp_stored_attachment(dp_gltf *gltf, const dp_gltf_primitive *primitive);

/* The number of the micromap that an attachment names, or DAPPLE_NONE with a failure. */
uint32_t dp_attached_micromap(dp_gltf *gltf, const json_t *attachment);

/* An object's `extras.dapple`, or NULL. */
const json_t *dp_stored_notes(const json_t *object);

/* The settings that Dapple recorded, or no bytes. */
dp_bytes dp_stored_recipe(dp_gltf *gltf);

/* An attachment's fingerprint, which is all zero if it has none, and the `extras` that record one. */
dapple_fingerprint dp_stored_fingerprint(dp_gltf *gltf, const json_t *attachment);
json_t *dp_fingerprint_notes(const dapple_fingerprint *fingerprint);

/* The rest take a primitive that has a micromap. */

/* Whether its micromap has 2-state records alone. Its special indices are then approximate too. */
bool dp_stored_is_two_state(dp_gltf *gltf, const dp_gltf_primitive *primitive);

/* Its triangle count, as far as that can be told without decompressing it. */
uint32_t dp_stored_triangle_count(dp_gltf *gltf, const dp_gltf_primitive *primitive);

#endif
