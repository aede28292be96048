/* All memory comes through here, from the host's allocator. A NULL host means malloc. */
#ifndef DP_MEMORY_H
#define DP_MEMORY_H

#include <dapple/base.h>

#define DP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define DP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define DP_MAX(a, b) ((a) > (b) ? (a) : (b))

#define DP_HUGE_PAGE ((size_t)2 << 20)

/* NULL only on failure, overflow included; a count of 0 is fine. */
void *dp_alloc(const dapple_host *host, size_t count, size_t size);
void *dp_alloc_zero(const dapple_host *host, size_t count, size_t size);
void dp_free(const dapple_host *host, void *memory);

/* Makes room for `needed` items in the array that `array_address` points to, keeping what it holds.
 * On failure the array stays as it was. */
bool dp_reserve(const dapple_host *host, void *array_address, size_t *capacity, size_t needed, size_t size);

/* A host with the allocator alone, for an object that must free itself later. */
static inline dapple_host dp_memory_host(const dapple_host *host) {
    dapple_host kept = {0};
    if (host)
        kept.allocator = host->allocator;
    return kept;
}

#endif
