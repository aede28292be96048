/* Kinds of input that bakers are known to get wrong. */
#include "core/bake/bakes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const float quad[] = {0, 0, 1, 0, 0, 1, 1, 1, 0, 1, 1, 0};

static dapple_set *bake_checked(const test_mesh *input) {
    dapple_set *set = bake_test_mesh(input);
    assert_right(input, set);
    assert_tight(input, set, 0);
    return set;
}

static void finish(test_mesh *input, dapple_set *set) {
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

static dapple_state state_at_uv(const dapple_set *set, float u, float v) {
    return u + v < 1 ? dapple_lookup(set, 0, 0, u, v) : dapple_lookup(set, 0, 1, 1 - u, 1 - v);
}

static void lone_texels_and_holes(void **unused) {
    (void)unused;
    static uint8_t texels[500][500];
    for (uint64_t seed = 0, round = 0; round < 8; round++) {
        const uint8_t usual = round % 2 ? 255 : 0;
        const uint32_t x = random_below(&seed, 500);
        const uint32_t y = random_below(&seed, 500);
        memset(texels, usual, sizeof texels);
        texels[y][x] = round < 4 ? 255 - usual : round % 2 ? 127 : 128;
        test_mesh *input = test_mesh_plain(texels[0], 500, 500, quad, 2, 3);
        dapple_set *set = bake_checked(input);
        assert_true(state_at_uv(set, ((float)x + 0.5f) / 500, ((float)y + 0.5f) / 500) > DAPPLE_OPAQUE);
        assert_in_range(count_states(set, 0, 0, 3).unknown + count_states(set, 0, 1, 3).unknown, 1, 6);
        finish(input, set);
    }
}

/* The corners lie near the two texels on one side, and the edge between them crosses the saddle. */
static void saddles(void **unused) {
    (void)unused;
    const float uvs[] = {0.25f, 0.25f, 0.75f, 0.75f, 0.74f, 0.75f};
    for (int flipped = 0; flipped < 2; flipped++) {
        const uint8_t on = flipped ? 55 : 200, off = flipped ? 255 : 0;
        test_mesh *input = test_mesh_plain((const uint8_t[]){on, off, off, on}, 2, 2, uvs, 1, 0);
        dapple_set *set = bake_checked(input);
        assert_int_equal(count_states(set, 0, 0, 0).unknown, 1);
        finish(input, set);
    }
}

/* The UVs are exact in every period, and the guard band's growth may differ by a state or two. */
static void negative_uvs_on_odd_sizes(void **unused) {
    (void)unused;
    static const uint32_t sizes[] = {3, 5, 37, 101};
    for (uint32_t i = 0; i < COUNT(sizes); i++) {
        test_mesh *input = test_mesh_foliage(i, sizes[i], 2, 0, 5);
        const float corners[3][2] = {{0.125f, 0.25f}, {1.5f, 0.5f}, {0.375f, 1.75f}};
        for (int c = 0; c < 6; c++)
            for (int axis = 0; axis < 2; axis++)
                input->surfaces[0].uvs[c][axis] = corners[c % 3][axis] - (c < 3 ? 0.0f : 2.0f);
        dapple_set *set = bake_checked(input);
        const state_counts right = count_states(set, 0, 0, 5), left = count_states(set, 0, 1, 5);
        assert_in_range(left.opaque + 2, right.opaque, right.opaque + 4);
        assert_in_range(left.transparent + 2, right.transparent, right.transparent + 4);
        finish(input, set);
    }
}

static void lines_points_and_slivers(void **unused) {
    (void)unused;
    static const float ways[][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}, {-1, 0.3f}, {0.3f, -1}, {0, 0}};
    for (uint32_t i = 0; i < 4 * COUNT(ways); i++) {
        const float *way = ways[i / 4];
        test_mesh *input = test_mesh_foliage(7, 128, 1, 0, 6);
        input->surfaces[0].material.level_rule = i % 2 ? DAPPLE_LEVEL_BY_FOOTPRINT : DAPPLE_LEVEL_BY_VALUE;
        for (int axis = 0; axis < 2; axis++) {
            input->surfaces[0].uvs[0][axis] = 0.4f;
            input->surfaces[0].uvs[1][axis] = 0.4f + way[axis];
            input->surfaces[0].uvs[2][axis] = 0.4f + way[axis] / 2 + (i & 2 && axis ? 0.001f : 0);
        }
        dapple_set *set = bake_checked(input);
        assert_true(unknown_share(set, 0, NULL) < 0.5); /* so the level follows length, not area */
        finish(input, set);
    }
}

