/* Subdivides a triangle two levels at a time, only where the contour is, and writes its tree. */
#ifndef DP_TRAVERSE_H
#define DP_TRAVERSE_H

#include "core/bake/cpu/kernel/majority.h"
#include "core/bake/cpu/kernel/window_test.h"

/* Above the leaves, a child longer than this many texels is cheaper to split than to test exactly. Tuned
 * with the speed suite. */
#define LONGEST_TESTED 5.0f

/* A node's word, and its children that are unknown all the way down. */
typedef struct node_states {
    uint32_t word, flat;
} node_states;

static bool is_tested_exactly(const triangle *tri, float extent, bool leaves) {
    if (dp_guard_hides_shape(tri->shape.guard[0], tri->shape.guard[1], extent))
        return false;
    if (!leaves)
        return extent <= LONGEST_TESTED;
    /* A leaf that crosses the texture many times is judged by its box, or its test would never end. */
    const dp_axis *axes = tri->mip->axes;
    return tri->mode <= DP_CLASSIFY_HIDE_OPAQUE &&
           extent + tri->shape.guard[0] + tri->shape.guard[1] <=
               (float)dp_clamp(8 * DP_MAX(axes[0].texels, axes[1].texels), 256, CELL_BIAS - 64);
}

/* Siblings are classified together: their work overlaps in the processor, and their pairs fill the lanes. */
static void classify_nodes(triangle *tri, const node *nodes, uint32_t count, bool leaves,
                           node_states *states) {
    child_sets found[CHILDREN];
    test_corners(tri, nodes, count, found);
    uint32_t candidates = 0;
    for (uint32_t i = 0; i < count; i++)
        candidates |= found[i].candidates;
    if (candidates)
        test_candidates(tri, nodes, count, found,
                        is_tested_exactly(tri, tri->extent * fabsf(nodes->step), leaves));
    for (uint32_t i = 0; i < count; i++) {
        child_sets *f = &found[i];
        for (uint32_t left = leaves ? 0 : f->between; left; left &= left - 1)
            f->flat |= (uint32_t)is_flat(tri, child_of(&nodes[i], dp_lowest_bit(left) / 2))
                       << dp_lowest_bit(left);
        if (tri->mode == DP_CLASSIFY_HIDE_OPAQUE) {
            f->flat |= f->known & f->lean;
            f->known &= ~f->lean;
        } else if (tri->mode >= DP_CLASSIFY_MAJORITY && leaves) {
            take_majorities(tri, &nodes[i], f);
            f->known |= tri->mode == DP_CLASSIFY_TWO_STATE ? DP_LOW_BITS : f->candidates;
        } else if (tri->mode == DP_CLASSIFY_TWO_STATE) {
            f->known |= f->flat;
        }
        states[i] = (node_states){f->lean | (~f->known & DP_LOW_BITS) << 1, f->flat};
    }
}

DP_INLINE uint32_t write_leaves(uint32_t **out, uint32_t word, uint32_t children) {
    const dp_node leaves = dp_node_open(out, word);
    return dp_node_close(&leaves, out, 3 * children);
}

/* Writes the words of a node above the last tier. Returns DP_MIXED, or its one state. */
static uint32_t descend(triangle *tri, const node *n, node_states found, uint32_t tiers) {
    const uint32_t unknown = found.word >> 1 & n->layout->children;
    node children[CHILDREN];
    node_states states[CHILDREN];
    uint32_t count = 0;
    for (uint32_t left = unknown & ~found.flat; left; left &= left - 1)
        children[count++] = child_node(n, dp_lowest_bit(left) / 2);
    if (count)
        classify_nodes(tri, children, count, tiers == 2, states);
    dp_node written = dp_node_open(&tri->out, found.word);
    count = 0;
    for (uint32_t left = unknown; left; left &= left - 1) {
        const uint32_t shift = dp_lowest_bit(left);
        uint32_t below = found.word >> shift & 3;
        if (!(found.flat >> shift & 1)) {
            below = tiers == 2 ? write_leaves(&tri->out, states[count].word, DP_LOW_BITS)
                               : descend(tri, &children[count], states[count], tiers - 1);
            count++;
        }
        dp_node_set(&written, &tri->out, shift, below);
    }
    return dp_node_close(&written, &tri->out, 3 * n->layout->children);
}

