#include "base/bits.h"
#include "base/error.h"
#include "core/pack/sequence.h"
#include "core/pack/tree.h"

#include <string.h>

#define ROUND ((size_t)DP_NODE_STREAMS * DP_NODES_PER_GROUP)
#define MIXED_FILL (uint8_t)(DP_DIGIT_MIXED * DP_STATE_BYTE)
#define EVERY_BYTE UINT64_C(0x0101010101010101)

/* What an inner node's symbol stands for. */
typedef struct branch {
    uint16_t mixed[4]; /* the quarters that follow */
    uint8_t codes[4];  /* and their codes */
    uint8_t fills[4];  /* by quarter */
    uint32_t mixed_count;
} branch;

typedef struct tree_reader {
    dp_symbol_decoder decoders[DP_TREE_BOOKS];
    branch branches[DP_TREE_BOOKS][DP_MAX_SYMBOLS]; /* by the children's book */
    dp_bit_reader streams[DP_NODE_STREAMS];
    uint32_t group; /* how many have been read */
    uint32_t *distances, distance_count, distances_used;
    size_t distance;

    /* The block in hand. A copy keeps its height in its first byte until it is made. */
    uint8_t *block;
    uint32_t ends[DP_MAX_HEIGHT + 1];
    uint16_t places[DP_BLOCK_NODES];
    uint8_t codes[DP_BLOCK_NODES];
    uint16_t symbols[DP_BLOCK_BYTES];     /* of one height */
    uint64_t copies[DP_BLOCK_BYTES / 64]; /* a bit for each place */
} tree_reader;

static void list_branches(const dp_codebook *parents, const dp_codebook *children, branch *branches) {
    for (uint32_t i = 0; i < parents->symbol_count; i++) {
        const uint32_t symbol = parents->symbols[i];
        branch *made = &branches[symbol];
        *made = (branch){0};
        for (uint32_t child = 0, digits = symbol; child < 4; child++, digits /= 5) {
            made->fills[child] = (uint8_t)(digits % 5 * DP_STATE_BYTE);
            if (digits % 5 == DP_DIGIT_MIXED) {
                made->mixed[made->mixed_count] = (uint16_t)child;
                made->codes[made->mixed_count++] = children->map[4 * symbol + child];
            }
        }
    }
}

static dapple_status read_books(tree_reader *self, dp_bit_reader *in, const dapple_host *host) {
    for (uint32_t book = DP_TREE_BOOKS; book-- > 0;) {
        const dp_codebook *parents = &self->decoders[dp_book_of(book + 1)].book;
        uint16_t contexts[DP_MAX_CONTEXTS];
        DP_TRY(dp_read_codes(in, dp_alphabet_of(book), host, &self->decoders[book]));
        DP_TRY(dp_read_map(in, contexts, dp_list_contexts(parents, contexts), &self->decoders[book].book));
        list_branches(parents, &self->decoders[book].book, self->branches[book]);
    }
    return DAPPLE_OK;
}

static dapple_status read_distances(tree_reader *self, dp_bit_reader *in, const dapple_host *host,
                                    size_t state_bytes) {
    self->distance_count = dp_get_bits(in, 32);
    if (self->distance_count > state_bytes / 4)
        return DAPPLE_ERROR_DATA;
    self->distances = dp_alloc(host, self->distance_count, sizeof *self->distances);
    if (!self->distances)
        return DAPPLE_ERROR_MEMORY;
    return dp_read_sequence(in, host, UINT32_MAX, self->distances, self->distance_count);
}

/* Small mixed quarters are filled too, and four children are always listed: both are overwritten later, and
 * cheaper than a branch. Returns the new end of the children's list. */
DP_INLINE size_t expand(tree_reader *self, const branch *node, uint8_t *block, size_t place, size_t quarter,
                        size_t end) {
    if (quarter == 1)
        memcpy(block + place, node->fills, 4);
    for (size_t child = 0; quarter > 1 && child < 4; child++) {
        if (quarter > 64 && node->fills[child] == MIXED_FILL)
            continue;
        /* In pieces, or compilers choose a string instruction that is slow to start. */
        const size_t piece = DP_MIN(quarter, 16);
        const uint64_t fill[2] = {node->fills[child] * EVERY_BYTE, node->fills[child] * EVERY_BYTE};
        for (size_t done = 0; done < quarter; done += 4 * piece)
            for (size_t i = 0; i < 4 && i * piece < quarter; i++)
                memcpy(block + place + child * quarter + done + i * piece, fill, piece);
    }
    uint64_t places;
    memcpy(&places, node->mixed, sizeof places);
    places = places * quarter + place * UINT64_C(0x0001000100010001);
    memcpy(self->places + end, &places, sizeof places);
    memcpy(self->codes + end, node->codes, sizeof node->codes);
    return end + node->mixed_count;
}

/* Decodes the symbols of nodes `first` to `end`. The streams take turns, so that their table lookups overlap.
 */
