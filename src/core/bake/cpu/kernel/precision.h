/* The kinds of triangle for which the exact test would take far longer than it is worth, and what is done
 * with them. Each shortcut only leaves more unknown. docs/baking.md lists them for users, with these numbers.
 */
#ifndef DP_PRECISION_H
#define DP_PRECISION_H

#include "core/bake/cpu/kernel/triangle.h"

#define LONGEST_SEARCHED 16000 /* texels; it bounds the depth of the search, and so its stack */

/* A leaf that crosses the texture many times is judged by its box, or its test would never end. So is a long
 * leaf of a long strip along one axis, such as a fence, as its box is nearly as thin as itself. */
static bool is_judged_by_box(const triangle *tri, float whole, uint32_t level) {
    const float *guard = tri->shape.guard, extent = tri->extent / (float)(1u << level);
    const float longest = (float)dp_clamp(8 * DP_MAX(tri->mip->axes[0].texels, tri->mip->axes[1].texels), 256,
                                          LONGEST_SEARCHED);
    const bool is_strip =
        whole * tri->extent > longest && tri->extent > 64 * 2 * DP_MIN(tri->half[0], tri->half[1]);
    return dp_guard_hides_shape(guard[0], guard[1], extent) ||
           extent + guard[0] + guard[1] > (is_strip ? 64 : longest);
}

/* A probe takes the shortcuts that its whole triangle would, or it would promise more than that can give. */
DP_INLINE void choose_precision(triangle *tri, const dp_kernel_input *input) {
    const dp_axis *axes = tri->mip->axes;
    const float guards = tri->shape.guard[0] + tri->shape.guard[1], whole = (float)(1u << input->probe_depth);
    tri->by_box = tri->extent + guards > 64 && is_judged_by_box(tri, whole, input->level);
    /* Half UVs widen the guard band to a good part of a texel, or to many. The contour's place within a cell,
     * or within an entry that is a quarter of the band, then matters little. The limits keep such a bake
     * within three times a plain one in the modes suite. */
    tri->by_corners = guards > 0.25f && dp_has_half_uvs(input->mapping);
    tri->by_planes = guards > 1.25f && dp_has_half_uvs(input->mapping);
    tri->finest_level = tri->by_planes ? dp_bit_length((uint32_t)DP_MIN(guards, 4096) / 8) : 0;
    /* Peaks have 8 bits. Under a texture that stays within one step of a threshold, the exact test would
     * visit every texel of every repeat. */
    tri->by_planes |=
        tri->has_alpha && whole * whole * fabsf(tri->shape.area) / 2 >
                              DP_MAX(4 * (float)axes[0].texels * (float)axes[1].texels, 1 << 20);
}

/* Whether each leaf holds a whole period, and so is no better known than the texture is. */
static bool leaves_hold_periods(const triangle *tri, uint32_t level) {
    const dp_axis *axes = tri->mip->axes;
    if (tri->extent <= (float)DP_MIN(axes[0].period, axes[1].period) || !axes[0].period || !axes[1].period ||
        tri->has_alpha)
        return false;
    /* Two states approximate, and a leaf with the area of 16 periods leans as the whole texture does. */
    const float across = (float)axes[0].period * (float)(1u << level),
                down = (float)axes[1].period * (float)(1u << level);
    if (tri->mode >= DP_CLASSIFY_MAJORITY)
        return fabsf(tri->shape.area) > 32 * across * down;
    return dp_holds_period(fabsf(tri->shape.area) / 2, tri->extent, across, down);
}

#endif
