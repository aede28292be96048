/* From a material's UVs to the texels that sampling there may read. */
#ifndef DP_UV_MAPPING_H
#define DP_UV_MAPPING_H

#include "shared/guard_band.h"

#include <dapple/mesh.h>

#include <string.h>

static inline dp_uv_mapping dp_uv_mapping_of(const dapple_material *material) {
    dp_uv_mapping mapping = {.fraction = 1.0f / (1 << DP_USUAL_FRACTION_BITS), .uv_error = DP_ROUNDING};
    if (!material->texture)
        return mapping;
    memcpy(mapping.transform, material->uv_transform, sizeof mapping.transform);
    if (material->sampler.fraction_bits)
        mapping.fraction = 1 / (float)(1u << material->sampler.fraction_bits);
    const float(*rows)[3] = material->uv_transform;
    float width = 1, height = 1;
    for (uint32_t mip = 0; mip < material->texture->mip_count; mip++) {
        width = fmaxf((float)material->texture->mips[mip].width, width);
        height = fmaxf((float)material->texture->mips[mip].height, height);
    }
    /* The most texels that a unit of UV comes to. */
    const float stretch = fmaxf((fabsf(rows[0][0]) + fabsf(rows[0][1])) * width,
                                (fabsf(rows[1][0]) + fabsf(rows[1][1])) * height);
    mapping.grid = stretch < 0x1p40f ? ldexpf(2 * DP_GRID_ERROR, -ilogbf(2 * stretch + 1)) : 0;
    mapping.fraction += DP_GRID_ERROR;
    if (material->sampler.half_uvs)
        mapping.uv_error += DP_HALF_ROUNDING;
    return mapping;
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
