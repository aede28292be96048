/* The default, a budget and an aim are three stops on one curve of bytes against unknown area. */
#include "core/bake/bakes.h"

#include <stdlib.h>
#include <string.h>

#define SLACK 1.05
#define NO_AIM (-1.0)

typedef struct point {
    double bytes, unknown; /* infinite if the bake was refused */
    dapple_bake_notes notes;
    dapple_error error;
} point;

static point bake_point(const dapple_mesh *meshes, uint32_t count, double budget, double aim) {
    dapple_bake_options options = dapple_default_bake_options();
    options.target.max_bytes = isfinite(budget) ? (uint64_t)budget : DAPPLE_NO_BUDGET;
    options.max_unknown = (float)aim;
    options.fingerprints = false;
    point found = {.bytes = INFINITY, .unknown = INFINITY};
    dapple_set *set = NULL;
    if (dapple_bake(meshes, count, &options, &(dapple_host){.threads = 1}, &set, &found.notes,
                    &found.error) != DAPPLE_OK) {
        assert_int_equal(found.error.status, DAPPLE_ERROR_LIMIT);
        return found;
    }
    dapple_worth worth[256];
    for (uint32_t m = 0; m < count; m++)
        worth[m] = (dapple_worth){meshes[m].weights, 0};
    dapple_stats stats;
    assert_ok(dapple_set_stats(set, worth, &(dapple_host){.threads = 1}, NULL, &stats, &error));
    found.bytes = (double)dapple_set_bytes(set);
    found.unknown = dapple_unknown_share(&stats);
    assert_true(found.bytes <= budget && (aim < 0 || found.unknown <= aim + 1e-6));
    dapple_set_destroy(set);
    return found;
}

static test_mesh *by_value(test_mesh *input) {
    input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    input->surfaces[0].material.level = DAPPLE_MAX_LEVEL;
    return input;
}

/* Copies of one card, two triangles each, whose UVs are off by up to `noise`. */
static test_mesh *near_equal_cards(uint32_t seed, uint32_t texture_size, uint32_t cards, double noise) {
    static const float quad[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    test_mesh *input = by_value(test_mesh_foliage(seed, texture_size, 2 * cards, 1, 0));
    uint64_t state = seed;
    for (uint32_t c = 0; c < 12 * cards; c++)
        input->surfaces[0].uvs[c / 2][c % 2] =
            0.6f * quad[c / 2 % 6][c % 2] + (float)random_between(&state, 0, noise);
    return input;
}

static test_mesh *some_kind_of_mesh(uint32_t seed) {
    switch (seed % 6) {
    case 0:
        return near_equal_cards(seed, 128, 30, 0.002);
    case 1:
        return near_equal_cards(seed, 64, 20, 0.02);
    case 2:
        return near_equal_cards(seed, 128, 1 + seed / 6 % 4, 0.004);
    case 3:
        return by_value(test_mesh_foliage(seed, 128, 3, 0.8, 0));
    case 4:
        return by_value(test_mesh_foliage(seed, 128, 60, 0.2, 0));
    default:
        return by_value(test_mesh_foliage(seed, 128, 1000, 0.02, 0));
    }
}

#define assert_no_worse(value, bound, seed, at)                                                         \
    do {                                                                                                \
        if (!((value) <= SLACK * (bound)))                                                              \
            fail_msg("seed %u at %g: %s is %g, past %g", (unsigned)(seed), (double)(at), #value, value, \
                     bound);                                                                            \
    } while (0)

static void more_bytes_never_leave_more_unknown(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(6);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = some_kind_of_mesh(seed);
        double least = 1;
        for (uint32_t room = 8 + seed % 16; room < 60000; room += room / 4) {
            const uint32_t budget = 2 * input->mesh.triangle_count + room;
            const point found = bake_point(&input->mesh, 1, budget, NO_AIM);
            assert_no_worse(found.unknown, least, seed, budget);
            least = fmin(found.unknown, least);
        }
        assert_true(least < 0.3);
        test_mesh_destroy(input);
    }
}

