/* Settings that change a material's alpha test, and rules that cannot. */
#include "base/memory.h"
#include "scene/gltf_builder.h"
#include "scene/image/image.h"

static gltf_builder *windy_card(float alpha) {
    const float colors[16] = {1, 1, 1, alpha, 1, 1, 1, alpha, 1, 1, 1, 0, 1, 1, 1, 0};
    gltf_builder *card = new_card();
    put(card, CARD ".attributes.COLOR_0", "%d", add_array(card, colors, 4, "VEC4", F32));
    return card;
}

static void vertex_alpha_is_named_when_it_hides_all_and_can_be_ignored(void **state) {
    (void)state;
    gltf_builder *card = windy_card(0.4f);
    assert_states(card, NULL, "TTTT");
    const dapple_scene *scene = load(card, NULL);
    assert_int_equal(warnings_with(scene, "COLOR_0"), 1);
    assert_string_equal(scene->warning_kinds[0], "vertex-alpha");
    assert_true(scene->materials[0].hidden_by_vertex_alpha);
    assert_states(card, "ignore-vertex-alpha: true", "OOTT");
    assert_good_bake(bake_file(save(card), in_folder(card, "out.glb"), "ignore-vertex-alpha: true"), NULL);

    assert_int_equal(load(windy_card(0.6f), NULL)->warning_count, 0);
    put(card, COLOR ".baseColorFactor", "[1,1,1,0.1]");
    assert_int_equal(load(card, NULL)->warning_count, 0);
}

static void the_alpha_factor_is_replaced_in_the_output_too(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, COLOR ".baseColorFactor", "[0.5,1,1,0.25]");
    put(card, "materials.0.extensions.KHR_materials_pbrSpecularGlossiness.diffuseTexture", "{'index':0}");
    put(card, "materials.1", "{'pbrMetallicRoughness':{'baseColorFactor':[1,1,1,0]}}");
    assert_states(card, NULL, "??TT");
    assert_states(card, "alpha-factor: 0.75", "OOTT");
    const char *out = bake_file(save(card), in_folder(card, "out.glb"), "alpha-factor: 0.75");
    assert_json(read_gltf(out), COLOR ".baseColorFactor", "[0.5,1.0,1.0,0.75]");
    assert_json(read_gltf(out), "materials.0.extensions.KHR_materials_pbrSpecularGlossiness.diffuseFactor.3",
                "0.75");
    assert_json(read_gltf(out), "materials.1.pbrMetallicRoughness.baseColorFactor.3", "0");
    assert_good_bake(out, NULL);
}

static void an_opaque_material_with_alpha_can_become_a_mask(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    drop(card, "materials.0.alphaMode");
    assert_states(card, "opaque: mask", "OOTT");
    assert_non_null(geometry_of(load(card, "opaque: mask"))->drawables[0].alpha.material);
    const char *out = bake_file(save(card), in_folder(card, "out.glb"), "opaque: mask\ncutoff: 0.25");
    assert_json(read_gltf(out), "materials.0.alphaMode", "'MASK'");
    assert_json(read_gltf(out), "materials.0.alphaCutoff", "0.25");
    assert_good_bake(out, NULL);
    assert_int_equal(load(card, "opaque: mask\nskip: true")->materials[0].mode, DAPPLE_ALPHA_OPAQUE);

    write_stripe(in_folder(card, "leaf.png"), 3, 8);
    const dapple_scene *scene = load(card, "opaque: mask");
    assert_true(scene->mesh_count == 0 && scene->warning_count == 0 && !scene->primitives[0].skipped);
    assert_states(card, "opaque: mask\nalpha-channel: red", "OOTT");
    put(card, "materials.0.extensions.VRMC_materials_mtoon.uvAnimationScrollXSpeedFactor", "1");
    assert_non_null(load(card, "opaque: mask\nalpha-channel: red")->primitives[0].skipped);
}

static void write_glass(const char *path) {
    uint8_t pixels[16 * 16 * 2], *png;
    size_t size;
    memset(pixels, 77, sizeof pixels);
    assert_ok(dp_png_encode(pixels, 16, 16, 2, NULL, &png, &size, &error));
    write_bytes(path, keep_until_exit(png), size);
}

static gltf_builder *leaf_and_glass(void) {
    gltf_builder *card = new_card();
    write_glass(in_folder(card, "glass.png"));
    put(card, "images.1", "{'uri':'glass.png'}");
    put(card, "textures.1", "{'source':1}");
    put(card, "materials.0.alphaMode", "'BLEND'");
    put(card, "materials.1",
        "{'name':'Glass','alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorTexture':{'index':1}}}");
    put(card, "meshes.0.primitives.1",
        "{'attributes':{'POSITION':0,'TEXCOORD_0':1},'indices':2,'material':1}");
    return card;
}

