#include "cli/ordered_jobs.h"

#include "base/atomic.h"
#include "base/memory.h"
#include "base/threads.h"

/* Smaller blocks are not worth a lock. */
#define LEAST_COUNTED_BYTES 4096

typedef struct scheduler {
    const dp_ordered_jobs *jobs;
    const dapple_host *host;
    uint32_t threads;
    dp_mutex mutex;
    dp_condition changed;
    uint32_t next, turn;
    int idle_threads; /* below 0 for a moment, as the job whose turn it is never waits for a thread */
    uint64_t bytes_in_use;
    uint64_t allocated[DAPPLE_MAX_THREADS], all_allocated; /* by job: there is at most one to a thread */
    bool stopped;
} scheduler;

typedef struct running_job {
    scheduler *shared;
    uint32_t number;
} running_job;

/* Comes before each block that a job allocates, and keeps malloc's alignment. */
typedef struct block_header {
    _Alignas(16) size_t size;
} block_header;

typedef struct task_loop {
    void (*task)(void *context, uint32_t i);
    void *context;
    uint32_t count;
    uint64_t started;
} task_loop;

static void take_tasks(void *context) {
    task_loop *loop = context;
    for (uint64_t i; (i = dp_atomic_add(&loop->started, 1) - 1) < loop->count;)
        loop->task(loop->context, (uint32_t)i);
}

/* Runs `body` here and on up to `more` new threads. */
static void run_on_threads(void (*body)(void *context), void *context, uint32_t more) {
    dp_thread threads[DAPPLE_MAX_THREADS];
    uint32_t started = 0;
    for (; started < more; started++) {
        threads[started] = (dp_thread){.run = body, .context = context};
        if (!dp_thread_start(&threads[started]))
            break;
    }
    body(context);
    while (started > 0)
        dp_thread_join(&threads[--started]);
}

/* For dapple_tasks: a job's parallel loop gets the threads that are idle when it starts. */
static void run_tasks(void *user, uint32_t count, void (*task)(void *context, uint32_t i), void *context) {
    scheduler *shared = user;
    dp_mutex_lock(&shared->mutex);
    const int borrowed = (int)DP_MIN((uint32_t)DP_MAX(shared->idle_threads, 0), count - 1);
    shared->idle_threads -= borrowed;
    dp_mutex_unlock(&shared->mutex);
    run_on_threads(take_tasks, &(task_loop){task, context, count, 0}, (uint32_t)borrowed);
    dp_mutex_lock(&shared->mutex);
    shared->idle_threads += borrowed;
    dp_condition_wake_all(&shared->changed);
    dp_mutex_unlock(&shared->mutex);
}

static void report_progress(void *user, float fraction) {
    const running_job *job = user;
    scheduler *shared = job->shared;
    dp_mutex_lock(&shared->mutex);
    const bool in_turn = shared->turn == job->number;
    dp_mutex_unlock(&shared->mutex);
    if (in_turn && shared->host->progress)
        shared->host->progress(shared->host->user, fraction);
}

static bool is_cancelled(void *user) {
    const dapple_host *host = ((const running_job *)user)->shared->host;
    return host->cancel && host->cancel(host->user);
}

/* With the mutex held. Other jobs may use this thread's share meanwhile. */
static void wait_for_turn(const running_job *job) {
    scheduler *shared = job->shared;
    if (shared->turn == job->number)
        return;
    shared->idle_threads++;
    dp_condition_wake_all(&shared->changed);
    while (shared->turn != job->number)
        dp_condition_wait(&shared->changed, &shared->mutex);
    shared->idle_threads--;
}

void dp_wait_for_turn(const dapple_host *host) {
    const running_job *job = host->user;
    dp_mutex_lock(&job->shared->mutex);
    wait_for_turn(job);
    dp_mutex_unlock(&job->shared->mutex);
}

static void count_bytes(const running_job *job, int64_t change) {
    if (change > -LEAST_COUNTED_BYTES && change < LEAST_COUNTED_BYTES)
        return;
    scheduler *shared = job->shared;
    dp_mutex_lock(&shared->mutex);
    const uint64_t ahead = shared->all_allocated - shared->allocated[shared->turn % DAPPLE_MAX_THREADS];
    if (change > 0 && ahead + (uint64_t)change > shared->jobs->most_allocated_ahead)
        wait_for_turn(job);
    shared->allocated[job->number % DAPPLE_MAX_THREADS] += (uint64_t)change;
    shared->all_allocated += (uint64_t)change;
    dp_mutex_unlock(&shared->mutex);
}

static void *allocate(void *user, size_t size) {
    const running_job *job = user;
    count_bytes(job, (int64_t)size);
    block_header *block = dp_alloc(job->shared->host, 1, sizeof *block + size);
    if (!block) {
        count_bytes(job, -(int64_t)size);
        return NULL;
    }
    block->size = size;
    return block + 1;
}

static void release(void *user, void *memory) {
    const running_job *job = user;
    block_header *block = (block_header *)memory - 1;
    const size_t size = block->size;
    dp_free(job->shared->host, block);
    count_bytes(job, -(int64_t)size);
}

static bool next_job_must_wait(const scheduler *shared) {
    const bool alone = shared->next == shared->turn;
    return shared->idle_threads <= 0 ||
           (!alone && shared->bytes_in_use + shared->jobs->bytes[shared->next] > shared->jobs->most_bytes);
}

static void take_jobs(void *context) {
    scheduler *shared = context;
    const dp_ordered_jobs *jobs = shared->jobs;
    dp_mutex_lock(&shared->mutex);
    while (shared->next < jobs->count && !shared->stopped) {
        if (next_job_must_wait(shared)) {
            dp_condition_wait(&shared->changed, &shared->mutex);
            continue;
        }
        running_job job = {shared, shared->next++};
        shared->idle_threads--;
        shared->bytes_in_use += jobs->bytes[job.number];
        dp_mutex_unlock(&shared->mutex);
        const dapple_host host = {{allocate, release, &job}, {run_tasks, shared}, shared->threads,
                                  report_progress,           is_cancelled,        &job};
        const bool go_on = jobs->run(jobs->context, job.number, &host);
        dp_mutex_lock(&shared->mutex);
        shared->stopped = shared->stopped || !go_on;
        shared->bytes_in_use -= jobs->bytes[job.number];
        shared->idle_threads++;
        shared->turn++;
        dp_condition_wake_all(&shared->changed);
    }
    dp_mutex_unlock(&shared->mutex);
}

void dp_run_ordered_jobs(const dp_ordered_jobs *jobs, const dapple_host *host) {
    const uint32_t threads = DP_MIN(host->threads ? host->threads : dp_core_count(), DAPPLE_MAX_THREADS);
    scheduler shared = {.jobs = jobs, .host = host, .threads = threads, .idle_threads = (int)threads};
    dp_mutex_init(&shared.mutex);
    dp_condition_init(&shared.changed);
    run_on_threads(take_jobs, &shared, DP_MIN(threads, jobs->most_at_once) - 1);
    dp_condition_destroy(&shared.changed);
    dp_mutex_destroy(&shared.mutex);
}
