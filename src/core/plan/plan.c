#include "core/plan/plan.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "core/plan/drop.h"
#include "core/plan/layout.h"
#include "core/plan/weights.h"

#include <math.h>
#include <string.h>

static dp_weight_sum unknown_weight(const dp_pending_set *pending) {
    dp_weight_sum sum = {pending->lost.worth, pending->lost.area};
    for (uint32_t group = 0; group < pending->group_count; group++) {
        const double unknown = dp_unknown_share(pending->trees[group]);
        dp_add_weight(&sum, pending->weights[group].worth * unknown, pending->weights[group].area * unknown);
    }
    return sum;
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

static dapple_status check_aim(const dp_pending_set *classified, const dp_plan_result *result,
                               const dapple_target *target, double aim, dapple_error *error) {
    const double share = result->given_up ? result->least_unknown : DP_MIN(result->unknown.area, 1);
    const char *about = result->given_up ? "about " : "";
    if (!result->given_up && share <= aim)
        return DAPPLE_OK;
    const double finest = unknown_weight(classified).area;
    if (result->given_up ? result->too_large : finest <= aim || share > finest * 1.001)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "no bake within the %s leaves at most %.3g%% unknown: the best leaves %s%.3g%%; raise "
                       "one of the two",
                       name_of_limit(&result->set, target), 100 * aim, about, percent_above(share));
    return DP_FAIL(
        error, DAPPLE_ERROR_LIMIT,
        "no bake leaves at most %.3g%% unknown: %s%.3g%% stays so at the finest levels allowed, as it is "
        "translucent, within the guard band, finer than those levels or not to be marked opaque; allow "
        "that much, or raise the levels",
        100 * aim, about, percent_above(share));
}

static void free_result(const dp_pending_set *pending, dp_plan_result *result) {
    dp_free(&pending->workers->host, result->set.trees);
    dp_free(&pending->workers->host, result->set.meshes);
    dp_free(&pending->workers->host, result->set.weights);
    *result = (dp_plan_result){0};
}

/* Makes `result` a copy whose trees and meshes may be changed, in place of what it held. */
static dapple_status start_result(const dp_pending_set *pending, dp_plan_result *result,
                                  dapple_error *error) {
    const dapple_host *host = &pending->workers->host;
    dp_pending_set *copy = &result->set;
    free_result(pending, result);
    *copy = *pending;
    copy->trees = dp_alloc(host, pending->group_count, sizeof(dp_stored_tree *));
    copy->meshes = dp_alloc(host, pending->mesh_count, sizeof *copy->meshes);
    copy->weights = dp_alloc(host, pending->group_count, sizeof *copy->weights);
    if (!copy->trees || !copy->meshes || !copy->weights)
        return DP_OUT_OF_MEMORY(error);
    memcpy(copy->trees, pending->trees, pending->group_count * sizeof(dp_stored_tree *));
    memcpy(copy->meshes, pending->meshes, pending->mesh_count * sizeof *copy->meshes);
    memcpy(copy->weights, pending->weights, pending->group_count * sizeof *copy->weights);
    return DAPPLE_OK;
}

/* The set that has the pinned trees as they are, and no other record. */
static dapple_status keep_pinned(const dp_pending_set *pending, const dapple_target *target,
                                 dp_plan_result *result, dapple_error *error) {
    DP_TRY(start_result(pending, result, error));
    for (uint32_t group = 0; group < pending->group_count; group++)
        if (!pending->pinned[group])
            result->set.trees[group] = dp_store_uniform(pending->store, DAPPLE_UNKNOWN_OPAQUE);
    result->unknown = unknown_weight(&result->set);
    DP_TRY(dp_drop_records(&result->set, target->limits.max_records, &result->unknown, error));
    return dp_layout_measure(&result->set, target->byte_indices, &result->bytes, error);
}

static dapple_status run_pass(const dp_pending_set *pending, const dp_plan_request *request,
                              dp_plan_result *result, dapple_error *error) {
    DP_TRY(start_result(pending, result, error));
    return dp_plan_pass(pending, request, result, error);
}

/* Replaces `result` if another pass leaves less unknown. */
static dapple_status try_pass(const dp_pending_set *pending, const dp_plan_request *request,
                              dp_plan_result *result, dapple_error *error) {
    dp_plan_result other = {0};
    const dapple_status status = run_pass(pending, request, &other, error);
    if (status == DAPPLE_OK && !other.given_up && other.unknown.worth < result->unknown.worth) {
        free_result(pending, result);
        *result = other;
    } else {
        free_result(pending, &other);
    }
    return status;
}

typedef struct coarse_copy {
    dp_pending_set set;
    uint32_t level;
} coarse_copy;

static dapple_status lower_trees(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    const coarse_copy *copy = context;
    dp_stored_tree **trees = copy->set.trees;
    for (uint32_t g = first; g < end; g++) {
        const dp_tree tree = dp_tree_of(trees[g]);
        if (tree.level > copy->level && !copy->set.pinned[g])
            trees[g] =
                dp_store_lowered(copy->set.store, worker, &tree, copy->level, DAPPLE_FORMAT_4_STATE, NULL);
        if (!trees[g])
            return DP_OUT_OF_MEMORY(error);
    }
    return DAPPLE_OK;
}

