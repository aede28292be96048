/* Each round sorts the records so that similar ones lie close, pairs each with its best neighbour by a coarse
 * signature, and merges the pairs whose trees bear that out. */
#include "core/plan/merge.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

enum {
    NODES = 1 << 2 * DP_MERGE_LEVEL,
    WORDS = NODES / 32,
    NEIGHBOURS = 8,
    RECORDS_PER_TASK = 512
};

#define NOBODY UINT32_MAX

/* Two bits for each node at DP_MERGE_LEVEL: the low one if it is opaque, the high one if transparent. */
typedef struct signature {
    uint64_t words[WORDS];
} signature;

typedef struct entry {
    signature signature;
    uint32_t record;
    uint32_t partner;            /* a place in the round's order */
    uint8_t opaque[4], clear[4]; /* nodes, by quarter */
} entry;

typedef struct merger {
    dp_pending_records *records;
    entry *entries;
    dp_ranked *order;
    uint32_t count;
    double yield;       /* what a byte is worth */
    double record_cost; /* what a record costs besides, while there are too many */
} merger;

static uint32_t count_shared(const signature *a, const signature *b, int first, int end) {
    /* A node has at most one of its bits set, so two words can be added before any count overflows. */
    uint64_t bytes = 0;
    for (int i = first; i < end; i += 2) {
        const uint64_t one = a->words[i] & b->words[i], other = a->words[i + 1] & b->words[i + 1];
        uint64_t sums = ((one | one >> 1) & DP_LOW_BITS_64) + ((other | other >> 1) & DP_LOW_BITS_64);
        sums = (sums & 0x3333333333333333u) + (sums >> 2 & 0x3333333333333333u);
        bytes += (sums + (sums >> 4)) & 0x0f0f0f0f0f0f0f0fu;
    }
    return (uint32_t)(bytes * 0x0101010101010101u >> 56);
}

static void count_sides(entry *c) {
    for (size_t quarter = 0; quarter < 4; quarter++) {
        const uint64_t *words = c->signature.words + 2 * quarter;
        c->opaque[quarter] =
            (uint8_t)dp_bit_count((words[0] & DP_LOW_BITS_64) | (words[1] & DP_LOW_BITS_64) << 1);
        c->clear[quarter] =
            (uint8_t)dp_bit_count((words[0] >> 1 & DP_LOW_BITS_64) | (words[1] & ~DP_LOW_BITS_64));
    }
}

static uint32_t known_nodes(const entry *c) {
    uint32_t known = 0;
    for (int quarter = 0; quarter < 4; quarter++)
        known += (uint32_t)c->opaque[quarter] + c->clear[quarter];
    return known;
}

static void describe(entry *c, const dp_stored_tree *stored, const dp_scratch *scratch) {
    dp_tree tree = dp_tree_of(stored);
    if (tree.level > DP_MERGE_LEVEL)
        tree =
            dp_tree_lower(&tree, DP_MERGE_LEVEL, DAPPLE_FORMAT_4_STATE, scratch->states, scratch->words[0]);
    uint8_t *states = (uint8_t *)c->signature.words;
    dp_tree_expand(&tree, DAPPLE_FORMAT_4_STATE, states);
    /* A coarser tree is spread out, from the back: each of its states fills some bytes. */
    const uint32_t coarser = 2u * (DP_MERGE_LEVEL - tree.level);
    for (uint32_t byte = NODES / 4; coarser && byte-- > 0;) {
        const uint32_t node = byte >> (coarser - 2);
        states[byte] = (uint8_t)((states[node / 4] >> node % 4 * 2 & 3) * 0x55);
    }
    for (int i = 0; i < WORDS; i++) {
        const uint64_t word = c->signature.words[i], known = ~word >> 1 & DP_LOW_BITS_64;
        c->signature.words[i] = (known & word) | (known & ~word) << 1;
    }
    count_sides(c);
}

static dapple_status describe_range(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                    dapple_error *error) {
    const merger *m = context;
    const dp_scratch *scratch = dp_store_scratch(m->records->pending->store, worker, DP_MERGE_LEVEL);
    if (!scratch)
        return DP_OUT_OF_MEMORY(error);
    for (entry *c = m->entries + first; c < m->entries + end; c++)
        describe(c, m->records->all[c->record].stored, scratch);
    return DAPPLE_OK;
}

