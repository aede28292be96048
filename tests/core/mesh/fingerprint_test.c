#include "support/failing_allocator.h"

#include <string.h>

/* A textured quad that tests alter in one respect at a time. */
typedef struct quad {
    uint8_t texels[15];
    float uvs[8], alphas[4];
    uint16_t indices[6];
    dapple_image image;
    dapple_texture texture;
    dapple_material material;
    dapple_mesh mesh;
} quad;

static quad *reset(quad *q) {
    *q = (quad){.texels = {0, 9, 255, 30, 40, 50, 60, 200, 80, 90, 100, 110, 120, 130, 140},
                .uvs = {0, 0, 1, 0, 0, 1, 0.75f, 1},
                .alphas = {1, 0.5f, 1, 1},
                .indices = {0, 1, 2, 1, 3, 2}};
    q->image = (dapple_image){.pixels = q->texels, .width = 5, .height = 3, .type = DAPPLE_UNORM8};
    q->texture = (dapple_texture){.mips = &q->image, .mip_count = 1};
    q->material = dapple_mask_material(&q->texture, 0.5f);
    q->mesh = (dapple_mesh){.surface = {&q->material, {.data = q->uvs}, {.data = q->alphas}},
                            .triangle_count = 2,
                            .vertex_count = 4,
                            .indices = q->indices,
                            .index_size = 2};
    return q;
}

static dapple_fingerprint fingerprint_of(const quad *q) {
    dapple_fingerprint fingerprint = {0};
    assert_ok(dapple_fingerprint_meshes(&q->mesh, 1, NULL, &fingerprint, &error));
    return fingerprint;
}

#define assert_changes(edit, expected)                                            \
    do {                                                                          \
        quad q;                                                                   \
        const dapple_fingerprint baked = fingerprint_of(reset(&q));               \
        edit;                                                                     \
        const dapple_fingerprint now = fingerprint_of(&q);                        \
        assert_int_equal(dapple_fingerprint_changes(&baked, &now), expected);     \
        assert_int_equal(memcmp(&baked, &now, sizeof now) != 0, (expected) != 0); \
    } while (0)

static void set_indices(quad *q, const char *digits) {
    for (int i = 0; i < 6; i++)
        q->indices[i] = (uint16_t)(digits[i] - '0');
}

static void names_what_changed(void **state) {
    (void)state;
    assert_changes(set_indices(&q, "132012"), DAPPLE_CHANGED_TRIANGLES);
    assert_changes(set_indices(&q, "120132"), DAPPLE_CHANGED_TRIANGLES);
    assert_changes(set_indices(&q, "021132"), DAPPLE_CHANGED_TRIANGLES);
    assert_changes(q.uvs[6] = 0.75000006f, DAPPLE_CHANGED_UVS);
    assert_changes(q.material.uv_transform[1][2] = 1, DAPPLE_CHANGED_TRANSFORM);
    assert_changes(q.texels[14]++, DAPPLE_CHANGED_ALPHA);
    assert_changes((q.image.width = 3, q.image.height = 5), DAPPLE_CHANGED_ALPHA);
    assert_changes(q.texture.tolerance = 0.01f, DAPPLE_CHANGED_ALPHA);
    assert_changes(q.alphas[3] = 0, DAPPLE_CHANGED_ALPHA);
    assert_changes(q.material.opaque_from = 0.6f, DAPPLE_CHANGED_CUTOFF);
    assert_changes(q.material.transparent_below = 0.4f, DAPPLE_CHANGED_CUTOFF);
    assert_changes(q.material.factor = 0.9f, DAPPLE_CHANGED_CUTOFF);
    assert_changes(q.material.sampler.wrap_v = DAPPLE_WRAP_CLAMP, DAPPLE_CHANGED_SAMPLER);
    assert_changes(q.material.sampler.filter = DAPPLE_FILTER_NEAREST, DAPPLE_CHANGED_SAMPLER);
    assert_changes(q.material.sampler.half_uvs = true, DAPPLE_CHANGED_SAMPLER);
    assert_changes(q.material.level = 3, DAPPLE_CHANGED_SETTINGS);
    assert_changes(q.material.allow_opaque = false, DAPPLE_CHANGED_SETTINGS);
    assert_changes(q.mesh.levels = q.texels, DAPPLE_CHANGED_SETTINGS);
    assert_changes((q.mesh.variants = &q.mesh.surface, q.mesh.variant_count = 1), 0x7e);
    char text[DAPPLE_CHANGES_TEXT_SIZE];
    assert_string_equal(dapple_describe_changes(DAPPLE_CHANGED_UVS | DAPPLE_CHANGED_SAMPLER, text),
                        "UVs, sampler");
    assert_non_null(strstr(dapple_describe_changes(~0u, text), ", settings"));
}

