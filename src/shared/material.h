/* What a material comes to, in the terms of guard_band.h. This is for the host side of every baker, so unlike
 * its neighbours it is C alone. */
#ifndef DP_SHARED_MATERIAL_H
#define DP_SHARED_MATERIAL_H

#include "base/blocks.h"
#include "base/mesh_arrays.h"
#include "shared/guard_band.h"

/* A material that allows no opaque state needs the unknown ones in its place, and so four states. */
static inline dapple_format dp_mesh_format(const dapple_mesh *mesh) {
    for (uint32_t s = 0; s <= mesh->variant_count; s++)
        if (!dp_mesh_surface(mesh, s)->material->allow_opaque)
            return DAPPLE_FORMAT_4_STATE;
    return mesh->surface.material->format;
}

/* Two states are approximate anyway, so they read only the first mip of the mesh's own surface. */
static inline uint32_t dp_mips_read(const dapple_mesh *mesh, uint32_t surface) {
    const dapple_material *material = dp_mesh_surface(mesh, surface)->material;
    if (dp_mesh_format(mesh) == DAPPLE_FORMAT_2_STATE)
        return surface == 0;
    return material->texture ? material->sampler.last_mip - material->sampler.first_mip + 1 : 1;
}

/* With no texture a baker reads one white texel, in the simplest way. */
static inline dapple_sampler dp_sampler_of(const dapple_material *material) {
    const dapple_sampler plain = {
        .filter = DAPPLE_FILTER_NEAREST, .wrap_u = DAPPLE_WRAP_CLAMP, .wrap_v = DAPPLE_WRAP_CLAMP};
    return material->texture ? material->sampler : plain;
}

/* Two states come from one cut, between the thresholds. */
static inline dp_alpha_test dp_alpha_test_of(const dapple_material *material, dapple_format format) {
    const float middle = material->transparent_below / 2 + material->opaque_from / 2;
    if (format == DAPPLE_FORMAT_2_STATE)
        return (dp_alpha_test){material->factor, middle, middle, 0};
    return (dp_alpha_test){material->factor, material->transparent_below, material->opaque_from,
                           material->texture ? dp_texture_tolerance(material->texture) : 0};
}

/* For four states on a surface that has vertex alpha at all. A shader's interpolation of three equal alphas
 * can come out a little above or below them, even if they are 1, so a tie with a cutoff is on neither side. A
 * blended material needs no such room, as an alpha just under 1 looks the same as 1. */
static inline dp_alpha_test dp_test_for_vertex_alpha(dp_alpha_test test) {
    const float slack = test.transparent_below == FLT_MIN && test.opaque_from == 1 ? 0 : DP_ALPHA_SLACK;
    test.transparent_below -= fabsf(test.transparent_below) * slack;
    test.opaque_from += fabsf(test.opaque_from) * slack;
    return test;
}

/* For float texels that may lie outside 0 to 1. dp_thresholds_of() lets all from 1 up and from 0 down escape
 * the tolerance, which is right only if nothing lies beyond. This moves the tolerance into the cutoffs, where
 * it holds for every texel. `most_alpha` is 1, or the largest vertex alpha if that is more. */
static inline dp_alpha_test dp_test_for_any_texels(dp_alpha_test test, float most_alpha) {
    const float tolerance = test.tolerance * test.factor * most_alpha * (1 + DP_ROUNDING);
    return (dp_alpha_test){test.factor, test.transparent_below - tolerance, test.opaque_from + tolerance, 0};
}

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

#endif
