/* Reading triangles' corners as a view sees them: one at a time, or a batch laid out for vectors. */
#ifndef DP_CORNERS_H
#define DP_CORNERS_H

#include "core/bake/cpu/texel_triangle.h"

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
