/* The second test: does a candidate stay on its side between its corners? It does if it touches no miss in
 * its window of the pyramid, and it does not if it encloses one. Otherwise the search goes down a level,
 * under the entries in doubt, until it has cells to queue for the exact test. Each step runs over a list of
 * boxes and appends to the next list without a branch, as the outcomes are too random to predict. */
#ifndef DP_WINDOW_TEST_H
#define DP_WINDOW_TEST_H

#include "core/bake/cpu/kernel/cell_queue.h"
#include "core/bake/cpu/kernel/corner_test.h"
#include "core/bake/cpu/kernel/windows.h"

/* Tuned with the speed suite. */
#define SAMPLES 8
#define FEWEST_FOR_PEAKS 6     /* cells in doubt */
#define LOWEST_SAMPLED 4       /* a level of the pyramid */
#define SHORTEST_SAMPLED 13.0f /* texels, for thin children below that level */
#define WIDEST_SAMPLED 4.0f
#define MOST_IN_SHORT_SEARCH 5  /* cells in a first window; with more, few children hold */
#define SHORTEST_ENCLOSING 6.0f /* texels */

/* How far a candidate that touches a miss is followed. Above the leaves, one that fails is only subdivided.
 */
typedef enum effort {
    NO_SEARCH,
    SHORT_SEARCH,
    FULL_SEARCH
} effort;

typedef enum window_kind {
    MIXED_CELLS, /* level 0 under the linear filter, with one plane for both sides */
    MISSED_CELLS,
    ENTRIES
} window_kind;

DP_INLINE window_kind kind_at(const triangle *tri, uint32_t level) {
    return level || tri->mip->nearest                      ? ENTRIES
           : tri->mip->levels->flips[1] && !tri->has_alpha ? MIXED_CELLS
                                                           : MISSED_CELLS;
}

/* `boxes` has a bit for each one to read. */
DP_INLINE void read_windows(const triangle *tri, uint32_t level, window_kind kind, const windows *w,
                            uint64_t boxes, open_list *open) {
    const dp_pyramid_level *planes = &tri->mip->levels[level];
    const uint64_t *half_planes = tri->mip->half_planes;
    const uint8_t *shared = planes->planes[0];
    const size_t stride = planes->stride;
    size_t count = open->count;
    for (; boxes; boxes &= boxes - 1) {
        const size_t i = lowest_bit_if_any(boxes), side = (w->codes[i] & CODE_OPAQUE) != 0;
        uint64_t entries = kind == MIXED_CELLS
                               ? window_bits(shared, stride, w, i)
                               : window_bits(planes->planes[side], stride, w, i) ^ planes->flips[side];
        /* From corners on its side, a child can reach a cell that is wholly off it only through a mixed one.
         */
        entries = kind == MIXED_CELLS    ? mixed_cells(entries)
                  : kind == MISSED_CELLS ? cells_with_any(entries)
                                         : entries;
        entries &= covered_entries(half_planes, w, i);
        open->entries[count] = entries;
        open->boxes[count] = (uint8_t)i;
        count += entries != 0;
    }
    open->count = count;
}

/* Whether the box of a child too small for a window of peaks may have a miss under `limit`. */
static bool reaches_peak(const triangle *tri, subtriangle child, uint32_t side, uint8_t limit) {
    const dp_box cells = cells_of(tri, child), texels = texels_of(tri, &cells);
    dp_box box;
    if (box_span(&texels) >= WINDOW_CELLS * PEAK_TEXELS || !place_in_one_piece(tri->mip, &texels, &box))
        return true;
    const dp_pyramid_level *level = &tri->mip->levels[DP_PEAK_LEVEL];
    const uint32_t x = (uint32_t)box.first[0] / PEAK_TEXELS, y = (uint32_t)box.first[1] / PEAK_TEXELS;
    return read_peaks(level, side, y / DP_WINDOW * level->stride + x, y % DP_WINDOW, limit) &
           window_mask((uint32_t)box.last[0] / PEAK_TEXELS - x, (uint32_t)box.last[1] / PEAK_TEXELS - y);
}

