/* The verifier against sets that the oracle bakes, whole and broken on purpose. */
#include "core/bake/oracle.h"
#include "core/bake/strict_host.h"

#include <math.h>
#include <string.h>

/* A record for each triangle. */
typedef struct handmade {
    dapple_set set;
    dapple_mesh_map map;
    uint8_t *states;
} handmade;

static handmade *make_set(test_mesh *of, uint32_t level, dapple_format format, uint8_t fill) {
    const uint32_t count = of->mesh.triangle_count, bytes = (uint32_t)dapple_record_bytes(level, format);
    handmade *made = test_mesh_allocate(of, sizeof *made);
    dapple_record *records = test_mesh_allocate(of, count * sizeof *records);
    uint32_t *indices = test_mesh_allocate(of, count * sizeof *indices);
    made->states = memset(test_mesh_allocate(of, (size_t)count * bytes), fill, (size_t)count * bytes);
    for (uint32_t t = 0; t < count; t++) {
        records[t] = (dapple_record){t * bytes, (uint16_t)level, (uint16_t)format};
        indices[t] = t;
    }
    made->map = (dapple_mesh_map){.indices = indices, .index_size = 4, .triangle_count = count};
    made->set = (dapple_set){made->states, (size_t)count * bytes, records, count, 0, NULL, &made->map, 1};
    return made;
}

static void put_state(const handmade *in, uint32_t triangle, const micro_triangle *where,
                      dapple_state state) {
    const dapple_record record = in->set.records[triangle];
    const float u = (float)(where->at[0][0] + where->at[1][0] + where->at[2][0]) / 3;
    const float v = (float)(where->at[0][1] + where->at[1][1] + where->at[2][1]) / 3;
    const uint32_t bit = 2 * dapple_curve_index(u, v, record.level);
    uint8_t *byte = &in->states[record.offset + bit / 8];
    *byte = (uint8_t)((*byte & ~(3u << bit % 8)) | (unsigned)state << bit % 8);
}

/* With no guard band, so that known states come as close to the contour as they can. The oracle does not
 * round UVs to half precision. */
static handmade *bake_by_oracle(test_mesh *of, uint32_t level) {
    handmade *made = make_set(of, level, DAPPLE_FORMAT_4_STATE, 0xff);
    for (int i = 0; i < MAX_TEST_SURFACES; i++)
        of->surfaces[i].material.sampler.half_uvs = false;
    for (uint32_t t = 0; t < of->mesh.triangle_count; t++)
        for (uint32_t i = 0; i < 1u << 2 * level; i++)
            for (dapple_state state = DAPPLE_TRANSPARENT; state <= DAPPLE_OPAQUE; state++) {
                const micro_triangle where = oracle_part(level, i);
                if (oracle_check(of, t, &where, state, NO_GUARD) == STATE_HOLDS)
                    put_state(made, t, &where, state);
            }
    return made;
}

static dapple_verdict verify(const test_mesh *of, const handmade *made) {
    dapple_verdict verdict;
    const dapple_host host = {.threads = 1};
    assert_ok(dapple_verify(&made->set, &of->mesh, 1, &host, &verdict, NULL, &error));
    return verdict;
}

static void exact_bakes_pass(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(400);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *of = test_mesh_random(seed, VARY_ALL);
        const dapple_verdict verdict = verify(of, bake_by_oracle(of, seed % 5));
        if (verdict.total.wrong_triangles || verdict.fault_count || verdict.total.wrong_area != 0)
            fail_msg("%s: a false alarm at alpha %.17g", of->name, verdict.faults[0].alpha);
        assert_true(verdict.total.area == of->mesh.triangle_count);
        test_mesh_destroy(of);
    }
}

/* Fails by more than a touch along the outline, which has no area. */
static bool fails_inside(const test_mesh *of, uint32_t triangle, micro_triangle where, dapple_state state) {
    for (int axis = 0; axis < 2; axis++) {
        const double middle = (where.at[0][axis] + where.at[1][axis] + where.at[2][axis]) / 3;
        for (int i = 0; i < 3; i++)
            where.at[i][axis] += (middle - where.at[i][axis]) * 1e-3;
    }
    return oracle_check(of, triangle, &where, state, NO_GUARD) == STATE_FAILS;
}

