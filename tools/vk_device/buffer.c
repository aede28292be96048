#include "vk_device/gpu.h"

#include "base/memory.h"
#include "vulkan/device/memory_type.h"

#include <string.h>

dapple_status dp_gpu_allocate(const dp_gpu *gpu, const VkMemoryRequirements *needs, bool host_visible,
                              VkDeviceMemory *memory, dapple_error *error) {
    /* Results are read back, which is many times slower from memory that is not cached. */
    const VkMemoryPropertyFlags readable =
        VK_MEMORY_PROPERTY_HOST_CACHED_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkMemoryRequirements cached = *needs;
    for (uint32_t type = 0; type < gpu->memory.memoryTypeCount; type++)
        if ((gpu->memory.memoryTypes[type].propertyFlags & readable) != readable)
            cached.memoryTypeBits &= ~(1u << type);
    return dp_vk_check(dp_vk_allocate_memory(vkAllocateMemory, gpu->device, &gpu->memory,
                                             host_visible && cached.memoryTypeBits ? &cached : needs,
                                             host_visible, NULL, memory),
                       "vkAllocateMemory", error);
}

static dapple_status create(const dp_gpu *gpu, VkBufferUsageFlags usage, bool host_visible,
                            dp_gpu_buffer *buffer, dapple_error *error) {
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = DP_MAX(buffer->size, 4),
                                     .usage = usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                              VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                              VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    DP_VK_TRY(vkCreateBuffer(gpu->device, &info, NULL, &buffer->buffer), "vkCreateBuffer", error);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer->buffer, &needs);
    DP_TRY(dp_gpu_allocate(gpu, &needs, host_visible, &buffer->memory, error));
    DP_VK_TRY(vkBindBufferMemory(gpu->device, buffer->buffer, buffer->memory, 0), "vkBindBufferMemory",
              error);
    if (host_visible)
        DP_VK_TRY(vkMapMemory(gpu->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped),
                  "vkMapMemory", error);
    const VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                               .buffer = buffer->buffer};
    buffer->address = vkGetBufferDeviceAddress(gpu->device, &address);
    return DAPPLE_OK;
}

dapple_status dp_gpu_buffer_create(const dp_gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage,
                                   bool host_visible, dp_gpu_buffer *buffer, dapple_error *error) {
    *buffer = (dp_gpu_buffer){.size = size};
    const dapple_status status = create(gpu, usage, host_visible, buffer, error);
    if (status != DAPPLE_OK)
        dp_gpu_buffer_destroy(gpu, buffer);
    return status;
}

static dapple_status fill(dp_gpu *gpu, const dp_gpu_buffer *buffer, const void *data, dapple_error *error) {
    dp_gpu_buffer staging;
    DP_TRY(dp_gpu_buffer_create(gpu, buffer->size, 0, true, &staging, error));
    memcpy(staging.mapped, data, (size_t)buffer->size);
    dapple_status status = dp_gpu_begin(gpu, error);
    if (status == DAPPLE_OK) {
        const VkBufferCopy all = {.size = buffer->size};
        vkCmdCopyBuffer(gpu->commands, staging.buffer, buffer->buffer, 1, &all);
        status = dp_gpu_finish(gpu, error);
    }
    dp_gpu_buffer_destroy(gpu, &staging);
    return status;
}

dapple_status dp_gpu_upload(dp_gpu *gpu, const void *data, size_t size, VkBufferUsageFlags usage,
                            dp_gpu_buffer *buffer, dapple_error *error) {
    DP_TRY(dp_gpu_buffer_create(gpu, size, usage, false, buffer, error));
    const dapple_status status = size ? fill(gpu, buffer, data, error) : DAPPLE_OK;
    if (status != DAPPLE_OK)
        dp_gpu_buffer_destroy(gpu, buffer);
    return status;
}

void dp_gpu_buffer_destroy(const dp_gpu *gpu, dp_gpu_buffer *buffer) {
    if (buffer->buffer)
        vkDestroyBuffer(gpu->device, buffer->buffer, NULL);
    if (buffer->memory)
        vkFreeMemory(gpu->device, buffer->memory, NULL);
    *buffer = (dp_gpu_buffer){0};
}
