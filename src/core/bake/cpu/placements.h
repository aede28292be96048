/* Triangles in a mip's texel space, with the guard band that covers where a GPU may really sample. Under the
 * linear filter texel centres lie at whole coordinates, and under the nearest one texel borders do. Either
 * way alpha is smooth within a unit cell. */
#ifndef DP_PLACEMENTS_H
#define DP_PLACEMENTS_H

#include "core/bake/corners.h"

/* Arrays go by axis, then by edge, and last by triangle. Edges run from corner 0 to 1, from 0 to 2, and from
 * 1 to 2. */
typedef struct dp_placements {
    /* The texels that sampling may read. Along an axis on which that passes DP_FAR it is all of them, and
     * nothing else means anything. */
    int32_t first[2][DP_BATCH], last[2][DP_BATCH];
    int32_t in_image[2][DP_BATCH]; /* `first`, less whole periods */
    float origin[2][DP_BATCH];     /* corner 0, from `first` */
    float edges[2][3][DP_BATCH], inverses[2][3][DP_BATCH];
    float centre[2][DP_BATCH], half[2][DP_BATCH]; /* of the bounds, from the origin; half their size */
    float guard[2][DP_BATCH];
    float area[DP_BATCH];      /* twice the area, with a sign */
    float curvature[DP_BATCH]; /* times a cell's twist, the most that alpha strays from the plane through the
                                  corners */

    /* For the table of half-planes; see kernel/coverage.h. */
    float normals[2][3][DP_BATCH], reaches[3][DP_BATCH]; /* inward; the guard band's width along them */
    float height[DP_BATCH]; /* from corner 0 to the edge opposite, along its normal */
    /* An upright edge's row starts at the sum of these, and the opposite at their difference. */
    float rows[3][DP_BATCH], row_turns[3][DP_BATCH];
    int32_t enclosing[3]
                     [3 * DP_BATCH]; /* for whole entries; for texels if upright; for texels if upside down */
} dp_placements;

#endif
