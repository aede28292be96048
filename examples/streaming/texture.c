#include "texture.h"

#include <math.h>

static void paint_leaf(uint8_t *texel) {
    for (int y = 0; y < TEXTURE_SIZE; y++)
        for (int x = 0; x < TEXTURE_SIZE; x++, texel += 4) {
            const float along = (float)y / TEXTURE_SIZE, across = fabsf((float)x / TEXTURE_SIZE - 0.5f);
            const float width = 1.6f * along * (1 - along) * (1 + 0.1f * sinf(90 * along));
            texel[0] = texel[2] = 40;
            texel[1] = 140;
            texel[3] = (uint8_t)fminf(fmaxf((width - across) * 200 * TEXTURE_SIZE, 0), 255);
        }
}

static void change_layout(const example_gpu *gpu, VkImage image, VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                          .dstAccessMask =
                                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                          .oldLayout = from,
                                          .newLayout = to,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .image = image,
                                          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

streamed_texture stream_in_texture(const example_gpu *gpu) {
    streamed_texture made;
    const VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = TEXTURE_FORMAT,
                                     .extent = {TEXTURE_SIZE, TEXTURE_SIZE, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    CHECK_VK(vkCreateImage(gpu->device, &image, NULL, &made.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, made.image, &needs);
    made.memory = allocate_memory(gpu, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    CHECK_VK(vkBindImageMemory(gpu->device, made.image, made.memory, 0));
    const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = made.image,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                        .format = TEXTURE_FORMAT,
                                        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    CHECK_VK(vkCreateImageView(gpu->device, &view, NULL, &made.view));

    const example_buffer staging =
        create_buffer(gpu, 4ull * TEXTURE_SIZE * TEXTURE_SIZE, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    paint_leaf(staging.mapped);
    const VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = image.extent};
    begin_commands(gpu);
    change_layout(gpu, made.image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdCopyBufferToImage(gpu->commands, staging.buffer, made.image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1,
                           &all);
    change_layout(gpu, made.image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                  VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    finish_commands(gpu);
    destroy_buffer(gpu, &staging);
    return made;
}

void destroy_texture(const example_gpu *gpu, const streamed_texture *texture) {
    vkDestroyImageView(gpu->device, texture->view, NULL);
    vkDestroyImage(gpu->device, texture->image, NULL);
    vkFreeMemory(gpu->device, texture->memory, NULL);
}
