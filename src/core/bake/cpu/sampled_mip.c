#include "core/bake/cpu/sampled_mip.h"

#include "base/memory.h"
#include "core/bake/cpu/half_planes.h"
#include "shared/material.h"

enum {
    ALIGNMENT = 16, /* so that the pyramid's first level has no partial entry */
    /* Boxes up to some size between these cross a period's seam in one piece. */
    LEAST_SEAM = 64,
    MOST_SEAM = 2048
};

static dp_axis axis_of(uint32_t texels, dapple_wrap wrap) {
    const uint32_t copies = wrap == DAPPLE_WRAP_REPEAT ? 1 : wrap == DAPPLE_WRAP_MIRROR ? 2 : 0;
    return (dp_axis){.texels = (int32_t)texels,
                     .wrap = wrap,
                     .period = (int32_t)(copies * texels),
                     .per_period = copies ? 1 / (float)(copies * texels) : 0};
}

void dp_mip_init(dp_sampled_mip *mip, const dp_mip_key *key) {
    const dapple_image *image = &key->texture->mips[key->mip];
    *mip = (dp_sampled_mip){.test = key->test, .border_alpha = key->border_alpha, .nearest = key->nearest};
    mip->axes[0] = axis_of(image->width, (dapple_wrap)key->wrap_u);
    mip->axes[1] = axis_of(image->height, (dapple_wrap)key->wrap_v);
}

