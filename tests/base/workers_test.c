#include "base/error.h"
#include "base/keys.h"
#include "base/memory.h"
#include "base/workers.h"
#include "support/test.h"

#include <string.h>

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

static void count_range(void *context, uint32_t first, uint32_t end) {
    for (uint32_t item = first; item < end; item++)
        ((tally *)context)->runs[item]++;
}

static void a_pass_runs_to_its_end_despite_a_cancel(void **state) {
    (void)state;
    tally seen;
    dp_workers workers;
    start(&workers, &seen);
    seen.cancel_at = 1;
    dp_parallel_pass(&workers, ITEMS, 7, count_range, &seen);
    assert_int_equal(dp_parallel_for(&workers, ITEMS, count_item, &seen, NULL), DAPPLE_ERROR_CANCELLED);
    dp_workers_destroy(&workers);
    for (size_t item = 0; item < ITEMS; item++)
        assert_int_equal(seen.runs[item], 1);
}

static void touching_stays_within_the_array(void **state) {
    (void)state;
    static char memory[5 * DP_HUGE_PAGE];
    tally seen;
    dp_workers workers;
    start(&workers, &seen);
    char *page = memory + DP_HUGE_PAGE - (uintptr_t)memory % DP_HUGE_PAGE;
    for (size_t way = 0; way < 9; way++) {
        char *first = page + way % 3 - 1, *end = page + 3 * DP_HUGE_PAGE + way / 3 - 1;
        memset(memory, 1, sizeof memory);
        dp_touch_memory(&workers, first, (size_t)(end - first));
        assert_ptr_equal(memchr(memory, 0, sizeof memory), first);
        assert_non_null(memchr(end - 4096, 0, 4096));
        assert_null(memchr(end, 0, (size_t)(memory + sizeof memory - end)));
    }
    dp_workers_destroy(&workers);
}

static void a_shared_sort_keeps_equal_keys_in_order(void **state) {
    (void)state;
    static uint32_t keys[70001];
    static dp_ranked entries[DP_COUNT(keys)], spare[DP_COUNT(keys)];
    uint64_t seed = 1;
    for (uint32_t i = 0; i < DP_COUNT(keys); i++)
        entries[i] = (dp_ranked){keys[i] = random_bits(&seed) & 0xc3c3c3c3u, i};
    tally seen;
    dp_workers workers;
    start(&workers, &seen);
    dp_sort_ranked_on(&workers, entries, spare, DP_COUNT(keys));
    dp_workers_destroy(&workers);
    for (const dp_ranked *entry = entries; entry < entries + DP_COUNT(keys); entry++) {
        assert_int_equal(entry->key, keys[entry->value]);
        assert_true(entry == entries || entry[-1].key < entry->key ||
                    (entry[-1].key == entry->key && entry[-1].value < entry->value));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_runs_once_in_every_loop),
        cmocka_unit_test(a_lazy_pool_starts_threads_only_for_work_that_is_left),
        cmocka_unit_test(the_lowest_failure_is_reported),
        cmocka_unit_test(nothing_starts_after_a_cancel),
        cmocka_unit_test(a_pass_runs_to_its_end_despite_a_cancel),
        cmocka_unit_test(touching_stays_within_the_array),
        cmocka_unit_test(a_shared_sort_keeps_equal_keys_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
