#include "base/hash.h"
#include "core/pack/sequence.h"
#include "core/pack/tree.h"

#include <string.h>

enum {
    MAX_HASH_BITS = 18,
    LOWEST_SOUGHT = 2, /* lower nodes are copied only from the last distance */
    /* Rough costs in bits, which decide whether a copy pays. */
    MIXED_BYTE_BITS = 5,
    SAME_DISTANCE_BITS = 12,
    NEW_DISTANCE_BITS = 16,
    NO_BOOK = DP_TREE_BOOKS /* in a token that only fills up a group */
};

typedef struct token {
    unsigned book : 2, context : 12, symbol : DP_SYMBOL_BITS, tree_height : 3;
} token;

typedef struct tree_writer {
    const dapple_host *host;
    const uint8_t *states;
    bool out_of_memory;
    dp_symbol_encoder encoders[DP_TREE_BOOKS];
    uint32_t *latest, hash_bits; /* by hash: the end of the last node with those bytes */
    uint32_t *distances, distance;
    size_t distance_count, distance_capacity;
    token *tokens;
    size_t token_count, token_capacity;

    /* The block in hand. */
    uint32_t tree_height, ends[DP_MAX_HEIGHT + 1];
    token nodes[DP_BLOCK_NODES];
} tree_writer;

static bool is_uniform_byte(uint8_t byte) {
    return byte == (byte & 3) * DP_STATE_BYTE;
}

/* A state, or DP_DIGIT_MIXED. */
static uint32_t digit_of(const uint8_t *bytes, size_t size) {
    const uint32_t state = *bytes & 3u;
    const bool uniform = size == 1   ? is_uniform_byte(*bytes)
                         : size == 4 ? dp_load32(bytes) == state * 0x55555555u
                                     : dp_load64(bytes) == state * UINT64_C(0x5555555555555555) &&
                                           memcmp(bytes, bytes + 8, size - 8) == 0;
    return uniform ? state : DP_DIGIT_MIXED;
}

static bool copy_pays(const uint8_t *bytes, uint32_t size, uint32_t distance, uint32_t bits) {
    if (bytes[size / 2] != (bytes - distance)[size / 2] || memcmp(bytes, bytes - distance, size) != 0)
        return false;
    uint32_t saved = 0;
    for (uint32_t i = 0; i < size && saved <= bits; i++)
        saved += is_uniform_byte(bytes[i]) ? 0 : MIXED_BYTE_BITS;
    return saved > bits;
}

static bool add_distance(tree_writer *self, uint32_t number) {
    if (dp_reserve(self->host, &self->distances, &self->distance_capacity, self->distance_count + 1,
                   sizeof *self->distances))
        self->distances[self->distance_count++] = number;
    else
        self->out_of_memory = true;
    return true;
}

static bool try_copy(tree_writer *self, uint32_t place, uint32_t height) {
    const uint8_t *bytes = self->states + place;
    const uint32_t size = 1u << 2 * height;
    if (self->distance >= size && copy_pays(bytes, size, self->distance, SAME_DISTANCE_BITS))
        return add_distance(self, 0);
    if (height < LOWEST_SOUGHT)
        return false;
    uint32_t *latest = &self->latest[XXH3_64bits(bytes, size) >> (64 - self->hash_bits)];
    const uint32_t source_end = *latest, distance = place + size - source_end;
    *latest = place + size;
    if (source_end < size || source_end > place || distance > DP_MAX_COPY_DISTANCE)
        return false;
    const uint32_t number = distance % size ? 2 * distance + 1 : 2 * (distance / size);
    if (!copy_pays(bytes, size, distance, NEW_DISTANCE_BITS + dp_floor_log2(number)))
        return false;
    self->distance = distance;
    return add_distance(self, number);
}

static void list_node(tree_writer *self, uint32_t height, uint32_t context, uint32_t symbol) {
    self->nodes[self->ends[height]++] =
        (token){dp_book_of(height) & 3, context & 0xfff, symbol & 0x3ff, self->tree_height & 7};
    dp_count_symbol(&self->encoders[dp_book_of(height)], context, symbol);
}

static void add_node(tree_writer *self, uint32_t place, uint32_t height, uint32_t context) {
    if (height == 0 || try_copy(self, place, height)) {
        list_node(self, height, context, height ? DP_COPY_SYMBOL : self->states[place]);
        return;
    }
    const uint32_t quarter = 1u << 2 * (height - 1);
    uint32_t digits[4], symbol = 0;
    for (uint32_t child = 4; child-- > 0;) {
        digits[child] = digit_of(self->states + place + (size_t)child * quarter, quarter);
        symbol = symbol * 5 + digits[child];
    }
    list_node(self, height, context, symbol);
    for (uint32_t child = 0; child < 4; child++)
        if (digits[child] == DP_DIGIT_MIXED && height == 1)
            list_node(self, 0, 4 * symbol + child, self->states[place + child]);
        else if (digits[child] == DP_DIGIT_MIXED)
            add_node(self, place + child * quarter, height - 1, 4 * symbol + child);
}

