/* Bakes that cannot finish: no memory, a cancel, bad input, or a texture that will not load. */
#include "core/bake/bakes.h"
#include "core/bake/strict_host.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MESHES 4

typedef struct job {
    dapple_mesh meshes[MESHES];
    dapple_bake_options options;
    dapple_set *baked;
} job;

static dapple_status bake_job(const void *context, const dapple_host *host, dapple_error *error) {
    const job *work = context;
    dapple_set *set = NULL;
    const dapple_status status = dapple_bake(work->meshes, MESHES, &work->options, host, &set, NULL, error);
    assert_true((status == DAPPLE_OK) == (set != NULL));
    dapple_set_destroy(set);
    return status;
}

static dapple_status fit_job(const void *context, const dapple_host *host, dapple_error *error) {
    const job *work = context;
    dapple_target target = dapple_default_target();
    target.max_bytes = dapple_set_bytes(work->baked) / 2;
    dapple_set *set = NULL;
    const dapple_status status = dapple_fit(work->baked, &target, NULL, host, &set, error);
    dapple_set_destroy(set);
    return status;
}

static dapple_status prepare_job(const void *context, const dapple_host *host, dapple_error *error) {
    const job *work = context;
    dapple_prepared *prepared = NULL;
    const dapple_status status = dapple_prepare(work->meshes[0].surface.material, host, &prepared, error);
    dapple_prepared_destroy(prepared);
    return status;
}

/* The rounds cover fixed levels, levels by value, a budget and an aim, with one thread and with three. */
static void try_jobs(void (*check)(host_call, const void *, uint32_t), host_call call) {
    for (uint32_t round = 0; round < 8; round++) {
        test_mesh *all[MESHES];
        job work = {.options = dapple_default_bake_options()};
        for (uint32_t i = 0; i < MESHES; i++) {
            all[i] = i ? test_mesh_random(MESHES * round + i, VARY_ALL)
                       : test_mesh_foliage(round, 100, 40, 0.3, 5);
            work.meshes[i] = all[i]->mesh;
        }
        if (round / 2 > 0)
            all[0]->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
        if (round / 2 == 2)
            work.options.target.max_bytes = 1500;
        if (round / 2 == 3)
            work.options.max_unknown = 0.6f;
        work.baked = bake_meshes(work.meshes, MESHES, NULL);
        check(call, &work, round % 2 ? 3 : 1);
        dapple_set_destroy(work.baked);
        for (uint32_t i = 0; i < MESHES; i++)
            test_mesh_destroy(all[i]);
    }
}

static void bake_without_memory(void **unused) {
    (void)unused;
    try_jobs(assert_survives_every_allocation_failure, bake_job);
}

static void bake_cancelled(void **unused) {
    (void)unused;
    try_jobs(assert_stops_at_every_cancel, bake_job);
}

static void fit_without_memory(void **unused) {
    (void)unused;
    try_jobs(assert_survives_every_allocation_failure, fit_job);
}

static void fit_cancelled(void **unused) {
    (void)unused;
    try_jobs(assert_stops_at_every_cancel, fit_job);
}

static void prepare_without_memory(void **unused) {
    (void)unused;
    try_jobs(assert_survives_every_allocation_failure, prepare_job);
}

static void assert_refused(const test_mesh *input, dapple_status expected, const char *words) {
    strict_host strict;
    strict_host_init(&strict, 2);
    dapple_set *set = NULL;
    dapple_error error = {0};
    assert_int_equal(dapple_bake(&input->mesh, 1, NULL, &strict.host, &set, NULL, &error), expected);
    if (!strstr(error.message, words))
        fail_msg("'%s' is not in: %s", words, error.message);
    assert_true(!set && strict.live_bytes == 0);
}

#define ASSERT_NAMED(change, words)                            \
    do {                                                       \
        test_mesh *input = test_mesh_foliage(1, 8, 2, 0.5, 3); \
        (change);                                              \
        assert_refused(input, DAPPLE_ERROR_ARGUMENT, words);   \
        test_mesh_destroy(input);                              \
    } while (0)

