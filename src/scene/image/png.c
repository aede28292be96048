/* PNG through libpng, a row at a time. */
#include "base/memory.h"
#include "scene/image/decoder.h"

#include <png.h>
#include <string.h>

#define MOST_DEFLATE_RATIO 1032

typedef struct png_reading {
    dp_encoded rest;
    const dapple_host *host;
    dapple_error *error;
    bool out_of_memory, faulty_trns;
    png_structp png;
    png_infop header;
    uint8_t *row;
} png_reading;

static void take_bytes(png_structp png, png_bytep to, size_t size) {
    png_reading *reading = png_get_io_ptr(png);
    if (size > reading->rest.size)
        png_error(png, DP_CUT_SHORT);
    memcpy(to, reading->rest.bytes, size);
    reading->rest.bytes += size;
    reading->rest.size -= size;
}

static void on_error(png_structp png, png_const_charp message) {
    const png_reading *reading = png_get_error_ptr(png);
    (void)DP_IMAGE_DAMAGED(reading->error, "PNG", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    png_reading *reading = png_get_error_ptr(png);
    reading->faulty_trns |= strncmp(message, "tRNS", 4) == 0;
}

static png_voidp allocate(png_structp png, png_alloc_size_t size) {
    png_reading *reading = png_get_mem_ptr(png);
    void *memory = dp_alloc(reading->host, size, 1);
    reading->out_of_memory |= !memory;
    return memory;
}

static void release(png_structp png, png_voidp memory) {
    dp_free(((const png_reading *)png_get_mem_ptr(png))->host, memory);
}

static dapple_status read_header(png_reading *reading, dp_image_info *info) {
    png_structp png = reading->png;
    png_set_read_fn(png, reading, take_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Text, gamma and profiles do not touch alpha, and glTF ignores them for colour. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_chunk_malloc_max(png, 0);
    png_read_info(png, reading->header);

    info->width = png_get_image_width(png, reading->header);
    info->height = png_get_image_height(png, reading->header);
    DP_TRY(dp_image_check_size(info->width, info->height, reading->error));
    if ((uint64_t)png_get_rowbytes(png, reading->header) * info->height / MOST_DEFLATE_RATIO >
        reading->rest.size)
        png_error(png, DP_CUT_SHORT);
    info->has_alpha = png_get_color_type(png, reading->header) & PNG_COLOR_MASK_ALPHA ||
                      png_get_valid(png, reading->header, PNG_INFO_tRNS);
    /* libpng drops such a chunk with a warning, which would turn a cut-out opaque. */
    if (reading->faulty_trns && !info->has_alpha)
        png_error(png, "its transparency (the tRNS chunk) cannot be read");
    if (png_get_bit_depth(png, reading->header) == 16) {
        info->type = DAPPLE_UNORM16;
        /* Most engines keep only 8 of the bits. */
        for (size_t channel = 0; channel < 4; channel++)
            info->tolerance[channel] = 1.0f / 255;
    }
    return DAPPLE_OK;
}

/* Indices stay as they are: expanding them to RGBA would take longer than inflating them. */
static dp_pixel_layout palette_layout(const png_reading *reading, uint8_t palette[256][4]) {
    png_colorp colours = NULL;
    png_bytep alphas = NULL;
    int colour_count = 0, alpha_count = 0;
    png_get_PLTE(reading->png, reading->header, &colours, &colour_count);
    png_get_tRNS(reading->png, reading->header, &alphas, &alpha_count, NULL);
    for (int i = 0; i < 256; i++) {
        const png_color colour = i < colour_count ? colours[i] : (png_color){0};
        const uint8_t entry[4] = {colour.red, colour.green, colour.blue, i < alpha_count ? alphas[i] : 255};
        memcpy(palette[i], entry, sizeof entry);
    }
    png_set_packing(reading->png);
    png_set_check_for_invalid_index(reading->png, 0);
    png_read_update_info(reading->png, reading->header);
    return (dp_pixel_layout){.type = DAPPLE_UNORM8, .size = 1, .palette = palette[0]};
}

static dp_pixel_layout direct_layout(const png_reading *reading, dapple_type type) {
    png_set_expand(reading->png);
    png_set_swap(reading->png);
    png_read_update_info(reading->png, reading->header);
    return dp_packed_layout(type, png_get_channels(reading->png, reading->header));
}

static void read_pass(const png_reading *reading, const dp_pixel_layout *layout,
                      const dp_image_output *output, int x, int x_step, int first_y, int y_step) {
    if ((uint32_t)x >= output->width)
        return;
    for (uint32_t y = (uint32_t)first_y; y < output->height; y += (uint32_t)y_step) {
        png_read_row(reading->png, reading->row, NULL);
        dp_store_pixels(output, layout, reading->row, (uint32_t)x, (uint32_t)x_step, y);
    }
}

static void read_rows(png_reading *reading, dapple_type type, const dp_image_output *output) {
    uint8_t palette[256][4];
    const bool indexed = png_get_color_type(reading->png, reading->header) == PNG_COLOR_TYPE_PALETTE;
    const dp_pixel_layout layout = indexed ? palette_layout(reading, palette) : direct_layout(reading, type);
    reading->row = png_malloc(reading->png, png_get_rowbytes(reading->png, reading->header));
    /* The chunks' CRCs already cover the same data. */
    png_set_option(reading->png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
    if (png_get_interlace_type(reading->png, reading->header) == PNG_INTERLACE_NONE) {
        read_pass(reading, &layout, output, 0, 1, 0, 1);
        return;
    }
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
        read_pass(reading, &layout, output, PNG_PASS_START_COL(pass), PNG_PASS_COL_OFFSET(pass),
                  PNG_PASS_START_ROW(pass), PNG_PASS_ROW_OFFSET(pass));
}

static dapple_status read_guarded(png_reading *reading, dp_image_info *info, const dp_image_output *output) {
    if (setjmp(png_jmpbuf(reading->png)))
        return DAPPLE_ERROR_DATA;
    DP_TRY(read_header(reading, info));
    if (output)
        read_rows(reading, info->type, output);
    return DAPPLE_OK;
}

static dapple_status read_png(dp_encoded file, dp_image_info *info, const dp_image_output *output,
                              const dapple_host *host, dapple_error *error) {
    png_reading reading = {.rest = file, .host = host, .error = error};
    reading.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &reading, on_error, on_warning, &reading,
                                           allocate, release);
    reading.header = png_create_info_struct(reading.png);
    const dapple_status status = reading.header ? read_guarded(&reading, info, output) : DAPPLE_ERROR_MEMORY;
    dp_free(host, reading.row);
    png_destroy_read_struct(&reading.png, &reading.header, NULL);
    /* libpng goes on after some failed allocations, without the chunk that needed them. */
    if (reading.out_of_memory || status == DAPPLE_ERROR_MEMORY)
        return DP_OUT_OF_MEMORY(error);
    return status;
}

static bool recognise(dp_encoded file) {
    return dp_has_signature(file, 0, "\x89PNG");
}

static dapple_status probe(dp_encoded file, dp_image_info *info, dapple_error *error) {
    return read_png(file, info, NULL, NULL, error);
}

static dapple_status decode(dp_encoded file, const dp_image_output *output, const dapple_host *host,
                            dapple_error *error) {
    dp_image_info info = {.type = DAPPLE_UNORM8};
    return read_png(file, &info, output, host, error);
}

const dp_image_format dp_png_format = {"PNG", recognise, NULL, probe, decode};

dapple_status dp_png_encode(const uint8_t *pixels, uint32_t width, uint32_t height, uint32_t channels,
                            const dapple_host *host, uint8_t **png, size_t *png_size, dapple_error *error) {
    static const png_uint_32 formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB, PNG_FORMAT_RGBA};
    if (channels < 1 || channels > DP_COUNT(formats))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "a PNG has 1 to 4 channels");
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = width,
                       .height = height,
                       .format = formats[channels - 1],
                       .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *memory = dp_alloc(host, size, 1);
    if (!memory)
        return DP_OUT_OF_MEMORY(error);
    if (!png_image_write_to_memory(&image, memory, &size, 0, pixels, 0, NULL)) {
        dp_free(host, memory);
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT, "cannot encode the PNG: %s", image.message);
    }
    *png = memory;
    *png_size = size;
    return DAPPLE_OK;
}
