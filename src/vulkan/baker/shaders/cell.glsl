/* The exact test of one cell, which is the CPU's. */
#include "shared/scalar.h"

#include "shared/cell_test.h"

bool cell_holds(source from, piece p, side wanted, ivec2 cell) {
    const vec4 texels = read_cell(from, p.corner + cell);
    const vec4 past = wanted.opaque ? texels - wanted.threshold : wanted.threshold - texels;
    dp_cell_triangle t;
    [[unroll]] for (uint axis = 0; axis < 2; axis++) {
        t.edges[axis] = float[3](p.edge_u[axis], p.edge_v[axis], p.edge_v[axis] - p.edge_u[axis]);
        [[unroll]] for (uint e = 0; e < 3; e++)
            t.inverses[axis][e] = dp_edge_inverse(t.edges[axis][e]);
        t.guard[axis] = p.guard[axis];
    }
    t.area = area_of(p);
    t.margin = DP_BLEND_MARGIN * (from.shift == 0 ? 255 : from.shift == 1 ? 65535 : 1);
    dp_cell_terms terms;
    dp_find_cell_terms(t, terms);
    const vec2 at = p.origin - cell;
    return (IS_PLAIN || max(max(texels.x, texels.y), max(texels.z, texels.w)) < DP_HUGE_TEXEL) &&
           dp_cell_holds(terms, dp_quad(float[4](past.x, past.y, past.z, past.w)), at.x, at.y, 1);
}
