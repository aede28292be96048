/* Asks a mip's pyramid about a box of texels. A miss is a texel that is not on the side in question, or
 * higher up an entry with such a texel. */
#ifndef DP_PYRAMID_QUERY_H
#define DP_PYRAMID_QUERY_H

#include "core/bake/cpu/kernel/node_layout.h"
#include "core/bake/cpu/kernel/pyramid_build.h"

/* In a window's 64 bits, bit 8 x + y stands for column x and row y. */
#define EVERY_COLUMN 0x0101010101010101u

/* For each bit, those up to and including its column and row. */
#define WINDOW_MASK(bit) ((EVERY_COLUMN >> (56 - (bit) / 8 * 8)) * ((2u << (bit) % 8) - 1))
static const uint64_t window_masks[64] = {TABLE_64(WINDOW_MASK, 0)};

DP_INLINE uint64_t window_mask(uint32_t last_column, uint32_t last_row) {
    return window_masks[8 * last_column + last_row];
}

/* The cells with a set bit at any, or at all, of their four corners. */
DP_INLINE uint64_t cells_with_any(uint64_t texels) {
    texels |= texels >> 1;
    return texels | texels >> 8;
}

DP_INLINE uint64_t cells_with_all(uint64_t texels) {
    texels &= texels >> 1;
    return texels & texels >> 8;
}

/* The cells whose four corners are not all alike. */
DP_INLINE uint64_t mixed_cells(uint64_t texels) {
    const uint64_t down = texels ^ texels >> 1;
    return down | down >> 8 | (texels ^ texels >> 8);
}

/* A window_mask() without its first and last columns and rows. */
DP_INLINE uint64_t inner_entries(uint64_t mask) {
    return mask >> 9 & ~(EVERY_COLUMN | EVERY_COLUMN << 7 | 0xff);
}

/* The window that starts at row `shift` of the upper band. */
DP_INLINE uint64_t join_bands(uint64_t upper, uint64_t lower, uint32_t shift) {
#define UPPER_ROWS(shift) (EVERY_COLUMN * (255 << (shift)&255))
    static const uint64_t upper_rows[DP_WINDOW] = {TABLE_4(UPPER_ROWS, 0), TABLE_4(UPPER_ROWS, 4)};
    /* The lower band's bits go one byte up, from where the rotation brings them into their own column. */
    lower = lower << 8 | lower >> 56;
    const uint64_t both = lower ^ ((upper ^ lower) & upper_rows[shift]);
    return both >> shift | both << (-shift & 63);
}

/* `at` is the window's first column in its first band. */
DP_INLINE uint64_t read_bands(const uint8_t *at, size_t stride, uint32_t shift) {
    uint64_t upper, lower;
    memcpy(&upper, at, sizeof upper);
    memcpy(&lower, at + stride, sizeof lower);
    return join_bands(upper, lower, shift);
}

/* The entries that may have a miss under one threshold, given as peak_of() it. */
DP_INLINE uint64_t read_peaks(const dp_pyramid_level *level, uint32_t side, size_t offset, uint32_t shift,
                              uint8_t limit) {
    const uint8_t *at = level->peaks[side] + offset * DP_WINDOW;
    return join_bands(bytes_at_least(at, limit), bytes_at_least(at + level->stride * DP_WINDOW, limit),
                      shift);
}

DP_INLINE uint64_t read_window(const dp_pyramid_level *level, uint32_t side, uint32_t x, uint32_t y) {
    return read_bands(level->planes[side] + y / DP_WINDOW * level->stride + x, level->stride, y % DP_WINDOW) ^
           level->flips[side];
}

/* The lowest level at which a box with this span lies in one window, wherever it starts. */
DP_INLINE uint32_t level_for_span(uint32_t span) {
    return span < DP_WINDOW ? 0 : dp_bit_length(span / (DP_WINDOW - 1));
}

