/* Reads and filters texels, a vector of points at a time. Lanes are loaded one by one, as gather
 * instructions are slower than that on many processors. Whole numbers are held in floats. */
#ifndef DP_SAMPLE_H
#define DP_SAMPLE_H

#include "core/bake/cpu/kernel/triangle.h"

/* Rounds towards 0. */
DP_INLINE wide wide_whole(wide value) {
    return WIDE_FROM_INT(WIDE_TRUNCATE(value));
}

DP_INLINE wide wide_modulo(wide at, const dp_axis *axis) {
    const float period = (float)axis->period;
    const wide rest = at - wide_whole(at * axis->per_period) * period;
    return wide_select(wide_less(rest, wide_of(0)), rest + period,
                       wide_select(wide_less(rest, wide_of(period)), rest, rest - period));
}

/* dp_wrap() for values that are at most one period, if there is one. It leaves the border to its caller. */
DP_INLINE wide wide_wrap(wide at, const dp_axis *axis) {
    const float texels = (float)axis->texels, period = (float)axis->period;
    if (axis->period) {
        at = wide_select(wide_less(at, wide_of(period)), at, wide_of(0));
        return axis->wrap == DAPPLE_WRAP_MIRROR ? wide_min(at, period - 1 - at) : at;
    }
    if (axis->wrap == DAPPLE_WRAP_MIRROR_ONCE)
        at = wide_max(at, -1.0f - at);
    return wide_min(wide_max(at, wide_of(0)), wide_of(texels - 1));
}

DP_INLINE uint16_t load_pair(const uint8_t *at) {
    uint16_t pair;
    memcpy(&pair, at, sizeof pair);
    return pair;
}

#define LANE_AT(lane) (rows[lane] + (size_t)columns[lane] * image->pixel_stride)
#define LANE_BYTE(lane) *LANE_AT(lane)
#define LANE_WORD(lane) load_pair(LANE_AT(lane))
#define LANE_FLOAT(lane) dp_read_number(LANE_AT(lane), DAPPLE_FLOAT32)

static void fetch_taps(const dapple_image *image, const int32_t *columns, const uint8_t *const *rows,
                       wide *out) {
    if (image->type == DAPPLE_UNORM8) {
        *out = WIDE_FROM_INT((wide_int){WIDE_LANES(LANE_BYTE)});
    } else if (image->type == DAPPLE_UNORM16) {
        *out = WIDE_FROM_INT((wide_int){WIDE_LANES(LANE_WORD)});
    } else {
        /* NaN fails every test that it reaches. */
        const wide value = {WIDE_LANES(LANE_FLOAT)};
        *out = wide_select(wide_less(wide_abs(value), wide_of(DP_HUGE_TEXEL)), value, wide_of(NAN));
    }
}

/* Any image, and cells anywhere. */
static void fetch_wrapped(const dp_sampled_mip *mip, const wide at[2], dp_quad *q) {
    const int taps = mip->nearest ? 1 : 2;
    int32_t wrapped[2][2][WIDTH];
    for (int a = 0; a < 2; a++)
        for (int tap = 0; tap < taps; tap++)
            wide_store_int(wrapped[a][tap], WIDE_TRUNCATE(wide_wrap(at[a] + (float)tap, &mip->axes[a])));
    for (int y = 0; y < taps; y++) {
        const uint8_t *rows[WIDTH];
        for (int lane = 0; lane < WIDTH; lane++)
            rows[lane] =
                (const uint8_t *)mip->image.pixels + (size_t)wrapped[1][y][lane] * mip->image.row_stride;
        for (int x = 0; x < taps; x++)
            fetch_taps(&mip->image, wrapped[0][x], rows, &q->at[2 * y + x]);
    }
    for (int a = 0; a < 2; a++)
        for (int tap = 0; mip->axes[a].wrap == DAPPLE_WRAP_BORDER && tap < taps * taps; tap++) {
            const wide along = at[a] + (float)(tap >> a & 1);
            const wide_mask within =
                wide_at_most(wide_of(0), along) & wide_less(along, wide_of((float)mip->axes[a].texels));
            q->at[tap] = wide_select(within, q->at[tap], wide_of(mip->border));
        }
    if (mip->nearest)
        q->at[1] = q->at[2] = q->at[3] = q->at[0];
}

#define LANE_PAIRS(lane) load_pair(upper + offsets[lane]), load_pair(lower + offsets[lane])
#define LANE_QUAD(lane) \
    (int32_t)(load_pair(upper + offsets[lane]) | (uint32_t)load_pair(lower + offsets[lane]) << 16)

