#include "vulkan/baker/device_bakes.h"

#include "base/mesh_arrays.h"

#include <stdio.h>
#include <stdlib.h>

test_device device;
static uint32_t validation_messages;
static uint64_t frame;

static void note_message(void *user, const char *text) {
    (void)user;
    if (validation_messages++ < 10)
        fprintf(stderr, "%s\n", text);
}

void device_start(dp_gpu *gpu, const dapple_vk_options *options, const dapple_host *host) {
    device = (test_device){gpu, NULL, {gpu->queue, gpu->queue_family}};
    assert_ok(dapple_vk_baker_create(&gpu->support.gpu, gpu->device, VK_NULL_HANDLE, options, host,
                                     &device.baker, &error));
}

int run_on_device(const struct CMUnitTest *tests, size_t count) {
    static const char *const validation = "VK_LAYER_KHRONOS_validation";
    const bool software = !getenv("DAPPLE_GPU");
    const dp_gpu_options options = {.software = software,
                                    .api_version = VK_API_VERSION_1_2,
                                    .layers = &validation,
                                    .layer_count = software,
                                    .messages.line = software ? note_message : NULL};
    static dp_gpu gpu;
    dapple_error refusal;
    if (dp_gpu_open(&gpu, &options, &refusal) != DAPPLE_OK) {
        printf("skipped: %s. See scripts/vulkan-env.\n", refusal.message);
        exit(TEST_SKIPPED);
    }
    device_start(&gpu, NULL, NULL);
    const int failures = _cmocka_run_group_tests(gpu.properties.deviceName, tests, count, NULL, NULL);
    dapple_vk_baker_destroy(device.baker);
    dp_gpu_close(&gpu);
    return failures + (validation_messages > 0);
}

static VkDeviceAddress upload(device_mesh *made, const void **data, size_t bytes, uint32_t seed) {
    if (!*data)
        return 0;
    dp_gpu_buffer *buffer = &made->buffers[made->buffer_count++];
    assert_ok(dp_gpu_buffer_create(device.gpu, bytes + 8, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, true, buffer,
                                   &error));
    memcpy((uint8_t *)buffer->mapped + seed % 4, *data, bytes);
    *data = NULL;
    return buffer->address + seed % 4;
}

static VkDeviceAddress upload_attribute(device_mesh *made, dapple_attribute *attribute, size_t numbers,
                                        uint32_t seed) {
    const size_t size = numbers * dp_type_size(attribute->type);
    return upload(made, &attribute->data,
                  (made->mesh.vertex_count - 1) * (attribute->stride ? attribute->stride : size) + size,
                  seed);
}

/* Vulkan's mips halve, and are all of one format. */
static bool can_be_image(const dapple_texture *texture) {
    const dapple_image *mips = texture->mips;
    for (uint32_t i = 0; i < texture->mip_count; i++)
        if (i >= dapple_mip_count(mips->width, mips->height) || mips[i].type != mips->type ||
            mips[i].width != (mips->width >> i ? mips->width >> i : 1) ||
            mips[i].height != (mips->height >> i ? mips->height >> i : 1))
            return false;
    return true;
}

/* The baker takes a float image with a tolerance to have texels outside 0 to 1, and so knows less than the
 * oracle if it has none. */
static bool would_lose_as_image(const test_surface *surface) {
    bool loses = surface->mips[0].type == DAPPLE_FLOAT32 && surface->texture.tolerance > 0;
    for (size_t i = 0; i < (size_t)surface->mips[0].width * surface->mips[0].height; i++)
        loses &= surface->texels[0][i] >= 0 && surface->texels[0][i] <= 1;
    return loses;
}

