/* Images that exist only on the device: block-compressed ones, other formats, and ones that are not as
 * described. */
#include "vulkan/baker/device_bakes.h"

#include <stdlib.h>
#include <string.h>

enum {
    SIZE = 32,
    TEXELS = SIZE * SIZE
};

/* Takes the test mesh's triangles and material, but its texels from the image. */
static dapple_status bake_image(const test_mesh *input, dapple_vk_image image, dapple_texture sizes,
                                dapple_set **set, dapple_error *error) {
    dapple_material material = input->surfaces[0].material;
    dapple_mesh mesh = input->mesh;
    image.texture = material.texture = &sizes;
    mesh.surface.material = &material;
    dapple_vk_bake *bake;
    assert_int_equal(
        dapple_vk_bake_begin(device.baker, &(dapple_vk_input){&mesh, 1, NULL, &image, 1}, NULL, &bake, error),
        DAPPLE_OK);
    run_frames(0);
    const dapple_status status = dapple_vk_bake_download(bake, device.queue, NULL, set, error);
    dapple_vk_bake_release(bake);
    return status;
}

static const dapple_image one_size = {.width = SIZE, .height = SIZE};
static const dapple_texture sized = {.mips = &one_size, .mip_count = 1};

/* What the device decodes, which a blit to floats shows. */
static void decode_on_device(VkImage from, uint32_t channel, float *texels) {
    const dp_gpu *gpu = device.gpu;
    static const float zeros[TEXELS][4];
    dp_gpu_image floats;
    dp_gpu_buffer read;
    assert_ok(dp_gpu_image_create(device.gpu, VK_FORMAT_R32G32B32A32_SFLOAT, SIZE, SIZE,
                                  &(dp_gpu_mip){zeros, sizeof zeros}, 1, &floats, &error));
    assert_ok(dp_gpu_buffer_create(gpu, sizeof zeros, 0, true, &read, &error));
    assert_ok(dp_gpu_begin(device.gpu, &error));
    const VkImageLayout ready = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, general = VK_IMAGE_LAYOUT_GENERAL;
    dp_gpu_change_layout(gpu, from, ready, general);
    dp_gpu_change_layout(gpu, floats.image, ready, general);
    const VkImageSubresourceLayers layers = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkImageBlit all = {layers, {{0}, {SIZE, SIZE, 1}}, layers, {{0}, {SIZE, SIZE, 1}}};
    vkCmdBlitImage(gpu->commands, from, general, floats.image, general, 1, &all, VK_FILTER_NEAREST);
    dp_gpu_barrier(gpu);
    vkCmdCopyImageToBuffer(gpu->commands, floats.image, general, read.buffer, 1,
                           &(VkBufferImageCopy){.imageSubresource = layers, .imageExtent = {SIZE, SIZE, 1}});
    dp_gpu_change_layout(gpu, from, general, ready);
    assert_ok(dp_gpu_finish(device.gpu, &error));
    for (size_t i = 0; i < TEXELS; i++)
        texels[i] = ((const float *)read.mapped)[4 * i + channel];
    dp_gpu_buffer_destroy(gpu, &read);
    dp_gpu_image_destroy(gpu, &floats);
}

/* Random bytes are valid in each of these. The oracle judges by the texels that the device itself decodes. */
static void any_format_is_read_as_the_device_decodes_it(void **unused) {
    (void)unused;
    static const struct {
        VkFormat format;
        uint32_t bits, channel; /* a texel */
    } formats[] = {{VK_FORMAT_BC1_RGBA_UNORM_BLOCK, 4, 3}, {VK_FORMAT_BC1_RGB_UNORM_BLOCK, 4, 1},
                   {VK_FORMAT_BC2_UNORM_BLOCK, 8, 3},      {VK_FORMAT_BC3_SRGB_BLOCK, 8, 3},
                   {VK_FORMAT_BC4_UNORM_BLOCK, 4, 0},      {VK_FORMAT_BC5_UNORM_BLOCK, 8, 1},
                   {VK_FORMAT_BC7_UNORM_BLOCK, 8, 3},      {VK_FORMAT_BC7_SRGB_BLOCK, 8, 2},
                   {VK_FORMAT_B8G8R8A8_SRGB, 32, 0},       {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 32, 1},
                   {VK_FORMAT_R5G6B5_UNORM_PACK16, 16, 2}, {VK_FORMAT_R16_UNORM, 16, 0}};
    for (uint32_t i = 0; i < COUNT(formats); i++) {
        uint8_t bytes[4 * TEXELS];
        uint64_t seed = i;
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = (uint8_t)random_bits(&seed);
        dp_gpu_image image;
        assert_ok(dp_gpu_image_create(device.gpu, formats[i].format, SIZE, SIZE,
                                      &(dp_gpu_mip){bytes, TEXELS * formats[i].bits / 8}, 1, &image, &error));
        test_mesh *input = test_mesh_foliage(i, SIZE, 3, 0.3, 5);
        decode_on_device(image.image, formats[i].channel, input->surfaces[0].texels[0]);
        for (int named = 0; named < 2; named++) {
            dapple_set *set = NULL;
            const dapple_vk_image view = {.view = image.view,
                                          .format = named ? formats[i].format : VK_FORMAT_UNDEFINED,
                                          .channel = formats[i].channel};
            assert_ok(bake_image(input, view, sized, &set, &error));
            assert_true(set->record_count > 0);
            assert_exact(input, set, 0);
            assert_tight(input, set, 0);
            dapple_set_destroy(set);
        }
        test_mesh_destroy(input);
        dp_gpu_image_destroy(device.gpu, &image);
    }
}

