/* One pass of the planner: drops meshes, merges and chooses levels, and gives the pending set the result. */
#ifndef DP_BUDGET_H
#define DP_BUDGET_H

#include "core/plan/plan.h"

/* Counts on indices of `index_size`, and keeps to `most_records`, in place of the target's. */
dapple_status dp_choose_trees(dp_pending_set *pending, const dapple_target *target, const dp_aims *aims,
                              uint32_t index_size, uint64_t most_records, dapple_error *error);

#endif