static void make_image(device_mesh *made, const test_surface *from, uint32_t s, uint32_t channel) {
    const dapple_texture *texture = from->material.texture;
    dapple_image opened[DAPPLE_MAX_MIPS];
    assert_ok(dapple_texture_open(texture, NULL, opened, &error));
    const size_t size = dp_type_size(opened->type);
    const VkFormat format = size == 1   ? VK_FORMAT_R8G8B8A8_UNORM
                            : size == 2 ? VK_FORMAT_R16G16B16A16_UNORM
                                        : VK_FORMAT_R32G32B32A32_SFLOAT;
    dp_gpu_mip mips[DAPPLE_MAX_MIPS];
    for (uint32_t i = 0; i < texture->mip_count; i++) {
        const dapple_image *mip = &opened[i];
        uint8_t *texels = calloc((size_t)mip->width * mip->height, 4 * size);
        mips[i] = (dp_gpu_mip){texels, (size_t)mip->width * mip->height * 4 * size};
        for (size_t at = 0; at < (size_t)mip->width * mip->height; at++)
            memcpy(texels + (4 * at + channel) * size,
                   (const uint8_t *)mip->pixels + at / mip->width * mip->row_stride +
                       at % mip->width * mip->pixel_stride,
                   size);
        made->sizes[s][i] = (dapple_image){.width = mip->width, .height = mip->height};
    }
    assert_ok(dp_gpu_image_create(device.gpu, format, opened->width, opened->height, mips, texture->mip_count,
                                  &made->owned_images[s], &error));
    for (uint32_t i = 0; i < texture->mip_count; i++)
        free((void *)mips[i].data);
    dapple_texture_close(texture, NULL, opened);
    made->textures[s] = (dapple_texture){.mips = made->sizes[s],
                                         .mip_count = texture->mip_count,
                                         .tolerance = texture->tolerance,
                                         .hash = 1 + s};
    made->materials[s].texture = &made->textures[s];
    made->images[made->input.image_count++] = (dapple_vk_image){
        &made->textures[s], made->owned_images[s].view, .format = format, .channel = channel};
}

void device_mesh_create(device_mesh *made, const test_mesh *input, uint32_t seed) {
    *made = (device_mesh){.input = {&made->mesh, 1, &made->arrays, made->images, 0},
                          .mesh = input->mesh,
                          .arrays.variants = made->variant_vertices};
    dapple_mesh *mesh = &made->mesh;
    mesh->variants = made->variants;
    const size_t corners =
        mesh->topology == DAPPLE_TRIANGLE_LIST ? 3 * (size_t)mesh->triangle_count : mesh->triangle_count + 2;
    made->arrays.indices = upload(made, &mesh->indices, corners * mesh->index_size, seed);
    made->arrays.levels = upload(made, &(const void *){mesh->levels}, mesh->triangle_count, seed);
    mesh->levels = NULL;
    for (uint32_t s = 0; s <= mesh->variant_count; s++) {
        dapple_surface *surface = s ? &made->variants[s - 1] : &mesh->surface;
        dapple_vk_vertices *at = s ? &made->variant_vertices[s - 1] : &made->arrays.surface;
        *surface = *dp_mesh_surface(&input->mesh, s);
        made->materials[s] = *surface->material;
        surface->material = &made->materials[s];
        at->uvs = upload_attribute(made, &surface->uvs, 2, seed);
        at->vertex_alpha = upload_attribute(made, &surface->vertex_alpha, 1, seed);
        if (surface->material->texture && can_be_image(surface->material->texture) &&
            !would_lose_as_image(&input->surfaces[s]))
            make_image(made, &input->surfaces[s], s, (seed / 4 + s) % 4);
    }
}

void device_mesh_destroy(device_mesh *made) {
    for (uint32_t i = 0; i < made->buffer_count; i++)
        dp_gpu_buffer_destroy(device.gpu, &made->buffers[i]);
    for (uint32_t s = 0; s < MAX_TEST_SURFACES; s++)
        dp_gpu_image_destroy(device.gpu, &made->owned_images[s]);
}

