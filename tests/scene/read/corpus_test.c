/* Every scene under DAPPLE_TEST_DATA, as exporters wrote it. */
#include "scene/gltf_builder.h"
#include "scene/io/path.h"

#include <ftw.h>
#include <stdio.h>

static int scene_count;

static bool can_read(const char *path) {
    dapple_scene *scene;
    dapple_error error;
    const dapple_scene_options options = {.weigh_skipped = true}; /* as load_file() has it */
    const dapple_status status = dapple_scene_load(path, &options, NULL, &scene, &error);
    dapple_scene_destroy(scene);
    if (strstr(path, "Compatibility_04") || strstr(path, "Compatibility_05"))
        assert_int_equal(status, DAPPLE_ERROR_UNSUPPORTED);
    else if (status != DAPPLE_OK && !strstr(error.message, "this build has no"))
        fail_msg("%s", error.message);
    return status == DAPPLE_OK;
}

static int try_scene(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info;
    (void)place;
    if (kind != FTW_F || (!dp_path_has_extension(path, ".glb") && !dp_path_has_extension(path, ".gltf")) ||
        !can_read(path))
        return 0;
    dapple_scene *scene = load_file(path, DAPPLE_SCENE_TO_BAKE, "max-level: 3");
    const dapple_set *set = bake(scene);
    const char *out = scratch_path("%d.%s", scene_count, scene_count % 2 ? "glb" : "gltf");
    assert_ok(dapple_scene_write(scene, set, out, NULL, &error));
    assert_good_bake(out, set);
    remove(out);
    scene_count++;
    return 0;
}

static void every_scene_bakes_and_verifies(void **state) {
    (void)state;
    assert_int_equal(nftw(test_data_path("corpus"), try_scene, 16, 0), 0);
    assert_int_equal(nftw(test_data_path("cases"), try_scene, 16, 0), 0);
    assert_true(scene_count > 100);
}

static double area_of(const char *name) {
    const char *path = test_data_path("corpus/%s", name);
    if (!can_read(path))
        skip();
    dapple_scene *scene = load_file(path, DAPPLE_SCENE_TO_BAKE, "blend: skip");
    assert_true(geometry_of(scene)->instance_count > 0);
    double area = 0;
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        for (uint32_t t = 0; t < scene->meshes[m].triangle_count; t++)
            area += scene->meshes[m].weights[t];
    return area;
}

static void compressed_twins_have_the_same_area(void **state) {
    (void)state;
    static const char *const twins[][2] = {{"models/khronos_glass_vase_flowers/GlassVaseFlowers.gltf",
                                            "formats/derived_gltfpack_flowers/flowers_quantized.glb"},
                                           {"models/khronos_glass_vase_flowers/GlassVaseFlowers.gltf",
                                            "formats/derived_gltfpack_flowers/flowers_instancing.glb"},
                                           {"models/khronos_glass_vase_flowers/GlassVaseFlowers.gltf",
                                            "formats/derived_gltfpack_flowers/flowers_meshopt.glb"},
                                           {"models/corvette_grille/corvette_grille.glb",
                                            "formats/draco_webp_mask_corvette/chevrolet.optimized.glb"}};
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++)
        assert_within((float)(area_of(twins[i][0]) / area_of(twins[i][1])), 1, 0.01f);
}

static void broken_uvs_give_one_warning(void **state) {
    (void)state;
    dapple_scene *scene = load_file(test_data_path("cases/non_finite_uvs.glb"), DAPPLE_SCENE_TO_BAKE, NULL);
    bake(scene);
    assert_int_equal(scene->warning_count, 1);
    assert_int_equal(warnings_with(scene, "in 2 triangles"), 1);
}

static const dapple_set *bake_case(const char *name) {
    return bake(load_file(test_data_path("cases/%s.glb", name), DAPPLE_SCENE_TO_BAKE, "level: 5"));
}

static void the_cases_have_their_stated_results(void **state) {
    (void)state;
    assert_int_equal(bake_case("rotated_corners")->record_count, 4);
    /* Of its seven squares, the last reads the first's UVs through another set. */
    assert_int_equal(bake_case("same_uvs_other_material")->record_count, 12);
    const dapple_set *cutoffs = bake_case("cutoff_0_1_and_above"), *tiled = bake_case("tiled_10000");
    for (uint32_t t = 0; t < 2; t++) {
        assert_int_equal(dapple_triangle_record(&cutoffs->meshes[0], t), ~DAPPLE_OPAQUE);
        assert_true(dapple_triangle_record(&cutoffs->meshes[1], t) >= 0);
        assert_int_equal(dapple_triangle_record(&cutoffs->meshes[2], t), ~DAPPLE_TRANSPARENT);
        assert_true(dapple_triangle_record(&tiled->meshes[0], t) <= ~DAPPLE_UNKNOWN_TRANSPARENT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scene_bakes_and_verifies),
        cmocka_unit_test(compressed_twins_have_the_same_area),
        cmocka_unit_test(broken_uvs_give_one_warning),
        cmocka_unit_test(the_cases_have_their_stated_results),
    };
    return test_data_path("corpus") ? cmocka_run_group_tests(tests, NULL, NULL) : TEST_SKIPPED;
}
