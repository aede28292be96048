/* Random bakes on the device are exact and tight, by the oracle that judges the CPU's.
 * To repeat a failure: DAPPLE_TEST_SEEDS=N test_vulkan_bake_exact */
#include "vulkan/baker/device_bakes.h"

#include <string.h>

/* Only the planner chooses levels by value. */
static void make_levels_resident(test_mesh *input) {
    dapple_material *material = &input->surfaces[0].material;
    if (material->level_rule == DAPPLE_LEVEL_BY_VALUE)
        material->level_rule = DAPPLE_LEVEL_FIXED;
    material->level = material->level < 5 ? material->level : 5;
}

static void check(test_mesh *input, dapple_set *set) {
    assert_right(input, set);
    assert_tight(input, set, 0);
    dapple_set_destroy(set);
}

/* Odd seeds have their arrays and images on the device. */
static void check_resident(test_mesh *input, uint32_t seed) {
    make_levels_resident(input);
    device_mesh on_device;
    device_mesh_create(&on_device, input, seed / 2);
    check(input, seed % 2 ? bake_resident(&on_device.input, NULL, NULL) : bake_on_device(&input->mesh, 1));
    device_mesh_destroy(&on_device);
}

static void check_to_host(test_mesh *input, uint32_t seed) {
    dapple_bake_options options = dapple_default_bake_options();
    options.target.merge = false; /* it gives up known states on purpose */
    device_mesh on_device;
    device_mesh_create(&on_device, input, seed / 2);
    check(input, bake_to_host(seed % 2 ? &on_device.input
                                       : &(dapple_vk_input){.meshes = &input->mesh, .mesh_count = 1},
                              &options));
    device_mesh_destroy(&on_device);
}

static void check_seeds(void (*check_one)(test_mesh *, uint32_t), unsigned vary, uint32_t count) {
    const seed_range seeds = seeds_to_try(count);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_random(seed, vary);
        check_one(input, seed);
        test_mesh_destroy(input);
    }
}

static void resident_bakes(void **unused) {
    (void)unused;
    for (unsigned vary = 1; vary < VARY_ALL; vary *= 2)
        check_seeds(check_resident, vary, 10);
    check_seeds(check_resident, VARY_ALL, 120);
}

/* Vertex alphas that equal the cutoff, and float texels outside 0 to 1 under a tolerance. */
static void check_ties(test_mesh *input, uint32_t seed) {
    make_levels_resident(input);
    device_mesh on_device;
    device_mesh_create(&on_device, input, seed);
    dapple_set *set =
        seed % 2 ? bake_resident(&on_device.input, NULL, NULL) : bake_on_device(&input->mesh, 1);
    assert_right(input, set);
    dapple_set_destroy(set);
    device_mesh_destroy(&on_device);
}

static void ties(void **unused) {
    (void)unused;
    check_seeds(check_ties, VARY_TIES, 30);
    check_seeds(check_ties, VARY_TIES | VARY_ALL, 30);
}

/* The usual bake has shaders of its own, which few random meshes reach: see PLAIN in memory.glsl. */
static void usual_bakes(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(40);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        uint64_t random = seed;
        test_mesh *input =
            test_mesh_foliage(seed, 32u << seed % 3, 4, random_between(&random, 0.02, 1.3), seed % 6);
        dapple_material *material = &input->surfaces[0].material;
        material->uv_transform[0][2] = seed % 2 ? (float)random_between(&random, -3, 3) : 0;
        material->uv_transform[1][2] = seed % 2 ? (float)random_between(&random, -3, 3) : 0;
        material->transparent_below = (float)random_between(&random, 0.1, 0.9);
        material->opaque_from = seed % 5 ? material->transparent_below : 1;
        material->sampler.fraction_bits = seed % 7 ? 8 : 4;
        check_resident(input, seed % 4 < 2 ? 0 : 1 + 8 * seed);
        test_mesh_destroy(input);
    }
}

static void bakes_to_the_host(void **unused) {
    (void)unused;
    check_seeds(check_to_host, VARY_ALL, 60);
}

