/* Collects pairs of a child and a cell, and runs the exact test of shared/cell_test.h a vector at a time. */
#ifndef DP_CELL_QUEUE_H
#define DP_CELL_QUEUE_H

#include "core/bake/cpu/kernel/sample.h"

/* A child's code is 16 times its node's place in the batch, plus its own number, plus these flags. */
enum {
    CODE_NUMBER = BATCH_NODES * CHILDREN - 1,
    CODE_OPAQUE = CODE_NUMBER + 1, /* the side under test */
    CODE_UPSIDE_DOWN = 2 * CODE_OPAQUE,
    FLUSH_AT = 96,
    QUEUE_ROOM = FLUSH_AT + DP_WINDOW * DP_WINDOW + 16
};

/* Pairs wait here, for a whole batch of nodes, so that they fill the lanes. Arrays go by axis. */
typedef struct cell_queue {
    float anchors[2][QUEUE_ROOM];
    float windows[2][QUEUE_ROOM]; /* the first cell of a window... */
    int32_t bits[QUEUE_ROOM];     /* ...and the pair's own cell in it */
    int32_t codes[QUEUE_ROOM];
    size_t count;
} cell_queue;

/* What the children of a batch of nodes share. The nodes are of one tier, and follow the curve. */
typedef struct batch {
    const triangle *tri;
    const node *nodes;
    float size;                               /* the children's scale, without its sign */
    uint32_t failed[BATCH_NODES];             /* by node, the candidates that do not hold */
    float thresholds[BATCH_NODES * CHILDREN]; /* each child's own, if vertex alpha varies */
    cell_queue pairs;
} batch;

DP_INLINE subtriangle child_with_code(const batch *b, int32_t code) {
    return child_of(&b->nodes[(code & CODE_NUMBER) / CHILDREN], code & (CHILDREN - 1));
}

DP_INLINE void fail_if(batch *b, int32_t code, bool failed) {
    b->failed[(code & CODE_NUMBER) / CHILDREN] |= (uint32_t)failed << 2 * (code & (CHILDREN - 1));
}

DP_INLINE bool has_failed(const batch *b, int32_t code) {
    return b->failed[(code & CODE_NUMBER) / CHILDREN] >> 2 * (code & (CHILDREN - 1)) & 1;
}

/* Writes `step` pairs at a time, up to 8, whether there are that many or not, as counting them would cost
 * branches. */
DP_INLINE void enqueue(cell_queue *queue, int32_t code, float x, float y, float column, float row,
                       uint64_t cells, size_t step) {
    size_t at = queue->count;
    queue->count += dp_bit_count(cells);
    do {
        for (size_t i = 0; i < step; i += WIDTH) {
            const size_t lane = at + i;
            wide_store(queue->anchors[0] + lane, wide_of(x));
            wide_store(queue->anchors[1] + lane, wide_of(y));
            wide_store(queue->windows[0] + lane, wide_of(column));
            wide_store(queue->windows[1] + lane, wide_of(row));
            wide_int_store(queue->codes + lane, wide_int_of(code));
        }
        UNROLLED for (size_t i = 0; i < step; i++, cells &= cells - 1) {
            queue->bits[at + i] = (int32_t)lowest_bit_if_any(cells);
            WIDE_READ_BACK(queue->bits[at + i]);
        }
        at += step;
    } while (cells);
}

/* Fills the last vector's spare lanes with the first cell, as others might not be safe to read. */
DP_INLINE void pad_queue(cell_queue *queue) {
    for (int a = 0; a < 2; a++) {
        wide_store(queue->anchors[a] + queue->count, wide_of(0));
        wide_store(queue->windows[a] + queue->count, wide_of(queue->windows[a][0]));
    }
    wide_int_store(queue->bits + queue->count, wide_int_of(queue->bits[0]));
    wide_int_store(queue->codes + queue->count, wide_int_of(0));
}

DP_INLINE void queued_cells(const cell_queue *queue, size_t first, wide cell[2]) {
    const wide_int bits = wide_int_load(queue->bits + first);
    cell[0] = add(wide_load(queue->windows[0] + first), wide_from_int(wide_int_shift_down(bits, 3)));
    cell[1] = add(wide_load(queue->windows[1] + first), wide_from_int(wide_int_and(bits, wide_int_of(7))));
}

/* Reads the texels of all of a padded queue's cells. */
DP_INLINE void read_queue(const triangle *tri, const cell_queue *queue, cell_read reads[QUEUE_ROOM / WIDTH]) {
    for (size_t first = 0; first < queue->count; first += WIDTH) {
        wide cell[2];
        queued_cells(queue, first, cell);
        locate_cells(tri, wide_truncate(cell[0]), wide_truncate(cell[1]), &reads[first / WIDTH]);
    }
    for (size_t first = 0; first < queue->count; first += WIDTH)
        load_cells(tri, &reads[first / WIDTH]);
}

