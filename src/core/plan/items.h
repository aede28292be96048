/* A draft's distinct shapes, each with what it weighs and what every level would leave unknown. */
#ifndef DP_ITEMS_H
#define DP_ITEMS_H

#include "core/plan/pending_set.h"

typedef struct dp_item {
    dp_shape *shape;
    dp_weight weight;
    uint32_t curve;  /* where its unknown shares start, one for each level up to the shape's */
    uint32_t parent; /* itself, or the item that it was merged into */
    uint8_t level;   /* the choice */
    bool pinned;
} dp_item;

typedef struct dp_items {
    dp_draft *draft;
    dp_item *all;
    uint32_t count;
    uint32_t *of_piece;
    float *curves;
} dp_items;

/* The draft has been weighed. Destroy the items whether this succeeds or not. */
dapple_status dp_items_create(dp_items *items, dp_draft *draft, dapple_error *error);
void dp_items_destroy(dp_items *items);

/* Takes the draft's weights and pins again. */
void dp_items_weigh(dp_items *items);

void dp_unknown_shares(const dp_tree *tree, float *shares);

/* The share at its own level. */
float dp_shape_unknown(const dp_shape *shape);

static inline const float *dp_item_curve(const dp_items *items, const dp_item *item) {
    return items->curves + item->curve;
}

/* Level 0 takes a special index, and so no record. */
static inline uint32_t dp_level_bytes(uint32_t level, uint32_t format) {
    return level ? (uint32_t)(sizeof(dapple_record) + dapple_record_bytes(level, format)) : 0;
}

static inline uint32_t dp_item_root(const dp_items *items, uint32_t item) {
    while (items->all[item].parent != item)
        item = items->all[item].parent;
    return item;
}

#endif
