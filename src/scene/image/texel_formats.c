#include "base/memory.h"
#include "scene/image/astc.h"
#include "scene/image/gpu_image.h"

#include <stdlib.h>
#include <string.h>

/* The numbers of VkFormat and DXGI_FORMAT: UNORM or float, then sRGB, then typeless. 0 where there is none.
 */
typedef struct format_numbers {
    uint32_t vulkan[2], dxgi[3];
} format_numbers;

static const struct {
    const char *channels; /* from the lowest bit, x for padding */
    format_numbers numbers;
    bool floats;
} plain_formats[] = {{"r8", {{9, 15}, {61, 0, 60}}, false},
                     {"r8g8", {{16, 22}, {49, 0, 48}}, false},
                     {"r8g8b8", {{23, 29}, {0}}, false},
                     {"b8g8r8", {{30, 36}, {0}}, false},
                     {"r8g8b8a8", {{37, 43}, {28, 29, 27}}, false},
                     {"r8g8b8a8", {{51, 57}, {0}}, false},
                     {"b8g8r8a8", {{44, 50}, {87, 91, 90}}, false},
                     {"b8g8r8x8", {{0}, {88, 93, 92}}, false},
                     {"a8", {{1000470001}, {65}}, false},
                     {"r16", {{70}, {56}}, false},
                     {"r16g16", {{77}, {35}}, false},
                     {"r16g16b16", {{84}, {0}}, false},
                     {"r16g16b16a16", {{91}, {11}}, false},
                     {"r16", {{76}, {54}}, true},
                     {"r16g16", {{83}, {34}}, true},
                     {"r16g16b16", {{90}, {0}}, true},
                     {"r16g16b16a16", {{97}, {10}}, true},
                     {"r32", {{100}, {41}}, true},
                     {"r32g32", {{103}, {16}}, true},
                     {"r32g32b32", {{106}, {6}}, true},
                     {"r32g32b32a32", {{109}, {2}}, true},
                     {"a4b4g4r4", {{2}, {191}}, false},
                     {"a4r4g4b4", {{3}, {0}}, false},
                     {"b4g4r4a4", {{1000340000}, {115}}, false},
                     {"b5g6r5", {{4}, {85}}, false},
                     {"a1b5g5r5", {{6}, {0}}, false},
                     {"a1r5g5b5", {{7}, {0}}, false},
                     {"b5g5r5a1", {{8}, {86}}, false},
                     {"b10g10r10a2", {{58}, {0}}, false},
                     {"r10g10b10a2", {{64}, {24}}, false}};

static const struct {
    format_numbers numbers;
    dapple_type red;
    uint32_t channels;
} block_formats[] = {
    {{{131, 132}, {0}}, DAPPLE_BC1_RED, 3},          {{{133, 134}, {71, 72, 70}}, DAPPLE_BC1_RED, 4},
    {{{135, 136}, {74, 75, 73}}, DAPPLE_BC2_RED, 4}, {{{137, 138}, {77, 78, 76}}, DAPPLE_BC3_RED, 4},
    {{{139}, {80, 0, 79}}, DAPPLE_BC4_RED, 1},       {{{141}, {83, 0, 82}}, DAPPLE_BC5_RED, 2},
    {{{145, 146}, {98, 99, 97}}, DAPPLE_BC7_RED, 4}};

static int32_t absent(size_t channel) {
    return channel == DAPPLE_CHANNEL_ALPHA ? DP_ONE : DP_ZERO;
}

bool dp_texel_format_from_fields(const dp_bit_field fields[4], uint32_t bits, bool floats,
                                 dp_texel_format *format) {
    *format = (dp_texel_format){.stored_size = bits / 8, .block_width = 1, .block_height = 1};
    uint32_t widest = 0;
    for (size_t c = 0; c < 4; c++)
        widest = DP_MAX(widest, fields[c].bits);
    for (size_t c = 0; c < 4; c++) {
        if (!fields[c].bits)
            continue;
        if ((uint32_t)fields[c].shift + fields[c].bits > bits)
            return false;
        format->packed |= fields[c].bits != widest || widest % 8 || fields[c].shift % 8;
    }
    if (!widest || bits % 8 || (!floats && widest > 16) || (format->packed && bits > 32))
        return false;

    dp_pixel_layout *layout = &format->layout;
    if (floats)
        layout->type = widest == 16 ? DAPPLE_FLOAT16 : DAPPLE_FLOAT32;
    else
        layout->type = widest == 8 && !format->packed ? DAPPLE_UNORM8 : DAPPLE_UNORM16;
    layout->size = (uint8_t)(format->packed ? 8 : bits / 8);
    for (size_t c = 0; c < 4; c++) {
        const size_t offset = format->packed ? 2 * c : fields[c].shift / 8u;
        layout->offsets[c] = (int32_t)(fields[c].bits ? (int)offset : absent(c));
        format->fields[c] = fields[c];
        /* GPUs may widen 5 or 6 bits to 8 before they filter. Widths that divide 8 lose nothing by it. */
        if (format->packed && fields[c].bits && 8 % fields[c].bits)
            format->tolerance[c] = 1.0f / 255;
    }
    return true;
}

