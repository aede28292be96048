/* The edges of the guard band: ties with the cutoff, texels outside 0 to 1, and the caller's floating-point
 * environment. To repeat a failure: DAPPLE_TEST_SEEDS=N test_bake_ties */
#include "core/bake/bakes.h"

#include <fenv.h>
#include <float.h>
#include <string.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

static const float corners[] = {0, 0, 1, 0, 0, 1};

static int64_t only_record(const test_mesh *input) {
    dapple_set *set = bake_test_mesh(input);
    const int64_t record = dapple_triangle_record(set->meshes, 0);
    dapple_set_destroy(set);
    return record;
}

static void random_ties_are_exact(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(400);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_random(seed, VARY_TIES | (seed % 2 ? VARY_ALL : VARY_NOTHING));
        dapple_set *set = bake_test_mesh(input);
        assert_right(input, set);
        dapple_set_destroy(set);
        test_mesh_destroy(input);
    }
}

static void vertex_alpha_at_the_cutoff_is_unknown_for_a_mask_alone(void **unused) {
    (void)unused;
    static const float ones[] = {1, 1, 1};
    test_mesh *input = test_mesh_plain((const uint8_t[]){255}, 1, 1, corners, 1, 3);
    dapple_material *material = &input->surfaces[0].material;
    material->transparent_below = material->opaque_from = 1;
    assert_int_equal(only_record(input), ~DAPPLE_OPAQUE);
    input->mesh.surface.vertex_alpha.data = ones;
    assert_int_equal(only_record(input), ~DAPPLE_UNKNOWN_OPAQUE);
    material->transparent_below = FLT_MIN;
    assert_int_equal(only_record(input), ~DAPPLE_OPAQUE);
    material->transparent_below = material->opaque_from = 0.999f;
    assert_int_equal(only_record(input), ~DAPPLE_OPAQUE);
    test_mesh_destroy(input);
}

/* Alpha is 1.01 at u = 0.3, and a GPU's may be 0.038 less. Within 0 to 1, a texel of 1 is exact. */
static void texels_above_1_keep_their_tolerance(void **unused) {
    (void)unused;
    float texels[] = {0.9f, 2};
    test_mesh *input = test_mesh_plain((const uint8_t[]){0, 0}, 2, 1, corners, 1, 8);
    test_surface *own = input->surfaces;
    own->mips[0] = (dapple_image){texels, 2, 1, DAPPLE_FLOAT32, 0, 0};
    own->texture.tolerance = 0.038f;
    own->material.sampler.wrap_u = DAPPLE_WRAP_CLAMP;
    own->material.transparent_below = own->material.opaque_from = 0.99f;
    for (int bounded = 0; bounded < 2; bounded++) {
        texels[1] = bounded ? 1 : 2;
        dapple_set *set = bake_test_mesh(input);
        assert_true(dapple_lookup(set, 0, 0, bounded ? 0.7f : 0.305f, 0.1f) > DAPPLE_OPAQUE);
        assert_int_equal(dapple_lookup(set, 0, 0, 0.8f, 0.1f), DAPPLE_OPAQUE);
        dapple_set_destroy(set);
    }
    test_mesh_destroy(input);
}

/* Texels lie between 1 and 3, so under a vertex alpha of 0.2 only their peaks are opaque. */
static void texels_above_1_under_vertex_alpha_are_exact(void **unused) {
    (void)unused;
    static float alphas[] = {0.2f, 0.2f, 0.2f};
    const seed_range seeds = seeds_to_try(24);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_foliage(seed, 16, 1, 0.9, 3 + seed % 3);
        test_surface *own = input->surfaces;
        uint64_t state = seed;
        for (int i = 0; i < 16 * 16; i++)
            own->texels[0][i] = (float)random_between(&state, 1, 3);
        own->mips[0] = (dapple_image){own->texels[0], 16, 16, DAPPLE_FLOAT32, 0, 0};
        own->unbounded[0] = true;
        alphas[2] = seed % 4 ? 0.2f : 0.25f;
        input->mesh.surface.vertex_alpha.data = own->vertex_alpha = alphas;
        dapple_set *set = bake_test_mesh(input);
        assert_right(input, set);
        dapple_set_destroy(set);
        test_mesh_destroy(input);
    }
}

/* The factor brings the texel just to the cutoff, which passes. One clear texel lies beside the triangle. */
static void a_texel_at_the_cutoff_is_opaque_in_long_micro_triangles(void **unused) {
    (void)unused;
    static uint8_t texels[128][128];
    for (int texel = 1; texel < 256; texel++) {
        memset(texels, texel, sizeof texels);
        texels[63][63] = 0;
        test_mesh *input =
            test_mesh_plain(texels[0], 128, 128, (const float[]){0.1f, 0.1f, 0.85f, 0.1f, 0.1f, 0.85f}, 1, 0);
        dapple_material *material = &input->surfaces[0].material;
        material->factor = 0.7f;
        material->transparent_below = material->opaque_from = (float)texel / 255 * material->factor;
        assert_int_equal(only_record(input), ~DAPPLE_OPAQUE);
        test_mesh_destroy(input);
    }
}

/* Numbers 0 to 2 are rounding modes, and 3 is flush-to-zero. */
static void change_environment(uint32_t number) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (number < COUNT(modes)) {
        assert_int_equal(fesetround(modes[number]), 0);
        return;
    }
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)1 << 24));
#endif
}

