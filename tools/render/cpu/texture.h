/* Texture filtering in single precision, quick enough to be a fair baseline for the lookup. */
#ifndef DP_RENDER_CPU_TEXTURE_H
#define DP_RENDER_CPU_TEXTURE_H

#include "core/mesh/sampler.h"
#include "render/model.h"

/* The two texels that a coordinate blends along one axis. -1 is the border. */
typedef struct dp_axis_taps {
    int64_t first, second;
    float fraction;
} dp_axis_taps;

static inline dp_axis_taps dp_axis_taps_at(float coordinate, uint32_t size, dapple_filter filter,
                                           dapple_wrap wrap) {
    const bool linear = filter == DAPPLE_FILTER_LINEAR;
    const float x = clamp(coordinate * (float)size - (linear ? 0.5f : 0), -0x1p40f, 0x1p40f);
    const int64_t truncated = (int64_t)x, tap = truncated - (x < (float)truncated);
    const float fraction = linear ? x - (float)tap : 0;
    if (wrap == DAPPLE_WRAP_REPEAT && !(size & (size - 1)))
        return (dp_axis_taps){tap & (size - 1), (tap + 1) & (size - 1), fraction};
    return (dp_axis_taps){dp_wrap_tap(tap, size, wrap), dp_wrap_tap(tap + 1, size, wrap), fraction};
}

static inline const uint8_t *dp_texel_at(const dapple_image *image, int64_t x, int64_t y) {
    return (const uint8_t *)image->pixels + (size_t)y * image->row_stride + (size_t)x * image->pixel_stride;
}

/* Exact where all four are equal. */
#define DP_BILINEAR(t, x, y)            \
    ((t)[0] + ((t)[1] - (t)[0]) * (x) + \
     ((t)[2] + ((t)[3] - (t)[2]) * (x) - ((t)[0] + ((t)[1] - (t)[0]) * (x))) * (y))

static inline float dp_filter_alpha(const dapple_image *image, const dapple_sampler *sampler, vec2 uv) {
    const dp_axis_taps x = dp_axis_taps_at(uv[0], image->width, sampler->filter, sampler->wrap_u);
    const dp_axis_taps y = dp_axis_taps_at(uv[1], image->height, sampler->filter, sampler->wrap_v);
    if (image->type == DAPPLE_UNORM8 && (x.first | x.second | y.first | y.second) >= 0) {
        const float bytes[4] = {*dp_texel_at(image, x.first, y.first), *dp_texel_at(image, x.second, y.first),
                                *dp_texel_at(image, x.first, y.second),
                                *dp_texel_at(image, x.second, y.second)};
        return DP_BILINEAR(bytes, x.fraction, y.fraction) / 255;
    }
    float texels[4];
    for (int i = 0; i < 4; i++) {
        const int64_t column = i & 1 ? x.second : x.first, row = i & 2 ? y.second : y.first;
        texels[i] =
            (column | row) < 0 ? sampler->border_alpha : dp_read_texel(image, (size_t)column, (size_t)row);
    }
    return DP_BILINEAR(texels, x.fraction, y.fraction);
}

/* `mip` counts from the sampler's first, and is within its range. */
static inline float dp_slot_alpha(const dp_slot *slot, vec2 uv, float mip) {
    const uint32_t whole = (uint32_t)mip;
    const dapple_image *image = &slot->image->mips[slot->sampler.first_mip + whole];
    const float alpha = dp_filter_alpha(image, &slot->sampler, uv), fraction = mip - (float)whole;
    return fraction > 0 ? alpha + (dp_filter_alpha(image + 1, &slot->sampler, uv) - alpha) * fraction : alpha;
}

static inline vec3 dp_slot_color(const dp_slot *slot, vec2 uv) {
    const dapple_image *image = &slot->image->mips[0];
    const dp_axis_taps x = dp_axis_taps_at(uv[0], image->width, slot->sampler.filter, slot->sampler.wrap_u);
    const dp_axis_taps y = dp_axis_taps_at(uv[1], image->height, slot->sampler.filter, slot->sampler.wrap_v);
    vec3 texels[4] = {{0}};
    for (int i = 0; i < 4; i++) {
        const int64_t column = i & 1 ? x.second : x.first, row = i & 2 ? y.second : y.first;
        if ((column | row) >= 0) {
            const uint8_t *rgb = dp_texel_at(image, column, row);
            texels[i] = vec3(rgb[0], rgb[1], rgb[2]);
        }
    }
    return DP_BILINEAR(texels, x.fraction, y.fraction) / 255;
}

#endif
