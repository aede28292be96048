/* What an output holds, and what it leaves alone. */
#include "scene/gltf_builder.h"

#include <stdio.h>
#include <unistd.h>

static size_t size_of(const char *path) {
    size_t size;
    read_bytes(path, &size);
    return size;
}

static bool holds(const char *path, const char *text) {
    size_t size;
    const char *bytes = read_bytes(path, &size);
    return memmem(bytes, size, text, strlen(text)) != NULL;
}

static void everything_else_survives(void **state) {
    (void)state;
    static const char *const kept[] = {"asset",
                                       "scenes",
                                       "nodes",
                                       "materials",
                                       "textures",
                                       "samplers",
                                       "extras",
                                       "accessors.0",
                                       "accessors.2",
                                       "bufferViews.3",
                                       "extensionsUsed.0",
                                       "extensions.ACME_things",
                                       "meshes.0.primitives.0.attributes",
                                       "meshes.0.primitives.0.extensions.ACME_things",
                                       "buffers.0.name"};
    gltf_builder *card = new_card();
    put(card, "extras", "{'n':[0.1,1e-300,-0.0,9007199254740993,1.0],'s':'\\u00e9\\ud83c\\udf33\\n','e':{}}");
    put(card, "extensionsUsed", "['ACME_things']");
    put(card, "extensions.ACME_things", "{'view':%d}", add_view(card, "private bytes", 13));
    put(card, CARD ".extensions.ACME_things", "{'accessor':1}");
    put(card, "buffers.0.name", "'Main'");
    dapple_scene *scene = load(card, NULL);
    const dapple_set *set = bake(scene);
    for (int glb = 0; glb < 2; glb++) {
        const char *out = in_folder(card, glb ? "../far away/o ut.GLB" : "../far away/o ut.gltf");
        assert_ok(dapple_scene_write(scene, set, out, NULL, &error));
        assert_good_bake(out, set);
        json_t *root = read_gltf(out);
        for (size_t k = 0; k < sizeof kept / sizeof *kept; k++)
            if (!json_equal(find(root, kept[k]), find(card->root, kept[k])))
                fail_msg("%s changed", kept[k]);
        assert_json(root, "extensionsUsed", "['ACME_things','EXT_mesh_opacity_micromap']");
        assert_null(find(root, "extensionsRequired"));
        assert_int_equal(holds(out, "private bytes"), glb);
        if (!glb)
            assert_json(root, "buffers.1.uri", "'o%20ut.omm.bin'");
    }
}

static void a_glb_stands_alone_and_can_become_a_gltf(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "images.1", "{'uri':'leaf.png','name':'Twin'}");
    put(card, "buffers.1", "{'byteLength':7,'uri':'data:,x%%00%%01%%02%%00%%02%%03'}");
    put(card, "bufferViews.2", "{'buffer':1,'byteOffset':1,'byteLength':6}");
    put(card, "accessors.2.componentType", "%d", U8);
    const dapple_set *set = bake(load(card, NULL));
    const char *glb = bake_file(save(card), in_folder(card, "../a/out.glb"), NULL);
    assert_int_equal(load_file(glb, DAPPLE_SCENE_TO_BAKE, NULL)->file_count, 1);
    assert_json(read_gltf(glb), "images.1", "{'name':'Twin','bufferView':3,'mimeType':'image/png'}");
    assert_good_bake(glb, set);
    const char *gltf = bake_file(glb, in_folder(card, "../b/out.gltf"), NULL);
    remove(glb);
    assert_good_bake(gltf, set);
}

static void rebaking_replaces_the_old_data(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "meshes.0.primitives.1", "{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':0,'mode':5}");
    const char *fresh = bake_file(save(card), in_folder(card, "fresh.glb"), "level: 2");
    const char *large = bake_file(save(card), in_folder(card, "large.glb"), "level: 7");
    assert_true(size_of(large) > size_of(fresh) + 4000);
    assert_true(same_bytes(bake_file(large, in_folder(card, "again.glb"), "level: 2"), fresh));

    card = new_card();
    fresh = bake_file(save(card), in_folder(card, "../a/out.gltf"), "level: 2");
    large = bake_file(save(card), in_folder(card, "../b/out.gltf"), "level: 7");
    remove(in_folder(card, "../b/out.omm.bin"));
    assert_true(same_bytes(bake_file(large, in_folder(card, "../c/out.gltf"), "level: 2"), fresh));
    assert_true(same_bytes(in_folder(card, "../a/out.omm.bin"), in_folder(card, "../c/out.omm.bin")));
}

