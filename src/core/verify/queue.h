/* A bounded queue of triangles to check. It checks equal claims once, and on all threads. */
#ifndef DP_VERIFY_QUEUE_H
#define DP_VERIFY_QUEUE_H

#include "base/workers.h"
#include "core/verify/claim.h"

/* A triangle under one of its surfaces. */
typedef struct dp_triangle_ref {
    uint32_t mesh, surface, triangle;
    float *wrong_share; /* raised to the worst of its surfaces; in 4-state data, above 0 only by a fault */
} dp_triangle_ref;

typedef struct dp_verify_queue {
    const dapple_set *set;
    dp_workers *workers;
    dapple_verdict *verdict; /* gets the faults */

    /* The rest is private. */
    struct dp_claim_check *checks;
    struct dp_queue_entry *entries;
    uint32_t *table;
    uint32_t capacity, check_count, done_count, entry_count, checks_per_item;
    const dapple_material *material; /* the last one added */
    uint64_t material_hash;
} dp_verify_queue;

/* The first three fields are set and the rest zero. Destroy it after a failure too. */
dapple_status dp_verify_queue_init(dp_verify_queue *queue, uint64_t expected, dapple_error *error);
void dp_verify_queue_destroy(dp_verify_queue *queue);

static inline bool dp_verify_queue_is_full(const dp_verify_queue *queue) {
    return queue->entry_count == queue->capacity || queue->check_count == queue->capacity;
}

/* `mips` must stay valid until the next dp_verify_queue_run(). */
void dp_verify_queue_add(dp_verify_queue *queue, dp_triangle_ref triangle, const dp_claim *claim,
                         const dapple_material *material, const dp_range_pyramid *mips);

/* Checks all that is queued, records the results in the order of adding, and empties the queue. */
dapple_status dp_verify_queue_run(dp_verify_queue *queue, dapple_error *error);

/* Drops the results that an empty queue keeps for equal claims to come. */
void dp_verify_queue_forget(dp_verify_queue *queue);

#endif
