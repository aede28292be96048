/* Subdivides a triangle two levels at a time, only where the contour is, and writes its tree. */
#ifndef DP_TRAVERSE_H
#define DP_TRAVERSE_H

#include "core/bake/cpu/kernel/collapsed.h"
#include "core/bake/cpu/kernel/flat_test.h"
#include "core/bake/cpu/kernel/majority.h"
#include "core/bake/cpu/kernel/precision.h"
#include "core/bake/cpu/kernel/small_children.h"
#include "core/bake/cpu/kernel/window_test.h"

/* In texels, tuned with the speed suite. */
#define LONGEST_TESTED 24.0f
#define SHORTEST_SLIVER 64.0f
#define WIDEST_SLIVER 16.0f

/* Above the leaves, a long child is cheaper to split than to test exactly. A sliver is not, as its own
 * children lie side by side, and would each search the same texels. */
DP_INLINE effort effort_above_leaves(const triangle *tri, float size) {
    const float extent = tri->extent * size;
    const bool is_sliver =
        extent > SHORTEST_SLIVER && extent < LONGEST_SEARCHED && width_of(tri, size) < WIDEST_SLIVER;
    if (extent > LONGEST_TESTED && !is_sliver)
        return NO_SEARCH;
    /* Under vertex alpha, many cells in doubt do not make a child likely to fail. */
    return tri->has_alpha ? FULL_SEARCH : SHORT_SEARCH;
}

/* A node's word, and its children that are unknown all the way down. */
typedef struct node_states {
    uint32_t word, flat;
} node_states;

static uint32_t failing_by_box(const triangle *tri, const node *n, const child_sets *sets) {
    uint32_t failed = 0;
    for (uint32_t left = sets->candidates; left; left &= left - 1) {
        const uint32_t shift = dp_lowest_bit(left);
        const uint32_t side = sets->lean >> shift & 1;
        const subtriangle child = child_of(n, shift / 2);
        if (tri->has_alpha && image_is_on_side(tri->mip, side, threshold_over(tri, child, side)))
            continue;
        const dp_box cells = cells_of(tri, child), texels = texels_of(tri, &cells);
        failed |= (uint32_t)box_has_miss(tri->mip, side, &texels) << shift;
    }
    return failed;
}

/* Adds the candidates that hold to the known children. */
DP_INLINE void test_candidates(const triangle *tri, const node *nodes, uint32_t count, child_sets *found,
                               bool is_small, effort how) {
    batch b;
    b.tri = tri;
    b.nodes = nodes;
    b.size = fabsf(nodes->step);
    b.pairs.count = 0;
    memset(b.failed, 0, count * sizeof *b.failed);
    const uint32_t collapsed = collapsed_edge(tri);
    uint32_t candidates[BATCH_NODES];
    for (uint32_t i = 0; collapsed != NO_EDGE && i < count; i++)
        candidates[i] = keep_one_of_each_row(rows_along(&nodes[i], collapsed), &found[i]);
    if (tri->by_box)
        for (uint32_t i = 0; i < count; i++)
            b.failed[i] = failing_by_box(tri, &nodes[i], &found[i]);
    else if (is_small)
        test_small_children(&b, count, found);
    else
        test_windows(&b, count, found, how);
    if (b.pairs.count)
        test_pairs(&b);
    for (uint32_t i = 0; i < count; i++)
        found[i].known |= found[i].candidates & ~b.failed[i];
    for (uint32_t i = 0; collapsed != NO_EDGE && i < count; i++)
        share_within_rows(rows_along(&nodes[i], collapsed), candidates[i], &found[i]);
}

/* Many nodes are classified together: their work overlaps in the processor, and their pairs fill the lanes.
 */
