/* The least renderer that can cast the example tree's shadow. */
#include "shadow.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define COLUMNS 96
#define ROWS 40

/* The size is rounded up for the shader, which reads whole words. */
static example_buffer *new_buffer(shadow_engine *engine, VkDeviceSize size) {
    example_buffer *buffer = &engine->buffers[engine->buffer_count++];
    *buffer = create_buffer(&engine->gpu, size + 3,
                            VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                                VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR);
    return buffer;
}

static VkDeviceAddress upload(shadow_engine *engine, const void *data, size_t size) {
    const example_buffer *buffer = new_buffer(engine, size);
    if (size)
        memcpy(buffer->mapped, data, size);
    return buffer->address;
}

static void upload_alpha_test(shadow_engine *engine, const dapple_drawable *drawable,
                              shadow_geometry *shading) {
    const dapple_material *material = drawable->alpha.material;
    const dapple_texture *texture = material->texture;
    if (!texture || !drawable->uvs || drawable->alpha.vertex_alpha.data ||
        material->transparent_below != material->opaque_from ||
        material->sampler.wrap_u != DAPPLE_WRAP_CLAMP || material->sampler.wrap_v != DAPPLE_WRAP_CLAMP ||
        material->sampler.filter != DAPPLE_FILTER_LINEAR)
        fail("this example draws only clamped, bilinear masks; `dapple render` takes any scene");
    dapple_image mips[DAPPLE_MAX_MIPS];
    memcpy(mips, texture->mips, texture->mip_count * sizeof *mips);
    CHECK(texture->load(texture->user, mips, &error));
    const dapple_image image = mips[0];
    if (image.type != DAPPLE_UNORM8)
        fail("this example draws only 8-bit images");
    const size_t pixel = image.pixel_stride ? image.pixel_stride : 1,
                 row = image.row_stride ? image.row_stride : image.width * pixel;
    const example_buffer *texels = new_buffer(engine, (size_t)image.width * image.height);
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        ((uint8_t *)texels->mapped)[i] =
            ((const uint8_t *)image.pixels)[i / image.width * row + i % image.width * pixel];
    texture->unload(texture->user, mips);

    const example_buffer *uvs = new_buffer(engine, drawable->vertex_count * sizeof(float[2]));
    for (size_t i = 0; i < 2 * (size_t)drawable->vertex_count; i++) {
        const float *uv = drawable->uvs + i / 2 * 2, *transform = material->uv_transform[i % 2];
        ((float *)uvs->mapped)[i] = transform[0] * uv[0] + transform[1] * uv[1] + transform[2];
    }
    *shading = (shadow_geometry){.indices = shading->indices,
                                 .uvs = uvs->address,
                                 .texels = texels->address,
                                 .width = image.width,
                                 .height = image.height,
                                 .cutoff = material->opaque_from / material->factor};
}

void upload_primitive(shadow_engine *engine, const dapple_drawable *drawable,
                      VkAccelerationStructureGeometryKHR *geometry, shadow_geometry *shading) {
    shading->indices = upload(engine, drawable->indices, drawable->triangle_count * sizeof(uint32_t[3]));
    if (drawable->alpha.material)
        upload_alpha_test(engine, drawable, shading);
    *geometry = (VkAccelerationStructureGeometryKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                               .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                               .vertexData.deviceAddress = upload(engine, drawable->positions,
                                                                  drawable->vertex_count * sizeof(float[3])),
                               .vertexStride = sizeof(float[3]),
                               .maxVertex = drawable->vertex_count ? drawable->vertex_count - 1 : 0,
                               .indexType = VK_INDEX_TYPE_UINT32,
                               .indexData.deviceAddress = shading->indices},
        .flags = drawable->alpha.material ? 0 : VK_GEOMETRY_OPAQUE_BIT_KHR};
}

VkAccelerationStructureKHR build_structure(shadow_engine *engine,
                                           VkAccelerationStructureBuildGeometryInfoKHR info,
                                           const VkAccelerationStructureBuildRangeInfoKHR *ranges) {
    uint32_t counts[MAX_COUNT];
    for (uint32_t i = 0; i < info.geometryCount; i++)
        counts[i] = ranges[i].primitiveCount;
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    info.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR;
    vkGetAccelerationStructureBuildSizesKHR(
        engine->gpu.device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, counts, &sizes);
    const VkAccelerationStructureCreateInfoKHR create = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = new_buffer(engine, sizes.accelerationStructureSize)->buffer,
        .size = sizes.accelerationStructureSize,
        .type = info.type};
    CHECK_VK(
        vkCreateAccelerationStructureKHR(engine->gpu.device, &create, NULL, &info.dstAccelerationStructure));
    /* No device asks for more than 256 bytes of alignment. */
    info.scratchData.deviceAddress =
        (new_buffer(engine, sizes.buildScratchSize + 256)->address + 255) & ~255ull;
    vkCmdBuildAccelerationStructuresKHR(engine->gpu.commands, 1, &info, &ranges);
    return info.dstAccelerationStructure;
}

