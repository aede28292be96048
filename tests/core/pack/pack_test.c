#include "core/pack/seal.h"
#include "support/failing_allocator.h"
#include "support/random_set.h"

#include <dapple/pack.h>

#include <string.h>

typedef struct saved {
    uint8_t *bytes;
    size_t size;
} saved;

static saved save(const dapple_pack *pack) {
    void *data = NULL;
    size_t size = 0;
    assert_ok(dapple_pack_save(pack, NULL, &data, &size, &error));
    return (saved){data, size};
}

static void assert_same_sets(const dapple_set *a, const dapple_set *b) {
    assert_int_equal(a->record_count, b->record_count);
    assert_int_equal(a->mesh_count, b->mesh_count);
    for (uint32_t r = 0; r < a->record_count; r++) {
        const dapple_record first = a->records[r], second = b->records[r];
        assert_true(first.level == second.level && first.format == second.format);
        assert_true(!memcmp(a->states + first.offset, b->states + second.offset,
                            dapple_record_bytes(first.level, first.format)));
    }
    for (uint32_t m = 0; m < a->mesh_count; m++) {
        const dapple_mesh_map *first = &a->meshes[m], *second = &b->meshes[m];
        assert_int_equal(first->triangle_count, second->triangle_count);
        assert_int_equal(first->index_size, second->index_size);
        assert_int_equal(first->base_record, second->base_record);
        assert_memory_equal(first->indices, second->indices,
                            (size_t)first->triangle_count * first->index_size);
        assert_memory_equal(&first->fingerprint, &second->fingerprint, sizeof first->fingerprint);
    }
}

/* Returns the pack's size. */
static size_t assert_round_trip(const dapple_set *set) {
    const saved file = save(&(dapple_pack){.set = set});
    dapple_pack *pack = NULL;
    assert_ok(dapple_pack_load(file.bytes, file.size, 0, NULL, &pack, &error));
    assert_same_sets(set, pack->set);
    const saved again = save(pack);
    assert_int_equal(again.size, file.size);
    assert_memory_equal(again.bytes, file.bytes, file.size);
    dapple_pack_destroy(pack);
    dapple_pack_data_free(file.bytes, NULL);
    dapple_pack_data_free(again.bytes, NULL);
    return file.size;
}

static void gives_back_random_sets(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 100; round++) {
        dapple_set *set = random_set(&seed, round % 25 ? (uint32_t)round % 7 : 9);
        assert_round_trip(set);
        dapple_set_destroy(set);
    }
}

/* Short lists have small hash tables, in which keys collide. */
static void gives_back_indices_with_runs_and_repeats(void **state) {
    (void)state;
    const dapple_record records[8] = {{0, 0, 2}, {1, 0, 2}, {2, 0, 2}, {3, 0, 2},
                                      {4, 0, 2}, {5, 0, 2}, {6, 0, 2}, {7, 0, 2}};
    uint8_t indices[300] = {0};
    for (uint64_t round = 0, seed = 5; round < 1000; round++) {
        const uint32_t count = 1 + random_below(&seed, round % 8 ? 32 : 300);
        for (uint32_t t = 0, distance = 0; t < count; t++) {
            distance = random_below(&seed, 8) ? distance : random_below(&seed, t < 4 ? t + 1 : 4);
            indices[t] = distance ? indices[t - distance] : (uint8_t)(random_below(&seed, 12) - 4);
        }
        const dapple_mesh_map mesh = {.indices = indices, .index_size = 1, .triangle_count = count};
        assert_round_trip(&(dapple_set){(const uint8_t[8]){0}, 8, records, 8, 0, NULL, &mesh, 1});
    }
}

