#include "scene/gltf/draco_encoder.h"
#include "scene/gltf_builder.h"
#include "support/failing_allocator.h"

#define DRACO CARD ".extensions.KHR_draco_mesh_compression"

static gltf_builder *compressed_grid(void) {
    uint8_t stream[4096];
    const size_t size = encode_draco_grid(5, stream, sizeof stream);
    assert_true(size > 0);
    gltf_builder *card = new_card();
    put(card, "extensionsRequired", "['KHR_draco_mesh_compression']");
    put(card, "accessors",
        "[{'type':'VEC3','componentType':5126,'count':36},"
        "{'type':'VEC2','componentType':5121,'normalized':true,'count':36},"
        "{'type':'SCALAR','componentType':5123,'count':150}]");
    put(card, DRACO, "{'bufferView':%d,'attributes':{'TEXCOORD_0':1,'POSITION':0}}",
        add_view(card, stream, size));
    return card;
}

static void micromaps_follow_the_decoded_mesh_which_stays_compressed(void **state) {
    (void)state;
    gltf_builder *card = compressed_grid();
    dapple_scene *scene = load(card, NULL);
    const dapple_set *set = bake(scene);
    const dapple_drawable *grid = geometry_of(scene)->drawables;
    assert_int_equal(grid->triangle_count, 50);
    for (uint32_t t = 0; t < 50; t++) {
        float x = 0;
        for (size_t c = 0; c < 3; c++)
            x += grid->positions[3 * (size_t)grid->indices[3 * (size_t)t + c]] / 3;
        assert_near(scene->meshes[0].weights[t], 0.02);
        if ((x > 0.2f && x < 0.4f) || (x > 0.6f && x < 0.8f))
            assert_int_equal(dapple_lookup(set, 0, t, 0.33f, 0.33f),
                             x < 0.5f ? DAPPLE_OPAQUE : DAPPLE_TRANSPARENT);
    }
    const char *out = bake_file(save(card), in_folder(card, "out.glb"), NULL);
    assert_good_bake(out, set);
    assert_true(json_equal(find(read_gltf(out), DRACO), find(card->root, DRACO)));
    assert_null(find(read_gltf(out), "accessors.2.bufferView"));
}

static void the_stream_outranks_the_declared_counts(void **state) {
    (void)state;
    gltf_builder *card = compressed_grid();
    put(card, "accessors.0.count", "150");
    for (int declared = 147; declared <= 153; declared += 6) {
        put(card, "accessors.2.count", "%d", declared);
        assert_int_equal(load(card, NULL)->primitives[0].triangle_count, 50);
        const char *out = bake_file(save(card), in_folder(card, "out.glb"), NULL);
        assert_good_bake(out, NULL);
        assert_int_equal(
            stored_set(load_file(out, DAPPLE_SCENE_MICROMAPS_ONLY, NULL))->meshes[0].triangle_count, 50);
    }
}

static void damage_is_refused(void **state) {
    (void)state;
    gltf_builder *card = compressed_grid();
    put(card, DRACO ".attributes.TEXCOORD_0", "7");
    assert_refused(save(card), DAPPLE_ERROR_DATA, "KHR_draco_mesh_compression: the compressed mesh");
    card = compressed_grid();
    put(card, "bufferViews.3.byteLength", "40");
    assert_refused(save(card), DAPPLE_ERROR_DATA, "KHR_draco_mesh_compression: the compressed mesh");
}

static void a_skipped_primitive_is_decoded_only_to_weigh_it(void **state) {
    (void)state;
    gltf_builder *card = compressed_grid();
    put(card, "materials.0.extensions.VRMC_materials_mtoon.uvAnimationScrollXSpeedFactor", "1");
    assert_near(load(card, NULL)->primitives[0].area, 1);
    put(card, "bufferViews.3.byteLength", "40");
    dapple_scene *scene;
    assert_ok(dapple_scene_load(save(card), NULL, NULL, &scene, &error));
    assert_true(scene->primitives[0].skipped && scene->primitives[0].area == 0);
    dapple_scene_destroy(scene);
}

static dapple_status load_and_drop(const void *path, const dapple_host *host) {
    dapple_scene *scene;
    const dapple_status status = dapple_scene_load(path, NULL, host, &scene, NULL);
    dapple_scene_destroy(scene);
    return status;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    assert_survives_failed_allocations(load_and_drop, save(compressed_grid()));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(micromaps_follow_the_decoded_mesh_which_stays_compressed),
        cmocka_unit_test(the_stream_outranks_the_declared_counts),
        cmocka_unit_test(damage_is_refused),
        cmocka_unit_test(a_skipped_primitive_is_decoded_only_to_weigh_it),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
