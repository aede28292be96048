/* The second test: does a candidate stay on its side between its corners? It does if its window of the
 * pyramid has no miss. Otherwise the cells with misses that it touches are queued for the exact test. */
#ifndef DP_WINDOW_TEST_H
#define DP_WINDOW_TEST_H

#include "core/bake/cpu/kernel/cell_search.h"
#include "core/bake/cpu/kernel/corner_test.h"

/* In texels. A shorter child touches most cells of its box anyway. Tuned with the speed suite. */
#define SHORTEST_FOR_COVERAGE 1.2f

/* From this level of the pyramid up, a few samples are the cheapest way to rule a child out. Tuned likewise.
 */
#define LOWEST_SAMPLED 3

/* Each child's window in the planes, worked out in lanes. */
typedef struct windows {
    int32_t offsets[CHILDREN], shifts[CHILDREN], lasts[CHILDREN];
    int32_t limits[3][CHILDREN];
    int32_t starts[2][CHILDREN];              /* of coarse windows */
    int32_t codes[CHILDREN], cells[CHILDREN]; /* of fine ones; the codes lack the child's number and side */
    uint32_t placed;                          /* a bit for each child that the planes hold in one piece */
} windows;

DP_INLINE void find_windows(const batch *p, const node *n, uint32_t children, bool coarse, bool use_coverage,
                            windows *out) {
    const triangle *tri = p->triangle;
    const float size = (float)(1u << p->level), reach = coarse && !tri->mip->nearest ? 1.0f : 0;
    out->placed = 0;
    for (int lane = 0; lane < CHILDREN && children >> 2 * lane; lane += WIDTH) {
        const wide u = n->u + wide_load(n->layout->child_i + lane) * n->step;
        const wide v = n->v + wide_load(n->layout->child_j + lane) * n->step;
        const wide scale = wide_load(child_signs + lane) * n->step;
        wide_int entries[2], lasts[2], from_anchor_cell[2];
        wide from_anchor[2];
        uint32_t placed = ALL_LANES;
        for (int a = 0; a < 2; a++) {
            const dp_axis *axis = &tri->mip->axes[a];
            const wide anchor = POSITION(tri, a, u, v), one_end = scale * tri->low[a],
                       other_end = scale * tri->high[a];
            wide first =
                wide_whole(wide_max(anchor + wide_min(one_end, other_end) - tri->shape.guard[a], wide_of(0)));
            const wide span = wide_whole(wide_min(anchor + wide_max(one_end, other_end) + tri->shape.guard[a],
                                                  wide_of(tri->spans[a]))) -
                              first + reach;
            wide start = first + tri->plane_corner[a];
            start = axis->periodic ? wide_modulo(start, axis) : start;
            if (coarse)
                placed &= wide_bits(wide_at_most(wide_of(0), start) &
                                    wide_less(start + span, wide_of((float)axis->size)));
            else
                start = wide_min(wide_max(start, wide_of(0)), wide_of((float)(axis->size - DP_WINDOW)));
            entries[a] = WIDE_TRUNCATE(start) >> (coarse ? p->level : 0);
            lasts[a] = coarse ? (WIDE_TRUNCATE(start + span) >> p->level) - entries[a] : WIDE_TRUNCATE(span);
            first = coarse ? first - (start - WIDE_FROM_INT(entries[a]) * size) : first;
            from_anchor[a] = first - anchor;
            from_anchor_cell[a] = WIDE_TRUNCATE(first) - WIDE_TRUNCATE(anchor);
            if (coarse)
                wide_store_int(out->starts[a] + lane, WIDE_TRUNCATE(first));
        }
        out->placed |= placed << lane;
        if (!coarse) {
            const wide turned =
                wide_select(wide_less(scale, wide_of(0)), wide_of(1 << CODE_UPSIDE_DOWN), wide_of(0));
            wide_store_int(out->codes + lane, WIDE_TRUNCATE(CODE_AT(p->queue, u, v) + turned));
            wide_store_int(out->cells + lane, CELL_AT(from_anchor_cell[0], from_anchor_cell[1]));
        }
        /* A window that is not placed is not read, and its offset must not overflow. */
        wide_store_int(out->offsets + lane,
                       ((entries[1] >> 3) & 0x3fff) * (int32_t)tri->mip->levels[p->level].stride +
                           entries[0]);
        wide_store_int(out->shifts + lane, entries[1] & 7);
        wide_store_int(out->lasts + lane, lasts[0] * DP_WINDOW + lasts[1]);
        for (int e = 0; use_coverage && e < 3; e++) {
            const wide limit = EDGE_LIMIT(tri, &p->entry_size, e, from_anchor[0], from_anchor[1],
                                          scale * p->queue->per_size, p->queue->size);
            wide_store_int(out->limits[e] + lane,
                           WIDE_TRUNCATE(wide_min(wide_max(limit, wide_of(0)), wide_of(127))));
        }
    }
}

