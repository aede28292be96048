/* `dapple device`, `dapple render` and the example, as users run them, on each kind of device. */
#include "support/command.h"
#include "vulkan/builder/rig.h"

#include <stdio.h>
#include <stdlib.h>

/* The validation layer prints its messages on standard output. */
static void offer(const char *device) {
    const bool validated = validation_knows(strstr(device, "KHR") ? DAPPLE_VK_KHR : DAPPLE_VK_EXT);
    setenv("VK_INSTANCE_LAYERS", validated ? "VK_LAYER_KHRONOS_validation:" LAYER_NAME : LAYER_NAME, 1);
    setenv("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true", 1);
    setenv("DAPPLE_TEST_DEVICE", device, 1);
}

static void the_listing_gives_support_and_limits(void **state) {
    (void)state;
    offer("KHR+EXT 3 4 6 500");
    assert_contains(run_dapple(0, "device").out,
                    "micromaps  VK_KHR_opacity_micromap\n  levels     up to 3 (2-state), 4 (4-state)");
    json_t *device = json_at(run_dapple(0, "device", "--json").json, "devices.0");
    assert_true(json_is_true(json_at(device, "ray_query")));
    assert_string_equal(text_at(device, "extensions.1"), "VK_KHR_device_address_commands");
    assert_int_equal(number_at(device, "profile.maxOpacityLossy4StateSubdivisionLevel"), 6);
    assert_int_equal(number_at(device, "profile.maxMicromapTriangles"), 500);
    offer("neither");
    assert_contains(run_dapple(0, "device").out,
                    "by shader lookup only: VK_KHR_opacity_micromap is not offered");
}

static void a_bake_follows_the_profile(void **state) {
    (void)state;
    const char *profile = scratch_path("profile.json");
    offer("neither 3 3 3 3 5");
    json_t *listed = json_at(run_dapple(0, "device", "-o", profile, "--json").json, "devices.0.profile");
    assert_int_equal(number_at(listed, "subTexelPrecisionBits"), 5);
    assert_int_equal(number_at(listed, "maxOpacity4StateSubdivisionLevel"), 12);
    offer("EXT 2 2");
    run_dapple(2, "device", "-o", profile, "--gpu", "99");
    run_dapple(0, "device", "-o", profile);
    json_t *bake = run_dapple(0, "bake", DAPPLE_EXAMPLE_TREE, "-o", scratch_path("tree.glb"), "--device",
                              profile, "--json")
                       .json;
    assert_int_equal(number_at(bake, "max_level"), 2);
}

static void hide_drivers(void) {
    setenv("VK_DRIVER_FILES", "/nonexistent.json", 1);
    unsetenv("VK_INSTANCE_LAYERS");
}

static void a_machine_with_no_driver_lists_nothing(void **state) {
    (void)state;
    const command_result result = expect_status(
        0, finish_program(start_program(ARGUMENTS(dapple_program(), "device", "--json"), hide_drivers)));
    assert_int_equal(json_array_size(json_at(result.json, "devices")), 0);
    assert_contains(result.err, "no Vulkan driver was found");
}

typedef struct shadow {
    const char *picture;
    size_t size;
    unsigned long alpha_tests;
} shadow;

static shadow cast_shadow(const char *device, const char *option, const char *path) {
    offer(device);
    const command_result result = expect_status(
        0, finish_program(start_program(ARGUMENTS(SHADOW_PROGRAM, DAPPLE_EXAMPLE_TREE, option), NULL)));
    const char *end = result.out + strspn(result.out, ".#\n");
    const shadow cast = {result.out, (size_t)(end - result.out),
                         strtoul(end + strcspn(end, "0123456789"), NULL, 10)};
    char expected[128];
    snprintf(expected, sizeof expected, "alpha tests: %lu\npath: %s\n", cast.alpha_tests, path);
    assert_string_equal(end, expected);
    return cast;
}

static void the_example_casts_one_shadow_on_every_path(void **state) {
    (void)state;
    const shadow plain = cast_shadow("neither", "--plain", "none");
    assert_true(strstr(plain.picture, "#.#") && strstr(plain.picture, "........"));
    const shadow others[] = {cast_shadow("neither", NULL, "shader"),
                             cast_shadow("EXT", NULL, "VK_EXT_opacity_micromap"),
                             cast_shadow("KHR", NULL, "VK_KHR_opacity_micromap"),
                             cast_shadow("KHR 3 3 3 3", NULL, "VK_KHR_opacity_micromap")};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        assert_int_equal(others[i].size, plain.size);
        assert_memory_equal(others[i].picture, plain.picture, plain.size);
    }
    assert_true(others[0].alpha_tests < plain.alpha_tests / 4);
}

/* Anything from the validation layer would spoil the JSON. */
static void the_renderer_takes_every_path(void **state) {
    (void)state;
    const char *const paths[][2] = {{"neither", "shader"}, {"EXT", "ext"}, {"KHR 3 3 3 3", "khr"}};
    for (size_t i = 0; i < 2 * sizeof paths / sizeof *paths; i++) {
        offer(paths[i / 2][0]);
        const command_result result =
            run_dapple(0, "render", DAPPLE_EXAMPLE_TREE, "--compare", "--size=48x48", "--samples=1",
                       "--level=3", "--json", "--backend", i % 2 ? "vulkan-query" : "vulkan-pipeline");
        if (!result.json)
            fail_msg("%s", result.out);
        assert_string_equal(text_at(result.json, "micromap_path"), paths[i / 2][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_listing_gives_support_and_limits),
                                       cmocka_unit_test(a_bake_follows_the_profile),
                                       cmocka_unit_test(a_machine_with_no_driver_lists_nothing),
                                       cmocka_unit_test(the_example_casts_one_shadow_on_every_path),
                                       cmocka_unit_test(the_renderer_takes_every_path)};
    rig_prepare();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