/* On the way to one subtree, this takes the decisions that descend() would. */
static uint32_t descend_from_root(triangle *tri, const dp_kernel_input *input) {
    const layout *top = input->level == 0 ? &single_layout : input->level % 2 ? &odd_layout : full_layouts;
    node n = {0, 0, 1 / top->span, top};
    node_states found;
    uint32_t tiers = DP_MAX(dp_tiers(input->level), 1);
    for (uint32_t left = input->part_tiers;; left--, tiers--) {
        classify_nodes(tri, &n, 1, tiers == 1, &found);
        if (left == 0)
            break;
        const uint32_t child = input->part >> 4 * (left - 1) & 15;
        if ((~found.word >> 1 | found.flat) >> 2 * child & 1)
            return found.word >> 2 * child & 3;
        n = child_node(&n, child);
    }
    return tiers == 1 ? write_leaves(&tri->out, found.word, n.layout->children)
                      : descend(tri, &n, found, tiers);
}

/* The state of the whole triangle, if its box settles it. */
DP_INLINE uint32_t classify_box(const triangle *tri, const dp_box *box) {
    dp_box placed;
    if (!tri->has_alpha && place_in_one_piece(tri->mip, box, &placed)) {
        const bool clear = !placed_misses(tri->mip, DAPPLE_TRANSPARENT, &placed);
        const bool opaque = !placed_misses(tri->mip, DAPPLE_OPAQUE, &placed);
        return (clear | opaque) ? opaque : DP_MIXED;
    }
    const dp_sampled_mip *mip = tri->mip;
    const dp_thresholds thresholds = thresholds_over(tri, (subtriangle){0, 0, 1}, false);
    if ((thresholds.transparent_below > mip->one && mip->image.type != DAPPLE_FLOAT32) ||
        !any_misses(mip, DAPPLE_TRANSPARENT, box))
        return DAPPLE_TRANSPARENT;
    return thresholds.opaque_from <= mip->thresholds.opaque_from && !any_misses(mip, DAPPLE_OPAQUE, box)
               ? DAPPLE_OPAQUE
               : DP_MIXED;
}

/* Whether each leaf holds a whole period, and so is no better known than the texture is. */
static bool leaves_hold_periods(const triangle *tri, uint32_t level) {
    const dp_axis *axes = tri->mip->axes;
    if (!axes[0].period || !axes[1].period || tri->has_alpha)
        return false;
    /* Two states approximate, and a leaf with the area of 16 periods leans as the whole texture does. */
    const float across = (float)axes[0].period * (float)(1u << level),
                down = (float)axes[1].period * (float)(1u << level);
    if (tri->mode >= DP_CLASSIFY_MAJORITY)
        return fabsf(tri->shape.area) > 32 * across * down;
    return dp_holds_period(fabsf(tri->shape.area) / 2, tri->extent, across, down);
}

/* The state of a triangle that is not worth subdividing. It leans as the image does, by 256 texels of the R2
 * low-discrepancy sequence, in 16-bit fixed point. */
static uint32_t unknown_state_of_image(const triangle *tri) {
    const dp_sampled_mip *mip = tri->mip;
    uint32_t leaning = 0;
    for (uint32_t i = 0; i < 256; i++) {
        const int32_t x = (int32_t)((i * 49471 & 0xffff) * (uint32_t)mip->axes[0].texels >> 16);
        const int32_t y = (int32_t)((i * 37345 & 0xffff) * (uint32_t)mip->axes[1].texels >> 16);
        leaning += dp_mip_texel(mip, x, y) >= tri->thresholds.middle;
    }
    return (tri->mode == DP_CLASSIFY_TWO_STATE ? 0 : 2u) | (leaning >= 128);
}

static dp_tree classify(const dp_kernel_input *input, uint32_t *words) {
    const dp_texel_triangle in_texels = dp_texel_triangle_of(input->corners, input->mapping, input->mip);
    triangle tri;
    begin_triangle(&tri, input);
    tri.out = words;
    dp_box box;
    bool in_range = true;
    for (int a = 0; a < 2; a++)
        in_range &=
            dp_box_around(&box, a, in_texels.origin[a] + in_texels.low[a] - in_texels.guard[a],
                          in_texels.origin[a] + in_texels.high[a] + in_texels.guard[a], tri.mip->nearest);
    uint32_t top = classify_box(&tri, &box);
    if (top == DP_MIXED && in_range)
        place_triangle(&tri, &in_texels, &box);
    if (top == DP_MIXED)
        top = in_range && !leaves_hold_periods(&tri, input->level) ? descend_from_root(&tri, input)
                                                                   : unknown_state_of_image(&tri);
    else if (top == DAPPLE_OPAQUE && tri.mode == DP_CLASSIFY_HIDE_OPAQUE)
        top = DAPPLE_UNKNOWN_OPAQUE;
    const uint32_t level =
        input->part_tiers ? 2 * (dp_tiers(input->level) - input->part_tiers) : input->level;
    return dp_tree_written(words, tri.out, level, top);
}

#endif