static void classify_nodes(const triangle *tri, const node *nodes, uint32_t count, bool leaves,
                           node_states *states) {
    const float extent = tri->extent * fabsf(nodes->step), guards = tri->shape.guard[0] + tri->shape.guard[1];
    const bool exact = tri->mode <= DP_CLASSIFY_HIDE_OPAQUE;
    const bool last = leaves || (exact && !tri->alpha_varies && dp_is_lost_in_guard(guards, extent));
    /* A child that is shorter than a wide guard band, and has all its corners in it, lies in it. */
    const bool within_band = exact && tri->by_corners && extent < guards;
    child_sets found[BATCH_NODES];
    test_corners(tri, nodes, count, found);
    uint32_t any_candidates = 0;
    for (uint32_t i = 0; i < count; i++)
        any_candidates |= found[i].candidates;
    if (any_candidates && (exact || !leaves || extent > LONGEST_BY_CORNERS))
        test_candidates(tri, nodes, count, found, suits_small_children(tri, nodes),
                        last ? (exact ? FULL_SEARCH : NO_SEARCH)
                             : effort_above_leaves(tri, fabsf(nodes->step)));
    if (last && tri->mode == DP_CLASSIFY_EXACT) {
        for (uint32_t i = 0; i < count; i++)
            states[i] = (node_states){found[i].lean | (~found[i].known & DP_LOW_BITS) << 1, DP_LOW_BITS};
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        child_sets *sets = &found[i];
        uint32_t flat = last ? ~sets->known & DP_LOW_BITS : within_band ? sets->between : 0;
        for (uint32_t left = last ? 0 : sets->between & ~flat; left; left &= left - 1)
            flat |= (uint32_t)is_flat(tri, &nodes[i], sets, dp_lowest_bit(left) / 2) << dp_lowest_bit(left);
        if (tri->mode == DP_CLASSIFY_HIDE_OPAQUE) {
            flat |= sets->known & sets->lean;
            sets->known &= ~sets->lean;
        } else if (!exact && leaves) {
            take_majorities(tri, &nodes[i], sets);
            sets->known |= tri->mode == DP_CLASSIFY_TWO_STATE ? DP_LOW_BITS : sets->candidates;
        } else if (tri->mode == DP_CLASSIFY_TWO_STATE) {
            sets->known |= flat;
        }
        states[i] = (node_states){sets->lean | (~sets->known & DP_LOW_BITS) << 1, flat};
    }
}

DP_INLINE uint32_t write_leaves(uint32_t **out, uint32_t word, uint32_t children) {
    const dp_node leaves = dp_node_open(out, word);
    return dp_node_close(&leaves, out, 3 * children);
}

/* The latest batch of one tier. The nodes before `next` have been written. */
typedef struct tier {
    node nodes[BATCH_NODES];
    node_states states[BATCH_NODES];
    uint32_t count, next;
} tier;

DP_INLINE uint32_t open_children(const tier *from, uint32_t i) {
    return from->states[i].word >> 1 & from->nodes[i].layout->children & ~from->states[i].flat;
}

/* Fills the tier below with the open children of the next node, and of as many after it as fit. */
static void classify_below(const triangle *tri, tier *own, bool leaves) {
    tier *below = own + 1;
    uint32_t count = 0;
    for (uint32_t i = own->next; i < own->count && count + dp_bit_count(open_children(own, i)) <= BATCH_NODES;
         i++)
        for (uint32_t left = open_children(own, i); left; left &= left - 1)
            below->nodes[count++] = child_node(tri, &own->nodes[i], dp_lowest_bit(left) / 2);
    below->count = count;
    below->next = 0;
    classify_nodes(tri, below->nodes, count, leaves, below->states);
}

/* Writes the words of a tier's next node, which is above the last tier. Returns DP_MIXED, or its one state.
 */
