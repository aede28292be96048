/* Drawing a picture band by band, and what can be read from one. */
#include "render/accel.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

/* Enough rays to fill a large GPU, and few enough for its watchdog and for a prompt Ctrl-C. */
#define BAND_PIXELS (1u << 22)
#define BAND_RAYS (1u << 25)

static void keep_band(dp_picture *picture, const Frame *frame, const Pixel *pixels) {
    const size_t first = (size_t)frame->first_row * frame->width;
    for (size_t i = 0; i < (size_t)frame->row_count * frame->width; i++) {
        for (size_t channel = 0; channel < 3; channel++)
            picture->rgb[3 * (first + i) + channel] = (uint8_t)(pixels[i].color >> 8 * channel);
        picture->pixel_tests[first + i] = pixels[i].alpha_tests;
        picture->pixel_hits[first + i] = pixels[i].hits;
        picture->rays += pixels[i].rays;
        picture->candidates += pixels[i].candidates;
        picture->alpha_tests += pixels[i].alpha_tests;
    }
}

static dapple_status draw_bands(dp_accel *accel, Frame *frame, uint32_t band_rows, Pixel *pixels,
                                dp_picture *picture, dapple_error *error) {
    const dapple_host *host = &accel->renderer->host;
    for (frame->first_row = 0; frame->first_row < frame->height; frame->first_row += band_rows) {
        if (host->cancel && host->cancel(host->user))
            return DP_FAIL(error, DAPPLE_ERROR_CANCELLED, "cancelled");
        frame->row_count = DP_MIN(band_rows, frame->height - frame->first_row);
        DP_TRY(accel->renderer->calls->draw(accel, frame, pixels, &picture->seconds, error));
        keep_band(picture, frame, pixels);
        if (host->progress)
            host->progress(host->user, (float)(frame->first_row + frame->row_count) / (float)frame->height);
    }
    return DAPPLE_OK;
}

dapple_status dp_accel_draw(dp_accel *accel, const dp_draw_options *options, dp_picture *picture,
                            dapple_error *error) {
    const dapple_host *host = &accel->renderer->host;
    Frame frame;
    *picture = (dp_picture){0};
    DP_TRY(dp_describe_frame(accel, options, &frame, error));
    const size_t count = (size_t)frame.width * frame.height;
    const uint32_t band_pixels =
        DP_MIN(BAND_PIXELS, BAND_RAYS / (frame.samples * (3 + frame.occlusion_rays)));
    const uint32_t band_rows = DP_MIN(frame.height, DP_MAX(band_pixels / frame.width, 1));
    *picture = (dp_picture){.width = frame.width,
                            .height = frame.height,
                            .samples = frame.samples,
                            .rgb = dp_alloc(host, count, 3),
                            .pixel_tests = dp_alloc(host, count, sizeof(uint32_t)),
                            .pixel_hits = dp_alloc(host, count, sizeof(uint32_t)),
                            .host = dp_memory_host(host)};
    Pixel *pixels = dp_alloc(host, (size_t)band_rows * frame.width, sizeof *pixels);
    dapple_status status = DAPPLE_ERROR_MEMORY;
    if (picture->rgb && picture->pixel_tests && picture->pixel_hits && pixels)
        status = draw_bands(accel, &frame, band_rows, pixels, picture, error);
    else
        dp_error_set(error, status, "out of memory; try a smaller picture");
    dp_free(host, pixels);
    if (status != DAPPLE_OK)
        dp_picture_free(picture);
    return status;
}

void dp_picture_free(dp_picture *picture) {
    dp_free(&picture->host, picture->rgb);
    dp_free(&picture->host, picture->pixel_tests);
    dp_free(&picture->host, picture->pixel_hits);
    *picture = (dp_picture){0};
}

void dp_picture_paint_heat(dp_picture *picture) {
    static const vec3 ramp[] = {{0, 0, 0}, {84, 24, 132}, {200, 44, 72}, {250, 144, 24}, {255, 250, 190}};
    const size_t steps = DP_COUNT(ramp) - 1;
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++) {
        const float tests = (float)picture->pixel_tests[i] / (float)picture->samples;
        const float heat = min(log2f(1 + tests) / log2f(1 + DP_HOTTEST), 1) * (float)steps;
        const size_t step = DP_MIN((size_t)heat, steps - 1);
        const vec3 color = ramp[step] + (ramp[step + 1] - ramp[step]) * (heat - (float)step);
        for (size_t channel = 0; channel < 3; channel++)
            picture->rgb[3 * i + channel] = (uint8_t)color[channel];
    }
}

uint64_t dp_picture_difference(const dp_picture *a, const dp_picture *b, uint8_t *mask) {
    uint64_t count = 0;
    for (size_t i = 0; i < (size_t)a->width * a->height; i++) {
        const bool differs =
            a->pixel_hits[i] != b->pixel_hits[i] || memcmp(a->rgb + 3 * i, b->rgb + 3 * i, 3) != 0;
        count += differs;
        if (mask)
            mask[i] = differs ? 255 : 0;
    }
    return count;
}