/* Planes for vertex alpha allow for all of its values. This keeps only the entries that may have a miss under
 * each child's own threshold, which it works out at the child's `first` window. */
DP_INLINE void apply_own_thresholds(batch *b, uint32_t level, const windows *w, bool first, open_list *open) {
    const dp_sampled_mip *mip = b->tri->mip;
    size_t kept = 0;
    for (size_t k = 0; k < open->count; k++) {
        const size_t i = open->boxes[k];
        const int32_t code = w->codes[i];
        const uint32_t side = (code & CODE_OPAQUE) != 0;
        float *threshold = &b->thresholds[code & CODE_NUMBER];
        uint64_t entries = open->entries[k];
        if (first)
            *threshold = threshold_over(b->tri, child_with_code(b, code), side);
        if (first && image_is_on_side(mip, side, *threshold))
            continue;
        if (mip->has_peaks && !(open->unplaced >> i & 1)) {
            const uint8_t limit = peak_of(*threshold, mip->one, side);
            if (level >= DP_PEAK_LEVEL)
                entries &= read_peaks(&mip->levels[level], side, (uint32_t)w->offsets[i],
                                      (uint32_t)w->shifts[i], limit);
            else if ((b->tri->by_planes || dp_bit_count(entries) << 2 * level >= FEWEST_FOR_PEAKS) &&
                     !reaches_peak(b->tri, child_with_code(b, code), side, limit))
                continue;
        }
        open->entries[kept] = entries;
        open->boxes[kept] = (uint8_t)i;
        kept += entries != 0;
    }
    open->count = kept;
}

DP_INLINE dp_box box_at(const windows *w, size_t i) {
    return (dp_box){{w->firsts[0][i], w->firsts[1][i]}, {w->lasts[0][i], w->lasts[1][i]}};
}

/* For a box across the seam of a repeating texture, or far outside another, all entries are in doubt or none.
 */
static void read_unplaced(const triangle *tri, const windows *w, uint64_t boxes, open_list *open) {
    open->unplaced |= boxes;
    for (; boxes; boxes &= boxes - 1) {
        const size_t i = dp_lowest_bit(boxes);
        const dp_box cells = box_at(w, i), texels = texels_of(tri, &cells);
        const uint64_t entries = covered_entries(tri->mip->half_planes, w, i);
        open->entries[open->count] = entries;
        open->boxes[open->count] = (uint8_t)i;
        open->count += entries && box_misses(tri->mip, (w->codes[i] & CODE_OPAQUE) != 0, &texels);
    }
}

/* Fails the children that enclose a miss, and takes all that have failed off the list. */
DP_INLINE void drop_failed(batch *b, const windows *w, bool of_cells, open_list *open) {
    const triangle *tri = b->tri;
    /* Planes for vertex alpha allow for all its values, so a miss in them need not be one for this child. */
    const uint64_t certain = tri->has_alpha && !tri->by_planes ? 0 : ~open->unplaced;
    const bool wide_guard =
        DP_MAX(tri->shape.guard[0], tri->shape.guard[1]) > 0.1f || tri->extent * b->size < 1;
    size_t kept = 0;
    for (size_t k = 0; k < open->count; k++) {
        const size_t i = open->boxes[k];
        const uint32_t side = (w->codes[i] & CODE_OPAQUE) != 0;
        const uint32_t row = of_cells ? 1 + ((w->codes[i] & CODE_UPSIDE_DOWN) != 0) : 0;
        const dp_pyramid_level *base = tri->mip->levels;
        uint64_t enclosed = open->entries[k] &
                            enclosed_entries(tri->mip->half_planes, &tri->placed->enclosing[row][tri->lane],
                                             w->edges[0][i], w->edges[1][i], w->edges[2][i]);
        if (of_cells)
            enclosed &= window_bits(base->planes[side], base->stride, w, i) ^ base->flips[side];
        if (wide_guard)
            enclosed &= inner_entries(window_masks[w->extents[i]]);
        fail_if(b, w->codes[i], (enclosed != 0) & (certain >> i & 1));
        open->entries[kept] = open->entries[k];
        open->boxes[kept] = (uint8_t)i;
        kept += !has_failed(b, w->codes[i]);
    }
    open->count = kept;
}

