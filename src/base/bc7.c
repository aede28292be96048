/* BC7. The layout and the tables are those of the Khronos Data Format Specification's BPTC chapter. */
#include "base/bc7.h"

#include "base/bits.h"
#include "base/bytes.h"

#include <stdbool.h>
#include <string.h>

/* Counts of bits, in the order that a block holds them. */
typedef struct block_mode {
    uint8_t subsets, partition_bits, rotation_bits, swap_bits, colour_bits, alpha_bits;
    uint8_t parity_bits; /* the endpoints' lowest bits: one each, or one a subset */
    uint8_t index_bits, second_index_bits;
} block_mode;

static const block_mode modes[8] = {{3, 4, 0, 0, 4, 0, 6, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0},
                                    {3, 6, 0, 0, 5, 0, 0, 2, 0}, {2, 6, 0, 0, 7, 0, 4, 2, 0},
                                    {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
                                    {1, 0, 0, 0, 7, 7, 2, 4, 0}, {2, 6, 0, 0, 5, 5, 4, 2, 0}};

/* The subset of each texel, two bits each from the lowest: for two subsets, then for three. */
static const uint32_t partitions[2][64] = {
    {0x50505050, 0x40404040, 0x54545454, 0x54505040, 0x50404000, 0x55545450, 0x55545040, 0x54504000,
     0x50400000, 0x55555450, 0x55544000, 0x54400000, 0x55555440, 0x55550000, 0x55555500, 0x55000000,
     0x55150100, 0x00004054, 0x15010000, 0x00405054, 0x00004050, 0x15050100, 0x05010000, 0x40505054,
     0x00404050, 0x05010100, 0x14141414, 0x05141450, 0x01155440, 0x00555500, 0x15014054, 0x05414150,
     0x44444444, 0x55005500, 0x11441144, 0x05055050, 0x05500550, 0x11114444, 0x41144114, 0x44111144,
     0x15055054, 0x01055040, 0x05041050, 0x05455150, 0x14414114, 0x50050550, 0x41411414, 0x00141400,
     0x00041504, 0x00105410, 0x10541000, 0x04150400, 0x50410514, 0x41051450, 0x05415014, 0x14054150,
     0x41050514, 0x41505014, 0x40011554, 0x54150140, 0x50505500, 0x00555050, 0x15151010, 0x54540404},
    {0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
     0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
     0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
     0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
     0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
     0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
     0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
     0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254}};

/* The texel of each further subset whose index lacks its top bit: for the second of two, then the second and
 * the third of three. */
static const uint8_t anchors[3][64] = {
    {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2,  8, 2, 2, 8,
     8,  15, 2,  8,  2,  2,  8,  8,  2,  2,  15, 15, 6,  8,  2,  8,  15, 15, 2, 8, 2, 2,
     2,  15, 15, 6,  6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2, 15},
    {3,  3,  15, 15, 8, 3,  15, 15, 8,  8,  6, 6,  6, 5,  3, 3,  3,  3,  8,  15, 3,  3,
     6,  10, 5,  8,  8, 6,  8,  5,  15, 15, 8, 15, 3, 5,  6, 10, 8,  15, 15, 3,  15, 5,
     15, 15, 15, 15, 3, 15, 5,  5,  5,  8,  5, 10, 5, 10, 8, 13, 15, 12, 3,  3},
    {15, 8, 8, 3,  15, 15, 3,  8,  15, 15, 15, 15, 15, 15, 15, 8,  15, 8,  15, 3,  15, 8,
     15, 8, 3, 15, 6,  10, 15, 15, 10, 8,  15, 3,  15, 10, 10, 8,  9,  10, 6,  15, 8,  15,
     3,  6, 6, 8,  15, 3,  15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3,  15, 15, 8}};

/* In 64ths of the second endpoint, for indices of 2, 3 and 4 bits. */
static const uint8_t weights[3][16] = {{0, 21, 43, 64},
                                       {0, 9, 18, 27, 37, 46, 55, 64},
                                       {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64}};

typedef struct block_bits {
    uint64_t low, high;
} block_bits;

/* `at` is 1 to 127. */
static inline uint64_t bits_from(block_bits bits, uint32_t at) {
    return at < 64 ? bits.low >> at | bits.high << (64 - at) : bits.high >> (at - 64);
}

static inline uint32_t field(block_bits bits, uint32_t at, uint32_t count) {
    return (uint32_t)bits_from(bits, at) & ((1u << count) - 1);
}

/* Gives back the top bit that an anchor's index lacks, so that all indices are of one width. */
static inline uint64_t widen_anchor(uint64_t indices, uint32_t texel, uint32_t index_bits) {
    const uint64_t below = ((uint64_t)1 << ((texel + 1) * index_bits - 1)) - 1;
    return (indices & below) | (indices & ~below) << 1;
}

static inline uint64_t read_indices(block_bits bits, uint32_t at, uint32_t index_bits, uint32_t subsets,
                                    uint32_t partition) {
    const uint64_t indices = widen_anchor(bits_from(bits, at), 0, index_bits);
    if (subsets < 3)
        return subsets == 1 ? indices : widen_anchor(indices, anchors[0][partition], index_bits);
    const uint32_t a = anchors[1][partition], b = anchors[2][partition];
    return widen_anchor(widen_anchor(indices, a < b ? a : b, index_bits), a < b ? b : a, index_bits);
}

static inline uint32_t read_endpoint(block_bits bits, block_mode mode, uint32_t at, uint32_t width,
                                     uint32_t parity_at, uint32_t number) {
    uint32_t value = field(bits, at + number * width, width);
    if (mode.parity_bits) {
        value =
            value << 1 | field(bits, parity_at + (mode.parity_bits == mode.subsets ? number / 2 : number), 1);
        width++;
    }
    return value << (8 - width) | value >> (2 * width - 8);
}

static inline void decode_mode(block_bits bits, uint32_t number, uint32_t channel, uint8_t texels[16]) {
    const block_mode mode = modes[number];
    const uint32_t endpoint_count = 2u * mode.subsets;
    const uint32_t partition_at = number + 1, rotation_at = partition_at + mode.partition_bits;
    const uint32_t swap_at = rotation_at + mode.rotation_bits, colours_at = swap_at + mode.swap_bits;
    const uint32_t parity_at = colours_at + endpoint_count * (3u * mode.colour_bits + mode.alpha_bits);

    /* A rotation trades alpha with one of the colours. */
    const uint32_t rotation = field(bits, rotation_at, mode.rotation_bits);
    if (rotation && (channel == DP_CHANNEL_ALPHA || channel == rotation - 1))
        channel = channel == DP_CHANNEL_ALPHA ? rotation - 1 : DP_CHANNEL_ALPHA;
    const bool alpha = channel == DP_CHANNEL_ALPHA;
    if (alpha && !mode.alpha_bits) {
        memset(texels, 255, 16);
        return;
    }

    uint32_t endpoints[6] = {0};
    for (uint32_t i = 0; i < endpoint_count; i++)
        endpoints[i] = read_endpoint(bits, mode, colours_at + channel * endpoint_count * mode.colour_bits,
                                     alpha ? mode.alpha_bits : mode.colour_bits, parity_at, i);
    if (mode.subsets == 1 && endpoints[0] == endpoints[1]) {
        memset(texels, (int)endpoints[0], 16);
        return;
    }

    const bool second = mode.second_index_bits && alpha != (field(bits, swap_at, mode.swap_bits) != 0);
    const uint32_t index_bits = second ? mode.second_index_bits : mode.index_bits;
    const uint32_t indices_at = parity_at + mode.parity_bits + (second ? 16u * mode.index_bits - 1 : 0);
    const uint32_t partition = field(bits, partition_at, mode.partition_bits);
    const uint64_t indices = read_indices(bits, indices_at, index_bits, mode.subsets, partition);
    const uint32_t subsets = mode.subsets > 1 ? partitions[mode.subsets - 2][partition] : 0;
    for (uint32_t i = 0; i < 16; i++) {
        const uint32_t *pair = endpoints + (size_t)2 * (subsets >> 2 * i & 3);
        const uint32_t weight = weights[index_bits - 2][indices >> i * index_bits & ((1u << index_bits) - 1)];
        texels[i] = (uint8_t)(((64 - weight) * pair[0] + weight * pair[1] + 32) >> 6);
    }
}

void dp_bc7_decode(const uint8_t *block, uint32_t channel, uint8_t texels[16]) {
    if (!block[0]) {
        /* The reserved mode. */
        memset(texels, 0, 16);
        return;
    }
    const block_bits bits = {dp_load64(block), dp_load64(block + 8)};
    decode_mode(bits, dp_lowest_bit(block[0]), channel, texels);
}
