/* What stays the same all the way down one triangle, and the nodes on the way. Positions are floats from
 * the corner of the triangle's box. Each is computed afresh from exact barycentrics, so errors do not grow
 * with depth. Arrays go by axis. */
#ifndef DP_WALK_H
#define DP_WALK_H

#include "core/bake/cpu/kernel.h"
#include "core/bake/cpu/kernel/pattern.h"
#include "core/bake/cpu/kernel/wide.h"

/* Drivers' 8-bit filters were measured up to 0.98/255 beyond what their fractions explain. */
#define BLEND_MARGIN (1.26f / 255)

typedef struct walk {
    const dp_layer *layer;
    dp_trace_mode mode;
    int32_t corner[2];                      /* of the box */
    float image_corner[2], plane_corner[2]; /* the same in the image and the planes, less whole periods */
    float spans[2];                         /* from there to its last cell */
    float origin[2];
    float edges[2][3], inverses[2][3]; /* the third runs from corner 1 to corner 2 */
    float low[2], high[2], guard[2];
    float extent, area; /* in texels; twice the area, with a sign */
    float bow;    /* times a cell's twist, the most that alpha strays from the plane through the corners */
    float margin; /* for the blend's own error, in raw texel values */
    bool inside;  /* the box needs no wrapping */
    dp_sides sides;

    bool shaded, varying; /* vertex alpha is not 1, and is not constant */
    float alpha, alpha_edges[2], alpha_slack;

    /* See cover.h. */
    bool has_ramps;
    float normals[2][4], leads[4]; /* by edge, and padded for vectors */
    int8_t ramps[2][3][64];

    uint32_t *out;
} walk;

/* A triangle with the whole one's shape: its anchor, and its edges over the whole one's. */
typedef struct part {
    float u, v;
    float scale; /* negative if it is upside down */
} part;

/* A part whose children are worked on together. `step` is an upright child's scale. */
typedef struct node {
    float u, v, step;
    const pattern *pattern;
} node;

DP_INLINE part child_part(const node *n, uint32_t child) {
    return (part){n->u + n->pattern->child_i[child] * n->step, n->v + n->pattern->child_j[child] * n->step,
                  child_signs[child] * n->step};
}

DP_INLINE node child_node(const node *n, uint32_t child) {
    const part below = child_part(n, child);
    return (node){below.u, below.v, below.scale / 4, &whole_patterns[n->pattern->mirrored >> 2 * child & 1]};
}

/* For floats and for vectors. */
#define POSITION(w, axis, u, v) ((w)->origin[axis] + ((u) * (w)->edges[axis][0] + (v) * (w)->edges[axis][1]))

#define ALPHA_AT(w, u, v) ((w)->alpha + ((u) * (w)->alpha_edges[0] + (v) * (w)->alpha_edges[1]))

/* The cells that a part's samples may fall in, from the walk's corner. */
DP_INLINE dp_box cells_of(const walk *w, part p) {
    dp_box cells;
    for (int a = 0; a < 2; a++) {
        const float at = POSITION(w, a, p.u, p.v), one_end = p.scale * w->low[a],
                    other_end = p.scale * w->high[a];
        const float low = at + DP_MIN(one_end, other_end) - w->guard[a];
        const float high = at + DP_MAX(one_end, other_end) + w->guard[a];
        cells.first[a] = (int32_t)DP_MAX(low, 0);
        cells.last[a] = (int32_t)DP_MIN(high, w->spans[a]);
    }
    return cells;
}

/* The texels that those cells read, in the layer's coordinates. */
DP_INLINE dp_box texels_of(const walk *w, const dp_box *cells) {
    const int32_t reach = !w->layer->nearest;
    return (dp_box){{w->corner[0] + cells->first[0], w->corner[1] + cells->first[1]},
                    {w->corner[0] + cells->last[0] + reach, w->corner[1] + cells->last[1] + reach}};
}

