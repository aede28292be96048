/* Recordings with a cap on their work, and sets whose arrays are already on the device. */
#include "vulkan/builder/rig.h"

#include <dapple/layout.h>

/* Returns the work that it took. */
static uint64_t record_some(uint64_t max_work) {
    const uint64_t before = dapple_vk_get_due_work(rig.builder);
    assert_ok(dp_gpu_begin(&rig.gpu, &error));
    assert_ok(dapple_vk_record_some(rig.builder, rig.gpu.commands, max_work, &error));
    const uint64_t taken = before - dapple_vk_get_due_work(rig.builder);
    assert_ok(dp_gpu_finish(&rig.gpu, &error));
    dapple_vk_idle(rig.builder);
    return taken;
}

static bool is_recorded(const dapple_vk_set *set) {
    return dapple_vk_get_set_info(set).recorded;
}

static void work_past_the_cap_stays_due_in_order(void **state) {
    (void)state;
    enum {
        COUNT = 8,
        WORK = 20 * 256 + 30
    };
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set((set_spec){1, 30, 20, .min_level = 4, .max_level = 4});
    dapple_vk_set *sets[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        sets[i] = rig_add(baked, (dapple_vk_set_options){.compact = i < 2});
    assert_int_equal(dapple_vk_get_due_work(rig.builder), COUNT * WORK);
    assert_int_equal(record_some(3 * WORK - 1), 2 * WORK);
    assert_true(is_recorded(sets[1]) && !is_recorded(sets[2]));
    assert_int_equal(record_some(1), WORK);

    /* A failed recording gives its sets back, and one that is still due can be released. */
    rig.memory.fail_at = rig.memory.allocations + 1;
    const dapple_vk_submission two = {
        .queue = rig.gpu.queue, .queue_family = rig.gpu.queue_family, .max_work = 2ull * WORK};
    assert_int_equal(dapple_vk_submit(rig.builder, &two, NULL), DAPPLE_ERROR_MEMORY);
    assert_ok(dapple_vk_release(rig.builder, sets[4], &error));
    assert_ok(dapple_vk_submit(rig.builder, &two, &error));
    assert_true(is_recorded(sets[3]) && is_recorded(sets[5]) && !is_recorded(sets[6]));

    const bool compacts = rig.path != DAPPLE_VK_SHADER;
    assert_int_equal(record_some(3ull * WORK), (2 + compacts) * WORK);
    assert_int_equal(dapple_vk_get_set_info(sets[1]).compacting, compacts);
    assert_int_equal(record_some(0), compacts * WORK);
    assert_int_equal(dapple_vk_get_due_work(rig.builder), 0);
    for (uint32_t i = 0; i < COUNT; i += 3)
        assert_matches(sets[i], baked);
    dapple_set_destroy(baked);
}

static void a_large_set_is_built_over_several_frames(void **state) {
    (void)state;
    enum {
        CAP = 30 * 1024
    };
    rig_start((dapple_vk_options){0});
    dapple_set *baked = rig_random_set((set_spec){2, 120, 120, .min_level = 4, .max_level = 5});
    const dapple_vk_set_options options = {.compact = true, .max_micromap_work = CAP - 240};
    dapple_vk_set *set = rig_add(baked, options);
    uint32_t frames = 0;
    for (; !is_recorded(set); frames++) {
        assert_null(dapple_vk_get_mesh(set, 0).ranges[0].chain);
        assert_in_range(record_some(CAP), 1, CAP);
    }
    assert_in_range(frames, 4, 12);
    assert_matches(set, baked);
    assert_false(dapple_vk_get_set_info(set).compacting);

    /* Half-built data is kept until its frame has finished, whether it is replaced or released. */
    const dapple_vk_submission some = {
        .queue = rig.gpu.queue, .queue_family = rig.gpu.queue_family, .max_work = CAP};
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(dapple_vk_replace(rig.builder, set, baked, &options, &error));
        assert_ok(dapple_vk_submit(rig.builder, &some, &error));
    }
    assert_ok(dapple_vk_release(rig.builder, set, &error));
    assert_int_equal(dapple_vk_get_due_work(rig.builder), 0);
    vkQueueWaitIdle(rig.gpu.queue);
    dapple_vk_idle(rig.builder);
    assert_int_equal(dapple_vk_get_memory(rig.builder).allocated, 0);

    /* Spreading the work never costs detail. */
    assert_matches(rig_add(baked, (dapple_vk_set_options){.whole_meshes = true, .max_micromap_work = CAP}),
                   baked);
    dapple_set_destroy(baked);
}

typedef struct resident_set {
    dapple_set *baked;
    dapple_mesh_map meshes[4];
    dp_gpu_buffer buffer;
    dapple_vk_resident view;
    int holds;
} resident_set;

static void count_holds(void *owner, bool held) {
    ((resident_set *)owner)->holds += held ? 1 : -1;
}

