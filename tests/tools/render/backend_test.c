/* What every back end must do. It is compiled once for each BACKEND. */
#include "support/failing_allocator.h"
#include "support/files.h"
#include "tools/render/test_scene.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SCENE_VARIETY (VARY_ALL & ~(unsigned)VARY_LEVEL_RULE)

static const dp_backend backend = BACKEND;
static dp_renderer *renderer;
static dp_renderer *reference; /* the CPU, if this build has it and it is not the one under test */

static dp_draw_options small_picture(void) {
    dp_draw_options options = dp_default_draw_options();
    options.width = 96;
    options.height = 64;
    options.samples = options.occlusion_rays = 1;
    return options;
}

static void assert_same(dp_picture *a, dp_picture *b, const char *what) {
    const uint64_t differing = dp_picture_difference(a, b, NULL);
    if (differing)
        fail_msg("%s: %u pixels differ", what, (unsigned)differing);
    dp_picture_free(a);
    dp_picture_free(b);
}

/* ---- The opacity rules ---- */

/* A board has a column for each sort of candidate, a row that passes its alpha test and one that fails. */
enum {
    FIRST_SPECIAL = 4, /* before it come the four states in records, and from it on in special indices */
    NO_MICROMAP = 8,
    OPAQUE_GEOMETRY,
    COLUMNS
};

static void set_up_board(test_scene *board) {
    static const uint8_t states[4] = {0x00, 0x55, 0xaa, 0xff};
    static const dapple_record records[4] = {{0, 1, 2}, {1, 1, 2}, {2, 1, 2}, {3, 1, 2}};
    static const uint8_t indices[8] = {0, 1, 2, 3, 255, 254, 253, 252};
    dapple_mesh_map maps[2 * COLUMNS] = {{0}};
    for (uint32_t i = 0; i < 2 * COLUMNS; i++) {
        const uint32_t column = i % COLUMNS, row = i / COLUMNS;
        test_scene_add_card(board, (float)column, (float)row, row ? 0 : 255);
        if (column < NO_MICROMAP)
            maps[i] = (dapple_mesh_map){.indices = &indices[column], .index_size = 1, .triangle_count = 1};
    }
    test_scene_place(board, 0, 2 * COLUMNS, 0);
    /* Opaque geometry has no alpha test of its own, so a shader that is asked accepts it. */
    board->drawables[OPAQUE_GEOMETRY].alpha.material =
        board->drawables[COLUMNS + OPAQUE_GEOMETRY].alpha.material = NULL;
    test_scene_finish(board);
    const dapple_set arrays = {.states = states,
                               .state_bytes = 4,
                               .records = records,
                               .record_count = 4,
                               .meshes = maps,
                               .mesh_count = 2 * COLUMNS};
    assert_ok(dapple_set_create(&arrays, NULL, &board->set, &error));
}

static void check_board(dp_accel *accel, bool micromaps, dapple_candidate candidate, dp_render_view view) {
    dapple_scene_camera camera;
    dp_draw_options options = from_above(COLUMNS, 2, 1, &camera);
    options.view = view;
    options.ray_flags[DP_RAY_CAMERA] = options.ray_flags[DP_RAY_SHADOW] = candidate.ray_flags;
    dp_picture picture;
    assert_ok(dp_accel_draw(accel, &options, &picture, &error));
    for (size_t i = 0; i < (size_t)2 * COLUMNS; i++) {
        const size_t column = i % COLUMNS;
        candidate.has_micromap = micromaps && column < NO_MICROMAP;
        candidate.state = (dapple_state)(column % FIRST_SPECIAL);
        candidate.geometry_opaque = column == OPAQUE_GEOMETRY;
        dapple_hit_action action;
        assert_ok(dapple_resolve_hit(&candidate, &action, &error));
        const bool tested = action == DAPPLE_HIT_ASK && !candidate.geometry_opaque;
        const bool hit = tested ? i < COLUMNS : action != DAPPLE_HIT_IGNORE;
        /* Sunlit ground is bright, unlike its shadows and the red cards. */
        const bool seen = picture.rgb[3 * i + 1] < 190;
        if (seen != hit || (picture.pixel_tests[i] > 0) != tested)
            fail_msg(
                "micromaps %d, ray flags %#x, instance flags %#x, view %d, card %zu: hit %d, %u alpha tests",
                micromaps, candidate.ray_flags, candidate.instance_flags, view, i, seen,
                picture.pixel_tests[i]);
    }
    dp_picture_free(&picture);
}

