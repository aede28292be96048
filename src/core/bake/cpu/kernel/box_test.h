/* Most triangles of a dense mesh lie far from any contour. This settles them by their bounding boxes, a
 * vector at a time. */
#ifndef DP_BOX_TEST_H
#define DP_BOX_TEST_H

#include "core/bake/cpu/kernel/pyramid_query.h"
#include "core/bake/cpu/kernel/sample.h"

/* In texels, tuned with the speed suite. */
#define SHORTEST_THIN_BOX 14
#define LONGEST_THIN_BOX 256

DP_INLINE wide wide_floor(wide value) {
    const wide whole = wide_whole(value);
    return wide_select(wide_less(value, whole), sub(whole, 1.0f), whole);
}

/* Sets one axis of the boxes, in the planes, and returns the lanes that lie there in one piece. */
DP_INLINE uint32_t place_lanes(const dp_sampled_mip *mip, const dp_uv_mapping *mapping,
                               const dp_corner_batch *corners, int axis, int lane, int32_t *firsts,
                               int32_t *lasts) {
    const dp_axis *along = &mip->axes[axis];
    const float *row = mapping->transform[axis], texels = (float)along->texels;
    wide low = wide_of(INFINITY), high = wide_of(-INFINITY), magnitude = wide_of(0);
    for (int c = 0; c < 3; c++) {
        const wide from_u = mul(wide_load(corners->uvs[c][0] + lane), row[0]),
                   from_v = mul(wide_load(corners->uvs[c][1] + lane), row[1]);
        low = wide_min(add(from_u, from_v), low);
        high = wide_max(add(from_u, from_v), high);
        magnitude = wide_max(add(wide_abs(from_u), wide_abs(from_v)), magnitude);
    }
    /* DP_GUARD() is linear in the magnitude and in the extent. It is taken a little wider than the
     * traversal's, so that what this test settles, the traversal would too. */
    const float error = mapping->uv_error + DP_FLOAT_CORNER_ERROR,
                least = DP_GUARD(mapping->fraction, error, texels, fabsf(row[2]), 2);
    const wide guard =
        mad(magnitude, error * texels, mad(sub(high, low), DP_BARYCENTRIC_ERROR * texels, least));
    const float offset = row[2] * texels - (mip->nearest ? 0 : 0.5f);
    low = sub(mad(low, texels, offset), guard);
    high = add(mad(high, texels, offset), guard);
    const wide_mask in_range = wide_and(wide_less(wide_of(-DP_FAR), low), wide_less(high, wide_of(DP_FAR)));
    const wide first = wide_floor(wide_select(in_range, low, wide_of(0))),
               last = wide_floor(wide_select(in_range, high, wide_of(0)));
    const wide start = along->periodic ? wide_modulo(first, along) : sub(first, (float)along->origin);
    const wide end = add(add(start, sub(last, first)), mip->nearest ? 0.0f : 1.0f);
    wide_int_store(firsts + lane, wide_truncate(start));
    wide_int_store(lasts + lane, wide_truncate(end));
    return wide_bits(wide_and(
        in_range, wide_and(wide_at_most(wide_of(0), start), wide_less(end, wide_of((float)along->size)))));
}

/* Whether a box that is no wider than a window, and is longer `along` the other axis, has a miss. */
DP_INLINE bool thin_box_has_miss(const dp_pyramid_level *level, uint32_t side, const dp_box *box,
                                 bool along) {
    const uint32_t spans[2] = {(uint32_t)(box->last[0] - box->first[0]),
                               (uint32_t)(box->last[1] - box->first[1])};
    const uint64_t mask = window_mask(DP_MIN(spans[0], DP_WINDOW - 1), DP_MIN(spans[1], DP_WINDOW - 1));
    const uint32_t x = (uint32_t)box->first[0], y = (uint32_t)box->first[1],
                   last = spans[along] - (DP_WINDOW - 1);
    uint64_t misses = read_window(level, side, x + last * !along, y + last * along);
    for (uint32_t at = 0; at < last && !(misses & mask); at += DP_WINDOW)
        misses |= read_window(level, side, x + at * !along, y + at * along);
    return misses & mask;
}

static void test_boxes(const dp_sampled_mip *mip, const dp_uv_mapping *mapping,
                       const dp_corner_batch *corners, uint32_t sides[2]) {
    int32_t firsts[2][DP_BATCH], lasts[2][DP_BATCH];
    uint32_t placed = 0, clear = 0, opaque = 0;
    for (int lane = 0; lane < DP_BATCH; lane += WIDTH) {
        uint32_t lanes = place_lanes(mip, mapping, corners, 0, lane, firsts[0], lasts[0]) &
                         place_lanes(mip, mapping, corners, 1, lane, firsts[1], lasts[1]);
        for (int c = 0; corners->has_alphas && c < 3; c++)
            lanes &= wide_bits(
                wide_at_most(wide_abs(sub(wide_load(corners->alphas[c] + lane), 1.0f)), wide_of(0)));
        placed |= lanes << lane;
    }
    for (uint32_t left = placed; left; left &= left - 1) {
        const uint32_t i = dp_lowest_bit(left);
        const dp_box box = {{firsts[0][i], firsts[1][i]}, {lasts[0][i], lasts[1][i]}};
        clear |= (uint32_t)!placed_misses(mip, DAPPLE_TRANSPARENT, &box) << i;
        opaque |= (uint32_t)!placed_misses(mip, DAPPLE_OPAQUE, &box) << i;
    }
    /* The entries of a thin box's window are far wider than it is, so it gets a second look. */
    for (uint32_t left = placed & ~(clear | opaque); left; left &= left - 1) {
        const uint32_t i = dp_lowest_bit(left);
        const dp_box box = {{firsts[0][i], firsts[1][i]}, {lasts[0][i], lasts[1][i]}};
        const int32_t across = box.last[0] - box.first[0], down = box.last[1] - box.first[1];
        if (DP_MIN(across, down) >= DP_WINDOW || DP_MAX(across, down) < SHORTEST_THIN_BOX ||
            DP_MAX(across, down) > LONGEST_THIN_BOX)
            continue;
        const uint32_t side = read_window(mip->levels, 0, (uint32_t)box.first[0], (uint32_t)box.first[1]) & 1;
        const uint32_t holds = (uint32_t)!thin_box_has_miss(mip->levels, side, &box, down > across) << i;
        clear |= side ? 0 : holds;
        opaque |= side ? holds : 0;
    }
    sides[DAPPLE_TRANSPARENT] = clear;
    sides[DAPPLE_OPAQUE] = opaque;
}

#endif
