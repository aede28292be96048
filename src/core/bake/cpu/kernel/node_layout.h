/* Two levels of the curve at once: a node's 16 children, and the 15 vertices that they share.
 *
 * Positions are (i, j), in children's edges from the node's anchor. A child has its own anchor there, and
 * its other corners one step on along i and along j, or one step back if it is upside down. A set of
 * children has bit 2 c for child c, as a tree's word has. */
#ifndef DP_NODE_LAYOUT_H
#define DP_NODE_LAYOUT_H

#include "base/bits.h"
#include "core/tree/tree.h"

enum {
    CHILDREN = 16,
    ALL_VERTICES = 0x7fff
};

typedef struct layout {
    float vertex_i[CHILDREN], vertex_j[CHILDREN];
    float child_i[CHILDREN], child_j[CHILDREN];
    uint32_t children;
    uint32_t mirrored; /* the children whose curve starts at the corner along i, and not at the anchor */
    float span;        /* the node's edge, in children's edges */
} layout;

static const float child_signs[CHILDREN] = {1, -1, 1, 1, -1, 1, -1, -1, 1, -1, 1, 1, 1, -1, 1, 1};
static const float lane_numbers[CHILDREN] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#define UPSIDE_DOWN 0x04045104u
#define MIRRORED 0x11441144u

static const layout full_layouts[2] = {
    {{0, 1, 2, 3, 4, 0, 1, 2, 3, 0, 1, 2, 0, 1, 0, 0},
     {0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 0},
     {0, 1, 1, 0, 1, 1, 2, 2, 2, 3, 3, 2, 1, 1, 0, 0},
     {0, 1, 0, 1, 2, 1, 2, 1, 0, 1, 0, 1, 2, 3, 2, 3},
     DP_LOW_BITS,
     MIRRORED,
     4},
    {{4, 3, 2, 1, 0, 3, 2, 1, 0, 2, 1, 0, 1, 0, 0, 0},
     {0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 0},
     {3, 3, 2, 2, 2, 1, 1, 2, 1, 1, 0, 0, 0, 1, 1, 0},
     {0, 1, 0, 1, 2, 1, 2, 1, 0, 1, 0, 1, 2, 3, 2, 3},
     DP_LOW_BITS,
     MIRRORED ^ DP_LOW_BITS,
     4},
};

/* The top of an odd level has the first 4 children, and level 0 the first alone. */
static const layout odd_layout = {{0, 1, 2, 0, 0, 0, 1, 0, 0, 0},
                                  {0, 0, 0, 0, 0, 1, 1, 0, 0, 2},
                                  {0, 1, 1, 0},
                                  {0, 1, 0, 1},
                                  0x55,
                                  MIRRORED,
                                  2};
static const layout single_layout = {{0, 1}, {0, 0, 0, 0, 0, 1}, {0}, {0}, 1, MIRRORED, 1};

/* Each vertex's set of children. Summed over some vertices, each child's two bits count its corners. */
#define IF_BIT(n, bit, children) (((n) >> (bit)&1u) * (children))
#define LOW_VERTICES(n)                                                                            \
    (IF_BIT(n, 0, 0x1u) + IF_BIT(n, 1, 0x15u) + IF_BIT(n, 2, 0x14010u) + IF_BIT(n, 3, 0x150000u) + \
     IF_BIT(n, 4, 0x100000u) + IF_BIT(n, 5, 0x45u) + IF_BIT(n, 6, 0x4554u) + IF_BIT(n, 7, 0x455400u))
#define HIGH_VERTICES(n)                                                                \
    (IF_BIT(n, 0, 0x540000u) + IF_BIT(n, 1, 0x10000140u) + IF_BIT(n, 2, 0x15001500u) +  \
     IF_BIT(n, 3, 0x1401000u) + IF_BIT(n, 4, 0x54000000u) + IF_BIT(n, 5, 0x45000000u) + \
     IF_BIT(n, 6, 0x40000000u))
#define TABLE_4(entry, n) entry(n), entry((n) + 1), entry((n) + 2), entry((n) + 3)
#define TABLE_16(entry, n) \
    TABLE_4(entry, n), TABLE_4(entry, (n) + 4), TABLE_4(entry, (n) + 8), TABLE_4(entry, (n) + 12)
#define TABLE_64(entry, n) \
    TABLE_16(entry, n), TABLE_16(entry, (n) + 16), TABLE_16(entry, (n) + 32), TABLE_16(entry, (n) + 48)
#define TABLE_128(entry, n) TABLE_64(entry, n), TABLE_64(entry, (n) + 64)

DP_INLINE uint32_t count_corners(uint32_t vertices) {
    static const uint32_t low[256] = {TABLE_128(LOW_VERTICES, 0u), TABLE_128(LOW_VERTICES, 128u)};
    static const uint32_t high[128] = {TABLE_128(HIGH_VERTICES, 0u)};
    return low[vertices & 255] + high[vertices >> 8 & 127];
}

DP_INLINE uint32_t with_all_corners(uint32_t vertices) {
    const uint32_t counts = count_corners(vertices);
    return counts & counts >> 1 & DP_LOW_BITS;
}

#define CHILD_BIT(child) (1 << 2 * (child))
static const int32_t child_bits[CHILDREN] = {TABLE_16(CHILD_BIT, 0)};

static const uint8_t child_corners[CHILDREN][3] = {
    {0, 1, 5}, {5, 6, 1}, {1, 2, 6}, {6, 5, 9},  {9, 10, 6},   {6, 7, 10},   {10, 11, 7}, {7, 6, 2},
    {2, 3, 7}, {7, 8, 3}, {3, 4, 8}, {8, 7, 11}, {11, 10, 13}, {13, 12, 10}, {10, 9, 12}, {12, 13, 14}};

#endif
