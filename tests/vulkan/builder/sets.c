#include "vulkan/builder/rig.h"

#include <stdlib.h>

/* Long runs of one known state, so that a lower level keeps some. */
static void fill_states(uint8_t *states, size_t size) {
    for (size_t i = 0; i < size;) {
        const uint32_t kind = random_below(&rig.seed, 3);
        for (uint32_t left = 1 + random_below(&rig.seed, 40); left && i < size; left--)
            states[i++] = kind == 0 ? 0x00 : kind == 1 ? 0x55 : (uint8_t)random_bits(&rig.seed);
    }
}

/* The first triangles take the mesh's records from the last down, so that the highest index occurs. */
static void fill_indices(uint8_t *indices, set_spec spec) {
    for (uint32_t t = 0; t < spec.triangles; t++) {
        uint32_t index = ~random_below(&rig.seed, 4);
        if (t < spec.records_per_mesh)
            index = spec.records_per_mesh - 1 - t;
        else if (spec.records_per_mesh && random_below(&rig.seed, 4))
            index = random_below(&rig.seed, spec.records_per_mesh);
        memcpy(indices + (size_t)t * spec.index_size, &index, spec.index_size);
    }
}

dapple_set *rig_random_set(set_spec spec) {
    spec.index_size = spec.index_size ? spec.index_size : 2;
    /* Neighbouring meshes share half of their records. */
    const uint32_t step = (spec.records_per_mesh + 1) / 2;
    dapple_set arrays = {.mesh_count = spec.meshes,
                         .record_count = (spec.meshes - 1) * step + spec.records_per_mesh};
    dapple_record *records = calloc(arrays.record_count + 1, sizeof *records);
    dapple_mesh_map *meshes = calloc(spec.meshes, sizeof *meshes);
    const size_t index_bytes = (size_t)spec.triangles * spec.index_size;
    uint8_t *indices = calloc(spec.meshes, index_bytes);
    for (uint32_t r = 0; r < arrays.record_count; r++) {
        records[r] = (dapple_record){
            (uint32_t)arrays.state_bytes,
            (uint16_t)(spec.min_level + random_below(&rig.seed, spec.max_level - spec.min_level + 1)),
            (uint16_t)(spec.format ? spec.format : 1 + random_below(&rig.seed, 2))};
        arrays.state_bytes += dapple_record_bytes(records[r].level, records[r].format);
    }
    uint8_t *states = malloc(arrays.state_bytes + 1);
    fill_states(states, arrays.state_bytes);
    for (uint32_t m = 0; m < spec.meshes; m++) {
        fill_indices(indices + m * index_bytes, spec);
        meshes[m].triangle_count = spec.triangles;
        if (m > 0 || !spec.unbaked_mesh)
            meshes[m] = (dapple_mesh_map){indices + m * index_bytes, spec.index_size, spec.triangles,
                                          .base_record = m * step};
    }
    arrays.states = states;
    arrays.records = records;
    arrays.meshes = meshes;
    dapple_set *set = NULL;
    const dapple_status status = dapple_set_create(&arrays, NULL, &set, NULL);
    free(states);
    free(records);
    free(meshes);
    free(indices);
    assert_int_equal(status, DAPPLE_OK);
    return set;
}

dapple_set *rig_with_other_states(const dapple_set *set) {
    dapple_set arrays = *set, *copy = NULL;
    uint8_t *states = malloc(set->state_bytes + 1);
    fill_states(states, set->state_bytes);
    arrays.states = states;
    const dapple_status status = dapple_set_create(&arrays, NULL, &copy, NULL);
    free(states);
    assert_int_equal(status, DAPPLE_OK);
    return copy;
}
