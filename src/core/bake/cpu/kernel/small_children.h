/* Tests candidates whose node is only a few cells across. It then touches few cells that the contour may
 * cross, so this goes cell by cell, with all 16 children in the lanes. The cell's function is carried on past
 * its borders. A child holds in the cell if that function stays well clear of the thresholds on it, and the
 * few for which it does not take the exact test. */
#ifndef DP_SMALL_CHILDREN_H
#define DP_SMALL_CHILDREN_H

#include "core/bake/cpu/kernel/cell_queue.h"
#include "core/bake/cpu/kernel/corner_test.h"
#include "core/bake/cpu/kernel/windows.h"

/* Tuned with the speed suite. A node must fit a row or a column of windows, and only one whose children are
 * too long for a window of their own may take many. */
#define FEW_WINDOWS 2
#define MOST_WINDOWS 8
#define SHORTEST_THIN 5.0f /* texels */
#define LONGEST_SMALL 1.1f

/* The most windows that a node takes along an axis. */
DP_INLINE uint32_t windows_along(const triangle *tri, int axis, float scale) {
    const float cells =
        2 * (tri->half[axis] * (scale + DP_BARYCENTRIC_ERROR) + tri->shape.guard[axis]) + 1.01f;
    return (uint32_t)cells / WINDOW_CELLS + 1;
}

/* Cells that the planes hold to be opaque are passed over, so no texel of theirs may be transparent, as a
 * float texel of 1 or more can be under a low vertex alpha. */
DP_INLINE bool suits_small_children(const triangle *tri, const node *n) {
    const float size = fabsf(n->step), scale = size * n->layout->span, extent = tri->extent * size;
    const uint32_t across = windows_along(tri, 0, scale), down = windows_along(tri, 1, scale);
    const uint32_t most = extent > SHORTEST_THIN                            ? MOST_WINDOWS
                          : n->layout->span == 4 || extent <= LONGEST_SMALL ? FEW_WINDOWS
                                                                            : 0;
    return DP_MIN(across, down) == 1 && DP_MAX(across, down) <= most && !tri->mip->nearest &&
           !tri->alpha_varies && (!tri->by_planes || tri->by_corners) &&
           tri->thresholds.transparent_below <= tri->mip->thresholds.opaque_from;
}

/* Cells wait in a queue, with their node's anchor. A cell's code has the node's number, CODE_UPSIDE_DOWN, and
 * this flag if its layout is not that of the batch's first node. */
#define CODE_OTHER_LAYOUT CODE_OPAQUE

typedef struct cell_walk {
    window_terms terms; /* for whole nodes */
    wide reach[2];      /* how far apart the centres of a cell and of a child's box that touches it may be */
    /* Where children lie from their node's anchor, by the flags of its code and then by axis. The centres are
     * those of their boxes, in an upright node. */
    float anchors[4][2][CHILDREN], centres[2][2][CHILDREN];
    uint32_t flags[BATCH_NODES];      /* two bits for each child: those of its own code */
    uint32_t candidates[BATCH_NODES]; /* with one bit for each child */
    cell_queue cells;
} cell_walk;

DP_INLINE void find_places(const triangle *tri, const layout *children, float size, int other,
                           cell_walk *out) {
    const node upright = {.step = size};
    UNROLLED for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        wide at[2];
        lattice_points(tri, &upright, children->child_i + lane, children->child_j + lane, at);
        UNROLLED for (int a = 0; a < 2; a++) {
            wide_store(out->anchors[other][a] + lane, at[a]);
            wide_store(out->anchors[other + 2][a] + lane, sub(0.0f, at[a]));
            wide_store(out->centres[other][a] + lane,
                       mad(wide_load(child_signs + lane), size * tri->centre[a], at[a]));
        }
    }
}

