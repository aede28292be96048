/* The sizes and builds of BLASes, with the micromaps that are attached to them. */
#include "state.h"

#include <stdlib.h>

static void attach(geometry *to, VkIndexType type, uint64_t micromap) {
    to->attached = true;
    to->micromap = find_object(MICROMAP, micromap);
    to->index_size = type == VK_INDEX_TYPE_UINT32                            ? 4
                     : type == VK_INDEX_TYPE_UINT16                          ? 2
                     : type == VK_INDEX_TYPE_UINT8_EXT && layer.byte_indices ? 1
                                                                             : 0;
    require(!micromap || to->micromap, "11624: an attached handle is a live micromap");
    if (type == VK_INDEX_TYPE_NONE_KHR)
        require(!to->index_address && micromap,
                "11571: with no indices there is no address, and a real micromap");
    else if (require(to->index_size, "11570: the index type is one that the device takes"))
        require(to->index_stride % to->index_size == 0 && to->index_address % to->index_size == 0,
                "11573: indices are aligned");
}

static geometry read_geometry(const VkAccelerationStructureGeometryKHR *described, uint32_t triangle_count) {
    geometry read = {.triangle_count = triangle_count};
    const void *chain = described->geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR
                            ? described->geometry.triangles.pNext
                            : NULL;
    const VkAccelerationStructureTrianglesOpacityMicromapKHR *khr =
        find_in_chain(chain, VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_TRIANGLES_OPACITY_MICROMAP_KHR);
    const VkAccelerationStructureTrianglesOpacityMicromapEXT *ext =
        find_in_chain(chain, VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_TRIANGLES_OPACITY_MICROMAP_EXT);
    require(!described->pNext, "an attachment is chained to the triangles, not to the geometry");
    require((!khr || layer.khr) && (!ext || layer.ext), "an attachment is of the enabled extension");
    if (khr) {
        read.index_address = khr->indexBuffer;
        read.index_stride = khr->indexStride;
        read.base = khr->baseTriangle;
        attach(&read, khr->indexType, (uint64_t)khr->micromap);
    } else if (ext) {
        read.index_address = ext->indexBuffer.deviceAddress;
        read.index_stride = ext->indexStride;
        read.base = ext->baseTriangle;
        read.has_histogram = true;
        read.usage = read_histogram(ext->usageCountsCount, ext->pUsageCounts, ext->ppUsageCounts);
        attach(&read, ext->indexType, (uint64_t)ext->micromap);
    }
    return read;
}

/* Invented, like a micromap's own sizes. They grow with the levels and counts of the micromap and of its use.
 */
static uint64_t extra_bytes(const VkAccelerationStructureGeometryKHR *described) {
    const geometry read = read_geometry(described, 0);
    uint64_t bytes = 0;
    for (uint64_t level = 0; read.micromap && level < LEVELS; level++)
        for (uint32_t format = 0; format < 2; format++)
            bytes += 8 * (level + format + 1) *
                     ((uint64_t)read.micromap->recorded_usage.counts[level][format] +
                      read.usage.counts[level][format]);
    return bytes;
}

void get_blas_sizes(const VkAccelerationStructureBuildGeometryInfoKHR *info, const uint32_t *counts,
                    VkAccelerationStructureBuildSizesInfoKHR *answer) {
    layer.GetAccelerationStructureBuildSizesKHR(layer.device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                info, counts, answer);
    for (uint32_t i = 0; i < info->geometryCount; i++) {
        const uint64_t extra = extra_bytes(info->pGeometries ? &info->pGeometries[i] : info->ppGeometries[i]);
        answer->accelerationStructureSize += extra;
        answer->buildScratchSize += extra;
        answer->updateScratchSize += extra;
    }
}

static void check_sizes(const VkAccelerationStructureBuildGeometryInfoKHR *info,
                        const VkAccelerationStructureBuildRangeInfoKHR *ranges, const object *blas) {
    uint32_t *counts = must_allocate(info->geometryCount, sizeof *counts);
    for (uint32_t i = 0; i < info->geometryCount; i++)
        counts[i] = ranges[i].primitiveCount;
    VkAccelerationStructureBuildSizesInfoKHR needed = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    get_blas_sizes(info, counts, &needed);
    free(counts);
    require(blas->compacted || blas->size >= needed.accelerationStructureSize,
            "10126: a BLAS has the size that its micromaps need");
    require_buffer(info->scratchData.deviceAddress,
                   info->mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR ? needed.updateScratchSize
                                                                                 : needed.buildScratchSize,
                   VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                   "12259: a BLAS has the scratch memory that its micromaps need");
}

static void record_blas(VkCommandBuffer commands, const VkAccelerationStructureBuildGeometryInfoKHR *info,
                        const VkAccelerationStructureBuildRangeInfoKHR *ranges) {
    const VkFlags micromap_flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_OPACITY_MICROMAP_UPDATE_BIT_KHR |
                                   VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DISABLE_OPACITY_MICROMAPS_BIT_KHR;
    require(layer.khr || layer.ext || !(info->flags & micromap_flags),
            "11710: micromap flags need the feature");
    require(!(info->flags & VK_BUILD_ACCELERATION_STRUCTURE_MICROMAP_LOSSY_BIT_KHR),
            "11563: only a micromap is lossy");
    const bool update = info->mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    command *build =
        add_command(commands, BUILD_BLAS, find_object(BLAS, (uint64_t)info->dstAccelerationStructure),
                    update ? find_object(BLAS, (uint64_t)info->srcAccelerationStructure) : NULL);
    check_sizes(info, ranges, build->target);
    build->blas.flags = info->flags;
    build->blas.geometry_count = info->geometryCount;
    build->blas.geometries = must_allocate(info->geometryCount, sizeof(geometry));
    for (uint32_t i = 0; i < info->geometryCount; i++)
        build->blas.geometries[i] = read_geometry(
            info->pGeometries ? &info->pGeometries[i] : info->ppGeometries[i], ranges[i].primitiveCount);
}

void layer_CmdBuildAccelerationStructuresKHR(VkCommandBuffer commands, uint32_t count,
                                             const VkAccelerationStructureBuildGeometryInfoKHR *infos,
                                             const VkAccelerationStructureBuildRangeInfoKHR *const *ranges) {
    require(count > 0, "a build command builds something");
    layer_control.build_calls += count && infos->type == VK_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_KHR;
    for (uint32_t i = 0; i < count; i++) {
        if (infos[i].type == VK_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_KHR) {
            require(!ranges[i], "11544: a micromap's build has no range");
            record_khr_micromap(commands, &infos[i]);
        } else {
            record_blas(commands, &infos[i], ranges[i]);
            layer.CmdBuildAccelerationStructuresKHR(commands, 1, &infos[i], &ranges[i]);
        }
    }
}
