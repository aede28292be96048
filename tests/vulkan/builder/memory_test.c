/* Budgets, accounts, the scratch limit, the application's allocator, and a long run. */
#include "vulkan/builder/rig.h"

#define BUILD VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR

static test_blas blas;

static void tiny_sets_share_allocations_and_one_build(void **state) {
    (void)state;
    enum {
        COUNT = 2000
    };
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set((set_spec){1, 4, 2, .max_level = 3});
    const layer_controls before = *rig.layer;
    const dapple_vk_set *last = NULL;
    for (uint32_t i = 0; i < COUNT; i++)
        last = rig_add(baked, (dapple_vk_set_options){0});
    rig_flush();
    assert_in_range(rig.layer->allocations - before.allocations, 2, 16);
    assert_int_equal(rig.layer->build_calls - before.build_calls, rig.path != DAPPLE_VK_SHADER);
    assert_matches(last, baked);
    dapple_set_destroy(baked);
}

static void scratch_stays_under_its_limit(void **state) {
    (void)state;
    rig_start((dapple_vk_options){.scratch_limit = 4000});
    dapple_set *small = rig_random_set((set_spec){1, 40, 30, .min_level = 4, .max_level = 4}),
               *large = rig_random_set((set_spec){3, 200, 150, .min_level = 4, .max_level = 4}),
               *one = rig_random_set((set_spec){1, 1, 1, .min_level = 9, .max_level = 9});
    const uint32_t calls = rig.layer->build_calls;
    rig.layer->scratch_extent = 0;
    const dapple_vk_set *first = rig_add(small, (dapple_vk_set_options){0});
    for (uint32_t i = 0; i < 20; i++)
        rig_add(small, (dapple_vk_set_options){0});
    const dapple_vk_set *split = rig_add(large, (dapple_vk_set_options){0});
    assert_true(dapple_vk_get_set_info(split).micromap_count > 1);
    assert_matches(split, large);
    assert_matches(first, small);
    assert_in_range(rig.layer->scratch_extent, 2000, 4000);
    assert_in_range(rig.layer->build_calls - calls, 5, 20);

    dapple_vk_set *refused;
    dapple_error refusal;
    assert_int_equal(dapple_vk_add(rig.builder, one, NULL, &refused, &refusal), DAPPLE_ERROR_LIMIT);
    assert_holds(refusal.message, "raise options.scratch_limit");
    dapple_set_destroy(small);
    dapple_set_destroy(large);
    dapple_set_destroy(one);
}

/* As on a tree whose leaves all use the same few large records. */
static void a_split_does_not_multiply_memory(void **state) {
    (void)state;
    dapple_set *baked = rig_random_set((set_spec){2, 400, 12, 7, 7, .format = DAPPLE_FORMAT_4_STATE});
    rig_start((dapple_vk_options){0});
    const uint64_t whole = dapple_vk_get_set_info(rig_add(baked, (dapple_vk_set_options){0})).bytes;
    dapple_vk_destroy(rig.builder);
    rig_start((dapple_vk_options){.scratch_limit = whole / 8});
    const dapple_vk_set *cut = rig_add(baked, (dapple_vk_set_options){.budget = 2 * whole});
    assert_matches(cut, baked);
    assert_in_range(dapple_vk_get_set_info(cut).bytes, whole, whole * 5 / 4);
    assert_true(dapple_vk_get_mesh(cut, 0).range_count > 1);

    const dapple_vk_set *uncut = rig_add(baked, (dapple_vk_set_options){.whole_meshes = true});
    blas_build(&blas, uncut, baked);
    assert_int_equal(blas.geometry_count, 2);
    assert_true(dapple_vk_get_set_info(uncut).lowered && blas_lost_share(&blas, baked) < 0.5);
    blas_destroy(&blas);
    dapple_set_destroy(baked);
}

