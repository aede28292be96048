/* Reading micromaps back: other bakers' files, and bakes that have gone stale. */
#include "scene/gltf_builder.h"

#define ATTACHED CARD "." MICROMAP

/* The card twice. The first has the second micromap, with no indices and a base; the other has the first,
 * with 8-bit indices. */
static gltf_builder *foreign_bake(void) {
    static const uint8_t states[] = {0xe4, 0x01, 0x02, 0x03}, indices[] = {0, 0xfc};
    static const dapple_record first[] = {{0, 1, 2}}, second[] = {{1, 0, 2}, {2, 0, 2}, {3, 0, 2}};
    gltf_builder *card = new_card();
    const int data = add_view(card, states, sizeof states);
    put(card, MICROMAP ".micromaps",
        "[{'data':%d,'triangles':%d,'usageCounts':[1],'usageLevels':[1],'usageFormats':[2]}]", data,
        add_view(card, first, sizeof first));
    put(card, MICROMAP ".micromaps.1",
        "{'data':%d,'triangles':%d,'usageCounts':[3],'usageLevels':[0],'usageFormats':[2]}", data,
        add_view(card, second, sizeof second));
    put(card, "meshes.0.primitives.1",
        "{'attributes':{'POSITION':0,'TEXCOORD_0':1},'indices':2,'material':0}");
    put(card, "meshes.0.primitives.1." MICROMAP, "{'micromap':0,'micromapIndices':%d}",
        add_array(card, indices, 2, "SCALAR", U8));
    put(card, ATTACHED, "{'micromap':1,'micromapBaseTriangle':1}");
    return card;
}

static dapple_scene *as_baked(gltf_builder *card) {
    return load_file(save(card), DAPPLE_SCENE_AS_BAKED, NULL);
}

static uint64_t wrong_triangles(dapple_scene *scene) {
    dapple_verdict verdict;
    assert_ok(
        dapple_verify(stored_set(scene), scene->meshes, scene->mesh_count, NULL, &verdict, NULL, &error));
    return verdict.total.wrong_triangles;
}

static void another_bakers_micromaps_become_one_set(void **state) {
    (void)state;
    gltf_builder *card = foreign_bake();
    assert_int_equal(wrong_triangles(as_baked(card)), 1);
    put(card, "images.0.uri", "'lost.png'");
    const dapple_set *set = stored_set(load_file(save(card), DAPPLE_SCENE_MICROMAPS_ONLY, NULL));
    assert_int_equal(set->state_bytes, 4);
    assert_int_equal(set->record_count, 4);
    assert_int_equal(dapple_lookup(set, 0, 0, 0.3f, 0.3f), DAPPLE_UNKNOWN_TRANSPARENT);
    assert_int_equal(dapple_lookup(set, 0, 1, 0.3f, 0.3f), DAPPLE_UNKNOWN_OPAQUE);
    assert_int_equal(dapple_lookup(set, 1, 0, 0.1f, 0.1f), DAPPLE_TRANSPARENT);
    assert_int_equal(dapple_lookup(set, 1, 0, 0.3f, 0.3f), DAPPLE_OPAQUE);
    assert_int_equal(dapple_lookup(set, 1, 1, 0.3f, 0.3f), DAPPLE_UNKNOWN_OPAQUE);
    assert_false(dapple_fingerprint_recorded(&set->meshes[0].fingerprint));
}

static void another_bakers_two_states_are_known_as_such(void **state) {
    (void)state;
    gltf_builder *card = foreign_bake();
    put(card, MICROMAP ".micromaps.0.usageFormats", "[1]");
    const dapple_scene *scene = as_baked(card);
    assert_int_equal(scene->meshes[0].surface.material->format, DAPPLE_FORMAT_4_STATE);
    assert_int_equal(scene->meshes[1].surface.material->format, DAPPLE_FORMAT_2_STATE);
}

static void another_baker_may_mark_a_transmissive_material_opaque(void **state) {
    (void)state;
    gltf_builder *card = foreign_bake();
    put(card, "materials.0.extensions.KHR_materials_transmission.transmissionFactor", "1");
    assert_true(as_baked(card)->meshes[0].surface.material->allow_opaque);
    assert_false(load(card, NULL)->meshes[0].surface.material->allow_opaque);
}