static void each_axis_has_its_own_wrap(void **unused) {
    (void)unused;
    const float uvs[] = {1.2f, 1.2f, 1.25f, 1.2f, 1.2f, 1.25f};
    static const bool reads_last[] = {false, true, true, false, true}; /* by dapple_wrap */
    for (int i = 0; i < 25; i++) {
        test_mesh *input = test_mesh_plain((const uint8_t[]){0, 0, 0, 255}, 2, 2, uvs, 1, 2);
        input->surfaces[0].material.sampler =
            (dapple_sampler){.wrap_u = (dapple_wrap)(i % 5), .wrap_v = (dapple_wrap)(i / 5)};
        dapple_set *set = bake_checked(input);
        assert_int_equal(dapple_triangle_record(set->meshes, 0),
                         reads_last[i % 5] && reads_last[i / 5] ? ~DAPPLE_OPAQUE : ~DAPPLE_TRANSPARENT);
        finish(input, set);
    }
}

/* Bilinear alpha would pass the cutoff only near the bright texel's centre. */
static void nearest_contours_lie_on_texel_borders(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_plain((const uint8_t[]){0, 135, 0, 0}, 4, 1, quad, 2, 6);
    input->surfaces[0].material.sampler.filter = DAPPLE_FILTER_NEAREST;
    dapple_set *set = bake_checked(input);
    assert_int_equal(state_at_uv(set, 0.23f, 0.3f), DAPPLE_TRANSPARENT);
    assert_int_equal(state_at_uv(set, 0.27f, 0.3f), DAPPLE_OPAQUE);
    assert_int_equal(state_at_uv(set, 0.48f, 0.3f), DAPPLE_OPAQUE);
    assert_int_equal(state_at_uv(set, 0.52f, 0.3f), DAPPLE_TRANSPARENT);
    finish(input, set);
}

static void alpha_equal_to_the_cutoff_passes(void **unused) {
    (void)unused;
    static const struct {
        float cutoff;
        dapple_state at_0, at_128, at_255;
    } tests[] = {{0, DAPPLE_OPAQUE, DAPPLE_OPAQUE, DAPPLE_OPAQUE},
                 {128.0f / 255, DAPPLE_TRANSPARENT, DAPPLE_OPAQUE, DAPPLE_OPAQUE},
                 {1, DAPPLE_TRANSPARENT, DAPPLE_TRANSPARENT, DAPPLE_OPAQUE},
                 {1.1f, DAPPLE_TRANSPARENT, DAPPLE_TRANSPARENT, DAPPLE_TRANSPARENT}};
    for (size_t i = 0; i < COUNT(tests); i++) {
        test_mesh *input = test_mesh_plain((const uint8_t[]){0, 0, 128, 128, 255, 255}, 6, 1, quad, 2, 5);
        input->surfaces[0].material.transparent_below = input->surfaces[0].material.opaque_from =
            tests[i].cutoff;
        dapple_set *set = bake_checked(input);
        assert_int_equal(state_at_uv(set, 1.0f / 6, 0.1f), tests[i].at_0);
        assert_int_equal(state_at_uv(set, 3.0f / 6, 0.1f), tests[i].at_128);
        assert_int_equal(state_at_uv(set, 5.0f / 6, 0.1f), tests[i].at_255);
        assert_int_equal(set->record_count == 0, tests[i].at_0 == tests[i].at_255);
        finish(input, set);
    }
}

/* A baker that visited each period would not finish. */
static void heavy_tiling(void **unused) {
    (void)unused;
    static const float repeats[] = {100, 1e4f, 1e7f, 1e30f};
    for (uint32_t i = 0; i < 2 * COUNT(repeats); i++) {
        test_mesh *input = test_mesh_foliage(1, 256, 2, 0, 6);
        for (int c = 0; c < 12; c++)
            input->surfaces[0].uvs[c / 2][c % 2] = quad[c] * repeats[i / 2];
        input->surfaces[0].material.level_rule = i % 2 ? DAPPLE_LEVEL_BY_VALUE : DAPPLE_LEVEL_FIXED;
        dapple_set *set = bake_test_mesh(input);
        assert_true(unknown_share(set, 0, NULL) == 1);
        if (i % 2)
            assert_int_equal(set->record_count, 0);
        finish(input, set);
    }
}

