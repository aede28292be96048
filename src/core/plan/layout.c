#include "core/plan/layout.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/keys.h"
#include "base/memory.h"
#include "core/micromap/set.h"

#include <string.h>

enum {
    TRIANGLES_PER_TASK = 1 << 16,
    BYTES_PER_TASK = 1 << 19
};

typedef struct layout {
    const dp_pending_set *pending;
    int32_t *numbers; /* per group: its record, or ~state */
    dp_stored_tree **records;
    uint32_t record_count;
    uint64_t state_bytes;
    dapple_mesh_map *meshes;
    dp_set *set;
} layout;

static inline void number_group(layout *l, uint32_t group) {
    dp_stored_tree *stored = l->pending->trees[group];
    if (stored->count && !stored->mark) {
        l->records[l->record_count++] = stored;
        stored->mark = l->record_count;
        l->state_bytes += dapple_record_bytes(stored->level, stored->format);
    }
    l->numbers[group] = stored->count ? (int32_t)stored->mark - 1 : ~(int32_t)stored->top;
}

static void number_records(layout *l) {
    const dp_pending_set *pending = l->pending;
    bool all_kept = true;
    for (uint32_t m = 0; m < pending->mesh_count; m++)
        all_kept &= pending->meshes[m].index_size > 0;
    /* Groups are in order of first use, unless some meshes have lost theirs. */
    for (uint32_t group = 0; all_kept && group < pending->group_count; group++)
        number_group(l, group);
    for (uint32_t m = 0; !all_kept && m < pending->mesh_count; m++)
        for (uint32_t t = 0; pending->meshes[m].index_size && t < pending->meshes[m].triangle_count; t++)
            number_group(l, pending->group_of[pending->first_triangle[m] + t]);
    for (uint32_t r = 0; r < l->record_count; r++)
        l->records[r]->mark = 0;
}

/* A mesh gets a base record only if that makes its indices narrower. */
static void size_indices(layout *l, uint32_t m, bool byte_indices) {
    const dp_pending_set *pending = l->pending;
    dapple_mesh_map *mesh = &l->meshes[m];
    mesh->index_size = dp_index_size(l->record_count, byte_indices);
    if (mesh->index_size == dp_index_size(0, byte_indices))
        return;
    uint32_t lowest = INT32_MAX;
    int32_t highest = -1;
    for (uint32_t t = pending->first_triangle[m]; t < pending->first_triangle[m + 1]; t++) {
        const int32_t number = l->numbers[pending->group_of[t]];
        lowest = DP_MIN((uint32_t)number, lowest);
        highest = DP_MAX(number, highest);
    }
    const uint32_t end = (uint32_t)(highest + 1);
    mesh->index_size = dp_index_size(end ? end - lowest : 0, byte_indices);
    mesh->base_record = mesh->index_size < dp_index_size(end, byte_indices) ? lowest : 0;
}

static void free_layout(layout *l) {
    const dapple_host *host = &l->pending->workers->host;
    dp_free(host, l->numbers);
    dp_free(host, l->records);
    dp_free(host, l->meshes);
}

static dapple_status lay_out(layout *l, const dp_pending_set *pending, bool byte_indices,
                             dapple_error *error) {
    const dapple_host *host = &pending->workers->host;
    *l = (layout){.pending = pending,
                  .numbers = dp_alloc(host, pending->group_count, sizeof *l->numbers),
                  .records = dp_alloc(host, pending->group_count, sizeof(dp_stored_tree *)),
                  .meshes = dp_alloc(host, pending->mesh_count, sizeof *l->meshes)};
    if (!l->numbers || !l->records || !l->meshes) {
        free_layout(l);
        return DP_OUT_OF_MEMORY(error);
    }

    number_records(l);
    for (uint32_t m = 0; m < pending->mesh_count; m++) {
        l->meshes[m] = pending->meshes[m];
        if (l->meshes[m].index_size)
            size_indices(l, m, byte_indices);
    }
    return DAPPLE_OK;
}

