/* A baker on lavapipe under the validation layer, or on the device that DAPPLE_GPU names, and test meshes
 * baked on it. */
#ifndef DEVICE_BAKES_H
#define DEVICE_BAKES_H

#include "core/bake/bakes.h"
#include "vk_device/image.h"

#include <dapple/vulkan_bake.h>

typedef struct test_device {
    dp_gpu *gpu;
    dapple_vk_baker *baker;
    dapple_vk_queue queue;
} test_device;

extern test_device device;

/* Exits with a skip if there is no such device. Returns the failures, and a validation message is one. */
int run_on_device(const struct CMUnitTest *tests, size_t count);

/* For a test that opens a device of its own. */
void device_start(dp_gpu *gpu, const dapple_vk_options *options, const dapple_host *host);

/* A test mesh as an engine has it. Nothing that it has on the device can be read on the host. */
typedef struct device_mesh {
    dapple_vk_input input;
    dapple_mesh mesh;
    dapple_surface variants[MAX_TEST_SURFACES - 1];
    dapple_material materials[MAX_TEST_SURFACES];
    dapple_texture textures[MAX_TEST_SURFACES];
    dapple_image sizes[MAX_TEST_SURFACES][DAPPLE_MAX_MIPS];
    dapple_vk_image images[MAX_TEST_SURFACES];
    dp_gpu_image owned_images[MAX_TEST_SURFACES];
    dapple_vk_arrays arrays;
    dapple_vk_vertices variant_vertices[MAX_TEST_SURFACES - 1];
    dp_gpu_buffer buffers[2 + 2 * MAX_TEST_SURFACES];
    uint32_t buffer_count;
} device_mesh;

/* Arrays start `seed` bytes, up to 3, into their buffers, and `seed` picks each image's channel. */
void device_mesh_create(device_mesh *made, const test_mesh *input, uint32_t seed);
void device_mesh_destroy(device_mesh *made);

/* Records all that is due, `max_work` to a frame, and waits for each frame. Returns how many there were. */
uint32_t run_frames(uint64_t max_work);

/* Downloads a finished bake, and checks its layout and the counts that it reports. */
dapple_set *download(dapple_vk_bake *bake);

/* `options` and `result` may be NULL. The result's pointers are left dangling. */
dapple_set *bake_resident(const dapple_vk_input *input, const dapple_vk_bake_options *options,
                          dapple_vk_bake_result *result);

static inline dapple_set *bake_on_device(const dapple_mesh *meshes, uint32_t count) {
    return bake_resident(&(dapple_vk_input){.meshes = meshes, .mesh_count = count}, NULL, NULL);
}

/* `options` may be NULL. */
dapple_set *bake_to_host(const dapple_vk_input *input, const dapple_bake_options *options);

/* At most 1.02 times the CPU's unknown area, in at most 1.1 times its bytes. */
void assert_as_good(const char *name, const dapple_set *found, const dapple_set *by_cpu);

#endif
