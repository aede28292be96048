/* `dapple render` on the example tree. */
#include "tools/cli/card.h"

#include "base/memory.h"
#include "scene/image/image.h"

#include <stdlib.h>

#define TREE DAPPLE_EXAMPLE_TREE
#define render(status, ...) run_dapple(status, "render", "--size=96x72", "--samples=1", "--json", __VA_ARGS__)
#define picture_of(name, ...) (render(0, TREE, "-o", scratch_path(name), __VA_ARGS__), scratch_path(name))

static void writes_a_picture_and_its_figures(void **state) {
    (void)state;
    json_t *on = render(0, TREE, "-o", scratch_path("on.png")).json;
    json_t *off = render(0, TREE, "-o", scratch_path("off.png"), "--micromaps=off").json;
    assert_string_equal(text_at(on, "backend"), "cpu");
    assert_string_equal(text_at(on, "micromap_path"), "filter");
    assert_string_equal(text_at(off, "micromap_path"), "none");
    assert_true(number_at(on, "rays") > 96 * 72 && number_at(on, "rays") == number_at(off, "rays"));
    assert_true(number_at(on, "alpha_tests") < 0.2 * number_at(off, "alpha_tests"));
    assert_true(number_at(on, "seconds") > 0);
    assert_true(same_bytes(scratch_path("on.png"), scratch_path("off.png")));

    size_t size;
    const char *bytes = read_bytes(scratch_path("on.png"), &size);
    dp_image_info info;
    assert_ok(dp_image_probe(bytes, size, &info, &error));
    assert_true(info.width == 96 && info.height == 72);
}

static void takes_micromaps_from_the_file_or_a_pack(void **state) {
    (void)state;
    const char *baked = scratch_path("baked.glb"), *pack = scratch_path("tree.dapple");
    run_dapple(0, "bake", TREE, "-o", baked, "--level=3");
    run_dapple(0, "bake", TREE, "-o", pack, "--level=3");
    json_t *fresh = render(0, TREE, "--compare", "--level=3").json;
    json_t *stored[] = {render(0, baked, "--compare").json,
                        render(0, TREE, "--compare", "--pack", pack).json};
    assert_true(json_is_true(json_at(fresh, "baked_on_load")));
    for (size_t i = 0; i < DP_COUNT(stored); i++) {
        assert_true(json_is_false(json_at(stored[i], "baked_on_load")));
        assert_true(number_at(stored[i], "alpha_tests") == number_at(fresh, "alpha_tests"));
    }
}

static void compare_fails_only_where_the_pictures_must_match(void **state) {
    (void)state;
    assert_true(
        number_at(render(0, TREE, "--compare", "--mips=0-4", "--occlusion=2").json, "differing_pixels") == 0);
    assert_true(number_at(render(0, TREE, "--compare", "--states=2", "--level=2").json, "differing_pixels") >
                0);
    assert_true(
        number_at(render(0, TREE, "--compare", "--ray-flags=cull-no-opaque").json, "differing_pixels") > 0);

    /* A bake at another cutoff, passed off as the scene's. */
    const char *config = write_text(scratch_path("other.yaml"), "cutoff: 0\n"),
               *baked = scratch_path("other.gltf");
    run_dapple(0, "bake", TREE, "-o", baked, "--config", config);
    json_t *file = json_load_file(baked, 0, NULL);
    assert_int_equal(json_object_del(json_at(file, "extensions.EXT_mesh_opacity_micromap"), "extras"), 0);
    assert_int_equal(json_dump_file(file, baked, 0), 0);
    json_decref(file);
    assert_true(number_at(render(1, baked, "--compare").json, "differing_pixels") > 0);
}

static void each_option_shows(void **state) {
    (void)state;
    const char *plain = picture_of("plain.png", "--occlusion=1");
    assert_true(same_bytes(plain, picture_of("same.png", "--occlusion=1", "--two-pass", "--threads=1")));
    const char *const changes[] = {"--view=states",
                                   "--view=heat",
                                   "--view=shadows",
                                   "--occlusion=0",
                                   "--sun=1,1,1",
                                   "--mips=3-5",
                                   "--ray-flags=force-2-state,opaque",
                                   "--shadow-flags=opaque",
                                   "--occlusion-flags=cull-opaque",
                                   "--instance-flags=force-opaque"};
    for (size_t i = 0; i < DP_COUNT(changes); i++)
        if (same_bytes(plain, picture_of("changed.png", "--occlusion=1", changes[i])))
            fail_msg("%s changed nothing", changes[i]);
    assert_false(same_bytes(plain, picture_of("changed.png", "--occlusion=1", "--from=0,2,9", "--to=0,2,0")));
}

