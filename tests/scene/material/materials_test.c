/* From glTF materials and settings to alpha tests. */
#include "scene/gltf_builder.h"
#include "scene/image/containers.h"

#include <stdio.h>

#define SPECULAR "materials.0.extensions.KHR_materials_pbrSpecularGlossiness"

static void modes_cutoffs_and_factors(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    assert_states(card, NULL, "OOTT");
    put(card, COLOR ".baseColorFactor", "[1,1,1,0.4]");
    assert_states(card, NULL, "TTTT");
    put(card, "materials.0.alphaCutoff", "0.25");
    assert_states(card, NULL, "OOTT");
    put(card, "materials.0.alphaMode", "'BLEND'");
    assert_states(card, NULL, "??TT");
    assert_non_null(load(card, "blend: skip")->primitives[0].skipped);
    put(card, "materials.0.alphaMode", "'OPAQUE'");
    assert_int_equal(load(card, NULL)->mesh_count, 0);
    assert_null(load(card, NULL)->primitives[0].skipped);
}

static void only_blends_with_an_alpha_texture_become_masks(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "materials.0.alphaMode", "'BLEND'");
    put(card, "materials.0.alphaCutoff", "0.9");
    const char *out = bake_file(save(card), in_folder(card, "out.glb"), "blend: mask");
    assert_json(read_gltf(out), "materials.0.alphaMode", "'MASK'");
    assert_json(read_gltf(out), "materials.0.alphaCutoff", "0.5");
    assert_good_bake(out, NULL);
    assert_json(read_gltf(bake_file(save(card), out, "blend: mask\ncutoff: 0.25")), "materials.0.alphaCutoff",
                "0.25");
    assert_good_bake(out, NULL);

    write_stripe(in_folder(card, "leaf.png"), 3, 8);
    assert_int_equal(load(card, "blend: mask")->materials[0].mode, DAPPLE_ALPHA_BLEND);
    drop(card, COLOR ".baseColorTexture");
    assert_int_equal(load(card, "blend: mask")->materials[0].mode, DAPPLE_ALPHA_BLEND);
}

static void samplers_sets_and_transforms(void **state) {
    (void)state;
    static const float flipped[] = {1, 0, 0, 0, 0, 1, 1, 1};
    gltf_builder *card = new_card();
    put(card, "samplers.0", "{'magFilter':9728,'minFilter':9987,'wrapS':33648,'wrapT':33071}");
    const dapple_sampler sampler = test_of(card, NULL)->sampler;
    assert_int_equal(sampler.filter, DAPPLE_FILTER_NEAREST);
    assert_int_equal(sampler.wrap_u, DAPPLE_WRAP_MIRROR);
    assert_int_equal(sampler.wrap_v, DAPPLE_WRAP_CLAMP);

    put(card, CARD ".attributes.TEXCOORD_1", "%d", add_array(card, flipped, 4, "VEC2", F32));
    put(card, COLOR ".baseColorTexture.texCoord", "1");
    assert_states(card, NULL, "TTOO");
    put(card, COLOR ".baseColorTexture.extensions.KHR_texture_transform", "{'texCoord':0,'offset':[0.25,0]}");
    assert_states(card, NULL, "OTTT");

    /* A quarter turn takes (1, 0) to (0, -1), after the scale and before the offset. */
    put(card, COLOR ".baseColorTexture.extensions.KHR_texture_transform",
        "{'rotation':1.57079632679,'scale':[2,3],'offset':[5,7]}");
    static const float expected[6] = {0, 3, 5, -2, 0, 7};
    const dapple_material *test = test_of(card, NULL);
    for (int i = 0; i < 6; i++)
        assert_near(test->uv_transform[i / 3][i % 3], expected[i]);

    put(card, COLOR ".baseColorTexture.texCoord", "2");
    assert_int_equal(warnings_with(load(card, NULL), "lacks TEXCOORD_2"), 1);
    assert_non_null(geometry_of(load(card, NULL))->drawables[0].alpha.uvs.data);
}

