/* Each allocation of the host and of the device fails in turn, from adding a set to replacing it. */
#include "vulkan/builder/rig.h"

static dapple_set *old, *new;
static test_blas blas;
static bool saw_failure;

/* A call may fail for want of memory, and must then succeed when it is made again. */
#define RETRY(call)                                        \
    do {                                                   \
        dapple_error error = {0};                          \
        const dapple_status status = (call);               \
        if (status != DAPPLE_OK) {                         \
            assert_int_equal(status, DAPPLE_ERROR_MEMORY); \
            assert_holds(error.message, "memory");         \
            saw_failure = true;                            \
            assert_int_equal(call, DAPPLE_OK);             \
        }                                                  \
    } while (0)

/* The application's own Vulkan calls and its tracking are kept from failing. */
static double lost_share(const dapple_vk_set *set, const dapple_set *baked) {
    const uint32_t countdown = rig.layer->fail_countdown;
    const size_t fail_at = rig.memory.fail_at, allocations = rig.memory.allocations;
    rig.memory.fail_at = rig.layer->fail_countdown = 0;
    blas_build(&blas, set, baked);
    const double lost = blas_lost_share(&blas, baked);
    blas_destroy(&blas);
    rig.layer->fail_countdown = countdown;
    rig.memory.fail_at = fail_at;
    rig.memory.allocations = allocations;
    return lost;
}

/* This one fails above the validation layer, which takes any submission to be running. */
static VkResult submit_or_fail(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
    if (rig.layer->fail_countdown && --rig.layer->fail_countdown == 0)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    return vkQueueSubmit(queue, count, submits, fence);
}

static PFN_vkVoidFunction get_function(VkDevice device, const char *name) {
    return strcmp(name, "vkQueueSubmit") ? vkGetDeviceProcAddr(device, name)
                                         : (PFN_vkVoidFunction)submit_or_fail;
}

static void submit_and_wait(void) {
    const dapple_vk_submission submission = {.queue = rig.gpu.queue, .queue_family = rig.gpu.queue_family};
    RETRY(dapple_vk_submit(rig.builder, &submission, &error));
    vkQueueWaitIdle(rig.gpu.queue);
    dapple_vk_idle(rig.builder);
}

static void add_compact_and_replace(void) {
    const VkAccelerationStructureKHR first = (VkAccelerationStructureKHR)&old,
                                     second = (VkAccelerationStructureKHR) & new;
    const dapple_vk_gpu gpu = dp_gpu_describe(&rig.gpu, rig.gpu.physical_device);
    const dapple_vk_options options = {.shader_lookup = true, .get_device_proc_addr = get_function};
    dapple_vk_support support;
    dapple_vk_set *set;
    RETRY(dapple_vk_query(&gpu, DAPPLE_VK_KHR, &rig.memory.host, &support, &error));
    RETRY(dapple_vk_create(&support, rig.gpu.device, &options, &rig.memory.host, &rig.builder, &error));
    RETRY(dapple_vk_add(rig.builder, old, &(dapple_vk_set_options){.compact = true}, &set, &error));
    submit_and_wait();
    const dapple_vk_mesh mesh = dapple_vk_get_mesh(set, 0);
    RETRY(dapple_vk_track(rig.builder, first, 0, &mesh, 1, &error));
    RETRY(dapple_vk_track_copy(rig.builder, second, first, &error));
    submit_and_wait();
    assert_true(lost_share(set, old) == 0);
    RETRY(dapple_vk_replace(rig.builder, set, new, &(dapple_vk_set_options){.budget = 6000}, &error));
    submit_and_wait();
    assert_true(lost_share(set, new) < 1);
    assert_int_equal(dapple_vk_get_stale(rig.builder, NULL, 0), 2);
    rig_end_test(NULL);
}