static void damaged_micromaps_are_refused_and_can_be_baked_over(void **state) {
    (void)state;
    static const char *const faults[][3] = {
        {ATTACHED ".micromap", "2", "primitives[0].extensions.EXT_mesh_opacity_micromap.micromap"},
        {ATTACHED ".micromapBaseTriangle", "2", "triangle 1 selects record 3, but its micromap has 3"},
        {ATTACHED ".micromap", "0", "triangle 0 selects record 1, but its micromap has 1"},
        {"accessors.3.count", "1", "has 1 entries, but the primitive has 2 triangles"},
        {"bufferViews.3.byteLength", "3", "micromaps[1]: record 2 ends past"},
        {"bufferViews.5.byteLength", "23", "whole 8-byte records"},
        {MICROMAP ".micromaps.1.usageCounts", "[2]", "micromaps[1].usageCounts"},
        {MICROMAP ".micromaps.1.data", "77", "micromaps[1].data"},
        {ATTACHED ".extras.dapple.fingerprint", "'abc'", "hexadecimal"},
        {CARD ".mode", "5", "only triangle lists"},
    };
    for (size_t f = 0; f < sizeof faults / sizeof *faults; f++) {
        gltf_builder *card = foreign_bake();
        put(card, faults[f][0], "%s", faults[f][1]);
        assert_refused(save(card), DAPPLE_ERROR_DATA, faults[f][2]);
        assert_good_bake(bake_file(save(card), in_folder(card, "out.glb"), "level: 2"), NULL);
    }
}

/* A card whose JSON is that of its own bake, with the micromaps in a second buffer. */
static gltf_builder *baked_card(const char *config) {
    gltf_builder *card = new_card();
    card->root = read_gltf(bake_file(save(card), in_folder(card, "baked.gltf"), config));
    return card;
}

static uint32_t changes_in(gltf_builder *card) {
    dapple_scene *scene = as_baked(card);
    dapple_fingerprint now;
    assert_ok(dapple_fingerprint_meshes(scene->meshes, 1, NULL, &now, &error));
    return dapple_fingerprint_changes(&stored_set(scene)->meshes[0].fingerprint, &now);
}

static void the_files_settings_replace_the_callers(void **state) {
    (void)state;
    gltf_builder *card =
        baked_card("level: 3\nstates: 2\nmips: 0-1\nwrap: clamp\nmaterials: [{name: Leaf, priority: 2}]");
    assert_int_equal(changes_in(card), 0);
    const dapple_scene *scene = load_file(save(card), DAPPLE_SCENE_AS_BAKED, "level: 1");
    assert_int_equal(scene->meshes[0].surface.material->level, 3);
    assert_int_equal(load(card, "level: 1")->meshes[0].surface.material->level, 1);
    const dapple_scene_options overriding = {DAPPLE_SCENE_AS_BAKED, load(card, "level: 1")->settings,
                                             .override_stored_settings = true};
    dapple_scene *other;
    assert_ok(dapple_scene_load(save(card), &overriding, NULL, &other, &error));
    assert_int_equal(other->meshes[0].surface.material->level, 1);
    assert_int_equal(stored_set(other)->mesh_count, 1);
    dapple_scene_destroy(other);

    const dapple_scene_options options = {.recipe = scene->recipe, .recipe_size = scene->recipe_size};
    assert_ok(dapple_scene_load(save(new_card()), &options, NULL, &other, &error));
    assert_near(other->meshes[0].priority, 2);
    dapple_scene_destroy(other);

    put(card, MICROMAP ".extras.dapple.version", "2");
    assert_refused(save(card), DAPPLE_ERROR_UNSUPPORTED, "a newer Dapple");
}

