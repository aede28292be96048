#include "core/plan/plan.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "core/plan/budget.h"
#include "core/plan/drop.h"
#include "core/plan/layout.h"

#include <math.h>
#include <string.h>

static dp_weight unknown_weight(const dp_pending_set *pending) {
    double worth = pending->lost.worth, area = pending->lost.area;
    for (uint32_t group = 0; group < pending->group_count; group++) {
        const double unknown = dp_unknown_share(pending->trees[group]);
        worth += pending->weights[group].worth * unknown;
        area += pending->weights[group].area * unknown;
    }
    return (dp_weight){(float)worth, (float)DP_MIN(area, 1)};
}

/* Rounded up to three digits, so that the figure can be given back as an aim. */
static double percent_above(double share) {
    double scale = 1000;
    while (share * scale < 100)
        scale *= 10;
    return DP_MIN(floor(share * scale * (1 + 1e-4) + 1) / scale, 1) * 100;
}

static const char *name_of_limit(const dp_pending_set *pending, const dapple_target *target) {
    const bool counted = target->limits.max_records < pending->group_count;
    if (target->max_bytes == DAPPLE_NO_BUDGET)
        return counted ? "device's record count" : "limit of 4 GiB";
    return counted ? "budget and the device's record count" : "budget";
}

static dapple_status check_unknown(const dp_pending_set *pending, const dapple_target *target, double best,
                                   double most, dapple_error *error) {
    const double share = unknown_weight(pending).area;
    if (share <= most)
        return DAPPLE_OK;
    if (best <= most || (target->max_bytes != DAPPLE_NO_BUDGET && share > best * 1.001))
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "no bake within the %s leaves at most %.3g%% unknown: the best leaves %.3g%%; raise "
                       "one of the two",
                       name_of_limit(pending, target), 100 * most, percent_above(share));
    return DP_FAIL(
        error, DAPPLE_ERROR_LIMIT,
        "no bake leaves at most %.3g%% unknown: %.3g%% stays so at the finest levels allowed, as it is "
        "translucent, within the guard band, finer than those levels or not to be marked opaque; allow "
        "that much, or raise the levels",
        100 * most, percent_above(share));
}

/* A pending set whose trees and meshes may be changed apart from the original's. */
static dapple_status fork_set(const dp_pending_set *pending, dp_pending_set *fork, dapple_error *error) {
    const dapple_host *host = &pending->workers->host;
    *fork = *pending;
    fork->trees = dp_alloc(host, pending->group_count, sizeof(dp_stored_tree *));
    fork->meshes = dp_alloc(host, pending->mesh_count, sizeof *fork->meshes);
    fork->weights = dp_alloc(host, pending->group_count, sizeof *fork->weights);
    if (!fork->trees || !fork->meshes || !fork->weights)
        return DP_OUT_OF_MEMORY(error);
    memcpy(fork->trees, pending->trees, pending->group_count * sizeof(dp_stored_tree *));
    memcpy(fork->meshes, pending->meshes, pending->mesh_count * sizeof *fork->meshes);
    memcpy(fork->weights, pending->weights, pending->group_count * sizeof *fork->weights);
    return DAPPLE_OK;
}

/* With `adopt`, the original takes the fork's state. */
static void end_fork(dp_pending_set *pending, dp_pending_set *fork, bool adopt) {
    const dp_pending_set unused = adopt ? *pending : *fork;
    if (adopt)
        *pending = *fork;
    dp_free(&pending->workers->host, unused.trees);
    dp_free(&pending->workers->host, unused.meshes);
    dp_free(&pending->workers->host, unused.weights);
}

/* Pins hold only if they fit with every other group at level 0. */
static dapple_status check_pins(dp_pending_set *pending, const dapple_target *target, uint64_t most_bytes,
                                dapple_error *error) {
    dp_pending_set fork;
    uint64_t bytes = 0;
    dapple_status status = fork_set(pending, &fork, error);
    for (uint32_t group = 0; status == DAPPLE_OK && group < pending->group_count; group++)
        if (!pending->pinned[group])
            fork.trees[group] = dp_store_uniform(pending->store, DAPPLE_UNKNOWN_OPAQUE);
    if (status == DAPPLE_OK)
        status = dp_drop_records(&fork, target->limits.max_records, error);
    if (status == DAPPLE_OK)
        status = dp_layout_measure(&fork, target->byte_indices, &bytes, error);
    end_fork(pending, &fork, false);
    if (bytes > most_bytes)
        memset(pending->pinned, false, pending->group_count);
    return status;
}