static void mips_follow_the_texture_and_both_filters(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    assert_int_equal(test_of(card, NULL)->texture->mip_count, 1);
    assert_int_equal(test_of(card, "mips: 2-15")->sampler.last_mip, 4);
    assert_int_equal(test_of(card, "mips: 9-15")->sampler.first_mip, 4);
    put(card, "samplers.0.minFilter", "9986");
    assert_int_equal(load(card, NULL)->meshes[0].variant_count, 0);
    assert_int_equal(load(card, "mips: 0-1")->meshes[0].variants[0].material->sampler.filter,
                     DAPPLE_FILTER_NEAREST);
    assert_int_equal(load(card, "mips: 0-1\nfilter: linear")->meshes[0].variant_count, 0);
}

static void transmissive_materials_keep_their_hits(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "materials.0.extensions.KHR_materials_transmission", "{}");
    assert_states(card, NULL, "OOTT");
    put(card, "materials.0.extensions.KHR_materials_transmission.transmissionFactor", "0.5");
    assert_states(card, NULL, "??TT");
    assert_states(card, "allow-opaque: true", "OOTT");
}

static void rules_reach_their_materials(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    const dapple_scene *scene =
        load(card, "materials:\n- {name: 'L*', priority: 3, states: 2}\n- {name: Bark, skip: true}");
    assert_near(scene->meshes[0].priority, 3);
    assert_int_equal(scene->meshes[0].surface.material->format, DAPPLE_FORMAT_2_STATE);
    assert_int_equal(warnings_with(scene, "Bark"), 1);
    assert_int_equal(load(card, "thresholds: [0.2, 0.8]")->warning_count, 0);
    assert_int_equal(warnings_with(load(card, "cutoff: 0.2"), "replace the file's alpha test"), 1);
    remove(in_folder(card, "leaf.png"));
    assert_int_equal(load(card, "skip: true")->mesh_count, 0);
}

static void an_image_without_alpha_is_opaque_unless_another_is_given(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    write_stripe(in_folder(card, "leaf.png"), 3, 8);
    write_stripe(in_folder(card, "grey.png"), 1, 4);
    assert_states(card, NULL, "OOOO");
    assert_true(load(card, NULL)->materials[0].image_without_alpha);
    assert_int_equal(warnings_with(load(card, NULL), "leaf.png has no alpha channel"), 1);
    assert_states(card, "alpha-channel: green", "OOTT");
    assert_states(card, "alpha-image: grey.png", "OTTT");
    const dapple_scene *scene = load(card, "alpha-image: grey.png");
    assert_int_equal(scene->file_count, 4);
    assert_non_null(strstr(scene->files[3], "grey.png"));
}

static void only_images_that_feed_alpha_must_be_readable(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "images.1", "{'uri':'lost.png'}");
    put(card, "images.2", "{'uri':'junk.png'}");
    write_text(in_folder(card, "junk.png"), "junk");
    assert_int_equal(load(card, NULL)->warning_count, 1);
    assert_int_equal(warnings_with(load(card, NULL), "lost.png is missing"), 1);
    put(card, "textures.0.source", "1");
    assert_refused(save(card), DAPPLE_ERROR_IO, "images[1]: the alpha of material 'Leaf'");
    put(card, "textures.0.source", "2");
    assert_refused(save(card), DAPPLE_ERROR_DATA, "junk.png");
    put(card, "materials.0.alphaMode", "'OPAQUE'");
    dapple_scene *scene = load(card, NULL);
    assert_int_equal(geometry_of(scene)->textures[0].image, DAPPLE_NONE);
    assert_int_equal(warnings_with(scene, "drawn white"), 1);
}

static void a_state_holds_for_every_source_unless_one_is_picked(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    write_stripe(in_folder(card, "other.png"), 4, 12);
    put(card, "images.1", "{'uri':'other.png'}");
    put(card, "textures.0.extensions.MSFT_texture_dds.source", "1");
    assert_states(card, NULL, "OO?T");
    assert_states(card, "source: fallback", "OOTT");
    assert_states(card, "source: compressed", "OOOT");

    enum {
        VK_FORMAT_ETC2_RGBA = 151
    };
    const image_file etc2 = make_ktx2(VK_FORMAT_ETC2_RGBA, false, NULL, (surface_shape){4, 4, 1, 16, true},
                                      random_file(16, 1).bytes);
    write_bytes(in_folder(card, "other.png"), etc2.bytes, etc2.size);
    const dapple_scene *scene = load(card, NULL);
    assert_int_equal(scene->mesh_count, 0);
    assert_non_null(strstr(scene->primitives[0].skipped, "ETC2"));
    assert_int_equal(warnings_with(scene, "alpha-image"), 1);
    assert_states(card, "source: fallback", "OOTT");
}

