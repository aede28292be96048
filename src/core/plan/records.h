/* A pending set's distinct trees, each with what it weighs and what every level would leave unknown. */
#ifndef DP_RECORDS_H
#define DP_RECORDS_H

#include "core/plan/pending_set.h"

typedef struct dp_pending_record {
    dp_stored_tree *stored;
    dp_weight weight;
    uint32_t curve;  /* where its unknown shares start, one for each level up to the tree's */
    uint32_t parent; /* itself, or the record that it was merged into */
    uint8_t level;   /* the choice */
    bool pinned;
} dp_pending_record;

typedef struct dp_pending_records {
    dp_pending_set *pending;
    dp_pending_record *all;
    uint32_t count;
    uint32_t *of_group;
    float *curves;
} dp_pending_records;

/* The pending set has been weighed. Destroy the records whether this succeeds or not. */
dapple_status dp_records_create(dp_pending_records *records, dp_pending_set *pending, dapple_error *error);
void dp_records_destroy(dp_pending_records *records);

/* Takes the pending set's weights and pins again. */
void dp_records_weigh(dp_pending_records *records);

void dp_unknown_shares(const dp_tree *tree, float *shares);

/* The share at its own level. */
float dp_unknown_share(const dp_stored_tree *stored);

static inline const float *dp_record_curve(const dp_pending_records *records,
                                           const dp_pending_record *record) {
    return records->curves + record->curve;
}

/* Level 0 takes a special index, and so no record. */
static inline uint32_t dp_level_bytes(uint32_t level, uint32_t format) {
    return level ? (uint32_t)(sizeof(dapple_record) + dapple_record_bytes(level, format)) : 0;
}

static inline uint32_t dp_record_root(const dp_pending_records *records, uint32_t record) {
    while (records->all[record].parent != record)
        record = records->all[record].parent;
    return record;
}

#endif
