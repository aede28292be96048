/* KTX 2.0: a GPU's texels, plain or with zstd, or Basis Universal. */
#include "base/align.h"
#include "base/bytes.h"
#include "base/memory.h"
#include "scene/image/gpu_image.h"

#include <inttypes.h>
#include <string.h>

/* Places in the file. */
enum {
    VK_FORMAT = 12,
    WIDTH = 20,
    HEIGHT = 24,
    DEPTH = 28,
    LAYER_COUNT = 32,
    FACE_COUNT = 36,
    LEVEL_COUNT = 40,
    SCHEME = 44,
    DESCRIPTOR_OFFSET = 48,
    DESCRIPTOR_LENGTH = 52,
    KEYS_OFFSET = 56,
    KEYS_LENGTH = 60,
    LEVELS = 80,
    LEVEL_ENTRY_BYTES = 24
};

/* Places in its data format descriptor, and their values. */
enum {
    BLOCK_SIZE = 10,
    COLOR_MODEL = 12,
    FIRST_CHANNEL = 31,
    ONE_SAMPLE_END = 44,
    TWO_SAMPLES_END = 60,
    MODEL_ETC1S = 163,
    MODEL_UASTC = 166,
    UASTC_RGBA = 3,
    UASTC_RRRG = 5
};

#define SCHEME_NONE 0
#define SCHEME_BASIS_LZ 1
#define SCHEME_ZSTD 2
/* A zstd block of 4 bytes gives at most 128 KiB. */
#define MOST_ZSTD_RATIO 32768

static dapple_status find_range(dp_encoded file, uint64_t offset, uint64_t size, dp_encoded *range,
                                dapple_error *error) {
    if (offset > file.size || size > file.size - offset)
        return DP_IMAGE_DAMAGED(error, "KTX2", DP_CUT_SHORT);
    *range = (dp_encoded){file.bytes + offset, (size_t)size};
    return DAPPLE_OK;
}

static dapple_status read_basis_format(dp_encoded file, dp_gpu_image *ktx, dapple_error *error) {
    dp_encoded descriptor;
    DP_TRY(find_range(file, dp_load32(file.bytes + DESCRIPTOR_OFFSET),
                      dp_load32(file.bytes + DESCRIPTOR_LENGTH), &descriptor, error));
    const uint32_t model = descriptor.size >= ONE_SAMPLE_END ? descriptor.bytes[COLOR_MODEL] : 0;
    if (model != MODEL_ETC1S && model != MODEL_UASTC)
        return DP_FAIL(
            error, DAPPLE_ERROR_UNSUPPORTED,
            "the KTX2 image has no VkFormat, and is neither ETC1S nor LDR UASTC. " DP_DECODE_ELSEWHERE);
    if (!DP_HAVE_KTX)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "the KTX2 image is Basis Universal (%s), and " DP_BUILD_LACKS("libktx"),
                       model == MODEL_ETC1S ? "ETC1S" : "UASTC");
    if ((model == MODEL_ETC1S) != (dp_load32(file.bytes + SCHEME) == SCHEME_BASIS_LZ))
        return DP_IMAGE_DAMAGED(error, "KTX2", "ETC1S and BasisLZ must come together");
    /* libktx trusts this size, and may never return if it is wrong. The block starts after the total size. */
    const size_t end = 4 + (size_t)dp_load16(descriptor.bytes + BLOCK_SIZE);
    if (end > descriptor.size || (end != ONE_SAMPLE_END && end != TWO_SAMPLES_END))
        return DP_IMAGE_DAMAGED(error, "KTX2", "its data format descriptor has the wrong size");
    ktx->basis = true;
    dp_texel_format_from_vulkan(DP_VK_FORMAT_RGBA8, &ktx->format);
    /* ETC1S keeps alpha as a second sample. */
    const uint32_t channel = descriptor.bytes[FIRST_CHANNEL] & 15;
    if (model == MODEL_ETC1S ? end == ONE_SAMPLE_END : channel != UASTC_RGBA && channel != UASTC_RRRG)
        ktx->format.layout.offsets[DAPPLE_CHANNEL_ALPHA] = DP_ONE;
    return DAPPLE_OK;
}

static dapple_status refuse_format(uint32_t vk_format, dapple_error *error) {
    if (vk_format >= DP_VK_FORMAT_FIRST_ASTC && vk_format <= DP_VK_FORMAT_LAST_ASTC)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "the KTX2 image is ASTC, and " DP_BUILD_LACKS("astcenc"));
    const bool hdr_astc = vk_format / 1000 == 1000066, etc = vk_format >= 147 && vk_format <= 156;
    return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                   "the KTX2 image has VkFormat %" PRIu32
                   "%s, which Dapple cannot decode. " DP_DECODE_ELSEWHERE,
                   vk_format,
                   hdr_astc ? " (HDR ASTC)"
                   : etc    ? " (ETC2)"
                            : "");
}

