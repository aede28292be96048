/* The part of baking that is compiled once for each instruction set. All give the same bytes. */
#ifndef DP_KERNEL_H
#define DP_KERNEL_H

#include "core/bake/cpu/placements.h"
#include "core/bake/cpu/sampled_mip.h"
#include "core/tree/tree.h"

#include <dapple/bake.h>

typedef enum dp_classify_mode {
    DP_CLASSIFY_EXACT,
    DP_CLASSIFY_HIDE_OPAQUE, /* exact, with opaque states given as unknown-opaque */
    DP_CLASSIFY_MAJORITY,    /* leaves near the contour are unknown, and lean to the side that covers more */
    DP_CLASSIFY_TWO_STATE    /* the same, but they take that side */
} dp_classify_mode;

/* Asks for the states of a triangle, or with `part_tiers` of one subtree that many tiers down. */
typedef struct dp_kernel_input {
    const dp_sampled_mip *mip; /* one that allows for vertex alpha, if the corners have any */
    const dp_uv_mapping *mapping;
    const dp_placements *placed;
    uint32_t lane;   /* the triangle's, in those */
    float alphas[3]; /* finite, and not negative */
    dp_classify_mode mode;
    uint32_t level;
    uint32_t part_tiers, part;
    uint32_t probe_depth; /* if the corners are those of a probe, its level in the whole triangle */
    bool box_is_mixed;    /* test_boxes() has left it open. This saves time, and changes nothing. */
} dp_kernel_input;

typedef struct dp_kernel {
    /* A mip's own pyramid is filled strip by strip, on any threads, and then finished. */
    void (*fill_strip)(const dp_sampled_mip *mip, uint32_t strip);
    void (*finish_pyramid)(const dp_sampled_mip *mip);
    /* Gives, for each side, a bit for each triangle with no vertex alpha whose bounding box is on it. */
    void (*test_boxes)(const dp_sampled_mip *mip, const dp_uv_mapping *mapping, const dp_corner_batch *batch,
                       uint32_t sides[2]);
    /* Takes the first `count` triangles. All UVs of the batch are finite. */
    void (*place)(const dp_sampled_mip *mip, const dp_uv_mapping *mapping, const dp_corner_batch *batch,
                  uint32_t count, dp_placements *placed);
    /* `words` has room for dp_most_words(). */
    dp_tree (*classify)(const dp_kernel_input *input, uint32_t *words);
} dp_kernel;

extern const dp_kernel dp_kernel_scalar, dp_kernel_sse2, dp_kernel_avx2, dp_kernel_avx512, dp_kernel_neon;

/* NULL if the instruction set is not available. */
const dp_kernel *dp_kernel_for(dapple_isa isa);

#endif
