/* Recording and submitting. All that can fail comes first, and the sets change only after it. */
#include "base/align.h"
#include "base/memory.h"
#include "vulkan/builder/budget.h"
#include "vulkan/builder/commands.h"
#include "vulkan/builder/version.h"
#include "vulkan/device/result.h"

static dapple_status prepare_builds(dapple_vk_builder *builder, dp_vk_work *work, dapple_error *error) {
    const dp_vk_device *device = &builder->device;
    uint64_t scratch = 0;
    DP_EACH (at, &work->staged) {
        const dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_work);
        work->build_count += version->build_end - version->built_count;
        work->query_count += dp_vk_query_count(version);
        for (uint32_t i = version->built_count; i < version->build_end; i++)
            scratch += dp_align(version->micromaps[i].scratch_size, builder->support.scratch_alignment);
    }
    if (work->build_count == 0)
        return DAPPLE_OK;
    work->builds =
        dp_alloc(&device->host, work->build_count, sizeof *work->builds + builder->extension->build_bytes);
    if (!work->builds)
        return DP_OUT_OF_MEMORY(error);
    work->build_storage = work->builds + work->build_count;
    DP_TRY(dp_vk_heap_take(&builder->temporary, DP_MIN(scratch, builder->scratch_limit),
                           &work->recording->scratch, error));
    if (work->query_count == 0)
        return DAPPLE_OK;
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = builder->extension->compacted_size_query,
                                        .queryCount = work->query_count};
    VkQueryPool pool;
    DP_VK_TRY(device->vkCreateQueryPool(device->handle, &info, device->callbacks, &pool), "vkCreateQueryPool",
              error);
    work->recording->sizes = pool;
    return DAPPLE_OK;
}

/* Takes `amount` from what is `*left`, if that is enough or the recording is still empty. After a refusal
 * nothing is left, so the order holds. */
static bool take_work(const dp_vk_work *work, uint64_t amount, uint64_t *left) {
    const bool taken = amount <= *left || (dp_list_empty(&work->staged) && dp_list_empty(&work->compactions));
    *left -= DP_MIN(amount, *left);
    return taken;
}

/* Returns whether it took all that the version still needs. */
static bool take_staged(dp_vk_work *work, dp_vk_version *version, uint64_t *left) {
    version->build_end = version->built_count;
    do {
        if (!take_work(work,
                       version->micromap_count ? version->micromaps[version->build_end].work : version->work,
                       left))
            return false;
        dp_list_append(&work->staged, &version->in_work);
    } while (version->micromap_count && ++version->build_end < version->micromap_count);
    return true;
}

static bool is_worth_compacting(const dp_vk_version *version) {
    return version->set && version == version->set->newest;
}

/* A compaction that finds no memory waits for a later recording, so that it never holds up a build. */
static void prepare_compactions(dapple_vk_builder *builder, dp_vk_work *work, uint64_t left) {
    DP_EACH (at, &builder->compactable) {
        const dp_vk_version *original = DP_ITEM(at, dp_vk_version, in_work);
        if (!is_worth_compacting(original)) {
            dp_link_remove(at);
            continue;
        }
        if (!take_work(work, original->work, &left))
            return;
        dp_vk_version *version = dp_vk_lay_out_compacted(builder, original);
        if (!version || dp_vk_version_allocate(builder, version, NULL) != DAPPLE_OK) {
            dp_vk_version_destroy(builder, version);
            dp_vk_log(builder, "no memory yet to compact " DP_VK_VERSION, DP_VK_VERSION_OF(original));
            return;
        }
        dp_list_append(&work->compactions, &version->in_work);
    }
}

/* Leaves work->recording NULL if nothing is due. Whatever the result, `work` goes to finish(). */
static dapple_status prepare(dapple_vk_builder *builder, uint64_t max_work, dp_vk_work *work,
                             dapple_error *error) {
    *work = (dp_vk_work){0};
    dp_link_init(&work->compactions);
    dp_link_init(&work->staged);
    dp_vk_share_budget(builder);
    uint64_t left = max_work ? max_work : UINT64_MAX;
    DP_EACH (at, &builder->staged)
        if (!take_staged(work, DP_ITEM(at, dp_vk_version, in_work), &left))
            break;
    prepare_compactions(builder, work, left);
    if (dp_list_empty(&work->staged) && dp_list_empty(&work->compactions))
        return DAPPLE_OK;
    work->recording = dp_alloc(&builder->device.host, 1, sizeof *work->recording);
    if (!work->recording)
        return DP_OUT_OF_MEMORY(error);
    *work->recording = (dp_vk_recording){.frame = builder->frame};
    dp_link_init(&work->recording->in_builder);
    dp_link_init(&work->recording->versions);
    return prepare_builds(builder, work, error);
}

/* Returns whether any BLAS uses the set. */
static bool make_live(dapple_vk_builder *builder, dp_vk_recording *recording, dp_vk_version *version) {
    dapple_vk_set *set = version->set;
    dp_vk_version *older = set->live;
    set->live = version;
    dp_list_append(&recording->versions, &version->in_work);
    if (older)
        dp_vk_retire_if_unused(builder, older);
    return set->users > 0;
}

