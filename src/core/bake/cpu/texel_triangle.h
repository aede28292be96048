/* A triangle in a layer's texel space, with the guard band that covers where a GPU may really sample. */
#ifndef DP_TEXEL_TRIANGLE_H
#define DP_TEXEL_TRIANGLE_H

#include "base/memory.h"
#include "core/bake/cpu/sampled_mip.h"

/* What a surface gives a triangle's corners. Compared as bytes. */
typedef struct dp_corners {
    float uvs[3][2];
    float alphas[3];
} dp_corners;

/* How UVs reach a layer. */
typedef struct dp_uv_mapping {
    float transform[2][3];
    float fraction; /* texels that the filter's fixed-point fraction may be off by */
    float uv_error; /* as a share of the UVs' magnitude */
    /* UVs are rounded to multiples of this, far below a texel, so that an exporter's noise does not set equal
     * triangles apart. */
    float grid;
} dp_uv_mapping;

/* Under the linear filter texel centres lie at whole coordinates, and under the nearest one texel
 * borders do. Either way alpha is smooth within a unit cell. Arrays go by axis. */
typedef struct dp_texel_triangle {
    double origin[2];
    double edges[2][2];     /* to corner 1, and to corner 2 */
    double low[2], high[2]; /* bounds, from the origin */
    double guard[2];
} dp_texel_triangle;

/* In texels. */
#define GRID_ERROR 0x1p-11f

static inline dp_uv_mapping dp_uv_mapping_of(const dapple_material *material) {
    dp_uv_mapping mapping = {.fraction = 0x1p-8f, .uv_error = DP_ROUNDING};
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
    const float stretch = fmaxf((fabsf(rows[0][0]) + fabsf(rows[0][1])) * width,
                                (fabsf(rows[1][0]) + fabsf(rows[1][1])) * height);
    mapping.grid = stretch < 0x1p40f ? ldexpf(2 * GRID_ERROR, -ilogbf(2 * stretch + 1)) : 0;
    mapping.fraction += GRID_ERROR;
    /* Enough for a rounding at the vertices and another after interpolation. */
    if (material->sampler.half_uvs)
        mapping.uv_error += 0x1p-10f;
    return mapping;
}

/* The last term is for the rounding of barycentrics, in the device and in the kernel's own floats. */
static inline double dp_guard(const dp_uv_mapping *mapping, double texels, double magnitude, double extent) {
    return mapping->fraction + mapping->uv_error * (magnitude + 0x1p-14) * texels + 0x1p-20 * (extent + 2);
}

DP_INLINE dp_texel_triangle dp_texel_triangle_of(const dp_corners *corners, const dp_uv_mapping *mapping,
                                                 const dp_sampled_mip *mip) {
    dp_texel_triangle placed;
    for (int a = 0; a < 2; a++) {
        const float *row = mapping->transform[a];
        const double texels = mip->axes[a].texels;
        double at[3], magnitude = 0;
        for (int c = 0; c < 3; c++) {
            const double from_u = (double)row[0] * corners->uvs[c][0];
            const double from_v = (double)row[1] * corners->uvs[c][1];
            at[c] = (from_u + from_v + row[2]) * texels;
            magnitude = DP_MAX(fabs(from_u) + fabs(from_v), magnitude);
        }
        const double first = at[1] - at[0], second = at[2] - at[0];
        placed.origin[a] = at[0] - (mip->nearest ? 0 : 0.5);
        placed.edges[a][0] = first;
        placed.edges[a][1] = second;
        placed.low[a] = DP_MIN(DP_MIN(first, second), 0);
        placed.high[a] = DP_MAX(DP_MAX(first, second), 0);
        placed.guard[a] =
            dp_guard(mapping, texels, magnitude + fabsf(row[2]), placed.high[a] - placed.low[a]);
    }
    return placed;
}

/* In texels. */
static inline double dp_texel_triangle_extent(const dp_texel_triangle *placed) {
    return DP_MAX(placed->high[0] - placed->low[0], placed->high[1] - placed->low[1]);
}

/* For values within DP_FAR. It needs no rounding instruction, and the guard covers its error. */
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
