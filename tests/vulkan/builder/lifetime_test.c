/* Replacing and releasing, with BLASes and frames that still need the old data. */
#include "vulkan/builder/rig.h"

#define BUILD VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR
#define UPDATE VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR

static const set_spec leaves = {
    .meshes = 2, .triangles = 40, .records_per_mesh = 20, .min_level = 3, .max_level = 4};
static test_blas blas, other;

static void assert_stale(const test_blas *expected, VkBuildAccelerationStructureModeKHR mode) {
    dapple_vk_stale stale[2];
    assert_int_equal(dapple_vk_get_stale(rig.builder, stale, 2), 1);
    assert_true(stale[0].blas == expected->structure.handle);
    assert_int_equal(stale[0].mode, mode);
}

static void replace(dapple_vk_set *set, const dapple_set *baked) {
    assert_ok(dapple_vk_replace(rig.builder, set, baked, NULL, &error));
}

static uint64_t retiring(void) {
    return dapple_vk_get_memory(rig.builder).retiring;
}

static void old_data_lives_until_its_blas_lets_go(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_set *old = rig_random_set(leaves), *new = rig_random_set(leaves);
    dapple_vk_set *set = rig_add(old, (dapple_vk_set_options){0});
    blas_build(&blas, set, old);
    replace(set, old);
    replace(set, new);
    assert_int_equal(dapple_vk_get_stale(rig.builder, NULL, 0), 0);
    rig_flush();
    assert_stale(&blas, BUILD);
    blas_build(&other, set, new);
    dapple_vk_frame(rig.builder, 9, 9);
    assert_blas_equals(&blas, old);
    assert_blas_equals(&other, new);

    blas_destroy(&blas);
    assert_int_equal(dapple_vk_get_stale(rig.builder, NULL, 0), 0);
    dapple_vk_frame(rig.builder, 11, 9);
    assert_true(retiring() > 0);
    dapple_vk_frame(rig.builder, 12, 10);
    assert_int_equal(retiring(), 0);
    assert_blas_equals(&other, new);
    blas_destroy(&other);
    dapple_set_destroy(old);
    dapple_set_destroy(new);
}

static void an_update_takes_a_replacement_of_the_same_layout(void **state) {
    (void)state;
    rig_start((dapple_vk_options){.updatable = true, .allow_disable = true});
    dapple_set *old = rig_random_set(leaves), *new = rig_with_other_states(old);
    dapple_vk_set *set = rig_add(old, (dapple_vk_set_options){0});
    blas_build(&blas, set, old);
    replace(set, new);
    rig_flush();
    assert_stale(&blas, UPDATE);
    assert_ok(dp_gpu_begin(&rig.gpu, &error));
    blas_record(&blas, set, new, UPDATE);
    assert_ok(dp_gpu_finish(&rig.gpu, &error));
    dapple_vk_idle(rig.builder);
    assert_int_equal(retiring() + dapple_vk_get_stale(rig.builder, NULL, 0), 0);
    assert_blas_equals(&blas, new);

    /* A null micromap, none at all, another index width, other levels and other counts each take a build. */
    const set_spec unlike[] = {{.meshes = 2, .triangles = 40},
                               {2, 40, 20, .unbaked_mesh = true},
                               {2, 40, 20, .index_size = 4},
                               {2, 40, 20, 5, .max_level = 5},
                               leaves};
    for (size_t i = 0; i < sizeof unlike / sizeof *unlike; i++) {
        dapple_set *changed = rig_random_set(unlike[i]);
        replace(set, changed);
        rig_flush();
        assert_stale(&blas, BUILD);
        dapple_set_destroy(changed);
    }
    /* So do other build flags. */
    assert_ok(dapple_vk_replace(rig.builder, set, new, &(dapple_vk_set_options){.fast_build = true}, &error));
    rig_flush();
    assert_stale(&blas, BUILD);
    assert_blas_equals(&blas, new);
    blas_destroy(&blas);
    dapple_set_destroy(old);
    dapple_set_destroy(new);
}

