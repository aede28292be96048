/* A codebook: a few prefix codes over one alphabet, and a map from each context to the code that serves it.
 */
#ifndef DP_PACK_CODEBOOK_H
#define DP_PACK_CODEBOOK_H

#include "core/pack/bits.h"

enum {
    DP_MAX_CODE_BITS = 10,
    DP_CODE_SPACE = 1 << DP_MAX_CODE_BITS,
    DP_CODE_COUNT_BITS = 5,
    DP_MAX_CODES = 1 << DP_CODE_COUNT_BITS,
    DP_SYMBOL_BITS = 10,
    DP_LENGTH_BITS = 4,
    DP_MAX_SYMBOLS = 626,
    DP_MAX_CONTEXTS = 2501
};

/* What both sides know of a codebook. */
typedef struct dp_codebook {
    uint32_t code_count, symbol_count;
    uint16_t symbols[DP_MAX_SYMBOLS]; /* those that occur, rising */
    uint8_t map[DP_MAX_CONTEXTS];
} dp_codebook;

/* The canonical word after `word`, of `length` bits. Words are held with their first bit lowest, so the
 * first word of the next length is the same number. */
static inline uint32_t dp_next_word(uint32_t word, uint32_t length) {
    const uint32_t zeros = ~word & ((1u << length) - 1);
    const uint32_t last_zero = zeros ? 1u << dp_floor_log2(zeros) : 1;
    return (word & (last_zero - 1)) | last_zero;
}

/* ---- Reading ---- */

typedef struct dp_symbol_decoder {
    dp_codebook book;
    uint16_t *entries; /* by code and by the next bits: symbol << 6 | length. Free it, after a failure too */
} dp_symbol_decoder;

/* Reads the codes, and maps every context to the first. Gives DAPPLE_ERROR_DATA or DAPPLE_ERROR_MEMORY. */
dapple_status dp_read_codes(dp_bit_reader *in, uint32_t alphabet, const dapple_host *host,
                            dp_symbol_decoder *decoder);

/* Reads which code serves each of the listed contexts. */
dapple_status dp_read_map(dp_bit_reader *in, const uint16_t *contexts, uint32_t count, dp_codebook *book);

/* Takes one symbol off `bits`, and adds its length to `*at`. */
static inline uint32_t dp_decode_symbol(const uint16_t *entries, uint32_t code, uint64_t *bits,
                                        uint64_t *at) {
    const uint32_t entry = entries[(size_t)code * DP_CODE_SPACE + (*bits & (DP_CODE_SPACE - 1))];
    *bits >>= entry & 63;
    *at += entry & 63;
    return entry >> 6;
}

/* ---- Writing: count every symbol, build, write the codes and the map, then encode ---- */

/* Start with the host and the alphabet's size alone. */
typedef struct dp_symbol_encoder {
    const dapple_host *host;
    uint32_t alphabet;
    bool out_of_memory;
    uint32_t *counts[DP_MAX_CONTEXTS]; /* by symbol; NULL for a context that has not come up */
    dp_codebook book;
    uint16_t *words; /* by code and symbol: DP_WORD_USED | word << DP_LENGTH_BITS | length */
} dp_symbol_encoder;

#define DP_WORD_USED 0x8000u

static inline void dp_count_symbol(dp_symbol_encoder *encoder, uint32_t context, uint32_t symbol) {
    uint32_t **counts = &encoder->counts[context];
    if (!*counts && !encoder->out_of_memory)
        *counts = dp_alloc_zero(encoder->host, encoder->alphabet, sizeof **counts);
    if (*counts)
        ++(*counts)[symbol];
    else
        encoder->out_of_memory = true;
}

/* False if memory ran out, here or in counting. */
bool dp_build_codes(dp_symbol_encoder *encoder);
void dp_symbol_encoder_free(dp_symbol_encoder *encoder);

void dp_write_codes(const dp_symbol_encoder *encoder, dp_bit_writer *out);
void dp_write_map(const dp_codebook *book, const uint16_t *contexts, uint32_t count, dp_bit_writer *out);

/* Puts a symbol above the `*length` bits in `*bits`. */
static inline void dp_encode_symbol(const dp_symbol_encoder *encoder, uint32_t context, uint32_t symbol,
                                    uint64_t *bits, uint32_t *length) {
    const uint32_t word = encoder->words[encoder->book.map[context] * encoder->alphabet + symbol];
    *bits |= (uint64_t)((word & ~DP_WORD_USED) >> DP_LENGTH_BITS) << *length;
    *length += word & ((1u << DP_LENGTH_BITS) - 1);
}

/* Groups contexts whose symbols are alike, as far as a code of their own would not pay. It fills the book's
 * map and code count from its symbols and the counts. */
bool dp_cluster_contexts(dp_symbol_encoder *encoder);

#endif
