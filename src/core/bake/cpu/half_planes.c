#include "core/bake/cpu/half_planes.h"

#include "base/memory.h"
#include "base/threads.h"

#include <stdlib.h>

static dp_half_planes table;

/* The step at which an entry's centre lies, along the normal whose x is `x` 32nds. */
static int step_of(int x, int bit, int opposite) {
    const int along = x * (bit / 8 * 2 - 7) + (DP_DIRECTIONS / 2 - abs(x)) * (bit % 8 * 2 - 7);
    return (DP_MIDDLE_STEP * DP_DIRECTIONS + (opposite ? -along : along) * DP_STEPS_PER_ENTRY) /
           DP_DIRECTIONS;
}

static void fill(void) {
    for (int row = 0; row < 2 * DP_DIRECTIONS; row++) {
        uint64_t *masks = table[row / 2][row % 2];
        const int x = row / 2 - DP_DIRECTIONS / 2;
        for (int bit = 0; bit < 64; bit++)
            masks[DP_MAX(step_of(x, bit, row % 2), step_of(x + 1, bit, row % 2))] |= 1ull << bit;
        for (int step = DP_STEPS - 1; step > 0; step--)
            masks[step - 1] |= masks[step];
    }
}

const uint64_t *dp_half_plane_table(void) {
    static dp_once once = DP_ONCE_INIT;
    dp_run_once(&once, fill);
    return (const uint64_t *)table;
}
