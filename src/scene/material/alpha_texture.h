/* One channel of an image as a dapple_texture, which decodes it whenever the baker or the verifier loads it.
 * Any number of threads may do that at once. */
#ifndef DP_SCENE_ALPHA_TEXTURE_H
#define DP_SCENE_ALPHA_TEXTURE_H

#include "base/threads.h"
#include "scene/material/images.h"

/* What a scene's textures share. */
typedef struct dp_alpha_textures {
    const dapple_host *host;
    /* Optional. Called on the decoding thread with the texels of a texture that will not be kept. */
    dapple_status (*on_decode)(void *context, const dapple_texture *texture, const dapple_texture *decoded,
                               const dapple_host *host, dapple_error *error);
    void *context;
    dp_mutex mutex; /* guards what follows, and each texture's hash and kept texels */
    size_t bytes_to_keep;
} dp_alpha_textures;

void dp_alpha_textures_init(dp_alpha_textures *textures, const dapple_host *host, size_t bytes_to_keep);
void dp_alpha_textures_destroy(dp_alpha_textures *textures, const dp_images *images);

/* Of an image that has passed its probe, with a Basis one transcoded to `target`. Equal requests give the
 * same texture. */
dapple_texture *dp_alpha_texture(dp_gltf *gltf, dp_alpha_textures *textures, dp_scene_image *image,
                                 dapple_transcode target, dapple_channel channel, uint32_t mip_count,
                                 float extra_tolerance);

const dp_scene_image *dp_texture_image(const dapple_texture *texture);

#endif
