/* A round deals the records into small buckets of similar ones, pairs each with its nearest there by a coarse
 * signature, and merges the pairs whose trees bear that out. */
#include "core/plan/merge.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/keys.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIGNATURE_BYTES = 2 * DP_COVERAGE_NODES,
    ALL_KNOWN = DP_COVERAGE_NODES * UINT8_MAX,
    RECORDS_PER_TASK = 1024,
    COVERAGE_LEVEL = 3,
    LOWEST_JUDGED = 2, /* level */
    BUCKET = 32,
    FEW_ENTRIES = 16
};

/* This, BUCKET and LOWEST_JUDGED are the best of a few values tried on the benchmark's budget suite. None
 * moves its results by more than 2%. */
#define ALMOST_AS_NEAR 1.25f

struct dp_merge_entry {
    uint8_t signature[SIGNATURE_BYTES]; /* the tree's coverage; for a merge, the least of its children's */
    uint32_t record;                    /* DP_NO_RECORD once another entry has taken it in */
    uint32_t known;                     /* the signature's sum */
    float worth;
    /* The last record whose tree did not bear its signature out, and the price up to which it stays so. */
    uint32_t refused;
    float refused_until;
};

static uint32_t distance(const dp_merge_entry *a, const dp_merge_entry *b) {
    int sum = 0;
    for (int i = 0; i < SIGNATURE_BYTES; i++)
        sum += abs(a->signature[i] - b->signature[i]);
    return (uint32_t)sum;
}

static void sum_signature(dp_merge_entry *entry) {
    uint32_t sum = 0;
    for (int i = 0; i < SIGNATURE_BYTES; i++)
        sum += entry->signature[i];
    entry->known = sum;
}

/* Interleaves the bits of each quarter's balance of opaque and transparent, so that close keys mean similar
 * trees. The offset moves the seams of that order from round to round. */
static uint32_t locality_key(const dp_merge_entry *entry, uint32_t round) {
    uint32_t key = 0;
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        int32_t balance = ALL_KNOWN / 4;
        for (uint32_t i = quarter * SIGNATURE_BYTES / 4; i < (quarter + 1) * SIGNATURE_BYTES / 4; i += 2)
            balance += entry->signature[i + 1] - entry->signature[i];
        uint32_t bits = (uint32_t)balance / 64 + (round * (37 + 14 * quarter) + 11) % 127;
        bits = (bits | bits << 12) & 0x000f000fu;
        bits = (bits | bits << 6) & 0x03030303u;
        key |= ((bits | bits << 3) & 0x11111111u) << (quarter + round) % 4;
    }
    return key;
}

static dapple_status sign_entries(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                  dapple_error *error) {
    (void)worker, (void)error;
    const dp_merger *m = context;
    for (uint32_t i = first; i < end; i++) {
        dp_merge_entry *entry = &m->entries[i];
        entry->record = m->order[i].value;
        const dp_pending_record *record = &m->records->all[entry->record];
        const dp_tree tree = dp_tree_of(record->stored);
        dp_tree_coverage(&tree, entry->signature);
        sum_signature(entry);
        entry->worth = record->weight.worth;
        entry->refused = DP_NO_RECORD;
        m->order[i] = (dp_ranked){locality_key(entry, 1), i};
    }
    return DAPPLE_OK;
}

/* Records too light to pay for any level are judged at a low one all the same, as enough of them together may
 * pay. */
double dp_least_cost(const dp_pending_record *record, double price, double record_cost) {
    double least = INFINITY;
    for (uint32_t level = DP_MIN(record->max_level, LOWEST_JUDGED); level <= record->max_level; level++) {
        const double bytes = price * dp_level_bytes(level, DAPPLE_FORMAT_4_STATE) + record_cost;
        if (bytes >= least)
            break;
        least = DP_MIN(bytes + (double)record->weight.worth * record->unknown[level], least);
    }
    return least;
}

static double least_cost(const dp_merger *m, const dp_pending_record *record) {
    return dp_least_cost(record, m->price, m->record_cost);
}

/* Past the merged tree's level, what it knows is expected to grow as in the finer child, `b`, or if they
 * are level, as in the slower one. That takes some evidence: trees that know next to nothing look alike
 * whatever lies under them. */
