/* VK_EXT_opacity_micromap, where a micromap is an object of its own. */
#include "vulkan/builder/extension.h"
#include "vulkan/device/result.h"

static VkMicromapBuildInfoEXT describe(const dp_vk_build *build) {
    const dp_vk_micromap *micromap = build->micromap;
    VkBuildMicromapFlagsEXT flags = micromap->fast_build ? VK_BUILD_MICROMAP_PREFER_FAST_BUILD_BIT_EXT
                                                         : VK_BUILD_MICROMAP_PREFER_FAST_TRACE_BIT_EXT;
    if (micromap->compactable)
        flags |= VK_BUILD_MICROMAP_ALLOW_COMPACTION_BIT_EXT;
    return (VkMicromapBuildInfoEXT){
        .sType = VK_STRUCTURE_TYPE_MICROMAP_BUILD_INFO_EXT,
        .type = VK_MICROMAP_TYPE_OPACITY_MICROMAP_EXT,
        .flags = flags,
        .mode = VK_BUILD_MICROMAP_MODE_BUILD_EXT,
        .dstMicromap = micromap->handle.ext,
        .usageCountsCount = micromap->usage_count,
        .pUsageCounts = (const VkMicromapUsageEXT *)micromap->usage,
        .data.deviceAddress = build->inputs ? build->inputs + micromap->states_offset : 0,
        .scratchData.deviceAddress = build->scratch,
        .triangleArray.deviceAddress = build->inputs ? build->inputs + micromap->records_offset : 0,
        .triangleArrayStride = sizeof(dapple_record)};
}

static void get_sizes(const dp_vk_device *device, dp_vk_micromap *micromap) {
    const VkMicromapBuildInfoEXT info = describe(&(dp_vk_build){.micromap = micromap});
    VkMicromapBuildSizesInfoEXT sizes = {.sType = VK_STRUCTURE_TYPE_MICROMAP_BUILD_SIZES_INFO_EXT};
    device->vkGetMicromapBuildSizesEXT(device->handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info,
                                       &sizes);
    micromap->built_size = sizes.micromapSize;
    micromap->scratch_size = sizes.buildScratchSize;
}

static dapple_status create(const dp_vk_device *device, const dp_vk_span *storage, dp_vk_micromap *micromap,
                            dapple_error *error) {
    const VkMicromapCreateInfoEXT info = {.sType = VK_STRUCTURE_TYPE_MICROMAP_CREATE_INFO_EXT,
                                          .buffer = storage->buffer,
                                          .offset = storage->offset + micromap->offset,
                                          .size = micromap->size,
                                          .type = VK_MICROMAP_TYPE_OPACITY_MICROMAP_EXT};
    VkMicromapEXT made;
    DP_VK_TRY(device->vkCreateMicromapEXT(device->handle, &info, device->callbacks, &made),
              "vkCreateMicromapEXT", error);
    micromap->handle.ext = made;
    return DAPPLE_OK;
}

static void destroy(const dp_vk_device *device, const dp_vk_micromap *micromap) {
    device->vkDestroyMicromapEXT(device->handle, micromap->handle.ext, device->callbacks);
}

static void fill_chain(dp_vk_attachment *attachment, VkDeviceAddress indices,
                       const dp_vk_micromap *micromap) {
    attachment->chain.ext = (VkAccelerationStructureTrianglesOpacityMicromapEXT){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_TRIANGLES_OPACITY_MICROMAP_EXT,
        .indexType = dp_vk_index_type(attachment->index_size),
        .indexBuffer.deviceAddress = indices,
        .indexStride = attachment->index_size,
        .baseTriangle = attachment->base_record,
        .usageCountsCount = attachment->usage_count,
        .pUsageCounts = (const VkMicromapUsageEXT *)attachment->usage,
        .micromap = micromap ? micromap->handle.ext : VK_NULL_HANDLE};
}

static void build(const dp_vk_device *device, VkCommandBuffer commands, const dp_vk_build *builds,
                  uint32_t count, void *storage) {
    VkMicromapBuildInfoEXT *infos = storage;
    for (uint32_t i = 0; i < count; i++)
        infos[i] = describe(&builds[i]);
    device->vkCmdBuildMicromapsEXT(commands, count, infos);
}

static void query_compacted_size(const dp_vk_device *device, VkCommandBuffer commands,
                                 const dp_vk_micromap *micromap, VkQueryPool pool, uint32_t query) {
    device->vkCmdWriteMicromapsPropertiesEXT(commands, 1, &micromap->handle.ext,
                                             dp_vk_ext.compacted_size_query, pool, query);
}

static void compact(const dp_vk_device *device, VkCommandBuffer commands, const dp_vk_micromap *from,
                    const dp_vk_micromap *to) {
    const VkCopyMicromapInfoEXT info = {.sType = VK_STRUCTURE_TYPE_COPY_MICROMAP_INFO_EXT,
                                        .src = from->handle.ext,
                                        .dst = to->handle.ext,
                                        .mode = VK_COPY_MICROMAP_MODE_COMPACT_EXT};
    device->vkCmdCopyMicromapEXT(commands, &info);
}

const dp_vk_extension dp_vk_ext = {
    .storage_usage = VK_BUFFER_USAGE_MICROMAP_STORAGE_BIT_EXT,
    .input_usage = VK_BUFFER_USAGE_MICROMAP_BUILD_INPUT_READ_ONLY_BIT_EXT,
    .aligns_offsets = true,
    /* The headers' names for these are variables, which C does not allow here. */
    .stage = 1ull << 30, /* VK_PIPELINE_STAGE_2_MICROMAP_BUILD_BIT_EXT */
    .read = 1ull << 44,  /* VK_ACCESS_2_MICROMAP_READ_BIT_EXT */
    .write = 1ull << 45, /* VK_ACCESS_2_MICROMAP_WRITE_BIT_EXT */
    .compacted_size_query = VK_QUERY_TYPE_MICROMAP_COMPACTED_SIZE_EXT,
    .build_bytes = sizeof(VkMicromapBuildInfoEXT),
    .get_sizes = get_sizes,
    .create = create,
    .destroy = destroy,
    .fill_chain = fill_chain,
    .build = build,
    .query_compacted_size = query_compacted_size,
    .compact = compact,
};
