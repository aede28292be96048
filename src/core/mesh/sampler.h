/* The reference sampler: Vulkan's texture filtering in double precision. Images come from
 * dapple_texture_open(). */
#ifndef DP_MESH_SAMPLER_H
#define DP_MESH_SAMPLER_H

#include "base/mesh_arrays.h"

/* Past this many texels from the origin, doubles keep too little of the fraction. */
#define DP_FARTHEST_TEXEL 0x1p40

/* The texel that a tap reads along one axis, or -1 for the border. */
static inline int64_t dp_wrap_tap(int64_t tap, int64_t size, dapple_wrap wrap) {
    if (tap >= 0 && tap < size)
        return tap;
    const int64_t mirrored = tap < 0 ? -1 - tap : tap;
    switch (wrap) {
    case DAPPLE_WRAP_REPEAT:
        return tap < 0 ? size - 1 - mirrored % size : tap % size;
    case DAPPLE_WRAP_MIRROR:
        return mirrored / size % 2 ? size - 1 - mirrored % size : mirrored % size;
    case DAPPLE_WRAP_CLAMP:
        return tap < 0 ? 0 : size - 1;
    case DAPPLE_WRAP_MIRROR_ONCE:
        return mirrored < size ? mirrored : size - 1;
    default:
        return -1;
    }
}

static inline float dp_read_texel(const dapple_image *image, size_t x, size_t y) {
    return dp_read_number((const uint8_t *)image->pixels + y * image->row_stride + x * image->pixel_stride,
                          image->type);
}

static inline float dp_read_tap(const dapple_image *image, const dapple_sampler *sampler, int64_t x,
                                int64_t y) {
    const int64_t column = dp_wrap_tap(x, image->width, sampler->wrap_u);
    const int64_t row = dp_wrap_tap(y, image->height, sampler->wrap_v);
    return column < 0 || row < 0 ? sampler->border_alpha : dp_read_texel(image, (size_t)column, (size_t)row);
}

/* Exact where a equals b, so that a blend of equal texels cannot cross a cutoff. */
static inline double dp_blend(double a, double b, double fraction) {
    return a + (b - a) * fraction;
}

/* One mip's alpha at a transformed UV. NaN if the UV is not finite. */
static inline double dp_sample_alpha(const dapple_image *image, const dapple_sampler *sampler, double u,
                                     double v) {
    const double shift = sampler->filter == DAPPLE_FILTER_LINEAR ? 0.5 : 0;
    const double x = u * image->width - shift, y = v * image->height - shift;
    if (!(fabs(x) < DP_FARTHEST_TEXEL && fabs(y) < DP_FARTHEST_TEXEL))
        return NAN;
    const int64_t i = (int64_t)floor(x), j = (int64_t)floor(y);
    const double first = dp_read_tap(image, sampler, i, j);
    if (sampler->filter == DAPPLE_FILTER_NEAREST)
        return first;
    const double top = dp_blend(first, dp_read_tap(image, sampler, i + 1, j), x - (double)i);
    const double bottom = dp_blend(dp_read_tap(image, sampler, i, j + 1),
                                   dp_read_tap(image, sampler, i + 1, j + 1), x - (double)i);
    return dp_blend(top, bottom, y - (double)j);
}

#endif
