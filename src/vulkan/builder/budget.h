#ifndef DP_VK_BUDGET_H
#define DP_VK_BUDGET_H

#include "vulkan/builder/state.h"

/* What a builder with a budget keeps of a set, to fit it again. */
typedef struct dp_vk_source {
    dapple_set *baked;
    dapple_vk_set_options options; /* with no name, and with `worth` in this allocation */
    uint64_t wanted[];             /* per mesh: its bytes if the builder had no budget */
} dp_vk_source;

/* Leaves `wanted` zero. Whatever the result, *source goes to dp_vk_source_destroy, which takes NULL. */
dapple_status dp_vk_source_create(const dapple_host *host, const dapple_set *baked,
                                  const dapple_vk_set_options *options, dp_vk_source **source,
                                  dapple_error *error);
void dp_vk_source_destroy(const dapple_host *host, dp_vk_source *source);

/* The most that a set's next version may take. */
static inline uint64_t dp_vk_budget_left(const dapple_vk_set *set) {
    const dapple_vk_builder *builder = set->builder;
    return builder->budget - (builder->current_bytes - (set->newest ? set->newest->bytes : 0));
}

/* Stages smaller and larger versions, so that the highest priorities have the budget. What finds no memory
 * waits for the next call, so that it never holds up a build. */
void dp_vk_share_budget(dapple_vk_builder *builder);

#endif
