/* What a file declares may happen to its alpha tests. */
#include "scene/gltf_builder.h"

#define MTOON "materials.0.extensions.VRMC_materials_mtoon"
#define PRESET "extensions.VRMC_vrm.expressions.preset"
#define UNITY "extensions.VRM.materialProperties"
#define HUBS ".extensions.MOZ_hubs_components"
#define FACTOR "/pbrMetallicRoughness/baseColorFactor"
#define OFFSET "/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset"

static gltf_builder *card_with(const char *path, const char *value) {
    gltf_builder *card = new_card();
    put(card, path, "%s", value);
    return card;
}

static void assert_unbaked(gltf_builder *card, const char *reason) {
    const dapple_scene *scene = load(card, NULL);
    assert_int_equal(scene->mesh_count, 0);
    assert_non_null(strstr(scene->primitives[0].skipped, reason));
    assert_int_equal(warnings_with(scene, reason), 1);
    assert_near(scene->primitives[0].area, 1);
}

static void assert_factors(gltf_builder *card, float low, float high) {
    const dapple_mesh *mesh = load(card, NULL)->meshes;
    float lowest = mesh->surface.material->factor, highest = lowest;
    for (uint32_t v = 0; v < mesh->variant_count; v++) {
        const float factor = mesh->variants[v].material->factor;
        lowest = factor < lowest ? factor : lowest;
        highest = factor > highest ? factor : highest;
    }
    assert_near(lowest, low);
    assert_near(highest, high);
}

static void assert_cutoffs(gltf_builder *card, float low, float high) {
    const dapple_material *test = test_of(card, NULL);
    assert_near(test->transparent_below, low);
    assert_near(test->opaque_from, high);
}

static gltf_builder *animated(const char *property, const char *interpolation, const float *values, int count,
                              const char *type) {
    static const float times[] = {0, 3};
    gltf_builder *card = new_card();
    put(card, "animations",
        "[{'samplers':[{'input':3,'output':4,'interpolation':'%s'}],'channels':[{'sampler':0}]}]",
        interpolation);
    put(card, "animations.0.channels.0.target.extensions.KHR_animation_pointer.pointer", "'/materials/0/%s'",
        property);
    add_array(card, times, 2, "SCALAR", F32);
    add_accessor(card, values, (size_t)count * (*type == 'S' ? 4 : 16), count, type, F32);
    return card;
}

static void animations_widen_a_test_or_stop_its_bake(void **state) {
    (void)state;
    const dapple_material *test =
        test_of(animated("alphaCutoff", "LINEAR", (const float[]){0.6f, 0.9f}, 2, "SCALAR"), NULL);
    assert_near(test->transparent_below, 0.5);
    assert_near(test->opaque_from, 0.9);

    /* Both keys are 0.5, but the curve swings out between them. */
    test = test_of(
        animated("alphaCutoff", "CUBICSPLINE", (const float[]){9, 0.5f, 0.2f, 0.3f, 0.5f, 9}, 6, "SCALAR"),
        NULL);
    assert_near(test->transparent_below, 0.2);
    assert_near(test->opaque_from, 0.7);

    static const float fade[] = {0, 0, 0, 1, 1, 1, 1, 0.25f}, tint[] = {0, 0, 0, 1, 1, 1, 1, 1};
    assert_states(animated("pbrMetallicRoughness/baseColorFactor", "STEP", fade, 2, "VEC4"), NULL, "??TT");
    assert_states(animated("pbrMetallicRoughness/baseColorFactor", "STEP", tint, 2, "VEC4"), NULL, "OOTT");
    assert_states(
        animated("extensions/KHR_materials_transmission/transmissionFactor", "STEP", fade, 2, "SCALAR"), NULL,
        "??TT");
    const dapple_scene *scene =
        load(animated("pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/rotation",
                      "LINEAR", fade, 2, "SCALAR"),
             NULL);
    assert_int_equal(scene->mesh_count, 0);
    assert_int_equal(warnings_with(scene, "an animation moves its texture"), 1);
}

