/* Each other form of an input gives the bake, the fingerprint and the verdict of its plain form. */
#include "base/blocks.h"
#include "core/bake/bakes.h"
#include "support/failing_allocator.h"

#include <string.h>

static void assert_same_bake(const dapple_mesh *other, const dapple_mesh *plain) {
    dapple_set *expected = bake_meshes(plain, 1, NULL), *found = NULL;
    const dapple_host host = {.threads = 3};
    assert_ok(dapple_bake(other, 1, NULL, &host, &found, NULL, &error));
    assert_int_equal(hash_set(found), hash_set(expected));
    assert_ok(dapple_check_fresh(expected, other, 1, 0, NULL, &error));
    assert_ok(dapple_check_fresh(found, plain, 1, 0, NULL, &error));

    /* Spoiled states give the verifier something to find. */
    for (size_t i = 0; i < found->state_bytes; i += 3)
        ((uint8_t *)found->states)[i] &= 0x55;
    dapple_verdict verdicts[2] = {0};
    assert_ok(dapple_verify(found, other, 1, &host, &verdicts[0], NULL, &error));
    assert_ok(dapple_verify(found, plain, 1, &host, &verdicts[1], NULL, &error));
    assert_int_equal(verdicts[0].total.wrong_triangles, verdicts[1].total.wrong_triangles);
    assert_within(verdicts[0].total.wrong_area, verdicts[1].total.wrong_area, 0);
    assert_within(verdicts[0].total.area, verdicts[1].total.area, 0);
    dapple_set_destroy(expected);
    dapple_set_destroy(found);
}

/* Random blocks in runs, with gaps between blocks and between rows, and the same texels as plain bytes. */
static dapple_image random_blocks(test_mesh *owner, uint64_t *seed, dapple_type type, uint32_t width,
                                  uint32_t height, dapple_image *plain) {
    const size_t size = dp_block_bytes(type), across = (width + 3) / 4, down = (height + 3) / 4;
    const bool packed = random_below(seed, 2);
    const size_t stride = packed ? size : size + 3, row = across * stride + (packed ? 0 : 5);
    uint8_t *blocks = test_mesh_allocate(owner, row * down), block[16] = {0}, decoded[16];
    uint8_t *texels = test_mesh_allocate(owner, (size_t)width * height);
    for (size_t b = 0; b < across * down; b++) {
        for (size_t i = random_below(seed, 24); i < 16; i++)
            block[i] = (uint8_t)random_bits(seed);
        memcpy(blocks + b / across * row + b % across * stride, block, size);
        dp_decode_blocks(type, block, 0, 1, decoded);
        for (size_t i = 0; i < 16; i++) {
            const size_t x = b % across * 4 + i % 4, y = b / across * 4 + i / 4;
            if (x < width && y < height)
                texels[y * width + x] = decoded[i];
        }
    }
    *plain = (dapple_image){texels, width, height, DAPPLE_UNORM8, 0, 0};
    return (dapple_image){blocks, width, height, type, packed ? 0 : stride, packed ? 0 : row};
}

static dapple_status load_blocks(void *user, dapple_image *mips, dapple_error *error) {
    (void)error;
    memcpy(mips, user, 2 * sizeof *mips);
    return DAPPLE_OK;
}

static dapple_status bake_and_verify(const void *mesh, const dapple_host *host) {
    dapple_set *set;
    dapple_verdict verdict;
    dapple_status status = dapple_bake(mesh, 1, NULL, host, &set, NULL, NULL);
    if (status == DAPPLE_OK)
        status = dapple_verify(set, mesh, 1, host, &verdict, NULL, NULL);
    dapple_set_destroy(set);
    return status;
}

