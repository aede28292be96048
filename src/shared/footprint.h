/* The level rule "by footprint": how many times a triangle is cut until its pieces are about a texel across.
 */
#ifndef DP_FOOTPRINT_H
#define DP_FOOTPRINT_H

#include "shared/language.h"

/* A full fade of vertex alpha counts as this many texels, which leaves about 1/64 of it unknown. */
#define DP_FADE_TEXELS 64

/* The square of a triangle's size, from its edges in texels. That is its area, unless it is so thin that a
 * quarter of its longest edge is the larger size. */
DP_INLINE float dp_footprint(float x0, float y0, float x1, float y1, float x2, float y2) {
    const float first = x0 * x0 + y0 * y0, second = x1 * x1 + y1 * y1, third = x2 * x2 + y2 * y2;
    const float longest = DP_MAX(third, DP_MAX(second, DP_MAX(first, 0.0f))) / 16;
    const float area = fabsf(x0 * y1 - y0 * x1) / 2;
    return DP_MAX(area, longest);
}

/* The same for vertex alpha that differs by `change` between two corners. */
DP_INLINE float dp_fade_footprint(float change) {
    const float texels = DP_FADE_TEXELS * change;
    return texels * texels;
}

/* The level that comes nearest to cutting a footprint down to 1, from the bits of that float. It is below 0
 * for a smaller one. */
#define DP_FOOTPRINT_LEVEL(bits) (((bits) >> 23 & 255) / 2 - 63)

#endif
