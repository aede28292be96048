/* Lets similar records share one record, which knows only what all of them know. */
#ifndef DP_MERGE_H
#define DP_MERGE_H

#include "core/plan/choose.h"

/* Trees are compared at this level, so records are worth baking to it. */
#define DP_MERGE_LEVEL 4

/* Merges wherever the bytes saved buy more, at the margin of `goal`, than the merge leaves unknown, and
 * then on until only `most_records` are worth having. Leaves the steps listed for what remains. */
dapple_status dp_merge(dp_steps *steps, const dp_goal *goal, uint64_t most_records, dapple_error *error);

#endif
