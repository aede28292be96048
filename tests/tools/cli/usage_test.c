#include "tools/cli/card.h"

static void help_and_version(void **state) {
    (void)state;
    assert_contains(run_dapple(0, "--version").out, "dapple " DAPPLE_VERSION);
    const char *const names[] = {"bake", "verify", "inspect", "export", NULL};
    for (const char *const *name = names; *name; name++) {
        assert_contains(run_dapple(0, "--help").out, *name);
        const char *help = run_dapple(0, *name, "--help").out;
        assert_contains(help, text_of("Usage: dapple %s", *name));
        assert_string_equal(run_dapple(0, "help", *name).out, help);
    }
    expect_status(2, finish_program(start_program(ARGUMENTS(dapple_program()), NULL)));
}

static void mistakes_are_named(void **state) {
    (void)state;
    const char *scene = write_card(scratch_path("in/card.gltf"), (card){0}), *out = scratch_path("out/a.glb");
    assert_contains(run_dapple(2, "cook").err, "unknown command 'cook'");
    assert_contains(run_dapple(2, "bake").err, "no file given");
    assert_contains(run_dapple(2, "bake", scene).err, "--output is missing");
    assert_contains(run_dapple(2, "bake", scene, "-o").err, "--output needs a value");
    assert_contains(run_dapple(2, "bake", scene, "-o", scratch_path("out/a.obj")).err,
                    ".glb, .gltf or .dapple");
    assert_contains(run_dapple(2, "bake", scene, "-o", "").err, "--output needs a value");
    assert_contains(run_dapple(2, "bake", scene, scene, "-o", out).err, "several scenes need a folder");
    assert_contains(run_dapple(2, "inspect", scene, "second").err, "unexpected argument 'second'");
    const char *const cases[][3] = {{"--levle", "3", "unknown option '--levle'"},
                                    {"--level", "13", "--level"},
                                    {"--states", "3", "2 or 4"},
                                    {"--threads", "-1", "--threads"},
                                    {"--blend", "maybe", "exact, mask, skip or auto"},
                                    {"--budget", "lots", "--budget"},
                                    {"--max-unknown", "101", "--max-unknown"},
                                    {"--mips", "3-1", "--mips"},
                                    {"--fraction-bits", "2", "4 to 8"},
                                    {"--format", "gltf", "--format asks for .gltf"},
                                    {"--config", "absent.yaml", "absent.yaml"},
                                    {"--device", "absent.json", "absent.json"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(run_dapple(2, "bake", scene, "-o", out, cases[i][0], cases[i][1]).err, cases[i][2]);
    assert_int_equal(count_entries(scratch_path(".")), 1);
}

static void a_missing_package_is_named(void **state) {
    (void)state;
    assert_true(dapple_is_for_windows() || dapple_has("Embree") == DP_HAVE_EMBREE);
    if (!dapple_has("Embree"))
        assert_contains(
            run_dapple(2, "render", DAPPLE_EXAMPLE_TREE, "--backend=cpu", "-o", scratch_path("a.png")).err,
            "Embree");
    if (!dapple_has("Vulkan"))
        assert_contains(run_dapple(2, "device").err, "Vulkan");
}

static void errors_reach_the_json(void **state) {
    (void)state;
    const command_result result = run_dapple(2, "inspect", "absent.glb", "--json");
    assert_contains(text_at(result.json, "errors.0"), "absent.glb");
    assert_contains(result.err, "absent.glb");
}

static void names_stay_text(void **state) {
    (void)state;
    const char *name = "a\033[2J\"\\\n%s%n \xe8\x91\x89";
    /* Windows allows no such file name. */
    const char *scene =
        write_card(scratch_path("text/%s.gltf", dapple_is_for_windows() ? "x" : "\033]0;x\a\xff"),
                   (card){.material = name, .mode = "BLEND", .haze = 0.2, .radius = 0.1});
    const char *pack = scratch_path("text/a.dapple");
    const command_result results[] = {run_dapple(0, "bake", scene, "-o", pack, "--blend", "mask"),
                                      run_dapple(0, "bake", scene, "-o", pack),
                                      run_dapple(0, "inspect", pack)};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++) {
        assert_contains(results[i].out, "a?[2J\"\\?%s%n \xe8\x91\x89");
        assert_null(strpbrk(text_of("%s%s", results[i].out, results[i].err), "\033\a\xff"));
    }
    json_t *json = run_dapple(0, "bake", scene, "-o", pack, "--json").json;
    assert_string_equal(text_at(json, "materials.0.name"), name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version), cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_missing_package_is_named), cmocka_unit_test(errors_reach_the_json),
        cmocka_unit_test(names_stay_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
