#include "base/keys.h"

#include "base/bits.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/workers.h"

#include <string.h>

bool dp_number_keys(const dapple_host *host, const void *keys, uint32_t count, size_t key_size,
                    uint32_t *numbers, uint32_t *distinct) {
    const size_t mask = ((size_t)2 << dp_bit_length(count)) - 1;
    uint32_t *firsts = dp_alloc_zero(host, mask + 1, sizeof *firsts); /* a key's place + 1 */
    if (!firsts)
        return false;
    const uint8_t *bytes = keys;
    *distinct = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *key = bytes + i * key_size;
        size_t slot = (size_t)XXH3_64bits(key, key_size) & mask;
        while (firsts[slot] && memcmp(bytes + (firsts[slot] - 1) * key_size, key, key_size) != 0)
            slot = (slot + 1) & mask;
        numbers[i] = firsts[slot] ? numbers[firsts[slot] - 1] : (*distinct)++;
        if (!firsts[slot])
            firsts[slot] = i + 1;
    }
    dp_free(host, firsts);
    return true;
}

void dp_sort_ranked(dp_ranked *entries, dp_ranked *spare, size_t count) {
    uint32_t starts[4][256] = {{0}};
    for (size_t i = 0; i < count; i++)
        for (int digit = 0; digit < 4; digit++)
            starts[digit][entries[i].key >> 8 * digit & 255]++;
    for (int digit = 0; digit < 4; digit++) {
        const dp_ranked *from = digit % 2 ? spare : entries;
        dp_ranked *to = digit % 2 ? entries : spare;
        dp_counts_to_starts(starts[digit], 256);
        for (size_t i = 0; i < count; i++)
            to[starts[digit][from[i].key >> 8 * digit & 255]++] = from[i];
    }
}

enum {
    SORT_TASKS = 16,
    LEAST_SHARED_SORT = 1 << 15
};

typedef struct digit_sort {
    dp_ranked *from, *to;
    uint32_t grain, shift;
    uint32_t starts[256][SORT_TASKS];
} digit_sort;

static void count_digits(void *context, uint32_t first, uint32_t end) {
    digit_sort *sort = context;
    uint32_t counts[256] = {0};
    for (uint32_t i = first; i < end; i++)
        counts[sort->from[i].key >> sort->shift & 255]++;
    for (uint32_t digit = 0; digit < 256; digit++)
        sort->starts[digit][first / sort->grain] = counts[digit];
}

static void move_by_digit(void *context, uint32_t first, uint32_t end) {
    const digit_sort *sort = context;
    uint32_t next[256];
    for (uint32_t digit = 0; digit < 256; digit++)
        next[digit] = sort->starts[digit][first / sort->grain];
    for (uint32_t i = first; i < end; i++)
        sort->to[next[sort->from[i].key >> sort->shift & 255]++] = sort->from[i];
}

void dp_sort_ranked_on(dp_workers *workers, dp_ranked *entries, dp_ranked *spare, uint32_t count) {
    if (workers->count < 4 || count < LEAST_SHARED_SORT) {
        dp_sort_ranked(entries, spare, count);
        return;
    }
    for (uint32_t digit = 0; digit < 4; digit++) {
        digit_sort sort = {digit % 2 ? spare : entries,
                           digit % 2 ? entries : spare,
                           count / SORT_TASKS + 1,
                           8 * digit,
                           {{0}}};
        dp_parallel_pass(workers, count, sort.grain, count_digits, &sort);
        dp_counts_to_starts((uint32_t *)sort.starts, sizeof sort.starts / sizeof(uint32_t));
        dp_parallel_pass(workers, count, sort.grain, move_by_digit, &sort);
    }
}

uint32_t dp_descending_key(double amount) {
    uint64_t bits;
    memcpy(&bits, &amount, sizeof bits);
    return ~(uint32_t)(bits >> 31);
}