DP_INLINE uint64_t read_child(const dp_pyramid_level *level, const windows *found, size_t child,
                              uint32_t side) {
    return read_bands(level->planes[side] + (uint32_t)found->offsets[child], level->stride,
                      (uint32_t)found->shifts[child]);
}

/* For children that fit a window of cells. In the usual case, with the linear filter and no vertex alpha, it
 * wants mixed cells, which are the same in a plane and in its complement. */
DP_INLINE uint32_t test_small_children(const batch *p, const node *n, uint32_t number, const child_sets *f,
                                       bool use_coverage, bool usual) {
    const triangle *tri = p->triangle;
    const dp_pyramid_level *level = tri->mip->levels;
    const uint32_t lean = f->lean;
    windows found;
    find_windows(p, n, f->candidates, false, use_coverage, &found);
    uint64_t opens[CHILDREN];
    uint32_t with_cells = 0;
    for (uint32_t left = f->candidates; left; left &= left - 1) {
        const uint32_t shift = dp_lowest_bit(left), side = lean >> shift & 1;
        const uint64_t misses = read_child(level, &found, shift / 2, side) ^ (usual ? 0 : level->flips[side]);
        const uint64_t open = cells_to_test(misses, !usual && tri->mip->nearest, !usual && tri->has_alpha) &
                              window_masks[(uint32_t)found.lasts[shift / 2]];
        opens[shift / 2] = open;
        with_cells |= (uint32_t)(open != 0) << shift;
    }
    uint32_t count = p->queue->count, passed = f->candidates;
    for (; with_cells; with_cells &= with_cells - 1) {
        const uint32_t shift = dp_lowest_bit(with_cells), child = shift / 2;
        uint64_t open = opens[child];
        if (use_coverage)
            open &= touched_entries(tri, found.codes[child] >> CODE_UPSIDE_DOWN & 1, found.limits[0][child],
                                    found.limits[1][child], found.limits[2][child]);
        if (!usual && tri->alpha_varies && open)
            set_threshold(p, n, number, child, lean >> shift & 1);
        const uint32_t identity = (number * CHILDREN + child) | (lean >> shift & 1) << CODE_SIDE;
        if (p->exactly)
            count =
                enqueue(p->queue, count, found.codes[child] | (int32_t)identity, found.cells[child], open);
        else
            passed ^= (uint32_t)(open != 0) << shift;
    }
    p->queue->count = count;
    if (count >= FLUSH_AT)
        flush_queue(tri, p->queue);
    return passed;
}