/* Packed bytes under the linear filter, and cells within the image: two loads a lane. */
DP_INLINE dp_quad fetch_packed(const dapple_image *image, const wide at[2]) {
    const uint8_t *upper = image->pixels, *lower = upper + image->row_stride;
    uint32_t offsets[WIDTH];
    wide_store_int((int32_t *)offsets,
                   WIDE_TRUNCATE(at[0]) + WIDE_TRUNCATE(at[1]) * (int32_t)image->row_stride);
    WIDE_READ_BACK(offsets);
#if WIDTH > 1
    typedef uint16_t wide_pairs __attribute__((vector_size(4 * WIDTH)));
    const wide_int bytes = (wide_int)(wide_pairs){WIDE_LANES(LANE_PAIRS)};
#else
    const wide_int bytes = LANE_QUAD(0);
#endif
    return (dp_quad){{WIDE_FROM_INT(bytes & 255), WIDE_FROM_INT(bytes >> 8 & 255),
                      WIDE_FROM_INT(bytes >> 16 & 255), WIDE_FROM_INT(bytes >> 24 & 255)}};
}

DP_INLINE dp_quad fetch(const triangle *tri, wide column, wide row) {
    const dp_sampled_mip *mip = tri->mip;
    wide at[2] = {column + tri->image_corner[0], row + tri->image_corner[1]};
    uint32_t within = ALL_LANES;
    for (int a = 0; !tri->inside && a < 2; a++) {
        at[a] = mip->axes[a].period ? wide_modulo(at[a], &mip->axes[a]) : at[a];
        within &= wide_bits(wide_at_most(wide_of(0), at[a]) &
                            wide_less(at[a], wide_of((float)(mip->axes[a].texels - 1))));
    }
    if (mip->packed && within == ALL_LANES)
        return fetch_packed(&mip->image, at);
    const wide copy[2] = {at[0], at[1]};
    dp_quad q;
    fetch_wrapped(mip, copy, &q);
    return q;
}

/* The same cell in every lane. */
DP_INLINE dp_quad fetch_one(const triangle *tri, int32_t column, int32_t row) {
    const dp_sampled_mip *mip = tri->mip;
    const int32_t x = tri->corner[0] + column, y = tri->corner[1] + row;
    const int32_t left = dp_wrap(&mip->axes[0], x), right = dp_wrap(&mip->axes[0], x + 1);
    dp_quad q;
    for (int down = 0; down < 2; down++) {
        const int32_t line = dp_wrap(&mip->axes[1], y + down);
        for (int across = 0; across < 2; across++) {
            const float texel = dp_mip_texel(mip, across ? right : left, line);
            q.at[2 * down + across] = wide_of(fabsf(texel) < DP_HUGE_TEXEL ? texel : NAN);
        }
    }
    return q;
}

/* With fractions below 1, the result never leaves the corners' range. */
DP_INLINE wide blend(const dp_quad *q, wide x, wide y) {
    const wide upper = q->at[0] + (q->at[1] - q->at[0]) * x, lower = q->at[2] + (q->at[3] - q->at[2]) * x;
    return upper + (lower - upper) * y;
}

/* The value that tri->thresholds apply to. */
DP_INLINE wide sample(const triangle *tri, wide u, wide v) {
    const wide x = POSITION(tri, 0, u, v), y = POSITION(tri, 1, u, v), column = wide_whole(x),
               row = wide_whole(y);
    const dp_quad q = fetch(tri, column, row);
    const wide value = blend(&q, x - column, y - row);
    if (!tri->alpha_varies)
        return value;
    return value * wide_max(ALPHA_AT(tri, u, v), wide_of(0));
}

/* Samples one point in each sixteenth of a child, at (u, v) of it. Returns how many lean opaque. */
static uint32_t count_opaque_samples(const triangle *tri, subtriangle child, float u, float v) {
    uint32_t leaning = 0;
    for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        const wide sign = wide_load(child_signs + lane);
        const wide value =
            sample(tri, child.u + (wide_load(full_layouts->child_i + lane) + sign * u) * (child.scale / 4),
                   child.v + (wide_load(full_layouts->child_j + lane) + sign * v) * (child.scale / 4));
        leaning |= wide_bits(wide_at_most(wide_of(tri->thresholds.middle), value)) << lane;
    }
    return dp_bit_count(leaning);
}

#endif
