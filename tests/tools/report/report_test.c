#include "base/memory.h"
#include "scene/image/image.h"
#include "scene/io/output.h"
#include "tools/cli/card.h"

#include <math.h>
#include <stdlib.h>

#define run_report(status, ...) run_dapple(status, "report", "--render-width", "64", __VA_ARGS__)

static const char *new_card(card spec) {
    static int count;
    return write_card(scratch_path("%d/card.gltf", count++), spec);
}

static json_t *assert_verdict(const char *scene, const char *verdict, const char *cause) {
    json_t *figures = run_report(0, scene, "--json").json;
    assert_string_equal(text_at(figures, "materials.0.cause"), cause);
    assert_string_equal(text_at(figures, "materials.0.verdict"), verdict);
    assert_string_equal(text_at(figures, "materials.0.meshes.0.cause"), cause);
    return figures;
}

static const char *file_beside(const char *scene, const char *name) {
    return text_of("%.*s%s", (int)(strrchr(scene, '/') + 1 - scene), scene, name);
}

/* A card whose second triangle has these UVs, and whose first has the texture's upper right half. */
static const char *card_with_uvs(float scale, float u0, float v0, float u1, float v1, float u2, float v2) {
    const float vertices[6][5] = {{0, 0, 0, 0, 0},   {1, 0, 0, scale, 0}, {1, 1, 0, scale, scale},
                                  {0, 0, 0, u0, v0}, {2, 2, 0, u1, v1},   {0, 2, 0, u2, v2}};
    const char *scene = new_card((card){0});
    assert_ok(dp_write_file(file_beside(scene, "card.bin"), vertices, sizeof vertices, NULL, &error));
    return scene;
}

static const char *card_with_noise(uint32_t side, uint32_t channels) {
    const char *scene = new_card((card){0});
    uint8_t *pixels = malloc((size_t)side * side * channels), *png;
    uint64_t seed = 1;
    size_t size;
    for (size_t i = 0; i < (size_t)side * side * channels; i++)
        pixels[i] = random_below(&seed, 2) ? 255 : 0;
    assert_ok(dp_png_encode(pixels, side, side, channels, NULL, &png, &size, &error));
    assert_ok(dp_write_file(file_beside(scene, "leaf.png"), png, size, NULL, &error));
    dp_free(NULL, png);
    free(pixels);
    return scene;
}

static void finds_each_cause(void **state) {
    (void)state;
    assert_verdict(new_card((card){0}), "use", "gains");
    assert_verdict(new_card((card){.haze = 1}), "opaque", "opaque throughout");
    assert_verdict(new_card((card){.cutoff = 1.5}), "fix", "invisible");
    assert_verdict(new_card((card){.mode = "BLEND"}), "fix", "a cut-out marked as blended");
    assert_verdict(new_card((card){.mode = "BLEND", .radius = 0.2, .haze = 0.4}), "skip", "translucent");
    assert_verdict(card_with_noise(8, 3), "fix", "no alpha channel");
    assert_verdict(card_with_noise(1024, 2), "skip", "mostly unknown");
    assert_verdict(card_with_uvs(1, NAN, 0, 1, 1, 0, 1), "fix", "broken UVs");
    assert_verdict(card_with_uvs(1, 0.5f, 0.5f, 0.5f, 0.5f, 0.5f, 0.5f), "fix", "broken UVs");
    assert_verdict(card_with_uvs(1, 0.02f, 0.02f, 0.1f, 0.02f, 0.02f, 0.1f), "fix",
                   "fully transparent triangles");
    assert_verdict(card_with_uvs(5000, 0, 0, 5000, 5000, 0, 5000), "skip", "heavily tiled");
}

