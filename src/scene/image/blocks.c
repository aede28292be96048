/* BC1 to BC5, as the Khronos Data Format Specification gives them. */
#include "scene/image/blocks.h"

#include "base/bytes.h"
#include "base/memory.h"

/* `part` of `parts` of the way from a to b. A texture's tolerance does not cover 0 and 255, so a value that
 * is only near them must not round to them. */
static inline uint8_t between(uint32_t a, uint32_t b, uint32_t part, uint32_t parts) {
    const uint32_t value = (a * (parts - part) + b * part + parts / 2) / parts;
    return (uint8_t)(a == b ? a : DP_MIN(DP_MAX(value, 1), 254));
}

static uint32_t unpack_565(uint32_t colour, dapple_channel channel) {
    if (channel == DAPPLE_CHANNEL_GREEN)
        return ((colour >> 5 & 63) * 255 + 31) / 63;
    return ((channel == DAPPLE_CHANNEL_RED ? colour >> 11 : colour & 31) * 255 + 15) / 31;
}

static void decode_colour(const uint8_t *block, dapple_channel channel, bool may_punch, uint8_t texels[16]) {
    const uint32_t first = dp_load16(block), second = dp_load16(block + 2);
    const bool punched = may_punch && first <= second;
    uint8_t values[4] = {255, 255, 255, punched ? 0 : 255};
    if (channel != DAPPLE_CHANNEL_ALPHA) {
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

void dp_bc1_decode(const uint8_t *block, dapple_channel channel, uint8_t texels[16]) {
    decode_colour(block, channel, true, texels);
}

void dp_bc2_decode(const uint8_t *block, dapple_channel channel, uint8_t texels[16]) {
    if (channel != DAPPLE_CHANNEL_ALPHA) {
        decode_colour(block + 8, channel, false, texels);
        return;
    }
    for (uint32_t i = 0; i < 16; i++)
        texels[i] = (uint8_t)((block[i / 2] >> i % 2 * 4 & 15) * 17);
}

void dp_bc3_decode(const uint8_t *block, dapple_channel channel, uint8_t texels[16]) {
    if (channel == DAPPLE_CHANNEL_ALPHA)
        decode_ramp(block, texels);
    else
        decode_colour(block + 8, channel, false, texels);
}

void dp_bc5_decode(const uint8_t *block, dapple_channel channel, uint8_t texels[16]) {
    decode_ramp(channel == DAPPLE_CHANNEL_RED ? block : block + 8, texels);
}
