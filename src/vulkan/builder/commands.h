#ifndef DP_VK_COMMANDS_H
#define DP_VK_COMMANDS_H

#include "vulkan/builder/state.h"

/* Everything that a recording's commands need. With it in hand, writing them cannot fail. */
typedef struct dp_vk_work {
    dp_vk_recording *recording;
    dp_link staged; /* the builder's staged versions that this recording takes, the last perhaps in part */
    dp_link compactions; /* new versions, in no set yet */
    uint32_t build_count, query_count;
    dp_vk_build *builds;
    void *build_storage; /* for the extension's `build` */
} dp_vk_work;

/* The recording that finishes a version asks for all of its compacted sizes. */
static inline uint32_t dp_vk_query_count(const dp_vk_version *version) {
    return version->compacting && version->build_end == version->micromap_count ? version->micromap_count : 0;
}

void dp_vk_write_commands(const dapple_vk_builder *builder, const dp_vk_work *work, VkCommandBuffer commands);

#endif