static bool from_channels(const char *channels, bool floats, dp_texel_format *format) {
    static const char names[] = "rgbax";
    dp_bit_field fields[5] = {{0}};
    uint32_t shift = 0;
    for (char *end; *channels; channels = end) {
        const uint8_t bits = (uint8_t)strtoul(channels + 1, &end, 10);
        fields[strchr(names, *channels) - names] = (dp_bit_field){(uint8_t)shift, bits};
        shift += bits;
    }
    return dp_texel_format_from_fields(fields, shift, floats, format);
}

static bool is_listed(const format_numbers *numbers, bool dxgi, uint32_t number) {
    for (size_t i = 0; i < (dxgi ? DP_COUNT(numbers->dxgi) : DP_COUNT(numbers->vulkan)); i++)
        if (number && (dxgi ? numbers->dxgi[i] : numbers->vulkan[i]) == number)
            return true;
    return false;
}

static bool find_format(bool dxgi, uint32_t number, dp_texel_format *format) {
    for (size_t i = 0; i < DP_COUNT(plain_formats); i++)
        if (is_listed(&plain_formats[i].numbers, dxgi, number))
            return from_channels(plain_formats[i].channels, plain_formats[i].floats, format);
    for (size_t i = 0; i < DP_COUNT(block_formats); i++) {
        if (!is_listed(&block_formats[i].numbers, dxgi, number))
            continue;
        *format = (dp_texel_format){.layout = dp_packed_layout(DAPPLE_UNORM8, 4),
                                    .stored_size = (uint32_t)dp_block_bytes(block_formats[i].red),
                                    .block_width = 4,
                                    .block_height = 4,
                                    .bc = block_formats[i].red};
        for (size_t c = 0; c < 4; c++) {
            if (c >= block_formats[i].channels)
                format->layout.offsets[c] = absent(c);
            format->tolerance[c] = dp_block_tolerance(format->bc + (c < 3 ? 0 : 3));
        }
        return true;
    }
    return false;
}

bool dp_texel_format_from_vulkan(uint32_t vk_format, dp_texel_format *format) {
    if (!DP_HAVE_ASTC || vk_format < DP_VK_FORMAT_FIRST_ASTC || vk_format > DP_VK_FORMAT_LAST_ASTC)
        return find_format(false, vk_format, format);
    static const uint8_t sizes[][2] = {{4, 4}, {5, 4},  {5, 5},  {6, 5},  {6, 6},   {8, 5},   {8, 6},
                                       {8, 8}, {10, 5}, {10, 6}, {10, 8}, {10, 10}, {12, 10}, {12, 12}};
    const uint8_t *size = sizes[(vk_format - DP_VK_FORMAT_FIRST_ASTC) / 2];
    *format = (dp_texel_format){.layout = dp_packed_layout(DAPPLE_UNORM8, 4),
                                .stored_size = 16,
                                .block_width = size[0],
                                .block_height = size[1],
                                .astc = true};
    for (size_t c = 0; c < 4; c++)
        format->tolerance[c] = DP_ASTC_TOLERANCE;
    return true;
}

bool dp_texel_format_from_dxgi(uint32_t dxgi_format, dp_texel_format *format) {
    return find_format(true, dxgi_format, format);
}

uint64_t dp_gpu_image_bytes(const dp_texel_format *format, uint32_t width, uint32_t height) {
    const uint32_t columns = (width + format->block_width - 1) / format->block_width;
    return (uint64_t)columns * ((height + format->block_height - 1) / format->block_height) *
           format->stored_size;
}
