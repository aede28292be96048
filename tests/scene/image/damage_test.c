/* Images that are cut short, altered, too large or beyond us, and a machine that is short of memory. */
#include "base/memory.h"
#include "scene/image/encoders.h"
#include "scene/image/image.h"
#include "support/failing_allocator.h"
#include "support/files.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

#define SIDE 16
#define TEXELS ((size_t)SIDE * SIDE)

static const surface_shape bc_shape = {SIDE, SIDE, 3, 16, true};

static const uint8_t *noise(void) {
    return random_file(4 * TEXELS, 1).bytes;
}

static image_file small_png(int colour_type, bool keyed) {
    float rgba[4 * TEXELS];
    return random_png((png_format){colour_type, 8, false, keyed}, SIDE, SIDE, rgba);
}

/* Ends with an empty file. */
static const image_file *samples(void) {
    static image_file files[12];
    image_file *next = files;
    *next++ = small_png(PNG_COLOR_TYPE_RGB_ALPHA, false);
    *next++ = small_png(PNG_COLOR_TYPE_PALETTE, true);
    *next++ = make_jpeg(1, false, SIDE, SIDE, noise());
    *next++ = make_jpeg(3, true, SIDE, SIDE, noise());
    *next++ = make_tga((tga_format){.channels = 4}, SIDE, SIDE, noise());
    *next++ = make_tga((tga_format){.channels = 1, .runs = true}, SIDE, SIDE, noise());
    *next++ = make_dds((dds_format){.dxgi = 98}, bc_shape, noise());
    *next++ = make_ktx2(137, false, NULL, bc_shape, noise());
    *next++ = make_ktx2(137, true, NULL, bc_shape, noise());
#if DP_HAVE_WEBP
    *next++ = make_webp(true, SIDE, SIDE, noise());
    *next++ = make_webp(false, SIDE, SIDE, noise());
#endif
    return files;
}

static dapple_status decode_alpha(image_file file, const dapple_host *host, uint8_t *copy,
                                  dapple_error *error) {
    dapple_image plane;
    DP_TRY(dp_image_decode(file.bytes, file.size, DAPPLE_TRANSCODE_ALL, DAPPLE_CHANNEL_ALPHA, 1, host, &plane,
                           error));
    if (copy)
        memcpy(copy, plane.pixels, TEXELS);
    dp_image_free(&plane, host);
    return DAPPLE_OK;
}

/* And before any large allocation. */
static void assert_refused(image_file file, dapple_status status, const char *words) {
    failing_allocator memory = {0};
    const dapple_host host = failing_host(&memory);
    dapple_error error = {0};
    assert_int_equal(decode_alpha(file, &host, NULL, &error), status);
    if (!strstr(error.message, words))
        fail_msg("no \"%s\" in: %s", words, error.message);
    assert_true(memory.live == 0 && memory.largest < 1 << 20);
}

/* Only a trailer may be missing, and then the texels are right. */
static void a_cut_file_is_refused(void **state) {
    (void)state;
    for (const image_file *file = samples(); file->bytes; file++) {
        uint8_t whole[TEXELS], cut[TEXELS];
        assert_ok(decode_alpha(*file, NULL, whole, &error));
        for (size_t size = 0; size < file->size; size++) {
            uint8_t *copy = memcpy(malloc(size + !size), file->bytes, size);
            const dapple_status status = decode_alpha((image_file){copy, size}, NULL, cut, NULL);
            free(copy);
            if (status != DAPPLE_OK)
                assert_int_equal(status, DAPPLE_ERROR_DATA);
            else
                assert_true(file->size - size <= 12 && memcmp(whole, cut, TEXELS) == 0);
        }
    }
}

static void checksums_are_checked(void **state) {
    (void)state;
    image_file file = small_png(PNG_COLOR_TYPE_PALETTE, true);
    ((uint8_t *)memmem(file.bytes, file.size, "tRNS", 4))[6] ^= 1;
    assert_refused(file, DAPPLE_ERROR_DATA, "its transparency");

    /* Damage to a chunk that does not touch the pixels costs nothing. */
    file = small_png(PNG_COLOR_TYPE_PALETTE, true);
    ((uint8_t *)memmem(file.bytes, file.size, "gAMA", 4))[6] ^= 1;
    assert_ok(decode_alpha(file, NULL, NULL, &error));

    file = small_png(PNG_COLOR_TYPE_RGB_ALPHA, false);
    file.bytes[file.size - 13] ^= 1;
    assert_refused(file, DAPPLE_ERROR_DATA, "IDAT: CRC error");

    file = make_ktx2(137, true, NULL, bc_shape, noise());
    file.bytes[file.size - 20] ^= 1;
    assert_refused(file, DAPPLE_ERROR_DATA, "checksum");
}

static image_file png_claiming(uint32_t width, uint32_t height) {
    const image_file file = small_png(PNG_COLOR_TYPE_RGB_ALPHA, false);
    png_save_uint_32(file.bytes + 16, width);
    png_save_uint_32(file.bytes + 20, height);
    png_save_uint_32(file.bytes + 29, (png_uint_32)crc32(0, file.bytes + 12, 17));
    return file;
}

static image_file with(image_file file, size_t at, uint64_t value, size_t size) {
    put_le(file, at, value, size);
    return file;
}

static image_file bc7_dds(void) {
    return make_dds((dds_format){.dxgi = 98}, bc_shape, noise());
}

static image_file zstd_ktx2(uint32_t vk_format) {
    return make_ktx2(vk_format, true, NULL, (surface_shape){4, 4, 1, 16, false}, noise());
}