static void set_axis_region(dp_axis *axis, int32_t first, int32_t last, int32_t seam) {
    axis->periodic = axis->period && last - first >= axis->period + LEAST_SEAM;
    if (axis->periodic) {
        first = 0;
        last = axis->period + dp_clamp(DP_MIN(seam, axis->period), LEAST_SEAM, MOST_SEAM) - DP_WINDOW - 1;
    } else if (!axis->period) {
        const int32_t lowest = (axis->wrap == DAPPLE_WRAP_MIRROR_ONCE ? -axis->texels : 0) - DP_WINDOW;
        first = dp_clamp(first, lowest, axis->texels);
        last = dp_clamp(last, lowest, axis->texels);
    }
    axis->origin = first - dp_modulo(first, ALIGNMENT);
    axis->size = (last + DP_WINDOW - axis->origin + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
}

void dp_mip_set_region(dp_sampled_mip *mip, const dp_box *touched) {
    for (int a = 0; a < 2; a++) {
        const int32_t first = touched ? touched->first[a] : -DP_FAR,
                      last = touched ? touched->last[a] : DP_FAR;
        /* The seam then holds the longest micro-triangle of level 8. */
        set_axis_region(&mip->axes[a], first, last, touched ? (last - first) >> 8 : 0);
    }
    uint32_t width = (uint32_t)mip->axes[0].size, height = (uint32_t)mip->axes[1].size;
    /* As far up as a query can go, which is where any box spans fewer entries than a window has. */
    mip->level_count = DP_MAX(dp_bit_length(DP_MAX(width, height) / (DP_WINDOW - 1)), DP_STRIP_LEVELS) + 1;
    for (uint32_t k = 0; k < mip->level_count; k++) {
        mip->levels[k] = (dp_pyramid_level){.width = width, .height = height, .stride = width + DP_WINDOW};
        width = (width + 1) / 2;
        height = (height + 1) / 2;
    }
}

/* A loop that compilers vectorise, for the usual image. */
static dp_interval widen_by_bytes(dp_interval range, const dapple_image *image) {
    uint8_t least = UINT8_MAX, most = 0;
    for (size_t y = 0; y < image->height; y++) {
        const uint8_t *row = (const uint8_t *)image->pixels + y * image->row_stride;
        for (size_t x = 0; x < image->width; x++) {
            least = DP_MIN(row[x], least);
            most = DP_MAX(row[x], most);
        }
    }
    return (dp_interval){fminf(least, range.least), fmaxf(most, range.most)};
}

static bool has_border(const dp_sampled_mip *mip) {
    return mip->axes[0].wrap == DAPPLE_WRAP_BORDER || mip->axes[1].wrap == DAPPLE_WRAP_BORDER;
}

static dp_interval texel_range(const dp_sampled_mip *mip) {
    const float first = has_border(mip) ? mip->border : dp_mip_texel(mip, 0, 0);
    dp_interval range = {first, first};
    if (mip->packed)
        return widen_by_bytes(range, &mip->image);
    for (int32_t y = 0; y < mip->axes[1].texels; y++)
        for (int32_t x = 0; x < mip->axes[0].texels; x++) {
            const float texel = dp_mip_texel(mip, x, y);
            if (!(fabsf(texel) < DP_HUGE_TEXEL))
                return (dp_interval){NAN, NAN};
            range = (dp_interval){DP_MIN(texel, range.least), DP_MAX(texel, range.most)};
        }
    return range;
}

void dp_mip_bind(dp_sampled_mip *mip, const dapple_image *image) {
    mip->image = *image;
    mip->half_planes = dp_half_plane_table();
    const bool bytes =
        image->type == DAPPLE_UNORM8 && image->row_stride <= INT32_MAX / image->height &&
        image->pixel_stride <= (INT32_MAX - image->row_stride * (image->height - 1)) / image->width;
    mip->of_bytes = bytes && !has_border(mip);
    mip->packed = bytes && image->pixel_stride == 1 && !mip->nearest;
    mip->one = image->type == DAPPLE_UNORM8 ? 255.0f : image->type == DAPPLE_UNORM16 ? 65535.0f : 1;
    mip->border = mip->border_alpha * mip->one;
    if (image->type == DAPPLE_FLOAT32 && mip->test.tolerance > 0) {
        const dp_interval range = texel_range(mip);
        mip->unbounded = !(range.least >= 0 && range.most <= 1);
    }
    mip->given_test = mip->test;
    if (mip->unbounded)
        mip->test = dp_test_for_any_texels(mip->given_test, 1);
    mip->thresholds = dp_plain_thresholds(mip->test, mip->one);
}

void dp_mip_allow_vertex_alpha(dp_sampled_mip *mip, dp_interval alphas) {
    if (mip->unbounded)
        mip->test = dp_test_for_any_texels(mip->given_test, fmaxf(alphas.most, 1));
    /* Reading the whole image pays only where triangles repeat it. NaN is on neither side. */
    mip->texels = mip->axes[0].periodic || mip->axes[1].periodic ? texel_range(mip) : (dp_interval){NAN, NAN};
    mip->has_peaks = alphas.least < alphas.most;
    const float slack = 2 * DP_ALPHA_SLACK * alphas.most;
    mip->thresholds =
        dp_thresholds_of(mip->test, mip->one, fmaxf(alphas.least - slack, 0), alphas.most + slack);
    mip->thresholds.opaque_from = fminf(mip->thresholds.opaque_from, mip->one);
    mip->thresholds.transparent_below = fminf(mip->thresholds.transparent_below, mip->thresholds.opaque_from);
}

dp_interval dp_mip_side_range(const dp_sampled_mip *mip, uint32_t side) {
    const bool whole = mip->image.type != DAPPLE_FLOAT32;
    const float top = whole ? mip->one : nextafterf(DP_HUGE_TEXEL, 0), bottom = whole ? 0 : -top;
    if (side == DAPPLE_OPAQUE) {
        const float least = whole ? ceilf(mip->thresholds.opaque_from) : mip->thresholds.opaque_from;
        return (dp_interval){DP_MAX(least, bottom), top};
    }
    const float below = mip->thresholds.transparent_below;
    const float most = whole ? ceilf(below) - 1 : nextafterf(below, -INFINITY);
    return (dp_interval){bottom, DP_MIN(most, top)};
}

/* Whether each texel is on exactly one side, as under nearly every mask. */
static bool is_complementary(const dp_sampled_mip *mip) {
    const dp_thresholds thresholds = mip->thresholds;
    return mip->image.type != DAPPLE_FLOAT32 &&
           ceilf(thresholds.transparent_below) == ceilf(thresholds.opaque_from) &&
           dp_is_on_side(mip->border, thresholds, DAPPLE_OPAQUE) !=
               dp_is_on_side(mip->border, thresholds, DAPPLE_TRANSPARENT);
}

/* A window may reach into one band more. */
static size_t plane_bytes(const dp_pyramid_level *level) {
    return ((level->height + DP_WINDOW - 1) / DP_WINDOW + 1) * level->stride;
}

static size_t peak_bytes(const dp_sampled_mip *mip, uint32_t level) {
    return mip->has_peaks && level >= DP_PEAK_LEVEL ? DP_WINDOW * plane_bytes(&mip->levels[level]) : 0;
}

bool dp_mip_allocate_planes(dp_sampled_mip *mip, const dapple_host *host) {
    const bool shared = is_complementary(mip);
    size_t bytes = 0;
    for (uint32_t k = 0; k < mip->level_count; k++)
        bytes += (k == 0 && shared ? 1 : 2) * plane_bytes(&mip->levels[k]) + 2 * peak_bytes(mip, k);
    uint8_t *next = mip->plane_memory = dp_alloc(host, bytes, 1);
    for (uint32_t k = 0; next && k < mip->level_count; k++) {
        dp_pyramid_level *level = &mip->levels[k];
        for (int side = 0; side < 2; side++) {
            const bool borrowed = side == 1 && k == 0 && shared;
            level->flips[side] = borrowed ? UINT64_MAX : 0;
            level->planes[side] = borrowed ? level->planes[0] : next;
            next += borrowed ? 0 : plane_bytes(level);
            memset(next - level->stride, 0, level->stride);
            level->peaks[side] = peak_bytes(mip, k) ? memset(next, 0, peak_bytes(mip, k)) : NULL;
            next += peak_bytes(mip, k);
        }
    }
    return next != NULL;
}
