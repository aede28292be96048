/* Points spread evenly over a mesh, by its triangles' weights. */
#ifndef DP_SURFACE_POINTS_H
#define DP_SURFACE_POINTS_H

#include "base/mesh_arrays.h"

#include <math.h>

/* The barycentrics of point `number` in a sequence that covers a triangle evenly at any count. It is the R2
 * sequence, whose steps are 1/p and 1/p^2 for the plastic number p, folded from the square into the triangle.
 */
static inline void dp_triangle_point(uint32_t number, float *u, float *v) {
    double s = 0.5 + number * 0.7548776662466927, t = 0.5 + number * 0.5698402909980532;
    s -= (double)(uint64_t)s;
    t -= (double)(uint64_t)t;
    *u = (float)(s + t > 1 ? 1 - s : s);
    *v = (float)(s + t > 1 ? 1 - t : t);
}

/* A triangle's UVs after the material's transform. False if one is not finite. */
static inline bool dp_triangle_uvs(const dapple_mesh *mesh, uint32_t triangle, double uvs[3][2]) {
    const dapple_material *material = mesh->surface.material;
    uint32_t vertices[3];
    bool finite = true;
    dp_read_corners(mesh, triangle, vertices);
    for (int corner = 0; corner < 3; corner++) {
        float stored[2] = {0, 0};
        if (material->texture)
            dp_read_uv(&mesh->surface.uvs, vertices[corner], stored);
        for (int axis = 0; axis < 2; axis++) {
            const float *row = material->uv_transform[axis];
            uvs[corner][axis] = (double)row[0] * stored[0] + (double)row[1] * stored[1] + row[2];
            finite = finite && isfinite(uvs[corner][axis]);
        }
    }
    return finite;
}

static inline double dp_mesh_weight(const dapple_mesh *mesh) {
    double total = 0;
    for (uint32_t t = 0; mesh->weights && t < mesh->triangle_count; t++)
        total += mesh->weights[t];
    return mesh->weights ? total : mesh->triangle_count;
}

/* A triangle's part of the mesh, whose dp_mesh_weight() is `total`. If that is 0, all count the same. */
static inline double dp_triangle_share(const dapple_mesh *mesh, uint32_t triangle, double total) {
    return mesh->weights && total > 0 ? mesh->weights[triangle] / total : 1.0 / mesh->triangle_count;
}

typedef struct dp_surface_point {
    uint32_t triangle;
    float u, v;   /* barycentrics */
    double uv[2]; /* after the material's transform */
    double vertex_alpha;
} dp_surface_point;

typedef struct dp_surface_walk {
    const dapple_mesh *mesh;
    uint32_t count, taken, next_triangle;
    double total, reached;       /* the mesh's weight, and the share of it before next_triangle */
    double uvs[3][2], alphas[3]; /* of the triangle before that */
} dp_surface_walk;

static inline dp_surface_walk dp_surface_walk_start(const dapple_mesh *mesh, uint32_t count) {
    return (dp_surface_walk){
        .mesh = mesh, .count = mesh->triangle_count ? count : 0, .total = dp_mesh_weight(mesh)};
}

/* False once it has given `count` points. */
static inline bool dp_surface_walk_next(dp_surface_walk *walk, dp_surface_point *point) {
    const dapple_mesh *mesh = walk->mesh;
    if (walk->taken == walk->count)
        return false;
    const uint32_t before = walk->next_triangle;
    while (walk->next_triangle < mesh->triangle_count && !(walk->taken + 0.5 < walk->reached * walk->count))
        walk->reached += dp_triangle_share(mesh, walk->next_triangle++, walk->total);
    point->triangle = walk->next_triangle - 1;
    if (walk->next_triangle != before) {
        uint32_t vertices[3];
        dp_read_corners(mesh, point->triangle, vertices);
        dp_triangle_uvs(mesh, point->triangle, walk->uvs);
        for (int corner = 0; corner < 3; corner++)
            walk->alphas[corner] = dp_read_vertex_alpha(&mesh->surface.vertex_alpha, vertices[corner]);
    }
    dp_triangle_point(walk->taken++, &point->u, &point->v);
    for (int axis = 0; axis < 2; axis++)
        point->uv[axis] = walk->uvs[0][axis] + (walk->uvs[1][axis] - walk->uvs[0][axis]) * point->u +
                          (walk->uvs[2][axis] - walk->uvs[0][axis]) * point->v;
    point->vertex_alpha = walk->alphas[0] + (walk->alphas[1] - walk->alphas[0]) * point->u +
                          (walk->alphas[2] - walk->alphas[0]) * point->v;
    return true;
}

#endif
