/* What a bake stores: sharing, index widths, levels and 2-state data. */
#include "core/bake/bakes.h"

#include <math.h>
#include <string.h>

static void records_are_shared_across_meshes(void **unused) {
    (void)unused;
    /* Twins have equal content under other pointers, so only their results can be compared. */
    test_mesh *of = test_mesh_foliage(1, 64, 30, 0.5, 4), *twin = test_mesh_foliage(1, 64, 30, 0.5, 4);
    const dapple_mesh meshes[] = {of->mesh, of->mesh, twin->mesh};
    dapple_set *alone = bake_test_mesh(of), *set = bake_meshes(meshes, 3, NULL);
    assert_true(alone->record_count > 20);
    assert_int_equal(set->record_count, alone->record_count);
    for (uint32_t i = 0; i < 90; i++)
        assert_int_equal(dapple_triangle_record(&set->meshes[i / 30], i % 30),
                         dapple_triangle_record(alone->meshes, i % 30));
    dapple_set_destroy(alone);
    dapple_set_destroy(set);
    test_mesh_destroy(of);
    test_mesh_destroy(twin);
}

static void meshes_in_one_bake_do_not_disturb_each_other(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(8);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *all[20];
        dapple_mesh meshes[COUNT(all)];
        for (uint32_t i = 0; i < COUNT(all); i++) {
            all[i] = test_mesh_random(100 * seed + i, VARY_ALL ^ VARY_LEVEL_RULE);
            all[i]->mesh.triangle_count *= i % 7 != 3;
            meshes[i] = all[i]->mesh;
        }
        dapple_set *set = bake_meshes(meshes, COUNT(all), NULL);
        for (uint32_t i = 0; i < COUNT(all); i++) {
            assert_exact(all[i], set, i);
            assert_tight(all[i], set, i);
            test_mesh_destroy(all[i]);
        }
        dapple_set_destroy(set);
    }
}

/* Such noise would move a corner across the contour now and then, and so give records that differ. */
static void uvs_that_differ_by_noise_share_a_record(void **unused) {
    (void)unused;
    test_mesh *of = test_mesh_foliage(3, 64, 40, 0.9, 8);
    float(*uvs)[2] = of->surfaces[0].uvs;
    static const float card[3][2] = {{0, 0}, {0.75f, 0.125f}, {0.25f, 1}};
    uint64_t seed = 1;
    for (uint32_t t = 0; t < 40; t++)
        for (int i = 0; i < 6; i++)
            uvs[of->corners[t][i / 2]][i % 2] =
                card[i / 2][i % 2] + (float)random_between(&seed, -2e-6, 2e-6);
    dapple_set *set = bake_test_mesh(of);
    assert_int_equal(set->record_count, 1);
    dapple_verdict verdict;
    assert_ok(dapple_verify(set, &of->mesh, 1, NULL, &verdict, NULL, &error));
    assert_int_equal(verdict.fault_count, 0);
    dapple_set_destroy(set);
    test_mesh_destroy(of);
}

static void nothing_to_bake_gives_an_empty_set(void **unused) {
    (void)unused;
    dapple_set *set = bake_meshes(NULL, 0, NULL);
    assert_int_equal(dapple_set_bytes(set), 0);
    dapple_set_destroy(set);
}

static void fixed_and_given_levels_are_kept_or_lose_nothing(void **unused) {
    (void)unused;
    test_mesh *of = test_mesh_foliage(3, 64, 32, 0.5, 5);
    dapple_set *fixed = bake_test_mesh(of);
    uint8_t levels[32];
    for (uint32_t t = 0; t < 32; t++)
        levels[t] = t % 8;
    of->mesh.levels = levels;
    dapple_set *given = bake_test_mesh(of);
    assert_tight(of, given, 0);
    for (uint32_t i = 0; i < fixed->record_count; i++)
        assert_int_equal(fixed->records[i].level, 5);
    for (uint32_t t = 0; t < 32; t++)
        assert_true(oracle_level_in(given, 0, t) <= levels[t]);
    dapple_set_destroy(fixed);
    dapple_set_destroy(given);
    test_mesh_destroy(of);
}

static bool could_be_lowered(const dapple_set *set, dapple_record record) {
    for (uint32_t i = 0; i < 1u << 2 * record.level; i++) {
        const dapple_state state = dapple_record_state(set->states, record, i);
        const dapple_state first = dapple_record_state(set->states, record, i & ~3u);
        if (state != first)
            return false;
    }
    return true;
}

/* So fine a footprint asks for the highest level allowed, and all that is stored below it is lowering. */
static void lowering_is_lossless_and_complete(void **unused) {
    (void)unused;
    uint32_t lowered = 0;
    for (uint32_t seed = 0; seed < 200; seed++) {
        test_mesh *of = test_mesh_random(seed, VARY_SAMPLER | VARY_THRESHOLDS);
        dapple_material *material = &of->surfaces[0].material;
        material->level = 1 + seed % 3;
        material->format = seed % 2 ? DAPPLE_FORMAT_2_STATE : DAPPLE_FORMAT_4_STATE;
        dapple_set *fixed = bake_test_mesh(of);
        material->level_rule = DAPPLE_LEVEL_BY_FOOTPRINT;
        material->texels_per_edge = 1e-6f;
        dapple_set *set = bake_test_mesh(of);
        for (uint32_t t = 0; t < of->mesh.triangle_count; t++) {
            if (!same_known_states(set, t, fixed, t, material->level))
                fail_msg("%s: triangle %u lost a state", of->name, (unsigned)t);
            lowered += oracle_level_in(set, 0, t) < oracle_level_in(fixed, 0, t);
        }
        for (uint32_t i = 0; i < set->record_count; i++)
            assert_false(could_be_lowered(set, set->records[i]));
        dapple_set_destroy(fixed);
        dapple_set_destroy(set);
        test_mesh_destroy(of);
    }
    assert_true(lowered > 0);
}

