/* Keeps what a back end finds. dapple_baker_store() does this for a list; the CPU back end, which shares the
 * bake's workers, does it job by job. */
#ifndef DP_RESULTS_H
#define DP_RESULTS_H

#include "core/bake/baker.h"

/* Adds to `bytes` what a pinned tree newly takes. Returns false if memory runs out. The tree must not lie in
 * the worker's last scratch words. */
bool dp_keep_tree(dapple_baker *baker, const dapple_job *job, const dp_tree *tree, uint32_t worker,
                  uint64_t *bytes);

/* Counts those bytes, for many trees at once. DAPPLE_ERROR_LIMIT, with no message, if they pass the goal. */
dapple_status dp_count_pinned(dapple_baker *baker, uint64_t bytes);

/* For a job that is transparent or opaque throughout, and is no probe. */
static inline void dp_keep_known(dapple_baker *baker, const dapple_job *job, uint32_t state) {
    baker->groups[job->id].classified = job->level;
    baker->pending.trees[job->id] = dp_store_uniform(baker->pending.store, state);
    if (baker->pending.forecasts)
        baker->pending.forecasts[job->id] = (dp_forecast){0};
}

#endif
