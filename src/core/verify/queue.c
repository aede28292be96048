#include "core/verify/queue.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"

#include <float.h>
#include <string.h>

#define MOST_ENTRIES (1u << 17)

typedef struct dp_trial {
    dp_claim claim;
    const dapple_material *material;
    const dp_ranges *mips;
    uint32_t slot;
    dp_ruling ruling;
} dp_trial;

typedef struct dp_docket_entry {
    dp_defendant defendant;
    uint32_t trial;
} dp_docket_entry;

dapple_status dp_docket_init(dp_docket *docket, uint64_t expected, dapple_error *error) {
    const dapple_host *host = &docket->workers->host;
    docket->capacity = 1;
    while (docket->capacity < DP_MIN(expected, MOST_ENTRIES))
        docket->capacity *= 2;
    docket->trials = dp_alloc(host, docket->capacity, sizeof *docket->trials);
    docket->entries = dp_alloc(host, docket->capacity, sizeof *docket->entries);
    docket->table = dp_alloc_zero(host, 2 * (size_t)docket->capacity, sizeof *docket->table);
    return docket->trials && docket->entries && docket->table ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

void dp_docket_destroy(dp_docket *docket) {
    dp_free(&docket->workers->host, docket->trials);
    dp_free(&docket->workers->host, docket->entries);
    dp_free(&docket->workers->host, docket->table);
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

void dp_docket_add(dp_docket *docket, dp_defendant defendant, const dp_claim *claim,
                   const dapple_material *material, const dp_ranges *mips) {
    /* The table holds 1 + a trial's number, or 0. */
    const uint32_t mask = 2 * docket->capacity - 1;
    uint32_t slot = (uint32_t)XXH3_64bits_withSeed(claim, sizeof *claim, (uintptr_t)material) & mask;
    for (; docket->table[slot]; slot = (slot + 1) & mask) {
        const dp_trial *trial = &docket->trials[docket->table[slot] - 1];
        if (trial->material == material && same_bytes(&trial->claim, claim, sizeof *claim))
            break;
    }
    if (!docket->table[slot]) {
        docket->trials[docket->trial_count++] =
            (dp_trial){.claim = *claim, .material = material, .mips = mips, .slot = slot};
        docket->table[slot] = docket->trial_count;
    }
    docket->entries[docket->entry_count++] = (dp_docket_entry){defendant, docket->table[slot] - 1};
}

static dapple_status judge_some(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    (void)error;
    const dp_docket *docket = context;
    const size_t first = item * docket->trials_per_item;
    for (size_t i = first; i < DP_MIN(first + docket->trials_per_item, docket->trial_count); i++) {
        dp_trial *trial = &docket->trials[i];
        trial->ruling = dp_claim_judge(&trial->claim, docket->set, trial->material, trial->mips);
    }
    return DAPPLE_OK;
}

static void record_ruling(dapple_verdict *verdict, const dp_defendant *defendant, const dp_ruling *ruling) {
    const bool first_fault = ruling->found && *defendant->wrong_share == 0;
    *defendant->wrong_share = DP_MAX(*defendant->wrong_share, ruling->wrong_share);
    if (!first_fault)
        return;
    *defendant->wrong_share = DP_MAX(*defendant->wrong_share, FLT_MIN);
    if (verdict->fault_count < DAPPLE_MAX_FAULTS) {
        dapple_fault *fault = &verdict->faults[verdict->fault_count++];
        *fault = ruling->fault;
        fault->mesh = defendant->mesh;
        fault->surface = defendant->surface;
        fault->triangle = defendant->triangle;
    }
}

dapple_status dp_docket_judge(dp_docket *docket, dapple_error *error) {
    docket->trials_per_item = docket->trial_count / 1024 + 1;
    const size_t items = (docket->trial_count + docket->trials_per_item - 1) / docket->trials_per_item;
    DP_TRY(dp_parallel_for(docket->workers, items, judge_some, docket, error));
    for (uint32_t i = 0; i < docket->entry_count; i++) {
        const dp_docket_entry *entry = &docket->entries[i];
        record_ruling(docket->verdict, &entry->defendant, &docket->trials[entry->trial].ruling);
    }
    for (uint32_t i = 0; i < docket->trial_count; i++)
        docket->table[docket->trials[i].slot] = 0;
    docket->trial_count = docket->entry_count = 0;
    return DAPPLE_OK;
}
