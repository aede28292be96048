/* Turns an alpha test into thresholds on raw texel values. */
#ifndef DP_THRESHOLDS_H
#define DP_THRESHOLDS_H

#include <dapple/mesh.h>

#include <float.h>
#include <math.h>

typedef struct dp_alpha_test {
    float factor, transparent_below, opaque_from, tolerance;
} dp_alpha_test;

/* A value between the two thresholds is on neither side. From `middle` on it leans opaque. */
typedef struct dp_thresholds {
    float transparent_below, opaque_from, middle;
} dp_thresholds;

/* A few float roundings, in the texel's conversion and in the products. */
#define DP_ROUNDING 0x1p-21f

/* For the rounding of interpolated vertex alpha, as a share of the largest. */
#define DP_ALPHA_SLACK (3 * DP_ROUNDING)

/* The texel that `scale` brings to `threshold`. */
static inline float dp_texel_at(float threshold, float scale) {
    return scale > 0 ? threshold / scale : threshold > 0 ? INFINITY : -INFINITY;
}

/* The sides that hold for every vertex alpha from `low` to `high`. `one` is the raw value of alpha 1.
 * Texels of 0 and 1 survive decoding and filtering exactly, so they get no allowance. */
static inline dp_thresholds dp_thresholds_of(const dp_alpha_test *test, float one, float low, float high) {
    const float least = test->factor * low, most = test->factor * high;
    const float pass = test->opaque_from, fail = test->transparent_below;

    float opaque = dp_texel_at(pass, pass > 0 ? least : most);
    opaque = opaque * (opaque > 0 ? 1 + DP_ROUNDING : 1 - DP_ROUNDING) + test->tolerance;
    if (least >= pass && opaque > 1)
        opaque = 1;
    if (pass <= 0 && opaque > 0)
        opaque = 0;
    if (pass > 0 && opaque < FLT_MIN)
        opaque = FLT_MIN;

    float clear = dp_texel_at(fail, fail > 0 ? most : least);
    clear = clear * (clear > 0 ? 1 - DP_ROUNDING : 1 + DP_ROUNDING) - test->tolerance;
    if (fail > 0 && clear < FLT_MIN)
        clear = FLT_MIN;
    if (most < fail && clear <= 1)
        clear = 1 + FLT_EPSILON;

    return (dp_thresholds){clear * one, opaque * one,
                           dp_texel_at(fail / 2 + pass / 2, least / 2 + most / 2) * one};
}

/* Alpha equal to the cutoff passes. With no vertex alpha, a device does one multiplication, and its texel is
 * never below the correctly rounded one, so that very value can be on the opaque side. */
static inline dp_thresholds dp_plain_thresholds(const dp_alpha_test *test, float one) {
    dp_thresholds sides = dp_thresholds_of(test, one, 1, 1);
    const float at = dp_texel_at(test->opaque_from, test->factor) * one, texel = one > 1 ? rintf(at) : at;
    if (test->tolerance == 0 && at > 0 && texel / one * test->factor >= test->opaque_from)
        sides.opaque_from = fmaxf(fminf(fminf(at, texel), sides.opaque_from), sides.transparent_below);
    return sides;
}

/* Texels past this could overflow a blend, so like NaN they are on neither side. */
#define DP_HUGE_TEXEL 1e15f

static inline bool dp_is_on_side(float texel, const dp_thresholds *sides, uint32_t side) {
    return fabsf(texel) < DP_HUGE_TEXEL &&
           (side == DAPPLE_OPAQUE ? texel >= sides->opaque_from : texel < sides->transparent_below);
}

#endif
