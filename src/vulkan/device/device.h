/* The application's device, as the builder and the baker use it. */
#ifndef DP_VK_DEVICE_H
#define DP_VK_DEVICE_H

#include "vulkan/device/khr.h"

#include <dapple/vulkan.h>

#define DP_VK_SUBMIT_FUNCTIONS(X) \
    X(vkCreateCommandPool)        \
    X(vkDestroyCommandPool)       \
    X(vkAllocateCommandBuffers)   \
    X(vkBeginCommandBuffer)       \
    X(vkEndCommandBuffer)         \
    X(vkQueueSubmit)

#define DP_VK_UPLOAD_FUNCTIONS(X)    \
    X(vkCreateBuffer)                \
    X(vkDestroyBuffer)               \
    X(vkGetBufferMemoryRequirements) \
    X(vkAllocateMemory)              \
    X(vkFreeMemory)                  \
    X(vkBindBufferMemory)            \
    X(vkMapMemory)                   \
    X(vkGetBufferDeviceAddress)      \
    X(vkCmdCopyBuffer)               \
    X(vkCmdPipelineBarrier)          \
    X(vkCreateQueryPool)             \
    X(vkDestroyQueryPool)            \
    X(vkCmdResetQueryPool)           \
    X(vkGetQueryPoolResults)

#define DP_VK_KHR_FUNCTIONS(X)                       \
    X(vkGetAccelerationStructureBuildSizesKHR)       \
    X(vkCreateAccelerationStructure2KHR)             \
    X(vkDestroyAccelerationStructureKHR)             \
    X(vkCmdBuildAccelerationStructuresKHR)           \
    X(vkCmdWriteAccelerationStructuresPropertiesKHR) \
    X(vkCmdCopyAccelerationStructureKHR)

#define DP_VK_EXT_FUNCTIONS(X)          \
    X(vkGetMicromapBuildSizesEXT)       \
    X(vkCreateMicromapEXT)              \
    X(vkDestroyMicromapEXT)             \
    X(vkCmdBuildMicromapsEXT)           \
    X(vkCmdWriteMicromapsPropertiesEXT) \
    X(vkCmdCopyMicromapEXT)             \
    X(vkCmdPipelineBarrier2)

#define DP_VK_MAX_QUEUE_FAMILIES 8

typedef struct dp_vk_device {
    VkDevice handle;
    PFN_vkGetDeviceProcAddr get_proc_addr;
    dapple_host host;
    const VkAllocationCallbacks *callbacks;
    dapple_vk_allocator allocator;
    VkPhysicalDeviceMemoryProperties memory_types;
    uint32_t queue_families[DP_VK_MAX_QUEUE_FAMILIES], queue_family_count;
    /* Those of the path that is taken. */
#define DP_VK_DECLARE(name) PFN_##name name;
    DP_VK_SUBMIT_FUNCTIONS(DP_VK_DECLARE)
    DP_VK_UPLOAD_FUNCTIONS(DP_VK_DECLARE)
    DP_VK_KHR_FUNCTIONS(DP_VK_DECLARE)
    DP_VK_EXT_FUNCTIONS(DP_VK_DECLARE)
#undef DP_VK_DECLARE
} dp_vk_device;

dapple_status dp_vk_device_init(dp_vk_device *device, const dapple_vk_gpu *gpu, VkDevice handle,
                                dapple_vk_path path, const dapple_vk_options *options,
                                const dapple_host *host, dapple_error *error);

/* Through the application's allocator, if it gave one. A failure leaves nothing behind. */
dapple_status dp_vk_buffer_create(const dp_vk_device *device, uint64_t size, VkBufferUsageFlags usage,
                                  bool host_visible, dapple_vk_buffer *buffer, VkDeviceMemory *memory,
                                  dapple_error *error);
void dp_vk_buffer_destroy(const dp_vk_device *device, const dapple_vk_buffer *buffer, VkDeviceMemory memory);

/* One side of a barrier. */
typedef struct dp_vk_scope {
    VkPipelineStageFlags2 stages;
    VkAccessFlags2 access;
} dp_vk_scope;

void dp_vk_barrier(const dp_vk_device *device, VkCommandBuffer commands, dp_vk_scope before,
                   dp_vk_scope after);

#endif
