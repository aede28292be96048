#include "vk_device/gpu.h"

dapple_status dp_gpu_begin(dp_gpu *gpu, dapple_error *error) {
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    DP_VK_TRY(vkResetCommandPool(gpu->device, gpu->pool, 0), "vkResetCommandPool", error);
    return dp_vk_check(vkBeginCommandBuffer(gpu->commands, &info), "vkBeginCommandBuffer", error);
}

void dp_gpu_barrier(const dp_gpu *gpu) {
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         NULL, 0, NULL);
}

dapple_status dp_gpu_finish(dp_gpu *gpu, dapple_error *error) {
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &gpu->commands};
    dp_gpu_barrier(gpu);
    DP_VK_TRY(vkEndCommandBuffer(gpu->commands), "vkEndCommandBuffer", error);
    DP_VK_TRY(vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE), "vkQueueSubmit", error);
    return dp_vk_check(vkQueueWaitIdle(gpu->queue), "vkQueueWaitIdle", error);
}

dapple_status dp_gpu_shader(const dp_gpu *gpu, const uint32_t *code, size_t bytes, VkShaderModule *module,
                            dapple_error *error) {
    const VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = code};
    return dp_vk_check(vkCreateShaderModule(gpu->device, &info, NULL, module), "vkCreateShaderModule", error);
}
