/* For two states: which side covers more of a leaf that the contour may cross? */
#ifndef DP_MAJORITY_H
#define DP_MAJORITY_H

#include "core/bake/cpu/kernel/corner_test.h"

/* Up to this many texels, alpha is close to linear over a leaf. */
#define LONGEST_LINEAR 0.3f

/* Up to this many, nothing that its corners miss can cover most of it. */
#define LONGEST_BY_CORNERS 0.5f

/* The side of the lone corner wins if the part that the contour cuts off there is more than half. */
static uint32_t linear_majority(const child_sets *f, uint32_t child, float middle) {
    float past[3];
    uint32_t opaque = 0;
    for (int c = 0; c < 3; c++) {
        past[c] = f->values[child_corners[child][c]] - middle;
        opaque += past[c] >= 0;
    }
    const uint32_t most = opaque >= 2;
    for (int c = 0; c < 3; c++)
        if ((past[c] >= 0) != most)
            return most ^
                   (2 * past[c] * past[c] > (past[c] - past[(c + 1) % 3]) * (past[c] - past[(c + 2) % 3]));
    return most;
}

/* Samples 16 points a round, and goes on while the count is close. Longer leaves, with more texels to miss,
 * get more rounds. The numbers of rounds keep the wrong area within what the tests of two states allow. */
static uint32_t sampled_majority(const triangle *tri, subtriangle child, float extent) {
    static const float points[][2] = {{0.3333f, 0.3333f}, {0.16f, 0.17f}, {0.67f, 0.16f}, {0.17f, 0.67f},
                                      {0.42f, 0.09f},     {0.08f, 0.45f}, {0.48f, 0.44f}, {0.27f, 0.52f},
                                      {0.05f, 0.06f},     {0.85f, 0.07f}, {0.06f, 0.87f}, {0.53f, 0.27f}};
    /* At high levels the errors of single leaves matter little, and there are very many. */
    const uint32_t most = fabsf(child.scale) < 0x1p-8f ? 1 : extent < 12 ? 4 : DP_COUNT(points);
    const int32_t decisive = extent < 3 ? 1 : extent < 12 ? 3 : 5;
    int32_t lead = 0;
    for (uint32_t round = 0; round < most && lead < decisive && lead > -decisive; round++)
        lead += (int32_t)count_opaque_samples(tri, child, points[round][0], points[round][1]) - CHILDREN / 2;
    return lead >= 0;
}

static void take_majorities(const triangle *tri, const node *n, child_sets *f) {
    const float extent = tri->extent * fabsf(n->step);
    const bool linear = extent <= LONGEST_LINEAR && !tri->mip->nearest;
    uint32_t open = n->layout->children & ~f->known;
    if (extent <= LONGEST_BY_CORNERS)
        open &= ~f->candidates;
    for (; open; open &= open - 1) {
        const uint32_t shift = dp_lowest_bit(open);
        const uint32_t side = linear ? linear_majority(f, shift / 2, tri->thresholds.middle)
                                     : sampled_majority(tri, child_of(n, shift / 2), extent);
        f->lean = (f->lean & ~(1u << shift)) | side << shift;
    }
}

#endif
