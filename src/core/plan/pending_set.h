/* A bake before its arrays are laid out. Triangles that are known to be alike are one group, and each
 * group has a tree. */
#ifndef DP_PENDING_SET_H
#define DP_PENDING_SET_H

#include "core/tree/store.h"

#include <dapple/fit.h>

/* Shares of the whole pending set. Worth is area times priority. */
typedef struct dp_weight {
    float worth, area;
} dp_weight;

/* In doubles, as a float would stop growing after some millions of terms. */
typedef struct dp_weight_sum {
    double worth, area;
} dp_weight_sum;

static inline void dp_add_weight(dp_weight_sum *sum, double worth, double area) {
    sum->worth += worth;
    sum->area += area;
}

/* What multiplies a mesh's weights to give shares. */
typedef struct dp_weight_scale {
    double worth, area;
    bool equal; /* every weight is 0, so all count as 1 */
} dp_weight_scale;

/* How a group is expected to do at levels past those of its tree. Shares are of its own area. */
typedef struct dp_forecast {
    float unknown;   /* at `level`: counted in its tree, or if that is coarser, sampled */
    float reducible; /* the part of that which finer levels can make known; 0 if there are none */
    uint8_t level, max_level, format;
    bool doubtful; /* the last level gained little, so the next ones may well gain nothing */
} dp_forecast;

typedef struct dp_pending_set {
    dp_workers *workers;
    dp_store *store;

    uint32_t mesh_count;
    dapple_mesh_map *meshes;  /* triangle counts and fingerprints; an index_size of 0 gets no micromap */
    dapple_worth *worth;      /* per mesh */
    uint32_t *first_triangle; /* per mesh, and then the total */
    uint32_t *group_of;       /* per triangle */

    uint32_t group_count;
    dp_stored_tree **trees;
    bool *pinned;           /* the group keeps its tree, unless the pinned ones alone pass the budget */
    dp_weight *weights;     /* NULL until dp_weigh_groups() */
    dp_forecast *forecasts; /* NULL unless finer trees can be had */
    double work_price;      /* see dp_skip_slow_levels(); 0 for none */
    dp_weight lost;         /* what meshes with no micromap weigh */
    dp_weight_scale scale;
} dp_pending_set;

/* Starts a pending set with room for its meshes. Destroy it whether this succeeds or not. */
dapple_status dp_pending_begin(dp_pending_set *pending, dp_workers *workers, uint32_t mesh_count,
                               dapple_error *error);

/* Call these two in turn, once the meshes' triangle counts and then the number of groups are known. */
dapple_status dp_pending_add_triangles(dp_pending_set *pending, dapple_error *error);
dapple_status dp_pending_add_groups(dp_pending_set *pending, uint32_t group_count, dapple_error *error);

void dp_pending_destroy(dp_pending_set *pending);

/* Frees only the arrays that have an entry for each group. */
void dp_pending_free_groups(dp_pending_set *pending, const dapple_host *host);

/* Whether any group is pinned, or any is not. */
bool dp_pending_has_groups(const dp_pending_set *pending, bool pinned);

#endif
