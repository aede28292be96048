/* The search for wrong points in one triangle, on one mip. */
#ifndef DP_VERIFY_SEARCH_H
#define DP_VERIFY_SEARCH_H

#include "core/verify/polygon.h"
#include "core/verify/ranges.h"

#include <dapple/verify.h>

/* Fill in the first group, zero the rest, and pass every part of the triangle that has a known state. */
typedef struct dp_search {
    const dapple_material *material;
    const dp_range_pyramid *texels;
    double uvs[3][2]; /* transformed */
    double vertex_alpha[3];
    bool approximate; /* 2-state data: measure the error, and look for no fault */
    bool tie_fails;   /* alpha equal to the cutoff is on neither side */

    double wrong_share; /* of the triangle */
    double least_share; /* around a fault that may be too small for the samples behind wrong_share */
    bool found;
    dapple_fault fault; /* u, v, alpha and state, once found */

    /* The rest is private. */
    dapple_state claimed;
    uint32_t steps;
    uint64_t seed;
} dp_search;

/* The whole triangle's corner 0, 1 or 2. */
dp_polygon_point dp_search_corner(const dp_search *search, int corner);

/* `part` is a micro-triangle of `level`, and `claimed` is DAPPLE_TRANSPARENT or DAPPLE_OPAQUE. */
void dp_search_part(dp_search *search, const dp_polygon_point part[3], uint32_t level, dapple_state claimed);

#endif