static void whatever_moves_or_replaces_the_texture_stops_the_bake(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {MTOON, "{'uvAnimationScrollXSpeedFactor':0.5}", "MToon"},
        {MTOON, "{'uvAnimationScrollYSpeedFactor':-1}", "MToon"},
        {MTOON, "{'uvAnimationRotationSpeedFactor':1}", "MToon"},
        {PRESET ".blink.textureTransformBinds", "[{'material':0,'offset':[0.5,0]}]", "expression"},
        {"extensions.VRMC_vrm.expressions.custom.wink.textureTransformBinds", "[{'material':0}]",
         "expression"},
        {UNITY, "[{'shader':'VRM/MToon','floatProperties':{'_UvAnimRotation':1}}]", "MToon"},
        {UNITY, "[{'textureProperties':{'_MainTex':0},'vectorProperties':{'_MainTex':[0,0,2,2]}}]", "scale"},
        {UNITY, "[{'textureProperties':{'_MainTex':1}}]", "another texture"},
        {"extensions.VRM.blendShapeMaster.blendShapeGroups",
         "[{'materialValues':[{'materialName':'Leaf','propertyName':'_MainTex_ST_S'}]}]", "expression"},
        {"materials.0" HUBS, "{'uv-scroll':{'speed':{'x':0,'y':1}}}", "Hubs scrolls"},
        {"nodes.0" HUBS, "{'uv-scroll':{'speed':{'x':1,'y':0}}}", "Hubs scrolls"},
        {"nodes.0.extensions.HUBS_components", "{'uv-scroll':{'speed':'1 0'}}", "Hubs scrolls"},
        {"materials.1",
         "{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}},'extensions':{'MOZ_hubs_components':"
         "{'uv-scroll':{'speed':{'x':1}}}}}",
         "Hubs scrolls"},
        {"materials.0" HUBS, "{'video-texture-target':{}}", "video"},
        {"extensions.MOZ_behavior.behaviors",
         "[{'nodes':[{'type':'material/set','parameters':{'entity':{'value':{'index':0}}}}]}]",
         "replaces it"},
        {"extensions.MOZ_behavior.behaviors",
         "[{'nodes':[{'type':'material/property/set','configuration':{'property':'map'}}]}]", "its texture"},
        {"extensions.KHR_interactivity.nodes", "[{}]", "draft"},
        {"textures.0.extensions.MPEG_texture_video", "{}", "video"},
        {"accessors.1.extensions.MPEG_accessor_timed", "{}", "streamed"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_unbaked(card_with(cases[i][0], cases[i][1]), cases[i][2]);
}

static void what_stands_still_is_baked_as_usual(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {MTOON, "{'uvAnimationScrollXSpeedFactor':0}"},
        {PRESET ".blink.textureTransformBinds", "[{'material':1}]"},
        {PRESET ".angry.materialColorBinds", "[{'material':0,'type':'color','targetValue':[1,0,0,1]},"
                                             "{'material':0,'type':'rimColor','targetValue':[0,0,0,0]}]"},
        {UNITY,
         "[{'shader':'VRM/MToon','floatProperties':{'_BlendMode':1,'_Cutoff':0.5,'_UvAnimScrollX':0},"
         "'textureProperties':{'_MainTex':0},'vectorProperties':{'_MainTex':[0,0,1,1],'_Color':[1,1,1,1]}}]"},
        {UNITY, "[{'shader':'VRM_USE_GLTFSHADER','floatProperties':{'_UvAnimScrollX':1}}]"},
        {"nodes.0" HUBS,
         "{'uv-scroll':{'speed':{'x':0,'y':0}},'video-texture-target':{'targetBaseColorMap':false}}"},
        {"extensionsRequired", "['KHR_interactivity','VRM','VRMC_materials_mtoon']"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gltf_builder *card = card_with(cases[i][0], cases[i][1]);
        assert_states(card, NULL, "OOTT");
        assert_int_equal(load(card, NULL)->meshes[0].variant_count, 0);
    }
    gltf_builder *card = card_with(MTOON, "{'uvAnimationScrollXSpeedFactor':1}");
    write_stripe(in_folder(card, "leaf.png"), 3, 8);
    assert_states(card, NULL, "OOOO");
}

static void expressions_add_up(void **state) {
    (void)state;
    gltf_builder *card = card_with(PRESET ".a.materialColorBinds",
                                   "[{'material':0,'type':'color','targetValue':[1,1,1,0.7]}]");
    assert_factors(card, 0.7f, 1);
    assert_states(card, NULL, "OOTT");
    put(card, PRESET ".b.materialColorBinds", "[{'material':0,'type':'color','targetValue':[1,1,1,0.6]}]");
    assert_factors(card, 0.3f, 1);
    assert_states(card, NULL, "??TT");
    put(card, COLOR ".baseColorFactor", "[1,1,1,0.25]");
    assert_factors(card, 0.25f, 1.05f);

    card = card_with(
        "extensions.VRM.blendShapeMaster.blendShapeGroups",
        "[{'materialValues':[{'materialName':'Leaf','propertyName':'_Color','targetValue':[1,1,1,0.2]},"
        "{'materialName':'Bark','propertyName':'_Color','targetValue':[1,1,1,0]}]}]");
    assert_factors(card, 0.2f, 1);
}

static void a_state_holds_for_a_vrm_material_and_its_fallback(void **state) {
    (void)state;
    static const float faint[16] = {1, 1, 1, 0.1f, 1, 1, 1, 0.1f, 1, 1, 1, 0.1f, 1, 1, 1, 0.1f};
    assert_cutoffs(card_with(UNITY, "[{'floatProperties':{'_BlendMode':1,'_Cutoff':0.8}}]"), 0.5f, 0.8f);
    assert_cutoffs(card_with(UNITY, "[{'floatProperties':{'_BlendMode':2,'_Cutoff':0.8}}]"), 0, 1);
    gltf_builder *blended = card_with(UNITY, "[{'floatProperties':{'_BlendMode':0}}]");
    put(blended, "materials.0.alphaMode", "'BLEND'");
    assert_unbaked(blended, "is opaque");
    assert_factors(card_with(UNITY, "[{'vectorProperties':{'_Color':[1,1,1,0.4]}}]"), 0.4f, 1);

    gltf_builder *card = card_with(
        UNITY, "[{'textureProperties':{'_MainTex':0},'vectorProperties':{'_MainTex':[0.25,0.25,1,0.5]}}]");
    put(card, COLOR ".baseColorTexture.extensions.KHR_texture_transform",
        "{'offset':[0.25,0.25],'scale':[1,0.5]}");
    assert_states(card, NULL, "OTTO");

    card = card_with(MTOON, "{}");
    put(card, CARD ".attributes.COLOR_0", "%d", add_array(card, faint, 4, "VEC4", F32));
    assert_states(card, NULL, "??TT");
    static const float white[16] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 1};
    put(card, CARD ".attributes.COLOR_0", "%d", add_array(card, white, 4, "VEC4", F32));
    assert_int_equal(load(card, NULL)->meshes[0].variant_count, 0);
}

