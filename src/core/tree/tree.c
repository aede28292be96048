#include "core/tree/tree.h"

#include "base/bits.h"

#include <string.h>

static uint32_t join(const dp_tree **parts, uint32_t tiers, uint32_t mask, uint32_t **out) {
    if (tiers == 0) {
        const dp_tree *part = (*parts)++;
        if (part->count)
            memcpy(*out, part->words, part->count * sizeof **out);
        *out += part->count;
        return part->top;
    }
    dp_node node = dp_node_open(out, 0);
    for (uint32_t shift = 0; shift < 32 && mask >> shift; shift += 2)
        dp_node_set(&node, out, shift, join(parts, tiers - 1, ~0u, out));
    return dp_node_close(&node, out, mask);
}

dp_tree dp_tree_join(const dp_tree *parts, uint32_t level, uint32_t *words) {
    uint32_t *end = words;
    const uint32_t top = join(&parts, dp_tiers(level) - dp_tiers(parts->level), dp_top_mask(level), &end);
    return dp_tree_written(words, end, level, top);
}

typedef struct import_walk {
    const uint32_t *in, *end;
    uint32_t *out;
    bool cut_short;
} import_walk;

static uint32_t import_word(import_walk *walk, uint32_t tiers, uint32_t mask) {
    dp_node node = dp_node_open(&walk->out, *walk->in++);
    for (uint32_t open = tiers > 1 ? node.word >> 1 & mask & DP_LOW_BITS : 0; open; open &= open - 1) {
        const uint32_t shift = dp_lowest_bit(open);
        uint32_t child = node.word >> shift & 3;
        if (walk->in == walk->end)
            walk->cut_short = true;
        else if (*walk->in == DP_FLAT)
            walk->in++;
        else
            child = import_word(walk, tiers - 1, ~0u);
        dp_node_set(&node, &walk->out, shift, child);
    }
    return dp_node_close(&node, &walk->out, mask);
}

bool dp_tree_import(const uint32_t *in, uint32_t count, uint32_t level, uint32_t *words, dp_tree *tree) {
    import_walk walk = {in, in + count, words, false};
    const uint32_t top = import_word(&walk, dp_tiers(level), level ? dp_top_mask(level) : 3);
    *tree = dp_tree_written(words, walk.out, level, top);
    return walk.in == walk.end && !walk.cut_short;
}

static inline uint32_t intersect_words(uint32_t a, uint32_t b) {
    return a | ((b | (a ^ b) << 1) & ~DP_LOW_BITS);
}

/* What lies under one entry of a node's word: a state, or DP_MIXED with `in` at the word. */
static inline uint32_t step_into(const uint32_t **in, uint32_t node, uint32_t entry) {
    if (node != DP_MIXED || entry < 2)
        return entry;
    if (**in != DP_FLAT)
        return DP_MIXED;
    ++*in;
    return entry;
}

typedef struct pair_walk {
    const uint32_t *a, *b;
    uint32_t *out;
} pair_walk;

static uint32_t intersect(pair_walk *walk, uint32_t a, uint32_t b, uint32_t tiers, uint32_t mask) {
    if (a != DP_MIXED && b != DP_MIXED)
        return intersect_words(a, b) & 3;
    const uint32_t word_a = a == DP_MIXED ? *walk->a++ : a * DP_LOW_BITS;
    const uint32_t word_b = b == DP_MIXED ? *walk->b++ : b * DP_LOW_BITS;
    dp_node node = dp_node_open(&walk->out, intersect_words(word_a, word_b));
    for (uint32_t open = tiers > 1 ? node.word >> 1 & mask & DP_LOW_BITS : 0; open; open &= open - 1) {
        const uint32_t shift = dp_lowest_bit(open);
        const uint32_t child_a = step_into(&walk->a, a, word_a >> shift & 3);
        const uint32_t child_b = step_into(&walk->b, b, word_b >> shift & 3);
        const uint32_t child = intersect(walk, child_a, child_b, tiers - 1, ~0u);
        dp_node_set(&node, &walk->out, shift, child);
    }
    return dp_node_close(&node, &walk->out, mask);
}

dp_tree dp_tree_intersect(const dp_tree *a, const dp_tree *b, uint32_t *words) {
    pair_walk walk = {a->words, b->words, words};
    const uint32_t top = intersect(&walk, a->top, b->top, dp_tiers(a->level), dp_top_mask(a->level));
    return dp_tree_written(words, walk.out, a->level, top);
}

/* Adds the groups of four entries that are not all in one known state, and the unknown entries. */
static inline void count_word(uint32_t word, uint32_t counts[2]) {
    const uint32_t uneven = (word & ~DP_LOW_BITS) | ((word ^ word >> 2) & 0x15151515u);
    const uint32_t nonzero = (((uneven & 0x7f7f7f7fu) + 0x7f7f7f7fu) | uneven) >> 7 & 0x01010101u;
    uint32_t unknown = word >> 1 & DP_LOW_BITS;
    unknown = (unknown + (unknown >> 2)) & 0x33333333u;
    counts[0] += nonzero * 0x01010101u >> 24;
    counts[1] += ((unknown + (unknown >> 4)) & 0x0f0f0f0fu) * 0x01010101u >> 24;
}

