/* Proves that children whose corners agree stay on that side: by the summaries where those are clean, and
 * by the exact test in the cells where they are not. */
#ifndef DP_PROVE_H
#define DP_PROVE_H

#include "core/bake/cpu/kernel/examine.h"
#include "core/bake/cpu/kernel/survey.h"

/* In texels. A shorter child touches most cells of its box anyway. */
#define SHORTEST_COVERED 1.2f

/* From this level of the summaries up, a few samples are the cheapest way to rule a child out. */
#define LOWEST_POLLED 3

/* Each child's window in the planes, worked out in lanes. */
typedef struct windows {
    int32_t offsets[CHILDREN], shifts[CHILDREN], lasts[CHILDREN];
    int32_t bars[3][CHILDREN];
    int32_t starts[2][CHILDREN];              /* of coarse windows */
    int32_t codes[CHILDREN], cells[CHILDREN]; /* of fine ones; the codes lack the child's number and side */
    uint32_t placed;                          /* a bit for each child that the planes hold in one piece */
} windows;

DP_INLINE void find_windows(const proof *p, const node *n, uint32_t children, bool coarse, bool covered,
                            windows *out) {
    const walk *w = p->walk;
    const float size = (float)(1u << p->level), reach = coarse && !w->layer->nearest ? 1.0f : 0;
    out->placed = 0;
    for (int lane = 0; lane < CHILDREN && children >> 2 * lane; lane += WIDTH) {
        const wide u = n->u + wide_load(n->pattern->child_i + lane) * n->step;
        const wide v = n->v + wide_load(n->pattern->child_j + lane) * n->step;
        const wide scale = wide_load(child_signs + lane) * n->step;
        wide_int entries[2], lasts[2], from_home[2];
        wide from_anchor[2];
        uint32_t placed = ALL_LANES;
        for (int a = 0; a < 2; a++) {
            const dp_axis *axis = &w->layer->axes[a];
            const wide anchor = POSITION(w, a, u, v), one_end = scale * w->low[a],
                       other_end = scale * w->high[a];
            wide first =
                wide_whole(wide_max(anchor + wide_min(one_end, other_end) - w->guard[a], wide_of(0)));
            const wide span = wide_whole(wide_min(anchor + wide_max(one_end, other_end) + w->guard[a],
                                                  wide_of(w->spans[a]))) -
                              first + reach;
            wide start = first + w->plane_corner[a];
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
            from_home[a] = WIDE_TRUNCATE(first) - WIDE_TRUNCATE(anchor);
            if (coarse)
                wide_store_int(out->starts[a] + lane, WIDE_TRUNCATE(first));
        }
        out->placed |= placed << lane;
        if (!coarse) {
            const wide turned =
                wide_select(wide_less(scale, wide_of(0)), wide_of(1 << CODE_UPSIDE_DOWN), wide_of(0));
            wide_store_int(out->codes + lane, WIDE_TRUNCATE(CODE_AT(p->list, u, v) + turned));
            wide_store_int(out->cells + lane, CELL_AT(from_home[0], from_home[1]));
        }
        /* A window that is not placed is not read, and its offset must not overflow. */
        wide_store_int(out->offsets + lane,
                       ((entries[1] >> 3) & 0x3fff) * (int32_t)w->layer->levels[p->level].stride +
                           entries[0]);
        wide_store_int(out->shifts + lane, entries[1] & 7);
        wide_store_int(out->lasts + lane, lasts[0] * DP_WINDOW + lasts[1]);
        for (int e = 0; covered && e < 3; e++) {
            const wide bar = BAR(w, &p->grain, e, from_anchor[0], from_anchor[1], scale * p->list->per_size,
                                 p->list->size);
            wide_store_int(out->bars[e] + lane,
                           WIDE_TRUNCATE(wide_min(wide_max(bar, wide_of(0)), wide_of(127))));
        }
    }
}

DP_INLINE uint64_t read_child(const dp_summary_level *level, const windows *found, size_t child,
                              uint32_t side) {
    return read_bands(level->planes[side] + (uint32_t)found->offsets[child], level->stride,
                      (uint32_t)found->shifts[child]);
}

/* For children that fit a window of cells. In the usual case, linear and not shaded, it wants mixed cells,
 * which are the same in a plane and in its complement. */
DP_INLINE uint32_t prove_fine(const proof *p, const node *n, uint32_t number, const findings *f, bool covered,
                              bool usual) {
    const walk *w = p->walk;
    const dp_summary_level *level = w->layer->levels;
    const uint32_t lean = f->lean;
    windows found;
    find_windows(p, n, f->likely, false, covered, &found);
    uint64_t opens[CHILDREN];
    uint32_t dirty = 0;
    for (uint32_t left = f->likely; left; left &= left - 1) {
        const uint32_t shift = dp_lowest_bit(left), side = lean >> shift & 1;
        const uint64_t offenders =
            read_child(level, &found, shift / 2, side) ^ (usual ? 0 : level->flips[side]);
        const uint64_t open = cells_to_test(offenders, !usual && w->layer->nearest, !usual && w->shaded) &
                              window_masks[(uint32_t)found.lasts[shift / 2]];
        opens[shift / 2] = open;
        dirty |= (uint32_t)(open != 0) << shift;
    }
    uint32_t count = p->list->count, passed = f->likely;
    for (; dirty; dirty &= dirty - 1) {
        const uint32_t shift = dp_lowest_bit(dirty), child = shift / 2;
        uint64_t open = opens[child];
        if (covered)
            open &= touched_entries(w, found.codes[child] >> CODE_UPSIDE_DOWN & 1, found.bars[0][child],
                                    found.bars[1][child], found.bars[2][child]);
        if (!usual && w->varying && open)
            set_threshold(p, n, number, child, lean >> shift & 1);
        const uint32_t identity = (number * CHILDREN + child) | (lean >> shift & 1) << CODE_SIDE;
        if (p->exactly)
            count =
                add_pairs(p->list, count, found.codes[child] | (int32_t)identity, found.cells[child], open);
        else
            passed ^= (uint32_t)(open != 0) << shift;
    }
    p->list->count = count;
    if (count >= MOST_WAITING)
        test_pairs(w, p->list);
    return passed;
}