static void assert_fault_is_real(const test_mesh *of, const dapple_fault *fault) {
    const dapple_material *material = &of->surfaces[fault->surface].material;
    assert_true(fault->state == DAPPLE_OPAQUE
                    ? fault->alpha <= material->opaque_from || !material->allow_opaque
                    : fault->alpha >= material->transparent_below);
    /* On a border between texels, nearest filtering may go either way. */
    const double alpha = oracle_alpha(of, fault->surface, fault->mip, fault->triangle, fault->u, fault->v);
    if (material->sampler.filter == DAPPLE_FILTER_LINEAR && !(fabs(alpha - fault->alpha) < 1e-6))
        fail_msg("%s: the fault has alpha %g, but the oracle finds %g", of->name, fault->alpha, alpha);
}

/* Each micro-triangle in turn is given each state that the oracle rejects. */
static void one_wrong_micro_triangle_is_found(void **unused) {
    (void)unused;
    uint32_t found = 0;
    const seed_range seeds = seeds_to_try(400);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *of = test_mesh_random(seed, seed % 2 ? VARY_ALL : VARY_ALL ^ VARY_VARIANTS);
        const uint32_t level = seed % 4, t = seed % of->mesh.triangle_count;
        const handmade *made = make_set(of, level, DAPPLE_FORMAT_4_STATE, 0xaa);
        for (uint32_t i = 0; i < 2u << 2 * level; i++) {
            const micro_triangle where = oracle_part(level, i / 2);
            if (!fails_inside(of, t, where, (dapple_state)(i % 2)))
                continue;
            put_state(made, t, &where, (dapple_state)(i % 2));
            const dapple_verdict verdict = verify(of, made);
            put_state(made, t, &where, DAPPLE_UNKNOWN_OPAQUE);
            if (verdict.total.wrong_triangles != 1)
                fail_msg("%s: missed state %u in part %u", of->name, (unsigned)i % 2, (unsigned)i / 2);
            assert_int_equal(verdict.faults[0].triangle, t);
            assert_true(verdict.total.wrong_area > 0 && verdict.total.wrong_area <= 1.001 / (1 << 2 * level));
            if (!of->surfaces[verdict.faults[0].surface].material.sampler.half_uvs)
                assert_fault_is_real(of, &verdict.faults[0]);
            found++;
        }
        test_mesh_destroy(of);
    }
    assert_true(found > 0);
}

static const float half_of_texture[] = {0, 0, 1, 0, 0, 1};

/* A texel of 128 passes the cutoff only within 0.004 texels of its centre. */
static void a_speck_far_below_a_texel_is_found(void **unused) {
    (void)unused;
    static uint8_t texels[1024][1024];
    for (int value = 127; value <= 128; value++) {
        texels[300][411] = (uint8_t)value;
        test_mesh *of = test_mesh_plain(texels[0], 1024, 1024, half_of_texture, 1, 0);
        const dapple_verdict verdict = verify(of, make_set(of, 2, DAPPLE_FORMAT_4_STATE, 0));
        assert_int_equal(verdict.total.wrong_triangles, value - 127);
        if (value == 128) {
            assert_true(fabs(verdict.faults[0].u * 1024 - 411.5) < 0.004);
            assert_true(fabs(verdict.faults[0].v * 1024 - 300.5) < 0.004);
            assert_true(verdict.total.wrong_area > 0 && verdict.total.wrong_area < 1e-6);
        }
        test_mesh_destroy(of);
    }
}

static void wrong_area_and_two_state_error_match_a_count(void **unused) {
    (void)unused;
    test_mesh *of = test_mesh_foliage(1, 128, 6, 0.6, 0);
    double hidden = 0;
    for (uint32_t t = 0; t < 6; t++)
        for (uint32_t i = 0; i < 1 << 14; i++) {
            const micro_triangle where = oracle_part(7, i);
            const double u = (where.at[0][0] + where.at[1][0] + where.at[2][0]) / 3;
            const double v = (where.at[0][1] + where.at[1][1] + where.at[2][1]) / 3;
            hidden += oracle_alpha(of, 0, 0, t, u, v) < 0.5 ? of->mesh.weights[t] / 0x1p14 : 0;
        }
    const dapple_findings four = verify(of, make_set(of, 3, DAPPLE_FORMAT_4_STATE, 0x55)).total;
    assert_true(fabs(four.wrong_area / hidden - 1) < 0.01 && four.two_state_area == 0);
    const dapple_findings two = verify(of, make_set(of, 3, DAPPLE_FORMAT_2_STATE, 0xff)).total;
    assert_true(fabs(two.two_state_error / hidden - 1) < 0.01 && two.two_state_area == two.area);
    assert_int_equal(two.wrong_triangles, 0);
    test_mesh_destroy(of);
}

