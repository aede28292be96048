/* Which pairs are best depends on the goal, and rounds of merging never look back. Where records are so few
 * that one pair matters, this tries others. */
#ifndef DP_REGROUP_H
#define DP_REGROUP_H

#include "core/plan/curve.h"
#include "core/plan/merge.h"

/* `choice` is the curve's last one: for `goal`, and by the forecasts. */
dapple_status dp_regroup(dp_merger *merger, const dp_curve *curve, const dp_goal *goal, dp_choice choice,
                         dapple_error *error);

#endif
