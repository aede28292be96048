/* Sizing, creating and recording micromaps, in both extensions. */
#include "state.h"

#include <string.h>

histogram read_histogram(uint32_t count, const VkMicromapUsageEXT *array,
                         const VkMicromapUsageEXT *const *pointers) {
    histogram usage = {0};
    if (!require(count == 0 || !array != !pointers, "11642: exactly one usage pointer is set"))
        return usage;
    for (uint32_t i = 0; i < count; i++) {
        VkMicromapUsageEXT entry;
        memcpy(&entry, array ? &array[i] : pointers[i], sizeof entry);
        if (require(entry.subdivisionLevel < LEVELS && entry.format - 1 < 2,
                    "11652: usage has a valid level and format"))
            usage.counts[entry.subdivisionLevel][entry.format - 1] += entry.count;
    }
    return usage;
}

/* Odd sizes, with slack for a compaction to remove. */
sizes sizes_of(const histogram *usage) {
    sizes size = {0};
    for (uint32_t level = 0; level < LEVELS; level++) {
        for (uint32_t format = 1; format <= 2; format++) {
            size.records += usage->counts[level][format - 1];
            size.packed += usage->counts[level][format - 1] * (8 + record_bytes(level, format));
        }
    }
    size.built = size.packed + size.packed / 2 + 300;
    size.scratch = size.packed / 2 + 36;
    return size;
}

static void check_limits(const histogram *usage, bool lossy) {
    for (uint32_t level = 0; level < LEVELS; level++) {
        require(!usage->counts[level][0] || !lossy, "11712: a lossy build is all 4-state");
        require(!usage->counts[level][0] || level <= layer.max_levels[0],
                "11645: 2-state levels are within the limit");
        require(!usage->counts[level][1] || level <= (lossy ? layer.max_lossy_level : layer.max_levels[1]),
                "11564: 4-state levels are within the limit");
    }
    require(!layer.khr || sizes_of(usage).records <= layer.max_records,
            "11643: records are within the limit");
}

static VkResult create(object *storage, VkDeviceAddress address, uint64_t size, void *handle) {
    if (!storage || !require(size > 0, "11608: a micromap has a size") || fails_now())
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    object *made = add_object(MICROMAP, 0);
    made->storage = storage;
    made->address = address;
    made->size = size;
    memcpy(handle, &made->handle, sizeof made->handle);
    return VK_SUCCESS;
}

static void record_build(VkCommandBuffer commands, uint64_t handle, const command *build) {
    object *target = find_object(MICROMAP, handle);
    if (!require(target, "11547: a micromap is built into a micromap"))
        return;
    const uint64_t alignment = layer.khr ? 128 : 256;
    const sizes size = sizes_of(&build->micromap.usage);
    require(target->size >= size.built, "07461: a micromap has the size that its build needs");
    require(build->micromap.records % alignment == 0 && build->micromap.states % alignment == 0,
            "11552: build inputs are aligned");
    require(build->micromap.scratch % LAYER_SCRATCH_ALIGNMENT == 0, "03710: scratch memory is aligned");
    require(build->micromap.stride >= 8 && build->micromap.stride % 4 == 0,
            "11646: the record stride is valid");
    target->recorded_usage = build->micromap.usage;
    add_command(commands, BUILD_MICROMAP, target, NULL)->micromap = build->micromap;
}

static void record_query(VkCommandBuffer commands, uint64_t handle, VkQueryType type, VkQueryPool pool,
                         uint32_t query) {
    object *queries = find_object(QUERY_POOL, (uint64_t)pool), *micromap = find_object(MICROMAP, handle);
    const VkQueryType size_query = layer.khr ? VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR
                                             : VK_QUERY_TYPE_MICROMAP_COMPACTED_SIZE_EXT;
    if (require(micromap && queries && type == size_query && queries->flags == (VkFlags)type &&
                    query < queries->size,
                "07525: a size query has its pool's type, and is within it"))
        add_command(commands, QUERY_SIZE, queries, micromap)->queries.first = query;
}

static void record_copy(VkCommandBuffer commands, uint64_t to, uint64_t from, bool compact) {
    object *target = find_object(MICROMAP, to), *source = find_object(MICROMAP, from);
    if (!require(target && source, "a micromap is copied into a micromap"))
        return;
    target->recorded_usage = source->recorded_usage;
    add_command(commands, COPY, target, source)->compact = compact;
}

/* ---- KHR ---- */

