/* `dapple bake --baker vulkan` and the streaming example, as users run them, under the validation layer. */
#include "support/command.h"
#include "vulkan/builder/rig.h"

#include <glob.h>
#include <stdlib.h>

/* The layer prints its messages on standard output, where they would spoil the JSON. */
static void validate(void) {
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", 1);
    setenv("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true", 1);
}

static void assert_like_the_cpu(json_t *on_device, const char *option, const char *value) {
    const char *scene = text_at(on_device, "scene");
    run_dapple(0, "verify", text_at(on_device, "output"));
    json_t *by_cpu =
        run_dapple(0, "bake", scene, "-o", scratch_path("cpu.glb"), option, value, "--json").json;
    if (!(number_at(on_device, "unknown_share") <= 1.02 * number_at(by_cpu, "unknown_share") &&
          number_at(on_device, "bytes") <= 1.1 * number_at(by_cpu, "bytes")))
        fail_msg("%s: %g unknown in %g bytes, where the CPU has %g in %g", scene,
                 number_at(on_device, "unknown_share"), number_at(on_device, "bytes"),
                 number_at(by_cpu, "unknown_share"), number_at(by_cpu, "bytes"));
}

static void the_planner_serves_the_device_too(void **unused) {
    (void)unused;
    validate();
    json_t *bake = run_dapple(0, "bake", DAPPLE_EXAMPLE_TREE, "-o", scratch_path("tree.glb"), "--baker",
                              "vulkan", "--budget", "20K", "--json")
                       .json;
    assert_contains(text_at(bake, "baker_device"), "llvmpipe");
    assert_in_range(number_at(bake, "bytes"), 15 << 10, 20 << 10);
    assert_like_the_cpu(bake, "--budget", "20K");
}

static void scenes_that_break_other_bakers(void **unused) {
    (void)unused;
    const char *pattern = test_data_path("cases/*.glb");
    if (!pattern)
        skip();
    validate();
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    const char *arguments[64] = {dapple_program(), "bake",   "-o",      scratch_path("cases/"),
                                 "--baker",        "vulkan", "--level", "5",
                                 "--json"};
    assert_in_range(found.gl_pathc, 10, 50);
    memcpy(arguments + 9, found.gl_pathv, found.gl_pathc * sizeof *arguments);
    json_t *scenes = json_at(expect_status(0, finish_program(start_program(arguments, NULL))).json, "scenes");
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_like_the_cpu(json_array_get(scenes, i), "--level", "5");
    globfree(&found);
}

static void hide_drivers(void) {
    setenv("VK_DRIVER_FILES", "/nonexistent.json", 1);
    unsetenv("VK_INSTANCE_LAYERS");
}

static void a_missing_device_is_a_clear_error(void **unused) {
    (void)unused;
    const char *const *arguments = ARGUMENTS(dapple_program(), "bake", DAPPLE_EXAMPLE_TREE, "-o",
                                             scratch_path("none.glb"), "--baker", "vulkan");
    const command_result result = expect_status(2, finish_program(start_program(arguments, hide_drivers)));
    assert_contains(result.err, "--baker vulkan: no Vulkan driver");
    assert_contains(result.err, "bake on the CPU");
}

static void the_example_bakes_over_several_frames(void **unused) {
    (void)unused;
    validate();
    const command_result result =
        expect_status(0, finish_program(start_program(ARGUMENTS(STREAMING_PROGRAM), NULL)));
    const char *start = "2 records, 131072 bytes of states\nready after ";
    assert_memory_equal(result.out, start, strlen(start));
    assert_in_range(strtoul(result.out + strlen(start), NULL, 10), 4, 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_planner_serves_the_device_too),
        cmocka_unit_test(scenes_that_break_other_bakers),
        cmocka_unit_test(a_missing_device_is_a_clear_error),
        cmocka_unit_test(the_example_bakes_over_several_frames),
    };
    rig_prepare();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
