/* Files that are damaged, past a limit, or merely untidy. */
#include "scene/gltf_builder.h"
#include "scene/io/text.h"
#include "support/failing_allocator.h"

#include <stdio.h>

static void damage_is_named_by_its_path(void **state) {
    (void)state;
    static const struct {
        const char *path, *value, *message;
    } faults[] = {
        {"accessors.1.count", "5", "accessors[1]: ends at byte 40, past the 32 of bufferViews[1]"},
        {"accessors.1.count", "3", "meshes[0].primitives[0].attributes.TEXCOORD_0: has 3 elements"},
        {"accessors.1.count", "-1", "accessors[1].count: must be a whole number"},
        {"accessors.1.byteOffset", "1e18", "accessors[1].byteOffset"},
        {"accessors.1.type", "'SCALAR'", "accessors[1].type"},
        {"accessors.1.componentType", "7", "accessors[1].componentType"},
        {"accessors.0.count", "3", "meshes[0].primitives[0].indices: uses vertex 3, but there are 3"},
        {"accessors.1.sparse",
         "{'count':1,'indices':{'bufferView':0,'byteOffset':12,'componentType':5125},'values':{'bufferView':"
         "1}}",
         "accessors[1].sparse.indices: names element"},
        {"bufferViews.2.byteLength", "13", "bufferViews[2]: ends at byte 93"},
        {"bufferViews.1.byteStride", "4", "bufferViews[1].byteStride"},
        {"buffers.0.byteLength", "96", "scene.bin is cut short at 92 bytes"},
        {"buffers.0.uri", "'data:;base64,*'", "buffers[0].uri: is not a valid data URI"},
        {CARD ".material", "1", "meshes[0].primitives[0].material: refers to materials[1], but there are 1"},
        {CARD ".mode", "7", "meshes[0].primitives[0].mode"},
        {"materials.0.alphaMode", "'mask'", "materials[0].alphaMode"},
        {"materials.0.alphaCutoff", "'0.5'", "materials[0].alphaCutoff: must be a number"},
        {COLOR ".baseColorFactor", "[1,1,1]", "baseColorFactor: must be 4 numbers"},
        {"samplers.0.wrapS", "1", "samplers[0].wrapS"},
        {"nodes.0.children", "[0]", "nodes[0].children: leads back to this node in a cycle"},
        {"nodes", "[{'children':[1]},{'children':[2]},{'children':[1]}]", "nodes[2].children[0]"},
        {"nodes.0.children", "[1]", "nodes[0].children: refers to nodes[1]"},
        {"meshes", "[3]", "meshes: item 0 must be an object"},
        {"asset", "{}", "asset.version"},
    };
    gltf_builder *card = new_card();
    json_t *whole = card->root;
    for (size_t f = 0; f < sizeof faults / sizeof *faults; f++) {
        card->root = json_deep_copy(whole);
        put(card, faults[f].path, "%s", faults[f].value);
        assert_refused(save(card), DAPPLE_ERROR_DATA, faults[f].message);
        json_decref(card->root);
    }
}

static void opaque_primitives_are_checked_too(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    drop(card, CARD ".material");
    put(card, "accessors.0.count", "2");
    assert_refused(save(card), DAPPLE_ERROR_DATA, "primitives[0].indices");
}

static void what_a_reader_must_refuse(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "asset.version", "'2.7'");
    put(card, "extensionsUsed", "['ACME_new']");
    put(card, "extensionsRequired", "['KHR_lights_punctual']");
    assert_int_equal(load(card, NULL)->mesh_count, 1);
    put(card, "extensionsRequired.1", "'ACME_new'");
    assert_refused(save(card), DAPPLE_ERROR_UNSUPPORTED, "extensionsRequired[1]: the file requires ACME_new");
    put(card, "asset.minVersion", "'2.1'");
    assert_refused(save(card), DAPPLE_ERROR_UNSUPPORTED, "asset.minVersion");
    put(card, "asset.version", "'1.0'");
    assert_refused(save(card), DAPPLE_ERROR_UNSUPPORTED, "glTF 1.0");
}

static void other_files_are_told_apart(void **state) {
    (void)state;
    assert_refused(write_text(scratch_path("a.OBJ"), "v 0 0 0"), DAPPLE_ERROR_UNSUPPORTED, "obj2gltf");
    assert_refused(write_text(scratch_path("a.fbx"), "Kaydara"), DAPPLE_ERROR_UNSUPPORTED, "FBX2glTF");
    assert_refused(write_text(scratch_path("a.usdz"), "PK"), DAPPLE_ERROR_UNSUPPORTED, "Blender");
    const char *path = scratch_path("a.gltf");
    assert_refused(path, DAPPLE_ERROR_IO, "cannot read");
    assert_refused(write_text(path, ""), DAPPLE_ERROR_DATA, "empty");
    assert_refused(write_text(path, "version https://git-lfs"), DAPPLE_ERROR_DATA, "git lfs pull");
    assert_refused(write_bytes(path, "\xff\xfe{\0}\0", 6), DAPPLE_ERROR_DATA, "UTF-16");
    assert_refused(write_text(path, "{\"a\":\"\xe9t\xe9\"}"), DAPPLE_ERROR_DATA, "save it as UTF-8");
    assert_refused(write_text(path, "{\n\"asset\":,"), DAPPLE_ERROR_DATA, "line 2");
}