/* Unlike meshes in one bake, each twice. Those of odd seeds have their arrays and images on the device. */
static void mixed_bakes(void **unused) {
    (void)unused;
    enum {
        KINDS = 5,
        MESHES = 2 * KINDS
    };
    const seed_range seeds = seeds_to_try(6);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *inputs[KINDS];
        static device_mesh on_device[KINDS];
        dapple_mesh meshes[MESHES];
        dapple_vk_arrays arrays[MESHES] = {0};
        dapple_vk_image images[KINDS * MAX_TEST_SURFACES];
        dapple_vk_input all = {meshes, MESHES, arrays, images, 0};
        for (uint32_t k = 0; k < KINDS; k++) {
            const uint32_t own = 1000 + seed * KINDS + k;
            make_levels_resident(inputs[k] = test_mesh_random(own, VARY_ALL));
            device_mesh_create(&on_device[k], inputs[k], own / 2);
            meshes[k] = meshes[k + KINDS] = own % 2 ? on_device[k].mesh : inputs[k]->mesh;
            if (own % 2)
                arrays[k] = arrays[k + KINDS] = on_device[k].arrays;
            for (uint32_t s = 0; s < MAX_TEST_SURFACES; s++)
                on_device[k].textures[s].hash = 1 + k * MAX_TEST_SURFACES + s;
            for (uint32_t i = 0; i < on_device[k].input.image_count; i++)
                images[all.image_count++] = on_device[k].images[i];
        }
        dapple_bake_options options = dapple_default_bake_options();
        options.target.merge = false;
        dapple_set *sets[] = {bake_resident(&all, NULL, NULL), bake_to_host(&all, &options)};
        for (size_t i = 0; i < COUNT(sets); i++) {
            for (uint32_t m = 0; m < MESHES; m++) {
                assert_exact(inputs[m % KINDS], sets[i], m);
                assert_tight(inputs[m % KINDS], sets[i], m);
            }
            dapple_set_destroy(sets[i]);
        }
        for (uint32_t k = 0; k < KINDS; k++) {
            device_mesh_destroy(&on_device[k]);
            test_mesh_destroy(inputs[k]);
        }
    }
}

/* Micro-triangles far smaller than a texel. */
static void check_deep(test_mesh *input, uint32_t seed) {
    input->mesh.triangle_count = 1;
    input->surfaces[0].material.level = 6 + seed % 2;
    check(input, bake_on_device(&input->mesh, 1));
}

static void deep_bakes(void **unused) {
    (void)unused;
    check_seeds(check_deep, VARY_ALL ^ VARY_LEVEL_RULE, 12);
}

/* Triangles over tens of periods, and factors above 1. The oracle would be slow, so the verifier judges. */
static void check_stretched(test_mesh *input, uint32_t seed) {
    make_levels_resident(input);
    dapple_material *material = &input->surfaces[0].material;
    for (int i = 0; i < 4; i++)
        material->uv_transform[i / 2][i % 2] *= (float)(1 + (i < 2 ? seed % 37 : seed % 11));
    material->factor *= seed % 3 ? 1 : 1.7f;
    dapple_set *set = bake_on_device(&input->mesh, 1);
    assert_verified(input, set);
    dapple_set_destroy(set);
}

static void stretched_bakes(void **unused) {
    (void)unused;
    check_seeds(check_stretched, VARY_ALL, 60);
}

/* Tall pyramids, micro-triangles of many windows, records of many workgroups, and scans of many. */
static void large_bakes_match_the_cpu(void **unused) {
    (void)unused;
    static const struct {
        uint32_t texture_size, triangles, level;
        double card_size;
    } plans[] = {
        {700, 6, 2, 1.2}, {600, 2, 7, 0.7}, {64, 1, 8, 0.3}, {300, 3000, 1, 0.01}, {256, 2000, 3, 0.02}};
    for (uint32_t i = 0; i < COUNT(plans); i++) {
        test_mesh *input = test_mesh_foliage(i, plans[i].texture_size, plans[i].triangles, plans[i].card_size,
                                             plans[i].level);
        dapple_set *set = bake_on_device(&input->mesh, 1), *by_cpu = bake_test_mesh(input);
        assert_as_good(input->name, set, by_cpu);
        check(input, set);
        dapple_set_destroy(by_cpu);
        test_mesh_destroy(input);
    }
}

