#include "core/plan/items.h"

#include "base/error.h"
#include "base/memory.h"

void dp_unknown_shares(const dp_tree *tree, float *shares) {
    uint32_t unknown[DAPPLE_MAX_LEVEL + 1];
    dp_tree_count_unknown(tree, unknown);
    float node = 1;
    for (uint32_t level = 0; level <= tree->level; level++, node /= 4)
        shares[level] = (float)unknown[level] * node;
}

float dp_shape_unknown(const dp_shape *shape) {
    const dp_tree tree = dp_shape_tree(shape);
    float shares[DAPPLE_MAX_LEVEL + 1];
    dp_unknown_shares(&tree, shares);
    return shares[tree.level];
}

static dapple_status find_curves(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    (void)worker, (void)error;
    const dp_items *items = context;
    for (const dp_item *item = items->all + first; item < items->all + end; item++) {
        const dp_tree tree = dp_shape_tree(item->shape);
        dp_unknown_shares(&tree, items->curves + item->curve);
    }
    return DAPPLE_OK;
}

void dp_items_weigh(dp_items *items) {
    const dp_draft *draft = items->draft;
    for (uint32_t i = 0; i < items->count; i++) {
        items->all[i].weight = (dp_weight){0, 0};
        items->all[i].pinned = false;
    }
    /* Summing run by run keeps most of a float's precision where many pieces have one shape. */
    for (uint32_t p = 0; p < draft->piece_count;) {
        const uint32_t number = items->of_piece[p];
        dp_item *item = &items->all[number];
        double worth = item->weight.worth, area = item->weight.area;
        for (; p < draft->piece_count && items->of_piece[p] == number; p++) {
            worth += draft->weights[p].worth;
            area += draft->weights[p].area;
            item->pinned |= draft->pinned[p];
        }
        item->weight = (dp_weight){(float)worth, (float)area};
    }
}

dapple_status dp_items_create(dp_items *items, dp_draft *draft, dapple_error *error) {
    const dapple_host *host = &draft->workers->host;
    *items =
        (dp_items){.draft = draft, .of_piece = dp_alloc(host, draft->piece_count, sizeof *items->of_piece)};
    if (!items->of_piece)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t p = 0; p < draft->piece_count; p++) {
        dp_shape *shape = draft->shapes[p];
        shape->mark = shape->mark ? shape->mark : ++items->count;
        items->of_piece[p] = shape->mark - 1;
    }
    items->all = dp_alloc(host, items->count, sizeof *items->all);
    uint32_t shares = 0, next = 0;
    for (uint32_t p = 0; p < draft->piece_count; p++) {
        if (items->of_piece[p] != next)
            continue;
        draft->shapes[p]->mark = 0;
        if (items->all)
            items->all[next] = (dp_item){.shape = draft->shapes[p], .curve = shares, .parent = next};
        shares += draft->shapes[p]->level + 1u;
        next++;
    }
    items->curves = dp_alloc(host, shares, sizeof *items->curves);
    if (!items->all || !items->curves)
        return DP_OUT_OF_MEMORY(error);
    dp_items_weigh(items);
    return dp_parallel_ranges(draft->workers, items->count, 512, find_curves, items, error);
}

void dp_items_destroy(dp_items *items) {
    const dapple_host *host = &items->draft->workers->host;
    dp_free(host, items->all);
    dp_free(host, items->of_piece);
    dp_free(host, items->curves);
}
