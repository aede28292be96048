/* Reading triangles' corners, with UVs rounded to the mapping's grid: one at a time, or a batch laid out for
 * vectors. */
#ifndef DP_CORNERS_H
#define DP_CORNERS_H

#include "base/mesh_arrays.h"
#include "core/bake/uv_mapping.h"

/* What a surface gives a triangle's corners. */
typedef struct dp_corners {
    float uvs[3][2];
    float alphas[3];
} dp_corners;

static inline bool dp_has_vertex_alpha(const dp_corners *corners) {
    return corners->alphas[0] != 1 || corners->alphas[1] != 1 || corners->alphas[2] != 1;
}

/* Of vertex alphas or of texel values. Both ends are included. */
typedef struct dp_interval {
    float least, most;
} dp_interval;

enum {
    DP_BATCH = 32
};

/* By corner, then axis. Places past the count repeat the first triangle. */
typedef struct dp_corner_batch {
    float uvs[3][2][DP_BATCH];
    float alphas[3][DP_BATCH]; /* not set unless `has_alphas` */
    bool has_alphas;
} dp_corner_batch;

/* `count` is 1 to DP_BATCH. */
void dp_read_batch(const dapple_mesh *mesh, uint32_t surface, const dp_uv_mapping *mapping,
                   const uint32_t *triangles, uint32_t count, dp_corner_batch *batch);

dp_corners dp_read_triangle(const dapple_mesh *mesh, uint32_t surface, const dp_uv_mapping *mapping,
                            uint32_t triangle);

DP_INLINE dp_corners dp_batch_corners(const dp_corner_batch *batch, uint32_t place) {
    dp_corners corners = {{{0}}, {1, 1, 1}};
    for (int c = 0; c < 3; c++) {
        corners.uvs[c][0] = batch->uvs[c][0][place];
        corners.uvs[c][1] = batch->uvs[c][1][place];
    }
    for (int c = 0; batch->has_alphas && c < 3; c++)
        corners.alphas[c] = batch->alphas[c][place];
    return corners;
}

#endif
