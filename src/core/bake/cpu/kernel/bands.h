/* Reads the region that a pyramid covers, eight rows at a time, in runs of columns that need no wrapping. */
#ifndef DP_BANDS_H
#define DP_BANDS_H

#include "base/memory.h"
#include "core/bake/cpu/sampled_mip.h"

/* Eight rows of the image. Those on the border have their bit in `border_rows`, and point at any row. */
typedef struct band {
    const uint8_t *rows[DP_WINDOW];
    uint8_t border_rows;
} band;

static band band_at(const dp_sampled_mip *mip, uint32_t number) {
    band made = {0};
    for (uint32_t r = 0; r < DP_WINDOW; r++) {
        const int32_t y = dp_wrap(&mip->axes[1], mip->axes[1].origin + (int32_t)(number * DP_WINDOW + r));
        made.border_rows |= (uint8_t)((y < 0) << r);
        made.rows[r] = (const uint8_t *)mip->image.pixels + (size_t)DP_MAX(y, 0) * mip->image.row_stride;
    }
    return made;
}

/* Unwrapped columns that read the image's from `first` on, or the border if that is -1. */
typedef struct run {
    int32_t first, count;
    bool reversed;
} run;

/* It stops before column `end`. */
static run run_at(const dp_axis *axis, int32_t column, int32_t end) {
    const int32_t at = axis->origin + column, source = dp_wrap(axis, at), next = dp_wrap(axis, at + 1);
    const int32_t step =
        (source | next) >= 0 && (next == source + 1 || next == source - 1) ? next - source : 0;
    const int32_t most = step > 0 ? axis->texels - source : step < 0 ? source + 1 : 1;
    const int32_t count = DP_MIN(most, end - column);
    return (run){step < 0 ? source - count + 1 : source, count, step < 0};
}

static void reverse(uint8_t *bytes, size_t count) {
    uint8_t *restrict front = bytes, *restrict back = bytes + count - 1;
    for (size_t i = 0; i < count / 2; i++) {
        const uint8_t held = front[i];
        front[i] = *(back - i);
        *(back - i) = held;
    }
}

#endif
