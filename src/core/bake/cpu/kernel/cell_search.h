/* Finds the cells that one child has to be tested in, whatever its size and wherever it lies. */
#ifndef DP_CELL_SEARCH_H
#define DP_CELL_SEARCH_H

#include "core/bake/cpu/kernel/cell_queue.h"
#include "core/bake/cpu/kernel/coverage.h"
#include "core/bake/cpu/kernel/pyramid_query.h"

/* What the children of up to 16 sibling nodes share. */
typedef struct batch {
    triangle *triangle;
    cell_queue *queue;
    bool exactly; /* else a child holds only if the pyramid shows no miss */
    bool use_coverage;
    uint32_t level; /* of the pyramid, at which a child fits a window */
    entry_size entry_size;
} batch;

/* One child, for the tests that go one at a time. */
typedef struct candidate {
    float anchor[2], sign;
    int32_t anchor_cell[2]; /* the cell that holds the anchor */
    uint32_t side;
    int32_t code;
} candidate;

/* The cells to test. Under the linear filter, a child whose corners are on a side can reach a cell that
 * is wholly off it only through a mixed one. Planes for vertex alpha do not hold the
 * child's own thresholds, so there every cell with a miss is tested. */
DP_INLINE uint64_t cells_to_test(uint64_t misses, bool nearest, bool has_alpha) {
    return nearest ? misses : cells_with_any(misses) & (has_alpha ? UINT64_MAX : ~cells_with_all(misses));
}

static bool is_failed(const cell_queue *queue, int32_t code) {
    const int32_t child = code & 255;
    return queue->failed[child / CHILDREN] >> 2 * (child % CHILDREN) & 1;
}

/* Keeps the entries that the child touches, of a window that starts at `start`. Returns false if it
 * encloses any of them, as it then holds a miss for certain. */
DP_INLINE bool keep_touched(const batch *p, const candidate *s, uint32_t level, const int32_t start[2],
                            uint64_t *open) {
    const triangle *tri = p->triangle;
    const entry_size g = entry_size_at(tri, level);
    const float x = (float)start[0] - s->anchor[0], y = (float)start[1] - s->anchor[1], sign = s->sign,
                size = p->queue->size;
    int32_t limits[4];
    for (int e = 0; e < 4; e++)
        limits[e] = (int32_t)(EDGE_LIMIT(tri, &g, e, x, y, sign, size));
    for (int e = 0; e < 4; e++)
        limits[e] = DP_MIN(DP_MAX(limits[e], 0), 127);
    *open &= touched_entries(tri, sign < 0, limits[0], limits[1], limits[2]);
    return !(*open & enclosed_entries(tri, &g, sign < 0, limits[0], limits[1], limits[2]));
}

/* Queues the pairs of a child and some cells that fit a window. Returns false if it fails for certain. */
DP_INLINE bool search_window(const batch *p, const candidate *s, const dp_box *cells) {
    const triangle *tri = p->triangle;
    const dp_box texels = texels_of(tri, cells);
    uint64_t open = cells_to_test(any_misses(tri->mip, s->side, &texels), tri->mip->nearest, tri->has_alpha) &
                    window_mask((uint32_t)(cells->last[0] - cells->first[0]),
                                (uint32_t)(cells->last[1] - cells->first[1]));
    const bool encloses = open && !keep_touched(p, s, 0, cells->first, &open);
    if (encloses && !tri->has_alpha)
        return false;
    if (!open)
        return true;
    p->queue->count =
        enqueue(p->queue, p->queue->count, s->code,
                CELL_AT(cells->first[0] - s->anchor_cell[0], cells->first[1] - s->anchor_cell[1]), open);
    if (p->queue->count < FLUSH_AT && !encloses)
        return true;
    flush_queue(tri, p->queue);
    return !is_failed(p->queue, s->code);
}

/* Shrinks a box of cells to those that read some entries of a window. There is at least one. */
DP_INLINE void shrink_box(const triangle *tri, uint32_t level, const int32_t start[2], uint64_t entries,
                          dp_box *cells) {
    uint64_t rows = entries | entries >> 32;
    rows |= rows >> 16;
    rows = (rows | rows >> 8) & 255;
    const uint32_t firsts[2] = {dp_lowest_bit(entries) / 8, dp_lowest_bit(rows)};
    const uint32_t ends[2] = {(dp_bit_length(entries) + 7) / 8, dp_bit_length(rows)};
    for (int a = 0; a < 2; a++) {
        cells->first[a] =
            DP_MAX(start[a] + (int32_t)(firsts[a] << level) - !tri->mip->nearest, cells->first[a]);
        cells->last[a] = DP_MIN(start[a] + (int32_t)(ends[a] << level) - 1, cells->last[a]);
    }
}

