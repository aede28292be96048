#include "core/plan/records.h"

#include "base/error.h"
#include "base/memory.h"

#include <math.h>

/* Where nothing is known yet, the forecast starts from this share, and so expects a fifth at the next level.
 */
#define LEAST_KNOWN 0.04f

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

/* If contours lay at random, a micro-triangle of half the size would escape them with the square root of the
 * chance. So the known share goes to its root with each level, which halves an unknown share that is small.
 */
void dp_forecast_shares(const dp_forecast *forecast, float *shares) {
    const float lasting = forecast->unknown - forecast->reducible, rest = 1 - lasting;
    float left = forecast->reducible > 0 ? DP_MIN(forecast->reducible / rest, 1 - LEAST_KNOWN) : 0;
    shares[forecast->level] = forecast->unknown;
    for (uint32_t level = forecast->level + 1u; level <= forecast->max_level; level++) {
        left /= 1 + sqrtf(1 - left);
        shares[level] = lasting + rest * left;
    }
}

static dapple_status find_shares(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    (void)worker, (void)error;
    const dp_pending_records *records = context;
    for (uint32_t i = first; i < end; i++) {
        dp_pending_record *record = &records->all[i];
        const dp_tree tree = dp_tree_of(record->stored);
        dp_unknown_shares(&tree, record->unknown);
        if (record->max_level > tree.level) {
            const dp_forecast *forecast = &records->pending->forecasts[record->chosen];
            /* Between the tree and a level that was probed, the same model runs backwards. */
            const float now = record->unknown[tree.level];
            float gained = now > 0 ? 1 - forecast->unknown / now : 0;
            for (uint32_t level = forecast->level; level-- > tree.level + 1u;) {
                gained *= gained;
                record->unknown[level] = now * (1 - gained);
            }
            dp_forecast_shares(forecast, record->unknown);
        }
        record->chosen = i;
    }
    return DAPPLE_OK;
}

static bool may_improve(const dp_pending_set *pending, uint32_t group) {
    return pending->forecasts && !pending->pinned[group] && pending->forecasts[group].reducible > 0;
}

/* Groups that are unknown throughout have one tree, but are not alike: finer levels will tell them apart. */
static void number_groups(dp_pending_records *records) {
    const dp_pending_set *pending = records->pending;
    for (uint32_t g = 0; g < pending->group_count; g++) {
        dp_stored_tree *stored = pending->trees[g];
        if (!stored->count && may_improve(pending, g)) {
            records->of_group[g] = records->count++;
            continue;
        }
        stored->mark = stored->mark ? stored->mark : ++records->count;
        records->of_group[g] = stored->mark - 1;
    }
}

/* Until the shares are found, `chosen` holds the group whose forecast the record takes. */
static void add_groups(dp_pending_records *records) {
    const dp_pending_set *pending = records->pending;
    for (uint32_t g = 0, next = 0; g < pending->group_count;) {
        const uint32_t number = records->of_group[g];
        dp_stored_tree *stored = pending->trees[g];
        dp_pending_record *record = &records->all[number];
        if (number == next) {
            *record = (dp_pending_record){.stored = stored,
                                          .children = {DP_NO_RECORD, DP_NO_RECORD},
                                          .max_level = stored->level,
                                          .format = stored->format};
            next++;
        }
        /* Summing run by run keeps most of a float's precision where many groups have one tree. */
        double worth = record->weight.worth, area = record->weight.area;
        for (; g < pending->group_count && records->of_group[g] == number; g++) {
            worth += pending->weights[g].worth;
            area += pending->weights[g].area;
            record->pinned |= pending->pinned[g];
            if (may_improve(pending, g) && pending->forecasts[g].max_level > record->max_level) {
                record->max_level = pending->forecasts[g].max_level;
                record->format = pending->forecasts[g].format;
                record->chosen = g;
            }
        }
        record->weight = (dp_weight){(float)worth, (float)area};
    }
}

dapple_status dp_records_create(dp_pending_records *records, dp_pending_set *pending, bool room_to_merge,
                                dapple_error *error) {
    const dapple_host *host = &pending->workers->host;
    *records = (dp_pending_records){
        .pending = pending, .of_group = dp_alloc(host, pending->group_count, sizeof *records->of_group)};
    if (!records->of_group)
        return DP_OUT_OF_MEMORY(error);
    number_groups(records);
    for (uint32_t g = 0; g < pending->group_count; g++)
        pending->trees[g]->mark = 0;
    records->all = dp_alloc(host, (size_t)records->count << room_to_merge, sizeof *records->all);
    if (!records->all)
        return DP_OUT_OF_MEMORY(error);
    add_groups(records);
    return dp_parallel_ranges(pending->workers, records->count, 1024, find_shares, records, error);
}

void dp_records_destroy(dp_pending_records *records) {
    if (records->pending) {
        dp_free(&records->pending->workers->host, records->all);
        dp_free(&records->pending->workers->host, records->of_group);
    }
    *records = (dp_pending_records){0};
}
