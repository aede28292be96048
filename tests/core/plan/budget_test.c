/* Budgets, aims and device limits, in a bake and in fitting a finished one. */
#include "core/bake/bakes.h"

#include <stdlib.h>
#include <string.h>

static test_mesh *foliage_by_value(uint32_t seed, uint32_t triangles) {
    test_mesh *of = test_mesh_foliage(seed, 128, triangles, 0.3, 6);
    of->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    return of;
}

static dapple_set *bake_to(const dapple_mesh *meshes, uint32_t count, dapple_target target) {
    dapple_bake_options options = dapple_default_bake_options();
    options.target = target;
    dapple_set *set = bake_meshes(meshes, count, &options);
    assert_true(dapple_set_bytes(set) <= target.max_bytes);
    return set;
}

static dapple_target budget_of(uint64_t bytes) {
    dapple_target target = dapple_default_target();
    target.max_bytes = bytes;
    return target;
}

static dapple_set *fit_to(const dapple_set *set, dapple_target target, const dapple_worth *worth) {
    dapple_set *fitted = NULL;
    assert_ok(dapple_fit(set, &target, worth, NULL, &fitted, &error));
    assert_well_formed(fitted);
    assert_true(dapple_set_bytes(fitted) <= target.max_bytes);
    return fitted;
}

static dapple_target random_target(uint64_t *seed, uint64_t full_bytes) {
    dapple_target target =
        budget_of(random_below(seed, 4) ? random_below(seed, (uint32_t)full_bytes + 1) : DAPPLE_NO_BUDGET);
    target.merge = random_below(seed, 4);
    target.byte_indices = random_below(seed, 2);
    target.lossy = random_below(seed, 2);
    target.limits.max_4_state_level = random_below(seed, 9);
    target.limits.max_lossy_level = random_below(seed, 9);
    target.limits.max_2_state_level = random_below(seed, 9);
    if (random_below(seed, 3) == 0)
        target.limits.max_records = random_below(seed, 12);
    return target;
}

static void assert_within_limits(const dapple_set *set, const dapple_target *target) {
    const dapple_limits *limits = &target->limits;
    assert_true(set->record_count <= limits->max_records);
    for (const dapple_record *record = set->records; record < set->records + set->record_count; record++)
        assert_true(record->level <= (record->format == DAPPLE_FORMAT_2_STATE ? limits->max_2_state_level
                                      : target->lossy                         ? limits->max_lossy_level
                                                                              : limits->max_4_state_level));
    for (uint32_t m = 0; m < set->mesh_count; m++)
        assert_true(target->byte_indices || set->meshes[m].index_size != 1);
}

#define MESHES 6

/* The last mesh has two states. The others must stay exact, even where they merge with it. */
static void random_targets_are_met_exactly(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(60);
    for (uint32_t round = seeds.first; round < seeds.end; round++) {
        test_mesh *all[MESHES];
        dapple_mesh meshes[MESHES];
        for (uint32_t i = 0; i < MESHES; i++) {
            all[i] = i % 3 ? test_mesh_random(MESHES * round + i, VARY_ALL) : foliage_by_value(round + i, 10);
            meshes[i] = all[i]->mesh;
        }
        all[MESHES - 1]->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
        dapple_set *full = bake_meshes(meshes, MESHES, NULL);
        uint64_t seed = round;
        const dapple_target target = random_target(&seed, dapple_set_bytes(full));
        dapple_set *sets[] = {bake_to(meshes, MESHES, target), fit_to(full, target, NULL)};
        for (size_t s = 0; s < COUNT(sets); s++) {
            assert_within_limits(sets[s], &target);
            for (uint32_t i = 0; i + 1 < MESHES; i++)
                assert_exact(all[i], sets[s], i);
            dapple_set_destroy(sets[s]);
        }
        dapple_set_destroy(full);
        for (uint32_t i = 0; i < MESHES; i++)
            test_mesh_destroy(all[i]);
    }
}