static void a_mesh_that_loses_its_micromap_is_reported(void **state) {
    (void)state;
    static log_text log;
    rig_start((dapple_vk_options){.log = write_into(&log)});
    dapple_set *baked = rig_random_set((set_spec){3, 400, 12, .max_level = 3, .unbaked_mesh = true});
    assert_int_equal(
        dapple_vk_get_set_info(rig_add(baked, (dapple_vk_set_options){.budget = 100})).meshes_dropped, 2);
    assert_holds(log.text, "leaves 2 of its 3 meshes with no micromap");
    dapple_set_destroy(baked);
}

static void widened_indices_do_not_cost_a_mesh_its_micromap(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_set *baked =
        rig_random_set((set_spec){1, 8000, 8, 6, 6, .index_size = 1, .format = DAPPLE_FORMAT_4_STATE});
    const uint64_t whole = dapple_vk_get_set_info(rig_add(baked, (dapple_vk_set_options){0})).bytes;
    const dapple_vk_set_info info =
        dapple_vk_get_set_info(rig_add(baked, (dapple_vk_set_options){.budget = whole * 9 / 10}));
    assert_true(info.lowered);
    assert_int_equal(info.meshes_dropped, 0);
    dapple_set_destroy(baked);
}

static void meshes_shares_add_up_to_the_total(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set((set_spec){5, 70, 30, 3, 5, .unbaked_mesh = true});
    const dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){.compact = true});
    for (uint32_t recordings = 0; recordings < 2; recordings++) {
        rig_flush();
        uint64_t sum = 0;
        for (uint32_t m = 0; m < 5; m++) {
            assert_int_equal(dapple_vk_get_mesh(set, m).bytes > 0, m > 0);
            sum += dapple_vk_get_mesh(set, m).bytes;
        }
        const dapple_vk_memory memory = dapple_vk_get_memory(rig.builder);
        assert_int_equal(sum, dapple_vk_get_set_info(set).bytes);
        assert_int_equal(sum, memory.current);
        assert_true(memory.allocated >= sum && memory.temporary == 0 && memory.buffer_count == 1);
    }
    dapple_set_destroy(baked);
}

static double lost_by_mesh(const dapple_vk_set *set, const dapple_set *baked, uint32_t mesh) {
    blas = (test_blas){.first_mesh = mesh, .mesh_count = 1};
    assert_ok(dp_gpu_begin(&rig.gpu, &error));
    blas_record(&blas, set, baked, BUILD);
    assert_ok(dp_gpu_finish(&rig.gpu, &error));
    const double lost = blas_lost_share(&blas, baked);
    blas_destroy(&blas);
    return lost;
}

static void low_priority_gives_way_under_a_budget(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set((set_spec){4, 60, 40, 6, 6, .format = DAPPLE_FORMAT_4_STATE});
    const dapple_worth worth[] = {{NULL, 0.01f}, {NULL, 0.01f}, {NULL, 0.01f}, {NULL, 100}};
    const uint64_t whole = dapple_vk_get_set_info(rig_add(baked, (dapple_vk_set_options){0})).bytes;
    const dapple_vk_set *set = rig_add(baked, (dapple_vk_set_options){.budget = whole / 2, .worth = worth});
    rig_flush();
    assert_in_range(dapple_vk_get_set_info(set).bytes, whole / 3, whole / 2);
    assert_true(lost_by_mesh(set, baked, 3) < lost_by_mesh(set, baked, 0));
    dapple_set_destroy(baked);
}

static uint64_t bytes_of(const dapple_vk_set *set) {
    return dapple_vk_get_set_info(set).bytes;
}

/* Starts a builder whose budget is so many halves of a set's device bytes. Returns those bytes. */
static uint64_t start_with_budget(const dapple_set *baked, uint64_t halves) {
    rig_start((dapple_vk_options){0});
    const uint64_t whole = bytes_of(rig_add(baked, (dapple_vk_set_options){0}));
    dapple_vk_destroy(rig.builder);
    rig_start((dapple_vk_options){.budget = whole * halves / 2});
    return whole;
}

