/* The loop that drives a back end. */
#ifndef DP_BATCHES_H
#define DP_BATCHES_H

#include "core/bake/baker.h"

/* Has every group classified at the level that it wants, with a few textures open at a time. It stops with
 * DAPPLE_ERROR_LIMIT, and no message, once the pinned trees pass the goal's bytes. */
dapple_status dp_classify_groups(dapple_baker *baker, float progress_from, float progress_to,
                                 dapple_error *error);

#endif
