/* From the pixels that a decoder has in hand to what its caller wants: one channel, or 8-bit RGBA. Decoders
 * pass on a few rows at a time, so a large image is never held with all its channels. */
#ifndef DP_PIXELS_H
#define DP_PIXELS_H

#include <dapple/settings.h>

/* In place of an offset, for a channel that is not stored. */
enum {
    DP_ZERO = -1,
    DP_ONE = -2
};

typedef struct dp_pixel_layout {
    dapple_type type;
    uint8_t size;           /* bytes from one pixel to the next */
    int32_t offsets[4];     /* of red, green, blue and alpha, in bytes */
    const uint8_t *palette; /* if set, a pixel is a byte that picks one of 256 RGBA8 entries */
} dp_pixel_layout;

/* 1 to 4 channels side by side: grey, grey and alpha, RGB or RGBA. */
dp_pixel_layout dp_packed_layout(dapple_type type, uint32_t channels);

/* Planes have no halves. */
static inline dapple_type dp_plane_type(dapple_type stored) {
    return stored == DAPPLE_FLOAT16 ? DAPPLE_FLOAT32 : stored;
}

/* One mip being filled. */
typedef struct dp_image_output {
    uint8_t *pixels;
    uint32_t width, height;
    bool rgba;              /* 8-bit RGBA, else a plane */
    dapple_channel channel; /* of a plane */
    dapple_type type;       /* of a plane: dp_plane_type() of what is decoded */
} dp_image_output;

/* Stores pixels in row `y`, at `x` and then every `step` to the right edge. */
void dp_store_pixels(const dp_image_output *output, const dp_pixel_layout *layout, const uint8_t *pixels,
                     uint32_t x, uint32_t step, uint32_t y);

static inline void dp_store_row(const dp_image_output *output, const dp_pixel_layout *layout,
                                const uint8_t *pixels, uint32_t y) {
    dp_store_pixels(output, layout, pixels, 0, 1, y);
}

#endif
