#include "scene/image/astc.h"

#include <astcenc.h>

#include <algorithm>
#include <cmath>
#include <new>

dp_astc_decoder *dp_astc_create(uint32_t block_width, uint32_t block_height) {
    astcenc_config config;
    astcenc_context *context = nullptr;
    try {
        if (astcenc_config_init(ASTCENC_PRF_LDR, block_width, block_height, 1, ASTCENC_PRE_FASTEST,
                                ASTCENC_FLG_DECOMPRESS_ONLY, &config) == ASTCENC_SUCCESS)
            astcenc_context_alloc(&config, 1, &context);
    } catch (const std::bad_alloc &) {
        return nullptr;
    }
    return context;
}

void dp_astc_destroy(dp_astc_decoder *decoder) {
    astcenc_context_free(decoder);
}

bool dp_astc_decode(dp_astc_decoder *decoder, const uint8_t *blocks, size_t size, uint32_t width,
                    uint32_t height, void *texels) {
    astcenc_image image = {width, height, 1, ASTCENC_TYPE_F32, &texels};
    const astcenc_swizzle as_stored = {ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};
    if (astcenc_decompress_image(decoder, blocks, size, &image, &as_stored, 0) != ASTCENC_SUCCESS)
        return false;
    for (size_t i = 0; i < size_t{4} * width * height; i++) {
        const float value = static_cast<const float *>(texels)[i];
        if (std::isnan(value))
            return false;
        /* 0 and 255 have no tolerance, so only exact values may become those. */
        const int rounded = (static_cast<int>(value * 510) + 1) / 2;
        static_cast<uint8_t *>(texels)[i] =
            static_cast<uint8_t>(std::clamp(rounded, value > 0 ? 1 : 0, value < 1 ? 254 : 255));
    }
    return true;
}
