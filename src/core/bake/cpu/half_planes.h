/* Which of a window's 8x8 entries lie in a half-plane, by table, as in Laine and Karras's "High-Performance
 * Software Rasterization on GPUs". Three lookups rasterise a triangle conservatively.
 *
 * A normal is scaled so that |x| + |y| = 1, and turned so that y >= 0; its x then picks the direction. Entry
 * centres count from the window's middle, so that they lie within 3.5 along any normal. */
#ifndef DP_HALF_PLANES_H
#define DP_HALF_PLANES_H

#include <stdint.h>

enum {
    DP_DIRECTIONS = 64,
    DP_STEPS_PER_ENTRY = 8,
    DP_MIDDLE_STEP = 40, /* the step of a line through the window's middle */
    DP_STEPS = 80
};

/* By direction; then 0 for that normal and 1 for its opposite; then by step. A mask has every entry whose
 * centre is at least that far along some normal of the direction. The first is full and the last empty. */
typedef uint64_t dp_half_planes[DP_DIRECTIONS][2][DP_STEPS];

/* The first call fills the table. Any thread may call it. */
const uint64_t *dp_half_plane_table(void);

#endif
