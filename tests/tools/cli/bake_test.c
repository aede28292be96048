#include "tools/cli/card.h"

#include <dapple/settings.h>

#include <stdio.h>

#define BAKE(scene, ...) \
    run_dapple(0, "bake", scene, "-o", scratch_path("out.glb"), "--json", __VA_ARGS__).json

static const char *plain_card(void) {
    return write_card(scratch_path("plain/card.gltf"), (card){0});
}

static void sizes_and_shares_are_those_of_the_disc(void **state) {
    (void)state;
    json_t *json = BAKE(plain_card(), "--level", "7");
    /* Two records of 4^7 two-bit states, and two 16-bit indices. */
    assert_int_equal(number_at(json, "bytes"), 2 * (4096 + 8 + 2));
    assert_int_equal(number_at(json, "materials.0.triangles"), 2);
    const double disc = 3.14159 * 0.4 * 0.4, opaque = number_at(json, "shares.opaque");
    assert_true(opaque < disc && disc < opaque + number_at(json, "unknown_share"));
    assert_true(number_at(json, "unknown_share") < 0.04);

    json = BAKE(plain_card(), "--level", "7", "--states", "2", "--byte-indices");
    assert_int_equal(number_at(json, "bytes"), 2 * (2048 + 8 + 1));
    assert_within(number_at(json, "shares.opaque"), disc, 0.005);
}

static void every_format_holds_the_same_bake(void **state) {
    (void)state;
    const char *const names[] = {"d ä/葉 1.glb", "d ä/葉 2.GLTF", "d ä/葉 3.dapple", NULL};
    for (const char *const *name = names; *name; name++) {
        const char *out = scratch_path("%s", *name), *folder = text_of("%s.raw", out);
        const char *text = run_dapple(0, "bake", plain_card(), "-o", out, "--level", "5").out;
        assert_contains(text, "leaf");
        assert_contains(text, "532 B");
        json_t *json = run_dapple(0, "inspect", out, "--json").json;
        assert_int_equal(number_at(json, "bytes"), 532);
        assert_int_equal(number_at(json, "usage.0.level"), 5);
        assert_int_equal(number_at(json, "primitives.0.records"), 2);
        assert_true(json_is_true(json_at(json, "fingerprints")));
        assert_contains(run_dapple(0, "inspect", out).out, "\"level\": 5");
        run_dapple(0, "export", out, "-o", folder);
        run_dapple(0, "export", plain_card(), "--level", "5", "-o", scratch_path("raw"));
        assert_true(same_bytes(text_of("%s/states.bin", folder), scratch_path("raw/states.bin")));
        assert_true(same_bytes(text_of("%s/indices.bin", folder), scratch_path("raw/indices.bin")));
    }
    assert_int_equal(rename(scratch_path("%s", names[2]), scratch_path("renamed.omm")), 0);
    assert_int_equal(number_at(run_dapple(0, "inspect", scratch_path("renamed.omm"), "--json").json, "bytes"),
                     532);
}

static void threads_and_earlier_bakes_leave_no_trace(void **state) {
    (void)state;
    const char *one = scratch_path("one.glb"), *five = scratch_path("five.glb"),
               *again = scratch_path("again.glb");
    run_dapple(0, "bake", DAPPLE_EXAMPLE_TREE, "-o", one, "--threads", "1");
    run_dapple(0, "bake", DAPPLE_EXAMPLE_TREE, "-o", five, "--threads", "5");
    assert_true(same_bytes(one, five));
    run_dapple(0, "bake", DAPPLE_EXAMPLE_TREE, "-o", five, "--level", "6");
    run_dapple(0, "bake", five, "-o", again);
    assert_true(same_bytes(one, again));
}

static void budgets_and_aims_are_met(void **state) {
    (void)state;
    const double rich = number_at(BAKE(DAPPLE_EXAMPLE_TREE, "--budget", "64K"), "unknown_share");
    json_t *json = BAKE(DAPPLE_EXAMPLE_TREE, "--budget", "32K");
    assert_in_range(number_at(json, "bytes"), 1, 32768);
    assert_true(number_at(json, "unknown_share") >= rich);

    json = BAKE(plain_card(), "--budget", "0");
    assert_int_equal(number_at(json, "bytes"), 0);
    assert_contains(text_at(json, "warnings.0"), "no micromap");
    run_dapple(0, "verify", scratch_path("out.glb"));

    json = BAKE(plain_card(), "--max-unknown", "10");
    assert_true(number_at(json, "unknown_share") <= 0.1 && number_at(json, "unknown_share") > 0.03);
    assert_contains(
        run_dapple(2, "bake", plain_card(), "-o", scratch_path("no.glb"), "--max-unknown", "0").err,
        "unknown");
}

