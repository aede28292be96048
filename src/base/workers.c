#include "base/workers.h"

#include "base/error.h"
#include "base/memory.h"

/* Starting and joining a thread takes about a tenth of a millisecond. A lazy pool gets one for each so many
 * seconds of a loop that are left, or of the call that have passed. */
#define LEFT_PER_THREAD 4e-4
#define PASSED_PER_THREAD 2e-3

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
    dp_mutex_lock(&workers->mutex);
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
        dp_mutex_lock(&workers->mutex);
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
    dp_mutex_lock(&workers->mutex);
    run_items(workers, worker);
    dp_mutex_unlock(&workers->mutex);
    dp_restore_float_mode(hosts_environment);
}

static void pool_thread(void *context) {
    dp_workers *workers = context;
    dp_mutex_lock(&workers->mutex);
    while (!workers->closing) {
        if (workers->slots_taken >= workers->slots) {
            dp_condition_wait(&workers->wake, &workers->mutex);
            continue;
        }
        workers->busy++;
        run_items(workers, workers->slots_taken++);
        if (--workers->busy == 0)
            dp_condition_wake_all(&workers->idle);
    }
    dp_mutex_unlock(&workers->mutex);
}

/* Threads that cannot be had only make the loop slower. */
static void grow_pool(dp_workers *workers, uint32_t wanted) {
    if (wanted > 0 && !workers->threads)
        workers->threads = dp_alloc(&workers->host, workers->count, sizeof *workers->threads);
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
    dp_mutex_lock(&workers->mutex);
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
    dp_mutex_lock(&workers->mutex);
    workers->slots = workers->slots_taken = 1;
    open_slots(workers, workers->lazy ? DP_MIN(workers->thread_count + 1, slots) : slots);
    while (run_item(workers, 0))
        if (workers->slots < slots)
            open_slots(workers, slots_worth_having(workers, loop_started, slots));
    workers->slots = 0;
    while (workers->busy > 0)
        dp_condition_wait(&workers->idle, &workers->mutex);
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
