/* Following the advice of `bake` and `report`, and the checks that must not pass unseen. */
#include "base/memory.h"
#include "scene/image/image.h"
#include "scene/io/output.h"
#include "tools/cli/card.h"

#include <stdlib.h>

#define run_report(status, ...) \
    run_dapple(status, "report", "--render-width", "64", "--json", __VA_ARGS__).json
#define run_bake(...) run_dapple(0, "bake", "-o", scratch_path("baked.dapple"), "--json", __VA_ARGS__).json

static const char *card_in(const char *folder, card spec) {
    return write_card(scratch_path("%s/scene.gltf", folder), spec);
}

/* Adds `count` copies of the card beside it, each with a material of its own, given as JSON. */
static const char *add_cards(const char *scene, int count, double scale, const char *material) {
    json_t *root = json_load_file(scene, 0, NULL);
    for (int i = 0; i < count; i++) {
        const int number = (int)json_array_size(json_at(root, "meshes"));
        json_array_append_new(json_at(root, "materials"), json_loads(material, 0, NULL));
        json_array_append_new(json_at(root, "meshes"),
                              json_pack("{s[{si s{si si}}]}", "primitives", "material", number, "attributes",
                                        "POSITION", 0, "TEXCOORD_0", 1));
        json_array_append_new(json_at(root, "nodes"),
                              json_pack("{si s[iii] s[fff]}", "mesh", number, "translation", number, 0, 0,
                                        "scale", scale, scale, scale));
        json_array_append_new(json_at(root, "scenes.0.nodes"), json_integer(number));
    }
    assert_int_equal(json_dump_file(root, scene, 0), 0);
    json_decref(root);
    return scene;
}

#define MATERIAL(mode, color) "{\"alphaMode\": \"" mode "\", \"pbrMetallicRoughness\": {" color "}}"
#define TEXTURE "\"baseColorTexture\": {\"index\": 0}"
#define GLASS MATERIAL("BLEND", "\"baseColorFactor\": [1, 1, 1, 0.3]")

/* Bakes the report's config, and checks the figures that it gave for it. */
static json_t *follow(const char *scene, json_t *report) {
    json_t *baked =
        run_bake(scene, "-c", write_text(scratch_path("followed.yaml"), text_at(report, "config")));
    assert_true(number_at(report, "suggested.bytes") == number_at(baked, "bytes"));
    assert_true(number_at(report, "suggested.unknown_share") == number_at(baked, "unknown_share"));
    return baked;
}

static void masks_the_leaf_and_leaves_the_glass(void **state) {
    (void)state;
    const char *scene = add_cards(card_in("mixed", (card){.mode = "BLEND"}), 1, 1, GLASS);
    assert_contains(text_at(run_bake(scene), "warnings.0"), "--blend auto");
    json_t *report = run_report(0, scene), *baked = follow(scene, report);
    assert_string_equal(text_at(report, "materials.1.cause"), "translucent");
    assert_int_equal(json_array_size(json_at(baked, "made_masks")), 1);
    assert_true(number_at(report, "materials.0.suggested.bytes") == number_at(baked, "materials.0.bytes"));
    /* The rim is 4 texels wide, less its faintest parts, around a disc of radius 25.6. */
    assert_within(number_at(baked, "look_changes.0.share"), 0.25, 0.04);
    assert_within(number_at(report, "materials.0.look_change"), number_at(baked, "look_changes.0.share"),
                  1e-6);

    json_t *masked = run_bake(scene, "--blend=mask", "--level=4");
    assert_within(number_at(report, "materials.0.levels.4.unknown_share"),
                  number_at(masked, "materials.0.unknown_share"), 1e-6);
}

static void keeps_a_pane_and_a_faded_cut_out_blended(void **state) {
    (void)state;
    const char *lantern = card_in("lantern", (card){.mode = "BLEND", .radius = 0.6, .haze = 0.3});
    json_t *report = run_report(0, lantern, "--fail-on-fix");
    assert_string_equal(text_at(report, "config"), "");
    report = run_report(1, lantern, "--fail-on-fix", "--blend=mask");
    assert_int_equal(json_array_size(json_at(follow(lantern, report), "made_masks")), 0);

    const char *fur = card_in("fur", (card){.mode = "BLEND", .radius = 0.2});
    edit_gltf(fur, "materials.0.pbrMetallicRoughness", "baseColorFactor", json_pack("[iiif]", 1, 1, 1, 0.5));
    assert_string_equal(text_at(run_report(0, fur), "materials.0.verdict"), "use");
}

