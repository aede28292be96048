/* The loop that drives a back end. */
#ifndef DP_BATCHES_H
#define DP_BATCHES_H

#include "core/bake/baker.h"

/* Has every group classified at the level that it wants, with a few textures open at a time. It stops with
 * DAPPLE_ERROR_LIMIT, and no message, once the pinned trees pass the goal's bytes. */
dapple_status dp_classify_groups(dapple_baker *baker, float progress, dapple_error *error);

/* Finds the unknown share of each probe. They are in the order of their groups. */
dapple_status dp_classify_probes(dapple_baker *baker, dp_probe *probes, uint32_t count, dapple_error *error);

#endif
