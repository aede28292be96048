#include "scene/io/output.h"
#include "scene/io/path.h"
#include "tools/cli/card.h"

static void stale_micromaps_are_not_written(void **state) {
    (void)state;
    const char *scene = write_card(scratch_path("card.gltf"), (card){0});
    const char *baked = scratch_path("baked.gltf"), *pack = scratch_path("card.dapple");
    const char *fresh = scratch_path("fresh"), *stale = scratch_path("stale");
    run_dapple(0, "bake", scene, "-o", baked, "--level", "4");
    run_dapple(0, "bake", scene, "-o", pack, "--level", "4");
    run_dapple(0, "export", baked, "-o", fresh);
    run_dapple(0, "export", scene, "--pack", pack, "-o", fresh);

    write_card(scene, (card){.radius = 0.2});
    assert_contains(run_dapple(1, "export", baked, "-o", stale).out, "changed: alpha");
    json_t *json = run_dapple(1, "export", scene, "--pack", pack, "-o", stale, "--api", "dxr", "--json").json;
    assert_true(json_is_true(json_at(json, "stale")));
    edit_gltf(scene, "materials.0", "alphaMode", json_string("OPAQUE"));
    run_dapple(1, "export", scene, "--pack", pack, "-o", stale);
    assert_false(dp_path_exists(stale));

    assert_contains(run_dapple(0, "export", pack, "-o", fresh).out, "cannot be checked");
    run_dapple(0, "export", baked, "--level", "3", "-o", fresh);
}

static void each_api_is_found_by_its_name(void **state) {
    (void)state;
    const char *scene = write_card(scratch_path("card.gltf"), (card){0}), *folder = scratch_path("api");
    static const int index_sizes[] = {1, 2, 1, 2, 8};
    for (dapple_api api = 0; dapple_api_name(api); api++) {
        run_dapple(0, "export", scene, "--byte-indices", "--api", dapple_api_name(api), "--zero-base", "-o",
                   folder);
        json_t *json = json_loads(read_bytes(scratch_path("api/micromaps.json"), NULL), 0, NULL);
        assert_string_equal(text_at(json, "api"), dapple_api_name(api));
        assert_int_equal(number_at(json, "meshes.0.index_size"), index_sizes[api]);
        json_decref(json);
    }
    assert_contains(run_dapple(2, "export", scene, "--api", "metal", "-o", folder).err, "optix");
    assert_contains(run_dapple(2, "export", scene, "--zero-base", "-o", folder).err, "--api");
}

static void another_bakers_pack_is_not_trusted(void **state) {
    (void)state;
    const char *scene = write_card(scratch_path("card.gltf"), (card){0}), *folder = scratch_path("other");
    const char *pack = scratch_path("other.dapple");
    const dapple_mesh_map mesh = {(const uint8_t[]){0xfc, 0xfc}, .index_size = 1, .triangle_count = 2};
    const dapple_set set = {.meshes = &mesh, .mesh_count = 1};
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(dapple_pack_save(&(dapple_pack){.set = &set}, NULL, &bytes, &size, &error));
    assert_ok(dp_write_file(pack, bytes, size, NULL, &error));
    dapple_pack_data_free(bytes, NULL);

    assert_contains(run_dapple(0, "export", scene, "--pack", pack, "--api", "vulkan-khr", "-o", folder).err,
                    "no fingerprints");
    json_t *json = json_loads(read_bytes(scratch_path("other/micromaps.json"), NULL), 0, NULL);
    assert_int_equal(number_at(json, "meshes.0.index_size"), 2);
    json_decref(json);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(stale_micromaps_are_not_written),
                                       cmocka_unit_test(each_api_is_found_by_its_name),
                                       cmocka_unit_test(another_bakers_pack_is_not_trusted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
