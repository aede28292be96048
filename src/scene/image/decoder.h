/* What each image format provides. */
#ifndef DP_DECODER_H
#define DP_DECODER_H

#include "base/error.h"
#include "scene/image/image.h"
#include "scene/image/pixels.h"

#include <string.h>

typedef struct dp_encoded {
    const uint8_t *bytes;
    size_t size;
} dp_encoded;

typedef struct dp_surface dp_surface;

typedef struct dp_decoder {
    const char *name;
    bool (*recognise)(dp_encoded file);
    /* A format that wraps a GPU's texels has this alone, and the others the two below. */
    dapple_status (*unwrap)(dp_encoded file, dp_surface *surface, dapple_error *error);
    /* Fills in the size, has_alpha, and whatever else differs from one exact 8-bit mip. */
    dapple_status (*probe)(dp_encoded file, dp_image_info *info, dapple_error *error);
    /* Draws a file that `probe` accepted. */
    dapple_status (*draw)(dp_encoded file, const dp_canvas *canvas, const dapple_host *host,
                          dapple_error *error);
} dp_decoder;

extern const dp_decoder dp_png_decoder, dp_jpeg_decoder, dp_webp_decoder, dp_tga_decoder, dp_dds_decoder,
    dp_ktx2_decoder;

static inline bool dp_has_signature(dp_encoded file, size_t at, const char *signature) {
    return file.size >= at + strlen(signature) && memcmp(file.bytes + at, signature, strlen(signature)) == 0;
}

/* For a probe to call before it computes with a size. */
dapple_status dp_image_check_size(uint32_t width, uint32_t height, dapple_error *error);

#define DP_DECODE_ELSEWHERE                                                                               \
    "Decode the texture to PNG with the transcoder or tool that your engine uses, and name that file as " \
    "`alpha-image` in the config"

#define DP_CUT_SHORT "the file ends too soon"
#define DP_IMAGE_DAMAGED(error, name, fault) \
    DP_FAIL(error, DAPPLE_ERROR_DATA, "damaged %s image: %s. Copy or export it again", name, fault)

#endif
