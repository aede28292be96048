#include "vulkan/baker/steps.h"

#include <string.h>

/* No dispatch is larger, so that a device can always turn to other work soon. Those of one step need no
 * barrier between them, and overlap. Every device allows that many groups. */
#define MOST_DISPATCH_WORK (1u << 22)
#define MOST_DISPATCH_GROUPS 65535

/* The shader counts bytes in 32 bits. */
#define MOST_COPY_BYTES (1u << 30)

static const dp_vk_scope shader_writes = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT};
static const dp_vk_scope shader_accesses = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};

void dp_vk_recording_end(const dp_vk_bake_recording *r) {
    if (r->has_work)
        dp_vk_barrier(r->pipelines->device, r->commands, shader_writes,
                      (dp_vk_scope){VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT});
}

void dp_vk_steps_add(dp_vk_steps *steps, dp_vk_step step) {
    if (dp_reserve(steps->host, &steps->list, &steps->room, steps->count + 1, sizeof step))
        steps->list[steps->count++] = step;
    else
        steps->out_of_memory = true;
}

void dp_vk_steps_copy(dp_vk_steps *steps, bool waits, VkDeviceAddress to, VkDeviceAddress from,
                      uint64_t bytes) {
    for (uint64_t done = 0; done < bytes; done += MOST_COPY_BYTES, waits = false) {
        const dp_vk_step *last = steps->count ? &steps->list[steps->count - 1] : NULL;
        if (waits || !last || last->shader != DP_VK_COPY || last->argument == DP_VK_COPIES)
            dp_vk_steps_add(steps, (dp_vk_step){DP_VK_COPY, waits, .group_work = DP_VK_COPY_BYTES / 16});
        if (steps->out_of_memory)
            return;
        dp_vk_step *step = &steps->list[steps->count - 1];
        const uint32_t part = (uint32_t)DP_MIN(bytes - done, MOST_COPY_BYTES);
        step->copy.copies[step->argument++] =
            (dp_vk_copy){to + done, from ? from + done : 0, part, step->groups};
        step->groups += dp_vk_groups_for(part, DP_VK_COPY_BYTES);
    }
}

/* The first barrier of a recording covers the application's earlier commands too. Nothing before it reads
 * what they wrote. */
static void add_wait(dp_vk_bake_recording *r) {
    const dp_vk_scope all_writes = {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT};
    dp_vk_barrier(r->pipelines->device, r->commands, r->has_waited ? shader_writes : all_writes,
                  shader_accesses);
    r->has_waited = true;
}

/* What a recording has pushed of the list's constants. */
typedef struct pushed {
    bool list;
    uint32_t first_group, argument;
} pushed;

/* All kinds of constants begin alike, and those of the list stay in place from one of its passes to the next.
 */
static void push_constants(const dp_vk_steps *steps, const dp_vk_bake_recording *r, pushed *last) {
    const dp_vk_step *step = &steps->list[steps->next];
    const bool own = step->shader <= DP_VK_PREPARE_IMAGE;
    if (!own && last->list && last->first_group == steps->next_group && last->argument == step->argument)
        return;
    const size_t size = own          ? DP_MAX(sizeof step->prepare, sizeof step->copy)
                        : last->list ? offsetof(dp_vk_bake_constants, meshes)
                                     : sizeof steps->constants;
    dp_vk_bake_constants constants;
    memcpy(&constants, own ? (const void *)&step->prepare : &steps->constants, size);
    constants.first_group = steps->next_group;
    constants.argument = step->argument;
    r->pipelines->vkCmdPushConstants(r->commands, r->pipelines->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                     (uint32_t)size, &constants);
    *last = (pushed){!own, constants.first_group, constants.argument};
}

void dp_vk_steps_record(dp_vk_steps *steps, dp_vk_bake_recording *r) {
    const dp_vk_pipelines *pipelines = r->pipelines;
    dp_vk_shader bound = DP_VK_SHADERS;
    pushed last = {0};
    while (steps->next < steps->count) {
        const dp_vk_step *step = &steps->list[steps->next];
        if (steps->next_group >= step->groups) {
            /* A step with no groups passes its wait on. */
            if (++steps->next < steps->count && step->groups == 0)
                steps->list[steps->next].waits |= step->waits;
            steps->next_group = 0;
            continue;
        }
        if (r->has_work && r->work < step->group_work) {
            r->work = 0;
            return;
        }
        if (step->waits && steps->next_group == 0)
            add_wait(r);
        if (bound != step->shader)
            pipelines->vkCmdBindPipeline(r->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                         pipelines->of[step->shader]);
        bound = step->shader;
        if (step->image)
            pipelines->vkCmdBindDescriptorSets(r->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines->layout,
                                               0, 1, &step->image, 0, NULL);
        const uint32_t allowed = (uint32_t)DP_MIN(r->work, MOST_DISPATCH_WORK) / DP_MAX(step->group_work, 1);
        const uint32_t groups =
            DP_MIN(DP_MAX(allowed, 1), DP_MIN(step->groups - steps->next_group, MOST_DISPATCH_GROUPS));
        push_constants(steps, r, &last);
        pipelines->vkCmdDispatch(r->commands, groups, 1, 1);
        r->has_work = true;
        steps->next_group += groups;
        r->work -= DP_MIN((uint64_t)groups * step->group_work, r->work);
    }
}
