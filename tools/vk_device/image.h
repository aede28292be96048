/* Sampled 2D images. */
#ifndef DP_GPU_IMAGE_H
#define DP_GPU_IMAGE_H

#include "vk_device/gpu.h"

/* Records the change, after all earlier commands and before all later ones. */
void dp_gpu_change_layout(const dp_gpu *gpu, VkImage image, VkImageLayout from, VkImageLayout to);

/* Copies regions of a buffer into a new image, and leaves all its mips ready for shaders. It submits. */
dapple_status dp_gpu_fill_image(dp_gpu *gpu, VkImage image, VkBuffer from, const VkBufferImageCopy *regions,
                                uint32_t region_count, dapple_error *error);

/* An image with memory of its own, and a view of all of it. */
typedef struct dp_gpu_image {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
} dp_gpu_image;

/* One mip's packed texels or blocks. */
typedef struct dp_gpu_mip {
    const void *data;
    size_t bytes;
} dp_gpu_mip;

/* It submits. Destroy the image whether this succeeds or not. */
dapple_status dp_gpu_image_create(dp_gpu *gpu, VkFormat format, uint32_t width, uint32_t height,
                                  const dp_gpu_mip *mips, uint32_t mip_count, dp_gpu_image *image,
                                  dapple_error *error);
void dp_gpu_image_destroy(const dp_gpu *gpu, dp_gpu_image *image);

#endif
