#include "core/plan/curve.h"

#include "base/error.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

/* All the worth is 1, so at the highest price no byte pays. */
#define HIGHEST_PRICE 1.0
#define LOWEST_PRICE 1e-20

enum {
    CLOSE_ENOUGH = 256, /* one part in this many of the bytes, and of the unknown */
    /* For a goal that lies inside one large step: how often steps are ruled out, and how many are forced. */
    MOST_RULED_OUT = 8,
    MOST_FORCED = 3,
    /* Until it has priced so many records, which takes half a millisecond, a search tries every large step.
     */
    QUICK_PRICINGS = 1 << 16
};

/* The cheapest way, at one price, to serve the triangles under a record. */
struct dp_curve_option {
    uint64_t bytes;
    float loss, unknown;
    uint32_t records;
    uint8_t level;
};

typedef struct point {
    dp_curve_option *options;
    dp_choice total;
} point;

/* A record that has to take one option. */
typedef struct forced_option {
    uint32_t record;
    uint8_t level;
} forced_option;

typedef struct search {
    const dp_curve *curve;
    dp_goal goal;
    bool roughly, forecast;
    point before, after, trial; /* the goal lies between the first two */
    uint8_t *allowed;           /* per record: its highest level, with DP_SPLIT unless that is ruled out */
    uint8_t *levels;            /* per record, while two points are mixed */
    forced_option
        forced[MOST_FORCED + 1]; /* the one past the count is the largest step that passed the goal */
    uint32_t forced_count;
    uint64_t largest_step, pricings;
    dp_choice best; /* its price is 0 until there is one */
} search;

