#include "base/workers.h"

#include "base/error.h"
#include "base/memory.h"

/* Starting and joining a thread takes about a tenth of a millisecond. A lazy pool gets one for each so many
 * seconds of a loop that are left, or of the call that have passed. */
#define LEFT_PER_THREAD 4e-4
#define PASSED_PER_THREAD 2e-3

/* Sleeping and waking take longer than most waits between the loops of a call, or for the pool's mutex. So a
 * thread first keeps looking, for up to so many seconds. */
#define AWAKE_FOR_LOOP 3e-4
#define AWAKE_FOR_MUTEX 2e-5

#define SMALL_PAGE 4096

static void spin_for(double seconds) {
    for (const double end = dp_now() + seconds; dp_now() < end;) {
    }
}

static void lock(dp_workers *workers) {
    for (double pause = 2e-7; !dp_mutex_try_lock(&workers->mutex); pause *= 1.5) {
        if (pause > AWAKE_FOR_MUTEX) {
            dp_mutex_lock(&workers->mutex);
            return;
        }
        spin_for(pause);
    }
}

/* Like dp_condition_wait(), it may return early. The caller has been waiting `since` then. */
static void wait_for(dp_workers *workers, dp_condition *condition, double since) {
    if (workers->shares_cores || dp_now() > since + AWAKE_FOR_LOOP) {
        dp_condition_wait(condition, &workers->mutex);
        return;
    }
    dp_mutex_unlock(&workers->mutex);
    spin_for(AWAKE_FOR_MUTEX / 4);
    lock(workers);
}

void dp_workers_init(dp_workers *workers, const dapple_host *host) {
    *workers = (dp_workers){0};
    workers->callers_environment = dp_use_default_float_mode();
    if (host)
        workers->host = *host;
    const uint32_t wanted = workers->host.threads ? workers->host.threads : dp_core_count();
    workers->count = DP_MIN(wanted, DAPPLE_MAX_THREADS);
    workers->started = workers->count > 1 ? dp_now() : 0;
    dp_mutex_init(&workers->mutex);
    dp_condition_init(&workers->wake);
    dp_condition_init(&workers->idle);
}

void dp_workers_destroy(dp_workers *workers) {
    lock(workers);
    workers->closing = true;
    dp_condition_wake_all(&workers->wake);
    dp_mutex_unlock(&workers->mutex);
    for (uint32_t i = 0; i < workers->thread_count; i++)
        dp_thread_join(&workers->threads[i]);
    dp_free(&workers->host, workers->threads);
    dp_condition_destroy(&workers->idle);
    dp_condition_destroy(&workers->wake);
    dp_mutex_destroy(&workers->mutex);
    dp_restore_float_mode(workers->callers_environment);
}

void dp_workers_progress_to(dp_workers *workers, float fraction) {
    workers->progress_to = DP_MAX(fraction, workers->progress);
}

static void report_progress(dp_workers *workers) {
    const float left = 1 - (float)workers->items_done / (float)workers->item_count;
    const float now = workers->progress_to - left * (workers->progress_to - workers->progress_from);
    if (now <= workers->progress)
        return;
    workers->progress = now;
    if (workers->host.progress)
        workers->host.progress(workers->host.user, now);
}

/* Runs the next item, if there is one. The mutex is held except while it runs. */
static bool run_item(dp_workers *workers, uint32_t worker) {
    if (workers->next_item == workers->item_count || workers->failure.status != DAPPLE_OK)
        return false;
    dapple_error error;
    const size_t item = workers->next_item++;
    dapple_status status;
    error.message[0] = '\0';
    if (workers->host.cancel && !workers->runs_to_end && workers->host.cancel(workers->host.user)) {
        status = DP_FAIL(&error, DAPPLE_ERROR_CANCELLED, "cancelled");
    } else {
        dp_mutex_unlock(&workers->mutex);
        status = workers->work(workers->context, item, worker, &error);
        lock(workers);
    }
    if (status == DAPPLE_OK) {
        workers->items_done++;
        report_progress(workers);
    } else if (item < workers->failed_item) {
        workers->failed_item = item;
        dp_error_set(&workers->failure, status, "%s", error.message);
    }
    return true;
}

static void run_items(dp_workers *workers, uint32_t worker) {
    while (run_item(workers, worker)) {
    }
}

static void host_task(void *context, uint32_t worker) {
    dp_workers *workers = context;
    const dp_float_mode hosts_environment = dp_use_default_float_mode();
    lock(workers);
    run_items(workers, worker);
    dp_mutex_unlock(&workers->mutex);
    dp_restore_float_mode(hosts_environment);
}

static void pool_thread(void *context) {
    dp_workers *workers = context;
    lock(workers);
    for (double since = dp_now(); !workers->closing;) {
        if (workers->slots_taken >= workers->slots) {
            wait_for(workers, &workers->wake, since);
            continue;
        }
        workers->busy++;
        run_items(workers, workers->slots_taken++);
        if (--workers->busy == 0)
            dp_condition_wake_all(&workers->idle);
        since = dp_now();
    }
    dp_mutex_unlock(&workers->mutex);
}

