/* Every format gives the pixels that were written. device_test.c checks what blocks decode to. */
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "scene/image/encoders.h"
#include "scene/image/image.h"
#include "support/files.h"

#include <png.h>
#include <stdlib.h>

#define WIDTH 19
#define HEIGHT 11
#define TEXELS ((size_t)WIDTH * HEIGHT)

static dp_image_info probe(image_file file) {
    dp_image_info info = {0};
    assert_ok(dp_image_probe(file.bytes, file.size, &info, &error));
    return info;
}

static const dapple_image *decode(image_file file, dapple_channel channel, uint32_t mip_count) {
    dapple_image *mips = keep_until_exit(calloc(mip_count, sizeof *mips));
    assert_ok(
        dp_image_decode(file.bytes, file.size, DAPPLE_TRANSCODE_ALL, channel, mip_count, NULL, mips, &error));
    keep_until_exit((void *)mips->pixels);
    return mips;
}

static float value_at(const dapple_image *plane, size_t i) {
    return dp_read_number((const uint8_t *)plane->pixels + i * plane->pixel_stride, plane->type);
}

/* As planes and as colours. `slack` is in 255ths. */
static void assert_pixels(image_file file, const float *rgba, float slack) {
    dp_rgba_image colours = {0};
    assert_ok(dp_image_decode_rgba(file.bytes, file.size, NULL, &colours, &error));
    keep_until_exit(colours.pixels);
    for (dapple_channel channel = 0; channel < 4; channel++) {
        const dapple_image *plane = decode(file, channel, 1);
        for (size_t i = 0; i < (size_t)colours.width * colours.height; i++) {
            const float wanted = rgba[4 * i + channel];
            if (!(fabsf(value_at(plane, i) - wanted) <= slack / 255 + 1e-7f) ||
                fabsf((float)colours.pixels[4 * i + channel] - wanted * 255) > slack + 0.501f)
                fail_msg("%s, channel %d, texel %zu: %g and %d/255, not %g", probe(file).format, (int)channel,
                         i, value_at(plane, i), colours.pixels[4 * i + channel], wanted);
        }
    }
}

/* `order` says what each of red, green, blue and alpha is: a byte of the pixel, '-' for 0 or '+' for 1. */
static void assert_bytes(image_file file, const uint8_t *pixels, size_t size, const char *order,
                         float slack) {
    float rgba[4 * TEXELS];
    for (size_t i = 0; i < 4 * TEXELS; i++) {
        const char from = order[i % 4];
        const uint8_t *pixel = pixels + i / 4 * size;
        rgba[i] = from < '0' ? (float)(from == '+') : (float)pixel[from - '0'] / 255;
    }
    assert_true(probe(file).width == WIDTH && probe(file).height == HEIGHT);
    assert_int_equal(probe(file).has_alpha, order[3] != '+');
    assert_pixels(file, rgba, slack);
}

static const char *const packed_orders[] = {NULL, "000+", "0001", "012+", "0123"};

static void png_of_every_kind(void **state) {
    (void)state;
    static const struct {
        int colour_type, least_bits, most_bits;
    } kinds[] = {{PNG_COLOR_TYPE_GRAY, 1, 16},
                 {PNG_COLOR_TYPE_PALETTE, 1, 8},
                 {PNG_COLOR_TYPE_RGB, 8, 16},
                 {PNG_COLOR_TYPE_GRAY_ALPHA, 8, 16},
                 {PNG_COLOR_TYPE_RGB_ALPHA, 8, 16}};
    /* The small sizes leave some of the interlaced passes empty. */
    static const uint32_t sizes[][2] = {{WIDTH, HEIGHT}, {1, 1}, {2, 9}, {5, 2}};
    for (size_t k = 0; k < DP_COUNT(kinds); k++) {
        const bool alpha = kinds[k].colour_type & PNG_COLOR_MASK_ALPHA;
        for (int bits = kinds[k].least_bits; bits <= kinds[k].most_bits; bits *= 2) {
            for (size_t i = 0; i < 4 * DP_COUNT(sizes); i++) {
                const png_format format = {kinds[k].colour_type, bits, i & 1, i & 2 && !alpha};
                float rgba[4 * TEXELS];
                const image_file file = random_png(format, sizes[i / 4][0], sizes[i / 4][1], rgba);
                assert_int_equal(probe(file).has_alpha, alpha || format.keyed);
                assert_int_equal(probe(file).type, bits == 16 ? DAPPLE_UNORM16 : DAPPLE_UNORM8);
                assert_pixels(file, rgba, 0);
            }
        }
    }
}

static void encoded_png_reads_back(void **state) {
    (void)state;
    const uint8_t *pixels = random_file(4 * TEXELS, 1).bytes;
    for (uint32_t channels = 1; channels <= 4; channels++) {
        image_file file = {0};
        assert_ok(dp_png_encode(pixels, WIDTH, HEIGHT, channels, NULL, &file.bytes, &file.size, &error));
        assert_bytes(file, pixels, channels, packed_orders[channels], 0);
        dp_free(NULL, file.bytes);
    }
}

