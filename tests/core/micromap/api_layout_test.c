#include "support/failing_allocator.h"
#include "support/random_set.h"

#include <dapple/layout.h>

#include <string.h>

/* From each API's specification. */
static const struct {
    uint32_t records, states, narrowest_index;
} rules[] = {{128, 128, 1}, {256, 256, 2}, {4, 128, 1}, {8, 128, 2}};

static uint8_t *upload_of(const dapple_layout *layout) {
    uint8_t *upload = malloc(layout->bytes + 1);
    assert_ok(dapple_layout_write(layout, 0, layout->bytes, upload, &error));
    return upload;
}

/* As a driver that takes indices to be signed reads them. */
static int64_t signed_index(const uint8_t *upload, const dapple_layout_mesh *mesh, uint32_t triangle) {
    const void *indices = upload + mesh->index_offset;
    return mesh->index_size == 1   ? ((const int8_t *)indices)[triangle]
           : mesh->index_size == 2 ? ((const int16_t *)indices)[triangle]
                                   : ((const int32_t *)indices)[triangle];
}

static void assert_counts(const dapple_usage *usage, uint32_t count, uint32_t expected[13][3]) {
    for (uint32_t i = 0; i < count; i++)
        expected[usage[i].level][usage[i].format] -= usage[i].count;
    assert_memory_equal(expected, (uint32_t[13][3]){{0}}, sizeof(uint32_t[13][3]));
}

static void assert_builds_as(const dapple_set *set, const dapple_layout_options *options) {
    dapple_layout *layout = NULL;
    assert_ok(dapple_layout_create(set, options, NULL, &layout, &error));
    uint8_t *upload = upload_of(layout);
    const dapple_record *records = (const void *)(upload + layout->records_offset);
    assert_true(layout->records_offset % rules[options->api].records == 0 &&
                layout->states_offset % rules[options->api].states == 0 &&
                layout->alignment % rules[options->api].states == 0);
    assert_int_equal(layout->record_count,
                     set->record_count ? set->record_count : options->api >= DAPPLE_API_DXR);
    uint32_t counts[13][3] = {{0}};
    for (uint32_t r = 0; r < layout->record_count; r++) {
        counts[records[r].level][records[r].format]++;
        assert_true(records[r].offset + dapple_record_bytes(records[r].level, records[r].format) <=
                    layout->bytes - layout->states_offset);
    }
    assert_counts(layout->usage, layout->usage_count, counts);
    assert_memory_equal(records, set->records, set->record_count * sizeof *records);
    assert_memory_equal(upload + layout->states_offset, set->states, set->state_bytes);
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_layout_mesh *mesh = &layout->meshes[m];
        assert_int_equal(!mesh->index_size, !set->meshes[m].index_size || !mesh->triangle_count);
        if (!mesh->index_size)
            continue;
        assert_true(mesh->index_offset % 4 == 0 && mesh->index_size >= rules[options->api].narrowest_index);
        assert_true(mesh->index_size > 1 || options->byte_indices || options->api == DAPPLE_API_DXR);
        assert_true(!options->zero_base || mesh->base_record == 0);
        for (uint32_t t = 0; t < mesh->triangle_count; t++) {
            const int64_t index = signed_index(upload, mesh, t);
            const int64_t number = index < 0 ? index : index + mesh->base_record;
            assert_int_equal(number, dapple_triangle_record(&set->meshes[m], t));
            if (number >= 0)
                counts[records[number].level][records[number].format]++;
        }
        assert_counts(mesh->usage, mesh->usage_count, counts);
    }
    free(upload);
    dapple_layout_destroy(layout);
}

static void assert_every_api_builds_as(const dapple_set *set) {
    for (int api = DAPPLE_API_VULKAN_KHR; api <= DAPPLE_API_OPTIX; api++)
        for (int bits = 0; bits < 4; bits++)
            assert_builds_as(set, &(dapple_layout_options){(dapple_api)api, bits & 1, bits >> 1});
}

static void every_api_finds_the_same_records(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 150; round++) {
        dapple_set *set = random_set(&seed, 3);
        assert_every_api_builds_as(set);
        dapple_set_destroy(set);
    }
}

/* One mesh's index is past the sign bit, and the other's passes it only once its base is added. */
static void high_16_bit_indices_are_widened(void **state) {
    (void)state;
    static dapple_record records[40000];
    for (size_t r = 0; r < 40000; r++)
        records[r].format = DAPPLE_FORMAT_4_STATE;
    const uint16_t high[] = {39999, 0xfffe, 3}, low[] = {9999, 0xffff, 0};
    const dapple_mesh_map meshes[] = {
        {.indices = high, .index_size = 2, .triangle_count = 3},
        {.indices = low, .index_size = 2, .triangle_count = 3, .base_record = 30000}};
    dapple_set *set = NULL;
    assert_ok(dapple_set_create(
        &(dapple_set){(const uint8_t *)"", 1, records, 40000, .meshes = meshes, .mesh_count = 2}, NULL, &set,
        &error));
    assert_every_api_builds_as(set);
    dapple_set_destroy(set);
}

static void pieces_add_up_to_the_whole(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 2; round < 100; round++) {
        dapple_set *set = random_set(&seed, 3);
        dapple_layout *layout = NULL;
        const dapple_layout_options options = {.api = (dapple_api)(round % 5), .zero_base = round % 2};
        assert_ok(dapple_layout_create(set, &options, NULL, &layout, &error));
        uint8_t *whole = upload_of(layout);
        for (uint64_t first = 0, size; first < layout->bytes; first += size) {
            size = 4 * (uint64_t)random_below(&seed, 40);
            size = size < layout->bytes - first ? size : layout->bytes - first;
            uint8_t *piece = memset(malloc(size + 1), 0xcd, size + 1);
            assert_ok(dapple_layout_write(layout, first, size, piece, &error));
            assert_memory_equal(piece, whole + first, size);
            assert_int_equal(piece[size], 0xcd);
            free(piece);
        }
        assert_int_equal(dapple_layout_write(layout, 4, layout->bytes, whole, NULL), DAPPLE_ERROR_ARGUMENT);
        free(whole);
        dapple_layout_destroy(layout);
        dapple_set_destroy(set);
    }
}

static dapple_status lay_out(const void *set, const dapple_host *host) {
    dapple_layout *layout;
    const dapple_status status = dapple_layout_create(set, &(dapple_layout_options){0}, host, &layout, NULL);
    dapple_layout_destroy(layout);
    return status;
}

static void fails_cleanly(void **state) {
    (void)state;
    assert_survives_failed_allocations(lay_out, &(dapple_set){0});
    const dapple_set uncounted = {(const uint8_t *)"", 1, &(dapple_record){0, 0, 2}, .record_count = 1};
    assert_int_equal(lay_out(&uncounted, NULL), DAPPLE_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_api_finds_the_same_records), cmocka_unit_test(high_16_bit_indices_are_widened),
        cmocka_unit_test(pieces_add_up_to_the_whole), cmocka_unit_test(fails_cleanly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