/* Another baker's records may overlap, at any offset and in any order. Those make copies. */
static void lays_overlapping_records_apart(void **state) {
    (void)state;
    uint64_t seed = 2;
    uint8_t states[2048] = {0};
    random_states(&seed, states, 2, 0, 6, 1);
    dapple_record records[200];
    for (int r = 0; r < 200; r++)
        records[r] = (dapple_record){r % 3 ? 0 : random_below(&seed, 1024), (uint16_t)random_below(&seed, 7),
                                     (uint16_t)(1 + random_below(&seed, 2))};
    assert_round_trip(&(dapple_set){states, sizeof states, records, 200, 0, NULL, NULL, 0});
    for (int r = 0; r < 200; r++)
        records[r] = (dapple_record){0, 6, 2};
    assert_true(assert_round_trip(&(dapple_set){states, sizeof states, records, 200, 0, NULL, NULL, 0}) <
                2 * sizeof states);
}

/* Frequencies that halve from one byte to the next want longer words than a code may have. */
static void limits_the_length_of_words(void **state) {
    (void)state;
    static uint8_t states[1 << 18];
    uint64_t seed = 3;
    for (size_t i = 0; i < sizeof states; i++)
        for (uint32_t bits = random_bits(&seed); (states[i]++, bits & 1); bits >>= 1) {
        }
    const dapple_record record = {0, 10, 2};
    assert_true(assert_round_trip(&(dapple_set){states, sizeof states, &record, 1, 0, NULL, NULL, 0}) <
                sizeof states / 3);
}

static void keeps_labels_and_settings(void **state) {
    (void)state;
    const dapple_mesh_map meshes[2] = {{.triangle_count = UINT32_MAX}, {.triangle_count = 0}};
    const dapple_label labels[2] = {{UINT64_MAX, "Bl\303\244tter"}, {7, NULL}};
    const saved file =
        save(&(dapple_pack){&(dapple_set){.meshes = meshes, .mesh_count = 2}, labels, "a\0b", 3});
    dapple_pack *pack = NULL;
    assert_true(dapple_is_pack(file.bytes, file.size));
    assert_ok(dapple_pack_load(file.bytes, file.size, 0, NULL, &pack, &error));
    dapple_pack_data_free(file.bytes, NULL);
    assert_true(pack->labels[0].id == UINT64_MAX && pack->labels[1].id == 7);
    assert_string_equal(pack->labels[0].name, labels[0].name);
    assert_string_equal(pack->labels[1].name, "");
    assert_int_equal(pack->settings_bytes, 3);
    assert_memory_equal(pack->settings, "a\0b", 4);
    dapple_pack_destroy(pack);
}

static void assert_refused(const uint8_t *bytes, size_t size, dapple_status status, const char *words) {
    dapple_pack *pack;
    dapple_error error = {0};
    assert_int_equal(dapple_pack_load(bytes, size, 0, NULL, &pack, &error), status);
    assert_null(pack);
    if (!strstr(error.message, words))
        fail_msg("no \"%s\" in \"%s\"", words, error.message);
}

static dapple_set *small_set(void) {
    for (uint64_t seed = 4;;) {
        dapple_set *set = random_set(&seed, 4);
        if (set->record_count > 8 && set->record_count < 20 && set->mesh_count == 3)
            return set;
        dapple_set_destroy(set);
    }
}

static void names_each_kind_of_damage(void **state) {
    (void)state;
    dapple_set *set = small_set();
    const saved file = save(&(dapple_pack){.set = set});
    for (size_t size = 0; size < file.size; size++)
        assert_refused(file.bytes, size, DAPPLE_ERROR_DATA, size < 4 ? "not a Dapple pack" : "truncated");
    for (size_t at = 0; at < file.size; at++) {
        file.bytes[at] ^= (uint8_t)(1u << at % 8);
        assert_refused(file.bytes, file.size, DAPPLE_ERROR_DATA,
                       at < 4 || (at >= 12 && at < 20) ? "" : "altered");
        file.bytes[at] ^= (uint8_t)(1u << at % 8);
    }
    file.bytes[8] = 2;
    seal_pack(file.bytes, file.size);
    assert_refused(file.bytes, file.size, DAPPLE_ERROR_UNSUPPORTED, "format version 2");
    dapple_pack_data_free(file.bytes, NULL);
    dapple_set_destroy(set);
}

