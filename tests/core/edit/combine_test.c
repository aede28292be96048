#include "core/bake/bakes.h"
#include "support/failing_allocator.h"
#include "support/random_set.h"

/* By the two states. Where the result is unknown, its side is that of rays that force two states. */
static const dapple_state tables[2][4][4] = {
    [DAPPLE_COMBINE_AND] = {{0, 0, 0, 0}, {0, 1, 2, 3}, {0, 2, 2, 2}, {0, 3, 2, 3}},
    [DAPPLE_COMBINE_OR] = {{0, 1, 2, 3}, {1, 1, 1, 1}, {2, 1, 2, 3}, {3, 1, 3, 3}}};

/* Other records and indices, for the meshes of `like`. */
static dapple_set *random_partner(uint64_t *seed, const dapple_set *like) {
    static uint32_t indices[6][200];
    dapple_set *other = random_set(seed, 5), arrays = *other, *partner = NULL;
    dapple_mesh_map meshes[6];
    for (uint32_t m = 0; m < like->mesh_count; m++) {
        meshes[m] = (dapple_mesh_map){indices[m], random_below(seed, 5) ? 4 : 0,
                                      .triangle_count = like->meshes[m].triangle_count};
        for (uint32_t t = 0; t < 200; t++)
            indices[m][t] = random_below(seed, other->record_count + 4) - 4;
    }
    arrays.meshes = meshes;
    arrays.mesh_count = like->mesh_count;
    assert_ok(dapple_set_create(&arrays, NULL, &partner, &error));
    dapple_set_destroy(other);
    return partner;
}

static void every_point_follows_the_truth_table(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 120; round++) {
        const dapple_combination how = round % 2 ? DAPPLE_COMBINE_OR : DAPPLE_COMBINE_AND;
        dapple_set *a = random_set(&seed, 5), *b = random_partner(&seed, a), *both = NULL;
        assert_ok(dapple_set_combine(a, b, how, NULL, &both, &error));
        assert_well_formed(both);
        for (uint32_t m = 0; m < a->mesh_count; m++) {
            assert_false(dapple_fingerprint_recorded(&both->meshes[m].fingerprint));
            for (uint32_t i = 0; i < 30 * a->meshes[m].triangle_count; i++) {
                const float u = (float)random_between(&seed, 0, 1),
                            v = (float)random_between(&seed, 0, 1 - u);
                assert_int_equal(
                    dapple_lookup(both, m, i / 30, u, v),
                    tables[how][dapple_lookup(a, m, i / 30, u, v)][dapple_lookup(b, m, i / 30, u, v)]);
            }
        }
        dapple_set_destroy(a);
        dapple_set_destroy(b);
        dapple_set_destroy(both);
    }
}

static dapple_status and_itself(const void *set, const dapple_host *host) {
    dapple_set *both;
    const dapple_status status = dapple_set_combine(set, set, DAPPLE_COMBINE_AND, host, &both, NULL);
    dapple_set_destroy(both);
    return status;
}

static void two_states_stay_two_and_other_meshes_are_refused(void **state) {
    (void)state;
    test_mesh *input = test_mesh_foliage(1, 64, 8, 0.5, 4);
    input->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
    dapple_set *set = bake_test_mesh(input), *both = NULL;
    assert_ok(dapple_set_combine(set, set, DAPPLE_COMBINE_OR, NULL, &both, &error));
    assert_true(set->record_count > 0 && dapple_set_bytes(both) == dapple_set_bytes(set));
    dapple_set_destroy(both);
    assert_survives_failed_allocations(and_itself, set);
    const dapple_set other = {.meshes = &(dapple_mesh_map){.triangle_count = 7}, .mesh_count = 1};
    assert_int_equal(dapple_set_combine(set, &other, DAPPLE_COMBINE_OR, NULL, &both, NULL),
                     DAPPLE_ERROR_ARGUMENT);
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_point_follows_the_truth_table),
                                       cmocka_unit_test(two_states_stay_two_and_other_meshes_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
