/* Writing a version's staging span. That memory may be slow to read, so it is only written, and in order. */
#include "base/mesh_arrays.h"
#include "vulkan/builder/version.h"

#include <string.h>

static void write_indices(void *to, uint32_t index_size, const dapple_mesh_map *mesh) {
    if (index_size == mesh->index_size) {
        memcpy(to, mesh->indices, (size_t)mesh->triangle_count * index_size);
        return;
    }
    dapple_mesh_map relative = *mesh;
    relative.base_record = 0;
    for (uint32_t t = 0; t < relative.triangle_count; t++)
        dp_store_index(to, index_size, t, dapple_triangle_record(&relative, t));
}

/* DappleTriangles in dapple/lookup.glsl. */
static void write_lookup(dapple_record *to, const dapple_set *set, dapple_mesh_map mesh) {
    for (uint32_t t = 0; t < mesh.triangle_count; t++) {
        const int64_t record = dapple_triangle_record(&mesh, t);
        to[t] = record < 0 ? (dapple_record){(uint32_t)(-1 - record), 0, 0} : set->records[record];
    }
}

void dp_vk_fill_staging(const dapple_vk_builder *builder, const dp_vk_version *version,
                        const dapple_split *split) {
    uint8_t *tables = version->staging.mapped;
    for (uint32_t i = 0; i < version->range_count; i++) {
        const dp_vk_attachment *attachment = &version->attachments[i];
        const dapple_range range = split->ranges[i];
        const dapple_mesh_map *mesh = &split->parts[range.part]->meshes[range.part_mesh];
        if (attachment->index_size && builder->extension)
            write_indices(tables + attachment->index_offset, attachment->index_size, mesh);
        else if (attachment->index_size)
            write_lookup((void *)(tables + attachment->index_offset), split->whole, *mesh);
    }
    if (version->lookup_states && split->whole->state_bytes)
        memcpy(tables + version->lookup_states, split->whole->states, split->whole->state_bytes);
    for (uint32_t i = 0; i < version->micromap_count; i++) {
        const dp_vk_micromap *micromap = &version->micromaps[i];
        const dapple_set *part = split->parts[i];
        uint8_t *inputs = tables + version->table_bytes;
        memcpy(inputs + micromap->records_offset, part->records, part->record_count * sizeof *part->records);
        memcpy(inputs + micromap->states_offset, part->states, part->state_bytes);
    }
}
