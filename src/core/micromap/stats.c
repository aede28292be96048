#include "base/bits.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"

#include <dapple/stats.h>

#include <string.h>

typedef struct record_counts {
    uint32_t states[4];  /* micro-triangles by state */
    uint32_t users;      /* meshes that use the record, and divide its bytes */
    uint32_t users_seen; /* how many of them have been given their part */
    uint32_t last_mesh;  /* 1 + the last mesh that was found to use it */
} record_counts;

enum {
    /* Each word adds up to 4 to each byte of a sum, and 63 * 4 still fits in a byte. */
    WORDS_PER_SUM = 63
};

/* `bits` has only the low bit of each 2-bit field. Each byte of the result counts those set in it. */
static uint64_t byte_counts(uint64_t bits) {
    const uint64_t nibbles = (bits + (bits >> 2)) & 0x3333333333333333u;
    return (nibbles + (nibbles >> 4)) & 0x0f0f0f0f0f0f0f0fu;
}

static uint32_t sum_bytes(uint64_t bytes) {
    const uint64_t pairs = (bytes & 0x00ff00ff00ff00ffu) + (bytes >> 8 & 0x00ff00ff00ff00ffu);
    return (uint32_t)(pairs * 0x0001000100010001u >> 48);
}

/* Adds up the 2-bit fields with the low bit, with the high bit, and with both. */
static void count_fields(const uint8_t *bytes, size_t words, uint32_t found[3]) {
    for (size_t first = 0; first < words; first += WORDS_PER_SUM) {
        uint64_t low = 0, high = 0, both = 0;
        for (size_t i = first; i < DP_MIN(first + WORDS_PER_SUM, words); i++) {
            uint64_t word; /* in either byte order */
            memcpy(&word, bytes + 8 * i, sizeof word);
            low += byte_counts(word & DP_LOW_BITS_64);
            high += byte_counts(word >> 1 & DP_LOW_BITS_64);
            both += byte_counts(word & word >> 1 & DP_LOW_BITS_64);
        }
        found[0] += sum_bytes(low);
        found[1] += sum_bytes(high);
        found[2] += sum_bytes(both);
    }
}

static void count_states(const uint8_t *states, dapple_record record, uint32_t counts[4]) {
    const uint32_t all = 1u << 2 * record.level, bits = all * record.format;
    uint32_t found[3] = {0};
    if (bits >= 64) {
        count_fields(states + record.offset, bits / 64, found);
    } else {
        uint8_t word[8] = {0};
        memcpy(word, states + record.offset, (bits + 7) / 8);
        dp_store64(word, dp_load64(word) & ((1ull << bits) - 1));
        count_fields(word, 1, found);
    }
    const bool four = record.format == DAPPLE_FORMAT_4_STATE;
    counts[DAPPLE_OPAQUE] = four ? found[0] - found[2] : found[0] + found[1];
    counts[DAPPLE_UNKNOWN_TRANSPARENT] = four ? found[1] - found[2] : 0;
    counts[DAPPLE_UNKNOWN_OPAQUE] = four ? found[2] : 0;
    counts[DAPPLE_TRANSPARENT] = all - counts[1] - counts[2] - counts[3];
}

static void count_records(const dapple_set *set, record_counts *counted) {
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_mesh_map mesh = set->meshes[m];
        for (uint32_t t = 0; mesh.index_size && t < mesh.triangle_count; t++) {
            const int64_t record = dapple_triangle_record(&mesh, t);
            if (record < 0 || counted[record].last_mesh == m + 1)
                continue;
            counted[record].last_mesh = m + 1;
            if (counted[record].users++ == 0)
                count_states(set->states, set->records[record], counted[record].states);
        }
    }
    for (uint32_t r = 0; r < set->record_count; r++)
        counted[r].last_mesh = 0;
}

/* Divides `bytes` among a record's meshes in whole numbers that add up to it, and gives the next one's. */
static uint64_t next_part(uint64_t bytes, const record_counts *entry) {
    if (entry->users == 1)
        return bytes;
    return bytes * (entry->users_seen + 1ull) / entry->users - bytes * entry->users_seen / entry->users;
}