/* The sides that hold all over a part, or those that hold `somewhere` in it. */
static dp_sides sides_over(const walk *w, part p, bool somewhere) {
    if (!w->varying)
        return w->sides;
    const float alpha = ALPHA_AT(w, p.u, p.v);
    const float first = p.scale * w->alpha_edges[0], second = p.scale * w->alpha_edges[1];
    const float least = alpha + DP_MIN(DP_MIN(first, second), 0) - w->alpha_slack, low = DP_MAX(least, 0);
    const float high = alpha + DP_MAX(DP_MAX(first, second), 0) + w->alpha_slack;
    return dp_sides_of(&w->layer->test, w->layer->one, somewhere ? high : low, somewhere ? low : high);
}

DP_INLINE void begin_walk(walk *w, const dp_trace *trace) {
    const float *alphas = trace->corners->alphas;
    w->layer = trace->layer;
    w->mode = trace->mode;
    w->sides = trace->layer->sides;
    w->shaded = dp_is_shaded(trace->corners);
    w->varying = w->shaded && (alphas[1] != alphas[0] || alphas[2] != alphas[0]);
    if (!w->shaded)
        return;
    w->alpha = alphas[0];
    w->alpha_edges[0] = alphas[1] - alphas[0];
    w->alpha_edges[1] = alphas[2] - alphas[0];
    w->alpha_slack = DP_ALPHA_SLACK * DP_MAX(DP_MAX(alphas[0], alphas[1]), alphas[2]);
    /* Varying alpha is multiplied into the samples, which only nominate: each child gets its own sides. */
    dp_alpha_test test = w->layer->test;
    test.tolerance = w->varying ? 0 : test.tolerance;
    const float alpha = w->varying ? 1 : alphas[0];
    w->sides = dp_sides_of(&test, w->layer->one, alpha, alpha);
    /* The planes cannot vouch for texels above 1. */
    if (!w->varying && w->sides.opaque_from > w->layer->one)
        w->sides.opaque_from = INFINITY;
}

/* For a triangle that its box does not settle. */
DP_INLINE void place_walk(walk *w, const dp_patch *patch, const dp_box *box) {
    const dp_layer *layer = w->layer;
    w->inside = true;
    for (int a = 0; a < 2; a++) {
        const dp_axis *axis = &layer->axes[a];
        const int32_t span = box->last[a] - box->first[a];
        const int32_t start = axis->period ? dp_modulo(box->first[a], axis->period) : box->first[a];
        w->inside &= start >= 0 && start + span < axis->texels;
        w->corner[a] = box->first[a];
        w->image_corner[a] = (float)start;
        w->plane_corner[a] = (float)(axis->periodic ? start : box->first[a] - axis->origin);
        w->spans[a] = (float)(span - !layer->nearest);
        w->origin[a] = (float)(patch->origin[a] - box->first[a]);
        w->edges[a][0] = (float)patch->edges[a][0];
        w->edges[a][1] = (float)patch->edges[a][1];
        w->edges[a][2] = (float)(patch->edges[a][1] - patch->edges[a][0]);
        for (int e = 0; e < 3; e++)
            w->inverses[a][e] = 1 / (fabsf(w->edges[a][e]) > 1e-20f ? w->edges[a][e] : 1e-20f);
        w->low[a] = (float)patch->low[a];
        w->high[a] = (float)patch->high[a];
        w->guard[a] = (float)patch->guard[a];
    }
    w->bow = 0;
    for (int e = 0; e < 3; e++)
        w->bow = DP_MAX(fabsf(w->edges[0][e] * w->edges[1][e]) * 0.3334f, w->bow);
    w->extent = (float)dp_patch_extent(patch);
    w->area = (float)(patch->edges[0][0] * patch->edges[1][1] - patch->edges[0][1] * patch->edges[1][0]);
    w->margin = BLEND_MARGIN * layer->one;
    w->has_ramps = false;
}

#endif
