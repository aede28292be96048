/* What a set holds, mesh by mesh: bytes, levels and the share of each state. */
#ifndef DAPPLE_STATS_H
#define DAPPLE_STATS_H

#include "fit.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dapple_stats {
    uint64_t triangles;
    uint64_t uniform_triangles[4];                  /* those with a special index, by dapple_state */
    uint64_t level_triangles[DAPPLE_MAX_LEVEL + 1]; /* those with a record, by its level */
    uint32_t min_level, max_level;                  /* of those records; 0 if there are none */
    uint32_t formats;                               /* their dapple_format values, ORed */
    uint64_t records;                               /* distinct ones */
    /* A record's cost is divided among the meshes that use it. `bytes` is the sum of the other three. */
    uint64_t state_bytes, record_bytes, index_bytes, bytes;
    double weight;   /* of all triangles */
    double share[4]; /* of the weight, by dapple_state. A mesh with no micromap is unknown-opaque. */
} dapple_stats;

/* Fills `meshes`, one entry per mesh, and `total`, whose bytes are dapple_set_bytes(). Either may be NULL.
 * `worth` has one entry per mesh, or is NULL for equal triangles. A mesh whose triangles all weigh 0 has
 * the shares of equal triangles. */
DAPPLE_API dapple_status dapple_set_stats(const dapple_set *set, const dapple_worth *worth,
                                          const dapple_host *host, dapple_stats *meshes, dapple_stats *total,
                                          dapple_error *error);

/* Adds a mesh to a group, such as a material's. Start from all zero. `records` then counts a record once
 * for each mesh that uses it. */
DAPPLE_API void dapple_stats_add(dapple_stats *sum, const dapple_stats *part);

DAPPLE_INLINE double dapple_unknown_share(const dapple_stats *stats) {
    return stats->share[DAPPLE_UNKNOWN_TRANSPARENT] + stats->share[DAPPLE_UNKNOWN_OPAQUE];
}

#ifdef __cplusplus
}
#endif
#endif