static void auto_masks_the_leaf_and_leaves_the_glass(void **state) {
    (void)state;
    gltf_builder *card = leaf_and_glass();
    const char *config = "blend: auto\ncutoff: 0.25";
    const dapple_scene *scene = load(card, config);
    assert_int_equal(scene->warning_count, 0);
    assert_near(scene->meshes[0].surface.material->opaque_from, 0.25);
    assert_near(scene->meshes[1].surface.material->opaque_from, 1);
    const char *out = bake_file(save(card), in_folder(card, "out.glb"), config);
    assert_json(read_gltf(out), "materials.0.alphaMode", "'MASK'");
    assert_json(read_gltf(out), "materials.1.alphaMode", "'BLEND'");
    assert_good_bake(out, NULL);

    put(card, "extensions.VRMC_vrm.expressions.preset.a.materialColorBinds",
        "[{'material':0,'type':'color','targetValue':[1,1,1,0]}]");
    assert_int_equal(load(card, config)->materials[0].mode, DAPPLE_ALPHA_BLEND);
}

static void a_check_recalls_what_auto_chose(void **state) {
    (void)state;
    gltf_builder *card = leaf_and_glass();
    const dapple_scene *baked = load(card, "blend: auto");
    const char *out = bake_file(save(card), in_folder(card, "out.gltf"), "blend: auto");
    write_glass(in_folder(card, "leaf.png"));
    write_stripe(in_folder(card, "glass.png"), 4, 8);
    assert_int_equal(load(card, "blend: auto")->materials[1].mode, DAPPLE_ALPHA_MASK);
    assert_int_equal(load_file(out, DAPPLE_SCENE_AS_BAKED, NULL)->materials[1].mode, DAPPLE_ALPHA_BLEND);

    const dapple_scene_options options = {.recipe = baked->recipe, .recipe_size = baked->recipe_size};
    dapple_scene *scene;
    assert_ok(dapple_scene_load(save(card), &options, NULL, &scene, &error));
    assert_true(scene->materials[0].mode == DAPPLE_ALPHA_MASK &&
                scene->materials[1].mode == DAPPLE_ALPHA_BLEND);
    assert_string_equal(scene->recipe, baked->recipe);
    dapple_scene_destroy(scene);
}

static void a_rule_that_can_have_no_effect_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{name: Solid, level: 3}", ":2: this rule has no effect: material 'Solid' is OPAQUE"},
        {"{name: Solid, opaque: mask}", "has no texture with alpha"},
        {"{name: Leaf, opaque: mask}", "is not OPAQUE"},
        {"{name: Spare, level: 3}", "is on no triangle"},
        {"{name: Leaf}", "it sets no key"},
        {"{name: Leaf, level: 3, border-alpha: 1}", "this rule's border-alpha has no effect"},
        {"{name: Leaf, ignore-vertex-alpha: true}", "has no vertex alpha"},
        {"{name: Leaf, skip: true, level: 3}", "level has no effect: material 'Leaf' is skipped"},
        {"{name: Tint, blend: mask}", "has no texture with alpha"},
        {"{name: Tint, mips: all}", "has no texture with alpha"},
        {"{name: Glass, blend: auto, cutoff: 0.3}", "is no cut-out"},
        {"{name: Leaf, level: 3}\n- {name: 'L*', texels-per-edge: 3}",
         ":2: this rule has no effect: material 'Leaf' has a later"},
        {"{name: '*', level: 3, mips: all, blend: mask}\n- {name: Glass, blend: skip}", NULL},
        {"{name: Tint, blend: skip}\n- {name: Leaf, skip: true}", NULL}};
    gltf_builder *card = leaf_and_glass();
    put(card, "materials.2", "{'name':'Solid'}");
    put(card, "materials.3", "{'name':'Tint','alphaMode':'BLEND'}");
    put(card, "materials.4", "{'name':'Spare','alphaMode':'MASK'}");
    put(card, "meshes.1",
        "{'primitives':[{'attributes':{'POSITION':0},'material':2},{'attributes':{'POSITION':0},'material':3}"
        "]}");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const dapple_scene *scene = load(card, text_of("materials:\n- %s", cases[i][0]));
        if (scene->warning_count != (cases[i][1] != NULL) ||
            (cases[i][1] && !warnings_with(scene, cases[i][1])))
            fail_msg("%s gave: %s", cases[i][0], scene->warning_count ? scene->warnings[0] : "nothing");
    }
}

