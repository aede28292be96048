/* The guard band: all that a bake allows for, because a GPU neither samples exactly where it is asked to nor
 * filters exactly. docs/baking.md lists the allowances for users. Distances are in texels. */
#ifndef DP_GUARD_BAND_H
#define DP_GUARD_BAND_H

#include "shared/language.h"

/* 2^-21, as a share of a value: eight roundings of a float. */
#define DP_ROUNDING (1.0f / 2097152)

/* As a share of a triangle's length: the rounding of barycentrics, in the device and in the baker. */
#define DP_BARYCENTRIC_ERROR (2 * DP_ROUNDING)

/* 2^-10, as a share of a UV: one rounding to a half float at the vertices, and one after interpolation. */
#define DP_HALF_ROUNDING (1.0f / 1024)

/* 2^-14, the least normal half float. Below it, a UV's error no longer shrinks with the UV. */
#define DP_LEAST_UV (1.0f / 16384)

/* The filter's fraction has this many bits on desktop GPUs, and Direct3D requires them. */
#define DP_USUAL_FRACTION_BITS 8

/* How far dp_round_to_grid() may move a corner: an eighth of the usual fraction's error. */
#define DP_GRID_ERROR (1.0f / 2048)

/* In alpha. Lavapipe's 8-bit filter was measured up to 0.98/255 beyond what its fractions explain. */
#define DP_BLEND_MARGIN (1.26f / 255)

/* For the rounding of interpolated vertex alpha, as a share of the largest of the three. */
#define DP_ALPHA_SLACK (3 * DP_ROUNDING)

/* Past this many texels from the origin, floats are too coarse to say where a triangle lies. */
#define DP_FAR (1 << 22)

/* Texels past this could overflow a blend, so like NaN they are on neither side of the alpha test. */
#define DP_HUGE_TEXEL 1e15f

/* How UVs reach a texture's mips, and how far off they may be. core/bake/uv_mapping.h makes it. */
DP_STRUCT(dp_uv_mapping) {
    float transform[2][3];
    float fraction; /* texels that the filter's fixed-point fraction, and the grid, may be off by */
    float uv_error; /* as a share of the UVs' magnitude */
    float grid;     /* for dp_round_to_grid(): a power of two, or 0 */
};

/* UVs are rounded to multiples of `grid`, far below a texel, so that an exporter's noise does not set equal
 * triangles apart. Adding 1.5 * 2^23 grids pushes the bits below the grid out. Larger UVs have none. */
DP_INLINE float dp_round_to_grid(float uv, float grid) {
    const float bias = 12582912.0f * grid, used = fabsf(uv) < bias / 4 ? bias : 0;
    DP_PRECISE float rounded = (uv + used) - used;
    return rounded;
}

/* The guard band's half width along one axis of a mip that is `texels` long. `magnitude` is the largest, over
 * the triangle's corners, of the sum of the absolute terms of that row of the transform, and `extent` is the
 * triangle's length along the axis. It is a macro, as it serves both floats and doubles. */
#define DP_GUARD(fraction, uv_error, texels, magnitude, extent) \
    ((fraction) + (uv_error) * ((magnitude) + DP_LEAST_UV) * (texels) + DP_BARYCENTRIC_ERROR * ((extent) + 2))

/* A baker that takes corners to texels in floats, and not in doubles, adds this to `uv_error`. That takes six
 * roundings: the transform's products together, its two sums, the scale, the half texel and the guard. */
#define DP_FLOAT_CORNER_ERROR DP_ROUNDING

/* Whether a part of a triangle that is `extent` long is judged by its bounding box alone, because with a
 * guard band this wide the two have nearly the same shape. docs/baking.md promises the 64. */
DP_INLINE bool dp_guard_hides_shape(float guard_x, float guard_y, float extent) {
    return guard_x + guard_y > DP_MAX(extent, 64.0f);
}

/* Whether a part that is `extent` long is not worth subdividing, as the guard band, of `guards` along both
 * axes together, leaves far more unknown than the part's own size does. Half UVs would otherwise take work
 * for each micro-triangle in the band. docs/baking.md promises the quarter. */
DP_INLINE bool dp_is_lost_in_guard(float guards, float extent) {
    return extent < guards / 4;
}

