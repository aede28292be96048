/* Resolving a candidate hit: the lookup, the opacity rules and the alpha test.
 *
 * The back end defines the type `Tracer`, the macro FRAME, which may use a variable `tracer`, and:
 *     uint micromap_state(Tracer, Hit)
 *     float texture_alpha(Tracer, uint slot, vec2 uv, float mip) */
#ifndef DP_RENDER_CANDIDATE_H
#define DP_RENDER_CANDIDATE_H

#include "data.h"

FUNCTION uint hash_bits(uint bits) {
    bits = (bits ^ bits >> 16) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca77u;
    return bits ^ bits >> 16;
}

/* Well inside (0, 1), so that a blend passes at an alpha that rounding left just short of 1. */
FUNCTION float fraction_of(uint bits) {
    return (to_float(bits >> 16) + 0.5f) / 65536.0f;
}

FUNCTION uint place_of(Tracer tracer, Hit hit) {
    return FRAME.parts.at[hit.part].first_triangle + hit.triangle;
}

/* A number that does not depend on how the accel sorted and divided its primitives. */
FUNCTION uint triangle_of(Tracer tracer, Hit hit) {
    return FRAME.triangle_numbers.at[place_of(tracer, hit)];
}

FUNCTION uint corner_of(Tracer tracer, Hit hit, uint corner) {
    return FRAME.indices.at[3u * place_of(tracer, hit) + corner];
}

/* Exact where all three corners are equal. */
#define INTERPOLATE(a, b, c, hit) ((a) + ((b) - (a)) * (hit).u + ((c) - (a)) * (hit).v)

FUNCTION float alpha_at(Tracer tracer, AlphaTest test, Hit hit, float mip) {
    uint a = corner_of(tracer, hit, 0u), b = corner_of(tracer, hit, 1u), c = corner_of(tracer, hit, 2u);
    float alpha = test.factor;
    if (test.texture_slot != NOTHING) {
        vec2 uv = INTERPOLATE(FRAME.alpha_uvs.at[a], FRAME.alpha_uvs.at[b], FRAME.alpha_uvs.at[c], hit);
        if ((test.extras & EXTRA_HALF_UVS) != 0u)
            uv = vec2(to_half(uv[0]), to_half(uv[1]));
        alpha *= texture_alpha(tracer, test.texture_slot, uv, mip);
    }
    if ((test.extras & EXTRA_VERTEX_ALPHA) != 0u)
        alpha *=
            INTERPOLATE(FRAME.vertex_alphas.at[a], FRAME.vertex_alphas.at[b], FRAME.vertex_alphas.at[c], hit);
    /* Rounding can take it just below 0, which would fail a cutoff of 0. */
    return alpha < 0.0f ? 0.0f : alpha;
}

FUNCTION bool passes_alpha_test(Tracer tracer, AlphaTest test, RayState ray_state, Hit hit) {
    float mip = 0.0f, threshold = test.cutoff;
    if ((test.extras & EXTRA_MIPS) != 0u)
        mip = clamp(logarithm((ray_state.width + ray_state.spread * hit.t) * test.texels_per_unit), 0.0f,
                    test.mip_span);
    if ((test.extras & EXTRA_BLEND) != 0u) {
        uint bits = hash_bits(hash_bits(ray_state.seed + hit.instance) + triangle_of(tracer, hit));
        threshold += test.blend * fraction_of(bits);
    }
    return alpha_at(tracer, test, hit, mip) >= threshold;
}

/* The micromap's state, or else the geometry's flag. */
FUNCTION uint class_of(Tracer tracer, Hit hit) {
    uint opaque = FRAME.parts.at[hit.part].opaque;
    if (FRAME.parts.at[hit.part].mesh == NOTHING)
        return CLASS_NOT_OPAQUE + opaque;
    return opaque != 0u ? 1u : micromap_state(tracer, hit);
}

STRUCT(HitResult) {
    bool passes;
    uint alpha_tests;
};

FUNCTION HitResult resolve_candidate(Tracer tracer, RayState ray_state, Hit hit) {
    uint action = ray_state.actions >> 2u * class_of(tracer, hit) & 3u;
    HitResult result = {action == ACTION_ACCEPT, 0u};
    if (action == ACTION_ASK) {
        AlphaTest test = FRAME.parts.at[hit.part].alpha;
        result.passes = passes_alpha_test(tracer, test, ray_state, hit);
        result.alpha_tests = to_uint(test.texture_slot != NOTHING && (test.extras & EXTRA_UNCOUNTED) == 0u);
    }
    return result;
}

FUNCTION bool comes_before(Tracer tracer, Hit a, Hit b) {
    if (a.t != b.t)
        return a.t < b.t;
    if (a.instance != b.instance)
        return a.instance < b.instance;
    return triangle_of(tracer, a) < triangle_of(tracer, b);
}

/* One step of FIND_TIES. Traversal must then ignore the candidate, or it would hide the others. */
FUNCTION Found break_tie(Tracer tracer, RayState ray_state, Found found, Hit hit) {
    if (comes_before(tracer, hit, found.hit)) {
        found.candidates++;
        HitResult result = resolve_candidate(tracer, ray_state, hit);
        found.alpha_tests += result.alpha_tests;
        if (result.passes)
            found.hit = hit;
    }
    return found;
}

#endif
