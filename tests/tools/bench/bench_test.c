/* The benchmark's figures fit together. No time is asserted. */
#include "support/command.h"

#include <math.h>

#define run_bench(status, ...) \
    expect_status(status, finish_program(start_program(ARGUMENTS(BENCH_PROGRAM, __VA_ARGS__), NULL)))

static void assert_close(double a, double b) {
    if (!(fabs(a / b - 1) < 1e-6))
        fail_msg("%g is not %g", a, b);
}

static void rows_and_means_agree(void **unused) {
    (void)unused;
    json_t *report =
        run_bench(0, "--json", "--bakers", "dapple", "--levels", "3,5", DAPPLE_EXAMPLE_TREE).json;
    assert_int_equal(json_array_size(json_at(report, "speed")), 2);
    assert_true(number_at(report, "speed.0.bytes") < number_at(report, "speed.1.bytes"));
    assert_true(number_at(report, "speed.0.unknown_percent") > number_at(report, "speed.1.unknown_percent"));
    assert_true(number_at(report, "speed.1.wrong_samples") == 0);
    assert_close(number_at(report, "geomean_ms"),
                 sqrt(number_at(report, "speed.0.ms") * number_at(report, "speed.1.ms")));
    assert_true(json_is_null(json_at(report, "geomean_vs_nvidia")));
}

static void a_baseline_gives_ratios_and_is_named(void **unused) {
    (void)unused;
    const char *baseline = write_text(
        scratch_path("baseline.json"),
        "{\"speed\": [{\"model\": \"tree\", \"level\": \"3\", \"baker\": \"nvidia\", \"ms\": 500.0}]}");
    json_t *report = run_bench(0, "--json", "--bakers", "dapple", "--levels", "2,3", "--baseline", baseline,
                               DAPPLE_EXAMPLE_TREE)
                         .json;
    assert_close(number_at(report, "geomean_vs_nvidia"), 500 / number_at(report, "speed.1.ms"));
    assert_contains(text_at(report, "notes.0"), "--baseline");
}

static void the_bake_suites_run(void **unused) {
    (void)unused;
    json_t *report =
        run_bench(0, "--json", "--bakers", "dapple", "--levels", "3", "--modes", "float,budget,fit",
                  "--suites", "two_state,budget,modes,threads,memory,verify,engine", DAPPLE_EXAMPLE_TREE)
            .json;
    assert_in_range(number_at(report, "two_state.0.wrong_percent"), 1, 50);
    assert_true(number_at(report, "budget.0.bytes") <= number_at(report, "budget.0.rival_bytes"));
    assert_true(number_at(report, "modes.1.bytes") == number_at(report, "modes.0.bytes"));
    assert_true(number_at(report, "modes.2.bytes") <= number_at(report, "modes.0.bytes") / 2);
    assert_true(number_at(report, "most_of_memory_bound") < 1);
    assert_true(number_at(report, "verify.0.wrong_triangles") == 0);
    assert_true(number_at(report, "engine.0.bytes") == number_at(report, "verify.0.bytes"));
}

static void a_generated_scene_loads(void **unused) {
    (void)unused;
    const char *scene = scratch_path("two_triangles.gltf");
    run_bench(0, "--generate", scene);
    json_t *report = run_bench(0, "--json", "--bakers", "dapple", "--suites", "memory", scene).json;
    assert_true(number_at(report, "memory.0.triangles") == 2);
}

static void bad_usage_is_named(void **unused) {
    (void)unused;
    assert_contains(run_bench(2, "--levels", "4,13", DAPPLE_EXAMPLE_TREE).err, "'13'");
    assert_contains(run_bench(2, "--suites", "sped", DAPPLE_EXAMPLE_TREE).err, "speed");
    assert_contains(run_bench(2, "--suites", "modes", "--modes", "flot", DAPPLE_EXAMPLE_TREE).err, "float");
    assert_contains(run_bench(2, "--generate", scratch_path("forest.gltf")).err, "texture_16k");
    assert_contains(run_bench(2, scratch_path("absent.glb")).err, "absent.glb");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_and_means_agree), cmocka_unit_test(a_baseline_gives_ratios_and_is_named),
        cmocka_unit_test(the_bake_suites_run),  cmocka_unit_test(a_generated_scene_loads),
        cmocka_unit_test(bad_usage_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
