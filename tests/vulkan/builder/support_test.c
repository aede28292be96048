/* Choosing a path, enabling it, and doing nothing where there is none. */
#include "vulkan/builder/rig.h"

#include <stdio.h>
#include <stdlib.h>

static test_blas blas;

static bool lists(const char *const *names, uint32_t count, const char *name) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++)
        found += !strcmp(names[i], name);
    return found == 1;
}

static void the_best_path_on_offer_is_taken(void **state) {
    (void)state;
    const struct {
        const char *offer;
        dapple_vk_path best, path;
        const char *reason;
    } cases[] = {{"KHR+EXT 3 4 5 600 6", DAPPLE_VK_KHR, DAPPLE_VK_KHR, ""},
                 {"KHR+EXT 3 4 5 600 16", DAPPLE_VK_EXT, DAPPLE_VK_EXT, ""},
                 {"KHR+EXT", DAPPLE_VK_NONE, DAPPLE_VK_NONE, "switched off"},
                 {"EXT 3 4", DAPPLE_VK_KHR, DAPPLE_VK_EXT, "VK_KHR_opacity_micromap is not offered"},
                 {"KHR", DAPPLE_VK_EXT, DAPPLE_VK_NONE, "VK_EXT_opacity_micromap is not offered"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rig_open(cases[i].offer, (dp_gpu_options){.micromaps = cases[i].best}, true);
        const dapple_vk_support support = rig.gpu.support;
        const bool khr = cases[i].path == DAPPLE_VK_KHR, none = cases[i].path == DAPPLE_VK_NONE;
        assert_int_equal(support.path, cases[i].path);
        assert_string_equal(support.reason, cases[i].reason);
        assert_int_equal(support.limits.max_2_state_level, none ? 12 : 3);
        assert_int_equal(support.limits.max_4_state_level, none ? 12 : 4);
        assert_int_equal(support.limits.max_lossy_level, none ? 12 : khr ? 5 : 4);
        assert_int_equal(support.limits.max_records, khr ? 600 : dapple_no_limits().max_records);
        assert_int_equal(support.byte_indices, khr);
        assert_int_equal(support.limits.fraction_bits, khr ? 6 : 8);
        rig_start((dapple_vk_options){.updatable = true, .allow_disable = true});
        const dapple_vk_opt_in opt_in = dapple_vk_get_opt_in(rig.builder);
        assert_int_equal(opt_in.ray_query_mode, khr);
        assert_int_equal(opt_in.pipeline_flags, none ? 0 : 0x1000000);
        assert_int_equal(opt_in.force_2_state, !none);
        assert_int_equal(opt_in.pipeline_flags_2, opt_in.pipeline_flags);
        assert_int_equal(opt_in.forbidden_pipeline_flags_2, none ? 0 : 0x22000000000);
        assert_int_equal(opt_in.forbidden_shader_flags, none ? 0 : 0x1000);
        assert_int_equal(opt_in.blas_flags, none ? 0 : 0xc1);
        rig_end_test(NULL);
        assert_int_equal(rig_closed(0), 0);
    }
}

static void vulkan_1_2_gets_its_dependencies(void **state) {
    (void)state;
    dapple_set *baked = rig_random_set((set_spec){2, 30, 10, .max_level = 3, .index_size = 1});
    for (dapple_vk_path path = DAPPLE_VK_EXT; path <= DAPPLE_VK_KHR; path++) {
        rig_open("KHR+EXT", (dp_gpu_options){.micromaps = path, .api_version = VK_API_VERSION_1_2}, true);
        assert_true(
            lists(rig.gpu.support.extensions, rig.gpu.support.extension_count, "VK_KHR_synchronization2"));
        rig_start((dapple_vk_options){0});
        blas_build(&blas, rig_add(baked, (dapple_vk_set_options){0}), baked);
        assert_blas_equals(&blas, baked);
        blas_destroy(&blas);
        rig_end_test(NULL);
        assert_int_equal(rig_closed(0), 0);
    }
    dapple_set_destroy(baked);
}

/* The feature then has a place in the version's own structure, and needs no extension. */
static void vulkan_1_4_enables_byte_indices_in_its_features(void **state) {
    (void)state;
    rig_open("KHR", (dp_gpu_options){.micromaps = DAPPLE_VK_KHR, .api_version = DP_VK_API_VERSION_1_4},
             false);
    struct {
        VkBaseOutStructure head;
        VkBool32 features[21];
    } core = {{DP_VK_VULKAN_1_4_FEATURES, NULL}, {0}};
    VkDeviceCreateInfo info = {.pNext = &core};
    dapple_vk_enabled room;
    assert_ok(dapple_vk_enable(&rig.gpu.support, &info, &room, &error));
    const bool is_core = rig.gpu.properties.apiVersion >= DP_VK_API_VERSION_1_4;
    assert_true(rig.gpu.support.byte_indices && core.features[13]);
    assert_int_equal(
        lists(info.ppEnabledExtensionNames, info.enabledExtensionCount, "VK_KHR_index_type_uint8"), !is_core);
    assert_int_equal(rig_closed(0), 0);
}

static log_text names_asked;

static PFN_vkVoidFunction note_name(VkDevice device, const char *name) {
    const size_t used = strlen(names_asked.text);
    snprintf(names_asked.text + used, sizeof names_asked.text - used, "%s ", name);
    /* As a driver that answers to both names. */
    const PFN_vkVoidFunction function = vkGetDeviceProcAddr(device, name);
    return function ? function : (PFN_vkVoidFunction)abort;
}

static void function_names_follow_the_api_version(void **state) {
    (void)state;
    for (uint32_t minor = 1; minor <= 3; minor++) {
        dapple_vk_support support = rig.gpu.support;
        support.gpu.api_version = VK_MAKE_API_VERSION(0, 1, minor, 0);
        names_asked.text[0] = 0;
        const dapple_vk_options options = {.get_device_proc_addr = note_name};
        assert_ok(dapple_vk_create(&support, rig.gpu.device, &options, NULL, &rig.builder, &error));
        assert_holds(names_asked.text,
                     minor < 2 ? "vkGetBufferDeviceAddressKHR " : "vkGetBufferDeviceAddress ");
        assert_holds(names_asked.text, minor < 3 ? "vkCmdPipelineBarrier2KHR " : "vkCmdPipelineBarrier2 ");
        rig_end_test(NULL);
    }
}

static void the_shader_path_gets_device_addresses(void **state) {
    (void)state;
    for (uint32_t minor = 1; minor <= 2; minor++) {
        dapple_vk_gpu gpu = rig.gpu.support.gpu;
        gpu.api_version = VK_MAKE_API_VERSION(0, 1, minor, 0);
        dapple_vk_support support;
        VkDeviceCreateInfo info = {0};
        dapple_vk_enabled room;
        assert_ok(dapple_vk_query(&gpu, DAPPLE_VK_KHR, NULL, &support, &error));
        assert_ok(dapple_vk_enable(&support, &info, &room, &error));
        const VkPhysicalDeviceBufferDeviceAddressFeatures *addresses = info.pNext;
        assert_true(addresses && addresses->bufferDeviceAddress && !addresses->pNext);
        assert_int_equal(info.enabledExtensionCount, minor < 2);
    }
    dapple_vk_support without = rig.gpu.support;
    without.device_addresses = false;
    assert_ok(dapple_vk_create(&without, rig.gpu.device, &(dapple_vk_options){.shader_lookup = true}, NULL,
                               &rig.builder, &error));
    assert_int_equal(dapple_vk_get_opt_in(rig.builder).path, DAPPLE_VK_NONE);
}

static void enabling_merges_with_the_applications_own(void **state) {
    (void)state;
    const char *const own[] = {"VK_KHR_swapchain", "VK_KHR_acceleration_structure"};
    VkPhysicalDeviceVulkan13Features core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, .pNext = &core};
    VkDeviceCreateInfo info = {
        .pNext = &structures, .enabledExtensionCount = 2, .ppEnabledExtensionNames = own};
    dapple_vk_enabled room;
    for (int twice = 0; twice < 2; twice++)
        assert_ok(dapple_vk_enable(&rig.gpu.support, &info, &room, &error));
    assert_int_equal(info.enabledExtensionCount, 4);
    assert_true(lists(info.ppEnabledExtensionNames, 4, "VK_EXT_opacity_micromap"));
    assert_true(lists(info.ppEnabledExtensionNames, 4, "VK_KHR_swapchain"));
    assert_true(core.synchronization2 && structures.accelerationStructure);
    const VkPhysicalDeviceBufferDeviceAddressFeatures *addresses = info.pNext;
    const VkPhysicalDeviceOpacityMicromapFeaturesEXT *micromaps = addresses->pNext;
    assert_true(addresses->bufferDeviceAddress && micromaps->micromap && micromaps->pNext == &structures);
}

