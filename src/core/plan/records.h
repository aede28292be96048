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
    uint32_t chosen;      /* itself, or the merge that the last choice put in its place */
    uint8_t level;        /* of the last choice */
    uint8_t max_level, format;
    bool pinned, has_parent;
    /* Its unknown share at each level up to max_level. Past the stored tree's level that is a forecast. */
    float unknown[DAPPLE_MAX_LEVEL + 1];
} dp_pending_record;

typedef struct dp_pending_records {
    dp_pending_set *pending;
    dp_pending_record *all;
    uint32_t count;
    uint32_t *of_group;
} dp_pending_records;

/* The pending set has been weighed. With `room_to_merge` the list has room for twice its count. Destroy the
 * records whether this succeeds or not. */
dapple_status dp_records_create(dp_pending_records *records, dp_pending_set *pending, bool room_to_merge,
                                dapple_error *error);
void dp_records_destroy(dp_pending_records *records);

/* A tree's unknown share at each level up to its own. */
void dp_unknown_shares(const dp_tree *tree, float *shares);

/* The share at its own level. */
float dp_unknown_share(const dp_stored_tree *stored);

/* Fills in the unknown shares from the forecast's level to its max_level. */
void dp_forecast_shares(const dp_forecast *forecast, float *shares);

/* Level 0 takes a special index, and so no record. */
static inline uint32_t dp_level_bytes(uint32_t level, uint32_t format) {
    return level ? (uint32_t)(sizeof(dapple_record) + dapple_record_bytes(level, format)) : 0;
}

#endif
