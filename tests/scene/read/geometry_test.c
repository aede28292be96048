/* Accessors, topologies, nodes and weights. */
#include "base/mesh_arrays.h"
#include "scene/gltf_builder.h"

static void assert_uvs(const dapple_scene *scene, const float expected[8]) {
    for (uint32_t v = 0; v < 4; v++) {
        float uv[2];
        dp_read_uv(&scene->meshes[0].surface.uvs, v, uv);
        assert_near(uv[0], expected[2 * (size_t)v]);
        assert_near(uv[1], expected[2 * (size_t)v + 1]);
    }
}

static void a_card_bakes_as_its_texture_says(void **state) {
    (void)state;
    dapple_scene *scene = load(new_card(), NULL);
    assert_int_equal(scene->mesh_count, 1);
    assert_int_equal(scene->meshes[0].triangle_count, 2);
    assert_int_equal(scene->warning_count, 0);
    assert_string_equal(scene->primitives[0].mesh_name, "mesh 0");
    assert_string_equal(scene->materials[0].alpha_image, "leaf.png");
    const dapple_set *set = bake(scene);
    assert_int_equal(card_state(set, 0.25f, 0.6f), DAPPLE_OPAQUE);
    assert_int_equal(card_state(set, 0.75f, 0.4f), DAPPLE_TRANSPARENT);
}

static void quantized_uvs_have_their_values(void **state) {
    (void)state;
    static const uint8_t u8[] = {0, 255, 51, 102, 1, 2, 3, 4};
    static const int8_t i8[] = {-128, 127, -127, 0, 1, 2, 3, 4};
    static const uint16_t u16[] = {0, 65535, 13107, 9, 1, 2, 3, 4};
    static const int16_t i16[] = {-32768, 32767, -9, 0, 1, 2, 3, 4};
    const struct {
        const void *data;
        size_t size;
        int component;
        float highest, first[4];
    } kinds[] = {{u8, 8, U8, 255, {0, 255, 51, 102}},
                 {i8, 8, I8, 127, {-128, 127, -127, 0}},
                 {u16, 16, U16, 65535, {0, 65535, 13107, 9}},
                 {i16, 16, I16, 32767, {-32768, 32767, -9, 0}}};
    for (size_t i = 0; i < 8; i++) {
        const size_t k = i / 2, normalized = i % 2;
        gltf_builder *card = new_card();
        put(card, CARD ".attributes.TEXCOORD_0", "%d",
            add_accessor(card, kinds[k].data, kinds[k].size, 4, "VEC2", kinds[k].component));
        put(card, "accessors.3.normalized", normalized ? "true" : "false");
        float expected[8] = {0, 0, 0, 0, 1, 2, 3, 4};
        memcpy(expected, kinds[k].first, sizeof kinds[k].first);
        for (int n = 0; normalized && n < 8; n++)
            expected[n] = fmaxf(expected[n] / kinds[k].highest, -1);
        assert_uvs(load(card, NULL), expected);
    }
}

static void interleaved_and_sparse_uvs_have_their_values(void **state) {
    (void)state;
    static const float mixed[] = {9, 1, 2, 9, 3, 4, 9, 5, 6, 9, 7, 8}, values[] = {30, 40, 70, 80};
    static const uint8_t places[] = {1, 3};
    gltf_builder *card = new_card();
    put(card, CARD ".attributes.TEXCOORD_0", "%d", add_array(card, mixed, 4, "VEC2", F32));
    put(card, "bufferViews.3.byteStride", "12");
    put(card, "accessors.3.byteOffset", "4");
    assert_uvs(load(card, NULL), (const float[]){1, 2, 3, 4, 5, 6, 7, 8});
    put(card, "accessors.3.sparse", "{'count':2,'indices':{'bufferView':%d,'componentType':%d}}",
        add_view(card, places, sizeof places), U8);
    put(card, "accessors.3.sparse.values.bufferView", "%d", add_view(card, values, sizeof values));
    assert_uvs(load(card, NULL), (const float[]){1, 2, 30, 40, 5, 6, 70, 80});
    drop(card, "accessors.3.bufferView");
    assert_uvs(load(card, NULL), (const float[]){0, 0, 30, 40, 0, 0, 70, 80});
}

static void only_four_colour_channels_give_vertex_alpha(void **state) {
    (void)state;
    static const uint8_t colors[] = {1, 2, 3, 0, 1, 2, 3, 51, 1, 2, 3, 102, 1, 2, 3, 255};
    gltf_builder *card = new_card();
    put(card, CARD ".attributes.COLOR_0", "%d", add_array(card, colors, 4, "VEC4", U8));
    put(card, "accessors.3.normalized", "true");
    assert_near(dp_read_vertex_alpha(&load(card, NULL)->meshes[0].surface.vertex_alpha, 2), 0.4);
    put(card, "accessors.3.type", "'VEC3'");
    put(card, "bufferViews.3.byteStride", "4");
    dapple_scene *scene = load(card, NULL);
    assert_null(scene->meshes[0].surface.vertex_alpha.data);
    assert_near(geometry_of(scene)->drawables[0].colors[6], 3 / 255.0);
    assert_near(geometry_of(scene)->drawables[0].colors[7], 1);
}

