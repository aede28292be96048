/* Accounting, and the text of dapple_vk_report. */
#include "vulkan/builder/state.h"

#include <stdarg.h>
#include <stdio.h>

dapple_vk_memory dapple_vk_get_memory(const dapple_vk_builder *builder) {
    if (!builder)
        return (dapple_vk_memory){0};
    const dp_vk_heap *storage = &builder->storage, *staging = &builder->staging,
                     *temporary = &builder->temporary;
    return (dapple_vk_memory){.current = builder->current_bytes,
                              .retiring = storage->used - builder->current_bytes,
                              .temporary = staging->used + temporary->used,
                              .allocated = storage->allocated + staging->allocated + temporary->allocated,
                              .buffer_count =
                                  storage->block_count + staging->block_count + temporary->block_count};
}

dapple_vk_set_info dapple_vk_get_set_info(const dapple_vk_set *set) {
    if (!set)
        return (dapple_vk_set_info){0};
    const dp_vk_version *version = set->newest;
    return (dapple_vk_set_info){.bytes = version->bytes,
                                .micromap_count = version->micromap_count,
                                .recorded = version == set->live,
                                .lowered = version->lowered,
                                .lossy = version->lossy,
                                .compacting = version->compacting,
                                .meshes_dropped = version->meshes_dropped};
}

DP_PRINTF(2) static void put(dapple_vk_writer writer, const char *format, ...) {
    char line[DP_VK_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    writer.line(writer.user, line);
}

static void report_device(const dapple_vk_builder *builder, dapple_vk_writer writer) {
    const dapple_vk_support *support = &builder->support;
    const dapple_vk_opt_in *opt_in = &builder->opt_in;
    const dapple_vk_memory memory = dapple_vk_get_memory(builder);
    put(writer, "path: %s%s%s%s", dapple_vk_path_name(opt_in->path), *support->reason ? " (" : "",
        support->reason, *support->reason ? ")" : "");
    if (builder->extension)
        put(writer,
            "limits: 2-state level %u, 4-state level %u, lossy level %u, %" PRIu64
            " records, %s indices, scratch alignment %u",
            support->limits.max_2_state_level, support->limits.max_4_state_level,
            support->limits.max_lossy_level, support->limits.max_records,
            support->byte_indices ? "8/16/32-bit" : "16/32-bit", support->scratch_alignment);
    put(writer, "opt-in: BLAS flags 0x%x, pipeline flags 0x%x, ray queries %s OpacityMicromapIdKHR",
        opt_in->blas_flags, opt_in->pipeline_flags, opt_in->ray_query_mode ? "must set" : "must not name");
    put(writer,
        "memory in frame %" PRIu64 ": %" PRIu64 " current, %" PRIu64 " retiring, %" PRIu64
        " temporary, %" PRIu64 " allocated in %u buffers",
        builder->frame, memory.current, memory.retiring, memory.temporary, memory.allocated,
        memory.buffer_count);
}

static void report_range(const dp_vk_version *version, uint32_t number, dapple_vk_writer writer) {
    const dapple_vk_range *range = &version->ranges[number];
    const dp_vk_attachment *attachment = &version->attachments[number];
    char source[64];
    if (range->micromap == DAPPLE_VK_NO_MICROMAP)
        snprintf(source, sizeof source, "%s", range->chain ? "null micromap" : "shader lookup");
    else
        snprintf(source, sizeof source, "micromap %u from record %u", range->micromap,
                 attachment->base_record);
    put(writer, "    triangles %u to %u: %s, %u bytes each at 0x%" PRIx64, range->first_triangle,
        range->first_triangle + range->triangle_count - 1, source, attachment->index_size,
        version->storage.address + attachment->index_offset);
}

static void report_version(const dp_vk_version *version, dapple_vk_writer writer) {
    const dapple_vk_set *set = version->set;
    put(writer, DP_VK_VERSION ": %s, %" PRIu64 " bytes%s%s", DP_VK_VERSION_OF(version),
        version == set->live     ? "live"
        : version == set->newest ? "staged"
                                 : "retiring",
        version->bytes, version->lowered ? ", lowered to fit" : "", version->lossy ? ", lossy" : "");
    for (uint32_t i = 0; i < version->micromap_count; i++) {
        const dp_vk_micromap *micromap = &version->micromaps[i];
        put(writer,
            "  micromap %u is 0x%" PRIx64 ": %u records; sizes: built %" PRIu64 ", scratch %" PRIu64
            ", compacted %" PRIu64,
            i, dp_vk_handle_number(micromap->handle.khr), micromap->record_count, micromap->built_size,
            micromap->scratch_size, micromap->compacted_size);
    }
    for (uint32_t m = 0; m < version->mesh_count; m++) {
        const dp_vk_mesh *mesh = &version->meshes[m];
        const bool has_micromap = dp_vk_has_micromap(version, m);
        put(writer, "  mesh %u: %" PRIu64 " bytes%s", m, mesh->bytes, has_micromap ? "" : ", no micromap");
        for (uint32_t i = 0; has_micromap && i < mesh->range_count; i++)
            report_range(version, mesh->first_range + i, writer);
    }
}

static void report_blas(const dp_vk_blas *blas, dapple_vk_writer writer) {
    put(writer, "BLAS 0x%" PRIx64 ": flags 0x%x%s", dp_vk_handle_number(blas->handle), blas->flags,
        !blas->stale             ? ""
        : blas->update_is_enough ? ", needs an update"
                                 : ", needs a rebuild");
    for (uint32_t i = 0; i < blas->reference_count; i++) {
        const dp_vk_reference *used = &blas->references[i];
        if (used->version)
            put(writer, "  mesh %u of " DP_VK_VERSION, used->mesh, DP_VK_VERSION_OF(used->version));
        else
            put(writer, "  mesh %u of " DP_VK_SET ", with no micromap", used->mesh, used->set->number,
                used->set->name);
    }
}

void dapple_vk_report(const dapple_vk_builder *builder, dapple_vk_writer writer) {
    if (!writer.line)
        return;
    if (!builder) {
        put(writer, "path: none (there is no builder)");
        return;
    }
    report_device(builder, writer);
    DP_EACH (set, &builder->sets)
        DP_EACH (at, &DP_ITEM(set, dapple_vk_set, in_builder)->versions)
            report_version(DP_ITEM(at, dp_vk_version, in_set), writer);
    for (size_t i = 0; i < builder->blases.slot_count; i++)
        if (builder->blases.slots[i])
            report_blas(builder->blases.slots[i], writer);
}