static void a_stricter_aim_is_no_smaller_and_its_size_is_a_budget_for_it(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(6);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = some_kind_of_mesh(seed);
        point largest = {0};
        for (int step = 0; largest.bytes < 30000; step++) {
            const double aim = (0.97 - 0.002 * (seed % 64)) * pow(0.87, step);
            const point alone = bake_point(&input->mesh, 1, INFINITY, aim);
            if (!isfinite(alone.bytes))
                break;
            assert_no_worse(largest.bytes, alone.bytes, seed, aim);
            const point budgeted = bake_point(&input->mesh, 1, alone.bytes, NO_AIM);
            assert_no_worse(budgeted.unknown, alone.unknown, seed, aim);
            assert_within(bake_point(&input->mesh, 1, alone.bytes, aim).bytes, alone.bytes, 0);
            largest = alone.bytes > largest.bytes ? alone : largest;
        }
        assert_true(largest.unknown > 0 && largest.unknown < 0.3);
        test_mesh_destroy(input);
    }
}

static void a_budget_of_any_bakes_size_does_as_well(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(6);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = some_kind_of_mesh(seed);
        dapple_material *material = &input->surfaces[0].material;
        for (uint32_t way = 0; way < 10; way++) {
            material->level_rule = way == 0  ? DAPPLE_LEVEL_BY_VALUE
                                   : way < 7 ? DAPPLE_LEVEL_FIXED
                                             : DAPPLE_LEVEL_BY_FOOTPRINT;
            material->level = material->level_rule == DAPPLE_LEVEL_FIXED ? way : DAPPLE_MAX_LEVEL;
            material->texels_per_edge = 1 + 3 * (float)(way % 3);
            const point other = bake_point(&input->mesh, 1, INFINITY, NO_AIM);
            const point budgeted = bake_point(&by_value(input)->mesh, 1, other.bytes, NO_AIM);
            assert_no_worse(budgeted.unknown, other.unknown, seed, way);
        }
        test_mesh_destroy(input);
    }
}

/* The other bake has an aim, or the default, and a fixed level unless that is 0. */
static void assert_budget_does_as_well(uint32_t seed, double aim, uint32_t level) {
    test_mesh *input = some_kind_of_mesh(seed);
    if (level) {
        input->surfaces[0].material.level_rule = DAPPLE_LEVEL_FIXED;
        input->surfaces[0].material.level = level;
    }
    const point other = bake_point(&input->mesh, 1, INFINITY, aim);
    const point budgeted = bake_point(&by_value(input)->mesh, 1, other.bytes, NO_AIM);
    assert_no_worse(budgeted.unknown, other.unknown, seed, aim);
    test_mesh_destroy(input);
}

/* In each, one triangle gains little at one level, and much at the next. */
static void one_poor_level_does_not_hold_a_triangle_back(void **unused) {
    (void)unused;
    assert_budget_does_as_well(340, 0.011748, 0);
    assert_budget_does_as_well(472, 0.017717, 0);
    assert_budget_does_as_well(2721, 0.0557896, 0);
}

/* In each, two of three like triangles should share a record, and the closest pair is the wrong one. */
static void the_first_pairing_is_not_the_only_one(void **unused) {
    (void)unused;
    assert_budget_does_as_well(350, NO_AIM, 0);
    assert_budget_does_as_well(566, 0.0293155, 0);
    assert_budget_does_as_well(614, 0.0301745, 0);
}

static void a_light_record_is_merged_and_keeps_no_others_apart(void **unused) {
    (void)unused;
    assert_budget_does_as_well(5606, 0.0316082, 0);
    assert_budget_does_as_well(6380, 0.0473558, 0);
}

/* Two records each have a step that passes the budget, and the one found second is the one to take. */
static void each_large_step_is_tried(void **unused) {
    (void)unused;
    assert_budget_does_as_well(8868, 0.514462, 0);
}

