/* Making sets inside the library: allocate one, fill its arrays, then count its histograms. */
#ifndef DP_SET_H
#define DP_SET_H

#include "base/workers.h"

#include "base/mesh_arrays.h"

#include <dapple/check.h>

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

/* Sizes the arrays by `counts` and its meshes, whose own array pointers are not read. The new arrays are
 * not initialised. Free with dapple_set_destroy(&set->view). */
dapple_status dp_set_allocate(const dapple_set *counts, const dapple_host *host, dp_set **set,
                              dapple_error *error);

static inline void *dp_set_indices(const dp_set *set, uint32_t mesh) {
    return set->indices + ((const uint8_t *)set->meshes[mesh].indices - set->indices);
}

/* Counts both histograms of a filled, valid set, on `workers` unless that is NULL. */
dapple_status dp_set_finish_on(dp_workers *workers, dp_set *set, dapple_error *error);

static inline dapple_status dp_set_finish(dp_set *set, dapple_error *error) {
    return dp_set_finish_on(NULL, set, error);
}

#endif