/* With micromaps off a Vulkan driver gets the flags as they are, so that checks our rules against its own. */
static void follows_the_rules_under_every_legal_combination(void **state) {
    (void)state;
    const uint32_t forces[] = {0, DAPPLE_INSTANCE_FORCE_OPAQUE, DAPPLE_INSTANCE_FORCE_NO_OPAQUE};
    const uint32_t rays[] = {0, DAPPLE_RAY_OPAQUE, DAPPLE_RAY_NO_OPAQUE, DAPPLE_RAY_CULL_OPAQUE,
                             DAPPLE_RAY_CULL_NO_OPAQUE};
    test_scene board = {.model = NULL};
    set_up_board(&board);
    for (uint32_t i = 0; i < 8 * COUNT(forces); i++) {
        const bool micromaps = i & 1;
        const dp_accel_options options = {.instance_flags = forces[i / 8] |
                                                            (i & 2 ? DAPPLE_INSTANCE_FORCE_2_STATE : 0u) |
                                                            (i & 4 ? DAPPLE_INSTANCE_DISABLE_MICROMAPS : 0u),
                                          .shader_lookup = true};
        dp_accel *accel;
        assert_ok(
            dp_accel_create(renderer, board.model, micromaps ? board.set : NULL, &options, &accel, &error));
        for (uint32_t j = 0; j < 4 * COUNT(rays); j++) {
            const dapple_candidate flags = {.allow_disable = true,
                                            .instance_flags = options.instance_flags,
                                            .ray_flags =
                                                rays[j / 4] | (j & 1 ? DAPPLE_RAY_FORCE_2_STATE : 0u)};
            check_board(accel, micromaps, flags, j & 2 ? DP_VIEW_SHADOWS : DP_VIEW_SHADED);
        }
        dp_accel_destroy(accel);
    }
    test_scene_destroy(&board);
}

static void gives_ties_to_the_first_triangle_that_passes(void **state) {
    (void)state;
    for (uint32_t first_visible = 0; first_visible < 6; first_visible++) {
        test_scene pile = {.model = NULL};
        for (uint32_t i = 0; i < 8; i++) {
            test_scene_add_card(&pile, 0, 0, i < first_visible ? 0 : 255);
            pile.materials[i].base_color[1] = i == first_visible ? 0 : 1;
        }
        pile.drawables[7].alpha.material = NULL;
        test_scene_place(&pile, 0, 4, 0);
        test_scene_place(&pile, 4, 4, 0);
        test_scene_finish(&pile);
        dapple_scene_camera camera;
        const dp_draw_options options = from_above(1, 1, 1, &camera);
        dp_picture picture = draw_once(renderer, pile.model, NULL, 0, &options);
        assert_int_equal(picture.rgb[1], 0);
        dp_picture_free(&picture);
        test_scene_destroy(&pile);
    }
}

/* ---- Off and on ---- */

static void micromaps_and_two_passes_change_nothing(void **state) {
    (void)state;
    const seed_range seeds = seeds_to_try(12);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_scene sample = {.model = NULL};
        test_scene_randomize(&sample, seed, SCENE_VARIETY);
        dp_draw_options options = small_picture();
        dp_picture off = draw_once(renderer, sample.model, NULL, 0, &options);
        options.two_pass = seed % 2;
        dp_picture on = draw_once(renderer, sample.model, sample.set, 0, &options);
        assert_true(on.alpha_tests < off.alpha_tests);
        assert_same(&off, &on, text_of("seed %u", seed));
        test_scene_destroy(&sample);
    }
}