static VkDeviceAddress address_of(const shadow_engine *engine, VkAccelerationStructureKHR structure) {
    const VkAccelerationStructureDeviceAddressInfoKHR info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL, structure};
    return vkGetAccelerationStructureDeviceAddressKHR(engine->gpu.device, &info);
}

/* Returns how far the alpha-tested geometry reaches from the vertical axis, along x or z. */
static float build_tlas(shadow_engine *engine, const dapple_geometry *world) {
    VkAccelerationStructureBuildRangeInfoKHR count = {0};
    for (uint32_t i = 0; i < world->instance_count; i++)
        count.primitiveCount += world->instances[i].primitive_count;
    const example_buffer *buffer =
        new_buffer(engine, count.primitiveCount * sizeof(VkAccelerationStructureInstanceKHR));
    VkAccelerationStructureInstanceKHR *next = buffer->mapped;
    float reach = 0;
    for (const dapple_instance *placed = world->instances; placed < world->instances + world->instance_count;
         placed++) {
        for (uint32_t p = placed->first_primitive; p < placed->first_primitive + placed->primitive_count;
             p++) {
            *next = (VkAccelerationStructureInstanceKHR){
                .instanceCustomIndex = engine->first_geometry[p] & 0xffffff,
                .mask = 0xff,
                .accelerationStructureReference = address_of(engine, engine->blases[p])};
            memcpy(&next++->transform, placed->transform, sizeof placed->transform);
            const dapple_drawable *drawable = &world->drawables[p];
            for (size_t i = 0; drawable->alpha.material && i < 2 * (size_t)drawable->vertex_count; i++) {
                const float *at = drawable->positions + i / 2 * 3, *row = placed->transform[i % 2 * 2];
                reach = fmaxf(reach, fabsf(row[0] * at[0] + row[1] * at[1] + row[2] * at[2] + row[3]));
            }
        }
    }
    const VkAccelerationStructureGeometryKHR instances = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                               .data.deviceAddress = buffer->address}};
    const VkAccelerationStructureBuildGeometryInfoKHR info = {
        .type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, .geometryCount = 1, .pGeometries = &instances};
    full_barrier(&engine->gpu);
    engine->tlas = build_structure(engine, info, &count);
    full_barrier(&engine->gpu);
    return reach;
}

static void dispatch(const example_gpu *gpu, const uint32_t *shader, size_t shader_bytes,
                     const shadow_constants *constants) {
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof *constants};
    const VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &range};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"}};
    VkPipeline pipeline;
    const VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = shader_bytes, .pCode = shader};
    CHECK_VK(vkCreateShaderModule(gpu->device, &module, NULL, &info.stage.module));
    CHECK_VK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &info.layout));
    CHECK_VK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdPushConstants(gpu->commands, info.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof *constants,
                       constants);
    vkCmdDispatch(gpu->commands, COLUMNS / 8, ROWS / 8, 1);
    finish_commands(gpu);
    vkDestroyPipeline(gpu->device, pipeline, NULL);
    vkDestroyPipelineLayout(gpu->device, info.layout, NULL);
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
}

void trace_shadow(shadow_engine *engine, const dapple_geometry *world, const uint32_t *shader,
                  size_t shader_bytes) {
    const float reach = build_tlas(engine, world);
    const example_buffer *buffer = new_buffer(engine, sizeof(uint32_t[ROWS][COLUMNS]));
    const shadow_constants constants = {.tlas = address_of(engine, engine->tlas),
                                        .geometries =
                                            upload(engine, engine->geometries, sizeof engine->geometries),
                                        .results = buffer->address,
                                        .corner = {-reach, -reach},
                                        .cell = {2 * reach / COLUMNS, 2 * reach / ROWS}};
    dispatch(&engine->gpu, shader, shader_bytes, &constants);
    const uint32_t *results = buffer->mapped;
    uint32_t alpha_tests = 0;
    for (uint32_t i = 0; i < ROWS * COLUMNS; i++) {
        printf("%c%s", results[i] & 1 ? '#' : '.', (i + 1) % COLUMNS ? "" : "\n");
        alpha_tests += results[i] / 2;
    }
    printf("alpha tests: %u\n", alpha_tests);
}

void clear_engine(shadow_engine *engine) {
    vkDestroyAccelerationStructureKHR(engine->gpu.device, engine->tlas, NULL);
    for (uint32_t i = 0; i < MAX_COUNT; i++)
        vkDestroyAccelerationStructureKHR(engine->gpu.device, engine->blases[i], NULL);
    while (engine->buffer_count)
        destroy_buffer(&engine->gpu, &engine->buffers[--engine->buffer_count]);
}