static void only_a_blas_that_would_change_is_stale(void **state) {
    (void)state;
    rig_start((dapple_vk_options){.updatable = true});
    dapple_set *baked = rig_random_set((set_spec){2, 40, 20, .unbaked_mesh = true});
    dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){0});
    blas = (test_blas){.first_mesh = 1, .mesh_count = 1};
    other = (test_blas){.mesh_count = 1};
    assert_ok(dp_gpu_begin(&rig.gpu, &error));
    blas_record(&blas, set, baked, BUILD);
    blas_record(&other, set, baked, BUILD);
    assert_ok(dp_gpu_finish(&rig.gpu, &error));
    assert_true(blas_lost_share(&blas, baked) == 1);
    rig_flush();
    assert_stale(&blas, BUILD);
    blas_destroy(&blas);
    blas_destroy(&other);
    dapple_set_destroy(baked);
}

static void a_late_compaction_is_a_replacement(void **state) {
    (void)state;
    rig_start((dapple_vk_options){.updatable = true});
    dapple_set *baked = rig_random_set(leaves);
    dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){.compact = true});
    blas_build(&blas, set, baked);
    rig_submit();
    assert_int_equal(dapple_vk_get_stale(rig.builder, NULL, 0), 0);
    dapple_vk_frame(rig.builder, 1, 1);
    rig_flush();
    assert_stale(&blas, UPDATE);
    assert_blas_equals(&blas, baked);
    blas_destroy(&blas);
    dapple_set_destroy(baked);
}

static void releasing_a_set_in_use_is_refused(void **state) {
    (void)state;
    static log_text log;
    rig_start((dapple_vk_options){.log = write_into(&log)});
    dapple_set *baked = rig_random_set(leaves);
    rig_add(baked, (dapple_vk_set_options){0});
    dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){.name = "oak\nleaves"});
    blas_build(&blas, set, baked);
    const uint64_t held = dapple_vk_get_memory(rig.builder).current;
    dapple_error refusal;
    assert_int_equal(dapple_vk_release(rig.builder, set, &refusal), DAPPLE_ERROR_ARGUMENT);
    assert_holds(refusal.message, "set 1 \"oak?leaves\" is still in use by BLAS 0x");
    assert_int_equal(dapple_vk_release_all(rig.builder, NULL), DAPPLE_ERROR_ARGUMENT);
    assert_int_equal(dapple_vk_get_memory(rig.builder).current, held);
    assert_blas_equals(&blas, baked);

    /* A copy of the BLAS holds it too. The builder never looks behind a handle. */
    const VkAccelerationStructureKHR copy = (VkAccelerationStructureKHR)&other;
    assert_ok(dapple_vk_track_copy(rig.builder, copy, blas.structure.handle, &error));
    blas_destroy(&blas);
    assert_int_equal(dapple_vk_release(rig.builder, set, NULL), DAPPLE_ERROR_ARGUMENT);
    dapple_vk_untrack(rig.builder, copy);
    assert_ok(dapple_vk_release_all(rig.builder, &error));
    assert_int_equal(retiring(), held);
    dapple_vk_idle(rig.builder);
    assert_int_equal(dapple_vk_get_memory(rig.builder).allocated, 0);
    const char *const events[] = {"staged set 1", "built set 1", "failed: set 1", "released set 1", "freed "};
    for (size_t i = 0; i < 5; i++)
        assert_holds(log.text, events[i]);
    dapple_set_destroy(baked);
}

static void a_frame_in_flight_keeps_what_it_uses(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set(leaves);
    dapple_vk_frame(rig.builder, 4, 3);
    dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){.compact = true});
    rig_submit();
    assert_ok(dapple_vk_release(rig.builder, set, &error));
    const dapple_vk_memory before = dapple_vk_get_memory(rig.builder);
    dapple_vk_frame(rig.builder, 4, 9);
    dapple_vk_frame(rig.builder, 6, 4);
    assert_true(before.retiring > 0 && before.temporary > 0);
    assert_int_equal(retiring(), before.retiring);
    assert_int_equal(dapple_vk_get_memory(rig.builder).temporary, before.temporary);
    vkQueueWaitIdle(rig.gpu.queue);
    dapple_vk_frame(rig.builder, 7, 5);
    assert_int_equal(retiring() + dapple_vk_get_memory(rig.builder).temporary, 0);
    dapple_set_destroy(baked);
}