static void a_glb_cut_anywhere_is_refused(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    size_t size;
    const char *bytes = read_bytes(bake_file(save(card), in_folder(card, "whole.glb"), "level: 1"), &size);
    for (size_t cut = 4; cut < size; cut += 1 + cut / 4)
        assert_refused(write_bytes(in_folder(card, "cut.glb"), bytes, cut), DAPPLE_ERROR_DATA, "cut short");
}

/* Each would take gigabytes, and is refused with next to none allocated. */
static void assert_past_limit(const char *path, const char *message) {
    assert_refused(path, DAPPLE_ERROR_LIMIT, message);
    failing_allocator memory = {0};
    const dapple_host host = failing_host(&memory);
    dapple_scene *scene;
    assert_int_equal(dapple_scene_load(path, NULL, &host, &scene, NULL), DAPPLE_ERROR_LIMIT);
    assert_in_range(memory.largest, 1, 4 << 20);
}

static void limits_hold_before_any_work(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "accessors.2", "{'type':'SCALAR','componentType':5125,'count':3000000000}");
    assert_past_limit(save(card), "1000000000 triangles");
    put(card, "accessors.2.count", "600000000");
    put(card, "meshes.0.primitives.1",
        "{'attributes':{'POSITION':0,'TEXCOORD_0':1},'indices':2,'material':0}");
    assert_past_limit(save(card), "primitives[1]: this takes the alpha-tested triangles past");

    card = new_card();
    put(card, "accessors.3", "{'type':'VEC3','componentType':5126,'count':100000000}");
    put(card, "nodes.0.extensions.EXT_mesh_gpu_instancing.attributes.SCALE", "3");
    assert_past_limit(save(card), "instances");

    card = new_card();
    put(card, "buffers.1", "{'byteLength':9000000000}");
    put(card, "bufferViews.3", "{'buffer':1,'byteLength':9000000000}");
    put(card, "bufferViews.3.extensions.EXT_meshopt_compression", "{'buffer':0,'byteLength':8}");
    assert_past_limit(save(card), "bufferViews[3]: this takes the decoded geometry past");
}

static void depth_is_limited(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    json_t *nodes = find(card->root, "nodes");
    for (int n = 1; n < DAPPLE_MAX_NODE_DEPTH; n++)
        json_array_append_new(nodes, json_pack("{s[i]}", "children", n - 1));
    assert_int_equal(load(card, NULL)->mesh_count, 1);
    json_array_append_new(nodes, json_pack("{s[i]}", "children", DAPPLE_MAX_NODE_DEPTH - 1));
    assert_past_limit(save(card), "nodes[0]: lies deeper");

    char brackets[100000];
    memset(brackets, '[', sizeof brackets);
    assert_past_limit(write_bytes(in_folder(card, "deep.gltf"), brackets, sizeof brackets), "nests deeper");

    static const char id[] = "{\"extras\": 18446744073709551615}";
    assert_past_limit(write_bytes(in_folder(card, "id.gltf"), id, strlen(id)), "put it in quotes");
}

static void uris_name_local_files_alone(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    write_stripe(in_folder(card, "sub dir/l\xc3\xa4ub 100%.png"), 4, 8);
    write_stripe(in_folder(card, "a%20b.png"), 4, 8);
    const char *const local[] = {"sub%20dir/l%C3%A4ub%20100%25.png",
                                 "sub dir/l\xc3\xa4ub 100%.png",
                                 ".\\\\sub dir\\\\l\xc3\xa4ub 100%.png",
                                 "a%20b.png",
                                 in_folder(card, "leaf.png"),
                                 text_of("file://%s", in_folder(card, "leaf.png"))};
    for (size_t i = 0; i < sizeof local / sizeof *local; i++) {
        put(card, "images.0.uri", "'%s'", local[i]);
        assert_good_bake(bake_file(save(card), in_folder(card, "../out/out.gltf"), "level: 2"), NULL);
    }
    static const char *const remote[] = {"https://example.invalid/leaf.png", "//example.invalid/leaf.png",
                                         "\\\\\\\\example.invalid\\\\leaf.png", "file://example.invalid/a"};
    for (size_t i = 0; i < sizeof remote / sizeof *remote; i++) {
        put(card, "images.0.uri", "'%s'", remote[i]);
        assert_refused(save(card), DAPPLE_ERROR_IO, "is not a local file");
    }
    static const char *const on_drive[] = {"C:\\\\art\\\\leaf.png", "d:/leaf.png", "file:///C:/art/leaf.png"};
    for (size_t i = 0; i < sizeof on_drive / sizeof *on_drive; i++) {
        put(card, "images.0.uri", "'%s'", on_drive[i]);
        assert_refused(save(card), DAPPLE_ERROR_IO, "leaf.png is on a Windows drive");
    }
    put(card, "images.0.uri", "'leaf.png%%00.txt'");
    assert_refused(save(card), DAPPLE_ERROR_IO, "images[0]");
    put(card, "buffers.0.uri", "'sub dir'");
    assert_refused(save(card), DAPPLE_ERROR_IO, "not a plain file");
}