/* Whether drop_failed() pays at level 0. Few short children under a narrow guard band enclose a miss. */
DP_INLINE bool encloses_often(const batch *b) {
    return b->tri->extent * b->size > SHORTEST_ENCLOSING ||
           b->tri->shape.guard[0] + b->tri->shape.guard[1] > 1;
}

DP_INLINE void enqueue_open_cells(batch *b, const windows *w, const open_list *open, effort how) {
    for (size_t k = 0; k < open->count; k++) {
        const size_t i = open->boxes[k];
        if (how == SHORT_SEARCH && dp_bit_count(open->entries[k]) > MOST_IN_SHORT_SEARCH) {
            fail_if(b, w->codes[i], true);
            continue;
        }
        enqueue(&b->pairs, w->codes[i], w->anchors[0][i], w->anchors[1][i], w->starts[0][i], w->starts[1][i],
                open->entries[k], 4);
        if (b->pairs.count >= FLUSH_AT)
            test_pairs(b);
    }
}

static void search_below(batch *b, uint32_t level, const windows *w, open_list *open);

/* Takes the open boxes on to the next test, or fails them if there is to be none. */
DP_INLINE void test_open_boxes(batch *b, uint32_t level, const windows *w, open_list *open, effort how) {
    if (how == NO_SEARCH || (b->tri->by_planes && level <= b->tri->finest_level)) {
        for (size_t k = 0; k < open->count; k++)
            fail_if(b, w->codes[open->boxes[k]], true);
    } else if (level) {
        search_below(b, level, w, open);
    } else {
        if (encloses_often(b))
            drop_failed(b, w, true, open);
        enqueue_open_cells(b, w, open, how);
    }
}

/* Tests a list of boxes that fit windows at `level`. */
DP_INLINE void search_boxes(batch *b, uint32_t level, windows *w, size_t count) {
    const triangle *tri = b->tri;
    window_terms terms;
    find_window_terms(tri, level, b->size, &terms);
    const uint64_t all = UINT64_MAX >> (64 - count);
    uint64_t unplaced = 0;
    for (size_t at = 0; at < count; at += WIDTH) {
        const wide_mask used = wide_less(wide_load(lane_numbers), wide_of((float)(count - at)));
        wide anchor[2], first[2], last[2];
        for (int a = 0; a < 2; a++) {
            anchor[a] = wide_select(used, wide_load(w->anchors[a] + at), wide_of(0));
            first[a] = wide_select(used, wide_from_int(wide_int_load(w->firsts[a] + at)), wide_of(0));
            last[a] = wide_select(used, wide_from_int(wide_int_load(w->lasts[a] + at)), wide_of(0));
        }
        const wide sign = sign_of_flag(wide_int_load(w->codes + at), CODE_UPSIDE_DOWN);
        unplaced |= (uint64_t)place_windows(tri, &terms, level, anchor, sign, first, last, w, at) << at;
    }
    open_list open;
    open.count = open.unplaced = 0;
    if (kind_at(tri, level) == ENTRIES)
        read_windows(tri, level, ENTRIES, w, all & ~unplaced, &open);
    else if (kind_at(tri, level) == MIXED_CELLS &&
             width_of(tri, b->size) < 1) /* too thin to enclose a miss */
        read_windows(tri, level, MIXED_CELLS, w, all, &open);
    else
        read_windows(tri, level, MISSED_CELLS, w, all, &open);
    if (tri->mip->has_peaks && level >= DP_PEAK_LEVEL)
        apply_own_thresholds(b, level, w, false, &open);
    if (unplaced & all)
        read_unplaced(tri, w, unplaced & all, &open);
    test_open_boxes(b, level, w, &open, FULL_SEARCH);
}

/* Level 0 gets a copy of its own, in which the compiler knows the level. */
static void search_list(batch *b, uint32_t level, windows *w, size_t count) {
    if (level)
        search_boxes(b, level, w, count);
    else
        search_boxes(b, 0, w, count);
}

