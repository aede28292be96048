/* Decoding a GPU image a strip at a time: one row of texels, or one of blocks. */
#include "scene/image/gpu_image.h"

#include "base/align.h"
#include "base/bytes.h"
#include "base/memory.h"
#include "scene/image/astc.h"

#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

typedef struct strips {
    ZSTD_inBuffer input;
    ZSTD_DCtx *zstd; /* NULL if the input is plain */
    size_t zstd_wants;
    dp_astc_decoder *astc;
    uint8_t *inflated, *decoded;
} strips;

dapple_status dp_gpu_image_set_size(dp_gpu_image *gpu_image, uint32_t width, uint32_t height,
                                    uint32_t mip_count, const char *name, dapple_error *error) {
    DP_TRY(dp_image_check_size(width, height, error));
    if (mip_count > dapple_mip_count(width, height))
        return DP_IMAGE_DAMAGED(error, name, "it has more mips than its size allows");
    gpu_image->width = width;
    gpu_image->height = height;
    gpu_image->mip_count = DP_MAX(mip_count, 1);
    return DAPPLE_OK;
}

void dp_gpu_image_describe(const dp_gpu_image *gpu_image, dp_image_info *info) {
    const dp_texel_format *format = &gpu_image->format;
    const int32_t *offsets = format->layout.offsets;
    info->width = gpu_image->width;
    info->height = gpu_image->height;
    info->mip_count = gpu_image->mip_count;
    info->has_alpha = offsets[DAPPLE_CHANNEL_ALPHA] != DP_ONE;
    info->type = dp_plane_type(format->layout.type);
    for (size_t c = 0; c < 4; c++)
        if (offsets[c] >= 0 && (format->block_width > 1 || format->packed))
            info->tolerance[c] = format->tolerance[offsets[c] / (format->packed ? 2 : 1)];
}

static dapple_status inflate(strips *from, ZSTD_outBuffer *output, dapple_error *error) {
    const size_t read_before = from->input.pos, written_before = output->pos;
    from->zstd_wants = ZSTD_decompressStream(from->zstd, output, &from->input);
    if (ZSTD_getErrorCode(from->zstd_wants) == ZSTD_error_memory_allocation)
        return DP_OUT_OF_MEMORY(error);
    if (ZSTD_isError(from->zstd_wants))
        return DP_IMAGE_DAMAGED(error, "KTX2", ZSTD_getErrorName(from->zstd_wants));
    if (from->input.pos == read_before && output->pos == written_before)
        return DP_IMAGE_DAMAGED(error, "KTX2", "a mip's zstd data does not have the mip's size");
    return DAPPLE_OK;
}

static dapple_status next_strip(strips *from, size_t size, const uint8_t **strip, dapple_error *error) {
    if (!from->zstd) {
        *strip = (const uint8_t *)from->input.src + from->input.pos;
        from->input.pos += size;
        return DAPPLE_OK;
    }
    *strip = from->inflated;
    ZSTD_outBuffer output = {from->inflated, size, 0};
    while (output.pos < size)
        DP_TRY(inflate(from, &output, error));
    return DAPPLE_OK;
}

static void unpack_fields(const dp_texel_format *format, const uint8_t *texels, size_t count,
                          uint8_t *rgba16) {
    for (size_t c = 0; c < 4; c++) {
        const dp_bit_field field = format->fields[c];
        const uint32_t top = (1u << field.bits) - 1;
        for (size_t x = 0; x < count && top; x++) {
            uint8_t stored[4] = {0}; /* a packed texel has at most 32 bits */
            memcpy(stored, texels + x * format->stored_size, format->stored_size);
            const uint32_t texel = dp_load32(stored);
            const uint16_t value = (uint16_t)(((texel >> field.shift & top) * 65535 + top / 2) / top);
            memcpy(rgba16 + 8 * x + 2 * c, &value, sizeof value);
        }
    }
}