/* Threads that cannot be had only make the loop slower. */
static void grow_pool(dp_workers *workers, uint32_t wanted) {
    if (wanted > 0 && !workers->threads) {
        workers->threads = dp_alloc(&workers->host, workers->count, sizeof *workers->threads);
        workers->shares_cores = workers->count > dp_core_count();
    }
    while (workers->threads && workers->thread_count < wanted) {
        dp_thread *thread = &workers->threads[workers->thread_count];
        *thread = (dp_thread){.run = pool_thread, .context = workers};
        if (!dp_thread_start(thread))
            return;
        workers->thread_count++;
    }
}

/* The mutex is held, except while threads start. */
static void open_slots(dp_workers *workers, uint32_t slots) {
    if (slots <= workers->slots)
        return;
    workers->slots = slots;
    dp_mutex_unlock(&workers->mutex);
    dp_condition_wake_all(&workers->wake);
    grow_pool(workers, slots - 1);
    lock(workers);
}

static uint32_t slots_worth_having(const dp_workers *workers, double loop_started, uint32_t most) {
    const double now = dp_now(), waiting = (double)(workers->item_count - workers->next_item);
    const double left =
        (now - loop_started) * workers->slots * waiting / (double)DP_MAX(workers->items_done, 1);
    const double worth = 1 + left / LEFT_PER_THREAD + (now - workers->started) / PASSED_PER_THREAD;
    return (uint32_t)DP_MIN(DP_MIN(worth, workers->slots + waiting - 1), most);
}

static void run_on_pool(dp_workers *workers, uint32_t slots) {
    const double loop_started = slots > 1 ? dp_now() : 0;
    lock(workers);
    workers->slots = workers->slots_taken = 1;
    open_slots(workers, workers->lazy ? DP_MIN(workers->thread_count + 1, slots) : slots);
    while (run_item(workers, 0))
        if (workers->slots < slots)
            open_slots(workers, slots_worth_having(workers, loop_started, slots));
    workers->slots = 0;
    for (const double since = workers->busy ? dp_now() : 0; workers->busy > 0;)
        wait_for(workers, &workers->idle, since);
    dp_mutex_unlock(&workers->mutex);
}

dapple_status dp_parallel_for(dp_workers *workers, size_t item_count, dp_work work, void *context,
                              dapple_error *error) {
    if (item_count == 0)
        return DAPPLE_OK;
    workers->work = work;
    workers->context = context;
    workers->item_count = item_count;
    workers->next_item = workers->items_done = 0;
    workers->failed_item = SIZE_MAX;
    workers->failure.status = DAPPLE_OK;
    workers->progress_from = workers->progress;

    const uint32_t slots = (uint32_t)DP_MIN(item_count, workers->count);
    if (slots > 1 && workers->host.tasks.run)
        workers->host.tasks.run(workers->host.tasks.user, slots, host_task, workers);
    else
        run_on_pool(workers, slots);

    if (workers->failure.status != DAPPLE_OK && error)
        *error = workers->failure;
    return workers->failure.status;
}

typedef struct ranges {
    uint32_t count, grain;
    dp_range_work work;
    void *context;
} ranges;

static dapple_status do_range(void *context, size_t item, uint32_t worker, dapple_error *error) {
    const ranges *loop = context;
    const uint32_t first = (uint32_t)item * loop->grain;
    return loop->work(loop->context, first, first + DP_MIN(loop->grain, loop->count - first), worker, error);
}

dapple_status dp_parallel_ranges(dp_workers *workers, uint32_t count, uint32_t grain, dp_range_work work,
                                 void *context, dapple_error *error) {
    ranges loop = {count, grain, work, context};
    return dp_parallel_for(workers, count / grain + (count % grain > 0), do_range, &loop, error);
}

typedef struct pass {
    dp_pass_work work;
    void *context;
} pass;

static dapple_status do_pass(void *context, uint32_t first, uint32_t end, uint32_t worker,
                             dapple_error *error) {
    (void)worker, (void)error;
    const pass *loop = context;
    loop->work(loop->context, first, end);
    return DAPPLE_OK;
}

void dp_parallel_pass(dp_workers *workers, uint32_t count, uint32_t grain, dp_pass_work work, void *context) {
    if (count > grain) {
        workers->runs_to_end = true;
        (void)dp_parallel_ranges(workers, count, grain, do_pass, &(pass){work, context}, NULL);
        workers->runs_to_end = false;
    } else if (count) {
        work(context, 0, count);
    }
}

typedef struct fresh_memory {
    char *start;
    size_t bytes, offset; /* of the start, in its huge page */
} fresh_memory;

static void touch_pages(void *context, uint32_t first, uint32_t end) {
    const fresh_memory *fresh = context;
    const size_t stop = DP_MIN(end * DP_HUGE_PAGE - fresh->offset, fresh->bytes);
    for (size_t at = first ? first * DP_HUGE_PAGE - fresh->offset : 0; at < stop; at += SMALL_PAGE)
        fresh->start[at] = 0;
}

void dp_touch_memory(dp_workers *workers, void *memory, size_t bytes) {
    fresh_memory fresh = {memory, bytes, (uintptr_t)memory % DP_HUGE_PAGE};
    if (memory && workers->count > 1 && bytes >= 2 * DP_HUGE_PAGE)
        dp_parallel_pass(workers, (uint32_t)((fresh.offset + bytes) / DP_HUGE_PAGE + 1), 1, touch_pages,
                         &fresh);
}

void *dp_alloc_shared(dp_workers *workers, size_t count, size_t size) {
    void *memory = dp_alloc(&workers->host, count, size);
    dp_touch_memory(workers, memory, count * size);
    return memory;
}
