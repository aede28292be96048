/* Between trees and the plain arrays of states that devices read. Words are little-endian. */
#include "core/tree/tree.h"

#include "base/bits.h"

#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Dapple needs a little-endian target"
#endif

static inline uint32_t unknown_entries(uint32_t word) {
    return word >> 1 & DP_LOW_BITS;
}

static inline void put_word(uint8_t *states, uint32_t word, uint32_t format) {
    if (format == DAPPLE_FORMAT_4_STATE) {
        memcpy(states, &word, sizeof word);
    } else {
        const uint16_t sides = (uint16_t)dp_even_bits(word);
        memcpy(states, &sides, sizeof sides);
    }
}

static inline void fill(uint8_t *states, uint32_t state, uint32_t format, size_t bytes) {
    memset(states, (int)(format == DAPPLE_FORMAT_4_STATE ? state * 0x55 : (state & 1) * 0xff), bytes);
}

/* Most words lie in the last two tiers, so those take no call and no branch per entry. */
static inline const uint32_t *expand_last_tiers(const uint32_t *in, uint32_t format, uint8_t *states) {
    const uint32_t word = *in++;
    uint32_t leaves[16];
    static const uint32_t low_bit[16] = {1u << 0,  1u << 2,  1u << 4,  1u << 6,  1u << 8,  1u << 10,
                                         1u << 12, 1u << 14, 1u << 16, 1u << 18, 1u << 20, 1u << 22,
                                         1u << 24, 1u << 26, 1u << 28, 1u << 30};
    for (int i = 0; i < 16; i++)
        leaves[i] = word & low_bit[i] ? DP_LOW_BITS : 0;
    for (size_t i = 0; i < 16; i++)
        put_word(states + i * 2 * format, leaves[i], format);
    for (uint32_t unknown = unknown_entries(word); unknown; unknown &= unknown - 1) {
        const size_t shift = dp_lowest_bit(unknown);
        const uint32_t child = *in++;
        put_word(states + shift * format, child == DP_FLAT ? (word >> shift & 3) * DP_LOW_BITS : child,
                 format);
    }
    return in;
}

static const uint32_t *expand(const uint32_t *in, uint32_t tiers, uint32_t entries, uint32_t format,
                              uint8_t *states) {
    if (tiers == 1) {
        put_word(states, *in, format);
        return in + 1;
    }
    if (tiers == 2 && entries == 16)
        return format == 2 ? expand_last_tiers(in, 2, states) : expand_last_tiers(in, 1, states);
    const size_t bytes = dapple_record_bytes(2 * (tiers - 1), format);
    uint32_t word = *in++;
    for (uint32_t i = 0; i < entries; i++, word >>= 2, states += bytes) {
        if (word & 2 && *in != DP_FLAT) {
            in = expand(in, tiers - 1, 16, format, states);
        } else {
            in += word >> 1 & 1;
            fill(states, word & 3, format, bytes);
        }
    }
    return in;
}

void dp_tree_expand(const dp_tree *tree, dapple_format format, uint8_t *states) {
    if (tree->level == 1) {
        const uint32_t word = tree->count ? tree->words[0] : tree->top * 0x55u;
        states[0] = (uint8_t)(format == DAPPLE_FORMAT_4_STATE ? word : dp_even_bits(word));
    } else if (tree->count) {
        expand(tree->words, dp_tiers(tree->level), tree->level % 2 ? 4 : 16, format, states);
    } else {
        fill(states, tree->top, format, dapple_record_bytes(tree->level, format));
    }
}

static inline uint32_t get_word(const uint8_t *states, uint32_t format) {
    if (format == DAPPLE_FORMAT_2_STATE)
        return dp_spread_bits(states[0] | (uint32_t)states[1] << 8);
    uint32_t word;
    memcpy(&word, states, sizeof word);
    return word;
}

static inline uint32_t gather_leaves(uint32_t word, uint32_t mask, uint32_t **out) {
    const dp_node node = dp_node_open(out, word);
    return dp_node_close(&node, out, mask);
}

static uint32_t gather(const uint8_t *states, uint32_t tiers, uint32_t mask, uint32_t format,
                       uint32_t **out) {
    const size_t bytes = dapple_record_bytes(2 * (tiers - 1), format);
    dp_node node = dp_node_open(out, 0);
    for (uint32_t shift = 0; shift < 32 && mask >> shift; shift += 2, states += bytes)
        dp_node_set(&node, out, shift,
                    tiers == 2 ? gather_leaves(get_word(states, format), ~0u, out)
                               : gather(states, tiers - 1, ~0u, format, out));
    return dp_node_close(&node, out, mask);
}

