/* A few large buffers of one usage, divided into spans. */
#ifndef DP_VK_HEAP_H
#define DP_VK_HEAP_H

#include "vulkan/device/device.h"

/* The strictest that either extension asks of anything. */
#define DP_VK_ALIGNMENT 256

typedef struct dp_vk_block dp_vk_block;

/* All zero if it has no bytes. */
typedef struct dp_vk_span {
    dp_vk_block *block;
    VkBuffer buffer;
    uint64_t offset, size;
    VkDeviceAddress address; /* if the heap's usage gives one */
    uint8_t *mapped;         /* if the heap is host-visible */
} dp_vk_span;

typedef struct dp_vk_heap {
    const dp_vk_device *device;
    VkBufferUsageFlags usage;
    bool host_visible;
    bool align_offsets; /* spans are aligned in their buffer, which may start at any address; else by address
                         */
    dp_vk_block *blocks;
    uint32_t block_count;
    uint64_t allocated, used;
} dp_vk_heap;

dapple_status dp_vk_heap_take(dp_vk_heap *heap, uint64_t size, dp_vk_span *span, dapple_error *error);

/* Zeroes the span. Its buffer stays until the heap is trimmed. */
void dp_vk_heap_return(dp_vk_heap *heap, dp_vk_span *span);

/* Frees the empty buffers. One small spare saves a streaming application an allocation in each frame. */
void dp_vk_heap_trim(dp_vk_heap *heap, bool keep_spare);

#endif