static void solid_parts_need_no_alpha_test(void **state) {
    (void)state;
    assert_true(number_at(render(0, TREE, "--compare", "--ray-flags=cull-no-opaque").json, "alpha_tests") ==
                0);
    assert_true(number_at(render(0, TREE, "--compare", "--ray-flags=force-2-state").json, "alpha_tests") ==
                0);
}

/* One triangle with a missing colour texture, a camera that faces it and one that does not. */
static const char *write_small_scene(const char *nodes) {
    return write_text(
        scratch_path("small.gltf"),
        text_of(
            "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [%s]}],"
            "\"nodes\": [{\"mesh\": 0}, {\"camera\": 0, \"translation\": [0.3, 0.3, 2]},"
            "  {\"camera\": 1, \"translation\": [0, 0.3, -2]}, {\"mesh\": 0, \"scale\": [0, 0, 0]},"
            "  {\"mesh\": 0, \"scale\": [1, 1, 1e-30]}, {\"mesh\": 0, \"translation\": [1e19, 0, 0]},"
            "  {\"camera\": 0, \"scale\": [0, 0, 0]}],"
            "\"cameras\": [{\"name\": \"front\", \"type\": \"perspective\","
            "  \"perspective\": {\"yfov\": 1, \"znear\": 0.1}},"
            "  {\"type\": \"perspective\", \"perspective\": {\"yfov\": 1, \"znear\": 0.1}}],"
            "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0, \"TEXCOORD_0\": 1},"
            "  \"material\": 0}]}],"
            "\"materials\": [{\"pbrMetallicRoughness\": {\"baseColorTexture\": {\"index\": 0}}}],"
            "\"textures\": [{\"source\": 0}], \"images\": [{\"uri\": \"absent.png\"}],"
            "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\"},"
            "  {\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC2\"}],"
            "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}],"
            "\"buffers\": [{\"byteLength\": 36, \"uri\": \"data:application/octet-stream;base64,"
            "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}",
            nodes));
}

static void follows_the_scenes_cameras_and_warns_of_a_missing_texture(void **state) {
    (void)state;
    const char *scene = write_small_scene("0, 1, 2");
    const command_result front = render(0, scene, "-o", scratch_path("name.png"), "--camera=front");
    assert_contains(front.err, "absent.png");
    render(0, scene, "-o", scratch_path("first.png"), "--camera=0");
    render(0, scene, "-o", scratch_path("second.png"), "--camera=1");
    assert_true(same_bytes(scratch_path("name.png"), scratch_path("first.png")));
    assert_false(same_bytes(scratch_path("name.png"), scratch_path("second.png")));
}

static void draws_the_ground_under_an_empty_scene(void **state) {
    (void)state;
    render(0, write_small_scene("1"), "-o", scratch_path("empty.png"));
    render(0, write_small_scene("3"), "-o", scratch_path("hidden.png"));
    assert_true(same_bytes(scratch_path("empty.png"), scratch_path("hidden.png")));
}

/* The card, at this scale, inside a closed box made of opaque copies of it. */
static const char *write_room(double scale) {
    const char *scene = write_card(scratch_path("room/room.gltf"), (card){0});
    json_t *nodes = json_pack("[{si s[fff]}]", "mesh", 0, "scale", scale, scale, scale);
    for (int wall = 0; wall < 6; wall++) {
        double m[16] = {[12] = -2, -2, -2, 1};
        for (int axis = 0; axis < 3; axis++)
            m[4 * axis + (axis + wall) % 3] = 5;
        m[12 + (2 + wall) % 3] += wall < 3 ? 0 : 5;
        json_t *matrix = json_array();
        for (int i = 0; i < 16; i++)
            json_array_append_new(matrix, json_real(m[i]));
        json_array_append_new(nodes, json_pack("{si so}", "mesh", 1, "matrix", matrix));
    }
    json_t *root = json_load_file(scene, 0, NULL);
    json_object_set_new(root, "nodes", nodes);
    json_object_set_new(json_at(root, "scenes.0"), "nodes", json_pack("[iiiiiii]", 0, 1, 2, 3, 4, 5, 6));
    json_array_append_new(json_at(root, "meshes"),
                          json_pack("{s[{s{si}}]}", "primitives", "attributes", "POSITION", 0));
    assert_int_equal(json_dump_file(root, scene, 0), 0);
    json_decref(root);
    return scene;
}

