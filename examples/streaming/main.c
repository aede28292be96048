/* Bakes a texture that has streamed in, a little in each frame, and hands the result to the builder. Neither
 * the texels nor the states are ever on the host. */
#include "texture.h"

#include <dapple/vulkan_bake.h>

#include <stdio.h>
#include <string.h>

#define WORK_PER_FRAME 200000 /* micro-triangles */

static const float card_uvs[6][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0, 1}, {1, 0}};

static dapple_vk_bake *begin_bake(dapple_vk_baker *baker, const example_gpu *gpu, VkImageView view,
                                  VkDeviceAddress uvs, bool for_lookups) {
    const dapple_image sizes = {.width = TEXTURE_SIZE, .height = TEXTURE_SIZE};
    const dapple_texture texture = {.mips = &sizes, .mip_count = 1};
    const dapple_vk_image image = {&texture, view, .format = TEXTURE_FORMAT, .channel = 3};

    dapple_material material = dapple_mask_material(&texture, 0.5f);
    material.level_rule = DAPPLE_LEVEL_BY_FOOTPRINT;
    material.texels_per_edge = 2;
    material.sampler.fraction_bits = gpu->support.limits.fraction_bits;

    const dapple_mesh mesh = {.surface.material = &material, .triangle_count = 2, .vertex_count = 6};
    const dapple_vk_arrays arrays = {.surface.uvs = uvs};
    const dapple_vk_input input = {&mesh, 1, &arrays, &image, 1};
    const dapple_vk_bake_options options = {
        .max_bytes = 1 << 20, .limits = &gpu->support.limits, .lookup = for_lookups};
    dapple_vk_bake *bake;
    CHECK(dapple_vk_bake_begin(baker, &input, &options, &bake, &error));
    return bake;
}

int main(void) {
    const example_gpu gpu = open_gpu(false, DAPPLE_VK_KHR);
    dapple_vk_baker *baker;
    dapple_vk_builder *builder;
    const dapple_vk_options options = {.shader_lookup = true};
    CHECK(dapple_vk_baker_create(&gpu.support.gpu, gpu.device, VK_NULL_HANDLE, NULL, NULL, &baker, &error));
    CHECK(dapple_vk_create(&gpu.support, gpu.device, &options, NULL, &builder, &error));
    const dapple_vk_path path = dapple_vk_get_opt_in(builder).path;

    const example_buffer vertices = create_buffer(&gpu, sizeof card_uvs, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    memcpy(vertices.mapped, card_uvs, sizeof card_uvs);
    const streamed_texture texture = stream_in_texture(&gpu);
    dapple_vk_bake *bake = begin_bake(baker, &gpu, texture.view, vertices.address, path == DAPPLE_VK_SHADER);

    dapple_vk_set *set = NULL;
    uint64_t frame = 0;
    for (; !set || !dapple_vk_get_set_info(set).recorded; frame++) {
        /* This example waits for each frame. An engine passes the oldest that is still in flight. */
        dapple_vk_baker_frame(baker, frame, frame);
        dapple_vk_frame(builder, frame, frame);
        if (bake && dapple_vk_bake_finished(bake)) {
            dapple_vk_bake_result result;
            CHECK(dapple_vk_bake_get_result(bake, &result, &error));
            CHECK(dapple_vk_add_resident(builder, &result.resident, NULL, &set, &error));
            printf("%u records, %zu bytes of states\n", (unsigned)result.resident.counts.record_count,
                   result.resident.counts.state_bytes);
            dapple_vk_bake_release(bake);
            bake = NULL;
        }
        begin_commands(&gpu);
        dapple_vk_baker_record(baker, gpu.commands, WORK_PER_FRAME);
        CHECK(dapple_vk_record_some(builder, gpu.commands, WORK_PER_FRAME, &error));
        finish_commands(&gpu);
    }
    /* From here on dapple_vk_get_mesh() and dapple_vk_attach() serve, as in examples/shadow. */
    printf("ready after %u frames, on the path %s\n", (unsigned)frame, dapple_vk_path_name(path));

    dapple_vk_destroy(builder);
    dapple_vk_baker_destroy(baker);
    destroy_texture(&gpu, &texture);
    destroy_buffer(&gpu, &vertices);
    close_gpu(&gpu);
    return 0;
}
