/* The first test of a node's children: alpha is sampled at the 15 vertices that they share. A child whose
 * corners disagree is unknown, and one whose corners are on one side is a candidate for that side. */
#ifndef DP_CORNER_TEST_H
#define DP_CORNER_TEST_H

#include "core/bake/cpu/kernel/sample.h"

/* Up to this many texels, a child often lies in one cell. Tuned with the speed suite. */
#define LONGEST_IN_CELL 0.4f

/* Sets of children. */
typedef struct child_sets {
    uint32_t lean; /* opaque, or more opaque than not */
    uint32_t known;
    uint32_t candidates;    /* all corners are on one side, but that is not proved for the rest */
    uint32_t between;       /* all corners are on neither side, and lean alike */
    uint32_t flat;          /* nothing in them can be known */
    float values[CHILDREN]; /* at the vertices */
} child_sets;

/* Sets of vertices. */
typedef struct vertex_sets {
    uint32_t clear, opaque, leaning;
} vertex_sets;

DP_INLINE void combine_corners(const node *n, vertex_sets c, child_sets *f) {
    const uint32_t leaning = (c.leaning | c.opaque) & ~c.clear,
                   neither = ~(c.opaque | c.clear) & ALL_VERTICES;
    f->lean = with_most_corners(leaning);
    f->candidates = with_like_corners(leaning) & n->layout->children;
    f->between = f->known = f->flat = 0;
    if (neither) {
        f->between = f->candidates & with_all_corners(neither);
        f->candidates &= with_all_corners(~neither);
    }
}

/* Vertex alpha alone can rule out opaque, or unless texels may pass 1, settle transparent. */
static void combine_corners_with_alpha(const triangle *tri, const node *n, vertex_sets c, child_sets *f) {
    const dp_alpha_test *test = &tri->mip->test;
    uint32_t may_pass = 0, must_fail = 0;
    for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        const wide alpha = ALPHA_AT(tri, n->u + wide_load(n->layout->vertex_i + lane) * n->step,
                                    n->v + wide_load(n->layout->vertex_j + lane) * n->step);
        may_pass |= wide_bits(wide_at_most(wide_of(test->opaque_from),
                                           wide_max(alpha - tri->alpha_slack, wide_of(0)) * test->factor))
                    << lane;
        must_fail |=
            wide_bits(wide_less((alpha + tri->alpha_slack) * test->factor, wide_of(test->transparent_below)))
            << lane;
    }
    c.opaque &= may_pass;
    combine_corners(n, c, f);
    f->known =
        tri->mip->image.type == DAPPLE_FLOAT32 ? 0 : f->candidates & with_all_corners(must_fail & c.clear);
    f->candidates &= ~f->known;
}

DP_INLINE void test_corners_by_value(const triangle *tri, const node *n, child_sets *f) {
    vertex_sets c = {0, 0, 0};
    for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        const wide value = sample(tri, n->u + wide_load(n->layout->vertex_i + lane) * n->step,
                                  n->v + wide_load(n->layout->vertex_j + lane) * n->step);
        wide_store(f->values + lane, value);
        c.clear |= wide_bits(wide_less(value, wide_of(tri->thresholds.transparent_below))) << lane;
        c.opaque |= wide_bits(wide_at_most(wide_of(tri->thresholds.opaque_from), value)) << lane;
        c.leaning |= wide_bits(wide_at_most(wide_of(tri->thresholds.middle), value)) << lane;
    }
    if (tri->alpha_varies)
        combine_corners_with_alpha(tri, n, c, f);
    else
        combine_corners(n, c, f);
}

/* Within one cell, the corners and the cell's twist bound all of a child. That settles most children that
 * are smaller than a texel, with no further test. */
