/* A bake before its arrays are laid out. Triangles that are known to be alike are one piece, and each
 * piece has a shape. */
#ifndef DP_PENDING_SET_H
#define DP_PENDING_SET_H

#include "core/tree/store.h"

#include <dapple/fit.h>

/* Shares of the whole draft. Worth is area times priority. */
typedef struct dp_weight {
    float worth, area;
} dp_weight;

typedef struct dp_draft {
    dp_workers *workers;
    dp_store *store;

    uint32_t mesh_count;
    dapple_mesh_map *meshes;  /* triangle counts and fingerprints; an index_size of 0 gets no micromap */
    dapple_worth *worth;      /* per mesh */
    uint32_t *first_triangle; /* per mesh, and then the total */
    uint32_t *pieces;         /* per triangle */

    uint32_t piece_count;
    dp_shape **shapes;
    bool *pinned;       /* the piece keeps its shape, unless the pinned ones alone pass the budget */
    dp_weight *weights; /* NULL until dp_draft_weigh() */
    dp_weight lost;     /* what meshes with no micromap weigh */
} dp_draft;

/* Starts a draft with room for its meshes. Destroy it whether this succeeds or not. */
dapple_status dp_draft_begin(dp_draft *draft, dp_workers *workers, uint32_t mesh_count, dapple_error *error);

/* Call these two in turn, once the meshes' triangle counts and then the number of pieces are known. */
dapple_status dp_draft_add_triangles(dp_draft *draft, dapple_error *error);
dapple_status dp_draft_add_pieces(dp_draft *draft, uint32_t piece_count, dapple_error *error);

void dp_draft_destroy(dp_draft *draft);

/* Whether any piece is pinned, or any is not. */
bool dp_draft_has_pieces(const dp_draft *draft, bool pinned);

/* Sums the triangles' weights by piece, over the meshes that have a micromap. */
dapple_status dp_draft_weigh(dp_draft *draft, dapple_error *error);

/* What multiplies a mesh's weights to give shares. */
typedef struct dp_scale {
    double worth, area;
    bool equal; /* every weight is 0, so all count as 1 */
} dp_scale;

dp_scale dp_draft_scale(const dp_draft *draft);

static inline double dp_triangle_area(const dp_draft *draft, const dp_scale *scale, uint32_t mesh,
                                      uint32_t triangle) {
    return draft->worth[mesh].weights && !scale->equal ? draft->worth[mesh].weights[triangle] : 1;
}

static inline double dp_mesh_priority(const dp_draft *draft, uint32_t mesh) {
    return draft->worth[mesh].priority > 0 ? draft->worth[mesh].priority : 1;
}

#endif
