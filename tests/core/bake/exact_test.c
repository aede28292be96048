/* Random bakes are exact and tight, with one kind of input varied at a time and then all together.
 * To repeat a failure: DAPPLE_TEST_SEEDS=N test_bake_exact */
#include "core/bake/bakes.h"

#include <math.h>
#include <string.h>

static void check_random_bakes(void (*check)(const test_mesh *), unsigned vary) {
    const seed_range seeds = seeds_to_try(vary == VARY_ALL ? 600 : 80);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_random(seed, vary);
        check(input);
        test_mesh_destroy(input);
    }
}

static void check_all_kinds(void (*check)(const test_mesh *)) {
    check_random_bakes(check, VARY_NOTHING);
    for (unsigned vary = 1; vary < VARY_ALL; vary *= 2)
        check_random_bakes(check, vary);
    check_random_bakes(check, VARY_ALL);
}

static void check_exact(const test_mesh *input) {
    dapple_set *set = bake_test_mesh(input);
    assert_right(input, set);
    dapple_set_destroy(set);
}

/* Merging gives up known states on purpose. */
static void check_tight(const test_mesh *input) {
    dapple_bake_options options = dapple_default_bake_options();
    options.target.merge = false;
    dapple_set *set = bake_meshes(&input->mesh, 1, &options);
    assert_tight(input, set, 0);
    dapple_set_destroy(set);
}

static void random_bakes_are_exact(void **unused) {
    (void)unused;
    check_all_kinds(check_exact);
}

static void random_bakes_are_tight(void **unused) {
    (void)unused;
    check_all_kinds(check_tight);
}

/* A bake for 8-bit fractions has too narrow a guard band for a GPU with 4, and the reverse too wide a one. */
static void the_oracle_sees_a_wrong_guard_band(void **unused) {
    (void)unused;
    for (int too_narrow = 0; too_narrow < 2; too_narrow++) {
        test_mesh *input = test_mesh_foliage(1, 32, 4, 0.5, 6);
        input->surfaces[0].material.sampler.fraction_bits = too_narrow ? 8 : 4;
        dapple_set *set = bake_test_mesh(input);
        input->surfaces[0].material.sampler.fraction_bits = too_narrow ? 4 : 8;
        uint32_t objections = 0;
        for (uint32_t i = 0; i < 4 << 12; i++) {
            const micro_triangle where = oracle_part(6, i);
            const dapple_state state = oracle_state_in(set, 0, i >> 12, &where);
            objections += too_narrow
                              ? state <= DAPPLE_OPAQUE &&
                                    oracle_check(input, i >> 12, &where, state, LEAST_GUARD) == STATE_FAILS
                              : state > DAPPLE_OPAQUE && oracle_check(input, i >> 12, &where, DAPPLE_OPAQUE,
                                                                      MOST_GUARD) == STATE_HOLDS;
        }
        assert_true(objections > 0);
        dapple_set_destroy(set);
        test_mesh_destroy(input);
    }
}

/* Micro-triangles far smaller than a texel, with every kind of input. */
static void deep_random_bakes(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(24);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_random(seed, VARY_ALL ^ VARY_LEVEL_RULE);
        input->mesh.triangle_count = 1;
        input->surfaces[0].material.level = seed % 8 ? 6 + seed % 2 : 8;
        check_exact(input);
        check_tight(input);
        test_mesh_destroy(input);
    }
}

/* Copies of one triangle, each with a single number nudged, from below a float's step to far above the
 * guard band. Sharing a record among any of them must leave each one exact. */
static void nearly_equal_triangles(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(18);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_foliage(seed, 32, 24, 0.1, 5);
        test_surface *own = input->surfaces;
        float *alphas = own->vertex_alpha = test_mesh_allocate(input, 72 * sizeof(float));
        input->mesh.surface.vertex_alpha.data = alphas;
        own->material.sampler.filter = seed % 2 ? DAPPLE_FILTER_NEAREST : DAPPLE_FILTER_LINEAR;
        own->material.uv_transform[0][0] = own->material.uv_transform[1][1] = seed % 4 < 2 ? 1 : 4;
        for (uint32_t vertex = 0; vertex < 72; vertex++) {
            memmove(own->uvs[vertex], own->uvs[vertex % 3], sizeof *own->uvs);
            alphas[vertex] = seed % 3 == 2 ? 0.7f : 1;
        }
        for (int t = 1; t < 24; t++) {
            const size_t vertex = 3 * (size_t)t + seed / 3 % 3;
            *(seed % 3 == 2 ? &alphas[vertex] : &own->uvs[vertex][seed % 3]) -= ldexpf(1, t - 27);
        }
        check_exact(input);
        check_tight(input);
        test_mesh_destroy(input);
    }
}