static void the_guard_band_grows_far_from_the_origin(void **unused) {
    (void)unused;
    double shares[2];
    for (int distant = 0; distant < 2; distant++) {
        test_mesh *input = test_mesh_foliage(1, 512, 1, 0, 7);
        for (int c = 0; c < 6; c++)
            input->surfaces[0].uvs[c / 2][c % 2] = quad[c] / 4 + (distant ? 1000.0f : 0.0f);
        dapple_set *set = bake_checked(input);
        shares[distant] = unknown_share(set, 0, NULL);
        finish(input, set);
    }
    assert_true(shares[0] < shares[1] && shares[1] < 3 * shares[0]);
}

static void non_finite_input_is_unknown_and_noted(void **unused) {
    (void)unused;
    for (int i = 0; i < 4; i++) {
        test_mesh *input = test_mesh_foliage(2, 64, 4, 0.5, 4);
        float alphas[12];
        for (int c = 0; c < 12; c++)
            alphas[c] = 1;
        input->mesh.surface.vertex_alpha.data = alphas;
        input->surfaces[0].material.level_rule = i & 2 ? DAPPLE_LEVEL_BY_FOOTPRINT : DAPPLE_LEVEL_FIXED;
        dapple_set *whole = bake_test_mesh(input), *set = NULL;
        *(i & 1 ? &alphas[4] : &input->surfaces[0].uvs[4][1]) = NAN;
        *(i & 1 ? &alphas[11] : &input->surfaces[0].uvs[11][0]) = -INFINITY;
        dapple_bake_notes notes;
        assert_ok(dapple_bake(&input->mesh, 1, NULL, NULL, &set, &notes, &error));
        assert_int_equal(notes.broken_triangles, 2);
        assert_int_equal(notes.first_broken_triangle, 1);
        for (uint32_t t = 0; t < 4; t++)
            assert_true(t % 2 ? count_states(set, 0, t, 4).unknown == 256
                              : same_known_states(set, t, whole, t, 4));
        dapple_set_destroy(whole);
        finish(input, set);
    }
}

static void non_finite_texels_are_unknown(void **unused) {
    (void)unused;
    static const float bad[] = {NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < 2 * COUNT(bad); i++) {
        float texels[100];
        for (size_t j = 0; j < COUNT(texels); j++)
            texels[j] = j == 33 ? bad[i / 2] : (float)(i % 2);
        test_mesh *input = test_mesh_foliage(0, 10, 2, 0, 4);
        memcpy(input->surfaces[0].uvs, quad, sizeof quad);
        input->surfaces[0].mips[0] = (dapple_image){texels, 10, 10, DAPPLE_FLOAT32, 0, 0};
        dapple_set *set = bake_test_mesh(input);
        dapple_verdict verdict;
        assert_ok(dapple_verify(set, &input->mesh, 1, NULL, &verdict, NULL, &error));
        assert_int_equal(verdict.total.wrong_triangles, 0);
        assert_true(state_at_uv(set, 0.33f, 0.34f) > DAPPLE_OPAQUE);
        assert_int_equal(state_at_uv(set, 0.8f, 0.8f), i % 2);
        finish(input, set);
    }
}

