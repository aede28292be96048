/* Each tree is marked with its first entry, which then numbers it for the later ones. */
#include "core/plan/distinct.h"

#include "base/atomic.h"
#include "base/bits.h"
#include "base/keys.h"
#include "base/memory.h"

enum {
    LEAST_GRAIN = 1 << 13,
    PREFETCHED = 16
};

typedef struct numbering {
    dp_stored_tree *const *trees;
    uint32_t *numbers, *firsts;
    uint32_t *first_of; /* per entry */
    uint32_t grain;
    uint32_t starts[DP_MOST_TASKS]; /* per task: how many first entries it has, and then its first number */
} numbering;

/* The lowest entry has the highest mark, and none has 0. */
static void mark_trees(void *context, uint32_t first, uint32_t end) {
    const numbering *n = context;
    for (uint32_t i = first; i < end; i++) {
        DP_PREFETCH(n->trees[DP_MIN(i + PREFETCHED, end - 1)]);
        if (n->trees[i])
            dp_atomic_raise(&n->trees[i]->mark, ~i);
    }
}

static void read_marks(void *context, uint32_t first, uint32_t end) {
    numbering *n = context;
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++) {
        n->first_of[i] = n->trees[i] ? ~n->trees[i]->mark : i;
        count += n->first_of[i] == i;
    }
    n->starts[first / n->grain] = count;
}

static void number_firsts(void *context, uint32_t first, uint32_t end) {
    const numbering *n = context;
    for (uint32_t i = first, next = n->starts[first / n->grain]; i < end; i++) {
        if (n->first_of[i] != i)
            continue;
        n->firsts[next] = i;
        n->numbers[i] = next++;
        if (n->trees[i])
            n->trees[i]->mark = 0;
    }
}

static void number_others(void *context, uint32_t first, uint32_t end) {
    const numbering *n = context;
    for (uint32_t i = first; i < end; i++)
        if (n->first_of[i] != i)
            n->numbers[i] = n->numbers[n->first_of[i]];
}

/* NOLINTBEGIN(readability-non-const-parameter): the passes write them */
uint32_t dp_number_trees(dp_workers *workers, dp_stored_tree *const *trees, uint32_t count, uint32_t *numbers,
                         uint32_t *firsts, uint32_t *spare) {
    numbering n = {trees, numbers, firsts, spare, dp_grain(count, LEAST_GRAIN), {0}};
    dp_parallel_pass(workers, count, n.grain, mark_trees, &n);
    dp_parallel_pass(workers, count, n.grain, read_marks, &n);
    const uint32_t distinct = dp_counts_to_starts(n.starts, (count + n.grain - 1) / n.grain);
    dp_parallel_pass(workers, count, n.grain, number_firsts, &n);
    dp_parallel_pass(workers, count, n.grain, number_others, &n);
    return distinct;
}
/* NOLINTEND(readability-non-const-parameter) */
