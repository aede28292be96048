/* Opening a device, and putting a model and its micromaps on it. */
#include "render/vulkan/state.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#define MAX_SLOTS 65536u

static dapple_status open_device(dp_renderer *renderer, dapple_error *error) {
    dp_vk_renderer *own = renderer->own = dp_alloc_zero(&renderer->host, 1, sizeof *own);
    if (!own)
        return DP_OUT_OF_MEMORY(error);
    dp_gpu *gpu = &own->gpu;
    const bool query = renderer->backend == DP_BACKEND_VULKAN_QUERY;
    DP_TRY(dp_gpu_open(
        gpu, &(dp_gpu_options){.ray_pipeline = !query, .ray_query = query, .micromaps = DAPPLE_VK_KHR},
        error));
    snprintf(renderer->device, sizeof renderer->device, "%s", gpu->properties.deviceName);
    renderer->on_gpu = gpu->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    const VkPhysicalDeviceVulkan12Features *features = &gpu->features_1_2;
    const VkPhysicalDeviceLimits *limits = &gpu->properties.limits;
    if (!features->runtimeDescriptorArray || !features->shaderSampledImageArrayNonUniformIndexing ||
        !features->descriptorBindingVariableDescriptorCount || !features->descriptorBindingPartiallyBound ||
        !limits->timestampComputeAndGraphics)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED, "%s lacks descriptor indexing or timestamps",
                       renderer->device);
    own->max_slots =
        DP_MIN(DP_MIN(limits->maxPerStageDescriptorSamplers, limits->maxPerStageDescriptorSampledImages),
               DP_MIN(limits->maxPerStageResources - 2, MAX_SLOTS));
    const VkQueryPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = 2};
    DP_VK_TRY(vkCreateQueryPool(gpu->device, &pool, NULL, &own->timestamps), "vkCreateQueryPool", error);
    dapple_vk_builder *builder;
    DP_TRY(dapple_vk_create(&gpu->support, gpu->device, NULL, &renderer->host, &builder, error));
    own->opt_in = dapple_vk_get_opt_in(builder);
    dapple_vk_destroy(builder);
    return dp_vk_create_layouts(own, error);
}

static void close_device(dp_renderer *renderer) {
    dp_vk_renderer *own = renderer->own;
    if (own && own->gpu.device) {
        dp_gpu *gpu = &own->gpu;
        dp_vk_destroy_pipelines(own);
        for (size_t i = 0; i < DP_SAMPLER_KINDS; i++)
            vkDestroySampler(gpu->device, own->samplers[i], NULL);
        vkDestroyQueryPool(gpu->device, own->timestamps, NULL);
        dp_gpu_close(gpu);
    }
    dp_free(&renderer->host, own);
}

static dapple_status build_micromaps(dp_accel *accel, dapple_error *error) {
    dp_vk_accel *own = accel->own;
    dp_gpu *gpu = own->gpu;
    const dapple_host *host = &accel->renderer->host;
    dapple_vk_support support = gpu->support;
    if (accel->options.shader_lookup)
        DP_TRY(dapple_vk_query(&gpu->support.gpu, DAPPLE_VK_NONE, host, &support, error));
    const dapple_vk_options options = {.shader_lookup = true,
                                       .allow_disable =
                                           accel->options.instance_flags & DAPPLE_INSTANCE_DISABLE_MICROMAPS};
    DP_TRY(dapple_vk_create(&support, gpu->device, &options, host, &own->builder, error));
    own->opt_in = dapple_vk_get_opt_in(own->builder);
    if (!dp_vk_on_extension(own))
        DP_TRY(dp_accel_sort(accel, error));
    DP_TRY(dapple_vk_add(own->builder, accel->sorted_set ? accel->sorted_set : accel->set, NULL, &own->set,
                         error));
    DP_TRY(dp_gpu_begin(gpu, error));
    const dapple_status status = dapple_vk_record(own->builder, gpu->commands, error);
    DP_TRY(dp_gpu_finish(gpu, error));
    dapple_vk_idle(own->builder);
    return status;
}

/* The driver looks up states, in a part for each range that the builder gives. */
static dapple_status divide_by_range(dp_accel *accel, uint32_t number, dapple_error *error) {
    const dp_vk_accel *own = accel->own;
    const dp_model_primitive *primitive = &accel->model->primitives[number];
    const dapple_vk_mesh mesh = dapple_vk_get_mesh(own->set, primitive->mesh);
    for (uint32_t i = 0; i < mesh.range_count; i++) {
        Part part = primitive->part;
        part.first_triangle += mesh.ranges[i].first_triangle;
        DP_TRY(dp_accel_add_part(accel, part, (dp_part_source){number, primitive->triangle_count, i}, error));
    }
    return DAPPLE_OK;
}

static dapple_status make_parts(dp_accel *accel, dapple_error *error) {
    static const char *const paths[] = {"none", "shader", "ext", "khr"};
    dp_vk_accel *own = accel->own;
    if (accel->set)
        DP_TRY(build_micromaps(accel, error));
    accel->path = paths[own->opt_in.path];
    accel->tracer_applies_rules = own->opt_in.path == DAPPLE_VK_SHADER;
    DP_TRY(dp_accel_divide(accel, dp_vk_on_extension(own) ? divide_by_range : dp_divide_by_state, error));
    for (uint32_t i = 0; i < accel->part_count; i++) {
        Part *part = &accel->parts[i];
        if (part->mesh == NOTHING)
            continue;
        const dapple_vk_lookup lookup = dapple_vk_get_mesh(own->set, part->mesh).lookup;
        part->micromap = (DappleMesh){lookup.states, lookup.triangles};
    }
    return DAPPLE_OK;
}

