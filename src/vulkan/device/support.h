#ifndef DP_VK_SUPPORT_H
#define DP_VK_SUPPORT_H

#include <dapple/vulkan.h>

#define DP_VK_INSTANCE_FUNCTION(gpu, name) ((PFN_##name)(gpu)->get_instance_proc_addr((gpu)->instance, #name))

/* The version that the instance and the device both have. */
uint32_t dp_vk_api_version(const dapple_vk_gpu *gpu);

/* A feature that a path needs. */
typedef struct dp_vk_feature {
    const char *name;
    uint32_t uses; /* a bit per dapple_vk_path, and DP_VK_BYTE_INDICES */
    VkStructureType type;
    size_t size, offset;
    /* Its place in the features of the version that made it core; else 0. */
    VkStructureType core_type;
    size_t core_offset;
} dp_vk_feature;

#define DP_VK_BYTE_INDICES (1u << (DAPPLE_VK_KHR + 1))

#define DP_VK_FEATURE_COUNT 7
#define DP_VK_FEATURE_WORDS 5 /* 64-bit words that hold any of their structures */

extern const dp_vk_feature dp_vk_features[DP_VK_FEATURE_COUNT];

#endif
