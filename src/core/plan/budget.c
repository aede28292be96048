#include "core/plan/budget.h"

#include "base/error.h"
#include "base/memory.h"
#include "core/plan/drop.h"
#include "core/plan/layout.h"
#include "core/plan/regroup.h"

#include <math.h>
#include <string.h>

enum {
    LEVELS_AT_ONCE = 2, /* how far a forecast is trusted before it is checked */
    FEW_RECORDS = 600,  /* whose merging takes a few milliseconds at most */
    GUESSES = 6,        /* at the bytes that fill a budget, before halving takes over */
    HALVINGS = 34
};

/* Just below the price at which a budget stops. */
#define FIRST_COMMON_PRICE 1e-10

/* Another round of classifying must promise this share of the unknown area. It grows with each round. */
#define MARGIN 0.014

typedef struct planner {
    const dp_pending_set *classified;
    dp_pending_set *pending;
    dp_plan_request request;
    dp_plan_result *result;
    dp_goal goal;         /* its bytes are for the records alone */
    dp_goal last_goal;    /* that, or the fallback */
    double least_unknown; /* that any bake is expected to leave */
    double least_loss;    /* the same, as worth */
    /* Where the last choice stopped, and where the last searches for the goal and the fallback did. */
    double price, goal_price, fallback_price;
    dp_pending_records records;
    dp_merger merger;
    dp_curve curve;
    dp_choice applied;
    uint32_t slow_rounds; /* towards a strict aim */
} planner;

/* What is left for records of a limit on all bytes. */
static uint64_t room_within(const planner *p, uint64_t bytes) {
    return bytes - DP_MIN(dp_index_bytes(p->pending, p->request.index_size), bytes);
}

static uint64_t most_bytes(const planner *p) {
    return p->request.ignore_budget ? DP_MAX_STATE_BYTES : p->request.aims->goal.bytes;
}

static void set_goal(planner *p) {
    const dp_aims *aims = p->request.aims;
    uint64_t pinned_bytes = 0;
    p->least_unknown = 0;
    p->least_loss = p->pending->lost.worth;
    for (const dp_pending_record *record = p->records.all; record < p->records.all + p->records.count;
         record++) {
        pinned_bytes += record->pinned ? dp_level_bytes(record->level, record->format) : 0;
        p->least_unknown += (double)record->weight.area * record->unknown[record->max_level];
        p->least_loss += (double)record->weight.worth * record->unknown[record->max_level];
    }
    p->goal = aims->goal;
    p->goal.bytes = room_within(p, most_bytes(p));
    if (aims->size_limit)
        p->goal.bytes = DP_MIN(aims->size_limit + pinned_bytes, p->goal.bytes);
    /* Weights are summed in floats. */
    p->goal.unknown *= 1 - 1e-5;
}

static dp_choice choose_goal(planner *p, const dp_goal *goal, double *guess, unsigned flags) {
    const dp_choice choice = dp_choose(&p->curve, goal, *guess, flags);
    p->last_goal = *goal;
    *guess = p->price = choice.price;
    return choice;
}

static dp_choice choose(planner *p, unsigned flags) {
    const dp_goal *fallback = &p->request.aims->fallback;
    const dp_choice choice = choose_goal(p, &p->goal, &p->goal_price, flags);
    if (choice.stop != DP_STOP_PRICE || choice.unknown <= fallback->unknown ||
        p->least_unknown >= fallback->unknown)
        return choice;
    const dp_goal within = {0, DP_MIN(fallback->bytes, p->goal.bytes), fallback->unknown};
    const dp_choice further = choose_goal(p, &within, &p->fallback_price, flags);
    return further.stop == DP_STOP_UNKNOWN ? further : choose_goal(p, &p->goal, &p->goal_price, flags);
}

/* The clearest merges go first, so the price rises round by round to the goal's, which moves meanwhile as
 * merging frees bytes. Among few records it matters much which pairs happen to form, so for them the prices
 * are the same whatever the goal, and go on well past the goal's. */