static void the_footprint_sets_the_level(void **unused) {
    (void)unused;
    test_mesh *of = test_mesh_foliage(1, 256, 1, 0, DAPPLE_MAX_LEVEL);
    memcpy(of->surfaces[0].uvs, (const float[]){0, 0, 1, 0, 0, 1}, 6 * sizeof(float));
    of->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_FOOTPRINT;
    for (unsigned shift = 0; shift < 4; shift++) {
        of->surfaces[0].material.texels_per_edge = (float)(1u << shift);
        dapple_set *set = bake_test_mesh(of);
        assert_in_range(oracle_level_in(set, 0, 0), 7 - shift, 9 - shift);
        dapple_set_destroy(set);
    }
    test_mesh_destroy(of);
}

/* The shares of a triangle that its low bits get wrong, and that the best choice would. */
static void add_errors(const test_mesh *of, const dapple_set *set, uint32_t t, double *ours, double *best) {
    const uint32_t level = of->surfaces[0].material.level, parts = 1u << 2 * level;
    for (uint32_t i = 0; i < parts; i++) {
        double opaque = 0;
        for (uint32_t j = 0; j < 64; j++) {
            const micro_triangle piece = oracle_part(level + 3, i + j * parts);
            opaque += oracle_alpha(of, 0, 0, t, (piece.at[0][0] + piece.at[1][0] + piece.at[2][0]) / 3,
                                   (piece.at[0][1] + piece.at[1][1] + piece.at[2][1]) / 3) >= 0.5;
        }
        const micro_triangle where = oracle_part(level, i);
        *ours += (oracle_state_in(set, 0, t, &where) & 1 ? 64 - opaque : opaque) / 64 / parts;
        *best += fmin(opaque, 64 - opaque) / 64 / parts;
    }
}

/* The low bit of an unknown state is only an estimate, so it has more room. */
static void low_bits_take_the_side_that_covers_more(void **unused) {
    (void)unused;
    for (uint32_t i = 0; i < 10; i++) {
        test_mesh *of = test_mesh_foliage(i, i < 6 ? 256 : 32, 24, 0.8, 1 + i / 2 % 3 + i / 6);
        const bool two_state = i % 2;
        of->surfaces[0].material.format = two_state ? DAPPLE_FORMAT_2_STATE : DAPPLE_FORMAT_4_STATE;
        dapple_set *set = bake_test_mesh(of);
        double ours = 0, best = 0;
        for (uint32_t t = 0; t < 24; t++) {
            add_errors(of, set, t, &ours, &best);
            assert_true(!two_state || count_states(set, 0, t, 4).unknown == 0);
        }
        if (!(ours <= best * (two_state ? 1.04 : 2)))
            fail_msg("round %u: wrong area %.4f, where %.4f is possible", (unsigned)i, ours / 24, best / 24);
        dapple_set_destroy(set);
        test_mesh_destroy(of);
    }
}

static void two_states_agree_with_what_four_know(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(300);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *of = test_mesh_random(seed, VARY_ALL ^ VARY_LEVEL_RULE);
        dapple_set *four = bake_test_mesh(of);
        of->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
        dapple_set *two = bake_test_mesh(of);
        const uint32_t level = of->surfaces[0].material.level;
        for (uint32_t i = 0; i < of->mesh.triangle_count << 2 * level; i++) {
            const micro_triangle where = oracle_part(level, i);
            const dapple_state known = oracle_state_in(four, 0, i >> 2 * level, &where);
            const dapple_state guess = oracle_state_in(two, 0, i >> 2 * level, &where);
            if ((known <= DAPPLE_OPAQUE && guess != known) ||
                (guess == DAPPLE_OPAQUE && !of->surfaces[0].material.allow_opaque))
                fail_msg("%s: state %d of four is %d of two", of->name, (int)known, (int)guess);
        }
        dapple_set_destroy(four);
        dapple_set_destroy(two);
        test_mesh_destroy(of);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_are_shared_across_meshes),
        cmocka_unit_test(meshes_in_one_bake_do_not_disturb_each_other),
        cmocka_unit_test(uvs_that_differ_by_noise_share_a_record),
        cmocka_unit_test(nothing_to_bake_gives_an_empty_set),
        cmocka_unit_test(fixed_and_given_levels_are_kept_or_lose_nothing),
        cmocka_unit_test(lowering_is_lossless_and_complete),
        cmocka_unit_test(the_footprint_sets_the_level),
        cmocka_unit_test(low_bits_take_the_side_that_covers_more),
        cmocka_unit_test(two_states_agree_with_what_four_know),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
