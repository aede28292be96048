/* BC1 to BC5, as the Khronos Data Format Specification gives them. */
#include "base/blocks.h"

#include "base/bc7.h"
#include "base/bytes.h"
#include "base/memory.h"

#include <string.h>

/* `part` of `parts` of the way from a to b. A texture's tolerance does not cover 0 and 255, so a value that
 * is only near them must not round to them. */
static inline uint8_t between(uint32_t a, uint32_t b, uint32_t part, uint32_t parts) {
    const uint32_t value = (a * (parts - part) + b * part + parts / 2) / parts;
    return (uint8_t)(a == b ? a : DP_MIN(DP_MAX(value, 1), 254));
}

static uint32_t unpack_565(uint32_t colour, uint32_t channel) {
    if (channel == DP_CHANNEL_GREEN)
        return ((colour >> 5 & 63) * 255 + 31) / 63;
    return ((channel == DP_CHANNEL_RED ? colour >> 11 : colour & 31) * 255 + 15) / 31;
}

static void decode_colour(const uint8_t *block, uint32_t channel, bool may_punch, uint8_t texels[16]) {
    const uint32_t first = dp_load16(block), second = dp_load16(block + 2);
    const bool punched = may_punch && first <= second;
    uint8_t values[4] = {255, 255, 255, punched ? 0 : 255};
    if (channel != DP_CHANNEL_ALPHA) {
        const uint32_t a = unpack_565(first, channel), b = unpack_565(second, channel);
        values[0] = (uint8_t)a;
        values[1] = (uint8_t)b;
        values[2] = punched ? between(a, b, 1, 2) : between(a, b, 1, 3);
        values[3] = punched ? 0 : between(a, b, 2, 3);
    }
    const uint32_t indices = dp_load32(block + 4);
    for (uint32_t i = 0; i < 16; i++)
        texels[i] = values[indices >> 2 * i & 3];
}

static void decode_ramp(const uint8_t *block, uint8_t texels[16]) {
    const uint8_t a = block[0], b = block[1];
    uint8_t values[8] = {a, b, [6] = 0, [7] = 255};
    if (a > b) {
        for (uint32_t i = 1; i < 7; i++)
            values[i + 1] = between(a, b, i, 7);
    } else {
        for (uint32_t i = 1; i < 5; i++)
            values[i + 1] = between(a, b, i, 5);
    }
    const uint64_t indices = dp_load64(block) >> 16;
    for (uint32_t i = 0; i < 16; i++)
        texels[i] = values[indices >> 3 * i & 7];
}

static void decode_nibbles(const uint8_t *block, uint8_t texels[16]) {
    for (uint32_t i = 0; i < 16; i++)
        texels[i] = (uint8_t)((block[i / 2] >> i % 2 * 4 & 15) * 17);
}

static dapple_type format_of(dapple_type type) {
    return (dapple_type)(type & ~3u);
}

size_t dp_block_bytes(dapple_type type) {
    if (type == DAPPLE_BC4_RED || format_of(type) == DAPPLE_BC1_RED)
        return 8;
    const bool known = format_of(type) == DAPPLE_BC2_RED || format_of(type) == DAPPLE_BC3_RED ||
                       type == DAPPLE_BC5_RED || type == DAPPLE_BC5_GREEN ||
                       format_of(type) == DAPPLE_BC7_RED;
    return known ? 16 : 0;
}

/* Direct3D lets a GPU miss a value between two endpoints of BC1 to BC5 by 3% of their distance plus 1/255,
 * and our rounding adds up to 1/255 more. 0 and 1 must come out exactly, and so must all of BC7. */
float dp_block_tolerance(dapple_type type) {
    const bool exact = !dp_block_bytes(type) || type == DAPPLE_BC1_ALPHA || type == DAPPLE_BC2_ALPHA ||
                       format_of(type) == DAPPLE_BC7_RED;
    return exact ? 0 : 0.03f + 2.0f / 255;
}

float dp_texture_tolerance(const dapple_texture *texture) {
    const float of_blocks = dp_block_tolerance(texture->mips[texture->first_resident_mip].type);
    return DP_MAX(texture->tolerance, of_blocks);
}

/* `half` is the 8 bytes of a block of BC1 to BC5 that hold the channel. */
static void decode_half(dapple_type type, const uint8_t *half, uint8_t texels[16]) {
    if (type == DAPPLE_BC2_ALPHA)
        decode_nibbles(half, texels);
    else if (type >= DAPPLE_BC3_ALPHA)
        decode_ramp(half, texels);
    else
        decode_colour(half, type & 3u, format_of(type) == DAPPLE_BC1_RED, texels);
}

void dp_decode_blocks(dapple_type type, const uint8_t *blocks, size_t stride, size_t count, uint8_t *rows) {
    const bool bc7 = format_of(type) == DAPPLE_BC7_RED;
    const bool second_half = type == DAPPLE_BC5_GREEN ||
                             (type >= DAPPLE_BC2_RED && type < DAPPLE_BC3_ALPHA && type != DAPPLE_BC2_ALPHA);
    blocks += second_half ? 8 : 0;
    uint8_t texels[16];
    for (size_t i = 0; i < count; i++, blocks += stride) {
        /* The inside and the outside of a cut-out repeat one block. */
        const bool same = i > 0 && memcmp(blocks, blocks - stride, 8) == 0 &&
                          (!bc7 || memcmp(blocks + 8, blocks - stride + 8, 8) == 0);
        if (!same && bc7)
            dp_bc7_decode(blocks, type & 3u, texels);
        else if (!same)
            decode_half(type, blocks, texels);
        for (size_t y = 0; y < 4; y++)
            memcpy(rows + 4 * (y * count + i), texels + 4 * y, 4);
    }
}