static void the_builders_budget_is_a_hard_cap(void **state) {
    (void)state;
    dapple_set *baked = rig_random_set((set_spec){2, 60, 40, 5, 5, .format = DAPPLE_FORMAT_4_STATE});
    const uint64_t budget = 5 * start_with_budget(baked, 5) / 2;
    dapple_vk_set *sets[12];
    for (uint32_t i = 0; i < 12; i++) {
        sets[i] = rig_add(baked, (dapple_vk_set_options){0});
        assert_true(dapple_vk_get_memory(rig.builder).current <= budget);
    }
    assert_ok(dapple_vk_replace(rig.builder, sets[0], baked, NULL, &error));
    assert_matches(sets[0], baked);
    assert_true(dapple_vk_get_set_info(sets[2]).lowered && lost_by_mesh(sets[2], baked, 0) > 0);
    assert_true(lost_by_mesh(sets[11], baked, 0) == 1);

    assert_ok(dapple_vk_release(rig.builder, sets[0], &error));
    assert_matches(sets[2], baked);
    assert_ok(
        dapple_vk_replace(rig.builder, sets[11], baked, &(dapple_vk_set_options){.priority = 2}, &error));
    assert_matches(sets[11], baked);
    dapple_set_destroy(baked);
}

static void a_late_set_of_high_priority_takes_room_and_gives_it_back(void **state) {
    (void)state;
    dapple_set *baked = rig_random_set((set_spec){2, 60, 40, 5, 5, .format = DAPPLE_FORMAT_4_STATE});
    const uint64_t whole = start_with_budget(baked, 5);
    const dapple_vk_set *low = rig_add(baked, (dapple_vk_set_options){.priority = 0.1f}),
                        *middle = rig_add(baked, (dapple_vk_set_options){0});
    test_blas of_low;
    blas_build(&of_low, low, baked);

    dapple_vk_set *high = rig_add(baked, (dapple_vk_set_options){.priority = 10});
    rig_flush();
    assert_in_range(bytes_of(low), whole / 4, whole / 2);
    assert_int_equal(dapple_vk_get_mesh(middle, 0).version, 1);
    assert_int_equal(dapple_vk_get_stale(rig.builder, NULL, 0), 1);
    assert_blas_equals(&of_low, baked);
    blas_destroy(&of_low);
    assert_matches(high, baked);
    assert_true(lost_by_mesh(low, baked, 0) > 0);

    dapple_vk_set *higher = rig_add(baked, (dapple_vk_set_options){.priority = 20});
    assert_matches(higher, baked);
    assert_true(lost_by_mesh(low, baked, 0) == 1 && dapple_vk_get_set_info(middle).lowered);

    assert_ok(dapple_vk_release(rig.builder, high, &error));
    assert_ok(dapple_vk_release(rig.builder, higher, &error));
    assert_matches(low, baked);
    assert_matches(middle, baked);
    dapple_set_destroy(baked);
}

static void meshes_compete_across_sets(void **state) {
    (void)state;
    dapple_set *baked = rig_random_set((set_spec){4, 60, 40, 6, 6, .format = DAPPLE_FORMAT_4_STATE});
    const uint64_t whole = start_with_budget(baked, 3);
    float weights[60];
    for (uint32_t t = 0; t < 60; t++)
        weights[t] = 1;
    dapple_worth worth[] = {{weights, 0.01f}, {NULL, 0.01f}, {NULL, 0.01f}, {weights, 100}};
    const dapple_vk_set *mixed = rig_add(baked, (dapple_vk_set_options){.worth = worth});
    /* The builder must have copied these. */
    memset(weights, 0xff, sizeof weights);
    memset(worth, 0, sizeof worth);
    assert_matches(rig_add(baked, (dapple_vk_set_options){0}), baked);
    assert_in_range(bytes_of(mixed), whole / 3, whole / 2);
    assert_true(lost_by_mesh(mixed, baked, 3) < lost_by_mesh(mixed, baked, 0));

    dapple_vk_set *refused;
    dapple_error refusal;
    assert_int_equal(
        dapple_vk_add(rig.builder, baked, &(dapple_vk_set_options){.priority = -1}, &refused, &refusal),
        DAPPLE_ERROR_ARGUMENT);
    assert_holds(refusal.message, "priority");
    dapple_set_destroy(baked);
}