static void finds_a_card_indoors_and_fails_a_view_without_it(void **state) {
    (void)state;
    /* The larger card would be framed from outside the room. */
    for (int i = 0; i < 2; i++)
        assert_true(number_at(render(0, write_room(i ? 2.9 : 0.01), "--compare").json, "off.alpha_tests") >
                    96 * 72 / 12.0);
    json_t *outside = render(1, write_room(1), "--compare", "--from=0.5,0.5,20", "--to=0.5,0.5,0").json;
    assert_true(json_is_false(json_at(outside, "compared")));
    render(1, write_small_scene("0"), "--compare");
    render(1, write_room(1), "--compare", "--budget=0");
}

static void refuses_rays_that_no_tracer_takes(void **state) {
    (void)state;
    render(0, write_small_scene("0, 4"), "-o", scratch_path("flat.png"));
    assert_contains(render(2, write_small_scene("0, 5"), "--compare").err, "too large");
    assert_contains(render(2, write_small_scene("0, 6"), "--compare", "--camera=0").err, "scale of 0");
    assert_contains(render(2, TREE, "--compare", "--from=1e19,0,0", "--to=0,0,0").err, "the camera");
}

static void names_what_is_wrong(void **state) {
    (void)state;
    const char *const faults[][3] = {
        {"--ray-flags=opaque,cull-opaque", "--occlusion=0", "--ray-flags"},
        {"--shadow-flags=solid", "--occlusion=0", "no flag 'solid'"},
        {"--instance-flags=force-opaque,force-no-opaque", "--occlusion=0", "--instance-flags"},
        {"--ray-flags=opaque", "--two-pass", "two passes"},
        {"--size=0x10", "--occlusion=0", "--size"},
        {"--size=100", "--occlusion=0", "--size"},
        {"--sun=0,0,0", "--occlusion=0", "sun"},
        {"--from=1,2", "--to=0,0,0", "three numbers"},
        {"--from=1,2,3", "--to=1,2,3", "different points"},
        {"--camera=top", "--occlusion=0", "'top'"},
        {"--check-filter=100", "--backend=cpu", "vulkan-pipeline"}};
    const char *kept = write_text(scratch_path("kept.png"), "kept");
    for (size_t i = 0; i < DP_COUNT(faults); i++)
        assert_contains(render(2, TREE, "-o", kept, faults[i][0], faults[i][1]).err, faults[i][2]);
    assert_string_equal(read_bytes(kept, NULL), "kept");
    assert_contains(render(2, TREE).err, "-o IMAGE.png");
    assert_contains(render(2, TREE, "-o", scratch_path("picture.jpg")).err, ".png");
}

static void hide_vulkan_drivers(void) {
    setenv("VK_DRIVER_FILES", "", 1);
    setenv("VK_LOADER_DRIVERS_DISABLE", "*", 1);
}

static void never_switches_back_end(void **state) {
    (void)state;
    const pid_t process =
        start_program(ARGUMENTS(dapple_program(), "render", TREE, "--compare", "--backend=vulkan-query"),
                      hide_vulkan_drivers);
    assert_contains(expect_status(2, finish_program(process)).err, "vulkan-query");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_a_picture_and_its_figures),
        cmocka_unit_test(takes_micromaps_from_the_file_or_a_pack),
        cmocka_unit_test(compare_fails_only_where_the_pictures_must_match),
        cmocka_unit_test(each_option_shows),
        cmocka_unit_test(solid_parts_need_no_alpha_test),
        cmocka_unit_test(follows_the_scenes_cameras_and_warns_of_a_missing_texture),
        cmocka_unit_test(draws_the_ground_under_an_empty_scene),
        cmocka_unit_test(finds_a_card_indoors_and_fails_a_view_without_it),
        cmocka_unit_test(refuses_rays_that_no_tracer_takes),
        cmocka_unit_test(names_what_is_wrong),
        cmocka_unit_test(never_switches_back_end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