static void jpeg_in_grey_and_colour(void **state) {
    (void)state;
    const uint8_t *pixels = random_file(3 * TEXELS, 2).bytes;
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t channels = i < 2 ? 1 : 3;
        assert_bytes(make_jpeg(channels, i % 2, WIDTH, HEIGHT, pixels), pixels, channels,
                     packed_orders[channels], 4);
    }
}

static void webp_keeps_its_alpha(void **state) {
    (void)state;
#if DP_HAVE_WEBP
    uint8_t *pixels = random_file(4 * TEXELS, 3).bytes;
    const dapple_image *lossy = decode(make_webp(false, WIDTH, HEIGHT, pixels), DAPPLE_CHANNEL_ALPHA, 1);
    for (size_t i = 0; i < TEXELS; i++) {
        assert_int_equal(((const uint8_t *)lossy->pixels)[i], pixels[4 * i + 3]);
        /* The encoder drops the colour under an alpha of 0. */
        pixels[4 * i + 3] |= 1;
    }
    assert_bytes(make_webp(true, WIDTH, HEIGHT, pixels), pixels, 4, "0123", 0);
#else
    skip();
#endif
}

static void tga_of_every_kind(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 6 * 8; i++) {
        const uint32_t kind = i / 8;
        const tga_format format = {kind < 4 ? kind + 1 : kind - 1, kind >= 4, i & 1, i & 2, i & 4};
        uint8_t *pixels = random_file(4 * TEXELS, i).bytes;
        /* Runs that cross rows and pass the longest packet. */
        memset(pixels + (size_t)30 * format.channels, 9, (size_t)140 * format.channels);
        assert_bytes(make_tga(format, WIDTH, HEIGHT, pixels), pixels, format.channels,
                     packed_orders[format.channels], 0);
    }
}

static void dds_by_masks(void **state) {
    (void)state;
    static const struct {
        dds_format format;
        uint32_t size;
        const char *order;
    } cases[] = {{{.flags = 0x41, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}}, 4, "2103"},
                 {{.flags = 0x41, .masks = {0xff, 0xff00, 0xff0000, 0xff000000}}, 4, "0123"},
                 {{.flags = 0x40, .masks = {0xff0000, 0xff00, 0xff}}, 4, "210+"},
                 {{.flags = 0x40, .masks = {0xff0000, 0xff00, 0xff}}, 3, "210+"},
                 {{.flags = 0x20000, .masks = {0xff}}, 1, "000+"},
                 {{.flags = 0x20001, .masks = {0xff, 0, 0, 0xff00}}, 2, "0001"},
                 {{.flags = 0x2, .masks = {0, 0, 0, 0xff}}, 1, "---0"},
                 {{.dxgi = 65}, 1, "---0"},
                 {{.dxgi = 88}, 4, "210+"}};
    const uint8_t *pixels = random_file(4 * TEXELS, 4).bytes;
    for (size_t i = 0; i < DP_COUNT(cases); i++)
        assert_bytes(
            make_dds(cases[i].format, (surface_shape){WIDTH, HEIGHT, 1, cases[i].size, false}, pixels),
            pixels, cases[i].size, cases[i].order, 0);
}

static void ktx2_follows_its_swizzle(void **state) {
    (void)state;
    const uint8_t *pixels = random_file(4 * TEXELS, 5).bytes;
    const surface_shape shape = {WIDTH, HEIGHT, 1, 2, false};
    assert_bytes(make_ktx2(16, false, NULL, shape, pixels), pixels, 2, "01-+", 0);
    assert_bytes(make_ktx2(16, true, "rrrg", shape, pixels), pixels, 2, "0001", 0);
    assert_bytes(make_ktx2(16, true, "g0b1", shape, pixels), pixels, 2, "1--+", 0);

    const dp_image_info bc4 = probe(make_ktx2(139, false, "111r", (surface_shape){4, 4, 1, 8, true}, pixels));
    assert_true(bc4.has_alpha && bc4.tolerance[DAPPLE_CHANNEL_ALPHA] > 0.03f && bc4.tolerance[0] == 0);
}

static void assert_same_plane(const dapple_image *a, const dapple_image *b) {
    assert_true(a->width == b->width && a->height == b->height && a->type == b->type);
    assert_memory_equal(a->pixels, b->pixels, a->row_stride * a->height);
}

