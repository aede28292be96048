#ifndef DP_KEYS_H
#define DP_KEYS_H

#include <dapple/base.h>

struct dp_workers;

/* Gives equal keys equal numbers, counting from 0 in order of first appearance. Keys are compared as
 * bytes, so they must have no padding. Returns false if memory runs out. */
bool dp_number_keys(const dapple_host *host, const void *keys, uint32_t count, size_t key_size,
                    uint32_t *numbers, uint32_t *distinct);

/* A number to sort by, and what it stands for. */
typedef struct dp_ranked {
    uint32_t key, value;
} dp_ranked;

/* Sorts by key, lowest first, keeping the order of equal keys. `spare` is as long as `entries`. */
void dp_sort_ranked(dp_ranked *entries, dp_ranked *spare, size_t count);

/* The same, with a long list shared out among the workers. */
void dp_sort_ranked_on(struct dp_workers *workers, dp_ranked *entries, dp_ranked *spare, uint32_t count);

/* A key that puts larger amounts, which are 0 or more, first. */
uint32_t dp_descending_key(double amount);

/* Turns the lengths of some runs into where each starts. Returns their sum. */
static inline uint32_t dp_counts_to_starts(uint32_t *counts, size_t runs) {
    uint32_t sum = 0;
    for (size_t i = 0; i < runs; i++) {
        sum += counts[i];
        counts[i] = sum - counts[i];
    }
    return sum;
}

/* In a list of where each of `count` runs starts, the run that holds `number`. */
static inline uint32_t dp_find_run(const uint32_t *starts, uint32_t count, uint32_t number) {
    uint32_t low = 0;
    for (uint32_t half; (half = count / 2) > 0; count -= half)
        low += starts[low + half] <= number ? half : 0;
    return low;
}

#endif
