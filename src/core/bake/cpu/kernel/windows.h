/* Places windows of the pyramid over boxes of cells, a vector of boxes at a time. */
#ifndef DP_WINDOWS_H
#define DP_WINDOWS_H

#include "core/bake/cpu/kernel/coverage.h"
#include "core/bake/cpu/kernel/pyramid_query.h"
#include "core/bake/cpu/kernel/sample.h"

enum {
    WINDOW_ROOM = 64,
    WINDOW_CELLS = DP_WINDOW - 1 /* a box of this many cells fits a window, and twice as many each level up */
};

/* Each box is all or part of a subtriangle's. Cells count from the corner of the triangle's box. */
typedef struct windows {
    float anchors[2][WINDOW_ROOM];
    int32_t firsts[2][WINDOW_ROOM], lasts[2][WINDOW_ROOM];
    int32_t codes[WINDOW_ROOM];

    /* What place_windows() finds. */
    float starts[2][WINDOW_ROOM];                      /* the window's first texel */
    int32_t offsets[WINDOW_ROOM], shifts[WINDOW_ROOM]; /* for read_bands() */
    int32_t extents[WINDOW_ROOM];                      /* for window_masks[] */
    int32_t edges[3][WINDOW_ROOM];                     /* in the table of half-planes */
} windows;

/* The boxes in a list of windows that touch a miss. */
typedef struct open_list {
    uint64_t entries[WINDOW_ROOM + 1];
    uint8_t boxes[WINDOW_ROOM + 1];
    uint64_t unplaced; /* a bit for each box whose entries may hold no miss after all */
    size_t count;
} open_list;

/* For subtriangles of one size at one level of the pyramid. Arrays go by axis, and then by edge. */
typedef struct window_terms {
    wide centre[2], reach[2],
        spans[2]; /* a box from its anchor; half its size; the last cell that there is */
    wide plane_corner[2];
    wide_int stride, row_mask;
    wide middle;       /* of a window, from its first texel */
    wide slopes[2][3]; /* an edge's steps in the table of half-planes, per texel */
    wide bases[3];     /* its step if the anchor is at the window's middle */
    wide rows[3], row_turns[3];
} window_terms;

/* At level 0 an entry is a cell. Above it, an entry spans all the cells that read its texels, which under the
 * linear filter begin one texel early. */
DP_NOINLINE void find_window_terms(const triangle *tri, uint32_t level, float size, window_terms *out) {
    const float entry = (float)(1u << level), early = level && !tri->mip->nearest ? 1.0f : 0;
    const dp_placements *placed = tri->placed;
    const size_t lane = tri->lane;
    const float per_texel = DP_STEPS_PER_ENTRY / entry;
    UNROLLED for (int a = 0; a < 2; a++) {
        out->centre[a] = wide_of(size * tri->centre[a]);
        out->reach[a] = wide_of(size * tri->half[a] + tri->shape.guard[a]);
        out->spans[a] = wide_of(tri->spans[a]);
        out->plane_corner[a] = wide_of(tri->plane_corner[a]);
    }
    out->stride = wide_int_of((int32_t)tri->mip->levels[level].stride);
    out->row_mask = wide_int_of(DP_WINDOW - 1);
    out->middle = wide_of(4 * entry - early / 2);
    UNROLLED for (int e = 0; e < 3; e++) {
        const float reach = (entry + early) / 2 + edge_reach(tri, e, size);
        out->slopes[0][e] = wide_of(placed->normals[0][e][lane] * -per_texel);
        out->slopes[1][e] = wide_of(placed->normals[1][e][lane] * -per_texel);
        out->bases[e] =
            wide_of(DP_MIDDLE_STEP - 0.01f - reach * per_texel); /* the hundredth is for rounding */
        out->rows[e] = wide_of(placed->rows[e][lane]);
        out->row_turns[e] = wide_of(placed->row_turns[e][lane]);
    }
}

