#include "vulkan/builder/version.h"

#include "base/memory.h"

dapple_status dp_vk_version_allocate(dapple_vk_builder *builder, dp_vk_version *version,
                                     dapple_error *error) {
    DP_TRY(dp_vk_heap_take(&builder->storage, version->bytes, &version->storage, error));
    DP_TRY(dp_vk_heap_take(&builder->temporary, version->input_bytes, &version->inputs, error));
    const dp_vk_extension *extension = builder->extension;
    if (!extension)
        return DAPPLE_OK;
    for (uint32_t i = 0; i < version->micromap_count; i++)
        DP_TRY(extension->create(&builder->device, &version->storage, &version->micromaps[i], error));
    for (uint32_t i = 0; i < version->range_count; i++) {
        dp_vk_attachment *attachment = &version->attachments[i];
        dapple_vk_range *range = &version->ranges[i];
        if (!attachment->index_size)
            continue;
        extension->fill_chain(
            attachment, version->storage.address + attachment->index_offset,
            range->micromap == DAPPLE_VK_NO_MICROMAP ? NULL : &version->micromaps[range->micromap]);
        range->chain = &attachment->chain;
    }
    return DAPPLE_OK;
}

void dp_vk_release_inputs(dapple_vk_builder *builder, dp_vk_version *version) {
    dp_vk_heap_return(&builder->staging, &version->staging);
    dp_vk_heap_return(&builder->temporary, &version->inputs);
    if (version->upload.hold)
        version->upload.hold(version->upload.owner, false);
    version->upload = (dp_vk_upload){0};
}

void dp_vk_version_destroy(dapple_vk_builder *builder, dp_vk_version *version) {
    if (!version)
        return;
    for (uint32_t i = 0; i < version->micromap_count; i++)
        if (version->micromaps[i].handle.khr)
            builder->extension->destroy(&builder->device, &version->micromaps[i]);
    dp_vk_heap_return(&builder->storage, &version->storage);
    dp_vk_release_inputs(builder, version);
    dp_link_remove(&version->in_set);
    dp_link_remove(&version->in_work);
    dp_link_remove(&version->in_retiring);
    dp_free(&builder->device.host, version);
}

void dp_vk_retire_if_unused(dapple_vk_builder *builder, dp_vk_version *version) {
    const dapple_vk_set *set = version->set;
    if (version->users || (set && (version == set->live || version == set->newest)) ||
        !dp_list_empty(&version->in_retiring))
        return;
    version->last_frame = builder->frame;
    dp_list_append(&builder->retiring, &version->in_retiring);
}

void dp_vk_cancel(dapple_vk_builder *builder, dp_vk_version *version) {
    if (!version || !version->built_count) {
        dp_vk_version_destroy(builder, version);
        return;
    }
    /* Frames in flight may be building its first micromaps. */
    dp_link_remove(&version->in_work);
    dp_vk_retire_if_unused(builder, version);
}

void dp_vk_make_newest(dapple_vk_set *set, dp_vk_version *version) {
    dapple_vk_builder *builder = set->builder;
    dp_vk_version *older = set->newest;
    version->set = set;
    version->number = older ? older->number + 1 : 1;
    dp_list_append(&set->versions, &version->in_set);
    set->newest = version;
    builder->current_bytes += version->bytes - (older ? older->bytes : 0);
    builder->budget_is_shared = false;
    if (older != set->live)
        dp_vk_cancel(builder, older);
}