uint32_t run_frames(uint64_t max_work) {
    uint32_t frames = 0;
    for (bool left = true; left; frames++) {
        assert_ok(dp_gpu_begin(device.gpu, &error));
        left = dapple_vk_baker_record(device.baker, device.gpu->commands, max_work);
        assert_ok(dp_gpu_finish(device.gpu, &error));
        frame++;
        dapple_vk_baker_frame(device.baker, frame, frame);
    }
    return frames;
}

static void assert_same_usage(const dapple_usage *a, uint32_t a_count, const dapple_usage *b,
                              uint32_t b_count) {
    assert_int_equal(a_count, b_count);
    for (const dapple_usage *bar = a; bar < a + a_count; bar++) {
        uint32_t matches = 0;
        for (uint32_t i = 0; i < b_count; i++)
            matches += memcmp(bar, &b[i], sizeof *bar) == 0;
        assert_int_equal(matches, 1);
    }
}

static void assert_packed(const dapple_set *set) {
    size_t offset = 0;
    for (int under_a_word = 0; under_a_word < 2; under_a_word++)
        for (const dapple_record *record = set->records; record < set->records + set->record_count;
             record++) {
            const size_t bytes = dapple_record_bytes(record->level, record->format);
            if ((bytes < 4) != under_a_word)
                continue;
            assert_int_equal(record->offset, offset);
            assert_record_is_needed(set, (uint32_t)(record - set->records));
            offset += bytes;
        }
    assert_int_equal(offset, set->state_bytes);
}

dapple_set *download(dapple_vk_bake *bake) {
    dapple_vk_bake_result result;
    dapple_set *set = NULL;
    assert_ok(dapple_vk_bake_get_result(bake, &result, &error));
    assert_ok(dapple_vk_bake_download(bake, device.queue, NULL, &set, &error));
    /* The set's histograms were counted afresh on the host. */
    const dapple_set *counts = &result.resident.counts;
    assert_same_usage(counts->usage, counts->usage_count, set->usage, set->usage_count);
    for (uint32_t m = 0; m < set->mesh_count; m++)
        assert_same_usage(counts->meshes[m].usage, counts->meshes[m].usage_count, set->meshes[m].usage,
                          set->meshes[m].usage_count);
    assert_packed(set);
    return set;
}

dapple_set *bake_resident(const dapple_vk_input *input, const dapple_vk_bake_options *options,
                          dapple_vk_bake_result *result) {
    dapple_vk_bake *bake = NULL;
    assert_ok(dapple_vk_bake_begin(device.baker, input, options, &bake, &error));
    assert_int_equal(run_frames(0), 1);
    if (result)
        assert_ok(dapple_vk_bake_get_result(bake, result, &error));
    dapple_set *set = download(bake);
    dapple_vk_bake_release(bake);
    return set;
}

dapple_set *bake_to_host(const dapple_vk_input *input, const dapple_bake_options *options) {
    dapple_set *set = NULL;
    assert_ok(dapple_vk_bake_to_host(device.baker, device.queue, input, options, &(dapple_host){.threads = 2},
                                     &set, NULL, &error));
    assert_well_formed(set);
    return set;
}

void assert_as_good(const char *name, const dapple_set *found, const dapple_set *by_cpu) {
    dapple_stats ours, theirs;
    assert_ok(dapple_set_stats(found, NULL, NULL, NULL, &ours, &error));
    assert_ok(dapple_set_stats(by_cpu, NULL, NULL, NULL, &theirs, &error));
    if (!(dapple_unknown_share(&ours) <= 1.02 * dapple_unknown_share(&theirs) &&
          (double)ours.bytes <= 1.1 * (double)theirs.bytes))
        fail_msg("%s: %.4f unknown in %llu bytes, where the CPU has %.4f in %llu", name,
                 dapple_unknown_share(&ours), (unsigned long long)ours.bytes, dapple_unknown_share(&theirs),
                 (unsigned long long)theirs.bytes);
}