static void judges_real_models(void **state) {
    (void)state;
    if (!test_data_path("corpus"))
        skip();
    assert_verdict(test_data_path("corpus/models/beech_trees/scene.gltf"), "use", "gains");
    assert_verdict(test_data_path("corpus/models/khronos_tennis_racquet/TennisRacquet.gltf"), "skip",
                   "translucent");
    assert_verdict(test_data_path("corpus/models/flower_bushes/flower_bushes.glb"), "fix",
                   "a cut-out marked as blended");
#if DP_HAVE_WEBP && DP_HAVE_MESHOPTIMIZER
    assert_verdict(test_data_path("corpus/formats/meshopt_webp_polyhaven_fern/fern_02.glb"), "fix",
                   "no alpha channel");
#endif
}

static void charts_what_a_bake_gives(void **state) {
    (void)state;
    const char *scene = new_card((card){0}), *baked = scratch_path("charted.glb");
    json_t *material = json_at(run_report(0, scene, "--json").json, "materials.0");
    json_t *four = run_dapple(0, "bake", scene, "-o", baked, "--level", "4", "--json").json;
    assert_true(number_at(material, "levels.4.bytes") == number_at(four, "bytes"));
    assert_true(fabs(number_at(material, "levels.4.unknown_share") - number_at(four, "unknown_share")) <
                1e-6);
    json_t *two = run_report(0, scene, "--level", "3", "--states", "2", "--json").json;
    const double error = number_at(two, "verifier.two_state_error");
    assert_true(number_at(material, "two_state_levels.3.bytes") == number_at(two, "bytes"));
    assert_true(error > 0.01 &&
                fabs(number_at(material, "two_state_levels.3.estimated_error") - error) < 0.005);
}

static void gives_a_config_that_acts_on_its_verdicts(void **state) {
    (void)state;
    static const char *const names[] = {"leaf",       "a*\"b\\ #: {", "two\nlines", "Bl\303\244tter: #1",
                                        "material 0", "\357\277\277"};
    for (size_t i = 0; i < DP_COUNT(names); i++) {
        const char *scene = new_card((card){.mode = "BLEND", .material = names[i]});
        const char *first =
            write_text(file_beside(scene, "first.yaml"), "materials:\n- index: 0\n  wrap: [clamp, mirror]\n");
        json_t *before = run_report(0, scene, "--max-level", "5", "-c", first, "--json").json;
        const char *config = write_text(file_beside(scene, "pasted.yaml"), text_at(before, "config"));
        json_t *after = run_report(0, scene, "-c", config, "--json").json;
        assert_string_equal(text_at(after, "materials.0.name"), names[i]);
        assert_string_equal(text_at(after, "materials.0.verdict"), "use");
        assert_true(number_at(after, "max_level") == 5);
        assert_true(
            json_equal(json_at(before, "settings.materials.0"), json_at(after, "settings.materials.0")));
    }
}

static void shows_what_a_device_would_do(void **state) {
    (void)state;
    const char *profile =
        write_text(scratch_path("phone.json"),
                   "{\"maxOpacity2StateSubdivisionLevel\": 4, \"maxOpacity4StateSubdivisionLevel\": 4,"
                   "\"maxOpacityLossy4StateSubdivisionLevel\": 8, \"maxMicromapTriangles\": 1}");
    json_t *figures = run_report(0, new_card((card){0}), "--level", "6", "--device", profile, "--json").json;
    json_t *device = json_at(figures, "devices.0"), *lossy = json_at(figures, "devices.1");
    assert_true(number_at(figures, "max_level") == 6);
    assert_string_equal(text_at(device, "name"), "phone.json");
    assert_true(number_at(device, "records_lowered") == 2 && number_at(lossy, "records_lowered") == 0);
    assert_true(number_at(device, "micromaps") == 2 && number_at(device, "meshes_cut") == 1);
    assert_true(number_at(device, "unknown_share") > number_at(figures, "unknown_share"));
}

