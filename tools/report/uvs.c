/* What a mesh's UVs are like, whatever a bake makes of them. */
#include "base/memory.h"
#include "base/surface_points.h"
#include "report/measurements.h"

static bool repeats(dapple_wrap wrap) {
    return wrap == DAPPLE_WRAP_REPEAT || wrap == DAPPLE_WRAP_MIRROR;
}

static void add_triangle(const dapple_material *material, double uvs[3][2], double share,
                         dp_measurements *measured) {
    const dapple_image *image = dp_tested_image(material);
    double longest = 0, span = 0;
    for (int corner = 0; corner < 3; corner++) {
        const double du = fabs(uvs[corner][0] - uvs[(corner + 1) % 3][0]);
        const double dv = fabs(uvs[corner][1] - uvs[(corner + 1) % 3][1]);
        longest = DP_MAX(longest, DP_MAX(du * image->width, dv * image->height));
        span = DP_MAX(span, repeats(material->sampler.wrap_u) ? du : 0);
        span = DP_MAX(span, repeats(material->sampler.wrap_v) ? dv : 0);
    }
    const double area =
        (uvs[1][0] - uvs[0][0]) * (uvs[2][1] - uvs[0][1]) - (uvs[2][0] - uvs[0][0]) * (uvs[1][1] - uvs[0][1]);
    measured->texels += share * longest;
    measured->tiled += span > DP_TILED_REPEATS ? share : 0;
    measured->collapsed += area == 0 ? share : 0;
}

void dp_measure_uvs(const dapple_mesh *mesh, dp_measurements *measured) {
    const double total = dp_mesh_weight(mesh);
    for (uint32_t t = 0; mesh->surface.material->texture && t < mesh->triangle_count; t++) {
        double uvs[3][2];
        if (dp_triangle_uvs(mesh, t, uvs))
            add_triangle(mesh->surface.material, uvs, dp_triangle_share(mesh, t, total), measured);
        else
            measured->broken_triangles++;
    }
}
