/* From a material's UVs to the texels that sampling there may read. */
#ifndef DP_UV_MAPPING_H
#define DP_UV_MAPPING_H

#include "shared/material.h"

static inline bool dp_has_half_uvs(const dp_uv_mapping *mapping) {
    return mapping->uv_error > DP_HALF_ROUNDING;
}

static inline double dp_guard(const dp_uv_mapping *mapping, double texels, double magnitude, double extent) {
    return DP_GUARD(mapping->fraction, mapping->uv_error, texels, magnitude, extent);
}

/* Whole texels or cells, before wrapping. Both ends are included. */
typedef struct dp_box {
    int32_t first[2], last[2];
} dp_box;

/* For values within DP_FAR. It needs no rounding instruction, and the guard band covers its error. */
static inline int32_t dp_floor(double value) {
    return (int32_t)(value + 2.0 * DP_FAR) - 2 * DP_FAR;
}

/* Sets one axis of a box to the texels that sampling from `low` to `high` reads. Returns false, and sets
 * it to all texels, if that is too far out. */
DP_INLINE bool dp_box_around(dp_box *box, int axis, double low, double high, bool nearest) {
    const bool in_range = low > -DP_FAR && high < DP_FAR;
    box->first[axis] = in_range ? dp_floor(low) : -DP_FAR - 1;
    box->last[axis] = in_range ? dp_floor(high) + !nearest : DP_FAR + 1;
    return in_range;
}

#endif