/* A pass on trees that are lowered first, so that those which turn out equal are one record. */
static dapple_status try_coarse_trees(const dp_pending_set *pending, dp_plan_request request, uint32_t level,
                                      dp_plan_result *result, dapple_error *error) {
    coarse_copy copy = {*pending, level};
    dp_aims aims = *request.aims;
    request.aims = &aims;
    aims.source = NULL;
    copy.set.forecasts = NULL;
    copy.set.trees = dp_alloc(&pending->workers->host, pending->group_count, sizeof(dp_stored_tree *));
    if (!copy.set.trees)
        return DP_OUT_OF_MEMORY(error);
    memcpy(copy.set.trees, pending->trees, pending->group_count * sizeof(dp_stored_tree *));
    dapple_status status =
        dp_parallel_ranges(pending->workers, pending->group_count, 512, lower_trees, &copy, error);
    if (status == DAPPLE_OK)
        status = try_pass(&copy.set, &request, result, error);
    dp_free(&pending->workers->host, copy.set.trees);
    return status;
}

static dapple_status choose_trees(const dp_pending_set *pending, const dapple_target *target,
                                  const dp_aims *aims, dp_plan_result *result, dapple_error *error) {
    const bool budgeted = target->max_bytes != DAPPLE_NO_BUDGET;
    dp_plan_request request = {target, aims, 2, target->limits.max_records, false};
    if (target->byte_indices && DP_MIN(request.most_records, pending->group_count) <= DP_MOST_BYTE_INDEXED)
        request.index_size = 1;
    const bool indices_matter = dp_index_bytes(pending, 1) > aims->goal.bytes / 8;
    /* An aim is first sought alone, so that a budget that it fits in cannot change its bake. If it does not
     * fit, what remains is that budget's own bake, which may still reach the aim by leaving meshes out. */
    dp_aims as_budget = *aims;
    if (aims->strict && budgeted) {
        request.ignore_budget = true;
        if (dp_index_bytes(pending, request.index_size) <= aims->goal.bytes) {
            DP_TRY(run_pass(pending, &request, result, error));
            if (result->given_up ? !result->too_large || !indices_matter : result->bytes <= aims->goal.bytes)
                return DAPPLE_OK;
        }
        as_budget.strict = request.ignore_budget = false;
        request.aims = &as_budget;
    }
    DP_TRY(run_pass(pending, &request, result, error));
    const dp_plan_result first = *result;
    for (uint32_t level = 1; level <= DP_COARSE_LEVELS; level++)
        if (first.coarse_may_win[level])
            DP_TRY(try_coarse_trees(pending, request, level, result, error));
    if (!target->byte_indices || request.index_size == 1 || !indices_matter || result->given_up)
        return DAPPLE_OK;

    /* Where indices take much of a budget, it may pay to merge down to as few records as a byte can select.
     */
    request = (dp_plan_request){target, &as_budget, 1, DP_MOST_BYTE_INDEXED, false};
    return try_pass(pending, &request, result, error);
}

/* Pins hold if they fit with every other group at level 0. Even then the set may pass the budget, as other
 * meshes that share their records can need wider indices, and change which records a device's count keeps. */
static dapple_status keep_to_budget(dp_pending_set *pending, const dapple_target *target, const dp_aims *aims,
                                    dp_plan_result *result, dapple_error *error) {
    const uint64_t budget = target->max_bytes == DAPPLE_NO_BUDGET ? UINT64_MAX : aims->goal.bytes;
    if (dp_pending_has_groups(pending, true)) {
        DP_TRY(keep_pinned(pending, target, result, error));
        if (result->bytes <= budget && dp_pending_has_groups(pending, false))
            DP_TRY(choose_trees(pending, target, aims, result, error));
        if (result->bytes <= budget)
            return DAPPLE_OK;
        memset(pending->pinned, false, pending->group_count);
    }
    return choose_trees(pending, target, aims, result, error);
}

dapple_status dp_plan(dp_pending_set *pending, const dapple_target *target, const dp_aims *aims,
                      dapple_bake_notes *notes, dapple_error *error) {
    if (!dp_pending_has_groups(pending, false) && target->max_bytes == DAPPLE_NO_BUDGET &&
        target->limits.max_records >= pending->group_count && !aims->strict)
        return DAPPLE_OK;
    if (!pending->weights)
        DP_TRY(dp_weigh_groups(pending, error));
    dp_plan_result result = {0};
    dapple_status status = keep_to_budget(pending, target, aims, &result, error);
    if (status == DAPPLE_OK && aims->strict)
        status = check_aim(pending, &result, target, aims->goal.unknown, error);
    if (status == DAPPLE_OK) {
        memcpy(pending->trees, result.set.trees, pending->group_count * sizeof(dp_stored_tree *));
        memcpy(pending->meshes, result.set.meshes, pending->mesh_count * sizeof *pending->meshes);
    }
    if (status == DAPPLE_OK && notes) {
        notes->suggested_budget = result.suggested_budget;
        notes->suggested_unknown = (float)result.suggested_unknown;
    }
    free_result(pending, &result);
    return status;
}