static void more_bytes_leave_less_unknown(void **unused) {
    (void)unused;
    test_mesh *of = foliage_by_value(1, 100);
    double before = 1.1;
    for (uint64_t bytes = 100; bytes < 30000; bytes *= 3) {
        dapple_set *set = bake_to(&of->mesh, 1, budget_of(bytes));
        const double unknown = unknown_share(set, 0, of->mesh.weights);
        assert_true(unknown < before);
        assert_true(bytes < 900 || dapple_set_bytes(set) > bytes * 9 / 10);
        assert_int_equal(set->meshes[0].index_size == 0, bytes < 200);
        before = unknown;
        dapple_set_destroy(set);
    }
    test_mesh_destroy(of);
}

/* Low levels of small triangles often turn out equal, so the planner has to try for the size that fits. */
static void budgets_hold_where_lowered_records_are_shared(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(15);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        const uint32_t triangles = 30u << seed % 5;
        test_mesh *of = test_mesh_foliage(seed, 64, triangles, 0.02 * (1 + seed % 3), 5);
        of->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
        dapple_target target = budget_of(0);
        target.merge = false;
        for (uint32_t room = 10; room < 4 * triangles; room += 1 + room / 16) {
            target.max_bytes = 2 * triangles + room;
            dapple_set_destroy(bake_to(&of->mesh, 1, target));
        }
        test_mesh_destroy(of);
    }
}

static void a_budget_beats_a_fixed_level_of_its_size(void **unused) {
    (void)unused;
    for (uint32_t level = 2; level <= 5; level++) {
        test_mesh *fixed = test_mesh_foliage(level, 128, 100, 0.3, level),
                  *chosen = foliage_by_value(level, 100);
        dapple_set *plain = bake_test_mesh(fixed);
        dapple_set *set = bake_to(&chosen->mesh, 1, budget_of(dapple_set_bytes(plain)));
        assert_true(unknown_share(set, 0, chosen->mesh.weights) <
                    unknown_share(plain, 0, fixed->mesh.weights));
        dapple_set_destroy(plain);
        dapple_set_destroy(set);
        test_mesh_destroy(fixed);
        test_mesh_destroy(chosen);
    }
}

static double unknown_weight(const dapple_set *set, const dapple_mesh *meshes) {
    double sum = 0;
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const double share = unknown_share(set, m, meshes[m].weights);
        for (uint32_t t = 0; t < meshes[m].triangle_count; t++)
            sum += share * meshes[m].weights[t];
    }
    return sum;
}

/* Room for the indices alone is room for every triangle that is all in one state. */
static void a_budget_is_no_worse_than_any_fixed_level_within_it(void **unused) {
    (void)unused;
    for (uint32_t round = 0; round < 24; round++) {
        const uint32_t level = round % 4, triangles = round < 12 ? 3 : 300;
        test_mesh *a = test_mesh_foliage(round, 64, triangles, round < 12 ? 1.5 : 0.03, level);
        test_mesh *b = test_mesh_foliage(round + 100, 64, triangles, round < 12 ? 1.5 : 0.03, level);
        const dapple_mesh meshes[] = {a->mesh, b->mesh};
        dapple_set *plain = bake_meshes(meshes, 2, NULL);
        a->surfaces[0].material.level_rule = b->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
        a->surfaces[0].material.level = b->surfaces[0].material.level = 8;
        dapple_set *set = bake_to(meshes, 2, budget_of(dapple_set_bytes(plain)));
        const double fixed = unknown_weight(plain, meshes), chosen = unknown_weight(set, meshes);
        if (!(chosen <= 1.02 * fixed))
            fail_msg("round %u: %g is unknown, but only %g at level %u", (unsigned)round, chosen, fixed,
                     (unsigned)level);
        dapple_set_destroy(plain);
        dapple_set_destroy(set);
        test_mesh_destroy(a);
        test_mesh_destroy(b);
    }
}

static void allowing_byte_indices_costs_nothing(void **unused) {
    (void)unused;
    test_mesh *of = test_mesh_foliage(1, 128, 2000, 0.06, 5);
    of->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    for (uint64_t bytes = 3000; bytes < 40000; bytes += bytes / 2) {
        dapple_target target = budget_of(bytes);
        dapple_set *wide = bake_to(&of->mesh, 1, target);
        target.byte_indices = true;
        dapple_set *narrow = bake_to(&of->mesh, 1, target);
        assert_true(unknown_weight(narrow, &of->mesh) <= 1.02 * unknown_weight(wide, &of->mesh));
        dapple_set_destroy(wide);
        dapple_set_destroy(narrow);
    }
    test_mesh_destroy(of);
}

