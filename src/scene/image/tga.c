/* TGA: grey, true colour or a palette, plain or in runs, from any corner. */
#include "base/bytes.h"
#include "base/memory.h"
#include "scene/image/decoder.h"

#include <string.h>

#define HEADER_BYTES 18
#define LONGEST_RUN 128

enum {
    KIND_PALETTE = 1,
    KIND_COLOUR = 2,
    KIND_GREY = 3
};

typedef struct tga_header {
    uint32_t id_bytes, has_palette, kind, first_entry, entry_count, entry_bits, width, height, bits;
    bool runs, from_right, from_top;
} tga_header;

/* A packet of the run-length code may go on into the next row. */
typedef struct tga_stream {
    dp_encoded rest;
    size_t pixel_size, packet_left;
    bool repeats;
} tga_stream;

static tga_header read_header(const uint8_t *bytes) {
    return (tga_header){.id_bytes = bytes[0],
                        .has_palette = bytes[1],
                        .kind = bytes[2] & ~8u,
                        .runs = bytes[2] & 8,
                        .first_entry = dp_load16(bytes + 3),
                        .entry_count = bytes[1] ? dp_load16(bytes + 5) : 0,
                        .entry_bits = bytes[7],
                        .width = dp_load16(bytes + 12),
                        .height = dp_load16(bytes + 14),
                        .bits = bytes[16],
                        .from_right = bytes[17] & 0x10,
                        .from_top = bytes[17] & 0x20};
}

static size_t pixels_offset(const tga_header *header) {
    return HEADER_BYTES + header->id_bytes + (size_t)header->entry_count * ((header->entry_bits + 7) / 8);
}

static bool recognise(dp_encoded file) {
    if (file.size < HEADER_BYTES)
        return false;
    const tga_header header = read_header(file.bytes);
    return header.has_palette <= 1 && header.kind >= KIND_PALETTE && header.kind <= KIND_GREY &&
           (header.bits == 15 || (header.bits % 8 == 0 && header.bits >= 8 && header.bits <= 32));
}

static dapple_status probe(dp_encoded file, dp_image_info *info, dapple_error *error) {
    const tga_header header = read_header(file.bytes);
    const uint32_t colour_bits = header.kind == KIND_PALETTE ? header.entry_bits : header.bits;
    const bool known = header.kind == KIND_GREY ? colour_bits == 8 || colour_bits == 16
                                                : colour_bits == 24 || colour_bits == 32;
    if (!known || (header.kind == KIND_PALETTE && (header.bits != 8 || !header.entry_count)))
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "the TGA image has a rare pixel format. Save it as 8-bit grey, or with 24 or 32 bits");
    DP_TRY(dp_image_check_size(header.width, header.height, error));
    const uint64_t least = (uint64_t)header.width * header.height * (header.bits / 8);
    if (pixels_offset(&header) + (header.runs ? least / LONGEST_RUN : least) > file.size)
        return DP_IMAGE_DAMAGED(error, "TGA", DP_CUT_SHORT);
    info->width = header.width;
    info->height = header.height;
    /* Many writers leave the header's count of alpha bits at 0, so readers go by the depth. */
    info->has_alpha = colour_bits % 16 == 0;
    return DAPPLE_OK;
}

static const uint8_t *take(tga_stream *stream, size_t size) {
    if (size > stream->rest.size)
        return NULL;
    stream->rest = (dp_encoded){stream->rest.bytes + size, stream->rest.size - size};
    return stream->rest.bytes - size;
}

static bool read_row(tga_stream *stream, size_t width, uint8_t *row) {
    const size_t size = stream->pixel_size;
    while (width) {
        if (!stream->packet_left) {
            const uint8_t *packet = take(stream, 1);
            if (!packet || stream->rest.size < size)
                return false;
            stream->packet_left = *packet % LONGEST_RUN + 1u;
            stream->repeats = *packet >= LONGEST_RUN;
        }
        const size_t count = DP_MIN(width, stream->packet_left);
        stream->packet_left -= count;
        const uint8_t *pixels = take(stream, !stream->repeats      ? count * size
                                             : stream->packet_left ? 0
                                                                   : size);
        if (!pixels)
            return false;
        /* A run doubles what it has so far. */
        size_t done = stream->repeats ? 1 : count;
        memcpy(row, pixels, done * size);
        for (; done < count; done *= 2)
            memcpy(row + done * size, row, DP_MIN(done, count - done) * size);
        row += count * size;
        width -= count;
    }
    return true;
}

static void mirror(uint8_t *row, size_t width, size_t size) {
    for (uint8_t *left = row, *right = row + (width - 1) * size; left < right; left += size, right -= size) {
        uint8_t kept[4];
        memcpy(kept, left, size);
        memcpy(left, right, size);
        memcpy(right, kept, size);
    }
}

static void read_palette(dp_encoded file, const tga_header *header, uint8_t palette[256][4]) {
    const uint8_t *entries = file.bytes + HEADER_BYTES + header->id_bytes;
    for (size_t i = 0; i < 256; i++) {
        uint8_t bgra[4] = {0, 0, 0, 255};
        if (i >= header->first_entry && i - header->first_entry < header->entry_count)
            memcpy(bgra, entries + (i - header->first_entry) * (header->entry_bits / 8),
                   header->entry_bits / 8);
        memcpy(palette[i], (uint8_t[4]){bgra[2], bgra[1], bgra[0], bgra[3]}, 4);
    }
}

static dapple_status decode(dp_encoded file, const dp_image_output *output, const dapple_host *host,
                            dapple_error *error) {
    const tga_header header = read_header(file.bytes);
    uint8_t palette[256][4];
    dp_pixel_layout layout = dp_packed_layout(DAPPLE_UNORM8, header.bits / 8);
    if (header.kind == KIND_PALETTE) {
        read_palette(file, &header, palette);
        layout.palette = palette[0];
    } else if (header.kind == KIND_COLOUR) {
        layout.offsets[DAPPLE_CHANNEL_RED] = 2;
        layout.offsets[DAPPLE_CHANNEL_BLUE] = 0;
    }
    uint8_t *row = dp_alloc(host, header.width, layout.size);
    if (!row)
        return DP_OUT_OF_MEMORY(error);
    /* A plain file reads as one endless packet. */
    tga_stream stream = {file, layout.size, header.runs ? 0 : SIZE_MAX, false};
    take(&stream, pixels_offset(&header));
    uint32_t y = 0;
    for (; y < header.height && read_row(&stream, header.width, row); y++) {
        if (header.from_right)
            mirror(row, header.width, layout.size);
        dp_store_row(output, &layout, row, header.from_top ? y : header.height - 1 - y);
    }
    dp_free(host, row);
    if (y < header.height)
        return DP_IMAGE_DAMAGED(error, "TGA", DP_CUT_SHORT);
    return DAPPLE_OK;
}

const dp_image_format dp_tga_format = {"TGA", recognise, NULL, probe, decode};
