/* Tests candidates that are smaller than a texel. Their node touches only a few cells that the contour may
 * cross, so this goes cell by cell, with all 16 children in the lanes. The cell's bilinear function is
 * carried on past its borders. A child holds in the cell if that function is far enough on the child's side
 * at all three corners, and the few for which it is not take the exact test. */
#ifndef DP_SMALL_CHILDREN_H
#define DP_SMALL_CHILDREN_H

#include "core/bake/cpu/kernel/cell_queue.h"
#include "core/bake/cpu/kernel/corner_test.h"
#include "core/bake/cpu/kernel/windows.h"

/* A child's length in texels, tuned with the speed suite. */
#define LONGEST_SMALL 1.1f

/* Each node must fit a window of cells. Cells that the planes hold to be opaque are passed over, so no texel
 * of theirs may be transparent, as a float texel of 1 or more can be under a low vertex alpha. */
DP_INLINE bool suits_small_children(const triangle *tri, float extent) {
    return extent <= LONGEST_SMALL && !tri->mip->nearest && !tri->alpha_varies && !tri->by_planes &&
           4 * extent + 2 * (tri->shape.guard[0] + tri->shape.guard[1]) < WINDOW_CELLS - 1.1f &&
           tri->thresholds.transparent_below <= tri->mip->thresholds.opaque_from;
}

/* A vector of cells, each paired with a node. */
typedef struct cell_functions {
    float column[WIDTH], row[WIDTH];
    float base[WIDTH], along_x[WIDTH], along_y[WIDTH], twist[WIDTH];
    float clear_below[WIDTH],
        opaque_from[WIDTH]; /* the thresholds, with the most that any child must allow for */
} cell_functions;

DP_INLINE void find_functions(const batch *b, const cell_queue *cells, size_t first, cell_functions *out) {
    const triangle *tri = b->tri;
    wide cell[2];
    queued_cells(cells, first, cell);
    const dp_bilinear f = dp_bilinear_of(fetch(tri, cell[0], cell[1]));
    const wide allowance = most_allowance(tri, f, b->size);
    wide_store(out->column, cell[0]);
    wide_store(out->row, cell[1]);
    wide_store(out->base, f.base);
    wide_store(out->along_x, f.along_x);
    wide_store(out->along_y, f.along_y);
    wide_store(out->twist, f.twist);
    wide_store(out->clear_below, sub(tri->limits[0], allowance));
    wide_store(out->opaque_from, add(tri->limits[1], allowance));
    WIDE_READ_BACK(*out);
}

/* The candidates that a cell's function does not prove. */
DP_INLINE uint32_t unproved_children(const child_sets *sets, const cell_functions *f, size_t i) {
    uint32_t clear = 0, opaque = 0;
    UNROLLED for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        const wide x = sub(wide_load(sets->vertices[0] + lane), f->column[i]),
                   y = sub(wide_load(sets->vertices[1] + lane), f->row[i]);
        const wide value = mad(mad(y, f->twist[i], f->along_x[i]), x, mad(y, f->along_y[i], f->base[i]));
        clear |= wide_bits(wide_less(value, wide_of(f->clear_below[i]))) << lane;
        opaque |= wide_bits(wide_less(wide_of(f->opaque_from[i]), value)) << lane;
    }
    return sets->candidates & ~with_all_corners((opaque & sets->leaning) | (clear & ~sets->leaning));
}

/* The centres of a node's children's bounding boxes, from its anchor and over its step. Arrays go by axis. */
typedef struct child_centres {
    wide at[2][CHILDREN / WIDTH];
} child_centres;

DP_INLINE void find_centres(const triangle *tri, const layout *children, child_centres *out) {
    UNROLLED for (int lane = 0; lane < CHILDREN; lane += WIDTH) UNROLLED for (int a = 0; a < 2; a++)
        out->at[a][lane / WIDTH] = mad(wide_load(children->child_i + lane), tri->cell.edges[a][0],
                                       mad(wide_load(children->child_j + lane), tri->cell.edges[a][1],
                                           mul(wide_load(child_signs + lane), tri->centre[a])));
}

/* Queues those of some children whose bounding boxes reach a cell. `reach` is how far apart their centres may
 * then be. */
