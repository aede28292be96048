#include "core/plan/choose.h"

#include "base/error.h"
#include "base/memory.h"

/* A step is an item's number, above the level that it goes to. */
enum {
    LEVEL_BITS = 4,
    SMALLEST_STEP = 1 /* byte, from level 1 to 2 with two states */
};

static double yield_of(const dp_items *items, const dp_item *item, uint32_t from, uint32_t to) {
    const float *unknown = dp_item_curve(items, item);
    const uint32_t bytes =
        dp_level_bytes(to, item->shape->format) - dp_level_bytes(from, item->shape->format);
    return (double)item->weight.worth * (unknown[from] - unknown[to]) / bytes;
}

static bool is_free(const dp_items *items, uint32_t number) {
    return items->all[number].parent == number && !items->all[number].pinned;
}

/* The steps follow the lower convex hull of unknown share against bytes, so their yields only fall. */
static void list_item(dp_steps *steps, uint32_t number) {
    const dp_item *item = &steps->items->all[number];
    for (uint32_t from = 0, to; from < item->shape->level; from = to) {
        double best = 0;
        to = from;
        for (uint32_t level = from + 1; level <= item->shape->level; level++) {
            const double yield = yield_of(steps->items, item, from, level);
            to = yield > best ? level : to;
            best = DP_MAX(yield, best);
        }
        if (to == from)
            return;
        steps->sorted[steps->count++] = (dp_ranked){dp_descending_key(best), number << LEVEL_BITS | to};
    }
}

dapple_status dp_steps_list(dp_steps *steps, dp_items *items, dapple_error *error) {
    size_t most = 0;
    for (uint32_t i = 0; i < items->count; i++)
        most += is_free(items, i) ? items->all[i].shape->level : 0;
    steps->items = items;
    steps->count = 0;
    if (!dp_reserve(&items->draft->workers->host, &steps->sorted, &steps->capacity, 2 * most + 1,
                    sizeof *steps->sorted))
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < items->count; i++)
        if (is_free(items, i))
            list_item(steps, i);
    dp_sort_ranked(steps->sorted, steps->sorted + steps->count, steps->count);
    return DAPPLE_OK;
}

void dp_steps_destroy(dp_steps *steps) {
    if (steps->items)
        dp_free(&steps->items->draft->workers->host, steps->sorted);
}

static dp_choice after_raising(const dp_items *items, const dp_item *item, uint32_t level, dp_choice choice) {
    const float *unknown = dp_item_curve(items, item);
    choice.bytes +=
        dp_level_bytes(level, item->shape->format) - dp_level_bytes(item->level, item->shape->format);
    choice.unknown -= (double)item->weight.area * (unknown[item->level] - unknown[level]);
    choice.loss -= (double)item->weight.worth * (unknown[item->level] - unknown[level]);
    return choice;
}

/* The last step need not be the one of best yield: any that reaches the goal will do, so take the least. */
static dp_choice finish_cheaply(const dp_items *items, const dp_goal *goal, dp_choice choice) {
    dp_choice best = {.bytes = UINT64_MAX};
    uint32_t best_item = 0, best_level = 0;
    for (uint32_t i = 0; i < items->count; i++) {
        const dp_item *item = &items->all[i];
        for (uint32_t level = item->level + 1u; is_free(items, i) && level <= item->shape->level; level++) {
            const dp_choice raised = after_raising(items, item, level, choice);
            if (raised.unknown <= goal->unknown && raised.bytes < best.bytes) {
                best = raised;
                best_item = i;
                best_level = level;
            }
        }
    }
    items->all[best_item].level = (uint8_t)best_level;
    return best;
}

static dp_choice start(const dp_items *items) {
    dp_choice choice = {.unknown = items->draft->lost.area, .loss = items->draft->lost.worth};
    for (uint32_t i = 0; i < items->count; i++) {
        dp_item *item = &items->all[i];
        if (item->parent != i)
            continue;
        item->level = item->pinned ? item->shape->level : 0;
        choice.bytes += dp_level_bytes(item->level, item->shape->format);
        choice.unknown += (double)item->weight.area * dp_item_curve(items, item)[item->level];
        choice.loss += (double)item->weight.worth * dp_item_curve(items, item)[item->level];
    }
    return choice;
}

dp_choice dp_choose(const dp_steps *steps, const dp_goal *goal) {
    const dp_items *items = steps->items;
    dp_choice choice = start(items);
    for (size_t s = 0; s < steps->count; s++) {
        dp_item *item = &items->all[steps->sorted[s].value >> LEVEL_BITS];
        uint32_t level = steps->sorted[s].value & ((1u << LEVEL_BITS) - 1);
        const double yield = yield_of(items, item, item->level, level);
        dp_choice raised = after_raising(items, item, level, choice);
        const bool stops = yield < goal->least_yield || choice.unknown <= goal->unknown;
        if (choice.yield == 0 && (stops || raised.bytes > goal->bytes || raised.unknown <= goal->unknown))
            choice.yield = raised.yield = yield;
        if (stops || (choice.yield > 0 && choice.bytes + SMALLEST_STEP > goal->bytes))
            break;
        /* What is left of the budget may still buy part of this step, or smaller ones after it. */
        while (raised.bytes > goal->bytes && --level > item->level)
            raised = after_raising(items, item, level, choice);
        if (level == item->level || yield_of(items, item, item->level, level) <= 0)
            continue;
        if (raised.unknown <= goal->unknown)
            return finish_cheaply(items, goal, choice);
        item->level = (uint8_t)level;
        choice = raised;
    }
    return choice;
}
