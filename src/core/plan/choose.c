#include "core/plan/choose.h"

#include "base/error.h"
#include "base/memory.h"

/* A step is a record's number, above the level that it goes to. */
enum {
    LEVEL_BITS = 4,
    SMALLEST_STEP = 1 /* byte, from level 1 to 2 with two states */
};

static double yield_of(const dp_pending_records *records, const dp_pending_record *record, uint32_t from,
                       uint32_t to) {
    const float *unknown = dp_record_curve(records, record);
    const uint32_t bytes =
        dp_level_bytes(to, record->stored->format) - dp_level_bytes(from, record->stored->format);
    return (double)record->weight.worth * (unknown[from] - unknown[to]) / bytes;
}

static bool is_free(const dp_pending_records *records, uint32_t number) {
    return records->all[number].parent == number && !records->all[number].pinned;
}

/* The steps follow the lower convex hull of unknown share against bytes, so their yields only fall. */
static void list_record(dp_steps *steps, uint32_t number) {
    const dp_pending_record *record = &steps->records->all[number];
    for (uint32_t from = 0, to; from < record->stored->level; from = to) {
        double best = 0;
        to = from;
        for (uint32_t level = from + 1; level <= record->stored->level; level++) {
            const double yield = yield_of(steps->records, record, from, level);
            to = yield > best ? level : to;
            best = DP_MAX(yield, best);
        }
        if (to == from)
            return;
        steps->sorted[steps->count++] = (dp_ranked){dp_descending_key(best), number << LEVEL_BITS | to};
    }
}

dapple_status dp_steps_list(dp_steps *steps, dp_pending_records *records, dapple_error *error) {
    size_t most = 0;
    for (uint32_t i = 0; i < records->count; i++)
        most += is_free(records, i) ? records->all[i].stored->level : 0;
    steps->records = records;
    steps->count = 0;
    if (!dp_reserve(&records->pending->workers->host, &steps->sorted, &steps->capacity, 2 * most + 1,
                    sizeof *steps->sorted))
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < records->count; i++)
        if (is_free(records, i))
            list_record(steps, i);
    dp_sort_ranked(steps->sorted, steps->sorted + steps->count, steps->count);
    return DAPPLE_OK;
}

void dp_steps_destroy(dp_steps *steps) {
    if (steps->records)
        dp_free(&steps->records->pending->workers->host, steps->sorted);
}

static dp_choice after_raising(const dp_pending_records *records, const dp_pending_record *record,
                               uint32_t level, dp_choice choice) {
    const float *unknown = dp_record_curve(records, record);
    choice.bytes +=
        dp_level_bytes(level, record->stored->format) - dp_level_bytes(record->level, record->stored->format);
    choice.unknown -= (double)record->weight.area * (unknown[record->level] - unknown[level]);
    choice.loss -= (double)record->weight.worth * (unknown[record->level] - unknown[level]);
    return choice;
}

/* The last step need not be the one of best yield: any that reaches the goal will do, so take the least. */
static dp_choice finish_cheaply(const dp_pending_records *records, const dp_goal *goal, dp_choice choice) {
    dp_choice best = {.bytes = UINT64_MAX};
    uint32_t best_record = 0, best_level = 0;
    for (uint32_t i = 0; i < records->count; i++) {
        const dp_pending_record *record = &records->all[i];
        for (uint32_t level = record->level + 1u; is_free(records, i) && level <= record->stored->level;
             level++) {
            const dp_choice raised = after_raising(records, record, level, choice);
            if (raised.unknown <= goal->unknown && raised.bytes < best.bytes) {
                best = raised;
                best_record = i;
                best_level = level;
            }
        }
    }
    records->all[best_record].level = (uint8_t)best_level;
    return best;
}

static dp_choice start(const dp_pending_records *records) {
    dp_choice choice = {.unknown = records->pending->lost.area, .loss = records->pending->lost.worth};
    for (uint32_t i = 0; i < records->count; i++) {
        dp_pending_record *record = &records->all[i];
        if (record->parent != i)
            continue;
        record->level = record->pinned ? record->stored->level : 0;
        choice.bytes += dp_level_bytes(record->level, record->stored->format);
        choice.unknown += (double)record->weight.area * dp_record_curve(records, record)[record->level];
        choice.loss += (double)record->weight.worth * dp_record_curve(records, record)[record->level];
    }
    return choice;
}

dp_choice dp_choose(const dp_steps *steps, const dp_goal *goal) {
    const dp_pending_records *records = steps->records;
    dp_choice choice = start(records);
    for (size_t s = 0; s < steps->count; s++) {
        dp_pending_record *record = &records->all[steps->sorted[s].value >> LEVEL_BITS];
        uint32_t level = steps->sorted[s].value & ((1u << LEVEL_BITS) - 1);
        const double yield = yield_of(records, record, record->level, level);
        dp_choice raised = after_raising(records, record, level, choice);
        const bool stops = yield < goal->least_yield || choice.unknown <= goal->unknown;
        if (choice.yield == 0 && (stops || raised.bytes > goal->bytes || raised.unknown <= goal->unknown))
            choice.yield = raised.yield = yield;
        if (stops || (choice.yield > 0 && choice.bytes + SMALLEST_STEP > goal->bytes))
            break;
        /* What is left of the budget may still buy part of this step, or smaller ones after it. */
        while (raised.bytes > goal->bytes && --level > record->level)
            raised = after_raising(records, record, level, choice);
        if (level == record->level || yield_of(records, record, record->level, level) <= 0)
            continue;
        if (raised.unknown <= goal->unknown)
            return finish_cheaply(records, goal, choice);
        record->level = (uint8_t)level;
        choice = raised;
    }
    return choice;
}