/* The queue's cells, each as its node sees it: from its anchor, and turned if it is upside down. */
typedef struct cell_planes {
    float centres[2][QUEUE_ROOM], slopes[2][QUEUE_ROOM];
    float shifts[QUEUE_ROOM]; /* from the centre of an upright child's box to the middle of its range of
                                 values */
    /* The thresholds, less the value at the centre, with all that a child must allow for. */
    float clear_below[QUEUE_ROOM], opaque_from[QUEUE_ROOM];
} cell_planes;

/* The plane touches the cell's function in the middle of the part that the node's box covers. There, the two
 * differ by at most the twist times a quarter of that part's area. */
DP_INLINE void find_planes(const batch *b, const cell_walk *walk, size_t first, dp_quad texels,
                           cell_planes *out) {
    const triangle *tri = b->tri;
    const dp_bilinear f = dp_bilinear_of(texels);
    const wide sign = sign_of_flag(wide_int_load(walk->cells.codes + first), CODE_UPSIDE_DOWN);
    wide cell[2], middle[2], half[2], ends[2];
    queued_cells(&walk->cells, first, cell);
    UNROLLED for (int a = 0; a < 2; a++) {
        const wide anchor = sub(wide_load(walk->cells.anchors[a] + first), cell[a]),
                   centre = mad(sign, walk->terms.centre[a], anchor);
        const wide low = wide_max(sub(centre, walk->terms.reach[a]), wide_of(0)),
                   high = wide_min(add(centre, walk->terms.reach[a]), wide_of(1));
        half[a] = mul(sub(high, low), 0.5f);
        middle[a] = add(low, half[a]);
        wide_store(out->centres[a] + first, mul(sub(0.5f, anchor), sign));
    }
    const wide slopes[2] = {mul(mad(f.twist, middle[1], f.along_x), sign),
                            mul(mad(f.twist, middle[0], f.along_y), sign)};
    const wide value = sub(dp_value_at(f, wide_of(0.5f), wide_of(0.5f)),
                           mul(f.twist, mul(sub(0.5f, middle[0]), sub(0.5f, middle[1]))));
    UNROLLED for (int e = 0; e < 2; e++) {
        wide_store(out->slopes[e] + first, slopes[e]);
        ends[e] = mad(slopes[0], tri->cell.edges[0][e], mul(slopes[1], tri->cell.edges[1][e]));
    }
    const wide low = wide_min(wide_min(ends[0], ends[1]), wide_of(0)),
               high = wide_max(wide_max(ends[0], ends[1]), wide_of(0));
    const wide allowance = mad(sub(high, low), b->size / 2,
                               add(wide_abs(mul(f.twist, mul(half[0], half[1]))),
                                   dp_allowance_at(tri->cell, slopes[0], slopes[1], f.twist)));
    wide_store(out->shifts + first, mul(sub(mul(add(low, high), 0.5f),
                                            mad(slopes[0], tri->centre[0], mul(slopes[1], tri->centre[1]))),
                                        b->size));
    wide_store(out->clear_below + first, sub(sub(tri->limits[0], value), allowance));
    wide_store(out->opaque_from + first, add(sub(tri->limits[1], value), allowance));
}

/* The children whose boxes reach a cell, and on which its plane comes near the thresholds. From corners on
 * its side, a child can reach the other side only through such a place. NaN is near. */
DP_INLINE uint32_t children_near(const cell_walk *walk, uint32_t other, const cell_planes *p, size_t i) {
    uint32_t near = 0;
    UNROLLED for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        const wide x = sub(wide_load(walk->centres[other][0] + lane), p->centres[0][i]),
                   y = sub(wide_load(walk->centres[other][1] + lane), p->centres[1][i]);
        const wide value = mad(x, p->slopes[0][i],
                               mad(y, p->slopes[1][i], mul(wide_load(child_signs + lane), p->shifts[i])));
        const wide_mask reaches =
            wide_and(wide_at_most(wide_abs(x), walk->reach[0]), wide_at_most(wide_abs(y), walk->reach[1]));
        const wide_mask clear = wide_or(wide_less(value, wide_of(p->clear_below[i])),
                                        wide_less(wide_of(p->opaque_from[i]), value));
        near |= wide_bits(wide_and_not(reaches, clear)) << lane;
    }
    return near;
}

