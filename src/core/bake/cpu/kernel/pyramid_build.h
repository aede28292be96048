/* Fills a mip's pyramid. The loops are plain, so that the compiler vectorises them. */
#ifndef DP_PYRAMID_BUILD_H
#define DP_PYRAMID_BUILD_H

#include "core/bake/cpu/kernel/peaks.h"

/* Sets a column's bit for each row whose texel is outside the range. A range of whole numbers reaches one end
 * of their type, so it takes one comparison, with the bound at its other end. */
#define MARK_OUTSIDE(type, stride, condition, flip)               \
    for (size_t x = 0; x < count; x++) {                          \
        uint8_t bits = 0;                                         \
        for (int r = 0; r < DP_WINDOW; r++) {                     \
            type texel;                                           \
            memcpy(&texel, rows[r] + x * (stride), sizeof texel); \
            bits |= (uint8_t)(-(condition)&1 << r);               \
        }                                                         \
        out[x] = bits ^ (flip);                                   \
    }
#define MARK_WHOLE(type, stride) MARK_OUTSIDE(type, stride, texel <= (type)bound, whole_flip)
#define MARK_FLOATS(stride) MARK_OUTSIDE(float, stride, (texel >= least) & (texel <= most), 0xff)

static void mark_outside(const dapple_image *image, const band *source, size_t first, size_t count,
                         dp_interval range, uint8_t *restrict out) {
    const size_t stride = image->pixel_stride;
    const float least = range.least, most = range.most;
    const float bound = least > 0 ? least - 1 : most;
    const uint8_t whole_flip = least > 0 ? 0 : 0xff;
    const uint8_t *rows[DP_WINDOW];
    for (int r = 0; r < DP_WINDOW; r++)
        rows[r] = source->rows[r] + first * stride;
    if (least > most)
        memset(out, 0xff, count);
    else if (image->type == DAPPLE_UNORM8 && stride == 1)
        MARK_WHOLE(uint8_t, 1)
    else if (image->type == DAPPLE_UNORM8 && stride == 4)
        MARK_WHOLE(uint8_t, 4)
    else if (image->type == DAPPLE_UNORM8)
        MARK_WHOLE(uint8_t, stride)
    else if (image->type == DAPPLE_UNORM16 && stride == 2)
        MARK_WHOLE(uint16_t, 2)
    else if (image->type == DAPPLE_UNORM16)
        MARK_WHOLE(uint16_t, stride)
    else if (stride == 4)
        MARK_FLOATS(4)
    else
        MARK_FLOATS(stride)
}

static void fill_band(const dp_sampled_mip *mip, const band *source, uint32_t side, uint8_t *out) {
    const dp_interval range = dp_mip_side_range(mip, side);
    const uint8_t border = dp_is_on_side(mip->border, mip->thresholds, side) ? 0 : 0xff;
    const int32_t size = mip->axes[0].size;
    for (int32_t column = 0; column < size;) {
        const run next = run_at(&mip->axes[0], column, size);
        if (next.first < 0)
            out[column] = border;
        else
            mark_outside(&mip->image, source, (size_t)next.first, (size_t)next.count, range, out + column);
        if (next.reversed)
            reverse(out + column, (size_t)next.count);
        column += next.count;
    }
    for (int32_t column = 0; source->border_rows && column < size; column++)
        out[column] = (uint8_t)((out[column] & ~source->border_rows) | (border & source->border_rows));
    memset(out + size, 0, DP_WINDOW);
}

/* Two columns of two bands become one: each bit is the OR of four. */
static void halve_band(const dp_pyramid_level *from, const dp_pyramid_level *to, uint32_t side,
                       size_t number) {
    const uint8_t *upper = from->planes[side] + 2 * number * from->stride, *lower = upper + from->stride;
    uint8_t *restrict out = to->planes[side] + number * to->stride;
    const uint16_t flip = (uint16_t)from->flips[side];
    const size_t width = to->width;
    for (size_t x = 0; x < width; x++) {
        uint16_t top, bottom;
        memcpy(&top, upper + 2 * x, sizeof top);
        memcpy(&bottom, lower + 2 * x, sizeof bottom);
        top ^= flip;
        bottom ^= flip;
        uint16_t bits = (uint16_t)(((top | top >> 8) & 0xff) | ((bottom | bottom << 8) & 0xff00));
        bits = (uint16_t)((bits | bits >> 1) & 0x5555);
        bits = (uint16_t)((bits | bits >> 1) & 0x3333);
        bits = (uint16_t)((bits | bits >> 2) & 0x0f0f);
        out[x] = (uint8_t)(bits | bits >> 4);
    }
    memset(out + width, 0, DP_WINDOW);
}

static void halve_bands(const dp_sampled_mip *mip, uint32_t level, uint32_t first, uint32_t end) {
    end = DP_MIN(end, (mip->levels[level].height + DP_WINDOW - 1) / DP_WINDOW);
    for (uint32_t number = first; number < end; number++)
        for (uint32_t side = 0; side < 2; side++) {
            halve_band(&mip->levels[level - 1], &mip->levels[level], side, number);
            if (mip->levels[level - 1].peaks[side])
                halve_peaks(&mip->levels[level - 1], &mip->levels[level], side, number);
        }
}

static void fill_strip(const dp_sampled_mip *mip, uint32_t strip) {
    const dp_pyramid_level *base = &mip->levels[0];
    const uint32_t bands = DP_STRIP_ROWS / DP_WINDOW;
    for (uint32_t number = strip * bands; number < DP_MIN((strip + 1) * bands, base->height / DP_WINDOW);
         number++) {
        const band source = band_at(mip, number);
        for (uint32_t side = 0; side < 2 && !base->flips[side]; side++)
            fill_band(mip, &source, side, base->planes[side] + number * base->stride);
        if (mip->has_peaks)
            fill_peaks(mip, &source, number);
    }
    for (uint32_t level = 1; level <= DP_STRIP_LEVELS; level++)
        halve_bands(mip, level, strip * (bands >> level), (strip + 1) * (bands >> level));
}

static void finish_pyramid(const dp_sampled_mip *mip) {
    for (uint32_t level = DP_STRIP_LEVELS + 1; level < mip->level_count; level++)
        halve_bands(mip, level, 0, UINT32_MAX);
}

#endif
