#include "support/failing_allocator.h"
#include "support/random_set.h"

/* Adds each micro-triangle's weight to its state, one at a time. */
static void weigh_states(const dapple_set *set, uint32_t mesh, const float *weights, double sums[4]) {
    for (uint32_t t = 0; t < set->meshes[mesh].triangle_count; t++) {
        const int64_t number = dapple_triangle_record(&set->meshes[mesh], t);
        const uint32_t count = number < 0 ? 1 : 1u << 2 * set->records[number].level;
        for (uint32_t i = 0; i < count; i++)
            sums[number < 0 ? ~number : dapple_record_state(set->states, set->records[number], i)] +=
                (double)weights[t] / count;
    }
}

static void assert_shares(const dapple_stats *stats, const double sums[4]) {
    const double all = sums[0] + sums[1] + sums[2] + sums[3];
    for (int state = 0; state < 4; state++)
        assert_within(stats->share[state], (all > 0 ? sums[state] / all : 0), 1e-6);
}

static void shares_match_a_count_of_every_state(void **state) {
    (void)state;
    for (uint64_t round = 0; round < 60; round++) {
        uint64_t seed = round;
        dapple_set *set = random_set(&seed, 6);
        float weights[206];
        for (int t = 0; t < 206; t++)
            weights[t] = (float)random_between(&seed, 0.1, 9);
        dapple_worth worth[6];
        for (int m = 0; m < 6; m++)
            worth[m] = (dapple_worth){weights + m, (float)(m + 1)};
        dapple_stats meshes[6] = {0}, total = {0};
        assert_ok(dapple_set_stats(set, worth, NULL, meshes, &total, &error));
        double all[4] = {0};
        for (uint32_t m = 0; m < set->mesh_count; m++) {
            double sums[4] = {0};
            weigh_states(set, m, weights + m, sums);
            assert_shares(&meshes[m], sums);
            for (int s = 0; s < 4; s++)
                all[s] += sums[s] * (m + 1);
        }
        assert_shares(&total, all);
        dapple_set_destroy(set);
    }
}

/* Three meshes share 16 bytes of level 3, and the last also has a 2-state record of level 1. */
static const uint8_t states[17] = {[16] = 0xf3};
static const dapple_record records[] = {{0, 3, 2}, {16, 1, 1}};
static const int16_t indices[] = {0, 0, -2, 1};
static const dapple_mesh_map maps[] = {{.indices = indices, .index_size = 2, .triangle_count = 1},
                                       {.indices = indices, .index_size = 2, .triangle_count = 2},
                                       {.indices = indices, .index_size = 2, .triangle_count = 4},
                                       {.triangle_count = 5}};
static const dapple_set shared = {.states = states,
                                  .state_bytes = 17,
                                  .records = records,
                                  .record_count = 2,
                                  .meshes = maps,
                                  .mesh_count = 4};

static void divides_shared_records_without_loss(void **state) {
    (void)state;
    dapple_stats meshes[4] = {0}, total = {0};
    assert_ok(dapple_set_stats(&shared, NULL, NULL, meshes, &total, &error));
    assert_int_equal(meshes[0].bytes, 5 + 2 + 2);
    assert_int_equal(meshes[1].bytes, 5 + 3 + 4);
    assert_int_equal(meshes[2].bytes, 6 + 3 + 9 + 8);
    assert_int_equal(total.bytes, 9 + 12 + 26);
    assert_int_equal(meshes[2].records, 2);
    assert_int_equal(meshes[2].uniform_triangles[DAPPLE_OPAQUE], 1);
    assert_within(meshes[2].share[DAPPLE_OPAQUE], 0.375, 0);
    assert_within(dapple_unknown_share(&meshes[3]), 1, 0);
    assert_int_equal(total.level_triangles[3], 5);
    assert_int_equal(total.min_level, 1);
    assert_int_equal(total.max_level, 3);
    assert_int_equal(total.formats, 3);
}

static void weightless_meshes_count_triangles_but_add_nothing(void **state) {
    (void)state;
    const float none[5] = {0};
    const dapple_worth worth[4] = {{NULL, 0}, {none, 0}, {none, 0}, {none, 0}};
    dapple_stats meshes[4] = {0}, total = {0};
    assert_ok(dapple_set_stats(&shared, worth, NULL, meshes, &total, &error));
    assert_within(meshes[2].share[DAPPLE_OPAQUE], 0.375, 0);
    assert_within(total.share[DAPPLE_TRANSPARENT], 1, 0);
}

static dapple_status count(const void *set, const dapple_host *host) {
    return dapple_set_stats(set, NULL, host, NULL, NULL, NULL);
}

static void survives_scarce_memory(void **state) {
    (void)state;
    assert_survives_failed_allocations(count, &shared);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(shares_match_a_count_of_every_state),
                                       cmocka_unit_test(divides_shared_records_without_loss),
                                       cmocka_unit_test(weightless_meshes_count_triangles_but_add_nothing),
                                       cmocka_unit_test(survives_scarce_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
