#include "scene/gltf_builder.h"

#include <meshoptimizer.h>

#define COMPRESSION "extensions.EXT_meshopt_compression"

/* The codec turns the second triangle. */
static const uint32_t indices[] = {0, 1, 2, 2, 3, 0};

static void compress_view(gltf_builder *card, int view, const uint8_t *stream, size_t size, const char *mode,
                          int count, int stride) {
    const size_t offset = card->size;
    add_view(card, stream, size);
    put(card, text_of("bufferViews.%d", view), "{'buffer':1,'byteOffset':%d,'byteLength':%d}", view * 32,
        count * stride);
    put(card, text_of("bufferViews.%d." COMPRESSION, view),
        "{'buffer':0,'byteOffset':%zu,'byteLength':%zu,'mode':'%s','count':%d,'byteStride':%d}", offset, size,
        mode, count, stride);
}

static gltf_builder *compressed_card(void) {
    /* Under the exponential filter, 24 bits of mantissa below 8 of exponent: 1 is 2 * 2^-1. */
    static const uint32_t one = 0xff000002, uvs[] = {0, 0, one, 0, one, one, 0, one};
    uint8_t stream[512];
    gltf_builder *card = new_card();
    meshopt_encodeVertexVersion(0);
    put(card, "extensionsRequired", "['EXT_meshopt_compression']");
    put(card, "buffers.1", "{'byteLength':128,'extensions':{'EXT_meshopt_compression':{'fallback':true}}}");
    compress_view(card, 1, stream, meshopt_encodeVertexBuffer(stream, sizeof stream, uvs, 4, 8), "ATTRIBUTES",
                  4, 8);
    put(card, "bufferViews.1." COMPRESSION ".filter", "'EXPONENTIAL'");
    compress_view(card, 2, stream, meshopt_encodeIndexBuffer(stream, sizeof stream, indices, 6), "TRIANGLES",
                  6, 2);
    return card;
}

static void micromaps_follow_the_decoded_corners_and_geometry_stays_compressed(void **state) {
    (void)state;
    gltf_builder *card = compressed_card();
    dapple_scene *scene = load(card, NULL);
    assert_int_equal(scene->warning_count, 0);
    assert_memory_equal(geometry_of(scene)->drawables[0].indices, ((const uint32_t[]){0, 1, 2, 0, 2, 3}),
                        sizeof indices);
    const dapple_set *set = bake(scene);
    assert_int_equal(card_state(set, 0.25f, 0.6f), DAPPLE_OPAQUE);
    assert_int_equal(card_state(set, 0.75f, 0.9f), DAPPLE_TRANSPARENT);
    const char *glb = bake_file(save(card), in_folder(card, "out.glb"), NULL);
    const char *const outputs[] = {glb, bake_file(glb, in_folder(card, "out.gltf"), NULL)};
    for (int i = 0; i < 2; i++) {
        assert_good_bake(outputs[i], set);
        assert_true(
            json_equal(find(read_gltf(outputs[i]), "bufferViews.2"), find(card->root, "bufferViews.2")));
        assert_true(json_equal(find(read_gltf(outputs[i]), "buffers.1"), find(card->root, "buffers.1")));
    }
    drop(card, "extensionsRequired");
    assert_int_equal(warnings_with(load(card, NULL), "uncompressed fallback"), 1);
}

static void damaged_streams_are_refused(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"byteLength", "9"}, {"count", "5"}, {"mode", "'INDICES'"}, {"byteStride", "6"}};
    for (size_t f = 0; f < sizeof faults / sizeof *faults; f++) {
        gltf_builder *card = compressed_card();
        put(card, text_of("bufferViews.1." COMPRESSION ".%s", faults[f][0]), "%s", faults[f][1]);
        assert_refused(save(card), DAPPLE_ERROR_DATA, "bufferViews[1]." COMPRESSION);
    }
}

/* Its newer vertex codec is read if the linked library has it. */
static void the_khr_successor_is_read(void **state) {
    (void)state;
    static const float uvs[] = {1, 2, 3, 4, 5, 6, 7, 8};
    const bool known = MESHOPTIMIZER_VERSION >= 230;
    uint8_t stream[512];
    gltf_builder *card = compressed_card();
    meshopt_encodeVertexVersion(known);
    const size_t size = meshopt_encodeVertexBuffer(stream, sizeof stream, uvs, 4, 8);
    stream[0] = 0xa1;
    compress_view(card, 1, stream, size, "ATTRIBUTES", 4, 8);
    json_t *extensions = find(card->root, "bufferViews.1.extensions");
    json_object_set(extensions, "KHR_meshopt_compression", find(extensions, "EXT_meshopt_compression"));
    drop(card, "bufferViews.1." COMPRESSION);
    if (known)
        assert_memory_equal(load(card, NULL)->meshes[0].surface.uvs.data, uvs, sizeof uvs);
    else
        assert_refused(save(card), DAPPLE_ERROR_UNSUPPORTED, "meshoptimizer 1.0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(micromaps_follow_the_decoded_corners_and_geometry_stays_compressed),
        cmocka_unit_test(damaged_streams_are_refused),
        cmocka_unit_test(the_khr_successor_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