static void suggests_more_bytes_in_a_way_that_takes_effect(void **state) {
    (void)state;
    const char *scene = card_in("budget", (card){0});
    json_t *report = run_report(0, scene, "--budget=8");
    assert_string_equal(text_at(report, "materials.0.cause"), "gains with more bytes");
    assert_true(number_at(follow(scene, report), "bytes") == number_at(run_bake(scene), "bytes"));
    report = run_report(0, scene, "--budget=8", "--level=0");
    assert_contains(text_at(report, "materials.0.rule"), "level: ");
    assert_true(number_at(follow(scene, report), "unknown_share") < 0.25);

    /* Past the 128 materials that get a chart, the verdict is found all the same. */
    report = run_report(0, add_cards(scene, 128, 1.1, MATERIAL("MASK", TEXTURE)), "--level=0");
    assert_int_equal(json_array_size(json_at(report, "materials.0.levels")), 0);
    assert_string_equal(text_at(report, "materials.0.rule"), text_at(report, "materials.1.rule"));
    assert_true(number_at(follow(scene, report), "materials.0.unknown_share") < 0.25);
}

static void blames_translucency_only_where_bytes_would_not_help(void **state) {
    (void)state;
    const char *cut_out = card_in("soft", (card){.mode = "BLEND"}),
               *faint = card_in("faint", (card){.mode = "BLEND", .radius = 0.3}),
               *smoke = card_in("smoke", (card){.mode = "BLEND", .radius = 0.1, .haze = 0.4});
    edit_gltf(faint, "materials.0.pbrMetallicRoughness", "baseColorFactor",
              json_pack("[iiif]", 1, 1, 1, 0.5));
    assert_contains(text_at(run_bake(cut_out, "--budget=0"), "warnings.0"), "fits the budget");
    assert_contains(text_at(run_bake(faint, "--budget=0"), "warnings.0"), "fits the budget");
    assert_contains(text_at(run_bake(faint, "--budget=8"), "warnings.0"), "more bytes");
    edit_gltf(faint, "materials.0.pbrMetallicRoughness", "baseColorFactor", json_pack("[iiii]", 1, 1, 1, 0));
    assert_contains(text_at(run_bake(faint, "--budget=0"), "warnings.0"), "fits the budget");
    assert_contains(text_at(run_bake(smoke, "--budget=0"), "warnings.0"), "translucent");
    assert_contains(text_at(run_bake(smoke), "warnings.0"), "translucent");
}

static void says_what_a_larger_budget_would_buy(void **state) {
    (void)state;
    /* Noise is cut at every texel, and so wants far more bytes than its few texels allow. */
    const char *scene = card_in("limited", (card){0});
    static uint8_t pixels[256 * 256][2];
    uint64_t seed = 1;
    for (size_t i = 0; i < DP_COUNT(pixels); i++)
        pixels[i][1] = random_below(&seed, 6) ? 255 : 0;
    uint8_t *png;
    size_t size;
    assert_ok(dp_png_encode(pixels[0], 256, 256, 2, NULL, &png, &size, &error));
    assert_ok(dp_write_file(scratch_path("limited/leaf.png"), png, size, NULL, &error));
    dp_free(NULL, png);
    json_t *plain = run_bake(scene), *larger = json_at(run_report(0, scene), "suggested.larger_budget");
    assert_true(number_at(plain, "larger_budget.budget") == number_at(larger, "budget"));
    json_t *baked = run_bake(scene, "--budget", text_of("%.0f", number_at(larger, "budget")));
    assert_true(number_at(baked, "bytes") == number_at(larger, "bytes"));
    assert_near(number_at(baked, "unknown_share"), number_at(larger, "unknown_share"));
    assert_true(number_at(baked, "unknown_share") < number_at(plain, "unknown_share"));
}

