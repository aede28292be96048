#include "bench.h"

#include "console/console.h"

#include <math.h>
#include <time.h>

#define LEAST_RUNS 3
#define MOST_RUNS 100
#define ENOUGH_SECONDS 0.05
#define MOST_SECONDS 2.0 /* after this no further run starts */

/* The thread's clock, as the process's turns coarse while an alarm is set on it. */
static double seconds_for(const bench_task *task) {
    struct timespec time;
    if (!task->processor_time || clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time) != 0)
        return dp_now();
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

dapple_status bench_time(const bench_task *task, double *milliseconds, dapple_error *error) {
    double spent = 0;
    *milliseconds = INFINITY;
    for (int run = 0; run < MOST_RUNS && spent < (run < LEAST_RUNS ? MOST_SECONDS : ENOUGH_SECONDS); run++) {
        if (run > 0 && task->undo)
            task->undo(task->context);
        const double start = seconds_for(task);
        DP_TRY(task->work(task->context, error));
        const double seconds = seconds_for(task) - start;
        spent += seconds;
        *milliseconds = fmin(*milliseconds, 1000 * seconds);
    }
    return DAPPLE_OK;
}

typedef struct bake_call {
    const dapple_mesh *meshes;
    uint32_t mesh_count;
    const dapple_bake_options *options;
    const dapple_host *host;
    dapple_set **set;
} bake_call;

static dapple_status bake(void *context, dapple_error *error) {
    const bake_call *call = context;
    return dapple_bake(call->meshes, call->mesh_count, call->options, call->host, call->set, NULL, error);
}

static void discard_bake(void *context) {
    const bake_call *call = context;
    dapple_set_destroy(*call->set);
    *call->set = NULL;
}

dapple_status bench_time_bake(const bench *run, const dapple_mesh *meshes, uint32_t mesh_count,
                              dapple_bake_options options, double *milliseconds, dapple_set **set,
                              dapple_error *error) {
    options.isa = run->isa;
    *set = NULL;
    bake_call call = {meshes, mesh_count, &options, &run->host, set};
    return bench_time(&(bench_task){bake, discard_bake, &call, run->host.threads == 1}, milliseconds, error);
}
