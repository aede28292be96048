/* The least Vulkan code that the examples need. It stands for your engine's own. Any failure ends the
 * program. */
#ifndef VULKAN_SETUP_H
#define VULKAN_SETUP_H

#include <dapple/vulkan.h>

#include <volk.h>

_Noreturn void fail(const char *message);

/* Runs a Dapple call whose last argument is `&error`. */
#define CHECK(call)              \
    do {                         \
        dapple_error error;      \
        if ((call) != DAPPLE_OK) \
            fail(error.message); \
    } while (0)

#define CHECK_VK(call) ((call) < VK_SUCCESS ? fail(#call " failed") : (void)0)

typedef struct example_gpu {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    dapple_vk_support support;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
} example_gpu;

/* Opens the first Vulkan 1.2 device, or the first that has ray queries, with the best micromap path that it
 * offers up to `best`. */
example_gpu open_gpu(bool ray_query, dapple_vk_path best);
void close_gpu(const example_gpu *gpu);

/* Starts gpu->commands. */
void begin_commands(const example_gpu *gpu);

/* Orders all earlier commands before all later ones. */
void full_barrier(const example_gpu *gpu);

/* Submits gpu->commands and waits for them. */
void finish_commands(const example_gpu *gpu);

VkDeviceMemory allocate_memory(const example_gpu *gpu, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags wanted);

/* Host-visible, to keep the examples short. */
typedef struct example_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    void *mapped;
} example_buffer;

example_buffer create_buffer(const example_gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage);
void destroy_buffer(const example_gpu *gpu, const example_buffer *buffer);

#endif
