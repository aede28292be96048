#include "support/failing_allocator.h"
#include "support/random_set.h"

static uint32_t distinct_records(const dapple_mesh_map *mesh) {
    bool seen[300] = {0};
    uint32_t count = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const int64_t record = dapple_triangle_record(mesh, t);
        if (record >= 0 && !seen[record]) {
            seen[record] = true;
            count++;
        }
    }
    return count;
}

static void assert_same_lookups(const dapple_set *set, const dapple_split *split, uint32_t mesh,
                                uint64_t *seed) {
    uint32_t triangle = 0;
    for (uint32_t r = split->first_range[mesh]; r < split->first_range[mesh + 1]; r++) {
        const dapple_range range = split->ranges[r];
        const dapple_set *part = split->parts[range.part];
        assert_int_equal(range.first_triangle, triangle);
        assert_int_equal(part->meshes[range.part_mesh].triangle_count, range.triangle_count);
        for (uint32_t hit = 0; hit < 8 * range.triangle_count; hit++) {
            const float u = (float)random_between(seed, 0, 1), v = (float)random_between(seed, 0, 1 - u);
            assert_int_equal(dapple_lookup(part, range.part_mesh, hit / 8, u, v),
                             dapple_lookup(set, mesh, triangle + hit / 8, u, v));
        }
        triangle += range.triangle_count;
    }
    assert_int_equal(triangle, set->meshes[mesh].triangle_count);
}

static void keeps_every_lookup_within_the_limit(void **state) {
    (void)state;
    for (uint64_t round = 0; round < 400; round++) {
        uint64_t seed = round;
        dapple_set *set = random_set(&seed, 3);
        const uint32_t limit = 1 + random_below(&seed, set->record_count + 2);
        const bool byte_indices = round % 2;
        dapple_split *split = NULL;
        assert_ok(dapple_split_create(set, limit, byte_indices, NULL, &split, &error));
        assert_true(split->part_count == 1 || limit < set->record_count);
        for (uint32_t p = 0; p < split->part_count; p++) {
            assert_in_range(split->parts[p]->record_count, split->part_count > 1, limit);
            for (uint32_t m = 0; m < split->parts[p]->mesh_count; m++)
                assert_true(byte_indices || split->parts[p]->meshes[m].index_size != 1);
        }
        for (uint32_t m = 0; m < set->mesh_count; m++) {
            assert_same_lookups(set, split, m, &seed);
            assert_int_equal(split->first_range[m + 1] - split->first_range[m] == 1,
                             distinct_records(&set->meshes[m]) <= limit);
        }
        dapple_split_destroy(split);
        dapple_set_destroy(set);
    }
}

static dapple_status split_in_pairs(const void *set, const dapple_host *host) {
    dapple_split *split;
    const dapple_status status = dapple_split_create(set, 2, false, host, &split, NULL);
    dapple_split_destroy(split);
    return status;
}

static void survives_scarce_memory(void **state) {
    (void)state;
    const dapple_record records[5] = {{0, 0, 2}, {0, 0, 2}, {0, 1, 2}, {0, 0, 2}, {0, 1, 1}};
    const uint8_t indices[] = {0, 1, 2, 3, 4, 0};
    const dapple_mesh_map mesh = {.indices = indices, .index_size = 1, .triangle_count = 6};
    const dapple_set set = {.states = indices,
                            .state_bytes = 1,
                            .records = records,
                            .record_count = 5,
                            .meshes = &mesh,
                            .mesh_count = 1};
    assert_survives_failed_allocations(split_in_pairs, &set);
    dapple_split *split;
    assert_int_equal(dapple_split_create(&set, 0, false, NULL, &split, NULL), DAPPLE_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_every_lookup_within_the_limit),
                                       cmocka_unit_test(survives_scarce_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