static void a_state_holds_for_every_variant_unless_one_is_picked(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    write_stripe(in_folder(card, "autumn.png"), 4, 4);
    put(card, "images.1", "{'uri':'autumn.png'}");
    put(card, "textures.1", "{'source':1}");
    put(card, "materials.1", "{'alphaMode':'MASK','pbrMetallicRoughness':{'baseColorTexture':{'index':1}}}");
    put(card, "materials.2", "{}");
    put(card, "extensions.KHR_materials_variants.variants", "[{'name':'Autumn'},{'name':'Solid'}]");
    put(card, CARD ".extensions.KHR_materials_variants.mappings", "[{'material':1,'variants':[0]}]");
    assert_states(card, NULL, "O?TT");
    assert_states(card, "variant: Autumn", "OTTT");
    assert_states(card, "variant: Solid", "OOTT");
    put(card, CARD ".material", "2");
    assert_states(card, NULL, "O???");
    assert_null(geometry_of(load(card, NULL))->drawables[0].alpha.material);
    assert_int_equal(load(card, "variant: Solid")->mesh_count, 0);
    put(card, "materials.2.extensions.MSFT_lod.ids", "[1]");
    assert_states(card, "variant: Solid", "O???");
}

static void specular_glossiness_counts_with_its_fallback(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, SPECULAR, "{'diffuseFactor':[1,1,1,0.25],'diffuseTexture':{'index':0}}");
    assert_states(card, NULL, "??TT");
    put(card, "extensionsRequired", "['KHR_materials_pbrSpecularGlossiness']");
    assert_states(card, NULL, "TTTT");
}

static void one_file_is_one_texture_and_is_hashed_as_it_loads(void **state) {
    (void)state;
    gltf_builder *card = new_card();
    put(card, "images.1", "{'uri':'leaf.png'}");
    put(card, "textures.1", "{'source':1}");
    put(card, "materials.1", "{'alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorTexture':{'index':1}}}");
    put(card, "meshes.0.primitives.1", "{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':1}");
    dapple_scene *scene = load(card, NULL);
    const dapple_texture *texture = scene->meshes[0].surface.material->texture;
    assert_ptr_equal(texture, scene->meshes[1].surface.material->texture);
    uint64_t hash;
    assert_ok(dapple_hash_texture(texture, NULL, &hash, &error));
    assert_int_equal(texture->known_hash(texture->user), hash);
}

static dapple_status (*real_load)(void *user, dapple_image *mips, dapple_error *error);
static int load_count;

static dapple_status counted_load(void *user, dapple_image *mips, dapple_error *error) {
    load_count++;
    return real_load(user, mips, error);
}

static void a_bake_decodes_its_image_once(void **state) {
    (void)state;
    dapple_scene *scene = load(new_card(), NULL);
    dapple_texture *texture = (dapple_texture *)scene->meshes[0].surface.material->texture;
    real_load = texture->load;
    texture->load = counted_load;
    assert_true(dapple_fingerprint_recorded(&bake(scene)->meshes[0].fingerprint));
    assert_int_equal(load_count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modes_cutoffs_and_factors),
        cmocka_unit_test(only_blends_with_an_alpha_texture_become_masks),
        cmocka_unit_test(samplers_sets_and_transforms),
        cmocka_unit_test(mips_follow_the_texture_and_both_filters),
        cmocka_unit_test(transmissive_materials_keep_their_hits),
        cmocka_unit_test(rules_reach_their_materials),
        cmocka_unit_test(an_image_without_alpha_is_opaque_unless_another_is_given),
        cmocka_unit_test(only_images_that_feed_alpha_must_be_readable),
        cmocka_unit_test(a_state_holds_for_every_source_unless_one_is_picked),
        cmocka_unit_test(a_state_holds_for_every_variant_unless_one_is_picked),
        cmocka_unit_test(specular_glossiness_counts_with_its_fallback),
        cmocka_unit_test(one_file_is_one_texture_and_is_hashed_as_it_loads),
        cmocka_unit_test(a_bake_decodes_its_image_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
