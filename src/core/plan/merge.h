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
    struct dp_ranked *order;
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

#endif
