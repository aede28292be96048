/* Parallel loops for one library call, on the host's task system or on a pool that starts when first
 * needed. The loops also carry the call's first error, its progress and its cancellation.
 *
 * Exactness counts on rounding to nearest and on subnormal numbers, and engines often switch to
 * flush-to-zero. So from dp_workers_init() to dp_workers_destroy(), which one thread calls, that thread and
 * every worker have the default floating-point environment. */
#ifndef DP_WORKERS_H
#define DP_WORKERS_H

#include "base/platform/float_mode.h"
#include "base/threads.h"

#include <dapple/base.h>

/* Does one item. `worker` is below dp_workers.count, and no two items run on the same one at once. */
typedef dapple_status (*dp_work)(void *context, size_t item, uint32_t worker, dapple_error *error);

typedef struct dp_workers {
    dapple_host host;
    uint32_t count;
    /* Start no thread until a loop has shown that there is enough work left for it. This suits loops whose
     * items all take a few milliseconds at most. */
    bool lazy;

    /* The rest is private. */
    dp_float_mode callers_environment;
    dp_mutex mutex;
    dp_condition wake, idle;
    dp_thread *threads;
    uint32_t thread_count, busy;
    uint32_t slots, slots_taken; /* the worker numbers that the loop in hand gives out */
    double started;
    bool closing, runs_to_end;
    bool shares_cores; /* so a thread that waits must give its core up */
    dp_work work;
    void *context;
    size_t item_count, next_item, items_done, failed_item;
    dapple_error failure;
    float progress, progress_from, progress_to;
} dp_workers;

void dp_workers_init(dp_workers *workers, const dapple_host *host);
void dp_workers_destroy(dp_workers *workers);

/* Runs `work` for every item, handed out in order. Each item takes a lock, so make it worth tens of
 * microseconds. After a failure no more start, and the lowest failed item gives the error. Loops do not
 * nest. */
dapple_status dp_parallel_for(dp_workers *workers, size_t item_count, dp_work work, void *context,
                              dapple_error *error);

/* The same over the numbers below `count`, given out in ranges of `grain`. */
typedef dapple_status (*dp_range_work)(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                       dapple_error *error);
dapple_status dp_parallel_ranges(dp_workers *workers, uint32_t count, uint32_t grain, dp_range_work work,
                                 void *context, dapple_error *error);

/* The same for short work that cannot fail. It is never cancelled, and a single range takes no lock. */
typedef void (*dp_pass_work)(void *context, uint32_t first, uint32_t end);
void dp_parallel_pass(dp_workers *workers, uint32_t count, uint32_t grain, dp_pass_work work, void *context);

/* A grain of `least` or more that makes at most DP_MOST_TASKS ranges. Floats that are summed range by range,
 * and then in order, come out the same on any number of threads. */
#define DP_MOST_TASKS 256
static inline uint32_t dp_grain(uint32_t count, uint32_t least) {
    return count / DP_MOST_TASKS < least ? least : count / DP_MOST_TASKS + 1;
}

/* Threads that meet a fresh huge page at once each clear a copy of it, so a loop with small ranges fills
 * fresh memory no faster than one thread. This has a large array's pages touched first, each by one thread.
 * What the array held is lost. */
void dp_touch_memory(dp_workers *workers, void *memory, size_t bytes);

/* dp_alloc(), and then that. */
void *dp_alloc_shared(dp_workers *workers, size_t count, size_t size);

/* The next loop moves the reported progress on to `fraction`. Other loops leave it where it is. */
void dp_workers_progress_to(dp_workers *workers, float fraction);

#endif