static void old_data_in_the_middle_goes_and_numbers_stay(void **state) {
    (void)state;
    static const uint8_t old_states[4096] = "old states";
    static const uint16_t indices[] = {0, 0};
    static const float uvs[] = {1, 0, 0, 0, 0, 1, 1, 1};
    gltf_builder *card = new_card();
    put(card, MICROMAP ".micromaps", "[{'data':%d,'triangles':99}]",
        add_view(card, old_states, sizeof old_states));
    put(card, CARD "." MICROMAP ".micromapIndices", "%d", add_array(card, indices, 2, "SCALAR", U16));
    put(card, CARD ".attributes.TEXCOORD_0", "%d", add_array(card, uvs, 4, "VEC2", F32));
    for (int opaque = 0; opaque < 2; opaque++) {
        put(card, "materials.0.alphaMode", opaque ? "'OPAQUE'" : "'MASK'");
        const char *out = bake_file(save(card), in_folder(card, "out.glb"), "level: 3");
        assert_false(holds(out, "old states"));
        assert_int_equal(holds(out, "EXT_mesh_opacity_micromap"), !opaque);
        assert_int_equal(json_array_size(find(read_gltf(out), "accessors")), 5);
        assert_memory_equal(geometry_of(load_file(out, DAPPLE_SCENE_TO_BAKE, NULL))->drawables[0].uvs, uvs,
                            sizeof uvs);
        assert_good_bake(out, NULL);
    }
}

static void an_old_accessor_that_serves_more_stays(void **state) {
    (void)state;
    static const uint16_t indices[] = {0, 0};
    static const char *const users[][2] = {
        {"skins", "[{'joints':[0],'inverseBindMatrices':3}]"},
        {"animations", "[{'channels':[],'samplers':[{'input':3,'output':0}]}]"},
        {CARD ".targets", "[{'_WEIGHT':3}]"}};
    for (size_t i = 0; i < sizeof users / sizeof *users; i++) {
        gltf_builder *card = new_card();
        put(card, MICROMAP ".micromaps", "[{}]");
        put(card, CARD "." MICROMAP ".micromapIndices", "%d", add_array(card, indices, 2, "SCALAR", U16));
        put(card, "materials.0.alphaMode", "'OPAQUE'");
        put(card, users[i][0], "%s", users[i][1]);
        const char *out = bake_file(save(card), in_folder(card, "out.glb"), NULL);
        assert_int_equal(json_array_size(find(read_gltf(out), "accessors")), 4);
    }
}

static void nothing_to_bake_is_no_fault(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    const char *out = bake_file(save(card), in_folder(card, "skipped.glb"), "skip: true");
    assert_null(find(read_gltf(out), CARD ".extensions"));
    assert_good_bake(out, NULL);

    drop(card, "materials.0.alphaMode");
    assert_true(json_equal(read_gltf(bake_file(save(card), in_folder(card, "out.gltf"), NULL)), card->root));
    assert_int_equal(access(in_folder(card, "out.omm.bin"), F_OK), -1);

    const char *bare = write_text(in_folder(card, "bare.gltf"), "{\"asset\":{\"version\":\"2.0\"}}");
    assert_true(json_equal(read_gltf(bake_file(bare, in_folder(card, "bare.glb"), NULL)), read_gltf(bare)));
}

static void special_indices_alone_still_name_a_micromap(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "materials.0.alphaCutoff", "1.5");
    const dapple_set *set = bake(load(card, NULL));
    assert_int_equal(set->record_count, 0);
    const char *out = bake_file(save(card), in_folder(card, "out.glb"), NULL);
    assert_json(read_gltf(out), MICROMAP ".micromaps.0.usageCounts", "[1]");
    assert_good_bake(out, set);
}

