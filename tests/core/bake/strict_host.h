/* A host that counts memory, fails or cancels on cue, and checks the promises made about its callbacks. */
#ifndef STRICT_HOST_H
#define STRICT_HOST_H

#include "support/test.h"

#include <stdatomic.h>

typedef struct strict_host {
    dapple_host host;
    size_t fail_at;   /* the allocation that fails, from 1; 0 for none */
    size_t cancel_at; /* the call of `cancel` from which it says yes, from 1; 0 for never */
    atomic_size_t allocations, live_bytes, peak_bytes;
    size_t cancel_calls, progress_calls, task_runs;
    float progress;
    atomic_bool in_callback, promise_broken;
} strict_host;

void strict_host_init(strict_host *self, uint32_t threads);

/* Adds a task system that runs each batch backwards on the calling thread. */
void strict_host_take_tasks(strict_host *self);

/* A library call, which frees all that it makes. */
typedef dapple_status (*host_call)(const void *context, const dapple_host *host, dapple_error *error);

/* Each makes the call once per allocation or per question, and expects that error and no leak. */
void assert_survives_every_allocation_failure(host_call call, const void *context, uint32_t threads);
void assert_stops_at_every_cancel(host_call call, const void *context, uint32_t threads);

#endif
