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

#endif