static void unweld(quad *q, float vertices[6][3]) {
    for (int i = 0; i < 6; i++) {
        memcpy(vertices[i], q->uvs + (size_t)2 * q->indices[i], 2 * sizeof(float));
        vertices[i][2] = q->alphas[q->indices[i]];
    }
    q->mesh.surface.uvs = (dapple_attribute){vertices, sizeof *vertices, DAPPLE_FLOAT32};
    q->mesh.surface.vertex_alpha = (dapple_attribute){&vertices[0][2], sizeof *vertices, DAPPLE_FLOAT32};
    q->mesh.indices = NULL;
    q->mesh.vertex_count = 6;
}

static void interleave(quad *q, uint8_t *rgba, size_t stride) {
    for (size_t i = 0; i < 15; i++)
        rgba[i / 5 * 32 + i % 5 * stride] = q->texels[i];
    q->image = (dapple_image){rgba, 5, 3, DAPPLE_UNORM8, stride, 32};
}

static void ignores_how_the_input_is_stored(void **state) {
    (void)state;
    const uint32_t wide[] = {0, 1, 2, 1, 3, 2};
    const uint16_t halves[] = {0, 0x8000, 0x3c00, 0, 0, 0x3c00, 0x3a00, 0x3c00};
    float vertices[6][3];
    uint8_t rgba[96] = {0};
    assert_changes((q.mesh.indices = wide, q.mesh.index_size = 4), 0);
    assert_changes((q.mesh.indices = NULL, q.mesh.topology = DAPPLE_TRIANGLE_STRIP), 0);
    assert_changes((q.mesh.surface.uvs.data = halves, q.mesh.surface.uvs.type = DAPPLE_FLOAT16), 0);
    assert_changes(unweld(&q, vertices), 0);
    assert_changes(interleave(&q, rgba, 4), 0);
    assert_changes(interleave(&q, rgba, 3), 0);
    assert_changes((q.material.sampler.fraction_bits = 8, q.mesh.priority = 1, q.mesh.weights = q.alphas), 0);
    assert_changes((dapple_hash_texture(&q.texture, NULL, &q.texture.hash, NULL), q.image.pixels = NULL), 0);
}

/* Stored bakes hold these values, on every platform and in every release. */
static void never_changes(void **state) {
    (void)state;
    quad q;
    const dapple_fingerprint fingerprint = fingerprint_of(reset(&q)),
                             stored = {0xa0d08a114aeaf5c8u, 0x08de5db864785979u, 0x3c2a712662c5ebbbu,
                                       0xbea51511ad41e0c6u, 0xc02e58f767e8c4c1u, 0x38bbf7d8c0940c7bu,
                                       0x79fc53f756e82004u};
    assert_memory_equal(&fingerprint, &stored, sizeof fingerprint);
}

static dapple_status count_load(void *user, dapple_image *mips, dapple_error *error) {
    (void)mips;
    (void)error;
    ++*(int *)user;
    return DAPPLE_OK;
}

