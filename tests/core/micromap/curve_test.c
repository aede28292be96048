#include "support/test.h"

typedef struct point {
    float u, v;
} point;

static point middle(point a, point b) {
    return (point){(a.u + b.u) / 2, (a.v + b.v) / 2};
}

/* The specification's subdivision, walked forwards from an index. */
static point centre_of(uint32_t index, uint32_t level) {
    point a = {0, 0}, b = {1, 0}, c = {0, 1};
    while (level-- > 0) {
        const point ab = middle(a, b), bc = middle(b, c), ca = middle(c, a);
        const point children[4][3] = {{a, ab, ca}, {ca, bc, ab}, {ab, b, bc}, {bc, ca, c}};
        const point *child = children[index >> 2 * level & 3];
        a = child[0];
        b = child[1];
        c = child[2];
    }
    return (point){(a.u + b.u + c.u) / 3, (a.v + b.v + c.v) / 3};
}

static void matches_the_test_vectors(void **state) {
    (void)state;
    const point hits[3] = {{0.3f, 0.3f}, {0.6f, 0.1f}, {0.1f, 0.6f}};
    const uint32_t expected[3][3] = {{1, 5, 20}, {2, 8, 33}, {3, 14, 57}};
    for (int hit = 0; hit < 3; hit++)
        for (uint32_t level = 1; level <= 3; level++)
            assert_int_equal(dapple_curve_index(hits[hit].u, hits[hit].v, level), expected[hit][level - 1]);
}

static void inverts_the_subdivision(void **state) {
    (void)state;
    for (uint32_t level = 0; level <= DAPPLE_MAX_LEVEL; level++)
        for (uint32_t index = 0; index < 1u << 2 * level; index += level <= 8 ? 1 : 251) {
            const point centre = centre_of(index, level);
            assert_int_equal(dapple_curve_index(centre.u, centre.v, level), index);
        }
}

static void moves_hits_on_and_past_the_edges_inside(void **state) {
    (void)state;
    const point hits[] = {{0, 0}, {1, 0}, {0, 1}, {0.5f, 0.5f}, {-1e-7f, 1.0000001f}, {0.2500001f, 0.75f}};
    for (uint32_t level = 0; level <= DAPPLE_MAX_LEVEL; level++)
        for (size_t i = 0; i < sizeof hits / sizeof *hits; i++) {
            const point found = centre_of(dapple_curve_index(hits[i].u, hits[i].v, level), level);
            assert_within(found.u, hits[i].u, 0.7f / (float)(1u << level));
            assert_within(found.v, hits[i].v, 0.7f / (float)(1u << level));
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_the_test_vectors),
                                       cmocka_unit_test(inverts_the_subdivision),
                                       cmocka_unit_test(moves_hits_on_and_past_the_edges_inside)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
