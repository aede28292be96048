#include "core/pack/sequence.h"

enum {
    MAX_HASH_BITS = 18,
    /* Copies are looked up by this many values. Long keys get past runs of special indices. */
    SHORT_KEY = 2,
    LONG_KEY = 12,
    INDEXED_PER_COPY = 16,
    WEIGHED_PER_COPY = 32
};

typedef struct token {
    uint16_t context, symbol;
    uint32_t number;
} token;

typedef struct parser {
    const uint32_t *values;
    uint32_t count, unseen, distance, context, hash_bits;
    uint32_t *latest; /* by hash: where that key last began, + 1 */
    token *tokens;
    size_t token_count, token_capacity;
    dp_symbol_encoder encoder;
} parser;

typedef struct copy {
    uint32_t length, distance;
    int64_t gain; /* in bits, roughly */
} copy;

static uint32_t bucket_of(uint32_t number) {
    if (number < DP_PLAIN_NUMBERS)
        return number;
    const uint32_t extra = dp_floor_log2(number) - 2;
    return 4 * (extra + 1) + (number >> extra);
}

static void add_token(parser *self, uint32_t context, dp_sequence_step step, uint32_t number) {
    if (self->token_count == self->token_capacity &&
        !dp_reserve(self->encoder.host, &self->tokens, &self->token_capacity, self->token_count + 256,
                    sizeof *self->tokens)) {
        self->encoder.out_of_memory = true;
        return;
    }
    const uint32_t symbol = step * DP_BUCKETS + bucket_of(number);
    self->tokens[self->token_count++] = (token){(uint16_t)context, (uint16_t)symbol, number};
    dp_count_symbol(&self->encoder, context, symbol);
}

static void add_step(parser *self, dp_sequence_step step, uint32_t number) {
    add_token(self, self->context, step, number);
    self->context = dp_context_after(step, number);
}

static bool is_nearer_back(const parser *self, uint32_t value) {
    return value >= DP_SPECIAL_VALUES && value <= self->unseen && self->unseen - value < value - 3;
}

static uint32_t literal_bits(const parser *self, uint32_t value) {
    return value < DP_SPECIAL_VALUES
               ? 1
               : 2 + dp_floor_log2(1 + (is_nearer_back(self, value) ? self->unseen - value : value));
}

static void try_copy(const parser *self, uint32_t at, uint32_t distance, copy *best) {
    if (distance == 0 || distance > at || distance == best->distance)
        return;
    const uint32_t *values = self->values + at, *source = values - distance;
    uint32_t length = 0;
    int64_t gain = distance == self->distance || distance == 1 ? -5 : -7 - (int64_t)dp_floor_log2(distance);
    for (; length < self->count - at && values[length] == source[length]; length++)
        gain += length < WEIGHED_PER_COPY ? literal_bits(self, values[length]) : 1;
    gain -= dp_floor_log2(length);
    if (gain > best->gain)
        *best = (copy){length, distance, gain};
}

/* Notes that a key begins at `at`, and returns the distance to where one with its hash last did. That is 0
 * if the other key at `at` has the same hash. */
static uint32_t swap_key(parser *self, uint32_t at, uint32_t length) {
    if (self->count - at < length)
        return UINT32_MAX;
    uint32_t hash = length;
    for (uint32_t i = 0; i < length; i++)
        hash = hash * 0x01000193u + self->values[at + i];
    uint32_t *slot = &self->latest[hash * 0x9e3779b1u >> (32 - self->hash_bits)];
    const uint32_t distance = at + 1 - *slot;
    *slot = at + 1;
    return distance;
}

static void parse(parser *self) {
    for (uint32_t at = 0; at < self->count && !self->encoder.out_of_memory;) {
        copy best = {0};
        try_copy(self, at, self->distance, &best);
        try_copy(self, at, 1, &best);
        try_copy(self, at, swap_key(self, at, LONG_KEY), &best);
        try_copy(self, at, swap_key(self, at, SHORT_KEY), &best);
        if (best.length == 0) {
            const uint32_t value = self->values[at++];
            const bool back = is_nearer_back(self, value);
            add_step(self, back ? DP_STEP_BACK : DP_STEP_VALUE, back ? self->unseen - value : value);
            self->unseen = DP_MAX(self->unseen, value + 1);
            continue;
        }
        add_step(self, DP_STEP_COPY, best.length);
        add_token(self, DP_CONTEXT_DISTANCE, DP_STEP_VALUE,
                  best.distance == self->distance && best.distance > 1 ? 0 : best.distance);
        self->distance = best.distance;
        for (uint32_t i = best.length - DP_MIN(best.length - 1, INDEXED_PER_COPY); i < best.length; i++) {
            swap_key(self, at + i, LONG_KEY);
            swap_key(self, at + i, SHORT_KEY);
        }
        at += best.length;
    }
}

static void write_tokens(const parser *self, dp_bit_writer *out) {
    dp_write_codes(&self->encoder, out);
    dp_write_map(&self->encoder.book, dp_sequence_contexts, DP_SEQUENCE_CONTEXTS, out);
    for (const token *at = self->tokens; at < self->tokens + self->token_count; at++) {
        const uint32_t extra = dp_extra_bits(at->symbol % DP_BUCKETS);
        uint64_t bits = 0;
        uint32_t length = 0;
        dp_encode_symbol(&self->encoder, at->context, at->symbol, &bits, &length);
        dp_put_bits(out, bits | (uint64_t)(at->number & ((1u << extra) - 1)) << length, length + extra);
    }
}

dapple_status dp_write_sequence(const uint32_t *values, uint32_t count, dp_bit_writer *out) {
    if (count == 0)
        return DAPPLE_OK;
    parser self = {.values = values,
                   .count = count,
                   .unseen = DP_SPECIAL_VALUES,
                   .distance = 1,
                   .hash_bits = DP_MIN(dp_bits_for(count) + 2, MAX_HASH_BITS),
                   .encoder = {.host = out->host, .alphabet = DP_STEP_COUNT * DP_BUCKETS}};
    self.latest = dp_alloc_zero(out->host, (size_t)1 << self.hash_bits, sizeof *self.latest);
    if (self.latest)
        parse(&self);
    const bool built = self.latest && dp_build_codes(&self.encoder);
    if (built)
        write_tokens(&self, out);
    dp_symbol_encoder_free(&self.encoder);
    dp_free(out->host, self.latest);
    dp_free(out->host, self.tokens);
    return built ? DAPPLE_OK : DAPPLE_ERROR_MEMORY;
}
