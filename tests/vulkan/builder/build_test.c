/* What a driver would find equals the bake, on each path. */
#include "vulkan/builder/rig.h"

#include <dapple/pack.h>

static test_blas blas;

/* Builds a set, and leaves its BLAS for more questions. */
static dapple_vk_set *build_and_compare(set_spec spec, dapple_vk_set_options options) {
    dapple_set *baked = rig_random_set(spec);
    dapple_vk_set *set = rig_add(baked, options);
    blas_build(&blas, set, baked);
    assert_blas_equals(&blas, baked);
    assert_false(dapple_vk_get_set_info(set).lowered);
    dapple_set_destroy(baked);
    return set;
}

static layer_hit any_hit(uint32_t geometry) {
    return blas_find(&blas, geometry, 0, 0.3, 0.3);
}

static void random_sets_are_built_unchanged(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    for (uint32_t round = 0; round < 12; round++) {
        const set_spec spec = {.meshes = 1 + random_below(&rig.seed, 4),
                               .triangles = 1 + random_below(&rig.seed, 150),
                               .records_per_mesh = random_below(&rig.seed, 60),
                               .max_level = 4,
                               .index_size = 1u << round % 3,
                               .unbaked_mesh = round % 4 == 3};
        build_and_compare(spec, (dapple_vk_set_options){.fast_build = round & 1});
        blas_destroy(&blas);
    }
}

static void indices_get_a_width_that_the_device_takes(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    const uint32_t byte = rig.path == DAPPLE_VK_KHR ? 1 : 2;
    const struct {
        uint32_t given, records, expected;
    } cases[] = {{1, 128, byte}, {1, 129, 2},   {1, 252, 2}, {2, 3, 2},
                 {2, 32768, 2},  {2, 32769, 4}, {4, 3, 4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const set_spec spec = {.meshes = cases[i].records > 300 ? 1 : 2,
                               .triangles = cases[i].records + 40,
                               .records_per_mesh = cases[i].records,
                               .max_level = 2,
                               .index_size = cases[i].given};
        build_and_compare(spec, (dapple_vk_set_options){0});
        if (rig.path != DAPPLE_VK_SHADER)
            assert_int_equal(any_hit(0).index_size, cases[i].expected);
        blas_destroy(&blas);
    }
}

static void special_indices_alone_take_a_null_micromap(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    const dapple_vk_set *set =
        build_and_compare((set_spec){.meshes = 2, .triangles = 9}, (dapple_vk_set_options){.compact = true});
    assert_int_equal(rig.layer->live_micromaps, 0);
    assert_int_equal(any_hit(1).null_micromap, rig.path != DAPPLE_VK_SHADER);
    assert_int_equal(dapple_vk_get_mesh(set, 1).ranges[0].micromap, DAPPLE_VK_NO_MICROMAP);
    assert_false(dapple_vk_get_set_info(set).compacting);
    blas_destroy(&blas);
}

static void sets_with_no_micromap_cost_nothing(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    rig_add(&(dapple_set){0}, (dapple_vk_set_options){0});
    build_and_compare((set_spec){.meshes = 1, .triangles = 9, .unbaked_mesh = true},
                      (dapple_vk_set_options){0});
    assert_int_equal(dapple_vk_get_memory(rig.builder).allocated, 0);
    blas_destroy(&blas);
}

static void level_12_is_built_unchanged(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    build_and_compare((set_spec){1, 200, 2, .min_level = 12, .max_level = 12}, (dapple_vk_set_options){0});
    blas_destroy(&blas);
}

static void a_loaded_pack_builds(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set((set_spec){3, 50, 20, .max_level = 5});
    void *bytes = NULL;
    size_t size = 0;
    dapple_pack *pack = NULL;
    assert_ok(dapple_pack_save(&(dapple_pack){.set = baked}, NULL, &bytes, &size, &error));
    assert_ok(dapple_pack_load(bytes, size, 1u << 20, NULL, &pack, &error));
    const dapple_vk_set *set = rig_add(pack->set, (dapple_vk_set_options){0});
    dapple_pack_destroy(pack);
    dapple_pack_data_free(bytes, NULL);
    blas_build(&blas, set, baked);
    assert_blas_equals(&blas, baked);
    blas_destroy(&blas);
    dapple_set_destroy(baked);
}

static void compaction_shrinks_and_keeps_every_state(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set((set_spec){3, 90, 70, 3, 4, .format = DAPPLE_FORMAT_4_STATE});
    rig_add(baked, (dapple_vk_set_options){0});
    dapple_vk_set *sets[] = {rig_add(baked, (dapple_vk_set_options){.compact = true}),
                             rig_add(baked, (dapple_vk_set_options){.compact = true, .fast_build = true})};
    const uint64_t before = dapple_vk_get_set_info(sets[1]).bytes;
    rig_flush();
    assert_true(dapple_vk_get_set_info(sets[1]).compacting);
    for (uint32_t i = 0; i < 2; i++) {
        blas_build(&blas, sets[i], baked);
        dapple_vk_idle(rig.builder);
        assert_blas_equals(&blas, baked);
        assert_true(any_hit(0).compacted);
        assert_int_equal(any_hit(0).fast_build, i);
        blas_destroy(&blas);
    }
    assert_false(dapple_vk_get_set_info(sets[1]).compacting);
    assert_true(dapple_vk_get_set_info(sets[1]).bytes < before);
    assert_int_equal(dapple_vk_get_memory(rig.builder).retiring, 0);
    dapple_set_destroy(baked);
}

/* ---- On small devices: levels 3 and 4, 6 if lossy, and on KHR 50 records ---- */

static void levels_are_lowered_safely(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set((set_spec){2, 60, 20, 5, 6, .format = DAPPLE_FORMAT_4_STATE});
    const dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){0});
    blas_build(&blas, set, baked);
    const double lost = blas_lost_share(&blas, baked);
    assert_true(lost > 0 && lost < 0.5 && dapple_vk_get_set_info(set).lowered);
    blas_destroy(&blas);
    dapple_set_destroy(baked);

    /* 2-state data has a limit of its own, which the layer checks. */
    baked = rig_random_set((set_spec){1, 60, 20, 4, 4, .format = DAPPLE_FORMAT_2_STATE});
    assert_true(dapple_vk_get_set_info(rig_add(baked, (dapple_vk_set_options){0})).lowered);
    rig_flush();
    dapple_set_destroy(baked);
}

