/* A finished set becomes a pending set again: each record is a group, and so is each special index. */
#include <dapple/fit.h>

#include "base/error.h"
#include "base/memory.h"
#include "core/micromap/set.h"
#include "core/plan/layout.h"
#include "core/plan/plan.h"

#include <dapple/check.h>

enum {
    SPECIALS = 4
};

typedef struct importer {
    const dapple_set *set;
    const dapple_target *target;
    dp_pending_set pending;
    uint32_t *sources; /* per group: a special index's state, or SPECIALS + a record's number */
} importer;

/* Numbers the groups by first use, which leaves out records that no triangle has. */
static uint32_t find_groups(importer *in, uint32_t *group_of_source) {
    uint32_t count = 0, *group_of = in->pending.group_of;
    for (uint32_t m = 0; m < in->set->mesh_count; m++) {
        const dapple_mesh_map *mesh = &in->set->meshes[m];
        for (uint32_t t = 0; t < mesh->triangle_count; t++) {
            const int64_t record = dapple_triangle_record(mesh, t);
            const uint32_t source = (uint32_t)(record < 0 ? ~record : SPECIALS + record);
            if (!group_of_source[source]) {
                in->sources[count++] = source;
                group_of_source[source] = count;
            }
            *group_of++ = group_of_source[source] - 1;
        }
    }
    return count;
}

static dp_stored_tree *import_record(const importer *in, dapple_record record, uint32_t worker) {
    const dapple_format format = (dapple_format)record.format;
    const dp_scratch *scratch = dp_store_scratch(in->pending.store, worker, record.level);
    if (!scratch)
        return NULL;
    const dp_tree tree =
        dp_tree_from_states(in->set->states + record.offset, record.level, format, scratch->words[0]);
    const uint32_t level = dp_target_level(in->target, format);
    return level < record.level ? dp_store_lowered(in->pending.store, worker, &tree, level, format, NULL)
                                : dp_store_add(in->pending.store, worker, &tree, format, NULL);
}

static dapple_status import_groups(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                   dapple_error *error) {
    const importer *in = context;
    for (uint32_t group = first; group < end; group++) {
        const uint32_t source = in->sources[group];
        in->pending.pinned[group] = true;
        in->pending.trees[group] = source < SPECIALS
                                       ? dp_store_uniform(in->pending.store, source)
                                       : import_record(in, in->set->records[source - SPECIALS], worker);
        if (!in->pending.trees[group])
            return DP_OUT_OF_MEMORY(error);
    }
    return DAPPLE_OK;
}

static dapple_status import_meshes(importer *in, const dapple_worth *worth, dapple_error *error) {
    for (uint32_t m = 0; m < in->set->mesh_count; m++) {
        const dapple_mesh_map *mesh = &in->set->meshes[m];
        in->pending.meshes[m] = (dapple_mesh_map){.index_size = mesh->index_size,
                                                  .triangle_count = mesh->triangle_count,
                                                  .fingerprint = mesh->fingerprint};
        if (worth)
            in->pending.worth[m] = worth[m];
    }
    return dp_pending_add_triangles(&in->pending, error);
}

static dapple_status fit(importer *in, const dapple_worth *worth, dapple_set **fitted, dapple_error *error) {
    const dapple_set *set = in->set;
    dp_workers *workers = in->pending.workers;
    DP_TRY(import_meshes(in, worth, error));
    const size_t most = (size_t)SPECIALS + set->record_count;
    in->sources = dp_alloc_zero(&workers->host, most, 2 * sizeof *in->sources);
    if (!in->sources)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(dp_pending_add_groups(&in->pending, find_groups(in, in->sources + most), error));

    const uint32_t grain = (uint32_t)(most * (1u << 16) / (set->state_bytes + 64 * most) + 1);
    dp_workers_progress_to(workers, 0.6f);
    DP_TRY(dp_parallel_ranges(workers, in->pending.group_count, grain, import_groups, in, error));

    /* Records that overlapped in the source lie apart here, which may take more than offsets can reach. */
    dapple_target target = *in->target;
    uint64_t bytes = 0;
    for (uint32_t group = 0; group < in->pending.group_count; group++)
        bytes += dp_level_bytes(in->pending.trees[group]->level, in->pending.trees[group]->format);
    const dp_aims aims = {.goal = {0, DP_MIN(target.max_bytes, DP_MAX_STATE_BYTES), -1}};
    if (bytes > DP_MAX_STATE_BYTES)
        target.max_bytes = aims.goal.bytes;
    DP_TRY(dp_plan(&in->pending, &target, &aims, NULL, error));
    return dp_layout_assemble(&in->pending, target.byte_indices, fitted, error);
}

dapple_status dapple_fit(const dapple_set *set, const dapple_target *target, const dapple_worth *worth,
                         const dapple_host *host, dapple_set **fitted, dapple_error *error) {
    if (!set || !target || !fitted)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_fit needs `set`, `target` and `fitted`");
    *fitted = NULL;
    DP_TRY(dapple_check_target(target, error));
    DP_TRY(dapple_check_set(set, error));
    DP_TRY(dapple_check_worth(set, worth, error));
    dp_workers workers;
    dp_workers_init(&workers, host);
    importer in = {.set = set, .target = target};
    dapple_status status = dp_pending_begin(&in.pending, &workers, set->mesh_count, error);
    if (status == DAPPLE_OK)
        status = fit(&in, worth, fitted, error);
    dp_free(host, in.sources);
    dp_pending_destroy(&in.pending);
    dp_workers_destroy(&workers);
    return status;
}
