/* A triangle in a mip's texel space, with the guard band that covers where a GPU may really sample. */
#ifndef DP_TEXEL_TRIANGLE_H
#define DP_TEXEL_TRIANGLE_H

#include "core/bake/cpu/sampled_mip.h"

/* Under the linear filter texel centres lie at whole coordinates, and under the nearest one texel
 * borders do. Either way alpha is smooth within a unit cell. Arrays go by axis. */
typedef struct dp_texel_triangle {
    double origin[2];
    double edges[2][2];     /* to corner 1, and to corner 2 */
    double low[2], high[2]; /* bounds, from the origin */
    double guard[2];
} dp_texel_triangle;

DP_INLINE dp_texel_triangle dp_texel_triangle_of(const dp_corners *corners, const dp_uv_mapping *mapping,
                                                 const dp_sampled_mip *mip) {
    dp_texel_triangle placed;
    for (int a = 0; a < 2; a++) {
        const float *row = mapping->transform[a];
        const double texels = mip->axes[a].texels;
        double at[3], magnitude = 0;
        for (int c = 0; c < 3; c++) {
            const double from_u = (double)row[0] * corners->uvs[c][0];
            const double from_v = (double)row[1] * corners->uvs[c][1];
            at[c] = (from_u + from_v + row[2]) * texels;
            magnitude = DP_MAX(fabs(from_u) + fabs(from_v), magnitude);
        }
        const double first = at[1] - at[0], second = at[2] - at[0];
        placed.origin[a] = at[0] - (mip->nearest ? 0 : 0.5);
        placed.edges[a][0] = first;
        placed.edges[a][1] = second;
        /* These are the least and the most of the two and 0, written so that compilers make no branches of
         * them. */
        const double less = DP_MIN(first, second), more = DP_MAX(first, second);
        placed.low[a] = (less - fabs(less)) / 2;
        placed.high[a] = (more + fabs(more)) / 2;
        placed.guard[a] =
            dp_guard(mapping, texels, magnitude + fabsf(row[2]), placed.high[a] - placed.low[a]);
    }
    return placed;
}

/* In texels. */
static inline double dp_texel_triangle_extent(const dp_texel_triangle *placed) {
    return DP_MAX(placed->high[0] - placed->low[0], placed->high[1] - placed->low[1]);
}

#endif