static dapple_status merge_similar(planner *p, dapple_error *error) {
    dp_merger *merger = &p->merger;
    DP_TRY(dp_merger_create(merger, &p->records, error));
    const bool few = merger->count <= FEW_RECORDS;
    const double past = few ? 128 : 1;
    if (p->price == 0)
        choose(p, DP_CHOOSE_FORECAST | DP_CHOOSE_ROUGHLY);
    /* The second start is an eighth of the price at which a record of the mean weight is worth a low level.
     */
    double price = few ? FIRST_COMMON_PRICE : DP_MIN(p->price / 8, 1e-3 / merger->count);
    while (merger->count > 1 && price < 1e-1) {
        const uint32_t before = merger->count;
        DP_TRY(dp_merge_round(merger, price, 0, error));
        const uint32_t merged = before - merger->count;
        if (merged > before / 7)
            continue;
        if (price >= past * p->price &&
            price >= past * choose(p, DP_CHOOSE_FORECAST | DP_CHOOSE_ROUGHLY).price)
            break;
        price *= merged > before / 64 ? 2 : 4;
    }
    if (!few)
        return DAPPLE_OK;
    const dp_choice choice = choose(p, DP_CHOOSE_FORECAST);
    return dp_regroup(merger, &p->curve, &p->last_goal, choice, error);
}

/* Charges each record a cost of its own, which rises until few enough are worth it. */
static dapple_status limit_records(planner *p, dapple_error *error) {
    const uint64_t most = p->request.most_records;
    for (dp_choice choice; most < p->records.count &&
                           (choice = choose(p, DP_CHOOSE_FORECAST | DP_CHOOSE_ROUGHLY)).records > most;) {
        p->curve.record_cost =
            DP_MAX(p->curve.record_cost * (choice.records > 2 * most ? 1.6 : 1.15), 1e-4 / choice.records);
        if (p->request.target->merge)
            DP_TRY(dp_merge_round(&p->merger, choice.price, p->curve.record_cost, error));
    }
    return DAPPLE_OK;
}

static void free_forest(planner *p) {
    dp_curve_destroy(&p->curve);
    dp_merger_destroy(&p->merger);
    dp_records_destroy(&p->records);
}

static dapple_status build_forest(planner *p, dapple_error *error) {
    const bool merge = p->request.target->merge;
    free_forest(p);
    memcpy(p->pending->trees, p->classified->trees, p->pending->group_count * sizeof(dp_stored_tree *));
    DP_TRY(dp_records_create(&p->records, p->pending, merge, error));
    if (dp_index_bytes(p->pending, p->request.index_size) > most_bytes(p)) {
        DP_TRY(dp_drop_meshes(&p->records, NULL, most_bytes(p), p->request.index_size, &(bool){0}, error));
        dp_records_destroy(&p->records);
        DP_TRY(dp_records_create(&p->records, p->pending, merge, error));
    }
    DP_TRY(dp_curve_create(&p->curve, &p->records, merge, error));
    set_goal(p);
    if (merge)
        DP_TRY(merge_similar(p, error));
    return limit_records(p, error);
}

typedef struct level_list {
    const planner *p;
    uint8_t *levels; /* per group */
} level_list;

static void list_levels(void *context, uint32_t first, uint32_t end) {
    const level_list *list = context;
    const planner *p = list->p;
    for (uint32_t g = first; g < end; g++) {
        const uint32_t number = dp_chosen_record(&p->curve, g), level = p->curve.levels[number];
        const dp_pending_record *chosen = &p->records.all[number];
        const dp_forecast *forecast = &p->pending->forecasts[g];
        const bool will_be_probed =
            forecast->doubtful && level >= DP_LOWEST_PROBED && chosen->children[0] == DP_NO_RECORD;
        const uint32_t trusted = will_be_probed ? DAPPLE_MAX_LEVEL : forecast->level + LEVELS_AT_ONCE;
        list->levels[g] = level > chosen->level ? (uint8_t)DP_MIN(level, trusted) : 0;
    }
}

/* Asks for the levels of the last choice, but for none further past its group's forecast than is trusted. */
static dapple_status ask_for_levels(const planner *p, double price, bool *deepened, dapple_error *error) {
    const dp_tree_source *source = p->request.aims->source;
    dp_workers *workers = p->pending->workers;
    level_list list = {p, dp_alloc(&workers->host, p->pending->group_count, sizeof *list.levels)};
    if (!list.levels)
        return DP_OUT_OF_MEMORY(error);
    dp_parallel_pass(workers, p->pending->group_count, DP_RECORDS_PER_TASK, list_levels, &list);
    const dapple_status status = source->deepen(source->context, list.levels, price, deepened, error);
    dp_free(&workers->host, list.levels);
    return status;
}

/* Whether finer trees are not worth classifying. Bytes go with the inverse square of the unknown share, and
 * so get twice the margin. What no level can make known, such as glass, widens no margin. */
