#include "scene/image/encoders.h"

#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>
#include <png.h>
#if DP_HAVE_WEBP
#include <webp/encode.h>
#endif

/* The palette is these functions of the index. Only its first half has alphas in the file. */
static uint8_t palette_value(uint32_t index, uint32_t channel) {
    return (uint8_t)(index * (37 + 2 * channel) + channel);
}

static void set_palette(png_structp png, png_infop header, png_format format) {
    png_color colours[256];
    png_byte alphas[256];
    for (uint32_t i = 0; i < 256; i++) {
        colours[i] = (png_color){palette_value(i, 0), palette_value(i, 1), palette_value(i, 2)};
        alphas[i] = palette_value(i, 3);
    }
    png_set_PLTE(png, header, colours, 1 << format.bits);
    if (format.keyed)
        png_set_tRNS(png, header, alphas, 1 << (format.bits - 1), NULL);
}

static void interpret(png_format format, const uint32_t samples[4], size_t channels, float rgba[4]) {
    const float top = (float)((1 << format.bits) - 1);
    if (format.colour_type == PNG_COLOR_TYPE_PALETTE) {
        for (uint32_t c = 0; c < 4; c++)
            rgba[c] = (float)palette_value(samples[0], c) / 255;
        if (!format.keyed || samples[0] >= 1u << (format.bits - 1))
            rgba[3] = 1;
        return;
    }
    bool is_key = format.keyed;
    for (size_t c = 0; c < 3; c++) {
        rgba[c] = (float)samples[channels > 2 ? c : 0] / top;
        is_key &= samples[channels > 2 ? c : 0] == 1;
    }
    rgba[3] = channels % 2 ? (float)!is_key : (float)samples[channels - 1] / top;
}

/* A byte a sample, or two with the high one first. Half the samples are the key's. */
static void random_row(png_format format, size_t channels, size_t width, uint64_t *seed, uint8_t *row,
                       float *rgba) {
    for (size_t x = 0; x < width; x++) {
        uint32_t samples[4] = {0};
        for (size_t c = 0; c < channels; c++) {
            samples[c] = random_below(seed, 2) ? 1 : random_below(seed, 1u << format.bits);
            if (format.bits == 16)
                *row++ = (uint8_t)(samples[c] >> 8);
            *row++ = (uint8_t)samples[c];
        }
        interpret(format, samples, channels, rgba + 4 * x);
    }
}

image_file random_png(png_format format, uint32_t width, uint32_t height, float *rgba) {
    char *bytes;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop header = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_IHDR(png, header, width, height, format.bits, format.colour_type, format.interlaced, 0, 0);
    png_set_gAMA(png, header, 0.3);
    if (format.colour_type == PNG_COLOR_TYPE_PALETTE)
        set_palette(png, header, format);
    else if (format.keyed)
        png_set_tRNS(png, header, NULL, 0, &(png_color_16){0, 1, 1, 1, 1});
    png_write_info(png, header);
    png_set_packing(png);

    uint64_t seed = width;
    png_bytep *rows = keep_until_exit(calloc(height, sizeof *rows));
    for (size_t y = 0; y < height; y++) {
        rows[y] = keep_until_exit(calloc(width, 8));
        random_row(format, png_get_channels(png, header), width, &seed, rows[y], rgba + 4 * y * width);
    }
    png_write_image(png, rows);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &header);
    fclose(stream);
    return (image_file){keep_until_exit(bytes), size};
}

image_file make_jpeg(uint32_t channels, bool progressive, uint32_t width, uint32_t height,
                     const uint8_t *pixels) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = width;
    jpeg.image_height = height;
    jpeg.input_components = (int)channels;
    jpeg.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
    if (progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (size_t y = 0; y < height; y++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)pixels + y * width * channels}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return (image_file){keep_until_exit(bytes), size};
}

#if DP_HAVE_WEBP
image_file make_webp(bool lossless, uint32_t width, uint32_t height, const uint8_t *rgba) {
    uint8_t *bytes = NULL;
    const int w = (int)width, h = (int)height;
    const size_t size = lossless ? WebPEncodeLosslessRGBA(rgba, w, h, 4 * w, &bytes)
                                 : WebPEncodeRGBA(rgba, w, h, 4 * w, 75, &bytes);
    return (image_file){keep_until_exit(bytes), size};
}
#endif
