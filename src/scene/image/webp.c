/* WebP through libwebp, which decodes only whole images. */
#include "base/memory.h"
#include "scene/image/decoder.h"

static bool recognise(dp_encoded file) {
    return dp_has_signature(file, 0, "RIFF") && dp_has_signature(file, 8, "WEBP");
}

#if DP_HAVE_WEBP
#include <webp/decode.h>

static dapple_status outcome(VP8StatusCode code, dapple_error *error) {
    if (code == VP8_STATUS_OK)
        return DAPPLE_OK;
    if (code == VP8_STATUS_OUT_OF_MEMORY)
        return DP_OUT_OF_MEMORY(error);
    const bool cut = code == VP8_STATUS_NOT_ENOUGH_DATA || code == VP8_STATUS_SUSPENDED;
    return DP_IMAGE_DAMAGED(error, "WebP", cut ? DP_CUT_SHORT : "its data cannot be decoded");
}

static dapple_status probe(dp_encoded file, dp_image_info *info, dapple_error *error) {
    WebPBitstreamFeatures features;
    DP_TRY(outcome(WebPGetFeatures(file.bytes, file.size, &features), error));
    if (features.has_animation)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED, "the WebP image is animated. Save one frame of it");
    info->width = (uint32_t)features.width;
    info->height = (uint32_t)features.height;
    info->has_alpha = features.has_alpha;
    return DAPPLE_OK;
}

static dapple_status decode(dp_encoded file, const dp_image_output *output, const dapple_host *host,
                            dapple_error *error) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED, "libwebp differs from the one built for. Rebuild");
    const size_t stride = (size_t)output->width * 4;
    uint8_t *rgba = output->rgba ? output->pixels : dp_alloc(host, output->height, stride);
    if (!rgba)
        return DP_OUT_OF_MEMORY(error);
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){rgba, (int)stride, stride * output->height};
    /* Alpha is stored apart from lossy colour, so the filters that smooth the colour can go. */
    config.options.bypass_filtering = !output->rgba && output->channel == DAPPLE_CHANNEL_ALPHA;
    config.options.no_fancy_upsampling = config.options.bypass_filtering;
    const dapple_status status = outcome(WebPDecode(file.bytes, file.size, &config), error);
    if (output->rgba)
        return status;
    const dp_pixel_layout layout = dp_packed_layout(DAPPLE_UNORM8, 4);
    for (uint32_t y = 0; y < output->height && status == DAPPLE_OK; y++)
        dp_store_row(output, &layout, rgba + y * stride, y);
    dp_free(host, rgba);
    return status;
}

const dp_image_format dp_webp_format = {"WebP", recognise, NULL, probe, decode};

#else

static dapple_status probe(dp_encoded file, dp_image_info *info, dapple_error *error) {
    (void)file, (void)info;
    return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                   "this build has no libwebp. Install it and build again, or decode the image to PNG and "
                   "name that as `alpha-image` in the config");
}

const dp_image_format dp_webp_format = {"WebP", recognise, NULL, probe, NULL};

#endif