dapple_status dp_curve_create(dp_curve *curve, dp_pending_records *records, bool room_to_merge,
                              dapple_error *error) {
    const dapple_host *host = &records->pending->workers->host;
    const size_t room = (size_t)records->count << room_to_merge;
    *curve =
        (dp_curve){.records = records,
                   .levels = dp_alloc(host, room, sizeof *curve->levels),
                   .options = dp_alloc_shared(records->pending->workers, room, 3 * sizeof *curve->options),
                   .bytes_per_record = dp_alloc(host, room, 2 + MOST_FORCED)};
    return curve->levels && curve->options && curve->bytes_per_record ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

void dp_curve_destroy(dp_curve *curve) {
    if (curve->records) {
        dp_free(&curve->records->pending->workers->host, curve->levels);
        dp_free(&curve->records->pending->workers->host, curve->options);
        dp_free(&curve->records->pending->workers->host, curve->bytes_per_record);
    }
    *curve = (dp_curve){0};
}

static dp_curve_option option_at(const dp_pending_record *record, uint32_t level) {
    return (dp_curve_option){
        dp_level_bytes(level, record->format), record->weight.worth * record->unknown[level],
        record->weight.area * record->unknown[level], level && !record->pinned, (uint8_t)level};
}

static dp_curve_option split_option(const dp_pending_record *record, const dp_curve_option *options) {
    const dp_curve_option *a = &options[record->children[0]], *b = &options[record->children[1]];
    return (dp_curve_option){a->bytes + b->bytes, a->loss + b->loss, a->unknown + b->unknown,
                             a->records + b->records, DP_SPLIT};
}

static dp_curve_option cheapest_option(const search *s, const dp_curve_option *options, uint32_t number,
                                       double price) {
    const dp_pending_record *record = &s->curve->records->all[number];
    if (record->pinned)
        return option_at(record, record->level);
    for (const forced_option *forced = s->forced; forced < s->forced + s->forced_count; forced++)
        if (forced->record == number)
            return forced->level == DP_SPLIT ? split_option(record, options)
                                             : option_at(record, forced->level);
    const bool splits = record->children[0] != DP_NO_RECORD && s->allowed[number] & DP_SPLIT;
    const dp_curve_option best = splits ? split_option(record, options) : option_at(record, 0);
    double least = best.loss + price * (double)best.bytes + s->curve->record_cost * best.records;
    uint32_t chosen = 0;
    const uint32_t finest =
        DP_MIN(s->allowed[number] % (uint32_t)DP_SPLIT, s->forecast ? record->max_level : record->level);
    for (uint32_t level = 1; level <= finest; level++) {
        const double bytes = price * dp_level_bytes(level, record->format) + s->curve->record_cost;
        if (bytes >= least)
            break;
        const double cost = bytes + record->weight.worth * record->unknown[level];
        chosen = cost < least ? level : chosen;
        least = DP_MIN(cost, least);
    }
    return chosen ? option_at(record, chosen) : best;
}

static void add_option(dp_choice *total, const dp_curve_option *option) {
    total->bytes += option->bytes;
    total->records += option->records;
    total->loss += option->loss;
    total->unknown += option->unknown;
}

static bool is_past_goal(const search *s, const dp_choice *choice) {
    return choice->bytes > s->goal.bytes || choice->unknown <= s->goal.unknown;
}

typedef struct layer_pricing {
    const search *s;
    double price;
    uint32_t start, grain;
    dp_choice *totals; /* per task, of its roots */
} layer_pricing;

static void price_records(void *context, uint32_t first, uint32_t end) {
    const layer_pricing *layer = context;
    const search *s = layer->s;
    dp_curve_option *options = s->trial.options;
    dp_choice total = {0};
    for (uint32_t i = layer->start + first; i < layer->start + end; i++) {
        options[i] = cheapest_option(s, options, i, layer->price);
        if (s->curve->records->parents[i] == DP_NO_RECORD)
            add_option(&total, &options[i]);
    }
    layer->totals[first / layer->grain] = total;
}

/* Finds the point of a price, and makes it the one before or the one after the goal. Returns whether it is
 * after. */
static bool try_price(search *s, double price) {
    const dp_pending_records *records = s->curve->records;
    point found = {
        s->trial.options,
        {.unknown = records->pending->lost.area, .loss = records->pending->lost.worth, .price = price}};
    dp_choice totals[DP_MOST_TASKS];
    s->pricings += records->count + 16;
    for (uint32_t i = 0, start = 0; i < records->layer_count; start = records->layers[i++].end) {
        const uint32_t count = records->layers[i].end - start,
                       grain = records->layers[i].independent ? dp_grain(count, DP_RECORDS_PER_TASK) : count;
        dp_parallel_pass(records->pending->workers, count, grain, price_records,
                         &(layer_pricing){s, price, start, grain, totals});
        for (uint32_t task = 0; task * grain < count; task++) {
            found.total.bytes += totals[task].bytes;
            found.total.records += totals[task].records;
            found.total.loss += totals[task].loss;
            found.total.unknown += totals[task].unknown;
        }
    }
    const bool past = is_past_goal(s, &found.total);
    point *replaced = past ? &s->after : &s->before;
    s->trial = *replaced;
    *replaced = found;
    return past;
}

static bool is_thorough(const search *s) {
    return s->pricings < QUICK_PRICINGS && s->forced_count < MOST_FORCED;
}

static bool is_large(uint64_t step, const dp_choice *total) {
    return step > total->bytes / 16;
}

static void rule_out(search *s, uint32_t number, uint8_t level) {
    if (level)
        s->allowed[number] = (uint8_t)(level == DP_SPLIT ? s->allowed[number] & ~DP_SPLIT
                                                         : (s->allowed[number] & DP_SPLIT) | (level - 1));
}

/* Takes a record's option from `after` if the goal allows, and else rules that option out. The step that
 * reaches the unknown share is taken and ruled out too, as a smaller one may do. */
static bool take_step(search *s, uint32_t number, dp_choice *total) {
    const dp_curve_option *from = &s->before.options[number], *to = &s->after.options[number];
    dp_choice stepped = *total;
    add_option(&stepped, to);
    stepped.bytes -= from->bytes;
    stepped.records -= from->records;
    stepped.loss -= from->loss;
    stepped.unknown -= from->unknown;
    if (total->unknown <= s->goal.unknown)
        return false;
    /* A large step waits for its turn to be forced. */
    if (is_past_goal(s, &stepped) &&
        !(is_thorough(s) && to->bytes > from->bytes && is_large(to->bytes - from->bytes, total)))
        rule_out(s, number, to->level);
    if (is_past_goal(s, &stepped) && to->bytes > from->bytes + s->largest_step) {
        s->largest_step = to->bytes - from->bytes;
        s->forced[s->forced_count] = (forced_option){number, to->level};
    }
    if (stepped.bytes > s->goal.bytes)
        return false;
    *total = stepped;
    return true;
}

enum {
    SIDE_OPEN,   /* both points reach this record */
    SIDE_BEFORE, /* it takes its option from that point */
    SIDE_AFTER
};

/* Goes from the point before the goal towards the one after, a subtree at a time, or stays at `side`. */
static dp_choice mix_points(search *s, uint8_t side) {
    const dp_pending_records *records = s->curve->records;
    dp_choice total = side == SIDE_AFTER ? s->after.total : s->before.total;
    /* Each record's side gives way to its level. */
    uint8_t *levels = s->levels;
    for (uint32_t i = 0, count = records->count, *parents = records->parents; i < count; i++)
        levels[i] = parents[i] == DP_NO_RECORD ? side : DP_MERGED;
    for (uint32_t i = records->count; i-- > 0;) {
        uint8_t own = levels[i];
        if (own == DP_MERGED)
            continue;
        if (own == SIDE_OPEN && s->before.options[i].level != s->after.options[i].level)
            own = take_step(s, i, &total) ? SIDE_AFTER : SIDE_BEFORE;
        levels[i] = (own == SIDE_AFTER ? s->after : s->before).options[i].level;
        if (levels[i] == DP_SPLIT)
            levels[records->all[i].children[0]] = levels[records->all[i].children[1]] = own;
    }
    return total;
}

static void keep_if_best(search *s, dp_choice choice) {
    const bool reaches = choice.unknown <= s->goal.unknown, first = s->best.price == 0;
    if (!first && (choice.bytes > s->goal.bytes ||
                   (!reaches && (s->best.stop == DP_STOP_UNKNOWN || choice.loss >= s->best.loss))))
        return;
    choice.price = first ? choice.price : s->best.price;
    choice.stop = reaches ? DP_STOP_UNKNOWN : first ? choice.stop : s->best.stop;
    s->best = choice;
    if (reaches && choice.bytes)
        s->goal.bytes = choice.bytes - 1;
    memcpy(s->curve->levels, s->levels, s->curve->records->count);
}

/* Lowers the price until it passes the goal. Returns false if the least price does not. */
static bool find_after(search *s) {
    for (double step = 1.5; s->before.total.price > s->goal.least_price; step *= step)
        if (try_price(s, DP_MAX(s->before.total.price / step, s->goal.least_price)))
            return true;
    return false;
}

/* Starts from a point after the goal. Returns false if the highest price is after it too. */
static bool find_before(search *s) {
    for (double step = 1.5; s->after.total.price < HIGHEST_PRICE; step *= step)
        if (!try_price(s, DP_MIN(s->after.total.price * step, HIGHEST_PRICE)))
            return true;
    return false;
}

static void rule_out_merges_above(search *s, uint32_t number) {
    while ((number = s->curve->records->parents[number]) != DP_NO_RECORD)
        s->allowed[number] = DP_SPLIT;
}

static bool is_close(const search *s, const dp_choice *choice) {
    if (choice->unknown > s->goal.unknown)
        return (double)(s->goal.bytes - choice->bytes) * CLOSE_ENOUGH <=
               DP_MIN((double)s->goal.bytes, choice->loss / choice->price);
    return (s->goal.unknown - choice->unknown) * 4 * CLOSE_ENOUGH <= s->goal.unknown &&
           !is_large(s->largest_step, choice);
}

/* A point costs least at its price, so no choice lies below the line through it with that slope. */
static bool may_beat_best(const search *s, const dp_choice *at) {
    if (s->best.price == 0 || at->loss == 0)
        return true;
    const bool reached = s->best.stop == DP_STOP_UNKNOWN;
    const double near = 1 - 1.0 / CLOSE_ENOUGH, bytes = (double)s->goal.bytes * (reached ? near * near : 1);
    const double loss = at->loss + at->price * ((double)at->bytes - bytes);
    return loss * at->unknown / at->loss <= s->goal.unknown || (!reached && loss < near * s->best.loss);
}

/* Where the step that passes the goal is large, the best choice may lie off the curve. It either has that
 * step and gives up smaller ones, or does without it and takes poorer ones. Both are searched. */
static void search_from(search *s, double price) {
    const size_t count = s->curve->records->count;
    for (int ruled_out = 0; ruled_out <= MOST_RULED_OUT; ruled_out += !is_thorough(s)) {
        const bool past = try_price(s, price);
        if (!may_beat_best(s, past ? &s->after.total : &s->before.total))
            return;
        if (past ? !find_before(s) : !find_after(s)) {
            s->after.total.stop = DP_STOP_BYTES;
            keep_if_best(s, mix_points(s, past ? SIDE_AFTER : SIDE_BEFORE));
            return;
        }
        while (s->before.total.price > (s->roughly ? 1.6 : 1.04) * s->after.total.price)
            try_price(s, sqrt(s->before.total.price * s->after.total.price));
        price = s->after.total.price;
        s->largest_step = 0;
        dp_choice mixed = mix_points(s, SIDE_OPEN);
        const bool close = is_close(s, &mixed);
        mixed.stop = DP_STOP_BYTES;
        keep_if_best(s, mixed);
        if (close || s->roughly)
            return;
        if (s->largest_step)
            rule_out(s, s->forced[s->forced_count].record, s->forced[s->forced_count].level);
        if (is_large(s->largest_step, &mixed) && ruled_out < MOST_FORCED - (int)s->forced_count) {
            s->allowed = memcpy(s->allowed + count, s->allowed, count);
            rule_out_merges_above(s, s->forced[s->forced_count++].record);
            search_from(s, price);
            s->forced_count--;
            s->allowed -= count;
        }
    }
}

dp_choice dp_choose(const dp_curve *curve, const dp_goal *goal, double guess, unsigned flags) {
    const size_t count = curve->records->count;
    search s = {.curve = curve,
                .goal = *goal,
                .roughly = flags & DP_CHOOSE_ROUGHLY,
                .forecast = flags & DP_CHOOSE_FORECAST,
                .before = {.options = curve->options},
                .after = {.options = curve->options + count},
                .trial = {.options = curve->options + 2 * count},
                .levels = curve->bytes_per_record,
                .allowed = curve->bytes_per_record + count};
    s.goal.least_price = DP_MAX(goal->least_price, LOWEST_PRICE);
    memset(s.allowed, DP_SPLIT | DAPPLE_MAX_LEVEL, count);
    search_from(&s, DP_MAX(guess, s.goal.least_price));
    return s.best;
}