/* Whatever the order of loading and unloading, the cap holds, the highest priority is whole, and the shares
 * come to rest. */
static void the_budget_settles_after_any_change(void **state) {
    (void)state;
    enum {
        SLOTS = 6
    };
    dapple_set *baked = rig_random_set((set_spec){2, 30, 20, 4, 5, .format = DAPPLE_FORMAT_4_STATE});
    const uint64_t whole = start_with_budget(baked, 3);
    dapple_vk_set *sets[SLOTS] = {0};
    for (uint32_t change = 0; change < 40; change++) {
        const uint32_t i = random_below(&rig.seed, SLOTS);
        const dapple_vk_set_options options = {.priority = 1.f + (float)i,
                                               .compact = random_below(&rig.seed, 2)};
        assert_ok(dapple_vk_release(rig.builder, sets[i], &error));
        sets[i] = sets[i] ? NULL : rig_add(baked, options);
        bool first = true;
        rig_flush();
        for (uint32_t s = SLOTS; s-- > 0; first &= !sets[s])
            assert_false(first && dapple_vk_get_set_info(sets[s]).lowered);
        for (uint32_t recording = 0; recording < 4 * SLOTS; recording++) {
            assert_true(dapple_vk_get_memory(rig.builder).current <= 3 * whole / 2);
            rig_submit();
            vkQueueWaitIdle(rig.gpu.queue);
            dapple_vk_idle(rig.builder);
        }
        rig_submit();
        const dapple_vk_memory memory = dapple_vk_get_memory(rig.builder);
        assert_int_equal(memory.temporary + memory.retiring, 0);
    }
    dapple_set_destroy(baked);
}

/* Binds each buffer at the least aligned address that the driver allows. */
static VkResult create_misaligned(void *user, const VkBufferCreateInfo *info, bool host_visible,
                                  dapple_vk_buffer *buffer) {
    const dp_gpu *gpu = &rig.gpu;
    VkMemoryRequirements needs;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    assert_int_equal(vkCreateBuffer(gpu->device, info, NULL, &buffer->buffer), VK_SUCCESS);
    vkGetBufferMemoryRequirements(gpu->device, buffer->buffer, &needs);
    needs.size += 512;
    assert_ok(dp_gpu_allocate(gpu, &needs, true, &memory, &error));
    void *mapped;
    vkMapMemory(gpu->device, memory, 0, VK_WHOLE_SIZE, 0, &mapped);
    const uint64_t offset = (256 - (uintptr_t)mapped % 256) + needs.alignment;
    vkBindBufferMemory(gpu->device, buffer->buffer, memory, offset);
    buffer->mapped = host_visible ? (char *)mapped + offset : NULL;
    buffer->allocation = (void *)memory;
    ++*(uint32_t *)user;
    return VK_SUCCESS;
}

static void destroy_misaligned(void *user, const dapple_vk_buffer *buffer) {
    rig_destroy_buffer(NULL, buffer);
    --*(uint32_t *)user;
}

static void the_applications_allocator_serves_all_memory(void **state) {
    (void)state;
    static uint32_t buffers;
    const uint32_t families[] = {rig.gpu.queue_family, rig.gpu.queue_family};
    rig_start((dapple_vk_options){.allocator = {create_misaligned, destroy_misaligned, &buffers},
                                  .queue_families = families,
                                  .queue_family_count = 2});
    dapple_set *baked = rig_random_set((set_spec){2, 60, 40, .min_level = 2, .max_level = 8});
    assert_matches(rig_add(baked, (dapple_vk_set_options){0}), baked);
    assert_true(buffers > 0);
    assert_int_equal(buffers, dapple_vk_get_memory(rig.builder).buffer_count);
    dapple_set_destroy(baked);
}

