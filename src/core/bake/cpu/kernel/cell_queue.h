/* Collects pairs of a child and a cell, and runs the exact test of shared/cell_test.h a vector at a time. */
#ifndef DP_CELL_QUEUE_H
#define DP_CELL_QUEUE_H

#include "core/bake/cpu/kernel/sample.h"

/* A child's code: its number in the batch, whether it is upside down, the side under test, and its anchor in
 * children's edges from the first node's. A cell is its column and row from the one that holds that anchor.
 * Both have a bias. */
enum {
    CODE_UPSIDE_DOWN = 8,
    CODE_SIDE = 9,
    CODE_I = 10,
    CODE_J = 16,
    CODE_BIAS = 32,
    CELL_COLUMN = 16,
    CELL_BIAS = 1 << 14,
    FLUSH_AT = 128,
    QUEUE_ROOM = FLUSH_AT + (CHILDREN + 1) * DP_WINDOW * DP_WINDOW
};

/* Pairs of a child and a cell wait here, for up to 16 sibling nodes, so that they fill the lanes. */
typedef struct cell_queue {
    int32_t codes[QUEUE_ROOM], cells[QUEUE_ROOM];
    uint32_t count;
    float u, v;                            /* the first node's anchor */
    float size, per_size;                  /* the children's scale, without its sign */
    float thresholds[CHILDREN * CHILDREN]; /* each child's own, if vertex alpha varies */
    uint32_t failed[CHILDREN];             /* by node, the children that fail in any cell */
} cell_queue;

/* For floats and for vectors: a code's anchor bits, and a cell. */
#define CODE_AT(queue, at_u, at_v)                                                           \
    ((((at_u) - (queue)->u) * (queue)->per_size + (float)CODE_BIAS) * (float)(1 << CODE_I) + \
     (((at_v) - (queue)->v) * (queue)->per_size + (float)CODE_BIAS) * (float)(1 << CODE_J))
#define CELL_AT(column, row) (((column) + CELL_BIAS) * (1 << CELL_COLUMN) + ((row) + CELL_BIAS))
#define CELL_STEP(bit) ((bit) / 8 << CELL_COLUMN | (bit) % 8)

/* Writes four pairs at a time, whether there are that many or not, as counting them would cost branches. */
DP_INLINE uint32_t enqueue(cell_queue *queue, uint32_t count, int32_t code, int32_t window, uint64_t cells) {
    static const int32_t steps[64] = {TABLE_64(CELL_STEP, 0)};
    const uint64_t twice = (uint64_t)code << 32 | (uint32_t)code;
    size_t at = count;
    count += dp_bit_count(cells);
    do {
        for (size_t i = 0; i < 4; i++, cells &= cells - 1) {
            queue->cells[at + i] = window + steps[dp_lowest_bit(cells | 1ull << 63)];
            WIDE_READ_BACK(queue->cells[at + i]);
        }
        memcpy(queue->codes + at, (const uint64_t[]){twice, twice}, 2 * sizeof twice);
        at += 4;
    } while (cells);
    return count;
}

#define LANE_THRESHOLD(lane) queue->thresholds[queue->codes[first + (lane)] & 255]

DP_INLINE uint32_t pairs_that_hold(const triangle *tri, const cell_queue *queue, size_t first) {
    wide_int codes, cells;
    memcpy(&codes, queue->codes + first, sizeof codes);
    memcpy(&cells, queue->cells + first, sizeof cells);
    const wide u = queue->u + WIDE_FROM_INT((codes >> CODE_I & 63) - CODE_BIAS) * queue->size;
    const wide v = queue->v + WIDE_FROM_INT((codes >> CODE_J) - CODE_BIAS) * queue->size;
    const wide anchor[2] = {POSITION(tri, 0, u, v), POSITION(tri, 1, u, v)};
    const wide column = WIDE_FROM_INT(WIDE_TRUNCATE(anchor[0]) + ((cells >> CELL_COLUMN) - CELL_BIAS));
    const wide row = WIDE_FROM_INT(WIDE_TRUNCATE(anchor[1]) + ((cells & 0xffff) - CELL_BIAS));
    const wide x = anchor[0] - column, y = anchor[1] - row;
    const wide sign = WIDE_FROM_INT(1 - (codes >> (CODE_UPSIDE_DOWN - 1) & 2));
    const wide towards = WIDE_FROM_INT((codes >> (CODE_SIDE - 1) & 2) - 1);
    const wide threshold = tri->alpha_varies ? (wide){WIDE_LANES(LANE_THRESHOLD)}
                                             : wide_select(wide_less(towards, wide_of(0)),
                                                           wide_of(tri->thresholds.transparent_below),
                                                           wide_of(tri->thresholds.opaque_from));
    dp_quad past = fetch(tri, column, row);
    for (int corner = 0; corner < 4; corner++)
        past.at[corner] = (past.at[corner] - threshold) * towards;
    const uint32_t holding =
        wide_bits(dp_cell_holds(tri->shape, past, x, y, sign * queue->size, sign * queue->per_size));
    if (!tri->has_alpha)
        return holding;
    /* Planes for vertex alpha also yield cells that are wholly on this child's side, and so need no margin.
     */
    uint32_t reached = ALL_LANES, passed = ALL_LANES;
    for (int corner = 0; corner < 4; corner++) {
        reached &= wide_bits(wide_at_most(wide_of(0), past.at[corner]));
        passed &= wide_bits(wide_less(wide_of(0), past.at[corner]));
    }
    return holding | passed | (reached & wide_bits(wide_less(wide_of(0), towards)));
}

/* Empties the queue, and notes the children that fail. */
static void flush_queue(const triangle *tri, cell_queue *queue) {
    const size_t count = queue->count;
    /* The last lanes repeat the first pair. */
    wide_store_int(queue->cells + count, (wide_int){0} + queue->cells[0]);
    wide_store_int(queue->codes + count, (wide_int){0} + queue->codes[0]);
    uint64_t failing[QUEUE_ROOM / 64 + 1];
    for (size_t first = 0; first < count; first += WIDTH) {
        const uint64_t lanes = ~pairs_that_hold(tri, queue, first) & ALL_LANES;
        failing[first / 64] = (first % 64 ? failing[first / 64] : 0) | lanes << first % 64;
    }
    for (size_t first = 0; first < count; first += 64)
        for (uint64_t lanes = failing[first / 64]; lanes; lanes &= lanes - 1) {
            const int32_t child = queue->codes[first + dp_lowest_bit(lanes)] & 255;
            queue->failed[child / CHILDREN] |= 1u << 2 * (child % CHILDREN);
        }
    queue->count = 0;
}

#endif
