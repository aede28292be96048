#include "support/failing_allocator.h"
#include "support/random_set.h"

#include <string.h>

static uint64_t stored_bytes(const dapple_set *set) {
    return set->state_bytes + (uint64_t)set->record_count * sizeof(dapple_record);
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

/* Every lookup gives what it did, in at most an eighth more bytes. */
static void assert_equivalent(const dapple_set *set, const dapple_split *split, uint64_t *seed) {
    uint64_t bytes = 0;
    uint32_t cut = 0;
    for (uint32_t p = 0; p < split->part_count; p++)
        bytes += stored_bytes(split->parts[p]);
    assert_in_range(bytes, 0, stored_bytes(set) + stored_bytes(set) / 8);
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        assert_same_lookups(set, split, m, seed);
        cut += split->first_range[m + 1] - split->first_range[m] > 1;
    }
    assert_int_equal(split->meshes_cut, cut);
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
        assert_equivalent(set, split, &seed);
        dapple_split_destroy(split);
        dapple_set_destroy(set);
    }
}

static void parts_keep_to_a_byte_limit_and_meshes_stay_whole_on_request(void **state) {
    (void)state;
    uint32_t lowered = 0;
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        dapple_set *set = random_set(&seed, 3);
        dapple_target target = dapple_default_target();
        if (round % 3 == 0)
            target.limits.max_records = 1 + random_below(&seed, set->record_count + 2);
        const dapple_split_options options = {1 + random_below(&seed, (uint32_t)stored_bytes(set) + 9),
                                              round % 2, round % 5 ? 0 : 1 + round};
        dapple_split *split = NULL;
        assert_ok(dapple_split_fit(set, &target, NULL, &options, NULL, &split, &error));
        assert_true(options.whole_meshes ? split->meshes_cut == 0 : split->whole == set);
        lowered += split->whole != set;
        assert_equivalent(split->whole, split, &seed);
        for (uint32_t p = 0; p < split->part_count; p++) {
            const dapple_set *part = split->parts[p];
            assert_true(part->record_count <= 1 || stored_bytes(part) <= options.max_part_bytes);
            assert_in_range(part->record_count, 0, target.limits.max_records);
        }
        dapple_split_destroy(split);
        dapple_set_destroy(set);
    }
    assert_true(lowered > 10);
}

/* Each mesh has 20 records of its own, and all share record 0. */
static void a_few_repeats_keep_meshes_whole(void **state) {
    (void)state;
    enum {
        MESHES = 10,
        OWN = 20
    };
    static const uint8_t states[1 + MESHES * OWN];
    dapple_record records[1 + MESHES * OWN];
    uint16_t indices[MESHES][OWN + 1] = {{0}};
    dapple_mesh_map meshes[MESHES];
    for (uint32_t r = 0; r < 1 + MESHES * OWN; r++)
        records[r] = (dapple_record){r, 1, DAPPLE_FORMAT_4_STATE};
    for (uint32_t m = 0; m < MESHES; m++) {
        for (uint32_t t = 0; t < OWN; t++)
            indices[m][t] = (uint16_t)(1 + m * OWN + t);
        meshes[m] = (dapple_mesh_map){.indices = indices[m], .index_size = 2, .triangle_count = OWN + 1};
    }
    const dapple_set set = {.states = states,
                            .state_bytes = sizeof states,
                            .records = records,
                            .record_count = 1 + MESHES * OWN,
                            .meshes = meshes,
                            .mesh_count = MESHES};
    dapple_split *split = NULL;
    assert_ok(dapple_split_create(&set, 50, false, NULL, &split, &error));
    assert_int_equal(split->part_count, MESHES / 2);
    assert_int_equal(split->meshes_cut, 0);
    dapple_split_destroy(split);
}

/* One mesh on two large records, which change places after every `run` triangles. */
static void assert_split_of_runs(uint32_t run, dapple_split_options options, uint32_t parts, uint32_t ranges,
                                 bool lowered) {
    enum {
        TRIANGLES = 20000,
        RECORD_BYTES = 1024
    };
    static uint8_t states[2 * RECORD_BYTES], indices[TRIANGLES];
    memset(states + RECORD_BYTES / 2, 0x55, RECORD_BYTES);
    for (uint32_t t = 0; t < TRIANGLES; t++)
        indices[t] = t / run % 2;
    const dapple_record records[] = {{0, 6, DAPPLE_FORMAT_4_STATE}, {RECORD_BYTES, 6, DAPPLE_FORMAT_4_STATE}};
    const dapple_mesh_map mesh = {.indices = indices, .index_size = 1, .triangle_count = TRIANGLES};
    const dapple_set arrays = {states, sizeof states, records, 2, .meshes = &mesh, .mesh_count = 1};
    dapple_set *set = NULL;
    dapple_split *split = NULL;
    assert_ok(dapple_set_create(&arrays, NULL, &set, &error));
    assert_ok(dapple_split_fit(set, NULL, NULL, &options, NULL, &split, &error));
    assert_int_equal(split->part_count, parts);
    assert_int_equal(split->first_range[1], ranges);
    assert_int_equal(split->whole != set, lowered);
    assert_true(split->whole->record_count > 0);
    dapple_split_destroy(split);
    dapple_set_destroy(set);
}

static void cuts_are_bounded_and_a_preferred_size_costs_no_detail(void **state) {
    (void)state;
    assert_split_of_runs(10, (dapple_split_options){.max_part_bytes = 1500}, 2, 2000, false);
    assert_split_of_runs(1, (dapple_split_options){.max_part_bytes = 1500}, 1, 1, true);
    assert_split_of_runs(1000, (dapple_split_options){.preferred_part_bytes = 1500}, 2, 20, false);
    assert_split_of_runs(10, (dapple_split_options){.preferred_part_bytes = 1}, 1, 1, false);
    assert_split_of_runs(1000, (dapple_split_options){.whole_meshes = true, .preferred_part_bytes = 1500}, 1,
                         1, false);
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
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_every_lookup_within_the_limit),
        cmocka_unit_test(parts_keep_to_a_byte_limit_and_meshes_stay_whole_on_request),
        cmocka_unit_test(a_few_repeats_keep_meshes_whole),
        cmocka_unit_test(cuts_are_bounded_and_a_preferred_size_costs_no_detail),
        cmocka_unit_test(survives_scarce_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
