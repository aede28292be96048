/* What only large bakes show: the bound on memory, the refusal past 4 GiB, and 32-bit indices. */
#include "core/bake/bakes.h"
#include "core/bake/strict_host.h"

#include <string.h>

static void assert_within_bound(const strict_host *strict, uint64_t output, const test_mesh *input) {
    const uint64_t bound = 2 * output + 100 * (uint64_t)input->mesh.triangle_count + 64000000;
    if (strict->peak_bytes > bound)
        fail_msg("a peak of %.0f MB, where the bound is %.0f", (double)strict->peak_bytes / 1e6,
                 (double)bound / 1e6);
}

static void bake_within_bound(test_mesh *input, uint32_t threads, uint64_t budget) {
    strict_host strict;
    strict_host_init(&strict, threads);
    dapple_bake_options options = dapple_default_bake_options();
    options.target.max_bytes = budget;
    dapple_set *set = NULL;
    assert_ok(dapple_bake(&input->mesh, 1, &options, &strict.host, &set, NULL, &error));
    assert_within_bound(&strict, dapple_set_bytes(set), input);
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

static test_mesh *by_value(test_mesh *input) {
    input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    return input;
}

/* Unshared, their states would take a gigabyte. */
static void a_million_texel_sized_triangles(void **unused) {
    (void)unused;
    bake_within_bound(test_mesh_foliage(1, 1024, 1000000, 1.5 / 1024, 6), 2, DAPPLE_NO_BUDGET);
    bake_within_bound(by_value(test_mesh_foliage(1, 1024, 1000000, 1.5 / 1024, 12)), 2, DAPPLE_NO_BUDGET);
}

static void deep_records_on_many_threads(void **unused) {
    (void)unused;
    bake_within_bound(test_mesh_foliage(2, 512, 4, 0.3, 12), 32, DAPPLE_NO_BUDGET);
}

static void a_small_budget_on_a_large_bake(void **unused) {
    (void)unused;
    bake_within_bound(by_value(test_mesh_foliage(3, 2048, 3000, 0.3, 12)), 2, 100000);
}

/* 1,100 records of 4 MiB. */
static void past_four_gib_names_a_level_that_fits(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(4, 1024, 1100, 0.6, 12);
    strict_host strict;
    strict_host_init(&strict, 2);
    dapple_set *set = NULL;
    dapple_error error;
    assert_int_equal(dapple_bake(&input->mesh, 1, NULL, &strict.host, &set, NULL, &error),
                     DAPPLE_ERROR_LIMIT);
    if (!strstr(error.message, "level 11"))
        fail_msg("no level that fits is named in: %s", error.message);
    assert_int_equal(strict.live_bytes, 0);
    assert_within_bound(&strict, 0, input);
    test_mesh_destroy(input);
}

/* The limit is on what is stored. Here all but a few triangles are uniform. */
static void a_bake_that_only_looks_too_large_succeeds(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(5, 1024, 1100, 0.0001, 12);
    bake_within_bound(input, 2, DAPPLE_NO_BUDGET);
}

static void indices_are_as_narrow_as_allowed(void **unused) {
    (void)unused;
    test_mesh *few = test_mesh_foliage(1, 64, 100, 0.5, 3), *many = test_mesh_foliage(2, 64, 60000, 0.6, 4);
    const dapple_mesh meshes[] = {many->mesh, few->mesh};
    few->surfaces[0].material.level = 5; /* so that it shares nothing with the first mesh */
    dapple_bake_options options = dapple_default_bake_options();
    for (int narrow = 0; narrow < 2; narrow++) {
        options.target.byte_indices = narrow;
        dapple_set *set = bake_meshes(meshes, 2, &options);
        assert_true(set->meshes[1].base_record > 0x8000);
        assert_int_equal(set->meshes[0].index_size, 4);
        assert_int_equal(set->meshes[1].index_size, narrow ? 1 : 2);
        assert_exact(few, set, 1);
        dapple_set_destroy(set);
    }
    test_mesh_destroy(few);
    test_mesh_destroy(many);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_texel_sized_triangles),
        cmocka_unit_test(deep_records_on_many_threads),
        cmocka_unit_test(a_small_budget_on_a_large_bake),
        cmocka_unit_test(past_four_gib_names_a_level_that_fits),
        cmocka_unit_test(a_bake_that_only_looks_too_large_succeeds),
        cmocka_unit_test(indices_are_as_narrow_as_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
