#include "vk_device/gpu.h"

#include "base/align.h"
#include "base/memory.h"

static dapple_status create(const dp_gpu *gpu, const VkAccelerationStructureBuildGeometryInfoKHR *info,
                            const VkAccelerationStructureBuildRangeInfoKHR *ranges,
                            dp_gpu_structure *structure, dapple_error *error) {
    uint32_t *counts = dp_alloc(NULL, info->geometryCount, sizeof *counts);
    if (!counts)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < info->geometryCount; i++)
        counts[i] = ranges[i].primitiveCount;
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    vkGetAccelerationStructureBuildSizesKHR(gpu->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                            info, counts, &sizes);
    dp_free(NULL, counts);
    DP_TRY(dp_gpu_buffer_create(gpu, sizes.accelerationStructureSize,
                                VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, false,
                                &structure->storage, error));
    DP_TRY(dp_gpu_buffer_create(
        gpu, DP_MAX(sizes.buildScratchSize, sizes.updateScratchSize) + gpu->scratch_alignment,
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, false, &structure->scratch, error));
    const VkAccelerationStructureCreateInfoKHR create_info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = structure->storage.buffer,
        .size = sizes.accelerationStructureSize,
        .type = info->type};
    DP_VK_TRY(vkCreateAccelerationStructureKHR(gpu->device, &create_info, NULL, &structure->handle),
              "vkCreateAccelerationStructureKHR", error);
    const VkAccelerationStructureDeviceAddressInfoKHR address = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = structure->handle};
    structure->address = vkGetAccelerationStructureDeviceAddressKHR(gpu->device, &address);
    return DAPPLE_OK;
}

dapple_status dp_gpu_structure_build(const dp_gpu *gpu, VkAccelerationStructureBuildGeometryInfoKHR info,
                                     const VkAccelerationStructureBuildRangeInfoKHR *ranges,
                                     dp_gpu_structure *structure, dapple_error *error) {
    info.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR;
    if (info.mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR)
        info.srcAccelerationStructure = structure->handle;
    else
        DP_TRY(create(gpu, &info, ranges, structure, error));
    info.scratchData.deviceAddress = dp_align(structure->scratch.address, gpu->scratch_alignment);
    info.dstAccelerationStructure = structure->handle;
    vkCmdBuildAccelerationStructuresKHR(gpu->commands, 1, &info, &ranges);
    return DAPPLE_OK;
}

void dp_gpu_structure_destroy(const dp_gpu *gpu, dp_gpu_structure *structure) {
    if (structure->handle)
        vkDestroyAccelerationStructureKHR(gpu->device, structure->handle, NULL);
    dp_gpu_buffer_destroy(gpu, &structure->storage);
    dp_gpu_buffer_destroy(gpu, &structure->scratch);
    *structure = (dp_gpu_structure){0};
}
