#include "core/plan/layout.h"

#include "base/atomic.h"
#include "base/bits.h"
#include "base/error.h"
#include "base/keys.h"
#include "base/memory.h"
#include "core/micromap/set.h"

#include <string.h>

enum {
    TRIANGLES_PER_TASK = 1 << 16,
    RECORDS_PER_TASK = 1 << 13,
    BYTES_PER_TASK = 1 << 19,
    PREFETCHED = 16,
    WAITING = INT32_MAX /* in place of a number */
};

typedef struct waiting_group {
    dp_stored_tree *stored;
    uint32_t group;
} waiting_group;

typedef struct waiting_run {
    uint32_t first, end;
} waiting_run;

typedef struct layout {
    const dp_pending_set *pending;
    int32_t *numbers;       /* per group: its record, or ~state */
    dp_stored_tree **trees; /* per record */
    dapple_record *records;
    uint32_t record_count;
    uint64_t state_bytes;
    /* The groups that need a record, which are few in a dense mesh. Each task lists its own in a run. */
    waiting_group *waiting;
    waiting_run *runs;
    uint64_t waiting_count;
    dapple_mesh_map *meshes;
    dp_set *set;
} layout;

/* Gives each group in one state its special index, and lists the others. */
static dapple_status find_special(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                  dapple_error *error) {
    (void)worker, (void)error;
    layout *l = context;
    dp_stored_tree *const *trees = l->pending->trees;
    int32_t *numbers = l->numbers;
    uint32_t count = 0;
    for (uint32_t group = first; group < end; group++) {
        numbers[group] = trees[group]->count ? WAITING : ~(int32_t)trees[group]->top;
        count += numbers[group] == WAITING;
    }
    const uint32_t run_end = (uint32_t)dp_atomic_add(&l->waiting_count, count);
    l->runs[first / TRIANGLES_PER_TASK] = (waiting_run){run_end - count, run_end};
    for (uint32_t group = first, next = run_end - count; next < run_end; group++) {
        l->waiting[next] = (waiting_group){trees[group], group};
        next += numbers[group] == WAITING;
    }
    return DAPPLE_OK;
}

static inline void number_group(layout *l, dp_stored_tree *stored, uint32_t group) {
    if (!stored->mark) {
        l->records[l->record_count] =
            (dapple_record){(uint32_t)l->state_bytes, stored->level, stored->format};
        l->trees[l->record_count++] = stored;
        stored->mark = l->record_count;
        l->state_bytes += dapple_record_bytes(stored->level, stored->format);
    }
    l->numbers[group] = (int32_t)stored->mark - 1;
}

static void number_records(layout *l) {
    const dp_pending_set *pending = l->pending;
    bool all_kept = true;
    for (uint32_t m = 0; m < pending->mesh_count; m++)
        all_kept &= pending->meshes[m].index_size > 0;
    /* Groups are in order of first use, unless some meshes have lost theirs. */
    for (uint32_t task = 0; all_kept && task * TRIANGLES_PER_TASK < pending->group_count; task++)
        for (uint32_t i = l->runs[task].first, end = l->runs[task].end; i < end; i++) {
            const waiting_group *ahead = &l->waiting[DP_MIN(i + PREFETCHED, end - 1)];
            DP_PREFETCH(ahead->stored);
            DP_PREFETCH(&l->numbers[ahead->group]);
            number_group(l, l->waiting[i].stored, l->waiting[i].group);
        }
    for (uint32_t m = 0; !all_kept && m < pending->mesh_count; m++)
        for (uint32_t t = 0; pending->meshes[m].index_size && t < pending->meshes[m].triangle_count; t++) {
            const uint32_t group = pending->group_of[pending->first_triangle[m] + t];
            if (l->numbers[group] == WAITING)
                number_group(l, pending->trees[group], group);
        }
}

static dapple_status clear_marks(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    (void)worker, (void)error;
    const layout *l = context;
    for (uint32_t r = first; r < end; r++)
        l->trees[r]->mark = 0;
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
    dp_free(host, l->waiting);
    dp_free(host, l->runs);
    dp_free(host, l->trees);
    dp_free(host, l->records);
    dp_free(host, l->meshes);
}

/* Free the layout whether this succeeds or not. */
static dapple_status lay_out(layout *l, const dp_pending_set *pending, bool byte_indices,
                             dapple_error *error) {
    const dapple_host *host = &pending->workers->host;
    *l = (layout){.pending = pending,
                  .numbers = dp_alloc(host, pending->group_count, sizeof *l->numbers),
                  .waiting = dp_alloc(host, pending->group_count, sizeof *l->waiting),
                  .runs = dp_alloc(host, pending->group_count / TRIANGLES_PER_TASK + 1, sizeof *l->runs),
                  .trees = dp_alloc(host, pending->group_count, sizeof(dp_stored_tree *)),
                  .records = dp_alloc(host, pending->group_count, sizeof *l->records),
                  .meshes = dp_alloc(host, pending->mesh_count, sizeof *l->meshes)};
    if (!l->numbers || !l->waiting || !l->runs || !l->trees || !l->records || !l->meshes)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(dp_parallel_ranges(pending->workers, pending->group_count, TRIANGLES_PER_TASK, find_special, l,
                              error));
    number_records(l);
    DP_TRY(dp_parallel_ranges(pending->workers, l->record_count, RECORDS_PER_TASK, clear_marks, l, error));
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
        const dp_tree tree = dp_tree_of(l->trees[r]);
        dp_tree_expand(&tree, (dapple_format)records[r].format, l->set->states + records[r].offset);
    }
    return DAPPLE_OK;
}

static dapple_status fill(layout *l, dapple_error *error) {
    const dp_pending_set *pending = l->pending;
    memcpy(l->set->records, l->records, l->record_count * sizeof *l->records);
    dp_workers_progress_to(pending->workers, 0.99f);
    DP_TRY(dp_parallel_for(pending->workers, (size_t)(l->state_bytes / BYTES_PER_TASK + 1), write_states, l,
                           error));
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
