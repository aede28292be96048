/* Walks down a triangle's curve, only where the contour is, and writes its tree. */
#ifndef DP_DESCEND_H
#define DP_DESCEND_H

#include "core/bake/cpu/kernel/prove.h"
#include "core/bake/cpu/kernel/vote.h"

/* Above the leaves, a child longer than this many texels is cheaper to split than to test exactly. */
#define LONGEST_TESTED 5.0f

/* In texels. A child within a wider guard band is judged by its box, which is then nearly the same shape. */
#define WIDEST_GUARD 64.0f

/* A node's word, and its children that are unknown all the way down. */
typedef struct verdict {
    uint32_t word, flat;
} verdict;

static bool is_tested_exactly(const walk *w, float extent, bool leaves) {
    if (w->guard[0] + w->guard[1] > DP_MAX(extent, WIDEST_GUARD))
        return false;
    if (!leaves)
        return extent <= LONGEST_TESTED;
    /* A leaf that crosses the texture many times is judged by its box, or its test would never end. */
    const dp_axis *axes = w->layer->axes;
    return w->mode <= DP_TRACE_HIDE_OPAQUE &&
           extent + w->guard[0] + w->guard[1] <=
               (float)dp_clamp(8 * DP_MAX(axes[0].texels, axes[1].texels), 256, CELL_BIAS - 64);
}

/* Siblings are judged together: their work overlaps in the processor, and their pairs fill the lanes. */
static void judge(walk *w, const node *nodes, uint32_t count, bool leaves, verdict *verdicts) {
    findings found[CHILDREN];
    survey(w, nodes, count, found);
    uint32_t likely = 0;
    for (uint32_t i = 0; i < count; i++)
        likely |= found[i].likely;
    if (likely)
        prove(w, nodes, count, found, is_tested_exactly(w, w->extent * fabsf(nodes->step), leaves));
    for (uint32_t i = 0; i < count; i++) {
        findings *f = &found[i];
        for (uint32_t left = leaves ? 0 : f->between; left; left &= left - 1)
            f->flat |= (uint32_t)is_flat(w, child_part(&nodes[i], dp_lowest_bit(left) / 2))
                       << dp_lowest_bit(left);
        if (w->mode == DP_TRACE_HIDE_OPAQUE) {
            f->flat |= f->known & f->lean;
            f->known &= ~f->lean;
        } else if (w->mode >= DP_TRACE_VOTE && leaves) {
            vote(w, &nodes[i], f);
            f->known |= w->mode == DP_TRACE_TWO_STATE ? DP_LOW_BITS : f->likely;
        } else if (w->mode == DP_TRACE_TWO_STATE) {
            f->known |= f->flat;
        }
        verdicts[i] = (verdict){f->lean | (~f->known & DP_LOW_BITS) << 1, f->flat};
    }
}

DP_INLINE uint32_t write_leaves(uint32_t **out, uint32_t word, uint32_t children) {
    const dp_node leaves = dp_node_open(out, word);
    return dp_node_close(&leaves, out, 3 * children);
}

/* Writes the words of a node above the last tier. Returns DP_MIXED, or its one state. */
static uint32_t descend(walk *w, const node *n, verdict found, uint32_t tiers) {
    const uint32_t unknown = found.word >> 1 & n->pattern->children;
    node children[CHILDREN];
    verdict verdicts[CHILDREN];
    uint32_t count = 0;
    for (uint32_t left = unknown & ~found.flat; left; left &= left - 1)
        children[count++] = child_node(n, dp_lowest_bit(left) / 2);
    if (count)
        judge(w, children, count, tiers == 2, verdicts);
    dp_node written = dp_node_open(&w->out, found.word);
    count = 0;
    for (uint32_t left = unknown; left; left &= left - 1) {
        const uint32_t shift = dp_lowest_bit(left);
        uint32_t below = found.word >> shift & 3;
        if (!(found.flat >> shift & 1)) {
            below = tiers == 2 ? write_leaves(&w->out, verdicts[count].word, DP_LOW_BITS)
                               : descend(w, &children[count], verdicts[count], tiers - 1);
            count++;
        }
        dp_node_set(&written, &w->out, shift, below);
    }
    return dp_node_close(&written, &w->out, 3 * n->pattern->children);
}

