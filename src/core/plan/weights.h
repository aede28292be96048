/* What each group weighs: the sum of its triangles' weights, as a share of the whole. */
#ifndef DP_WEIGHTS_H
#define DP_WEIGHTS_H

#include "core/plan/pending_set.h"

/* Sets `weights`, over the meshes that have a micromap, and `lost` and `scale`. */
dapple_status dp_weigh_groups(dp_pending_set *pending, dapple_error *error);

static inline double dp_triangle_area(const dp_pending_set *pending, uint32_t mesh, uint32_t triangle) {
    return pending->worth[mesh].weights && !pending->scale.equal ? pending->worth[mesh].weights[triangle] : 1;
}

static inline double dp_mesh_priority(const dp_pending_set *pending, uint32_t mesh) {
    return pending->worth[mesh].priority > 0 ? pending->worth[mesh].priority : 1;
}

#endif
