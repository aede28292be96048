/* The first test of a node's children: alpha is sampled at the 15 vertices that they share. A child whose
 * corners disagree is unknown, and one whose corners are on one side is a candidate for that side. */
#ifndef DP_CORNER_TEST_H
#define DP_CORNER_TEST_H

#include "core/bake/cpu/kernel/sample.h"

typedef struct child_sets {
    uint32_t lean; /* opaque, or more opaque than not */
    uint32_t known;
    uint32_t candidates; /* all corners are on one side, but that is not proved for the rest */
    uint32_t between;    /* all corners are on neither side, and lean alike */

    /* At the vertices. */
    uint32_t leaning;
    float values[CHILDREN];
} child_sets;

typedef struct vertex_sets {
    uint32_t clear, opaque, leaning;
} vertex_sets;

DP_INLINE void combine_corners(const node *n, vertex_sets c, child_sets *sets) {
    const uint32_t leaning = (c.leaning | c.opaque) & ~c.clear,
                   neither = ~(c.opaque | c.clear) & ALL_VERTICES;
    const uint32_t counts = count_corners(leaning), undecided = count_corners(neither);
    const uint32_t alike = ~(counts ^ counts >> 1) & n->layout->children;
    sets->leaning = leaning;
    sets->lean = counts >> 1 & DP_LOW_BITS;
    sets->known = 0;
    sets->candidates = alike & ~(undecided | undecided >> 1);
    sets->between = alike & undecided & undecided >> 1;
}

/* With `allowing`, a vertex counts for a side only if it is past the allowance for the device's errors. That
 * pays where children are small enough for many to have a corner within it. */
DP_INLINE vertex_sets sample_corners(const triangle *tri, const node *n, const point_read *reads,
                                     bool allowing, bool alpha_varies, child_sets *sets) {
    vertex_sets c = {0, 0, 0};
    UNROLLED for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        const wide x = reads[lane / WIDTH].x, y = reads[lane / WIDTH].y;
        const dp_quad q = texels_in(&reads[lane / WIDTH].cell);
        const wide upper = sub(q.at[1], q.at[0]), lower = sub(q.at[3], q.at[2]);
        const wide top = mad(upper, x, q.at[0]), slope_y = sub(mad(lower, x, q.at[2]), top);
        wide value = mad(slope_y, y, top), least = value, most = value;
        if (allowing) {
            const wide twist = sub(lower, upper),
                       allowance = dp_allowance_at(tri->cell, mad(twist, y, upper), slope_y, twist);
            /* No blend leaves the range of its texels. The second operands pass NaN on. */
            least = wide_max(wide_min(wide_min(q.at[0], q.at[1]), wide_min(q.at[2], q.at[3])),
                             sub(value, allowance));
            most = wide_min(wide_max(wide_max(q.at[0], q.at[1]), wide_max(q.at[2], q.at[3])),
                            add(value, allowance));
        } else if (alpha_varies) {
            least = most = value =
                mul(value, wide_max(alpha_at(tri, n, n->layout->vertex_i + lane, n->layout->vertex_j + lane),
                                    wide_of(0)));
        }
        wide_store(sets->values + lane, value);
        c.clear |= wide_bits(wide_less(most, tri->limits[0])) << lane;
        c.opaque |= wide_bits(wide_at_most(tri->limits[1], least)) << lane;
        c.leaning |= wide_bits(wide_at_most(tri->limits[2], value)) << lane;
    }
    return c;
}

/* Vertex alpha alone can rule out opaque, or unless texels may pass 1, settle transparent. */
static void combine_corners_with_alpha(const triangle *tri, const node *n, vertex_sets c, child_sets *sets) {
    const dp_alpha_test *test = &tri->mip->test;
    uint32_t may_pass = 0, must_fail = 0;
    for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        const wide alpha = alpha_at(tri, n, n->layout->vertex_i + lane, n->layout->vertex_j + lane);
        const wide least = mul(wide_max(sub(alpha, tri->alpha_slack), wide_of(0)), test->factor);
        may_pass |= wide_bits(wide_at_most(wide_of(test->opaque_from), least)) << lane;
        must_fail |= wide_bits(wide_less(mul(add(alpha, tri->alpha_slack), test->factor),
                                         wide_of(test->transparent_below)))
                     << lane;
    }
    c.opaque &= may_pass;
    combine_corners(n, c, sets);
    sets->known =
        tri->mip->image.type == DAPPLE_FLOAT32 ? 0 : sets->candidates & with_all_corners(must_fail & c.clear);
    sets->candidates &= ~sets->known;
}

/* The most that a child of this scale must allow for in a cell, beyond its corners' values. */
DP_INLINE wide most_allowance(const triangle *tri, dp_bilinear f, float scale) {
    const wide steepest_x = wide_max(wide_abs(f.along_x), wide_abs(add(f.along_x, f.twist)));
    const wide steepest_y = wide_max(wide_abs(f.along_y), wide_abs(add(f.along_y, f.twist)));
    return mad(wide_abs(f.twist), tri->curvature * scale * scale,
               dp_allowance_at(tri->cell, steepest_x, steepest_y, f.twist));
}

/* A cell as the nodes of one size within it see it. Neighbours on the curve mostly share one. */
typedef struct held_cell {
    dp_bilinear f;
    wide clear_below, opaque_above; /* for a child's corners */
    int32_t place[2];
} held_cell;

