/* The exact test: does a micro-triangle stay on its side of the alpha test throughout one cell, with the
 * guard band and the blend's margin allowed for?
 *
 * A cell is the unit square between four texel centres. Bilinear alpha has no extreme inside it, and is
 * linear along its borders. So it is enough to look along the micro-triangle's edges, where alpha is
 * quadratic, and at those corners of the cell that lie inside the micro-triangle. A cell whose four texels
 * are all on the side needs no test and no margin. Under the nearest filter a cell is one texel, given four
 * times.
 *
 * The number type is a parameter: include shared/scalar.h first, or the CPU kernel's wide.h. Points are in
 * texels from the cell's upper left corner. */
#ifndef DP_CELL_TEST_H
#define DP_CELL_TEST_H

#include "shared/guard_band.h"

/* What all micro-triangles of a triangle share, as each is a scaled copy of it. Arrays go by axis. */
DP_STRUCT(dp_cell_triangle) {
    float edges[2][3];    /* from corner 0 to 1, from 0 to 2, and from 1 to 2 */
    float inverses[2][3]; /* dp_edge_inverse() of each */
    float guard[2];       /* DP_GUARD() */
    float area;           /* edges[0][0] edges[1][1] - edges[0][1] edges[1][0]: twice the area, with a sign */
    float margin;         /* DP_BLEND_MARGIN, in raw texel values */
};

DP_INLINE float dp_edge_inverse(float edge) {
    return 1 / (fabsf(edge) > 1e-20f ? edge : 1e-20f);
}

/* A cell's corners: left and right on the upper row, then on the lower. */
DP_STRUCT(dp_quad) {
    wide at[4];
};

/* base + along_x x + along_y y + twist x y */
DP_STRUCT(dp_bilinear) {
    wide base, along_x, along_y, twist;
};

DP_INLINE dp_bilinear dp_bilinear_of(dp_quad q) {
    dp_bilinear made;
    made.base = q.at[0];
    made.along_x = q.at[1] - q.at[0];
    made.along_y = q.at[2] - q.at[0];
    made.twist = (q.at[3] - q.at[2]) - made.along_x;
    return made;
}

/* How far from the ideal value a device's may be, at a point of a cell where alpha has these slopes. */
DP_INLINE wide dp_allowance_at(dp_cell_triangle t, wide slope_x, wide slope_y, wide twist) {
    return t.margin + wide_abs(twist) * (t.guard[0] * t.guard[1]) +
           (wide_abs(slope_x) * t.guard[0] + wide_abs(slope_y) * t.guard[1]);
}

/* Lowers each corner by that allowance. Slopes are linear across the cell, so blending the lowered corners
 * allows enough everywhere in it. The twist counts four more times for the points, up to a guard band outside
 * the cell, where the blend extrapolates. */
DP_INLINE dp_bilinear dp_less_allowance(dp_cell_triangle t, dp_quad q) {
    const wide upper = q.at[1] - q.at[0], lower = q.at[3] - q.at[2];
    const wide everywhere = t.margin + wide_abs(lower - upper) * (5 * t.guard[0] * t.guard[1]);
    const wide top = everywhere + wide_abs(upper) * t.guard[0],
               bottom = everywhere + wide_abs(lower) * t.guard[0];
    const wide left = wide_abs(q.at[2] - q.at[0]) * t.guard[1],
               right = wide_abs(q.at[3] - q.at[1]) * t.guard[1];
    dp_quad lowered;
    lowered.at[0] = q.at[0] - (top + left);
    lowered.at[1] = q.at[1] - (top + right);
    lowered.at[2] = q.at[2] - (bottom + left);
    lowered.at[3] = q.at[3] - (bottom + right);
    return dp_bilinear_of(lowered);
}

