#include "core/verify/queue.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"

#include <float.h>
#include <string.h>

#define MOST_ENTRIES (1u << 17)

typedef struct dp_claim_check {
    dp_claim claim;
    const dapple_material *material;
    const dp_range_pyramid *mips;
    uint32_t slot;
    dp_claim_result result;
} dp_claim_check;

typedef struct dp_queue_entry {
    dp_triangle_ref triangle;
    uint32_t check;
} dp_queue_entry;

dapple_status dp_verify_queue_init(dp_verify_queue *queue, uint64_t expected, dapple_error *error) {
    const dapple_host *host = &queue->workers->host;
    queue->capacity = 1;
    while (queue->capacity < DP_MIN(expected, MOST_ENTRIES))
        queue->capacity *= 2;
    queue->checks = dp_alloc(host, queue->capacity, sizeof *queue->checks);
    queue->entries = dp_alloc(host, queue->capacity, sizeof *queue->entries);
    queue->table = dp_alloc_zero(host, 2 * (size_t)queue->capacity, sizeof *queue->table);
    return queue->checks && queue->entries && queue->table ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

void dp_verify_queue_destroy(dp_verify_queue *queue) {
    dp_free(&queue->workers->host, queue->checks);
    dp_free(&queue->workers->host, queue->entries);
    dp_free(&queue->workers->host, queue->table);
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

void dp_verify_queue_add(dp_verify_queue *queue, dp_triangle_ref triangle, const dp_claim *claim,
                         const dapple_material *material, const dp_range_pyramid *mips) {
    /* The table holds 1 + a check's number, or 0. */
    const uint32_t mask = 2 * queue->capacity - 1;
    if (material != queue->material) {
        queue->material = material;
        queue->material_hash = XXH3_64bits(material, sizeof *material);
    }
    uint32_t slot = (uint32_t)XXH3_64bits_withSeed(claim, sizeof *claim, queue->material_hash) & mask;
    for (; queue->table[slot]; slot = (slot + 1) & mask) {
        const dp_claim_check *check = &queue->checks[queue->table[slot] - 1];
        /* Callers often give each mesh a copy of its material. Padding that differs only costs time. */
        if (same_bytes(&check->claim, claim, sizeof *claim) &&
            (check->material == material || same_bytes(check->material, material, sizeof *material)))
            break;
    }
    if (!queue->table[slot]) {
        queue->checks[queue->check_count++] =
            (dp_claim_check){.claim = *claim, .material = material, .mips = mips, .slot = slot};
        queue->table[slot] = queue->check_count;
    }
    queue->entries[queue->entry_count++] = (dp_queue_entry){triangle, queue->table[slot] - 1};
}

static dapple_status check_some(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    (void)error;
    const dp_verify_queue *queue = context;
    const size_t first = queue->done_count + item * queue->checks_per_item;
    for (size_t i = first; i < DP_MIN(first + queue->checks_per_item, queue->check_count); i++) {
        dp_claim_check *check = &queue->checks[i];
        check->result = dp_check_claim(&check->claim, queue->set, check->material, check->mips);
    }
    return DAPPLE_OK;
}

static void record_result(dapple_verdict *verdict, const dp_triangle_ref *triangle,
                          const dp_claim_result *result) {
    const bool first_fault = result->found && *triangle->wrong_share == 0;
    *triangle->wrong_share = DP_MAX(*triangle->wrong_share, result->wrong_share);
    if (!first_fault)
        return;
    *triangle->wrong_share = DP_MAX(*triangle->wrong_share, FLT_MIN);
    if (verdict->fault_count < DAPPLE_MAX_FAULTS) {
        dapple_fault *fault = &verdict->faults[verdict->fault_count++];
        *fault = result->fault;
        fault->mesh = triangle->mesh;
        fault->surface = triangle->surface;
        fault->triangle = triangle->triangle;
    }
}

dapple_status dp_verify_queue_run(dp_verify_queue *queue, dapple_error *error) {
    const uint32_t due = queue->check_count - queue->done_count;
    queue->checks_per_item = due / 1024 + 1;
    const size_t items = (due + queue->checks_per_item - 1) / queue->checks_per_item;
    DP_TRY(dp_parallel_for(queue->workers, items, check_some, queue, error));
    for (uint32_t i = 0; i < queue->entry_count; i++) {
        const dp_queue_entry *entry = &queue->entries[i];
        record_result(queue->verdict, &entry->triangle, &queue->checks[entry->check].result);
    }
    queue->entry_count = 0;
    queue->done_count = queue->check_count;
    if (queue->check_count == queue->capacity)
        dp_verify_queue_forget(queue);
    return DAPPLE_OK;
}

void dp_verify_queue_forget(dp_verify_queue *queue) {
    for (uint32_t i = 0; i < queue->check_count; i++)
        queue->table[queue->checks[i].slot] = 0;
    queue->check_count = queue->done_count = 0;
}
