/* Several jobs at once, whose results are still handed over one at a time and in order. Decoding an image
 * takes one thread, so scenes that are baked one after another leave most cores idle. */
#ifndef DP_ORDERED_JOBS_H
#define DP_ORDERED_JOBS_H

#include <dapple/base.h>

typedef struct dp_ordered_jobs {
    uint32_t count;
    uint32_t most_at_once;
    /* Jobs whose sizes add up to more than `most_bytes` do not run at once. */
    const uint64_t *bytes;
    uint64_t most_bytes;
    /* A job whose turn has not come waits in its host's allocator, if such jobs would hold more than this. */
    uint64_t most_allocated_ahead;
    /* Calls dp_wait_for_turn() once, before the part that has to be in order. False starts no more jobs. */
    bool (*run)(void *context, uint32_t number, const dapple_host *host);
    void *context;
} dp_ordered_jobs;

/* The jobs share the threads of `host`, so that one which is left alone has them all. Only the job whose turn
 * it is reports progress. */
void dp_run_ordered_jobs(const dp_ordered_jobs *jobs, const dapple_host *host);

/* Returns when all earlier jobs have ended. It takes the host that the job was given. */
void dp_wait_for_turn(const dapple_host *host);

#endif
