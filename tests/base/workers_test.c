#include "base/error.h"
#include "base/workers.h"
#include "support/test.h"

#define ITEMS 3000
#define THREADS 6

/* No field is atomic, so ThreadSanitizer sees any breach of the pool's promises. */
typedef struct tally {
    uint32_t runs[ITEMS];
    uint32_t items_by_worker[THREADS];
    size_t fail_from;
    float progress;
    bool progress_fell;
    uint32_t asked, cancel_at;
} tally;

static dapple_status count_item(void *context, size_t item, uint32_t worker, dapple_error *error) {
    tally *seen = context;
    seen->runs[item]++;
    seen->items_by_worker[worker]++;
    return item < seen->fail_from ? DAPPLE_OK : DP_FAIL(error, DAPPLE_ERROR_DATA, "item %u", (unsigned)item);
}

static void note_progress(void *user, float fraction) {
    tally *seen = user;
    seen->progress_fell |= fraction < seen->progress;
    seen->progress = fraction;
}

static bool cancel_in_time(void *user) {
    tally *seen = user;
    return ++seen->asked == seen->cancel_at;
}

static void start(dp_workers *workers, tally *seen) {
    *seen = (tally){.fail_from = ITEMS};
    const dapple_host host = {
        .threads = THREADS, .progress = note_progress, .cancel = cancel_in_time, .user = seen};
    dp_workers_init(workers, &host);
}

static void every_item_runs_once_in_every_loop(void **state) {
    (void)state;
    tally seen;
    dp_workers workers;
    start(&workers, &seen);
    const uint32_t loops = 100;
    for (uint32_t loop = 1; loop <= loops; loop++) {
        dp_workers_progress_to(&workers, (float)loop / (float)loops);
        assert_ok(dp_parallel_for(&workers, loop % 2 ? ITEMS : 3, count_item, &seen, &error));
    }
    dp_workers_destroy(&workers);
    for (size_t item = 0; item < ITEMS; item++)
        assert_int_equal(seen.runs[item], item < 3 ? loops : loops / 2);
    assert_false(seen.progress_fell);
    assert_true(seen.progress == 1);
}

static dapple_status take_a_millisecond(void *context, size_t item, uint32_t worker, dapple_error *error) {
    for (const double start = dp_now(); dp_now() < start + 1e-3;) {
    }
    return count_item(context, item, worker, error);
}

static void a_lazy_pool_starts_threads_only_for_work_that_is_left(void **state) {
    (void)state;
    tally seen;
    dp_workers workers;
    start(&workers, &seen);
    workers.lazy = true;
    assert_ok(dp_parallel_for(&workers, 2, take_a_millisecond, &seen, &error));
    assert_int_equal(workers.thread_count, 0);
    assert_ok(dp_parallel_for(&workers, 50, take_a_millisecond, &seen, &error));
    assert_int_equal(workers.thread_count, THREADS - 1);
    dp_workers_destroy(&workers);
    for (size_t item = 0; item < 50; item++)
        assert_int_equal(seen.runs[item], item < 2 ? 2 : 1);
}

static void the_lowest_failure_is_reported(void **state) {
    (void)state;
    tally seen;
    dp_workers workers;
    start(&workers, &seen);
    seen.fail_from = 1234;
    for (int loop = 0; loop < 50; loop++) {
        dapple_error error;
        assert_int_equal(dp_parallel_for(&workers, ITEMS, count_item, &seen, &error), DAPPLE_ERROR_DATA);
        assert_string_equal(error.message, "item 1234");
    }
    dp_workers_destroy(&workers);
    assert_int_equal(seen.runs[1234 + THREADS], 0);
}

static void nothing_starts_after_a_cancel(void **state) {
    (void)state;
    tally seen;
    dp_workers workers;
    start(&workers, &seen);
    seen.cancel_at = 500;
    assert_int_equal(dp_parallel_for(&workers, ITEMS, count_item, &seen, NULL), DAPPLE_ERROR_CANCELLED);
    dp_workers_destroy(&workers);
    for (size_t item = 0; item < ITEMS; item++)
        assert_int_equal(seen.runs[item], item < 499);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_runs_once_in_every_loop),
        cmocka_unit_test(a_lazy_pool_starts_threads_only_for_work_that_is_left),
        cmocka_unit_test(the_lowest_failure_is_reported), cmocka_unit_test(nothing_starts_after_a_cancel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
