#include "core/bake/refine.h"

#include "base/error.h"
#include "core/bake/batches.h"
#include "core/bake/levels.h"

enum {
    MOST_ROUNDS = 6
};

/* Merging frees bytes, so the yield in the end is lower than the model's. How often groups came out equal at
 * their first level hints at how much lower. The cube, the floor of 0.15 and the 0.8 were fitted to the
 * benchmark's budget suite. */
static double find_headroom(const dapple_baker *baker) {
    double mixed = 0;
    for (uint32_t g = 0; baker->options.target.merge && g < baker->pending.group_count; g++)
        mixed += baker->pending.trees[g]->count > 0;
    const double distinct = ((double)dp_store_count(baker->pending.store) + 100) / (mixed + 100);
    return DP_MIN(DP_MAX(distinct * distinct * distinct, 0.15), 1) * 0.8;
}

static dapple_status refine_to_goal(dapple_baker *baker, dapple_error *error) {
    double headroom = 1;
    const uint32_t groups = baker->pending.group_count;
    float progress = 0.05f;
    for (int round = 0; round <= MOST_ROUNDS; round++) {
        dp_goal goal = baker->aims.goal;
        goal.bytes -= baker->pinned_bytes;
        bool reached;
        const double yield =
            round ? dp_expected_yield(baker, 0, groups, &goal, &reached) * headroom : INFINITY;
        if (!dp_ask_for_yield(baker, 0, groups, yield))
            break;
        /* The next round corrects this yield. Until the last one, a result asks for a finer level by
         * itself only if that is expected to beat the yield by a whole level, a factor of 4 in bytes. */
        baker->yield = round < MOST_ROUNDS ? 4 * yield + DBL_MIN : yield;
        const float from = progress;
        progress += (0.85f - progress) / 3;
        DP_TRY(dp_classify_groups(baker, from, progress, error));
        headroom = round ? headroom : find_headroom(baker);
    }
    return DAPPLE_OK;
}

dapple_status dp_refine(dapple_baker *baker, dapple_error *error) {
    dp_pending_set *pending = &baker->pending;
    if (!dp_pending_has_groups(pending, false))
        return dp_classify_groups(baker, 0.05f, 0.85f, error);
    DP_TRY(dp_pending_weigh(pending, error));
    if (!baker->estimates)
        baker->estimates = dp_alloc(&baker->workers.host, pending->group_count, sizeof *baker->estimates);
    if (!baker->estimates)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t g = 0; g < pending->group_count; g++)
        baker->estimates[g] = (dp_estimate){1, baker->groups[g].classified == DP_NO_LEVEL ? 1.0f : 0};
    if (dp_has_own_goal(baker))
        return refine_to_goal(baker, error);
    baker->yield = baker->aims.goal.least_yield;
    dp_ask_for_yield(baker, 0, pending->group_count, baker->yield);
    return dp_classify_groups(baker, 0.05f, 0.85f, error);
}