static void forecast_merge(dp_pending_record *merged, uint32_t level, const dp_pending_record *a,
                           const dp_pending_record *b) {
    const float known = 1 - merged->unknown[level];
    merged->max_level = known < 0.1f ? (uint8_t)level : DP_MIN(a->max_level, b->max_level);
    for (uint32_t finer = level + 1; finer <= merged->max_level; finer++) {
        const float a_growth = (1 - a->unknown[finer]) / (1 - a->unknown[level]),
                    b_growth = (1 - b->unknown[finer]) / (1 - b->unknown[level]);
        merged->unknown[finer] = 1 - known * (b->level > level ? b_growth : DP_MIN(a_growth, b_growth));
    }
}

typedef struct task {
    const dp_merger *m;
    uint32_t worker;
    uint32_t next_made;
    bool out_of_memory;
} task;

/* The child with the coarser tree comes first. */
static dp_pending_record begin_merge(const dp_merger *m, uint32_t first, uint32_t second) {
    const dp_pending_record *a = &m->records->all[first], *b = &m->records->all[second];
    return (dp_pending_record){
        .weight = {a->weight.worth + b->weight.worth, a->weight.area + b->weight.area},
        .children = {a->level <= b->level ? first : second, a->level <= b->level ? second : first},
        .groups = a->groups + b->groups,
        .level = DP_MIN(a->level, b->level),
        .max_level = DP_MIN(a->max_level, b->max_level),
        .format = DAPPLE_FORMAT_4_STATE};
}

/* Finds a merge's unknown shares, and its tree, which lies in the worker's scratch words. */
static bool intersect(task *t, dp_pending_record *merged, dp_tree *both) {
    const dp_pending_record *all = t->m->records->all, *a = &all[merged->children[0]],
                            *b = &all[merged->children[1]];
    const dp_tree first = dp_tree_of(a->stored);
    dp_tree second = dp_tree_of(b->stored);
    const dp_scratch *scratch = dp_store_scratch(t->m->store, t->worker, first.level);
    t->out_of_memory |= !scratch;
    if (!scratch)
        return false;
    if (second.level > first.level)
        second =
            dp_tree_lower(&second, first.level, DAPPLE_FORMAT_4_STATE, scratch->states, scratch->words[1]);
    *both = dp_tree_intersect(&first, &second, scratch->words[0]);
    dp_unknown_shares(both, merged->unknown);
    forecast_merge(merged, both->level, a, b);
    dp_skip_slow_levels(merged, t->m->records->pending->work_price);
    return true;
}

static bool store(task *t, dp_pending_record *merged, const dp_tree *both) {
    merged->stored = dp_store_add(t->m->store, t->worker, both, DAPPLE_FORMAT_4_STATE, NULL);
    t->out_of_memory |= !merged->stored;
    return merged->stored != NULL;
}

static double cost_apart(const dp_merger *m, const dp_merge_entry *a, const dp_merge_entry *b) {
    return least_cost(m, &m->records->all[a->record]) + least_cost(m, &m->records->all[b->record]);
}

/* Whether a merge would pay, if it lost only what the signatures show. */
static bool looks_cheaper(const dp_merger *m, const dp_merge_entry *a_entry, const dp_merge_entry *b_entry,
                          double apart) {
    const dp_pending_record *a = &m->records->all[a_entry->record], *b = &m->records->all[b_entry->record];
    const uint32_t less = DP_MIN(a_entry->known, b_entry->known),
                   shared = (a_entry->known + b_entry->known - distance(a_entry, b_entry)) / 2;
    const float lost = (float)(less - shared) / (float)DP_MAX(less, 1);
    dp_pending_record merged = begin_merge(m, a_entry->record, b_entry->record);
    for (uint32_t level = 0; level <= merged.max_level; level++) {
        const float worse = DP_MAX(a->unknown[level], b->unknown[level]);
        merged.unknown[level] = worse + (level < COVERAGE_LEVEL ? 0 : lost * (1 - worse));
    }
    return least_cost(m, &merged) < apart;
}

static bool try_merge(task *t, dp_merge_entry *a_entry, dp_merge_entry *b_entry) {
    const dp_merger *m = t->m;
    const double apart = cost_apart(m, a_entry, b_entry);
    if (!looks_cheaper(m, a_entry, b_entry, apart))
        return false;
    dp_pending_record merged = begin_merge(m, a_entry->record, b_entry->record);
    dp_tree both;
    if (!intersect(t, &merged, &both))
        return false;
    if (!both.count || least_cost(m, &merged) >= apart) {
        a_entry->refused = b_entry->record;
        a_entry->refused_until = (float)(2 * (m->price + m->record_cost));
        return false;
    }
    if (!store(t, &merged, &both))
        return false;
    for (int i = 0; i < SIGNATURE_BYTES; i++)
        a_entry->signature[i] = DP_MIN(a_entry->signature[i], b_entry->signature[i]);
    sum_signature(a_entry);
    a_entry->worth = merged.weight.worth;
    a_entry->refused = b_entry->record = DP_NO_RECORD;
    a_entry->record = m->records->count + t->next_made; /* until the round is over */
    m->made[t->next_made++] = merged;
    return true;
}

