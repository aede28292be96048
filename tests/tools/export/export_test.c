#include "export/exchange.h"
#include "support/files.h"
#include "support/random_set.h"

#include <string.h>

static size_t number_in(const json_t *object, const char *key) {
    assert_true(json_is_integer(json_object_get(object, key)));
    return (size_t)json_integer_value(json_object_get(object, key));
}

static const char *read_part(const json_t *description, const char *part, size_t *size) {
    const json_t *file = json_object_get(json_object_get(description, part), "file");
    return read_bytes(scratch_path("raw/%s", json_string_value(file)), size);
}

static void assert_usage(const json_t *owner, const dapple_usage *usage, uint32_t count) {
    const json_t *bars = json_object_get(owner, "usage");
    assert_int_equal(json_array_size(bars), count);
    for (uint32_t i = 0; i < count; i++) {
        const json_t *bar = json_array_get(bars, i);
        assert_true(number_in(bar, "count") == usage[i].count && number_in(bar, "level") == usage[i].level &&
                    number_in(bar, "format") == usage[i].format);
    }
}

static void assert_described(const dapple_set *set, const json_t *description) {
    size_t size;
    assert_memory_equal(read_part(description, "states", &size), set->states, set->state_bytes);
    assert_int_equal(size, set->state_bytes);
    assert_memory_equal(read_part(description, "records", &size), set->records,
                        set->record_count * sizeof *set->records);
    assert_usage(json_object_get(description, "records"), set->usage, set->usage_count);
    const char *indices = read_part(description, "indices", &size);
    assert_int_equal(size, number_in(json_object_get(description, "indices"), "bytes"));
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const json_t *entry = json_array_get(json_object_get(description, "meshes"), m);
        const dapple_mesh_map *mesh = &set->meshes[m];
        const size_t offset = number_in(entry, "index_offset");
        assert_true(offset % 4 == 0 && number_in(entry, "triangles") == mesh->triangle_count &&
                    number_in(entry, "index_size") == mesh->index_size &&
                    number_in(entry, "base_record") == mesh->base_record && number_in(entry, "mesh") == m);
        assert_memory_equal(indices + offset, mesh->indices, (size_t)mesh->triangle_count * mesh->index_size);
        assert_usage(entry, mesh->usage, mesh->usage_count);
        assert_string_equal(json_string_value(json_object_get(entry, "name")), "\"a\"\n?");
    }
}

static void the_description_leads_to_every_array(void **state) {
    (void)state;
    dapple_label labels[6];
    for (uint64_t m = 0; m < 6; m++)
        labels[m] = (dapple_label){m << 32, "\"a\"\n\377"};
    for (uint64_t round = 0, seed = 1; round < 10; round++) {
        dapple_set *set = random_set(&seed, 4);
        assert_ok(dp_export(set, labels, NULL, scratch_path("raw"), NULL, NULL, &error));
        json_t *description = json_load_file(scratch_path("raw/micromaps.json"), 0, NULL);
        assert_described(set, description);
        json_decref(description);
        dapple_set_destroy(set);
    }
}

static void assert_upload_described(const dapple_layout *layout, const json_t *description) {
    size_t size;
    const char *bytes =
        read_bytes(scratch_path("api/%s", json_string_value(json_object_get(description, "file"))), &size);
    void *expected = keep_until_exit(malloc(size + 1));
    assert_true(size == layout->bytes && number_in(description, "bytes") == size);
    assert_ok(dapple_layout_write(layout, 0, size, expected, &error));
    assert_memory_equal(bytes, expected, size);
    const json_t *records = json_object_get(description, "records"),
                 *states = json_object_get(description, "states");
    assert_true(number_in(description, "alignment") == layout->alignment &&
                number_in(records, "offset") == layout->records_offset &&
                number_in(records, "count") == layout->record_count &&
                number_in(states, "offset") == layout->states_offset &&
                number_in(states, "bytes") == layout->state_bytes);
    assert_usage(records, layout->usage, layout->usage_count);
    for (uint32_t m = 0; m < layout->mesh_count; m++) {
        const json_t *entry = json_array_get(json_object_get(description, "meshes"), m);
        const dapple_layout_mesh *mesh = &layout->meshes[m];
        assert_true(number_in(entry, "index_offset") == mesh->index_offset &&
                    number_in(entry, "index_size") == mesh->index_size &&
                    number_in(entry, "base_record") == mesh->base_record);
        assert_usage(entry, mesh->usage, mesh->usage_count);
    }
}

static void an_upload_is_the_layout_of_its_api(void **state) {
    (void)state;
    const dapple_label labels[6] = {{0, ""}, {1, ""}, {2, ""}, {3, ""}, {4, ""}, {5, ""}};
    for (uint64_t round = 0, seed = 2; round < 20; round++) {
        dapple_set *set = random_set(&seed, 4);
        const dapple_layout_options options = {.api = (dapple_api)(round % 5), .zero_base = round % 2};
        dapple_layout *layout = NULL;
        assert_ok(dapple_layout_create(set, &options, NULL, &layout, &error));
        assert_ok(dp_export(set, labels, &options, scratch_path("api"), NULL, NULL, &error));
        json_t *description = json_load_file(scratch_path("api/micromaps.json"), 0, NULL);
        assert_upload_described(layout, description);
        json_decref(description);
        dapple_layout_destroy(layout);
        dapple_set_destroy(set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_description_leads_to_every_array),
                                       cmocka_unit_test(an_upload_is_the_layout_of_its_api)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
