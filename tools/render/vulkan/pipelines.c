#include "render/vulkan/state.h"

#include "base/memory.h"

#include <string.h>

static const uint32_t generation_code[] = {
#include "generation.spv.inc"
};
static const uint32_t generation_extension_code[] = {
#include "generation_extension.spv.inc"
};
static const uint32_t missed_code[] = {
#include "missed.spv.inc"
};
static const uint32_t unblocked_code[] = {
#include "unblocked.spv.inc"
};
static const uint32_t find_closest_code[] = {
#include "find_closest.spv.inc"
};
static const uint32_t find_ties_code[] = {
#include "find_ties.spv.inc"
};
static const uint32_t find_any_code[] = {
#include "find_any.spv.inc"
};
static const uint32_t closest_code[] = {
#include "closest.spv.inc"
};
static const uint32_t query_code[] = {
#include "query.spv.inc"
};
static const uint32_t query_ext_code[] = {
#include "query_ext.spv.inc"
};
static const uint32_t query_khr_code[] = {
#include "query_khr.spv.inc"
};
static const uint32_t filter_check_code[] = {
#include "filter_check.spv.inc"
};

typedef struct shader {
    VkShaderStageFlagBits stage;
    const uint32_t *code;
    size_t size;
} shader;
#define SHADER(stage, name) ((shader){VK_SHADER_STAGE_##stage, name##_code, sizeof name##_code})

/* The ray tracing pipeline's shaders. Each but the last is also a group, which FIND_CLOSEST's completes. */
enum {
    GENERATION,
    FIRST_MISS,
    FIRST_ANY_HIT = FIRST_MISS + 2,
    CLOSEST_HIT = FIRST_ANY_HIT + 3,
    SHADER_COUNT,
    GROUP_COUNT = CLOSEST_HIT
};

dapple_status dp_vk_create_layouts(dp_vk_renderer *renderer, dapple_error *error) {
    const dp_gpu *gpu = &renderer->gpu;
    const VkDescriptorSetLayoutBinding bindings[] = {
        {BINDING_SCENE, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1, VK_SHADER_STAGE_ALL, NULL},
        {BINDING_FRAME, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL},
        {BINDING_TEXTURES, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, renderer->max_slots,
         VK_SHADER_STAGE_ALL, NULL}};
    const VkDescriptorBindingFlags flags[] = {0, 0,
                                              VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT |
                                                  VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT};
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flag_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
        .bindingCount = DP_COUNT(flags),
        .pBindingFlags = flags};
    const VkDescriptorSetLayoutCreateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                 .pNext = &flag_info,
                                                 .bindingCount = DP_COUNT(bindings),
                                                 .pBindings = bindings};
    DP_VK_TRY(vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &renderer->set_layout),
              "vkCreateDescriptorSetLayout", error);
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &renderer->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, sizeof(dp_vk_job)}};
    return dp_vk_check(vkCreatePipelineLayout(gpu->device, &layout, NULL, &renderer->layout),
                       "vkCreatePipelineLayout", error);
}

static dapple_status create_stage(const dp_gpu *gpu, shader source, VkPipelineShaderStageCreateInfo *stage,
                                  dapple_error *error) {
    *stage = (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = source.stage, .pName = "main"};
    return dp_gpu_shader(gpu, source.code, source.size, &stage->module, error);
}

static dapple_status create_compute(const dp_vk_renderer *renderer, shader source, dp_vk_pipeline *pipeline,
                                    dapple_error *error) {
    const dp_gpu *gpu = &renderer->gpu;
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .layout = renderer->layout};
    DP_TRY(create_stage(gpu, source, &info.stage, error));
    const VkResult result =
        vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline->pipeline);
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
    return dp_vk_check(result, "vkCreateComputePipelines", error);
}

static VkRayTracingShaderGroupCreateInfoKHR group_of(uint32_t number) {
    const bool hit = number >= FIRST_ANY_HIT;
    return (VkRayTracingShaderGroupCreateInfoKHR){
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        .type = hit ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                    : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
        .generalShader = hit ? VK_SHADER_UNUSED_KHR : number,
        .closestHitShader = number == FIRST_ANY_HIT + FIND_CLOSEST ? CLOSEST_HIT : VK_SHADER_UNUSED_KHR,
        .anyHitShader = hit ? number : VK_SHADER_UNUSED_KHR,
        .intersectionShader = VK_SHADER_UNUSED_KHR};
}