/* In proportion to the worth that a merge would turn unknown. */
static float signature_loss(const dp_merger *m, const dp_merge_entry *a, const dp_merge_entry *b) {
    const float now = (float)(m->price + m->record_cost), apart = (float)distance(a, b),
                more = (float)a->known - (float)b->known;
    if ((a->refused == b->record && now < a->refused_until) ||
        (b->refused == a->record && now < b->refused_until))
        return INFINITY;
    /* A light record is near to all others, and may keep two that would merge from ever meeting. Among few
     * records that matters, and there is time to look. */
    if (m->count <= FEW_ENTRIES && !looks_cheaper(m, a, b, cost_apart(m, a, b)))
        return INFINITY;
    return a->worth * (apart + more) + b->worth * (apart - more);
}

static uint32_t nearest_of(const float *losses, uint32_t count, uint64_t taken) {
    uint32_t nearest = count;
    float least = INFINITY;
    for (uint32_t i = 0; i < count; i++)
        if (losses[i] < least && !(taken >> i & 1)) {
            least = losses[i];
            nearest = i;
        }
    return nearest;
}

static int by_key(const void *a, const void *b) {
    const dp_ranked *first = a, *second = b;
    return first->key != second->key      ? (first->key < second->key ? -1 : 1)
           : first->value < second->value ? -1
                                          : 1;
}

/* The closest pairs go first. A record whose nearest is taken waits for the next round, unless another is
 * almost as near. */
