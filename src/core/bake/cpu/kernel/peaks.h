/* Vertex alpha gives each subtriangle thresholds of its own, which no plane of bits can hold. So from
 * DP_PEAK_LEVEL up, an entry also has a peak for each side: a byte for its texel that is furthest off that
 * side. Without them, work would follow the area of a texture's soft parts, and not the contour. */
#ifndef DP_PEAKS_H
#define DP_PEAKS_H

#include "core/bake/cpu/kernel/bands.h"
#include "core/bake/cpu/kernel/wide.h"

enum {
    PEAK_TEXELS = 1 << DP_PEAK_LEVEL, /* along an entry's side */
    PEAK_COLUMNS = 512                /* of texels, that are held at once */
};

/* The byte for a raw texel or threshold. It never falls as the value moves off the side, so a texel is on the
 * side if its byte is below the threshold's. */
DP_INLINE uint8_t peak_of(float value, float one, uint32_t side) {
    const float scaled = value * (UINT8_MAX / one), above = DP_MAX(scaled, 0);
    return (uint8_t)((int32_t)DP_MIN(above, UINT8_MAX) ^ (side == DAPPLE_OPAQUE ? UINT8_MAX : 0));
}

DP_INLINE uint8_t peak_of_texel(float texel, float one, uint32_t side) {
    return fabsf(texel) < DP_HUGE_TEXEL ? peak_of(texel, one, side) : UINT8_MAX;
}

/* The peaks of columns that are one entry high. Constant arguments let the compiler vectorise this. */
DP_INLINE void find_column_peaks(const uint8_t *const *rows, dapple_type type, size_t stride, float one,
                                 run columns, uint8_t *restrict clear, uint8_t *restrict opaque) {
    for (size_t x = 0; x < (size_t)columns.count; x++) {
        uint8_t peaks[2] = {0, 0};
        UNROLLED for (int r = 0; r < PEAK_TEXELS; r++) UNROLLED for (uint32_t side = 0; side < 2; side++) {
            const uint8_t *at = rows[r] + ((size_t)columns.first + x) * stride;
            const uint8_t peak = type == DAPPLE_UNORM8 ? (uint8_t)(side ? ~*at : *at)
                                                       : peak_of_texel(dp_raw_texel(at, type), one, side);
            peaks[side] = DP_MAX(peak, peaks[side]);
        }
        clear[x] = peaks[DAPPLE_TRANSPARENT];
        opaque[x] = peaks[DAPPLE_OPAQUE];
    }
}

static void read_column_peaks(const dp_sampled_mip *mip, const band *source, size_t top, run columns,
                              uint8_t *const out[2]) {
    const dapple_image *image = &mip->image;
    const uint8_t *rows[PEAK_TEXELS];
    memcpy(rows, source->rows + top, sizeof rows);
    if (columns.first < 0)
        *out[0] = *out[1] = 0;
    else if (image->type == DAPPLE_UNORM8 && image->pixel_stride == 1)
        find_column_peaks(rows, DAPPLE_UNORM8, 1, mip->one, columns, out[0], out[1]);
    else if (image->type == DAPPLE_UNORM8 && image->pixel_stride == 4)
        find_column_peaks(rows, DAPPLE_UNORM8, 4, mip->one, columns, out[0], out[1]);
    else
        find_column_peaks(rows, image->type, image->pixel_stride, mip->one, columns, out[0], out[1]);
    const bool on_border = columns.first < 0 || (source->border_rows >> top & ((1 << PEAK_TEXELS) - 1));
    for (uint32_t side = 0; side < 2; side++) {
        const uint8_t border = peak_of_texel(mip->border, mip->one, side);
        for (int32_t x = 0; on_border && x < columns.count; x++)
            out[side][x] = DP_MAX(border, out[side][x]);
        if (columns.reversed)
            reverse(out[side], (size_t)columns.count);
    }
}

DP_INLINE uint8_t *peak_at(const dp_pyramid_level *level, uint32_t side, size_t x, size_t y) {
    return level->peaks[side] + (y / DP_WINDOW * level->stride + x) * DP_WINDOW + y % DP_WINDOW;
}

/* Fills the lowest peaks over a band of texels. */
static void fill_peaks(const dp_sampled_mip *mip, const band *source, size_t number) {
    uint8_t held[2][PEAK_COLUMNS];
    for (size_t top = 0; top < DP_WINDOW; top += PEAK_TEXELS)
        for (int32_t from = 0; from < mip->axes[0].size; from += PEAK_COLUMNS) {
            const int32_t count = DP_MIN(mip->axes[0].size - from, PEAK_COLUMNS);
            for (int32_t x = 0; x < count;) {
                const run next = run_at(&mip->axes[0], from + x, from + count);
                read_column_peaks(mip, source, top, next, (uint8_t *const[]){held[0] + x, held[1] + x});
                x += next.count;
            }
            for (uint32_t side = 0; side < 2; side++) {
                uint8_t *out = peak_at(&mip->levels[DP_PEAK_LEVEL], side, (size_t)from / PEAK_TEXELS,
                                       (number * DP_WINDOW + top) / PEAK_TEXELS);
                uint8_t entries[PEAK_COLUMNS / PEAK_TEXELS];
                for (size_t x = 0; x < (size_t)count / PEAK_TEXELS; x++) {
                    const uint8_t *at = held[side] + x * PEAK_TEXELS;
                    entries[x] = DP_MAX(DP_MAX(at[0], at[1]), DP_MAX(at[2], at[3]));
                }
                for (size_t x = 0; x < (size_t)count / PEAK_TEXELS; x++)
                    out[x * DP_WINDOW] = entries[x];
            }
        }
}

/* Fills a band from the two below it. */
static void halve_peaks(const dp_pyramid_level *from, const dp_pyramid_level *to, uint32_t side,
                        size_t number) {
    const uint8_t *upper = peak_at(from, side, 0, 2 * number * DP_WINDOW),
                  *lower = upper + from->stride * DP_WINDOW;
    uint8_t *restrict out = peak_at(to, side, 0, number * DP_WINDOW);
    for (size_t x = 0, width = to->width; x < width; x++) {
        uint8_t rows[2 * DP_WINDOW];
        for (size_t y = 0, at = 2 * x * DP_WINDOW; y < DP_WINDOW; y++, at++) {
            rows[y] = DP_MAX(upper[at], upper[at + DP_WINDOW]);
            rows[DP_WINDOW + y] = DP_MAX(lower[at], lower[at + DP_WINDOW]);
        }
        for (size_t y = 0; y < DP_WINDOW; y++)
            out[x * DP_WINDOW + y] = DP_MAX(rows[2 * y], rows[2 * y + 1]);
    }
}

#endif