static void a_record_limit_is_met_by_merging(void **unused) {
    (void)unused;
    test_mesh *of = test_mesh_foliage(1, 128, 2000, 0.04, 5);
    of->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    dapple_target target = dapple_default_target();
    target.limits.max_records = 60;
    dapple_set *merged = bake_to(&of->mesh, 1, target);
    target.merge = false;
    dapple_set *dropped = bake_to(&of->mesh, 1, target);
    assert_in_range(merged->record_count, 30, 60);
    assert_true(unknown_weight(merged, &of->mesh) < 0.8 * unknown_weight(dropped, &of->mesh));
    dapple_set_destroy(merged);
    dapple_set_destroy(dropped);
    test_mesh_destroy(of);
}

static void low_priority_gives_way_first(void **unused) {
    (void)unused;
    test_mesh *a = foliage_by_value(1, 100), *b = foliage_by_value(2, 100);
    for (uint32_t favourite = 0; favourite < 2; favourite++) {
        dapple_mesh meshes[] = {a->mesh, b->mesh};
        dapple_set *full = bake_meshes(meshes, 2, NULL);
        meshes[favourite].priority = 1000;
        const dapple_worth worth[] = {{meshes[0].weights, meshes[0].priority},
                                      {meshes[1].weights, meshes[1].priority}};
        for (int i = 0; i < 4; i++) {
            const dapple_target target = budget_of(i < 2 ? 6000 : 450);
            dapple_set *set = i % 2 ? fit_to(full, target, worth) : bake_to(meshes, 2, target);
            assert_true(unknown_share(set, favourite, NULL) < unknown_share(set, !favourite, NULL));
            assert_true(set->meshes[favourite].index_size && (i < 2 || !set->meshes[!favourite].index_size));
            dapple_set_destroy(set);
        }
        dapple_set_destroy(full);
    }
    test_mesh_destroy(a);
    test_mesh_destroy(b);
}

static void heavy_triangles_get_the_detail(void **unused) {
    (void)unused;
    test_mesh *of = foliage_by_value(3, 60);
    float weights[2][60];
    for (uint32_t t = 0; t < 60; t++) {
        weights[0][t] = t % 2 ? 1 : 100;
        weights[1][t] = t % 2 ? 100 : 1;
    }
    for (int i = 0; i < 2; i++) {
        of->mesh.weights = weights[i];
        dapple_set *set = bake_to(&of->mesh, 1, budget_of(4000));
        assert_true(1.5 * unknown_share(set, 0, weights[i]) < unknown_share(set, 0, weights[!i]));
        dapple_set_destroy(set);
    }
    test_mesh_destroy(of);
}

/* Cards that are almost alike, as when an exporter rounds each copy's UVs differently. */
static void merging_pays_on_similar_cards(void **unused) {
    (void)unused;
    test_mesh *of = foliage_by_value(4, 200);
    uint64_t seed = 1;
    for (int c = 0; c < 1200; c++)
        of->surfaces[0].uvs[c / 2][c % 2] =
            (float)(random_between(&seed, 0, 0.002) + (c % 6 == 2 || c % 6 == 5 ? 0.6 : 0));
    dapple_target target = budget_of(4000);
    dapple_set *merged = bake_to(&of->mesh, 1, target);
    target.merge = false;
    dapple_set *apart = bake_to(&of->mesh, 1, target);
    assert_right(of, merged);
    assert_true(1.2 * unknown_share(merged, 0, of->mesh.weights) < unknown_share(apart, 0, of->mesh.weights));
    dapple_set_destroy(merged);
    dapple_set_destroy(apart);
    test_mesh_destroy(of);
}