static void sizes_past_the_limits_are_refused(void **state) {
    (void)state;
    const char *limit = "limit of 32768 texels";
    assert_refused(png_claiming(32769, 1), DAPPLE_ERROR_LIMIT, limit);
    assert_refused(png_claiming(0x7fffffff, 0x7fffffff), DAPPLE_ERROR_LIMIT, limit);
    assert_refused(with(bc7_dds(), 12, UINT32_MAX, 4), DAPPLE_ERROR_LIMIT, limit);
    assert_refused(with(zstd_ktx2(109), 20, 40000, 4), DAPPLE_ERROR_LIMIT, limit);
    assert_refused(with(make_tga((tga_format){.channels = 1}, 2, 2, noise()), 12, 65535, 2),
                   DAPPLE_ERROR_LIMIT, limit);

    /* 32768 x 16384 floats, with enough data that zstd could give them. */
    const image_file header = zstd_ktx2(109), bomb = random_file(300000, 1);
    memcpy(bomb.bytes, header.bytes, header.size);
    put_le(bomb, 20, 32768 | (uint64_t)16384 << 32, 8);
    put_le(bomb, 88, 290000, 8);
    put_le(bomb, 96, (uint64_t)1 << 33, 8);
    assert_refused(bomb, DAPPLE_ERROR_LIMIT, "decodes to 2048 MiB");
}

static void a_short_file_cannot_claim_a_large_size(void **state) {
    (void)state;
    const uint64_t sides = 32768 | (uint64_t)32768 << 32;
    assert_refused(png_claiming(32768, 32768), DAPPLE_ERROR_DATA, "ends too soon");
    assert_refused(with(bc7_dds(), 12, sides, 8), DAPPLE_ERROR_DATA, "ends too soon");
    assert_refused(with(with(zstd_ktx2(9), 20, sides, 8), 96, 1 << 30, 8), DAPPLE_ERROR_DATA, "does not fit");
    assert_refused(
        with(make_tga((tga_format){.channels = 1, .runs = true}, 2, 2, noise()), 12, 0x80008000, 4),
        DAPPLE_ERROR_DATA, "ends too soon");
    assert_refused(with(bc7_dds(), 28, 6, 4), DAPPLE_ERROR_DATA, "more mips");
    assert_refused(with(with(zstd_ktx2(109), 24, 3, 4), 96, 192, 8), DAPPLE_ERROR_DATA, "the mip's size");
}

static image_file file_of(const char *text) {
    return (image_file){(uint8_t *)text, strlen(text)};
}

static void what_we_cannot_decode_names_a_remedy(void **state) {
    (void)state;
    assert_refused(zstd_ktx2(0), DAPPLE_ERROR_UNSUPPORTED, "`alpha-image` in the config");
    assert_refused(zstd_ktx2(1000066000), DAPPLE_ERROR_UNSUPPORTED, "(HDR ASTC)");
    assert_refused(with(zstd_ktx2(109), 36, 6, 4), DAPPLE_ERROR_UNSUPPORTED, "cube map");
    assert_refused(with(bc7_dds(), 128, 95, 4), DAPPLE_ERROR_UNSUPPORTED, "DXGI format 95");
    assert_refused(make_jpeg(4, false, SIDE, SIDE, noise()), DAPPLE_ERROR_UNSUPPORTED, "CMYK");
    assert_refused(file_of("version https://git-lfs.github.com/spec/v1\n"), DAPPLE_ERROR_DATA,
                   "git lfs pull");
    assert_refused(file_of("....ftypavif"), DAPPLE_ERROR_UNSUPPORTED, "AVIF");
    assert_refused(file_of("sB\x13"), DAPPLE_ERROR_UNSUPPORTED, ".basis");
    assert_refused(file_of("<html><body>Not found</body></html>"), DAPPLE_ERROR_DATA, "not a PNG");
    assert_refused(file_of(""), DAPPLE_ERROR_DATA, "empty");
}

static dapple_status decode_both_ways(const void *context, const dapple_host *host) {
    const image_file *file = context;
    dp_rgba_image colours;
    DP_TRY(decode_alpha(*file, host, NULL, NULL));
    DP_TRY(dp_image_decode_rgba(file->bytes, file->size, host, &colours, NULL));
    dp_free(host, colours.pixels);
    return DAPPLE_OK;
}

static void every_allocation_may_fail(void **state) {
    (void)state;
    for (const image_file *file = samples(); file->bytes; file++)
        assert_survives_failed_allocations(decode_both_ways, file);
}

static void only_the_plane_is_held_whole(void **state) {
    (void)state;
    const uint32_t side = 512;
    const uint8_t *pixels = keep_until_exit(calloc((size_t)side * side, 4));
    image_file files[] = {{0},
                          make_tga((tga_format){.channels = 4, .runs = true}, side, side, pixels),
                          make_ktx2(37, true, NULL, (surface_shape){side, side, 1, 4, false}, pixels)};
    assert_ok(dp_png_encode(pixels, side, side, 4, NULL, &files->bytes, &files->size, &error));
    keep_until_exit(files->bytes);
    for (size_t i = 0; i < DP_COUNT(files); i++) {
        failing_allocator memory = {0};
        const dapple_host host = failing_host(&memory);
        assert_ok(decode_alpha(files[i], &host, NULL, &error));
        assert_int_equal(memory.largest, side * side);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_cut_file_is_refused),
                                       cmocka_unit_test(checksums_are_checked),
                                       cmocka_unit_test(sizes_past_the_limits_are_refused),
                                       cmocka_unit_test(a_short_file_cannot_claim_a_large_size),
                                       cmocka_unit_test(what_we_cannot_decode_names_a_remedy),
                                       cmocka_unit_test(every_allocation_may_fail),
                                       cmocka_unit_test(only_the_plane_is_held_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
