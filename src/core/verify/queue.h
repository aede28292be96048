/* A bounded queue of triangles to judge. It judges equal claims once, and on all threads. */
#ifndef DP_VERIFY_QUEUE_H
#define DP_VERIFY_QUEUE_H

#include "base/workers.h"
#include "core/verify/claim.h"

/* A triangle under one of its surfaces. */
typedef struct dp_defendant {
    uint32_t mesh, surface, triangle;
    float *wrong_share; /* raised to the worst of its surfaces; in 4-state data, above 0 only by a fault */
} dp_defendant;

typedef struct dp_docket {
    const dapple_set *set;
    dp_workers *workers;
    dapple_verdict *verdict; /* gets the faults */

    /* The rest is private. */
    struct dp_trial *trials;
    struct dp_docket_entry *entries;
    uint32_t *table;
    uint32_t capacity, trial_count, entry_count, trials_per_item;
} dp_docket;

/* The first three fields are set and the rest zero. Destroy it after a failure too. */
dapple_status dp_docket_init(dp_docket *docket, uint64_t expected, dapple_error *error);
void dp_docket_destroy(dp_docket *docket);

static inline bool dp_docket_is_full(const dp_docket *docket) {
    return docket->entry_count == docket->capacity;
}

/* `mips` must stay valid until the next dp_docket_judge(). */
void dp_docket_add(dp_docket *docket, dp_defendant defendant, const dp_claim *claim,
                   const dapple_material *material, const dp_ranges *mips);

/* Judges all that is queued, records the results in the order of adding, and empties the queue. */
dapple_status dp_docket_judge(dp_docket *docket, dapple_error *error);

#endif
