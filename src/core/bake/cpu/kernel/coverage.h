/* Which of a window's 64 entries a subtriangle touches, guard band included, and which it encloses, from the
 * places of its three edges in the table of half-planes. */
#ifndef DP_COVERAGE_H
#define DP_COVERAGE_H

#include "core/bake/cpu/kernel/triangle.h"

DP_INLINE uint64_t touched_entries(const uint64_t *table, int32_t first, int32_t second, int32_t third) {
    return table[(uint32_t)first] & table[(uint32_t)second] & table[(uint32_t)third];
}

/* For a subtriangle that touches some entry, and a row of `enclosing`. Under a wide guard band, the result
 * holds only within the bounding box. */
DP_INLINE uint64_t enclosed_entries(const uint64_t *table, const int32_t *enclosing, int32_t first,
                                    int32_t second, int32_t third) {
    return ~(table[enclosing[0] - first] | table[enclosing[DP_BATCH] - second] |
             table[enclosing[(size_t)2 * DP_BATCH] - third]);
}

#endif