/* Where indices take much of a budget, it may pay to merge down to as few records as a byte can select. */
static dapple_status try_both_index_sizes(dp_pending_set *pending, const dapple_target *target,
                                          const dp_aims *aims, dapple_error *error) {
    dp_pending_set narrow;
    dapple_status status = fork_set(pending, &narrow, error);
    if (status == DAPPLE_OK)
        status = dp_choose_trees(&narrow, target, aims, 1, DP_MOST_BYTE_INDEXED, error);
    if (status == DAPPLE_OK)
        status = dp_choose_trees(pending, target, aims, 2, target->limits.max_records, error);
    end_fork(pending, &narrow,
             status == DAPPLE_OK && unknown_weight(&narrow).worth < unknown_weight(pending).worth);
    return status;
}

static dapple_status choose_trees(dp_pending_set *pending, const dapple_target *target, const dp_aims *aims,
                                  dapple_error *error) {
    const uint64_t most_records = target->limits.max_records;
    const bool budgeted = target->max_bytes != DAPPLE_NO_BUDGET;
    if (!dp_pending_has_groups(pending, false) && pending->group_count)
        return dp_drop_records(pending, most_records, error);
    if (target->byte_indices && DP_MIN(most_records, pending->group_count) <= DP_MOST_BYTE_INDEXED)
        return dp_choose_trees(pending, target, aims, 1, most_records, error);
    if (target->byte_indices && budgeted && dp_index_bytes(pending, 1) > aims->goal.bytes / 8)
        return try_both_index_sizes(pending, target, aims, error);
    return dp_choose_trees(pending, target, aims, 2, most_records, error);
}

/* Pins that fit by themselves may still pass the budget: other meshes that share their records can need
 * wider indices, and change which records a device's count keeps. They give way then too. */
static dapple_status keep_to_budget(dp_pending_set *pending, const dapple_target *target, const dp_aims *aims,
                                    dapple_error *error) {
    if (target->max_bytes == DAPPLE_NO_BUDGET || !dp_pending_has_groups(pending, true))
        return choose_trees(pending, target, aims, error);
    DP_TRY(check_pins(pending, target, aims->goal.bytes, error));
    if (!dp_pending_has_groups(pending, true) || !dp_pending_has_groups(pending, false))
        return choose_trees(pending, target, aims, error);
    dp_pending_set fork;
    uint64_t bytes = 0;
    dapple_status status = fork_set(pending, &fork, error);
    if (status == DAPPLE_OK)
        status = choose_trees(&fork, target, aims, error);
    if (status == DAPPLE_OK)
        status = dp_layout_measure(&fork, target->byte_indices, &bytes, error);
    end_fork(pending, &fork, status == DAPPLE_OK && bytes <= aims->goal.bytes);
    if (status != DAPPLE_OK || bytes <= aims->goal.bytes)
        return status;
    memset(pending->pinned, false, pending->group_count);
    return choose_trees(pending, target, aims, error);
}

/* A merge cannot be undone, and may put an aim that is near the best out of reach. */
static dapple_status merge_if_aim_holds(dp_pending_set *pending, const dapple_target *target,
                                        const dp_aims *aims, dapple_error *error) {
    dp_pending_set merged;
    dapple_target apart = *target;
    apart.merge = false;
    dapple_status status = fork_set(pending, &merged, error);
    if (status == DAPPLE_OK)
        status = keep_to_budget(&merged, target, aims, error);
    const double share = status == DAPPLE_OK ? unknown_weight(&merged).area : 0;
    if (status == DAPPLE_OK && share > aims->goal.unknown)
        status = keep_to_budget(pending, &apart, aims, error);
    end_fork(pending, &merged,
             status == DAPPLE_OK && (share <= aims->goal.unknown || share < unknown_weight(pending).area));
    return status;
}

static dapple_status meet_aim(dp_pending_set *pending, const dapple_target *target, const dp_aims *aims,
                              dapple_error *error) {
    const double best = unknown_weight(pending).area, most = aims->goal.unknown;
    if (best <= most && target->merge)
        DP_TRY(merge_if_aim_holds(pending, target, aims, error));
    else if (best <= most || target->max_bytes != DAPPLE_NO_BUDGET)
        DP_TRY(keep_to_budget(pending, target, aims, error));
    return check_unknown(pending, target, best, most, error);
}

dapple_status dp_plan(dp_pending_set *pending, const dapple_target *target, const dp_aims *aims,
                      dapple_set **set, dapple_error *error) {
    const bool choices = dp_pending_has_groups(pending, false) || target->max_bytes != DAPPLE_NO_BUDGET ||
                         target->limits.max_records < pending->group_count;
    if ((choices || aims->strict) && !pending->weights)
        DP_TRY(dp_pending_weigh(pending, error));
    if (aims->strict)
        DP_TRY(meet_aim(pending, target, aims, error));
    else if (choices)
        DP_TRY(keep_to_budget(pending, target, aims, error));
    return dp_layout_assemble(pending, target->byte_indices, set, error);
}