static void compare_file(const char *path) {
    dapple_scene *scene;
    const dapple_geometry *geometry;
    dapple_set *set;
    dp_model *model;
    assert_ok(dapple_scene_load(path, NULL, NULL, &scene, &error));
    assert_ok(dapple_scene_bake(scene, NULL, NULL, &set, &error));
    assert_ok(dapple_scene_geometry(scene, NULL, &geometry, &error));
    assert_ok(dp_model_create(scene, geometry, NULL, &model, &error));
    dp_draw_options options = small_picture();
    options.width = options.height = 160;
    dp_picture off = draw_once(renderer, model, NULL, 0, &options),
               on = draw_once(renderer, model, set, 0, &options);
    assert_true(off.candidates > 0);
    assert_same(&off, &on, path);
    dp_model_destroy(model);
    dapple_set_destroy(set);
    dapple_scene_destroy(scene);
}

static void micromaps_change_no_model_or_case(void **state) {
    (void)state;
    const char *pattern = test_data_path("{cases,corpus/models/*}/*.{glb,gltf}");
    if (!pattern)
        skip();
    glob_t files;
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        compare_file(files.gl_pathv[i]);
    globfree(&files);
}

static void a_wrong_state_shows(void **state) {
    (void)state;
    test_scene sample = {.model = NULL};
    test_scene_randomize(&sample, 1, 0);
    /* Swaps transparent and opaque. */
    for (size_t i = 0; i < sample.set->state_bytes; i += 16)
        ((uint8_t *)sample.set->states)[i] ^= 0x55;
    const dp_draw_options options = small_picture();
    dp_picture off = draw_once(renderer, sample.model, NULL, 0, &options);
    dp_picture on = draw_once(renderer, sample.model, sample.set, 0, &options);
    assert_true(dp_picture_difference(&off, &on, NULL) > 0);
    dp_picture_free(&off);
    dp_picture_free(&on);

    dp_accel *accel;
    dp_filter_check check;
    assert_ok(dp_accel_create(renderer, sample.model, sample.set, &(dp_accel_options){.shader_lookup = true},
                              &accel, &error));
    const dapple_status status = dp_accel_check_filter(accel, 100000, &check, NULL);
    if (backend == DP_BACKEND_CPU) {
        assert_int_equal(status, DAPPLE_ERROR_ARGUMENT);
    } else {
        assert_int_equal(status, DAPPLE_OK);
        assert_true(check.wrong > 0);
        assert_int_equal(dapple_lookup(sample.set, check.mesh, check.triangle, check.u, check.v),
                         check.state);
        assert_int_equal(check.alpha >= 0.5f, check.state == DAPPLE_TRANSPARENT);
    }
    dp_accel_destroy(accel);
    test_scene_destroy(&sample);
}

/* ---- Trouble ---- */

static void leaves_out_what_is_not_finite(void **state) {
    (void)state;
    dp_picture pictures[2];
    for (uint32_t broken = 0; broken < 2; broken++) {
        test_scene cards = {.model = NULL};
        for (uint32_t i = 0; i < 3; i++)
            test_scene_add_card(&cards, (float)i, 0, 255);
        ((float *)cards.drawables[1].positions)[4] = NAN;
        ((float *)cards.drawables[2].positions)[0] = INFINITY;
        test_scene_place(&cards, 0, 1, 0);
        if (broken) {
            test_scene_place(&cards, 1, 2, 0);
            test_scene_place(&cards, 0, 1, NAN);
        }
        test_scene_finish(&cards);
        const dp_draw_options options = small_picture();
        pictures[broken] = draw_once(renderer, cards.model, NULL, 0, &options);
        test_scene_destroy(&cards);
    }
    assert_true(pictures[0].alpha_tests > 0);
    assert_same(&pictures[0], &pictures[1], "with broken cards");
}

