/* Command buffers and queues. The layer keeps a list of the commands that concern it. A submission waits for
 * lavapipe and then plays that list, but counts as running until the application has waited too. */
#include "state.h"

#include <stdlib.h>

void clear_commands(object *commands) {
    for (size_t i = 0; i < commands->command_count; i++)
        if (commands->commands[i].kind == BUILD_BLAS)
            free(commands->commands[i].blas.geometries);
    commands->command_count = 0;
}

command *add_command(VkCommandBuffer commands, command_kind kind, object *target, object *source) {
    object *list = find_object(COMMANDS, (uintptr_t)commands);
    if (list->command_count == list->command_capacity) {
        list->command_capacity = 2 * list->command_capacity + 16;
        command *grown = realloc(list->commands, list->command_capacity * sizeof *grown);
        if (!grown)
            abort();
        list->commands = grown;
    }
    command *added = &list->commands[list->command_count++];
    *added = (command){.kind = kind, .target = target, .source = source};
    return added;
}

VkResult layer_BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info) {
    object *list = find_object(COMMANDS, (uintptr_t)commands);
    clear_commands(list ? list : add_object(COMMANDS, (uintptr_t)commands));
    return MAY_FAIL(layer.BeginCommandBuffer(commands, info));
}

VkResult layer_EndCommandBuffer(VkCommandBuffer commands) {
    return MAY_FAIL(layer.EndCommandBuffer(commands));
}

static void add_transfer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, VkBufferCopy region) {
    object *target = find_object(BUFFER, (uint64_t)to), *source = find_object(BUFFER, (uint64_t)from);
    require(source->usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT &&
                target->usage & VK_BUFFER_USAGE_TRANSFER_DST_BIT,
            "00118: a copy's buffers have transfer usage");
    add_command(commands, TRANSFER, target, source)->region = region;
}

void layer_CmdCopyBuffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                         const VkBufferCopy *regions) {
    for (uint32_t i = 0; i < count; i++)
        add_transfer(commands, from, to, regions[i]);
    layer.CmdCopyBuffer(commands, from, to, count, regions);
}

void layer_CmdCopyBuffer2(VkCommandBuffer commands, const VkCopyBufferInfo2 *info) {
    for (const VkBufferCopy2 *region = info->pRegions; region < info->pRegions + info->regionCount; region++)
        add_transfer(commands, info->srcBuffer, info->dstBuffer,
                     (VkBufferCopy){region->srcOffset, region->dstOffset, region->size});
    layer.CmdCopyBuffer2(commands, info);
}

/* With no buffer it covers all memory. */
static void add_barrier(VkCommandBuffer commands, scope before, scope after, VkBuffer buffer,
                        VkDeviceSize offset, VkDeviceSize size) {
    const object *within = find_object(BUFFER, (uint64_t)buffer);
    command *added = add_command(commands, BARRIER, NULL, NULL);
    added->barrier.before = before;
    added->barrier.after = after;
    added->barrier.start = within ? within->address + offset : 0;
    added->barrier.end =
        within ? within->address + (size == VK_WHOLE_SIZE ? within->size : offset + size) : UINT64_MAX;
}

void layer_CmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags before,
                              VkPipelineStageFlags after, VkDependencyFlags flags, uint32_t count,
                              const VkMemoryBarrier *barriers, uint32_t buffer_count,
                              const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                              const VkImageMemoryBarrier *images) {
    for (uint32_t i = 0; i < count; i++)
        add_barrier(commands, (scope){before, barriers[i].srcAccessMask},
                    (scope){after, barriers[i].dstAccessMask}, VK_NULL_HANDLE, 0, 0);
    for (uint32_t i = 0; i < buffer_count; i++)
        add_barrier(commands, (scope){before, buffers[i].srcAccessMask},
                    (scope){after, buffers[i].dstAccessMask}, buffers[i].buffer, buffers[i].offset,
                    buffers[i].size);
    layer.CmdPipelineBarrier(commands, before, after, flags, count, barriers, buffer_count, buffers,
                             image_count, images);
}

void layer_CmdPipelineBarrier2(VkCommandBuffer commands, const VkDependencyInfo *info) {
    for (uint32_t i = 0; i < info->memoryBarrierCount; i++) {
        const VkMemoryBarrier2 *barrier = &info->pMemoryBarriers[i];
        add_barrier(commands, (scope){barrier->srcStageMask, barrier->srcAccessMask},
                    (scope){barrier->dstStageMask, barrier->dstAccessMask}, VK_NULL_HANDLE, 0, 0);
    }
    for (uint32_t i = 0; i < info->bufferMemoryBarrierCount; i++) {
        const VkBufferMemoryBarrier2 *barrier = &info->pBufferMemoryBarriers[i];
        add_barrier(commands, (scope){barrier->srcStageMask, barrier->srcAccessMask},
                    (scope){barrier->dstStageMask, barrier->dstAccessMask}, barrier->buffer, barrier->offset,
                    barrier->size);
    }
    layer.CmdPipelineBarrier2(commands, info);
}

void layer_CmdResetQueryPool(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count) {
    command *added = add_command(commands, RESET_QUERIES, find_object(QUERY_POOL, (uint64_t)pool), NULL);
    added->queries.first = first;
    added->queries.count = count;
    layer.CmdResetQueryPool(commands, pool, first, count);
}

/* The layer does not follow semaphores: it takes a wait for any to order all that came before. */
static void begin_batch(uint32_t wait_count) {
    const scope all = {VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                       VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT};
    if (wait_count)
        note_barrier(all, all, 0, UINT64_MAX);
}

static VkResult wait_for_submission(VkQueue queue, VkResult result) {
    if (result == VK_SUCCESS) {
        layer.QueueWaitIdle(queue);
        layer_control.submissions++;
    }
    return result;
}

/* Both hold the lock from before the submission, so that a wait on another thread ends after the list is
 * played. */

VkResult layer_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
    LOCK_LAYER();
    const VkResult result = wait_for_submission(queue, layer.QueueSubmit(queue, count, submits, fence));
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        begin_batch(submits[i].waitSemaphoreCount);
        for (uint32_t j = 0; j < submits[i].commandBufferCount; j++)
            execute(find_object(COMMANDS, (uintptr_t)submits[i].pCommandBuffers[j]));
    }
    return result;
}

VkResult layer_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence) {
    LOCK_LAYER();
    const VkResult result = wait_for_submission(queue, layer.QueueSubmit2(queue, count, submits, fence));
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        begin_batch(submits[i].waitSemaphoreInfoCount);
        for (uint32_t j = 0; j < submits[i].commandBufferInfoCount; j++)
            execute(find_object(COMMANDS, (uintptr_t)submits[i].pCommandBufferInfos[j].commandBuffer));
    }
    return result;
}

static VkResult after_wait(VkResult result) {
    LOCK_LAYER();
    if (result == VK_SUCCESS) {
        layer.finished_submissions = layer_control.submissions;
        forget_accesses();
    }
    return result;
}

VkResult layer_QueueWaitIdle(VkQueue queue) {
    return after_wait(layer.QueueWaitIdle(queue));
}

VkResult layer_DeviceWaitIdle(VkDevice device) {
    return after_wait(layer.DeviceWaitIdle(device));
}

VkResult layer_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                             uint64_t timeout) {
    return after_wait(layer.WaitForFences(device, count, fences, all, timeout));
}

VkResult layer_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    return after_wait(layer.WaitSemaphores(device, info, timeout));
}