static void add_record_cost(dapple_record record, record_counts *entry, dapple_stats *stats) {
    stats->min_level = stats->records ? DP_MIN(stats->min_level, record.level) : record.level;
    stats->max_level = DP_MAX(stats->max_level, record.level);
    stats->formats |= record.format;
    stats->records++;
    stats->state_bytes += next_part(dapple_record_bytes(record.level, record.format), entry);
    stats->record_bytes += next_part(sizeof record, entry);
    entry->users_seen++;
}

static bool has_weight(const float *weights, uint32_t count) {
    for (uint32_t t = 0; weights && t < count; t++)
        if (weights[t] > 0)
            return true;
    return false;
}

static dapple_stats mesh_stats(const dapple_set *set, uint32_t number, dapple_worth worth,
                               record_counts *counted) {
    const dapple_mesh_map mesh = set->meshes[number];
    const float *weights = has_weight(worth.weights, mesh.triangle_count) ? worth.weights : NULL;
    dapple_stats stats = {.triangles = mesh.triangle_count,
                          .index_bytes = (uint64_t)mesh.triangle_count * mesh.index_size};
    for (uint32_t t = 0; t < mesh.triangle_count; t++) {
        const double weight = weights ? weights[t] : 1;
        const int64_t index = dapple_triangle_record(&mesh, t);
        stats.weight += weight;
        if (index < 0) {
            stats.uniform_triangles[-1 - index] += mesh.index_size != 0;
            stats.share[-1 - index] += weight;
            continue;
        }
        const dapple_record record = set->records[index];
        record_counts *entry = &counted[index];
        const double each = weight / (double)(1u << 2 * record.level);
        stats.level_triangles[record.level]++;
        for (int state = 0; state < 4; state++)
            stats.share[state] += each * entry->states[state];
        if (entry->last_mesh != number + 1)
            add_record_cost(record, entry, &stats);
        entry->last_mesh = number + 1;
    }
    for (int state = 0; state < 4 && stats.weight > 0; state++)
        stats.share[state] /= stats.weight;
    stats.weight *= worth.weights && !weights ? 0 : worth.priority > 0 ? worth.priority : 1;
    stats.bytes = stats.state_bytes + stats.record_bytes + stats.index_bytes;
    return stats;
}

void dapple_stats_add(dapple_stats *sum, const dapple_stats *part) {
    const bool weighed = sum->weight + part->weight > 0;
    const double old = weighed ? sum->weight : (double)sum->triangles;
    const double added = weighed ? part->weight : (double)part->triangles;
    for (int state = 0; state < 4; state++) {
        if (added > 0)
            sum->share[state] = (sum->share[state] * old + part->share[state] * added) / (old + added);
        sum->uniform_triangles[state] += part->uniform_triangles[state];
    }
    for (int level = 0; level <= DAPPLE_MAX_LEVEL; level++)
        sum->level_triangles[level] += part->level_triangles[level];
    if (part->records)
        sum->min_level = sum->records ? DP_MIN(sum->min_level, part->min_level) : part->min_level;
    sum->max_level = DP_MAX(sum->max_level, part->max_level);
    sum->formats |= part->formats;
    sum->triangles += part->triangles;
    sum->records += part->records;
    sum->state_bytes += part->state_bytes;
    sum->record_bytes += part->record_bytes;
    sum->index_bytes += part->index_bytes;
    sum->bytes += part->bytes;
    sum->weight += part->weight;
}

dapple_status dapple_set_stats(const dapple_set *set, const dapple_worth *worth, const dapple_host *host,
                               dapple_stats *meshes, dapple_stats *total, dapple_error *error) {
    if (!set)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_set_stats needs `set`");
    record_counts *counted = dp_alloc_zero(host, set->record_count, sizeof *counted);
    if (!counted)
        return DP_OUT_OF_MEMORY(error);
    count_records(set, counted);
    dapple_stats sum = {0};
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_stats stats = mesh_stats(set, m, worth ? worth[m] : (dapple_worth){0}, counted);
        dapple_stats_add(&sum, &stats);
        if (meshes)
            meshes[m] = stats;
    }
    dp_free(host, counted);
    /* Another baker's set may hold records and padding that no mesh uses. */
    sum.records = set->record_count;
    sum.state_bytes = set->state_bytes;
    sum.record_bytes = (uint64_t)set->record_count * sizeof *set->records;
    sum.bytes = dapple_set_bytes(set);
    if (total)
        *total = sum;
    return DAPPLE_OK;
}
