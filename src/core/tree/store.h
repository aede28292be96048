/* Holds each distinct tree once, so that the unshared output never exists. Workers add at once. */
#ifndef DP_STORE_H
#define DP_STORE_H

#include "base/workers.h"
#include "core/tree/tree.h"

/* A stored tree with its format. Equal content has one address. */
typedef struct dp_stored_tree {
    uint32_t hash;
    uint32_t count;
    uint32_t mark; /* for whoever is numbering trees; 0 between uses */
    uint8_t level, format, top;
    bool reported; /* through `added` */
    uint32_t words[];
} dp_stored_tree;

static inline dp_tree dp_tree_of(const dp_stored_tree *stored) {
    return (dp_tree){stored->words, stored->count, stored->level, stored->top};
}

typedef struct dp_store dp_store;

/* `expected` is a guess at the number of trees. NULL if memory runs out. */
dp_store *dp_store_create(const dp_workers *workers, size_t expected);
void dp_store_destroy(dp_store *store);

dp_stored_tree *dp_store_uniform(const dp_store *store, uint32_t state);

/* NULL if memory runs out. `added` is set for the first caller that gives one with this content, so that
 * what such callers count does not depend on whether others came before them. */
dp_stored_tree *dp_store_add(dp_store *store, uint32_t worker, const dp_tree *tree, dapple_format format,
                             bool *added);

/* Memory that a worker needs to make trees of a level. It grows on demand and lasts as the store does. */
typedef struct dp_scratch {
    uint32_t *words[3];
    uint8_t *states;
    uint32_t level;
} dp_scratch;

const dp_scratch *dp_store_scratch(dp_store *store, uint32_t worker, uint32_t level);

/* Stores a tree at `level` or below, as low as loses no more. It must not lie in the last scratch words. */
dp_stored_tree *dp_store_lowered(dp_store *store, uint32_t worker, const dp_tree *tree, uint32_t level,
                                 dapple_format format, bool *added);

#endif
