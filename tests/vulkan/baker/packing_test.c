/* Numbering, comparing and packing, on inputs that span many workgroups and waves. */
#include "vulkan/baker/device_bakes.h"

/* Wherever the first recording ends, the result says the same. */
static void any_cap_on_work_gives_the_same_counts(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, 32, 20, 0.3, 4);
    const dapple_vk_input on_host = {.meshes = &input->mesh, .mesh_count = 1};
    const dapple_vk_bake_options options = {.max_bytes = 1000};
    dapple_vk_bake_result whole, result;
    dapple_set_destroy(bake_resident(&on_host, &options, &whole));
    assert_true(whole.lowered);
    for (uint32_t cap = 1024, frames = 2; frames > 1; cap += 1024) {
        dapple_vk_bake *bake;
        assert_ok(dapple_vk_bake_begin(device.baker, &on_host, &options, &bake, &error));
        frames = run_frames(cap);
        assert_ok(dapple_vk_bake_get_result(bake, &result, &error));
        assert_true(result.lowered);
        assert_int_equal(result.wanted_bytes, whole.wanted_bytes);
        dapple_vk_bake_release(bake);
    }
    test_mesh_destroy(input);
}

/* Small records of both formats beside several waves of large ones, under caps on bytes and on work. */
static void waves_with_small_records(void **unused) {
    (void)unused;
    enum {
        MESHES = 6
    };
    const seed_range seeds = seeds_to_try(4);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        static const uint32_t levels[MESHES] = {1, 7, 2, 7, 1, 2};
        test_mesh *inputs[MESHES];
        dapple_mesh meshes[MESHES];
        for (uint32_t m = 0; m < MESHES; m++) {
            inputs[m] = test_mesh_foliage(seed * MESHES + m, 32, levels[m] > 2 ? 30 : 150, 0.2, levels[m]);
            if (seed % 2 && m >= 3)
                inputs[m]->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
            meshes[m] = inputs[m]->mesh;
        }
        const dapple_vk_input input = {.meshes = meshes, .mesh_count = MESHES};
        const dapple_vk_bake_options options = {.max_bytes = seed % 4 < 2 ? 0 : 140000, .lookup = true};
        dapple_set *set = bake_resident(&input, &options, NULL);
        dapple_verdict verdict;
        assert_ok(dapple_verify(set, meshes, MESHES, NULL, &verdict, NULL, &error));
        assert_int_equal(verdict.total.wrong_triangles, 0);
        dapple_vk_bake *bake;
        assert_ok(dapple_vk_bake_begin(device.baker, &input, &options, &bake, &error));
        run_frames(30000);
        dapple_set *again = download(bake);
        assert_int_equal(hash_set(again), hash_set(set));
        dapple_vk_bake_release(bake);
        dapple_set_destroy(again);
        dapple_set_destroy(set);
        for (uint32_t m = 0; m < MESHES; m++)
            test_mesh_destroy(inputs[m]);
    }
}

/* Both sides of the count at which a lane of a scan takes several triangles, with and without lowering. */
static void many_triangles_are_right(void **unused) {
    (void)unused;
    for (uint32_t count = 131072; count <= 131073; count++) {
        test_mesh *input = test_mesh_foliage(1, 64, count, 0.03, 3);
        for (uint32_t capped = 0; capped < 2; capped++) {
            dapple_vk_bake_result result;
            dapple_set *set = bake_resident(
                &(dapple_vk_input){.meshes = &input->mesh, .mesh_count = 1},
                &(dapple_vk_bake_options){.max_bytes = capped ? 4 * count + 400000 : 0}, &result);
            assert_int_equal(result.lowered, capped);
            assert_verified(input, set);
            dapple_set_destroy(set);
        }
        test_mesh_destroy(input);
    }
}

/* The mips' copies are larger than a wave would otherwise be. */
static void mips_in_the_output_stay_clear_of_the_words(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, 512, 170, 0.5, 7);
    dapple_set *set = bake_on_device(&input->mesh, 1);
    assert_verified(input, set);
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

/* Each texel covers two words, and far into a job those of one state add nothing to its hash. */
static void records_that_differ_only_far_in_are_kept_apart(void **unused) {
    (void)unused;
    static uint8_t texels[32][64];
    texels[24][2] = texels[26][32 + 2] = 255;
    const float uvs[] = {0, 0, 0.5f, 0, 0, 1, 0.5f, 0, 1, 0, 0.5f, 1};
    test_mesh *input = test_mesh_plain(*texels, 64, 32, uvs, 2, 7);
    input->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
    input->surfaces[0].material.sampler.filter = DAPPLE_FILTER_NEAREST;
    dapple_set *set = bake_on_device(&input->mesh, 1);
    for (uint32_t t = 0; t < 2; t++)
        assert_int_equal(dapple_lookup(set, 0, t, 2.5f / 32, 24.5f / 32), t == 0);
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

/* Whichever workgroup comes first, a shared record belongs to its first triangle, so the bytes repeat. */
static void records_lie_in_the_order_of_first_use(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, 64, 60000, 0.05, 2);
    dapple_set *set = bake_on_device(&input->mesh, 1);
    int64_t next = 0;
    for (uint32_t t = 0; t < input->mesh.triangle_count; t++) {
        const int64_t record = dapple_triangle_record(set->meshes, t);
        assert_true(record <= next);
        next += record == next;
    }
    assert_int_equal(next, set->record_count);
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_cap_on_work_gives_the_same_counts),
        cmocka_unit_test(waves_with_small_records),
        cmocka_unit_test(many_triangles_are_right),
        cmocka_unit_test(mips_in_the_output_stay_clear_of_the_words),
        cmocka_unit_test(records_that_differ_only_far_in_are_kept_apart),
        cmocka_unit_test(records_lie_in_the_order_of_first_use),
    };
    return run_on_device(tests, COUNT(tests));
}