static void a_device_without_the_extension_is_named(void **state) {
    (void)state;
    dapple_vk_support claimed = rig.gpu.support;
    claimed.path = DAPPLE_VK_EXT;
    dapple_error error;
    assert_int_equal(dapple_vk_create(&claimed, rig.gpu.device, NULL, NULL, &rig.builder, &error),
                     DAPPLE_ERROR_UNSUPPORTED);
    assert_holds(error.message, "dapple_vk_enable");
    assert_null(rig.builder);
}

static void with_no_support_every_call_does_nothing(void **state) {
    (void)state;
    dapple_set *baked = rig_random_set((set_spec){2, 30, 10, .max_level = 3});
    for (int has_builder = 0; has_builder < 2; has_builder++) {
        if (has_builder)
            assert_ok(dapple_vk_create(&rig.gpu.support, rig.gpu.device, NULL, NULL, &rig.builder, &error));
        const layer_controls before = *rig.layer;
        dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){.compact = true});
        assert_ok(dapple_vk_replace(rig.builder, set, baked, NULL, &error));
        rig_submit();
        assert_true(rig.layer->allocations == before.allocations &&
                    rig.layer->submissions == before.submissions);
        blas_build(&blas, set, baked);
        assert_true(blas_lost_share(&blas, baked) == 1);
        dapple_vk_frame(rig.builder, 1, 1);
        assert_int_equal(
            dapple_vk_get_stale(rig.builder, NULL, 0) + dapple_vk_get_memory(rig.builder).allocated, 0);
        assert_ok(dapple_vk_release(rig.builder, set, &error));
        assert_ok(dapple_vk_release_all(rig.builder, &error));
        log_text report;
        dapple_vk_report(rig.builder, write_into(&report));
        assert_holds(report.text, "path: none (");
        blas_destroy(&blas);
    }
    dapple_set_destroy(baked);
}