static void merge_bucket(task *t, const dp_ranked *bucket, uint32_t count) {
    dp_merge_entry *entries = t->m->entries;
    float losses[BUCKET][BUCKET], least[BUCKET];
    dp_ranked turns[BUCKET];
    for (uint32_t i = 0; i < count; i++) {
        losses[i][i] = least[i] = INFINITY;
        for (uint32_t j = 0; j < i; j++) {
            const float loss = signature_loss(t->m, &entries[bucket[i].value], &entries[bucket[j].value]);
            losses[i][j] = losses[j][i] = loss;
            least[i] = DP_MIN(loss, least[i]);
            least[j] = DP_MIN(loss, least[j]);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        turns[i] = (dp_ranked){~dp_descending_key(least[i]), i};
    qsort(turns, count, sizeof *turns, by_key);
    uint64_t taken = 0;
    for (uint32_t turn = 0; turn < count; turn++) {
        const uint32_t i = turns[turn].value,
                       j = taken >> i & 1 ? count : nearest_of(losses[i], count, taken);
        if (j == count || losses[i][j] > ALMOST_AS_NEAR * least[i])
            continue;
        if (try_merge(t, &entries[bucket[i].value], &entries[bucket[j].value]))
            taken |= (uint64_t)1 << i | (uint64_t)1 << j;
        losses[j][i] = INFINITY;
    }
}

/* Parts the entries by which of two among them they are nearer to, until the parts are buckets. */
static void merge_part(task *t, dp_ranked *part, uint32_t count, uint64_t seed) {
    if (count <= BUCKET) {
        merge_bucket(t, part, count);
        return;
    }
    const dp_merge_entry *entries = t->m->entries;
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    const uint32_t first = (uint32_t)(seed >> 40) % count,
                   second = (first + 1 + (uint32_t)(seed >> 16 & 0xffffff) % (count - 1)) % count;
    const dp_merge_entry *a = &entries[part[first].value], *b = &entries[part[second].value];
    uint32_t sum = 0, low = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += part[i].key =
            2 * ALL_KNOWN + distance(&entries[part[i].value], a) - distance(&entries[part[i].value], b);
    for (uint32_t i = 0; i < count; i++) {
        const dp_ranked entry = part[i];
        part[i] = part[low];
        part[low] = entry;
        low += entry.key * count < sum;
    }
    low = DP_MIN(DP_MAX(low, count / 16), count - count / 16);
    merge_part(t, part, low, seed);
    merge_part(t, part + low, count - low, ~seed);
}

/* Pairs stay within a range, so ranges need no lock and the result does not depend on their order. */
static dapple_status merge_range(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    const dp_merger *m = context;
    task t = {m, worker, first / 2, false};
    for (uint32_t i = first; i < end; i++)
        for (size_t line = 0; line < sizeof *m->entries; line += 64)
            DP_PREFETCH((const char *)&m->entries[m->order[i].value] + line);
    merge_part(&t, m->order + first, end - first, (uint64_t)m->round << 32 | first);
    m->made_before[first / RECORDS_PER_TASK] = t.next_made - first / 2;
    return t.out_of_memory ? DP_OUT_OF_MEMORY(error) : DAPPLE_OK;
}

/* Moves a range's new records to the end of the list, and its remaining entries into the next order. */
static void close_gaps(void *context, uint32_t first, uint32_t end) {
    const dp_merger *m = context;
    const dp_pending_records *records = m->records;
    const uint32_t before = m->made_before[first / RECORDS_PER_TASK];
    dp_ranked *next = m->spare + first - before;
    for (uint32_t i = first; i < end; i++) {
        dp_merge_entry *entry = &m->entries[m->order[i].value];
        if (entry->record == DP_NO_RECORD)
            continue;
        if (entry->record >= records->count) {
            const dp_pending_record *merged = &m->made[entry->record - records->count];
            entry->record = entry->record - first / 2 + before;
            records->all[entry->record] = *merged;
            records->parents[entry->record] = DP_NO_RECORD;
            records->parents[merged->children[0]] = records->parents[merged->children[1]] = entry->record;
        }
        *next++ = (dp_ranked){m->count > RECORDS_PER_TASK ? locality_key(entry, m->round + 1) : 0,
                              m->order[i].value};
    }
}

dapple_status dp_merge_round(dp_merger *m, double price, double record_cost, dapple_error *error) {
    dp_workers *workers = m->records->pending->workers;
    m->price = price;
    m->record_cost = record_cost;
    m->round++;
    if (m->count > RECORDS_PER_TASK)
        dp_sort_ranked_on(workers, m->order, m->spare, m->count);
    DP_TRY(dp_parallel_ranges(workers, m->count, RECORDS_PER_TASK, merge_range, m, error));
    const uint32_t made =
        dp_counts_to_starts(m->made_before, (m->count + RECORDS_PER_TASK - 1) / RECORDS_PER_TASK);
    dp_parallel_pass(workers, m->count, RECORDS_PER_TASK, close_gaps, m);
    dp_records_extend(m->records, made);
    dp_ranked *order = m->spare;
    m->spare = m->order;
    m->order = order;
    m->count -= made;
    return DAPPLE_OK;
}

dapple_status dp_merge_pair(const dp_merger *m, uint32_t a, uint32_t b, dp_pending_record *merged,
                            dapple_error *error) {
    task t = {.m = m};
    dp_tree both;
    *merged = begin_merge(m, a, b);
    return intersect(&t, merged, &both) && store(&t, merged, &both) ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

static bool can_merge(const dp_pending_record *record) {
    return !record->pinned && record->level && record->format == DAPPLE_FORMAT_4_STATE &&
           record->weight.worth > 0 && record->unknown[record->level] < 1;
}

dapple_status dp_merger_create(dp_merger *m, dp_pending_records *records, dapple_error *error) {
    dp_workers *workers = records->pending->workers;
    *m = (dp_merger){.records = records, .order = dp_alloc(&workers->host, records->count, sizeof *m->order)};
    for (uint32_t i = 0; m->order && i < records->count; i++)
        if (can_merge(&records->all[i]))
            m->order[m->count++].value = i;
    m->store = dp_store_create(workers, m->count);
    m->entries = dp_alloc_shared(workers, m->count, sizeof *m->entries);
    m->spare = dp_alloc(&workers->host, m->count, sizeof *m->spare);
    m->made = dp_alloc(&workers->host, m->count / 2, sizeof *m->made);
    m->made_before = dp_alloc(&workers->host, m->count / RECORDS_PER_TASK + 1, sizeof *m->made_before);
    if (!m->order || !m->store || !m->entries || !m->spare || !m->made || !m->made_before)
        return DP_OUT_OF_MEMORY(error);
    return dp_parallel_ranges(workers, m->count, RECORDS_PER_TASK, sign_entries, m, error);
}

void dp_merger_destroy(dp_merger *m) {
    if (m->records) {
        const dapple_host *host = &m->records->pending->workers->host;
        dp_store_destroy(m->store);
        dp_free(host, m->entries);
        dp_free(host, m->order);
        dp_free(host, m->spare);
        dp_free(host, m->made);
        dp_free(host, m->made_before);
    }
    *m = (dp_merger){0};
}