/* Interleaves the bits of each quarter's balance. Each round moves the seams of that curve. */
static uint32_t locality_key(const entry *c, uint32_t round) {
    uint32_t key = 0;
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        uint32_t bits =
            NODES / 4u + c->opaque[quarter] - c->clear[quarter] + (round * (37 + 14 * quarter) + 11) % 127;
        bits = (bits | bits << 12) & 0x000f000fu;
        bits = (bits | bits << 6) & 0x03030303u;
        key |= ((bits | bits << 3) & 0x11111111u) << (quarter + round) % 4;
    }
    return key;
}

/* Unknown worth plus the worth of the bytes, at the best level. */
static double least_cost(const merger *m, const float *unknown, uint32_t top, double worth) {
    double least = INFINITY;
    for (uint32_t level = 0; level <= top; level++) {
        const double cost = worth * unknown[level] + m->yield * dp_level_bytes(level, DAPPLE_FORMAT_4_STATE) +
                            (level ? m->record_cost : 0);
        least = DP_MIN(cost, least);
    }
    return least;
}

static bool pays(const merger *m, const dp_pending_record *a, const dp_pending_record *b, const float *merged,
                 uint32_t top) {
    return least_cost(m, merged, top, (double)a->weight.worth + b->weight.worth) <
           least_cost(m, dp_record_curve(m->records, a), a->stored->level, a->weight.worth) +
               least_cost(m, dp_record_curve(m->records, b), b->stored->level, b->weight.worth);
}

static bool may_pay(const merger *m, const dp_pending_record *a, const dp_pending_record *b,
                    uint32_t nodes_lost) {
    const float *first = dp_record_curve(m->records, a), *second = dp_record_curve(m->records, b);
    const uint32_t top = DP_MIN(a->stored->level, b->stored->level);
    float merged[DAPPLE_MAX_LEVEL + 1];
    for (uint32_t level = 0; level <= top; level++)
        merged[level] =
            DP_MAX(first[level], second[level]) + (level < DP_MERGE_LEVEL ? 0 : (float)nodes_lost / NODES);
    return pays(m, a, b, merged, top);
}

static entry *at_place(const merger *m, uint32_t place) {
    return &m->entries[m->order[place].value];
}

/* Looks ahead, short of `end`, for the free neighbour with which least worth turns unknown. */
static uint32_t find_partner(const merger *m, uint32_t place, uint32_t end) {
    const entry *c = at_place(m, place);
    const dp_pending_record *record = &m->records->all[c->record];
    const uint32_t known = known_nodes(c);
    uint32_t best = NOBODY, nodes_lost = 0;
    float least = INFINITY;
    for (uint32_t ahead = place + 1; ahead < DP_MIN(place + 1 + NEIGHBOURS, end); ahead++) {
        const entry *other = at_place(m, ahead);
        if (other->partner != NOBODY)
            continue;
        const uint32_t shared = count_shared(&c->signature, &other->signature, 0, WORDS),
                       other_known = known_nodes(other);
        const float loss = record->weight.worth * (float)(known - shared) +
                           m->records->all[other->record].weight.worth * (float)(other_known - shared);
        if (loss < least) {
            least = loss;
            best = ahead;
            nodes_lost = DP_MIN(known, other_known) - shared;
        }
    }
    return best != NOBODY && may_pay(m, record, &m->records->all[at_place(m, best)->record], nodes_lost)
               ? best
               : NOBODY;
}

/* The coarser record takes the other in, as its curve has the right length. Returns false without memory. */
static bool try_merge(const merger *m, entry *keeper, entry *other, uint32_t worker) {
    dp_store *store = m->records->pending->store;
    dp_pending_record *a = &m->records->all[keeper->record], *b = &m->records->all[other->record];
    const dp_scratch *scratch = dp_store_scratch(store, worker, a->stored->level);
    if (!scratch)
        return false;
    const dp_tree first = dp_tree_of(a->stored);
    dp_tree second = dp_tree_of(b->stored);
    if (second.level > first.level)
        second =
            dp_tree_lower(&second, first.level, DAPPLE_FORMAT_4_STATE, scratch->states, scratch->words[1]);
    const dp_tree both = dp_tree_intersect(&first, &second, scratch->words[0]);
    float merged[DAPPLE_MAX_LEVEL + 1];
    dp_unknown_shares(&both, merged);
    if (!both.count || !pays(m, a, b, merged, both.level))
        return true;
    dp_stored_tree *stored = dp_store_add(store, worker, &both, DAPPLE_FORMAT_4_STATE, NULL);
    if (!stored)
        return false;
    a->stored = stored;
    a->weight = (dp_weight){a->weight.worth + b->weight.worth, a->weight.area + b->weight.area};
    memcpy(m->records->curves + a->curve, merged, (both.level + 1u) * sizeof *merged);
    b->parent = keeper->record;
    describe(keeper, stored, scratch);
    keeper->partner = other->partner = 0;
    return true;
}

