#include "core/bake/bakes.h"

#include <string.h>

static const dapple_host one_thread = {.threads = 1};

dapple_set *bake_meshes(const dapple_mesh *meshes, uint32_t count, const dapple_bake_options *options) {
    dapple_set *set = NULL;
    assert_ok(dapple_bake(meshes, count, options, &one_thread, &set, NULL, &error));
    assert_well_formed(set);
    return set;
}

typedef uint32_t histogram[DAPPLE_MAX_LEVEL + 1][3];

static void assert_histogram(histogram counts, const dapple_usage *usage, uint32_t usage_count) {
    histogram listed = {{0}};
    for (uint32_t i = 0; i < usage_count; i++)
        listed[usage[i].level][usage[i].format] += usage[i].count;
    assert_memory_equal(counts, listed, sizeof listed);
}

void assert_record_is_needed(const dapple_set *set, uint32_t number) {
    const dapple_record record = set->records[number];
    const size_t bytes = dapple_record_bytes(record.level, record.format);
    uint32_t seen = 0;
    for (uint32_t i = 0; i < 1u << 2 * record.level; i++)
        seen |= 1u << dapple_record_state(set->states, record, i);
    if (!(seen & (seen - 1)))
        fail_msg("record %u has one state, and should be a special index", (unsigned)number);
    if (record.level == 1 && record.format == DAPPLE_FORMAT_2_STATE)
        assert_int_equal(set->states[record.offset] >> 4, 0);
    for (const dapple_record *other = set->records; number < 1000 && other < set->records + number; other++)
        if (other->level == record.level && other->format == record.format &&
            memcmp(set->states + other->offset, set->states + record.offset, bytes) == 0)
            fail_msg("record %u repeats an earlier one", (unsigned)number);
}

void assert_well_formed(const dapple_set *set) {
    histogram records = {{0}};
    size_t offset = 0;
    for (uint32_t i = 0; i < set->record_count; i++) {
        assert_int_equal(set->records[i].offset, offset);
        offset += dapple_record_bytes(set->records[i].level, set->records[i].format);
        records[set->records[i].level][set->records[i].format]++;
        assert_record_is_needed(set, i);
    }
    assert_int_equal(offset, set->state_bytes);
    assert_histogram(records, set->usage, set->usage_count);
    int64_t next_new = 0;
    for (const dapple_mesh_map *mesh = set->meshes; mesh < set->meshes + set->mesh_count; mesh++) {
        histogram triangles = {{0}};
        for (uint32_t t = 0; t < mesh->triangle_count; t++) {
            const int64_t number = dapple_triangle_record(mesh, t);
            assert_true(number <= next_new && number < set->record_count);
            next_new += number == next_new;
            if (number >= 0)
                triangles[set->records[number].level][set->records[number].format]++;
        }
        assert_histogram(triangles, mesh->usage, mesh->usage_count);
    }
    assert_int_equal(next_new, set->record_count);
}

void assert_verified(const test_mesh *input, const dapple_set *set) {
    dapple_verdict verdict;
    assert_ok(dapple_verify(set, &input->mesh, 1, &one_thread, &verdict, NULL, &error));
    if (verdict.fault_count)
        fail_msg("%s: the verifier finds state %d at alpha %.9g in triangle %u", input->name,
                 (int)verdict.faults[0].state, verdict.faults[0].alpha, (unsigned)verdict.faults[0].triangle);
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3u;
    return hash;
}

uint64_t hash_set(const dapple_set *set) {
    uint64_t hash = hash_bytes(0xcbf29ce484222325u, set->states, set->state_bytes);
    hash = hash_bytes(hash, set->records, set->record_count * sizeof *set->records);
    for (const dapple_mesh_map *mesh = set->meshes; mesh < set->meshes + set->mesh_count; mesh++) {
        hash = hash_bytes(hash, &mesh->base_record, sizeof mesh->base_record);
        hash = hash_bytes(hash, mesh->indices, (size_t)mesh->triangle_count * mesh->index_size);
    }
    return hash;
}

state_counts count_states(const dapple_set *set, uint32_t mesh, uint32_t triangle, uint32_t level) {
    uint32_t counts[4] = {0};
    for (uint32_t i = 0; i < 1u << 2 * level; i++) {
        const micro_triangle where = oracle_part(level, i);
        counts[oracle_state_in(set, mesh, triangle, &where)]++;
    }
    return (state_counts){counts[0], counts[1], counts[2] + counts[3]};
}

double unknown_share(const dapple_set *set, uint32_t mesh, const float *weights) {
    double unknown = 0, all = 0;
    for (uint32_t t = 0; t < set->meshes[mesh].triangle_count; t++) {
        const int stored = oracle_level_in(set, mesh, t);
        const uint32_t level = stored < 0 ? 0 : (uint32_t)stored;
        const double weight = weights ? weights[t] : 1;
        unknown += weight * count_states(set, mesh, t, level).unknown / (1u << 2 * level);
        all += weight;
    }
    return all > 0 ? unknown / all : 1;
}

bool same_known_states(const dapple_set *a, uint32_t a_triangle, const dapple_set *b, uint32_t b_triangle,
                       uint32_t level) {
    for (uint32_t i = 0; i < 1u << 2 * level; i++) {
        const micro_triangle where = oracle_part(level, i);
        const dapple_state first = oracle_state_in(a, 0, a_triangle, &where);
        const dapple_state second = oracle_state_in(b, 0, b_triangle, &where);
        if (first != second && (first <= DAPPLE_OPAQUE || second <= DAPPLE_OPAQUE))
            return false;
    }
    return true;
}
