/* What a micro-triangle's state may be, worked out slowly from a test mesh's plain numbers. It shares no
 * code with the baker or the verifier. */
#ifndef ORACLE_H
#define ORACLE_H

#include "core/bake/test_mesh.h"

/* Barycentric corners. */
typedef struct micro_triangle {
    double at[3][2];
} micro_triangle;

/* Number 0 to 4^level - 1 of the level's grid, in an order that is not the curve's. */
micro_triangle oracle_part(uint32_t level, uint32_t number);

dapple_state oracle_state_in(const dapple_set *set, uint32_t mesh, uint32_t triangle,
                             const micro_triangle *where);

/* The level of a triangle's record, or -1 for a special index. */
int oracle_level_in(const dapple_set *set, uint32_t mesh, uint32_t triangle);

typedef enum guard_band {
    NO_GUARD,    /* ideal filtering */
    LEAST_GUARD, /* what a GPU may really do, and so a bake must cover */
    MOST_GUARD   /* more than any bake has a reason to cover */
} guard_band;

typedef enum oracle_result {
    STATE_HOLDS,
    STATE_UNDECIDED, /* too close to call */
    STATE_FAILS
} oracle_result;

/* Whether `state`, transparent or opaque, is right throughout a part, for all surfaces and mips. */
oracle_result oracle_check(const test_mesh *input, uint32_t triangle, const micro_triangle *where,
                           dapple_state state, guard_band guard);

/* The ideally filtered alpha at a point. */
double oracle_alpha(const test_mesh *input, uint32_t surface, uint32_t mip, uint32_t triangle, double u,
                    double v);

/* Fails the test if a known state does not hold under LEAST_GUARD. */
void assert_exact(const test_mesh *input, const dapple_set *set, uint32_t mesh);

/* Fails the test if a state is unknown although one holds under MOST_GUARD. It looks at the fixed or given
 * level, or else at that of each record. */
void assert_tight(const test_mesh *input, const dapple_set *set, uint32_t mesh);

#endif
