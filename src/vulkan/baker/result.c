/* Turns the counts that were read back into a bake's result. */
#include "vulkan/baker/baker.h"

#include "base/error.h"

static void hold(void *owner, bool held) {
    dapple_vk_bake *bake = owner;
    bake->holds = held ? bake->holds + 1 : bake->holds - 1;
}

/* Adds a bar for each level that has a count, and returns the end. */
static dapple_usage *add_bars(dapple_usage *bars, const uint32_t counts[DP_VK_LEVELS], uint32_t format) {
    for (uint32_t level = 0; level < DP_VK_LEVELS; level++)
        if (counts[level])
            *bars++ = (dapple_usage){counts[level], level, format};
    return bars;
}

static bool describe_set(dapple_vk_bake *bake, dapple_set *set) {
    const dp_vk_counts *counts = bake->counts;
    const uint32_t *by_mesh = (const uint32_t *)(counts + 1);
    size_t bar_count = DP_COUNT(counts->records);
    for (size_t i = 0; i < (size_t)bake->mesh_count * DP_VK_LEVELS; i++)
        bar_count += by_mesh[i] != 0;
    dapple_mesh_map *meshes = bake->result_memory =
        dp_alloc(bake->steps.host, bake->mesh_count * sizeof *meshes + bar_count * sizeof(dapple_usage), 1);
    if (!meshes)
        return false;
    dapple_usage *first = (dapple_usage *)(meshes + bake->mesh_count);
    dapple_usage *end = add_bars(add_bars(first, counts->records, 1), counts->records + DP_VK_LEVELS, 2);
    *set =
        (dapple_set){NULL,   counts->state_bytes, NULL, counts->record_count, (uint32_t)(end - first), first,
                     meshes, bake->mesh_count};
    for (uint32_t m = 0; m < bake->mesh_count; m++) {
        first = end;
        end = add_bars(first, by_mesh + (size_t)m * DP_VK_LEVELS, bake->meshes[m].format);
        meshes[m] = (dapple_mesh_map){.index_size = counts->record_count > DP_VK_SHORT_RECORDS ? 4 : 2,
                                      .triangle_count = bake->meshes[m].triangle_count,
                                      .usage_count = (uint32_t)(end - first),
                                      .usage = first};
    }
    return true;
}

static dapple_bake_notes describe_broken(const dapple_vk_bake *bake) {
    dapple_bake_notes notes = {.broken_triangles = bake->counts->broken_triangles};
    if (notes.broken_triangles == 0)
        return notes;
    notes.first_broken_triangle = ~bake->counts->first_broken;
    while (notes.first_broken_triangle >= bake->meshes[notes.first_broken_mesh].triangle_count)
        notes.first_broken_triangle -= bake->meshes[notes.first_broken_mesh++].triangle_count;
    return notes;
}

dapple_status dapple_vk_bake_get_result(dapple_vk_bake *bake, dapple_vk_bake_result *result,
                                        dapple_error *error) {
    if (!bake || !result)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_vk_bake_get_result needs `bake` and `result`");
    if (!dapple_vk_bake_finished(bake))
        return DP_FAIL(
            error, DAPPLE_ERROR_ARGUMENT,
            "the bake has not finished; record all of it, and tell dapple_vk_baker_frame when that "
            "frame is done");
    if (*bake->has_bad_image)
        return DP_VK_BAD_IMAGE(error);
    if (!bake->result_memory) {
        const dp_vk_bake_constants *c = &bake->steps.constants;
        const VkDeviceAddress start = bake->output.address - bake->output.offset;
        const uint64_t lookup = c->indices - start + dp_vk_lookup_start(c->triangle_count) * 4ull;
        bake->result = (dapple_vk_bake_result){
            .resident = {.buffer = bake->output.buffer,
                         .address = start,
                         .states = c->states - start,
                         .records = c->records - start,
                         .indices = c->indices - start,
                         .lookup = c->flags & DP_VK_LOOKUP ? lookup : DAPPLE_VK_NO_LOOKUP,
                         .hold = hold,
                         .owner = bake},
            .notes = describe_broken(bake),
            .lowered = bake->counts->lowered_steps > 0,
            .wanted_bytes = bake->counts->wanted_bytes + bake->index_bytes};
        if (!describe_set(bake, &bake->result.resident.counts))
            return DP_OUT_OF_MEMORY(error);
    }
    *result = bake->result;
    return DAPPLE_OK;
}
