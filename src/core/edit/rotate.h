/* A record's states for the same triangle with its corners in another order. */
#ifndef DP_ROTATE_H
#define DP_ROTATE_H

#include <dapple/micromap.h>

enum {
    DP_CORNER_ORDERS = 6
};

/* In order k, new corner i is old corner dp_corner_orders[k][i]. No change comes first, then the two
 * rotations, then the three flips. */
extern const uint8_t dp_corner_orders[DP_CORNER_ORDERS][3];

/* `from` and `to` are the first bytes of two records of this level and format. */
void dp_rotate_states(const uint8_t *from, uint32_t level, uint32_t format, uint32_t order, uint8_t *to);

#endif
