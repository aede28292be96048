/* A triangle with two corners at one UV, as on the sides of an extruded shape, is a line in the texture. The
 * children in each row along that edge are then the same piece of the line, so one is tested for all. */
#ifndef DP_COLLAPSED_H
#define DP_COLLAPSED_H

#include "core/bake/cpu/kernel/corner_test.h"

enum {
    ROWS = 4,
    NO_EDGE = 3
};

DP_INLINE uint32_t collapsed_edge(const triangle *tri) {
    if (tri->shape.area != 0 || tri->alpha_varies)
        return NO_EDGE;
    uint32_t edge = 0;
    while (edge < NO_EDGE && (tri->shape.edges[0][edge] != 0 || tri->shape.edges[1][edge] != 0))
        edge++;
    return edge;
}

/* As sets of children. A mirrored node has its first two corners swapped. */
DP_INLINE const uint32_t *rows_along(const node *n, uint32_t edge) {
    static const uint32_t rows[3][ROWS] = {{0x154015, 0x401540, 0x15000000, 0x40000000},
                                           {0x54000145, 0x1005410, 0x450000, 0x100000},
                                           {0x45541000, 0x10014500, 0x54, 0x1}};
    return rows[edge && n->layout == &full_layouts[1] ? 3 - edge : edge];
}

/* Leaves one candidate in each row, and returns them all. */
DP_INLINE uint32_t keep_one_of_each_row(const uint32_t rows[ROWS], child_sets *sets) {
    const uint32_t all = sets->candidates;
    sets->candidates = 0;
    for (int r = 0; r < ROWS; r++)
        sets->candidates |= all & rows[r] & (0 - (all & rows[r]));
    return all;
}

/* Gives `all` candidates the result of the one in their row. */
DP_INLINE void share_within_rows(const uint32_t rows[ROWS], uint32_t all, child_sets *sets) {
    for (int r = 0; r < ROWS; r++)
        sets->known |= sets->known & sets->candidates & rows[r] ? all & rows[r] : 0;
    sets->candidates = all;
}

#endif