static void each_change_is_named(void **state) {
    (void)state;
    static const struct {
        const char *path, *value;
        uint32_t changes;
    } edits[] = {
        {"materials.0.alphaCutoff", "0.4", DAPPLE_CHANGED_CUTOFF},
        {"samplers.0.wrapT", "33071", DAPPLE_CHANGED_SAMPLER},
        {COLOR ".baseColorTexture.extensions.KHR_texture_transform.offset", "[0.1,0]",
         DAPPLE_CHANGED_TRANSFORM},
        {"accessors.1.bufferView", "0", DAPPLE_CHANGED_UVS},
        {"nodes.0.scale", "[5,5,5]", 0},
    };
    for (size_t e = 0; e < sizeof edits / sizeof *edits; e++) {
        gltf_builder *card = baked_card("level: 3");
        put(card, edits[e].path, "%s", edits[e].value);
        assert_int_equal(changes_in(card), edits[e].changes);
    }
    gltf_builder *card = baked_card("level: 3");
    write_stripe(in_folder(card, "leaf.png"), 2, 8);
    assert_int_equal(changes_in(card), 0);
    write_stripe(in_folder(card, "leaf.png"), 4, 9);
    assert_int_equal(changes_in(card), DAPPLE_CHANGED_ALPHA);
}

static void micromaps_that_no_longer_apply_are_wrong(void **state) {
    (void)state;
    gltf_builder *card = baked_card("level: 3");
    assert_int_equal(wrong_triangles(as_baked(card)), 0);
    put(card, CARD ".targets", "[{'TEXCOORD_0':1}]");
    assert_int_equal(wrong_triangles(as_baked(card)), 2);
    assert_int_equal(warnings_with(as_baked(card), "no state can be right: a morph target"), 1);
    drop(card, CARD ".targets");
    drop(card, CARD ".attributes.TEXCOORD_0");
    assert_int_equal(wrong_triangles(as_baked(card)), 2);
    drop(card, CARD ".material");
    assert_int_equal(wrong_triangles(as_baked(card)), 2);
}

static void an_unbaked_file_has_no_micromaps(void **state) {
    (void)state;
    dapple_set *set;
    dapple_error error;
    assert_int_equal(dapple_scene_micromaps(as_baked(new_card()), NULL, &set, &error), DAPPLE_ERROR_DATA);
    assert_non_null(strstr(error.message, "bake it first"));
}

static void a_bake_from_an_alpha_image_follows_the_shipped_texture_too(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    write_stripe(in_folder(card, "grey.png"), 1, 4);
    const dapple_scene *for_pack = load(card, "alpha-image: grey.png");
    const dapple_set *packed = bake((dapple_scene *)for_pack);
    card->root = read_gltf(bake_file(save(card), in_folder(card, "baked.gltf"), "alpha-image: grey.png"));
    const char *glb = bake_file(save(card), in_folder(card, "../out/baked.glb"), "alpha-image: grey.png");
    assert_good_bake(glb, NULL);
    assert_int_equal(changes_in(card), 0);
    write_stripe(in_folder(card, "leaf.png"), 4, 9);
    assert_int_equal(changes_in(card), DAPPLE_CHANGED_ALPHA);
    assert_int_equal(warnings_with(as_baked(card), "bring its alpha-image, grey.png, up to date"), 1);

    const dapple_scene_options options = {.recipe = for_pack->recipe, .recipe_size = for_pack->recipe_size};
    dapple_scene *scene;
    assert_ok(dapple_scene_load(save(card), &options, NULL, &scene, &error));
    assert_int_equal(dapple_check_fresh(packed, scene->meshes, 1, 0, NULL, NULL), DAPPLE_ERROR_DATA);
    dapple_scene_destroy(scene);

    /* As Dapple 0.1 stored it. */
    json_object_set_new(find(card->root, MICROMAP ".extras.dapple"), "settings",
                        json_string("{\"alpha-image\": \"grey.png\"}"));
    assert_int_equal(changes_in(card), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_bakers_micromaps_become_one_set),
        cmocka_unit_test(another_bakers_two_states_are_known_as_such),
        cmocka_unit_test(another_baker_may_mark_a_transmissive_material_opaque),
        cmocka_unit_test(damaged_micromaps_are_refused_and_can_be_baked_over),
        cmocka_unit_test(the_files_settings_replace_the_callers),
        cmocka_unit_test(each_change_is_named),
        cmocka_unit_test(micromaps_that_no_longer_apply_are_wrong),
        cmocka_unit_test(an_unbaked_file_has_no_micromaps),
        cmocka_unit_test(a_bake_from_an_alpha_image_follows_the_shipped_texture_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
