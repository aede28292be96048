#include "scene/io/output.h"
#include "tools/cli/card.h"

static const char *scene, *baked, *pack;

static void bake_card(void) {
    scene = write_card(scratch_path("card.gltf"), (card){0});
    baked = scratch_path("baked.gltf");
    pack = scratch_path("card.dapple");
    run_dapple(0, "bake", scene, "-o", baked, "--level", "6");
    run_dapple(0, "bake", scene, "-o", pack, "--level", "6");
}

static void assert_both_stale(const char *change) {
    assert_contains(run_dapple(1, "verify", baked).out, text_of("stale (changed: %s)", change));
    json_t *json = run_dapple(1, "verify", scene, "--pack", pack, "--json").json;
    assert_string_equal(text_at(json, "changed"), change);
    assert_true(json_is_true(json_at(json, "stale")) && json_is_false(json_at(json, "passed")));
}

static void edit_both(const char *place, const char *key, json_t *value) {
    edit_gltf(scene, place, key, json_incref(value));
    edit_gltf(baked, place, key, value);
}

static void a_fresh_bake_passes(void **state) {
    (void)state;
    bake_card();
    assert_contains(run_dapple(0, "verify", baked).out, "No wrong state in 2 triangles");
    assert_true(
        json_is_true(json_at(run_dapple(0, "verify", scene, "--pack", pack, "--json").json, "passed")));
    assert_contains(run_dapple(2, "verify", scene).err, "holds no micromaps");
    assert_contains(run_dapple(2, "verify", pack).err, "--pack");
}

static void each_change_is_named(void **state) {
    (void)state;
    bake_card();
    write_card(scene, (card){.radius = 0.3});
    assert_both_stale("alpha");
    bake_card();
    edit_both("materials.0", "alphaCutoff", json_real(0.501));
    assert_both_stale("cutoff or factor");
    bake_card();
    edit_both("", "samplers", json_pack("[{si}]", "wrapS", 33071));
    edit_both("textures.0", "sampler", json_integer(0));
    assert_both_stale("sampler");
    bake_card();
    edit_both("accessors.1", "byteOffset", json_integer(4));
    assert_both_stale("UVs");
}

static void other_triangles_make_a_bake_stale(void **state) {
    (void)state;
    bake_card();
    edit_both("accessors.0", "count", json_integer(3));
    edit_both("accessors.1", "count", json_integer(3));
    assert_contains(run_dapple(1, "verify", scene, "--pack", pack).out, "Stale");
    /* A glTF file that contradicts itself is no longer valid. */
    assert_contains(run_dapple(2, "verify", baked).err, "bake again");
}

static void bake_options_replace_the_recorded_settings(void **state) {
    (void)state;
    bake_card();
    run_dapple(0, "verify", baked, "--level", "6");
    run_dapple(0, "verify", scene, "--pack", pack, "--level", "6");
    assert_contains(run_dapple(1, "verify", baked, "--level", "5").out, "changed: settings");
    assert_contains(run_dapple(1, "verify", baked, "--level", "6", "--mips", "0-3").out, "Wrong:");
}

static void a_wrong_state_is_found_and_placed(void **state) {
    (void)state;
    bake_card();
    size_t size;
    char *data = read_bytes(scratch_path("baked.omm.bin"), &size);
    /* The first micro-triangle of the first record lies in the transparent corner at (0, 0). */
    json_t *gltf = json_load_file(baked, 0, NULL);
    const double view = number_at(gltf, "extensions.EXT_mesh_opacity_micromap.micromaps.0.data");
    char *states = data + (size_t)number_at(gltf, text_of("bufferViews.%.0f.byteOffset", view));
    json_decref(gltf);
    assert_int_equal(states[0], 0);
    states[0] = DAPPLE_OPAQUE;
    assert_ok(dp_write_file(scratch_path("baked.omm.bin"), data, size, NULL, &error));
    assert_contains(run_dapple(1, "verify", baked).out, "'card', primitive 0, triangle 0");
    json_t *json = run_dapple(1, "verify", baked, "--json").json;
    assert_true(json_is_false(json_at(json, "stale")));
    assert_int_equal(number_at(json, "wrong_triangles"), 1);
    assert_string_equal(text_at(json, "faults.0.state"), "opaque");
    assert_within(number_at(json, "wrong_share"), 0.5 / 4096, 0.25 / 4096);
    assert_true(number_at(json, "faults.0.alpha") == 0);
    assert_true(number_at(json, "faults.0.barycentrics.0") + number_at(json, "faults.0.barycentrics.1") <
                1.0 / 63);
}

static void two_states_have_an_error_that_falls_with_the_level(void **state) {
    (void)state;
    bake_card();
    double errors[2];
    for (int i = 0; i < 2; i++) {
        run_dapple(0, "bake", scene, "-o", baked, "--states", "2", "--level", i ? "6" : "3");
        errors[i] = number_at(run_dapple(0, "verify", baked, "--json").json, "two_state_error");
    }
    assert_true(errors[0] > 4 * errors[1] && errors[1] > 0);
    assert_contains(run_dapple(0, "verify", baked).out, "2-state data approximates");
}

static void a_damaged_pack_is_refused(void **state) {
    (void)state;
    bake_card();
    size_t size;
    char *data = read_bytes(pack, &size);
    assert_ok(dp_write_file(pack, data, size - 1, NULL, &error));
    assert_contains(run_dapple(2, "inspect", pack).err, "card.dapple");
    data[size / 2] ^= 1;
    assert_ok(dp_write_file(pack, data, size, NULL, &error));
    assert_contains(run_dapple(2, "verify", scene, "--pack", pack).err, "checksum");
    run_dapple(2, "export", pack, "-o", scratch_path("raw"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_fresh_bake_passes),
                                       cmocka_unit_test(each_change_is_named),
                                       cmocka_unit_test(other_triangles_make_a_bake_stale),
                                       cmocka_unit_test(bake_options_replace_the_recorded_settings),
                                       cmocka_unit_test(a_wrong_state_is_found_and_placed),
                                       cmocka_unit_test(two_states_have_an_error_that_falls_with_the_level),
                                       cmocka_unit_test(a_damaged_pack_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
