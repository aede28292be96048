/* Finds children in which nothing can be known at any level, so that they are not subdivided. Without this,
 * work would follow the area of a blend's soft parts and of the guard band, and not their outlines. */
#ifndef DP_FLAT_TEST_H
#define DP_FLAT_TEST_H

#include "core/bake/cpu/kernel/corner_test.h"
#include "core/bake/cpu/kernel/pyramid_query.h"

/* For a child within one cell whose corners are on neither side: whether the rest of it is so too, by the
 * least allowance that any point of the cell has. */
static bool is_flat_in_cell(const triangle *tri, const dp_box *cells, float scale, const child_sets *sets,
                            uint32_t child) {
    float at[4];
    fetch_one(tri, cells->first[0], cells->first[1], at);
    float allowance =
        tri->shape.margin - fabsf(at[3] - at[2] - at[1] + at[0]) * tri->curvature * scale * scale;
    for (int a = 0; a < 2; a++) {
        const float one = at[1 + a] - at[0], other = at[3] - at[2 - a];
        allowance += one * other > 0 ? DP_MIN(fabsf(one), fabsf(other)) * tri->shape.guard[a] : 0;
    }
    bool flat = true;
    for (int c = 0; c < 3; c++) {
        const float value = sets->values[child_corners[child][c]];
        flat &= value + allowance >= tri->thresholds.transparent_below &&
                value - allowance < tri->thresholds.opaque_from;
    }
    return flat;
}

/* For a child whose corners are on neither side. */
static bool is_flat(const triangle *tri, const node *n, const child_sets *sets, uint32_t child) {
    const subtriangle part = child_of(n, child);
    const dp_box cells = cells_of(tri, part), box = texels_of(tri, &cells);
    if (box_span(&box) >= DP_WINDOW)
        return false;
    if (box_span(&cells) == 0 && !tri->mip->nearest && !tri->alpha_varies &&
        is_flat_in_cell(tri, &cells, part.scale, sets, child))
        return true;
    const dp_thresholds thresholds = thresholds_over(tri, part, true);
    const uint32_t columns = (uint32_t)(box.last[0] - box.first[0]),
                   rows = (uint32_t)(box.last[1] - box.first[1]);
    for (uint32_t side = 0; side < 2; side++) {
        uint64_t texels = window_mask(columns, rows) & ~misses_of(tri->mip, &thresholds, side, &box);
        /* With no room for the margin, as in a blend, only cells wholly on the side count. */
        const float room =
            side == DAPPLE_OPAQUE ? tri->mip->one - thresholds.opaque_from : thresholds.transparent_below;
        if (!tri->mip->nearest && room < tri->shape.margin)
            texels = cells_with_all(texels) & window_mask(columns - 1, rows - 1);
        if (texels)
            return false;
    }
    return true;
}

#endif
