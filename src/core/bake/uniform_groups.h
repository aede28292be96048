/* Most triangles of a dense mesh are in one state throughout, and leave the planner nothing to decide. */
#ifndef DP_UNIFORM_GROUPS_H
#define DP_UNIFORM_GROUPS_H

#include "core/bake/baker.h"

/* Of the groups whose level is chosen by value, makes those that will stay in one state a single group for
 * each state. The groups are numbered anew, still in order of first use. */
dapple_status dp_join_uniform_groups(dapple_baker *baker, dapple_error *error);

#endif