static dapple_status read_format(dp_encoded file, dp_gpu_image *ktx, dapple_error *error) {
    const uint8_t *header = file.bytes;
    const uint32_t vk_format = dp_load32(header + VK_FORMAT), scheme = dp_load32(header + SCHEME);
    if (vk_format == 0)
        DP_TRY(read_basis_format(file, ktx, error));
    else if (!dp_texel_format_from_vulkan(vk_format, &ktx->format))
        return refuse_format(vk_format, error);
    if (scheme != SCHEME_NONE && scheme != SCHEME_ZSTD && !(ktx->basis && scheme == SCHEME_BASIS_LZ))
        return DP_FAIL(
            error, DAPPLE_ERROR_UNSUPPORTED,
            "the KTX2 image has supercompression scheme %" PRIu32 ". Save it with zstd or with none", scheme);
    if (dp_load32(header + DEPTH) > 1 || dp_load32(header + LAYER_COUNT) > 1 ||
        dp_load32(header + FACE_COUNT) > 1)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED, "the KTX2 image is " DP_NOT_FLAT);
    ktx->zstd = scheme == SCHEME_ZSTD;
    return DAPPLE_OK;
}

static dapple_status swizzle(const uint8_t *letters, dp_pixel_layout *layout, dapple_error *error) {
    static const char names[6] = {'r', 'g', 'b', 'a', '0', '1'};
    int32_t sources[6] = {[4] = DP_ZERO, [5] = DP_ONE};
    memcpy(sources, layout->offsets, sizeof layout->offsets);
    for (size_t c = 0; c < 4; c++) {
        const char *name = memchr(names, letters[c], sizeof names);
        if (!name)
            return DP_IMAGE_DAMAGED(error, "KTX2", "its KTXswizzle is not four of r, g, b, a, 0 and 1");
        layout->offsets[c] = sources[name - names];
    }
    return DAPPLE_OK;
}

static dapple_status read_swizzle(dp_encoded file, dp_pixel_layout *layout, dapple_error *error) {
    static const char key[] = "KTXswizzle";
    dp_encoded keys, entry;
    DP_TRY(find_range(file, dp_load32(file.bytes + KEYS_OFFSET), dp_load32(file.bytes + KEYS_LENGTH), &keys,
                      error));
    for (size_t at = 0; at + 4 <= keys.size; at += 4 + dp_align(entry.size, 4)) {
        DP_TRY(find_range(keys, at + 4, dp_load32(keys.bytes + at), &entry, error));
        if (entry.size >= sizeof key + 4 && memcmp(entry.bytes, key, sizeof key) == 0)
            return swizzle(entry.bytes + sizeof key, layout, error);
    }
    return DAPPLE_OK;
}

static dapple_status read_levels(dp_encoded file, dp_gpu_image *ktx, dapple_error *error) {
    for (uint32_t mip = 0; mip < ktx->mip_count; mip++) {
        dp_encoded entry, *level = &ktx->mips[mip];
        DP_TRY(find_range(file, LEVELS + mip * LEVEL_ENTRY_BYTES, LEVEL_ENTRY_BYTES, &entry, error));
        DP_TRY(find_range(file, dp_load64(entry.bytes), dp_load64(entry.bytes + 8), level, error));
        if (dp_load32(file.bytes + SCHEME) == SCHEME_BASIS_LZ)
            continue;
        /* UASTC has 16 bytes to a 4x4 block. */
        const uint64_t bytes = ktx->basis ? dp_align(dapple_mip_size(ktx->width, mip), 4) *
                                                dp_align(dapple_mip_size(ktx->height, mip), 4)
                                          : dp_gpu_image_mip_bytes(ktx, mip);
        if (ktx->zstd ? bytes != dp_load64(entry.bytes + 16) || bytes / MOST_ZSTD_RATIO > level->size
                      : bytes != level->size)
            return DP_IMAGE_DAMAGED(error, "KTX2", "a mip's length does not fit its size and format");
    }
    return DAPPLE_OK;
}

static dapple_status unwrap(dp_encoded file, dp_gpu_image *ktx, dapple_error *error) {
    if (file.size < LEVELS)
        return DP_IMAGE_DAMAGED(error, "KTX2", DP_CUT_SHORT);
    if (memcmp(file.bytes + 5, "11", 2) == 0)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED, "the image is KTX 1. Convert it to KTX2");
    DP_TRY(read_format(file, ktx, error));
    const uint32_t height = DP_MAX(dp_load32(file.bytes + HEIGHT), 1);
    DP_TRY(dp_gpu_image_set_size(ktx, dp_load32(file.bytes + WIDTH), height,
                                 dp_load32(file.bytes + LEVEL_COUNT), "KTX2", error));
    DP_TRY(read_levels(file, ktx, error));
    return read_swizzle(file, &ktx->format.layout, error);
}

static bool recognise(dp_encoded file) {
    return dp_has_signature(file, 0, "\xabKTX ");
}

const dp_image_format dp_ktx2_format = {"KTX2", recognise, unwrap, NULL, NULL};
