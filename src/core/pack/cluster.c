/* Choosing which contexts share a code. Costs are integers, so that every platform writes the same pack. */
#include "core/pack/codebook.h"

#include <stdlib.h>
#include <string.h>

enum {
    BIT = 256, /* the unit of cost */
    REFINEMENTS = 2
};

typedef struct tally {
    uint32_t symbol, count;
} tally;

typedef struct context {
    const tally *tallies;
    uint32_t tally_count, number, cluster;
    uint64_t total;
} context;

typedef struct cluster {
    uint64_t total;
    uint64_t counts[DP_MAX_SYMBOLS];
    uint16_t logs[DP_MAX_SYMBOLS];
} cluster;

typedef struct clustering {
    context *contexts;
    cluster *clusters;
    uint32_t context_count, cluster_count, symbol_count;
} clustering;

/* log2 to a hundredth of a bit: a parabola between the powers of two. */
static int64_t log_of(uint64_t value) {
    const uint32_t whole = dp_floor_log2(value);
    const int64_t part = (int64_t)(value * BIT >> whole) % BIT;
    return (int64_t)whole * BIT + part + part * (BIT - part) * 89 / BIT / BIT;
}

static void move_context(const context *from, cluster *to, bool joins) {
    to->total = joins ? to->total + from->total : to->total - from->total;
    for (const tally *at = from->tallies; at < from->tallies + from->tally_count; at++) {
        uint64_t *count = &to->counts[at->symbol];
        *count = joins ? *count + at->count : *count - at->count;
        to->logs[at->symbol] = (uint16_t)log_of(*count);
    }
}

/* A symbol that is new to the cluster needs a length, and takes room from the others. */
static int64_t joining_cost(const context *from, const cluster *to, int64_t enough) {
    const int64_t log_total = log_of(to->total), log_joined = log_of(to->total + from->total);
    int64_t cost = 0;
    for (const tally *at = from->tallies; at < from->tallies + from->tally_count && cost < enough; at++)
        cost += to->counts[at->symbol]
                    ? at->count * (log_total - to->logs[at->symbol])
                    : at->count * (log_joined - log_of(at->count) + BIT) + (int64_t)DP_LENGTH_BITS * BIT;
    return cost;
}

/* The code itself is charged three times: each one also crowds the decoder's cache. */
static int64_t founding_cost(const clustering *self, const context *from) {
    const int64_t map_bits = (int64_t)self->context_count / DP_MAX(self->cluster_count, 1);
    const int64_t code_bits = self->symbol_count + (int64_t)from->tally_count * DP_LENGTH_BITS;
    const int64_t log_total = log_of(from->total);
    int64_t cost = (map_bits + code_bits) * BIT * 3;
    for (const tally *at = from->tallies; at < from->tallies + from->tally_count; at++)
        cost += at->count * (log_total - log_of(at->count));
    return cost;
}

static void place_context(clustering *self, context *placed) {
    uint32_t best = 0;
    while (best < self->cluster_count && self->clusters[best].total)
        best++;
    int64_t least = best < DP_MAX_CODES ? founding_cost(self, placed) : INT64_MAX;
    for (uint32_t c = 0; c < self->cluster_count; c++) {
        const int64_t cost =
            self->clusters[c].total ? joining_cost(placed, &self->clusters[c], least) : least;
        if (cost < least) {
            least = cost;
            best = c;
        }
    }
    if (best == self->cluster_count)
        memset(&self->clusters[self->cluster_count++], 0, sizeof *self->clusters);
    placed->cluster = best;
    move_context(placed, &self->clusters[best], true);
}

static int compare_contexts(const void *a, const void *b) {
    const context *first = a, *second = b;
    if (first->total != second->total)
        return first->total < second->total ? 1 : -1;
    return first->number < second->number ? -1 : 1;
}

static void list_contexts(const dp_symbol_encoder *encoder, tally *tallies, context *contexts) {
    for (uint32_t number = 0; number < DP_MAX_CONTEXTS; number++) {
        if (!encoder->counts[number])
            continue;
        *contexts = (context){.tallies = tallies, .number = number};
        for (uint32_t i = 0; i < encoder->book.symbol_count; i++) {
            const uint32_t count = encoder->counts[number][encoder->book.symbols[i]];
            if (count)
                tallies[contexts->tally_count++] = (tally){i, count};
            contexts->total += count;
        }
        tallies += contexts++->tally_count;
    }
}

/* The busiest contexts go first. Later rounds let each choose again, now that the clusters have grown. */
static void fill_map(clustering *self, dp_codebook *book) {
    qsort(self->contexts, self->context_count, sizeof *self->contexts, compare_contexts);
    for (int round = 0; round <= REFINEMENTS; round++)
        for (context *at = self->contexts; at < self->contexts + self->context_count; at++) {
            if (round > 0)
                move_context(at, &self->clusters[at->cluster], false);
            place_context(self, at);
        }
    uint8_t codes[DP_MAX_CODES] = {0};
    for (uint32_t c = 0; c < self->cluster_count; c++)
        if (self->clusters[c].total)
            codes[c] = (uint8_t)book->code_count++;
    book->code_count = DP_MAX(book->code_count, 1);
    for (const context *at = self->contexts; at < self->contexts + self->context_count; at++)
        book->map[at->number] = codes[at->cluster];
}

bool dp_cluster_contexts(dp_symbol_encoder *encoder) {
    clustering self = {.symbol_count = encoder->book.symbol_count};
    for (uint32_t number = 0; number < DP_MAX_CONTEXTS; number++)
        self.context_count += encoder->counts[number] != NULL;
    tally *tallies = dp_alloc(encoder->host, self.context_count, self.symbol_count * sizeof *tallies);
    self.contexts = dp_alloc(encoder->host, self.context_count, sizeof *self.contexts);
    self.clusters = dp_alloc(encoder->host, DP_MIN(self.context_count, DP_MAX_CODES), sizeof *self.clusters);
    const bool allocated = tallies && self.contexts && self.clusters;
    if (allocated) {
        list_contexts(encoder, tallies, self.contexts);
        fill_map(&self, &encoder->book);
    }
    dp_free(encoder->host, tallies);
    dp_free(encoder->host, self.contexts);
    dp_free(encoder->host, self.clusters);
    return allocated;
}
