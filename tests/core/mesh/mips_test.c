#include "support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t size_of(dapple_type type) {
    return type == DAPPLE_UNORM8 ? 1 : type == DAPPLE_UNORM16 ? 2 : 4;
}

static double texel(const dapple_image *image, size_t x, size_t y) {
    const uint8_t *at = (const uint8_t *)image->pixels + y * image->row_stride + x * image->pixel_stride;
    uint16_t wide = 0;
    float real = 0;
    if (image->type == DAPPLE_UNORM8)
        return *at;
    memcpy(image->type == DAPPLE_UNORM16 ? (void *)&wide : (void *)&real, at, size_of(image->type));
    return image->type == DAPPLE_UNORM16 ? wide : (double)real;
}

/* How much of texel `i` of `from` lies under texel `j` of `to`, where a side is from * to long. */
static double overlap(uint32_t i, uint32_t from, uint32_t j, uint32_t to) {
    return fmax(0, fmin((i + 1.0) * to, (j + 1.0) * from) - fmax((double)i * to, (double)j * from));
}

static void assert_is_mean(const dapple_image *from, const dapple_image *to, uint32_t x, uint32_t y) {
    double sum = 0;
    for (uint32_t j = 0; j < from->height; j++)
        for (uint32_t i = x ? 2 * x - 2 : 0; i < from->width && i < 2 * x + 5; i++)
            sum += overlap(i, from->width, x, to->width) * overlap(j, from->height, y, to->height) *
                   texel(from, i, j);
    const double mean = sum / ((double)from->width * from->height);
    if (from->type == DAPPLE_FLOAT32)
        assert_true(fabs(texel(to, x, y) - mean) < 1e-7);
    else
        assert_true(texel(to, x, y) == floor(mean + 0.5));
}

static dapple_image random_image(uint64_t *seed) {
    static const dapple_type types[] = {DAPPLE_UNORM8, DAPPLE_UNORM16, DAPPLE_FLOAT32};
    dapple_image image = {.type = types[random_below(seed, 3)]};
    image.width = 1 + random_below(seed, random_below(seed, 8) ? 40 : 1200);
    image.height = 1 + random_below(seed, 20);
    image.pixel_stride = size_of(image.type) + (random_below(seed, 2) ? 0 : 1 + random_below(seed, 3));
    image.row_stride = image.width * image.pixel_stride + random_below(seed, 3);
    uint8_t *pixels = malloc(image.row_stride * image.height);
    for (size_t y = 0; y < image.height; y++) {
        for (size_t x = 0; x < image.width; x++) {
            const uint32_t bits = random_bits(seed);
            const float real = (float)random_between(seed, 0, 1);
            memcpy(pixels + y * image.row_stride + x * image.pixel_stride,
                   image.type == DAPPLE_FLOAT32 ? (const void *)&real : (const void *)&bits,
                   size_of(image.type));
        }
    }
    image.pixels = pixels;
    return image;
}

static void each_texel_is_the_mean_of_its_area(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        dapple_image mips[DAPPLE_MAX_MIPS] = {random_image(&seed)};
        const uint32_t count = dapple_mip_count(mips->width, mips->height);
        void *memory = malloc(dapple_mip_bytes(mips, count) + (count == 1));
        assert_ok(dapple_generate_mips(mips, count, memory, &error));
        assert_true(mips[count - 1].width == 1 && mips[count - 1].height == 1);
        for (uint32_t mip = 1; mip < count; mip++)
            for (uint32_t i = 0; i < mips[mip].width * mips[mip].height; i++)
                assert_is_mean(&mips[mip - 1], &mips[mip], i % mips[mip].width, i / mips[mip].width);
        free(memory);
        free((void *)mips->pixels);
    }
}

static void zero_strides_mean_packed(void **state) {
    (void)state;
    const uint8_t pixels[] = {0, 1, 255, 255, 0, 1, 255, 254};
    uint8_t memory[3];
    dapple_image mips[3] = {{.pixels = pixels, .width = 4, .height = 2, .type = DAPPLE_UNORM8}};
    assert_int_equal(dapple_mip_bytes(mips, 3), 3);
    assert_ok(dapple_generate_mips(mips, 3, memory, &error));
    assert_true(memory[0] == 1 && memory[1] == 255 && memory[2] == 128);
}

static void wrong_arguments_are_refused(void **state) {
    (void)state;
    uint8_t memory[16] = {0};
    dapple_image mips[4] = {{.pixels = memory, .width = 2, .height = 2, .type = DAPPLE_UNORM8}};
    assert_int_equal(dapple_generate_mips(mips, 3, memory, NULL), DAPPLE_ERROR_ARGUMENT);
    assert_int_equal(dapple_generate_mips(mips, 2, NULL, NULL), DAPPLE_ERROR_ARGUMENT);
    mips->type = DAPPLE_FLOAT16;
    assert_int_equal(dapple_generate_mips(mips, 2, memory, NULL), DAPPLE_ERROR_ARGUMENT);
    assert_int_equal(dapple_mip_count(DAPPLE_MAX_IMAGE_SIZE, 1), DAPPLE_MAX_MIPS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_texel_is_the_mean_of_its_area),
                                       cmocka_unit_test(zero_strides_mean_packed),
                                       cmocka_unit_test(wrong_arguments_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