static void a_budget_of_a_few_bytes_finds_the_records_that_are_equal_at_level_1(void **unused) {
    (void)unused;
    assert_budget_does_as_well(103, NO_AIM, 1);
    assert_budget_does_as_well(290, NO_AIM, 1);
}

/* Two states hide what is unknown, but an aim counts it all the same. */
static void a_budget_too_small_for_an_aim_is_refused_with_two_states(void **unused) {
    (void)unused;
    for (uint32_t seed = 0; seed < 6; seed++) {
        test_mesh *input = some_kind_of_mesh(seed);
        input->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
        const double indices = 2 * input->mesh.triangle_count,
                     bytes = bake_point(&input->mesh, 1, INFINITY, 0.03).bytes;
        assert_within(bake_point(&input->mesh, 1, bytes, 0.03).bytes, bytes, 0);
        const point refused = bake_point(&input->mesh, 1, indices + (bytes - indices) / 4, 0.03);
        assert_true(!isfinite(refused.bytes) && strstr(refused.error.message, "budget"));
        test_mesh_destroy(input);
    }
}

/* The light mesh's indices are better spent on the other's records. */
static void an_aim_that_a_budget_reaches_is_met_within_it(void **unused) {
    (void)unused;
    static float light[1000];
    test_mesh *heavy = by_value(test_mesh_foliage(1, 128, 20, 0.4, 0)),
              *dense = by_value(test_mesh_foliage(2, 128, 1000, 0.02, 0));
    for (size_t t = 0; t < COUNT(light); t++)
        light[t] = 1e-5f;
    dense->mesh.weights = light;
    const dapple_mesh meshes[] = {heavy->mesh, dense->mesh};
    for (uint32_t budget = 1500; budget < 5000; budget += 400) {
        const double reached = bake_point(meshes, 2, budget, NO_AIM).unknown;
        assert_true(isfinite(bake_point(meshes, 2, budget, SLACK * reached).bytes));
    }
    test_mesh_destroy(heavy);
    test_mesh_destroy(dense);
}

/* Nothing is known at first, so these are probed. Now and then no probe meets the contour. */
static void probes_never_give_up_a_card_that_gains(void **unused) {
    (void)unused;
    static uint8_t texels[128 * 128];
    for (uint32_t i = 0; i < sizeof texels; i++)
        texels[i] = (i / 64 + i / 128 / 64) % 2 ? 255 : 0;
    uint64_t seed = 1;
    for (int round = 0; round < 30; round++) {
        const float at = (float)random_between(&seed, 0, 1), uvs[] = {at, at, at + 7.3f, at, at, at + 7.3f};
        test_mesh *input = by_value(test_mesh_plain(texels, 128, 128, uvs, 1, 0));
        assert_true(bake_point(&input->mesh, 1, INFINITY, NO_AIM).unknown < 0.08);
        test_mesh_destroy(input);
    }
}

/* They are nearly equal and could share a record, which no tree shows until level 8. */
static void a_budget_finds_the_copies_of_a_fine_fence(void **unused) {
    (void)unused;
    static uint8_t texels[64 * 64];
    static float uvs[16][6];
    for (uint32_t i = 0; i < sizeof texels; i++)
        texels[i] = (i + i / 64) % 16 < 2 || (i - i / 64) % 16 < 2 ? 255 : 0;
    for (size_t t = 0; t < COUNT(uvs); t++)
        memcpy(uvs[t], (const float[]){0, 0, 16, 0, 0, 12 + (float)t / 16384}, sizeof uvs[t]);
    test_mesh *input = by_value(test_mesh_plain(texels, 64, 64, (const float *)uvs, COUNT(uvs), 0));
    input->surfaces[0].material.level = 9;
    const point plain = bake_point(&input->mesh, 1, INFINITY, NO_AIM);
    assert_true(plain.unknown < 0.7);
    for (uint32_t more = 0; more < 3; more++) {
        const point budgeted = bake_point(&input->mesh, 1, plain.bytes * (1 + 0.2 * more), NO_AIM);
        assert_no_worse(budgeted.unknown, plain.unknown, 0, more);
    }
    test_mesh_destroy(input);
}

