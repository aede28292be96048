/* Numbers the distinct trees of a list, in order of first use. */
#ifndef DP_DISTINCT_H
#define DP_DISTINCT_H

#include "core/tree/store.h"

/* Gives each entry its number, and in `firsts` each number its first entry. A NULL entry differs from all
 * others. Returns how many numbers there are. `spare` is as long as the list. */
uint32_t dp_number_trees(dp_workers *workers, dp_stored_tree *const *trees, uint32_t count, uint32_t *numbers,
                         uint32_t *firsts, uint32_t *spare);

#endif
