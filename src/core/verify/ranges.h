/* The lowest and highest texel of any rectangle of an image, from a pyramid of blocks. */
#ifndef DP_VERIFY_RANGES_H
#define DP_VERIFY_RANGES_H

#include <dapple/mesh.h>

/* A texel that is not finite widens it to everything. */
typedef struct dp_texel_range {
    float low, high;
} dp_texel_range;

typedef struct dp_ranges {
    dapple_image image;
    dp_texel_range *blocks;         /* all floors, finest first */
    size_t floors[DAPPLE_MAX_MIPS]; /* where each starts */
} dp_ranges;

/* Taps along one axis, both ends included, before wrapping. */
typedef struct dp_taps {
    int64_t first, last;
} dp_taps;

/* `image` comes from dp_texture_open(). Free `blocks` with dp_free(). */
dapple_status dp_ranges_build(dp_ranges *ranges, const dapple_image *image, const dapple_host *host,
                              dapple_error *error);

/* Holds every tap of the rectangle. It is exact for a few texels, and may be wider for many. */
dp_texel_range dp_ranges_find(const dp_ranges *ranges, const dapple_sampler *sampler, dp_taps x, dp_taps y);

#endif