static bool is_near_forecast(const planner *p, const dp_choice *now, const dp_choice *forecast,
                             double margin) {
    if (forecast->stop == DP_STOP_UNKNOWN)
        return now->stop == DP_STOP_UNKNOWN &&
               (double)now->bytes <= (double)forecast->bytes * (1 + 2 * margin);
    if (p->request.aims->strict)
        return now->stop == DP_STOP_UNKNOWN;
    const double price = forecast->stop == DP_STOP_PRICE ? forecast->price : 0;
    const double best = forecast->loss + price * (double)forecast->bytes;
    return now->loss + price * (double)now->bytes <= best + margin * DP_MAX(best - p->least_loss, best / 64);
}

/* Before each slow round towards an aim: gives it up if samples show that too much stays unknown at any
 * level, or if the forecast is that its bytes will not do. Forecasts get better, so the margin narrows. */
static dapple_status check_aim(planner *p, dapple_error *error) {
    const dp_aims *aims = p->request.aims;
    dp_plan_result *result = p->result;
    if (p->slow_rounds++ == 1) {
        double bounds[2];
        DP_TRY(aims->source->sample_finest(aims->source->context, aims->goal.unknown, bounds, error));
        result->given_up = bounds[0] > aims->goal.unknown;
        result->least_unknown = bounds[1];
        if (result->given_up)
            return DAPPLE_OK;
    }
    const dp_goal within = {0, room_within(p, aims->goal.bytes), aims->goal.unknown};
    const dp_choice best = dp_choose(&p->curve, &within, p->price, DP_CHOOSE_FORECAST);
    if (best.stop == DP_STOP_BYTES && best.unknown > aims->goal.unknown * (1 + 0.6 / p->slow_rounds)) {
        result->given_up = result->too_large = true;
        result->least_unknown = best.unknown;
    }
    return DAPPLE_OK;
}

/* Has the trees classified that the forecast's point needs, unless those at hand do about as well. */
static dapple_status deepen(planner *p, uint32_t round, bool *deepened, dapple_error *error) {
    const dp_aims *aims = p->request.aims;
    const dp_choice now = choose(p, 0);
    const dp_choice forecast = choose(p, DP_CHOOSE_FORECAST);
    *deepened = false;
    if (is_near_forecast(p, &now, &forecast, MARGIN * (2 + round) / 2))
        return DAPPLE_OK;
    if (aims->strict && forecast.price < aims->source->slow_price) {
        /* The quick part comes first, as it makes the forecasts good enough to judge the aim by. */
        if (p->slow_rounds == 0) {
            p->slow_rounds++;
            dp_choose(&p->curve, &(dp_goal){aims->source->slow_price, p->goal.bytes, -1}, 0,
                      DP_CHOOSE_FORECAST);
            DP_TRY(ask_for_levels(p, aims->source->slow_price, deepened, error));
        }
        if (!*deepened)
            DP_TRY(check_aim(p, error));
        if (*deepened || p->result->given_up)
            return DAPPLE_OK;
        choose(p, DP_CHOOSE_FORECAST);
    }
    return ask_for_levels(p, forecast.price, deepened, error);
}

static dapple_status settle_forest(planner *p, dapple_error *error) {
    bool may_drop = p->request.target->max_bytes != DAPPLE_NO_BUDGET && !p->request.ignore_budget;
    for (uint32_t round = 0;; round++) {
        bool changed = false;
        DP_TRY(build_forest(p, error));
        if (p->request.aims->source)
            DP_TRY(deepen(p, round, &changed, error));
        if (!changed && may_drop && (p->goal.unknown < 0 || choose(p, 0).stop != DP_STOP_UNKNOWN)) {
            may_drop = false;
            DP_TRY(dp_drop_meshes(&p->records, &p->curve, most_bytes(p), p->request.index_size, &changed,
                                  error));
        }
        if (!changed)
            return DAPPLE_OK;
    }
}

/* Per record: its tree at the level last chosen, so that another choice redoes only what changed. */
typedef struct lowering {
    const planner *p;
    dp_stored_tree **trees;
    uint8_t *levels;
} lowering;