/* Node 0 of its graph makes a colour whose alpha is 0.75, and node 1 gives what cannot be known. */
static gltf_builder *interactive(int declaration, const char *pointer, const char *values) {
    gltf_builder *card = new_card();
    put(card, "extensions.KHR_interactivity.graphs",
        "[{'declarations':[{'op':'pointer/set'},{'op':'pointer/interpolate'},{'op':'pointer/get'},"
        "{'op':'math/combine4'},{'op':'math/"
        "random'}],'nodes':[{'declaration':3,'values':{'d':{'value':[0.75]}}},"
        "{'declaration':4},{'declaration':%d,'configuration':{'pointer':{'value':['/materials/"
        "%s']}},'values':{%s}}]}]",
        declaration, pointer, values);
    return card;
}

static void a_behaviour_graph_may_set_any_value_that_it_computes(void **state) {
    (void)state;
    enum {
        SET,
        INTERPOLATE,
        GET
    };
    assert_cutoffs(interactive(SET, "0/alphaCutoff", "'value':{'value':[0.9]}"), 0.5f, 0.9f);
    assert_factors(interactive(SET, "0" FACTOR, "'value':{'value':[1,1,1,0.6]}"), 0.6f, 1);
    assert_factors(interactive(SET, "0" FACTOR, "'value':{'node':0}"), 0.75f, 1);
    assert_factors(interactive(SET, "0" FACTOR, "'value':{'node':1}"), 0, 1);
    assert_factors(
        interactive(INTERPOLATE, "0" FACTOR, "'value':{'node':0},'p1':{'value':[0,0]},'p2':{'value':[1,1]}"),
        0.75f, 1);
    assert_factors(
        interactive(INTERPOLATE, "0" FACTOR, "'value':{'node':0},'p1':{'value':[0,0]},'p2':{'value':[1,3]}"),
        0, 1);
    gltf_builder *card = interactive(SET, "0/alphaCutoff", "'value':{'node':1}");
    assert_unbaked(card, "computes its cutoff");
    assert_states(card, "thresholds: [0.2, 0.8]", "OOTT");

    assert_unbaked(interactive(INTERPOLATE, "0" OFFSET, ""), "moves its texture");
    assert_unbaked(interactive(SET, "[i]" OFFSET, "'i':{'value':[0]}"), "moves its texture");
    assert_unbaked(interactive(SET, "{r}" OFFSET, "'r':{'value':['/materials/0']}"), "moves its texture");
    assert_unbaked(interactive(SET, "[i]" OFFSET, "'i':{'node':1}"), "moves its texture");
    assert_states(interactive(SET, "[i]" OFFSET, "'i':{'value':[1]}"), NULL, "OOTT");
    assert_states(interactive(SET, "{r}" OFFSET, "'r':{'value':['/materials/1']}"), NULL, "OOTT");
    assert_states(interactive(GET, "0" OFFSET, ""), NULL, "OOTT");

    assert_factors(
        card_with("extensions.MOZ_behavior.behaviors",
                  "[{'nodes':[{'type':'material/property/set','configuration':{'property':'opacity'},"
                  "'parameters':{'material':{'value':{'index':0}},'opacity':{'value':0.3}}}]}]"),
        0.3f, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(animations_widen_a_test_or_stop_its_bake),
        cmocka_unit_test(whatever_moves_or_replaces_the_texture_stops_the_bake),
        cmocka_unit_test(what_stands_still_is_baked_as_usual),
        cmocka_unit_test(expressions_add_up),
        cmocka_unit_test(a_state_holds_for_a_vrm_material_and_its_fallback),
        cmocka_unit_test(a_behaviour_graph_may_set_any_value_that_it_computes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