/* On the way to one subtree, this takes the decisions that descend() would. */
static uint32_t descend_from_root(walk *w, const dp_trace *trace) {
    const pattern *top = trace->level == 0  ? &single_pattern
                         : trace->level % 2 ? &odd_pattern
                                            : whole_patterns;
    node n = {0, 0, 1 / top->span, top};
    verdict found;
    uint32_t tiers = DP_MAX(dp_tiers(trace->level), 1);
    for (uint32_t left = trace->part_tiers;; left--, tiers--) {
        judge(w, &n, 1, tiers == 1, &found);
        if (left == 0)
            break;
        const uint32_t child = trace->part >> 4 * (left - 1) & 15;
        if ((~found.word >> 1 | found.flat) >> 2 * child & 1)
            return found.word >> 2 * child & 3;
        n = child_node(&n, child);
    }
    return tiers == 1 ? write_leaves(&w->out, found.word, n.pattern->children) : descend(w, &n, found, tiers);
}

/* The state of the whole triangle, if its box settles it. */
DP_INLINE uint32_t judge_box(const walk *w, const dp_box *box) {
    dp_box placed;
    if (!w->shaded && place_in_one_piece(w->layer, box, &placed)) {
        const bool clear = !placed_offenders(w->layer, DAPPLE_TRANSPARENT, &placed);
        const bool opaque = !placed_offenders(w->layer, DAPPLE_OPAQUE, &placed);
        return (clear | opaque) ? opaque : DP_MIXED;
    }
    const dp_layer *layer = w->layer;
    const dp_sides sides = sides_over(w, (part){0, 0, 1}, false);
    if ((sides.transparent_below > layer->one && layer->image.type != DAPPLE_FLOAT32) ||
        !any_offenders(layer, DAPPLE_TRANSPARENT, box))
        return DAPPLE_TRANSPARENT;
    return sides.opaque_from <= layer->sides.opaque_from && !any_offenders(layer, DAPPLE_OPAQUE, box)
               ? DAPPLE_OPAQUE
               : DP_MIXED;
}

/* Whether each leaf holds a whole period, and so is no better known than the texture is. */
static bool leaves_hold_periods(const walk *w, uint32_t level) {
    const dp_axis *axes = w->layer->axes;
    if (!axes[0].period || !axes[1].period || w->shaded)
        return false;
    /* For two states it is enough that they hold many periods' worth. */
    const float across = (float)axes[0].period * (float)(1u << level),
                down = (float)axes[1].period * (float)(1u << level);
    if (w->mode >= DP_TRACE_VOTE)
        return fabsf(w->area) > 32 * across * down;
    /* The inscribed circle's diameter is 4 area / perimeter, and the perimeter is under 4 extents. */
    return fabsf(w->area) / 2 > (across + down) * w->extent;
}

/* A lean for a triangle that is given up: that of the image as a whole, from a few of its texels. */
static uint32_t give_up(const walk *w) {
    const dp_layer *layer = w->layer;
    uint32_t leaning = 0;
    for (uint32_t i = 0; i < 256; i++) {
        const int32_t x = (int32_t)((i * 49471 & 0xffff) * (uint32_t)layer->axes[0].texels >> 16);
        const int32_t y = (int32_t)((i * 37345 & 0xffff) * (uint32_t)layer->axes[1].texels >> 16);
        leaning += dp_layer_texel(layer, x, y) >= w->sides.middle;
    }
    return (w->mode == DP_TRACE_TWO_STATE ? 0 : 2u) | (leaning >= 128);
}

static dp_tree trace_triangle(const dp_trace *trace, uint32_t *words) {
    const dp_patch patch = dp_patch_of(trace->corners, trace->mapping, trace->layer);
    walk w;
    begin_walk(&w, trace);
    w.out = words;
    dp_box box;
    bool near = true;
    for (int a = 0; a < 2; a++)
        near &= dp_box_around(&box, a, patch.origin[a] + patch.low[a] - patch.guard[a],
                              patch.origin[a] + patch.high[a] + patch.guard[a], w.layer->nearest);
    uint32_t top = judge_box(&w, &box);
    if (top == DP_MIXED && near)
        place_walk(&w, &patch, &box);
    if (top == DP_MIXED)
        top = near && !leaves_hold_periods(&w, trace->level) ? descend_from_root(&w, trace) : give_up(&w);
    else if (top == DAPPLE_OPAQUE && w.mode == DP_TRACE_HIDE_OPAQUE)
        top = DAPPLE_UNKNOWN_OPAQUE;
    const uint32_t level =
        trace->part_tiers ? 2 * (dp_tiers(trace->level) - trace->part_tiers) : trace->level;
    return dp_tree_written(words, w.out, level, top);
}

#endif
