#include "render/vulkan/state.h"

#include "base/align.h"
#include "base/memory.h"

#include <string.h>

#define MAX_PARTS (1u << 24) /* an instance's custom index holds its first */

/* The builds of one level. Structure i has the geometries from firsts[i] up to firsts[i + 1], if any. */
typedef struct level {
    VkAccelerationStructureTypeKHR type;
    VkBuildAccelerationStructureFlagsKHR flags;
    uint32_t count;
    const uint32_t *firsts;
    VkAccelerationStructureGeometryKHR *geometries;
    VkAccelerationStructureBuildRangeInfoKHR *ranges;
    uint32_t *primitive_counts;
    VkAccelerationStructureKHR *structures;
    dp_gpu_buffer *storage, scratch;
} level;

static VkDeviceSize aligned(VkDeviceSize size) {
    return dp_align(size, 256);
}

static VkAccelerationStructureBuildGeometryInfoKHR
describe_build(const dp_gpu *gpu, const level *builds, uint32_t i,
               VkAccelerationStructureBuildSizesInfoKHR *sizes) {
    const VkAccelerationStructureBuildGeometryInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = builds->type,
        .flags = builds->flags | VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
        .geometryCount = builds->firsts[i + 1] - builds->firsts[i],
        .pGeometries = builds->geometries + builds->firsts[i]};
    *sizes = (VkAccelerationStructureBuildSizesInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    if (info.geometryCount)
        vkGetAccelerationStructureBuildSizesKHR(gpu->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                &info, builds->primitive_counts + builds->firsts[i], sizes);
    return info;
}

static dapple_status record_builds(const dp_gpu *gpu, const level *builds, dapple_error *error) {
    VkDeviceSize offset = 0;
    VkDeviceAddress scratch = aligned(builds->scratch.address);
    for (uint32_t i = 0; i < builds->count; i++) {
        VkAccelerationStructureBuildSizesInfoKHR sizes;
        VkAccelerationStructureBuildGeometryInfoKHR info = describe_build(gpu, builds, i, &sizes);
        if (!info.geometryCount)
            continue;
        const VkAccelerationStructureCreateInfoKHR create = {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
            .buffer = builds->storage->buffer,
            .offset = offset,
            .size = sizes.accelerationStructureSize,
            .type = builds->type};
        DP_VK_TRY(vkCreateAccelerationStructureKHR(gpu->device, &create, NULL, &builds->structures[i]),
                  "vkCreateAccelerationStructureKHR", error);
        info.dstAccelerationStructure = builds->structures[i];
        info.scratchData.deviceAddress = scratch;
        const VkAccelerationStructureBuildRangeInfoKHR *ranges = builds->ranges + builds->firsts[i];
        vkCmdBuildAccelerationStructuresKHR(gpu->commands, 1, &info, &ranges);
        offset += aligned(sizes.accelerationStructureSize);
        scratch += aligned(sizes.buildScratchSize);
    }
    return DAPPLE_OK;
}

/* The caller destroys the scratch buffer. */
static dapple_status build_level(dp_gpu *gpu, level *builds, dapple_error *error) {
    VkDeviceSize storage = 0, scratch = 256;
    for (uint32_t i = 0; i < builds->count; i++) {
        VkAccelerationStructureBuildSizesInfoKHR sizes;
        describe_build(gpu, builds, i, &sizes);
        storage += aligned(sizes.accelerationStructureSize);
        scratch += aligned(sizes.buildScratchSize);
    }
    DP_TRY(dp_gpu_buffer_create(gpu, storage, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, false,
                                builds->storage, error));
    DP_TRY(dp_gpu_buffer_create(gpu, scratch, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, false, &builds->scratch,
                                error));
    DP_TRY(dp_gpu_begin(gpu, error));
    const dapple_status status = record_builds(gpu, builds, error);
    DP_TRY(dp_gpu_finish(gpu, error));
    return status;
}

static dapple_status describe_part(const dp_accel *accel, uint32_t number, level *builds,
                                   dapple_error *error) {
    const dp_vk_accel *own = accel->own;
    const dp_part_source *source = &accel->sources[number];
    const dp_model_primitive *primitive = &accel->model->primitives[source->primitive];
    /* The builder moves on from a whole mesh to one of its ranges. */
    const uint32_t first =
        dp_vk_on_extension(own) ? primitive->part.first_triangle : accel->parts[number].first_triangle;
    const VkDeviceAddress indices = own->buffers[DP_VK_INDICES].address + 3 * sizeof(uint32_t) * first;
    builds->geometries[number] = (VkAccelerationStructureGeometryKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                               .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                               .vertexData.deviceAddress = own->buffers[DP_VK_VERTICES].address,
                               .vertexStride = sizeof(Vertex),
                               .maxVertex = accel->model->vertex_count - 1,
                               .indexType = VK_INDEX_TYPE_UINT32,
                               .indexData.deviceAddress = indices},
        .flags = accel->parts[number].opaque ? VK_GEOMETRY_OPAQUE_BIT_KHR : 0};
    builds->ranges[number] =
        (VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = source->triangle_count};
    if (dp_vk_on_extension(own)) {
        const dapple_vk_mesh mesh = dapple_vk_get_mesh(own->set, primitive->mesh);
        DP_TRY(dapple_vk_attach(&mesh, source->range, &builds->geometries[number], &builds->ranges[number],
                                error));
    }
    builds->primitive_counts[number] = builds->ranges[number].primitiveCount;
    return DAPPLE_OK;
}

