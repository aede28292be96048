/* A merge of three is a pair and a single. The single is tried in the place of each of the pair, which leaves
 * the merge itself, and all above it, as they are. */
#include "core/plan/regroup.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

enum {
    MOST_RECORDS = 32, /* merges included; they are one layer, so any earlier one may be a child */
    MOST_PASSES = 3
};

/* A pairing is put to the goal only if at the goal's price it costs at most this many times the present one.
 */
#define PROMISING 1.1

typedef struct regrouping {
    dp_merger *merger;
    const dp_curve *curve;
    const dp_goal *goal;
    dp_choice best;
    uint8_t levels[MOST_RECORDS]; /* of that choice */
    bool changed;
} regrouping;

static bool is_better(const dp_goal *goal, const dp_choice *a, const dp_choice *b) {
    if (a->stop == DP_STOP_UNKNOWN || b->stop == DP_STOP_UNKNOWN)
        return a->stop == DP_STOP_UNKNOWN && (b->stop != DP_STOP_UNKNOWN || a->bytes < b->bytes);
    return a->loss + goal->least_price * (double)a->bytes <
           0.999 * (b->loss + goal->least_price * (double)b->bytes);
}

static void set_three(dp_pending_records *records, uint32_t three, uint32_t pair,
                      const dp_pending_record *merged, uint32_t single) {
    records->all[pair] = *merged;
    records->all[three].children[0] = pair;
    records->all[three].children[1] = single;
    records->parents[merged->children[0]] = records->parents[merged->children[1]] = pair;
    records->parents[single] = three;
}

static dapple_status regroup_three(regrouping *r, uint32_t three, dapple_error *error) {
    dp_pending_records *records = r->merger->records;
    const dp_pending_record *all = records->all;
    const uint32_t pair = DP_MAX(all[three].children[0], all[three].children[1]),
                   single = DP_MIN(all[three].children[0], all[three].children[1]);
    const dp_pending_record was = all[pair];
    const double price = r->best.price,
                 now = dp_least_cost(&was, price, 0) + dp_least_cost(&all[single], price, 0);
    for (int side = 0; side < 2 && was.children[0] != DP_NO_RECORD; side++) {
        const uint32_t leaving = was.children[side];
        dp_pending_record merged;
        DP_TRY(dp_merge_pair(r->merger, was.children[!side], single, &merged, error));
        if (!merged.stored->count ||
            dp_least_cost(&merged, price, 0) + dp_least_cost(&all[leaving], price, 0) > PROMISING * now)
            continue;
        set_three(records, three, pair, &merged, leaving);
        const dp_choice choice = dp_choose(r->curve, r->goal, price, DP_CHOOSE_FORECAST);
        if (is_better(r->goal, &choice, &r->best)) {
            r->best = choice;
            r->changed = true;
            memcpy(r->levels, r->curve->levels, records->count);
            break;
        }
        set_three(records, three, pair, &was, single);
    }
    return DAPPLE_OK;
}

/* Only a merge that is taken, or split into records that are, can change the choice. */
static bool borders_choice(const regrouping *r, uint32_t number) {
    const uint32_t *children = r->merger->records->all[number].children;
    return children[0] != DP_NO_RECORD && r->levels[number] != DP_MERGED &&
           (r->levels[children[0]] != DP_SPLIT || r->levels[children[1]] != DP_SPLIT);
}

dapple_status dp_regroup(dp_merger *merger, const dp_curve *curve, const dp_goal *goal, dp_choice choice,
                         dapple_error *error) {
    const uint32_t count = merger->records->count;
    if (count > MOST_RECORDS)
        return DAPPLE_OK;
    regrouping r = {.merger = merger, .curve = curve, .goal = goal, .best = choice, .changed = true};
    memcpy(r.levels, curve->levels, count);
    for (int pass = 0; r.changed && pass < MOST_PASSES; pass++) {
        r.changed = false;
        for (uint32_t i = count; i-- > 0;)
            if (borders_choice(&r, i))
                DP_TRY(regroup_three(&r, i, error));
    }
    return DAPPLE_OK;
}