static dapple_status lower_records(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                   dapple_error *error) {
    const lowering *l = context;
    for (uint32_t i = first; i < end; i++) {
        const dp_pending_record *record = &l->p->records.all[i];
        const uint8_t level = l->p->curve.levels[i];
        if (level > DAPPLE_MAX_LEVEL || l->levels[i] == level)
            continue;
        const dp_tree tree = dp_tree_of(record->stored);
        l->levels[i] = level;
        l->trees[i] = record->pinned || !record->format
                          ? record->stored
                          : dp_store_lowered(l->p->pending->store, worker, &tree, level,
                                             (dapple_format)record->format, NULL);
        if (!l->trees[i])
            return DP_OUT_OF_MEMORY(error);
    }
    return DAPPLE_OK;
}

static void hand_out_trees(void *context, uint32_t first, uint32_t end) {
    const lowering *l = context;
    for (uint32_t g = first; g < end; g++)
        l->p->pending->trees[g] = l->trees[dp_chosen_record(&l->p->curve, g)];
}

static dp_weight_sum unknown_of_choice(const planner *p) {
    dp_weight_sum sum = {p->pending->lost.worth, p->pending->lost.area};
    for (uint32_t i = 0; i < p->records.count; i++) {
        if (p->curve.levels[i] > DAPPLE_MAX_LEVEL)
            continue;
        const dp_pending_record *record = &p->records.all[i];
        const double unknown = record->unknown[p->curve.levels[i]];
        dp_add_weight(&sum, record->weight.worth * unknown, record->weight.area * unknown);
    }
    return sum;
}

/* Chooses among the trees at hand, gives the groups theirs, and measures the set. */
static dapple_status apply_choice(planner *p, lowering *l, dapple_error *error) {
    dp_pending_set *pending = p->pending;
    p->applied = choose(p, 0);
    DP_TRY(dp_parallel_ranges(pending->workers, p->records.count, 512, lower_records, l, error));
    dp_parallel_pass(pending->workers, pending->group_count, DP_RECORDS_PER_TASK, hand_out_trees, l);
    p->result->unknown = unknown_of_choice(p);
    DP_TRY(dp_drop_records(pending, p->request.most_records, &p->result->unknown, error));
    return dp_layout_measure(pending, p->request.target->byte_indices, &p->result->bytes, error);
}

/* Lowered records may turn out equal, and indices of another width, so the true size is found by trying. */
static dapple_status fill_budget(planner *p, lowering *l, dapple_error *error) {
    const double room = (double)p->goal.bytes;
    uint64_t fits = 0, too_much = UINT64_MAX;
    double fitting_guess = p->goal_price;
    for (int tries = 0; tries < GUESSES || (fits == 0 && too_much > 1 && tries < GUESSES + HALVINGS);
         tries++) {
        const double price_guess = p->goal_price;
        DP_TRY(apply_choice(p, l, error));
        const dp_choice choice = p->applied;
        const double spare = (double)most_bytes(p) - (double)p->result->bytes;
        const bool as_counted = spare == (double)p->goal.bytes - (double)choice.bytes;
        if (spare >= 0 && (choice.stop != DP_STOP_BYTES || p->request.aims->size_limit ||
                           spare <= room / 128 || as_counted))
            return DAPPLE_OK;
        *(spare >= 0 ? &fits : &too_much) = p->goal.bytes;
        fitting_guess = spare >= 0 ? price_guess : fitting_guess;
        const double sharing = DP_MIN((double)choice.bytes / DP_MAX(room - spare, 1), 4);
        const double guess = (double)choice.bytes + spare * DP_MAX(sharing, 1) - room / 512;
        const bool bracketed = guess > (double)fits && guess < (double)too_much && tries < GUESSES;
        if (!bracketed && too_much == UINT64_MAX)
            return DAPPLE_OK;
        p->goal.bytes = bracketed ? (uint64_t)guess : fits + (too_much - fits) / 2;
    }
    /* A search from another price might end in another choice, which shares less and so passes the budget. */
    p->goal.bytes = fits;
    p->goal_price = fitting_guess;
    return apply_choice(p, l, error);
}

static bool chooses_two_states(const planner *p) {
    for (uint32_t i = 0; i < p->records.count; i++)
        if (p->records.all[i].format == DAPPLE_FORMAT_2_STATE && !p->records.all[i].pinned)
            return true;
    return false;
}

/* At the lowest levels so many trees are equal that one level for all may fit where the curve, which charges
 * for each record, sees no room. */
