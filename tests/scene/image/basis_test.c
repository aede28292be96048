/* Scenes whose texture is Basis Universal. Only a build with libktx can make or bake one. */
#include "scene/gltf_builder.h"
#include "scene/image/containers.h"

static gltf_builder *basis_card(const void *ktx2, size_t size) {
    gltf_builder *card = new_card();
    write_bytes(in_folder(card, "leaf.ktx2"), ktx2, size);
    put(card, "images.0", "{'uri':'leaf.ktx2'}");
    put(card, "textures.0", "{'extensions':{'KHR_texture_basisu':{'source':0}}}");
    return card;
}

#if DP_HAVE_KTX

#include <ktx.h>

#include <math.h>
#include <stdlib.h>

enum {
    SIDE = 48,
    MIPS = 3
};

static const struct {
    const char *name;
    ktx_transcode_fmt_e format;
} targets[] = {{"rgba8", KTX_TTF_RGBA32},
               {"bc3", KTX_TTF_BC3_RGBA},
               {"bc7", KTX_TTF_BC7_RGBA},
               {"astc", KTX_TTF_ASTC_4x4_RGBA}};
#define TARGETS (3 + DP_HAVE_ASTC)

static image_file file_of(ktxTexture2 *texture) {
    image_file file = {0};
    assert_int_equal(ktxTexture_WriteToMemory(ktxTexture(texture), &file.bytes, &file.size), KTX_SUCCESS);
    ktxTexture_Destroy(ktxTexture(texture));
    keep_until_exit(file.bytes);
    return file;
}

/* Soft blobs under noisy colours, which make the formats disagree. */
static image_file encode_blobs(bool uastc, bool with_alpha) {
    ktxTextureCreateInfo info = {.vkFormat = 43,
                                 .baseWidth = SIDE,
                                 .baseHeight = SIDE,
                                 .baseDepth = 1,
                                 .numDimensions = 2,
                                 .numLevels = MIPS,
                                 .numLayers = 1,
                                 .numFaces = 1};
    ktxTexture2 *texture;
    assert_int_equal(ktxTexture2_Create(&info, KTX_TEXTURE_CREATE_ALLOC_STORAGE, &texture), KTX_SUCCESS);
    for (uint32_t mip = 0; mip < MIPS; mip++) {
        const size_t side = SIDE >> mip;
        const image_file texels = random_file(4 * side * side, mip);
        for (size_t y = 0; y < side; y++)
            for (size_t x = 0; x < side; x++) {
                const double wave =
                    sin(13.0 * (double)x / (double)side) * cos(9.0 * (double)y / (double)side);
                texels.bytes[4 * (y * side + x) + 3] = with_alpha ? (uint8_t)(127.5 + 127 * wave) : 255;
            }
        assert_int_equal(
            ktxTexture_SetImageFromMemory(ktxTexture(texture), mip, 0, 0, texels.bytes, texels.size),
            KTX_SUCCESS);
    }
    ktxBasisParams params = {
        .structSize = sizeof params, .uastc = uastc, .threadCount = 1, .qualityLevel = 128};
    assert_int_equal(ktxTexture2_CompressBasisEx(texture, &params), KTX_SUCCESS);
    if (uastc)
        assert_int_equal(ktxTexture2_DeflateZstd(texture, 3), KTX_SUCCESS);
    return file_of(texture);
}

/* The card as a renderer holds it: with an ordinary KTX2 image in the target's format. */
static const dapple_scene *transcoded_card(image_file basis, size_t target) {
    ktxTexture2 *texture;
    assert_int_equal(ktxTexture2_CreateFromMemory(basis.bytes, basis.size, 0, &texture), KTX_SUCCESS);
    assert_int_equal(ktxTexture2_TranscodeBasis(texture, targets[target].format, 0), KTX_SUCCESS);
    const image_file file = file_of(texture);
    return load(basis_card(file.bytes, file.size), "mips: 0-2");
}

static bool holds(const dapple_set *set, const dapple_scene *scene) {
    dapple_verdict verdict = {0};
    assert_ok(dapple_verify(set, scene->meshes, scene->mesh_count, NULL, &verdict, NULL, &error));
    return verdict.total.wrong_triangles == 0;
}

static void a_state_holds_for_every_target_unless_one_is_picked(void **state) {
    (void)state;
    for (int uastc = 0; uastc < 2; uastc++) {
        const image_file file = encode_blobs(uastc, true);
        gltf_builder *card = basis_card(file.bytes, file.size);
        dapple_scene *scene = load(card, "level: 8\nmips: 0-2");
        assert_string_equal(scene->materials[0].transcodes,
                            DP_HAVE_ASTC ? "RGBA8, BC3, BC7, ASTC" : "RGBA8, BC3, BC7");
        const dapple_set *for_all = bake(scene);
        assert_int_equal(card_state(for_all, 0.12f, 0.7f), DAPPLE_OPAQUE);
        assert_int_equal(card_state(for_all, 0.12f, 0.35f), DAPPLE_TRANSPARENT);
        for (size_t target = 0; target < TARGETS; target++) {
            const dapple_scene *held = transcoded_card(file, target);
            assert_true(holds(for_all, held));
            const dapple_set *for_one =
                bake(load(card, text_of("level: 8\nmips: 0-2\ntranscode: %s", targets[target].name)));
            assert_true(holds(for_one, held));
            if (target == 0)
                assert_false(holds(for_one, transcoded_card(file, 1)));
        }
        assert_good_bake(bake_file(save(card), in_folder(card, "baked.glb"), "transcode: bc7"), NULL);
    }
}

static void an_image_with_no_alpha_is_opaque(void **state) {
    (void)state;
    for (int uastc = 0; uastc < 2; uastc++) {
        const image_file file = encode_blobs(uastc, false);
        assert_int_equal(card_state(bake(load(basis_card(file.bytes, file.size), NULL)), 0.12f, 0.35f),
                         DAPPLE_OPAQUE);
    }
}

static void a_damaged_file_is_refused(void **state) {
    (void)state;
    for (int uastc = 0; uastc < 2; uastc++) {
        const image_file file = encode_blobs(uastc, true);
        assert_refused(save(basis_card(file.bytes, file.size - 1)), DAPPLE_ERROR_DATA, "ends too soon");
        /* The descriptor follows the header and the list of mips. A block of 24 bytes has no samples. */
        put_le(file, 80 + 24 * MIPS + 10, 24, 2);
        assert_refused(save(basis_card(file.bytes, file.size)), DAPPLE_ERROR_DATA, "descriptor");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_state_holds_for_every_target_unless_one_is_picked),
                                       cmocka_unit_test(an_image_with_no_alpha_is_opaque),
                                       cmocka_unit_test(a_damaged_file_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

static void the_missing_library_is_named(void **state) {
    (void)state;
    /* Its one mip stands in for a data format descriptor, which says UASTC. */
    const image_file descriptor = random_file(64, 1);
    descriptor.bytes[12] = 166;
    const image_file file = make_ktx2(0, false, NULL, (surface_shape){8, 8, 1, 16, true}, descriptor.bytes);
    put_le(file, 48, file.size - descriptor.size, 4);
    put_le(file, 52, 44, 4);
    const dapple_scene *scene = load(basis_card(file.bytes, file.size), NULL);
    assert_int_equal(scene->mesh_count, 0);
    assert_int_equal(warnings_with(scene, "(UASTC), and this build of Dapple has no libktx"), 1);
    assert_int_equal(warnings_with(scene, "`alpha-image`"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_missing_library_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