dapple_status dp_layout_measure(const dp_pending_set *pending, bool byte_indices, uint64_t *bytes,
                                dapple_error *error) {
    layout l;
    DP_TRY(lay_out(&l, pending, byte_indices, error));
    *bytes = l.state_bytes + dapple_set_bytes(&(dapple_set){.record_count = l.record_count,
                                                            .meshes = l.meshes,
                                                            .mesh_count = pending->mesh_count});
    free_layout(&l);
    return DAPPLE_OK;
}

DP_INLINE void write_run(const layout *l, uint32_t m, uint32_t first, uint32_t end, uint32_t index_size) {
    const uint32_t *group_of = l->pending->group_of + l->pending->first_triangle[m];
    const int32_t *numbers = l->numbers, base = (int32_t)l->meshes[m].base_record;
    void *indices = dp_set_indices(l->set, m);
    for (uint32_t t = first; t < end; t++) {
        const int32_t number = numbers[group_of[t]];
        dp_store_index(indices, index_size, t, number - (number < 0 ? 0 : base));
    }
}

static dapple_status write_indices(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                   dapple_error *error) {
    (void)worker, (void)error;
    const layout *l = context;
    const uint32_t *starts = l->pending->first_triangle;
    for (uint32_t m = dp_find_run(starts, l->pending->mesh_count, first); first < end; first = starts[++m]) {
        const uint32_t from = first - starts[m], to = DP_MIN(end, starts[m + 1]) - starts[m];
        if (l->meshes[m].index_size == 2)
            write_run(l, m, from, to, 2);
        else if (l->meshes[m].index_size)
            write_run(l, m, from, to, l->meshes[m].index_size);
    }
    return DAPPLE_OK;
}

/* Writes the records that start in one part of the states. */
static dapple_status write_states(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker, (void)error;
    const layout *l = context;
    const dapple_record *records = l->set->records;
    uint32_t r = 0;
    for (uint32_t end = l->record_count; r < end;) {
        const uint32_t middle = r + (end - r) / 2;
        if (records[middle].offset / BYTES_PER_TASK < item)
            r = middle + 1;
        else
            end = middle;
    }
    for (; r < l->record_count && records[r].offset / BYTES_PER_TASK == item; r++) {
        const dp_tree tree = dp_tree_of(l->records[r]);
        dp_tree_expand(&tree, (dapple_format)records[r].format, l->set->states + records[r].offset);
    }
    return DAPPLE_OK;
}

static dapple_status fill(layout *l, dapple_error *error) {
    const dp_pending_set *pending = l->pending;
    for (uint32_t r = 0, offset = 0; r < l->record_count; r++) {
        const dp_stored_tree *stored = l->records[r];
        l->set->records[r] = (dapple_record){offset, stored->level, stored->format};
        offset += (uint32_t)dapple_record_bytes(stored->level, stored->format);
    }
    dp_workers_aim(pending->workers, 0.99f);
    DP_TRY(dp_parallel_for(pending->workers, (size_t)(l->state_bytes / BYTES_PER_TASK + 1), write_states, l,
                           error));
    dp_workers_aim(pending->workers, 1);
    /* At least one item, so that the progress of an empty set ends too. */
    const uint32_t triangles = pending->first_triangle[pending->mesh_count];
    DP_TRY(triangles
               ? dp_parallel_ranges(pending->workers, triangles, TRIANGLES_PER_TASK, write_indices, l, error)
               : dp_parallel_for(pending->workers, 1, write_states, l, error));
    return dp_set_finish(l->set, error);
}

dapple_status dp_layout_assemble(const dp_pending_set *pending, bool byte_indices, dapple_set **set,
                                 dapple_error *error) {
    layout l;
    DP_TRY(lay_out(&l, pending, byte_indices, error));
    const dapple_set sizes = {.state_bytes = (size_t)l.state_bytes,
                              .record_count = l.record_count,
                              .meshes = l.meshes,
                              .mesh_count = pending->mesh_count};
    dapple_status status = dp_set_allocate(&sizes, &pending->workers->host, &l.set, error);
    if (status == DAPPLE_OK) {
        status = fill(&l, error);
        if (status == DAPPLE_OK)
            *set = &l.set->view;
        else
            dapple_set_destroy(&l.set->view);
    }
    free_layout(&l);
    return status;
}
