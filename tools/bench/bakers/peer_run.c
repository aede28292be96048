#include "bench/bakers/peer_run.h"

#include "core/micromap/set.h"

#include <string.h>

dapple_status peer_run_bake(void *context, dapple_error *error) {
    peer_run *run = context;
    run->results = dp_alloc_zero(NULL, run->input->mesh_count, sizeof *run->results);
    if (!run->results)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < run->input->mesh_count; m++)
        if (!run->peer->bake(&run->input->meshes[m], run->tuning, &run->results[m]))
            return DP_FAIL(error, DAPPLE_ERROR_LIMIT, "refused the bake, or ran out of memory");
    return DAPPLE_OK;
}

void peer_run_discard(void *context) {
    peer_run *run = context;
    for (uint32_t m = 0; run->results && m < run->input->mesh_count; m++)
        run->peer->release(&run->results[m]);
    dp_free(NULL, run->results);
    run->results = NULL;
}

static void copy_mesh(const peer_result *result, dp_set *set, uint32_t mesh, size_t first_byte) {
    const dapple_mesh_map *map = &set->meshes[mesh];
    const dapple_mesh_map theirs = {.indices = result->indices, .index_size = result->index_size};
    if (result->state_bytes)
        memcpy(set->states + first_byte, result->states, result->state_bytes);
    for (uint32_t i = 0; i < result->record_count; i++) {
        set->records[map->base_record + i] = result->records[i];
        set->records[map->base_record + i].offset += (uint32_t)first_byte;
    }
    for (uint32_t t = 0; t < map->triangle_count; t++)
        dp_store_index(dp_set_indices(set, mesh), map->index_size, t, dapple_triangle_record(&theirs, t));
}

static dapple_status allocate_set(const peer_run *run, dp_set **set, dapple_error *error) {
    dapple_mesh_map *maps = dp_alloc(NULL, run->input->mesh_count, sizeof *maps);
    if (!maps)
        return DP_OUT_OF_MEMORY(error);
    dapple_set shape = {.meshes = maps, .mesh_count = run->input->mesh_count};
    for (uint32_t m = 0; m < shape.mesh_count; m++) {
        maps[m] = (dapple_mesh_map){.index_size = run->results[m].record_count <= UINT16_MAX - 3 ? 2 : 4,
                                    .triangle_count = run->input->meshes[m].triangle_count,
                                    .base_record = shape.record_count};
        shape.state_bytes += run->results[m].state_bytes;
        shape.record_count += run->results[m].record_count;
    }
    const dapple_status status = dp_set_allocate(&shape, NULL, set, error);
    dp_free(NULL, maps);
    return status;
}

dapple_status peer_run_to_set(const peer_run *run, dapple_set **set, dapple_error *error) {
    dp_set *made;
    DP_TRY(allocate_set(run, &made, error));
    *set = &made->view;
    size_t first_byte = 0;
    for (uint32_t m = 0; m < run->input->mesh_count; first_byte += run->results[m++].state_bytes)
        copy_mesh(&run->results[m], made, m, first_byte);
    DP_TRY(dapple_check_set(*set, error));
    return dp_set_finish(made, error);
}