dp_tree dp_tree_from_states(const uint8_t *states, uint32_t level, dapple_format format, uint32_t *words) {
    uint32_t *end = words, top;
    if (level == 0)
        top = states[0] & (2u * format - 1);
    else if (level == 1)
        top = gather_leaves(format == DAPPLE_FORMAT_4_STATE ? states[0] : dp_spread_bits(states[0]), 0xff,
                            &end);
    else if (level == 2)
        top = gather_leaves(get_word(states, format), ~0u, &end);
    else
        top = gather(states, dp_tiers(level), dp_top_mask(level), format, &end);
    return dp_tree_written(words, end, level, top);
}

/* Reads a word and all below it. Gives, for each entry, the leaves under it that lean opaque. */
static const uint32_t *weigh(const uint32_t *in, uint32_t tiers, uint32_t leaning[16]) {
    const uint32_t word = *in++;
    for (uint32_t i = 0; i < 16; i++)
        leaning[i] = (word >> 2 * i & 1) << 4 * (tiers - 1);
    for (uint32_t unknown = tiers > 1 ? unknown_entries(word) : 0; unknown; unknown &= unknown - 1) {
        uint32_t *total = &leaning[dp_lowest_bit(unknown) / 2];
        if (*in == DP_FLAT || tiers == 2) {
            *total += dp_bit_count(*in++ & DP_LOW_BITS);
            continue;
        }
        uint32_t below[16];
        in = weigh(in, tiers - 1, below);
        for (int i = 0; i < 16; i++)
            *total += below[i];
    }
    return in;
}

/* Writes the states one or two levels below a word's parent. */
static const uint32_t *cut_last(const uint32_t *in, uint32_t tiers, uint32_t depth, uint8_t *states) {
    const uint32_t word = *in, leaves = 1u << 4 * (tiers - 1);
    uint32_t leaning[16], cut = 0;
    in = weigh(in, tiers, leaning);
    if (depth == 2) {
        for (uint32_t i = 0; i < 16; i++)
            cut |= (uint32_t)(2 * leaning[i] >= leaves) << 2 * i;
        put_word(states, cut | (word & ~DP_LOW_BITS), DAPPLE_FORMAT_4_STATE);
        return in;
    }
    for (size_t i = 0; i < 4; i++) {
        const uint32_t four = word >> 8 * i & 0xff;
        const uint32_t sum = leaning[4 * i] + leaning[4 * i + 1] + leaning[4 * i + 2] + leaning[4 * i + 3];
        cut |= ((four == 0 || four == 0x55 ? 0 : 2u) | (sum >= 2 * leaves)) << 2 * i;
    }
    states[0] = (uint8_t)cut;
    return in;
}

/* Writes the states `depth` levels below a word's parent. */
static const uint32_t *cut(const uint32_t *in, uint32_t tiers, uint32_t entries, uint32_t depth,
                           uint8_t *states) {
    if (depth == 2 * tiers)
        return expand(in, tiers, entries, DAPPLE_FORMAT_4_STATE, states);
    if (depth <= 2)
        return cut_last(in, tiers, depth, states);
    const size_t bytes = dapple_record_bytes(depth - 2, DAPPLE_FORMAT_4_STATE);
    uint32_t word = *in++;
    for (uint32_t i = 0; i < entries; i++, word >>= 2, states += bytes) {
        if (word & 2 && *in != DP_FLAT) {
            in = cut(in, tiers - 1, 16, depth - 2, states);
        } else {
            in += word >> 1 & 1;
            fill(states, word & 3, DAPPLE_FORMAT_4_STATE, bytes);
        }
    }
    return in;
}

dp_tree dp_tree_lower(const dp_tree *tree, uint32_t level, dapple_format format, uint8_t *states,
                      uint32_t *words) {
    const uint32_t kept = format == DAPPLE_FORMAT_4_STATE ? 0xff : 0x55;
    if (!tree->count)
        return dp_tree_written(words, words, level, tree->top & kept & 3);
    const uint32_t odd = tree->level % 2;
    if (level + odd == 0) {
        uint32_t leaning[16], sum = 0;
        weigh(tree->words, dp_tiers(tree->level), leaning);
        for (int i = 0; i < 16; i++)
            sum += leaning[i];
        states[0] = 2 * sum >= 1u << 2 * tree->level ? DAPPLE_UNKNOWN_OPAQUE : DAPPLE_UNKNOWN_TRANSPARENT;
    } else {
        /* An odd tree is the first quarter of an even one, a level up. */
        cut(tree->words, dp_tiers(tree->level), odd ? 4 : 16, level + odd, states);
    }
    const size_t bytes = dapple_record_bytes(level, DAPPLE_FORMAT_4_STATE);
    if (format == DAPPLE_FORMAT_2_STATE)
        for (size_t i = 0; i < bytes; i++)
            states[i] &= 0x55;
    return dp_tree_from_states(states, level, DAPPLE_FORMAT_4_STATE, words);
}
