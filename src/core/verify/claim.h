/* What a set says about one triangle under one surface, and the checking of it. */
#ifndef DP_VERIFY_CLAIM_H
#define DP_VERIFY_CLAIM_H

#include "core/verify/ranges.h"

#include <dapple/verify.h>

/* Has no padding: triangles whose claims are equal byte for byte are checked once. */
typedef struct dp_claim {
    int64_t record; /* as dapple_triangle_record() gives it */
    float uvs[3][2];
    float vertex_alpha[3];
    uint16_t approximate; /* 2-state data */
    uint16_t has_vertex_alpha;
} dp_claim;

typedef struct dp_claim_result {
    float wrong_share; /* of the triangle, on its worst mip */
    bool found;
    dapple_fault fault; /* its mesh, triangle and surface are left 0 */
} dp_claim_result;

bool dp_is_two_state(const dapple_set *set, const dapple_mesh *mesh, int64_t record);

dp_claim dp_claim_read(const dapple_set *set, const dapple_mesh *mesh, const dapple_surface *surface,
                       uint32_t triangle, int64_t record);

/* `mips` is indexed by mip, and is built for those that the material's sampler reads. */
dp_claim_result dp_check_claim(const dp_claim *claim, const dapple_set *set, const dapple_material *material,
                               const dp_range_pyramid *mips);

#endif
