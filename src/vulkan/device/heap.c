#include "vulkan/device/heap.h"

#include "base/align.h"
#include "base/error.h"
#include "base/memory.h"

#include <string.h>

/* Each new buffer doubles the heap, within these bounds: small scenes stay small, and a gigabyte takes about
 * 40 of the 4,096 allocations that Vulkan guarantees. A larger span gets a buffer of its own size. */
#define SMALLEST_BLOCK (256ull << 10)
#define LARGEST_BLOCK (32ull << 20)
#define LARGEST_SPARE (4ull << 20)

typedef struct hole {
    uint64_t offset, size;
} hole;

struct dp_vk_block {
    dp_vk_block *next;
    dapple_vk_buffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    uint64_t size;
    size_t span_count;
    hole *holes; /* in order, never touching */
    size_t hole_count, hole_capacity;
    /* These two keep a search from walking the same small holes again and again. */
    size_t last_fit;
    uint64_t too_large; /* no hole is this large */
};

static dapple_status add_block(dp_vk_heap *heap, uint64_t span_size, dapple_error *error) {
    const dp_vk_device *device = heap->device;
    const uint64_t usable =
        DP_MAX(span_size, DP_MIN(DP_MAX(heap->allocated, SMALLEST_BLOCK), LARGEST_BLOCK)) &
        ~(DP_VK_ALIGNMENT - 1ull);
    dp_vk_block *block = dp_alloc_zero(&device->host, 1, sizeof *block);
    if (!block)
        return DP_OUT_OF_MEMORY(error);
    block->size = usable + (heap->align_offsets ? 0 : DP_VK_ALIGNMENT);
    dapple_status status;
    if (dp_reserve(&device->host, &block->holes, &block->hole_capacity, 2, sizeof(hole)))
        status = dp_vk_buffer_create(device, block->size, heap->usage, heap->host_visible, &block->buffer,
                                     &block->memory, error);
    else
        status = DP_OUT_OF_MEMORY(error);
    if (status != DAPPLE_OK) {
        dp_free(&device->host, block->holes);
        dp_free(&device->host, block);
        return status;
    }
    if (heap->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) {
        const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                                .buffer = block->buffer.buffer};
        block->address = device->vkGetBufferDeviceAddress(device->handle, &info);
    }
    const uint64_t start =
        heap->align_offsets ? 0 : dp_align(block->address, DP_VK_ALIGNMENT) - block->address;
    block->holes[block->hole_count++] = (hole){start, usable};
    block->too_large = UINT64_MAX;
    block->next = heap->blocks;
    heap->blocks = block;
    heap->block_count++;
    heap->allocated += block->size;
    return DAPPLE_OK;
}

static bool find_hole(dp_vk_block *block, uint64_t size) {
    if (size >= block->too_large)
        return false;
    for (size_t tried = 0; tried < block->hole_count; tried++, block->last_fit++) {
        if (block->last_fit >= block->hole_count)
            block->last_fit = 0;
        if (block->holes[block->last_fit].size >= size)
            return true;
    }
    block->too_large = size;
    return false;
}

static void remove_hole(dp_vk_block *block, size_t at) {
    memmove(block->holes + at, block->holes + at + 1, (--block->hole_count - at) * sizeof(hole));
}

dapple_status dp_vk_heap_take(dp_vk_heap *heap, uint64_t size, dp_vk_span *span, dapple_error *error) {
    *span = (dp_vk_span){0};
    if (size == 0)
        return DAPPLE_OK;
    size = dp_align(size, DP_VK_ALIGNMENT);
    dp_vk_block *block = heap->blocks;
    while (block && !find_hole(block, size))
        block = block->next;
    if (!block) {
        DP_TRY(add_block(heap, size, error));
        block = heap->blocks;
    }
    /* Room for every hole that these spans can leave, so that returning one cannot fail. */
    if (!dp_reserve(&heap->device->host, &block->holes, &block->hole_capacity, block->span_count + 2,
                    sizeof(hole)))
        return DP_OUT_OF_MEMORY(error);
    hole *found = &block->holes[block->last_fit];
    *span = (dp_vk_span){block,
                         block->buffer.buffer,
                         found->offset,
                         size,
                         block->address + found->offset,
                         heap->host_visible ? (uint8_t *)block->buffer.mapped + found->offset : NULL};
    *found = (hole){found->offset + size, found->size - size};
    if (found->size == 0)
        remove_hole(block, block->last_fit);
    block->span_count++;
    heap->used += size;
    return DAPPLE_OK;
}

static size_t first_hole_after(const dp_vk_block *block, uint64_t offset) {
    size_t low = 0, high = block->hole_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (block->holes[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void dp_vk_heap_return(dp_vk_heap *heap, dp_vk_span *span) {
    dp_vk_block *block = span->block;
    if (!block)
        return;
    hole *holes = block->holes;
    size_t at = first_hole_after(block, span->offset);
    if (at > 0 && holes[at - 1].offset + holes[at - 1].size == span->offset) {
        holes[--at].size += span->size;
    } else {
        memmove(holes + at + 1, holes + at, (block->hole_count++ - at) * sizeof(hole));
        holes[at] = (hole){span->offset, span->size};
    }
    if (at + 1 < block->hole_count && holes[at].offset + holes[at].size == holes[at + 1].offset) {
        holes[at].size += holes[at + 1].size;
        remove_hole(block, at + 1);
    }
    block->too_large = DP_MAX(block->too_large, holes[at].size + 1);
    block->span_count--;
    heap->used -= span->size;
    *span = (dp_vk_span){0};
}

void dp_vk_heap_trim(dp_vk_heap *heap, bool keep_spare) {
    for (dp_vk_block **link = &heap->blocks; *link;) {
        dp_vk_block *block = *link;
        const bool spare = keep_spare && block->span_count == 0 && block->size <= LARGEST_SPARE;
        keep_spare &= !spare;
        if (block->span_count || spare) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        heap->block_count--;
        heap->allocated -= block->size;
        dp_vk_buffer_destroy(heap->device, &block->buffer, block->memory);
        dp_free(&heap->device->host, block->holes);
        dp_free(&heap->device->host, block);
    }
}
