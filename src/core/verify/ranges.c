#include "core/verify/ranges.h"

#include "base/error.h"
#include "base/memory.h"
#include "core/mesh/sampler.h"

enum {
    BLOCK_SHIFT = 3,   /* the finest blocks are 8x8 */
    FEW_TEXELS = 144,  /* up to here, read the texels themselves */
    BLOCKS_ACROSS = 4, /* the most that one query reads along an axis */
    LANES = 16
};

/* Texels along one axis, both ends included. */
typedef struct span {
    size_t first, last;
} span;

static const dp_texel_range no_texels = {INFINITY, -INFINITY};

static dp_texel_range join(dp_texel_range a, dp_texel_range b) {
    return (dp_texel_range){DP_MIN(a.low, b.low), DP_MAX(a.high, b.high)};
}

static dp_texel_range byte_range(uint8_t low, uint8_t high) {
    return (dp_texel_range){dp_read_number(&low, DAPPLE_UNORM8), dp_read_number(&high, DAPPLE_UNORM8)};
}

/* Most queries are a few texels wide. Reading LANES of each row and masking the rest needs no inner branch.
 */
static dp_texel_range read_lanes(const dapple_image *image, span x, span y) {
    uint8_t low[LANES], high[LANES] = {0};
    memset(low, UINT8_MAX, LANES);
    for (size_t row = y.first; row <= y.last; row++) {
        uint8_t texels[LANES];
        memcpy(texels, (const uint8_t *)image->pixels + row * image->row_stride + x.first, LANES);
        for (int i = 0; i < LANES; i++) {
            low[i] = DP_MIN(low[i], texels[i]);
            high[i] = DP_MAX(high[i], texels[i]);
        }
    }
    static const uint8_t masks[2 * LANES] = {255, 255, 255, 255, 255, 255, 255, 255,
                                             255, 255, 255, 255, 255, 255, 255, 255};
    const uint8_t *wanted = masks + LANES - 1 - (x.last - x.first);
    uint8_t lowest = UINT8_MAX, highest = 0;
    for (int i = 0; i < LANES; i++) {
        const uint8_t lane_low = low[i] | (uint8_t)~wanted[i], lane_high = high[i] & wanted[i];
        lowest = DP_MIN(lowest, lane_low);
        highest = DP_MAX(highest, lane_high);
    }
    return byte_range(lowest, highest);
}

static dp_texel_range read_bytes(const dapple_image *image, span x, span y) {
    if (image->pixel_stride == 1 && x.last - x.first < LANES && x.first + LANES <= image->width)
        return read_lanes(image, x, y);
    uint8_t low = UINT8_MAX, high = 0;
    for (size_t row = y.first; row <= y.last; row++) {
        const uint8_t *texels = (const uint8_t *)image->pixels + row * image->row_stride;
        for (size_t column = x.first; column <= x.last; column++) {
            low = DP_MIN(low, texels[column * image->pixel_stride]);
            high = DP_MAX(high, texels[column * image->pixel_stride]);
        }
    }
    return byte_range(low, high);
}

static dp_texel_range read_texels(const dapple_image *image, span x, span y) {
    if (image->type == DAPPLE_UNORM8)
        return read_bytes(image, x, y);
    dp_texel_range range = no_texels;
    for (size_t row = y.first; row <= y.last; row++)
        for (size_t column = x.first; column <= x.last; column++) {
            const float texel = dp_read_texel(image, column, row);
            if (!isfinite(texel))
                return (dp_texel_range){-INFINITY, INFINITY};
            range = join(range, (dp_texel_range){texel, texel});
        }
    return range;
}

static size_t blocks_along(size_t texels, unsigned level) {
    return ((texels - 1) >> (BLOCK_SHIFT + level)) + 1;
}

/* `x` and `y` count blocks. */
static dp_texel_range read_blocks(const dp_range_pyramid *ranges, unsigned level, span x, span y) {
    const dp_texel_range *blocks = ranges->blocks + ranges->levels[level];
    const size_t width = blocks_along(ranges->image.width, level);
    dp_texel_range range = no_texels;
    for (size_t row = y.first; row <= y.last; row++)
        for (size_t column = x.first; column <= x.last; column++)
            range = join(range, blocks[row * width + column]);
    return range;
}

static span covered_by(size_t block, unsigned shift, size_t size) {
    return (span){block << shift, DP_MIN((block + 1) << shift, size) - 1};
}