/* Strings and hairs: a few texels wide and up to 200 long, along either axis. */
static void thin_triangles(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(40);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_foliage(seed, 128, 40, 0.02, seed % 5);
        test_surface *own = input->surfaces;
        uint64_t state = seed;
        for (uint32_t vertex = 0; vertex < 120; vertex++)
            own->uvs[vertex][vertex / 3 % 2] += (float)random_between(&state, 0, seed % 5 > 2 ? 1.5 : 0.4);
        own->material.transparent_below = seed % 3 ? own->material.transparent_below : 0.2f;
        check_exact(input);
        check_tight(input);
        test_mesh_destroy(input);
    }
}

/* Each of the three edges in turn has no length. */
static void triangles_with_two_corners_alike(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(30);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_foliage(seed, 64, 3, seed % 2 ? 0.9 : 0.2, 1 + seed % 5);
        test_surface *own = input->surfaces;
        for (size_t t = 0; t < 3; t++)
            memcpy(own->uvs[3 * t + t], own->uvs[3 * t + (t + 1) % 3], sizeof *own->uvs);
        check_exact(input);
        check_tight(input);
        test_mesh_destroy(input);
    }
}

/* Guard bands from an eighth of a texel to four texels, around micro-triangles far smaller and far longer. */
static void half_uvs_away_from_the_origin(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(60);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_foliage(seed, 64, 3, seed % 3 ? 0.05 : 0.4, 2 + seed % 4);
        test_surface *own = input->surfaces;
        own->material.sampler.half_uvs = true;
        uint64_t state = seed;
        const float places[2] = {(float)(2u << random_below(&state, 6)),
                                 (float)(1u << random_below(&state, 6))};
        for (uint32_t vertex = 0; vertex < 9; vertex++) {
            own->uvs[vertex][0] += places[0] + (seed % 3 == 1 ? (float)random_between(&state, 0, 0.6) : 0);
            own->uvs[vertex][1] += places[1];
        }
        check_exact(input);
        check_tight(input);
        test_mesh_destroy(input);
    }
}

/* Triangles over tens of periods, and factors above 1. The oracle would be slow, so the verifier judges. */
static void stretched_random_bakes(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(200);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_random(seed, VARY_ALL);
        dapple_material *material = &input->surfaces[0].material;
        for (int i = 0; i < 4; i++)
            material->uv_transform[i / 2][i % 2] *= (float)(1 + (i < 2 ? seed % 37 : seed % 11));
        material->factor *= seed % 3 ? 1 : 1.7f;
        dapple_set *set = bake_test_mesh(input);
        assert_verified(input, set);
        dapple_set_destroy(set);
        test_mesh_destroy(input);
    }
}

/* Long micro-triangles with thresholds of their own, over every wrap mode and type of texel. */
static void stretched_vertex_alpha(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(400);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_random(seed, VARY_IMAGE_LAYOUT | VARY_SAMPLER | VARY_THRESHOLDS);
        test_surface *own = input->surfaces;
        own->vertex_alpha = test_mesh_allocate(input, input->mesh.vertex_count * sizeof(float));
        input->mesh.surface.vertex_alpha.data = own->vertex_alpha;
        uint64_t state = seed;
        for (uint32_t vertex = 0; vertex < input->mesh.vertex_count; vertex++)
            own->vertex_alpha[vertex] = (float)random_between(&state, 0.4, 1.3);
        own->material.uv_transform[0][0] = own->material.uv_transform[1][1] = (float)(1 + seed % 9);
        dapple_set *set = bake_test_mesh(input);
        assert_verified(input, set);
        dapple_set_destroy(set);
        test_mesh_destroy(input);
    }
}