static void blocks_bake_as_their_texels_with_a_tolerance(void **state) {
    (void)state;
    uint64_t seed = 1;
    uint32_t tried = 0;
    for (dapple_type type = DAPPLE_BC1_RED; type <= DAPPLE_BC7_ALPHA; type++) {
        if (!dp_block_bytes(type))
            continue;
        test_mesh *input = test_mesh_foliage(tried++, 8, 6, 0.2, 6);
        dapple_material *material = &input->surfaces[0].material;
        const uint32_t width = type == DAPPLE_BC4_RED ? 700 : 2 + random_below(&seed, 60);
        const uint32_t height = type == DAPPLE_BC4_RED ? 401 : 2 + random_below(&seed, 60);
        dapple_image texels[2], blocks[2];
        for (uint32_t mip = 0; mip < 2; mip++)
            blocks[mip] = random_blocks(input, &seed, type, width >> mip, height >> mip, &texels[mip]);
        const bool exact = type == DAPPLE_BC1_ALPHA || type == DAPPLE_BC2_ALPHA || type >= DAPPLE_BC7_RED;
        material->texture = &(dapple_texture){texels, 2, .tolerance = exact ? 0 : 0.03f + 2.0f / 255};
        material->sampler.last_mip = tried % 2;

        dapple_texture texture = {blocks, .mip_count = 2};
        dapple_material compressed = *material;
        dapple_mesh mesh = input->mesh;
        compressed.texture = &texture;
        mesh.surface.material = &compressed;
        assert_same_bake(&mesh, &input->mesh);
        if (tried == 1)
            assert_survives_failed_allocations(bake_and_verify, &mesh);

        dapple_image sizes[2] = {{NULL, width, height, type, 0, 0},
                                 {NULL, width / 2, height / 2, type, 0, 0}};
        texture = (dapple_texture){sizes, 2, .load = load_blocks, .user = blocks};
        dapple_prepared *prepared = NULL;
        assert_ok(dapple_prepare(&compressed, NULL, &prepared, &error));
        compressed.prepared = prepared;
        assert_same_bake(&mesh, &input->mesh);
        compressed.prepared = NULL;
        dapple_prepared_destroy(prepared);
        /* Blocks that come unannounced would be baked without their tolerance. */
        sizes[0].type = sizes[1].type = DAPPLE_UNORM8;
        assert_int_equal(bake_and_verify(&mesh, NULL), DAPPLE_ERROR_ARGUMENT);
        test_mesh_destroy(input);
    }
    assert_int_equal(tried, 19);
}

static void signed_uvs_bake_as_their_floats(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 2; round < 12; round++) {
        test_mesh *input = test_mesh_foliage((uint32_t)round, 32, 8, 0.5, 5);
        const size_t count = (size_t)2 * input->mesh.vertex_count;
        int16_t *wholes = test_mesh_allocate(input, count * sizeof *wholes);
        float *floats = test_mesh_allocate(input, count * sizeof *floats);
        for (size_t i = 0; i < count; i++) {
            wholes[i] = (int16_t)(i ? (int)random_below(&seed, 65536) - 32768 : -32768);
            floats[i] = round % 2 ? (float)wholes[i] : fmaxf((float)wholes[i] / 32767, -1);
        }
        float(*transform)[3] = input->surfaces[0].material.uv_transform;
        transform[0][0] = transform[1][1] = round % 2 ? 1 / 16384.0f : 1;
        dapple_mesh mesh = input->mesh, plain = mesh;
        mesh.surface.uvs = (dapple_attribute){wholes, 0, round % 2 ? DAPPLE_SINT16 : DAPPLE_SNORM16};
        plain.surface.uvs = (dapple_attribute){floats, 0, DAPPLE_FLOAT32};
        assert_same_bake(&mesh, &plain);
        test_mesh_destroy(input);
    }
}

