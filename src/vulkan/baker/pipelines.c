#include "vulkan/baker/pipelines.h"

#include "base/memory.h"
#include "vulkan/baker/tables.h"
#include "vulkan/device/result.h"

static const uint32_t copy_code[] = {
#include "copy.spv.inc"
};
static const uint32_t prepare_code[] = {
#include "prepare.spv.inc"
};
static const uint32_t prepare_image_code[] = {
#include "prepare_image.spv.inc"
};
static const uint32_t share_uvs_plain_code[] = {
#include "share_uvs_plain.spv.inc"
};
static const uint32_t measure_plain_code[] = {
#include "measure_plain.spv.inc"
};
static const uint32_t classify_plain_code[] = {
#include "classify_plain.spv.inc"
};
static const uint32_t share_uvs_code[] = {
#include "share_uvs.spv.inc"
};
static const uint32_t measure_code[] = {
#include "measure.spv.inc"
};
static const uint32_t allot_code[] = {
#include "allot.spv.inc"
};
static const uint32_t classify_code[] = {
#include "classify.spv.inc"
};
static const uint32_t share_content_code[] = {
#include "share_content.spv.inc"
};
static const uint32_t number_code[] = {
#include "number.spv.inc"
};
static const uint32_t pack_code[] = {
#include "pack.spv.inc"
};

#define MODULE(code) \
    { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, sizeof(code), code }

static const VkShaderModuleCreateInfo modules[DP_VK_SHADERS] = {
    [DP_VK_COPY] = MODULE(copy_code),
    [DP_VK_PREPARE] = MODULE(prepare_code),
    [DP_VK_PREPARE_IMAGE] = MODULE(prepare_image_code),
    [DP_VK_SHARE_BY_UVS_PLAIN] = MODULE(share_uvs_plain_code),
    [DP_VK_MEASURE_PLAIN] = MODULE(measure_plain_code),
    [DP_VK_CLASSIFY_PLAIN] = MODULE(classify_plain_code),
    [DP_VK_SHARE_BY_UVS] = MODULE(share_uvs_code),
    [DP_VK_MEASURE] = MODULE(measure_code),
    [DP_VK_ALLOT] = MODULE(allot_code),
    [DP_VK_CLASSIFY] = MODULE(classify_code),
    [DP_VK_SHARE_BY_CONTENT] = MODULE(share_content_code),
    [DP_VK_NUMBER] = MODULE(number_code),
    [DP_VK_PACK] = MODULE(pack_code),
};

/* A pool has room for at least this many images, so that a spare one suits most bakes. */
#define LEAST_IMAGE_SETS 16

static dapple_status create_layouts(dp_vk_pipelines *p, dapple_error *error) {
    const dp_vk_device *device = p->device;
    const VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                         .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                         .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                         .maxLod = VK_LOD_CLAMP_NONE};
    DP_VK_TRY(p->vkCreateSampler(device->handle, &sampler, device->callbacks, &p->sampler), "vkCreateSampler",
              error);
    const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1,
                                                  VK_SHADER_STAGE_COMPUTE_BIT, &p->sampler};
    const VkDescriptorSetLayoutCreateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                 .bindingCount = 1,
                                                 .pBindings = &binding};
    DP_VK_TRY(p->vkCreateDescriptorSetLayout(device->handle, &set, device->callbacks, &p->image_layout),
              "vkCreateDescriptorSetLayout", error);
    _Static_assert(sizeof(dp_vk_bake_constants) <= 128, "every device has this much");
    const VkPushConstantRange constants = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(dp_vk_bake_constants)};
    const VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &p->image_layout,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &constants};
    return dp_vk_check(p->vkCreatePipelineLayout(device->handle, &layout, device->callbacks, &p->layout),
                       "vkCreatePipelineLayout", error);
}

static dapple_status create_pipeline(dp_vk_pipelines *p, dp_vk_shader shader, VkPipelineCache cache,
                                     dapple_error *error) {
    const dp_vk_device *device = p->device;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = p->layout};
    DP_VK_TRY(
        p->vkCreateShaderModule(device->handle, &modules[shader], device->callbacks, &info.stage.module),
        "vkCreateShaderModule", error);
    const VkResult result =
        p->vkCreateComputePipelines(device->handle, cache, 1, &info, device->callbacks, &p->of[shader]);
    p->vkDestroyShaderModule(device->handle, info.stage.module, device->callbacks);
    return dp_vk_check(result, "vkCreateComputePipelines", error);
}