static void rejects_an_asset_and_still_writes_the_page(void **state) {
    (void)state;
    const char *scene = new_card((card){0}), *page = scratch_path("gated.html");
    run_report(0, scene, "--fail-above-unknown", "50", "--fail-above-bytes", "1M", "--fail-on-fix");
    assert_contains(run_report(1, scene, "--fail-above-unknown", "0.1", "-o", page).out, "FAILED");
    assert_contains(read_bytes(page, NULL), "the limit is 0.1%");
    run_report(1, scene, "--fail-above-bytes", "8");
    run_report(1, new_card((card){.mode = "BLEND"}), "--fail-on-fix");
    assert_contains(run_report(2, scene, "--fail-above-bytes", "lots").err, "--fail-above-bytes");
    assert_contains(run_report(2, scene, "-o", scratch_path("figures.json")).err, "NAME.html");
}

static void fails_a_stale_bake(void **state) {
    (void)state;
    const char *scene = new_card((card){0}), *pack = scratch_path("stale.dapple");
    run_dapple(0, "bake", scene, "-o", pack);
    json_t *fresh = run_report(0, scene, "--pack", pack, "--json").json;
    assert_true(json_is_null(json_at(fresh, "bake_seconds")));
    write_card(scene, (card){.radius = 0.2});
    json_t *stale = run_report(1, scene, "--pack", pack, "--json").json;
    assert_true(number_at(stale, "verifier.wrong_triangles") == 2);
    assert_false(json_equal(json_at(fresh, "sources"), json_at(stale, "sources")));
    if (!dapple_has("Embree"))
        return;
    assert_true(number_at(fresh, "render.differing_pixels") == 0 &&
                number_at(fresh, "render.alpha_tests_saved") > 0.5);
    assert_true(number_at(stale, "render.differing_pixels") > 50);
}

/* 0, 1 or 2 for a pixel that is mostly red, green or blue. */
static int hue_at(const dp_rgba_image *image, double x, double y) {
    const uint8_t *rgb =
        image->pixels + 4 * ((size_t)(y * image->height) * image->width + (size_t)(x * image->width));
    return rgb[0] > rgb[1] && rgb[0] > rgb[2] ? 0 : rgb[1] > rgb[2] ? 1 : 2;
}

static void draws_states_where_they_lie(void **state) {
    (void)state;
    const char *scene = new_card((card){.material = "../a leaf"}), *baked = scratch_path("drawn.glb");
    run_dapple(0, "bake", scene, "-o", baked, "--level", "5");
    run_dapple(0, "inspect", baked, "--png", scratch_path("pictures"));
    assert_int_equal(count_entries(scratch_path("pictures")), 1);
    size_t size;
    const char *png = read_bytes(scratch_path("pictures/0-___a_leaf.png"), &size);
    dp_rgba_image image;
    assert_ok(dp_image_decode_rgba(png, size, NULL, &image, &error));
    /* The picture has a margin of 1/32 of the texture. */
    for (int step = 0; step < 16; step++) {
        const double x = cos(0.1 + step * 0.39) * 16 / 17, y = sin(0.1 + step * 0.39) * 16 / 17;
        assert_int_equal(hue_at(&image, 0.5 + 0.33 * x, 0.5 + 0.33 * y), 1);
        assert_int_equal(hue_at(&image, 0.5 + 0.40 * x, 0.5 + 0.40 * y), 0);
        assert_int_equal(hue_at(&image, 0.5 + 0.47 * x, 0.5 + 0.47 * y), 2);
    }
    dp_free(NULL, image.pixels);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_each_cause),
                                       cmocka_unit_test(judges_real_models),
                                       cmocka_unit_test(charts_what_a_bake_gives),
                                       cmocka_unit_test(gives_a_config_that_acts_on_its_verdicts),
                                       cmocka_unit_test(shows_what_a_device_would_do),
                                       cmocka_unit_test(rejects_an_asset_and_still_writes_the_page),
                                       cmocka_unit_test(fails_a_stale_bake),
                                       cmocka_unit_test(draws_states_where_they_lie)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
