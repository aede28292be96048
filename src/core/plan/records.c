#include "core/plan/records.h"

#include "base/error.h"
#include "base/memory.h"

void dp_unknown_shares(const dp_tree *tree, float *shares) {
    uint32_t unknown[DAPPLE_MAX_LEVEL + 1];
    dp_tree_count_unknown(tree, unknown);
    float node = 1;
    for (uint32_t level = 0; level <= tree->level; level++, node /= 4)
        shares[level] = (float)unknown[level] * node;
}

float dp_unknown_share(const dp_stored_tree *stored) {
    const dp_tree tree = dp_tree_of(stored);
    float shares[DAPPLE_MAX_LEVEL + 1];
    dp_unknown_shares(&tree, shares);
    return shares[tree.level];
}

static dapple_status find_curves(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    (void)worker, (void)error;
    const dp_pending_records *records = context;
    for (const dp_pending_record *record = records->all + first; record < records->all + end; record++) {
        const dp_tree tree = dp_tree_of(record->stored);
        dp_unknown_shares(&tree, records->curves + record->curve);
    }
    return DAPPLE_OK;
}

void dp_records_weigh(dp_pending_records *records) {
    const dp_pending_set *pending = records->pending;
    for (uint32_t i = 0; i < records->count; i++) {
        records->all[i].weight = (dp_weight){0, 0};
        records->all[i].pinned = false;
    }
    /* Summing run by run keeps most of a float's precision where many groups have one tree. */
    for (uint32_t p = 0; p < pending->group_count;) {
        const uint32_t number = records->of_group[p];
        dp_pending_record *record = &records->all[number];
        double worth = record->weight.worth, area = record->weight.area;
        for (; p < pending->group_count && records->of_group[p] == number; p++) {
            worth += pending->weights[p].worth;
            area += pending->weights[p].area;
            record->pinned |= pending->pinned[p];
        }
        record->weight = (dp_weight){(float)worth, (float)area};
    }
}

dapple_status dp_records_create(dp_pending_records *records, dp_pending_set *pending, dapple_error *error) {
    const dapple_host *host = &pending->workers->host;
    *records = (dp_pending_records){
        .pending = pending, .of_group = dp_alloc(host, pending->group_count, sizeof *records->of_group)};
    if (!records->of_group)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t p = 0; p < pending->group_count; p++) {
        dp_stored_tree *stored = pending->trees[p];
        stored->mark = stored->mark ? stored->mark : ++records->count;
        records->of_group[p] = stored->mark - 1;
    }
    records->all = dp_alloc(host, records->count, sizeof *records->all);
    uint32_t shares = 0, next = 0;
    for (uint32_t p = 0; p < pending->group_count; p++) {
        if (records->of_group[p] != next)
            continue;
        pending->trees[p]->mark = 0;
        if (records->all)
            records->all[next] =
                (dp_pending_record){.stored = pending->trees[p], .curve = shares, .parent = next};
        shares += pending->trees[p]->level + 1u;
        next++;
    }
    records->curves = dp_alloc(host, shares, sizeof *records->curves);
    if (!records->all || !records->curves)
        return DP_OUT_OF_MEMORY(error);
    dp_records_weigh(records);
    return dp_parallel_ranges(pending->workers, records->count, 512, find_curves, records, error);
}

void dp_records_destroy(dp_pending_records *records) {
    const dapple_host *host = &records->pending->workers->host;
    dp_free(host, records->all);
    dp_free(host, records->of_group);
    dp_free(host, records->curves);
}
