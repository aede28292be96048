/* What stays the same all the way down one triangle, and the nodes on the way. Positions are floats from
 * the corner of the triangle's box. Each is computed afresh from exact barycentrics, so errors do not grow
 * with depth. Arrays go by axis. */
#ifndef DP_TRIANGLE_H
#define DP_TRIANGLE_H

#include "core/bake/cpu/half_planes.h"
#include "core/bake/cpu/kernel.h"
#include "core/bake/cpu/kernel/node_layout.h"
#include "core/bake/cpu/kernel/wide.h"

#include "shared/cell_test.h"

#define BATCH_NODES 64 /* that are classified together; tuned with the speed suite */

/* Reads cells that lie within a packed image, with two loads each. */
typedef struct direct_reader {
    wide_int stride;
    /* The rows of the first cell: of the triangle's box if all of that is `inside` the image, or of the
     * image. */
    const uint8_t *upper, *lower;
    float cells[2]; /* how many the image has that need no wrapping; 0 unless it is packed */
    bool inside;
} direct_reader;

typedef struct triangle {
    /* What the inner loops read is held as vectors, which they can take straight from memory. */
    dp_cell_terms cell;
    direct_reader reader;
    wide limits[3]; /* `thresholds`, in its order */

    const dp_sampled_mip *mip;
    const dp_placements *placed; /* what is read often is copied from here */
    size_t lane;
    dp_classify_mode mode;
    int32_t corner[2];                      /* of the box */
    float image_corner[2], plane_corner[2]; /* the same in the image and the planes, less whole periods */
    float spans[2];                         /* from there to its last cell */
    float origin[2];
    dp_cell_triangle shape;
    float centre[2], half[2]; /* of the bounds, from the origin; half their size */
    float extent;             /* the longer side of the bounds, in texels */
    float curvature; /* times a cell's twist, the most that alpha strays from the plane through the corners */
    bool in_planes;  /* the pyramid holds the box in one piece */
    /* Shortcuts that bound the work; see precision.h. */
    bool by_box;     /* subtriangles are known only if their bounding boxes are */
    bool by_planes;  /* they are known only if they touch no miss at `finest_level` of the pyramid */
    bool by_corners; /* small ones are known only if small_children.h proves them without the exact test */
    uint32_t finest_level;
    dp_thresholds thresholds;

    bool has_alpha, alpha_varies; /* vertex alpha is not 1, and is not constant */
    float alpha, alpha_edges[2], alpha_slack;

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
    float anchor[2]; /* in texels */
    const layout *layout;
} node;

DP_INLINE subtriangle child_of(const node *n, uint32_t child) {
    return (subtriangle){n->u + n->layout->child_i[child] * n->step,
                         n->v + n->layout->child_j[child] * n->step, child_signs[child] * n->step};
}

DP_INLINE float position(const triangle *tri, int axis, float u, float v) {
    return tri->origin[axis] + (u * tri->shape.edges[axis][0] + v * tri->shape.edges[axis][1]);
}

DP_INLINE float vertex_alpha(const triangle *tri, float u, float v) {
    return tri->alpha + (u * tri->alpha_edges[0] + v * tri->alpha_edges[1]);
}

/* Of a subtriangle of this size, across the longer side of its bounds. It is NaN for a point. */
DP_INLINE float width_of(const triangle *tri, float size) {
    return fabsf(tri->shape.area) * size / tri->extent;
}

/* How far a subtriangle's samples may lie behind its anchor, along an edge's inward normal. */
DP_INLINE float edge_reach(const triangle *tri, int edge, float size) {
    return tri->placed->reaches[edge][tri->lane] + (edge == 2 ? size * tri->placed->height[tri->lane] : 0);
}

DP_INLINE node node_at(const triangle *tri, float u, float v, float step, const layout *children) {
    return (node){u, v, step, {position(tri, 0, u, v), position(tri, 1, u, v)}, children};
}

DP_INLINE node child_node(const triangle *tri, const node *n, uint32_t child) {
    const subtriangle below = child_of(n, child);
    return node_at(tri, below.u, below.v, below.scale / 4,
                   &full_layouts[n->layout->mirrored >> 2 * child & 1]);
}

DP_INLINE uint32_t upside_down(const node *n) {
    return n->step < 0 ? ~UPSIDE_DOWN : UPSIDE_DOWN;
}