/* Pairs stay within a range, so ranges need no lock and the result does not depend on their order. */
static dapple_status merge_range(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    const merger *m = context;
    for (uint32_t place = first; place < end; place++) {
        entry *c = at_place(m, place);
        const uint32_t partner = c->partner == NOBODY ? find_partner(m, place, end) : NOBODY;
        if (partner == NOBODY)
            continue;
        entry *other = at_place(m, partner);
        const bool coarser =
            m->records->all[c->record].stored->level <= m->records->all[other->record].stored->level;
        if (!try_merge(m, coarser ? c : other, coarser ? other : c, worker))
            return DP_OUT_OF_MEMORY(error);
    }
    return DAPPLE_OK;
}

static dapple_status merge_round(merger *m, uint32_t round, dapple_error *error) {
    for (uint32_t i = 0; i < m->count; i++) {
        m->entries[i].partner = NOBODY;
        m->order[i] = (dp_ranked){locality_key(&m->entries[i], round), i};
    }
    dp_sort_ranked(m->order, m->order + m->count, m->count);
    DP_TRY(
        dp_parallel_ranges(m->records->pending->workers, m->count, RECORDS_PER_TASK, merge_range, m, error));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < m->count; i++)
        if (m->records->all[m->entries[i].record].parent == m->entries[i].record)
            m->entries[kept++] = m->entries[i];
    m->count = kept;
    return DAPPLE_OK;
}

static uint32_t records_wanted(const merger *m) {
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < m->count; i++) {
        const dp_pending_record *record = &m->records->all[m->entries[i].record];
        wanted += least_cost(m, dp_record_curve(m->records, record), record->stored->level,
                             record->weight.worth) < record->weight.worth;
    }
    return wanted;
}

/* Charges each record a cost of its own, which rises round by round until few enough are worth it. */
static dapple_status merge_to_count(merger *m, dp_steps *steps, const dp_goal *goal, uint64_t most,
                                    dapple_error *error) {
    for (uint32_t round = 0; m->count > most && records_wanted(m) > most; round++) {
        m->record_cost = DP_MAX(m->record_cost * (records_wanted(m) > 2 * most ? 1.6 : 1.2), 1e-4 / m->count);
        DP_TRY(merge_round(m, round, error));
        DP_TRY(dp_steps_list(steps, m->records, error));
        m->yield = DP_MAX(dp_choose(steps, goal).yield, goal->least_yield);
    }
    return DAPPLE_OK;
}

static dapple_status merge_rounds(merger *m, dp_steps *steps, const dp_goal *goal, uint64_t most,
                                  dapple_error *error) {
    /* A merge cannot be undone and frees bytes, which lowers their worth. So the clearest ones go first. */
    static const double price_shares[] = {0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9, 1, 1, 1};
    DP_TRY(dp_parallel_ranges(m->records->pending->workers, m->count, RECORDS_PER_TASK, describe_range, m,
                              error));
    for (uint32_t round = 0; round < DP_COUNT(price_shares); round++) {
        const uint32_t before = m->count;
        m->yield = DP_MAX(dp_choose(steps, goal).yield, goal->least_yield) * price_shares[round];
        if (m->yield == 0)
            break;
        DP_TRY(merge_round(m, round, error));
        if (m->count < before)
            DP_TRY(dp_steps_list(steps, m->records, error));
    }
    return merge_to_count(m, steps, goal, most, error);
}

static bool can_merge(const dp_pending_records *records, uint32_t number) {
    const dp_pending_record *record = &records->all[number];
    return record->parent == number && !record->pinned && record->stored->count &&
           record->stored->format == DAPPLE_FORMAT_4_STATE && record->weight.worth > 0;
}

dapple_status dp_merge(dp_steps *steps, const dp_goal *goal, uint64_t most_records, dapple_error *error) {
    merger m = {.records = steps->records};
    const dapple_host *host = &m.records->pending->workers->host;
    uint32_t count = 0;
    for (uint32_t i = 0; i < m.records->count; i++)
        count += can_merge(m.records, i);
    m.entries = dp_alloc(host, count, sizeof *m.entries);
    m.order = dp_alloc(host, count, 2 * sizeof *m.order);
    dapple_status status = m.entries && m.order ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; status == DAPPLE_OK && i < m.records->count; i++)
        if (can_merge(m.records, i))
            m.entries[m.count++].record = i;
    if (status == DAPPLE_OK && count > 1)
        status = merge_rounds(&m, steps, goal, most_records, error);
    dp_free(host, m.entries);
    dp_free(host, m.order);
    return status;
}