/* Moves the block's nodes of one height to the list of all, in whole groups. A decoder lists the roots
 * first and then the children of what it has read, so the lower trees' nodes go first. */
static void close_height(tree_writer *self, uint32_t height, uint32_t tree_heights) {
    const token *first = self->nodes + dp_first_node(height), *end = self->nodes + self->ends[height];
    if (!dp_reserve(self->host, &self->tokens, &self->token_capacity,
                    self->token_count + (size_t)(end - first) + DP_NODES_PER_GROUP, sizeof *first)) {
        self->out_of_memory = true;
        return;
    }
    for (uint32_t tree_height = height; tree_height <= DP_MAX_HEIGHT; tree_height++)
        for (const token *node = first; tree_heights >> tree_height & 1 && node < end; node++) {
            self->tokens[self->token_count] = *node;
            self->token_count += node->tree_height == tree_height;
        }
    while (self->token_count % DP_NODES_PER_GROUP)
        self->tokens[self->token_count++] = (token){.book = NO_BOOK};
}

/* Returns the block's size. */
static uint32_t add_block(tree_writer *self, dp_record_cursor *cursor, uint32_t start) {
    uint32_t used = 0, tree_heights = 0;
    for (uint32_t height = 0; height <= DP_MAX_HEIGHT; height++)
        self->ends[height] = dp_first_node(height);
    for (; dp_next_tree(cursor, used, &self->tree_height); used += 1u << 2 * self->tree_height) {
        tree_heights |= 1u << self->tree_height;
        add_node(self, start + used, self->tree_height, DP_ROOT_CONTEXT);
    }
    for (uint32_t height = DP_MAX_HEIGHT + 1; height-- > 0;)
        close_height(self, height, tree_heights);
    return used;
}

static void write_groups(const tree_writer *self, dp_bit_writer streams[DP_NODE_STREAMS]) {
    for (size_t group = 0; group < self->token_count / DP_NODES_PER_GROUP; group++) {
        const token *nodes = self->tokens + group * DP_NODES_PER_GROUP;
        uint64_t bits = 0;
        uint32_t length = 0;
        for (int i = 0; i < DP_NODES_PER_GROUP && nodes[i].book != NO_BOOK; i++)
            dp_encode_symbol(&self->encoders[nodes[i].book], nodes[i].context, nodes[i].symbol, &bits,
                             &length);
        dp_put_bits(&streams[group % DP_NODE_STREAMS], bits, length);
    }
}

static dapple_status write_records(tree_writer *self, dp_record_cursor cursor, dp_bit_writer *out,
                                   dp_bit_writer streams[DP_NODE_STREAMS]) {
    for (uint32_t start = 0; cursor.record < cursor.end && !self->out_of_memory;)
        start += add_block(self, &cursor, start);
    for (uint32_t book = DP_TREE_BOOKS; book-- > 0;) {
        dp_symbol_encoder *encoder = &self->encoders[book];
        uint16_t contexts[DP_MAX_CONTEXTS];
        if (self->out_of_memory || !dp_build_codes(encoder))
            return DAPPLE_ERROR_MEMORY;
        const uint32_t count = dp_list_contexts(&self->encoders[dp_book_of(book + 1)].book, contexts);
        dp_write_codes(encoder, out);
        dp_write_map(&encoder->book, contexts, count, out);
    }
    write_groups(self, streams);
    dp_put_bits(out, self->distance_count, 32);
    return dp_write_sequence(self->distances, (uint32_t)self->distance_count, out);
}

dapple_status dp_write_trees(dp_record_cursor cursor, const uint8_t *states, size_t state_bytes,
                             dp_bit_writer *out, dp_bit_writer streams[DP_NODE_STREAMS]) {
    const dapple_host *host = out->host;
    tree_writer *self = dp_alloc_zero(host, 1, sizeof *self);
    if (!self)
        return DAPPLE_ERROR_MEMORY;
    self->host = host;
    self->states = states;
    for (uint32_t book = 0; book < DP_TREE_BOOKS; book++) {
        self->encoders[book].host = host;
        self->encoders[book].alphabet = dp_alphabet_of(book);
    }
    self->hash_bits = DP_MIN(dp_floor_log2(state_bytes / 4 + 2), MAX_HASH_BITS);
    self->latest = dp_alloc_zero(host, (size_t)1 << self->hash_bits, sizeof *self->latest);
    const dapple_status status =
        self->latest ? write_records(self, cursor, out, streams) : DAPPLE_ERROR_MEMORY;
    for (uint32_t book = 0; book < DP_TREE_BOOKS; book++)
        dp_symbol_encoder_free(&self->encoders[book]);
    dp_free(host, self->latest);
    dp_free(host, self->distances);
    dp_free(host, self->tokens);
    dp_free(host, self);
    return status;
}