/* Every group starts at the base alignment, so each region can start at any of them. */
static dapple_status create_table(dp_gpu *gpu, dp_vk_pipeline *pipeline, dapple_error *error) {
    const VkDeviceSize stride =
        DP_MAX(gpu->ray_pipeline.shaderGroupBaseAlignment, gpu->ray_pipeline.shaderGroupHandleSize);
    uint8_t table[GROUP_COUNT * 64] = {0}; /* Vulkan caps both at 64 */
    for (uint32_t i = 0; i < GROUP_COUNT; i++)
        DP_VK_TRY(vkGetRayTracingShaderGroupHandlesKHR(gpu->device, pipeline->pipeline, i, 1,
                                                       gpu->ray_pipeline.shaderGroupHandleSize,
                                                       table + i * stride),
                  "vkGetRayTracingShaderGroupHandlesKHR", error);
    DP_TRY(dp_gpu_upload(gpu, table, sizeof table, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR,
                         &pipeline->table, error));
    const VkDeviceAddress start = pipeline->table.address;
    pipeline->generation = (VkStridedDeviceAddressRegionKHR){start, stride, stride};
    pipeline->misses = (VkStridedDeviceAddressRegionKHR){start + FIRST_MISS * stride, stride, 2 * stride};
    pipeline->hits = (VkStridedDeviceAddressRegionKHR){start + FIRST_ANY_HIT * stride, stride, 3 * stride};
    return DAPPLE_OK;
}

static dapple_status create_ray_tracing(dp_vk_renderer *renderer, dp_vk_pipeline *pipeline,
                                        dapple_error *error) {
    dp_gpu *gpu = &renderer->gpu;
    const shader sources[SHADER_COUNT] = {renderer->opt_in.path ? SHADER(RAYGEN_BIT_KHR, generation_extension)
                                                                : SHADER(RAYGEN_BIT_KHR, generation),
                                          SHADER(MISS_BIT_KHR, missed),
                                          SHADER(MISS_BIT_KHR, unblocked),
                                          SHADER(ANY_HIT_BIT_KHR, find_closest),
                                          SHADER(ANY_HIT_BIT_KHR, find_ties),
                                          SHADER(ANY_HIT_BIT_KHR, find_any),
                                          SHADER(CLOSEST_HIT_BIT_KHR, closest)};
    VkPipelineShaderStageCreateInfo stages[SHADER_COUNT] = {0};
    VkRayTracingShaderGroupCreateInfoKHR groups[GROUP_COUNT];
    for (uint32_t i = 0; i < GROUP_COUNT; i++)
        groups[i] = group_of(i);
    const VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .flags = renderer->opt_in.pipeline_flags,
        .stageCount = SHADER_COUNT,
        .pStages = stages,
        .groupCount = GROUP_COUNT,
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = 1,
        .layout = renderer->layout};
    dapple_status status = DAPPLE_OK;
    for (size_t i = 0; i < SHADER_COUNT && status == DAPPLE_OK; i++)
        status = create_stage(gpu, sources[i], &stages[i], error);
    if (status == DAPPLE_OK)
        status = dp_vk_check(vkCreateRayTracingPipelinesKHR(gpu->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
                                                            &info, NULL, &pipeline->pipeline),
                             "vkCreateRayTracingPipelinesKHR", error);
    for (size_t i = 0; i < SHADER_COUNT; i++)
        vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
    return status;
}

dapple_status dp_vk_drawing_pipeline(dp_vk_renderer *renderer, dp_backend backend, dapple_error *error) {
    dp_vk_pipeline *kept = &renderer->drawing;
    if (backend == DP_BACKEND_VULKAN_QUERY) {
        const shader source = renderer->opt_in.ray_query_mode ? SHADER(COMPUTE_BIT, query_khr)
                              : renderer->opt_in.path         ? SHADER(COMPUTE_BIT, query_ext)
                                                              : SHADER(COMPUTE_BIT, query);
        return kept->pipeline ? DAPPLE_OK : create_compute(renderer, source, kept, error);
    }
    if (!kept->pipeline)
        DP_TRY(create_ray_tracing(renderer, kept, error));
    return kept->table.buffer ? DAPPLE_OK : create_table(&renderer->gpu, kept, error);
}

dapple_status dp_vk_filter_pipeline(dp_vk_renderer *renderer, dapple_error *error) {
    if (renderer->filter_check.pipeline)
        return DAPPLE_OK;
    return create_compute(renderer, SHADER(COMPUTE_BIT, filter_check), &renderer->filter_check, error);
}

void dp_vk_destroy_pipelines(dp_vk_renderer *renderer) {
    const dp_gpu *gpu = &renderer->gpu;
    dp_vk_pipeline *const pipelines[] = {&renderer->drawing, &renderer->filter_check};
    for (size_t i = 0; i < DP_COUNT(pipelines); i++) {
        vkDestroyPipeline(gpu->device, pipelines[i]->pipeline, NULL);
        dp_gpu_buffer_destroy(gpu, &pipelines[i]->table);
    }
    vkDestroyPipelineLayout(gpu->device, renderer->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, renderer->set_layout, NULL);
}