static void data_uris_decode(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "bufferViews.2", "{'buffer':1,'byteLength':6}");
    put(card, "accessors.2.componentType", "%d", U8);
    static const char *const uris[] = {"data:application/octet-stream;base64,AwIBAAECAw==",
                                       "data:;base64,AwIB\\r\\nAAECAw", "data:,%03%02%01%00%01%02"};
    for (size_t i = 0; i < sizeof uris / sizeof *uris; i++) {
        put(card, "buffers.1", "{'byteLength':6,'uri':'%s'}", uris[i]);
        assert_memory_equal(load(card, NULL)->meshes[0].indices, "\3\2\1\0\1\2", 6);
    }
}

static void a_file_saved_on_windows_bakes_the_same(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    write_stripe(in_folder(card, "maps/leaf.png"), 4, 8);
    put(card, "images.0.uri", "'maps/leaf.png'");
    dp_text text = {0};
    dp_text_printf(&text, "\xef\xbb\xbf");
    for (const char *c = read_bytes(save(card), NULL); *c; c++)
        dp_text_printf(&text, "%s", *c == '\n' ? "\r\n" : *c == '/' ? "\\\\" : text_of("%c", *c));
    const char *windows = write_text(in_folder(card, "windows.gltf"), keep_until_exit(text.data));
    assert_true(same_bytes(bake_file(save(card), in_folder(card, "a.glb"), NULL),
                           bake_file(windows, in_folder(card, "b.glb"), NULL)));
    assert_json(read_gltf(bake_file(windows, in_folder(card, "b.gltf"), NULL)), "images.0.uri",
                "'maps/leaf.png'");
}

static const dapple_settings *overriding;

static dapple_status use_everything(const void *paths, const dapple_host *host) {
    const char *const *path = paths;
    const dapple_scene_options options = {DAPPLE_SCENE_AS_BAKED, overriding,
                                          .override_stored_settings = overriding != NULL,
                                          .keep_decoded_bytes = overriding ? 256 : 0};
    dapple_scene *scene = NULL;
    dapple_set *stored = NULL, *set = NULL;
    const dapple_geometry *geometry;
    dapple_status status = dapple_scene_load(path[0], &options, host, &scene, NULL);
    status = status ? status : dapple_scene_micromaps(scene, host, &stored, NULL);
    status = status ? status : dapple_scene_geometry(scene, host, &geometry, NULL);
    /* The baker has tests of its own. Its textures still load through `host`. */
    status = status ? status : dapple_scene_bake(scene, NULL, &(dapple_host){.threads = 1}, &set, NULL);
    for (int i = 1; i <= 2; i++) {
        remove(path[i]);
        status = status ? status : dapple_scene_write(scene, set, path[i], host, NULL);
    }
    dapple_set_destroy(stored);
    dapple_set_destroy(set);
    dapple_scene_destroy(scene);
    return status;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "images.1", "{'uri':'lost.png'}");
    put(card, "meshes.0.primitives.1", "{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':0,'mode':6}");
    put(card, "meshes.0.primitives.2",
        "{'attributes':{'POSITION':0,'TEXCOORD_0':1},'indices':2,'material':1}");
    put(card, "materials.1", "{'alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}");
    put(card, "extensions.VRM", "{}");
    write_stripe(in_folder(card, "grey.png"), 1, 4);
    const char *config =
        "{level: 2, blend: auto, materials: [{index: 0, alpha-image: grey.png}, {index: 7}]}";
    const char *const paths[] = {bake_file(save(card), in_folder(card, "baked.gltf"), config),
                                 in_folder(card, "out/a.glb"), in_folder(card, "out/a.gltf")};
    assert_survives_failed_allocations(use_everything, paths);
    overriding = load(card, config)->settings;
    assert_survives_failed_allocations(use_everything, paths);
    assert_int_equal(count_entries(in_folder(card, "out")), 3);
}

static void a_git_lfs_pointer_is_named_wherever_it_stands(void **state) {
    (void)state;
    static const char *const names[] = {"scene.gltf", "scene.bin", "leaf.png"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        gltf_builder *card = new_card();
        const char *path = save(card);
        write_text(in_folder(card, names[i]),
                   "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n");
        assert_refused(path, DAPPLE_ERROR_DATA, text_of("%s: this is a Git LFS pointer", names[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_is_named_by_its_path),
        cmocka_unit_test(opaque_primitives_are_checked_too),
        cmocka_unit_test(what_a_reader_must_refuse),
        cmocka_unit_test(other_files_are_told_apart),
        cmocka_unit_test(a_glb_cut_anywhere_is_refused),
        cmocka_unit_test(limits_hold_before_any_work),
        cmocka_unit_test(depth_is_limited),
        cmocka_unit_test(uris_name_local_files_alone),
        cmocka_unit_test(data_uris_decode),
        cmocka_unit_test(a_file_saved_on_windows_bakes_the_same),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(a_git_lfs_pointer_is_named_wherever_it_stands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