/* `counts` and `flat` start at the level just below the word's parent. */
static const uint32_t *count(const uint32_t *in, uint32_t tiers, uint32_t *counts, uint32_t *flat) {
    const uint32_t before = counts[1];
    count_word(*in++, counts);
    for (uint32_t left = tiers > 1 ? counts[1] - before : 0; left > 0; left--) {
        if (tiers == 2 || *in == DP_FLAT) {
            flat[1] += *in == DP_FLAT;
            count_word(*in++, counts + 2);
        } else {
            in = count(in, tiers - 1, counts + 2, flat + 2);
        }
    }
    return in;
}

void dp_tree_count_unknown(const dp_tree *tree, uint32_t unknown[DAPPLE_MAX_LEVEL + 1]) {
    uint32_t counts[DAPPLE_MAX_LEVEL + 1] = {0}, flat[DAPPLE_MAX_LEVEL + 1] = {0};
    const uint32_t first = 1u - tree->level % 2;
    if (tree->count)
        count(tree->words, dp_tiers(tree->level), counts + first, flat + first);
    else
        flat[0] = tree->top >> 1;
    counts[0] = tree->top >= 2;
    uint32_t under_flat = 0;
    for (uint32_t level = 0; level <= tree->level; level++) {
        unknown[level] = counts[level] + under_flat;
        under_flat = 4 * (under_flat + flat[level]);
    }
}

/* Reads a word and all below it. Adds the transparent and the opaque leaves under each of its quarters. */
static const uint32_t *count_sides(const uint32_t *in, uint32_t tiers, uint32_t *sides,
                                   size_t quarter_stride) {
    const uint32_t word = *in++, known = ~word >> 1 & DP_LOW_BITS, shift = 4 * (tiers - 1);
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t bits = known & (side ? word : ~word);
        bits = (bits + (bits >> 2)) & 0x33333333u;
        bits = (bits + (bits >> 4)) & 0x0f0f0f0fu;
        if (!quarter_stride)
            sides[side] += bits * 0x01010101u >> 24 << shift;
        for (size_t quarter = 0; quarter_stride && quarter < 4; quarter++)
            sides[quarter * quarter_stride + side] += (bits >> 8 * quarter & 0xff) << shift;
    }
    for (uint32_t open = tiers > 1 ? ~known & DP_LOW_BITS : 0; open; open &= open - 1)
        in = *in == DP_FLAT ? in + 1
                            : count_sides(in, tiers - 1, sides + dp_lowest_bit(open) / 8 * quarter_stride, 0);
    return in;
}

/* For a word whose entries each span `nodes` of the nodes at level 3, which have `leaves` each. */
static const uint32_t *cover(const uint32_t *in, uint32_t tiers, uint32_t entries, size_t nodes,
                             uint32_t leaves, uint32_t *sides) {
    uint32_t word = *in++;
    for (uint32_t i = 0; i < entries; i++, word >>= 2, sides += 2 * nodes) {
        for (size_t node = 0; !(word & 2) && node < nodes; node++)
            sides[2 * node + (word & 1)] = leaves;
        if (word & 2 && tiers > 1)
            in = *in == DP_FLAT ? in + 1
                 : nodes == 16  ? cover(in, tiers - 1, 16, 1, leaves, sides)
                                : count_sides(in, tiers - 1, sides, nodes == 4 ? 2 : 0);
    }
    return in;
}

void dp_tree_coverage(const dp_tree *tree, uint8_t shares[2 * DP_COVERAGE_NODES]) {
    const uint32_t odd = tree->level % 2, below = tree->level > 3 ? 2 * (tree->level - 3u) : 0,
                   whole = tree->top * DP_LOW_BITS;
    uint32_t sides[2 * DP_COVERAGE_NODES] = {0};
    cover(tree->count ? tree->words : &whole, tree->count ? dp_tiers(tree->level) : 1, odd ? 4 : 16,
          odd ? 16 : 4, 1u << below, sides);
    for (size_t i = 0; i < 2 * (size_t)DP_COVERAGE_NODES; i++)
        shares[i] = (uint8_t)(sides[i] * UINT8_MAX >> below);
}

uint32_t dp_tree_lossless_level(const dp_tree *tree) {
    uint32_t unknown[DAPPLE_MAX_LEVEL + 1], level = tree->level;
    dp_tree_count_unknown(tree, unknown);
    while (level > 0 && 4 * unknown[level - 1] == unknown[level])
        level--;
    return level;
}

bool dp_tree_knows_any(const dp_tree *tree) {
    uint32_t mask = dp_top_mask(tree->level);
    for (uint32_t i = 0; i < tree->count; i++, mask = ~0u)
        if (tree->words[i] != DP_FLAT && ~tree->words[i] & mask & ~DP_LOW_BITS)
            return true;
    return tree->top < 2;
}