static void an_aim_is_met_with_few_bytes_or_explained(void **unused) {
    (void)unused;
    test_mesh *of = foliage_by_value(5, 80);
    dapple_bake_options options = dapple_default_bake_options();
    static const float aims[] = {0.9f, 0.5f, 0.3f, 0.15f};
    for (size_t i = 0; i < COUNT(aims); i++) {
        options.max_unknown = aims[i];
        dapple_set *set = bake_meshes(&of->mesh, 1, &options);
        dapple_set *smaller = bake_to(&of->mesh, 1, budget_of(dapple_set_bytes(set) * 9 / 10));
        assert_right(of, set);
        assert_true(unknown_share(set, 0, of->mesh.weights) <= aims[i] + 1e-6);
        assert_true(unknown_share(smaller, 0, of->mesh.weights) > aims[i]);
        dapple_set_destroy(set);
        dapple_set_destroy(smaller);
    }
    for (int by_budget = 0; by_budget < 2; by_budget++) {
        options.max_unknown = by_budget ? 0.15f : 0.001f;
        options.target.max_bytes = by_budget ? 500 : DAPPLE_NO_BUDGET;
        dapple_set *set = NULL;
        dapple_error error;
        assert_int_equal(dapple_bake(&of->mesh, 1, &options, NULL, &set, NULL, &error), DAPPLE_ERROR_LIMIT);
        assert_non_null(strstr(error.message, by_budget ? "budget" : "level"));
    }
    test_mesh_destroy(of);
}

/* What the error says can be reached, can: merging must not take it away. */
static void the_share_that_an_error_names_is_a_reachable_aim(void **unused) {
    (void)unused;
    for (uint32_t round = 0; round < 8; round++) {
        test_mesh *of = test_mesh_foliage(round, 64, 200, round % 2 ? 0.3 : 0.04, 2 + round / 2);
        of->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
        dapple_bake_options options = dapple_default_bake_options();
        options.max_unknown = 0;
        dapple_set *set = NULL;
        dapple_error error;
        assert_int_equal(dapple_bake(&of->mesh, 1, &options, NULL, &set, NULL, &error), DAPPLE_ERROR_LIMIT);
        const float best = strtof(strchr(error.message, ':') + 1, NULL) / 100;
        for (int step = 0; step < 3; step++) {
            options.max_unknown = best * (1 + 0.02f * (float)step);
            set = bake_meshes(&of->mesh, 1, &options);
            assert_true(unknown_share(set, 0, of->mesh.weights) <= options.max_unknown + 1e-6);
            dapple_set_destroy(set);
        }
        test_mesh_destroy(of);
    }
}

/* The second mesh comes to share the fixed records, which are too many for byte indices. */
static void records_shared_with_fixed_meshes_stay_within_the_budget(void **unused) {
    (void)unused;
    test_mesh *of = test_mesh_foliage(1, 128, 300, 0.15, 4);
    dapple_material open = of->surfaces[0].material;
    open.level_rule = DAPPLE_LEVEL_BY_VALUE;
    dapple_mesh meshes[] = {of->mesh, of->mesh};
    meshes[1].surface.material = &open;
    dapple_target target = dapple_default_target();
    target.byte_indices = true;
    dapple_set *fixed = bake_to(meshes, 1, target);
    for (uint64_t spare = 0; spare < 800; spare += 50) {
        target.max_bytes = dapple_set_bytes(fixed) + spare;
        dapple_set_destroy(bake_to(meshes, 2, target));
    }
    dapple_set_destroy(fixed);
    test_mesh_destroy(of);
}

static void two_states_leave_nothing_unknown(void **unused) {
    (void)unused;
    static const double card_sizes[] = {0.0001, 0.3, 10000};
    for (size_t i = 0; i < COUNT(card_sizes); i++) {
        test_mesh *of = test_mesh_foliage(8, 64, 3000, card_sizes[i], 3);
        of->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
        of->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
        dapple_set *set = bake_test_mesh(of);
        assert_true(unknown_share(set, 0, NULL) == 0);
        dapple_set_destroy(set);
        test_mesh_destroy(of);
    }
}

