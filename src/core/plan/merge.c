/* A round deals the records into small buckets of similar ones, pairs each with its nearest there by a coarse
 * signature, and merges the pairs whose trees bear that out. */
#include "core/plan/merge.h"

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
    BUCKET = 32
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

static dapple_status sign_entries(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                  dapple_error *error) {
    (void)worker, (void)error;
    const dp_merger *m = context;
    for (dp_merge_entry *entry = m->entries + first; entry < m->entries + end; entry++) {
        const dp_pending_record *record = &m->records->all[entry->record];
        const dp_tree tree = dp_tree_of(record->stored);
        dp_tree_coverage(&tree, entry->signature);
        sum_signature(entry);
        entry->worth = record->weight.worth;
        entry->refused = DP_NO_RECORD;
    }
    return DAPPLE_OK;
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

/* Unknown worth plus the price of the bytes, at the best level. Records too light to pay for any level are
 * judged at a low one all the same, as enough of them together may pay. */
static double least_cost(const dp_merger *m, const dp_pending_record *record) {
    double least = INFINITY;
    for (uint32_t level = DP_MIN(record->max_level, LOWEST_JUDGED); level <= record->max_level; level++) {
        const double bytes = m->price * dp_level_bytes(level, DAPPLE_FORMAT_4_STATE) + m->record_cost;
        if (bytes >= least)
            break;
        least = DP_MIN(bytes + (double)record->weight.worth * record->unknown[level], least);
    }
    return least;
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
        merged->unknown[finer] =
            1 - known * (b->stored->level > level ? b_growth : DP_MIN(a_growth, b_growth));
    }
}

typedef struct task {
    const dp_merger *m;
    uint32_t worker;
    uint32_t next_record; /* each task has a range of its own past the list's end, until the round closes the
                             gaps */
    bool out_of_memory;
} task;

/* `a` has the coarser tree. `lost` is the share that the signatures show to turn unknown for both. */
static bool try_merge(task *t, dp_merge_entry *a_entry, dp_merge_entry *b_entry, float lost) {
    const dp_merger *m = t->m;
    const dp_pending_record *a = &m->records->all[a_entry->record], *b = &m->records->all[b_entry->record];
    dp_pending_record merged = {
        .weight = {a->weight.worth + b->weight.worth, a->weight.area + b->weight.area},
        .children = {a_entry->record, b_entry->record},
        .max_level = DP_MIN(a->max_level, b->max_level),
        .format = DAPPLE_FORMAT_4_STATE};
    const double apart = least_cost(m, a) + least_cost(m, b);
    for (uint32_t level = 0; level <= merged.max_level; level++) {
        const float worse = DP_MAX(a->unknown[level], b->unknown[level]);
        merged.unknown[level] = worse + (level < COVERAGE_LEVEL ? 0 : lost * (1 - worse));
    }
    if (least_cost(m, &merged) >= apart)
        return false;

    const dp_tree first = dp_tree_of(a->stored);
    dp_tree second = dp_tree_of(b->stored);
    const dp_scratch *scratch = dp_store_scratch(m->store, t->worker, first.level);
    t->out_of_memory |= !scratch;
    if (!scratch)
        return false;
    if (second.level > first.level)
        second =
            dp_tree_lower(&second, first.level, DAPPLE_FORMAT_4_STATE, scratch->states, scratch->words[1]);
    const dp_tree both = dp_tree_intersect(&first, &second, scratch->words[0]);
    dp_unknown_shares(&both, merged.unknown);
    forecast_merge(&merged, both.level, a, b);
    if (!both.count || least_cost(m, &merged) >= apart) {
        a_entry->refused = b_entry->record;
        a_entry->refused_until = (float)(2 * (m->price + m->record_cost));
        return false;
    }
    merged.stored = dp_store_add(m->store, t->worker, &both, DAPPLE_FORMAT_4_STATE, NULL);
    t->out_of_memory |= !merged.stored;
    if (!merged.stored)
        return false;
    for (int i = 0; i < SIGNATURE_BYTES; i++)
        a_entry->signature[i] = DP_MIN(a_entry->signature[i], b_entry->signature[i]);
    sum_signature(a_entry);
    a_entry->worth = merged.weight.worth;
    a_entry->refused = b_entry->record = DP_NO_RECORD;
    m->records->all[a_entry->record = t->next_record++] = merged;
    return true;
}