DP_INLINE void hold_cell(const triangle *tri, const int32_t cell[2], float step, held_cell *out) {
    memcpy(out->place, cell, sizeof out->place);
    float at[4];
    fetch_one(tri, cell[0], cell[1], at);
    const dp_bilinear f = out->f =
        dp_bilinear_of((dp_quad){{wide_of(at[0]), wide_of(at[1]), wide_of(at[2]), wide_of(at[3])}});
    const wide allowance = most_allowance(tri, f, step);
    /* A cell that is wholly on one side needs no allowance. With NaN, neither comparison holds. */
    const wide lowest = add(DP_MIN(DP_MIN(at[0], at[1]), DP_MIN(at[2], at[3])), mul(f.twist, 0.0f));
    const wide highest = add(DP_MAX(DP_MAX(at[0], at[1]), DP_MAX(at[2], at[3])), mul(f.twist, 0.0f));
    out->clear_below =
        wide_select(wide_less(highest, tri->limits[0]), wide_of(INFINITY), sub(tri->limits[0], allowance));
    out->opaque_above =
        wide_select(wide_at_most(tri->limits[1], lowest), wide_of(-INFINITY), add(tri->limits[1], allowance));
}

/* Far below a texel's size, most nodes lie within one cell. The corners then settle every child, as alpha
 * strays little from the plane through them. Returns false for any other node. */
DP_INLINE bool settle_in_one_cell(const triangle *tri, const node *n, held_cell *held, child_sets *sets) {
    const float scale = n->step * n->layout->span;
    int32_t cell[2];
    bool within = true;
    for (int a = 0; a < 2; a++) {
        const float centre = n->anchor[a] + scale * tri->centre[a],
                    reach = fabsf(scale) * tri->half[a] + tri->shape.guard[a];
        cell[a] = (int32_t)centre;
        within &= fabsf(centre - (float)cell[a] - 0.5f) + reach < 0.5f;
    }
    if (!within)
        return false;
    if (cell[0] != held->place[0] || cell[1] != held->place[1])
        hold_cell(tri, cell, n->step, held);
    node moved = *n;
    for (int a = 0; a < 2; a++)
        moved.anchor[a] -= (float)cell[a];
    vertex_sets c = {0, 0, 0};
    UNROLLED for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        wide point[2];
        lattice_points(tri, &moved, n->layout->vertex_i + lane, n->layout->vertex_j + lane, point);
        const wide value = dp_value_at(held->f, point[0], point[1]);
        wide_store(sets->values + lane, value);
        c.clear |= wide_bits(wide_less(value, held->clear_below)) << lane;
        c.opaque |= wide_bits(wide_less(held->opaque_above, value)) << lane;
        c.leaning |= wide_bits(wide_at_most(tri->limits[2], value)) << lane;
    }
    combine_corners(n, c, sets);
    sets->known = sets->candidates;
    sets->candidates = 0;
    return true;
}

/* Lists the nodes that are left, and returns their count. */
DP_NOINLINE uint32_t settle_in_cells(const triangle *tri, const node *nodes, uint32_t count,
                                     child_sets *found, uint8_t *left) {
    held_cell held = {.place = {-1, -1}};
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        left[listed] = (uint8_t)i;
        listed += !settle_in_one_cell(tri, &nodes[i], &held, &found[i]);
    }
    return listed;
}

/* Lengths of a child in texels, tuned with the speed suite. */
#define LONGEST_IN_CELL 0.125f /* for settle_in_one_cell(), which then errs by under 1/200 texel */
#define LONGEST_ALLOWING 0.5f

/* Samples the nodes that have these numbers. */
DP_INLINE void sample_nodes(const triangle *tri, const node *nodes, const uint8_t *numbers, uint32_t count,
                            bool allowing, child_sets *found) {
    point_read reads[MOST_SAMPLED][CHILDREN / WIDTH];
    for (uint32_t k = 0; k < count; k++) {
        const node *n = &nodes[numbers[k]];
        locate_lattice(tri, n, n->layout->vertex_i, n->layout->vertex_j, CHILDREN, reads[k]);
    }
    load_lattices(tri, reads, count, CHILDREN);
    for (uint32_t k = 0; k < count; k++) {
        const node *n = &nodes[numbers[k]];
        child_sets *sets = &found[numbers[k]];
        if (allowing)
            combine_corners(n, sample_corners(tri, n, reads[k], true, false, sets), sets);
        else if (tri->alpha_varies)
            combine_corners_with_alpha(tri, n, sample_corners(tri, n, reads[k], false, true, sets), sets);
        else
            combine_corners(n, sample_corners(tri, n, reads[k], false, false, sets), sets);
    }
}

static void test_corners(const triangle *tri, const node *nodes, uint32_t count, child_sets *found) {
    const float extent = tri->extent * fabsf(nodes->step), guards = tri->shape.guard[0] + tri->shape.guard[1];
    const bool allowing =
        !tri->alpha_varies && !tri->mip->nearest && extent <= DP_MAX(LONGEST_ALLOWING, guards);
    const bool in_cells = allowing && extent <= LONGEST_IN_CELL && guards <= LONGEST_IN_CELL / 2;
#define SAME(number) (number)
    static const uint8_t all[BATCH_NODES] = {TABLE_64(SAME, 0)};
    uint8_t left[BATCH_NODES];
    const uint8_t *numbers = in_cells ? left : all;
    const uint32_t listed = in_cells ? settle_in_cells(tri, nodes, count, found, left) : count;
    for (uint32_t first = 0; first < listed; first += MOST_SAMPLED)
        sample_nodes(tri, nodes, numbers + first, DP_MIN(listed - first, MOST_SAMPLED), allowing, found);
}

#endif
