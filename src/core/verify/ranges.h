/* The lowest and highest texel of any rectangle of an image, from a pyramid of blocks. */
#ifndef DP_VERIFY_RANGES_H
#define DP_VERIFY_RANGES_H

#include <dapple/mesh.h>

/* A texel that is not finite widens it to everything. */
typedef struct dp_texel_range {
    float low, high;
} dp_texel_range;

typedef struct dp_range_pyramid {
    dapple_image image;
    dp_texel_range *blocks;         /* all levels, finest first */
    size_t levels[DAPPLE_MAX_MIPS]; /* where each starts */
} dp_range_pyramid;

/* Taps along one axis, both ends included, before wrapping. */
typedef struct dp_tap_span {
    int64_t first, last;
} dp_tap_span;

/* `image` comes from dapple_texture_open(). Free `blocks` with dp_free(). */
dapple_status dp_range_pyramid_build(dp_range_pyramid *ranges, const dapple_image *image,
                                     const dapple_host *host, dapple_error *error);

/* Holds every tap of the rectangle. It is exact for a few texels, and may be wider for many. */
dp_texel_range dp_range_pyramid_find(const dp_range_pyramid *ranges, const dapple_sampler *sampler,
                                     dp_tap_span x, dp_tap_span y);

#endif
