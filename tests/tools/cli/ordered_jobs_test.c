#include "base/memory.h"
#include "base/workers.h"
#include "cli/ordered_jobs.h"
#include "support/test.h"

#define JOBS 40
#define MOST_BYTES 100
#define BLOCK_BYTES ((size_t)8192)
#define MOST_BLOCKS_AHEAD 2

/* Threads may not use cmocka, so they note the worst that they see. */
typedef struct observer {
    dp_mutex mutex;
    uint64_t bytes[JOBS], bytes_in_use;
    uint32_t jobs_in_hand, most_jobs, working, most_working, blocks, most_blocks;
    uint32_t finished, last_to_start;
    bool over_bytes, out_of_order;
} observer;

static void count(observer *seen, uint32_t *now, uint32_t *most, int change) {
    dp_mutex_lock(&seen->mutex);
    *now += (uint32_t)change;
    *most = *now > *most ? *now : *most;
    dp_mutex_unlock(&seen->mutex);
}

static dapple_status work(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker, (void)error;
    observer *seen = context;
    count(seen, &seen->working, &seen->most_working, 1);
    for (volatile size_t spin = 0; spin < 3000 * item; spin++)
        continue;
    count(seen, &seen->working, &seen->most_working, -1);
    return DAPPLE_OK;
}

static bool run_job(void *context, uint32_t number, const dapple_host *host) {
    observer *seen = context;
    count(seen, &seen->jobs_in_hand, &seen->most_jobs, 1);
    dp_mutex_lock(&seen->mutex);
    seen->bytes_in_use += seen->bytes[number];
    seen->over_bytes |= seen->bytes_in_use > MOST_BYTES && seen->bytes_in_use != seen->bytes[number];
    dp_mutex_unlock(&seen->mutex);

    void *block = dp_alloc(host, 1, BLOCK_BYTES);
    count(seen, &seen->blocks, &seen->most_blocks, 1);
    dp_workers workers;
    dp_workers_init(&workers, host);
    dp_parallel_for(&workers, number * 7 % 11, work, seen, NULL);
    dp_workers_destroy(&workers);

    dp_wait_for_turn(host);
    count(seen, &seen->blocks, &seen->most_blocks, -1);
    dp_free(host, block);
    /* No lock: the turn is one. */
    seen->out_of_order |= seen->finished++ != number;
    dp_mutex_lock(&seen->mutex);
    seen->bytes_in_use -= seen->bytes[number];
    dp_mutex_unlock(&seen->mutex);
    count(seen, &seen->jobs_in_hand, &seen->most_jobs, -1);
    return number < seen->last_to_start;
}

static void jobs_end_in_order_and_keep_to_their_limits(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 30; trial++) {
        observer seen = {.last_to_start = trial % 3 ? JOBS : random_below(&seed, JOBS / 2)};
        for (int i = 0; i < JOBS; i++)
            seen.bytes[i] = 1 + random_below(&seed, random_below(&seed, 8) ? MOST_BYTES / 3 : 2 * MOST_BYTES);
        const dp_ordered_jobs jobs = {JOBS,       1 + random_below(&seed, 6),      seen.bytes,
                                      MOST_BYTES, MOST_BLOCKS_AHEAD * BLOCK_BYTES, run_job,
                                      &seen};
        const dapple_host host = {.threads = 1 + random_below(&seed, 6)};
        dp_mutex_init(&seen.mutex);
        dp_run_ordered_jobs(&jobs, &host);
        dp_mutex_destroy(&seen.mutex);

        assert_false(seen.out_of_order || seen.over_bytes);
        assert_in_range(seen.most_jobs, 1, jobs.most_at_once);
        assert_in_range(seen.most_blocks, 1, 1 + MOST_BLOCKS_AHEAD);
        /* The job whose turn comes goes on even if its thread's share has been lent out. */
        assert_in_range(seen.most_working, 1, host.threads + (host.threads > 1));
        if (seen.last_to_start == JOBS)
            assert_int_equal(seen.finished, JOBS);
        else
            assert_in_range(seen.finished, seen.last_to_start + 1, seen.last_to_start + jobs.most_at_once);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(jobs_end_in_order_and_keep_to_their_limits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
