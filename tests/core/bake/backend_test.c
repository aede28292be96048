/* A back end written against the public header alone. It answers each job from a bake of that one triangle.
 */
#include "core/bake/bakes.h"

#include <dapple/bake_backend.h>

#include <string.h>

typedef enum misstep {
    NO_FAULT,
    OPENS_NOTHING,
    STORES_NOTHING,
    BAD_STATE,
    FAILS
} misstep;

typedef struct test_backend {
    const dapple_mesh *meshes; /* with the pixels that the driver is not given */
    uint32_t open_mesh, closes;
    uint64_t leaves; /* in all jobs */
    misstep fault;
} test_backend;

static dapple_status open_one(void *user, dapple_baker *baker, const uint32_t *meshes, uint32_t count,
                              uint32_t *opened, dapple_error *error) {
    (void)baker, (void)count, (void)error;
    test_backend *self = user;
    self->open_mesh = meshes[0];
    *opened = self->fault != OPENS_NOTHING;
    return DAPPLE_OK;
}

static dapple_status classify(void *user, dapple_baker *baker, const dapple_job *jobs, uint32_t count,
                              dapple_error *error) {
    test_backend *self = user;
    dapple_status status = self->fault == FAILS ? DAPPLE_ERROR_DEVICE : DAPPLE_OK;
    assert_in_range(count, 1, 7);
    for (const dapple_job *job = jobs; job < jobs + count && self->fault != STORES_NOTHING && !status;
         job++) {
        float uvs[3][2], alphas[3];
        assert_int_equal(job->mesh, self->open_mesh);
        assert_int_equal(job->mode, DAPPLE_JOB_4_STATE);
        self->leaves += (uint64_t)1 << 2 * job->level;
        dapple_baker_corners(baker, job, 0, uvs, alphas);
        dapple_material material = *self->meshes[job->mesh].surface.material;
        material.level_rule = DAPPLE_LEVEL_FIXED;
        material.level = job->level;
        const dapple_mesh one = {
            .surface = {.material = &material, .uvs = {.data = uvs}}, .triangle_count = 1, .vertex_count = 3};
        dapple_set *set = bake_meshes(&one, 1, NULL);
        dapple_job_result result = {.states = set->states};
        if (!set->record_count || self->fault == BAD_STATE)
            result =
                (dapple_job_result){.state = self->fault == BAD_STATE ? 4 : dapple_lookup(set, 0, 0, 0, 0)};
        status = dapple_baker_store(baker, job, &result, 1, error);
        dapple_set_destroy(set);
    }
    return status;
}

static void count_close(void *user) {
    ((test_backend *)user)->closes++;
}

static dapple_status bake_without_pixels(const dapple_mesh meshes[2], dapple_bake_options options,
                                         misstep fault, dapple_set **set, dapple_error *error) {
    test_backend state = {.meshes = meshes, .fault = fault};
    const dapple_backend backend = {open_one, classify, count_close, &state, 7};
    dapple_mesh bare[2] = {meshes[0], meshes[1]};
    dapple_material materials[2];
    dapple_texture textures[2];
    dapple_image sizes[2];
    for (int m = 0; m < 2; m++) {
        materials[m] = *meshes[m].surface.material;
        sizes[m] = (dapple_image){.width = materials[m].texture->mips->width,
                                  .height = materials[m].texture->mips->height};
        textures[m] = (dapple_texture){.mips = &sizes[m], .mip_count = 1, .hash = 1};
        materials[m].texture = &textures[m];
        bare[m].surface.material = &materials[m];
    }
    options.backend = &backend;
    const dapple_status status =
        dapple_bake(bare, 2, &options, &(dapple_host){.threads = 3}, set, NULL, error);
    assert_int_equal(state.closes, 1);
    return status;
}

static void another_back_end_gives_the_same_set_or_a_clear_error(void **unused) {
    (void)unused;
    test_mesh *a = test_mesh_foliage(1, 64, 40, 0.3, 4), *b = test_mesh_foliage(2, 64, 40, 0.3, 6);
    b->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    const dapple_mesh meshes[] = {a->mesh, b->mesh};
    dapple_bake_options options = dapple_default_bake_options();
    for (int budgeted = 0; budgeted < 2; budgeted++) {
        options.target.max_bytes = budgeted ? 6000 : DAPPLE_NO_BUDGET;
        dapple_set *expected = bake_meshes(meshes, 2, &options), *set = NULL;
        assert_ok(bake_without_pixels(meshes, options, NO_FAULT, &set, &error));
        for (uint32_t t = 0; t < 40; t++)
            assert_true(same_known_states(set, t, expected, t, 4));
        assert_int_equal(dapple_set_bytes(set), dapple_set_bytes(expected));
        assert_exact(b, set, 1);
        dapple_set_destroy(set);
        dapple_set_destroy(expected);
    }
    for (misstep fault = OPENS_NOTHING; fault <= FAILS; fault++) {
        dapple_set *set = NULL;
        dapple_error error = {0};
        assert_int_equal(bake_without_pixels(meshes, options, fault, &set, &error),
                         fault == FAILS ? DAPPLE_ERROR_DEVICE : DAPPLE_ERROR_ARGUMENT);
        assert_true(!set && (fault == FAILS || strstr(error.message, "back end")));
    }
    test_mesh_destroy(a);
    test_mesh_destroy(b);
}

