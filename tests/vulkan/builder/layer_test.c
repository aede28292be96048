/* The checkers can fail: each test spoils one of the builder's calls on its way to the driver. */
#include "vulkan/builder/rig.h"

static enum fault {
    NO_FAULT,
    NO_UPLOAD_BARRIER,
    WRONG_UPLOAD_ACCESS,
    NO_SCRATCH_BARRIER,
    NO_LAST_BARRIER,
    NO_INPUT_USAGE,
    NO_QUERY_RESET,
    WITH_RANGE,
    MISALIGNED_INPUTS,
    MISALIGNED_SCRATCH,
    WITH_PRIMITIVE_COUNTS,
    TOO_SMALL,
    OVERLAPPING
} fault;

static void spoil_barrier(VkCommandBuffer commands, VkPipelineStageFlags before, VkPipelineStageFlags after,
                          VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier *barriers,
                          uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                          const VkImageMemoryBarrier *images) {
    VkMemoryBarrier barrier = *barriers;
    const bool upload = before == VK_PIPELINE_STAGE_TRANSFER_BIT,
               last = after == VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const bool scratch = barrier.dstAccessMask & VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR;
    if (fault == WRONG_UPLOAD_ACCESS && upload)
        barrier.dstAccessMask = VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR;
    if (!(fault == NO_UPLOAD_BARRIER && upload) && !(fault == NO_LAST_BARRIER && last) &&
        !(fault == NO_SCRATCH_BARRIER && scratch))
        vkCmdPipelineBarrier(commands, before, after, flags, count, &barrier, buffer_count, buffers,
                             image_count, images);
}

static VkResult spoil_buffer(VkDevice device, const VkBufferCreateInfo *info,
                             const VkAllocationCallbacks *callbacks, VkBuffer *buffer) {
    VkBufferCreateInfo spoilt = *info;
    if (fault == NO_INPUT_USAGE)
        spoilt.usage &= ~(VkFlags)VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
    return vkCreateBuffer(device, &spoilt, callbacks, buffer);
}

static void spoil_reset(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count) {
    if (fault != NO_QUERY_RESET)
        vkCmdResetQueryPool(commands, pool, first, count);
}

static void spoil_build(VkCommandBuffer commands, uint32_t count,
                        const VkAccelerationStructureBuildGeometryInfoKHR *infos,
                        const VkAccelerationStructureBuildRangeInfoKHR *const *ranges) {
    const VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount = 1};
    for (uint32_t i = 0; i < count; i++) {
        VkAccelerationStructureBuildGeometryInfoKHR info = infos[i];
        const VkAccelerationStructureBuildRangeInfoKHR *given = fault == WITH_RANGE ? &range : ranges[i];
        info.scratchData.deviceAddress += fault == MISALIGNED_SCRATCH ? 8 : 0;
        ((VkAccelerationStructureGeometryMicromapDataKHR *)info.pGeometries->pNext)->data +=
            fault == MISALIGNED_INPUTS ? 64 : 0;
        vkCmdBuildAccelerationStructuresKHR(commands, 1, &info, &given);
    }
}

static void spoil_sizes(VkDevice device, VkAccelerationStructureBuildTypeKHR where,
                        const VkAccelerationStructureBuildGeometryInfoKHR *info, const uint32_t *counts,
                        VkAccelerationStructureBuildSizesInfoKHR *sizes) {
    vkGetAccelerationStructureBuildSizesKHR(device, where, info,
                                            fault == WITH_PRIMITIVE_COUNTS ? &(uint32_t){1} : counts, sizes);
    sizes->accelerationStructureSize -= fault == TOO_SMALL;
}

/* Every second micromap starts inside the one before it. */
static VkResult spoil_address(VkDevice device, const VkAccelerationStructureCreateInfo2KHR *info,
                              const VkAllocationCallbacks *callbacks, VkAccelerationStructureKHR *made) {
    static VkDeviceAddress first;
    VkAccelerationStructureCreateInfo2KHR spoilt = *info;
    if (first)
        spoilt.addressRange.address = first + 256;
    first = fault == OVERLAPPING && !first ? info->addressRange.address : 0;
    return ((PFN_vkCreateAccelerationStructure2KHR)vkGetDeviceProcAddr(
        device, "vkCreateAccelerationStructure2KHR"))(device, &spoilt, callbacks, made);
}

static PFN_vkVoidFunction get_spoilt(VkDevice device, const char *name) {
    const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } spoilers[] = {{"vkCmdPipelineBarrier", (PFN_vkVoidFunction)spoil_barrier},
                    {"vkCreateBuffer", (PFN_vkVoidFunction)spoil_buffer},
                    {"vkCreateAccelerationStructure2KHR", (PFN_vkVoidFunction)spoil_address},
                    {"vkCmdResetQueryPool", (PFN_vkVoidFunction)spoil_reset},
                    {"vkCmdBuildAccelerationStructuresKHR", (PFN_vkVoidFunction)spoil_build},
                    {"vkGetAccelerationStructureBuildSizesKHR", (PFN_vkVoidFunction)spoil_sizes}};
    for (size_t i = 0; i < sizeof spoilers / sizeof *spoilers; i++)
        if (!strcmp(name, spoilers[i].name))
            return spoilers[i].function;
    return vkGetDeviceProcAddr(device, name);
}

