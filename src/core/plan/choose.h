/* Chooses each record's level, by taking the steps that remove the most unknown worth per byte first. */
#ifndef DP_CHOOSE_H
#define DP_CHOOSE_H

#include "base/keys.h"
#include "core/plan/records.h"

/* Spending stops at whichever of these comes first. */
typedef struct dp_goal {
    double least_yield; /* unknown worth removed per byte */
    uint64_t bytes;
    double unknown; /* as a share of the area; negative for none */
} dp_goal;

typedef struct dp_choice {
    uint64_t bytes; /* of records and states, before any sharing that lowering brings */
    double unknown; /* share of the area */
    double loss;    /* unknown share of the worth */
    double yield;   /* of the best step that was not taken; 0 if all were */
} dp_choice;

typedef struct dp_steps {
    dp_pending_records *records;
    dp_ranked *sorted;
    size_t count, capacity;
} dp_steps;

/* Lists the steps of the records as they now are. `steps` starts as zeros, and may be listed again. */
dapple_status dp_steps_list(dp_steps *steps, dp_pending_records *records, dapple_error *error);
void dp_steps_destroy(dp_steps *steps);

/* Sets the records' levels. Pinned ones get theirs even past the goal. */
dp_choice dp_choose(const dp_steps *steps, const dp_goal *goal);

#endif