static void strips_and_fans_become_lists(void **state) {
    (void)state;
    for (int mode = 5; mode <= 6; mode++) {
        gltf_builder *card = new_card();
        put(card, CARD ".mode", "%d", mode);
        dapple_scene *scene = load(card, NULL);
        const dapple_set *set = bake(scene);
        assert_ok(dapple_scene_write(scene, set, in_folder(card, "out.gltf"), NULL, &error));
        assert_int_equal(warnings_with(scene, "converted to triangle lists"), 1);
        assert_json(read_gltf(in_folder(card, "out.gltf")), CARD ".mode", "4");
        assert_int_equal(set->meshes[0].triangle_count, 4);
        assert_good_bake(in_folder(card, "out.gltf"), set);
    }
}

static void files_from_outside_the_folder_are_copied_only_if_allowed(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    write_text(in_folder(card, "../private.bin"), "private buffer");
    write_text(in_folder(card, "notes.png"), "private notes");
    write_stripe(in_folder(card, "../inn.png"), 4, 8);
    assert_int_equal(symlink("../inn.png", in_folder(card, "link.png")), 0);
    put(card, "buffers.1", "{'byteLength':14,'uri':'../private.bin'}");
    put(card, "images", "[{'uri':'../inn.png'},{'uri':'link.png'},{'uri':'notes.png'}]");
    const char *path = save(card), *out = in_folder(card, "../deep/er/out.glb");
    for (int allowed = 0; allowed < 2; allowed++) {
        const dapple_scene_options options = {.copy_outside_files = allowed};
        dapple_scene *scene;
        assert_ok(dapple_scene_load(path, &options, NULL, &scene, &error));
        assert_ok(dapple_scene_write(scene, bake(scene), out, NULL, &error));
        assert_int_equal(warnings_with(scene, "outside the scene's folder"), allowed ? 0 : 3);
        dapple_scene_destroy(scene);
        assert_int_equal(holds(out, "private buffer"), allowed);
        assert_int_equal(holds(out, "IHDR"), allowed);
        assert_false(holds(out, "private notes"));
        assert_good_bake(out, NULL);
    }
}

static void a_strip_from_outside_the_folder_is_not_copied_as_a_list(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    write_bytes(in_folder(card, "../shared.bin"), card->binary, card->size);
    put(card, "buffers.0.uri", "'../shared.bin'");
    put(card, CARD ".mode", "5");
    json_t *root = read_gltf(bake_file(save(card), in_folder(card, "out.glb"), NULL));
    assert_true(json_equal(find(root, "meshes"), find(card->root, "meshes")));
}

static void other_files_still_resolve(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    write_text(in_folder(card, "lamp.ies"), "IESNA");
    write_stripe(in_folder(card, "grey.png"), 1, 4);
    put(card, "extensions.EXT_lights_ies.lights", "[{'uri':'lamp.ies'},{'uri':'urn:lamp'}]");
    put(card, "images.1", "{'uri':'not here.png'}");
    put(card, "images.2", "{'uri':'C:/art/bark.png'}");
    const char *out = bake_file(save(card), in_folder(card, "../out/out.glb"), "alpha-image: grey.png");
    assert_json(read_gltf(out), "extensions.EXT_lights_ies.lights",
                "[{'uri':'../in/lamp.ies'},{'uri':'urn:lamp'}]");
    assert_json(read_gltf(out), "images.1.uri", "'../in/not%20here.png'");
    assert_json(read_gltf(out), "images.2.uri", "'C:/art/bark.png'");
    assert_good_bake(out, NULL);
}