static void corner_orders_get_their_own_records(void **unused) {
    (void)unused;
    static const int orders[6][3] = {{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {0, 2, 1}, {2, 1, 0}, {1, 0, 2}};
    test_mesh *input = test_mesh_foliage(3, 64, 6, 0, 4);
    for (int c = 0; c < 18; c++)
        memcpy(input->surfaces[0].uvs[c], quad + 2 * (size_t)orders[c / 3][c % 3],
               sizeof input->surfaces[0].uvs[c]);
    dapple_set *set = bake_checked(input);
    assert_int_equal(set->record_count, 6);
    finish(input, set);
}

static void vertex_alpha_cuts_an_opaque_texture(void **unused) {
    (void)unused;
    float alphas[] = {0, 1, 0};
    test_mesh *input = test_mesh_plain((const uint8_t[]){255}, 1, 1, quad, 1, 5);
    input->mesh.surface.vertex_alpha.data = input->surfaces[0].vertex_alpha = alphas;
    for (int rule = DAPPLE_LEVEL_BY_VALUE; rule <= DAPPLE_LEVEL_FIXED; rule++) {
        input->surfaces[0].material.level_rule = (dapple_level_rule)rule;
        dapple_set *set = bake_checked(input);
        assert_int_equal(dapple_lookup(set, 0, 0, 0.1f, 0.1f), DAPPLE_TRANSPARENT);
        assert_int_equal(dapple_lookup(set, 0, 0, 0.9f, 0.05f), DAPPLE_OPAQUE);
        dapple_set_destroy(set);
    }
    test_mesh_destroy(input);
}

enum {
    OTHER_NOTHING,
    OTHER_CUTOFF,
    OTHER_FACTOR,
    OTHER_FILTER,
    OTHER_WRAP_U,
    OTHER_WRAP_V,
    OTHER_BORDER,
    OTHER_FRACTION,
    OTHER_HALF,
    OTHER_TRANSFORM,
    OTHER_OPAQUE_RULE,
    OTHER_FORMAT,
    OTHER_LEVEL,
    OTHER_TEXTURE,
    OTHER_VERTEX_ALPHA,
    OTHER_VARIANT,
    OTHER_INDEX_OFFSET,
    OTHERS
};

static void change_material(dapple_material *material, int other) {
    material->transparent_below = material->opaque_from = other == OTHER_CUTOFF ? 0.9f : 0.5f;
    material->factor = other == OTHER_FACTOR ? 0.6f : 1;
    material->sampler =
        (dapple_sampler){.filter = other == OTHER_FILTER ? DAPPLE_FILTER_NEAREST : DAPPLE_FILTER_LINEAR,
                         .wrap_u = other == OTHER_WRAP_U ? DAPPLE_WRAP_MIRROR : DAPPLE_WRAP_REPEAT,
                         .wrap_v = other == OTHER_WRAP_V ? DAPPLE_WRAP_CLAMP : DAPPLE_WRAP_BORDER,
                         .border_alpha = other == OTHER_BORDER ? 1.0f : 0.0f,
                         .fraction_bits = other == OTHER_FRACTION ? 4 : 0,
                         .half_uvs = other == OTHER_HALF};
    material->uv_transform[1][2] = other == OTHER_TRANSFORM ? 0.1f : 0;
    material->allow_opaque = other != OTHER_OPAQUE_RULE;
    material->format = other == OTHER_FORMAT ? DAPPLE_FORMAT_2_STATE : DAPPLE_FORMAT_4_STATE;
    material->level = other == OTHER_LEVEL ? 4 : 6;
}

static test_mesh *fade_over_noise(const float uvs[6], uint32_t level) {
    static float alphas[] = {1, 1, 0};
    uint8_t texels[64 * 64];
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT(texels); i++)
        texels[i] = (uint8_t)(180 + random_below(&seed, 70));
    test_mesh *input = test_mesh_plain(texels, 64, 64, uvs, 1, level);
    input->mesh.surface.vertex_alpha.data = input->surfaces[0].vertex_alpha = alphas;
    return input;
}

static void vertex_alpha_settles_a_heavily_tiled_texture(void **unused) {
    (void)unused;
    test_mesh *input = fade_over_noise((const float[]){0, 0, 200, 0, 0, 200}, 4);
    dapple_set *set = bake_test_mesh(input);
    assert_int_equal(dapple_lookup(set, 0, 0, 0.4f, 0.1f), DAPPLE_OPAQUE);
    assert_int_equal(dapple_lookup(set, 0, 0, 0.1f, 0.8f), DAPPLE_TRANSPARENT);
    /* Here texels of 180 fail and those of 249 pass. */
    for (int i = 0; i < 7; i++)
        assert_true(dapple_lookup(set, 0, 0, 0.2f, 0.3f + 0.03f * (float)i) >= DAPPLE_UNKNOWN_TRANSPARENT);
    finish(input, set);
}