/* Shrinks a box to the cells that read some entries of its window. */
DP_INLINE dp_box shrunk_box(const triangle *tri, uint32_t level, const windows *w, size_t i,
                            uint64_t entries) {
    uint64_t rows = entries | entries >> 32;
    rows |= rows >> 16;
    rows = (rows | rows >> 8) & 255;
    const uint32_t firsts[2] = {dp_lowest_bit(entries) / 8, dp_lowest_bit(rows)};
    const uint32_t ends[2] = {(dp_bit_length(entries) + 7) / 8, dp_bit_length(rows)};
    dp_box cells = box_at(w, i);
    UNROLLED for (int a = 0; a < 2; a++) {
        const int32_t start = (int32_t)w->starts[a][i];
        cells.first[a] = DP_MAX(start + (int32_t)(firsts[a] << level) - !tri->mip->nearest, cells.first[a]);
        cells.last[a] = DP_MIN(start + (int32_t)(ends[a] << level) - 1, cells.last[a]);
    }
    return cells;
}

/* Cuts what is in doubt of each open box into up to four that fit windows a level down, and tests those. */
static void search_below(batch *b, uint32_t level, const windows *w, open_list *open) {
    const int32_t tile = WINDOW_CELLS << (level - 1);
    windows below;
    size_t count = 0;
    drop_failed(b, w, false, open);
    for (size_t k = 0; k < open->count; k++) {
        const size_t i = open->boxes[k];
        const dp_box cells = shrunk_box(b->tri, level, w, i, open->entries[k]);
        for (int32_t y = cells.first[1]; y <= cells.last[1]; y += tile)
            for (int32_t x = cells.first[0]; x <= cells.last[0]; x += tile, count++) {
                below.anchors[0][count] = w->anchors[0][i];
                below.anchors[1][count] = w->anchors[1][i];
                below.firsts[0][count] = x;
                below.firsts[1][count] = y;
                below.lasts[0][count] = DP_MIN(x + tile - 1, cells.last[0]);
                below.lasts[1][count] = DP_MIN(y + tile - 1, cells.last[1]);
                below.codes[count] = w->codes[i];
            }
        if (count > WINDOW_ROOM - 4 || (count && k + 1 == open->count)) {
            search_list(b, level - 1, &below, count);
            count = 0;
        }
    }
}

/* Gives a node's children 16 places in `w`, from `at` on. Returns those that place_windows() does. */
DP_INLINE uint32_t place_children(const batch *b, const window_terms *terms, uint32_t level, uint32_t number,
                                  const child_sets *sets, windows *w, size_t at) {
    const triangle *tri = b->tri;
    const node *n = &b->nodes[number];
    uint32_t unplaced = 0;
    UNROLLED for (size_t lane = 0; lane < CHILDREN; lane += WIDTH) {
        if (lane && !(n->layout->children >> 2 * lane))
            break;
        const wide sign = mul(wide_load(child_signs + lane), n->step < 0 ? -1.0f : 1.0f);
        wide anchor[2], first[2], last[2];
        lattice_points(tri, n, n->layout->child_i + lane, n->layout->child_j + lane, anchor);
        find_cells(terms, anchor, sign, first, last);
        unplaced |= place_windows(tri, terms, level, anchor, sign, first, last, w, at + lane) << lane;
        UNROLLED for (int a = 0; a < 2; a++) {
            wide_store(w->anchors[a] + at + lane, anchor[a]);
            if (level) {
                wide_int_store(w->firsts[a] + at + lane, wide_truncate(first[a]));
                wide_int_store(w->lasts[a] + at + lane, wide_truncate(last[a]));
            }
        }
        /* Each code is put together in floats: its number, its side, and from `sign` whether it is upside
         * down. */
        const wide side = wide_min(
            wide_from_int(wide_int_and(wide_int_load(child_bits + lane), wide_int_of((int32_t)sets->lean))),
            wide_of(1));
        const wide code =
            add(wide_load(lane_numbers + lane), (float)(number * CHILDREN) + CODE_UPSIDE_DOWN / 2.0f);
        wide_int_store(w->codes + at + lane, wide_truncate(mad(side, (float)CODE_OPAQUE,
                                                               mad(sign, -CODE_UPSIDE_DOWN / 2.0f, code))));
    }
    return unplaced;
}

