/* Which of a window's 64 entries a subtriangle touches, guard band included, and which it encloses. All
 * subtriangles of a triangle have edges in the same three directions, so they share three rows of the table
 * of half-planes, and the rows of the opposite normals if they are upside down. */
#ifndef DP_COVERAGE_H
#define DP_COVERAGE_H

#include "core/bake/cpu/kernel/triangle.h"

static void find_normals(triangle *tri) {
    const dp_cell_triangle *shape = &tri->shape;
    for (int e = 0; e < 3; e++) {
        const float dx = shape->edges[0][e], dy = shape->edges[1][e], length = fabsf(dx) + fabsf(dy);
        /* Edge 1 runs from corner 0 to corner 2, against the winding of the other two. */
        const float turn = length > 1e-20f ? ((shape->area < 0) != (e == 1) ? -1.0f : 1.0f) / length : 0;
        const float x = tri->normals[0][e] = -dy * turn, y = tri->normals[1][e] = dx * turn;
        const int32_t direction =
            DP_MIN((int32_t)(((y < 0 ? -x : x) + 1) * (DP_DIRECTIONS / 2.0f)), DP_DIRECTIONS - 1);
        tri->rows[e] = (float)(direction * 2 * DP_STEPS) + DP_STEPS / 2.0f;
        tri->row_turns[e] = y < 0 ? DP_STEPS / 2.0f : -DP_STEPS / 2.0f;
        /* What is enclosed is not in the opposite half-plane, once the edge has moved in: by one step for
         * rounding, and by one entry for a whole entry, or as far as a cell's first texel lies behind its
         * foremost corner. */
        const int32_t opposite =
            direction * 4 * DP_STEPS + DP_STEPS + 2 * DP_MIDDLE_STEP - DP_STEPS_PER_ENTRY - 2;
        tri->enclosing[0][e] = opposite;
        tri->enclosing[1][e] = opposite + (int32_t)((1 - x - y) * (DP_STEPS_PER_ENTRY / 2.0f));
        tri->enclosing[2][e] = opposite + (int32_t)((1 + x + y) * (DP_STEPS_PER_ENTRY / 2.0f));
        /* An edge of no length rules nothing out. */
        tri->reaches[e] = turn != 0 ? fabsf(x) * shape->guard[0] + fabsf(y) * shape->guard[1] : DP_FAR;
    }
    tri->height = -(tri->normals[0][2] * shape->edges[0][0] + tri->normals[1][2] * shape->edges[1][0]);
}

DP_INLINE uint64_t touched_entries(const uint64_t *table, int32_t first, int32_t second, int32_t third) {
    return table[(uint32_t)first] & table[(uint32_t)second] & table[(uint32_t)third];
}

/* For a subtriangle that touches some entry, and a row of `enclosing`. Under a wide guard band, the result
 * holds only within the bounding box. */
DP_INLINE uint64_t enclosed_entries(const uint64_t *table, const int32_t *enclosing, int32_t first,
                                    int32_t second, int32_t third) {
    return ~(table[enclosing[0] - first] | table[enclosing[1] - second] | table[enclosing[2] - third]);
}

#endif
