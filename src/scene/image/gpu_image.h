/* Texels as a GPU holds them, which is what DDS and KTX2 files wrap. */
#ifndef DP_GPU_IMAGE_H
#define DP_GPU_IMAGE_H

#include "base/blocks.h"
#include "scene/image/decoder.h"

#define DP_NOT_FLAT \
    "an array, a cube map or a volume. Save the layer that the material uses as an image of its own"

/* Numbers of VkFormat. The ASTC formats are in pairs, UNORM and sRGB, by block size. */
enum {
    DP_VK_FORMAT_RGBA8 = 37,
    DP_VK_FORMAT_BC3 = 137,
    DP_VK_FORMAT_BC7 = 145,
    DP_VK_FORMAT_FIRST_ASTC = 157,
    DP_VK_FORMAT_LAST_ASTC = 184
};

typedef struct dp_bit_field {
    uint8_t shift, bits; /* no bits if the channel is absent */
} dp_bit_field;

typedef struct dp_texel_format {
    /* Of the texels once they are decoded: blocks give RGBA8, and bit fields RGBA16. */
    dp_pixel_layout layout;
    uint32_t stored_size;              /* bytes of a texel or a block */
    uint8_t block_width, block_height; /* in texels; 1 if there are no blocks */
    dapple_type bc;                    /* the type of red in BC blocks, else 0 */
    bool astc;
    bool packed; /* channels are `fields`, not whole bytes */
    dp_bit_field fields[4];
    float tolerance[4]; /* by channel before any swizzle */
} dp_texel_format;

/* Each gives false for a format that we do not decode. */
bool dp_texel_format_from_vulkan(uint32_t vk_format, dp_texel_format *format);
bool dp_texel_format_from_dxgi(uint32_t dxgi_format, dp_texel_format *format);
bool dp_texel_format_from_fields(const dp_bit_field fields[4], uint32_t bits, bool floats,
                                 dp_texel_format *format);

/* One mip, with rows end to end. */
uint64_t dp_gpu_image_bytes(const dp_texel_format *format, uint32_t width, uint32_t height);

/* What a file's header comes to. Unless `zstd` is set, each mip holds its dp_gpu_image_bytes(). */
struct dp_gpu_image {
    dp_texel_format format;
    uint32_t width, height, mip_count;
    bool zstd;
    bool basis; /* its format and mips await basis.h */
    dp_encoded mips[DAPPLE_MAX_MIPS];
};

/* Sets the size and the count of mips, where 0 stands for 1, and checks them. `name` is the file's format. */
dapple_status dp_gpu_image_set_size(dp_gpu_image *gpu_image, uint32_t width, uint32_t height,
                                    uint32_t mip_count, const char *name, dapple_error *error);

static inline uint64_t dp_gpu_image_mip_bytes(const dp_gpu_image *gpu_image, uint32_t mip) {
    return dp_gpu_image_bytes(&gpu_image->format, dapple_mip_size(gpu_image->width, mip),
                              dapple_mip_size(gpu_image->height, mip));
}

void dp_gpu_image_describe(const dp_gpu_image *gpu_image, dp_image_info *info);

dapple_status dp_gpu_image_decode(const dp_gpu_image *gpu_image, uint32_t mip, const dp_image_output *output,
                                  const dapple_host *host, dapple_error *error);

#endif
