/* The baker's compute pipelines, and the Vulkan functions that only it calls. */
#ifndef DP_VK_PIPELINES_H
#define DP_VK_PIPELINES_H

#include "vulkan/device/device.h"

/* In the order that a bake runs them. Each is described at the top of its file in shaders/. */
typedef enum dp_vk_shader {
    DP_VK_COPY,
    DP_VK_PREPARE,
    DP_VK_PREPARE_IMAGE,

    DP_VK_SHARE_BY_UVS,
    DP_VK_SHARE_BY_UVS_PLAIN,
    DP_VK_MEASURE,
    DP_VK_MEASURE_PLAIN,
    DP_VK_ALLOT,
    DP_VK_CLASSIFY,
    DP_VK_CLASSIFY_PLAIN,
    DP_VK_SHARE_BY_CONTENT,
    DP_VK_NUMBER,
    DP_VK_PACK,
    DP_VK_SHADERS
} dp_vk_shader;

#define DP_VK_COMPUTE_FUNCTIONS(X)  \
    X(vkCreateShaderModule)         \
    X(vkDestroyShaderModule)        \
    X(vkCreateSampler)              \
    X(vkDestroySampler)             \
    X(vkCreateDescriptorSetLayout)  \
    X(vkDestroyDescriptorSetLayout) \
    X(vkCreatePipelineLayout)       \
    X(vkDestroyPipelineLayout)      \
    X(vkCreateComputePipelines)     \
    X(vkDestroyPipeline)            \
    X(vkCreateDescriptorPool)       \
    X(vkResetDescriptorPool)        \
    X(vkDestroyDescriptorPool)      \
    X(vkAllocateDescriptorSets)     \
    X(vkUpdateDescriptorSets)       \
    X(vkCmdBindPipeline)            \
    X(vkCmdBindDescriptorSets)      \
    X(vkCmdPushConstants)           \
    X(vkCmdDispatch)                \
    X(vkResetCommandPool)           \
    X(vkCreateFence)                \
    X(vkDestroyFence)               \
    X(vkResetFences)                \
    X(vkWaitForFences)

/* Sets of one image each. */
typedef struct dp_vk_image_sets {
    VkDescriptorPool pool;
    uint32_t capacity;
} dp_vk_image_sets;

typedef struct dp_vk_pipelines {
    const dp_vk_device *device;
    VkSampler sampler;
    VkDescriptorSetLayout image_layout;
    VkPipelineLayout layout;
    VkPipeline of[DP_VK_SHADERS];
    dp_vk_image_sets spare; /* saves a streaming application a new pool for each bake */
#define DP_VK_DECLARE(name) PFN_##name name;
    DP_VK_COMPUTE_FUNCTIONS(DP_VK_DECLARE)
#undef DP_VK_DECLARE
} dp_vk_pipelines;

/* Destroy them whether this succeeds or not. */
dapple_status dp_vk_pipelines_create(dp_vk_pipelines *pipelines, const dp_vk_device *device,
                                     VkPipelineCache cache, dapple_error *error);
void dp_vk_pipelines_destroy(dp_vk_pipelines *pipelines);

dapple_status dp_vk_image_sets_take(dp_vk_pipelines *pipelines, uint32_t count, dp_vk_image_sets *sets,
                                    dapple_error *error);
dapple_status dp_vk_image_sets_add(const dp_vk_pipelines *pipelines, const dp_vk_image_sets *sets,
                                   VkImageView view, VkImageLayout layout, VkDescriptorSet *set,
                                   dapple_error *error);

/* Zeroes `sets`, and is fine on zeroed ones. */
void dp_vk_image_sets_return(dp_vk_pipelines *pipelines, dp_vk_image_sets *sets);

#endif