/* In proportion to the worth that a merge would turn unknown. */
static float signature_loss(const dp_merger *m, const dp_merge_entry *a, const dp_merge_entry *b) {
    const float now = (float)(m->price + m->record_cost), apart = (float)distance(a, b),
                more = (float)a->known - (float)b->known;
    if ((a->refused == b->record && now < a->refused_until) ||
        (b->refused == a->record && now < b->refused_until))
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
        dp_merge_entry *a = &entries[bucket[i].value], *b = &entries[bucket[j].value];
        const uint32_t less = DP_MIN(a->known, b->known), shared = (a->known + b->known - distance(a, b)) / 2;
        const float lost = (float)(less - shared) / (float)DP_MAX(less, 1);
        const bool coarser =
            t->m->records->all[a->record].stored->level <= t->m->records->all[b->record].stored->level;
        if (try_merge(t, coarser ? a : b, coarser ? b : a, lost))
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
    task t = {m, worker, m->records->count + first, false};
    merge_part(&t, m->order + first, end - first, (uint64_t)m->round << 32 | first);
    return t.out_of_memory ? DP_OUT_OF_MEMORY(error) : DAPPLE_OK;
}

/* Moves the new records to the end of the list, in the order of their places past it. */
static void close_gaps(dp_merger *m) {
    dp_pending_records *records = m->records;
    const uint32_t start = records->count;
    uint32_t kept = 0;
    for (uint32_t place = 0; place < m->count; place++)
        m->order[place].value = DP_NO_RECORD;
    for (uint32_t i = 0; i < m->count; i++) {
        if (m->entries[i].record == DP_NO_RECORD)
            continue;
        if (m->entries[i].record >= start)
            m->order[m->entries[i].record - start].value = kept;
        if (kept++ != i)
            m->entries[kept - 1] = m->entries[i];
    }
    for (uint32_t place = 0; place < m->count; place++) {
        if (m->order[place].value == DP_NO_RECORD)
            continue;
        const dp_pending_record merged = records->all[start + place];
        records->all[merged.children[0]].has_parent = records->all[merged.children[1]].has_parent = true;
        m->entries[m->order[place].value].record = records->count;
        records->all[records->count++] = merged;
    }
    m->count = kept;
}

dapple_status dp_merge_round(dp_merger *m, double price, double record_cost, dapple_error *error) {
    m->price = price;
    m->record_cost = record_cost;
    m->round++;
    const bool several_tasks = m->count > RECORDS_PER_TASK;
    for (uint32_t i = 0; i < m->count; i++)
        m->order[i] = (dp_ranked){several_tasks ? locality_key(&m->entries[i], m->round) : 0, i};
    if (several_tasks)
        dp_sort_ranked(m->order, m->order + m->count, m->count);
    if (m->count > 1)
        DP_TRY(dp_parallel_ranges(m->records->pending->workers, m->count, RECORDS_PER_TASK, merge_range, m,
                                  error));
    close_gaps(m);
    return DAPPLE_OK;
}

static bool can_merge(const dp_pending_record *record) {
    return !record->pinned && record->stored->count && record->format == DAPPLE_FORMAT_4_STATE &&
           record->weight.worth > 0 && record->unknown[record->stored->level] < 1;
}

dapple_status dp_merger_create(dp_merger *m, dp_pending_records *records, dapple_error *error) {
    dp_workers *workers = records->pending->workers;
    uint32_t count = 0;
    for (uint32_t i = 0; i < records->count; i++)
        count += can_merge(&records->all[i]);
    *m = (dp_merger){.records = records,
                     .store = dp_store_create(workers, count),
                     .entries = dp_alloc(&workers->host, count, sizeof *m->entries),
                     .order = dp_alloc(&workers->host, count, 2 * sizeof *m->order)};
    if (!m->store || !m->entries || !m->order)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < records->count; i++)
        if (can_merge(&records->all[i]))
            m->entries[m->count++].record = i;
    return dp_parallel_ranges(workers, m->count, RECORDS_PER_TASK, sign_entries, m, error);
}

void dp_merger_destroy(dp_merger *m) {
    if (m->records) {
        dp_store_destroy(m->store);
        dp_free(&m->records->pending->workers->host, m->entries);
        dp_free(&m->records->pending->workers->host, m->order);
    }
    *m = (dp_merger){0};
}