static void note_coarse_levels(const planner *p) {
    for (uint32_t level = 1; level <= DP_COARSE_LEVELS; level++) {
        double unknown = p->pending->lost.worth;
        for (const dp_pending_record *record = p->records.all;
             record < p->records.all + p->records.count && record->children[0] == DP_NO_RECORD; record++)
            unknown += (double)record->weight.worth *
                       record->unknown[record->pinned ? record->level : DP_MIN(level, record->level)];
        p->result->coarse_may_win[level] = unknown < p->result->unknown.worth;
    }
}

/* Four times the bytes are one more level all round. That is worth a word if a default limit on size stopped
 * the bake, and it would remove a quarter of what is unknown. */
static void suggest_budget(planner *p) {
    const dp_aims *aims = p->request.aims;
    const dp_choice now = p->applied;
    if ((now.stop != DP_STOP_BYTES && now.unknown <= aims->fallback.unknown) ||
        p->least_unknown >= 0.75 * now.unknown)
        return;
    /* Two states leave nothing unknown, though their trees are weighed by what would be. */
    if (chooses_two_states(p))
        return;
    const uint64_t budget = DP_MIN(4 * p->result->bytes, DP_MAX_STATE_BYTES);
    const dp_choice more = dp_choose(&p->curve, &(dp_goal){DP_BUDGET_PRICE, room_within(p, budget), -1},
                                     now.price / 8, DP_CHOOSE_FORECAST);
    if (more.unknown < 0.75 * now.unknown) {
        p->result->suggested_budget = budget;
        p->result->suggested_unknown = more.unknown;
    }
}

/* A budget passes over no slow level. Where the default did, this suggests the size that it would have had.
 */
static dapple_status suggest_slow_levels(const planner *p, dapple_error *error) {
    if (p->applied.unknown <= p->request.aims->fallback.unknown)
        return DAPPLE_OK;
    double skipped = 0; /* a bound, as a merge counts its children's area again */
    for (uint32_t i = 0; i < p->records.count; i++)
        skipped += (double)p->records.all[i].weight.area * p->records.all[i].skipped_gain;
    if (skipped <= 0.1 * p->applied.unknown || chooses_two_states(p))
        return DAPPLE_OK;
    dp_pending_set patient = *p->pending;
    patient.work_price = 0;
    patient.trees = dp_alloc(&patient.workers->host, patient.group_count, sizeof(dp_stored_tree *));
    planner other = {.classified = p->classified, .pending = &patient, .request = p->request};
    const dapple_status status = patient.trees ? build_forest(&other, error) : DP_OUT_OF_MEMORY(error);
    const dp_choice more = status == DAPPLE_OK ? choose(&other, DP_CHOOSE_FORECAST) : p->applied;
    if (more.unknown < 0.9 * p->applied.unknown) {
        p->result->suggested_budget = more.bytes + dp_index_bytes(&patient, p->request.index_size);
        p->result->suggested_unknown = more.unknown;
    }
    free_forest(&other);
    dp_free(&patient.workers->host, patient.trees);
    return status;
}

static dapple_status run_pass(planner *p, dapple_error *error) {
    const dapple_host *host = &p->pending->workers->host;
    DP_TRY(settle_forest(p, error));
    if (p->result->given_up)
        return DAPPLE_OK;
    lowering l = {p, dp_alloc(host, p->records.count, sizeof(dp_stored_tree *)),
                  dp_alloc(host, p->records.count, 1)};
    if (l.levels)
        memset(l.levels, UINT8_MAX, p->records.count);
    const dapple_status status = l.trees && l.levels ? fill_budget(p, &l, error) : DP_OUT_OF_MEMORY(error);
    dp_free(host, l.trees);
    dp_free(host, l.levels);
    DP_TRY(status);
    if (p->request.aims->size_limit) {
        suggest_budget(p);
        return p->result->suggested_budget ? DAPPLE_OK : suggest_slow_levels(p, error);
    }
    if (p->applied.stop == DP_STOP_BYTES && !chooses_two_states(p))
        note_coarse_levels(p);
    return DAPPLE_OK;
}

dapple_status dp_plan_pass(const dp_pending_set *pending, const dp_plan_request *request,
                           dp_plan_result *result, dapple_error *error) {
    planner p = {.classified = pending, .pending = &result->set, .request = *request, .result = result};
    /* A start for the search: a kibibyte for each hundredth of the worth, or the defaults' price. */
    p.goal_price = p.fallback_price = request->aims->size_limit ? request->aims->goal.least_price : 1e-5;
    const dapple_status status = run_pass(&p, error);
    free_forest(&p);
    return status;
}
