#include "core/mesh/texture_hash.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "core/mesh/texture.h"

#include <dapple/fingerprint.h>

enum {
    RUN_TEXELS = 2048,
    BAND_TEXELS = 1 << 19
};

/* Runs are hashed with their place and then added, so they can be taken in any order. */
typedef struct image_job {
    const dapple_image *image;
    uint32_t band_rows;
    uint64_t sums[DAPPLE_MAX_THREADS];
} image_job;

static inline void gather_bytes(uint8_t *packed, const uint8_t *texels, size_t stride, size_t count) {
    for (size_t i = 0; i < count; i++)
        packed[i] = texels[i * stride];
}

/* The texels side by side and little-endian, in `buffer` unless they already are. */
static const uint8_t *pack_run(const dapple_image *image, const uint8_t *texels, size_t count,
                               uint8_t *buffer) {
    const size_t stride = image->pixel_stride;
    if (image->type == DAPPLE_UNORM8) {
        if (stride == 1)
            return texels;
        if (stride == 4) /* RGBA: a constant stride lets the loop be vectorised */
            gather_bytes(buffer, texels, 4, count);
        else
            gather_bytes(buffer, texels, stride, count);
    } else if (image->type == DAPPLE_UNORM16) {
        for (size_t i = 0; i < count; i++) {
            uint16_t texel;
            memcpy(&texel, texels + i * stride, sizeof texel);
            dp_store16(buffer + i * sizeof texel, texel);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            uint32_t texel;
            memcpy(&texel, texels + i * stride, sizeof texel);
            dp_store32(buffer + i * sizeof texel, texel);
        }
    }
    return buffer;
}

static uint64_t hash_rows(const dapple_image *image, size_t first, size_t end) {
    uint8_t buffer[RUN_TEXELS * 4];
    uint64_t sum = 0;
    for (size_t y = first; y < end; y++)
        for (size_t x = 0; x < image->width; x += RUN_TEXELS) {
            const size_t count = DP_MIN(image->width - x, RUN_TEXELS);
            const uint8_t *texels =
                (const uint8_t *)image->pixels + y * image->row_stride + x * image->pixel_stride;
            const uint8_t *packed = pack_run(image, texels, count, buffer);
            sum +=
                dp_hash_append((uint64_t)y << 32 | x, XXH3_64bits(packed, count * dp_type_size(image->type)));
        }
    return sum;
}

static dapple_status hash_band(void *context, size_t band, uint32_t worker, dapple_error *error) {
    (void)error;
    image_job *job = context;
    const size_t first = band * job->band_rows;
    job->sums[worker] += hash_rows(job->image, first, DP_MIN(first + job->band_rows, job->image->height));
    return DAPPLE_OK;
}

static dapple_status hash_image(const dapple_image *image, dp_workers *workers, uint64_t *sum,
                                dapple_error *error) {
    if (!workers) {
        *sum = hash_rows(image, 0, image->height);
        return DAPPLE_OK;
    }
    image_job job = {.image = image, .band_rows = BAND_TEXELS / image->width};
    DP_TRY(dp_parallel_for(workers, (image->height - 1) / job.band_rows + 1, hash_band, &job, error));
    *sum = 0;
    for (uint32_t worker = 0; worker < workers->count; worker++)
        *sum += job.sums[worker];
    return DAPPLE_OK;
}

dapple_status dp_hash_texture(const dapple_texture *texture, const dapple_host *host, dp_workers *workers,
                              uint64_t *hash, dapple_error *error) {
    dapple_image mips[DAPPLE_MAX_MIPS];
    DP_TRY(dp_texture_open(texture, host, workers, mips, error));
    dapple_status status = DAPPLE_OK;
    uint64_t whole = 0;
    for (uint32_t mip = texture->first_resident_mip; mip < texture->mip_count && status == DAPPLE_OK; mip++) {
        const dapple_image *image = &mips[mip];
        uint64_t texels = 0;
        status = hash_image(image, workers, &texels, error);
        whole = dp_hash_append(whole, (uint64_t)image->width << 32 | image->height);
        whole = dp_hash_append(dp_hash_append(whole, image->type), texels);
    }
    dapple_texture_close(texture, host, mips);
    *hash = whole ? whole : 1;
    return status;
}

dapple_status dapple_hash_texture(const dapple_texture *texture, const dapple_host *host, uint64_t *hash,
                                  dapple_error *error) {
    if (!texture || !hash)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_hash_texture needs `texture` and `hash`");
    dp_workers workers;
    dp_workers_init(&workers, host);
    const dapple_status status = dp_hash_texture(texture, host, &workers, hash, error);
    dp_workers_destroy(&workers);
    return status;
}
