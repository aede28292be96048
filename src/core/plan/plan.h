/* From a pending set to a set that is within its target. */
#ifndef DP_PLAN_H
#define DP_PLAN_H

#include "core/plan/choose.h"

static inline uint32_t dp_target_level(const dapple_target *target, dapple_format format) {
    return dapple_level_limit(&target->limits, format, target->lossy);
}

typedef struct dp_aims {
    dp_goal goal; /* its bytes include the indices, and are within the target's */
    bool strict;  /* it is an error to leave more unknown than the goal says */
    /* If it has bytes: an unknown share to reach whatever the yield, provided that those bytes do. */
    dp_goal stretch;
} dp_aims;

/* The pending set's trees are within the target's levels already. */
dapple_status dp_plan(dp_pending_set *pending, const dapple_target *target, const dp_aims *aims,
                      dapple_set **set, dapple_error *error);

#endif