/* The view begins at the first mip that has streamed in. */
static void finer_mips_need_not_be_resident(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, SIZE, 3, 0.3, 4);
    dp_gpu_image image;
    assert_ok(dp_gpu_image_create(device.gpu, VK_FORMAT_R32_SFLOAT, SIZE, SIZE,
                                  &(dp_gpu_mip){input->surfaces[0].texels[0], TEXELS * sizeof(float)}, 1,
                                  &image, &error));
    const dapple_image sizes[] = {{.width = 2 * SIZE, .height = 2 * SIZE}, one_size};
    dapple_sampler *sampler = &input->surfaces[0].material.sampler;
    sampler->first_mip = sampler->last_mip = 1;
    dapple_set *set = NULL;
    assert_ok(bake_image(input, (dapple_vk_image){.view = image.view},
                         (dapple_texture){.mips = sizes, .mip_count = 2, .first_resident_mip = 1}, &set,
                         &error));
    sampler->first_mip = sampler->last_mip = 0;
    assert_exact(input, set, 0);
    assert_tight(input, set, 0);
    dapple_set_destroy(set);
    test_mesh_destroy(input);
    dp_gpu_image_destroy(device.gpu, &image);
}

static void an_image_that_is_not_as_described_is_an_error(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, SIZE, 3, 0.3, 4);
    float texels[TEXELS] = {[700] = 0.3f, [900] = 2};
    dp_gpu_image image;
    assert_ok(dp_gpu_image_create(device.gpu, VK_FORMAT_R32_SFLOAT, SIZE, SIZE,
                                  &(dp_gpu_mip){texels, sizeof texels}, 1, &image, &error));
    const dapple_image larger = {.width = 2 * SIZE, .height = SIZE};
    const struct {
        VkFormat format;
        dapple_texture sizes;
    } cases[] = {{VK_FORMAT_R8_UNORM, sized},
                 {VK_FORMAT_BC4_UNORM_BLOCK, sized},
                 {VK_FORMAT_R32_SFLOAT, {.mips = &larger, .mip_count = 1}}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        dapple_set *set;
        dapple_error refusal;
        assert_int_equal(bake_image(input, (dapple_vk_image){.view = image.view, .format = cases[i].format},
                                    cases[i].sizes, &set, &refusal),
                         DAPPLE_ERROR_ARGUMENT);
        assert_non_null(strstr(refusal.message, "not as described"));
    }
    const dapple_vk_image wrong = {input->surfaces[0].material.texture, image.view,
                                   .format = VK_FORMAT_R8_UNORM};
    dapple_set *set;
    assert_int_equal(dapple_vk_bake_to_host(device.baker, device.queue,
                                            &(dapple_vk_input){&input->mesh, 1, NULL, &wrong, 1}, NULL, NULL,
                                            &set, NULL, NULL),
                     DAPPLE_ERROR_ARGUMENT);
    test_mesh_destroy(input);
    dp_gpu_image_destroy(device.gpu, &image);
}

static void a_texel_that_is_no_number_is_not_as_described(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, SIZE, 3, 0.3, 4);
    const float texels[TEXELS] = {[700] = NAN};
    dp_gpu_image image;
    assert_ok(dp_gpu_image_create(device.gpu, VK_FORMAT_R32_SFLOAT, SIZE, SIZE,
                                  &(dp_gpu_mip){texels, sizeof texels}, 1, &image, &error));
    dapple_set *set;
    assert_int_equal(bake_image(input, (dapple_vk_image){.view = image.view, .format = VK_FORMAT_R8_UNORM},
                                sized, &set, NULL),
                     DAPPLE_ERROR_ARGUMENT);
    test_mesh_destroy(input);
    dp_gpu_image_destroy(device.gpu, &image);
}

static void a_back_end_keeps_its_images_through_another_bake(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, SIZE, 3, 0.3, 4), *other = test_mesh_foliage(2, SIZE, 3, 0.3, 4);
    device_mesh on_device;
    device_mesh_create(&on_device, input, 0);
    dapple_bake_options options = dapple_default_bake_options();
    options.backend = dapple_vk_get_backend(device.baker, device.queue, on_device.images, 1);
    dapple_set_destroy(bake_to_host(&(dapple_vk_input){.meshes = &other->mesh, .mesh_count = 1}, NULL));
    dapple_mesh mesh = input->mesh;
    mesh.surface.material = on_device.materials;
    dapple_set *set = bake_meshes(&mesh, 1, &options);
    assert_right(input, set);
    dapple_set_destroy(set);
    device_mesh_destroy(&on_device);
    test_mesh_destroy(input);
    test_mesh_destroy(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_format_is_read_as_the_device_decodes_it),
        cmocka_unit_test(a_back_end_keeps_its_images_through_another_bake),
        cmocka_unit_test(finer_mips_need_not_be_resident),
        cmocka_unit_test(an_image_that_is_not_as_described_is_an_error),
        cmocka_unit_test(a_texel_that_is_no_number_is_not_as_described),
    };
    return run_on_device(tests, COUNT(tests));
}
