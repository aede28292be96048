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

/* From this many texels, a leaf's samples lie texels apart, and could fall in step with a pattern. */
#define SHORTEST_SCATTERED 12.0f

/* Samples 16 points of each open leaf a round, and goes on with those whose count is close. Longer leaves,
 * with more texels to miss, get more rounds. The numbers of rounds keep the wrong area within what the tests
 * of two states allow. A leaf stays a candidate only if its first samples agree with its corners. */
static void take_sampled_majorities(const triangle *tri, const node *n, uint32_t open, child_sets *f) {
    static const float points[][2] = {{0.3333f, 0.3333f}, {0.16f, 0.17f}, {0.67f, 0.16f}, {0.17f, 0.67f},
                                      {0.42f, 0.09f},     {0.08f, 0.45f}, {0.48f, 0.44f}, {0.27f, 0.52f},
                                      {0.05f, 0.06f},     {0.85f, 0.07f}, {0.06f, 0.87f}, {0.53f, 0.27f}};
    const float extent = tri->extent * fabsf(n->step);
    const bool scattered = extent >= SHORTEST_SCATTERED;
    /* At high levels the errors of single leaves matter little, and there are very many. */
    const uint32_t rounds = fabsf(n->step) < 0x1p-8f ? 1 : scattered ? DP_COUNT(points) : 4;
    const int32_t decisive = extent < 3 ? 1 : scattered ? 5 : 3;
    int32_t leads[CHILDREN] = {0};
    for (uint32_t round = 0; round < rounds && open; round++) {
        const sample_pattern pattern = pattern_at(points[round][0], points[round][1], scattered, CHILDREN);
        subtriangle leaves[CHILDREN];
        uint32_t opaque[CHILDREN], count = 0;
        for (uint32_t left = open; left; left &= left - 1)
            leaves[count++] = child_of(n, dp_lowest_bit(left) / 2);
        count_opaque_samples(tri, leaves, count, &pattern, CHILDREN, opaque);
        for (uint32_t left = open, k = 0; left; left &= left - 1, k++) {
            const uint32_t shift = dp_lowest_bit(left);
            const int32_t lead = leads[shift / 2] += (int32_t)opaque[k] - CHILDREN / 2;
            f->candidates &=
                ~((uint32_t)(round == 0 && opaque[k] != (f->lean >> shift & 1) * CHILDREN) << shift);
            f->lean = (f->lean & ~(1u << shift)) | (uint32_t)(lead >= 0) << shift;
            open &= ~((uint32_t)(lead >= decisive || lead <= -decisive) << shift);
        }
    }
}

static void take_majorities(const triangle *tri, const node *n, child_sets *f) {
    const float extent = tri->extent * fabsf(n->step);
    uint32_t open = n->layout->children & ~f->known;
    if (extent <= LONGEST_BY_CORNERS)
        open &= ~f->candidates;
    if (extent > LONGEST_LINEAR || tri->mip->nearest) {
        take_sampled_majorities(tri, n, open, f);
        return;
    }
    for (; open; open &= open - 1) {
        const uint32_t shift = dp_lowest_bit(open);
        f->lean = (f->lean & ~(1u << shift)) | linear_majority(f, shift / 2, tri->thresholds.middle) << shift;
    }
}

#endif