/* Textures with tall pyramids, and levels whose records are split among tasks. */
static void large_and_deep_bakes(void **unused) {
    (void)unused;
    static const struct {
        uint32_t texture_size, triangles, level;
        double card_size;
    } plans[] = {{700, 2, 2, 1.2}, {600, 2, 8, 0.7}, {64, 1, 9, 0.3}, {300, 3000, 1, 0.01}};
    for (uint32_t i = 0; i < COUNT(plans); i++) {
        test_mesh *input = test_mesh_foliage(i, plans[i].texture_size, plans[i].triangles, plans[i].card_size,
                                             plans[i].level);
        dapple_set *set = bake_test_mesh(input);
        assert_right(input, set);
        assert_tight(input, set, 0);
        dapple_set_destroy(set);
        test_mesh_destroy(input);
    }
}

/* Alpha rises with u alone, so each known state can be checked against one line. */
static void the_highest_level(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_plain((const uint8_t[]){0, 255}, 2, 1,
                                       (const float[]){0.25f, 0, 0.75f, 0, 0.25f, 1}, 1, DAPPLE_MAX_LEVEL);
    dapple_set *set = NULL;
    assert_ok(dapple_bake(&input->mesh, 1, NULL, NULL, &set, NULL, &error));
    assert_int_equal(oracle_level_in(set, 0, 0), DAPPLE_MAX_LEVEL);
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        const double u = random_between(&seed, 0, 1), v = random_between(&seed, 0, 1 - u);
        const dapple_state state = dapple_lookup(set, 0, 0, (float)u, (float)v);
        if (fabs(u - 0.5) < 0x1p-8 + 1.2 / 255)
            assert_true(state > DAPPLE_OPAQUE);
        if (fabs(u - 0.5) > 0.02)
            assert_int_equal(state, u > 0.5);
    }
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

/* A GPU in floats: it nudges the hit, rounds the UV, and cuts the fraction short in either direction. */
static double gpu_alpha(const test_mesh *input, uint32_t triangle, float u, float v, uint64_t *seed) {
    const test_surface *own = input->surfaces;
    const uint32_t size = own->mips[0].width, *corners = input->corners[triangle];
    const double steps = 1u << own->material.sampler.fraction_bits;
    int64_t taps[2];
    double fractions[2], alpha = 0;
    for (int axis = 0; axis < 2; axis++) {
        const float uv = own->uvs[corners[0]][axis] * (1 - u - v) + own->uvs[corners[1]][axis] * u +
                         own->uvs[corners[2]][axis] * v;
        const double place = (double)(uv * (float)size) - 0.5;
        const double rounded = (random_below(seed, 2) ? floor(place * steps) : ceil(place * steps)) / steps;
        taps[axis] = (int64_t)floor(rounded) + size;
        fractions[axis] = rounded - floor(rounded);
    }
    double least = 1, most = 0;
    for (int i = 0; i < 4; i++) {
        const double texel = own->texels[0][(taps[1] + i / 2) % size * size + (taps[0] + i % 2) % size];
        alpha +=
            texel * (i % 2 ? fractions[0] : 1 - fractions[0]) * (i / 2 ? fractions[1] : 1 - fractions[1]);
        least = fmin(least, texel);
        most = fmax(most, texel);
    }
    return fmin(fmax(alpha + (random_below(seed, 2) ? 1.2 : -1.2) / 255, least), most);
}

static void a_rough_gpu_agrees(void **unused) {
    (void)unused;
    for (uint64_t seed = 0, round = 0; round < 10; round++) {
        test_mesh *input = test_mesh_foliage((uint32_t)round, 24, 4, 0.25, 8);
        input->surfaces[0].material.sampler.fraction_bits = round % 2 ? 4 : 8;
        for (int i = 0; i < 12 && round >= 6; i++)
            input->surfaces[0].uvs[i][0] += 3000;
        dapple_set *set = bake_test_mesh(input);
        for (uint32_t i = 0; i < 100000; i++) {
            const float u = (float)random_between(&seed, 0, 1), v = (float)random_between(&seed, 0, 1 - u);
            const dapple_state state = dapple_lookup(set, 0, i % 4, u, v);
            if (state <= DAPPLE_OPAQUE)
                assert_int_equal(state, gpu_alpha(input, i % 4, u, v, &seed) >= 0.5);
        }
        dapple_set_destroy(set);
        test_mesh_destroy(input);
    }
}

/* Copies of two triangles, whole textures apart and far enough out that their guard bands differ. Only some
 * wrap modes make them equal. */