static void errors_name_the_field(void **unused) {
    (void)unused;
    static const uint8_t high_levels[] = {3, 13};
    ASSERT_NAMED(input->mesh.surface.material = NULL, "material");
    ASSERT_NAMED(input->mesh.surface.uvs.data = NULL, "uvs");
    ASSERT_NAMED(input->mesh.surface.uvs.stride = 2, "stride");
    ASSERT_NAMED(input->mesh.vertex_count = 5, "vertex_count");
    ASSERT_NAMED(input->mesh.levels = high_levels, "levels");
    ASSERT_NAMED(input->mesh.priority = -1, "priority");
    ASSERT_NAMED(input->surfaces[0].material.level = 13, "level");
    ASSERT_NAMED(input->surfaces[0].material.factor = NAN, "factor");
    ASSERT_NAMED(input->surfaces[0].material.opaque_from = 0.1f, "opaque_from");
    ASSERT_NAMED(input->surfaces[0].material.sampler.last_mip = 1, "last_mip");
    ASSERT_NAMED(input->surfaces[0].mips[0].pixels = NULL, "pixels");
    ASSERT_NAMED(input->surfaces[0].mips[0].width = 0, "width");
}

static void assert_options_refused(const dapple_mesh *mesh, dapple_bake_options options, const char *words) {
    dapple_set *set = NULL;
    dapple_error error = {0};
    assert_int_equal(dapple_bake(mesh, 1, &options, NULL, &set, NULL, &error), DAPPLE_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, words));
}

static void structs_written_as_literals_are_refused(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, 8, 2, 0.5, 3);
    dapple_bake_options options = dapple_default_bake_options();
    assert_options_refused(&input->mesh, (dapple_bake_options){.target = options.target},
                           "dapple_default_bake_options()");
    options.target.limits = (dapple_limits){.max_2_state_level = 8, .max_4_state_level = 8};
    assert_options_refused(&input->mesh, options, "dapple_no_limits()");
    options.target = (dapple_target){.max_bytes = 1 << 20};
    assert_options_refused(&input->mesh, options, "dapple_default_target()");
    dapple_set *fitted;
    assert_int_equal(dapple_fit(&(dapple_set){0}, &options.target, NULL, NULL, &fitted, NULL),
                     DAPPLE_ERROR_ARGUMENT);
    dapple_material *material = &input->surfaces[0].material;
    *material =
        (dapple_material){.texture = material->texture, .opaque_from = 0.5f, .format = material->format};
    assert_options_refused(&input->mesh, dapple_default_bake_options(), "dapple_mask_material()");
    test_mesh_destroy(input);
}

static void a_sampler_finer_than_the_device_is_refused(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, 8, 2, 0.5, 3);
    dapple_bake_options options = dapple_default_bake_options();
    options.target.limits.fraction_bits = 5;
    assert_options_refused(&input->mesh, options, "sampler.fraction_bits");
    input->surfaces[0].material.sampler.fraction_bits = 5;
    dapple_set_destroy(bake_meshes(&input->mesh, 1, &options));
    test_mesh_destroy(input);
}

/* Using it would give wrong states. */
static void a_texture_prepared_for_another_test_is_not_used(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, 32, 8, 0.5, 5);
    dapple_material *material = &input->surfaces[0].material;
    dapple_prepared *prepared = NULL;
    assert_ok(dapple_prepare(material, NULL, &prepared, &error));
    material->prepared = prepared;
    material->transparent_below = material->opaque_from = 0.9f;
    dapple_set *set = NULL;
    const dapple_status status = dapple_bake(&input->mesh, 1, NULL, NULL, &set, NULL, NULL);
    if (status == DAPPLE_OK)
        assert_right(input, set);
    else
        assert_refused(input, DAPPLE_ERROR_ARGUMENT, "prepared");
    dapple_set_destroy(set);
    dapple_prepared_destroy(prepared);
    test_mesh_destroy(input);
}

static dapple_status fail_to_load(void *user, dapple_image *mips, dapple_error *error) {
    (void)user;
    (void)mips;
    if (error) {
        error->status = DAPPLE_ERROR_IO;
        snprintf(error->message, sizeof error->message, "leaf.png is gone");
    }
    return DAPPLE_ERROR_IO;
}

static void a_failed_load_is_passed_on(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, 8, 2, 0.5, 3);
    input->surfaces[0].texture.load = fail_to_load;
    assert_refused(input, DAPPLE_ERROR_IO, "leaf.png is gone");
    test_mesh_destroy(input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bake_without_memory),
        cmocka_unit_test(bake_cancelled),
        cmocka_unit_test(fit_without_memory),
        cmocka_unit_test(fit_cancelled),
        cmocka_unit_test(prepare_without_memory),
        cmocka_unit_test(errors_name_the_field),
        cmocka_unit_test(a_sampler_finer_than_the_device_is_refused),
        cmocka_unit_test(structs_written_as_literals_are_refused),
        cmocka_unit_test(a_texture_prepared_for_another_test_is_not_used),
        cmocka_unit_test(a_failed_load_is_passed_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