static void lossy_builds_use_their_own_limit(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    const dapple_vk_set_options lossy = {.lossy = true};
    const bool khr = rig.path == DAPPLE_VK_KHR;
    const dapple_vk_set *set =
        build_and_compare((set_spec){2, 60, 20, 4, khr ? 6 : 4, .format = DAPPLE_FORMAT_4_STATE}, lossy);
    assert_int_equal(dapple_vk_get_set_info(set).lossy, khr);
    assert_int_equal(any_hit(0).lossy, khr);
    blas_destroy(&blas);
    set = build_and_compare((set_spec){2, 60, 20, .max_level = 3}, lossy);
    assert_false(dapple_vk_get_set_info(set).lossy || any_hit(0).lossy);
    blas_destroy(&blas);
}

static void a_mesh_past_the_record_limit_is_split(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    const dapple_vk_set *set =
        build_and_compare((set_spec){2, 200, 120, .max_level = 3}, (dapple_vk_set_options){0});
    const dapple_vk_mesh mesh = dapple_vk_get_mesh(set, 0);
    assert_true(mesh.range_count >= 3 && mesh.ranges[0].micromap != mesh.ranges[1].micromap);
    assert_int_equal(dapple_vk_get_set_info(set).micromap_count, rig.layer->live_micromaps);
    blas_destroy(&blas);

    for (uint32_t size = 2; size <= 4; size += 2) {
        VkAccelerationStructureGeometryKHR geometry = {
            .geometry.triangles.indexType = size == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32};
        VkAccelerationStructureBuildRangeInfoKHR range = {
            .primitiveCount = 200, .primitiveOffset = 64, .firstVertex = 7};
        assert_ok(dapple_vk_attach(&mesh, 2, &geometry, &range, &error));
        assert_int_equal(range.primitiveOffset, 64 + 3 * size * mesh.ranges[2].first_triangle);
        assert_int_equal(range.firstVertex, 7);
    }
}

static void attaching_to_another_mesh_is_refused(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    const dapple_vk_set *set =
        build_and_compare((set_spec){1, 20, 5, .max_level = 2}, (dapple_vk_set_options){.name = "fern"});
    blas_destroy(&blas);
    const dapple_vk_mesh mesh = dapple_vk_get_mesh(set, 0);
    VkAccelerationStructureGeometryKHR geometry = {0};
    VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount = 21};
    dapple_error error;
    assert_int_equal(dapple_vk_attach(&mesh, 0, &geometry, &range, &error), DAPPLE_ERROR_ARGUMENT);
    assert_holds(error.message, "\"fern\": mesh 0 was baked with 20 triangles and the geometry has 21");
    assert_true(!geometry.geometry.triangles.pNext && range.primitiveCount == 21);
    assert_int_equal(dapple_vk_attach(&mesh, 1, &geometry, &range, &error), DAPPLE_ERROR_ARGUMENT);
    assert_null(dapple_vk_get_mesh(set, 1).ranges[0].chain);
}

#define EVERYWHERE                                                                                          \
    RIG_TEST(random_sets_are_built_unchanged), RIG_TEST(indices_get_a_width_that_the_device_takes),         \
        RIG_TEST(special_indices_alone_take_a_null_micromap), RIG_TEST(sets_with_no_micromap_cost_nothing), \
        RIG_TEST(level_12_is_built_unchanged), RIG_TEST(a_loaded_pack_builds),                              \
        RIG_TEST(attaching_to_another_mesh_is_refused)

int main(void) {
    const struct CMUnitTest shader[] = {EVERYWHERE};
    const struct CMUnitTest extension[] = {EVERYWHERE, RIG_TEST(compaction_shrinks_and_keeps_every_state)};
    const struct CMUnitTest small_ext[] = {RIG_TEST(levels_are_lowered_safely),
                                           RIG_TEST(lossy_builds_use_their_own_limit)};
    const struct CMUnitTest small_khr[] = {
        RIG_TEST(levels_are_lowered_safely), RIG_TEST(lossy_builds_use_their_own_limit),
        RIG_TEST(a_mesh_past_the_record_limit_is_split), RIG_TEST(compaction_shrinks_and_keeps_every_state)};
    rig_prepare();
    int failures = rig_run("neither", shader);
    failures += rig_run("EXT", extension);
    failures += rig_run("KHR", extension);
    failures += rig_run("EXT 3 4", small_ext);
    return failures + rig_run("KHR 3 4 6 50", small_khr);
}
