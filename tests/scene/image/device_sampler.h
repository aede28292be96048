/* Reading a texture back through a Vulkan device's own sampler. */
#ifndef TEST_DEVICE_SAMPLER_H
#define TEST_DEVICE_SAMPLER_H

#include "scene/image/containers.h"
#include "vk_device/gpu.h"

/* Gives four floats a texel, which live until the program ends. */
const float *sample_on_device(dp_gpu *gpu, VkFormat format, uint32_t width, uint32_t height,
                              image_file texels);

#endif
