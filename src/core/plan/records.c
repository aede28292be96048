#include "core/plan/records.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"
#include "core/plan/distinct.h"

#include <math.h>

/* Where nothing is known yet, the forecast starts from this share, and so expects a fifth at the next level.
 */
#define LEAST_KNOWN 0.04f

/* From here on a triangle that stays mostly unknown takes milliseconds to classify. */
#define LOWEST_SLOW_LEVEL 8u

#define PREFETCHED 16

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

void dp_skip_slow_levels(dp_pending_record *record, double work_price) {
    record->skipped_gain = 0;
    for (uint32_t level = DP_MAX(record->level + 1u, LOWEST_SLOW_LEVEL); level <= record->max_level;
         level++) {
        const double repeated = (double)record->unknown[level] * (1u << 2 * level) * (record->groups - 1);
        if (record->unknown[level] > 0.5f && repeated * work_price > record->weight.worth) {
            record->skipped_gain = record->unknown[level - 1] - record->unknown[level];
            record->unknown[level] = record->unknown[level - 1];
        }
    }
}

static void find_shares(dp_pending_record *record, const dp_forecast *forecast) {
    const dp_tree tree = dp_tree_of(record->stored);
    dp_unknown_shares(&tree, record->unknown);
    if (!forecast)
        return;
    /* Between the tree and a level that was probed, the same model runs backwards. */
    const float now = record->unknown[tree.level];
    float gained = now > 0 ? 1 - forecast->unknown / now : 0;
    for (uint32_t level = forecast->level; level-- > tree.level + 1u;) {
        gained *= gained;
        record->unknown[level] = now * (1 - gained);
    }
    dp_forecast_shares(forecast, record->unknown);
}

/* What the groups of one record come to. */
typedef struct group_total {
    dp_weight_sum weight;
    uint32_t group; /* the one that may go to the finest level */
    uint32_t count;
    uint8_t max_level;
    bool pinned;
} group_total;

typedef struct record_maker {
    dp_pending_records *records;
    dp_stored_tree **keys; /* per group: its tree, or NULL if it has a record to itself */
    uint32_t *firsts;      /* per record: its first group */
    group_total *totals;
} record_maker;

static bool may_improve(const dp_pending_set *pending, uint32_t g) {
    return pending->forecasts && !pending->pinned[g] && pending->forecasts[g].reducible > 0;
}

/* Groups that are unknown throughout have one tree, but are not alike: finer levels will tell them apart. */
static void list_keys(void *context, uint32_t first, uint32_t end) {
    const record_maker *maker = context;
    const dp_pending_set *pending = maker->records->pending;
    for (uint32_t g = first; g < end; g++)
        maker->keys[g] = may_improve(pending, g) && !pending->trees[g]->count ? NULL : pending->trees[g];
}

static void sum_groups(const record_maker *maker) {
    const dp_pending_set *pending = maker->records->pending;
    const uint32_t *of_group = maker->records->of_group;
    for (uint32_t g = 0, count = 0; g < pending->group_count; g++) {
        DP_PREFETCH(&maker->totals[of_group[DP_MIN(g + PREFETCHED, pending->group_count - 1)]]);
        group_total *total = &maker->totals[of_group[g]];
        if (of_group[g] == count) {
            *total = (group_total){.group = g};
            count++;
        }
        dp_add_weight(&total->weight, pending->weights[g].worth, pending->weights[g].area);
        total->count++;
        total->pinned |= pending->pinned[g];
        if (may_improve(pending, g) && pending->forecasts[g].max_level > total->max_level) {
            total->max_level = pending->forecasts[g].max_level;
            total->group = g;
        }
    }
}

static dapple_status make_records(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                  dapple_error *error) {
    (void)worker, (void)error;
    const record_maker *maker = context;
    const dp_pending_set *pending = maker->records->pending;
    for (uint32_t i = first; i < end; i++) {
        const group_total *total = &maker->totals[i];
        dp_stored_tree *stored = pending->trees[total->group];
        const dp_forecast *forecast =
            total->max_level > stored->level ? &pending->forecasts[total->group] : NULL;
        maker->records->all[i] =
            (dp_pending_record){.stored = stored,
                                .weight = {(float)total->weight.worth, (float)total->weight.area},
                                .children = {DP_NO_RECORD, DP_NO_RECORD},
                                .groups = total->count,
                                .level = stored->level,
                                .max_level = DP_MAX(total->max_level, stored->level),
                                .format = forecast ? forecast->format : stored->format,
                                .pinned = total->pinned};
        find_shares(&maker->records->all[i], forecast);
        dp_skip_slow_levels(&maker->records->all[i], pending->work_price);
        maker->records->parents[i] = DP_NO_RECORD;
    }
    return DAPPLE_OK;
}

static dapple_status add_groups(record_maker *maker, bool room_to_merge, dapple_error *error) {
    dp_pending_records *records = maker->records;
    const dp_pending_set *pending = records->pending;
    dp_workers *workers = pending->workers;
    dp_parallel_pass(workers, pending->group_count, 4 * DP_RECORDS_PER_TASK, list_keys, maker);
    const uint32_t count = dp_number_trees(workers, maker->keys, pending->group_count, records->of_group,
                                           maker->firsts, maker->firsts + pending->group_count);
    maker->totals = dp_alloc_shared(workers, count, sizeof *maker->totals);
    records->all = dp_alloc_shared(workers, (size_t)count << room_to_merge, sizeof *records->all);
    records->parents = dp_alloc(&workers->host, (size_t)count << room_to_merge, sizeof *records->parents);
    if (!maker->totals || !records->all || !records->parents)
        return DP_OUT_OF_MEMORY(error);
    sum_groups(maker);
    dp_records_extend(records, count);
    return dp_parallel_ranges(pending->workers, count, 1024, make_records, maker, error);
}

dapple_status dp_records_create(dp_pending_records *records, dp_pending_set *pending, bool room_to_merge,
                                dapple_error *error) {
    const dapple_host *host = &pending->workers->host;
    *records = (dp_pending_records){
        .pending = pending, .of_group = dp_alloc(host, pending->group_count, sizeof *records->of_group)};
    record_maker maker = {.records = records,
                          .keys = dp_alloc(host, pending->group_count, sizeof(dp_stored_tree *)),
                          .firsts = dp_alloc(host, pending->group_count, 2 * sizeof *maker.firsts)};
    const dapple_status status = records->of_group && maker.keys && maker.firsts
                                     ? add_groups(&maker, room_to_merge, error)
                                     : DP_OUT_OF_MEMORY(error);
    dp_free(host, maker.keys);
    dp_free(host, maker.firsts);
    dp_free(host, maker.totals);
    return status;
}

/* Runs that are too short to share out are joined. */
void dp_records_extend(dp_pending_records *records, uint32_t count) {
    const bool independent = count > DP_RECORDS_PER_TASK && records->layer_count + 1 < DP_MOST_LAYERS;
    if (independent || !records->layer_count || records->layers[records->layer_count - 1].independent)
        records->layer_count++;
    records->count += count;
    records->layers[records->layer_count - 1] = (dp_record_layer){records->count, independent};
}

void dp_records_destroy(dp_pending_records *records) {
    if (records->pending) {
        dp_free(&records->pending->workers->host, records->all);
        dp_free(&records->pending->workers->host, records->parents);
        dp_free(&records->pending->workers->host, records->of_group);
    }
    *records = (dp_pending_records){0};
}
