#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

/* Touching fresh memory a small page at a time costs more than filling it, and holds threads up. */
static void *ask_for_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    const size_t page = DP_HUGE_PAGE, before = (page - (uintptr_t)memory % page) % page;
    if (memory && bytes >= 2 * page)
        (void)madvise((char *)memory + before, (bytes - before) / page * page, MADV_HUGEPAGE);
#else
    (void)bytes;
#endif
    return memory;
}

void *dp_alloc(const dapple_host *host, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size)
        return NULL;
    const size_t bytes = DP_MAX(count * size, 1);
    if (host && host->allocator.allocate)
        return host->allocator.allocate(host->allocator.user, bytes);
    return ask_for_huge_pages(malloc(bytes), bytes);
}

void *dp_alloc_zero(const dapple_host *host, size_t count, size_t size) {
    void *memory = dp_alloc(host, count, size);
    if (memory)
        memset(memory, 0, count * size);
    return memory;
}

void dp_free(const dapple_host *host, void *memory) {
    if (!host || !host->allocator.allocate)
        free(memory);
    else if (memory)
        host->allocator.release(host->allocator.user, memory);
}

bool dp_reserve(const dapple_host *host, void *array_address, size_t *capacity, size_t needed, size_t size) {
    if (needed <= *capacity)
        return true;
    const size_t grown = DP_MAX(needed, *capacity * 2 + 8);
    void *old, *array = dp_alloc(host, grown, size);
    if (!array)
        return false;
    memcpy(&old, array_address, sizeof old);
    if (old)
        memcpy(array, old, *capacity * size);
    dp_free(host, old);
    memcpy(array_address, &array, sizeof array);
    *capacity = grown;
    return true;
}