static void fill_level(dp_range_pyramid *ranges, unsigned level) {
    const dapple_image *image = &ranges->image;
    dp_texel_range *block = ranges->blocks + ranges->levels[level];
    for (size_t y = 0; y < blocks_along(image->height, level); y++)
        for (size_t x = 0; x < blocks_along(image->width, level); x++)
            *block++ = level == 0 ? read_texels(image, covered_by(x, BLOCK_SHIFT, image->width),
                                                covered_by(y, BLOCK_SHIFT, image->height))
                                  : read_blocks(ranges, level - 1,
                                                covered_by(x, 1, blocks_along(image->width, level - 1)),
                                                covered_by(y, 1, blocks_along(image->height, level - 1)));
}

dapple_status dp_range_pyramid_build(dp_range_pyramid *ranges, const dapple_image *image,
                                     const dapple_host *host, dapple_error *error) {
    *ranges = (dp_range_pyramid){.image = *image};
    size_t total = 0, size;
    unsigned levels = 0;
    do {
        size = blocks_along(image->width, levels) * blocks_along(image->height, levels);
        ranges->levels[levels++] = total;
        total += size;
    } while (size > 1);
    ranges->blocks = dp_alloc(host, total, sizeof *ranges->blocks);
    if (!ranges->blocks)
        return DP_OUT_OF_MEMORY(error);
    for (unsigned level = 0; level < levels; level++)
        fill_level(ranges, level);
    return DAPPLE_OK;
}

static dp_texel_range find_inside(const dp_range_pyramid *ranges, span x, span y) {
    if ((x.last - x.first + 1) * (y.last - y.first + 1) <= FEW_TEXELS)
        return read_texels(&ranges->image, x, y);
    unsigned shift = BLOCK_SHIFT;
    while ((x.last >> shift) - (x.first >> shift) >= BLOCKS_ACROSS ||
           (y.last >> shift) - (y.first >> shift) >= BLOCKS_ACROSS)
        shift++;
    return read_blocks(ranges, shift - BLOCK_SHIFT, (span){x.first >> shift, x.last >> shift},
                       (span){y.first >> shift, y.last >> shift});
}

/* The texels that the taps read, as up to two spans. Returns how many. */
static int wrap_taps(dp_tap_span taps, int64_t size, dapple_wrap wrap, span spans[2]) {
    if (wrap == DAPPLE_WRAP_BORDER) {
        if (taps.last < 0 || taps.first >= size)
            return 0;
        wrap = DAPPLE_WRAP_CLAMP;
    }
    const bool periodic = wrap == DAPPLE_WRAP_REPEAT || wrap == DAPPLE_WRAP_MIRROR;
    const size_t a = (size_t)dp_wrap_tap(taps.first, size, wrap),
                 b = (size_t)dp_wrap_tap(taps.last, size, wrap);
    const size_t end = (size_t)size - 1;
    spans[0] = (span){DP_MIN(a, b), DP_MAX(a, b)};
    if (periodic && taps.last - taps.first >= size) {
        spans[0] = (span){0, end};
    } else if (wrap == DAPPLE_WRAP_REPEAT && a > b) {
        spans[0] = (span){a, end};
        spans[1] = (span){0, b};
        return 2;
    } else if (wrap == DAPPLE_WRAP_MIRROR &&
               (int64_t)(spans[0].last - spans[0].first) < taps.last - taps.first) {
        /* The taps turn round once: at the far edge if they set out towards it. */
        if (dp_wrap_tap(taps.first, 2 * size, DAPPLE_WRAP_REPEAT) < size)
            spans[0].last = end;
        else
            spans[0].first = 0;
    } else if (wrap == DAPPLE_WRAP_MIRROR_ONCE && taps.first < 0 && taps.last >= 0) {
        spans[0].first = 0;
    }
    return 1;
}

static bool meets_border(dp_tap_span taps, int64_t size, dapple_wrap wrap) {
    return wrap == DAPPLE_WRAP_BORDER && (taps.first < 0 || taps.last >= size);
}

dp_texel_range dp_range_pyramid_find(const dp_range_pyramid *ranges, const dapple_sampler *sampler,
                                     dp_tap_span x, dp_tap_span y) {
    const int64_t width = ranges->image.width, height = ranges->image.height;
    if (x.first >= 0 && x.last < width && y.first >= 0 && y.last < height)
        return find_inside(ranges, (span){(size_t)x.first, (size_t)x.last},
                           (span){(size_t)y.first, (size_t)y.last});
    dp_texel_range range = no_texels;
    if (meets_border(x, width, sampler->wrap_u) || meets_border(y, height, sampler->wrap_v))
        range = (dp_texel_range){sampler->border_alpha, sampler->border_alpha};
    span columns[2], rows[2];
    const int column_count = wrap_taps(x, width, sampler->wrap_u, columns);
    const int row_count = wrap_taps(y, height, sampler->wrap_v, rows);
    for (int j = 0; j < row_count; j++)
        for (int i = 0; i < column_count; i++)
            range = join(range, find_inside(ranges, columns[i], rows[j]));
    return range;
}
