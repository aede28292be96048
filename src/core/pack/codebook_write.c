#include "core/pack/codebook.h"

#include <stdlib.h>

static int compare_keys(const void *a, const void *b) {
    const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Huffman's depths for rising weights, none taken as less than `least`. Returns the greatest. */
static uint32_t find_depths(const uint64_t *keys, uint32_t count, uint64_t least, uint16_t *depths) {
    uint64_t weights[2 * DP_MAX_SYMBOLS] = {0};
    uint16_t parents[2 * DP_MAX_SYMBOLS] = {0};
    for (uint32_t i = 0; i < count; i++)
        weights[i] = DP_MAX(keys[i] >> DP_SYMBOL_BITS, least);
    const uint32_t root = 2 * count - 2;
    for (uint32_t made = count, leaf = 0, inner = count; made <= root; made++)
        for (int side = 0; side < 2; side++) {
            const bool takes_leaf = leaf < count && (inner == made || weights[leaf] <= weights[inner]);
            const uint32_t child = takes_leaf ? leaf++ : inner++;
            weights[made] += weights[child];
            parents[child] = (uint16_t)made;
        }
    uint32_t deepest = 0;
    depths[root] = 0;
    for (uint32_t node = root; node-- > 0;) {
        depths[node] = (uint16_t)(depths[parents[node]] + 1);
        deepest = DP_MAX(deepest, depths[node]);
    }
    return deepest;
}

/* Rare symbols are made to look more common until the longest word fits. */
static void find_lengths(const dp_codebook *book, const uint64_t *counts, uint16_t *words) {
    uint64_t keys[DP_MAX_SYMBOLS], total = 0;
    uint16_t depths[2 * DP_MAX_SYMBOLS] = {0};
    uint32_t used = 0;
    for (uint32_t i = 0; i < book->symbol_count; i++) {
        total += counts[i];
        if (counts[i])
            keys[used++] = counts[i] << DP_SYMBOL_BITS | book->symbols[i];
    }
    if (used == 0)
        keys[used++] = book->symbols[0];
    qsort(keys, used, sizeof *keys, compare_keys);
    uint64_t least = total / DP_CODE_SPACE / 2;
    while (find_depths(keys, used, least, depths) > DP_MAX_CODE_BITS)
        least += least / 4 + 1;
    for (uint32_t i = 0; i < used; i++)
        words[keys[i] % (1u << DP_SYMBOL_BITS)] = DP_WORD_USED | depths[i];
}

static void build_code(dp_symbol_encoder *encoder, uint32_t code) {
    const dp_codebook *book = &encoder->book;
    uint64_t counts[DP_MAX_SYMBOLS] = {0};
    for (uint32_t context = 0; context < DP_MAX_CONTEXTS; context++)
        if (encoder->counts[context] && book->map[context] == code)
            for (uint32_t i = 0; i < book->symbol_count; i++)
                counts[i] += encoder->counts[context][book->symbols[i]];
    uint16_t *words = encoder->words + (size_t)code * encoder->alphabet;
    find_lengths(book, counts, words);
    for (uint32_t length = 1, word = 0; length <= DP_MAX_CODE_BITS; length++)
        for (uint32_t i = 0; i < book->symbol_count; i++)
            if (words[book->symbols[i]] == (DP_WORD_USED | length)) {
                words[book->symbols[i]] |= (uint16_t)(word << DP_LENGTH_BITS);
                word = dp_next_word(word, length);
            }
}

/* A book that nothing uses lists symbol 0. */
static void list_symbols(dp_symbol_encoder *encoder) {
    dp_codebook *book = &encoder->book;
    uint32_t seen[DP_MAX_SYMBOLS] = {0};
    for (uint32_t context = 0; context < DP_MAX_CONTEXTS; context++)
        for (uint32_t symbol = 0; encoder->counts[context] && symbol < encoder->alphabet; symbol++)
            seen[symbol] |= encoder->counts[context][symbol];
    for (uint32_t symbol = 0; symbol < encoder->alphabet; symbol++)
        if (seen[symbol])
            book->symbols[book->symbol_count++] = (uint16_t)symbol;
    book->symbol_count = DP_MAX(book->symbol_count, 1);
}

bool dp_build_codes(dp_symbol_encoder *encoder) {
    list_symbols(encoder);
    if (encoder->out_of_memory || !dp_cluster_contexts(encoder))
        return false;
    encoder->words =
        dp_alloc_zero(encoder->host, encoder->book.code_count, encoder->alphabet * sizeof *encoder->words);
    for (uint32_t code = 0; encoder->words && code < encoder->book.code_count; code++)
        build_code(encoder, code);
    return encoder->words != NULL;
}

void dp_symbol_encoder_free(dp_symbol_encoder *encoder) {
    for (uint32_t context = 0; context < DP_MAX_CONTEXTS; context++)
        if (encoder->counts[context])
            dp_free(encoder->host, encoder->counts[context]);
    dp_free(encoder->host, encoder->words);
}

void dp_write_codes(const dp_symbol_encoder *encoder, dp_bit_writer *out) {
    const dp_codebook *book = &encoder->book;
    dp_put_bits(out, book->symbol_count - 1, DP_SYMBOL_BITS);
    for (uint32_t i = 0; i < book->symbol_count; i++) {
        const uint32_t gap = book->symbols[i] + 1u - (i ? book->symbols[i - 1] + 1u : 0);
        const uint32_t zeros = dp_floor_log2(gap);
        dp_put_bits(out, 1u << zeros, zeros + 1);
        dp_put_bits(out, gap - (1u << zeros), zeros);
    }
    dp_put_bits(out, book->code_count - 1, DP_CODE_COUNT_BITS);
    for (uint32_t code = 0; code < book->code_count; code++)
        for (uint32_t i = 0; i < book->symbol_count; i++) {
            const uint32_t word = encoder->words[code * encoder->alphabet + book->symbols[i]];
            dp_put_bits(out, word != 0, 1);
            if (word)
                dp_put_bits(out, word % (1u << DP_LENGTH_BITS), DP_LENGTH_BITS);
        }
}

void dp_write_map(const dp_codebook *book, const uint16_t *contexts, uint32_t count, dp_bit_writer *out) {
    for (uint32_t i = 0; i < count; i++)
        dp_put_bits(out, book->map[contexts[i]], dp_bits_for(book->code_count));
}