static void each_mode_gives_its_triangles(void **state) {
    (void)state;
    static const uint32_t counts[] = {0, 0, 0, 0, 1, 2, 2};
    static const uint32_t corners[3][6] = {{0, 1, 2}, {0, 1, 2, 1, 3, 2}, {1, 2, 0, 2, 3, 0}};
    gltf_builder *card = new_card();
    drop(card, CARD ".indices");
    for (int mode = 0; mode < 7; mode++) {
        put(card, CARD ".mode", "%d", mode);
        dapple_scene *scene = load(card, NULL);
        assert_int_equal(scene->primitives[0].triangle_count, counts[mode]);
        assert_int_equal(scene->mesh_count, mode >= 4);
        if (mode >= 4)
            assert_memory_equal(geometry_of(scene)->drawables[0].indices, corners[mode - 4],
                                sizeof(uint32_t[3]) * counts[mode]);
    }
}

static float weight_of(gltf_builder *card) {
    return load(card, NULL)->meshes[0].weights[1];
}

static void weights_are_world_areas_over_all_instances(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    assert_near(weight_of(card), 0.5);
    /* The child turns the card's y into z, which its parent stretches by 5. */
    put(card, "nodes",
        "[{'scale':[2,3,5],'children':[1]},{'mesh':0,'rotation':[0.70710678,0,0,0.70710678]}]");
    assert_near(weight_of(card), 5);
    put(card, "nodes", "[{'mesh':0},{'mesh':0,'matrix':[0,3,0,0, -3,0,0,0, 0,0,3,0, 7,8,9,1]}]");
    assert_near(weight_of(card), 5);

    static const float scales[] = {1, 1, 1, 2, 2, 2, 0, 0, 0};
    put(card, "nodes.0.extensions.EXT_mesh_gpu_instancing.attributes.SCALE", "%d",
        add_array(card, scales, 3, "VEC3", F32));
    assert_near(weight_of(card), 7);
    assert_int_equal(load(card, NULL)->primitives[0].instance_count, 4);

    put(card, "nodes", "[{}]");
    assert_near(weight_of(card), 0.5);
}

static void a_skin_places_its_mesh_by_its_joints(void **state) {
    (void)state;
    static const float inverse_bind[] = {3, 0, 0, 0, 0, 3, 0, 0, 0, 0, 3, 0, 0, 0, 0, 1};
    gltf_builder *card = new_card();
    put(card, "nodes", "[{'mesh':0,'skin':0,'scale':[100,100,100]},{'scale':[2,2,2]}]");
    put(card, "skins", "[{'joints':[1],'inverseBindMatrices':%d}]",
        add_array(card, inverse_bind, 1, "MAT4", F32));
    assert_near(weight_of(card), 18);
}

static void geometry_shows_the_default_scene(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "nodes",
        "[{'mesh':0},{'translation':[1,2,3],'scale':[2,2,2],'children':[2,3]},"
        "{'mesh':0,'translation':[1,0,0]},{'camera':0,'name':'Eye'}]");
    put(card, "scenes.1", "{'nodes':[1]}");
    put(card, "scene", "1");
    put(card, "cameras", "[{'type':'perspective','perspective':{'yfov':0.5}}]");
    const dapple_geometry *geometry = geometry_of(load(card, NULL));
    static const float expected[3][4] = {{2, 0, 0, 3}, {0, 2, 0, 2}, {0, 0, 2, 3}};
    assert_int_equal(geometry->instance_count, 1);
    for (int i = 0; i < 12; i++)
        assert_near(geometry->instances[0].transform[i / 4][i % 4], expected[i / 4][i % 4]);
    assert_int_equal(geometry->camera_count, 1);
    assert_string_equal(geometry->cameras[0].name, "Eye");
    assert_near(geometry->cameras[0].y_fov, 0.5);
    assert_memory_equal(geometry->images[geometry->textures[0].image].bytes, "\x89PNG", 4);
    assert_int_equal(geometry->textures[1].image, DAPPLE_NONE);
    assert_non_null(geometry->drawables[0].alpha.material->texture);
}

static void morph_targets_stop_a_bake_only_if_they_move_alpha(void **state) {
    (void)state;
    static const float zeros[16] = {0}, red[16] = {1}, last[16] = {[7] = 1};
    const struct {
        const char *attribute, *type;
        const float *moves;
        bool baked;
    } targets[] = {{"POSITION", "VEC3", last, true},    {"TEXCOORD_1", "VEC2", last, true},
                   {"TEXCOORD_0", "VEC2", zeros, true}, {"TEXCOORD_0", "VEC2", last, false},
                   {"COLOR_0", "VEC4", red, true},      {"COLOR_0", "VEC4", last, false}};
    for (size_t t = 0; t < sizeof targets / sizeof *targets; t++) {
        gltf_builder *card = new_card();
        put(card, CARD ".targets", "[{'%s':%d}]", targets[t].attribute,
            add_accessor(card, targets[t].moves, sizeof zeros, 4, targets[t].type, F32));
        const dapple_scene *scene = load(card, NULL);
        assert_int_equal(scene->mesh_count, targets[t].baked);
        assert_int_equal(warnings_with(scene, "'Leaf' is left unbaked: a morph target"), !targets[t].baked);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_card_bakes_as_its_texture_says),
        cmocka_unit_test(quantized_uvs_have_their_values),
        cmocka_unit_test(interleaved_and_sparse_uvs_have_their_values),
        cmocka_unit_test(only_four_colour_channels_give_vertex_alpha),
        cmocka_unit_test(each_mode_gives_its_triangles),
        cmocka_unit_test(weights_are_world_areas_over_all_instances),
        cmocka_unit_test(a_skin_places_its_mesh_by_its_joints),
        cmocka_unit_test(geometry_shows_the_default_scene),
        cmocka_unit_test(morph_targets_stop_a_bake_only_if_they_move_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