/* The view has no host arrays, so that reading one would crash. */
static void make_resident(resident_set *made, set_spec spec) {
    enum {
        PART = 1 << 16
    };
    *made = (resident_set){.baked = rig_random_set(spec)};
    const dapple_set *set = made->baked;
    assert_ok(dp_gpu_buffer_create(&rig.gpu, 4ull * PART, 0, true, &made->buffer, &error));
    made->view = (dapple_vk_resident){*set,
                                      made->buffer.buffer,
                                      .states = 0,
                                      .records = PART,
                                      .indices = 2ull * PART,
                                      .lookup = 3ull * PART,
                                      count_holds,
                                      made};
    uint8_t *memory = made->buffer.mapped, *indices = memory + made->view.indices;
    memcpy(memory, set->states, set->state_bytes);
    memcpy(memory + PART, set->records, set->record_count * sizeof *set->records);
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const size_t bytes = (size_t)set->meshes[m].index_size * set->meshes[m].triangle_count;
        if (bytes)
            indices = (uint8_t *)memcpy(indices, set->meshes[m].indices, bytes) + bytes;
        made->meshes[m] = set->meshes[m];
        made->meshes[m].indices = NULL;
    }
    dapple_layout *lookup = NULL;
    assert_ok(
        dapple_layout_create(set, &(dapple_layout_options){.api = DAPPLE_API_SHADER}, NULL, &lookup, &error));
    assert_ok(dapple_layout_write(lookup, 0, lookup->index_bytes, memory + made->view.lookup, &error));
    dapple_layout_destroy(lookup);
    made->view.counts.meshes = made->meshes;
    made->view.counts.states = NULL;
    made->view.counts.records = NULL;
}

static void destroy_resident(resident_set *made) {
    assert_int_equal(made->holds, 0);
    dp_gpu_buffer_destroy(&rig.gpu, &made->buffer);
    dapple_set_destroy(made->baked);
}

static void resident_sets_are_built_with_no_staging(void **state) {
    (void)state;
    rig_start((dapple_vk_options){0});
    const set_spec specs[] = {{3, 41, 20, .max_level = 4},
                              {3, 41, 20, .max_level = 4, .index_size = 4, .unbaked_mesh = true},
                              {.meshes = 3, .triangles = 7}};
    dapple_vk_set *set = NULL;
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++) {
        resident_set made;
        make_resident(&made, specs[i]);
        const dapple_vk_set_options options = {.compact = true};
        if (set)
            assert_ok(dapple_vk_replace_resident(rig.builder, set, &made.view, &options, &error));
        else
            assert_ok(dapple_vk_add_resident(rig.builder, &made.view, &options, &set, &error));
        if (rig.path == DAPPLE_VK_SHADER)
            assert_int_equal(dapple_vk_get_memory(rig.builder).temporary, 0);
        assert_matches(set, made.baked);
        assert_int_equal(made.holds, 1);
        dapple_vk_idle(rig.builder);
        memset(made.buffer.mapped, 0, (size_t)made.buffer.size);
        assert_matches(set, made.baked);
        destroy_resident(&made);
    }
}

static void a_resident_set_that_does_not_fit_is_refused(void **state) {
    (void)state;
    resident_set made;
    make_resident(&made, (set_spec){2, 40, 20, 4, 4, .format = DAPPLE_FORMAT_4_STATE});
    const struct {
        dapple_vk_options options;
        uint32_t max_level, max_records;
        const char *message;
    } cases[] = {{{.budget = 1000}, 4, 30, "the budget leaves 1000"},
                 {{.scratch_limit = 512}, 4, 30, "raise options.scratch_limit"},
                 {{0}, 3, 30, "has level 4 and the device takes 3"},
                 {{0}, 4, 29, "has 30 records and the device takes 29"}};
    const dapple_limits limits = rig.gpu.support.limits;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rig.gpu.support.limits.max_4_state_level = cases[i].max_level;
        rig.gpu.support.limits.max_records = cases[i].max_records;
        rig_start(cases[i].options);
        dapple_vk_set *set;
        dapple_error refusal;
        assert_int_equal(dapple_vk_add_resident(rig.builder, &made.view, NULL, &set, &refusal),
                         DAPPLE_ERROR_LIMIT);
        assert_holds(refusal.message, cases[i].message);
        dapple_vk_destroy(rig.builder);
    }
    rig.builder = NULL;
    rig.gpu.support.limits = limits;
    destroy_resident(&made);
}

static void the_budget_is_shared_around_a_resident_set(void **state) {
    (void)state;
    resident_set made;
    make_resident(&made, (set_spec){2, 40, 20, 5, 5, .format = DAPPLE_FORMAT_4_STATE});
    dapple_vk_set *fixed = NULL;
    rig_start((dapple_vk_options){0});
    assert_ok(dapple_vk_add_resident(rig.builder, &made.view, NULL, &fixed, &error));
    const uint64_t bytes = dapple_vk_get_set_info(fixed).bytes;
    dapple_vk_destroy(rig.builder);
    rig_start((dapple_vk_options){.budget = 3 * bytes / 2});
    assert_ok(dapple_vk_add_resident(rig.builder, &made.view, NULL, &fixed, &error));
    const dapple_vk_set *high = rig_add(made.baked, (dapple_vk_set_options){.priority = 9});
    assert_matches(fixed, made.baked);
    assert_in_range(dapple_vk_get_set_info(high).bytes, bytes / 4, bytes / 2);
    assert_ok(dapple_vk_release(rig.builder, fixed, &error));
    assert_matches(high, made.baked);
    dapple_vk_idle(rig.builder);
    destroy_resident(&made);
}

#define EVERYWHERE                                                                                     \
    RIG_TEST(work_past_the_cap_stays_due_in_order), RIG_TEST(resident_sets_are_built_with_no_staging), \
        RIG_TEST(the_budget_is_shared_around_a_resident_set)

int main(void) {
    const struct CMUnitTest shader[] = {EVERYWHERE};
    const struct CMUnitTest extension[] = {EVERYWHERE, RIG_TEST(a_large_set_is_built_over_several_frames),
                                           RIG_TEST(a_resident_set_that_does_not_fit_is_refused)};
    rig_prepare();
    int failures = rig_run("neither", shader);
    failures += rig_run("EXT", extension);
    return failures + rig_run("KHR", extension);
}
