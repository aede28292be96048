/* Finds the cells that one child has to be tested in, whatever its size and wherever it lies. */
#ifndef DP_EXAMINE_H
#define DP_EXAMINE_H

#include "core/bake/cpu/kernel/boxes.h"
#include "core/bake/cpu/kernel/cover.h"
#include "core/bake/cpu/kernel/exact.h"

/* What all children of a batch share. */
typedef struct proof {
    walk *walk;
    pair_list *list;
    bool exactly; /* else only clean summaries count */
    bool covered;
    uint32_t level; /* of the summaries, at which a child fits a window */
    grain grain;
} proof;

/* One child, for the tests that go one at a time. */
typedef struct suspect {
    float anchor[2], sign;
    int32_t home[2]; /* the cell that holds the anchor */
    uint32_t side;
    int32_t code;
} suspect;

/* The cells to test. Under the linear filter, a child whose corners are on a side can reach a cell that
 * is wholly off it only through a mixed one. Shaded planes are not those of its own sides. */
DP_INLINE uint64_t cells_to_test(uint64_t offenders, bool nearest, bool shaded) {
    return nearest ? offenders
                   : cells_with_any(offenders) & (shaded ? UINT64_MAX : ~cells_with_all(offenders));
}

static bool is_failed(const pair_list *list, int32_t code) {
    const int32_t child = code & 255;
    return list->failed[child / CHILDREN] >> 2 * (child % CHILDREN) & 1;
}

/* Keeps the entries that the child touches, of a window that starts at `start`. Returns false if it
 * encloses any. */
DP_INLINE bool keep_touched(const proof *p, const suspect *s, uint32_t level, const int32_t start[2],
                            uint64_t *open) {
    const walk *w = p->walk;
    const grain g = grain_at(w, level);
    const float x = (float)start[0] - s->anchor[0], y = (float)start[1] - s->anchor[1], sign = s->sign,
                size = p->list->size;
    int32_t bars[4];
    for (int e = 0; e < 4; e++)
        bars[e] = (int32_t)(BAR(w, &g, e, x, y, sign, size));
    for (int e = 0; e < 4; e++)
        bars[e] = DP_MIN(DP_MAX(bars[e], 0), 127);
    *open &= touched_entries(w, sign < 0, bars[0], bars[1], bars[2]);
    return !(*open & enclosed_entries(w, &g, sign < 0, bars[0], bars[1], bars[2]));
}

/* Lists the pairs of a child and some cells that fit a window. Returns false if it fails for certain. */
DP_INLINE bool examine_window(const proof *p, const suspect *s, const dp_box *cells) {
    const walk *w = p->walk;
    const dp_box texels = texels_of(w, cells);
    uint64_t open = cells_to_test(any_offenders(w->layer, s->side, &texels), w->layer->nearest, w->shaded) &
                    window_mask((uint32_t)(cells->last[0] - cells->first[0]),
                                (uint32_t)(cells->last[1] - cells->first[1]));
    const bool encloses = open && !keep_touched(p, s, 0, cells->first, &open);
    if (encloses && !w->shaded)
        return false;
    if (!open)
        return true;
    p->list->count = add_pairs(p->list, p->list->count, s->code,
                               CELL_AT(cells->first[0] - s->home[0], cells->first[1] - s->home[1]), open);
    if (p->list->count < MOST_WAITING && !encloses)
        return true;
    test_pairs(w, p->list);
    return !is_failed(p->list, s->code);
}

/* Shrinks a box of cells to those that read some entries of a window. There is at least one. */
DP_INLINE void shrink(const walk *w, uint32_t level, const int32_t start[2], uint64_t entries,
                      dp_box *cells) {
    uint64_t rows = entries | entries >> 32;
    rows |= rows >> 16;
    rows = (rows | rows >> 8) & 255;
    const uint32_t firsts[2] = {dp_lowest_bit(entries) / 8, dp_lowest_bit(rows)};
    const uint32_t ends[2] = {(dp_bit_length(entries) + 7) / 8, dp_bit_length(rows)};
    for (int a = 0; a < 2; a++) {
        cells->first[a] =
            DP_MAX(start[a] + (int32_t)(firsts[a] << level) - !w->layer->nearest, cells->first[a]);
        cells->last[a] = DP_MIN(start[a] + (int32_t)(ends[a] << level) - 1, cells->last[a]);
    }
}

typedef enum outlook {
    HOLDS,
    FAILS,
    OPEN
} outlook;