typedef enum search_result {
    HOLDS,
    FAILS,
    OPEN
} search_result;

/* Asks the pyramid about a box too large for a window of cells, and shrinks it to what is in doubt. */
DP_INLINE search_result narrow_box(const batch *p, const candidate *s, dp_box *cells) {
    const triangle *tri = p->triangle;
    const dp_box texels = texels_of(tri, cells);
    const uint32_t level = DP_MAX(level_for_span(box_span(&texels)), 1);
    int32_t start[2] = {cells->first[0], cells->first[1]};
    dp_box placed;
    const bool by_entry = place_in_one_piece(tri->mip, &texels, &placed);
    uint64_t open = by_entry                                 ? misses_at(tri->mip, level, s->side, &placed)
                    : box_misses(tri->mip, s->side, &texels) ? UINT64_MAX
                                                             : 0;
    if (!open)
        return HOLDS;
    for (int a = 0; by_entry && a < 2; a++)
        start[a] -= placed.first[a] & ((1 << level) - 1);
    if (!keep_touched(p, s, level, start, &open) && by_entry && !tri->has_alpha)
        return FAILS;
    if (open)
        shrink_box(tri, level, start, open, cells);
    return open && cells->first[0] <= cells->last[0] && cells->first[1] <= cells->last[1] ? OPEN : HOLDS;
}

/* search_window() for any box of cells. A large one is halved, and each half narrowed. */
static bool search_cells(const batch *p, const candidate *s, const dp_box *cells) {
    const int32_t tile = DP_WINDOW - 1;
    if (box_span(cells) < (uint32_t)(2 * tile)) {
        for (int32_t y = cells->first[1]; y <= cells->last[1]; y += tile)
            for (int32_t x = cells->first[0]; x <= cells->last[0]; x += tile)
                if (!search_window(p, s,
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
    search_result results[2];
    for (int i = 0; i < 2; i++)
        if ((results[i] = narrow_box(p, s, &halves[i])) == FAILS)
            return false;
    return (results[0] == HOLDS || search_cells(p, s, &halves[0])) &&
           (results[1] == HOLDS || search_cells(p, s, &halves[1]));
}

static void set_threshold(const batch *p, const node *n, uint32_t number, uint32_t child, uint32_t side) {
    const dp_thresholds thresholds = thresholds_over(p->triangle, child_of(n, child), false);
    p->queue->thresholds[number * CHILDREN + child] =
        side ? thresholds.opaque_from : thresholds.transparent_below;
}

DP_INLINE candidate candidate_of(const batch *p, const node *n, uint32_t number, uint32_t child,
                                 uint32_t side) {
    const triangle *tri = p->triangle;
    const subtriangle at = child_of(n, child);
    if (tri->alpha_varies)
        set_threshold(p, n, number, child, side);
    const float x = POSITION(tri, 0, at.u, at.v), y = POSITION(tri, 1, at.u, at.v);
    const uint32_t code =
        (number * CHILDREN + child) | (uint32_t)(at.scale < 0) << CODE_UPSIDE_DOWN | side << CODE_SIDE;
    return (candidate){{x, y},
                       at.scale < 0 ? -1.0f : 1.0f,
                       {(int32_t)x, (int32_t)y},
                       side,
                       (int32_t)code + (int32_t)CODE_AT(p->queue, at.u, at.v)};
}

/* Returns the children that hold unless a pair of theirs fails. */
static uint32_t test_one_by_one(const batch *p, const node *n, uint32_t number, uint32_t lean,
                                uint32_t children) {
    uint32_t passed = 0;
    for (; children; children &= children - 1) {
        const uint32_t shift = dp_lowest_bit(children), side = lean >> shift & 1;
        const candidate s = candidate_of(p, n, number, shift / 2, side);
        dp_box cells = cells_of(p->triangle, child_of(n, shift / 2));

        const search_result found = narrow_box(p, &s, &cells);
        passed |= (uint32_t)(found == HOLDS || (found == OPEN && p->exactly && search_cells(p, &s, &cells)))
                  << shift;
    }
    return passed;
}

/* Whether a child that fits a window has no cell in which anything could be known. */
static bool is_flat(const triangle *tri, subtriangle child) {
    const dp_box cells = cells_of(tri, child), box = texels_of(tri, &cells);
    if (box_span(&box) >= DP_WINDOW)
        return false;
    const dp_thresholds thresholds = thresholds_over(tri, child, true);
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
