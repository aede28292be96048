#include "scene/image/pixels.h"

#include "base/mesh_arrays.h"

#include <string.h>

/* One channel of a run of pixels, on its way from the decoder to the output. */
typedef struct channel_run {
    const uint8_t *from;
    uint8_t *to;
    size_t from_stride, to_stride, count;
} channel_run;

dp_pixel_layout dp_packed_layout(dapple_type type, uint32_t channels) {
    const int32_t size = (int32_t)dp_type_size(type);
    dp_pixel_layout layout = {.type = type, .size = (uint8_t)(channels * dp_type_size(type))};
    if (channels > 2) {
        layout.offsets[DAPPLE_CHANNEL_GREEN] = size;
        layout.offsets[DAPPLE_CHANNEL_BLUE] = (int32_t)(2 * size);
    }
    layout.offsets[DAPPLE_CHANNEL_ALPHA] = (int32_t)(channels % 2 ? DP_ONE : layout.size - size);
    return layout;
}

/* The compiler vectorises this where the sizes are constants. */
static inline void gather(uint8_t *restrict to, size_t to_stride, const uint8_t *restrict from,
                          size_t from_stride, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

static void copy_values(channel_run run, size_t size) {
    if (run.to_stride == size && run.from_stride == size)
        memcpy(run.to, run.from, run.count * size);
    else if (run.to_stride == 1 && run.from_stride == 4)
        gather(run.to, 1, run.from, 4, run.count, 1);
    else if (size == 1)
        gather(run.to, run.to_stride, run.from, run.from_stride, run.count, 1);
    else if (size == 2)
        gather(run.to, run.to_stride, run.from, run.from_stride, run.count, 2);
    else
        gather(run.to, run.to_stride, run.from, run.from_stride, run.count, 4);
}

static void fill_values(channel_run run, dapple_type type, bool one) {
    const float number = one ? 1.0f : 0.0f;
    const uint16_t unorm = one ? UINT16_MAX : 0;
    run.from = type == DAPPLE_FLOAT32 ? (const uint8_t *)&number : (const uint8_t *)&unorm;
    run.from_stride = 0;
    copy_values(run, dp_type_size(type));
}

static void convert_values(channel_run run, dapple_type from, dapple_type to) {
    for (size_t i = 0; i < run.count; i++) {
        const float value = dp_read_number(run.from + i * run.from_stride, from);
        if (to == DAPPLE_FLOAT32)
            memcpy(run.to + i * run.to_stride, &value, sizeof value);
        else
            run.to[i * run.to_stride] = value > 0 ? (value < 1 ? (uint8_t)lrintf(value * 255) : 255) : 0;
    }
}

static void store_channel(channel_run run, const dp_pixel_layout *layout, size_t channel, dapple_type type) {
    const int offset = layout->offsets[channel];
    if (layout->palette) {
        const uint8_t *values = layout->palette + channel;
        for (size_t i = 0; i < run.count; i++)
            run.to[i * run.to_stride] = values[(size_t)run.from[i] * 4];
    } else if (offset < 0) {
        fill_values(run, type, offset == DP_ONE);
    } else {
        run.from += offset;
        if (type == layout->type)
            copy_values(run, dp_type_size(type));
        else
            convert_values(run, layout->type, type);
    }
}

void dp_store_pixels(const dp_image_output *output, const dp_pixel_layout *layout, const uint8_t *pixels,
                     uint32_t x, uint32_t step, uint32_t y) {
    const size_t size = output->rgba ? 4 : dp_type_size(output->type);
    channel_run run = {.from = pixels,
                       .to = output->pixels + ((size_t)y * output->width + x) * size,
                       .from_stride = layout->size,
                       .to_stride = step * size,
                       .count = (output->width - x + step - 1) / step};
    static const int32_t rgba8[4] = {0, 1, 2, 3};
    if (!output->rgba) {
        store_channel(run, layout, output->channel, output->type);
    } else if (layout->palette) {
        for (size_t i = 0; i < run.count; i++)
            memcpy(run.to + i * run.to_stride, layout->palette + (size_t)pixels[i] * 4, 4);
    } else if (layout->size == 4 && memcmp(layout->offsets, rgba8, sizeof rgba8) == 0) {
        copy_values(run, 4);
    } else {
        for (size_t channel = 0; channel < 4; channel++, run.to++)
            store_channel(run, layout, channel, DAPPLE_UNORM8);
    }
}
