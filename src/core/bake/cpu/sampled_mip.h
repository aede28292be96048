/* One mip of a texture under one sampler and one alpha test, with a pyramid of bit planes that answers for a
 * whole box of texels at once. Coordinates are whole texels, before wrapping. */
#ifndef DP_SAMPLED_MIP_H
#define DP_SAMPLED_MIP_H

#include "base/mesh_arrays.h"
#include "core/bake/corners.h"
#include "core/bake/mip_key.h"

enum {
    DP_WINDOW = 8,         /* a plane is read 8x8 bits at a time */
    DP_PEAK_LEVEL = 2,     /* the lowest with peaks, which then take half as much memory as the planes */
    DP_STRIP_LEVELS = 3,   /* a strip of rows fills the pyramid up to this level by itself */
    DP_STRIP_ROWS = 64,    /* DP_WINDOW << DP_STRIP_LEVELS */
    DP_PYRAMID_LEVELS = 24 /* each halves the one before */
};

typedef struct dp_axis {
    int32_t texels;
    dapple_wrap wrap;
    int32_t period; /* 0 if the wrap mode does not repeat */
    float per_period;
    /* The pyramid covers `size` unwrapped texels from `origin`: what the triangles touch, or if that is
     * more, one period and a seam, or the image and a margin around it. */
    int32_t origin, size;
    bool periodic;
} dp_axis;

typedef struct dp_pyramid_level {
    uint32_t width, height;
    /* For each side, a bit that is set where a texel is not on it. Eight rows make a band, with a byte
     * per column, so that any window lies in two words. */
    uint8_t *planes[2];
    size_t stride;
    uint64_t flips[2]; /* XOR what is read with this: complementary planes share their bytes */
    uint8_t *peaks[2]; /* a byte for each bit of the planes, or NULL; see kernel/peaks.h */
} dp_pyramid_level;

typedef struct dp_sampled_mip {
    dp_alpha_test test;
    float border_alpha;
    bool nearest;
    dp_axis axes[2];

    /* Set once the texture is open. */
    dapple_image image;
    bool unbounded; /* it has a tolerance and texels outside 0 to 1, so `test` is from
                       dp_test_for_any_texels() */
    dp_alpha_test given_test;
    bool of_bytes;            /* a texel is a byte, at an offset that fits 31 bits, and there is no border */
    bool packed;              /* a cell is two pairs of bytes, at such offsets */
    float one, border;        /* raw values */
    dp_thresholds thresholds; /* that the planes hold */
    dp_interval texels;       /* for vertex alpha: the least and most raw value, or NaN if not known */
    bool has_peaks;
    const uint64_t *half_planes; /* dp_half_plane_table() */
    uint32_t level_count;
    dp_pyramid_level levels[DP_PYRAMID_LEVELS];
    void *plane_memory; /* NULL if the planes are borrowed */
} dp_sampled_mip;

void dp_mip_init(dp_sampled_mip *mip, const dp_mip_key *key);

/* Chooses what the pyramid covers. Any box that is asked about must lie in `touched`, which is NULL for
 * anywhere. */
void dp_mip_set_region(dp_sampled_mip *mip, const dp_box *touched);

void dp_mip_bind(dp_sampled_mip *mip, const dapple_image *image);

/* Turns a bound mip into one for triangles whose vertex alphas lie in `alphas`. Its planes then hold the
 * texels that are on a side under every such alpha, and texels of 1 count as opaque wherever any can be. */
void dp_mip_allow_vertex_alpha(dp_sampled_mip *mip, dp_interval alphas);

/* The raw texel values that the planes hold to be on a side. */
dp_interval dp_mip_side_range(const dp_sampled_mip *mip, uint32_t side);

/* Leaves the kernel to fill them. */
bool dp_mip_allocate_planes(dp_sampled_mip *mip, const dapple_host *host);

static inline uint32_t dp_mip_strips(const dp_sampled_mip *mip) {
    return ((uint32_t)mip->axes[1].size + DP_STRIP_ROWS - 1) / DP_STRIP_ROWS;
}

static inline int32_t dp_modulo(int32_t at, int32_t period) {
    if ((uint32_t)at < (uint32_t)period)
        return at;
    const int32_t rest = at % period;
    return rest < 0 ? rest + period : rest;
}

static inline int32_t dp_clamp(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : value;
}

/* The texel that a tap reads, or -1 for the border. */
static inline int32_t dp_wrap(const dp_axis *axis, int32_t at) {
    if ((uint32_t)at < (uint32_t)axis->texels)
        return at;
    if (axis->period) {
        at = dp_modulo(at, axis->period);
        return at < axis->texels ? at : axis->period - 1 - at;
    }
    if (axis->wrap == DAPPLE_WRAP_BORDER)
        return -1;
    return dp_clamp(axis->wrap == DAPPLE_WRAP_MIRROR_ONCE && at < 0 ? -1 - at : at, 0, axis->texels - 1);
}

DP_INLINE float dp_raw_texel(const uint8_t *at, dapple_type type) {
    if (type == DAPPLE_UNORM8)
        return *at;
    if (type == DAPPLE_FLOAT32)
        return dp_read_number(at, type);
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

/* Takes what dp_wrap() gives. */
DP_INLINE float dp_mip_texel(const dp_sampled_mip *mip, int32_t x, int32_t y) {
    const dapple_image *image = &mip->image;
    if ((x | y) < 0)
        return mip->border;
    return dp_raw_texel((const uint8_t *)image->pixels + (size_t)y * image->row_stride +
                            (size_t)x * image->pixel_stride,
                        image->type);
}

#endif