static uint32_t descend(triangle *tri, tier *own, uint32_t tiers) {
    tier *below = own + 1;
    if (below->next == below->count && open_children(own, own->next))
        classify_below(tri, own, tiers == 2);
    const uint32_t children = own->nodes[own->next].layout->children;
    const node_states found = own->states[own->next++];
    dp_node written = dp_node_open(&tri->out, found.word);
    for (uint32_t left = found.word >> 1 & children; left; left &= left - 1) {
        const uint32_t shift = dp_lowest_bit(left);
        const uint32_t state = found.flat >> shift & 1 ? found.word >> shift & 3
                               : tiers == 2
                                   ? write_leaves(&tri->out, below->states[below->next++].word, DP_LOW_BITS)
                                   : descend(tri, below, tiers - 1);
        dp_node_set(&written, &tri->out, shift, state);
    }
    return dp_node_close(&written, &tri->out, 3 * children);
}

/* On the way to one subtree, this takes the decisions that descend() would. */
static uint32_t descend_from_root(triangle *tri, const dp_kernel_input *input) {
    const layout *top = input->level == 0 ? &single_layout : input->level % 2 ? &odd_layout : full_layouts;
    choose_reader(tri);
    choose_precision(tri, input);
    tier batches[DAPPLE_MAX_LEVEL / 2];
    node *n = batches->nodes;
    node_states *found = batches->states;
    *n = node_at(tri, 0, 0, 1 / top->span, top);
    uint32_t tiers = DP_MAX(dp_tiers(input->level), 1);
    for (uint32_t left = input->part_tiers;; left--, tiers--) {
        classify_nodes(tri, n, 1, tiers == 1, found);
        if (left == 0)
            break;
        const uint32_t child = input->part >> 4 * (left - 1) & 15;
        if ((~found->word >> 1 | found->flat) >> 2 * child & 1)
            return found->word >> 2 * child & 3;
        *n = child_node(tri, n, child);
    }
    if (tiers == 1)
        return write_leaves(&tri->out, found->word, n->layout->children);
    for (uint32_t t = 0; t < DP_COUNT(batches); t++) {
        batches[t].count = t == 0;
        batches[t].next = 0;
    }
    return descend(tri, batches, tiers);
}

/* The state of the whole triangle, if its box settles it. */
static uint32_t classify_box(const triangle *tri, const dp_box *box) {
    const dp_sampled_mip *mip = tri->mip;
    const dp_thresholds thresholds = thresholds_over(tri, (subtriangle){0, 0, 1}, false);
    if ((thresholds.transparent_below > mip->one && mip->image.type != DAPPLE_FLOAT32) ||
        !box_has_miss(mip, DAPPLE_TRANSPARENT, box))
        return DAPPLE_TRANSPARENT;
    return thresholds.opaque_from <= mip->thresholds.opaque_from && !box_has_miss(mip, DAPPLE_OPAQUE, box)
               ? DAPPLE_OPAQUE
               : DP_MIXED;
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
    const dp_placements *placed = input->placed;
    const size_t lane = input->lane;
    triangle tri;
    begin_triangle(&tri, input);
    tri.out = words;
    const dp_box box = {{placed->first[0][lane], placed->first[1][lane]},
                        {placed->last[0][lane], placed->last[1][lane]}};
    const bool in_range = DP_MIN(box.first[0], box.first[1]) > -DP_FAR;
    if (in_range)
        place_triangle(&tri, placed, lane);
    const bool subdivides = in_range && !leaves_hold_periods(&tri, input->level);
    /* If the box is on one side after all, the traversal finds that too. With half UVs it may not, as it then
     * stops at coarse entries. */
    const bool skips_box = subdivides && input->box_is_mixed && !tri.has_alpha && tri.in_planes &&
                           !dp_has_half_uvs(input->mapping);
    uint32_t top = skips_box ? DP_MIXED : classify_box(&tri, &box);
    if (top == DP_MIXED)
        top = subdivides ? descend_from_root(&tri, input) : unknown_state_of_image(&tri);
    else if (top == DAPPLE_OPAQUE && tri.mode == DP_CLASSIFY_HIDE_OPAQUE)
        top = DAPPLE_UNKNOWN_OPAQUE;
    const uint32_t level =
        input->part_tiers ? 2 * (dp_tiers(input->level) - input->part_tiers) : input->level;
    return dp_tree_written(words, tri.out, level, top);
}

#endif
