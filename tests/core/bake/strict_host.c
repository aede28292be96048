#include "core/bake/strict_host.h"

#include <stdlib.h>
#include <string.h>

#define HEADER_BYTES 16
#define MOST_DIRTY_BYTES (1u << 20)

/* New memory is dirty, so that a result that depends on it differs from one made with malloc. */
static void *allocate(void *user, size_t size) {
    strict_host *self = user;
    if (++self->allocations == self->fail_at)
        return NULL;
    uint8_t *block = malloc(HEADER_BYTES + size);
    if (!block)
        return NULL;
    memcpy(block, &size, sizeof size);
    memset(block + HEADER_BYTES, 0x9d, size < MOST_DIRTY_BYTES ? size : MOST_DIRTY_BYTES);
    const size_t live = atomic_fetch_add(&self->live_bytes, size) + size;
    size_t peak = self->peak_bytes;
    while (live > peak && !atomic_compare_exchange_weak(&self->peak_bytes, &peak, live))
        continue;
    return block + HEADER_BYTES;
}

static void release(void *user, void *memory) {
    strict_host *self = user;
    uint8_t *block = (uint8_t *)memory - HEADER_BYTES;
    size_t size;
    memcpy(&size, block, sizeof size);
    self->live_bytes -= size;
    free(block);
}

static void note_progress(void *user, float fraction) {
    strict_host *self = user;
    if (atomic_exchange(&self->in_callback, true) || !(fraction >= self->progress && fraction <= 1))
        self->promise_broken = true;
    self->progress = fraction;
    self->progress_calls++;
    self->in_callback = false;
}

static bool wants_to_cancel(void *user) {
    strict_host *self = user;
    if (atomic_exchange(&self->in_callback, true))
        self->promise_broken = true;
    const bool cancel = ++self->cancel_calls >= self->cancel_at && self->cancel_at;
    self->in_callback = false;
    return cancel;
}

void strict_host_init(strict_host *self, uint32_t threads) {
    memset(self, 0, sizeof *self);
    self->host = (dapple_host){.allocator = {allocate, release, self},
                               .threads = threads,
                               .progress = note_progress,
                               .cancel = wants_to_cancel,
                               .user = self};
}

static void run_backwards(void *user, uint32_t count, void (*task)(void *context, uint32_t i),
                          void *context) {
    strict_host *self = user;
    self->task_runs++;
    if (count > self->host.threads)
        self->promise_broken = true;
    while (count-- > 0)
        task(context, count);
}

void strict_host_take_tasks(strict_host *self) {
    self->host.tasks = (dapple_tasks){run_backwards, self};
}

/* With several threads, a call may do without the pool or the spare room that it could not get. */
void assert_survives_every_allocation_failure(host_call call, const void *context, uint32_t threads) {
    for (size_t at = 1;; at++) {
        strict_host strict;
        strict_host_init(&strict, threads);
        strict.fail_at = at;
        dapple_error error = {0};
        const dapple_status status = call(context, &strict.host, &error);
        if (strict.live_bytes)
            fail_msg("a leak after allocation %u failed", (unsigned)at);
        if (strict.allocations < at) {
            assert_int_equal(status, DAPPLE_OK);
            assert_true(at > 1);
            return;
        }
        if (status != DAPPLE_ERROR_MEMORY && !(threads > 1 && status == DAPPLE_OK))
            fail_msg("status %d after allocation %u failed: %s", (int)status, (unsigned)at, error.message);
        assert_int_equal(error.status, status);
    }
}

void assert_stops_at_every_cancel(host_call call, const void *context, uint32_t threads) {
    for (size_t at = 1;; at++) {
        strict_host strict;
        strict_host_init(&strict, threads);
        strict.cancel_at = at;
        dapple_error error = {0};
        const dapple_status status = call(context, &strict.host, &error);
        if (strict.live_bytes)
            fail_msg("a leak after a cancel at call %u", (unsigned)at);
        assert_false(strict.promise_broken);
        if (strict.cancel_calls < at) {
            assert_int_equal(status, DAPPLE_OK);
            assert_true(at > 1);
            assert_true(strict.progress == 1);
            return;
        }
        assert_int_equal(status, DAPPLE_ERROR_CANCELLED);
        assert_int_equal(error.status, status);
    }
}
