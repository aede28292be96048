#include "core/bake/bakes.h"
#include "support/failing_allocator.h"
#include "support/random_set.h"

#include <string.h>

/* A mesh as an optimiser leaves it, with the story of each triangle. */
typedef struct optimised {
    dapple_mesh mesh;
    uint32_t sources[400], old_corners[400][3], indices[400][3];
    uint8_t levels[400];
} optimised;

static void optimise(const dapple_mesh *before, uint32_t (*corners)[3], uint64_t *seed, optimised *after) {
    after->mesh = *before;
    after->mesh.triangle_count =
        before->triangle_count ? random_below(seed, 2 * before->triangle_count) % 400 : 0;
    after->mesh.indices = after->indices;
    after->mesh.index_size = 4;
    after->mesh.topology = DAPPLE_TRIANGLE_LIST;
    after->mesh.weights = NULL;
    after->mesh.levels = before->levels ? after->levels : NULL;
    for (uint32_t t = 0; t < after->mesh.triangle_count; t++) {
        const uint32_t source = after->sources[t] = random_below(seed, before->triangle_count);
        const uint32_t first = random_below(seed, 3), step = 1 + random_below(seed, 2);
        for (uint32_t c = 0; c < 3; c++) {
            after->old_corners[t][c] = (first + step * c) % 3;
            after->indices[t][c] = corners[source][after->old_corners[t][c]];
        }
        after->levels[t] = before->levels ? before->levels[source] : 0;
    }
}

/* Points lie in the middle of micro-triangles of level 8, so that no lookup is near an edge. */
static void assert_same_states(const dapple_set *old, uint32_t mesh, const dapple_set *now,
                               const optimised *after, uint64_t *seed) {
    for (uint32_t t = 0; t < after->mesh.triangle_count; t++)
        for (int i = 0; i < 40; i++) {
            float u = ((float)random_below(seed, 256) + 1 / 3.0f) / 256,
                  v = ((float)random_below(seed, 256) + 1 / 3.0f) / 256;
            if (u + v > 1)
                u = 1 - u, v = 1 - v;
            const uint32_t *corners = after->old_corners[t];
            float weights[3];
            weights[corners[0]] = 1 - u - v;
            weights[corners[1]] = u;
            weights[corners[2]] = v;
            assert_int_equal(dapple_lookup(now, 0, t, u, v),
                             dapple_lookup(old, mesh, after->sources[t], weights[1], weights[2]));
        }
}

static void every_point_keeps_its_state(void **state) {
    (void)state;
    static float uvs[600][2];
    static uint32_t corners[200][3];
    static optimised after;
    for (uint32_t v = 0; v < 600; v++) {
        uvs[v][0] = (float)v;
        corners[v / 3][v % 3] = v;
    }
    for (uint64_t round = 0, seed = 1; round < 120; round++) {
        dapple_set *set = random_set(&seed, 6), *remapped = NULL;
        for (uint32_t m = 0; m < set->mesh_count; m++) {
            const dapple_mesh before = {.surface.uvs.data = uvs,
                                        .triangle_count = set->meshes[m].triangle_count,
                                        .vertex_count = 600};
            ((dapple_mesh_map *)set->meshes)[m].fingerprint = (dapple_fingerprint){0};
            optimise(&before, corners, &seed, &after);
            dapple_remap remap = {.mesh = m, .before = &before, .after = &after.mesh};
            if (round % 2) {
                remap.sources = after.sources;
                remap.source_count = after.mesh.triangle_count;
            }
            assert_ok(dapple_set_remap(set, &remap, 1, NULL, &remapped, &error));
            assert_well_formed(remapped);
            assert_same_states(set, m, remapped, &after, &seed);
            assert_true(remapped->meshes->index_size != 1 || set->meshes[m].index_size == 1);
            dapple_set_destroy(remapped);
        }
        dapple_set_destroy(set);
    }
}

static void a_remapped_bake_is_right_and_fresh(void **state) {
    (void)state;
    static optimised after;
    for (uint64_t round = 0, seed = 2; round < 150; round++) {
        test_mesh *input = test_mesh_random((uint32_t)round, VARY_ALL);
        dapple_set *set = bake_test_mesh(input), *remapped = NULL;
        optimise(&input->mesh, input->corners, &seed, &after);
        assert_ok(dapple_set_remap(set, &(dapple_remap){0, &input->mesh, .after = &after.mesh}, 1, NULL,
                                   &remapped, &error));
        assert_ok(dapple_check_fresh(remapped, &after.mesh, 1, 0, NULL, &error));
        dapple_verdict verdict = {0};
        assert_ok(
            dapple_verify(remapped, &after.mesh, 1, &(dapple_host){.threads = 1}, &verdict, NULL, &error));
        assert_int_equal(verdict.total.wrong_triangles, 0);
        dapple_set_destroy(remapped);
        /* A bake never gives different states to triangles that look alike. */
        ((dapple_mesh_map *)set->meshes)->fingerprint = (dapple_fingerprint){0};
        assert_ok(dapple_set_remap(set, &(dapple_remap){0, &input->mesh, .after = &after.mesh}, 1, NULL,
                                   &remapped, &error));
        dapple_set_destroy(remapped);
        dapple_set_destroy(set);
        test_mesh_destroy(input);
    }
}

typedef struct job {
    const dapple_set *set;
    dapple_remap remap;
} job;

