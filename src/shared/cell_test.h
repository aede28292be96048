/* The exact test: does a micro-triangle stay on its side of the alpha test throughout one cell, with the
 * guard band and the blend's margin allowed for?
 *
 * A cell is the unit square between four texel centres. Bilinear alpha has no extreme inside it, and is
 * linear along its borders. So it is enough to look along the micro-triangle's edges, where alpha is
 * quadratic, and at those corners of the cell that lie inside the micro-triangle. A cell whose four texels
 * are all on the side needs no test and no margin. Under the nearest filter a cell is one texel, given four
 * times.
 *
 * The number type is a parameter: include shared/scalar.h first, or the CPU kernel's wide.h. Both have add(),
 * sub(), mul() and mad(), which is a b + c. Points are in texels from the cell's upper left corner. */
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

#define DP_SHORTEST_EDGE 1e-20f

DP_INLINE float dp_edge_inverse(float edge) {
    return 1 / (fabsf(edge) > DP_SHORTEST_EDGE ? edge : DP_SHORTEST_EDGE);
}

/* The same as the tests below want it. A loop over many cells makes this once. */
DP_STRUCT(dp_cell_terms) {
    wide edges[2][3], inverses[2][3];
    wide reaches[2][3]; /* half a cell and the guard band, in lengths of the edge */
    wide products[3];   /* of each edge's two components */
    wide guard[2], guard_area, margin;
    wide winding, area; /* 1 or -1; without its sign */
};

DP_INLINE void dp_find_cell_terms(dp_cell_triangle t, DP_OUT(dp_cell_terms) made) {
    for (int e = 0; e < 3; e++) {
        for (int a = 0; a < 2; a++) {
            DP_AT(made).edges[a][e] = wide_of(t.edges[a][e]);
            DP_AT(made).inverses[a][e] = wide_of(t.inverses[a][e]);
            DP_AT(made).reaches[a][e] = wide_of((0.5f + t.guard[a]) * fabsf(t.inverses[a][e]));
        }
        DP_AT(made).products[e] = wide_of(t.edges[0][e] * t.edges[1][e]);
    }
    DP_AT(made).guard[0] = wide_of(t.guard[0]);
    DP_AT(made).guard[1] = wide_of(t.guard[1]);
    DP_AT(made).guard_area = wide_of(t.guard[0] * t.guard[1]);
    DP_AT(made).margin = wide_of(t.margin);
    DP_AT(made).winding = wide_of(t.area < 0 ? -1.0f : 1.0f);
    DP_AT(made).area = wide_of(fabsf(t.area));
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
    made.along_x = sub(q.at[1], q.at[0]);
    made.along_y = sub(q.at[2], q.at[0]);
    made.twist = sub(sub(q.at[3], q.at[2]), made.along_x);
    return made;
}

DP_INLINE wide dp_value_at(dp_bilinear s, wide x, wide y) {
    return mad(mad(s.twist, y, s.along_x), x, mad(s.along_y, y, s.base));
}

/* How far from the ideal value a device's may be, at a point of a cell where alpha has these slopes. */
DP_INLINE wide dp_allowance_at(dp_cell_terms t, wide slope_x, wide slope_y, wide twist) {
    const wide everywhere = mad(wide_abs(twist), t.guard_area, t.margin);
    return mad(wide_abs(slope_x), t.guard[0], mad(wide_abs(slope_y), t.guard[1], everywhere));
}

/* Lowers each corner by that allowance. Slopes are linear across the cell, so blending the lowered corners
 * allows enough everywhere in it. The twist counts four more times for the points, up to a guard band outside
 * the cell, where the blend extrapolates. */
DP_INLINE dp_bilinear dp_less_allowance(dp_cell_terms t, dp_quad q) {
    const wide upper = sub(q.at[1], q.at[0]), lower = sub(q.at[3], q.at[2]);
    const wide everywhere = mad(wide_abs(sub(lower, upper)), mul(t.guard_area, 5.0f), t.margin);
    const wide top = mad(wide_abs(upper), t.guard[0], everywhere),
               bottom = mad(wide_abs(lower), t.guard[0], everywhere);
    const wide left = mul(wide_abs(sub(q.at[2], q.at[0])), t.guard[1]),
               right = mul(wide_abs(sub(q.at[3], q.at[1])), t.guard[1]);
    dp_quad lowered;
    lowered.at[0] = sub(q.at[0], add(top, left));
    lowered.at[1] = sub(q.at[1], add(top, right));
    lowered.at[2] = sub(q.at[2], add(bottom, left));
    lowered.at[3] = sub(q.at[3], add(bottom, right));
    return dp_bilinear_of(lowered);
}