/* Which of the changes is in force, as arithmetic shows it. */
static uint32_t observe_environment(void) {
    volatile float least = FLT_MIN, one = 1, tiny = 0x1p-30f;
    return (uint32_t)(least / 2 > 0) | (uint32_t)(one + tiny > 1) << 1 | (uint32_t)(one - tiny < 1) << 2;
}

/* A task system whose threads keep an environment of their own. */
static void run_in_changed_environment(void *number, uint32_t count, void (*task)(void *, uint32_t),
                                       void *context) {
    fenv_t saved;
    fegetenv(&saved);
    change_environment(*(const uint32_t *)number);
    for (uint32_t i = 0; i < count; i++)
        task(context, i);
    fesetenv(&saved);
}

static void the_callers_environment_changes_nothing(void **unused) {
    (void)unused;
    static const float zero = 0, alphas[] = {1, 0.5f, 0.25f};
    const seed_range seeds = seeds_to_try(120);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *inputs[] = {test_mesh_random(seed, VARY_ALL),
                               test_mesh_plain((const uint8_t[]){0}, 1, 1, corners, 1, 2),
                               test_mesh_foliage(seed, 32, 2, 0.5, 8)};
        inputs[1]->surfaces[0].mips[0] = (dapple_image){&zero, 1, 1, DAPPLE_FLOAT32, 0, 0};
        inputs[1]->surfaces[0].material.transparent_below = inputs[1]->surfaces[0].material.opaque_from = 0;
        inputs[1]->mesh.surface.vertex_alpha.data = alphas;
        const dapple_mesh meshes[] = {inputs[0]->mesh, inputs[1]->mesh, inputs[2]->mesh};
        dapple_set *usual = bake_meshes(meshes, 3, NULL), *set = NULL;
        assert_int_equal(dapple_triangle_record(&usual->meshes[1], 0), ~DAPPLE_OPAQUE);

        uint32_t number = seed % 4;
        dapple_host host = {.threads = 2};
        if (seed / 4 % 2) {
            host.tasks.run = run_in_changed_environment;
            host.tasks.user = &number;
        }
        fenv_t saved;
        fegetenv(&saved);
        change_environment(number);
        const uint32_t before = observe_environment();
        const dapple_status status = dapple_bake(meshes, 3, NULL, &host, &set, NULL, NULL);
        const uint32_t after = observe_environment();
        fesetenv(&saved);
        assert_int_equal(status, DAPPLE_OK);
        assert_int_equal(before, after);
        if (hash_set(set) != hash_set(usual))
            fail_msg("%s differs in environment %u", inputs[0]->name, (unsigned)number);
        dapple_set_destroy(set);
        dapple_set_destroy(usual);
        for (size_t i = 0; i < COUNT(inputs); i++)
            test_mesh_destroy(inputs[i]);
    }
}

static void assert_preparing_changes_nothing(test_mesh *input) {
    dapple_material *material = &input->surfaces[0].material;
    dapple_set *plain = bake_test_mesh(input);
    dapple_prepared *prepared = NULL;
    assert_ok(dapple_prepare(material, NULL, &prepared, &error));
    material->prepared = prepared;
    dapple_set *set = bake_test_mesh(input);
    if (hash_set(set) != hash_set(plain))
        fail_msg("%s differs once it is prepared", input->name);
    dapple_set_destroy(plain);
    dapple_set_destroy(set);
    dapple_prepared_destroy(prepared);
}

/* The guard band is many texels wide, and the texture's size is no multiple of a pyramid's entries. */
static void preparing_changes_nothing_with_half_uvs(void **unused) {
    (void)unused;
    static uint8_t texels[601][601];
    texels[150][150] = texels[101][203] = 255;
    test_mesh *input =
        test_mesh_plain(texels[0], 601, 601, (const float[]){33.1f, 0.1f, 33.6f, 0.1f, 33.1f, 0.6f}, 1, 7);
    input->surfaces[0].material.sampler.half_uvs = true;
    assert_preparing_changes_nothing(input);
    test_mesh_destroy(input);
}

/* A prepared pyramid is aligned otherwise than the one made for a mesh. That could show where micro-triangles
 * are judged by their boxes, so most of these have stretched UVs, a wide guard band or both. */
static void preparing_changes_no_random_bake(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(1500);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_random(seed, VARY_ALL ^ VARY_VARIANTS);
        dapple_material *material = &input->surfaces[0].material;
        material->format = seed % 5 ? DAPPLE_FORMAT_4_STATE : DAPPLE_FORMAT_2_STATE;
        for (int i = 0; i < 3; i++)
            material->uv_transform[seed % 2][i] *= (float)(1u << seed / 2 % 4 * 5);
        material->sampler.half_uvs |= seed % 3 == 0;
        assert_preparing_changes_nothing(input);
        test_mesh_destroy(input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_ties_are_exact),
        cmocka_unit_test(vertex_alpha_at_the_cutoff_is_unknown_for_a_mask_alone),
        cmocka_unit_test(texels_above_1_keep_their_tolerance),
        cmocka_unit_test(texels_above_1_under_vertex_alpha_are_exact),
        cmocka_unit_test(a_texel_at_the_cutoff_is_opaque_in_long_micro_triangles),
        cmocka_unit_test(the_callers_environment_changes_nothing),
        cmocka_unit_test(preparing_changes_nothing_with_half_uvs),
        cmocka_unit_test(preparing_changes_no_random_bake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