/* No texel is on one side under all of the vertex alpha, so that the planes of bits settle nothing. */
static void vertex_alpha_over_a_tiled_soft_texture(void **unused) {
    (void)unused;
    static float alphas[] = {1, 1, 0.6f};
    static uint8_t texels[512][512];
    for (int i = 0; i < 512 * 512; i++)
        texels[i / 512][i % 512] = (uint8_t)(128 + abs(i % 512 - 256) / 3);
    test_mesh *input = test_mesh_plain(texels[0], 512, 512, (const float[]){0, 0, 4, 0, 0, 4}, 1, 8);
    input->mesh.surface.vertex_alpha.data = input->surfaces[0].vertex_alpha = alphas;
    dapple_set *set = bake_test_mesh(input);
    assert_true(unknown_share(set, 0, NULL) < 0.1);
    assert_verified(input, set);
    finish(input, set);
}

/* The transform brings far UVs back, and leaves their rounding at some 400,000 texels. */
static void a_vast_guard_band_is_judged_by_its_box(void **unused) {
    (void)unused;
    test_mesh *input =
        fade_over_noise((const float[]){60000, 60000, 60000.004f, 60000, 60000, 60000.004f}, 4);
    dapple_material *material = &input->surfaces[0].material;
    memcpy(material->uv_transform, (const float[]){50, 0, -3e6f, 0, 50, -3e6f},
           sizeof material->uv_transform);
    material->sampler.half_uvs = true;
    dapple_set *set = bake_test_mesh(input);
    assert_true(dapple_lookup(set, 0, 0, 0.2f, 0.4f) >= DAPPLE_UNKNOWN_TRANSPARENT);
    assert_verified(input, set);
    finish(input, set);
}

/* A rail along a fence of 1,000 repeats. Reading each repeat under each micro-triangle would take minutes. */
static void a_long_fence_keeps_its_rails(void **unused) {
    (void)unused;
    static uint8_t texels[256][256];
    memset(texels[64], 255, 64 * sizeof *texels);
    texels[200][100] = 255;
    test_mesh *input = test_mesh_plain(texels[0], 256, 256, (const float[]){0, 0, 1000, 0, 0, 1}, 1, 9);
    dapple_set *set = bake_test_mesh(input);
    assert_int_equal(dapple_lookup(set, 0, 0, 0.1f, 62.0f / 256), DAPPLE_TRANSPARENT);
    assert_int_equal(dapple_lookup(set, 0, 0, 0.1f, 66.0f / 256), DAPPLE_OPAQUE);
    assert_true(dapple_lookup(set, 0, 0, 0.1f, 200.5f / 256) > DAPPLE_OPAQUE);
    assert_int_equal(dapple_lookup(set, 0, 0, 0.1f, 203.0f / 256), DAPPLE_TRANSPARENT);
    finish(input, set);
}

/* Few micro-triangles meet the one hole in 1,000 repeats. The budget would pay for level 12. */
static void a_long_diagonal_sliver_stops_at_level_9(void **unused) {
    (void)unused;
    static uint8_t texels[256][256];
    memset(texels, 255, sizeof texels);
    texels[30][100] = 0;
    const float uvs[] = {0, 0, 800, 613, 0, 0.5f};
    test_mesh *input = test_mesh_plain(texels[0], 256, 256, uvs, 1, DAPPLE_MAX_LEVEL);
    input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    dapple_bake_options options = dapple_default_bake_options();
    options.target.max_bytes = 8 << 20;
    dapple_set *set = bake_meshes(&input->mesh, 1, &options);
    assert_int_equal(oracle_level_in(set, 0, 0), 9);
    assert_true(unknown_share(set, 0, NULL) < 0.1);
    assert_verified(input, set);
    finish(input, set);
}

/* Far from the origin, half UVs make a guard band of 1 to 40 texels. */
static void wide_guard_bands_are_exact_and_nearly_tight(void **unused) {
    (void)unused;
    for (uint32_t i = 0; i < 6; i++) {
        test_mesh *input = test_mesh_foliage(i, 512, 2, 0.25, 5);
        input->surfaces[0].material.sampler.half_uvs = true;
        for (int c = 0; c < 6; c++)
            input->surfaces[0].uvs[c][0] += (float)(2u << i);
        finish(input, bake_checked(input));
    }
}