/* Queues one child of a queued cell's node for the exact test. */
DP_INLINE void enqueue_child(batch *b, const cell_walk *walk, size_t i, uint32_t child, size_t at) {
    const cell_queue *cells = &walk->cells;
    const uint32_t code = (uint32_t)cells->codes[i], number = code % BATCH_NODES;
    for (int a = 0; a < 2; a++) {
        b->pairs.anchors[a][at] = cells->anchors[a][i] + walk->anchors[code / CODE_OTHER_LAYOUT][a][child];
        b->pairs.windows[a][at] = cells->windows[a][i];
    }
    b->pairs.bits[at] = cells->bits[i];
    b->pairs.codes[at] =
        (int32_t)(number * CHILDREN + child + (walk->flags[number] >> 2 * child & 3) * CODE_OPAQUE);
}

/* Empties the queue of cells. */
static void test_cells(batch *b, cell_walk *walk) {
    const size_t count = walk->cells.count;
    cell_read reads[QUEUE_ROOM / WIDTH];
    cell_planes planes;
    pad_queue(&walk->cells);
    read_queue(b->tri, &walk->cells, reads);
    for (size_t first = 0; first < count; first += WIDTH)
        find_planes(b, walk, first, texels_in(&reads[first / WIDTH]), &planes);
    /* The cells in doubt, each above its children. */
    uint32_t open[QUEUE_ROOM];
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t code = (uint32_t)walk->cells.codes[i];
        const uint32_t children = walk->candidates[code % BATCH_NODES] &
                                  children_near(walk, code / CODE_OTHER_LAYOUT & 1, &planes, i);
        open[listed] = (uint32_t)i << CHILDREN | children;
        listed += children != 0;
    }
    walk->cells.count = 0;
    /* The box of a long child may reach much further than the child does. */
    const bool roughly =
        b->tri->by_planes || (b->tri->by_corners && b->tri->extent * b->size <= LONGEST_SMALL);
    for (; roughly && listed; listed--)
        b->failed[walk->cells.codes[open[listed - 1] >> CHILDREN] % BATCH_NODES] |=
            dp_spread_bits(open[listed - 1] & 0xffff);
    /* Each round takes one child from each cell, as a loop over a cell's children would be mispredicted. */
    while (listed) {
        if (b->pairs.count + listed > QUEUE_ROOM - WIDTH)
            test_pairs(b);
        size_t kept = 0;
        for (size_t k = 0, at = b->pairs.count; k < listed; k++) {
            const uint32_t entry = open[k], rest = entry & (entry - 1);
            enqueue_child(b, walk, entry >> CHILDREN, dp_lowest_bit(entry), at + k);
            open[kept] = rest;
            kept += (rest & 0xffff) != 0;
        }
        b->pairs.count += listed;
        listed = kept;
    }
}

/* Queues the cells that the contour may cross, for a list of windows on nodes. `places` counts each node's
 * windows along the `long_axis`. */
