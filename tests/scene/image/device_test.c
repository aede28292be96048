/* Our texels against a Vulkan device's, for the same bytes. It prints the largest difference per format. */
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "scene/image/device_sampler.h"
#include "scene/image/image.h"
#include "support/files.h"

#include <stdio.h>

/* A device converts unorm values to float with more error than one rounding. */
#define CONVERSION_ERROR 2e-5f

typedef struct format_case {
    const char *name;
    VkFormat format;
    uint32_t unit_bytes, dxgi;
} format_case;

#define FORMAT(name, unit_bytes, dxgi) \
    { #name, VK_FORMAT_##name, unit_bytes, dxgi }

static dp_gpu gpu;

/* Gives the largest difference in 255ths. */
static float compare_channel(const char *name, image_file file, dapple_channel channel,
                             const float *sampled) {
    dp_image_info info;
    dapple_image plane;
    assert_ok(dp_image_probe(file.bytes, file.size, &info, &error));
    assert_ok(dp_image_decode(file.bytes, file.size, DAPPLE_TRANSCODE_ALL, channel, 1, NULL, &plane, &error));
    float largest = 0;
    for (size_t i = 0; i < (size_t)info.width * info.height; i++) {
        const float ours = dp_read_number((const uint8_t *)plane.pixels + i * plane.pixel_stride, plane.type);
        const float theirs = sampled[4 * i + channel], difference = fabsf(ours - theirs);
        const float allowed = ours == 0 || ours == 1 ? 0 : info.tolerance[channel] + CONVERSION_ERROR;
        if (!(difference <= allowed))
            fail_msg("%s, channel %d, texel %zu: ours is %.4f/255 and the device's %.4f/255", name,
                     (int)channel, i, ours * 255.0, theirs * 255.0);
        largest = fmaxf(largest, difference * 255);
    }
    dp_image_free(&plane, NULL);
    return largest;
}

static void compare(format_case format, surface_shape shape, image_file texels) {
    const float *sampled = sample_on_device(&gpu, format.format, shape.width, shape.height, texels);
    const image_file ktx2 = make_ktx2(format.format, false, NULL, shape, texels.bytes);
    const image_file dds =
        make_dds((dds_format){.dxgi = format.dxgi, .four_cc = "none"}, shape, texels.bytes);
    printf("%-26s", format.name);
    /* Devices turn sRGB colours linear, and we give them as stored. */
    for (dapple_channel channel = strstr(format.name, "SRGB") ? 3 : 0; channel < 4; channel++) {
        printf(" %c %.2f", "rgba"[channel], compare_channel(format.name, ktx2, channel, sampled));
        if (format.dxgi)
            compare_channel(format.name, dds, channel, sampled);
    }
    printf("\n");
}

/* Every value of the first two bytes: each pair of alpha endpoints, and each BC7 mode and partition. Then the
 * low bits are cleared in turn, which makes BC7's later modes as common as its first. */
static void blocks_agree(void **state) {
    (void)state;
    static const format_case formats[] = {
        FORMAT(BC1_RGB_UNORM_BLOCK, 8, 0), FORMAT(BC1_RGBA_UNORM_BLOCK, 8, 71),
        FORMAT(BC2_UNORM_BLOCK, 16, 74),   FORMAT(BC3_UNORM_BLOCK, 16, 77),
        FORMAT(BC3_SRGB_BLOCK, 16, 78),    FORMAT(BC4_UNORM_BLOCK, 8, 80),
        FORMAT(BC5_UNORM_BLOCK, 16, 83),   FORMAT(BC7_UNORM_BLOCK, 16, 98),
        FORMAT(BC7_SRGB_BLOCK, 16, 99)};
    for (size_t f = 0; f < DP_COUNT(formats); f++) {
        const surface_shape shape = {1022, 1087, 1, formats[f].unit_bytes, true};
        const image_file texels = random_file(mip_offset(shape, 1), f);
        for (size_t block = 0; block < texels.size / shape.unit_bytes; block++) {
            uint8_t *bytes = texels.bytes + block * shape.unit_bytes;
            if (block < 65536)
                put_le(texels, block * shape.unit_bytes, block, 2);
            else
                bytes[0] = (uint8_t)((bytes[0] | 1) << block % 8);
        }
        compare(formats[f], shape, texels);
    }
}

static void plain_texels_agree(void **state) {
    (void)state;
    static const format_case formats[] = {FORMAT(R8_UNORM, 1, 61),
                                          FORMAT(R8G8_UNORM, 2, 49),
                                          FORMAT(R8G8B8A8_UNORM, 4, 28),
                                          FORMAT(B8G8R8A8_SRGB, 4, 91),
                                          FORMAT(B8G8R8A8_UNORM, 4, 87),
                                          FORMAT(A8B8G8R8_UNORM_PACK32, 4, 0),
                                          FORMAT(R16_UNORM, 2, 56),
                                          FORMAT(R16G16B16A16_UNORM, 8, 11),
                                          FORMAT(R4G4B4A4_UNORM_PACK16, 2, 191),
                                          FORMAT(B4G4R4A4_UNORM_PACK16, 2, 0),
                                          FORMAT(R5G6B5_UNORM_PACK16, 2, 85),
                                          FORMAT(R5G5B5A1_UNORM_PACK16, 2, 0),
                                          FORMAT(B5G5R5A1_UNORM_PACK16, 2, 0),
                                          FORMAT(A1R5G5B5_UNORM_PACK16, 2, 86),
                                          FORMAT(A2R10G10B10_UNORM_PACK32, 4, 0),
                                          FORMAT(A2B10G10R10_UNORM_PACK32, 4, 24),
                                          FORMAT(R16G16B16A16_SFLOAT, 8, 10),
                                          FORMAT(R32_SFLOAT, 4, 41),
                                          FORMAT(R32G32B32A32_SFLOAT, 16, 2)};
    for (size_t f = 0; f < DP_COUNT(formats); f++) {
        VkFormatProperties properties;
        vkGetPhysicalDeviceFormatProperties(gpu.physical_device, formats[f].format, &properties);
        if (!(properties.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT))
            continue;
        const surface_shape shape = {37, 21, 1, formats[f].unit_bytes, false};
        const image_file texels = random_file(mip_offset(shape, 1), f);
        /* As the high byte of a half or a float, these give ordinary numbers. */
        for (size_t i = 1; i < texels.size && strstr(formats[f].name, "SFLOAT"); i += 2)
            texels.bytes[i] = (uint8_t)(0x38 + texels.bytes[i] % 8);
        compare(formats[f], shape, texels);
    }
}

static void real_dds_files_agree(void **state) {
    (void)state;
    static const struct {
        format_case format;
        size_t header_bytes;
    } files[] = {{{"kodim23_bc1", VK_FORMAT_BC1_RGBA_UNORM_BLOCK, 8, 0}, 128},
                 {{"testcard_bc2", VK_FORMAT_BC2_UNORM_BLOCK, 16, 0}, 128},
                 {{"dice_bc3", VK_FORMAT_BC3_UNORM_BLOCK, 16, 0}, 128},
                 {{"dice_bc4", VK_FORMAT_BC4_UNORM_BLOCK, 8, 0}, 148},
                 {{"dice_bc7", VK_FORMAT_BC7_UNORM_BLOCK, 16, 0}, 148}};
    for (size_t f = 0; f < DP_COUNT(files); f++) {
        const char *path = test_data_path("corpus/formats/img_dds/%s.dds", files[f].format.name);
        if (!path)
            skip();
        image_file file;
        dp_image_info info;
        file.bytes = (uint8_t *)read_bytes(path, &file.size);
        assert_ok(dp_image_probe(file.bytes, file.size, &info, &error));
        const image_file texels = {file.bytes + files[f].header_bytes, file.size - files[f].header_bytes};
        const float *sampled =
            sample_on_device(&gpu, files[f].format.format, info.width, info.height, texels);
        for (dapple_channel channel = 0; channel < 4; channel++)
            compare_channel(path, file, channel, sampled);
    }
}

int main(void) {
    dapple_error error;
    const dapple_status status = dp_gpu_open(&gpu, &(dp_gpu_options){0}, &error);
    if (status != DAPPLE_OK) {
        puts(error.message);
        return status == DAPPLE_ERROR_UNSUPPORTED ? TEST_SKIPPED : 1;
    }
    puts(gpu.properties.deviceName);
    const struct CMUnitTest tests[] = {cmocka_unit_test(blocks_agree), cmocka_unit_test(plain_texels_agree),
                                       cmocka_unit_test(real_dds_files_agree)};
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    dp_gpu_close(&gpu);
    return failed;
}
