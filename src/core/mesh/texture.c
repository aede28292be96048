#include "core/mesh/texture.h"

#include "base/blocks.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "core/mesh/check.h"

#include <inttypes.h>

enum {
    BAND_BLOCKS = 1 << 13 /* about 0.1 ms of decoding, which is worth handing to a thread */
};

static bool has_blocks(const dapple_texture *texture) {
    return dp_block_bytes(dp_finest_mip(texture)->type) != 0;
}

bool dp_texture_is_slow_to_open(const dapple_texture *texture) {
    return texture->load || has_blocks(texture);
}

static uint32_t blocks_along(uint32_t texels) {
    return (texels + 3) / 4;
}

static dapple_status check_image(dapple_image *image, const dapple_image *declared, dapple_error *error) {
    const size_t block = dp_block_bytes(image->type), size = block ? block : dp_type_size(image->type);
    DP_REQUIRE(image->pixels, "pixels is NULL");
    DP_REQUIRE(image->width == declared->width && image->height == declared->height,
               "`load` changed the size; give the true size first");
    DP_REQUIRE(image->type == declared->type || !(block || dp_block_bytes(declared->type)),
               "`load` changed the type; a type of blocks sets the tolerance, so give it first");
    DP_REQUIRE(block || image->type == DAPPLE_UNORM8 || image->type == DAPPLE_UNORM16 ||
                   image->type == DAPPLE_FLOAT32,
               "type must be DAPPLE_UNORM8, DAPPLE_UNORM16, DAPPLE_FLOAT32 or a channel of BC blocks");
    if (!image->pixel_stride)
        image->pixel_stride = size;
    if (!image->row_stride)
        image->row_stride = (block ? blocks_along(image->width) : image->width) * image->pixel_stride;
    DP_REQUIRE(image->pixel_stride >= size && image->row_stride >= size,
               "a stride is smaller than one value or block of its type; strides are in bytes");
    return DAPPLE_OK;
}

typedef struct decoding {
    dapple_image blocks;
    uint8_t *texels;
} decoding;

static dapple_status decode_rows(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    (void)worker;
    (void)error;
    const decoding *job = context;
    const size_t across = blocks_along(job->blocks.width);
    for (size_t row = first; row < end; row++)
        dp_decode_blocks(job->blocks.type, (const uint8_t *)job->blocks.pixels + row * job->blocks.row_stride,
                         job->blocks.pixel_stride, across, job->texels + row * across * 16);
    return DAPPLE_OK;
}

static size_t decoded_bytes(const dapple_image *image) {
    return (size_t)blocks_along(image->width) * blocks_along(image->height) * 16;
}

/* Fills `mips` with images in one allocation, which starts at the first. */
static dapple_status decode_mips(const dapple_image *blocks, uint32_t count, const dapple_host *host,
                                 dp_workers *workers, dapple_image *mips, dapple_error *error) {
    size_t bytes = 0;
    for (uint32_t mip = 0; mip < count; mip++)
        bytes += decoded_bytes(&blocks[mip]);
    uint8_t *memory = dp_alloc(host, bytes, 1), *next = memory;
    dapple_status status = memory ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    for (uint32_t mip = 0; mip < count && status == DAPPLE_OK; mip++) {
        decoding job = {blocks[mip], next};
        const uint32_t across = blocks_along(job.blocks.width), down = blocks_along(job.blocks.height);
        mips[mip] =
            (dapple_image){next, job.blocks.width, job.blocks.height, DAPPLE_UNORM8, 1, (size_t)4 * across};
        next += decoded_bytes(&job.blocks);
        status = workers ? dp_parallel_ranges(workers, down, BAND_BLOCKS / across, decode_rows, &job, error)
                         : decode_rows(&job, 0, down, 0, error);
    }
    if (status != DAPPLE_OK)
        dp_free(host, memory);
    return status;
}

static void unload(const dapple_texture *texture, const dapple_image *mips) {
    if (texture->load && texture->unload)
        texture->unload(texture->user, mips);
}

static dapple_status load(const dapple_texture *texture, dapple_image *mips, dapple_error *error) {
    memcpy(mips, texture->mips, texture->mip_count * sizeof *mips);
    if (texture->load) {
        dapple_error failure = {.message = "the texture's `load` callback failed"};
        const dapple_status status = texture->load(texture->user, mips, &failure);
        if (status != DAPPLE_OK)
            return DP_FAIL(error, status, "%s", failure.message);
    }
    for (uint32_t mip = texture->first_resident_mip; mip < texture->mip_count; mip++) {
        const dapple_status status = check_image(&mips[mip], &texture->mips[mip], error);
        if (status != DAPPLE_OK) {
            dp_error_prefix(error, "texture->mips[%" PRIu32 "]", mip);
            unload(texture, mips);
            return status;
        }
    }
    return DAPPLE_OK;
}

dapple_status dp_texture_open(const dapple_texture *texture, const dapple_host *host, dp_workers *workers,
                              dapple_image mips[DAPPLE_MAX_MIPS], dapple_error *error) {
    DP_REQUIRE(texture && mips, "dapple_texture_open needs `texture` and `mips`");
    DP_TRY(dp_check_texture(texture, error));
    DP_TRY(load(texture, mips, error));
    if (!has_blocks(texture))
        return DAPPLE_OK;
    const uint32_t first = texture->first_resident_mip;
    dapple_image blocks[DAPPLE_MAX_MIPS];
    memcpy(blocks, mips, texture->mip_count * sizeof *mips);
    const dapple_status status =
        decode_mips(blocks + first, texture->mip_count - first, host, workers, mips + first, error);
    unload(texture, blocks);
    return status;
}

dapple_status dapple_texture_open(const dapple_texture *texture, const dapple_host *host,
                                  dapple_image mips[DAPPLE_MAX_MIPS], dapple_error *error) {
    return dp_texture_open(texture, host, NULL, mips, error);
}

void dapple_texture_close(const dapple_texture *texture, const dapple_host *host,
                          const dapple_image mips[DAPPLE_MAX_MIPS]) {
    if (has_blocks(texture))
        dp_free(host, (void *)mips[texture->first_resident_mip].pixels);
    else
        unload(texture, mips);
}
