#include "core/plan/layout.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/keys.h"
#include "base/memory.h"
#include "core/micromap/set.h"
#include "core/plan/distinct.h"

enum {
    TRIANGLES_PER_TASK = 1 << 16,
    RECORDS_PER_TASK = 1 << 13,
    BYTES_PER_TASK = 1 << 19,
    /* In place of a number: the group needs a record, and has been listed for one. */
    WAITING = INT32_MAX,
    LISTED = WAITING - 1
};

typedef struct layout {
    const dp_pending_set *pending;
    int32_t *numbers; /* per group: its record, or ~state */
    /* The groups that need a record, which are few in a dense mesh, with their trees and records. */
    uint32_t *starts; /* of each task's */
    uint32_t *groups, *records_of;
    dp_stored_tree **trees;
    uint32_t *firsts; /* per record: a place in that list */
    dapple_record *records;
    uint32_t record_count;
    uint64_t state_bytes;
    dapple_mesh_map *meshes;
    dp_set *set;
} layout;

/* Gives each group in one state its special index, and counts the others. */
static void find_special(void *context, uint32_t first, uint32_t end) {
    const layout *l = context;
    dp_stored_tree *const *trees = l->pending->trees;
    int32_t *numbers = l->numbers;
    uint32_t count = 0;
    for (uint32_t group = first; group < end; group++) {
        numbers[group] = trees[group]->count ? WAITING : ~(int32_t)trees[group]->top;
        count += numbers[group] == WAITING;
    }
    l->starts[first / TRIANGLES_PER_TASK] = count;
}

/* Returns the next place in the list. */
static inline uint32_t list_if_waiting(const layout *l, uint32_t group, uint32_t place) {
    if (l->numbers[group] != WAITING)
        return place;
    l->numbers[group] = LISTED;
    l->groups[place] = group;
    l->trees[place] = l->pending->trees[group];
    return place + 1;
}

static void list_range(void *context, uint32_t first, uint32_t end) {
    const layout l = *(const layout *)context;
    for (uint32_t group = first, place = l.starts[first / TRIANGLES_PER_TASK]; group < end; group++)
        place = list_if_waiting(&l, group, place);
}

/* Lists the waiting groups in order of first use, and returns how many there are. That is the groups' own
 * order, unless some meshes have lost their micromaps. */
static uint32_t list_groups(layout *l, uint32_t waiting) {
    const dp_pending_set *pending = l->pending;
    bool all_kept = true;
    for (uint32_t m = 0; m < pending->mesh_count; m++)
        all_kept &= pending->meshes[m].index_size > 0;
    if (all_kept) {
        dp_parallel_pass(pending->workers, pending->group_count, TRIANGLES_PER_TASK, list_range, l);
        return waiting;
    }
    uint32_t count = 0;
    for (uint32_t m = 0; m < pending->mesh_count; m++)
        for (uint32_t t = 0; pending->meshes[m].index_size && t < pending->meshes[m].triangle_count; t++)
            count = list_if_waiting(l, pending->group_of[pending->first_triangle[m] + t], count);
    return count;
}

static void hand_out_records(void *context, uint32_t first, uint32_t end) {
    const layout *l = context;
    for (uint32_t i = first; i < end; i++) {
        const uint32_t record = l->records_of[i];
        l->numbers[l->groups[i]] = (int32_t)record;
        if (l->firsts[record] == i)
            l->records[record] = (dapple_record){0, l->trees[i]->level, l->trees[i]->format};
    }
}

static dapple_status number_records(layout *l, dapple_error *error) {
    dp_workers *workers = l->pending->workers;
    const uint32_t groups = l->pending->group_count;
    dp_parallel_pass(workers, groups, TRIANGLES_PER_TASK, find_special, l);
    const uint32_t waiting =
        dp_counts_to_starts(l->starts, (groups + TRIANGLES_PER_TASK - 1) / TRIANGLES_PER_TASK);
    l->groups = dp_alloc_shared(workers, waiting, 4 * sizeof *l->groups);
    l->trees = dp_alloc_shared(workers, waiting, sizeof(dp_stored_tree *));
    l->records = dp_alloc(&workers->host, waiting, sizeof *l->records);
    if (!l->groups || !l->trees || !l->records)
        return DP_OUT_OF_MEMORY(error);
    l->records_of = l->groups + waiting;
    l->firsts = l->records_of + waiting;
    const uint32_t count = list_groups(l, waiting);
    l->record_count =
        dp_number_trees(workers, l->trees, count, l->records_of, l->firsts, l->firsts + waiting);
    dp_parallel_pass(workers, count, RECORDS_PER_TASK, hand_out_records, l);
    for (dapple_record *record = l->records; record < l->records + l->record_count; record++) {
        record->offset = (uint32_t)l->state_bytes;
        l->state_bytes += dapple_record_bytes(record->level, record->format);
    }
    return DAPPLE_OK;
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
        if (t % 1024 == 0 && highest >= 0 &&
            dp_index_size((uint32_t)highest + 1 - lowest, byte_indices) == sizeof(uint32_t))
            return;
    }
    const uint32_t end = (uint32_t)(highest + 1);
    mesh->index_size = dp_index_size(end ? end - lowest : 0, byte_indices);
    mesh->base_record = mesh->index_size < dp_index_size(end, byte_indices) ? lowest : 0;
}