/* A change of shares that finds no memory is no error: the next recording makes it. */
static void share_a_budget(void) {
    dapple_vk_options options = {.shader_lookup = true, .get_device_proc_addr = get_function};
    dapple_vk_set *low, *high;
    RETRY(dapple_vk_create(&rig.gpu.support, rig.gpu.device, &options, NULL, &rig.builder, &error));
    RETRY(dapple_vk_add(rig.builder, old, NULL, &low, &error));
    options.budget = 7 * dapple_vk_get_set_info(low).bytes / 4;
    dapple_vk_destroy(rig.builder);
    RETRY(
        dapple_vk_create(&rig.gpu.support, rig.gpu.device, &options, &rig.memory.host, &rig.builder, &error));
    RETRY(dapple_vk_add(rig.builder, old, NULL, &low, &error));
    RETRY(dapple_vk_add(rig.builder, old, &(dapple_vk_set_options){.priority = 2}, &high, &error));
    for (uint32_t recordings = 0; recordings < 2; recordings++) {
        submit_and_wait();
        assert_true(dapple_vk_get_memory(rig.builder).current <= options.budget);
    }
    assert_false(dapple_vk_get_set_info(high).lowered);
    assert_in_range(dapple_vk_get_set_info(low).bytes, 1, options.budget);
    rig_end_test(NULL);
}

typedef struct scenario {
    void (*run)(void);
} scenario;

static void every_host_allocation_fails(void **state) {
    size_t at = 0, failures = 0;
    do {
        strict_host_init(&rig.memory, 1);
        rig.memory.fail_at = ++at;
        saw_failure = false;
        ((const scenario *)*state)->run();
        failures += saw_failure;
    } while (rig.memory.allocations >= at);
    assert_true(failures > 20);
}

static void every_device_call_fails(void **state) {
    uint32_t at = 0, failures = 0;
    strict_host_init(&rig.memory, 1);
    do {
        rig.layer->fail_countdown = ++at;
        saw_failure = false;
        ((const scenario *)*state)->run();
        failures += saw_failure;
    } while (rig.layer->fail_countdown == 0);
    rig.layer->fail_countdown = 0;
    assert_true(failures > 5);
}

static void a_failed_call_leaves_a_usable_builder(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_vk_set *set;
    rig.layer->fail_countdown = 2;
    assert_int_equal(dapple_vk_add(rig.builder, old, NULL, &set, NULL), DAPPLE_ERROR_MEMORY);
    assert_int_equal(dapple_vk_get_memory(rig.builder).allocated, 0);
    assert_true(lost_share(set, old) == 1);
    assert_ok(dapple_vk_release(rig.builder, set, &error));

    set = rig_add(old, (dapple_vk_set_options){0});
    rig_flush();
    rig.layer->fail_countdown = 2;
    assert_int_equal(dapple_vk_replace(rig.builder, set, new, NULL, NULL), DAPPLE_ERROR_MEMORY);
    assert_int_equal(dapple_vk_replace(rig.builder, set, &(dapple_set){0}, NULL, NULL),
                     DAPPLE_ERROR_ARGUMENT);
    assert_true(lost_share(set, old) == 0);
}

int main(void) {
    scenario lifetime = {add_compact_and_replace}, budget = {share_a_budget};
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(every_host_allocation_fails, &lifetime),
                                       cmocka_unit_test_prestate(every_host_allocation_fails, &budget),
                                       cmocka_unit_test_prestate(every_device_call_fails, &lifetime),
                                       cmocka_unit_test_prestate(every_device_call_fails, &budget),
                                       RIG_TEST(a_failed_call_leaves_a_usable_builder)};
    rig_prepare();
    old = rig_random_set((set_spec){2, 16, 14, .min_level = 4, .max_level = 4});
    new = rig_random_set((set_spec){2, 16, 14, 6, 6, .format = DAPPLE_FORMAT_4_STATE});
    int failures = rig_run("neither", tests);
    failures += rig_run("EXT 5 5", tests);
    failures += rig_run("KHR 5 5 5 12", tests);
    dapple_set_destroy(old);
    dapple_set_destroy(new);
    return failures;
}
