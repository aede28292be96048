#include "scene/image/containers.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

static image_file blank_file(size_t size) {
    return (image_file){keep_until_exit(calloc(size + 1, 1)), size};
}

image_file random_file(size_t size, uint64_t seed) {
    const image_file file = blank_file(size);
    for (size_t i = 0; i < size; i++)
        file.bytes[i] = (uint8_t)random_bits(&seed);
    return file;
}

void put_le(image_file file, size_t at, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        file.bytes[at + i] = (uint8_t)(value >> 8 * i);
}

static void put_words(image_file file, size_t at, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        put_le(file, at + 4 * i, words[i], 4);
}

static void append(image_file *file, const void *bytes, size_t size) {
    memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
}

size_t mip_offset(surface_shape shape, uint32_t mip) {
    size_t units = 0;
    for (size_t width = shape.width, height = shape.height; mip--;) {
        units += shape.blocks ? ((width + 3) / 4) * ((height + 3) / 4) : width * height;
        width = width > 1 ? width / 2 : 1;
        height = height > 1 ? height / 2 : 1;
    }
    return units * shape.unit_bytes;
}

image_file make_dds(dds_format format, surface_shape shape, const uint8_t *texels) {
    const size_t texel_bytes = mip_offset(shape, shape.mip_count);
    image_file file = blank_file(148 + texel_bytes);
    put_words(file, 0,
              (uint32_t[]){0x20534444, 124, 0x21007, shape.height, shape.width, 0, 0, shape.mip_count}, 8);
    put_words(file, 76, (uint32_t[]){32, format.flags ? format.flags : 4, 0, 8 * shape.unit_bytes}, 4);
    put_words(file, 92, format.masks, 4);
    if (!format.flags)
        memcpy(file.bytes + 84, format.dxgi ? "DX10" : format.four_cc, 4);
    if (format.dxgi)
        put_words(file, 128, (uint32_t[]){format.dxgi, 3, 0, 1, 0}, 5);
    file.size = format.dxgi ? 148 : 128;
    append(&file, texels, texel_bytes);
    return file;
}

image_file make_ktx2(uint32_t vk_format, bool zstd, const char *swizzle, surface_shape shape,
                     const uint8_t *texels) {
    const size_t room = 2048 + ZSTD_compressBound(mip_offset(shape, shape.mip_count));
    image_file file = blank_file(room);
    file.size = 0;
    append(&file, "\xabKTX 20\xbb\r\n\x1a\n", 12);
    put_words(file, 12,
              (uint32_t[]){vk_format, 1, shape.width, shape.height, 0, 0, 1, shape.mip_count, zstd ? 2 : 0},
              9);
    const size_t keys = file.size = 80 + 24 * (size_t)shape.mip_count;
    append(&file, "\x12\0\0\0KTXorientation\0rd\0\0", 24);
    if (swizzle) {
        append(&file, "\x10\0\0\0KTXswizzle", 15);
        append(&file, swizzle, 5);
    }
    put_words(file, 56, (uint32_t[]){(uint32_t)keys, (uint32_t)(file.size - keys)}, 2);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    for (uint32_t mip = shape.mip_count; mip--;) {
        const uint8_t *level = texels + mip_offset(shape, mip);
        const size_t start = file.size, size = mip_offset(shape, mip + 1) - mip_offset(shape, mip);
        if (zstd)
            file.size += ZSTD_compress2(context, file.bytes + start, room - start, level, size);
        else
            append(&file, level, size);
        put_le(file, 80 + 24 * (size_t)mip, start, 8);
        put_le(file, 88 + 24 * (size_t)mip, file.size - start, 8);
        put_le(file, 96 + 24 * (size_t)mip, size, 8);
    }
    ZSTD_freeCCtx(context);
    return file;
}

/* In the file's order of pixels and of channels. */
static uint8_t *tga_pixels(tga_format format, size_t width, size_t height, const uint8_t *pixels) {
    const size_t size = format.channels;
    uint8_t *stored = blank_file(width * height * size).bytes;
    for (size_t i = 0; i < width * height; i++) {
        const size_t x = format.from_right ? width - 1 - i % width : i % width;
        const size_t y = format.from_top ? i / width : height - 1 - i / width;
        for (size_t c = 0; c < size; c++)
            stored[i * size + c] = pixels[(y * width + x) * size + (size > 2 && c < 3 ? 2 - c : c)];
    }
    return stored;
}

/* Appends the palette, whose first entry is number 5, and turns the pixels into indices. */
static void append_palette(image_file *file, uint8_t *pixels, size_t count, size_t size) {
    const uint8_t *palette = file->bytes + file->size;
    size_t entries = 0;
    for (size_t i = 0; i < count; i++) {
        size_t entry = 0;
        while (entry < entries && memcmp(palette + entry * size, pixels + i * size, size) != 0)
            entry++;
        if (entry == entries) {
            append(file, pixels + i * size, size);
            entries++;
        }
        pixels[i] = (uint8_t)(entry + 5);
    }
    put_le(*file, 3, 5 | entries << 16 | (uint64_t)size * 8 << 32, 5);
}

static void append_runs(image_file *file, const uint8_t *pixels, size_t count, size_t size) {
    for (size_t at = 0, length; at < count; at += length) {
        const uint8_t *first = pixels + at * size;
        for (length = 1; length < 128 && at + length < count; length++)
            if (memcmp(first, first + length * size, size) != 0)
                break;
        const bool repeats = length > 1;
        if (!repeats)
            length = count - at < 3 ? count - at : 3;
        append(file, &(uint8_t){(uint8_t)(length - 1 + (repeats ? 128 : 0))}, 1);
        append(file, first, repeats ? size : length * size);
    }
}

image_file make_tga(tga_format format, uint32_t width, uint32_t height, const uint8_t *pixels) {
    const size_t count = (size_t)width * height, size = format.palette ? 1 : format.channels;
    const uint8_t kind = format.palette ? 1 : format.channels > 2 ? 2 : 3;
    uint8_t *stored = tga_pixels(format, width, height, pixels);
    image_file file = blank_file(2048 + 5 * count);
    memcpy(file.bytes, (uint8_t[]){2, format.palette, format.runs ? kind + 8 : kind}, 3);
    put_le(file, 12, width | height << 16 | (uint64_t)size * 8 << 32, 5);
    file.bytes[17] = (uint8_t)(format.from_right << 4 | format.from_top << 5);
    file.size = 18;
    append(&file, "id", 2);
    if (format.palette)
        append_palette(&file, stored, count, format.channels);
    if (format.runs)
        append_runs(&file, stored, count, size);
    else
        append(&file, stored, count * size);
    return file;
}