DP_INLINE uint32_t box_span(const dp_box *box) {
    return (uint32_t)DP_MAX(box->last[0] - box->first[0], box->last[1] - box->first[1]);
}

/* Takes a box within the pyramid, which at level `k` lies in one window. */
DP_INLINE uint64_t misses_at(const dp_sampled_mip *mip, uint32_t k, uint32_t side, const dp_box *box) {
    const uint32_t x = (uint32_t)box->first[0] >> k, y = (uint32_t)box->first[1] >> k;
    return read_window(&mip->levels[k], side, x, y) &
           window_mask(((uint32_t)box->last[0] >> k) - x, ((uint32_t)box->last[1] >> k) - y);
}

/* Gives a box's texels that are not on `side` if it fits a window. A larger box gives 0 only if it has none.
 */
DP_INLINE uint64_t placed_misses(const dp_sampled_mip *mip, uint32_t side, const dp_box *box) {
    return misses_at(mip, level_for_span(box_span(box)), side, box);
}

/* Finds where the pyramid holds texels `first` to `last`, if they lie there in one piece. */
DP_INLINE bool place_whole(const dp_axis *axis, int32_t first, int32_t last, int32_t *start) {
    *start = axis->periodic ? dp_modulo(first, axis->period) : first - axis->origin;
    return *start >= 0 && *start + (last - first) < axis->size;
}

/* Gives one or two pieces with the same texel values. A piece that fits a window also has their order. */
static uint32_t place_axis(const dp_axis *axis, int32_t first, int32_t last, int32_t pieces[2][2]) {
    const int32_t span = last - first;
    int32_t start;
    if (place_whole(axis, first, last, &start)) {
        pieces[0][1] = start + span;
    } else if (!axis->periodic) {
        start = dp_clamp(start, 0, axis->size - DP_WINDOW);
        pieces[0][1] = dp_clamp(last - axis->origin, start + DP_MIN(span, DP_WINDOW - 1), axis->size - 1);
    } else {
        start = span < axis->period ? start : 0;
        pieces[0][1] = axis->period - 1;
    }
    pieces[0][0] = start;
    pieces[1][0] = 0;
    pieces[1][1] = start + span - axis->period;
    return axis->periodic && span < axis->period && start + span >= axis->size ? 2 : 1;
}

static uint32_t place_box(const dp_sampled_mip *mip, const dp_box *box, dp_box placed[4]) {
    int32_t across[2][2], down[2][2];
    const uint32_t columns = place_axis(&mip->axes[0], box->first[0], box->last[0], across);
    const uint32_t count = columns * place_axis(&mip->axes[1], box->first[1], box->last[1], down);
    for (uint32_t i = 0; i < count; i++) {
        const int32_t *x = across[i % columns], *y = down[i / columns];
        placed[i] = (dp_box){{x[0], y[0]}, {x[1], y[1]}};
    }
    return count;
}

/* placed_misses() for a box anywhere. */
static uint64_t box_misses(const dp_sampled_mip *mip, uint32_t side, const dp_box *box) {
    dp_box placed[4];
    uint64_t misses = 0;
    for (uint32_t i = place_box(mip, box, placed); i-- > 0;)
        misses |= placed_misses(mip, side, &placed[i]);
    return misses;
}

DP_INLINE bool place_in_one_piece(const dp_sampled_mip *mip, const dp_box *box, dp_box *placed) {
    bool whole = true;
    for (int a = 0; a < 2; a++) {
        whole &= place_whole(&mip->axes[a], box->first[a], box->last[a], &placed->first[a]);
        placed->last[a] = placed->first[a] + box->last[a] - box->first[a];
    }
    return whole;
}