/* Whether `s` stays above 0 along an edge from (x, y), within the cell and its guard band. Points on the edge
 * are (x, y) plus the whole triangle's edge times a number from `low` to `high`: from 0 to the
 * micro-triangle's scale, or from that to 0 if it is negative. */
DP_INLINE wide_mask dp_edge_holds(dp_cell_terms t, dp_bilinear s, wide x, wide y, wide low, wide high,
                                  int edge) {
    const wide per_x = t.inverses[0][edge], per_y = t.inverses[1][edge], dx = t.edges[0][edge],
               dy = t.edges[1][edge];
    const wide across = mul(sub(0.5f, x), per_x), down = mul(sub(0.5f, y), per_y);
    const wide reach_x = t.reaches[0][edge], reach_y = t.reaches[1][edge];
    const wide from = wide_max(wide_max(sub(across, reach_x), sub(down, reach_y)), low);
    const wide to = wide_min(wide_min(add(across, reach_x), add(down, reach_y)), high);

    /* The Bezier control points of the clipped quadratic, the middle one doubled. Its least value is above 0
     * if both ends are, and the middle point is above minus their geometric mean. `s` is only taken near the
     * cell, as far from it its terms would be huge and cancel. */
    const wide first = dp_value_at(s, mad(from, dx, x), mad(from, dy, y)),
               last = dp_value_at(s, mad(to, dx, x), mad(to, dy, y));
    const wide span = sub(to, from),
               middle = sub(add(first, last), mul(mul(s.twist, t.products[edge]), mul(span, span)));
    const wide between = mad(mul(middle, 0.25f), wide_abs(middle), mul(first, last));
    return wide_or(wide_less(to, from), wide_less(wide_of(0.0f), wide_min(wide_min(first, last), between)));
}

/* Whether a corner of the cell is outside the micro-triangle or past the margin. `u` and `v` are its
 * barycentrics there, times `whole`. */
DP_INLINE wide_mask dp_corner_holds(dp_cell_terms t, wide past, wide u, wide v, wide whole) {
    return wide_or(wide_at_most(wide_min(wide_min(u, v), sub(whole, add(u, v))), wide_of(0.0f)),
                   wide_less(t.margin, past));
}

/* `past` is how far each texel lies past the threshold, towards the side under test. The micro-triangle has
 * its corner 0 at (x, y), and the triangle's edges times `scale`, which is negative if it is upside down.
 * A texel that is NaN fails every micro-triangle that touches its cell. */
DP_INLINE wide_mask dp_cell_holds(dp_cell_terms t, dp_quad past, wide x, wide y, wide scale) {
    const dp_bilinear s = dp_less_allowance(t, past);
    const wide low = wide_min(scale, wide_of(0.0f)), high = wide_max(scale, wide_of(0.0f));
    wide_mask holds =
        wide_and(dp_edge_holds(t, s, x, y, low, high, 0), dp_edge_holds(t, s, x, y, low, high, 1));
    holds = wide_and(
        holds, dp_edge_holds(t, s, mad(scale, t.edges[0][0], x), mad(scale, t.edges[1][0], y), low, high, 2));

    /* Twice the areas that the cell's first corner makes with two of the edges, signed so that inside is
     * positive, and how they change from corner to corner. */
    const wide turn = mul(scale, t.winding), whole = mul(mul(scale, scale), t.area);
    const wide u_x = mul(turn, t.edges[1][1]), u_y = mul(turn, t.edges[0][1]), v_x = mul(turn, t.edges[1][0]),
               v_y = mul(turn, t.edges[0][0]);
    const wide u = sub(mul(u_y, y), mul(u_x, x)), v = sub(mul(v_x, x), mul(v_y, y));
    holds = wide_and(holds, dp_corner_holds(t, past.at[0], u, v, whole));
    holds = wide_and(holds, dp_corner_holds(t, past.at[1], add(u, u_x), sub(v, v_x), whole));
    holds = wide_and(holds, dp_corner_holds(t, past.at[2], sub(u, u_y), add(v, v_y), whole));
    return wide_and(holds,
                    dp_corner_holds(t, past.at[3], sub(add(u, u_x), u_y), add(sub(v, v_x), v_y), whole));
}

#endif