static void positions_give_area_weights(void **state) {
    (void)state;
    uint64_t seed = 3;
    test_mesh *input = test_mesh_foliage(1, 256, 60, 0.4, 8);
    input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    float(*positions)[4] = test_mesh_allocate(input, input->mesh.vertex_count * sizeof *positions);
    for (uint32_t i = 0; i < 3 * input->mesh.vertex_count; i++)
        positions[i / 3][i % 3] = (float)pow(random_between(&seed, -3, 3), 3);
    positions[input->corners[7][0]][1] = NAN;
    dapple_mesh mesh = input->mesh, weighed = mesh;
    mesh.weights = NULL;
    mesh.positions = (dapple_attribute){positions, sizeof *positions, DAPPLE_FLOAT32};
    float weights[60] = {0};
    assert_ok(dapple_area_weights(&mesh, weights, &error));
    for (uint32_t t = 0; t < 60; t++) {
        double sides[3] = {0};
        for (int i = 0; i < 9; i++)
            sides[i / 3] += pow(positions[input->corners[t][i / 3]][i % 3] -
                                    positions[input->corners[t][(i / 3 + 1) % 3]][i % 3],
                                2);
        const double heron = sqrt(4 * sides[0] * sides[1] - pow(sides[0] + sides[1] - sides[2], 2)) / 4;
        assert_within(weights[t], isnan(heron) ? 0 : heron, 1e-3);
    }
    weighed.weights = weights;
    assert_same_bake(&mesh, &weighed);
    weighed.positions = (dapple_attribute){positions[0] + 1, sizeof *positions, DAPPLE_FLOAT32};
    assert_same_bake(&mesh, &weighed); /* weights win over positions */
    assert_survives_failed_allocations(bake_and_verify, &mesh);
    test_mesh_destroy(input);
}

static void an_empty_mesh_needs_no_material(void **state) {
    (void)state;
    test_mesh *input = test_mesh_foliage(1, 32, 8, 0.5, 4);
    const dapple_mesh meshes[3] = {[1] = input->mesh};
    dapple_set *set = bake_meshes(meshes, 3, NULL), *alone = bake_test_mesh(input);
    assert_true(set->mesh_count == 3 && dapple_set_bytes(set) == dapple_set_bytes(alone));
    assert_ok(dapple_check_fresh(set, meshes, 3, 0, NULL, &error));
    assert_int_equal(bake_and_verify(meshes, NULL), DAPPLE_OK);
    assert_int_equal(bake_and_verify(&(dapple_mesh){.triangle_count = 1, .vertex_count = 3}, NULL),
                     DAPPLE_ERROR_ARGUMENT);
    dapple_set_destroy(set);
    dapple_set_destroy(alone);
    test_mesh_destroy(input);
}

static void finer_mips_need_not_be_resident(void **state) {
    (void)state;
    uint32_t tried = 0;
    for (uint32_t seed = 0; seed < 80; seed++) {
        test_mesh *input = test_mesh_random(seed, VARY_MIPS | VARY_SAMPLER | VARY_IMAGE_LAYOUT);
        test_surface *surface = &input->surfaces[0];
        const uint32_t first = surface->material.texture ? surface->material.sampler.first_mip : 0;
        if (first) {
            dapple_set *whole = bake_test_mesh(input);
            surface->texture.first_resident_mip = first;
            for (uint32_t mip = 0; mip < first; mip++)
                surface->mips[mip].pixels = NULL;
            dapple_set *set = bake_test_mesh(input);
            assert_int_equal(hash_set(set), hash_set(whole));
            assert_verified(input, set);
            assert_ok(dapple_check_fresh(set, &input->mesh, 1, 0, NULL, &error));
            *(uint8_t *)surface->mips[first].pixels ^= 1;
            assert_int_equal(dapple_check_fresh(set, &input->mesh, 1, 0, NULL, NULL), DAPPLE_ERROR_DATA);
            surface->material.sampler.first_mip--;
            assert_int_equal(bake_and_verify(&input->mesh, NULL), DAPPLE_ERROR_ARGUMENT);
            dapple_set_destroy(whole);
            dapple_set_destroy(set);
            tried++;
        }
        test_mesh_destroy(input);
    }
    assert_true(tried > 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_bake_as_their_texels_with_a_tolerance),
        cmocka_unit_test(signed_uvs_bake_as_their_floats), cmocka_unit_test(positions_give_area_weights),
        cmocka_unit_test(an_empty_mesh_needs_no_material), cmocka_unit_test(finer_mips_need_not_be_resident)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