/* -1 in the lanes that have the flag, and 1 in the others. */
DP_INLINE wide sign_of_flag(wide_int codes, int32_t flag) {
    return mad(wide_from_int(wide_int_and(codes, wide_int_of(flag))), -2 / (float)flag, 1.0f);
}

/* Each pair's child, from its cell's first corner. `sign` is -1 if it is upside down. */
typedef struct placed_pairs {
    wide x, y, sign;
} placed_pairs;

DP_INLINE placed_pairs place_pairs(const cell_queue *queue, size_t first) {
    wide cell[2];
    queued_cells(queue, first, cell);
    return (placed_pairs){sub(wide_load(queue->anchors[0] + first), cell[0]),
                          sub(wide_load(queue->anchors[1] + first), cell[1]),
                          sign_of_flag(wide_int_load(queue->codes + first), CODE_UPSIDE_DOWN)};
}

/* Under the nearest filter a cell is flat, so a child holds at a miss only by keeping clear of it. Its box
 * reaches the cell, which leaves its edges to part them. */
DP_INLINE uint32_t pairs_apart(const batch *b, placed_pairs pairs) {
    const dp_placements *placed = b->tri->placed;
    const size_t lane = b->tri->lane;
    const wide x = mul(sub(0.5f, pairs.x), pairs.sign), y = mul(sub(0.5f, pairs.y), pairs.sign);
    uint32_t apart = 0;
    UNROLLED for (int e = 0; e < 3; e++) {
        const wide inward = mad(x, placed->normals[0][e][lane], mul(y, placed->normals[1][e][lane]));
        apart |= wide_bits(wide_less(inward, wide_of(-0.5f - edge_reach(b->tri, e, b->size))));
    }
    return apart;
}

DP_INLINE uint32_t pairs_that_hold(const batch *b, size_t first, const cell_read *read) {
    const triangle *tri = b->tri;
    const cell_queue *queue = &b->pairs;
    const placed_pairs pairs = place_pairs(queue, first);
    if (tri->mip->nearest && !tri->has_alpha)
        return pairs_apart(b, pairs);
    const wide away = sign_of_flag(wide_int_load(queue->codes + first), CODE_OPAQUE);
    const wide_mask opaque = wide_less(away, wide_of(0));
    wide threshold = wide_select(opaque, tri->limits[1], tri->limits[0]);
    if (tri->alpha_varies) {
        float own[WIDTH];
        for (size_t lane = 0; lane < WIDTH; lane++)
            own[lane] =
                first + lane < queue->count ? b->thresholds[queue->codes[first + lane] & CODE_NUMBER] : 0;
        threshold = wide_load(own);
    }
    dp_quad past = texels_in(read);
    for (int corner = 0; corner < 4; corner++)
        past.at[corner] = mul(sub(threshold, past.at[corner]), away);
    const uint32_t holding =
        tri->mip->nearest
            ? pairs_apart(b, pairs)
            : wide_bits(dp_cell_holds(tri->cell, past, pairs.x, pairs.y, mul(pairs.sign, b->size)));
    if (!tri->has_alpha)
        return holding;
    /* Planes for vertex alpha also yield cells that are wholly on this child's side, and so need no margin.
     */
    uint32_t reached = ALL_LANES, passed = ALL_LANES;
    for (int corner = 0; corner < 4; corner++) {
        reached &= wide_bits(wide_at_most(wide_of(0), past.at[corner]));
        passed &= wide_bits(wide_less(wide_of(0), past.at[corner]));
    }
    return holding | passed | (reached & wide_bits(opaque));
}

/* Empties the queue, and notes the children that fail. */
static void test_pairs(batch *b) {
    const size_t count = b->pairs.count;
    cell_read reads[QUEUE_ROOM / WIDTH];
    pad_queue(&b->pairs);
    if (!b->tri->mip->nearest || b->tri->has_alpha)
        read_queue(b->tri, &b->pairs, reads);
    for (size_t start = 0; start < count; start += 64) {
        const size_t length = DP_MIN(count - start, 64);
        uint64_t failing = 0;
        for (size_t lane = 0; lane < length; lane += WIDTH)
            failing |=
                (uint64_t)(pairs_that_hold(b, start + lane, &reads[(start + lane) / WIDTH]) ^ ALL_LANES)
                << lane;
        for (failing &= UINT64_MAX >> (64 - length); failing; failing &= failing - 1)
            fail_if(b, b->pairs.codes[start + dp_lowest_bit(failing)], true);
    }
    b->pairs.count = 0;
}

#endif
