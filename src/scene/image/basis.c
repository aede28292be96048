#include "scene/image/basis.h"

#include "base/threads.h"

#include <ktx.h>

static const struct {
    ktx_transcode_fmt_e ktx;
    uint32_t vk_format;
} targets[] = {[DAPPLE_TRANSCODE_ALL] = {KTX_TTF_RGBA32, DP_VK_FORMAT_RGBA8},
               [DAPPLE_TRANSCODE_RGBA8] = {KTX_TTF_RGBA32, DP_VK_FORMAT_RGBA8},
               [DAPPLE_TRANSCODE_BC3] = {KTX_TTF_BC3_RGBA, DP_VK_FORMAT_BC3},
               [DAPPLE_TRANSCODE_BC7] = {KTX_TTF_BC7_RGBA, DP_VK_FORMAT_BC7},
               [DAPPLE_TRANSCODE_ASTC] = {KTX_TTF_ASTC_4x4_RGBA, DP_VK_FORMAT_FIRST_ASTC}};

static dapple_status set_format(dp_gpu_image *image, dapple_transcode target, dapple_error *error) {
    /* Every target decodes to RGBA8, so one layout serves all. */
    const dp_pixel_layout layout = image->format.layout;
    if (!dp_texel_format_from_vulkan(targets[target].vk_format, &image->format))
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "the settings transcode the image to ASTC, but " DP_BUILD_LACKS("astcenc"));
    image->format.layout = layout;
    return DAPPLE_OK;
}

/* libktx fills its tables during the first transcoding, with no lock of its own. */
static KTX_error_code transcode(ktxTexture2 *texture, ktx_transcode_fmt_e format) {
    static dp_mutex mutex = DP_MUTEX_INITIALIZER;
    static bool has_tables;
    dp_mutex_lock(&mutex);
    const bool first = !has_tables;
    if (!first)
        dp_mutex_unlock(&mutex);
    const KTX_error_code result = ktxTexture2_TranscodeBasis(texture, format, 0);
    if (first) {
        has_tables = result == KTX_SUCCESS;
        dp_mutex_unlock(&mutex);
    }
    return result;
}

dapple_status dp_basis_transcode(dp_encoded file, dapple_transcode target, dp_gpu_image *image, void **memory,
                                 dapple_error *error) {
    DP_TRY(set_format(image, target, error));
    ktxTexture2 *texture = NULL;
    KTX_error_code result =
        ktxTexture2_CreateFromMemory(file.bytes, file.size, KTX_TEXTURE_CREATE_NO_FLAGS, &texture);
    *memory = texture;
    if (result == KTX_SUCCESS)
        result = transcode(texture, targets[target].ktx);
    if (result == KTX_OUT_OF_MEMORY)
        return DP_OUT_OF_MEMORY(error);
    if (result != KTX_SUCCESS)
        return DP_IMAGE_DAMAGED(error, "KTX2", "libktx cannot transcode its Basis data");
    for (uint32_t mip = 0; mip < image->mip_count; mip++) {
        ktx_size_t offset = 0;
        const uint64_t size = dp_gpu_image_mip_bytes(image, mip);
        if (ktxTexture_GetImageOffset(ktxTexture(texture), mip, 0, 0, &offset) != KTX_SUCCESS ||
            offset + size > texture->dataSize)
            return DP_IMAGE_DAMAGED(error, "KTX2", "its Basis data does not fit its size");
        image->mips[mip] = (dp_encoded){texture->pData + offset, (size_t)size};
    }
    image->zstd = false;
    return DAPPLE_OK;
}

void dp_basis_free(void *memory) {
    if (memory)
        ktxTexture_Destroy(ktxTexture(memory));
}