/* The cells that subtriangles' samples may fall in. `sign` is -1 for one that is upside down. */
DP_INLINE void find_cells(const window_terms *terms, const wide anchor[2], wide sign, wide first[2],
                          wide last[2]) {
    UNROLLED for (int a = 0; a < 2; a++) {
        const wide centre = mad(sign, terms->centre[a], anchor[a]);
        first[a] = wide_whole(wide_max(sub(centre, terms->reach[a]), wide_of(0)));
        last[a] = wide_whole(wide_min(add(centre, terms->reach[a]), terms->spans[a]));
    }
}

/* Fills the lanes from `at` on. Returns those whose boxes the pyramid does not hold in one piece: their
 * windows start at their boxes, and must not be read. At level 0 there are none, as the pyramid has a
 * window's margin. */
DP_INLINE uint32_t place_windows(const triangle *tri, const window_terms *terms, uint32_t level,
                                 const wide anchor[2], wide sign, const wide first[2], const wide last[2],
                                 windows *out, size_t at) {
    const dp_sampled_mip *mip = tri->mip;
    const float entry_size = (float)(1u << level), reach = level && !mip->nearest ? 1.0f : 0;
    wide start[2], span[2], to_middle[2];
    wide_int entry[2];
    uint32_t placed = ALL_LANES;
    UNROLLED for (int a = 0; a < 2; a++) {
        const dp_axis *axis = &mip->axes[a];
        start[a] = add(first[a], terms->plane_corner[a]);
        span[a] = level ? add(sub(last[a], first[a]), reach) : sub(last[a], first[a]);
        if (tri->in_planes)
            continue;
        start[a] = axis->periodic ? wide_modulo(start[a], axis) : start[a];
        if (!level) {
            start[a] = wide_clamp(start[a], 0, (float)(axis->size - DP_WINDOW));
            continue;
        }
        const wide_mask fits = wide_and(wide_at_most(wide_of(0), start[a]),
                                        wide_less(add(start[a], span[a]), wide_of((float)axis->size)));
        placed &= level < mip->level_count ? wide_bits(fits) : 0;
        start[a] = wide_select(fits, start[a], wide_of(0));
    }
    UNROLLED for (int a = 0; a < 2; a++) {
        wide window = first[a];
        entry[a] = wide_truncate(level ? mul(start[a], 1 / entry_size) : start[a]);
        if (level) {
            const wide into = sub(start[a], mul(wide_from_int(entry[a]), entry_size));
            span[a] = wide_whole(mul(add(into, span[a]), 1 / entry_size));
            window = sub(window, into);
        }
        wide_store(out->starts[a] + at, window);
        to_middle[a] = mul(add(sub(window, anchor[a]), terms->middle), sign);
    }
    const wide_int bands = wide_int_mul(wide_int_shift_down(entry[1], 3), terms->stride);
    wide_int_store(out->offsets + at, wide_int_add(bands, entry[0]));
    wide_int_store(out->shifts + at, wide_int_and(entry[1], terms->row_mask));
    wide_int_store(out->extents + at, wide_truncate(mad(span[0], (float)DP_WINDOW, span[1])));
    UNROLLED for (int e = 0; e < 3; e++) {
        const wide step =
            mad(to_middle[0], terms->slopes[0][e], mad(to_middle[1], terms->slopes[1][e], terms->bases[e]));
        const wide row = mad(sign, terms->row_turns[e], terms->rows[e]);
        wide_int_store(out->edges[e] + at, wide_truncate(add(wide_clamp(step, 0, DP_STEPS - 1), row)));
    }
    return placed ^ ALL_LANES;
}

DP_INLINE uint64_t window_bits(const uint8_t *plane, size_t stride, const windows *w, size_t i) {
    return read_bands(plane + (uint32_t)w->offsets[i], stride, (uint32_t)w->shifts[i]);
}

/* The entries in the box that its subtriangle touches. */
DP_INLINE uint64_t covered_entries(const uint64_t *half_planes, const windows *w, size_t i) {
    return window_masks[(uint32_t)w->extents[i]] &
           touched_entries(half_planes, w->edges[0][i], w->edges[1][i], w->edges[2][i]);
}

#endif
