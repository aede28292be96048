#ifndef DP_VK_COMMANDS_H
#define DP_VK_COMMANDS_H

#include "vulkan/builder/state.h"

/* Everything that a recording's commands need. With it in hand, writing them cannot fail. */
typedef struct dp_vk_work {
    dp_vk_recording *recording;
    dp_link staged;      /* the builder's staged versions that this recording takes */
    dp_link compactions; /* new versions, in no set yet */
    uint32_t build_count, query_count;
    dp_vk_build *builds;
    void *build_storage; /* for the extension's `build` */
} dp_vk_work;

void dp_vk_write_commands(const dapple_vk_builder *builder, const dp_vk_work *work, VkCommandBuffer commands);

#endif
