/* ASTC blocks, through astcenc, which is C++. */
#ifndef DP_IMAGE_ASTC_H
#define DP_IMAGE_ASTC_H

#include <dapple/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A GPU keeps either a half float or the top 8 bits of each 16-bit value, which is within 1/255 of it, and
 * so is our byte. */
#define DP_ASTC_TOLERANCE (2.0f / 255)

typedef struct astcenc_context dp_astc_decoder;

#if DP_HAVE_ASTC

/* NULL if memory ran out. */
dp_astc_decoder *dp_astc_create(uint32_t block_width, uint32_t block_height);
void dp_astc_destroy(dp_astc_decoder *decoder);

/* Decodes one row of blocks into `height` rows of `width` RGBA8 texels. `texels` has room for them as floats.
 * False if a block is invalid or HDR. */
bool dp_astc_decode(dp_astc_decoder *decoder, const uint8_t *blocks, size_t size, uint32_t width,
                    uint32_t height, void *texels);

#else

/* No format is ASTC in this build. */
#define dp_astc_create(width, height) NULL
#define dp_astc_destroy(decoder) (void)(decoder)
#define dp_astc_decode(decoder, blocks, size, width, height, texels) ((void)(blocks), (void)(size), false)

#endif

#ifdef __cplusplus
}
#endif
#endif
