/* A bake's work as a list of steps, which can be recorded a few workgroups at a time. */
#ifndef DP_VK_STEPS_H
#define DP_VK_STEPS_H

#include "vulkan/baker/pipelines.h"
#include "vulkan/baker/tables.h"

typedef struct dp_vk_step {
    dp_vk_shader shader;
    bool waits; /* for all the steps before it */
    uint32_t argument;
    uint32_t groups;
    uint32_t group_work; /* in micro-triangles */
    bool takes_words;    /* so it may need fewer groups, once their number is known */
    VkDescriptorSet image;
    /* The other shaders take the list's constants. */
    union {
        dp_vk_copy_constants copy;
        dp_vk_prepare_constants prepare;
    };
} dp_vk_step;

/* Starts zeroed, but for the host. */
typedef struct dp_vk_steps {
    const dapple_host *host;
    dp_vk_bake_constants constants;
    dp_vk_step *list;
    size_t count, room;
    bool out_of_memory; /* a step was lost */
    /* How far recording has come. */
    size_t next;
    uint32_t next_group;
} dp_vk_steps;

void dp_vk_steps_add(dp_vk_steps *steps, dp_vk_step step);

/* `to` is aligned to 16 bytes, and has room for `bytes` rounded up to that. `from` is 0 to clear. */
void dp_vk_steps_copy(dp_vk_steps *steps, bool waits, VkDeviceAddress to, VkDeviceAddress from,
                      uint64_t bytes);

typedef struct dp_vk_bake_recording {
    const dp_vk_pipelines *pipelines;
    VkCommandBuffer commands;
    uint64_t work; /* that may still be recorded */
    bool has_work, has_waited;
} dp_vk_bake_recording;

/* Records steps until the work is used up. A recording gets at least one workgroup. */
void dp_vk_steps_record(dp_vk_steps *steps, dp_vk_bake_recording *recording);

/* Adds a barrier for the host's reads. Later commands need none: they may use a result only once the host has
 * seen it finish, and a submission after that sees all that was written. */
void dp_vk_recording_end(const dp_vk_bake_recording *recording);

static inline uint32_t dp_vk_groups_for(uint64_t count, uint32_t per_group) {
    return (uint32_t)((count + per_group - 1) / per_group);
}

#endif