static double two_state_error(const test_mesh *input, dapple_set *set) {
    dapple_verdict verdict;
    assert_ok(dapple_verify(set, &input->mesh, 1, NULL, &verdict, NULL, &error));
    assert_true(verdict.total.two_state_area == verdict.total.area);
    dapple_set_destroy(set);
    return verdict.total.two_state_error / verdict.total.area;
}

static void assert_errs_as_little(const test_mesh *input, dapple_set *set) {
    const double found = two_state_error(input, set), by_cpu = two_state_error(input, bake_test_mesh(input));
    if (!(found <= 1.1 * by_cpu))
        fail_msg("at level %u, %.4f is wrong, where the CPU has %.4f",
                 (unsigned)input->surfaces[0].material.level, found, by_cpu);
}

static void two_states_err_no_more_than_on_the_cpu(void **unused) {
    (void)unused;
    for (uint32_t level = 0; level <= 7; level++) {
        test_mesh *input = test_mesh_foliage(level, 96, level < 4 ? 200 : 4, 0.3, level);
        input->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
        assert_errs_as_little(input, bake_on_device(&input->mesh, 1));
        input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
        assert_errs_as_little(
            input, bake_to_host(&(dapple_vk_input){.meshes = &input->mesh, .mesh_count = 1}, NULL));
        test_mesh_destroy(input);
    }
}

/* At the first level that is tried, the corners of all micro-triangles meet the same texel. With the most
 * repeats, so do the centres of their pieces. */
static void two_states_see_a_pattern_that_is_in_step_with_them(void **unused) {
    (void)unused;
    static uint8_t texels[32][32];
    for (int y = 14; y < 28; y++)
        memset(texels[y] + 14, 255, 14);
    for (uint32_t repeats = 16; repeats <= 64; repeats *= 4) {
        const float side = (float)repeats;
        test_mesh *input = test_mesh_plain(texels[0], 32, 32, (const float[]){0, 0, side, 0, 0, side}, 1, 9);
        input->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
        input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
        assert_errs_as_little(
            input, bake_to_host(&(dapple_vk_input){.meshes = &input->mesh, .mesh_count = 1}, NULL));
        test_mesh_destroy(input);
    }
}

/* Alpha rises with u alone, so each known state can be checked against one line. */
static void the_highest_level(void **unused) {
    (void)unused;
    test_mesh *input =
        test_mesh_plain((const uint8_t[]){0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255}, 16, 1,
                        (const float[]){0.04f, 0, 0.96f, 0, 0.04f, 1}, 1, DAPPLE_MAX_LEVEL);
    dapple_set *set = bake_on_device(&input->mesh, 1);
    assert_int_equal(oracle_level_in(set, 0, 0), DAPPLE_MAX_LEVEL);
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        const double u = random_between(&seed, i % 2 ? 0.95 : 0, 1), v = random_between(&seed, 0, 1 - u);
        const double past = (0.04 + 0.92 * u) * 16 - 15; /* the contour, in texels */
        const dapple_state state = dapple_lookup(set, 0, 0, (float)u, (float)v);
        if (fabs(past) < 0x1p-8 + 1.2 / 255)
            assert_true(state > DAPPLE_OPAQUE);
        if (fabs(past) > 0.02)
            assert_int_equal(state, past > 0);
    }
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resident_bakes),
        cmocka_unit_test(bakes_to_the_host),
        cmocka_unit_test(ties),
        cmocka_unit_test(usual_bakes),
        cmocka_unit_test(mixed_bakes),
        cmocka_unit_test(deep_bakes),
        cmocka_unit_test(stretched_bakes),
        cmocka_unit_test(large_bakes_match_the_cpu),
        cmocka_unit_test(two_states_err_no_more_than_on_the_cpu),
        cmocka_unit_test(two_states_see_a_pattern_that_is_in_step_with_them),
        cmocka_unit_test(the_highest_level),
    };
    return run_on_device(tests, COUNT(tests));
}