static uint64_t wrong_if_all(test_mesh *of, dapple_state state) {
    const handmade *made = make_set(of, 1, DAPPLE_FORMAT_4_STATE, (uint8_t)(state * 0x55));
    return verify(of, made).total.wrong_triangles;
}

static void broken_and_vast_uvs_are_checked(void **unused) {
    (void)unused;
    const float uvs[] = {NAN, 0, 1,    0, 0, 1,    0, 0, INFINITY, 0, 0, 1,
                         0,   0, 1e6f, 0, 0, 1e6f, 0, 0, 1e30f,    0, 0, 1e30f};
    test_mesh *of = test_mesh_plain((const uint8_t[]){0, 255, 255, 255}, 2, 2, uvs, 4, 0);
    assert_int_equal(wrong_if_all(of, DAPPLE_OPAQUE), 4);
    assert_int_equal(wrong_if_all(of, DAPPLE_UNKNOWN_OPAQUE), 0);
    test_mesh_destroy(of);
    of = test_mesh_plain((const uint8_t[]){200, 255, 255, 255}, 2, 2, uvs + 12, 2, 0);
    assert_int_equal(wrong_if_all(of, DAPPLE_OPAQUE), 0);
    assert_int_equal(wrong_if_all(of, DAPPLE_TRANSPARENT), 2);
    test_mesh_destroy(of);
}

/* As a half, 0.5002 is 0.5, and 0.4999 too. */
static void half_uvs_are_followed(void **unused) {
    (void)unused;
    test_mesh *of = test_mesh_plain((const uint8_t[]){0, 255}, 2, 1,
                                    (const float[]){0.3f, 0, 0.4999f, 0, 0.4999f, 1}, 1, 0);
    of->surfaces[0].material.transparent_below = of->surfaces[0].material.opaque_from = 0.4999f;
    assert_int_equal(wrong_if_all(of, DAPPLE_TRANSPARENT), 0);
    of->surfaces[0].material.sampler.half_uvs = true;
    assert_int_equal(wrong_if_all(of, DAPPLE_TRANSPARENT), 1);
    test_mesh_destroy(of);
}

static void vertex_alpha_that_ties_with_a_cutoff_is_not_opaque(void **unused) {
    (void)unused;
    static const float ones[3] = {1, 1, 1};
    test_mesh *of = test_mesh_plain((const uint8_t[]){255}, 1, 1, half_of_texture, 1, 0);
    dapple_material *material = &of->surfaces[0].material;
    material->transparent_below = material->opaque_from = 1;
    assert_int_equal(wrong_if_all(of, DAPPLE_OPAQUE), 0);
    of->mesh.surface.vertex_alpha = (dapple_attribute){.data = ones};
    assert_int_equal(wrong_if_all(of, DAPPLE_OPAQUE), 1);
    *material = dapple_blend_material(material->texture);
    assert_int_equal(wrong_if_all(of, DAPPLE_OPAQUE), 0);
    test_mesh_destroy(of);
}

static void threads_change_nothing(void **unused) {
    (void)unused;
    test_mesh *of = test_mesh_foliage(2, 64, 300, 0.2, 0);
    const handmade *made = make_set(of, 2, DAPPLE_FORMAT_4_STATE, 0x4e);
    const dapple_verdict alone = verify(of, made);
    dapple_verdict shared;
    dapple_findings mesh;
    assert_ok(dapple_verify(&made->set, &of->mesh, 1, &(dapple_host){.threads = 5}, &shared, &mesh, &error));
    assert_int_equal(shared.fault_count, DAPPLE_MAX_FAULTS);
    assert_true(alone.total.wrong_area == shared.total.wrong_area &&
                mesh.wrong_area == alone.total.wrong_area);
    for (int i = 0; i < DAPPLE_MAX_FAULTS; i++)
        assert_true(alone.faults[i].triangle == shared.faults[i].triangle &&
                    alone.faults[i].u == shared.faults[i].u);
    test_mesh_destroy(of);
}