static void refuses_or_yields_a_valid_set_under_a_right_checksum(void **state) {
    (void)state;
    dapple_set *set = small_set(), *copy;
    const saved file = save(&(dapple_pack){.set = set});
    size_t refused = 0;
    for (size_t bit = 160; bit < 8 * (file.size - 8); bit++) {
        dapple_pack *pack;
        file.bytes[bit / 8] ^= (uint8_t)(1u << bit % 8);
        seal_pack(file.bytes, file.size);
        if (dapple_pack_load(file.bytes, file.size, 0, NULL, &pack, NULL) == DAPPLE_OK) {
            assert_ok(dapple_set_create(pack->set, NULL, &copy, &error));
            dapple_set_destroy(copy);
        }
        refused += !pack;
        dapple_pack_destroy(pack);
        file.bytes[bit / 8] ^= (uint8_t)(1u << bit % 8);
    }
    assert_true(refused > file.size);
    dapple_pack_data_free(file.bytes, NULL);
    dapple_set_destroy(set);
}

static void lets_no_small_file_claim_much(void **state) {
    (void)state;
    /* 4 GiB of states less a byte, in one record. */
    uint8_t bomb[64] = "\211DAP\r\n\032\n\1\0\0\0........\377\377\377\377\17\1";
    seal_pack(bomb, sizeof bomb);
    failing_allocator memory = {0};
    const dapple_host host = failing_host(&memory);
    dapple_pack *pack;
    assert_int_equal(dapple_pack_load(bomb, sizeof bomb, 0, &host, &pack, NULL), DAPPLE_ERROR_DATA);

    /* A true set of that kind is padded, and loads unless the caller objects. */
    enum {
        TRIANGLES = 18 << 20
    };
    const dapple_mesh_map mesh = {
        .indices = calloc(TRIANGLES, 1), .index_size = 1, .triangle_count = TRIANGLES};
    const dapple_set set = {bomb, 1, &(dapple_record){0, 1, 2}, 1, 0, NULL, &mesh, 1};
    const saved file = save(&(dapple_pack){.set = &set});
    assert_int_equal(file.size, 2048);
    assert_int_equal(dapple_pack_load(file.bytes, file.size, 1 << 20, &host, &pack, NULL),
                     DAPPLE_ERROR_LIMIT);
    assert_int_equal(memory.calls, 0);
    assert_ok(dapple_pack_load(file.bytes, file.size, 0, NULL, &pack, &error));
    assert_int_equal(pack->set->meshes[0].usage[0].count, TRIANGLES);
    dapple_pack_destroy(pack);
    dapple_pack_data_free(file.bytes, NULL);
    free((void *)mesh.indices);
}

static dapple_status save_and_load(const void *set, const dapple_host *host) {
    void *data;
    size_t size;
    dapple_pack *pack = NULL;
    dapple_status status = dapple_pack_save(&(dapple_pack){.set = set}, host, &data, &size, NULL);
    if (status == DAPPLE_OK)
        status = dapple_pack_load(data, size, 0, host, &pack, NULL);
    dapple_pack_data_free(data, host);
    dapple_pack_destroy(pack);
    return status;
}

static void survives_scarce_memory(void **state) {
    (void)state;
    dapple_set *set = small_set();
    assert_survives_failed_allocations(save_and_load, set);
    dapple_set_destroy(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(gives_back_random_sets),
                                       cmocka_unit_test(gives_back_indices_with_runs_and_repeats),
                                       cmocka_unit_test(lays_overlapping_records_apart),
                                       cmocka_unit_test(limits_the_length_of_words),
                                       cmocka_unit_test(keeps_labels_and_settings),
                                       cmocka_unit_test(names_each_kind_of_damage),
                                       cmocka_unit_test(refuses_or_yields_a_valid_set_under_a_right_checksum),
                                       cmocka_unit_test(lets_no_small_file_claim_much),
                                       cmocka_unit_test(survives_scarce_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