static dapple_set *baked;
static test_blas blas;

static void expect_violation(const char *rule) {
    assert_true(rig.layer->violations > 0);
    assert_holds(rig.layer->broken_rules, rule);
    rig.layer->violations = 0;
}

static void spoilt_calls_break_their_rules(void **state) {
    (void)state;
    static const char *const rules[] = {[NO_UPLOAD_BARRIER] = "between uploading records and building",
                                        [WRONG_UPLOAD_ACCESS] = "between uploading records and building",
                                        [NO_SCRATCH_BARRIER] = "11651",
                                        [NO_LAST_BARRIER] = "between uploading indices and building a BLAS",
                                        [NO_INPUT_USAGE] = "11554",
                                        [NO_QUERY_RESET] = "12417",
                                        [WITH_RANGE] = "11544",
                                        [MISALIGNED_INPUTS] = "11552",
                                        [MISALIGNED_SCRATCH] = "03710",
                                        [WITH_PRIMITIVE_COUNTS] = "11613",
                                        [TOO_SMALL] = "07461"};
    for (fault = NO_FAULT; fault <= TOO_SMALL; fault++) {
        rig_start((dapple_vk_options){.get_device_proc_addr = get_spoilt, .scratch_limit = 1024});
        rig_add(baked, (dapple_vk_set_options){0});
        blas_build(&blas, rig_add(baked, (dapple_vk_set_options){.compact = true}), baked);
        blas_destroy(&blas);
        if (fault != NO_FAULT)
            expect_violation(rules[fault]);
        rig_end_test(NULL);
    }
}

static void overlapping_micromaps_are_caught(void **state) {
    (void)state;
    fault = OVERLAPPING;
    rig_start((dapple_vk_options){.get_device_proc_addr = get_spoilt});
    rig_add(baked, (dapple_vk_set_options){0});
    rig_add(baked, (dapple_vk_set_options){0});
    rig_flush();
    expect_violation("11649");
}

/* The rule has no number: it stands in the description of VkAccelerationStructureTrianglesOpacityMicromapEXT.
 */
static void missing_usage_counts_are_caught(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    const dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){0});
    rig_flush();
    VkAccelerationStructureTrianglesOpacityMicromapEXT *chain =
        (void *)dapple_vk_get_mesh(set, 0).ranges->chain;
    chain->usageCountsCount = 0;
    rig.layer->quiet = true;
    blas_build(&blas, set, baked);
    expect_violation("usage counts its triangles");
    blas_destroy(&blas);
}

static void freeing_too_soon_is_caught(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){0});
    rig_submit();
    dapple_vk_idle(rig.builder);
    expect_violation("02442");

    blas_build(&blas, set, baked);
    dapple_vk_untrack(rig.builder, blas.structure.handle);
    assert_ok(dapple_vk_release(rig.builder, set, &error));
    dapple_vk_idle(rig.builder);
    blas_find(&blas, 0, 0, 0.3, 0.3);
    expect_violation("lives while its BLAS is traced");
    blas_destroy(&blas);
}

static void a_forbidden_update_is_caught(void **state) {
    (void)state;
    rig_start((dapple_vk_options){.updatable = true});
    const dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){0});
    blas_build(&blas, NULL, baked);
    assert_ok(dp_gpu_begin(&rig.gpu, &error));
    blas_record(&blas, set, baked, VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR);
    assert_ok(dp_gpu_finish(&rig.gpu, &error));
    expect_violation("11625");
    blas_destroy(&blas);
}

/* The size and the scratch memory of the first build are too small for the second micromap. */
static void an_update_to_a_larger_micromap_is_caught(void **state) {
    (void)state;
    rig_start((dapple_vk_options){.updatable = true});
    dapple_set *larger = rig_random_set((set_spec){1, 30, 30, 6, 6, .format = DAPPLE_FORMAT_4_STATE});
    const dapple_vk_set *second = rig_add(larger, (dapple_vk_set_options){0});
    blas_build(&blas, rig_add(baked, (dapple_vk_set_options){0}), baked);
    assert_ok(dp_gpu_begin(&rig.gpu, &error));
    blas_record(&blas, second, larger, VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR);
    assert_holds(rig.layer->broken_rules, "12259");
    expect_violation("10126: a BLAS has the size");
    assert_ok(dp_gpu_finish(&rig.gpu, &error));
    expect_violation("equivalent");
    blas_destroy(&blas);
    dapple_set_destroy(larger);
}

