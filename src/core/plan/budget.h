/* One pass of the planner: finds the point on the curve that the aims ask for, has trees classified as deep
 * as that point needs, and gives the groups the trees of that point. */
#ifndef DP_BUDGET_H
#define DP_BUDGET_H

#include "core/plan/curve.h"

/* A budget is not spent where 1% of the worth would cost over 64 MiB. */
#define DP_BUDGET_PRICE (0.01 / (64 << 20))

/* A source checks a doubtful forecast by probes before it classifies at this level or above. From there on a
 * job costs more than the probes, if much of it stays unknown. */
#define DP_LOWEST_PROBED 7

/* Where finer trees come from, while a bake has its textures. */
typedef struct dp_tree_source {
    void *context;
    /* Classifies each group again if `levels` has a finer level for it, or if one pays at `price` by the
     * group's own weight. It replaces their trees and forecasts, and says whether there was any such group.
     */
    dapple_status (*deepen)(void *context, const uint8_t *levels, double price, bool *deepened,
                            dapple_error *error);
    /* Bounds, from samples, on the share of the area that stays unknown at the finest levels. They are close
     * enough to tell which side of `aim` it is on, unless it is very near. */
    dapple_status (*sample_finest)(void *context, double aim, double bounds[2], dapple_error *error);
    /* Classifying for prices below this takes long, so an aim is checked by samples first. 0 if none does. */
    double slow_price;
} dp_tree_source;

typedef struct dp_aims {
    dp_goal goal; /* its bytes include the indices */
    bool strict;  /* it is an error to leave more unknown than the goal says */
    /* The defaults, or zeros. `fallback` takes the goal's place if it reaches an unknown share that the goal
     * does not. `size_limit` caps the bytes of the records that are not pinned, in both. */
    dp_goal fallback;
    uint64_t size_limit;
    const dp_tree_source *source; /* or NULL */
} dp_aims;

typedef struct dp_plan_request {
    const dapple_target *target;
    const dp_aims *aims;
    uint32_t index_size;   /* to count on */
    uint64_t most_records; /* in place of the target's */
    bool ignore_budget;    /* reach the aim as if there were none, unless that is clearly past it */
} dp_plan_request;

#define DP_COARSE_LEVELS 2

typedef struct dp_plan_result {
    dp_pending_set set; /* with trees, meshes and weights of its own, and the rest borrowed */
    uint64_t bytes;
    dp_weight_sum unknown; /* with two states, what four would leave so */
    /* If a strict aim was given up on a forecast or on samples: why, and about the least that would stay. */
    bool given_up, too_large;
    double least_unknown;
    /* By level: all trees at that level would leave less unknown, and might fit by being equal. */
    bool coarse_may_win[DP_COARSE_LEVELS + 1];
    /* As in dapple_bake_notes. */
    uint64_t suggested_budget;
    double suggested_unknown;
} dp_plan_result;

/* `result->set` is a copy of `pending` on entry. */
dapple_status dp_plan_pass(const dp_pending_set *pending, const dp_plan_request *request,
                           dp_plan_result *result, dapple_error *error);

#endif