/* Most of this weave is too fine for any level, so the default does not classify a hundred near copies of it.
 * It says so beside a larger, solid wall too. */
static void the_default_says_what_the_slow_levels_would_buy(void **unused) {
    (void)unused;
    test_mesh *input = by_value(test_mesh_fence(100, 61));
    static const float wall_weight = 200;
    const dapple_material solid = dapple_mask_material(NULL, 0.5f);
    const dapple_mesh meshes[] = {
        input->mesh,
        {.surface.material = &solid, .triangle_count = 1, .vertex_count = 3, .weights = &wall_weight}};
    for (uint32_t count = 1; count <= COUNT(meshes); count++) {
        const point plain = bake_point(meshes, count, INFINITY, NO_AIM);
        assert_true((double)plain.notes.suggested_budget > 100 * plain.bytes);
        assert_true(plain.notes.suggested_unknown < 0.9 * plain.unknown);
    }
    test_mesh_destroy(input);
}

static void glass_does_not_stop_a_budget_early(void **unused) {
    (void)unused;
    static const float pane_weight = 1000, pane_uvs[6] = {0, 0, 1, 0, 0, 1};
    test_mesh *leaves = by_value(test_mesh_foliage(1, 128, 20, 0.3, 0)),
              *pane = by_value(test_mesh_plain((const uint8_t[]){128}, 1, 1, pane_uvs, 1, 0));
    pane->surfaces[0].material = dapple_blend_material(&pane->surfaces[0].texture);
    pane->mesh.weights = &pane_weight;
    leaves->mesh.weights = NULL;
    const dapple_mesh meshes[] = {leaves->mesh, pane->mesh};
    const double alone = bake_point(meshes, 1, 100000, NO_AIM).unknown,
                 beside = (bake_point(meshes, 2, 100002, NO_AIM).unknown * 1020 - 1000) / 20;
    assert_true(beside < 2 * alone);
    test_mesh_destroy(leaves);
    test_mesh_destroy(pane);
}

static void a_generous_budget_is_not_wasted_unless_an_aim_asks(void **unused) {
    (void)unused;
    test_mesh *input = by_value(test_mesh_foliage(1, 128, 4, 0.8, 0));
    input->mesh.weights = (const float[]){1, 1e-2f, 1e-3f, 1e-4f};
    input->surfaces[0].material.level = 9;
    const point generous = bake_point(&input->mesh, 1, 1 << 30, NO_AIM);
    input->surfaces[0].material.level_rule = DAPPLE_LEVEL_FIXED;
    const point finest = bake_point(&input->mesh, 1, INFINITY, NO_AIM);
    input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    const point stricter = bake_point(&input->mesh, 1, 1 << 30, (generous.unknown + finest.unknown) / 2);
    assert_true(isfinite(stricter.bytes) && generous.bytes < 0.7 * finest.bytes &&
                generous.unknown < 1.01 * finest.unknown);
    assert_true((stricter.bytes - generous.bytes) / (generous.unknown - stricter.unknown) / 100 > 64 << 20);
    test_mesh_destroy(input);
}

/* The soft edges of a blend stay unknown. Samples show that, and only they say "about". */
static void an_aim_out_of_reach_is_refused_on_samples(void **unused) {
    (void)unused;
    test_mesh *input = by_value(test_mesh_foliage(3, 256, 100, 0.3, 0));
    input->surfaces[0].material = dapple_blend_material(&input->surfaces[0].texture);
    const double plain = bake_point(&input->mesh, 1, INFINITY, NO_AIM).unknown;
    const point refused = bake_point(&input->mesh, 1, INFINITY, plain / 4);
    const char *about = strstr(refused.error.message, "about ");
    assert_true(!isfinite(refused.bytes) && about && strstr(about, "translucent"));
    const double named = strtod(about + strlen("about "), NULL) / 100;
    assert_true(named > plain / 4 && named < 1.1 * plain);
    assert_true(isfinite(bake_point(&input->mesh, 1, INFINITY, named).bytes));
    input->surfaces[0].material = dapple_mask_material(&input->surfaces[0].texture, 0.5f);
    assert_non_null(strstr(bake_point(&input->mesh, 1, 1 << 20, 0.005).error.message, "budget"));
    test_mesh_destroy(input);
}