DP_INLINE void enqueue_children(batch *b, uint32_t number, uint32_t children, uint32_t lean,
                                const child_centres *centres, const wide reach[2], const float cell[2]) {
    const triangle *tri = b->tri;
    const node *n = &b->nodes[number];
    uint32_t touching = 0;
    UNROLLED for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        wide_mask within[2];
        UNROLLED for (int a = 0; a < 2; a++) within[a] = wide_at_most(
            wide_abs(mad(centres->at[a][lane / WIDTH], n->step, n->anchor[a] - cell[a] - 0.5f)), reach[a]);
        touching |= wide_bits(wide_and(within[0], within[1])) << lane;
    }
    children &= dp_spread_bits(touching);
    if (tri->by_corners) {
        b->failed[number] |= children;
        return;
    }
    for (cell_queue *queue = &b->pairs; children; children &= children - 1) {
        const uint32_t shift = dp_lowest_bit(children);
        const size_t at = queue->count++;
        const subtriangle child = child_of(n, shift / 2);
        for (int a = 0; a < 2; a++) {
            queue->anchors[a][at] = position(tri, a, child.u, child.v);
            queue->windows[a][at] = cell[a];
        }
        queue->bits[at] = 0;
        queue->codes[at] = (int32_t)(number * CHILDREN + shift / 2 + (lean >> shift & 1) * CODE_OPAQUE +
                                     (upside_down(n) >> shift & 1) * CODE_UPSIDE_DOWN);
    }
    if (b->pairs.count >= FLUSH_AT)
        test_pairs(b);
}

/* Empties a queue whose codes are the numbers of nodes. */
static void test_cells(batch *b, cell_queue *cells, const child_sets *found) {
    uint32_t unproved[QUEUE_ROOM], open[QUEUE_ROOM], open_count = 0;
    pad_queue(cells);
    for (size_t first = 0; first < cells->count; first += WIDTH) {
        cell_functions f;
        find_functions(b, cells, first, &f);
        for (size_t i = 0, end = DP_MIN(cells->count - first, WIDTH); i < end; i++) {
            unproved[open_count] = unproved_children(&found[cells->codes[first + i]], &f, i);
            open[open_count] = (uint32_t)(first + i);
            open_count += unproved[open_count] != 0;
        }
    }
    /* Siblings have one of the two full layouts, and a root has no siblings. */
    const triangle *tri = b->tri;
    const wide reach[2] = {wide_of(b->size * tri->half[0] + tri->shape.guard[0] + 0.5f),
                           wide_of(b->size * tri->half[1] + tri->shape.guard[1] + 0.5f)};
    child_centres centres[2];
    find_centres(tri, b->nodes->layout, &centres[0]);
    find_centres(tri, &full_layouts[b->nodes->layout == full_layouts], &centres[1]);
    for (uint32_t k = 0; k < open_count; k++) {
        const uint32_t i = open[k], number = (uint32_t)cells->codes[i];
        const float cell[2] = {cells->windows[0][i] + (float)(cells->bits[i] >> 3),
                               cells->windows[1][i] + (float)(cells->bits[i] & 7)};
        enqueue_children(b, number, unproved[k], found[number].lean,
                         &centres[b->nodes[number].layout != b->nodes->layout], reach, cell);
    }
    cells->count = 0;
}

static void test_small_children(batch *b, uint32_t count, const child_sets *found) {
    const triangle *tri = b->tri;
    const dp_pyramid_level *level = tri->mip->levels;
    uint8_t numbers[CHILDREN + 1];
    float places[3][CHILDREN + 1] = {{0}};
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        numbers[listed] = (uint8_t)i;
        places[0][listed] = b->nodes[i].anchor[0];
        places[1][listed] = b->nodes[i].anchor[1];
        places[2][listed] = b->nodes[i].step;
        listed += found[i].candidates != 0;
    }
    window_terms terms;
    windows w;
    find_window_terms(tri, 0, b->size * b->nodes->layout->span, &terms);
    for (uint32_t first = 0; first < listed; first += WIDTH) {
        const wide anchor[2] = {wide_load(places[0] + first), wide_load(places[1] + first)};
        const wide sign = mul(wide_load(places[2] + first), 1 / b->size);
        wide low[2], high[2];
        find_cells(&terms, anchor, sign, low, high);
        place_windows(tri, &terms, 0, anchor, sign, low, high, &w, first);
    }
    cell_queue cells;
    cells.count = 0;
    for (uint32_t i = 0; i < listed; i++) {
        const uint64_t clear_misses = window_bits(level->planes[0], level->stride, &w, i);
        const uint64_t opaque_misses =
            level->flips[1] ? ~clear_misses : window_bits(level->planes[1], level->stride, &w, i);
        const uint64_t open = cells_with_any(clear_misses) & cells_with_any(opaque_misses) &
                              covered_entries(tri->mip->half_planes, &w, i);
        enqueue(&cells, numbers[i], 0, 0, w.starts[0][i], w.starts[1][i], open);
        if (cells.count >= FLUSH_AT)
            test_cells(b, &cells, found);
    }
    test_cells(b, &cells, found);
}

#endif