static void names_vertex_alpha_that_hides_a_material(void **state) {
    (void)state;
    /* Read as colours, the card's vertices have their z, which is 0, for alpha. */
    const char *scene = card_in("wind", (card){0});
    json_t *root = json_load_file(scene, 0, NULL);
    json_array_append_new(json_at(root, "accessors"),
                          json_pack("{si si si si ss}", "bufferView", 0, "byteOffset", 16, "componentType",
                                    5126, "count", 6, "type", "VEC4"));
    json_object_set_new(json_at(root, "meshes.0.primitives.0.attributes"), "COLOR_0", json_integer(2));
    json_object_set_new(json_at(root, "bufferViews.0"), "byteLength", json_integer(132));
    json_object_set_new(json_at(root, "buffers.0"), "byteLength", json_integer(132));
    assert_int_equal(json_dump_file(root, scene, 0), 0);
    json_decref(root);
    char bytes[132] = {0};
    memcpy(bytes, read_bytes(scratch_path("wind/card.bin"), NULL), 120);
    assert_ok(dp_write_file(scratch_path("wind/card.bin"), bytes, sizeof bytes, NULL, &error));

    json_t *report = run_report(0, scene);
    assert_contains(text_at(report, "materials.0.reason"), "COLOR_0");
    assert_contains(text_at(report, "scene_warnings.vertex-alpha.messages.0"), "COLOR_0");
    assert_true(number_at(follow(scene, report), "shares.opaque") > 0.4);
}

static void sums_up_warnings_of_one_kind(void **state) {
    (void)state;
    const char *specks = add_cards(card_in("specks", (card){0}), 30, 1e-3, GLASS);
    assert_int_equal(json_array_size(json_object_get(run_bake(specks), "warnings")), 0);
    json_t *panes = run_bake(add_cards(card_in("panes", (card){0}), 30, 1, GLASS));
    assert_int_equal(json_array_size(json_at(panes, "warnings")), 1);
    assert_contains(text_at(panes, "warnings.0"), "29 more");

    const char *leaves = add_cards(card_in("leaves", (card){0}), 30, 1, MATERIAL("MASK", TEXTURE));
    json_t *replaced = run_bake(leaves, "-c", write_text(scratch_path("cutoff.yaml"), "cutoff: 0.2\n"));
    assert_int_equal(json_array_size(json_at(replaced, "warnings")), 1);
    assert_int_equal(json_array_size(json_at(replaced, "more_warnings")), 30);
}

static void counts_unbaked_area_as_unknown(void **state) {
    (void)state;
    const char *scene = add_cards(card_in("unbaked", (card){0}), 1, 2, GLASS);
    json_t *report = run_report(1, scene, "--blend=skip", "--fail-above-unknown=50");
    assert_near(number_at(report, "unbaked_share"), 0.8);
    assert_near(number_at(report, "unknown_share"),
                0.8 + 0.2 * number_at(report, "materials.0.unknown_share"));
    follow(scene, report);
}

static void says_which_micromaps_it_judged_and_why_they_are_stale(void **state) {
    (void)state;
    const char *scene = card_in("stored", (card){0}), *baked = scratch_path("stored/baked.gltf"),
               *pack = scratch_path("stored/a.dapple");
    run_dapple(0, "bake", scene, "-o", baked, "--level=0");
    run_dapple(0, "bake", scene, "-o", pack);
    assert_string_equal(text_at(run_report(0, scene), "title"), "stored/scene.gltf");
    assert_string_equal(text_at(run_report(0, baked), "micromaps_from"), "scene");
    assert_string_equal(text_at(run_report(0, baked, "--level=3"), "micromaps_from"), "bake");
    json_t *packed = run_report(0, scene, "--pack", pack);
    assert_string_equal(text_at(packed, "micromaps_from"), "pack");
    assert_string_equal(text_at(packed, "sources.3.file"), "a.dapple");

    const char *replaced = scratch_path("stored/replaced.gltf");
    write_card(scratch_path("stored/other.gltf"), (card){.image = "mask.png"});
    run_dapple(0, "bake", scene, "-o", replaced, "-c",
               write_text(scratch_path("stored/mask.yaml"), "alpha-image: mask.png"));
    assert_string_equal(text_at(run_report(0, replaced), "materials.0.verdict"), "use");

    /* All is unknown at level 0, so no state turns wrong. */
    write_card(scene, (card){.radius = 0.3});
    json_t *stale = run_report(1, baked);
    assert_true(number_at(stale, "verifier.wrong_triangles") == 0);
    assert_string_equal(text_at(stale, "materials.0.verdict"), "fix");
    assert_contains(text_at(stale, "materials.0.reason"), "alpha");
    assert_string_equal(text_at(run_report(1, replaced), "materials.0.cause"), "stale bake");
}