enum {
    CARDS = 100
};

static void specks_add_nothing_to_the_default(void **unused) {
    (void)unused;
    static const float speck_weights[2] = {1e-7f, 1e-7f};
    test_mesh *inputs[1 + CARDS] = {by_value(test_mesh_foliage(1, 256, 100, 0.5, 0))};
    dapple_mesh meshes[1 + CARDS] = {inputs[0]->mesh};
    for (uint32_t i = 1; i <= CARDS; i++) {
        inputs[i] = near_equal_cards(i, 16, 1, 0);
        meshes[i] = inputs[i]->mesh;
        meshes[i].weights = speck_weights;
    }
    const double alone = bake_point(meshes, 1, INFINITY, NO_AIM).bytes;
    assert_within(bake_point(meshes, 1 + CARDS, INFINITY, NO_AIM).bytes, alone, 0.02 * alone);
    for (uint32_t i = 0; i <= CARDS; i++)
        test_mesh_destroy(inputs[i]);
}

static void the_default_keeps_in_proportion_to_the_texels_and_says_what_a_budget_buys(void **unused) {
    (void)unused;
    for (uint32_t size = 16; size <= 64; size *= 4) {
        test_mesh *inputs[CARDS];
        dapple_mesh meshes[CARDS];
        for (uint32_t i = 0; i < CARDS; i++) {
            inputs[i] = near_equal_cards(i, size, 1, 0);
            meshes[i] = inputs[i]->mesh;
        }
        const double limit = fmax(4 * 0.6 * 0.6 * size * size * CARDS, 256 << 10);
        const point plain = bake_point(meshes, CARDS, INFINITY, NO_AIM);
        assert_true(plain.bytes <= limit && plain.bytes > 0.9 * limit &&
                    (double)plain.notes.suggested_budget > limit);
        const point more = bake_point(meshes, CARDS, (double)plain.notes.suggested_budget, NO_AIM);
        assert_within(plain.notes.suggested_unknown, more.unknown, 0.2 * more.unknown);
        assert_true(more.unknown < 0.75 * plain.unknown && !more.notes.suggested_budget);
        for (uint32_t i = 0; i < CARDS; i++)
            test_mesh_destroy(inputs[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_bytes_never_leave_more_unknown),
        cmocka_unit_test(a_stricter_aim_is_no_smaller_and_its_size_is_a_budget_for_it),
        cmocka_unit_test(a_budget_of_any_bakes_size_does_as_well),
        cmocka_unit_test(one_poor_level_does_not_hold_a_triangle_back),
        cmocka_unit_test(the_first_pairing_is_not_the_only_one),
        cmocka_unit_test(a_light_record_is_merged_and_keeps_no_others_apart),
        cmocka_unit_test(each_large_step_is_tried),
        cmocka_unit_test(a_budget_of_a_few_bytes_finds_the_records_that_are_equal_at_level_1),
        cmocka_unit_test(a_budget_too_small_for_an_aim_is_refused_with_two_states),
        cmocka_unit_test(an_aim_that_a_budget_reaches_is_met_within_it),
        cmocka_unit_test(probes_never_give_up_a_card_that_gains),
        cmocka_unit_test(a_budget_finds_the_copies_of_a_fine_fence),
        cmocka_unit_test(the_default_says_what_the_slow_levels_would_buy),
        cmocka_unit_test(glass_does_not_stop_a_budget_early),
        cmocka_unit_test(a_generous_budget_is_not_wasted_unless_an_aim_asks),
        cmocka_unit_test(an_aim_out_of_reach_is_refused_on_samples),
        cmocka_unit_test(specks_add_nothing_to_the_default),
        cmocka_unit_test(the_default_keeps_in_proportion_to_the_texels_and_says_what_a_budget_buys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