static dapple_status build_blases(dp_accel *accel, level *builds, dapple_error *error) {
    if (!builds->geometries || !builds->ranges || !builds->primitive_counts)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < accel->part_count; i++)
        DP_TRY(describe_part(accel, i, builds, error));
    return build_level(((dp_vk_accel *)accel->own)->gpu, builds, error);
}

static dapple_status build_bottom_level(dp_accel *accel, dapple_error *error) {
    dp_vk_accel *own = accel->own;
    const dapple_host *host = &accel->renderer->host;
    level builds = {.type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
                    .flags = own->opt_in.blas_flags,
                    .count = accel->model->blas_count,
                    .firsts = accel->first_parts,
                    .geometries = dp_alloc(host, accel->part_count, sizeof *builds.geometries),
                    .ranges = dp_alloc(host, accel->part_count, sizeof *builds.ranges),
                    .primitive_counts = dp_alloc(host, accel->part_count, sizeof(uint32_t)),
                    .structures = own->structures,
                    .storage = &own->buffers[DP_VK_BOTTOM_LEVEL]};
    const dapple_status status = build_blases(accel, &builds, error);
    dp_gpu_buffer_destroy(own->gpu, &builds.scratch);
    dp_free(host, builds.geometries);
    dp_free(host, builds.ranges);
    dp_free(host, builds.primitive_counts);
    return status;
}

/* A BLAS with no parts leaves its instances inactive. */
static VkAccelerationStructureInstanceKHR describe_instance(const dp_accel *accel, uint32_t number) {
    const dp_vk_accel *own = accel->own;
    const uint32_t blas = accel->model->instance_blases[number];
    const uint32_t without_extension = DAPPLE_INSTANCE_FORCE_OPAQUE | DAPPLE_INSTANCE_FORCE_NO_OPAQUE;
    const uint32_t for_driver = accel->tracer_applies_rules ? 0
                                : dp_vk_on_extension(own)   ? 0xff
                                                            : without_extension;
    VkAccelerationStructureInstanceKHR instance = {
        .instanceCustomIndex = accel->first_parts[blas] & (MAX_PARTS - 1),
        .mask = 0xff,
        .flags = accel->options.instance_flags & for_driver & 0xff};
    memcpy(&instance.transform, &accel->model->instances[number], sizeof instance.transform);
    const VkAccelerationStructureDeviceAddressInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = own->structures[blas]};
    if (own->structures[blas])
        instance.accelerationStructureReference =
            vkGetAccelerationStructureDeviceAddressKHR(own->gpu->device, &info);
    return instance;
}

static dapple_status build_top_level(dp_accel *accel, dapple_error *error) {
    dp_vk_accel *own = accel->own;
    uint32_t count = accel->model->instance_count;
    dp_gpu_buffer instances;
    DP_TRY(dp_gpu_buffer_create(own->gpu, count * sizeof(VkAccelerationStructureInstanceKHR),
                                VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR, true,
                                &instances, error));
    for (uint32_t i = 0; i < count; i++)
        ((VkAccelerationStructureInstanceKHR *)instances.mapped)[i] = describe_instance(accel, i);
    VkAccelerationStructureGeometryKHR geometry = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                               .data.deviceAddress = instances.address}};
    level builds = {.type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
                    .count = 1,
                    .firsts = (const uint32_t[]){0, 1},
                    .geometries = &geometry,
                    .ranges = &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = count},
                    .primitive_counts = &count,
                    .structures = &own->structures[accel->model->blas_count],
                    .storage = &own->buffers[DP_VK_TOP_LEVEL]};
    const dapple_status status = build_level(own->gpu, &builds, error);
    dp_gpu_buffer_destroy(own->gpu, &builds.scratch);
    dp_gpu_buffer_destroy(own->gpu, &instances);
    return status;
}

dapple_status dp_vk_build_structures(dp_accel *accel, dapple_error *error) {
    dp_vk_accel *own = accel->own;
    const uint32_t blas_count = accel->model->blas_count;
    if (accel->part_count >= MAX_PARTS || accel->model->instance_count >= MAX_PARTS)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "Vulkan takes fewer than %u instances or geometries; draw the scene on the cpu",
                       MAX_PARTS);
    own->structures =
        dp_alloc_zero(&accel->renderer->host, blas_count + 1, sizeof(VkAccelerationStructureKHR));
    if (!own->structures)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(build_bottom_level(accel, error));
    DP_TRY(build_top_level(accel, error));
    const VkWriteDescriptorSetAccelerationStructureKHR top = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
        .accelerationStructureCount = 1,
        .pAccelerationStructures = &own->structures[blas_count]};
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .pNext = &top,
                                        .dstSet = own->descriptors,
                                        .dstBinding = BINDING_SCENE,
                                        .descriptorCount = 1,
                                        .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR};
    vkUpdateDescriptorSets(own->gpu->device, 1, &write, 0, NULL);
    return DAPPLE_OK;
}

void dp_vk_destroy_structures(dp_accel *accel) {
    dp_vk_accel *own = accel->own;
    for (uint32_t i = 0; own->structures && i <= accel->model->blas_count; i++)
        vkDestroyAccelerationStructureKHR(own->gpu->device, own->structures[i], NULL);
    dp_free(&accel->renderer->host, own->structures);
}