/* Whether a triangle holds a whole period of a repeating texture, wherever it lies, and so can be no better
 * known than the texture is. Its inscribed circle has a diameter of 4 areas over the perimeter, and the
 * perimeter is under 4 extents. */
DP_INLINE bool dp_holds_period(float area, float extent, float period_x, float period_y) {
    return area > (period_x + period_y) * extent;
}

/* A material's alpha test, with its texture's tolerance. */
DP_STRUCT(dp_alpha_test) {
    float factor, transparent_below, opaque_from, tolerance;
};

/* The same test on raw texel values. A value between the first two is on neither side, and from `middle` on
 * it leans opaque. */
DP_STRUCT(dp_thresholds) {
    float transparent_below, opaque_from, middle;
};

/* The texel that `scale` brings to `threshold`. */
DP_INLINE float dp_texel_at(float threshold, float scale) {
    return scale > 0 ? threshold / scale : threshold > 0 ? INFINITY : -INFINITY;
}

/* The thresholds that hold for every vertex alpha from `low` to `high`. `one` is the raw value of alpha 1.
 * Texels of 0 and 1 survive decoding and filtering exactly, so they get no allowance. */
DP_INLINE dp_thresholds dp_thresholds_of(dp_alpha_test test, float one, float low, float high) {
    const float least = test.factor * low, most = test.factor * high;
    const float pass = test.opaque_from, fail = test.transparent_below;

    float opaque = dp_texel_at(pass, pass > 0 ? least : most);
    opaque = opaque * (opaque > 0 ? 1 + DP_ROUNDING : 1 - DP_ROUNDING) + test.tolerance;
    if (least >= pass && opaque > 1)
        opaque = 1;
    if (pass <= 0 && opaque > 0)
        opaque = 0;
    if (pass > 0 && opaque < FLT_MIN)
        opaque = FLT_MIN;

    float clear = dp_texel_at(fail, fail > 0 ? most : least);
    clear = clear * (clear > 0 ? 1 - DP_ROUNDING : 1 + DP_ROUNDING) - test.tolerance;
    if (fail > 0 && clear < FLT_MIN)
        clear = FLT_MIN;
    if (most < fail && clear <= 1)
        clear = 1 + FLT_EPSILON;

    dp_thresholds made;
    made.transparent_below = clear * one;
    made.opaque_from = opaque * one;
    made.middle = dp_texel_at(fail / 2 + pass / 2, least / 2 + most / 2) * one;
    return made;
}

/* The thresholds that hold all over a part of a triangle, or with `somewhere` those that may hold at some
 * point of it. Vertex alpha is `alpha` at one corner, and grows by `first` and `second` to the others.
 * `slack` is DP_ALPHA_SLACK times the whole triangle's largest. */
DP_INLINE dp_thresholds dp_thresholds_over(dp_alpha_test test, float one, float alpha, float first,
                                           float second, float slack, bool somewhere) {
    const float least = alpha + DP_MIN(DP_MIN(first, second), 0.0f) - slack, low = DP_MAX(least, 0.0f);
    const float high = alpha + DP_MAX(DP_MAX(first, second), 0.0f) + slack;
    return dp_thresholds_of(test, one, somewhere ? high : low, somewhere ? low : high);
}

#ifndef VULKAN

/* For triangles with no vertex alpha. Alpha equal to the cutoff passes. A device then does one
 * multiplication, and its texel is never below the correctly rounded one, so that very value can be on the
 * opaque side. Shaders do not divide exactly, so they get these thresholds from the host. */
static inline dp_thresholds dp_plain_thresholds(dp_alpha_test test, float one) {
    dp_thresholds made = dp_thresholds_of(test, one, 1, 1);
    const float at = dp_texel_at(test.opaque_from, test.factor) * one, texel = one > 1 ? rintf(at) : at;
    if (test.tolerance == 0 && at > 0 && texel / one * test.factor >= test.opaque_from)
        made.opaque_from = fmaxf(fminf(fminf(at, texel), made.opaque_from), made.transparent_below);
    made.middle = fminf(made.middle, made.opaque_from);
    return made;
}

#endif

DP_INLINE bool dp_is_on_side(float texel, dp_thresholds thresholds, bool opaque) {
    return fabsf(texel) < DP_HUGE_TEXEL &&
           (opaque ? texel >= thresholds.opaque_from : texel < thresholds.transparent_below);
}

#endif