static void submitting_signals_once_with_work_or_without(void **state) {
    (void)state;
    const dp_gpu *gpu = &rig.gpu;
    const VkSemaphoreTypeCreateInfo timeline = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &timeline};
    dapple_vk_submission submission = {.queue = gpu->queue, .queue_family = gpu->queue_family};
    assert_int_equal(vkCreateSemaphore(gpu->device, &info, NULL, &submission.semaphore), VK_SUCCESS);
    assert_ok(dapple_vk_create(&gpu->support, gpu->device, NULL, NULL, &rig.builder, &error));
    dapple_set *baked = rig_random_set((set_spec){2, 30, 10, .max_level = 3});
    for (int i = 0; i < 3; i++)
        rig_add(baked, (dapple_vk_set_options){0});
    const uint32_t before = rig.layer->submissions;
    for (submission.value = 1; submission.value <= 2; submission.value++) {
        assert_ok(dapple_vk_submit(rig.builder, &submission, &error));
        const VkSemaphoreWaitInfo wait = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                          .semaphoreCount = 1,
                                          .pSemaphores = &submission.semaphore,
                                          .pValues = &submission.value};
        assert_int_equal(vkWaitSemaphores(gpu->device, &wait, 60000000000), VK_SUCCESS);
        assert_int_equal(rig.layer->submissions - before, submission.value);
    }
    assert_int_equal(dapple_vk_submit(NULL, &submission, NULL), DAPPLE_ERROR_ARGUMENT);
    vkDestroySemaphore(gpu->device, submission.semaphore, NULL);
    dapple_set_destroy(baked);
}

int main(void) {
    const struct CMUnitTest choice[] = {cmocka_unit_test(the_best_path_on_offer_is_taken),
                                        cmocka_unit_test(vulkan_1_2_gets_its_dependencies),
                                        cmocka_unit_test(vulkan_1_4_enables_byte_indices_in_its_features)};
    const struct CMUnitTest ext[] = {RIG_TEST(function_names_follow_the_api_version),
                                     RIG_TEST(enabling_merges_with_the_applications_own),
                                     RIG_TEST(submitting_signals_once_with_work_or_without)};
    const struct CMUnitTest none[] = {RIG_TEST(the_shader_path_gets_device_addresses),
                                      RIG_TEST(a_device_without_the_extension_is_named),
                                      RIG_TEST(with_no_support_every_call_does_nothing),
                                      RIG_TEST(submitting_signals_once_with_work_or_without)};
    rig_prepare();
    int failures = cmocka_run_group_tests(choice, NULL, NULL);
    failures += rig_run("EXT", ext);
    return failures + rig_run("neither", none);
}