static dapple_status draw_from_scratch(const void *context, const dapple_host *host) {
    const test_scene *sample = context;
    dp_renderer *own = NULL;
    dp_model *model = NULL;
    dp_accel *accel = NULL;
    dp_picture picture = {0};
    const dp_draw_options options = {.width = 4, .height = 4, .samples = 1, .sun = {0, 1, 0}};
    dapple_status status = dp_model_create(&sample->scene, &sample->geometry, host, &model, NULL);
    if (status == DAPPLE_OK)
        status = dp_renderer_create(backend, host, &own, NULL);
    if (status == DAPPLE_OK)
        status = dp_accel_create(own, model, sample->set, NULL, &accel, NULL);
    if (status == DAPPLE_OK)
        status = dp_accel_draw(accel, &options, &picture, NULL);
    dp_picture_free(&picture);
    dp_accel_destroy(accel);
    dp_renderer_destroy(own);
    dp_model_destroy(model);
    return status;
}

static void survives_running_out_of_memory(void **state) {
    (void)state;
    test_scene sample = {.model = NULL};
    test_scene_randomize(&sample, 1, 0);
    assert_survives_failed_allocations(draw_from_scratch, &sample);
    test_scene_destroy(&sample);
}

/* ---- The lookup ---- */

/* The pixel's place in a card that test_scene_add_card() put at (0.3, 0.3). */
static float barycentric(uint32_t pixel, float pixels_per_unit) {
    return (float)pixel / pixels_per_unit / 0.9f;
}

static dapple_state state_shown(const uint8_t *rgb) {
    if (rgb[2] > 190)
        return DAPPLE_TRANSPARENT;
    return rgb[0] < rgb[1] ? DAPPLE_OPAQUE
           : rgb[1] < 170  ? DAPPLE_UNKNOWN_TRANSPARENT
                           : DAPPLE_UNKNOWN_OPAQUE;
}

static void check_record(test_scene *card, const uint8_t *states, dapple_record record) {
    const dapple_mesh_map map = {.indices = &(uint8_t){0}, .index_size = 1, .triangle_count = 1};
    const dapple_set arrays = {.states = states,
                               .state_bytes =
                                   record.offset + dapple_record_bytes(record.level, record.format),
                               .records = &record,
                               .record_count = 1,
                               .meshes = &map,
                               .mesh_count = 1};
    dapple_set *set;
    assert_ok(dapple_set_create(&arrays, NULL, &set, &error));
    const float scale = 47.37f;
    dapple_scene_camera camera;
    dp_draw_options options = from_above(42, 42, scale, &camera);
    options.view = DP_VIEW_STATES;
    dp_picture picture = draw_once(renderer, card->model, set, 0, &options);
    uint32_t wrong = 0;
    for (uint32_t y = 1; y < 42; y++)
        for (uint32_t x = 1; x + y < 42; x++)
            wrong += state_shown(picture.rgb + 3 * (size_t)(y * 42 + x)) !=
                     dapple_lookup(set, 0, 0, barycentric(x, scale), barycentric(y, scale));
    /* Of 820 pixels, a row may round into the next micro-triangles. */
    if (wrong > (record.level > 8 ? 41u : 0u))
        fail_msg("level %u, format %u: %u states differ", record.level, record.format, wrong);
    dp_picture_free(&picture);
    dapple_set_destroy(set);
}

static void finds_the_states_that_the_library_does(void **state) {
    (void)state;
    const size_t size = dapple_record_bytes(DAPPLE_MAX_LEVEL, 2) + 4;
    uint8_t *states = keep_until_exit(malloc(size));
    uint64_t seed = 1;
    for (size_t i = 0; i < size; i++)
        states[i] = (uint8_t)random_bits(&seed);
    test_scene card = {.model = NULL};
    test_scene_add_card(&card, 0.3f, 0.3f, 255);
    test_scene_place(&card, 0, 1, 0);
    test_scene_finish(&card);
    for (uint16_t level = 0; level <= DAPPLE_MAX_LEVEL; level++)
        for (uint16_t format = 1; format <= 2; format++)
            check_record(&card, states, (dapple_record){(level + format) % 4u, level, format});
    test_scene_destroy(&card);
}

/* ---- Vulkan alone ---- */