static void is_the_same_on_any_threads_and_loads_a_texture_once(void **state) {
    (void)state;
    enum {
        COUNT = 1 << 20
    };
    uint64_t seed = 1;
    uint16_t *noise = malloc(COUNT * sizeof *noise);
    for (size_t i = 0; i < COUNT; i++)
        noise[i] = (uint16_t)random_bits(&seed);
    int loads = 0;
    quad q;
    reset(&q)->image = (dapple_image){.pixels = noise, .width = 2500, .height = 400, .type = DAPPLE_UNORM16};
    q.texture.load = count_load;
    q.texture.user = &loads;
    const dapple_mesh big = {.surface = {&q.material, {noise, 0, DAPPLE_UNORM16}, {0}},
                             .triangle_count = 100000,
                             .vertex_count = 300000};
    const dapple_mesh meshes[3] = {big, q.mesh, big};
    dapple_fingerprint one[3], many[3];
    assert_ok(dapple_fingerprint_meshes(meshes, 3, &(dapple_host){.threads = 1}, one, &error));
    assert_ok(dapple_fingerprint_meshes(meshes, 3, &(dapple_host){.threads = 5}, many, &error));
    assert_memory_equal(one, many, sizeof one);
    assert_memory_equal(&one[0], &one[2], sizeof *one);
    assert_int_equal(loads, 2);
    free(noise);
}

static void assert_stale(const dapple_set *set, const quad *q, uint32_t ignored, const char *words) {
    dapple_error error = {0};
    assert_int_equal(dapple_check_fresh(set, &q->mesh, 1, ignored, NULL, &error), DAPPLE_ERROR_DATA);
    assert_non_null(strstr(error.message, words));
}

static dapple_status check_quad(const void *set, const dapple_host *host) {
    quad q;
    return dapple_check_fresh(set, &reset(&q)->mesh, 1, 0, host, NULL);
}

static void checks_a_set_at_load(void **state) {
    (void)state;
    quad q;
    dapple_mesh_map map = {.triangle_count = 2, .fingerprint = fingerprint_of(reset(&q))};
    const dapple_set set = {.meshes = &map, .mesh_count = 1};
    assert_survives_failed_allocations(check_quad, &set);
    q.texels[0] = 1;
    assert_stale(&set, &q, 0, "mesh 0 has changed in alpha");
    assert_ok(dapple_check_fresh(&set, &q.mesh, 1, DAPPLE_CHANGED_ALPHA, NULL, &error));
    set_indices(&q, "132012");
    assert_stale(&set, &q, DAPPLE_CHANGED_ALPHA, "corner order");
    q.mesh.triangle_count = 1;
    assert_stale(&set, &q, 0, "had 2 triangles and now has 1");
    map.fingerprint = (dapple_fingerprint){0};
    assert_int_equal(check_quad(&set, NULL), DAPPLE_ERROR_UNSUPPORTED);
}

static void each_option_that_changes_bytes_changes_their_hash(void **state) {
    (void)state;
    dapple_bake_options options[12];
    for (int i = 0; i < 12; i++)
        options[i] = dapple_default_bake_options();
    options[0].isa = DAPPLE_ISA_SCALAR;
    options[0].max_unknown = -2;
    assert_int_equal(dapple_hash_bake_options(options), dapple_hash_bake_options(NULL));
    options[1].max_unknown = 0;
    options[2].fingerprints = false;
    options[3].target.max_bytes = 1000;
    options[4].target.merge = false;
    options[5].target.byte_indices = true;
    options[6].target.lossy = options[7].target.lossy = true;
    options[7].target.limits.max_lossy_level = 5;
    options[8].target.limits.max_2_state_level = 5;
    options[9].target.limits.max_4_state_level = 5;
    options[11].backend = (const void *)options;
    options[10].target.limits.max_records = 5;
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < i; j++)
            assert_int_not_equal(dapple_hash_bake_options(&options[i]),
                                 dapple_hash_bake_options(&options[j]));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_what_changed),
                                       cmocka_unit_test(ignores_how_the_input_is_stored),
                                       cmocka_unit_test(never_changes),
                                       cmocka_unit_test(each_option_that_changes_bytes_changes_their_hash),
                                       cmocka_unit_test(is_the_same_on_any_threads_and_loads_a_texture_once),
                                       cmocka_unit_test(checks_a_set_at_load)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