static void two_states_stop_early_where_no_level_shows_the_texels(void **unused) {
    (void)unused;
    for (int half = 0; half < 2; half++) {
        test_mesh *of = test_mesh_foliage(8, 256, 1, 1, DAPPLE_MAX_LEVEL);
        memcpy(of->surfaces[0].uvs, (const float[]){0, 0, 301, 0, 0, 293}, 6 * sizeof(float));
        of->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
        of->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
        of->surfaces[0].material.sampler.half_uvs = half;
        dapple_set *set = bake_test_mesh(of);
        assert_in_range(set->state_bytes, 0, dapple_record_bytes(6, DAPPLE_FORMAT_2_STATE));
        dapple_set_destroy(set);
        test_mesh_destroy(of);
    }
}

static void fitting_what_already_fits_changes_nothing(void **unused) {
    (void)unused;
    test_mesh *of = test_mesh_foliage(6, 128, 50, 0.3, 4);
    dapple_set *set = bake_test_mesh(of);
    for (int exactly = 0; exactly < 2; exactly++) {
        dapple_set *fitted = fit_to(set, budget_of(exactly ? dapple_set_bytes(set) : DAPPLE_NO_BUDGET), NULL);
        for (uint32_t t = 0; t < 50; t++)
            assert_true(same_known_states(set, t, fitted, t, 4));
        assert_memory_equal(&set->meshes[0].fingerprint, &fitted->meshes[0].fingerprint,
                            sizeof(dapple_fingerprint));
        dapple_set_destroy(fitted);
    }
    dapple_set_destroy(set);
    test_mesh_destroy(of);
}

static void a_lower_level_keeps_what_all_children_agree_on(void **unused) {
    (void)unused;
    for (dapple_format format = DAPPLE_FORMAT_2_STATE; format <= DAPPLE_FORMAT_4_STATE; format++) {
        test_mesh *of = test_mesh_foliage(7, 128, 30, 0.3, 5);
        of->surfaces[0].material.format = format;
        dapple_target target = dapple_default_target();
        target.limits.max_2_state_level = target.limits.max_4_state_level = 3;
        dapple_set *set = bake_test_mesh(of), *fitted = fit_to(set, target, NULL);
        for (uint32_t i = 0; i < 30 * 64; i++) {
            uint32_t counts[4] = {0};
            for (uint32_t child = 0; child < 16; child++) {
                const micro_triangle piece = oracle_part(5, i % 64 + child * 64);
                counts[oracle_state_in(set, 0, i / 64, &piece)]++;
            }
            const micro_triangle where = oracle_part(3, i % 64);
            const dapple_state state = oracle_state_in(fitted, 0, i / 64, &where);
            if (format == DAPPLE_FORMAT_2_STATE)
                assert_true(counts[state] >= 8);
            else
                assert_true(state <= DAPPLE_OPAQUE ? counts[state] == 16 : counts[0] < 16 && counts[1] < 16);
        }
        dapple_set_destroy(set);
        dapple_set_destroy(fitted);
        test_mesh_destroy(of);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_targets_are_met_exactly),
        cmocka_unit_test(more_bytes_leave_less_unknown),
        cmocka_unit_test(budgets_hold_where_lowered_records_are_shared),
        cmocka_unit_test(a_budget_beats_a_fixed_level_of_its_size),
        cmocka_unit_test(a_budget_is_no_worse_than_any_fixed_level_within_it),
        cmocka_unit_test(allowing_byte_indices_costs_nothing),
        cmocka_unit_test(a_record_limit_is_met_by_merging),
        cmocka_unit_test(low_priority_gives_way_first),
        cmocka_unit_test(heavy_triangles_get_the_detail),
        cmocka_unit_test(merging_pays_on_similar_cards),
        cmocka_unit_test(an_aim_is_met_with_few_bytes_or_explained),
        cmocka_unit_test(the_share_that_an_error_names_is_a_reachable_aim),
        cmocka_unit_test(records_shared_with_fixed_meshes_stay_within_the_budget),
        cmocka_unit_test(two_states_leave_nothing_unknown),
        cmocka_unit_test(two_states_stop_early_where_no_level_shows_the_texels),
        cmocka_unit_test(fitting_what_already_fits_changes_nothing),
        cmocka_unit_test(a_lower_level_keeps_what_all_children_agree_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