static const char *write_profile(const char *name, int level, int records) {
    dapple_limits limits = dapple_no_limits();
    limits.max_4_state_level = (uint32_t)level;
    limits.max_lossy_level = (uint32_t)level + 1;
    limits.max_records = (uint64_t)records;
    char *text;
    assert_ok(dapple_profile_write(&limits, name, NULL, &text, &error));
    const char *path = write_text(scratch_path("%s.json", name), text);
    dapple_text_destroy(text, NULL);
    return path;
}

static void every_device_is_obeyed(void **state) {
    (void)state;
    const char *shallow = write_profile("shallow", 3, 100), *narrow = write_profile("narrow", 12, 1);
    assert_int_equal(number_at(BAKE(plain_card(), "--level", "6", "--device", shallow), "max_level"), 3);
    assert_int_equal(
        number_at(BAKE(plain_card(), "--level", "6", "--device", shallow, "--lossy"), "max_level"), 4);
    json_t *json = BAKE(plain_card(), "--level", "6", "--device", shallow, "--device", narrow);
    assert_int_equal(number_at(json, "max_level"), 3);
    assert_int_equal(number_at(json, "records"), 1);
}

static void options_beat_the_config_and_rules_beat_both(void **state) {
    (void)state;
    const char *all = write_text(scratch_path("all.yaml"), "level: 3\n");
    const char *rule = write_text(scratch_path("rule.yaml"),
                                  "materials:\n- {name: 'l*', level: 2}\n- {name: bark, level: 1}\n");
    assert_int_equal(number_at(BAKE(plain_card(), "--config", all), "max_level"), 3);
    assert_int_equal(number_at(BAKE(plain_card(), "--level", "4", "--config", all), "max_level"), 4);
    json_t *json = BAKE(plain_card(), "--level", "4", "-c", all, "-c", rule);
    assert_int_equal(number_at(json, "max_level"), 2);
    assert_contains(text_at(json, "warnings.0"), "bark");
    const char *typo = write_text(scratch_path("typo.yaml"), "\nlevle: 3\n");
    assert_contains(run_dapple(2, "bake", plain_card(), "-o", scratch_path("no.glb"), "-c", typo).err,
                    "levle");
}

static void a_looser_sampler_leaves_more_unknown(void **state) {
    (void)state;
    const double exact = number_at(BAKE(plain_card(), "--level", "9"), "unknown_share");
    const char *const options[] = {"--mips=0-3", "--half-uvs", "--fraction-bits=4", NULL};
    for (const char *const *option = options; *option; option++) {
        assert_true(number_at(BAKE(plain_card(), "--level", "9", *option), "unknown_share") > exact);
        run_dapple(0, "verify", scratch_path("out.glb"));
    }
}

static void a_devices_filter_precision_is_allowed_for(void **state) {
    (void)state;
    const char *coarse =
        write_text(scratch_path("coarse.json"),
                   "{\"maxOpacity2StateSubdivisionLevel\": 12, \"maxOpacity4StateSubdivisionLevel\": 12, "
                   "\"subTexelPrecisionBits\": 4}");
    const double by_option =
        number_at(BAKE(plain_card(), "--level", "9", "--fraction-bits=4"), "unknown_share");
    json_t *json = BAKE(plain_card(), "--level", "9", "--device", coarse, "--fraction-bits=8");
    assert_near(number_at(json, "unknown_share"), by_option);
    run_dapple(0, "verify", scratch_path("out.glb"));
}

static void bake_and_verify_say_what_a_bake_holds_for(void **state) {
    (void)state;
    const char *out = scratch_path("out.glb");
    assert_contains(run_dapple(0, "bake", plain_card(), "-o", out).out,
                    "Holds for leaf.png; mip 0 only; linear filtering");
    json_t *json = BAKE(plain_card(), "--mips=1-2");
    assert_string_equal(text_at(json, "holds_for.0.image"), "leaf.png");
    assert_int_equal(number_at(json, "holds_for.0.last_mip"), 2);
    assert_contains(run_dapple(0, "verify", out).out, "; mips 1 to 2, box-filtered; linear");
}

static void blends_follow_their_option(void **state) {
    (void)state;
    const char *scene =
        write_card(scratch_path("hazy/card.gltf"), (card){.mode = "BLEND", .haze = 0.1, .radius = 0.2});
    const char *out = scratch_path("hazy/out.gltf");
    assert_contains(run_dapple(0, "bake", scene, "-o", out).err, "of 'leaf' is unknown");
    const command_result masked = run_dapple(0, "bake", scene, "-o", out, "--blend", "mask");
    assert_contains(masked.out, "BLEND to MASK at 0.5: leaf");
    assert_string_equal(masked.err, "");
    assert_contains(read_bytes(out, NULL), "\"MASK\"");
    assert_contains(run_dapple(0, "bake", scene, "-o", out, "--blend", "skip").out, "Not baked: leaf");
    run_dapple(0, "verify", out);
}