static void a_mesh_fetched_before_a_replacement_keeps_its_data(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set(leaves);
    dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){0});
    rig_flush();
    replace(set, baked);
    const dapple_vk_mesh early = dapple_vk_get_mesh(set, 0);
    const VkAccelerationStructureKHR handle = (VkAccelerationStructureKHR)&other;
    rig_submit();
    assert_ok(dapple_vk_track(rig.builder, handle, 0, &early, 1, &error));
    rig_flush();
    assert_true(retiring() > 0 && dapple_vk_get_stale(rig.builder, NULL, 0) == 1);
    dapple_vk_untrack(rig.builder, handle);
    dapple_vk_idle(rig.builder);
    dapple_error refusal;
    assert_int_equal(dapple_vk_track(rig.builder, handle, 0, &early, 1, &refusal), DAPPLE_ERROR_ARGUMENT);
    assert_holds(refusal.message, "version 1 has been freed");
    dapple_set_destroy(baked);
}

static void many_blases_come_and_go(void **state) {
    (void)state;
    enum {
        COUNT = 1000
    };
    static char handles[COUNT];
    bool tracked[COUNT] = {0};
    uint32_t count = 0;
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set(leaves);
    const dapple_vk_mesh unbuilt = dapple_vk_get_mesh(rig_add(baked, (dapple_vk_set_options){0}), 0);
    rig_flush();
    for (uint32_t step = 0; step < 20 * COUNT; step++) {
        const uint32_t i = random_below(&rig.seed, COUNT);
        count -= tracked[i];
        count += tracked[i] = random_below(&rig.seed, 2);
        if (tracked[i])
            assert_ok(dapple_vk_track(rig.builder, (VkAccelerationStructureKHR)&handles[i], 0, &unbuilt, 1,
                                      &error));
        else
            dapple_vk_untrack(rig.builder, (VkAccelerationStructureKHR)&handles[i]);
    }
    static dapple_vk_stale stale[COUNT];
    assert_int_equal(dapple_vk_get_stale(rig.builder, stale, COUNT), count);
    for (uint32_t i = 0; i < count; i++)
        assert_true(tracked[(char *)stale[i].blas - handles]);
    dapple_set_destroy(baked);
}

static void the_report_maps_meshes_to_micromaps_and_blases(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set(leaves);
    dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){.name = "oak"});
    blas_build(&blas, set, baked);
    replace(set, baked);
    rig_flush();
    log_text report;
    dapple_vk_report(rig.builder, write_into(&report));
    const char *const facts[] = {dapple_vk_path_name(rig.path),
                                 "pipeline flags 0x1000000",
                                 "set 0 \"oak\" version 1: retiring",
                                 "set 0 \"oak\" version 2: live",
                                 ": 30 records; sizes: built ",
                                 "triangles 0 to 39: micromap 0 from record 10",
                                 "needs a rebuild\n  mesh 0 of set 0 \"oak\" version 1"};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        assert_holds(report.text, facts[i]);
    blas_destroy(&blas);
    dapple_set_destroy(baked);
}

#define EVERYWHERE                                                                                     \
    RIG_TEST(old_data_lives_until_its_blas_lets_go), RIG_TEST(only_a_blas_that_would_change_is_stale), \
        RIG_TEST(releasing_a_set_in_use_is_refused), RIG_TEST(a_frame_in_flight_keeps_what_it_uses),   \
        RIG_TEST(a_mesh_fetched_before_a_replacement_keeps_its_data)

int main(void) {
    const struct CMUnitTest shader[] = {EVERYWHERE, RIG_TEST(many_blases_come_and_go)};
    const struct CMUnitTest extension[] = {EVERYWHERE,
                                           RIG_TEST(an_update_takes_a_replacement_of_the_same_layout),
                                           RIG_TEST(a_late_compaction_is_a_replacement),
                                           RIG_TEST(the_report_maps_meshes_to_micromaps_and_blases)};
    rig_prepare();
    int failures = rig_run("neither", shader);
    failures += rig_run("EXT", extension);
    return failures + rig_run("KHR", extension);
}
