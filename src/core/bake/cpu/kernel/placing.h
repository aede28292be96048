/* Places triangles on a mip. In a dense mesh this is much of a triangle's work, so each lane takes one. */
#ifndef DP_PLACING_H
#define DP_PLACING_H

#include "core/bake/cpu/half_planes.h"
#include "core/bake/cpu/kernel.h"
#include "core/bake/cpu/kernel/wide.h"

#include "shared/cell_test.h"

/* Doubles keep a far triangle's place and shape exact. The loop has no branch, so that the compiler
 * vectorises it. */
DP_INLINE void place_along(const dp_sampled_mip *mip, const dp_uv_mapping *mapping,
                           const dp_corner_batch *corners, int a, size_t from, dp_placements *restrict out) {
    const dp_axis axis = mip->axes[a];
    const dp_uv_mapping own = *mapping;
    const double row[3] = {own.transform[a][0], own.transform[a][1], own.transform[a][2]};
    const double texels = axis.texels, centres = mip->nearest ? 0 : 0.5,
                 per_period = axis.period ? 1.0 / axis.period : 0;
    const int32_t taps = mip->nearest ? 1 : 2;
    for (size_t i = from; i < from + WIDTH; i++) {
        double at[3], magnitude = 0;
        UNROLLED for (int c = 0; c < 3; c++) {
            const double from_u = row[0] * corners->uvs[c][0][i], from_v = row[1] * corners->uvs[c][1][i];
            const double terms = fabs(from_u) + fabs(from_v);
            at[c] = (from_u + from_v + row[2]) * texels;
            magnitude = DP_MAX(terms, magnitude);
        }
        const double origin = at[0] - centres, one = at[1] - at[0], other = at[2] - at[0];
        const double less = DP_MIN(one, other), more = DP_MAX(one, other);
        const double low = (less - fabs(less)) / 2, high = (more + fabs(more)) / 2;
        const double guard = dp_guard(&own, texels, magnitude + fabs(row[2]), high - low);
        const double least = origin + low - guard, most = origin + high + guard;
        /* 1 within DP_FAR, and 0 past it. */
        const double near = 0.5 + copysign(0.5, DP_FAR - 1 - DP_MAX(fabs(least), fabs(most)));
        const int32_t first = dp_floor(near * least - (1 - near) * DP_FAR),
                      last = dp_floor(near * most + (1 - near) * DP_FAR) + taps - 1;
        const int32_t start = first - dp_floor((first + 0.5) * per_period) * axis.period;
        out->first[a][i] = first;
        out->last[a][i] = last;
        out->in_image[a][i] = start;
        out->origin[a][i] = (float)(near * origin - first);
        out->edges[a][0][i] = (float)(near * one);
        out->edges[a][1][i] = (float)(near * other);
        out->edges[a][2][i] = (float)(near * (other - one));
        out->centre[a][i] = (float)(near * (high + low)) / 2;
        out->half[a][i] = (float)(near * (high - low)) / 2;
        out->guard[a][i] = (float)(near * guard);
    }
}

/* All subtriangles of a triangle have edges in the same three directions, so they share three rows of the
 * table of half-planes, and the rows of the opposite normals if they are upside down. */
DP_INLINE void place_edge(int e, size_t i, dp_placements *out) {
    const wide zero = wide_of(0), one = wide_of(1), minus_one = wide_of(-1), tiny = wide_of(DP_SHORTEST_EDGE);
    const wide along[2] = {wide_load(out->edges[0][e] + i), wide_load(out->edges[1][e] + i)};
    UNROLLED for (int a = 0; a < 2; a++)
        wide_store(out->inverses[a][e] + i,
                   wide_div(one, wide_select(wide_less(tiny, wide_abs(along[a])), along[a], tiny)));
    /* A quadratic strays from its corners' plane by at most a third of its largest second-order edge term. */
    wide_store(out->curvature + i, wide_max(mul(wide_abs(mul(along[0], along[1])), 0.3334f),
                                            e ? wide_load(out->curvature + i) : zero));

    /* Edge 1 runs against the winding of the other two. An edge of no length rules nothing out. */
    const wide length = add(wide_abs(along[0]), wide_abs(along[1]));
    const wide_mask has_length = wide_less(tiny, length);
    const wide winding =
        mul(wide_select(wide_less(wide_load(out->area + i), zero), minus_one, one), e == 1 ? -1.0f : 1.0f);
    const wide turn = wide_select(has_length, wide_div(winding, wide_max(length, tiny)), zero);
    const wide x = mul(sub(zero, along[1]), turn), y = mul(along[0], turn);
    const wide reach =
        mad(wide_abs(x), wide_load(out->guard[0] + i), mul(wide_abs(y), wide_load(out->guard[1] + i)));
    wide_store(out->normals[0][e] + i, x);
    wide_store(out->normals[1][e] + i, y);
    wide_store(out->reaches[e] + i, wide_select(has_length, reach, wide_of(DP_FAR)));

    const wide side = wide_select(wide_less(y, zero), minus_one, one);
    const wide direction =
        wide_min(wide_whole(mul(mad(x, side, one), DP_DIRECTIONS / 2.0f)), wide_of(DP_DIRECTIONS - 1));
    wide_store(out->rows[e] + i, mad(direction, 2.0f * DP_STEPS, DP_STEPS / 2.0f));
    wide_store(out->row_turns[e] + i, mul(side, -DP_STEPS / 2.0f));
    /* What is enclosed is not in the opposite half-plane, once the edge has moved in: by one step for
     * rounding, and by one entry for a whole entry, or as far as a cell's first texel lies behind its
     * foremost corner. */
    const wide_int opposite = wide_truncate(
        mad(direction, 4.0f * DP_STEPS, DP_STEPS + 2.0f * DP_MIDDLE_STEP - DP_STEPS_PER_ENTRY - 2));
    const wide behind[3] = {zero, sub(sub(one, x), y), add(add(one, x), y)};
    UNROLLED for (int row = 0; row < 3; row++)
        wide_int_store(out->enclosing[row] + (size_t)e * DP_BATCH + i,
                       wide_int_add(opposite, wide_truncate(mul(behind[row], DP_STEPS_PER_ENTRY / 2.0f))));
}

static void place(const dp_sampled_mip *mip, const dp_uv_mapping *mapping, const dp_corner_batch *corners,
                  uint32_t count, dp_placements *restrict out) {
    for (size_t from = 0; from < count; from += WIDTH) {
        UNROLLED for (int a = 0; a < 2; a++) place_along(mip, mapping, corners, a, from, out);
        for (size_t i = from; i < from + WIDTH; i++)
            out->area[i] = (float)((double)out->edges[0][0][i] * out->edges[1][1][i] -
                                   (double)out->edges[0][1][i] * out->edges[1][0][i]);
    }
    for (size_t i = 0; i < count; i += WIDTH) {
        UNROLLED for (int e = 0; e < 3; e++) place_edge(e, i, out);
        wide_store(out->height + i,
                   sub(0.0f, mad(wide_load(out->normals[0][2] + i), wide_load(out->edges[0][0] + i),
                                 mul(wide_load(out->normals[1][2] + i), wide_load(out->edges[1][0] + i)))));
    }
}

#endif