/* A vector of points, each (i, j) children's edges from a node's anchor. */
DP_INLINE void lattice_points(const triangle *tri, const node *n, const float *i, const float *j,
                              wide at[2]) {
    const wide u = mul(wide_load(i), n->step), v = mul(wide_load(j), n->step);
    for (int a = 0; a < 2; a++)
        at[a] = add(mad(u, tri->cell.edges[a][0], mul(v, tri->cell.edges[a][1])), n->anchor[a]);
}

/* Vertex alpha at such points. */
DP_INLINE wide alpha_at(const triangle *tri, const node *n, const float *i, const float *j) {
    const wide u = mad(wide_load(i), n->step, n->u), v = mad(wide_load(j), n->step, n->v);
    return add(mad(u, tri->alpha_edges[0], mul(v, tri->alpha_edges[1])), tri->alpha);
}

/* The cells that a subtriangle's samples may fall in, from the corner of the triangle's box. */
DP_INLINE dp_box cells_of(const triangle *tri, subtriangle p) {
    dp_box cells;
    for (int a = 0; a < 2; a++) {
        const float centre = position(tri, a, p.u, p.v) + p.scale * tri->centre[a];
        const float reach = fabsf(p.scale) * tri->half[a] + tri->shape.guard[a];
        cells.first[a] = (int32_t)DP_MAX(centre - reach, 0);
        cells.last[a] = (int32_t)DP_MIN(centre + reach, tri->spans[a]);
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
DP_INLINE dp_thresholds thresholds_over(const triangle *tri, subtriangle p, bool somewhere) {
    if (!tri->alpha_varies)
        return tri->thresholds;
    return dp_thresholds_over(tri->mip->test, tri->mip->one, vertex_alpha(tri, p.u, p.v),
                              p.scale * tri->alpha_edges[0], p.scale * tri->alpha_edges[1], tri->alpha_slack,
                              somewhere);
}

/* The one that a subtriangle must pass all over to be on a side. */
DP_INLINE float threshold_over(const triangle *tri, subtriangle p, uint32_t side) {
    return side == DAPPLE_OPAQUE ? thresholds_over(tri, p, false).opaque_from
                                 : thresholds_over(tri, p, false).transparent_below;
}

DP_INLINE void begin_triangle(triangle *tri, const dp_kernel_input *input) {
    const float *alphas = input->alphas;
    tri->mip = input->mip;
    tri->mode = input->mode;
    tri->thresholds = input->mip->thresholds;
    tri->has_alpha = alphas[0] != 1 || alphas[1] != 1 || alphas[2] != 1;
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

/* For a triangle within DP_FAR of the origin. */
DP_INLINE void place_triangle(triangle *tri, const dp_placements *placed, size_t lane) {
    const dp_sampled_mip *mip = tri->mip;
    tri->placed = placed;
    tri->lane = lane;
    tri->in_planes = true;
    UNROLLED for (int a = 0; a < 2; a++) {
        const dp_axis *axis = &mip->axes[a];
        const int32_t first = placed->first[a][lane], span = placed->last[a][lane] - first;
        const int32_t in_plane = axis->periodic ? placed->in_image[a][lane] : first - axis->origin;
        tri->in_planes &= (in_plane >= 0) & (in_plane + span + DP_WINDOW <= axis->size);
        tri->corner[a] = first;
        tri->image_corner[a] = (float)placed->in_image[a][lane];
        tri->plane_corner[a] = (float)in_plane;
        tri->spans[a] = (float)(span - !mip->nearest);
        tri->origin[a] = placed->origin[a][lane];
        UNROLLED for (int e = 0; e < 3; e++) {
            tri->shape.edges[a][e] = placed->edges[a][e][lane];
            tri->shape.inverses[a][e] = placed->inverses[a][e][lane];
        }
        tri->centre[a] = placed->centre[a][lane];
        tri->half[a] = placed->half[a][lane];
        tri->shape.guard[a] = placed->guard[a][lane];
    }
    tri->curvature = placed->curvature[lane];
    tri->extent = 2 * DP_MAX(tri->half[0], tri->half[1]);
    tri->shape.area = placed->area[lane];
    tri->shape.margin = DP_BLEND_MARGIN * mip->one;
    dp_find_cell_terms(tri->shape, &tri->cell);
    tri->limits[0] = wide_of(tri->thresholds.transparent_below);
    tri->limits[1] = wide_of(tri->thresholds.opaque_from);
    tri->limits[2] = wide_of(tri->thresholds.middle);
}

#endif
