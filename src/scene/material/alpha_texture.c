#include "scene/material/alpha_texture.h"

#include "base/mesh_arrays.h"

#include <dapple/fingerprint.h>

struct dp_alpha_texture {
    dapple_texture texture;
    dapple_image mips[DAPPLE_MAX_MIPS]; /* their sizes */
    dapple_transcode target;
    dapple_channel channel;
    const dp_scene_image *image;
    dp_alpha_textures *shared;
    struct dp_alpha_texture *next; /* of the same image */

    uint64_t hash;
    dapple_image kept[DAPPLE_MAX_MIPS]; /* with no pixels unless they stay in memory */
};

void dp_alpha_textures_init(dp_alpha_textures *textures, const dapple_host *host, size_t bytes_to_keep) {
    *textures = (dp_alpha_textures){.host = host, .bytes_to_keep = bytes_to_keep};
    dp_mutex_init(&textures->mutex);
}

void dp_alpha_textures_destroy(dp_alpha_textures *textures, const dp_images *images) {
    for (size_t i = 0; i < images->count; i++)
        for (const struct dp_alpha_texture *alpha = images->items[i]->textures; alpha; alpha = alpha->next)
            if (alpha->kept->pixels && images->items[i]->number == i)
                dp_image_free(alpha->kept, textures->host);
    dp_mutex_destroy(&textures->mutex);
}

const dp_scene_image *dp_texture_image(const dapple_texture *texture) {
    return ((const struct dp_alpha_texture *)texture->user)->image;
}

static uint64_t known_hash(void *user) {
    struct dp_alpha_texture *alpha = user;
    dp_mutex_lock(&alpha->shared->mutex);
    const uint64_t hash = alpha->hash;
    dp_mutex_unlock(&alpha->shared->mutex);
    return hash;
}

/* Once kept, texels stay as they are, so they can be read without the lock. */
static const void *kept_pixels(struct dp_alpha_texture *alpha) {
    dp_mutex_lock(&alpha->shared->mutex);
    const void *pixels = alpha->kept->pixels;
    dp_mutex_unlock(&alpha->shared->mutex);
    return pixels;
}

/* Hashing now spares fingerprints a second decoding. It is a hash of the texels, not of the file, so a
 * bake stays fresh when the colours or the compression change. */
static dapple_status remember(struct dp_alpha_texture *alpha, const dapple_image *mips, dapple_error *error) {
    dp_alpha_textures *shared = alpha->shared;
    const dapple_texture decoded = {.mips = mips, .mip_count = alpha->texture.mip_count};
    const dapple_host one_thread = {.allocator = shared->host->allocator, .threads = 1};
    uint64_t hash = known_hash(alpha);
    if (!hash)
        DP_TRY(dapple_hash_texture(&decoded, &one_thread, &hash, error));
    size_t bytes = 0;
    for (uint32_t mip = 0; mip < decoded.mip_count; mip++)
        bytes += (size_t)mips[mip].width * mips[mip].height * dp_type_size(mips[mip].type);
    dp_mutex_lock(&shared->mutex);
    alpha->hash = hash;
    const bool keep = !alpha->kept->pixels && bytes <= shared->bytes_to_keep;
    if (keep) {
        shared->bytes_to_keep -= bytes;
        memcpy(alpha->kept, mips, decoded.mip_count * sizeof *mips);
    }
    dp_mutex_unlock(&shared->mutex);
    return !keep && shared->on_decode
               ? shared->on_decode(shared->context, &alpha->texture, &decoded, &one_thread, error)
               : DAPPLE_OK;
}

static dapple_status load_texture(void *user, dapple_image *mips, dapple_error *error) {
    struct dp_alpha_texture *alpha = user;
    const dapple_host *host = alpha->shared->host;
    if (kept_pixels(alpha)) {
        memcpy(mips, alpha->kept, alpha->texture.mip_count * sizeof *mips);
        return DAPPLE_OK;
    }
    dp_file file = {0};
    dp_bytes bytes;
    DP_TRY(dp_open_image(alpha->image, host, &file, &bytes, error));
    dapple_status status = dp_image_decode(bytes.data, bytes.size, alpha->target, alpha->channel,
                                           alpha->texture.mip_count, host, mips, error);
    dp_file_close(&file, host);
    if (status != DAPPLE_OK)
        dp_error_prefix(error, "%s", alpha->image->name);
    else if ((status = remember(alpha, mips, error)) != DAPPLE_OK)
        dp_image_free(mips, host);
    return status;
}

static void unload_texture(void *user, const dapple_image *mips) {
    struct dp_alpha_texture *alpha = user;
    if (mips->pixels != kept_pixels(alpha))
        dp_image_free(mips, alpha->shared->host);
}

dapple_texture *dp_alpha_texture(dp_gltf *gltf, dp_alpha_textures *textures, dp_scene_image *image,
                                 dapple_transcode target, dapple_channel channel, uint32_t mip_count,
                                 float extra_tolerance) {
    const float tolerance = image->info.tolerance[channel] + dp_transcode_tolerance(target) + extra_tolerance;
    struct dp_alpha_texture *alpha = image->textures;
    for (; alpha; alpha = alpha->next)
        if (alpha->target == target && alpha->channel == channel && alpha->texture.mip_count == mip_count &&
            alpha->texture.tolerance == tolerance)
            return &alpha->texture;
    alpha = dp_keep(gltf, 1, sizeof *alpha);
    if (!alpha)
        return NULL;
    *alpha = (struct dp_alpha_texture){.texture = {.mips = alpha->mips,
                                                   .mip_count = mip_count,
                                                   .tolerance = tolerance,
                                                   .load = load_texture,
                                                   .unload = unload_texture,
                                                   .user = alpha,
                                                   .known_hash = known_hash},
                                       .target = target,
                                       .channel = channel,
                                       .image = image,
                                       .shared = textures,
                                       .next = image->textures};
    for (uint32_t mip = 0; mip < mip_count; mip++)
        alpha->mips[mip] = (dapple_image){.width = dapple_mip_size(image->info.width, mip),
                                          .height = dapple_mip_size(image->info.height, mip),
                                          .type = image->info.type};
    image->textures = alpha;
    return &alpha->texture;
}
