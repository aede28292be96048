/* Every operation on trees, against the same operation on a plain array with a byte to a state. */
#include "support/test.h"

#include "core/tree/store.h"

#include <string.h>

enum {
    TOP_LEVEL = 6,
    MOST_LEAVES = 1 << 2 * TOP_LEVEL,
    SEEDS = 700
};

typedef struct sample {
    uint32_t level, count;
    uint8_t leaves[MOST_LEAVES];
    uint32_t words[MOST_LEAVES / 15 + 2];
    dp_tree tree;
} sample;

/* Runs of one state, at every scale. */
static void paint(uint8_t *leaves, uint32_t count, uint32_t states, uint64_t *seed) {
    if (count == 1 || random_below(seed, 4) == 0) {
        memset(leaves, (int)random_below(seed, states), count);
        return;
    }
    for (size_t quarter = 0; quarter < 4; quarter++)
        paint(leaves + quarter * count / 4, count / 4, states, seed);
}

static void pack(const uint8_t *leaves, uint32_t count, uint32_t format, uint8_t *bytes) {
    memset(bytes, 0, (count * format + 7) / 8);
    for (uint32_t i = 0; i < count; i++)
        bytes[i * format / 8] |= (uint8_t)(leaves[i] << i * format % 8);
}

static void make_tree(sample *s, uint32_t level, dapple_format format) {
    uint8_t bytes[MOST_LEAVES / 4];
    s->level = level;
    s->count = 1u << 2 * level;
    pack(s->leaves, s->count, format, bytes);
    s->tree = dp_tree_from_states(bytes, level, format, s->words);
}

static void make_sample(sample *s, uint32_t level, dapple_format format, uint64_t *seed) {
    paint(s->leaves, 1u << 2 * level, 2 * format, seed);
    make_tree(s, level, format);
}

/* As trees are canonical, the words must be those of the expected states. */
static void assert_tree_is(const dp_tree *tree, sample *expected, uint32_t level) {
    make_tree(expected, level, DAPPLE_FORMAT_4_STATE);
    assert_int_equal(tree->level, level);
    assert_int_equal(tree->top, expected->tree.top);
    assert_int_equal(tree->count, expected->tree.count);
    assert_memory_equal(tree->words, expected->words, tree->count * sizeof *tree->words);
}

static uint8_t lowered_state(const sample *s, uint32_t level, uint32_t node) {
    const uint32_t size = s->count >> 2 * level;
    uint32_t counts[4] = {0};
    for (uint32_t i = 0; i < size; i++)
        counts[s->leaves[node * size + i]]++;
    return (uint8_t)((counts[0] < size && counts[1] < size ? 2 : 0) | (2 * (counts[1] + counts[3]) >= size));
}

static void states_come_back_from_a_tree(void **unused) {
    (void)unused;
    uint64_t seed = 1;
    for (uint32_t round = 0; round < SEEDS; round++) {
        const dapple_format format = round % 5 ? DAPPLE_FORMAT_4_STATE : DAPPLE_FORMAT_2_STATE;
        sample s;
        uint8_t expected[MOST_LEAVES / 4], found[MOST_LEAVES / 4];
        make_sample(&s, 1 + round % TOP_LEVEL, format, &seed);
        pack(s.leaves, s.count, format, expected);
        dp_tree_expand(&s.tree, format, found);
        assert_memory_equal(found, expected, dapple_record_bytes(s.level, format));
        assert_true(s.tree.count <= dp_most_words(s.level));
        assert_int_equal(s.tree.count == 0, memcmp(s.leaves, s.leaves + 1, s.count - 1) == 0);
    }
}

static void lowering_and_counting_agree_with_the_leaves(void **unused) {
    (void)unused;
    uint64_t seed = 2;
    for (uint32_t round = 0; round < SEEDS; round++) {
        sample s, expected;
        make_sample(&s, round % (TOP_LEVEL + 1), DAPPLE_FORMAT_4_STATE, &seed);
        uint32_t counted[DAPPLE_MAX_LEVEL + 1], words[MOST_LEAVES / 15 + 2], lossless = s.level;
        uint8_t scratch[MOST_LEAVES / 4];
        dp_tree_count_unknown(&s.tree, counted);
        for (uint32_t level = s.level + 1; level-- > 0;) {
            uint32_t unknown = 0;
            for (uint32_t node = 0; node < 1u << 2 * level; node++)
                unknown += (expected.leaves[node] = lowered_state(&s, level, node)) >> 1;
            assert_int_equal(counted[level], unknown);
            lossless = unknown << 2 * (s.level - level) == counted[s.level] ? level : lossless;
            const dp_tree lowered = dp_tree_lower(&s.tree, level, DAPPLE_FORMAT_4_STATE, scratch, words);
            assert_tree_is(&lowered, &expected, level);
        }
        assert_int_equal(dp_tree_lossless_level(&s.tree), lossless);
        assert_int_equal(dp_tree_knows_any(&s.tree), counted[s.level] < s.count);
    }
}

