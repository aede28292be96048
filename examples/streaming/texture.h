/* A texture that has just streamed in. This stands for your engine's own code. */
#ifndef TEXTURE_H
#define TEXTURE_H

#include "vulkan_setup.h"

#define TEXTURE_SIZE 1024
#define TEXTURE_FORMAT VK_FORMAT_R8G8B8A8_SRGB

typedef struct streamed_texture {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
} streamed_texture;

/* A leaf with a toothed edge. No copy of it stays on the host. */
streamed_texture stream_in_texture(const example_gpu *gpu);
void destroy_texture(const example_gpu *gpu, const streamed_texture *texture);

#endif
