/* Writing PNG, JPEG and WebP files through their own libraries. */
#ifndef TEST_ENCODERS_H
#define TEST_ENCODERS_H

#include "scene/image/containers.h"

typedef struct png_format {
    int colour_type, bits;
    bool interlaced;
    bool keyed; /* with tRNS: alphas for a palette, or else a colour that is transparent */
} png_format;

/* A PNG of random pixels. `rgba` gets what each means, as four numbers from 0 to 1. */
image_file random_png(png_format format, uint32_t width, uint32_t height, float *rgba);

/* From packed pixels of 1 channel, 3 (RGB) or 4 (CMYK), at the highest quality. */
image_file make_jpeg(uint32_t channels, bool progressive, uint32_t width, uint32_t height,
                     const uint8_t *pixels);

#if DP_HAVE_WEBP
image_file make_webp(bool lossless, uint32_t width, uint32_t height, const uint8_t *rgba);
#endif

#endif
