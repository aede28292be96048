/* Bakes that are large enough for every pass to have several tasks, on threads that really run at once. */
#include "base/threads.h"
#include "core/bake/bakes.h"

enum {
    THREADS = 4,
    TRIANGLES = 70000,    /* past the largest task of any pass */
    FIRST_TASK = 1 << 14, /* of the pass that finds equal triangles */
    MESHES = 3
};

typedef struct task_thread {
    dp_thread thread;
    void (*task)(void *context, uint32_t i);
    void *context;
    uint32_t number;
} task_thread;

static void run_task(void *context) {
    const task_thread *self = context;
    self->task(self->context, self->number);
}

/* Unlike the bake's own pool, this starts its threads however short the loop is. */
static void run_on_new_threads(void *user, uint32_t count, void (*task)(void *context, uint32_t i),
                               void *context) {
    (void)user;
    task_thread threads[THREADS];
    for (uint32_t i = 0; i < count; i++) {
        threads[i] = (task_thread){{.run = run_task, .context = &threads[i]}, task, context, i};
        assert_true(dp_thread_start(&threads[i].thread));
    }
    for (uint32_t i = 0; i < count; i++)
        dp_thread_join(&threads[i].thread);
}

static _Thread_local bool is_main_thread;

/* A worker asks this before each of its items. */
static bool count_items_elsewhere(void *user) {
    *(uint32_t *)user += !is_main_thread;
    return false;
}

static uint64_t hash_of_bake(const dapple_mesh *meshes, const dapple_bake_options *options,
                             dapple_host host) {
    uint32_t items_elsewhere = 0;
    host.cancel = count_items_elsewhere;
    host.user = &items_elsewhere;
    is_main_thread = true;
    dapple_set *set = NULL;
    assert_ok(dapple_bake(meshes, MESHES, options, &host, &set, NULL, &error));
    assert_true((items_elsewhere > 0) == (host.threads > 1));
    const uint64_t hash = hash_set(set);
    dapple_set_destroy(set);
    return hash;
}

static void assert_threads_agree(double texels_across, dapple_level_rule rule, uint64_t budget, float aim) {
    test_mesh *dense = test_mesh_foliage(1, 256, TRIANGLES, texels_across / 256, 5),
              *tiled = test_mesh_foliage(2, 64, 6, 12, 8); /* these are probed, and classified in parts */
    dense->surfaces[0].material.level_rule = tiled->surfaces[0].material.level_rule = rule;
    /* The first two tasks race for the same triangles. */
    dapple_mesh meshes[MESHES] = {dense->mesh, dense->mesh, tiled->mesh};
    meshes[0].triangle_count = FIRST_TASK;
    meshes[2].weights = (const float[]){1e4f, 1e4f, 1e4f, 1e4f, 1e4f, 1e4f};
    dapple_bake_options options = dapple_default_bake_options();
    options.target.max_bytes = budget;
    options.max_unknown = aim;
    const uint64_t alone = hash_of_bake(meshes, &options, (dapple_host){.threads = 1});
    assert_true(hash_of_bake(meshes, &options, (dapple_host){.threads = THREADS}) == alone);
    assert_true(hash_of_bake(meshes, &options,
                             (dapple_host){.threads = THREADS, .tasks = {run_on_new_threads, NULL}}) ==
                alone);
    test_mesh_destroy(dense);
    test_mesh_destroy(tiled);
}

static void fixed_levels_agree(void **unused) {
    (void)unused;
    assert_threads_agree(1.5, DAPPLE_LEVEL_FIXED, DAPPLE_NO_BUDGET, -1);
}

/* How far the first try gets depends on the threads. */
static void fixed_levels_past_a_budget_agree(void **unused) {
    (void)unused;
    assert_threads_agree(1.5, DAPPLE_LEVEL_FIXED, 250000, -1);
}

/* These triangles are larger, so that the planner has records enough for several tasks. */
static void defaults_agree(void **unused) {
    (void)unused;
    assert_threads_agree(8, DAPPLE_LEVEL_BY_VALUE, DAPPLE_NO_BUDGET, -1);
}

static void aims_agree(void **unused) {
    (void)unused;
    assert_threads_agree(1.5, DAPPLE_LEVEL_BY_VALUE, DAPPLE_NO_BUDGET, 0.16f);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(fixed_levels_agree),
                                       cmocka_unit_test(fixed_levels_past_a_budget_agree),
                                       cmocka_unit_test(defaults_agree), cmocka_unit_test(aims_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
