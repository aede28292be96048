/* Gives a pending set the trees and meshes that keep it within its target. */
#ifndef DP_PLAN_H
#define DP_PLAN_H

#include "core/plan/budget.h"

#include <dapple/bake.h>

static inline uint32_t dp_target_level(const dapple_target *target, dapple_format format) {
    return dapple_level_limit(&target->limits, format, target->lossy);
}

/* The trees are within the target's levels already. `notes` may be NULL. */
dapple_status dp_plan(dp_pending_set *pending, const dapple_target *target, const dp_aims *aims,
                      dapple_bake_notes *notes, dapple_error *error);

#endif
