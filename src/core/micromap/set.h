/* Making sets inside the library: allocate one, fill its arrays, then count its histograms. */
#ifndef DP_SET_H
#define DP_SET_H

#include <dapple/micromap.h>

/* A set together with writable views of its arrays. */
typedef struct dp_set {
    dapple_set view; /* first, so that the public pointer leads back here */
    uint8_t *states;
    dapple_record *records;
    dapple_mesh_map *meshes;
    uint8_t *indices; /* of all meshes */
    dapple_usage *usage;
    dapple_host host;
} dp_set;

/* Takes the counts from `shape` and its meshes, whose array pointers are not read. The new arrays are
 * not initialised. Free with dapple_set_destroy(&set->view). */
dapple_status dp_set_allocate(const dapple_set *shape, const dapple_host *host, dp_set **set,
                              dapple_error *error);

static inline void *dp_set_indices(const dp_set *set, uint32_t mesh) {
    return set->indices + ((const uint8_t *)set->meshes[mesh].indices - set->indices);
}

/* `index` is relative to the mesh's base record, or is ~state. */
static inline void dp_store_index(void *indices, uint32_t index_size, uint32_t triangle, int64_t index) {
    if (index_size == 1)
        ((uint8_t *)indices)[triangle] = (uint8_t)index;
    else if (index_size == 2)
        ((uint16_t *)indices)[triangle] = (uint16_t)index;
    else
        ((uint32_t *)indices)[triangle] = (uint32_t)index;
}

/* The narrowest width for a mesh whose records span `record_span` numbers. Ordinary indices stay below
 * the sign bit, as some readers take them to be signed. */
static inline uint32_t dp_index_size(uint64_t record_span, bool byte_indices) {
    return byte_indices && record_span <= 0x80 ? 1 : record_span <= 0x8000 ? 2 : 4;
}

/* Checks every level, format, offset and index of arrays from outside. */
dapple_status dp_set_check(const dapple_set *arrays, dapple_error *error);

/* Counts both histograms of a filled, valid set. */
dapple_status dp_set_finish(dp_set *set, dapple_error *error);

#endif