typedef struct effort {
    uint64_t classified, kept; /* micro-triangles */
} effort;

/* Destroys the mesh. */
static effort bake_by_value(test_mesh *input, uint64_t budget) {
    input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    test_backend state = {.meshes = &input->mesh};
    dapple_bake_options options = dapple_default_bake_options();
    options.backend = &(dapple_backend){open_one, classify, count_close, &state, 7};
    options.target.max_bytes = budget;
    dapple_set *set = bake_meshes(&input->mesh, 1, &options);
    const effort spent = {state.leaves, 4 * set->state_bytes};
    dapple_set_destroy(set);
    test_mesh_destroy(input);
    return spent;
}

static test_mesh *over_checks(uint32_t texels_wide, const float *uvs, uint32_t triangles) {
    static uint8_t checks[64 * 64];
    for (uint32_t i = 0; i < sizeof checks; i++)
        checks[i] = (i / texels_wide + i / 64 / texels_wide) % 2 ? 255 : 0;
    return test_mesh_plain(checks, 64, 64, uvs, triangles, DAPPLE_MAX_LEVEL);
}

/* Checks a texel wide leave nothing known at any level that a card, or a long fence, could pay for. */
static void triangles_that_can_gain_nothing_are_given_up_early(void **unused) {
    (void)unused;
    for (int fence = 0; fence < 2; fence++) {
        const float u = fence ? 993 : 64, v = fence ? 1 : 64, uvs[] = {0, 0, u, 0, u, v, 0, 0, u, v, 0, v};
        const effort spent = bake_by_value(over_checks(1, uvs, 2), DAPPLE_NO_BUDGET);
        assert_int_equal(spent.kept, 0);
        assert_in_range(spent.classified, 1, 1 << 12);
    }
}

/* The first gains come at level 8, whose records take 16 KiB. */
static void no_level_is_classified_that_a_budget_cannot_hold(void **unused) {
    (void)unused;
    const effort spent = bake_by_value(over_checks(4, (const float[]){0, 0, 9, 0, 9, 9}, 1), 60000);
    assert_int_equal(spent.kept, 1 << 16);
    assert_in_range(spent.classified, spent.kept, 2 * spent.kept);
}

/* The panels could share one record, but each must be classified for it. */
static void a_poor_level_is_not_classified_for_many_copies(void **unused) {
    (void)unused;
    const effort one = bake_by_value(test_mesh_fence(1, 45), DAPPLE_NO_BUDGET),
                 all = bake_by_value(test_mesh_fence(100, 45), DAPPLE_NO_BUDGET);
    assert_true(one.kept > 0);
    assert_in_range(all.classified, 1, 10 * one.classified);
}

/* The bands are several texels wide, so what the last levels leave unknown is theirs, and hides no detail. */
static void half_uvs_are_not_followed_far_into_their_guard_band(void **unused) {
    (void)unused;
    for (uint32_t seed = 0; seed < 4; seed++) {
        test_mesh *input = test_mesh_foliage(seed, 512, 1, 1, DAPPLE_MAX_LEVEL);
        memcpy(input->surfaces[0].uvs, (const float[]){3, 3, 4, 3, 4, 4}, 6 * sizeof(float));
        input->surfaces[0].material.sampler.half_uvs = true;
        const effort spent = bake_by_value(input, DAPPLE_NO_BUDGET);
        assert_in_range(spent.classified, spent.kept, 2 * spent.kept);
    }
}

static void panels_that_lie_whole_repeats_apart_are_classified_once(void **unused) {
    (void)unused;
    enum {
        PANELS = 40
    };
    float uvs[PANELS][6];
    for (int i = 0; i < PANELS; i++) {
        const float u = 3 * (float)i;
        memcpy(uvs[i], (const float[]){u, 0, u + 3, 0, u, 2}, sizeof *uvs);
    }
    const effort one = bake_by_value(over_checks(16, *uvs, 1), DAPPLE_NO_BUDGET),
                 all = bake_by_value(over_checks(16, *uvs, PANELS), DAPPLE_NO_BUDGET);
    assert_true(all.kept > 0);
    assert_in_range(all.classified, 1, 2 * one.classified);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_back_end_gives_the_same_set_or_a_clear_error),
        cmocka_unit_test(triangles_that_can_gain_nothing_are_given_up_early),
        cmocka_unit_test(no_level_is_classified_that_a_budget_cannot_hold),
        cmocka_unit_test(a_poor_level_is_not_classified_for_many_copies),
        cmocka_unit_test(panels_that_lie_whole_repeats_apart_are_classified_once),
        cmocka_unit_test(half_uvs_are_not_followed_far_into_their_guard_band),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