static VkResult create_and_bind_2(void *user, const VkBufferCreateInfo *info, bool host_visible,
                                  dapple_vk_buffer *buffer) {
    (void)user, (void)host_visible;
    VkBindBufferMemoryInfo bind = {.sType = VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO};
    VkMemoryRequirements needs;
    assert_int_equal(vkCreateBuffer(rig.gpu.device, info, NULL, &bind.buffer), VK_SUCCESS);
    vkGetBufferMemoryRequirements(rig.gpu.device, bind.buffer, &needs);
    assert_ok(dp_gpu_allocate(&rig.gpu, &needs, true, &bind.memory, &error));
    *buffer = (dapple_vk_buffer){bind.buffer, .allocation = (void *)bind.memory};
    vkMapMemory(rig.gpu.device, bind.memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped);
    return vkBindBufferMemory2(rig.gpu.device, 1, &bind);
}

static void newer_binds_and_submissions_are_followed(void **state) {
    (void)state;
    rig_start((dapple_vk_options){.allocator = {create_and_bind_2, rig_destroy_buffer, NULL}});
    const dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){0});
    blas = (test_blas){.mesh_count = 1};
    assert_ok(dp_gpu_begin(&rig.gpu, &error));
    assert_ok(dapple_vk_record(rig.builder, rig.gpu.commands, &error));
    blas_record(&blas, set, baked, VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR);
    vkEndCommandBuffer(rig.gpu.commands);
    const VkCommandBufferSubmitInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                                .commandBuffer = rig.gpu.commands};
    const VkSubmitInfo2 info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                .commandBufferInfoCount = 1,
                                .pCommandBufferInfos = &commands};
    assert_int_equal(vkQueueSubmit2(rig.gpu.queue, 1, &info, VK_NULL_HANDLE), VK_SUCCESS);
    vkQueueWaitIdle(rig.gpu.queue);
    assert_blas_equals(&blas, baked);
    blas_destroy(&blas);
}

static const uint32_t with_mode[] = {
#include "with_mode.spv.inc"
};
static const uint32_t without_mode[] = {
#include "without_mode.spv.inc"
};

/* With the code inline and the flags in a structure of their own. */
static void create_pipeline(const uint32_t *code, size_t bytes, VkFlags64 flags) {
    const struct {
        VkBaseInStructure head;
        VkFlags64 flags;
    } flags_2 = {{(VkStructureType)1000470005, NULL}, flags};
    const VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = code};
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, 128}};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .pNext = &flags_2,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .pNext = &module,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"}};
    VkPipeline pipeline;
    assert_int_equal(vkCreatePipelineLayout(rig.gpu.device, &layout, NULL, &info.layout), VK_SUCCESS);
    assert_int_equal(vkCreateComputePipelines(rig.gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
                     VK_SUCCESS);
    vkDestroyPipeline(rig.gpu.device, pipeline, NULL);
    vkDestroyPipelineLayout(rig.gpu.device, info.layout, NULL);
}

static void inline_shaders_and_wide_flags_are_checked(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    const dapple_vk_opt_in opt_in = dapple_vk_get_opt_in(rig.builder);
    create_pipeline(with_mode, sizeof with_mode, 0);
    assert_int_equal(rig.layer->violations, 0);
    create_pipeline(without_mode, sizeof without_mode, 0);
    expect_violation("11636");
    create_pipeline(with_mode, sizeof with_mode, opt_in.forbidden_pipeline_flags_2);
    expect_violation("11638");
    create_pipeline(with_mode, sizeof with_mode, opt_in.pipeline_flags_2);
    expect_violation("11640");
}

/* So that silence from the validation layer means something. */
static void validation_sees_a_missing_barrier(void **state) {
    (void)state;
    assert_ok(dp_gpu_begin(&rig.gpu, &error));
    vkCmdFillBuffer(rig.gpu.commands, rig.vertices.buffer, 0, 4, 0);
    vkCmdFillBuffer(rig.gpu.commands, rig.vertices.buffer, 0, 4, 0);
    assert_ok(dp_gpu_finish(&rig.gpu, &error));
    assert_true(rig.validation_messages > 0);
    rig.validation_messages = 0;
}

int main(void) {
    const struct CMUnitTest khr[] = {RIG_TEST(spoilt_calls_break_their_rules),
                                     RIG_TEST(overlapping_micromaps_are_caught),
                                     RIG_TEST(freeing_too_soon_is_caught),
                                     RIG_TEST(a_forbidden_update_is_caught),
                                     RIG_TEST(an_update_to_a_larger_micromap_is_caught),
                                     RIG_TEST(newer_binds_and_submissions_are_followed),
                                     RIG_TEST(inline_shaders_and_wide_flags_are_checked)};
    const struct CMUnitTest ext[] = {RIG_TEST(missing_usage_counts_are_caught),
                                     RIG_TEST(validation_sees_a_missing_barrier)};
    rig_prepare();
    baked = rig_random_set((set_spec){1, 30, 20, 4, 4, .format = DAPPLE_FORMAT_4_STATE});
    rig_open("KHR", (dp_gpu_options){.micromaps = DAPPLE_VK_KHR}, false);
    rig.layer->quiet = true;
    int failures = rig_closed(cmocka_run_group_tests(khr, NULL, NULL));
    failures += rig_run("EXT", ext);
    dapple_set_destroy(baked);
    return failures;
}