static void no_input_is_overwritten(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    write_bytes(in_folder(card, "other.omm.bin"), card->binary, card->size);
    put(card, "buffers.0.uri", "'other.omm.bin'");
    dapple_scene *scene = load(card, NULL);
    const dapple_set *set = bake(scene);
    const int entries = count_entries(card->folder);
    static const char *const names[] = {"scene.gltf", "other.gltf", "out.obj"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_int_equal(dapple_scene_write(scene, set, in_folder(card, names[i]), NULL, NULL),
                         DAPPLE_ERROR_ARGUMENT);
    const dapple_set *of_another = bake(load(new_card(), "skip: true"));
    assert_int_equal(dapple_scene_write(scene, of_another, in_folder(card, "out.glb"), NULL, NULL),
                     DAPPLE_ERROR_ARGUMENT);
    assert_int_equal(count_entries(card->folder), entries);
    assert_true(json_equal(read_gltf(in_folder(card, "scene.gltf")), card->root));
}

static json_int_t number_at(json_t *root, int primitive, const char *key) {
    return json_integer_value(find(root, text_of("meshes.0.primitives.%d.%s", primitive, key)));
}

static void primitives_that_differ_in_their_micromap_share_no_geometry(void **state) {
    (void)state;
    static const int materials[] = {0, 1, 2, 1, 0, 2};
    for (int indexed = 0; indexed < 2; indexed++) {
        gltf_builder *card = new_card();
        put(card, "materials.1", "{'alphaMode':'MASK','alphaCutoff':2}");
        put(card, "materials.2", "{}");
        for (int p = 0; p < 6; p++)
            put(card, text_of("meshes.0.primitives.%d", p),
                "{'attributes':{'POSITION':0,'TEXCOORD_0':1},%s'material':%d}", indexed ? "'indices':2," : "",
                materials[p]);
        const char *out = bake_file(save(card), in_folder(card, "out.glb"), NULL);
        const char *key = indexed ? "indices" : "attributes.POSITION";
        json_t *root = read_gltf(out);
        for (int a = 0; a < 6; a++) {
            for (int b = 0; b < 6; b++)
                assert_int_equal(number_at(root, a, key) == number_at(root, b, key),
                                 materials[a] == materials[b]);
            assert_true(json_equal(json_array_get(find(root, "accessors"), (size_t)number_at(root, a, key)),
                                   find(root, indexed ? "accessors.2" : "accessors.0")));
        }
        assert_good_bake(out, NULL);
        assert_true(same_bytes(bake_file(out, in_folder(card, "again.glb"), NULL), out));
    }
}

static void unchanged_json_keeps_its_spelling_and_takes_the_outputs_white_space(void **state) {
    (void)state;
    const char *source =
        write_text(scratch_path("spelling/in.gltf"),
                   "\xef\xbb\xbf {\"extras\":1, \"\\u0061sset\" : {\"version\":\"2.0\"},\r\n\t\"extras\": "
                   "[ 0.1, 1E2 ,{ }, [\r\n], \"a \\\\\", \"\\\" ], {:\" ] }\r\n");
    assert_string_equal(read_bytes(bake_file(source, scratch_path("spelling/out.gltf"), NULL), NULL),
                        "{\n  \"extras\": [\n    0.1,\n    1E2,\n    {},\n    [],\n    \"a \\\\\",\n    "
                        "\"\\\" ], {:\"\n  ],\n"
                        "  \"asset\": {\n    \"version\": \"2.0\"\n  }\n}\n");
    assert_true(
        holds(bake_file(source, scratch_path("spelling/out.glb"), NULL),
              "{\"extras\":[0.1,1E2,{},[],\"a \\\\\",\"\\\" ], {:\"],\"asset\":{\"version\":\"2.0\"}}"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_else_survives),
        cmocka_unit_test(a_glb_stands_alone_and_can_become_a_gltf),
        cmocka_unit_test(rebaking_replaces_the_old_data),
        cmocka_unit_test(old_data_in_the_middle_goes_and_numbers_stay),
        cmocka_unit_test(an_old_accessor_that_serves_more_stays),
        cmocka_unit_test(nothing_to_bake_is_no_fault),
        cmocka_unit_test(special_indices_alone_still_name_a_micromap),
        cmocka_unit_test(strips_and_fans_become_lists),
        cmocka_unit_test(files_from_outside_the_folder_are_copied_only_if_allowed),
        cmocka_unit_test(a_strip_from_outside_the_folder_is_not_copied_as_a_list),
        cmocka_unit_test(other_files_still_resolve),
        cmocka_unit_test(no_input_is_overwritten),
        cmocka_unit_test(unchanged_json_keeps_its_spelling_and_takes_the_outputs_white_space),
        cmocka_unit_test(primitives_that_differ_in_their_micromap_share_no_geometry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
