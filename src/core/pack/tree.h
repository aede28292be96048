/* States as trees. A node of height h covers 4^h bytes, and its symbol says which of its quarters are in one
 * state. The others follow, each in the context of that symbol, which shows where the contour runs.
 *
 * Nodes are stored height by height within a block, and dealt to several streams, so that a decoder knows
 * every context in advance, has few branches to predict and can work on several symbols at once. */
#ifndef DP_PACK_TREE_H
#define DP_PACK_TREE_H

#include "core/pack/codebook.h"

#include <dapple/micromap.h>

enum {
    DP_MAX_HEIGHT = 7,
    DP_BLOCK_BYTES = 1 << 15,
    DP_NODE_STREAMS = 4,
    DP_NODES_PER_GROUP = 4,
    DP_TREE_BOOKS = 3, /* for heights 0, 1, and the rest */
    /* An inner node's symbol has a base-5 digit for each quarter, the first lowest: a state, or mixed. */
    DP_DIGIT_MIXED = 4,
    DP_COPY_SYMBOL = 625, /* the node repeats earlier bytes */
    DP_ROOT_CONTEXT = 4 * DP_COPY_SYMBOL,
    DP_STATE_BYTE = 0x55 /* times a state: a byte all in that state */
};

static inline uint32_t dp_book_of(uint32_t height) {
    return DP_MIN(height, DP_TREE_BOOKS - 1);
}

static inline uint32_t dp_alphabet_of(uint32_t book) {
    return book ? DP_COPY_SYMBOL + 1 : 256;
}

/* A block's nodes of one height have their places, and a few spare, from here on in a list of all. */
static inline uint32_t dp_first_node(uint32_t height) {
    return (DP_BLOCK_BYTES - ((uint32_t)DP_BLOCK_BYTES >> 2 * height)) / 3 * 4 + 8 * height;
}

#define DP_BLOCK_NODES (DP_BLOCK_BYTES / 3 * 4 + 8 * (DP_MAX_HEIGHT + 2))

/* Walks the trees of a list of records. Start with the first two fields alone. */
typedef struct dp_record_cursor {
    const dapple_record *record, *end;
    uint32_t done; /* bytes of that record */
} dp_record_cursor;

/* Whether there is a next tree, and it fits in a block that has `used` bytes so far. */
static inline bool dp_next_tree(dp_record_cursor *cursor, uint32_t used, uint32_t *height) {
    if (cursor->record == cursor->end)
        return false;
    const uint32_t bytes = (uint32_t)dapple_record_bytes(cursor->record->level, cursor->record->format);
    *height = DP_MIN(dp_floor_log2(bytes) / 2, DP_MAX_HEIGHT);
    if (used + (1u << 2 * *height) > DP_BLOCK_BYTES)
        return false;
    cursor->done += 1u << 2 * *height;
    if (cursor->done == bytes) {
        cursor->record++;
        cursor->done = 0;
    }
    return true;
}

/* The contexts that a book can meet, given the book of its parents. Returns how many. */
static inline uint32_t dp_list_contexts(const dp_codebook *parents, uint16_t contexts[DP_MAX_CONTEXTS]) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < parents->symbol_count; i++)
        for (uint32_t child = 0, digits = parents->symbols[i]; child < 4; child++, digits /= 5)
            if (digits % 5 == DP_DIGIT_MIXED)
                contexts[count++] = (uint16_t)(4u * parents->symbols[i] + child);
    contexts[count] = DP_ROOT_CONTEXT;
    return count + 1;
}

/* A copy's distance is stored in units of its node's size where it can be, and as 0 if it is the same as
 * the last. */
#define DP_MAX_COPY_DISTANCE (1u << 30)

/* The records' states lie end to end. Both give DAPPLE_ERROR_DATA or DAPPLE_ERROR_MEMORY, and no message. */
dapple_status dp_read_trees(dp_bit_reader *in, dp_bit_reader streams[DP_NODE_STREAMS],
                            const dapple_host *host, dp_record_cursor cursor, uint8_t *states,
                            size_t state_bytes);
dapple_status dp_write_trees(dp_record_cursor cursor, const uint8_t *states, size_t state_bytes,
                             dp_bit_writer *out, dp_bit_writer streams[DP_NODE_STREAMS]);

#endif
