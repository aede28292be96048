/* The first look at a node's children: what their corners say. */
#ifndef DP_SURVEY_H
#define DP_SURVEY_H

#include "core/bake/cpu/kernel/sample.h"

/* Up to this many texels, a child often lies in one cell. */
#define LONGEST_IN_CELL 0.4f

/* Sets of children. */
typedef struct findings {
    uint32_t lean; /* opaque, or more opaque than not */
    uint32_t known;
    uint32_t likely;        /* all corners are on one side, but that is not proved for the rest */
    uint32_t between;       /* all corners are on neither side, and lean alike */
    uint32_t flat;          /* nothing in them can be known */
    float values[CHILDREN]; /* at the vertices */
} findings;

/* Sets of vertices. */
typedef struct corners {
    uint32_t clear, opaque, leaning;
} corners;

DP_INLINE void judge_corners(const node *n, corners c, findings *f) {
    const uint32_t leaning = (c.leaning | c.opaque) & ~c.clear,
                   neither = ~(c.opaque | c.clear) & ALL_VERTICES;
    f->lean = with_most_corners(leaning);
    f->likely = with_like_corners(leaning) & n->pattern->children;
    f->between = f->known = f->flat = 0;
    if (neither) {
        f->between = f->likely & with_all_corners(neither);
        f->likely &= with_all_corners(~neither);
    }
}

/* Vertex alpha alone can rule out opaque, or unless texels may pass 1, settle transparent. */
static void judge_shaded_corners(const walk *w, const node *n, corners c, findings *f) {
    const dp_alpha_test *test = &w->layer->test;
    uint32_t bright = 0, dim = 0;
    for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        const wide alpha = ALPHA_AT(w, n->u + wide_load(n->pattern->vertex_i + lane) * n->step,
                                    n->v + wide_load(n->pattern->vertex_j + lane) * n->step);
        bright |= wide_bits(wide_at_most(wide_of(test->opaque_from),
                                         wide_max(alpha - w->alpha_slack, wide_of(0)) * test->factor))
                  << lane;
        dim |= wide_bits(wide_less((alpha + w->alpha_slack) * test->factor, wide_of(test->transparent_below)))
               << lane;
    }
    c.opaque &= bright;
    judge_corners(n, c, f);
    f->known = w->layer->image.type == DAPPLE_FLOAT32 ? 0 : f->likely & with_all_corners(dim & c.clear);
    f->likely &= ~f->known;
}

DP_INLINE void survey_points(const walk *w, const node *n, findings *f) {
    corners c = {0, 0, 0};
    for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        const wide value = sample(w, n->u + wide_load(n->pattern->vertex_i + lane) * n->step,
                                  n->v + wide_load(n->pattern->vertex_j + lane) * n->step);
        wide_store(f->values + lane, value);
        c.clear |= wide_bits(wide_less(value, wide_of(w->sides.transparent_below))) << lane;
        c.opaque |= wide_bits(wide_at_most(wide_of(w->sides.opaque_from), value)) << lane;
        c.leaning |= wide_bits(wide_at_most(wide_of(w->sides.middle), value)) << lane;
    }
    if (w->varying)
        judge_shaded_corners(w, n, c, f);
    else
        judge_corners(n, c, f);
}

/* Within one cell, the corners and the cell's twist bound all of a child. That settles most children that
 * are smaller than a texel, with no further test. */
DP_INLINE void survey_cells(const walk *w, const node *n, findings *f) {
    const dp_box cells = cells_of(w, (part){n->u, n->v, n->step * n->pattern->span});
    const bool one_cell = cells.first[0] == cells.last[0] && cells.first[1] == cells.last[1];
    const wide clear = wide_of(w->sides.transparent_below), opaque = wide_of(w->sides.opaque_from);
    corners c = {0, 0, 0};
    uint32_t sure = 0, hopeless = 0, within = 0, odd[2] = {0, 0};
    quad q = {{wide_of(0), wide_of(0), wide_of(0), wide_of(0)}};
    if (one_cell)
        q = fetch_one(w, cells.first[0], cells.first[1]);
    for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        const wide u = n->u + wide_load(n->pattern->vertex_i + lane) * n->step;
        const wide v = n->v + wide_load(n->pattern->vertex_j + lane) * n->step;
        const wide at[2] = {POSITION(w, 0, u, v), POSITION(w, 1, u, v)},
                   cell[2] = {wide_whole(at[0]), wide_whole(at[1])};
        const wide x = at[0] - cell[0], y = at[1] - cell[1];
        if (!one_cell) {
            q = fetch(w, cell[0], cell[1]);
            within |= wide_bits(wide_less(wide_abs(x - 0.5f), wide_of(0.5f - w->guard[0])) &
                                wide_less(wide_abs(y - 0.5f), wide_of(0.5f - w->guard[1])))
                      << lane;
            for (int a = 0; a < 2; a++)
                odd[a] |= wide_bits(wide_less(wide_whole(cell[a] * 0.5f), cell[a] * 0.5f)) << lane;
        }
        const wide along_x = q.at[1] - q.at[0], along_y = q.at[2] - q.at[0],
                   twist = (q.at[3] - q.at[2]) - along_x;
        const wide slope_x = along_x + twist * y, slope_y = along_y + twist * x;
        const wide value = q.at[0] + along_y * y + slope_x * x;
        const wide room = w->margin + wide_abs(twist) * (w->guard[0] * w->guard[1]) +
                          (wide_abs(slope_x) * w->guard[0] + wide_abs(slope_y) * w->guard[1]);
        const wide bow = wide_abs(twist) * (w->bow * n->step * n->step), least = value - room,
                   most = value + room;
        /* A cell that is all on one side needs no margin. Adding 0 passes NaN on. */
        const wide lowest = wide_min(wide_min(q.at[0], q.at[1]), wide_min(q.at[2], q.at[3])) + twist * 0.0f;
        const wide highest = wide_max(wide_max(q.at[0], q.at[1]), wide_max(q.at[2], q.at[3])) + twist * 0.0f;
        const wide_mask all_opaque = wide_at_most(opaque, lowest), all_clear = wide_less(highest, clear);
        wide_store(f->values + lane, value);
        c.clear |= wide_bits(all_clear | wide_less(most, clear)) << lane;
        c.opaque |= wide_bits(all_opaque | wide_at_most(opaque, least)) << lane;
        c.leaning |= wide_bits(wide_at_most(wide_of(w->sides.middle), value)) << lane;
        sure |= wide_bits(all_clear | all_opaque | wide_less(most + bow, clear) |
                          wide_at_most(opaque, least - bow))
                << lane;
        hopeless |= wide_bits(wide_at_most(clear, most - bow) & wide_less(least + bow, opaque)) << lane;
    }
    judge_corners(n, c, f);
    const uint32_t contained =
        one_cell ? DP_LOW_BITS
                 : with_all_corners(within) & with_like_corners(odd[0]) & with_like_corners(odd[1]);
    f->known = f->likely & contained & with_all_corners(sure);
    f->likely &= ~f->known;
    if (f->between) {
        f->flat = f->between & contained & with_all_corners(hopeless);
        f->between &= ~contained;
    }
}

static void survey(const walk *w, const node *nodes, uint32_t count, findings *found) {
    if (w->extent * fabsf(nodes->step) <= LONGEST_IN_CELL && !w->layer->nearest && !w->varying)
        for (uint32_t i = 0; i < count; i++)
            survey_cells(w, &nodes[i], &found[i]);
    else
        for (uint32_t i = 0; i < count; i++)
            survey_points(w, &nodes[i], &found[i]);
}

#endif
