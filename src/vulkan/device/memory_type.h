#ifndef DP_VK_MEMORY_TYPE_H
#define DP_VK_MEMORY_TYPE_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* Allocates addressable memory: host-coherent, or else device-local. Vulkan lists the plainest type of
 * each kind first. Cached host memory is preferred, as the host reads any other a hundred times more slowly.
 */
static inline VkResult dp_vk_allocate_memory(PFN_vkAllocateMemory allocate, VkDevice device,
                                             const VkPhysicalDeviceMemoryProperties *types,
                                             const VkMemoryRequirements *needs, bool host_visible,
                                             const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory) {
    const VkMemoryPropertyFlags wanted =
        host_visible ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                     : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    for (uint32_t i = 0; i < 2 * types->memoryTypeCount; i++) {
        const uint32_t type = i % types->memoryTypeCount;
        const VkMemoryPropertyFlags flags_needed =
            wanted | (host_visible && i == type ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : 0);
        if (!(needs->memoryTypeBits >> type & 1) ||
            (types->memoryTypes[type].propertyFlags & flags_needed) != flags_needed)
            continue;
        const VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                           .pNext = &flags,
                                           .allocationSize = needs->size,
                                           .memoryTypeIndex = type};
        VkDeviceMemory made = VK_NULL_HANDLE;
        const VkResult result = allocate(device, &info, callbacks, &made);
        *memory = result == VK_SUCCESS ? made : VK_NULL_HANDLE;
        return result;
    }
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

#endif
