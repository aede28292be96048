#include "base/align.h"
#include "base/memory.h"
#include "vulkan/builder/version.h"

#include <string.h>

dapple_status dp_vk_create_layout(const dapple_vk_builder *builder, const dapple_set *set,
                                  dapple_layout **layout, dapple_error *error) {
    static const dapple_api apis[] = {[DAPPLE_VK_SHADER] = DAPPLE_API_SHADER,
                                      [DAPPLE_VK_EXT] = DAPPLE_API_VULKAN_EXT,
                                      [DAPPLE_VK_KHR] = DAPPLE_API_VULKAN_KHR};
    const dapple_layout_options options = {.api = apis[builder->opt_in.path],
                                           .byte_indices = builder->support.byte_indices};
    return dapple_layout_create(set, &options, &builder->device.host, layout, error);
}

/* Takes the counts from `counts`, and zeroes the arrays. */
static dp_vk_version *allocate(const dapple_host *host, const dp_vk_version *counts) {
    const uint64_t size =
        sizeof *counts + (uint64_t)counts->mesh_count * sizeof(dp_vk_mesh) +
        (uint64_t)counts->range_count * (sizeof(dp_vk_attachment) + sizeof(dapple_vk_range)) +
        (uint64_t)counts->micromap_count * sizeof(dp_vk_micromap) +
        (uint64_t)counts->usage_count * sizeof(dapple_usage);
    dp_vk_version *version = (size_t)size == size ? dp_alloc_zero(host, (size_t)size, 1) : NULL;
    if (!version)
        return NULL;
    dp_link_init(&version->in_set);
    dp_link_init(&version->in_work);
    dp_link_init(&version->in_retiring);
    version->mesh_count = counts->mesh_count;
    version->range_count = counts->range_count;
    version->micromap_count = counts->micromap_count;
    version->meshes = (void *)(version + 1);
    version->micromaps = (void *)(version->meshes + counts->mesh_count);
    version->attachments = (void *)(version->micromaps + counts->micromap_count);
    version->ranges = (void *)(version->attachments + counts->range_count);
    version->usage = (void *)(version->ranges + counts->range_count);
    return version;
}

static const dapple_usage *keep_usage(dp_vk_version *version, const dapple_usage *usage, uint32_t count) {
    dapple_usage *kept = version->usage + version->usage_count;
    version->usage_count += count;
    return count ? memcpy(kept, usage, count * sizeof *usage) : NULL;
}

/* `tables` is where the indices of the range's part start. */
static void lay_out_range(const dapple_vk_builder *builder, dp_vk_version *version, uint32_t number,
                          dapple_range range, const dapple_layout_mesh *mesh, uint64_t tables) {
    version->ranges[number] =
        (dapple_vk_range){NULL, range.first_triangle, range.triangle_count, DAPPLE_VK_NO_MICROMAP};
    if (!mesh->index_size)
        return;
    dp_vk_attachment *attachment = &version->attachments[number];
    attachment->index_size = mesh->index_size;
    attachment->index_offset = tables + mesh->index_offset;
    if (builder->extension && mesh->usage_count) {
        version->ranges[number].micromap = range.part;
        attachment->base_record = mesh->base_record;
        attachment->usage_count = mesh->usage_count;
        attachment->usage = keep_usage(version, mesh->usage, mesh->usage_count);
    }
}

static uint64_t count_work(const dapple_set *part) {
    uint64_t work = 0;
    for (uint32_t i = 0; i < part->usage_count; i++)
        work += (uint64_t)part->usage[i].count << 2 * part->usage[i].level;
    for (uint32_t m = 0; m < part->mesh_count; m++)
        work += part->meshes[m].index_size ? part->meshes[m].triangle_count : 0;
    return DP_MAX(work, 1); /* so that an empty set shows as due */
}

static void lay_out_micromap(const dapple_vk_builder *builder, dp_vk_version *version,
                             const dapple_layout *layout, const dapple_vk_set_options *options,
                             dp_vk_micromap *micromap) {
    *micromap = (dp_vk_micromap){.lossy = version->lossy,
                                 .compactable = options->compact,
                                 .fast_build = options->fast_build,
                                 .record_count = layout->record_count,
                                 .usage_count = layout->usage_count,
                                 .usage = keep_usage(version, layout->usage, layout->usage_count),
                                 .table_offset = version->table_bytes,
                                 .records_offset = version->input_bytes,
                                 .states_offset =
                                     version->input_bytes + layout->states_offset - layout->records_offset};
    version->table_bytes += layout->index_bytes;
    version->input_bytes += dp_align(layout->bytes - layout->records_offset, DP_VK_ALIGNMENT);
    builder->extension->get_sizes(&builder->device, micromap);
    micromap->size = micromap->built_size;
}