static command read_khr_build(const VkAccelerationStructureBuildGeometryInfoKHR *info) {
    const VkFlags allowed = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR |
                            VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR |
                            VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR |
                            VK_BUILD_ACCELERATION_STRUCTURE_MICROMAP_LOSSY_BIT_KHR;
    command build = {.kind = BUILD_MICROMAP};
    require(layer.khr, "11559: the KHR micromap feature is enabled");
    require(!(info->flags & ~allowed), "11562: a micromap's build has only its own flags");
    if (!require(info->geometryCount == 1, "11560: a micromap has one geometry"))
        return build;
    const VkAccelerationStructureGeometryKHR *only =
        info->pGeometries ? info->pGeometries : info->ppGeometries[0];
    const VkAccelerationStructureGeometryMicromapDataKHR *data =
        find_in_chain(only->pNext, VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_MICROMAP_DATA_KHR);
    require(only->flags == 0, "11569: a micromap's geometry has no flags");
    if (!require(only->geometryType == VK_GEOMETRY_TYPE_MICROMAP_KHR && data,
                 "11568: a micromap's geometry chains its data"))
        return build;
    build.micromap.records = data->triangleArray;
    build.micromap.states = data->data;
    build.micromap.scratch = info->scratchData.deviceAddress;
    build.micromap.stride = data->triangleArrayStride;
    build.micromap.usage = read_histogram(data->usageCountsCount, (const void *)data->pUsageCounts,
                                          (const void *)data->ppUsageCounts);
    build.micromap.lossy = info->flags & VK_BUILD_ACCELERATION_STRUCTURE_MICROMAP_LOSSY_BIT_KHR;
    build.micromap.compactable = info->flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR;
    build.micromap.fast_build = info->flags & VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR;
    check_limits(&build.micromap.usage, build.micromap.lossy);
    return build;
}

void record_khr_micromap(VkCommandBuffer commands, const VkAccelerationStructureBuildGeometryInfoKHR *info) {
    const command build = read_khr_build(info);
    require(info->mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR && !info->srcAccelerationStructure,
            "11545: a micromap is built, never updated");
    record_build(commands, (uint64_t)info->dstAccelerationStructure, &build);
}

void layer_GetAccelerationStructureBuildSizesKHR(VkDevice device, VkAccelerationStructureBuildTypeKHR where,
                                                 const VkAccelerationStructureBuildGeometryInfoKHR *info,
                                                 const uint32_t *counts,
                                                 VkAccelerationStructureBuildSizesInfoKHR *answer) {
    (void)device;
    if (info->type != VK_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_KHR) {
        get_blas_sizes(info, counts, answer);
        return;
    }
    require(!counts, "11613: a micromap's size query has no primitive counts");
    require(where == VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
            "11614: a micromap is built on the device");
    const command build = read_khr_build(info);
    const sizes size = sizes_of(&build.micromap.usage);
    answer->accelerationStructureSize = size.built;
    answer->buildScratchSize = size.scratch;
    answer->updateScratchSize = 0;
}

VkResult layer_CreateAccelerationStructureKHR(VkDevice device,
                                              const VkAccelerationStructureCreateInfoKHR *info,
                                              const VkAllocationCallbacks *callbacks,
                                              VkAccelerationStructureKHR *made) {
    if (!require(info->type != VK_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_KHR,
                 "11600: a micromap is made by vkCreateAccelerationStructure2KHR"))
        return VK_ERROR_UNKNOWN;
    const VkResult result = layer.CreateAccelerationStructureKHR(device, info, callbacks, made);
    if (result == VK_SUCCESS) {
        add_object(BLAS, (uint64_t)*made)->size = info->size;
        layer_control.newest_blas = *made;
    }
    return result;
}