/* Five 4K textures are more than one batch, and more than the renders keep whole. */
static void takes_large_textures_a_few_at_a_time(void **state) {
    (void)state;
    const size_t side = 4096;
    uint8_t *pixels = calloc(side * side, 2), *png;
    size_t size;
    memset(pixels, 255, side * side);
    assert_ok(dp_png_encode(pixels, (uint32_t)side, (uint32_t)side, 2, NULL, &png, &size, &error));
    const char *scene = card_in("large", (card){.mode = "BLEND"});
    json_t *images = json_pack("[{ss}]", "uri", "leaf.png"), *textures = json_pack("[{si}]", "source", 0);
    for (int i = 1; i <= 5; i++) {
        assert_ok(dp_write_file(scratch_path("large/%d.png", i), png, size, NULL, &error));
        json_array_append_new(images, json_pack("{ss}", "uri", text_of("%d.png", i)));
        json_array_append_new(textures, json_pack("{si}", "source", i));
        add_cards(scene, 1, 0.9, text_of(MATERIAL("MASK", "\"baseColorTexture\": {\"index\": %d}"), i));
    }
    dp_free(NULL, png);
    free(pixels);
    json_t *root = json_load_file(scene, 0, NULL);
    json_object_update_new(root, json_pack("{so so}", "images", images, "textures", textures));
    assert_int_equal(json_dump_file(root, scene, 0), 0);
    json_decref(root);

    json_t *report = run_report(0, scene, "--level=4");
    assert_true(json_is_null(json_at(report, "materials.0.levels.4.scene")));
    assert_near(number_at(report, "materials.0.levels.4.unknown_share"),
                number_at(report, "materials.0.suggested.unknown_share"));
    for (int i = 1; i <= 5; i++)
        assert_within(number_at(report, text_of("materials.%d.survey.visible", i)), 0.5, 0.02);
#if DP_HAVE_EMBREE
    assert_true(number_at(report, "render.textures_left_out") == 1);
    assert_true(number_at(report, "render.differing_pixels") == 0 &&
                number_at(report, "render.alpha_tests_saved") > 0.7);
#endif
}

static void draws_states_in_proportion_to_the_texture(void **state) {
    (void)state;
    const char *baked = scratch_path("small.glb");
    run_dapple(0, "bake", card_in("small", (card){0}), "-o", baked);
    run_dapple(0, "inspect", baked, "--png", scratch_path("pictures"));
    size_t size;
    const char *png = read_bytes(scratch_path("pictures/0-leaf.png"), &size);
    dp_image_info info;
    assert_ok(dp_image_probe(png, size, &info, &error));
    assert_in_range(info.width, 4 * 64, 5 * 64);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masks_the_leaf_and_leaves_the_glass),
        cmocka_unit_test(keeps_a_pane_and_a_faded_cut_out_blended),
        cmocka_unit_test(suggests_more_bytes_in_a_way_that_takes_effect),
        cmocka_unit_test(blames_translucency_only_where_bytes_would_not_help),
        cmocka_unit_test(says_what_a_larger_budget_would_buy),
        cmocka_unit_test(names_vertex_alpha_that_hides_a_material),
        cmocka_unit_test(sums_up_warnings_of_one_kind),
        cmocka_unit_test(counts_unbaked_area_as_unknown),
        cmocka_unit_test(says_which_micromaps_it_judged_and_why_they_are_stale),
        cmocka_unit_test(takes_large_textures_a_few_at_a_time),
        cmocka_unit_test(draws_states_in_proportion_to_the_texture)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