/* Asks the summaries about a box too large for a window of cells, and shrinks it to what is in doubt. */
DP_INLINE outlook narrow(const proof *p, const suspect *s, dp_box *cells) {
    const walk *w = p->walk;
    const dp_box texels = texels_of(w, cells);
    const uint32_t level = DP_MAX(level_for_span(box_span(&texels)), 1);
    int32_t start[2] = {cells->first[0], cells->first[1]};
    dp_box placed;
    const bool by_entry = place_in_one_piece(w->layer, &texels, &placed);
    uint64_t open = by_entry ? offenders_at(w->layer, level, s->side, &placed)
                    : box_offenders(w->layer, s->side, &texels) ? UINT64_MAX
                                                                : 0;
    if (!open)
        return HOLDS;
    for (int a = 0; by_entry && a < 2; a++)
        start[a] -= placed.first[a] & ((1 << level) - 1);
    if (!keep_touched(p, s, level, start, &open) && by_entry && !w->shaded)
        return FAILS;
    if (open)
        shrink(w, level, start, open, cells);
    return open && cells->first[0] <= cells->last[0] && cells->first[1] <= cells->last[1] ? OPEN : HOLDS;
}

/* examine_window() for any box of cells. A large one is halved, and each half narrowed. */
static bool examine(const proof *p, const suspect *s, const dp_box *cells) {
    const int32_t tile = DP_WINDOW - 1;
    if (box_span(cells) < (uint32_t)(2 * tile)) {
        for (int32_t y = cells->first[1]; y <= cells->last[1]; y += tile)
            for (int32_t x = cells->first[0]; x <= cells->last[0]; x += tile)
                if (!examine_window(p, s,
                                    &(dp_box){{x, y},
                                              {DP_MIN(x + tile - 1, cells->last[0]),
                                               DP_MIN(y + tile - 1, cells->last[1])}}))
                    return false;
        return true;
    }
    const int axis = cells->last[1] - cells->first[1] > cells->last[0] - cells->first[0];
    dp_box halves[2] = {*cells, *cells};
    halves[0].last[axis] = (cells->first[axis] + cells->last[axis]) / 2;
    halves[1].first[axis] = halves[0].last[axis] + 1;
    outlook outlooks[2];
    for (int i = 0; i < 2; i++)
        if ((outlooks[i] = narrow(p, s, &halves[i])) == FAILS)
            return false;
    return (outlooks[0] == HOLDS || examine(p, s, &halves[0])) &&
           (outlooks[1] == HOLDS || examine(p, s, &halves[1]));
}

static void set_threshold(const proof *p, const node *n, uint32_t number, uint32_t child, uint32_t side) {
    const dp_sides sides = sides_over(p->walk, child_part(n, child), false);
    p->list->thresholds[number * CHILDREN + child] = side ? sides.opaque_from : sides.transparent_below;
}

DP_INLINE suspect suspect_of(const proof *p, const node *n, uint32_t number, uint32_t child, uint32_t side) {
    const walk *w = p->walk;
    const part at = child_part(n, child);
    if (w->varying)
        set_threshold(p, n, number, child, side);
    const float x = POSITION(w, 0, at.u, at.v), y = POSITION(w, 1, at.u, at.v);
    const uint32_t code =
        (number * CHILDREN + child) | (uint32_t)(at.scale < 0) << CODE_UPSIDE_DOWN | side << CODE_SIDE;
    return (suspect){{x, y},
                     at.scale < 0 ? -1.0f : 1.0f,
                     {(int32_t)x, (int32_t)y},
                     side,
                     (int32_t)code + (int32_t)CODE_AT(p->list, at.u, at.v)};
}

/* Returns the children that hold unless a pair of theirs fails. */
static uint32_t prove_singly(const proof *p, const node *n, uint32_t number, uint32_t lean,
                             uint32_t children) {
    uint32_t passed = 0;
    for (; children; children &= children - 1) {
        const uint32_t shift = dp_lowest_bit(children), side = lean >> shift & 1;
        const suspect s = suspect_of(p, n, number, shift / 2, side);
        dp_box cells = cells_of(p->walk, child_part(n, shift / 2));

        const outlook found = narrow(p, &s, &cells);
        passed |= (uint32_t)(found == HOLDS || (found == OPEN && p->exactly && examine(p, &s, &cells)))
                  << shift;
    }
    return passed;
}

/* Whether a child that fits a window has no cell in which anything could be known. */
static bool is_flat(const walk *w, part child) {
    const dp_box cells = cells_of(w, child), box = texels_of(w, &cells);
    if (box_span(&box) >= DP_WINDOW)
        return false;
    const dp_sides sides = sides_over(w, child, true);
    const uint32_t columns = (uint32_t)(box.last[0] - box.first[0]),
                   rows = (uint32_t)(box.last[1] - box.first[1]);
    for (uint32_t side = 0; side < 2; side++) {
        uint64_t texels = window_mask(columns, rows) & ~offenders_of(w->layer, &sides, side, &box);
        /* With no room for the margin, as in a blend, only cells wholly on the side count. */
        const float room =
            side == DAPPLE_OPAQUE ? w->layer->one - sides.opaque_from : sides.transparent_below;
        if (!w->layer->nearest && room < w->margin)
            texels = cells_with_all(texels) & window_mask(columns - 1, rows - 1);
        if (texels)
            return false;
    }
    return true;
}

#endif