/* For long children, and thin ones that enclose nothing, a few samples are the cheapest way to find a miss.
 */
static void fail_by_samples(batch *b, const windows *w, uint32_t round, open_list *open) {
    const sample_pattern pattern = pattern_at(0.3f + 0.382f * (float)round, 0.3f, true, SAMPLES);
    size_t kept = 0;
    for (size_t first = 0; first < open->count; first += MOST_SAMPLED) {
        const size_t count = DP_MIN(open->count - first, MOST_SAMPLED);
        subtriangle children[MOST_SAMPLED];
        uint32_t opaque[MOST_SAMPLED];
        for (size_t k = 0; k < count; k++)
            children[k] = child_with_code(b, w->codes[open->boxes[first + k]]);
        count_opaque_samples(b->tri, children, count, &pattern, SAMPLES, opaque);
        for (size_t k = 0; k < count; k++) {
            const int32_t code = w->codes[open->boxes[first + k]];
            const bool failed = opaque[k] != (code & CODE_OPAQUE ? SAMPLES : 0);
            fail_if(b, code, failed);
            open->entries[kept] = open->entries[first + k];
            open->boxes[kept] = open->boxes[first + k];
            kept += !failed;
        }
    }
    open->count = kept;
}

/* Slivers get more samples for as long as those fail a third of them. */
DP_INLINE void sample_open_boxes(batch *b, uint32_t level, const windows *w, open_list *open) {
    bool pays = level >= LOWEST_SAMPLED ||
                (b->tri->extent * b->size > SHORTEST_SAMPLED && width_of(b->tri, b->size) < WIDEST_SAMPLED);
    for (uint32_t round = 0; pays && open->count; round++) {
        const size_t before = open->count;
        fail_by_samples(b, w, round, open);
        pays = level >= LOWEST_SAMPLED && width_of(b->tri, b->size) < WIDEST_SAMPLED &&
               3 * open->count < 2 * before;
    }
}

DP_INLINE void test_windows_of_kind(batch *b, uint32_t level, window_kind kind, uint32_t count,
                                    const child_sets *found, effort how) {
    window_terms terms;
    find_window_terms(b->tri, level, b->size, &terms);
    windows w;
    for (uint32_t i = 0; i < count;) {
        open_list open;
        open.count = open.unplaced = 0;
        uint64_t boxes = 0, unplaced = 0;
        for (size_t at = 0; at < WINDOW_ROOM && i < count; i++)
            if (found[i].candidates) {
                unplaced |= (uint64_t)place_children(b, &terms, level, i, &found[i], &w, at) << at;
                boxes |= (uint64_t)dp_even_bits(found[i].candidates) << at;
                at += CHILDREN;
            }
        read_windows(b->tri, level, kind, &w, boxes & ~unplaced, &open);
        if (boxes & unplaced)
            read_unplaced(b->tri, &w, boxes & unplaced, &open);
        if (b->tri->has_alpha)
            apply_own_thresholds(b, level, &w, true, &open);
        if (how != NO_SEARCH && level)
            sample_open_boxes(b, level, &w, &open);
        test_open_boxes(b, level, &w, &open, how);
    }
}

static void test_windows(batch *b, uint32_t count, const child_sets *found, effort how) {
    const triangle *tri = b->tri;
    /* A box is no longer than the child and its guard band, and a little for rounding. */
    const float span = tri->extent * (b->size + DP_BARYCENTRIC_ERROR) + 0.01f +
                       2 * DP_MAX(tri->shape.guard[0], tri->shape.guard[1]);
    const uint32_t level = dp_bit_length(((uint32_t)span + 1) / WINDOW_CELLS);
    if (level)
        test_windows_of_kind(b, level, ENTRIES, count, found, how);
    else if (kind_at(tri, 0) == MIXED_CELLS)
        test_windows_of_kind(b, 0, MIXED_CELLS, count, found, how);
    else
        test_windows_of_kind(b, 0, kind_at(tri, 0), count, found, how);
}

#endif
