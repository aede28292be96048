/* What stays the same all the way down one triangle, and the nodes on the way. Positions are floats from
 * the corner of the triangle's box. Each is computed afresh from exact barycentrics, so errors do not grow
 * with depth. Arrays go by axis. */
#ifndef DP_TRIANGLE_H
#define DP_TRIANGLE_H

#include "core/bake/cpu/kernel.h"
#include "core/bake/cpu/kernel/node_layout.h"
#include "core/bake/cpu/kernel/wide.h"
#include "core/bake/cpu/texel_triangle.h"

#include "shared/cell_test.h"

typedef struct triangle {
    const dp_sampled_mip *mip;
    dp_classify_mode mode;
    int32_t corner[2];                      /* of the box */
    float image_corner[2], plane_corner[2]; /* the same in the image and the planes, less whole periods */
    float spans[2];                         /* from there to its last cell */
    float origin[2];
    dp_cell_triangle shape;
    float low[2], high[2]; /* bounds, from the origin */
    float extent;          /* the longer of those, in texels */
    float curvature; /* times a cell's twist, the most that alpha strays from the plane through the corners */
    bool inside;     /* the box needs no wrapping */
    dp_thresholds thresholds;

    bool has_alpha, alpha_varies; /* vertex alpha is not 1, and is not constant */
    float alpha, alpha_edges[2], alpha_slack;

    /* See coverage.h. */
    bool has_ramps;
    float normals[2][4], edge_offsets[4]; /* by edge, and padded for vectors */
    int8_t ramps[2][3][64];

    uint32_t *out;
} triangle;

/* A scaled copy of the triangle. Its anchor, the copy of corner 0, lies at barycentrics (u, v). */
typedef struct subtriangle {
    float u, v;
    float scale; /* negative if it is upside down */
} subtriangle;

/* A subtriangle whose children are worked on together. `step` is an upright child's scale. */
typedef struct node {
    float u, v, step;
    const layout *layout;
} node;

DP_INLINE subtriangle child_of(const node *n, uint32_t child) {
    return (subtriangle){n->u + n->layout->child_i[child] * n->step,
                         n->v + n->layout->child_j[child] * n->step, child_signs[child] * n->step};
}

DP_INLINE node child_node(const node *n, uint32_t child) {
    const subtriangle below = child_of(n, child);
    return (node){below.u, below.v, below.scale / 4, &full_layouts[n->layout->mirrored >> 2 * child & 1]};
}

/* For floats and for vectors. */
#define POSITION(tri, axis, u, v) \
    ((tri)->origin[axis] + ((u) * (tri)->shape.edges[axis][0] + (v) * (tri)->shape.edges[axis][1]))

#define ALPHA_AT(tri, u, v) ((tri)->alpha + ((u) * (tri)->alpha_edges[0] + (v) * (tri)->alpha_edges[1]))

/* The cells that a subtriangle's samples may fall in, from the corner of the triangle's box. */
DP_INLINE dp_box cells_of(const triangle *tri, subtriangle p) {
    dp_box cells;
    for (int a = 0; a < 2; a++) {
        const float at = POSITION(tri, a, p.u, p.v), one_end = p.scale * tri->low[a],
                    other_end = p.scale * tri->high[a];
        const float low = at + DP_MIN(one_end, other_end) - tri->shape.guard[a];
        const float high = at + DP_MAX(one_end, other_end) + tri->shape.guard[a];
        cells.first[a] = (int32_t)DP_MAX(low, 0);
        cells.last[a] = (int32_t)DP_MIN(high, tri->spans[a]);
    }
    return cells;
}

/* The texels that those cells read, in the mip's coordinates. */
DP_INLINE dp_box texels_of(const triangle *tri, const dp_box *cells) {
    const int32_t reach = !tri->mip->nearest;
    return (dp_box){{tri->corner[0] + cells->first[0], tri->corner[1] + cells->first[1]},
                    {tri->corner[0] + cells->last[0] + reach, tri->corner[1] + cells->last[1] + reach}};
}

