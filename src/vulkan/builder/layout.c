#include "base/align.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "vulkan/builder/version.h"

#include <dapple/stats.h>

#include <string.h>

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

/* The mesh's own width, unless the device lacks it or an index would reach its sign bit. */
static uint32_t index_size(const dapple_set *part, const dapple_mesh_map *mesh, bool byte_indices) {
    const uint32_t narrowest = DP_MAX(mesh->index_size, byte_indices ? 1 : 2);
    if (mesh->usage_count == 0 ||
        dp_index_size(part->record_count - mesh->base_record, byte_indices) <= narrowest)
        return narrowest;
    int64_t highest = mesh->base_record;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const int64_t record = dapple_triangle_record(mesh, t);
        highest = DP_MAX(highest, record);
    }
    const uint32_t needed = dp_index_size((uint64_t)highest - mesh->base_record + 1, byte_indices);
    return DP_MAX(narrowest, needed);
}

static void lay_out_range(const dapple_vk_builder *builder, dp_vk_version *version, const dapple_split *split,
                          uint32_t number) {
    const dapple_range range = split->ranges[number];
    const dapple_set *part = split->parts[range.part];
    const dapple_mesh_map *mesh = &part->meshes[range.part_mesh];
    version->ranges[number] =
        (dapple_vk_range){NULL, range.first_triangle, range.triangle_count, DAPPLE_VK_NO_MICROMAP};
    if (!mesh->index_size || !mesh->triangle_count)
        return;
    dp_vk_attachment *attachment = &version->attachments[number];
    /* Shaders get each triangle's record in place of its index, which saves them a load. */
    attachment->index_size =
        builder->extension ? index_size(part, mesh, builder->support.byte_indices) : sizeof(dapple_record);
    attachment->index_offset = version->table_bytes;
    version->table_bytes += dp_align((uint64_t)mesh->triangle_count * attachment->index_size, 4);
    if (builder->extension && mesh->usage_count) {
        version->ranges[number].micromap = range.part;
        attachment->base_record = mesh->base_record;
        attachment->usage_count = mesh->usage_count;
        attachment->usage = keep_usage(version, mesh->usage, mesh->usage_count);
    }
}

static void lay_out_micromap(const dapple_vk_builder *builder, dp_vk_version *version, const dapple_set *part,
                             const dapple_vk_set_options *options, dp_vk_micromap *micromap) {
    *micromap = (dp_vk_micromap){.lossy = options->lossy,
                                 .compactable = options->compact,
                                 .fast_build = options->fast_build,
                                 .record_count = part->record_count,
                                 .usage_count = part->usage_count,
                                 .usage = keep_usage(version, part->usage, part->usage_count),
                                 .records_offset = version->input_bytes};
    micromap->states_offset = version->input_bytes +
                              dp_align((uint64_t)part->record_count * sizeof(dapple_record), DP_VK_ALIGNMENT);
    version->input_bytes = micromap->states_offset + dp_align(part->state_bytes, DP_VK_ALIGNMENT);
    builder->extension->get_sizes(&builder->device, micromap);
    micromap->size = micromap->built_size;
    version->lossy = options->lossy;
    version->compacting = options->compact;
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
                             const dapple_vk_set_options *options) {
    const dp_vk_version counts = count(builder, split);
    dp_vk_version *version = allocate(&builder->device.host, &counts);
    if (!version)
        return NULL;
    for (uint32_t m = 0; m < version->mesh_count; m++)
        version->meshes[m] =
            (dp_vk_mesh){split->first_range[m], split->first_range[m + 1] - split->first_range[m], 0};
    for (uint32_t i = 0; i < version->range_count; i++)
        lay_out_range(builder, version, split, i);
    for (uint32_t i = 0; i < version->micromap_count; i++)
        lay_out_micromap(builder, version, split->parts[i], options, &version->micromaps[i]);
    if (!builder->extension && version->table_bytes) {
        version->lookup_states = version->table_bytes;
        version->table_bytes += dp_align(split->whole->state_bytes, 4);
    }
    lay_out_storage(version);
    return version;
}

/* Turns the meshes' bytes, which are in proportion, into whole shares that add up to the version's. */
static void scale_shares(dp_vk_version *version) {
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

dapple_status dp_vk_divide_bytes(const dapple_vk_builder *builder, dp_vk_version *version,
                                 const dapple_set *set, dapple_error *error) {
    if (version->mesh_count == 1) {
        version->meshes[0].bytes = version->bytes;
        return DAPPLE_OK;
    }
    const dapple_host *host = &builder->device.host;
    dapple_stats *stats = dp_alloc(host, set->mesh_count, sizeof *stats);
    if (!stats)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = dapple_set_stats(set, NULL, host, stats, NULL, error);
    for (uint32_t m = 0; status == DAPPLE_OK && m < set->mesh_count; m++) {
        const uint64_t entries = stats[m].index_bytes ? stats[m].triangles * sizeof(dapple_record) : 0;
        version->meshes[m].bytes = builder->extension ? stats[m].bytes : stats[m].state_bytes + entries;
    }
    dp_free(host, stats);
    scale_shares(version);
    return status;
}

dp_vk_version *dp_vk_lay_out_compacted(const dapple_vk_builder *builder, const dp_vk_version *original) {
    dp_vk_version *version = allocate(&builder->device.host, original);
    if (!version)
        return NULL;
    version->original = original;
    version->granted = original->granted;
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
    scale_shares(version);
    return version;
}