static void stored_mips_are_used(void **state) {
    (void)state;
    static const struct {
        const char *four_cc;
        uint32_t vk_format, unit_bytes;
    } formats[] = {
        {"DXT1", 133, 8}, {"DXT3", 135, 16}, {"DXT5", 137, 16}, {"ATI1", 139, 8}, {"$\0\0", 91, 8}};
    const uint8_t *texels = random_file(16 * TEXELS, 6).bytes;
    for (size_t f = 0; f < DP_COUNT(formats); f++) {
        const surface_shape shape = {WIDTH, HEIGHT, 4, formats[f].unit_bytes, formats[f].vk_format > 130};
        const image_file files[] = {make_dds((dds_format){.four_cc = formats[f].four_cc}, shape, texels),
                                    make_ktx2(formats[f].vk_format, false, NULL, shape, texels),
                                    make_ktx2(formats[f].vk_format, true, NULL, shape, texels)};
        for (size_t i = 0; i < DP_COUNT(files); i++) {
            assert_true(probe(files[i]).stored_mips && probe(files[i]).mip_count == 4);
            const dapple_channel channel =
                probe(files[i]).has_alpha ? DAPPLE_CHANNEL_ALPHA : DAPPLE_CHANNEL_RED;
            const dapple_image *mips = decode(files[i], channel, 4);
            for (uint32_t mip = 0; mip < 4; mip++) {
                const surface_shape one = {WIDTH >> mip, HEIGHT >> mip, 1, shape.unit_bytes, shape.blocks};
                const image_file alone =
                    make_ktx2(formats[f].vk_format, false, NULL, one, texels + mip_offset(shape, mip));
                assert_same_plane(&mips[mip], decode(alone, channel, 1));
            }
        }
    }
}

static void missing_mips_are_generated(void **state) {
    (void)state;
    const image_file file = make_tga((tga_format){.channels = 1}, 4, 1, (const uint8_t[]){0, 10, 100, 200});
    assert_true(!probe(file).stored_mips && probe(file).mip_count == 3);
    assert_memory_equal(decode(file, DAPPLE_CHANNEL_RED, 3)[1].pixels, ((const uint8_t[]){5, 150, 78}), 3);
    dapple_image mips[4];
    assert_int_equal(dp_image_decode(file.bytes, file.size, DAPPLE_TRANSCODE_ALL, 0, 4, NULL, mips, NULL),
                     DAPPLE_ERROR_ARGUMENT);
}

/* Between 255 and 254 a GPU gives less than 1, so a blended material is not opaque there. */
static void blended_block_values_never_reach_0_or_1(void **state) {
    (void)state;
    const uint8_t blocks[2][16] = {{255, 254, 0 | 1 << 3 | 2 << 6}, {1, 0, 0 | 1 << 3 | 3 << 6, 1}};
    const image_file file = make_dds((dds_format){.dxgi = 77}, (surface_shape){8, 1, 1, 16, true}, blocks[0]);
    assert_memory_equal(decode(file, DAPPLE_CHANNEL_ALPHA, 1)->pixels,
                        ((const uint8_t[]){255, 254, 254, 255, 1, 0, 1, 1}), 8);
}

static image_file corpus_file(const char *name) {
    image_file file = {0};
    const char *path = test_data_path("corpus/formats/%s", name);
    if (path)
        file.bytes = (uint8_t *)read_bytes(path, &file.size);
    else
        skip();
    return file;
}

static float mean_difference(const char *name, const char *other, dapple_channel channel) {
    const dapple_image *a = decode(corpus_file(name), channel, 1),
                       *b = decode(corpus_file(other), channel, 1);
    assert_true(a->width == b->width && a->height == b->height);
    float sum = 0;
    for (size_t i = 0; i < (size_t)a->width * a->height; i++)
        sum += fabsf(value_at(a, i) - value_at(b, i));
    return sum * 255 / (float)(a->width * a->height);
}

/* Files that other people's tools made from one picture. */
static void real_files_agree_with_their_twins(void **state) {
    (void)state;
    const char *dice = "derived_msft_dds_and_sparse_uv/dice_bc3.png", *rgba8 = "img_ktx2_webp/2d_rgba8.ktx2";
    assert_true(mean_difference("img_dds/dice_bc3.dds", dice, DAPPLE_CHANNEL_ALPHA) < 0.2f);
    assert_true(mean_difference("img_dds/dice_bc7.dds", dice, DAPPLE_CHANNEL_ALPHA) < 1);
    assert_true(mean_difference("img_ktx2_webp/2d_bc1.ktx2", "img_ktx2_webp/2d_bc7.ktx2", 1) < 4);
    /* These twins differ at their edges, by what a plain reading of their bytes gives. */
    assert_within(mean_difference("img_ktx2_webp/2d_rgb8.ktx2", rgba8, 1), 1.909f, 0.001f);
    assert_within(
        mean_difference("img_ktx2_webp/2d_rgba16_linear.ktx2", "img_ktx2_webp/2d_rgba32_linear.ktx2", 1),
        2.858f, 0.001f);
    assert_true(mean_difference("img_pngsuite/basi6a16.png", "img_pngsuite/basn6a16.png", 3) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(png_of_every_kind),
                                       cmocka_unit_test(encoded_png_reads_back),
                                       cmocka_unit_test(jpeg_in_grey_and_colour),
                                       cmocka_unit_test(webp_keeps_its_alpha),
                                       cmocka_unit_test(tga_of_every_kind),
                                       cmocka_unit_test(dds_by_masks),
                                       cmocka_unit_test(ktx2_follows_its_swizzle),
                                       cmocka_unit_test(stored_mips_are_used),
                                       cmocka_unit_test(missing_mips_are_generated),
                                       cmocka_unit_test(blended_block_values_never_reach_0_or_1),
                                       cmocka_unit_test(real_files_agree_with_their_twins)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