static void read_symbols(tree_reader *self, const uint16_t *entries, size_t first, size_t end) {
    const uint8_t *codes = self->codes + first;
    uint16_t *symbols = self->symbols;
    size_t left = end - first;
    dp_bit_reader in[DP_NODE_STREAMS];
    for (size_t s = 0; s < DP_NODE_STREAMS; s++)
        in[s] = self->streams[(self->group + s) % DP_NODE_STREAMS];
    for (; left >= ROUND; left -= ROUND, codes += ROUND, symbols += ROUND) {
        uint64_t bits[DP_NODE_STREAMS];
        for (size_t s = 0; s < DP_NODE_STREAMS; s++)
            bits[s] = dp_peek_bits(&in[s]);
        for (size_t i = 0; i < DP_NODES_PER_GROUP; i++)
            for (size_t s = 0, node = i; s < DP_NODE_STREAMS; s++, node += DP_NODES_PER_GROUP)
                symbols[node] = (uint16_t)dp_decode_symbol(entries, codes[node], &bits[s], &in[s].at);
    }
    for (size_t s = 0; s < DP_NODE_STREAMS; s++)
        self->streams[(self->group + s) % DP_NODE_STREAMS].at = in[s].at;
    for (size_t node = 0; node < left; node++) {
        dp_bit_reader *last = &self->streams[(self->group + node / DP_NODES_PER_GROUP) % DP_NODE_STREAMS];
        uint64_t bits = dp_peek_bits(last);
        symbols[node] = (uint16_t)dp_decode_symbol(entries, codes[node], &bits, &last->at);
    }
    self->group += (uint32_t)(left + DP_NODES_PER_GROUP - 1) / DP_NODES_PER_GROUP;
}

/* Inlined for each low height, as the constants make most of the speed. */
DP_INLINE void read_height(tree_reader *self, uint32_t height) {
    const size_t first = dp_first_node(height), count = self->ends[height] - first;
    if (count == 0)
        return;
    read_symbols(self, self->decoders[dp_book_of(height)].entries, first, first + count);
    uint8_t *block = self->block;
    if (height == 0) {
        for (size_t i = 0; i < count; i++)
            block[self->places[i]] = (uint8_t)self->symbols[i];
        return;
    }
    const branch *branches = self->branches[dp_book_of(height - 1)];
    size_t children_end = self->ends[height - 1], copy_count = 0;
    /* Copies are listed with no branch, over the symbols that are done with. */
    uint16_t *copies = self->symbols;
    for (size_t i = 0; i < count; i++) {
        const uint16_t symbol = self->symbols[i], place = self->places[first + i];
        copies[copy_count] = place;
        copy_count += symbol == DP_COPY_SYMBOL;
        children_end =
            expand(self, &branches[symbol], block, place, (size_t)1 << 2 * (height - 1), children_end);
    }
    self->ends[height - 1] = (uint32_t)children_end;
    for (size_t i = 0; i < copy_count; i++) {
        block[copies[i]] = (uint8_t)height;
        self->copies[copies[i] / 64] |= UINT64_C(1) << copies[i] % 64;
    }
}

/* In the order of their places, as one may copy another. */
static bool make_copies(tree_reader *self, const uint8_t *states, uint32_t block_bytes) {
    for (size_t word = 0; word * 64 < block_bytes; word++)
        for (; self->copies[word]; self->copies[word] &= self->copies[word] - 1) {
            uint8_t *to = self->block + word * 64 + dp_lowest_bit(self->copies[word]);
            const size_t size = (size_t)1 << 2 * *to;
            if (self->distances_used == self->distance_count)
                return false;
            const uint64_t given = self->distances[self->distances_used++];
            const uint64_t distance = !given ? self->distance : given % 2 ? given / 2 : given / 2 * size;
            if (distance < size || distance > (uint64_t)(to - states))
                return false;
            self->distance = (size_t)distance;
            /* Most copies are small, and a call costs more than they do. */
            if (size == 4)
                memcpy(to, to - distance, 4);
            else if (size == 16)
                memcpy(to, to - distance, 16);
            else
                memcpy(to, to - distance, size);
        }
    return true;
}

static bool read_blocks(tree_reader *self, dp_record_cursor cursor, uint8_t *states) {
    for (self->block = states; cursor.record < cursor.end;) {
        uint32_t used = 0, height;
        for (height = 0; height <= DP_MAX_HEIGHT; height++)
            self->ends[height] = dp_first_node(height);
        for (; dp_next_tree(&cursor, used, &height); used += 1u << 2 * height) {
            self->places[self->ends[height]] = (uint16_t)used;
            self->codes[self->ends[height]++] = self->decoders[dp_book_of(height)].book.map[DP_ROOT_CONTEXT];
        }
        for (height = DP_MAX_HEIGHT; height > 5; height--)
            read_height(self, height);
        read_height(self, 5);
        read_height(self, 4);
        read_height(self, 3);
        read_height(self, 2);
        read_height(self, 1);
        read_height(self, 0);
        if (!make_copies(self, states, used))
            return false;
        self->block += used;
    }
    return self->distances_used == self->distance_count;
}

dapple_status dp_read_trees(dp_bit_reader *in, dp_bit_reader streams[DP_NODE_STREAMS],
                            const dapple_host *host, dp_record_cursor cursor, uint8_t *states,
                            size_t state_bytes) {
    tree_reader *self = dp_alloc(host, 1, sizeof *self);
    if (!self)
        return DAPPLE_ERROR_MEMORY;
    /* Most of it needs no clearing, which would cost a small pack as much as its decoding. */
    for (uint32_t book = 0; book < DP_TREE_BOOKS; book++)
        self->decoders[book].entries = NULL;
    self->distances = NULL;
    self->distance = self->distances_used = self->group = 0;
    memset(self->copies, 0, sizeof self->copies);
    memcpy(self->streams, streams, sizeof self->streams);

    dapple_status status = read_books(self, in, host);
    if (status == DAPPLE_OK)
        status = read_distances(self, in, host, state_bytes);
    if (status == DAPPLE_OK && !read_blocks(self, cursor, states))
        status = DAPPLE_ERROR_DATA;
    memcpy(streams, self->streams, sizeof self->streams);
    for (uint32_t book = 0; book < DP_TREE_BOOKS; book++)
        dp_free(host, self->decoders[book].entries);
    dp_free(host, self->distances);
    dp_free(host, self);
    return status;
}
