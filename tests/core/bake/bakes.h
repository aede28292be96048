/* Baking test meshes, and what holds for every set. */
#ifndef BAKES_H
#define BAKES_H

#include "core/bake/oracle.h"

/* On one thread, and checked by assert_well_formed(). `options` may be NULL. */
dapple_set *bake_meshes(const dapple_mesh *meshes, uint32_t count, const dapple_bake_options *options);

static inline dapple_set *bake_test_mesh(const test_mesh *input) {
    return bake_meshes(&input->mesh, 1, NULL);
}

/* It is not all in one state, nor like an earlier one. */
void assert_record_is_needed(const dapple_set *set, uint32_t number);

/* States end to end, spare bits 0, every record in use, none uniform, no two alike, histograms right. */
void assert_well_formed(const dapple_set *set);

void assert_verified(const test_mesh *input, const dapple_set *set);

static inline void assert_right(const test_mesh *input, const dapple_set *set) {
    assert_exact(input, set, 0);
    assert_verified(input, set);
}

/* Of states, records and indices. */
uint64_t hash_set(const dapple_set *set);

/* How many micro-triangles of `level` in a triangle have each state. */
typedef struct state_counts {
    uint32_t transparent, opaque, unknown;
} state_counts;
state_counts count_states(const dapple_set *set, uint32_t mesh, uint32_t triangle, uint32_t level);

/* The unknown share of a mesh's weight. */
double unknown_share(const dapple_set *set, uint32_t mesh, const float *weights);

/* Whether two triangles have the same known states throughout, to the detail of `level`. */
bool same_known_states(const dapple_set *a, uint32_t a_triangle, const dapple_set *b, uint32_t b_triangle,
                       uint32_t level);

#endif