/* The thresholds that hold all over a subtriangle, or those that hold `somewhere` in it. */
static dp_thresholds thresholds_over(const triangle *tri, subtriangle p, bool somewhere) {
    if (!tri->alpha_varies)
        return tri->thresholds;
    return dp_thresholds_over(tri->mip->test, tri->mip->one, ALPHA_AT(tri, p.u, p.v),
                              p.scale * tri->alpha_edges[0], p.scale * tri->alpha_edges[1], tri->alpha_slack,
                              somewhere);
}

DP_INLINE void begin_triangle(triangle *tri, const dp_kernel_input *input) {
    const float *alphas = input->corners->alphas;
    tri->mip = input->mip;
    tri->mode = input->mode;
    tri->thresholds = input->mip->thresholds;
    tri->has_alpha = dp_has_vertex_alpha(input->corners);
    tri->alpha_varies = tri->has_alpha && (alphas[1] != alphas[0] || alphas[2] != alphas[0]);
    if (!tri->has_alpha)
        return;
    tri->alpha = alphas[0];
    tri->alpha_edges[0] = alphas[1] - alphas[0];
    tri->alpha_edges[1] = alphas[2] - alphas[0];
    tri->alpha_slack = DP_ALPHA_SLACK * DP_MAX(DP_MAX(alphas[0], alphas[1]), alphas[2]);
    /* Varying alpha is multiplied into the corner samples. Those only pick the candidates, each of which is
     * then tested against thresholds of its own. */
    dp_alpha_test test = tri->mip->test;
    test.tolerance = tri->alpha_varies ? 0 : test.tolerance;
    const float alpha = tri->alpha_varies ? 1 : alphas[0];
    tri->thresholds = dp_thresholds_of(test, tri->mip->one, alpha, alpha);
    /* The planes take a texel of 1 for opaque, so a threshold above that could not be tested. */
    if (!tri->alpha_varies && tri->thresholds.opaque_from > tri->mip->one)
        tri->thresholds.opaque_from = INFINITY;
}

/* For a triangle that its box does not settle. */
DP_INLINE void place_triangle(triangle *tri, const dp_texel_triangle *placed, const dp_box *box) {
    const dp_sampled_mip *mip = tri->mip;
    tri->inside = true;
    for (int a = 0; a < 2; a++) {
        const dp_axis *axis = &mip->axes[a];
        const int32_t span = box->last[a] - box->first[a];
        const int32_t start = axis->period ? dp_modulo(box->first[a], axis->period) : box->first[a];
        tri->inside &= start >= 0 && start + span < axis->texels;
        tri->corner[a] = box->first[a];
        tri->image_corner[a] = (float)start;
        tri->plane_corner[a] = (float)(axis->periodic ? start : box->first[a] - axis->origin);
        tri->spans[a] = (float)(span - !mip->nearest);
        tri->origin[a] = (float)(placed->origin[a] - box->first[a]);
        tri->shape.edges[a][0] = (float)placed->edges[a][0];
        tri->shape.edges[a][1] = (float)placed->edges[a][1];
        tri->shape.edges[a][2] = (float)(placed->edges[a][1] - placed->edges[a][0]);
        for (int e = 0; e < 3; e++)
            tri->shape.inverses[a][e] = dp_edge_inverse(tri->shape.edges[a][e]);
        tri->low[a] = (float)placed->low[a];
        tri->high[a] = (float)placed->high[a];
        tri->shape.guard[a] = (float)placed->guard[a];
    }
    /* A quadratic strays from its corners' plane by at most a third of its largest second-order edge term. */
    tri->curvature = 0;
    for (int e = 0; e < 3; e++)
        tri->curvature =
            DP_MAX(fabsf(tri->shape.edges[0][e] * tri->shape.edges[1][e]) * 0.3334f, tri->curvature);
    tri->extent = (float)dp_texel_triangle_extent(placed);
    tri->shape.area =
        (float)(placed->edges[0][0] * placed->edges[1][1] - placed->edges[0][1] * placed->edges[1][0]);
    tri->shape.margin = DP_BLEND_MARGIN * mip->one;
    tri->has_ramps = false;
}

#endif
