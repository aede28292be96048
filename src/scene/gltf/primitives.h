/* The triangles and vertex attributes of each primitive, whether stored plainly or by Draco. */
#ifndef DP_GLTF_PRIMITIVES_H
#define DP_GLTF_PRIMITIVES_H

#include "scene/gltf/accessors.h"

#define DP_DRACO_EXTENSION "KHR_draco_mesh_compression"

enum {
    DP_MODE_TRIANGLES = 4 /* then strips and fans, in dapple_topology's order */
};

typedef struct dp_gltf_primitive {
    const json_t *json, *attributes;
    const json_t *draco; /* its extension, or NULL */
    uint32_t mesh, number;
    uint32_t triangle_count, vertex_count;
    dapple_topology topology;
    dp_accessor *indices; /* or NULL */
    bool wanted;          /* for dp_decompress_primitives() */

    /* Once decompressed: one for each of `attributes`, with no data where Draco has none for it. */
    dp_accessor *decompressed;
} dp_gltf_primitive;

typedef struct dp_gltf_primitives {
    dp_gltf_primitive *items;
    uint32_t count;
    uint32_t *first; /* for each glTF mesh, and one more for the end */
} dp_gltf_primitives;

/* From the JSON alone. */
dp_gltf_primitives dp_read_primitives(dp_gltf *gltf);

/* Whether reading its indices takes decompression. */
bool dp_primitive_is_compressed(const dp_gltf *gltf, const dp_gltf_primitive *primitive);

/* The rest take a primitive that Draco does not hold, or that has been decompressed. */

/* A mesh with its counts and its checked indices, and nothing else. */
dapple_mesh dp_primitive_triangles(dp_gltf *gltf, const dp_gltf_primitive *primitive);

/* Loaded, with `least` to `most` numbers for each vertex. NULL if it is absent, or on failure. */
dp_accessor *dp_primitive_attribute(dp_gltf *gltf, const dp_gltf_primitive *primitive, const char *name,
                                    uint32_t least, uint32_t most);

/* The triangles as a list of 32-bit indices. NULL comes only with a failure. */
const uint32_t *dp_primitive_list(dp_gltf *gltf, const dp_gltf_primitive *primitive);

typedef struct dp_attribute_name {
    char text[24];
} dp_attribute_name;

dp_attribute_name dp_uv_set_name(uint32_t set);

#endif
