/* A host whose allocator counts, and fails when told to. For one thread. */
#ifndef TEST_FAILING_ALLOCATOR_H
#define TEST_FAILING_ALLOCATOR_H

#include "support/test.h"

#include <stdlib.h>

typedef struct failing_allocator {
    size_t calls, failing_call; /* counted from 1; 0 never fails */
    size_t live, largest;
} failing_allocator;

static inline void *failing_allocate(void *user, size_t size) {
    failing_allocator *memory = user;
    if (++memory->calls == memory->failing_call)
        return NULL;
    memory->live++;
    memory->largest = size > memory->largest ? size : memory->largest;
    return malloc(size);
}

static inline void failing_release(void *user, void *block) {
    ((failing_allocator *)user)->live--;
    free(block);
}

static inline dapple_host failing_host(failing_allocator *memory) {
    return (dapple_host){.allocator = {failing_allocate, failing_release, memory}, .threads = 1};
}

/* Fails each allocation of `call` in turn. It frees what it makes. */
static inline void assert_survives_failed_allocations(dapple_status (*call)(const void *context,
                                                                            const dapple_host *host),
                                                      const void *context) {
    for (size_t failing = 1;; failing++) {
        failing_allocator memory = {.failing_call = failing};
        const dapple_host host = failing_host(&memory);
        const dapple_status status = call(context, &host);
        assert_int_equal(memory.live, 0);
        assert_int_equal(status, memory.calls < failing ? DAPPLE_OK : DAPPLE_ERROR_MEMORY);
        if (status == DAPPLE_OK) {
            assert_true(failing > 1);
            return;
        }
    }
}

#endif
