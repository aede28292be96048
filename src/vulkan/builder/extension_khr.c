/* VK_KHR_opacity_micromap, where a micromap is an acceleration structure. */
#include "vulkan/builder/extension.h"
#include "vulkan/device/result.h"

typedef struct micromap_geometry {
    VkAccelerationStructureGeometryKHR geometry;
    VkAccelerationStructureGeometryMicromapDataKHR data;
} micromap_geometry;

static VkAccelerationStructureBuildGeometryInfoKHR describe(const dp_vk_build *build,
                                                            micromap_geometry *storage) {
    const dp_vk_micromap *micromap = build->micromap;
    storage->data = (VkAccelerationStructureGeometryMicromapDataKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_MICROMAP_DATA_KHR,
        .usageCountsCount = micromap->usage_count,
        .pUsageCounts = (const VkMicromapUsageKHR *)micromap->usage,
        .data = build->inputs ? build->inputs + micromap->states_offset : 0,
        .triangleArray = build->inputs ? build->inputs + micromap->records_offset : 0,
        .triangleArrayStride = sizeof(dapple_record)};
    storage->geometry =
        (VkAccelerationStructureGeometryKHR){.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
                                             .pNext = &storage->data,
                                             .geometryType = VK_GEOMETRY_TYPE_MICROMAP_KHR};
    VkBuildAccelerationStructureFlagsKHR flags =
        micromap->fast_build ? VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR
                             : VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR;
    if (micromap->compactable)
        flags |= VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR;
    if (micromap->lossy)
        flags |= VK_BUILD_ACCELERATION_STRUCTURE_MICROMAP_LOSSY_BIT_KHR;
    return (VkAccelerationStructureBuildGeometryInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_KHR,
        .flags = flags,
        .mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR,
        .dstAccelerationStructure = micromap->handle.khr,
        .geometryCount = 1,
        .pGeometries = &storage->geometry,
        .scratchData.deviceAddress = build->scratch};
}

static void get_sizes(const dp_vk_device *device, dp_vk_micromap *micromap) {
    micromap_geometry storage;
    const VkAccelerationStructureBuildGeometryInfoKHR info =
        describe(&(dp_vk_build){.micromap = micromap}, &storage);
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    device->vkGetAccelerationStructureBuildSizesKHR(
        device->handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, NULL, &sizes);
    micromap->built_size = sizes.accelerationStructureSize;
    micromap->scratch_size = sizes.buildScratchSize;
}

static dapple_status create(const dp_vk_device *device, const dp_vk_span *storage, dp_vk_micromap *micromap,
                            dapple_error *error) {
    /* The application's allocator may have added usages of its own. */
    const VkAccelerationStructureCreateInfo2KHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_2_KHR,
        .addressRange = {storage->address + micromap->offset, micromap->size},
        .addressFlags =
            VK_ADDRESS_COMMAND_FULLY_BOUND_BIT_KHR | VK_ADDRESS_COMMAND_UNKNOWN_STORAGE_BUFFER_USAGE_BIT_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_KHR};
    VkAccelerationStructureKHR made;
    DP_VK_TRY(device->vkCreateAccelerationStructure2KHR(device->handle, &info, device->callbacks, &made),
              "vkCreateAccelerationStructure2KHR", error);
    micromap->handle.khr = made;
    return DAPPLE_OK;
}

static void destroy(const dp_vk_device *device, const dp_vk_micromap *micromap) {
    device->vkDestroyAccelerationStructureKHR(device->handle, micromap->handle.khr, device->callbacks);
}

static void fill_chain(dp_vk_attachment *attachment, VkDeviceAddress indices,
                       const dp_vk_micromap *micromap) {
    attachment->chain.khr = (VkAccelerationStructureTrianglesOpacityMicromapKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_TRIANGLES_OPACITY_MICROMAP_KHR,
        .indexType = dp_vk_index_type(attachment->index_size),
        .indexBuffer = indices,
        .indexStride = attachment->index_size,
        .baseTriangle = attachment->base_record,
        .micromap = micromap ? micromap->handle.khr : VK_NULL_HANDLE};
}

static void build(const dp_vk_device *device, VkCommandBuffer commands, const dp_vk_build *builds,
                  uint32_t count, void *storage) {
    VkAccelerationStructureBuildGeometryInfoKHR *infos = storage;
    micromap_geometry *geometries = (void *)(infos + count);
    const VkAccelerationStructureBuildRangeInfoKHR **ranges = (void *)(geometries + count);
    for (uint32_t i = 0; i < count; i++) {
        infos[i] = describe(&builds[i], &geometries[i]);
        ranges[i] = NULL;
    }
    device->vkCmdBuildAccelerationStructuresKHR(commands, count, infos, ranges);
}

static void query_compacted_size(const dp_vk_device *device, VkCommandBuffer commands,
                                 const dp_vk_micromap *micromap, VkQueryPool pool, uint32_t query) {
    device->vkCmdWriteAccelerationStructuresPropertiesKHR(commands, 1, &micromap->handle.khr,
                                                          dp_vk_khr.compacted_size_query, pool, query);
}

static void compact(const dp_vk_device *device, VkCommandBuffer commands, const dp_vk_micromap *from,
                    const dp_vk_micromap *to) {
    const VkCopyAccelerationStructureInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR,
        .src = from->handle.khr,
        .dst = to->handle.khr,
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR};
    device->vkCmdCopyAccelerationStructureKHR(commands, &info);
}

const dp_vk_extension dp_vk_khr = {
    .storage_usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR,
    .input_usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR,
    .stage = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR,
    .read = VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR,
    .write = VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR,
    .compacted_size_query = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR,
    .build_bytes =
        sizeof(VkAccelerationStructureBuildGeometryInfoKHR) + sizeof(micromap_geometry) + sizeof(void *),
    .get_sizes = get_sizes,
    .create = create,
    .destroy = destroy,
    .fill_chain = fill_chain,
    .build = build,
    .query_compacted_size = query_compacted_size,
    .compact = compact,
};
