/* The Vulkan functions that our programs call. One from an extension that is not enabled stays NULL. */
#ifndef DP_GPU_FUNCTIONS_H
#define DP_GPU_FUNCTIONS_H

#define DP_GPU_INSTANCE_FUNCTIONS(X)            \
    X(vkDestroyInstance)                        \
    X(vkEnumeratePhysicalDevices)               \
    X(vkEnumerateDeviceExtensionProperties)     \
    X(vkGetPhysicalDeviceProperties)            \
    X(vkGetPhysicalDeviceProperties2)           \
    X(vkGetPhysicalDeviceFeatures2)             \
    X(vkGetPhysicalDeviceFormatProperties)      \
    X(vkGetPhysicalDeviceMemoryProperties)      \
    X(vkGetPhysicalDeviceQueueFamilyProperties) \
    X(vkCreateDevice)                           \
    X(vkGetDeviceProcAddr)                      \
    X(vkCreateDebugUtilsMessengerEXT)           \
    X(vkDestroyDebugUtilsMessengerEXT)

#define DP_GPU_DEVICE_FUNCTIONS(X)                \
    X(vkDestroyDevice)                            \
    X(vkDeviceWaitIdle)                           \
    X(vkGetDeviceQueue)                           \
    X(vkQueueSubmit)                              \
    X(vkQueueWaitIdle)                            \
    X(vkAllocateMemory)                           \
    X(vkFreeMemory)                               \
    X(vkMapMemory)                                \
    X(vkGetBufferMemoryRequirements)              \
    X(vkBindBufferMemory)                         \
    X(vkGetBufferDeviceAddress)                   \
    X(vkGetImageMemoryRequirements)               \
    X(vkBindImageMemory)                          \
    X(vkCreateBuffer)                             \
    X(vkDestroyBuffer)                            \
    X(vkCreateImage)                              \
    X(vkDestroyImage)                             \
    X(vkCreateImageView)                          \
    X(vkDestroyImageView)                         \
    X(vkCreateSampler)                            \
    X(vkDestroySampler)                           \
    X(vkCreateSemaphore)                          \
    X(vkDestroySemaphore)                         \
    X(vkCreateShaderModule)                       \
    X(vkDestroyShaderModule)                      \
    X(vkCreateDescriptorSetLayout)                \
    X(vkDestroyDescriptorSetLayout)               \
    X(vkCreateDescriptorPool)                     \
    X(vkDestroyDescriptorPool)                    \
    X(vkCreatePipelineLayout)                     \
    X(vkDestroyPipelineLayout)                    \
    X(vkCreateQueryPool)                          \
    X(vkDestroyQueryPool)                         \
    X(vkCreateCommandPool)                        \
    X(vkDestroyCommandPool)                       \
    X(vkCreateAccelerationStructureKHR)           \
    X(vkDestroyAccelerationStructureKHR)          \
    X(vkWaitSemaphores)                           \
    X(vkAllocateDescriptorSets)                   \
    X(vkUpdateDescriptorSets)                     \
    X(vkCreateComputePipelines)                   \
    X(vkCreateRayTracingPipelinesKHR)             \
    X(vkDestroyPipeline)                          \
    X(vkGetRayTracingShaderGroupHandlesKHR)       \
    X(vkGetQueryPoolResults)                      \
    X(vkGetAccelerationStructureBuildSizesKHR)    \
    X(vkGetAccelerationStructureDeviceAddressKHR) \
    X(vkAllocateCommandBuffers)                   \
    X(vkResetCommandPool)                         \
    X(vkBeginCommandBuffer)                       \
    X(vkEndCommandBuffer)                         \
    X(vkCmdPipelineBarrier)                       \
    X(vkCmdCopyBuffer)                            \
    X(vkCmdFillBuffer)                            \
    X(vkCmdCopyBufferToImage)                     \
    X(vkCmdCopyImageToBuffer)                     \
    X(vkCmdBindPipeline)                          \
    X(vkCmdBindDescriptorSets)                    \
    X(vkCmdPushConstants)                         \
    X(vkCmdDispatch)                              \
    X(vkCmdTraceRaysKHR)                          \
    X(vkCmdResetQueryPool)                        \
    X(vkCmdWriteTimestamp)                        \
    X(vkCmdBuildAccelerationStructuresKHR)        \
    X(vkCmdCopyAccelerationStructureKHR)          \
    X(vkCmdWriteAccelerationStructuresPropertiesKHR)

#endif