/* Reads all of a box at level 0. For a thin one, that is quicker than the windows that it would take. */
static bool scan_for_miss(const dp_pyramid_level *level, uint32_t side, const dp_box *box) {
    const uint8_t flip = (uint8_t)level->flips[side];
    for (int32_t top = box->first[1] / DP_WINDOW * DP_WINDOW; top <= box->last[1]; top += DP_WINDOW) {
        const uint8_t *columns = level->planes[side] + (size_t)top / DP_WINDOW * level->stride;
        uint8_t rows = 0;
        for (int32_t x = box->first[0]; x <= box->last[0]; x++)
            rows |= columns[x] ^ flip;
        if ((rows & ((2u << DP_MIN(box->last[1] - top, DP_WINDOW - 1)) - 1)) >>
            DP_MAX(box->first[1] - top, 0))
            return true;
    }
    return false;
}

/* Whether a box within the pyramid has a miss. Only entries on its rim need a closer look. */
static bool placed_has_miss(const dp_sampled_mip *mip, uint32_t side, const dp_box *box) {
    const uint32_t k = level_for_span(box_span(box));
    const uint64_t misses = misses_at(mip, k, side, box);
    if (!misses || k == 0)
        return misses;
    if (misses & inner_entries(window_mask((uint32_t)((box->last[0] >> k) - (box->first[0] >> k)),
                                           (uint32_t)((box->last[1] >> k) - (box->first[1] >> k)))))
        return true;
    if (DP_MIN(box->last[0] - box->first[0], box->last[1] - box->first[1]) < 4 * DP_WINDOW)
        return scan_for_miss(mip->levels, side, box);
    const int axis = box->last[1] - box->first[1] > box->last[0] - box->first[0];
    dp_box halves[2] = {*box, *box};
    halves[0].last[axis] = (box->first[axis] + box->last[axis]) / 2;
    halves[1].first[axis] = halves[0].last[axis] + 1;
    return placed_has_miss(mip, side, &halves[0]) || placed_has_miss(mip, side, &halves[1]);
}

/* Exact, and so the same however the pyramid is aligned: that differs if the texture was prepared. */
static bool box_has_miss(const dp_sampled_mip *mip, uint32_t side, const dp_box *box) {
    dp_box placed[4];
    for (uint32_t i = place_box(mip, box, placed); i-- > 0;)
        if (placed_has_miss(mip, side, &placed[i]))
            return true;
    return false;
}

/* box_misses(), with no call in the usual case. */
DP_INLINE uint64_t any_misses(const dp_sampled_mip *mip, uint32_t side, const dp_box *box) {
    dp_box placed;
    return place_in_one_piece(mip, box, &placed) ? placed_misses(mip, side, &placed)
                                                 : box_misses(mip, side, box);
}

/* For vertex alpha. It spares a look at each repeat of the image. */
DP_INLINE bool image_is_on_side(const dp_sampled_mip *mip, uint32_t side, float threshold) {
    return side == DAPPLE_OPAQUE ? mip->texels.least >= threshold : mip->texels.most < threshold;
}

/* For a box that fits a window, and thresholds that may not be those of the planes. */
static uint64_t misses_of(const dp_sampled_mip *mip, const dp_thresholds *thresholds, uint32_t side,
                          const dp_box *box) {
    if (side == DAPPLE_OPAQUE ? thresholds->opaque_from == mip->thresholds.opaque_from
                              : thresholds->transparent_below == mip->thresholds.transparent_below)
        return any_misses(mip, side, box);
    if (side == DAPPLE_OPAQUE && thresholds->opaque_from > mip->one)
        return UINT64_MAX;
    uint64_t misses = 0;
    for (int32_t y = 0; y <= box->last[1] - box->first[1]; y++) {
        const int32_t row = dp_wrap(&mip->axes[1], box->first[1] + y);
        for (int32_t x = 0; x <= box->last[0] - box->first[0]; x++) {
            const float texel = dp_mip_texel(mip, dp_wrap(&mip->axes[0], box->first[0] + x), row);
            misses |= (uint64_t)!dp_is_on_side(texel, *thresholds, side) << (8 * x + y);
        }
    }
    return misses;
}

#endif