/* For larger children, a window higher up the pyramid shows most to have no miss, or to enclose one. */
static uint32_t test_large_children(const batch *p, const node *n, uint32_t number, const child_sets *f) {
    const triangle *tri = p->triangle;
    const dp_pyramid_level *level = &tri->mip->levels[p->level];
    const uint32_t upside_down = n->step < 0 ? ~UPSIDE_DOWN : UPSIDE_DOWN;
    windows found;
    find_windows(p, n, f->candidates, true, true, &found);
    uint64_t opens[CHILDREN];
    uint32_t passed = 0, undecided = 0, unplaced = 0;
    for (uint32_t left = f->candidates; left; left &= left - 1) {
        const uint32_t shift = dp_lowest_bit(left), child = shift / 2, turned = upside_down >> shift & 1;
        if (!(found.placed >> child & 1)) {
            unplaced |= 1u << shift;
            continue;
        }
        const int32_t limits[3] = {found.limits[0][child], found.limits[1][child], found.limits[2][child]};
        const uint64_t open = opens[child] = read_child(level, &found, child, f->lean >> shift & 1) &
                                             window_masks[found.lasts[child]] &
                                             touched_entries(tri, turned, limits[0], limits[1], limits[2]);
        passed |= (uint32_t)!open << shift;
        if (p->exactly)
            undecided |=
                (uint32_t)((open != 0) &
                           (tri->has_alpha | !(open & enclosed_entries(tri, &p->entry_size, turned, limits[0],
                                                                       limits[1], limits[2]))))
                << shift;
    }
    for (; undecided; undecided &= undecided - 1) {
        const uint32_t shift = dp_lowest_bit(undecided), child = shift / 2;
        if (p->level >= LOWEST_SAMPLED &&
            count_opaque_samples(tri, child_of(n, child), 0.3f, 0.3f) != (f->lean >> shift & 1) * CHILDREN)
            continue;
        const candidate s = candidate_of(p, n, number, child, f->lean >> shift & 1);
        dp_box cells = cells_of(tri, child_of(n, child));
        shrink_box(tri, p->level, (const int32_t[]){found.starts[0][child], found.starts[1][child]},
                   opens[child], &cells);
        passed |= (uint32_t)search_cells(p, &s, &cells) << shift;
    }
    return unplaced ? passed | test_one_by_one(p, n, number, f->lean, unplaced) : passed;
}

DP_INLINE uint32_t test_node(const batch *p, const node *n, uint32_t number, const child_sets *f) {
    const triangle *tri = p->triangle;
    if (p->level >= tri->mip->level_count)
        return test_one_by_one(p, n, number, f->lean, f->candidates);
    if (p->level > 0)
        return test_large_children(p, n, number, f);
    if (tri->mip->nearest || tri->has_alpha)
        return test_small_children(p, n, number, f, p->use_coverage, false);
    return p->use_coverage ? test_small_children(p, n, number, f, true, true)
                           : test_small_children(p, n, number, f, false, true);
}

/* Planes for vertex alpha allow for all of its values, so they may have misses in all cells of a child whose
 * own alpha puts the whole image on its side. Testing those would take time for each repeat of the image. */
static void test_by_texel_range(const triangle *tri, const node *n, child_sets *f) {
    const dp_interval texels = tri->mip->texels;
    for (uint32_t left = f->candidates; left; left &= left - 1) {
        const uint32_t shift = dp_lowest_bit(left);
        const dp_thresholds thresholds = thresholds_over(tri, child_of(n, shift / 2), false);
        const bool holds = f->lean >> shift & 1 ? texels.least >= thresholds.opaque_from
                                                : texels.most < thresholds.transparent_below;
        f->known |= (uint32_t)holds << shift;
    }
    f->candidates &= ~f->known;
}

/* Moves the candidates that hold to the known ones. The nodes are siblings. */
static void test_candidates(triangle *tri, const node *nodes, uint32_t count, child_sets *found,
                            bool exactly) {
    cell_queue queue;
    queue.count = 0;
    queue.u = nodes->u;
    queue.v = nodes->v;
    queue.size = fabsf(nodes->step);
    queue.per_size = 1 / queue.size;
    /* The most texels that a child's box can span; a little more than that, for rounding. */
    const float extent = tri->extent * queue.size,
                span = extent + 2.5f * DP_MAX(tri->shape.guard[0], tri->shape.guard[1]);
    batch p = {tri, &queue, exactly, false, level_for_span((uint32_t)span + 2), {0, 0, 0, 0}};
    p.use_coverage = extent >= SHORTEST_FOR_COVERAGE || p.level > 0;
    if (p.use_coverage) {
        if (!tri->has_ramps)
            make_ramps(tri);
        p.entry_size = entry_size_at(tri, p.level);
    }
    for (uint32_t i = 0; i < count; i++) {
        queue.failed[i] = 0;
        if (tri->has_alpha && !isnan(tri->mip->texels.least))
            test_by_texel_range(tri, &nodes[i], &found[i]);
        if (found[i].candidates)
            found[i].known |= test_node(&p, &nodes[i], i, &found[i]);
    }
    if (queue.count)
        flush_queue(tri, &queue);
    for (uint32_t i = 0; i < count; i++)
        found[i].known &= ~queue.failed[i];
}

#endif