static void commit(dapple_vk_builder *builder, dp_vk_work *work) {
    bool in_use = false;
    DP_EACH (at, &work->staged) {
        dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_work);
        version->built_count = version->build_end;
        if (version->built_count < version->micromap_count)
            break;
        dp_vk_log(builder, "built " DP_VK_VERSION ": %u micromaps", DP_VK_VERSION_OF(version),
                  version->micromap_count);
        in_use |= make_live(builder, work->recording, version);
    }
    DP_EACH (at, &work->compactions) {
        dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_work);
        dp_vk_make_newest(version->original->set, version);
        dp_vk_log(builder, "compacted into " DP_VK_VERSION ": %" PRIu64 " bytes, from %" PRIu64,
                  DP_VK_VERSION_OF(version), version->bytes, version->original->bytes);
        dp_link_remove(&version->set->live->in_work);
        version->original = NULL;
        in_use |= make_live(builder, work->recording, version);
    }
    dp_list_append(&builder->recordings, &work->recording->in_builder);
    if (in_use)
        dp_vk_find_stale(builder);
}

static void finish(dapple_vk_builder *builder, dp_vk_work *work, dapple_status status) {
    dp_free(&builder->device.host, work->builds);
    if (status == DAPPLE_OK && work->recording) {
        commit(builder, work);
    } else {
        DP_EACH (at, &work->compactions)
            dp_vk_version_destroy(builder, DP_ITEM(at, dp_vk_version, in_work));
        if (work->recording)
            dp_vk_recording_destroy(builder, work->recording);
    }
    /* What is unfinished goes back to the front: appending to a list's first link puts items before it. */
    dp_link *first_left = builder->staged.next;
    DP_EACH (at, &work->staged)
        dp_list_append(first_left, at);
}

dapple_status dapple_vk_record_some(dapple_vk_builder *builder, VkCommandBuffer commands, uint64_t max_work,
                                    dapple_error *error) {
    if (dp_vk_is_off(builder))
        return DAPPLE_OK;
    if (!commands)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "commands is NULL");
    dapple_error found;
    dp_vk_work work;
    const dapple_status status = prepare(builder, max_work, &work, &found);
    if (status == DAPPLE_OK && work.recording)
        dp_vk_write_commands(builder, &work, commands);
    finish(builder, &work, status);
    return dp_vk_end_call(builder, status, &found, error);
}

dapple_status dapple_vk_record(dapple_vk_builder *builder, VkCommandBuffer commands, dapple_error *error) {
    return dapple_vk_record_some(builder, commands, 0, error);
}

uint64_t dapple_vk_get_due_work(const dapple_vk_builder *builder) {
    uint64_t due = 0;
    if (!builder)
        return 0;
    DP_EACH (at, &builder->staged) {
        const dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_work);
        due += version->work;
        for (uint32_t i = 0; i < version->built_count; i++)
            due -= version->micromaps[i].work;
    }
    DP_EACH (at, &builder->compactable) {
        const dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_work);
        due += is_worth_compacting(version) ? version->work : 0;
    }
    return due;
}

static dapple_status record_own(const dapple_vk_builder *builder, const dp_vk_work *work, uint32_t family,
                                VkCommandBuffer *commands, dapple_error *error) {
    const dp_vk_device *device = &builder->device;
    const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                               .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                               .queueFamilyIndex = family};
    VkCommandPool pool;
    DP_VK_TRY(device->vkCreateCommandPool(device->handle, &pool_info, device->callbacks, &pool),
              "vkCreateCommandPool", error);
    work->recording->pool = pool;
    const VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = pool,
                                             .commandBufferCount = 1};
    DP_VK_TRY(device->vkAllocateCommandBuffers(device->handle, &one, commands), "vkAllocateCommandBuffers",
              error);
    const VkCommandBufferBeginInfo once = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    DP_VK_TRY(device->vkBeginCommandBuffer(*commands, &once), "vkBeginCommandBuffer", error);
    dp_vk_write_commands(builder, work, *commands);
    return dp_vk_check(device->vkEndCommandBuffer(*commands), "vkEndCommandBuffer", error);
}

static dapple_status submit(const dapple_vk_builder *builder, const dp_vk_work *work,
                            const dapple_vk_submission *submission, dapple_error *error) {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    if (work->recording)
        DP_TRY(record_own(builder, work, submission->queue_family, &commands, error));
    else if (!submission->semaphore)
        return DAPPLE_OK;
    const VkTimelineSemaphoreSubmitInfo timeline = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                    .signalSemaphoreValueCount = 1,
                                                    .pSignalSemaphoreValues = &submission->value};
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .pNext = submission->semaphore && submission->value ? &timeline : NULL,
                               .commandBufferCount = commands ? 1 : 0,
                               .pCommandBuffers = &commands,
                               .signalSemaphoreCount = submission->semaphore ? 1 : 0,
                               .pSignalSemaphores = &submission->semaphore};
    return dp_vk_check(builder->device.vkQueueSubmit(submission->queue, 1, &info, VK_NULL_HANDLE),
                       "vkQueueSubmit", error);
}

dapple_status dapple_vk_submit(dapple_vk_builder *builder, const dapple_vk_submission *submission,
                               dapple_error *error) {
    if (!submission || !submission->queue)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "submission has no queue");
    if (!builder && submission->semaphore)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "there is no builder to signal the semaphore; do not wait for it");
    if (!builder)
        return DAPPLE_OK;
    dapple_error found;
    dp_vk_work work;
    dapple_status status = prepare(builder, submission->max_work, &work, &found);
    if (status == DAPPLE_OK)
        status = submit(builder, &work, submission, &found);
    finish(builder, &work, status);
    return dp_vk_end_call(builder, status, &found, error);
}
