/* ASTC images, against blocks and values that are worked out here from the specification. */
#include "scene/image/containers.h"
#include "scene/image/image.h"
#include "support/files.h"

#include <math.h>
#include <string.h>

enum {
    VK_FORMAT_ASTC_4X4 = 157,
    BLOCK_BYTES = 16
};

static image_file make_astc(uint32_t vk_format, bool zstd, uint32_t columns, uint32_t rows,
                            const uint8_t *blocks) {
    return make_ktx2(vk_format, zstd, NULL, (surface_shape){4 * columns, 4 * rows, 1, BLOCK_BYTES, true},
                     blocks);
}

static dapple_status decode(image_file file, dapple_image *plane, dapple_error *error) {
    const dapple_status status = dp_image_decode(file.bytes, file.size, DAPPLE_TRANSCODE_ALL,
                                                 DAPPLE_CHANNEL_ALPHA, 1, NULL, plane, error);
    if (status == DAPPLE_OK)
        keep_until_exit((void *)plane->pixels);
    return status;
}

static void assert_refused(const uint8_t *block, dapple_status status, const char *words) {
    dapple_image plane;
    dapple_error error = {0};
    assert_int_equal(decode(make_astc(VK_FORMAT_ASTC_4X4, false, 1, 1, block), &plane, &error), status);
    assert_non_null(strstr(error.message, words));
}

#if DP_HAVE_ASTC

static void put_constant_block(image_file blocks, size_t number, uint16_t alpha) {
    put_le(blocks, number * BLOCK_BYTES, UINT64_C(0xfffffffffffffdfc), 8);
    put_le(blocks, number * BLOCK_BYTES + 8, (uint64_t)alpha << 48, 8);
}

static void every_block_size_covers_its_texels(void **state) {
    (void)state;
    static const uint32_t sizes[][2] = {{4, 4}, {5, 4},  {5, 5},  {6, 5},  {6, 6},   {8, 5},   {8, 6},
                                        {8, 8}, {10, 5}, {10, 6}, {10, 8}, {10, 10}, {12, 10}, {12, 12}};
    const image_file blocks = random_file((size_t)6 * BLOCK_BYTES, 1);
    for (uint32_t b = 0; b < 6; b++)
        put_constant_block(blocks, b, (uint16_t)(51 * b * 257));
    for (uint32_t format = 0; format < 28; format++) {
        const uint32_t *size = sizes[format / 2], width = 3 * size[0] - 1, height = size[1] + 1;
        const image_file file = make_astc(VK_FORMAT_ASTC_4X4 + format, format % 2, 3, 2, blocks.bytes);
        put_le(file, 20, width, 4);
        put_le(file, 24, height, 4);
        dapple_image plane = {0};
        assert_ok(decode(file, &plane, &error));
        for (uint32_t i = 0; i < width * height; i++)
            assert_int_equal(((const uint8_t *)plane.pixels)[i],
                             51 * (i / width / size[1] * 3 + i % width / size[0]));
    }
}

/* What a GPU may give between two alpha endpoints: the 16-bit value, its top 8 bits, or those of sRGB. */
static void list_gpu_values(uint32_t first, uint32_t second, uint32_t weight, double values[3]) {
    const uint32_t linear = (first * 257 * (64 - weight) + second * 257 * weight + 32) / 64;
    const uint32_t srgb = ((first * 256 + 128) * (64 - weight) + (second * 256 + 128) * weight + 32) / 64;
    values[0] = linear / 65535.0;
    values[1] = (linear >> 8) / 255.0;
    values[2] = (srgb >> 8) / 255.0;
}

/* A block for each pair of alpha endpoints, whose texels take the four 2-bit weights in turn. */
static void the_tolerance_covers_every_way_to_decode(void **state) {
    (void)state;
    static const uint32_t weights[4] = {0, 21, 43, 64};
    const image_file blocks = random_file((size_t)BLOCK_BYTES << 16, 1);
    for (uint64_t pair = 0; pair < 1 << 16; pair++) {
        /* A 4x4 grid of weights, and one partition of luminance and alpha. Weights run down from the top bit.
         */
        put_le(blocks, pair * BLOCK_BYTES, 0x42 | 4 << 13 | pair << 33, 8);
        put_le(blocks, pair * BLOCK_BYTES + 8, UINT64_C(0x27272727) << 32, 8);
    }
    const image_file file = make_astc(VK_FORMAT_ASTC_4X4, false, 256, 256, blocks.bytes);
    dp_image_info info = {0};
    dapple_image plane = {0};
    assert_ok(dp_image_probe(file.bytes, file.size, &info, &error));
    assert_ok(decode(file, &plane, &error));
    for (uint32_t second = 0; second < 256; second++)
        for (uint32_t x = 0; x < 1024; x++) {
            const uint8_t ours = ((const uint8_t *)plane.pixels)[(size_t)4 * second * 1024 + x];
            const double allowed = ours == 0 || ours == 255 ? 0 : info.tolerance[DAPPLE_CHANNEL_ALPHA];
            double values[3];
            list_gpu_values(x / 4, second, weights[x % 4], values);
            for (int way = 0; way < 3; way++)
                assert_within(ours / 255.0, values[way], allowed);
        }
}

static void an_invalid_block_is_refused(void **state) {
    (void)state;
    assert_refused((const uint8_t[BLOCK_BYTES]){0}, DAPPLE_ERROR_DATA, "not valid LDR ASTC");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_block_size_covers_its_texels),
                                       cmocka_unit_test(the_tolerance_covers_every_way_to_decode),
                                       cmocka_unit_test(an_invalid_block_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

static void the_missing_library_is_named(void **state) {
    (void)state;
    assert_refused((const uint8_t[BLOCK_BYTES]){0}, DAPPLE_ERROR_UNSUPPORTED, "has no astcenc");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_missing_library_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