static void skipped_area_and_the_textures_in_use_are_listed(void **state) {
    (void)state;
    gltf_builder *card = leaf_and_glass();
    put(card, "nodes.0.scale", "[2,3,1]");
    const dapple_scene *scene =
        load(card, "mips: 1-9\nfilter: nearest\nmaterials: [{name: Leaf, skip: true}]");
    assert_near(scene->primitives[0].area, 6);
    assert_near(scene->primitives[1].area, 6);
    assert_int_equal(scene->texture_count, 1);
    const dapple_scene_texture *texture = scene->textures;
    assert_string_equal(texture->image, "glass.png");
    assert_true(texture->first_mip == 1 && texture->last_mip == 4 &&
                texture->filter == DAPPLE_FILTER_NEAREST);
    assert_int_equal(load(card, "alpha-image: leaf.png")->texture_count, 1);
}

static void kept_textures_are_not_read_again(void **state) {
    (void)state;
    for (size_t bytes = 255; bytes <= 256; bytes++) {
        gltf_builder *card = new_card();
        dapple_scene *scene;
        dapple_set *again = NULL;
        assert_ok(dapple_scene_load(save(card), &(dapple_scene_options){.keep_decoded_bytes = bytes}, NULL,
                                    &scene, &error));
        bake(scene);
        write_text(in_folder(card, "leaf.png"), "gone");
        assert_int_equal(dapple_scene_bake(scene, NULL, NULL, &again, NULL) == DAPPLE_OK, bytes == 256);
        dapple_set_destroy(again);
        dapple_scene_destroy(scene);
    }
}

/* The image is 1024 texels a side, and half opaque. */
static void a_large_blend_is_measured_while_it_is_decoded(void **state) {
    (void)state;
    static uint8_t pixels[1024 * 1024][2];
    for (size_t i = 0; i < DP_COUNT(pixels) / 2; i++)
        pixels[i][1] = 255;
    uint8_t *png;
    size_t size;
    assert_ok(dp_png_encode(pixels[0], 1024, 1024, 2, NULL, &png, &size, &error));
    for (int automatic = 0; automatic < 2; automatic++) {
        gltf_builder *card = new_card();
        put(card, "materials.0.alphaMode", "'BLEND'");
        write_bytes(in_folder(card, "leaf.png"), png, size);
        dapple_scene *scene = load(card, automatic ? "blend: auto" : NULL);
        if (!automatic)
            bake(scene);
        write_text(in_folder(card, "leaf.png"), "gone");
        dapple_coverage coverage[2];
        assert_ok(dapple_scene_coverage(scene, (const bool[]){true, false}, NULL, coverage, &error));
        assert_within(coverage[0].visible, 0.5, 0.01);
        assert_true(dapple_is_cut_out(coverage));
    }
    dp_free(NULL, png);
}

static void each_mesh_is_measured_by_its_own_variant(void **state) {
    (void)state;
    gltf_builder *card = leaf_and_glass();
    put(card, "materials.2", "{'name':'Solid'}");
    for (int p = 0; p < 2; p++) {
        put(card, text_of("meshes.0.primitives.%d.material", p), "2");
        put(card, text_of("meshes.0.primitives.%d.extensions.KHR_materials_variants.mappings", p),
            "[{'material':%d,'variants':[0]}]", p);
    }
    dapple_coverage coverage[4];
    assert_ok(dapple_scene_coverage(load(card, NULL), (const bool[4]){[2] = true}, NULL, coverage, &error));
    assert_within(coverage[2].visible, 0.75, 0.03);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vertex_alpha_is_named_when_it_hides_all_and_can_be_ignored),
        cmocka_unit_test(the_alpha_factor_is_replaced_in_the_output_too),
        cmocka_unit_test(an_opaque_material_with_alpha_can_become_a_mask),
        cmocka_unit_test(a_large_blend_is_measured_while_it_is_decoded),
        cmocka_unit_test(each_mesh_is_measured_by_its_own_variant),
        cmocka_unit_test(auto_masks_the_leaf_and_leaves_the_glass),
        cmocka_unit_test(a_check_recalls_what_auto_chose),
        cmocka_unit_test(a_rule_that_can_have_no_effect_is_named),
        cmocka_unit_test(skipped_area_and_the_textures_in_use_are_listed),
        cmocka_unit_test(kept_textures_are_not_read_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
