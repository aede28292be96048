#include "vk_device/image.h"

#include "base/align.h"
#include "base/memory.h"

#include <dapple/mesh.h>

#include <string.h>

void dp_gpu_change_layout(const dp_gpu *gpu, VkImage image, VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, 1}};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

dapple_status dp_gpu_fill_image(dp_gpu *gpu, VkImage image, VkBuffer from, const VkBufferImageCopy *regions,
                                uint32_t region_count, dapple_error *error) {
    DP_TRY(dp_gpu_begin(gpu, error));
    dp_gpu_change_layout(gpu, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdCopyBufferToImage(gpu->commands, from, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, region_count,
                           regions);
    dp_gpu_change_layout(gpu, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                         VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    return dp_gpu_finish(gpu, error);
}

static dapple_status allocate(const dp_gpu *gpu, const VkImageCreateInfo *info, dp_gpu_image *image,
                              dapple_error *error) {
    DP_VK_TRY(vkCreateImage(gpu->device, info, NULL, &image->image), "vkCreateImage", error);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, image->image, &needs);
    DP_TRY(dp_gpu_allocate(gpu, &needs, false, &image->memory, error));
    DP_VK_TRY(vkBindImageMemory(gpu->device, image->image, image->memory, 0), "vkBindImageMemory", error);
    const VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image->image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = info->format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, info->mipLevels, 0, 1}};
    return dp_vk_check(vkCreateImageView(gpu->device, &view, NULL, &image->view), "vkCreateImageView", error);
}

dapple_status dp_gpu_image_create(dp_gpu *gpu, VkFormat format, uint32_t width, uint32_t height,
                                  const dp_gpu_mip *mips, uint32_t mip_count, dp_gpu_image *image,
                                  dapple_error *error) {
    *image = (dp_gpu_image){0};
    const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = format,
                                    .extent = {width, height, 1},
                                    .mipLevels = mip_count,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                             VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    DP_TRY(allocate(gpu, &info, image, error));
    VkBufferImageCopy regions[DAPPLE_MAX_MIPS];
    VkDeviceSize size = 0;
    for (uint32_t i = 0; i < mip_count; i++) {
        regions[i] = (VkBufferImageCopy){.bufferOffset = size,
                                         .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, i, 0, 1},
                                         .imageExtent = {DP_MAX(width >> i, 1), DP_MAX(height >> i, 1), 1}};
        size += dp_align(mips[i].bytes, 16);
    }
    dp_gpu_buffer staging;
    DP_TRY(dp_gpu_buffer_create(gpu, size, 0, true, &staging, error));
    for (uint32_t i = 0; i < mip_count; i++)
        memcpy((uint8_t *)staging.mapped + regions[i].bufferOffset, mips[i].data, mips[i].bytes);
    const dapple_status status =
        dp_gpu_fill_image(gpu, image->image, staging.buffer, regions, mip_count, error);
    dp_gpu_buffer_destroy(gpu, &staging);
    return status;
}

void dp_gpu_image_destroy(const dp_gpu *gpu, dp_gpu_image *image) {
    vkDestroyImageView(gpu->device, image->view, NULL);
    vkDestroyImage(gpu->device, image->image, NULL);
    vkFreeMemory(gpu->device, image->memory, NULL);
    *image = (dp_gpu_image){0};
}
