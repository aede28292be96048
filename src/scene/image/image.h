/* Encoded images (PNG, JPEG, WebP, TGA, DDS, KTX2) to alpha planes or colours, and colours to PNG. The
 * format is told from the bytes. Errors do not name the file: callers put that in front. */
#ifndef DP_IMAGE_H
#define DP_IMAGE_H

#include <dapple/mips.h>
#include <dapple/settings.h>

typedef struct dp_image_info {
    uint32_t width, height;
    /* The mips that dp_image_decode() can give: those stored, or a full chain if only one is. */
    uint32_t mip_count;
    bool stored_mips;
    bool has_alpha;
    dapple_type type;   /* of its planes */
    float tolerance[4]; /* for dapple_texture.tolerance, by dapple_channel */
    /* For a Basis image, a bit for each dapple_transcode that this build can give. Else 0. */
    uint32_t transcodes;
    const char *format; /* "PNG", "DDS" and so on */
} dp_image_info;

/* Reads the header alone. A valid image that this build cannot decode gives DAPPLE_ERROR_UNSUPPORTED, with
 * the reason and the remedy. */
dapple_status dp_image_probe(const void *bytes, size_t size, dp_image_info *info, dapple_error *error);

/* Decodes one channel (not DAPPLE_CHANNEL_AUTO) of the first `mip_count` mips into packed planes. The alpha
 * of an image that has none is 1. Free them with dp_image_free(). A Basis image is first transcoded to
 * `target`, or to RGBA8 for DAPPLE_TRANSCODE_ALL. */
dapple_status dp_image_decode(const void *bytes, size_t size, dapple_transcode target, dapple_channel channel,
                              uint32_t mip_count, const dapple_host *host, dapple_image *mips,
                              dapple_error *error);
void dp_image_free(const dapple_image *mips, const dapple_host *host);

/* What transcoding adds to a Basis image's tolerance. */
float dp_transcode_tolerance(dapple_transcode target);

/* Packed 8-bit RGBA, top row first, colours as stored. */
typedef struct dp_rgba_image {
    uint8_t *pixels;
    uint32_t width, height;
} dp_rgba_image;

/* Decodes the largest mip. Free its pixels with dp_free(). */
dapple_status dp_image_decode_rgba(const void *bytes, size_t size, const dapple_host *host,
                                   dp_rgba_image *image, dapple_error *error);

/* Encodes packed 8-bit pixels of 1 to 4 channels: grey, grey and alpha, RGB or RGBA. Free the result with
 * dp_free(). */
dapple_status dp_png_encode(const uint8_t *pixels, uint32_t width, uint32_t height, uint32_t channels,
                            const dapple_host *host, uint8_t **png, size_t *png_size, dapple_error *error);

#endif
