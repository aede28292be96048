#include "core/edit/rotate.h"

#include <string.h>

const uint8_t dp_corner_orders[DP_CORNER_ORDERS][3] = {{0, 1, 2}, {1, 2, 0}, {2, 0, 1},
                                                       {0, 2, 1}, {2, 1, 0}, {1, 0, 2}};

/* The curve splits a triangle (A, B, C) at its edges' midpoints into (A, ab, ca), (ca, bc, ab), (ab, B, bc)
 * and (bc, ca, C). With the corners in another order, each of these children is one of the old children, with
 * its own corners in some order. This is that child and that order, by the parent's order and the new child.
 */
static const struct step {
    uint8_t child, order;
} steps[DP_CORNER_ORDERS][4] = {{{0, 0}, {1, 0}, {2, 0}, {3, 0}}, {{2, 1}, {1, 2}, {3, 3}, {0, 4}},
                                {{3, 4}, {1, 1}, {0, 2}, {2, 3}}, {{0, 3}, {1, 4}, {3, 1}, {2, 2}},
                                {{3, 2}, {1, 3}, {2, 4}, {0, 1}}, {{2, 5}, {1, 5}, {0, 5}, {3, 5}}};

/* The states of up to two levels, which fit in a word. */
static inline uint32_t rotate_word(uint32_t from, uint32_t level, uint32_t format, uint32_t order) {
    const uint32_t mask = 2 * format - 1;
    uint32_t to = 0;
    for (uint32_t i = 0; i < 4; i++) {
        const struct step outer = steps[order][i];
        if (level == 1)
            to |= (from >> outer.child * format & mask) << i * format;
        for (uint32_t j = 0; level == 2 && j < 4; j++)
            to |= (from >> (4u * outer.child + steps[outer.order][j].child) * format & mask)
                  << (4 * i + j) * format;
    }
    return to;
}

void dp_rotate_states(const uint8_t *from, uint32_t level, uint32_t format, uint32_t order, uint8_t *to) {
    const size_t bytes = dapple_record_bytes(level, format);
    const uint32_t filled = (from[0] & (2 * format - 1)) * (format == DAPPLE_FORMAT_2_STATE ? 0xffu : 0x55u);
    /* Most of a record is large areas in one state, which look the same from every corner. */
    if (order == 0 || level == 0 || (from[0] == filled && memcmp(from, from + 1, bytes - 1) == 0)) {
        memcpy(to, from, bytes);
    } else if (level > 2) {
        for (size_t i = 0; i < 4; i++)
            dp_rotate_states(from + steps[order][i].child * (bytes / 4), level - 1, format,
                             steps[order][i].order, to + i * (bytes / 4));
    } else {
        uint32_t word = 0;
        for (size_t i = 0; i < bytes; i++)
            word |= (uint32_t)from[i] << 8 * i;
        word = rotate_word(word, level, format, order);
        for (size_t i = 0; i < bytes; i++)
            to[i] = (uint8_t)(word >> 8 * i);
    }
}