/* Whether `s` stays above 0 along an edge from (x, y), within the cell and its guard band. */
DP_INLINE wide_mask dp_edge_holds(dp_cell_triangle t, dp_bilinear s, wide x, wide y, wide scale,
                                  wide per_scale, int edge) {
    const wide zero = wide_of(0.0f), one = wide_of(1.0f);
    const wide per_x = per_scale * t.inverses[0][edge], per_y = per_scale * t.inverses[1][edge];
    const wide left = (-t.guard[0] - x) * per_x, right = (1 + t.guard[0] - x) * per_x;
    const wide top = (-t.guard[1] - y) * per_y, bottom = (1 + t.guard[1] - y) * per_y;
    const wide enter = wide_max(wide_max(wide_min(left, right), wide_min(top, bottom)), zero);
    const wide leave = wide_min(wide_min(wide_max(left, right), wide_max(top, bottom)), one);

    const wide dx = scale * t.edges[0][edge], dy = scale * t.edges[1][edge];
    const wide slope_x = s.along_x + s.twist * y, slope_y = s.along_y + s.twist * x;
    const wide start = s.base + s.along_y * y + slope_x * x;
    const wide slope = slope_x * dx + slope_y * dy, curve = s.twist * dx * dy;
    /* The Bezier control points of the clipped quadratic. Its least value is above 0 if both ends are, and
     * the middle one is above minus their geometric mean. */
    const wide from = wide_min(enter, one), to = wide_max(leave, zero);
    const wide first = start + (slope + curve * from) * from, last = start + (slope + curve * to) * to;
    const wide middle = start + slope * ((from + to) * 0.5f) + curve * from * to;
    const wide_mask ends = wide_and(wide_less(zero, first), wide_less(zero, last));
    const wide_mask between = wide_or(wide_at_most(zero, middle), wide_less(middle * middle, first * last));
    return wide_or(wide_less(leave, enter), wide_and(ends, between));
}

/* Whether a corner of the cell, at (to_x, to_y) from the micro-triangle's corner 0, is outside the
 * micro-triangle or past the margin. */
DP_INLINE wide_mask dp_corner_holds(dp_cell_triangle t, wide past, wide to_x, wide to_y, wide scale) {
    /* Twice the areas that the point makes with two of the edges, signed so that inside is positive. */
    const wide turn = t.area < 0 ? -scale : scale, whole = scale * scale * fabsf(t.area);
    const wide u = turn * t.edges[1][1] * to_x - turn * t.edges[0][1] * to_y;
    const wide v = turn * t.edges[0][0] * to_y - turn * t.edges[1][0] * to_x;
    return wide_or(wide_at_most(wide_min(wide_min(u, v), whole - (u + v)), wide_of(0.0f)),
                   wide_less(wide_of(t.margin), past));
}

/* `past` is how far each texel lies past the threshold, towards the side under test. The micro-triangle has
 * its corner 0 at (x, y), and the triangle's edges times `scale`, which is negative if it is upside down.
 * `per_scale` is 1 / scale. A texel that is NaN fails every micro-triangle that touches its cell. */
DP_INLINE wide_mask dp_cell_holds(dp_cell_triangle t, dp_quad past, wide x, wide y, wide scale,
                                  wide per_scale) {
    const dp_bilinear s = dp_less_allowance(t, past);
    const wide x1 = x + scale * t.edges[0][0], y1 = y + scale * t.edges[1][0];
    wide_mask holds = dp_edge_holds(t, s, x, y, scale, per_scale, 0);
    holds = wide_and(holds, dp_edge_holds(t, s, x, y, scale, per_scale, 1));
    holds = wide_and(holds, dp_edge_holds(t, s, x1, y1, scale, per_scale, 2));
    holds = wide_and(holds, dp_corner_holds(t, past.at[0], -x, -y, scale));
    holds = wide_and(holds, dp_corner_holds(t, past.at[1], 1.0f - x, -y, scale));
    holds = wide_and(holds, dp_corner_holds(t, past.at[2], -x, 1.0f - y, scale));
    return wide_and(holds, dp_corner_holds(t, past.at[3], 1.0f - x, 1.0f - y, scale));
}

#endif