/* At the first level that is tried, every vertex and every regular sample meets the same texel. */
static void two_states_see_a_pattern_that_is_in_step_with_them(void **unused) {
    (void)unused;
    static uint8_t texels[32][32];
    for (int y = 14; y < 28; y++)
        memset(texels[y] + 14, 255, 14);
    test_mesh *input = test_mesh_plain(texels[0], 32, 32, (const float[]){0, 0, 16, 0, 0, 16}, 1, 9);
    input->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
    input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    dapple_set *set = bake_test_mesh(input);
    for (int repeat = 0; repeat < 7; repeat++) {
        const float inside = ((float)repeat + 21.0f / 32) / 16, outside = ((float)repeat + 5.0f / 32) / 16;
        assert_int_equal(dapple_lookup(set, 0, 0, inside, inside), DAPPLE_OPAQUE);
        assert_int_equal(dapple_lookup(set, 0, 0, outside, inside), DAPPLE_TRANSPARENT);
    }
    finish(input, set);
}

/* All meshes point to the same UVs. Each must come out as it does when baked alone, and unlike the first. */
static void equal_uvs_share_nothing_that_differs(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(4, 32, 2, 0, 6), *another = test_mesh_foliage(5, 32, 1, 0, 6);
    for (int c = 0; c < 12; c++)
        input->surfaces[0].uvs[c / 2][c % 2] = quad[c] * 1.5f;
    static const uint16_t indices[] = {0, 1, 2, 0};
    static const float alphas[] = {1, 0.3f, 1, 1, 1, 1};
    dapple_material materials[OTHERS];
    dapple_mesh meshes[OTHERS];
    for (int i = 0; i < OTHERS; i++) {
        materials[i] = (i == OTHER_TEXTURE ? another : input)->surfaces[0].material;
        change_material(&materials[i], i);
        meshes[i] = (dapple_mesh){.surface = {&materials[i],
                                              input->mesh.surface.uvs,
                                              {.data = i == OTHER_VERTEX_ALPHA ? alphas : NULL}},
                                  .triangle_count = 1,
                                  .vertex_count = 6,
                                  .indices = indices + (i == OTHER_INDEX_OFFSET),
                                  .index_size = 2,
                                  .variants = &meshes[OTHER_CUTOFF].surface,
                                  .variant_count = i == OTHER_VARIANT};
    }
    dapple_set *together = bake_meshes(meshes, OTHERS, NULL);
    assert_int_equal(together->record_count, OTHERS);
    for (int i = 0; i < OTHERS; i++) {
        dapple_set *alone = bake_meshes(&meshes[i], 1, NULL);
        assert_memory_equal(alone->states, together->states + together->records[i].offset,
                            alone->state_bytes);
        dapple_set_destroy(alone);
    }
    test_mesh_destroy(another);
    finish(input, together);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lone_texels_and_holes),
        cmocka_unit_test(saddles),
        cmocka_unit_test(negative_uvs_on_odd_sizes),
        cmocka_unit_test(lines_points_and_slivers),
        cmocka_unit_test(each_axis_has_its_own_wrap),
        cmocka_unit_test(nearest_contours_lie_on_texel_borders),
        cmocka_unit_test(alpha_equal_to_the_cutoff_passes),
        cmocka_unit_test(heavy_tiling),
        cmocka_unit_test(the_guard_band_grows_far_from_the_origin),
        cmocka_unit_test(non_finite_input_is_unknown_and_noted),
        cmocka_unit_test(non_finite_texels_are_unknown),
        cmocka_unit_test(corner_orders_get_their_own_records),
        cmocka_unit_test(vertex_alpha_cuts_an_opaque_texture),
        cmocka_unit_test(vertex_alpha_settles_a_heavily_tiled_texture),
        cmocka_unit_test(vertex_alpha_over_a_tiled_soft_texture),
        cmocka_unit_test(a_vast_guard_band_is_judged_by_its_box),
        cmocka_unit_test(a_long_fence_keeps_its_rails),
        cmocka_unit_test(a_long_diagonal_sliver_stops_at_level_9),
        cmocka_unit_test(wide_guard_bands_are_exact_and_nearly_tight),
        cmocka_unit_test(two_states_see_a_pattern_that_is_in_step_with_them),
        cmocka_unit_test(equal_uvs_share_nothing_that_differs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
