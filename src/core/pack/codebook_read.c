#include "core/pack/codebook.h"

#include <string.h>

enum {
    FIRST_LINK = DP_MAX_CODE_BITS + 1
};

/* A gap of n is k zeros, a one, and the k lower bits of n, where 2^k <= n < 2^(k+1). */
static uint32_t get_gap(dp_bit_reader *in) {
    uint32_t zeros = 0;
    while (zeros < DP_SYMBOL_BITS && !dp_get_bits(in, 1))
        zeros++;
    return 1u << zeros | dp_get_bits(in, zeros);
}

static bool read_symbols(dp_bit_reader *in, uint32_t alphabet, dp_codebook *book) {
    book->symbol_count = dp_get_bits(in, DP_SYMBOL_BITS) + 1;
    for (uint32_t i = 0, after = 0; i < book->symbol_count; i++) {
        after += get_gap(in);
        if (after > alphabet)
            return false;
        book->symbols[i] = (uint16_t)(after - 1);
    }
    return true;
}

/* Only a complete code passes, so that any bits decode to a symbol. */
static bool read_code(dp_bit_reader *in, const dp_codebook *book, uint16_t *entries) {
    /* A linked list of symbols for each length. Its head is links[length], and 0 ends it. */
    uint16_t links[FIRST_LINK + DP_MAX_SYMBOLS] = {0}, tails[FIRST_LINK];
    for (uint32_t length = 0; length < FIRST_LINK; length++)
        tails[length] = (uint16_t)length;
    uint32_t space = 0;
    for (uint32_t i = 0; i < book->symbol_count; i++) {
        if (!dp_get_bits(in, 1))
            continue;
        const uint32_t length = dp_get_bits(in, DP_LENGTH_BITS);
        if (length > DP_MAX_CODE_BITS)
            return false;
        links[tails[length]] = (uint16_t)(FIRST_LINK + book->symbols[i]);
        tails[length] = links[tails[length]];
        space += 1u << (DP_MAX_CODE_BITS - length);
    }
    if (space != DP_CODE_SPACE)
        return false;
    /* The table doubles with each length, which repeats the shorter words' entries. */
    entries[0] = 0;
    for (uint32_t length = 0, word = 0; length <= DP_MAX_CODE_BITS; length++) {
        const size_t half = (1u << length) / 2;
        memcpy(entries + half, entries, half * sizeof *entries);
        for (uint32_t link = links[length]; link; link = links[link]) {
            entries[word] = (uint16_t)((link - FIRST_LINK) << 6 | length);
            word = dp_next_word(word, length);
        }
    }
    return true;
}

dapple_status dp_read_codes(dp_bit_reader *in, uint32_t alphabet, const dapple_host *host,
                            dp_symbol_decoder *decoder) {
    dp_codebook *book = &decoder->book;
    decoder->entries = NULL;
    memset(book->map, 0, sizeof book->map);
    if (!read_symbols(in, alphabet, book))
        return DAPPLE_ERROR_DATA;
    book->code_count = dp_get_bits(in, DP_CODE_COUNT_BITS) + 1;
    decoder->entries = dp_alloc(host, book->code_count, DP_CODE_SPACE * sizeof *decoder->entries);
    if (!decoder->entries)
        return DAPPLE_ERROR_MEMORY;
    for (size_t code = 0; code < book->code_count; code++)
        if (!read_code(in, book, decoder->entries + code * DP_CODE_SPACE))
            return DAPPLE_ERROR_DATA;
    return DAPPLE_OK;
}

dapple_status dp_read_map(dp_bit_reader *in, const uint16_t *contexts, uint32_t count, dp_codebook *book) {
    const uint32_t bits = dp_bits_for(book->code_count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t code = dp_get_bits(in, bits);
        if (code >= book->code_count)
            return DAPPLE_ERROR_DATA;
        book->map[contexts[i]] = (uint8_t)code;
    }
    return DAPPLE_OK;
}