/* Decodes only the channels that the output takes, each into rows of its own. */
static void decode_blocks(const dp_texel_format *format, const uint8_t *blocks, const dp_image_output *output,
                          uint32_t top, uint8_t *rows) {
    const size_t stride = dp_align(output->width, 4);
    dp_pixel_layout planes = {.type = DAPPLE_UNORM8, .size = 1};
    for (size_t c = 0; c < 4; c++) {
        const int32_t stored = format->layout.offsets[c];
        planes.offsets[c] = stored < 0 ? stored : (int32_t)(4 * c * stride);
        if (stored >= 0 && (output->rgba || c == output->channel))
            dp_decode_blocks(format->bc + (uint32_t)stored, blocks, format->stored_size, stride / 4,
                             rows + 4 * c * stride);
    }
    for (uint32_t y = 0; y < 4 && top + y < output->height; y++)
        dp_store_row(output, &planes, rows + y * stride, top + y);
}

static dapple_status decode_astc(const dp_texel_format *format, const strips *from, const uint8_t *blocks,
                                 size_t size, const dp_image_output *output, uint32_t top,
                                 dapple_error *error) {
    const uint32_t height = DP_MIN(format->block_height, output->height - top);
    if (!dp_astc_decode(from->astc, blocks, size, output->width, height, from->decoded))
        return DP_IMAGE_DAMAGED(error, "KTX2", "it has a block that is not valid LDR ASTC");
    for (uint32_t y = 0; y < height; y++)
        dp_store_row(output, &format->layout, from->decoded + (size_t)4 * output->width * y, top + y);
    return DAPPLE_OK;
}

static dapple_status decode_strips(const dp_texel_format *format, strips *from, const dp_image_output *output,
                                   dapple_error *error) {
    const size_t size = (size_t)dp_gpu_image_bytes(format, output->width, 1);
    for (uint32_t y = 0; y < output->height; y += format->block_height) {
        const uint8_t *strip;
        DP_TRY(next_strip(from, size, &strip, error));
        if (format->bc) {
            decode_blocks(format, strip, output, y, from->decoded);
        } else if (format->astc) {
            DP_TRY(decode_astc(format, from, strip, size, output, y, error));
        } else {
            if (format->packed)
                unpack_fields(format, strip, output->width, from->decoded);
            dp_store_row(output, &format->layout, format->packed ? from->decoded : strip, y);
        }
    }
    /* Reaching the frame's end checks its checksum, and that it holds no more. */
    while (from->zstd && from->zstd_wants)
        DP_TRY(inflate(from, &(ZSTD_outBuffer){from->inflated, 0, 0}, error));
    return DAPPLE_OK;
}

dapple_status dp_gpu_image_decode(const dp_gpu_image *gpu_image, uint32_t mip, const dp_image_output *output,
                                  const dapple_host *host, dapple_error *error) {
    const dp_texel_format *format = &gpu_image->format;
    const bool zstd = gpu_image->zstd;
    strips from = {.input = {gpu_image->mips[mip].bytes, gpu_image->mips[mip].size, 0},
                   .zstd = zstd ? ZSTD_createDCtx() : NULL,
                   .inflated =
                       dp_alloc(host, zstd ? (size_t)dp_gpu_image_bytes(format, output->width, 1) : 0, 1),
                   .astc = format->astc ? dp_astc_create(format->block_width, format->block_height) : NULL,
                   .decoded = dp_alloc(host, (size_t)output->width + 3,
                                       sizeof(float[4]) * (format->astc ? format->block_height : 1))};
    dapple_status status;
    if (from.inflated && from.decoded && (from.zstd || !zstd) && (from.astc || !format->astc))
        status = decode_strips(format, &from, output, error);
    else
        status = DP_OUT_OF_MEMORY(error);
    ZSTD_freeDCtx(from.zstd);
    dp_astc_destroy(from.astc);
    dp_free(host, from.inflated);
    dp_free(host, from.decoded);
    return status;
}