/* Enough of them to fill the verifier's queue, which reuses results among equal materials. */
static void each_copy_of_a_mesh_gets_its_own_materials_result(void **unused) {
    (void)unused;
    const uint32_t count = 500;
    test_mesh *of = test_mesh_foliage(2, 64, 300, 0.2, 0);
    const handmade *made = make_set(of, 1, DAPPLE_FORMAT_4_STATE, 0x4e);
    dapple_mesh *meshes = test_mesh_allocate(of, count * sizeof *meshes);
    dapple_material *materials = test_mesh_allocate(of, count * sizeof *materials);
    dapple_mesh_map *maps = test_mesh_allocate(of, count * sizeof *maps);
    dapple_findings *findings = test_mesh_allocate(of, count * sizeof *findings), alone[3];
    dapple_verdict verdict;
    for (uint32_t m = 0; m < count; m++) {
        materials[m] = *of->mesh.surface.material;
        materials[m].factor = (float)(m % 3) / 2;
        meshes[m] = of->mesh;
        meshes[m].surface.material = &materials[m];
        maps[m] = made->map;
        if (m < 3)
            assert_ok(dapple_verify(&made->set, &meshes[m], 1, NULL, &verdict, &alone[m], &error));
    }
    assert_true(alone[0].wrong_area != alone[2].wrong_area);
    dapple_set set = made->set;
    set.meshes = maps;
    set.mesh_count = count;
    assert_ok(dapple_verify(&set, meshes, count, NULL, &verdict, findings, &error));
    for (uint32_t m = 0; m < count; m++)
        assert_within(findings[m].wrong_area, alone[m % 3].wrong_area, 0);
    test_mesh_destroy(of);
}

static void a_set_of_other_meshes_is_refused(void **unused) {
    (void)unused;
    test_mesh *of = test_mesh_foliage(3, 16, 4, 0.2, 0);
    const handmade *made = make_set(of, 1, DAPPLE_FORMAT_4_STATE, 0xff);
    dapple_verdict verdict;
    dapple_error error;
    assert_int_equal(dapple_verify(&made->set, &of->mesh, 0, NULL, &verdict, NULL, &error),
                     DAPPLE_ERROR_ARGUMENT);
    of->mesh.triangle_count--;
    assert_int_equal(dapple_verify(&made->set, &of->mesh, 1, NULL, &verdict, NULL, &error),
                     DAPPLE_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "has 3 triangles, but was baked with 4"));
    test_mesh_destroy(of);
}

typedef struct subject {
    const dapple_set *set;
    const dapple_mesh *mesh;
} subject;

static dapple_status verify_subject(const void *context, const dapple_host *host, dapple_error *error) {
    const subject *of = context;
    dapple_verdict verdict;
    return dapple_verify(of->set, of->mesh, 1, host, &verdict, NULL, error);
}

static void failures_and_cancels_leave_nothing(void **unused) {
    (void)unused;
    for (uint32_t seed = 0; seed < 6; seed++) {
        test_mesh *of = test_mesh_random(seed, VARY_VARIANTS | VARY_MIPS);
        const subject checked = {&make_set(of, 1, DAPPLE_FORMAT_4_STATE, 0xf4)->set, &of->mesh};
        assert_survives_every_allocation_failure(verify_subject, &checked, 1 + seed % 2);
        assert_stops_at_every_cancel(verify_subject, &checked, 1 + seed % 2);
        test_mesh_destroy(of);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_bakes_pass),
        cmocka_unit_test(one_wrong_micro_triangle_is_found),
        cmocka_unit_test(a_speck_far_below_a_texel_is_found),
        cmocka_unit_test(wrong_area_and_two_state_error_match_a_count),
        cmocka_unit_test(broken_and_vast_uvs_are_checked),
        cmocka_unit_test(half_uvs_are_followed),
        cmocka_unit_test(vertex_alpha_that_ties_with_a_cutoff_is_not_opaque),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(each_copy_of_a_mesh_gets_its_own_materials_result),
        cmocka_unit_test(a_set_of_other_meshes_is_refused),
        cmocka_unit_test(failures_and_cancels_leave_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
