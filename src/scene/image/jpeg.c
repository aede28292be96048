/* JPEG through libjpeg, a row at a time. It has no alpha, but serves as colour and as a separate map. */
#include "scene/image/decoder.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>
/* This one needs the one above. */
#include <jerror.h>

/* Each scan of a progressive file costs a pass over the image, however short it is. Real ones have ten. */
#define MAX_SCANS 100

typedef struct jpeg_reading {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    dapple_error *error;
    dapple_status status;
} jpeg_reading;

static void on_error(j_common_ptr jpeg) {
    jpeg_reading *reading = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY)
        reading->status = DP_OUT_OF_MEMORY(reading->error);
    else
        reading->status = DP_IMAGE_DAMAGED(reading->error, "JPEG", message);
    longjmp(reading->escape, 1);
}

/* After most warnings libjpeg makes up the pixels that it lacks. These few lose nothing. */
static void on_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL)
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg) {
    jpeg_reading *reading = jpeg->client_data;
    if (reading->jpeg.input_scan_number <= MAX_SCANS)
        return;
    reading->status = DP_FAIL(reading->error, DAPPLE_ERROR_LIMIT,
                              "the JPEG image is past the limit of %d scans. Export it again", MAX_SCANS);
    longjmp(reading->escape, 1);
}

static void read_rows(j_decompress_ptr jpeg, const dp_image_output *output) {
    jpeg_start_decompress(jpeg);
    const dp_pixel_layout layout = dp_packed_layout(DAPPLE_UNORM8, (uint32_t)jpeg->output_components);
    JSAMPARRAY row = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, output->width * layout.size, 1);
    for (uint32_t y = 0; y < output->height; y++) {
        jpeg_read_scanlines(jpeg, row, 1);
        dp_store_row(output, &layout, row[0], y);
    }
}

static dapple_status read_guarded(jpeg_reading *reading, dp_encoded file, const dp_image_output *output) {
    if (setjmp(reading->escape))
        return reading->status;
    j_decompress_ptr jpeg = &reading->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &reading->progress;
    jpeg_mem_src(jpeg, file.bytes, (unsigned long)file.size);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space != JCS_RGB && jpeg->out_color_space != JCS_GRAYSCALE)
        return DP_FAIL(reading->error, DAPPLE_ERROR_UNSUPPORTED,
                       "the JPEG image is neither RGB nor grey, but CMYK or the like. Save it as RGB");
    if (output)
        read_rows(jpeg, output);
    return DAPPLE_OK;
}

static dapple_status read_jpeg(dp_encoded file, dp_image_info *info, const dp_image_output *output,
                               dapple_error *error) {
    jpeg_reading reading = {.progress.progress_monitor = on_progress, .error = error};
    reading.jpeg.err = jpeg_std_error(&reading.errors);
    reading.jpeg.client_data = &reading;
    reading.errors.error_exit = on_error;
    reading.errors.emit_message = on_message;
    const dapple_status status = read_guarded(&reading, file, output);
    info->width = reading.jpeg.image_width;
    info->height = reading.jpeg.image_height;
    jpeg_destroy_decompress(&reading.jpeg);
    return status;
}

static bool recognise(dp_encoded file) {
    return dp_has_signature(file, 0, "\xff\xd8\xff");
}

static dapple_status probe(dp_encoded file, dp_image_info *info, dapple_error *error) {
    return read_jpeg(file, info, NULL, error);
}

static dapple_status decode(dp_encoded file, const dp_image_output *output, const dapple_host *host,
                            dapple_error *error) {
    (void)host;
    dp_image_info info;
    return read_jpeg(file, &info, output, error);
}

const dp_image_format dp_jpeg_format = {"JPEG", recognise, NULL, probe, decode};