static void copies_whole_textures_apart(void **unused) {
    (void)unused;
    enum {
        SIZE = 32,
        TRIANGLES = 12
    };
    const seed_range seeds = seeds_to_try(16);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        uint64_t random = seed;
        uint8_t texels[SIZE][SIZE];
        for (uint32_t y = 0; y < SIZE; y++)
            for (uint32_t x = 0; x < SIZE; x++)
                texels[y][x] = x * x + 2 * y * y < 500 + 10 * (seed % 32) ? 255 : 0;
        const bool half = seed % 2;
        const float far = (half ? 20.0f : 20000.0f) * (seed % 3 ? 1.0f : -1.0f);
        float uvs[TRIANGLES][3][2];
        for (uint32_t t = 0; t < TRIANGLES; t++)
            for (uint32_t a = 0; a < 2; a++) {
                const uint32_t place = seed % 8 < 4 ? t : random_below(&random, TRIANGLES);
                const float start = far + (float)(half ? place : 400 * place);
                for (uint32_t c = 0; c < 3; c++)
                    uvs[t][c][a] = start + (c == a + 1 ? (t % 2 ? 3.25f : -3) : 0);
            }
        test_mesh *input = test_mesh_plain(*texels, SIZE, SIZE, **uvs, TRIANGLES, 7);
        dapple_material *material = &input->surfaces[0].material;
        material->level_rule = DAPPLE_LEVEL_BY_VALUE;
        material->sampler.half_uvs = half;
        material->sampler.wrap_u = seed % 4 < 2 ? DAPPLE_WRAP_REPEAT : DAPPLE_WRAP_MIRROR;
        material->sampler.wrap_v = seed % 5 ? DAPPLE_WRAP_REPEAT : DAPPLE_WRAP_CLAMP;
        dapple_bake_options options = dapple_default_bake_options();
        options.target.merge = false; /* it would hide a band that is too narrow */
        dapple_set *set = bake_meshes(&input->mesh, 1, &options);
        assert_right(input, set);
        /* At a fixed level none is baked as another, so each has its own band. */
        material->level_rule = DAPPLE_LEVEL_FIXED;
        dapple_set *apart = bake_test_mesh(input);
        for (uint32_t t = 0; t < TRIANGLES; t++)
            assert_true(count_states(set, 0, t, 7).unknown >= count_states(apart, 0, t, 7).unknown);
        dapple_set_destroy(apart);
        dapple_set_destroy(set);
        test_mesh_destroy(input);
    }
}

/* Past 2^22 texels nothing is known, whether the UVs or the transform lead there. */
static void a_copy_too_far_out_does_not_spoil_a_nearer_one(void **unused) {
    (void)unused;
    uint8_t texels[64][64];
    for (int y = 0; y < 64; y++)
        for (int x = 0; x < 64; x++)
            texels[y][x] = (x - 32) * (x - 32) + (y - 32) * (y - 32) < 500 ? 255 : 0;
    for (int shifted = 0; shifted < 2; shifted++) {
        const float offset = shifted ? 65000 : 0, a = 65000 - offset, b = 65600 - offset;
        const float uvs[] = {a, 0, a + 2, 0, a, 2, b, 0, b + 2, 0, b, 2};
        test_mesh *input = test_mesh_plain(*texels, 64, 64, uvs, 2, 7);
        input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
        input->surfaces[0].material.uv_transform[0][2] = offset;
        dapple_set *set = bake_test_mesh(input);
        assert_right(input, set);
        assert_true(count_states(set, 0, 0, 7).unknown < count_states(set, 0, 1, 7).unknown);
        dapple_set_destroy(set);
        test_mesh_destroy(input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_bakes_are_exact),
        cmocka_unit_test(random_bakes_are_tight),
        cmocka_unit_test(deep_random_bakes),
        cmocka_unit_test(nearly_equal_triangles),
        cmocka_unit_test(thin_triangles),
        cmocka_unit_test(the_oracle_sees_a_wrong_guard_band),
        cmocka_unit_test(stretched_random_bakes),
        cmocka_unit_test(large_and_deep_bakes),
        cmocka_unit_test(the_highest_level),
        cmocka_unit_test(a_rough_gpu_agrees),
        cmocka_unit_test(half_uvs_away_from_the_origin),
        cmocka_unit_test(stretched_vertex_alpha),
        cmocka_unit_test(triangles_with_two_corners_alike),
        cmocka_unit_test(copies_whole_textures_apart),
        cmocka_unit_test(a_copy_too_far_out_does_not_spoil_a_nearer_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