static void nothing_to_bake_is_fine(void **state) {
    (void)state;
    const char *scene = write_card(scratch_path("solid/card.gltf"), (card){.mode = "OPAQUE"});
    const char *out = scratch_path("solid.glb"), *pack = scratch_path("solid.dapple");
    assert_contains(run_dapple(0, "bake", scene, "-o", out).out, "Nothing to bake");
    assert_contains(run_dapple(0, "verify", out).out, "nothing to verify");
    assert_int_equal(number_at(run_dapple(0, "inspect", out, "--json").json, "bytes"), 0);
    assert_int_equal(number_at(run_dapple(0, "bake", scene, "-o", pack, "--json").json, "bytes"), 0);
    run_dapple(0, "verify", scene, "--pack", pack);
    run_dapple(0, "inspect", pack);
    run_dapple(0, "export", pack, "-o", scratch_path("solid raw"));
}

static void scenes_of_one_name_keep_their_folders(void **state) {
    (void)state;
    const char *oak = write_card(scratch_path("trees/oak/scene.gltf"), (card){0});
    const char *oaks = write_card(scratch_path("trees/oaks/scene.gltf"), (card){.radius = 0.2});
    const char *broken = write_text(scratch_path("trees/broken.gltf"), "{");
    const command_result result = run_dapple(2, "bake", oak, broken, oaks, "-o", scratch_path("packs"),
                                             "--format", "dapple", "--level", "5", "--json");
    assert_contains(result.err, "broken.gltf");
    assert_contains(result.err, "1 of 3 scenes");
    assert_int_equal(number_at(result.json, "bytes"), 2 * 532);
    assert_string_equal(text_at(result.json, "scenes.1.scene"), oaks);
    run_dapple(0, "verify", oak, "--pack", scratch_path("packs/oak/scene.dapple"));
    run_dapple(0, "verify", oaks, "--pack", scratch_path("packs/oaks/scene.dapple"));
    run_dapple(0, "bake", oak, "-o", scratch_path("single/"));
    run_dapple(0, "verify", scratch_path("single/scene.glb"));
}

static void scenes_baked_at_once_come_out_in_order(void **state) {
    (void)state;
    enum {
        SCENES = 12,
        OPTIONS = 7
    };
    const char *folders[] = {scratch_path("serial/"), scratch_path("parallel/")}, *warnings[2];
    const char *arguments[OPTIONS + SCENES + 1] = {dapple_program(), "bake", "--json",
                                                   "--threads",      NULL,   "-o"};
    for (int i = 0; i < SCENES; i++) {
        const card spec = {.mode = "BLEND", .haze = 0.2 * (i % 2), .radius = 0.45 - 0.03 * i};
        arguments[OPTIONS + i] = write_card(scratch_path("row/%d/a.gltf", i), spec);
    }
    for (int run = 0; run < 2; run++) {
        arguments[4] = run ? "5" : "1";
        arguments[6] = folders[run];
        const command_result result = expect_status(0, finish_program(start_program(arguments, NULL)));
        warnings[run] = result.err;
        for (int i = 0; i < SCENES; i++)
            assert_string_equal(text_at(result.json, text_of("scenes.%d.scene", i)), arguments[OPTIONS + i]);
    }
    assert_contains(warnings[0], "warning");
    assert_string_equal(warnings[0], warnings[1]);
    for (int i = 0; i < SCENES; i++)
        assert_true(same_bytes(text_of("%s%d/a.glb", folders[0], i), text_of("%s%d/a.glb", folders[1], i)));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sizes_and_shares_are_those_of_the_disc),
                                       cmocka_unit_test(every_format_holds_the_same_bake),
                                       cmocka_unit_test(threads_and_earlier_bakes_leave_no_trace),
                                       cmocka_unit_test(budgets_and_aims_are_met),
                                       cmocka_unit_test(every_device_is_obeyed),
                                       cmocka_unit_test(options_beat_the_config_and_rules_beat_both),
                                       cmocka_unit_test(a_looser_sampler_leaves_more_unknown),
                                       cmocka_unit_test(a_devices_filter_precision_is_allowed_for),
                                       cmocka_unit_test(bake_and_verify_say_what_a_bake_holds_for),
                                       cmocka_unit_test(blends_follow_their_option),
                                       cmocka_unit_test(scenes_baked_at_once_come_out_in_order),
                                       cmocka_unit_test(nothing_to_bake_is_fine),
                                       cmocka_unit_test(scenes_of_one_name_keep_their_folders)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
