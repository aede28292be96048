#include "base/blocks.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"

#include <dapple/mips.h>

#include <inttypes.h>
#include <string.h>

/* Texels made at a time by the general filter, which keeps their column sums on the stack. */
#define CHUNK_TEXELS 256

uint32_t dapple_mip_count(uint32_t width, uint32_t height) {
    uint32_t count = 1;
    for (uint32_t size = DP_MAX(width, height); size > 1; size /= 2)
        count++;
    return count;
}

size_t dapple_mip_bytes(const dapple_image *image, uint32_t mip_count) {
    size_t texels = 0;
    for (uint32_t mip = 1; mip < mip_count; mip++)
        texels += (size_t)dapple_mip_size(image->width, mip) * dapple_mip_size(image->height, mip);
    return texels * dp_type_size(image->type);
}

static inline uint32_t load_unorm(const uint8_t *at, dapple_type type) {
    uint16_t wide;
    if (type == DAPPLE_UNORM8)
        return *at;
    memcpy(&wide, at, sizeof wide);
    return wide;
}

/* As stored, not scaled to 1, so that sums of unorm values are exact. */
static inline double load(const uint8_t *at, dapple_type type) {
    return type == DAPPLE_FLOAT32 ? (double)dp_read_number(at, type) : (double)(int32_t)load_unorm(at, type);
}

static inline void store_unorm(uint8_t *at, dapple_type type, uint32_t value) {
    const uint16_t wide = (uint16_t)value;
    if (type == DAPPLE_UNORM8)
        *at = (uint8_t)value;
    else
        memcpy(at, &wide, sizeof wide);
}

static inline void store_mean(uint8_t *at, dapple_type type, double sum, double weight) {
    if (type == DAPPLE_FLOAT32) {
        const float mean = (float)(sum / weight);
        memcpy(at, &mean, sizeof mean);
    } else {
        store_unorm(at, type, (uint32_t)(int32_t)((2 * sum + weight) / (2 * weight)));
    }
}

/* The mean of 2x2 texels. The compiler vectorises it where the type and the stride are constants. */
static inline void halve_row(uint8_t *restrict to, const uint8_t *restrict upper,
                             const uint8_t *restrict lower, size_t width, dapple_type type, size_t stride) {
    for (size_t x = 0; x < width; x++) {
        const uint8_t *a = upper + 2 * x * stride, *b = a + stride, *c = lower + 2 * x * stride,
                      *d = c + stride;
        uint8_t *at = to + x * dp_type_size(type);
        if (type == DAPPLE_FLOAT32) {
            store_mean(at, type, (load(a, type) + load(c, type)) + (load(b, type) + load(d, type)), 4);
        } else {
            const uint32_t sum =
                load_unorm(a, type) + load_unorm(b, type) + load_unorm(c, type) + load_unorm(d, type);
            store_unorm(at, type, (sum + 2) / 4);
        }
    }
}

/* Along one axis, texel i covers up to three texels of the mip before, starting at 2i. */
typedef struct box_taps {
    uint32_t count;
    double weights[3], total;
} box_taps;

static inline box_taps box_taps_at(uint32_t size, uint32_t at) {
    const uint32_t half = size / 2;
    if (size == 1)
        return (box_taps){1, {1}, 1};
    if (size % 2 == 0)
        return (box_taps){2, {1, 1}, 2};
    return (box_taps){3, {half - at, half, at + 1}, size};
}

static inline void filter_row(uint8_t *restrict to, const dapple_image *from, uint32_t y, uint32_t width,
                              dapple_type type, size_t stride) {
    const box_taps rows = box_taps_at(from->height, y);
    for (uint32_t first = 0; first < width; first += CHUNK_TEXELS) {
        double columns[2 * CHUNK_TEXELS + 1] = {0};
        const size_t column_count = DP_MIN(DP_COUNT(columns), from->width - 2 * first);
        for (size_t row = 0; row < rows.count; row++) {
            const uint8_t *texels = (const uint8_t *)from->pixels + (2 * (size_t)y + row) * from->row_stride +
                                    2 * (size_t)first * stride;
            for (size_t i = 0; i < column_count; i++)
                columns[i] += rows.weights[row] * load(texels + i * stride, type);
        }
        for (uint32_t x = first; x < DP_MIN(width, first + CHUNK_TEXELS); x++) {
            const box_taps across = box_taps_at(from->width, x);
            const double *column = columns + 2 * (size_t)(x - first);
            double sum = across.weights[0] * column[0] + across.weights[1] * column[1];
            if (across.count == 3)
                sum += across.weights[2] * column[2];
            store_mean(to + x * dp_type_size(type), type, sum, across.total * rows.total);
        }
    }
}

static inline void downsample_as(uint8_t *to, const dapple_image *from, dapple_type type, size_t stride) {
    const uint32_t width = dapple_mip_size(from->width, 1), height = dapple_mip_size(from->height, 1);
    for (uint32_t y = 0; y < height; y++, to += width * dp_type_size(type)) {
        const uint8_t *upper = (const uint8_t *)from->pixels + 2 * (size_t)y * from->row_stride;
        if (from->width % 2 || from->height % 2)
            filter_row(to, from, y, width, type, stride);
        else
            halve_row(to, upper, upper + from->row_stride, width, type, stride);
    }
}

static void downsample(uint8_t *to, const dapple_image *from) {
    if (from->type == DAPPLE_UNORM8 && from->pixel_stride == 1)
        downsample_as(to, from, DAPPLE_UNORM8, 1);
    else if (from->type == DAPPLE_UNORM8 && from->pixel_stride == 4)
        downsample_as(to, from, DAPPLE_UNORM8, 4);
    else if (from->type == DAPPLE_UNORM16 && from->pixel_stride == 2)
        downsample_as(to, from, DAPPLE_UNORM16, 2);
    else if (from->type == DAPPLE_FLOAT32 && from->pixel_stride == 4)
        downsample_as(to, from, DAPPLE_FLOAT32, 4);
    else
        downsample_as(to, from, from->type, from->pixel_stride);
}

dapple_status dapple_generate_mips(dapple_image *mips, uint32_t mip_count, void *memory,
                                   dapple_error *error) {
    if (!mips || (mip_count > 1 && !memory))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "%s is NULL", mips ? "memory" : "mips");
    const uint32_t width = mips->width, height = mips->height;
    if (!width || !height || DP_MAX(width, height) > DAPPLE_MAX_IMAGE_SIZE)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "mips[0]: width and height must be 1 to %d",
                       DAPPLE_MAX_IMAGE_SIZE);
    if (mip_count < 1 || mip_count > dapple_mip_count(width, height))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "mip_count must be 1 to %" PRIu32 " for this image",
                       dapple_mip_count(width, height));
    if (dp_block_bytes(mips->type))
        return DP_FAIL(
            error, DAPPLE_ERROR_ARGUMENT,
            "mips[0] has blocks, whose mips only their encoder can make; give those that the renderer has");
    dapple_image opened[DAPPLE_MAX_MIPS];
    DP_TRY(dapple_texture_open(&(dapple_texture){.mips = mips, .mip_count = 1}, NULL, opened, error));

    const size_t texel_size = dp_type_size(mips->type);
    uint8_t *next = memory;
    for (uint32_t mip = 1; mip < mip_count; mip++) {
        downsample(next, mip == 1 ? opened : &mips[mip - 1]);
        const uint32_t across = dapple_mip_size(width, mip), down = dapple_mip_size(height, mip);
        mips[mip] = (dapple_image){next, across, down, mips->type, texel_size, across * texel_size};
        next += mips[mip].row_stride * down;
    }
    return DAPPLE_OK;
}