static dapple_status run_job(const void *context, const dapple_host *host) {
    const job *asked = context;
    dapple_set *remapped;
    const dapple_status status = dapple_set_remap(asked->set, &asked->remap, 1, host, &remapped, NULL);
    dapple_set_destroy(remapped);
    return status;
}

static void only_the_new_order_is_fresh(void **state) {
    (void)state;
    test_mesh *input = test_mesh_foliage(1, 64, 2, 0.5, 4);
    const uint32_t *a = input->corners[0], *b = input->corners[1];
    const uint32_t indices[] = {b[1], b[2], b[0], a[0], a[1], a[2]};
    dapple_mesh after = input->mesh;
    after.indices = indices;
    after.index_size = 4;
    dapple_mesh bare_before = input->mesh, bare_after = after;
    bare_before.surface.material = bare_after.surface.material = NULL;
    dapple_set *set = bake_test_mesh(input), *remapped = NULL;
    const dapple_remap remaps[] = {
        {0, &bare_before, .after = &bare_after}, {0}, {.sources = (uint32_t[]){1}, .source_count = 1}};
    assert_ok(dapple_set_remap(set, remaps, 3, NULL, &remapped, &error));
    dapple_fingerprint now[2];
    assert_ok(dapple_fingerprint_meshes((dapple_mesh[]){after, input->mesh}, 2, NULL, now, &error));
    assert_memory_equal(&remapped->meshes[0].fingerprint, &now[0], sizeof *now);
    assert_memory_equal(&remapped->meshes[1].fingerprint, &now[1], sizeof *now);
    assert_int_equal(dapple_fingerprint_changes(&now[0], &now[1]), DAPPLE_CHANGED_TRIANGLES);
    assert_false(dapple_fingerprint_recorded(&remapped->meshes[2].fingerprint));
    assert_int_equal(dapple_triangle_record(&remapped->meshes[2], 0),
                     dapple_triangle_record(&remapped->meshes[1], 1));

    assert_survives_failed_allocations(run_job, &(job){set, remaps[0]});
    assert_int_equal(run_job(&(job){set, {0, &after, .after = &after}}, NULL), DAPPLE_ERROR_DATA);
    assert_int_equal(run_job(&(job){set, {0, &input->mesh, &after, (uint32_t[]){0, 1}, 2}}, NULL),
                     DAPPLE_ERROR_DATA);
    assert_int_equal(run_job(&(job){set, {.sources = (uint32_t[]){2}, .source_count = 1}}, NULL),
                     DAPPLE_ERROR_ARGUMENT);
    assert_int_equal(run_job(&(job){set, {.mesh = 1}}, NULL), DAPPLE_ERROR_ARGUMENT);
    after.indices = (const uint32_t[]){a[0], a[1], a[1], b[0], b[1], b[2]};
    assert_int_equal(run_job(&(job){set, {0, &input->mesh, .after = &after}}, NULL), DAPPLE_ERROR_DATA);
    dapple_set_destroy(remapped);
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

/* Two triangles with the same UVs, of which a second texture made one opaque and one transparent. */
static void triangles_that_look_alike_are_not_mixed_up(void **state) {
    (void)state;
    static const float uvs[6][2] = {{0, 0}, {1, 0}, {0, 1}, {0, 0}, {1, 0}, {0, 1}};
    static const float second_uvs[6][2] = {{0, 0}, {1, 0}, {0, 1}, {2, 0}, {3, 0}, {2, 1}};
    const dapple_mesh_map map = {(const uint16_t[]){0xfffe, 0xffff}, .index_size = 2, .triangle_count = 2};
    const dapple_set set = {.meshes = &map, .mesh_count = 1};
    const dapple_mesh plain = {.surface.uvs.data = uvs, .triangle_count = 2, .vertex_count = 6};
    enum {
        NOTHING,
        SOURCES,
        VARIANT,
        LEVELS
    };
    for (int told = NOTHING; told <= LEVELS; told++) {
        dapple_mesh before = plain;
        before.variants = &(const dapple_surface){.uvs.data = second_uvs};
        before.variant_count = told == VARIANT;
        before.levels = told == LEVELS ? (const uint8_t[]){3, 5} : NULL;
        dapple_mesh after = before;
        after.indices = (const uint8_t[]){3, 4, 5, 0, 1, 2};
        after.index_size = 1;
        after.levels = told == LEVELS ? (const uint8_t[]){5, 3} : NULL;
        const dapple_remap remap = {0, &before, &after, told == SOURCES ? (const uint32_t[]){1, 0} : NULL,
                                    told == SOURCES ? 2 : 0};
        dapple_set *remapped;
        assert_int_equal(dapple_set_remap(&set, &remap, 1, NULL, &remapped, NULL),
                         told ? DAPPLE_OK : DAPPLE_ERROR_DATA);
        for (uint32_t t = 0; remapped && t < 2; t++)
            assert_int_equal(dapple_lookup(remapped, 0, t, 0, 0), t ? DAPPLE_OPAQUE : DAPPLE_TRANSPARENT);
        dapple_set_destroy(remapped);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_point_keeps_its_state),
                                       cmocka_unit_test(a_remapped_bake_is_right_and_fresh),
                                       cmocka_unit_test(only_the_new_order_is_fresh),
                                       cmocka_unit_test(triangles_that_look_alike_are_not_mixed_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