static dapple_status upload_arrays(dp_accel *accel, dapple_error *error) {
    const dp_model *model = accel->model;
    dp_vk_accel *own = accel->own;
    const struct {
        const void *data;
        size_t size;
    } arrays[] = {
        [DP_VK_VERTICES] = {model->vertices, model->vertex_count * sizeof(Vertex)},
        [DP_VK_INSTANCES] = {model->instances, model->instance_count * sizeof(Instance)},
        [DP_VK_PARTS] = {accel->parts, accel->part_count * sizeof(Part)},
        [DP_VK_INDICES] = {accel->indices, model->triangle_count * sizeof(uint32_t) * 3},
        [DP_VK_TRIANGLE_NUMBERS] = {accel->triangle_numbers, model->triangle_count * sizeof(uint32_t)},
        [DP_VK_ALPHA_UVS] = {model->alpha_uvs, model->vertex_count * sizeof(vec2)},
        [DP_VK_VERTEX_ALPHAS] = {model->vertex_alphas, model->vertex_count * sizeof(float)}};
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                     VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
    for (size_t i = 0; i < DP_COUNT(arrays); i++)
        DP_TRY(dp_gpu_upload(own->gpu, arrays[i].data, arrays[i].size, usage, &own->buffers[i], error));
    return DAPPLE_OK;
}

/* Allocates the descriptors, and writes the frame's. */
static dapple_status make_descriptors(dp_accel *accel, dapple_error *error) {
    const dp_vk_renderer *renderer = accel->renderer->own;
    dp_vk_accel *own = accel->own;
    dp_gpu *gpu = own->gpu;
    const uint32_t slots = DP_MAX(accel->model->slot_count, 1);
    if (slots > renderer->max_slots)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "the scene has %u textures and the device takes %u; draw it on the cpu", slots,
                       renderer->max_slots);
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},
                                          {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, slots}};
    const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1,
                                             .poolSizeCount = DP_COUNT(sizes),
                                             .pPoolSizes = sizes};
    DP_VK_TRY(vkCreateDescriptorPool(gpu->device, &pool, NULL, &own->pool), "vkCreateDescriptorPool", error);
    const VkDescriptorSetVariableDescriptorCountAllocateInfo counts = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO,
        .descriptorSetCount = 1,
        .pDescriptorCounts = &slots};
    const VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             .pNext = &counts,
                                             .descriptorPool = own->pool,
                                             .descriptorSetCount = 1,
                                             .pSetLayouts = &renderer->set_layout};
    DP_VK_TRY(vkAllocateDescriptorSets(gpu->device, &set, &own->descriptors), "vkAllocateDescriptorSets",
              error);

    dp_gpu_buffer *frame = &own->buffers[DP_VK_FRAME];
    DP_TRY(dp_gpu_buffer_create(gpu, sizeof(Frame), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, false, frame, error));
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = own->descriptors,
                                        .dstBinding = BINDING_FRAME,
                                        .descriptorCount = 1,
                                        .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                        .pBufferInfo =
                                            &(VkDescriptorBufferInfo){frame->buffer, 0, sizeof(Frame)}};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    return DAPPLE_OK;
}

static dapple_status load_accel(dp_accel *accel, dapple_error *error) {
    dp_vk_accel *own = accel->own = dp_alloc_zero(&accel->renderer->host, 1, sizeof *own);
    if (!own)
        return DP_OUT_OF_MEMORY(error);
    own->gpu = &((dp_vk_renderer *)accel->renderer->own)->gpu;
    DP_TRY(make_descriptors(accel, error));
    DP_TRY(make_parts(accel, error));
    DP_TRY(upload_arrays(accel, error));
    DP_TRY(dp_vk_load_textures(accel, error));
    return dp_vk_build_structures(accel, error);
}

static void unload_accel(dp_accel *accel) {
    dp_vk_accel *own = accel->own;
    if (!own)
        return;
    dp_vk_destroy_structures(accel);
    dp_vk_unload_textures(accel);
    dapple_vk_destroy(own->builder);
    vkDestroyDescriptorPool(own->gpu->device, own->pool, NULL);
    for (size_t i = 0; i < DP_VK_BUFFER_COUNT; i++)
        dp_gpu_buffer_destroy(own->gpu, &own->buffers[i]);
    dp_free(&accel->renderer->host, own);
}

static dapple_status draw_band(dp_accel *accel, Frame *frame, Pixel *pixels, double *seconds,
                               dapple_error *error) {
    const dp_vk_accel *own = accel->own;
    const uint32_t side = accel->renderer->backend == DP_BACKEND_VULKAN_QUERY ? GROUP_SIDE : 1;
    dp_vk_renderer *renderer = accel->renderer->own;
    const dp_vk_launch launch = {.pipeline = &renderer->drawing,
                                 .width = (frame->width + side - 1) / side,
                                 .height = (frame->row_count + side - 1) / side,
                                 .output_size = sizeof *pixels * frame->width * frame->row_count};
    DP_TRY(dp_vk_drawing_pipeline(renderer, accel->renderer->backend, error));
    DP_TRY(dp_vk_run(accel, frame, launch, seconds, error));
    memcpy(pixels, own->buffers[DP_VK_TRANSFER].mapped, launch.output_size);
    return DAPPLE_OK;
}

const dp_backend_calls dp_vulkan_calls = {.open = open_device,
                                          .close = close_device,
                                          .load = load_accel,
                                          .unload = unload_accel,
                                          .draw = draw_band,
                                          .check_filter = dp_vk_check_filter};
