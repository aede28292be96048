/* DDS: a header, perhaps DirectX 10's addition to it, and then the mips, largest first. */
#include "base/bits.h"
#include "base/bytes.h"
#include "base/memory.h"
#include "scene/image/gpu_image.h"

#include <inttypes.h>
#include <string.h>

/* Places in the file. */
enum {
    HEIGHT = 12,
    WIDTH = 16,
    MIP_COUNT = 28,
    PIXEL_FLAGS = 80,
    FOUR_CC = 84,
    BIT_COUNT = 88,
    MASKS = 92,
    CAPS_2 = 112,
    HEADER_END = 128,
    DXGI_FORMAT = 128,
    DIMENSION = 132,
    MISC_FLAGS = 136,
    ARRAY_SIZE = 140,
    DX10_END = 148
};

#define PIXELS_ALPHA_ONLY 0x2u
#define PIXELS_FOUR_CC 0x4u
#define PIXELS_RGB 0x40u
#define PIXELS_LUMINANCE 0x20000u
#define CAPS_CUBE_OR_VOLUME 0x200200u
#define MISC_CUBE 0x4u
#define DIMENSION_3D 4

static uint32_t dxgi_of_four_cc(const uint8_t *code) {
    /* Those of one letter are numbers of Direct3D 9's formats. */
    static const struct {
        char code[5];
        uint32_t dxgi;
    } known[] = {{"DXT1", 71}, {"DXT2", 74}, {"DXT3", 74}, {"DXT4", 77}, {"DXT5", 77}, {"ATI1", 80},
                 {"BC4U", 80}, {"ATI2", 83}, {"BC5U", 83}, {{36}, 11},   {{111}, 54},  {{112}, 34},
                 {{113}, 10},  {{114}, 41},  {{115}, 16},  {{116}, 2}};
    for (size_t i = 0; i < DP_COUNT(known); i++)
        if (memcmp(code, known[i].code, 4) == 0)
            return known[i].dxgi;
    return 0;
}

static bool format_of_masks(const uint8_t *header, dp_texel_format *format) {
    const uint32_t flags = dp_load32(header + PIXEL_FLAGS), bits = dp_load32(header + BIT_COUNT);
    if (!(flags & (PIXELS_RGB | PIXELS_LUMINANCE | PIXELS_ALPHA_ONLY)) || bits > 32)
        return false;
    dp_bit_field fields[4] = {{0}};
    for (size_t c = 0; c < 4; c++) {
        const bool grey = flags & PIXELS_LUMINANCE && c != DAPPLE_CHANNEL_ALPHA;
        const uint32_t mask = dp_load32(header + MASKS + (grey ? 0 : 4 * c));
        if (!mask)
            continue;
        fields[c] = (dp_bit_field){(uint8_t)dp_lowest_bit(mask), (uint8_t)dp_bit_count(mask)};
        if ((uint64_t)(mask >> fields[c].shift) >> fields[c].bits)
            return false;
    }
    return dp_texel_format_from_fields(fields, bits, false, format);
}

static dapple_status read_format(dp_encoded file, dp_gpu_image *dds, size_t *header_size,
                                 dapple_error *error) {
    const uint8_t *header = file.bytes;
    if (file.size < HEADER_END)
        return DP_IMAGE_DAMAGED(error, "DDS", DP_CUT_SHORT);
    const bool coded = dp_load32(header + PIXEL_FLAGS) & PIXELS_FOUR_CC;
    const bool dx10 = coded && memcmp(header + FOUR_CC, "DX10", 4) == 0;
    *header_size = dx10 ? DX10_END : HEADER_END;
    if (file.size < *header_size)
        return DP_IMAGE_DAMAGED(error, "DDS", DP_CUT_SHORT);
    if (dp_load32(header + CAPS_2) & CAPS_CUBE_OR_VOLUME ||
        (dx10 && (dp_load32(header + DIMENSION) == DIMENSION_3D ||
                  dp_load32(header + MISC_FLAGS) & MISC_CUBE || dp_load32(header + ARRAY_SIZE) > 1)))
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED, "the DDS image is " DP_NOT_FLAT);
    const uint32_t dxgi = dx10 ? dp_load32(header + DXGI_FORMAT) : dxgi_of_four_cc(header + FOUR_CC);
    if (coded ? dp_texel_format_from_dxgi(dxgi, &dds->format) : format_of_masks(header, &dds->format))
        return DAPPLE_OK;
    if (dx10)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "the DDS image has DXGI format %" PRIu32
                       ", which Dapple cannot decode. " DP_DECODE_ELSEWHERE,
                       dxgi);
    return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                   "the DDS image has a pixel format that Dapple cannot decode. " DP_DECODE_ELSEWHERE);
}

static dapple_status unwrap(dp_encoded file, dp_gpu_image *dds, dapple_error *error) {
    size_t at;
    DP_TRY(read_format(file, dds, &at, error));
    DP_TRY(dp_gpu_image_set_size(dds, dp_load32(file.bytes + WIDTH), dp_load32(file.bytes + HEIGHT),
                                 dp_load32(file.bytes + MIP_COUNT), "DDS", error));
    for (uint32_t mip = 0; mip < dds->mip_count; at += dds->mips[mip++].size) {
        const uint64_t bytes = dp_gpu_image_mip_bytes(dds, mip);
        if (bytes > file.size - at)
            return DP_IMAGE_DAMAGED(error, "DDS", DP_CUT_SHORT);
        dds->mips[mip] = (dp_encoded){file.bytes + at, (size_t)bytes};
    }
    return DAPPLE_OK;
}

static bool recognise(dp_encoded file) {
    return dp_has_signature(file, 0, "DDS ");
}

const dp_image_format dp_dds_format = {"DDS", recognise, unwrap, NULL, NULL};
