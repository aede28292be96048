/* Bakes while a game runs, under the test layer: a cap on each frame's work, release in flight, and the way
 * from a bake to a BLAS. */
#include "vulkan/baker/device_bakes.h"
#include "vulkan/builder/rig.h"

static uint32_t live_buffers, dispatches;
static uint64_t largest_buffer;

static VkResult create_buffer(void *user, const VkBufferCreateInfo *info, bool host_visible,
                              dapple_vk_buffer *made) {
    dp_gpu_buffer buffer;
    if (dp_gpu_buffer_create(user, info->size, info->usage, host_visible, &buffer, NULL) != DAPPLE_OK)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    *made = (dapple_vk_buffer){buffer.buffer, buffer.mapped, buffer.memory};
    live_buffers++;
    largest_buffer = info->size > largest_buffer ? info->size : largest_buffer;
    return VK_SUCCESS;
}

static void destroy_buffer(void *user, const dapple_vk_buffer *buffer) {
    dp_gpu_buffer_destroy(user, &(dp_gpu_buffer){.buffer = buffer->buffer, .memory = buffer->allocation});
    live_buffers--;
}

static VKAPI_ATTR void VKAPI_CALL count_dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y,
                                                 uint32_t z) {
    dispatches++;
    vkCmdDispatch(commands, x, y, z);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_function(VkDevice handle, const char *name) {
    return strcmp(name, "vkCmdDispatch") == 0 ? (PFN_vkVoidFunction)count_dispatch
                                              : vkGetDeviceProcAddr(handle, name);
}

static void start(void) {
    rig_start((dapple_vk_options){0});
    device_start(&rig.gpu,
                 &(dapple_vk_options){.allocator = {create_buffer, destroy_buffer, &rig.gpu},
                                      .get_device_proc_addr = get_function},
                 &rig.memory.host);
}

/* The builder goes first, as it may hold a bake. */
static int end(void **state) {
    vkDeviceWaitIdle(rig.gpu.device);
    dapple_vk_destroy(rig.builder);
    rig.builder = NULL;
    dapple_vk_baker_destroy(device.baker);
    assert_int_equal(live_buffers, 0);
    return rig_end_test(state);
}

static dapple_vk_bake *begin(const test_mesh *input, dapple_vk_bake_options options) {
    dapple_vk_bake *bake = NULL;
    assert_ok(dapple_vk_bake_begin(device.baker, &(dapple_vk_input){.meshes = &input->mesh, .mesh_count = 1},
                                   &options, &bake, &error));
    return bake;
}

static uint64_t hash_and_release(dapple_vk_bake *bake) {
    dapple_set *set = download(bake);
    const uint64_t hash = hash_set(set);
    dapple_set_destroy(set);
    dapple_vk_bake_release(bake);
    return hash;
}

static void any_cap_on_work_gives_the_same_bytes(void **unused) {
    (void)unused;
    start();
    test_mesh *input = test_mesh_foliage(1, 100, 150, 0.2, 4);
    const uint32_t micro_triangles = 150 << 8;
    dapple_vk_bake *bake = begin(input, (dapple_vk_bake_options){0});
    assert_int_equal(run_frames(0), 1);
    const uint64_t whole = hash_and_release(bake);
    for (uint32_t cap = 1; cap < micro_triangles; cap *= 20) {
        dapple_vk_bake *first = begin(input, (dapple_vk_bake_options){0}),
                       *second = begin(input, (dapple_vk_bake_options){0});
        assert_false(dapple_vk_bake_finished(first));
        assert_int_equal(dapple_vk_bake_get_result(first, &(dapple_vk_bake_result){0}, NULL),
                         DAPPLE_ERROR_ARGUMENT);
        /* No workgroup classifies more than 2,048. */
        assert_true(run_frames(cap) >= micro_triangles / (cap > 2048 ? cap : 2048));
        assert_int_equal(hash_and_release(first), whole);
        assert_int_equal(hash_and_release(second), whole);
    }
    test_mesh_destroy(input);
}

/* The host must allow for 16 MiB of states until it has read back that there are 4 KiB. */
static void a_loose_cap_on_bytes_costs_few_frames(void **unused) {
    (void)unused;
    start();
    test_mesh *input = test_mesh_foliage(1, 64, 16, 0.5, DAPPLE_MAX_LEVEL);
    input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_FOOTPRINT;
    input->surfaces[0].material.texels_per_edge = 1;
    dapple_vk_bake *bake = begin(input, (dapple_vk_bake_options){.max_bytes = 16 << 20});
    assert_in_range(run_frames(1 << 16), 2, 6);
    dapple_set *set = download(bake);
    assert_right(input, set);
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

static void a_bake_may_be_released_at_any_stage(void **unused) {
    (void)unused;
    start();
    test_mesh *input =
        test_mesh_foliage(1, 2200, 2, 0.01, 3); /* too large for a spare buffer to outlive it */
    for (uint64_t work = 1, frame = 1; work < 1 << 22; work *= 128, frame += 2) {
        dapple_vk_baker_frame(device.baker, frame, frame);
        dapple_vk_bake *bake = begin(input, (dapple_vk_bake_options){0});
        const uint32_t buffers = live_buffers;
        assert_ok(dp_gpu_begin(&rig.gpu, &error));
        dapple_vk_baker_record(device.baker, rig.gpu.commands, work);
        dapple_vk_bake_release(bake);
        dispatches = 0;
        assert_false(dapple_vk_baker_record(device.baker, rig.gpu.commands, 0));
        assert_int_equal(dispatches, 0);
        dapple_vk_baker_frame(device.baker, frame + 1, frame);
        assert_int_equal(live_buffers, buffers);
        assert_ok(dp_gpu_finish(&rig.gpu, &error));
        dapple_vk_baker_frame(device.baker, frame + 1, frame + 1);
        assert_true(live_buffers <= buffers - 2);
    }
    test_mesh_destroy(input);
}

static void a_vertex_buffer_of_many_meshes_is_read_back_once(void **unused) {
    (void)unused;
    enum {
        MESHES = 16,
        TRIANGLES = 20000
    };
    start();
    test_mesh *input = test_mesh_foliage(1, 32, TRIANGLES, 0.3, 3);
    device_mesh on_device;
    device_mesh_create(&on_device, input, 0);
    input->mesh.triangle_count = on_device.mesh.triangle_count = 2;
    dapple_mesh meshes[MESHES];
    dapple_vk_arrays arrays[MESHES];
    for (uint32_t m = 0; m < MESHES; m++) {
        meshes[m] = on_device.mesh;
        arrays[m] = on_device.arrays;
    }
    largest_buffer = 0;
    dapple_set *set = bake_to_host(&(dapple_vk_input){meshes, MESHES, arrays, on_device.images, 1}, NULL);
    assert_in_range(largest_buffer, 1, 3 * sizeof(float[TRIANGLES][3][2]));
    assert_exact(input, set, MESHES - 1);
    dapple_set_destroy(set);
    device_mesh_destroy(&on_device);
    test_mesh_destroy(input);
}

/* The bake is released, and its memory offered to another, before the builder has copied it. */
static void bake_build_and_attach(void **unused) {
    (void)unused;
    start();
    for (uint32_t level = 1; level <= 4; level++) {
        test_mesh *input = test_mesh_foliage(level, 64, 50, 0.2, level),
                  *other = test_mesh_foliage(9, 64, 50, 0.2, level);
        input->surfaces[0].material.format = level == 2 ? DAPPLE_FORMAT_2_STATE : DAPPLE_FORMAT_4_STATE;
        const dapple_vk_bake_options options = {.limits = &rig.gpu.support.limits,
                                                .lookup = rig.path == DAPPLE_VK_SHADER};
        dapple_vk_bake *bake = begin(input, options);
        run_frames(5000);
        dapple_set *baked = download(bake);
        dapple_vk_bake_result result;
        dapple_vk_set *set = NULL;
        assert_ok(dapple_vk_bake_get_result(bake, &result, &error));
        assert_ok(dapple_vk_add_resident(rig.builder, &result.resident, NULL, &set, &error));
        dapple_vk_bake_release(bake);
        dapple_vk_baker_idle(device.baker);
        begin(other, options);
        run_frames(0);
        assert_matches(set, baked);
        dapple_set_destroy(baked);
        test_mesh_destroy(input);
        test_mesh_destroy(other);
    }
}

#define TEST(name) cmocka_unit_test_teardown(name, end)

int main(void) {
    const struct CMUnitTest all[] = {
        TEST(a_bake_may_be_released_at_any_stage), TEST(any_cap_on_work_gives_the_same_bytes),
        TEST(a_loose_cap_on_bytes_costs_few_frames), TEST(a_vertex_buffer_of_many_meshes_is_read_back_once),
        TEST(bake_build_and_attach)};
    const struct CMUnitTest building[] = {TEST(bake_build_and_attach)};
    rig_prepare();
    int failures = rig_run("neither", all);
    failures += rig_run("EXT", building);
    return failures + rig_run("KHR", building);
}