DP_INLINE void test_corners_in_cells(const triangle *tri, const node *n, child_sets *f) {
    const dp_box cells = cells_of(tri, (subtriangle){n->u, n->v, n->step * n->layout->span});
    const bool one_cell = cells.first[0] == cells.last[0] && cells.first[1] == cells.last[1];
    const wide clear = wide_of(tri->thresholds.transparent_below),
               opaque = wide_of(tri->thresholds.opaque_from);
    vertex_sets c = {0, 0, 0};
    uint32_t proved = 0, undecidable = 0, within = 0, odd[2] = {0, 0};
    dp_quad q = {{wide_of(0), wide_of(0), wide_of(0), wide_of(0)}};
    if (one_cell)
        q = fetch_one(tri, cells.first[0], cells.first[1]);
    for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        const wide u = n->u + wide_load(n->layout->vertex_i + lane) * n->step;
        const wide v = n->v + wide_load(n->layout->vertex_j + lane) * n->step;
        const wide at[2] = {POSITION(tri, 0, u, v), POSITION(tri, 1, u, v)},
                   cell[2] = {wide_whole(at[0]), wide_whole(at[1])};
        const wide x = at[0] - cell[0], y = at[1] - cell[1];
        if (!one_cell) {
            q = fetch(tri, cell[0], cell[1]);
            within |= wide_bits(wide_less(wide_abs(x - 0.5f), wide_of(0.5f - tri->shape.guard[0])) &
                                wide_less(wide_abs(y - 0.5f), wide_of(0.5f - tri->shape.guard[1])))
                      << lane;
            for (int a = 0; a < 2; a++)
                odd[a] |= wide_bits(wide_less(wide_whole(cell[a] * 0.5f), cell[a] * 0.5f)) << lane;
        }
        const wide along_x = q.at[1] - q.at[0], along_y = q.at[2] - q.at[0],
                   twist = (q.at[3] - q.at[2]) - along_x;
        const wide slope_x = along_x + twist * y, slope_y = along_y + twist * x;
        const wide value = q.at[0] + along_y * y + slope_x * x;
        const wide allowance = dp_allowance_at(tri->shape, slope_x, slope_y, twist);
        const wide curvature = wide_abs(twist) * (tri->curvature * n->step * n->step),
                   least = value - allowance, most = value + allowance;
        /* A cell that is all on one side needs no margin. The twist is NaN if any texel is, and so then are
         * these. */
        const wide lowest = wide_min(wide_min(q.at[0], q.at[1]), wide_min(q.at[2], q.at[3])) + twist * 0.0f;
        const wide highest = wide_max(wide_max(q.at[0], q.at[1]), wide_max(q.at[2], q.at[3])) + twist * 0.0f;
        const wide_mask all_opaque = wide_at_most(opaque, lowest), all_clear = wide_less(highest, clear);
        wide_store(f->values + lane, value);
        c.clear |= wide_bits(all_clear | wide_less(most, clear)) << lane;
        c.opaque |= wide_bits(all_opaque | wide_at_most(opaque, least)) << lane;
        c.leaning |= wide_bits(wide_at_most(wide_of(tri->thresholds.middle), value)) << lane;
        proved |= wide_bits(all_clear | all_opaque | wide_less(most + curvature, clear) |
                            wide_at_most(opaque, least - curvature))
                  << lane;
        undecidable |= wide_bits(wide_at_most(clear, most - curvature) & wide_less(least + curvature, opaque))
                       << lane;
    }
    combine_corners(n, c, f);
    const uint32_t contained =
        one_cell ? DP_LOW_BITS
                 : with_all_corners(within) & with_like_corners(odd[0]) & with_like_corners(odd[1]);
    f->known = f->candidates & contained & with_all_corners(proved);
    f->candidates &= ~f->known;
    if (f->between) {
        f->flat = f->between & contained & with_all_corners(undecidable);
        f->between &= ~contained;
    }
}

static void test_corners(const triangle *tri, const node *nodes, uint32_t count, child_sets *found) {
    if (tri->extent * fabsf(nodes->step) <= LONGEST_IN_CELL && !tri->mip->nearest && !tri->alpha_varies)
        for (uint32_t i = 0; i < count; i++)
            test_corners_in_cells(tri, &nodes[i], &found[i]);
    else
        for (uint32_t i = 0; i < count; i++)
            test_corners_by_value(tri, &nodes[i], &found[i]);
}

#endif
