/* All that differs between the two extensions. */
#ifndef DP_VK_EXTENSION_H
#define DP_VK_EXTENSION_H

#include "vulkan/device/heap.h"

_Static_assert(sizeof(dapple_usage) == sizeof(VkMicromapUsageEXT), "histograms go to the driver as they are");

typedef struct dp_vk_micromap {
    union {
        VkAccelerationStructureKHR khr;
        VkMicromapEXT ext;
    } handle;
    bool lossy, compactable, fast_build;
    uint32_t record_count, usage_count;
    const dapple_usage *usage;
    uint64_t work;                                     /* its part of its version's */
    uint64_t built_size, scratch_size, compacted_size; /* as the driver gave them; the last 0 until then */
    uint64_t offset, size;                             /* in its version's storage span */
    uint64_t table_offset;                             /* of the indices into it, in the same span */
    uint64_t records_offset, states_offset;            /* in its version's inputs */
} dp_vk_micromap;

typedef struct dp_vk_build {
    const dp_vk_micromap *micromap;
    VkDeviceAddress inputs, scratch;
} dp_vk_build;

/* How a range of triangles finds its records. */
typedef struct dp_vk_attachment {
    uint32_t index_size; /* 0 if the range has no micromap */
    uint32_t base_record;
    uint64_t index_offset; /* in its version's storage span */
    uint32_t usage_count;  /* 0 if all indices are special */
    const dapple_usage *usage;
    union {
        VkAccelerationStructureTrianglesOpacityMicromapKHR khr;
        VkAccelerationStructureTrianglesOpacityMicromapEXT ext;
    } chain;
} dp_vk_attachment;

static inline VkIndexType dp_vk_index_type(uint32_t size) {
    return size == 1 ? VK_INDEX_TYPE_UINT8_EXT : size == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32;
}

typedef struct dp_vk_extension {
    VkBufferUsageFlags storage_usage, input_usage;
    bool aligns_offsets; /* a micromap is aligned by its offset in its buffer, not by its address */
    VkPipelineStageFlags2 stage;
    VkAccessFlags2 read, write;
    VkQueryType compacted_size_query;
    size_t build_bytes; /* bytes that `build` needs for each micromap */

    void (*get_sizes)(const dp_vk_device *device, dp_vk_micromap *micromap);
    dapple_status (*create)(const dp_vk_device *device, const dp_vk_span *storage, dp_vk_micromap *micromap,
                            dapple_error *error);
    void (*destroy)(const dp_vk_device *device, const dp_vk_micromap *micromap);
    /* `micromap` is NULL for a null one. */
    void (*fill_chain)(dp_vk_attachment *attachment, VkDeviceAddress indices, const dp_vk_micromap *micromap);
    void (*build)(const dp_vk_device *device, VkCommandBuffer commands, const dp_vk_build *builds,
                  uint32_t count, void *storage);
    void (*query_compacted_size)(const dp_vk_device *device, VkCommandBuffer commands,
                                 const dp_vk_micromap *micromap, VkQueryPool pool, uint32_t query);
    void (*compact)(const dp_vk_device *device, VkCommandBuffer commands, const dp_vk_micromap *from,
                    const dp_vk_micromap *to);
} dp_vk_extension;

extern const dp_vk_extension dp_vk_khr, dp_vk_ext;

#endif
