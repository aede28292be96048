/* Classifies every group once, and is then the planner's source of finer trees. */
#ifndef DP_REFINE_H
#define DP_REFINE_H

#include "core/bake/baker.h"

/* Classifies the groups as deep as can be told without the planner, and sets the baker's aims, which may
 * refer to `source`. It stops as dp_classify_groups() does. */
dapple_status dp_classify_first(dapple_baker *baker, dp_tree_source *source, dapple_error *error);

#endif