VkResult layer_CreateAccelerationStructure2KHR(VkDevice device,
                                               const VkAccelerationStructureCreateInfo2KHR *info,
                                               const VkAllocationCallbacks *callbacks,
                                               VkAccelerationStructureKHR *made) {
    (void)device, (void)callbacks;
    require(info->type == VK_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_KHR,
            "the layer makes only micromaps by address");
    require(info->addressRange.address % 256 == 0, "11605: a micromap's address is aligned");
    object *storage = require_buffer(info->addressRange.address, info->addressRange.size,
                                     VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR,
                                     "11603: a micromap lies in a storage buffer for it");
    const bool says_storage = info->addressFlags & VK_ADDRESS_COMMAND_STORAGE_BUFFER_USAGE_BIT_KHR;
    const bool says_unknown = info->addressFlags & VK_ADDRESS_COMMAND_UNKNOWN_STORAGE_BUFFER_USAGE_BIT_KHR;
    require(says_unknown ? !says_storage
                         : says_storage == (storage && storage->usage & VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
            "13122: addressFlags agree with the buffer's usage");
    return create(storage, info->addressRange.address, info->addressRange.size, made);
}

void layer_DestroyAccelerationStructureKHR(VkDevice device, VkAccelerationStructureKHR handle,
                                           const VkAllocationCallbacks *callbacks) {
    object *micromap = find_object(MICROMAP, (uint64_t)handle), *blas = find_object(BLAS, (uint64_t)handle);
    require(!handle || micromap || blas, "a handle is destroyed once");
    destroy_object(micromap ? micromap : blas);
    if (blas)
        layer.DestroyAccelerationStructureKHR(device, handle, callbacks);
}

void layer_CmdWriteAccelerationStructuresPropertiesKHR(VkCommandBuffer commands, uint32_t count,
                                                       const VkAccelerationStructureKHR *handles,
                                                       VkQueryType type, VkQueryPool pool, uint32_t first) {
    for (uint32_t i = 0; i < count; i++) {
        if (find_object(BLAS, (uint64_t)handles[i]))
            layer.CmdWriteAccelerationStructuresPropertiesKHR(commands, 1, &handles[i], type, pool,
                                                              first + i);
        else
            record_query(commands, (uint64_t)handles[i], type, pool, first + i);
    }
}

void layer_CmdCopyAccelerationStructureKHR(VkCommandBuffer commands,
                                           const VkCopyAccelerationStructureInfoKHR *info) {
    object *blas = find_object(BLAS, (uint64_t)info->src);
    if (blas) {
        object *copy = find_object(BLAS, (uint64_t)info->dst);
        copy->compacted = blas->compacted || info->mode == VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR;
        add_command(commands, COPY, copy, blas);
        layer.CmdCopyAccelerationStructureKHR(commands, info);
    } else {
        record_copy(commands, (uint64_t)info->dst, (uint64_t)info->src,
                    info->mode == VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR);
    }
}

/* ---- EXT ---- */

static command read_ext_build(const VkMicromapBuildInfoEXT *info) {
    require(info->type == VK_MICROMAP_TYPE_OPACITY_MICROMAP_EXT &&
                info->mode == VK_BUILD_MICROMAP_MODE_BUILD_EXT,
            "07462: a build has a valid type and mode");
    const command build = {
        .micromap = {.records = info->triangleArray.deviceAddress,
                     .states = info->data.deviceAddress,
                     .scratch = info->scratchData.deviceAddress,
                     .stride = info->triangleArrayStride,
                     .usage = read_histogram(info->usageCountsCount, info->pUsageCounts, info->ppUsageCounts),
                     .compactable = info->flags & VK_BUILD_MICROMAP_ALLOW_COMPACTION_BIT_EXT,
                     .fast_build = info->flags & VK_BUILD_MICROMAP_PREFER_FAST_BUILD_BIT_EXT}};
    check_limits(&build.micromap.usage, false);
    return build;
}

void layer_GetMicromapBuildSizesEXT(VkDevice device, VkAccelerationStructureBuildTypeKHR where,
                                    const VkMicromapBuildInfoEXT *info, VkMicromapBuildSizesInfoEXT *answer) {
    (void)device, (void)where;
    const command build = read_ext_build(info);
    const sizes size = sizes_of(&build.micromap.usage);
    answer->micromapSize = size.built;
    answer->buildScratchSize = size.scratch;
    answer->discardable = VK_FALSE;
}

VkResult layer_CreateMicromapEXT(VkDevice device, const VkMicromapCreateInfoEXT *info,
                                 const VkAllocationCallbacks *callbacks, VkMicromapEXT *made) {
    (void)device, (void)callbacks;
    const VkDeviceAddress address = find_object(BUFFER, (uint64_t)info->buffer)->address + info->offset;
    require(info->offset % 256 == 0, "07438: a micromap's offset is aligned");
    return create(require_buffer(address, info->size, VK_BUFFER_USAGE_MICROMAP_STORAGE_BIT_EXT,
                                 "07435: a micromap lies in a storage buffer for it"),
                  address, info->size, made);
}

void layer_DestroyMicromapEXT(VkDevice device, VkMicromapEXT handle, const VkAllocationCallbacks *callbacks) {
    (void)device, (void)callbacks;
    object *micromap = find_object(MICROMAP, (uint64_t)handle);
    require(!handle || micromap, "a handle is destroyed once");
    destroy_object(micromap);
}

void layer_CmdBuildMicromapsEXT(VkCommandBuffer commands, uint32_t count,
                                const VkMicromapBuildInfoEXT *infos) {
    require(count > 0, "a build command builds something");
    layer_control.build_calls++;
    for (uint32_t i = 0; i < count; i++) {
        const command build = read_ext_build(&infos[i]);
        record_build(commands, (uint64_t)infos[i].dstMicromap, &build);
    }
}

void layer_CmdWriteMicromapsPropertiesEXT(VkCommandBuffer commands, uint32_t count,
                                          const VkMicromapEXT *handles, VkQueryType type, VkQueryPool pool,
                                          uint32_t first) {
    for (uint32_t i = 0; i < count; i++)
        record_query(commands, (uint64_t)handles[i], type, pool, first + i);
}

void layer_CmdCopyMicromapEXT(VkCommandBuffer commands, const VkCopyMicromapInfoEXT *info) {
    record_copy(commands, (uint64_t)info->dst, (uint64_t)info->src,
                info->mode == VK_COPY_MICROMAP_MODE_COMPACT_EXT);
}
