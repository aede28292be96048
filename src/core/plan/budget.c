#include "core/plan/budget.h"

#include "base/error.h"
#include "base/memory.h"
#include "core/plan/drop.h"
#include "core/plan/layout.h"
#include "core/plan/merge.h"

enum {
    GUESSES = 6,
    HALVINGS = 34
};

typedef struct planner {
    const dapple_target *target;
    uint64_t most_records;
    dp_pending_records records;
    dp_steps steps;
    /* Per record: its tree at the level last chosen, so that another choice redoes only what changed. */
    dp_stored_tree **lowered;
    uint8_t *lowered_levels;
} planner;

static dapple_status lower_records(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                   dapple_error *error) {
    const planner *p = context;
    for (uint32_t i = first; i < end; i++) {
        const dp_pending_record *record = &p->records.all[i];
        if (record->parent != i || (p->lowered[i] && p->lowered_levels[i] == record->level))
            continue;
        const dp_tree tree = dp_tree_of(record->stored);
        p->lowered_levels[i] = record->level;
        p->lowered[i] = record->pinned || !tree.count
                            ? record->stored
                            : dp_store_lowered(p->records.pending->store, worker, &tree, record->level,
                                               (dapple_format)record->stored->format, NULL);
        if (!p->lowered[i])
            return DP_OUT_OF_MEMORY(error);
    }
    return DAPPLE_OK;
}

/* Gives the pending set the trees of the levels last chosen. */
static dapple_status apply_levels(planner *p, uint64_t *bytes, dapple_error *error) {
    dp_pending_set *pending = p->records.pending;
    DP_TRY(dp_parallel_ranges(pending->workers, p->records.count, 256, lower_records, p, error));
    for (uint32_t group = 0; group < pending->group_count; group++)
        pending->trees[group] = p->lowered[dp_record_root(&p->records, p->records.of_group[group])];
    DP_TRY(dp_drop_records(pending, p->most_records, error));
    return dp_layout_measure(pending, p->target->byte_indices, bytes, error);
}

/* Lowered records may turn out equal, and indices of another width, so the true size is found by trying.
 * `goal` is for the records alone, and `most` for everything. */
static dapple_status fill_budget(planner *p, dp_goal goal, uint64_t most, dapple_error *error) {
    const double room = (double)goal.bytes;
    uint64_t fits = 0, too_much = UINT64_MAX, bytes;
    for (int tries = 0; tries < GUESSES || (fits == 0 && too_much > 1 && tries < GUESSES + HALVINGS);
         tries++) {
        const dp_choice choice = dp_choose(&p->steps, &goal);
        DP_TRY(apply_levels(p, &bytes, error));
        const double spare = (double)most - (double)bytes;
        const bool goal_met =
            choice.yield == 0 || choice.yield < goal.least_yield || choice.unknown <= goal.unknown;
        if (spare >= 0 &&
            (goal_met || spare <= room / 128 || spare == (double)goal.bytes - (double)choice.bytes))
            return DAPPLE_OK;
        *(spare >= 0 ? &fits : &too_much) = goal.bytes;
        const double stretch = DP_MIN((double)choice.bytes / DP_MAX(room - spare, 1), 4);
        const double guess = (double)choice.bytes + spare * DP_MAX(stretch, 1) - room / 512;
        const bool bracketed = guess > (double)fits && guess < (double)too_much && tries < GUESSES;
        if (!bracketed && too_much == UINT64_MAX)
            return DAPPLE_OK;
        goal.bytes = bracketed ? (uint64_t)guess : fits + (too_much - fits) / 2;
    }
    goal.bytes = fits;
    dp_choose(&p->steps, &goal);
    return apply_levels(p, &bytes, error);
}

/* The stretch goal counts only if the first falls short of it, and it can be reached. */
static dp_goal pick_goal(const planner *p, const dp_aims *aims, uint64_t index_bytes) {
    dp_goal goal = aims->goal;
    goal.bytes -= index_bytes;
    const bool stretches = aims->stretch.bytes &&
                           dp_choose(&p->steps, &goal).unknown > aims->stretch.unknown &&
                           dp_choose(&p->steps, &aims->stretch).unknown <= aims->stretch.unknown;
    return stretches ? (dp_goal){0, goal.bytes, aims->stretch.unknown} : goal;
}

static dapple_status choose_trees(planner *p, const dp_aims *aims, uint32_t index_size, dapple_error *error) {
    dp_pending_set *pending = p->records.pending;
    const dapple_host *host = &pending->workers->host;
    p->lowered = dp_alloc_zero(host, p->records.count, sizeof(dp_stored_tree *));
    p->lowered_levels = dp_alloc(host, p->records.count, sizeof *p->lowered_levels);
    if (!p->lowered || !p->lowered_levels)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(dp_steps_list(&p->steps, &p->records, error));
    if (p->target->max_bytes != DAPPLE_NO_BUDGET)
        DP_TRY(dp_drop_meshes(&p->steps, &aims->goal, index_size, error));
    dp_goal goal = pick_goal(p, aims, dp_index_bytes(pending, index_size));
    /* Weights are summed in floats. */
    goal.unknown *= 1 - 1e-5;
    if (p->target->merge)
        DP_TRY(dp_merge(&p->steps, &goal, p->most_records, error));
    return fill_budget(p, goal, aims->goal.bytes, error);
}

dapple_status dp_choose_trees(dp_pending_set *pending, const dapple_target *target, const dp_aims *aims,
                              uint32_t index_size, uint64_t most_records, dapple_error *error) {
    planner p = {.target = target, .most_records = most_records};
    dapple_status status = dp_records_create(&p.records, pending, error);
    if (status == DAPPLE_OK)
        status = choose_trees(&p, aims, index_size, error);
    dp_free(&pending->workers->host, p.lowered);
    dp_free(&pending->workers->host, p.lowered_levels);
    dp_steps_destroy(&p.steps);
    dp_records_destroy(&p.records);
    return status;
}
