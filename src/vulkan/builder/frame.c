/* Freeing what finished frames held. Nothing here can fail. */
#include "base/align.h"
#include "base/memory.h"
#include "vulkan/builder/version.h"

void dp_vk_recording_destroy(dapple_vk_builder *builder, dp_vk_recording *recording) {
    const dp_vk_device *device = &builder->device;
    if (recording->sizes)
        device->vkDestroyQueryPool(device->handle, recording->sizes, device->callbacks);
    if (recording->pool)
        device->vkDestroyCommandPool(device->handle, recording->pool, device->callbacks);
    dp_vk_heap_return(&builder->temporary, &recording->scratch);
    dp_link_remove(&recording->in_builder);
    dp_free(&device->host, recording);
}

/* Returns whether a compaction would save anything. */
static bool read_compacted_sizes(const dp_vk_device *device, VkQueryPool pool, uint32_t first_query,
                                 dp_vk_version *version) {
    uint64_t before = 0, after = 0;
    for (uint32_t i = 0; i < version->micromap_count; i++) {
        dp_vk_micromap *micromap = &version->micromaps[i];
        uint64_t size = 0;
        if (device->vkGetQueryPoolResults(device->handle, pool, first_query + i, 1, sizeof size, &size,
                                          sizeof size, VK_QUERY_RESULT_64_BIT) != VK_SUCCESS ||
            size == 0)
            return false;
        micromap->compacted_size = size;
        before += dp_align(micromap->size, DP_VK_ALIGNMENT);
        after += dp_align(size, DP_VK_ALIGNMENT);
    }
    return after < before;
}

static void finish_recording(dapple_vk_builder *builder, dp_vk_recording *recording) {
    uint32_t query = 0;
    DP_EACH (at, &recording->versions) {
        dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_work);
        dp_link_remove(at);
        dp_vk_release_inputs(builder, version);
        if (!version->compacting)
            continue;
        version->compacting =
            version->set && read_compacted_sizes(&builder->device, recording->sizes, query, version);
        query += version->micromap_count;
        if (version->compacting)
            dp_list_append(&builder->compactable, at);
    }
    dp_vk_recording_destroy(builder, recording);
}

/* Both lists are in the order of their frames. */
static void finish_through(dapple_vk_builder *builder, uint64_t frame) {
    DP_EACH (at, &builder->recordings) {
        dp_vk_recording *recording = DP_ITEM(at, dp_vk_recording, in_builder);
        if (recording->frame > frame)
            break;
        finish_recording(builder, recording);
    }
    DP_EACH (at, &builder->retiring) {
        dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_retiring);
        if (version->last_frame > frame)
            break;
        if (version->set)
            dp_vk_log(builder, "freed " DP_VK_VERSION ": %" PRIu64 " bytes", DP_VK_VERSION_OF(version),
                      version->bytes);
        else
            dp_vk_log(builder, "freed %" PRIu64 " bytes of a released set", version->bytes);
        dp_vk_version_destroy(builder, version);
    }
}

void dapple_vk_frame(dapple_vk_builder *builder, uint64_t frame, uint64_t oldest_in_flight) {
    if (!builder)
        return;
    builder->frame = DP_MAX(builder->frame, frame);
    /* The frame that is being recorded has not finished, whatever the caller says. */
    oldest_in_flight = DP_MIN(oldest_in_flight, builder->frame);
    if (oldest_in_flight > 0)
        finish_through(builder, oldest_in_flight - 1);
    dp_vk_trim(builder, true);
}

void dapple_vk_idle(dapple_vk_builder *builder) {
    if (!builder)
        return;
    finish_through(builder, UINT64_MAX);
    dp_vk_trim(builder, false);
}
