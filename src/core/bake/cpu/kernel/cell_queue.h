/* The exact test: does a child stay on its side throughout one cell, guard band and margin included?
 *
 * Bilinear alpha has no extreme inside a cell and is linear along the cell's borders. So it is enough to
 * look along the child's edges, where it is quadratic, and at the cell's corners inside the child. */
#ifndef DP_CELL_QUEUE_H
#define DP_CELL_QUEUE_H

#include "core/bake/cpu/kernel/sample.h"

/* A child's code: its number in the batch, how it lies, and its anchor in children's edges from the first
 * node's. A cell is its column and row from the one that holds that anchor. Both have a bias. */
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

/* base + along_x x + along_y y + twist x y: how far alpha lies past the threshold, on the child's side. */
typedef struct surface {
    wide base, along_x, along_y, twist;
} surface;

DP_INLINE surface surface_of(const quad *q) {
    const wide along_x = q->at[1] - q->at[0];
    return (surface){q->at[0], along_x, q->at[2] - q->at[0], (q->at[3] - q->at[2]) - along_x};
}

/* Lowers each corner by the blend's margin and by what moving within the guard band can change there.
 * Slopes are linear across the cell, so blending these corners allows enough everywhere. */
DP_INLINE surface less_allowance(const triangle *tri, const quad *q) {
    const wide upper = q->at[1] - q->at[0], lower = q->at[3] - q->at[2];
    const wide everywhere = tri->margin + wide_abs(lower - upper) * (5 * tri->guard[0] * tri->guard[1]);
    const wide rows[2] = {everywhere + wide_abs(upper) * tri->guard[0],
                          everywhere + wide_abs(lower) * tri->guard[0]};
    const wide columns[2] = {wide_abs(q->at[2] - q->at[0]) * tri->guard[1],
                             wide_abs(q->at[3] - q->at[1]) * tri->guard[1]};
    quad lowered;
    for (int corner = 0; corner < 4; corner++)
        lowered.at[corner] = q->at[corner] - (rows[corner / 2] + columns[corner % 2]);
    return surface_of(&lowered);
}

/* The lanes where the surface stays above 0 along an edge, within the cell and its guard band. */
DP_INLINE uint32_t edge_is_clear(const triangle *tri, const surface *s, wide x, wide y, wide scale,
                                 wide inverse, int edge) {
    const wide per_x = inverse * tri->inverses[0][edge], per_y = inverse * tri->inverses[1][edge];
    const wide left = (-tri->guard[0] - x) * per_x, right = (1 + tri->guard[0] - x) * per_x;
    const wide top = (-tri->guard[1] - y) * per_y, bottom = (1 + tri->guard[1] - y) * per_y;
    const wide enter = wide_max(wide_max(wide_min(left, right), wide_min(top, bottom)), wide_of(0));
    const wide leave = wide_min(wide_min(wide_max(left, right), wide_max(top, bottom)), wide_of(1));

    const wide dx = scale * tri->edges[0][edge], dy = scale * tri->edges[1][edge];
    const wide slope_x = s->along_x + s->twist * y, slope_y = s->along_y + s->twist * x;
    const wide start = s->base + s->along_y * y + slope_x * x;
    const wide slope = slope_x * dx + slope_y * dy, curve = s->twist * dx * dy;
    /* The control points of the clipped quadratic. Its least value is above 0 if both ends are, and the
     * middle one is above minus their geometric mean. */
    const wide from = wide_min(enter, wide_of(1)), to = wide_max(leave, wide_of(0));
    const wide pace = slope + curve * from;
    const wide first = start + pace * from, last = start + (slope + curve * to) * to;
    const wide middle = start + slope * ((from + to) * 0.5f) + curve * from * to;
    const wide zero = wide_of(0);
    return wide_bits(wide_less(leave, enter) |
                     (wide_less(zero, first) & wide_less(zero, last) &
                      (wide_at_most(zero, middle) | wide_less(middle * middle, first * last))));
}

/* The lanes where no corner of the cell is both inside the child and short of the margin. */
DP_INLINE uint32_t corners_are_clear(const triangle *tri, const quad *past, wide x, wide y, wide scale) {
    /* Twice the areas that a point makes with two of the edges, signed so that inside is positive. */
    const float area = tri->area;
    const wide turn = area < 0 ? -scale : scale, whole = scale * scale * fabsf(area);
    const wide u_x = turn * tri->edges[1][1], u_y = turn * -tri->edges[0][1];
    const wide v_x = turn * -tri->edges[1][0], v_y = turn * tri->edges[0][0];
    uint32_t clear = ~0u;
    for (int corner = 0; corner < 4; corner++) {
        const wide to_x = (corner & 1 ? 1.0f : 0.0f) - x, to_y = (corner & 2 ? 1.0f : 0.0f) - y;
        const wide u = u_x * to_x + u_y * to_y, v = v_x * to_x + v_y * to_y;
        clear &= wide_bits(wide_at_most(wide_min(wide_min(u, v), whole - (u + v)), wide_of(0)) |
                           wide_less(wide_of(tri->margin), past->at[corner]));
    }
    return clear;
}

#define LANE_THRESHOLD(lane) queue->thresholds[queue->codes[first + (lane)] & 255]

DP_INLINE uint32_t pairs_are_clear(const triangle *tri, const cell_queue *queue, size_t first) {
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
    quad past = fetch(tri, column, row);
    for (int corner = 0; corner < 4; corner++)
        past.at[corner] = (past.at[corner] - threshold) * towards;
    const surface s = less_allowance(tri, &past);
    const wide scale = sign * queue->size, inverse = sign * queue->per_size;
    const uint32_t clear = edge_is_clear(tri, &s, x, y, scale, inverse, 0) &
                           edge_is_clear(tri, &s, x, y, scale, inverse, 1) &
                           edge_is_clear(tri, &s, x + scale * tri->edges[0][0], y + scale * tri->edges[1][0],
                                         scale, inverse, 2) &
                           corners_are_clear(tri, &past, x, y, scale);
    if (!tri->has_alpha)
        return clear;
    /* Shaded planes also send cells that are wholly on this child's side, and so need no margin. */
    uint32_t reached = ALL_LANES, passed = ALL_LANES;
    for (int corner = 0; corner < 4; corner++) {
        reached &= wide_bits(wide_at_most(wide_of(0), past.at[corner]));
        passed &= wide_bits(wide_less(wide_of(0), past.at[corner]));
    }
    return clear | passed | (reached & wide_bits(wide_less(wide_of(0), towards)));
}

/* Empties the list, and notes the children that fail. */
static void flush_queue(const triangle *tri, cell_queue *queue) {
    const size_t count = queue->count;
    /* The last lanes repeat the first pair. */
    wide_store_int(queue->cells + count, (wide_int){0} + queue->cells[0]);
    wide_store_int(queue->codes + count, (wide_int){0} + queue->codes[0]);
    uint64_t failing[QUEUE_ROOM / 64 + 1];
    for (size_t first = 0; first < count; first += WIDTH) {
        const uint64_t lanes = ~pairs_are_clear(tri, queue, first) & ALL_LANES;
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