DP_INLINE void find_mixed_cells(batch *b, cell_walk *walk, windows *w, const float *places, int long_axis,
                                size_t count) {
    const triangle *tri = b->tri;
    const dp_pyramid_level *level = tri->mip->levels;
    uint64_t used = 0;
    for (size_t at = 0; at < count; at += WIDTH) {
        const wide anchor[2] = {wide_load(w->anchors[0] + at), wide_load(w->anchors[1] + at)};
        const wide sign = sign_of_flag(wide_int_load(w->codes + at), CODE_UPSIDE_DOWN);
        wide first[2], last[2];
        wide_mask within[2];
        find_cells(&walk->terms, anchor, sign, first, last);
        UNROLLED for (int a = 0; a < 2; a++) {
            first[a] = mad(wide_load(places + at), a == long_axis ? (float)WINDOW_CELLS : 0, first[a]);
            within[a] = wide_at_most(first[a], last[a]);
            last[a] = wide_min(last[a], add(first[a], WINDOW_CELLS - 1.0f));
        }
        used |= (uint64_t)wide_bits(wide_and(within[0], within[1])) << at;
        place_windows(tri, &walk->terms, 0, anchor, sign, first, last, w, at);
    }
    open_list open;
    size_t listed = 0;
    for (used &= UINT64_MAX >> (64 - count); used; used &= used - 1) {
        const size_t i = lowest_bit_if_any(used);
        const uint64_t clear_misses = window_bits(level->planes[0], level->stride, w, i);
        const uint64_t cells =
            (level->flips[1] ? mixed_cells(clear_misses)
                             : cells_with_any(clear_misses) &
                                   cells_with_any(window_bits(level->planes[1], level->stride, w, i))) &
            covered_entries(tri->mip->half_planes, w, i);
        open.entries[listed] = cells;
        open.boxes[listed] = (uint8_t)i;
        listed += cells != 0;
    }
    for (size_t k = 0; k < listed; k++) {
        const size_t i = open.boxes[k];
        enqueue(&walk->cells, w->codes[i], w->anchors[0][i], w->anchors[1][i], w->starts[0][i],
                w->starts[1][i], open.entries[k], 8);
        if (walk->cells.count >= FLUSH_AT)
            test_cells(b, walk);
    }
}

static void test_small_children(batch *b, uint32_t count, const child_sets *found) {
    const triangle *tri = b->tri;
    const layout *first_layout = b->nodes->layout;
    const float scale = b->size * first_layout->span;
    cell_walk walk;
    walk.cells.count = 0;
    UNROLLED for (int a = 0; a < 2; a++) walk.reach[a] =
        wide_of(b->size * tri->half[a] + tri->shape.guard[a] + 0.5f);
    /* The nodes of a batch have the two full layouts, and a root is alone. */
    find_places(tri, first_layout, b->size, 0, &walk);
    if (count > 1)
        find_places(tri, &full_layouts[first_layout == full_layouts], b->size, 1, &walk);
    find_window_terms(tri, 0, scale, &walk.terms);
    const uint32_t across = windows_along(tri, 0, scale), down = windows_along(tri, 1, scale);
    windows w;
    float places[WINDOW_ROOM];
    for (uint32_t i = 0; i < count;) {
        size_t listed = 0;
        for (; i < count && listed + MOST_WINDOWS + CHILDREN <= WINDOW_ROOM; i++) {
            if (!found[i].candidates)
                continue;
            const node *n = &b->nodes[i];
            const uint32_t code = i + (uint32_t)((n->step < 0) * CODE_UPSIDE_DOWN +
                                                 (n->layout != first_layout) * CODE_OTHER_LAYOUT);
            walk.candidates[i] = dp_even_bits(found[i].candidates);
            walk.flags[i] = found[i].lean | (upside_down(n) & DP_LOW_BITS) << 1;
            UNROLLED for (size_t lane = 0; lane < MOST_WINDOWS; lane += WIDTH) {
                wide_store(w.anchors[0] + listed + lane, wide_of(n->anchor[0]));
                wide_store(w.anchors[1] + listed + lane, wide_of(n->anchor[1]));
                wide_int_store(w.codes + listed + lane, wide_int_of((int32_t)code));
                wide_store(places + listed + lane, wide_load(lane_numbers + lane));
            }
            listed += DP_MAX(across, down);
        }
        /* The last vector may reach past what the nodes have set. */
        if (count > 1) {
            wide_store(w.anchors[0] + listed, wide_of(0));
            wide_store(w.anchors[1] + listed, wide_of(0));
            wide_int_store(w.codes + listed, wide_int_of(0));
            wide_store(places + listed, wide_of(0));
        }
        if (listed)
            find_mixed_cells(b, &walk, &w, places, down > 1, listed);
    }
    if (walk.cells.count)
        test_cells(b, &walk);
}

#endif