static void free_layout(layout *l) {
    const dapple_host *host = &l->pending->workers->host;
    dp_free(host, l->numbers);
    dp_free(host, l->starts);
    dp_free(host, l->groups);
    dp_free(host, l->trees);
    dp_free(host, l->records);
    dp_free(host, l->meshes);
}

/* Free the layout whether this succeeds or not. */
static dapple_status lay_out(layout *l, const dp_pending_set *pending, bool byte_indices,
                             dapple_error *error) {
    const dapple_host *host = &pending->workers->host;
    *l = (layout){.pending = pending,
                  .numbers = dp_alloc_shared(pending->workers, pending->group_count, sizeof *l->numbers),
                  .starts = dp_alloc(host, pending->group_count / TRIANGLES_PER_TASK + 1, sizeof *l->starts),
                  .meshes = dp_alloc(host, pending->mesh_count, sizeof *l->meshes)};
    if (!l->numbers || !l->starts || !l->meshes)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(number_records(l, error));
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
    const dapple_status status = lay_out(&l, pending, byte_indices, error);
    if (status == DAPPLE_OK)
        *bytes = l.state_bytes + dapple_set_bytes(&(dapple_set){.record_count = l.record_count,
                                                                .meshes = l.meshes,
                                                                .mesh_count = pending->mesh_count});
    free_layout(&l);
    return status;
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
    const dapple_record *records = l->records;
    uint32_t r = 0;
    for (uint32_t end = l->record_count; r < end;) {
        const uint32_t middle = r + (end - r) / 2;
        if (records[middle].offset / BYTES_PER_TASK < item)
            r = middle + 1;
        else
            end = middle;
    }
    for (; r < l->record_count && records[r].offset / BYTES_PER_TASK == item; r++) {
        const dp_tree tree = dp_tree_of(l->trees[l->firsts[r]]);
        l->set->records[r] = records[r];
        dp_tree_expand(&tree, (dapple_format)records[r].format, l->set->states + records[r].offset);
    }
    return DAPPLE_OK;
}

static dapple_status fill(layout *l, dapple_error *error) {
    const dp_pending_set *pending = l->pending;
    const size_t state_bytes = (size_t)l->state_bytes;
    dp_touch_memory(pending->workers, l->set->states, state_bytes);
    dp_touch_memory(pending->workers, l->set->indices,
                    (size_t)dapple_set_bytes(&l->set->view) - state_bytes -
                        l->record_count * sizeof *l->records);
    dp_workers_progress_to(pending->workers, 0.99f);
    DP_TRY(dp_parallel_for(pending->workers, state_bytes / BYTES_PER_TASK + 1, write_states, l, error));
    dp_workers_progress_to(pending->workers, 1);
    /* At least one item, so that the progress of an empty set ends too. */
    const uint32_t triangles = pending->first_triangle[pending->mesh_count];
    DP_TRY(triangles
               ? dp_parallel_ranges(pending->workers, triangles, TRIANGLES_PER_TASK, write_indices, l, error)
               : dp_parallel_for(pending->workers, 1, write_states, l, error));
    return dp_set_finish_on(pending->workers, l->set, error);
}

dapple_status dp_layout_assemble(const dp_pending_set *pending, bool byte_indices, dapple_set **set,
                                 dapple_error *error) {
    layout l;
    dapple_status status = lay_out(&l, pending, byte_indices, error);
    const dapple_set sizes = {.state_bytes = (size_t)l.state_bytes,
                              .record_count = l.record_count,
                              .meshes = l.meshes,
                              .mesh_count = pending->mesh_count};
    if (status == DAPPLE_OK)
        status = dp_set_allocate(&sizes, &pending->workers->host, &l.set, error);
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