/* For larger children, a window of the summaries shows most to be clean or to enclose an offender. */
static uint32_t prove_coarse(const proof *p, const node *n, uint32_t number, const findings *f) {
    const walk *w = p->walk;
    const dp_summary_level *level = &w->layer->levels[p->level];
    const uint32_t upside_down = n->step < 0 ? ~UPSIDE_DOWN : UPSIDE_DOWN;
    windows found;
    find_windows(p, n, f->likely, true, true, &found);
    uint64_t opens[CHILDREN];
    uint32_t passed = 0, doubtful = 0, unplaced = 0;
    for (uint32_t left = f->likely; left; left &= left - 1) {
        const uint32_t shift = dp_lowest_bit(left), child = shift / 2, turned = upside_down >> shift & 1;
        if (!(found.placed >> child & 1)) {
            unplaced |= 1u << shift;
            continue;
        }
        const int32_t bars[3] = {found.bars[0][child], found.bars[1][child], found.bars[2][child]};
        const uint64_t open = opens[child] = read_child(level, &found, child, f->lean >> shift & 1) &
                                             window_masks[found.lasts[child]] &
                                             touched_entries(w, turned, bars[0], bars[1], bars[2]);
        passed |= (uint32_t)!open << shift;
        if (p->exactly)
            doubtful |=
                (uint32_t)((open != 0) & (w->shaded | !(open & enclosed_entries(w, &p->grain, turned, bars[0],
                                                                                bars[1], bars[2]))))
                << shift;
    }
    for (; doubtful; doubtful &= doubtful - 1) {
        const uint32_t shift = dp_lowest_bit(doubtful), child = shift / 2;
        if (p->level >= LOWEST_POLLED &&
            poll(w, child_part(n, child), 0.3f, 0.3f) != (f->lean >> shift & 1) * CHILDREN)
            continue;
        const suspect s = suspect_of(p, n, number, child, f->lean >> shift & 1);
        dp_box cells = cells_of(w, child_part(n, child));
        shrink(w, p->level, (const int32_t[]){found.starts[0][child], found.starts[1][child]}, opens[child],
               &cells);
        passed |= (uint32_t)examine(p, &s, &cells) << shift;
    }
    return unplaced ? passed | prove_singly(p, n, number, f->lean, unplaced) : passed;
}

DP_INLINE uint32_t prove_node(const proof *p, const node *n, uint32_t number, const findings *f) {
    const walk *w = p->walk;
    if (p->level >= w->layer->level_count)
        return prove_singly(p, n, number, f->lean, f->likely);
    if (p->level > 0)
        return prove_coarse(p, n, number, f);
    if (w->layer->nearest || w->shaded)
        return prove_fine(p, n, number, f, p->covered, false);
    return p->covered ? prove_fine(p, n, number, f, true, true) : prove_fine(p, n, number, f, false, true);
}

/* Shaded planes allow for every vertex alpha, so they may doubt all cells of a child whose own alpha puts the
 * whole image on its side. Testing those would take time for each repeat of the image. */
static void settle_by_range(const walk *w, const node *n, findings *f) {
    const dp_range texels = w->layer->texels;
    for (uint32_t left = f->likely; left; left &= left - 1) {
        const uint32_t shift = dp_lowest_bit(left);
        const dp_sides sides = sides_over(w, child_part(n, shift / 2), false);
        const bool holds =
            f->lean >> shift & 1 ? texels.least >= sides.opaque_from : texels.most < sides.transparent_below;
        f->known |= (uint32_t)holds << shift;
    }
    f->likely &= ~f->known;
}

/* Moves the likely children that hold to the known ones. The nodes are siblings. */
static void prove(walk *w, const node *nodes, uint32_t count, findings *found, bool exactly) {
    pair_list list;
    list.count = 0;
    list.u = nodes->u;
    list.v = nodes->v;
    list.size = fabsf(nodes->step);
    list.per_size = 1 / list.size;
    /* The most texels that a child's box can span; a little more than that, for rounding. */
    const float extent = w->extent * list.size, span = extent + 2.5f * DP_MAX(w->guard[0], w->guard[1]);
    proof p = {w, &list, exactly, false, level_for_span((uint32_t)span + 2), {0, 0, 0, 0}};
    p.covered = extent >= SHORTEST_COVERED || p.level > 0;
    if (p.covered) {
        if (!w->has_ramps)
            make_ramps(w);
        p.grain = grain_at(w, p.level);
    }
    for (uint32_t i = 0; i < count; i++) {
        list.failed[i] = 0;
        if (w->shaded && !isnan(w->layer->texels.least))
            settle_by_range(w, &nodes[i], &found[i]);
        if (found[i].likely)
            found[i].known |= prove_node(&p, &nodes[i], i, &found[i]);
    }
    if (list.count)
        test_pairs(w, &list);
    for (uint32_t i = 0; i < count; i++)
        found[i].known &= ~list.failed[i];
}

#endif
