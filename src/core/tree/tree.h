/* A triangle's states as a tree, whose size follows the length of the contour and not the area.
 *
 * A word holds the 2-bit entries of 16 nodes, two levels below their parent; one such step is a tier.
 * Words lie depth first. In the last tier an entry is a state. Above it, each unknown entry is followed
 * by its own word, or by DP_FLAT if it stays in that state all the way down. At odd levels the top word
 * has only 4 entries. Trees are canonical: equal states at equal levels give equal words. */
#ifndef DP_TREE_H
#define DP_TREE_H

#include <dapple/micromap.h>

#define DP_LOW_BITS 0x55555555u /* the low bit of every entry */
#define DP_FLAT 0u              /* as a word it would be all transparent, which is never stored */
#define DP_MIXED 4u             /* in place of a state: the node has a word */

typedef struct dp_tree {
    const uint32_t *words;
    uint32_t count;
    uint8_t level;
    uint8_t top; /* DP_MIXED, or the one state of a tree with no words */
} dp_tree;

static inline uint32_t dp_tiers(uint32_t level) {
    return (level + 1) / 2;
}

/* The bits of the top word that are in use. */
static inline uint32_t dp_top_mask(uint32_t level) {
    return level % 2 ? 0xffu : ~0u;
}

/* Room for any tree of this level. */
static inline size_t dp_most_words(uint32_t level) {
    return ((size_t)1 << 2 * level) / 15 + 2;
}

/* A word being written: open it, give it its unknown children in order, then close it. */
typedef struct dp_node {
    uint32_t *slot;
    uint32_t word;
    bool has_words;
} dp_node;

static inline dp_node dp_node_open(uint32_t **out, uint32_t word) {
    return (dp_node){(*out)++, word, false};
}

/* `shift` is twice the child's number, and `child` a state or DP_MIXED. */
static inline void dp_node_set(dp_node *node, uint32_t **out, uint32_t shift, uint32_t child) {
    if (child == DAPPLE_UNKNOWN_TRANSPARENT || child == DAPPLE_UNKNOWN_OPAQUE)
        *(*out)++ = DP_FLAT;
    node->has_words |= child == DP_MIXED;
    node->word = (node->word & ~(3u << shift)) | (child == DP_MIXED ? 2 : child) << shift;
}

/* Returns DP_MIXED, or takes the word back and returns the one state that it holds. */
static inline uint32_t dp_node_close(const dp_node *node, uint32_t **out, uint32_t mask) {
    const uint32_t word = node->word & mask, state = word & 3;
    *node->slot = word;
    if (node->has_words || word != (state * DP_LOW_BITS & mask))
        return DP_MIXED;
    *out = node->slot;
    return state;
}

static inline dp_tree dp_tree_written(const uint32_t *words, const uint32_t *end, uint32_t level,
                                      uint32_t top) {
    return (dp_tree){words, (uint32_t)(end - words), (uint8_t)level, (uint8_t)top};
}

/* Writes the record's bytes. The level is 1 or more. Two states take each entry's low bit. */
void dp_tree_expand(const dp_tree *tree, dapple_format format, uint8_t *states);

/* The functions that make a tree write it to `words`, which has room for dp_most_words(). */
dp_tree dp_tree_from_states(const uint8_t *states, uint32_t level, dapple_format format, uint32_t *words);

/* Copies words from outside into their canonical form. Returns false if they are not a whole tree. */
bool dp_tree_import(const uint32_t *in, uint32_t count, uint32_t level, uint32_t *words, dp_tree *tree);

/* Joins the 4^(level - parts' level) subtrees of a triangle, in curve order. They are whole tiers down. */
dp_tree dp_tree_join(const dp_tree *parts, uint32_t level, uint32_t *words);

/* Keeps what two trees of one level both know. Unknown states lean as in `a`. */
dp_tree dp_tree_intersect(const dp_tree *a, const dp_tree *b, uint32_t *words);

/* Nodes that are not all in one known state become unknown, or with two states take the larger side.
 * `states` is scratch, with room for a 4-state record of the new level and at least 4 bytes. */
dp_tree dp_tree_lower(const dp_tree *tree, uint32_t level, dapple_format format, uint8_t *states,
                      uint32_t *words);

/* For each level up to the tree's, how many of its nodes are not all in one known state. */
void dp_tree_count_unknown(const dp_tree *tree, uint32_t unknown[DAPPLE_MAX_LEVEL + 1]);

#define DP_COVERAGE_NODES 64

/* For each node at level 3, in curve order, its transparent share and then its opaque one, from 0 to 255. */
void dp_tree_coverage(const dp_tree *tree, uint8_t shares[2 * DP_COVERAGE_NODES]);

/* The lowest level at which all that is known stays known. */
uint32_t dp_tree_lossless_level(const dp_tree *tree);

bool dp_tree_knows_any(const dp_tree *tree);

#endif