static void the_sampler_agrees_with_known_states(void **state) {
    (void)state;
    const seed_range seeds = seeds_to_try(12);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_scene sample = {.model = NULL};
        test_scene_randomize(&sample, seed, SCENE_VARIETY);
        dp_accel *accel;
        dp_filter_check check;
        const uint64_t points = dp_renderer_on_gpu(renderer) ? 10000000 : 100000;
        assert_ok(dp_accel_create(renderer, sample.model, sample.set,
                                  &(dp_accel_options){.shader_lookup = true}, &accel, &error));
        assert_ok(dp_accel_check_filter(accel, points, &check, &error));
        assert_true(check.known >= points);
        if (check.wrong)
            fail_msg("seed %u, %s: triangle %u at (%.9g, %.9g) has state %d and alpha %.9g, %g too far", seed,
                     sample.test_meshes[check.mesh]->name, check.triangle, check.u, check.v, check.state,
                     check.alpha, check.worst);
        dp_accel_destroy(accel);
        test_scene_destroy(&sample);
    }
}

/* Samplers differ in their last bits, which moves a few pixels across an edge. */
static void draws_what_the_cpu_does(void **state) {
    (void)state;
    if (!reference)
        skip();
    const uint32_t flags[] = {0, DAPPLE_RAY_OPAQUE, DAPPLE_RAY_NO_OPAQUE, DAPPLE_RAY_CULL_OPAQUE,
                              DAPPLE_RAY_CULL_NO_OPAQUE};
    for (uint32_t i = 0; i < 2 * COUNT(flags); i++) {
        test_scene sample = {.model = NULL};
        test_scene_randomize(&sample, i, VARY_SAMPLER | VARY_VERTEX_ALPHA | VARY_IMAGE_LAYOUT | VARY_MIPS);
        dp_draw_options options = small_picture();
        for (size_t kind = 0; kind < DP_RAY_KIND_COUNT; kind++)
            options.ray_flags[kind] = flags[i / 2] | (i % 2 ? DAPPLE_RAY_FORCE_2_STATE : 0u);
        dp_picture ours = draw_once(renderer, sample.model, sample.set, 0, &options);
        dp_picture theirs = draw_once(reference, sample.model, sample.set, 0, &options);
        const size_t bytes = (size_t)3 * options.width * options.height;
        size_t differing = 0;
        for (size_t j = 0; j < bytes; j++)
            differing += abs(ours.rgb[j] - theirs.rgb[j]) > 1;
        if (differing > bytes / 100)
            fail_msg("ray flags %#x: %zu of %zu bytes differ", options.ray_flags[0], differing, bytes);
        dp_picture_free(&ours);
        dp_picture_free(&theirs);
        test_scene_destroy(&sample);
    }
}

int main(void) {
    dapple_error error;
    const dapple_status status = dp_renderer_create(backend, NULL, &renderer, &error);
    if (status != DAPPLE_OK) {
        puts(error.message);
        return status == DAPPLE_ERROR_UNSUPPORTED ? TEST_SKIPPED : 1;
    }
    const struct CMUnitTest everywhere[] = {cmocka_unit_test(follows_the_rules_under_every_legal_combination),
                                            cmocka_unit_test(gives_ties_to_the_first_triangle_that_passes),
                                            cmocka_unit_test(finds_the_states_that_the_library_does),
                                            cmocka_unit_test(micromaps_and_two_passes_change_nothing),
                                            cmocka_unit_test(a_wrong_state_shows),
                                            cmocka_unit_test(leaves_out_what_is_not_finite),
                                            cmocka_unit_test(survives_running_out_of_memory),
                                            cmocka_unit_test(micromaps_change_no_model_or_case)};
    const struct CMUnitTest on_vulkan[] = {cmocka_unit_test(the_sampler_agrees_with_known_states),
                                           cmocka_unit_test(draws_what_the_cpu_does)};
    int failed = cmocka_run_group_tests(everywhere, NULL, NULL);
    if (backend != DP_BACKEND_CPU) {
        dp_renderer_create(DP_BACKEND_CPU, NULL, &reference, NULL);
        failed += cmocka_run_group_tests(on_vulkan, NULL, NULL);
    }
    dp_renderer_destroy(reference);
    dp_renderer_destroy(renderer);
    return failed;
}
