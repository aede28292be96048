/* Builds the forest: joins similar records, pair by pair, into ones that know only what both know. A merge is
 * only an offer, which dp_choose() takes at the prices where it pays. */
#ifndef DP_MERGE_H
#define DP_MERGE_H

#include "core/plan/records.h"

/* Similar trees cannot be told from others below this level, so groups are classified to it at least. */
#define DP_MERGE_LEVEL 4

typedef struct dp_merge_entry dp_merge_entry;

typedef struct dp_merger {
    dp_pending_records *records;
    uint32_t count; /* of the records that may still merge */

    /* The rest is private. */
    dp_store *store; /* of the merged trees */
    dp_merge_entry *entries;
    struct dp_ranked *order; /* of the entries that may still merge, with their keys for the next round */
    struct dp_ranked *spare;
    dp_pending_record *made; /* by the round in hand; each task has a range */
    uint32_t *made_before;   /* per task: how many it made, and then how many the earlier ones did */
    uint32_t round;
    double price, record_cost;
} dp_merger;

/* The records have room to merge. Destroy the merger whether this succeeds or not, and only once they are no
 * longer needed. */
dapple_status dp_merger_create(dp_merger *merger, dp_pending_records *records, dapple_error *error);
void dp_merger_destroy(dp_merger *merger);

/* Merges each record at most once, where the bytes and the record that this saves are worth more than what it
 * turns unknown. */
dapple_status dp_merge_round(dp_merger *merger, double price, double record_cost, dapple_error *error);

/* Makes the merge of two records that may merge, without adding it to the list. */
dapple_status dp_merge_pair(const dp_merger *merger, uint32_t a, uint32_t b, dp_pending_record *merged,
                            dapple_error *error);

/* A 4-state record's unknown worth plus the price of its bytes, at its best level. */
double dp_least_cost(const dp_pending_record *record, double price, double record_cost);

#endif
