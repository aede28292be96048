/* What each image format provides. */
#ifndef DP_DECODER_H
#define DP_DECODER_H

#include "base/error.h"
#include "scene/image/image.h"
#include "scene/image/pixels.h"

#include <inttypes.h>
#include <string.h>

typedef struct dp_encoded {
    const uint8_t *bytes;
    size_t size;
} dp_encoded;

typedef struct dp_gpu_image dp_gpu_image;

typedef struct dp_image_format {
    const char *name;
    bool (*recognise)(dp_encoded file);
    /* A format that wraps a GPU's texels has this alone, and the others the two below. */
    dapple_status (*unwrap)(dp_encoded file, dp_gpu_image *gpu_image, dapple_error *error);
    /* Fills in the size, has_alpha, and whatever else differs from one exact 8-bit mip. */
    dapple_status (*probe)(dp_encoded file, dp_image_info *info, dapple_error *error);
    /* Decodes a file that `probe` accepted. */
    dapple_status (*decode)(dp_encoded file, const dp_image_output *output, const dapple_host *host,
                            dapple_error *error);
} dp_image_format;

extern const dp_image_format dp_png_format, dp_jpeg_format, dp_webp_format, dp_tga_format, dp_dds_format,
    dp_ktx2_format;

static inline bool dp_has_signature(dp_encoded file, size_t at, const char *signature) {
    return file.size >= at + strlen(signature) && memcmp(file.bytes + at, signature, strlen(signature)) == 0;
}

/* For a probe to call before it computes with a size. */
static inline dapple_status dp_image_check_size(uint32_t width, uint32_t height, dapple_error *error) {
    if (!width || !height)
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "the image has a width or height of 0. Export it again");
    if (width > DAPPLE_MAX_IMAGE_SIZE || height > DAPPLE_MAX_IMAGE_SIZE)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "the image is %" PRIu32 "x%" PRIu32 ", past the limit of %d texels a side. Scale it "
                       "down or split it",
                       width, height, DAPPLE_MAX_IMAGE_SIZE);
    return DAPPLE_OK;
}

#define DP_DECODE_ELSEWHERE                                                                               \
    "Decode the texture to PNG with the transcoder or tool that your engine uses, and name that file as " \
    "`alpha-image` in the config"

#define DP_BUILD_LACKS(library)                                                  \
    "this build of Dapple has no " library " to decode it. " DP_DECODE_ELSEWHERE \
    ", or build Dapple with " library

#define DP_CUT_SHORT "the file ends too soon"
#define DP_IMAGE_DAMAGED(error, name, fault) \
    DP_FAIL(error, DAPPLE_ERROR_DATA, "damaged %s image: %s. Copy or export it again", name, fault)

#endif