static void lay_out_storage(dp_vk_version *version) {
    version->bytes = dp_align(version->table_bytes, DP_VK_ALIGNMENT);
    for (uint32_t i = 0; i < version->micromap_count; i++) {
        version->micromaps[i].offset = version->bytes;
        version->bytes += dp_align(version->micromaps[i].size, DP_VK_ALIGNMENT);
    }
}

static dp_vk_version count(const dapple_vk_builder *builder, const dapple_split *split) {
    dp_vk_version counts = {.mesh_count = split->mesh_count,
                            .range_count = split->first_range[split->mesh_count]};
    /* A part has no records only if no triangle of the set uses any, and then it is the only part. */
    if (builder->extension && split->parts[0]->record_count)
        counts.micromap_count = split->part_count;
    for (uint32_t i = 0; i < counts.micromap_count; i++) {
        const dapple_set *part = split->parts[i];
        counts.usage_count += part->usage_count;
        for (uint32_t m = 0; m < part->mesh_count; m++)
            counts.usage_count += part->meshes[m].usage_count;
    }
    return counts;
}

dp_vk_version *dp_vk_lay_out(const dapple_vk_builder *builder, const dapple_split *split,
                             dapple_layout *const *layouts, const dapple_vk_set_options *options) {
    const dp_vk_version counts = count(builder, split);
    dp_vk_version *version = allocate(&builder->device.host, &counts);
    if (!version)
        return NULL;
    version->lossy = split->lossy && version->micromap_count;
    version->compacting = options->compact && version->micromap_count;
    for (uint32_t m = 0; m < version->mesh_count; m++)
        version->meshes[m] =
            (dp_vk_mesh){split->first_range[m], split->first_range[m + 1] - split->first_range[m], 0};
    for (uint32_t i = 0; i < version->micromap_count; i++)
        lay_out_micromap(builder, version, layouts[i], options, &version->micromaps[i]);
    if (!version->micromap_count && layouts[0]->index_bytes) {
        /* There is nothing to build: these are special indices alone, or what shaders look up. */
        version->table_bytes = builder->extension ? layouts[0]->index_bytes : layouts[0]->bytes;
        version->lookup_states = layouts[0]->states_offset;
    }
    for (uint32_t i = 0; i < version->range_count; i++) {
        const dapple_range range = split->ranges[i];
        lay_out_range(builder, version, i, range, &layouts[range.part]->meshes[range.part_mesh],
                      version->micromap_count ? version->micromaps[range.part].table_offset : 0);
    }
    for (uint32_t i = 0; i < split->part_count; i++) {
        const uint64_t work = count_work(split->parts[i]);
        version->work += work;
        if (version->micromap_count)
            version->micromaps[i].work = work;
    }
    lay_out_storage(version);
    return version;
}

const dp_vk_micromap *dp_vk_find_over_scratch_limit(const dapple_vk_builder *builder,
                                                    const dp_vk_version *version) {
    for (uint32_t i = 0; i < version->micromap_count; i++)
        if (version->micromaps[i].scratch_size > builder->scratch_limit)
            return &version->micromaps[i];
    return NULL;
}

void dp_vk_scale_mesh_bytes(dp_vk_version *version) {
    uint64_t total = 0, passed = 0, given = 0;
    for (uint32_t m = 0; m < version->mesh_count; m++)
        total += version->meshes[m].bytes;
    for (uint32_t m = 0; total && m < version->mesh_count; m++) {
        passed += version->meshes[m].bytes;
        const uint64_t due = (uint64_t)((double)passed / (double)total * (double)version->bytes);
        version->meshes[m].bytes = due - given;
        given = due;
    }
}

dp_vk_version *dp_vk_lay_out_compacted(const dapple_vk_builder *builder, const dp_vk_version *original) {
    dp_vk_version *version = allocate(&builder->device.host, original);
    if (!version)
        return NULL;
    version->original = original;
    version->granted = original->granted;
    version->work = original->work;
    version->meshes_dropped = original->meshes_dropped;
    version->upload = (dp_vk_upload){original->storage.buffer,
                                     .to_storage = {{original->storage.offset, 0, original->table_bytes}}};
    version->lowered = original->lowered;
    version->lossy = original->lossy;
    version->table_bytes = original->table_bytes;
    memcpy(version->meshes, original->meshes, original->mesh_count * sizeof *version->meshes);
    for (uint32_t i = 0; i < version->range_count; i++) {
        const dp_vk_attachment *from = &original->attachments[i];
        version->ranges[i] = original->ranges[i];
        version->attachments[i] = *from;
        version->attachments[i].usage = keep_usage(version, from->usage, from->usage_count);
    }
    for (uint32_t i = 0; i < version->micromap_count; i++) {
        dp_vk_micromap *micromap = &version->micromaps[i];
        *micromap = original->micromaps[i];
        memset(&micromap->handle, 0, sizeof micromap->handle);
        micromap->usage = keep_usage(version, micromap->usage, micromap->usage_count);
        micromap->size = micromap->compacted_size;
    }
    lay_out_storage(version);
    dp_vk_scale_mesh_bytes(version);
    return version;
}
