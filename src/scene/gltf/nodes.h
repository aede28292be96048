/* The node trees, and where they place meshes. */
#ifndef DP_GLTF_NODES_H
#define DP_GLTF_NODES_H

#include "scene/gltf/document.h"

/* An affine transform, by rows. */
typedef struct dp_affine {
    double m[3][4];
} dp_affine;

extern const dp_affine dp_identity;

typedef struct dp_gltf_node {
    const json_t *json;
    dp_affine world;
    uint32_t parent, depth;
    uint32_t mesh;           /* or DAPPLE_NONE */
    uint32_t instance_count; /* of that mesh */
    bool shown;              /* in the default scene */
} dp_gltf_node;

typedef struct dp_gltf_nodes {
    dp_gltf_node *items;
    uint32_t count;
} dp_gltf_nodes;

/* Checks that they form trees, and the limits on depth and instances. It reads no buffer. */
dp_gltf_nodes dp_read_nodes(dp_gltf *gltf);

/* Calls `place` with the world transform of each instance of a node's mesh. */
void dp_visit_instances(dp_gltf *gltf, const dp_gltf_nodes *nodes, const dp_gltf_node *node,
                        void (*place)(void *context, uint32_t mesh, const dp_affine *world), void *context);

#endif
