/* The records that a set could have. There is one for each distinct tree, and merging adds one for each pair
 * that it joins, which makes a forest. A set takes a cut through that forest, and a level for each record. */
#ifndef DP_RECORDS_H
#define DP_RECORDS_H

#include "core/plan/pending_set.h"

#define DP_NO_RECORD UINT32_MAX

typedef struct dp_pending_record {
    dp_stored_tree *stored;
    dp_weight weight;
    uint32_t children[2]; /* DP_NO_RECORD unless it is a merge; they come before it in the list */
    uint32_t groups;      /* that it serves */
    uint8_t level;        /* of the stored tree */
    uint8_t max_level, format;
    bool pinned;
    float skipped_gain; /* the share that dp_skip_slow_levels() gave up knowing */
    /* Its unknown share at each level up to max_level. Past the stored tree's level that is a forecast. */
    float unknown[DAPPLE_MAX_LEVEL + 1];
} dp_pending_record;

/* A run of the list. If it is `independent`, none of its records is the child of another in it. */
typedef struct dp_record_layer {
    uint32_t end;
    bool independent;
} dp_record_layer;

#define DP_MOST_LAYERS 32
#define DP_RECORDS_PER_TASK 4096 /* for passes that do little with each */

typedef struct dp_pending_records {
    dp_pending_set *pending;
    dp_pending_record *all;
    uint32_t *parents; /* per record: its merge, or DP_NO_RECORD */
    uint32_t count;
    uint32_t *of_group;
    dp_record_layer layers[DP_MOST_LAYERS];
    uint32_t layer_count;
} dp_pending_records;

/* The pending set has been weighed. With `room_to_merge` the list has room for twice its count. Destroy the
 * records whether this succeeds or not. */
dapple_status dp_records_create(dp_pending_records *records, dp_pending_set *pending, bool room_to_merge,
                                dapple_error *error);
void dp_records_destroy(dp_pending_records *records);

/* Takes in the `count` records that lie past the end of the list, whose children are all in it. */
void dp_records_extend(dp_pending_records *records, uint32_t count);

/* A tree's unknown share at each level up to its own. */
void dp_unknown_shares(const dp_tree *tree, float *shares);

/* The share at its own level. */
float dp_unknown_share(const dp_stored_tree *stored);

/* Fills in the unknown shares from the forecast's level to its max_level. */
void dp_forecast_shares(const dp_forecast *forecast, float *shares);

/* A finer level takes the bytes of one record, but the time of all its groups. This forecasts no gain at a
 * high level that leaves most unknown, if those micro-triangles at `work_price` cost more than the record is
 * worth. */
void dp_skip_slow_levels(dp_pending_record *record, double work_price);

/* Level 0 takes a special index, and so no record. */
static inline uint32_t dp_level_bytes(uint32_t level, uint32_t format) {
    return level ? (uint32_t)(sizeof(dapple_record) + dapple_record_bytes(level, format)) : 0;
}

#endif