dapple_status dp_vk_pipelines_create(dp_vk_pipelines *pipelines, const dp_vk_device *device,
                                     VkPipelineCache cache, dapple_error *error) {
    *pipelines = (dp_vk_pipelines){.device = device};
    /* All are in Vulkan 1.0. */
#define LOAD(name) pipelines->name = (PFN_##name)device->get_proc_addr(device->handle, #name);
    DP_VK_COMPUTE_FUNCTIONS(LOAD)
    DP_TRY(create_layouts(pipelines, error));
    for (dp_vk_shader shader = 0; shader < DP_VK_SHADERS; shader++)
        DP_TRY(create_pipeline(pipelines, shader, cache, error));
    return DAPPLE_OK;
}

void dp_vk_pipelines_destroy(dp_vk_pipelines *pipelines) {
    const dp_vk_device *device = pipelines->device;
    if (!device)
        return;
    for (dp_vk_shader shader = 0; shader < DP_VK_SHADERS; shader++)
        pipelines->vkDestroyPipeline(device->handle, pipelines->of[shader], device->callbacks);
    pipelines->vkDestroyDescriptorPool(device->handle, pipelines->spare.pool, device->callbacks);
    pipelines->vkDestroyPipelineLayout(device->handle, pipelines->layout, device->callbacks);
    pipelines->vkDestroyDescriptorSetLayout(device->handle, pipelines->image_layout, device->callbacks);
    pipelines->vkDestroySampler(device->handle, pipelines->sampler, device->callbacks);
}

dapple_status dp_vk_image_sets_take(dp_vk_pipelines *pipelines, uint32_t count, dp_vk_image_sets *sets,
                                    dapple_error *error) {
    if (count == 0)
        return DAPPLE_OK;
    if (count <= pipelines->spare.capacity) {
        *sets = pipelines->spare;
        pipelines->spare = (dp_vk_image_sets){0};
        return DAPPLE_OK;
    }
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                       DP_MAX(count, LEAST_IMAGE_SETS)};
    const VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = size.descriptorCount,
                                             .poolSizeCount = 1,
                                             .pPoolSizes = &size};
    VkDescriptorPool pool;
    DP_VK_TRY(pipelines->vkCreateDescriptorPool(pipelines->device->handle, &info,
                                                pipelines->device->callbacks, &pool),
              "vkCreateDescriptorPool", error);
    *sets = (dp_vk_image_sets){pool, info.maxSets};
    return DAPPLE_OK;
}

dapple_status dp_vk_image_sets_add(const dp_vk_pipelines *pipelines, const dp_vk_image_sets *sets,
                                   VkImageView view, VkImageLayout layout, VkDescriptorSet *set,
                                   dapple_error *error) {
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              sets->pool, 1, &pipelines->image_layout};
    DP_VK_TRY(pipelines->vkAllocateDescriptorSets(pipelines->device->handle, &info, set),
              "vkAllocateDescriptorSets", error);
    const VkDescriptorImageInfo image = {VK_NULL_HANDLE, view,
                                         layout ? layout : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = *set,
                                        .descriptorCount = 1,
                                        .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                        .pImageInfo = &image};
    pipelines->vkUpdateDescriptorSets(pipelines->device->handle, 1, &write, 0, NULL);
    return DAPPLE_OK;
}

void dp_vk_image_sets_return(dp_vk_pipelines *pipelines, dp_vk_image_sets *sets) {
    const dp_vk_device *device = pipelines->device;
    if (sets->capacity > pipelines->spare.capacity) {
        const dp_vk_image_sets smaller = pipelines->spare;
        pipelines->vkResetDescriptorPool(device->handle, sets->pool, 0);
        pipelines->spare = *sets;
        *sets = smaller;
    }
    pipelines->vkDestroyDescriptorPool(device->handle, sets->pool, device->callbacks);
    *sets = (dp_vk_image_sets){0};
}