static void coverage_is_the_known_share_of_each_node(void **unused) {
    (void)unused;
    uint64_t seed = 7;
    for (uint32_t round = 0; round < SEEDS; round++) {
        sample s;
        uint8_t shares[2 * DP_COVERAGE_NODES];
        make_sample(&s, round % (TOP_LEVEL + 1), DAPPLE_FORMAT_4_STATE, &seed);
        dp_tree_coverage(&s.tree, shares);
        for (uint32_t i = 0; i < sizeof shares; i++) {
            const uint32_t points = MOST_LEAVES / DP_COVERAGE_NODES;
            uint32_t count = 0;
            for (uint32_t point = i / 2 * points; point < (i / 2 + 1) * points; point++)
                count += s.leaves[point / (MOST_LEAVES / s.count)] == i % 2;
            assert_int_equal(shares[i], count * 255 / points);
        }
    }
}

static void an_intersection_knows_what_both_know(void **unused) {
    (void)unused;
    uint64_t seed = 3;
    for (uint32_t round = 0; round < SEEDS; round++) {
        sample a, b, expected;
        uint32_t words[MOST_LEAVES / 15 + 2];
        make_sample(&a, round % (TOP_LEVEL + 1), DAPPLE_FORMAT_4_STATE, &seed);
        make_sample(&b, a.level, DAPPLE_FORMAT_4_STATE, &seed);
        for (uint32_t i = 0; i < a.count; i++)
            expected.leaves[i] = a.leaves[i] == b.leaves[i] ? a.leaves[i] : a.leaves[i] | 2;
        const dp_tree both = dp_tree_intersect(&a.tree, &b.tree, words);
        assert_tree_is(&both, &expected, a.level);
    }
}

static void parts_join_in_curve_order(void **unused) {
    (void)unused;
    static sample parts[16], whole;
    uint64_t seed = 4;
    for (uint32_t round = 0; round < SEEDS / 10; round++) {
        const uint32_t part_level = 2 + 2 * (round % 2), below = 1 + round / 2 % 2;
        dp_tree trees[16];
        uint32_t words[MOST_LEAVES / 15 + 2];
        for (size_t i = 0; i < 1u << 2 * below; i++) {
            make_sample(&parts[i], part_level, DAPPLE_FORMAT_4_STATE, &seed);
            memcpy(whole.leaves + i * parts[i].count, parts[i].leaves, parts[i].count);
            trees[i] = parts[i].tree;
        }
        const dp_tree joined = dp_tree_join(trees, part_level + below, words);
        assert_tree_is(&joined, &whole, part_level + below);
    }
}

static void imported_words_are_checked_and_made_canonical(void **unused) {
    (void)unused;
    uint32_t words[MOST_LEAVES / 15 + 2];
    dp_tree tree;
    uint64_t seed = 5;
    for (uint32_t round = 0; round < SEEDS; round++) {
        sample s;
        make_sample(&s, 1 + round % TOP_LEVEL, DAPPLE_FORMAT_4_STATE, &seed);
        if (s.tree.count < 2)
            continue;
        s.words[s.tree.count] = 1;
        assert_false(dp_tree_import(s.words, s.tree.count - 1, s.level, words, &tree));
        assert_false(dp_tree_import(s.words, s.tree.count + 1, s.level, words, &tree));
        assert_true(dp_tree_import(s.words, s.tree.count, s.level, words, &tree));
        assert_tree_is(&tree, &s, s.level);
    }
    /* One node is called unknown, but all under it is opaque like the rest. */
    assert_true(dp_tree_import((const uint32_t[]){DP_LOW_BITS | 2, DP_LOW_BITS}, 2, 4, words, &tree));
    assert_true(tree.count == 0 && tree.top == DAPPLE_OPAQUE);
}

static void the_store_holds_equal_trees_once(void **unused) {
    (void)unused;
    dp_workers workers;
    dp_workers_init(&workers, &(dapple_host){.threads = 3});
    dp_store *store = dp_store_create(&workers, 0);
    dp_stored_tree *first[SEEDS];
    for (uint32_t pass = 0; pass < 2; pass++) {
        uint64_t seed = 6;
        for (uint32_t round = 0; round < SEEDS; round++) {
            sample s;
            bool added = false;
            make_sample(&s, 1 + round % 4, DAPPLE_FORMAT_4_STATE, &seed);
            dp_stored_tree *stored = dp_store_add(store, pass, &s.tree, DAPPLE_FORMAT_4_STATE, &added);
            const dp_tree held = dp_tree_of(stored);
            if (s.tree.count)
                assert_tree_is(&held, &s, s.level);
            else
                assert_ptr_equal(stored, dp_store_uniform(store, s.leaves[0]));
            assert_true(pass == 0 || (stored == first[round] && !added));
            first[round] = stored;
        }
    }
    dp_store_destroy(store);
    dp_workers_destroy(&workers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(states_come_back_from_a_tree),
        cmocka_unit_test(lowering_and_counting_agree_with_the_leaves),
        cmocka_unit_test(coverage_is_the_known_share_of_each_node),
        cmocka_unit_test(an_intersection_knows_what_both_know),
        cmocka_unit_test(parts_join_in_curve_order),
        cmocka_unit_test(imported_words_are_checked_and_made_canonical),
        cmocka_unit_test(the_store_holds_equal_trees_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