/* Loads, replaces and unloads at random, with two frames in flight as far as the builder knows. The changes
 * repeat, so that a peak of demand cannot fall in the second half alone. */
static void memory_stays_flat_over_many_frames(void **state) {
    (void)state;
    enum {
        SLOTS = 12,
        KINDS = 5,
        PERIOD = 100,
        FRAMES = 600
    };
    rig_start((dapple_vk_options){0});
    dapple_set *kinds[KINDS];
    for (uint32_t i = 0; i < KINDS; i++)
        kinds[i] = rig_random_set((set_spec){2, 30, 5 * i, .min_level = 2, .max_level = 3 + i});
    dapple_vk_set *sets[SLOTS] = {0};
    const dapple_set *held[SLOTS] = {0};
    uint64_t device_peak[2] = {0}, host_peak[2] = {0}, seed = 1;
    for (uint32_t frame = 2; frame < FRAMES; frame++) {
        seed = frame % PERIOD ? seed : 1;
        dapple_vk_frame(rig.builder, frame, frame - 2);
        for (uint32_t change = 0; change < 3; change++) {
            const uint32_t i = random_below(&seed, SLOTS);
            const dapple_vk_set_options options = {.compact = random_below(&seed, 2)};
            held[i] = kinds[random_below(&seed, KINDS)];
            if (!sets[i]) {
                sets[i] = rig_add(held[i], options);
            } else if (random_below(&seed, 2)) {
                assert_ok(dapple_vk_replace(rig.builder, sets[i], held[i], &options, &error));
            } else {
                assert_ok(dapple_vk_release(rig.builder, sets[i], &error));
                sets[i] = NULL;
            }
        }
        rig_submit();
        vkQueueWaitIdle(rig.gpu.queue);
        if (frame % 20 == 0 && sets[frame / 20 % SLOTS])
            assert_matches(sets[frame / 20 % SLOTS], held[frame / 20 % SLOTS]);
        const uint64_t allocated = dapple_vk_get_memory(rig.builder).allocated, half = 2 * frame / FRAMES;
        device_peak[half] = allocated > device_peak[half] ? allocated : device_peak[half];
        host_peak[half] = rig.memory.live_bytes > host_peak[half] ? rig.memory.live_bytes : host_peak[half];
    }
    assert_in_range(device_peak[1], 1, device_peak[0] * 5 / 4);
    assert_in_range(host_peak[1], 1, host_peak[0] * 9 / 8);
    assert_ok(dapple_vk_release_all(rig.builder, &error));
    dapple_vk_idle(rig.builder);
    assert_int_equal(dapple_vk_get_memory(rig.builder).allocated + rig.layer->live_micromaps, 0);
    for (uint32_t i = 0; i < KINDS; i++)
        dapple_set_destroy(kinds[i]);
}

#define EVERYWHERE                                                                                    \
    RIG_TEST(tiny_sets_share_allocations_and_one_build), RIG_TEST(meshes_shares_add_up_to_the_total), \
        RIG_TEST(low_priority_gives_way_under_a_budget), RIG_TEST(the_builders_budget_is_a_hard_cap), \
        RIG_TEST(a_late_set_of_high_priority_takes_room_and_gives_it_back),                           \
        RIG_TEST(meshes_compete_across_sets), RIG_TEST(the_budget_settles_after_any_change),          \
        RIG_TEST(the_applications_allocator_serves_all_memory), RIG_TEST(memory_stays_flat_over_many_frames)

int main(void) {
    const struct CMUnitTest shader[] = {EVERYWHERE};
    const struct CMUnitTest extension[] = {EVERYWHERE, RIG_TEST(scratch_stays_under_its_limit),
                                           RIG_TEST(a_split_does_not_multiply_memory),
                                           RIG_TEST(widened_indices_do_not_cost_a_mesh_its_micromap),
                                           RIG_TEST(a_mesh_that_loses_its_micromap_is_reported)};
    rig_prepare();
    int failures = rig_run("neither", shader);
    failures += rig_run("EXT", extension);
    return failures + rig_run("KHR", extension);
}
