/* What a back end may ask of the bake in progress. */
#include "core/bake/baker.h"

#include "base/memory.h"

const dapple_mesh *dapple_baker_meshes(const dapple_baker *baker) {
    return baker->meshes;
}

const dapple_host *dapple_baker_host(const dapple_baker *baker) {
    return &baker->workers.host;
}

dapple_status dapple_baker_parallel_for(dapple_baker *baker, uint32_t count, uint32_t grain,
                                        dp_range_work work, void *context, dapple_error *error) {
    return dp_parallel_ranges(&baker->workers, count, DP_MAX(grain, 1), work, context, error);
}

/* Kept within the corners' range, which is all that the mips have been readied for. */
static float interpolate(float first, float second, float third, float u, float v) {
    const float value = first + u * (second - first) + v * (third - first);
    return fminf(fmaxf(value, fminf(fminf(first, second), third)), fmaxf(fmaxf(first, second), third));
}

/* The very micro-triangle that holds the point, as it matters how that lies on the texels. */
static dp_corners probe_corners(const dp_corners *whole, const dp_probe *probe) {
    const float cells = (float)(1u << probe->depth), x = probe->u * cells, y = probe->v * cells;
    const float upside_down = x - floorf(x) + (y - floorf(y)) > 1 ? 1 : 0;
    const float u = (floorf(x) + upside_down) / cells, v = (floorf(y) + upside_down) / cells,
                size = (1 - 2 * upside_down) / cells;
    dp_corners part;
    for (int c = 0; c < 3; c++) {
        const float at_u = u + (c == 1 ? size : 0), at_v = v + (c == 2 ? size : 0);
        for (int a = 0; a < 2; a++)
            part.uvs[c][a] = interpolate(whole->uvs[0][a], whole->uvs[1][a], whole->uvs[2][a], at_u, at_v);
        part.alphas[c] = interpolate(whole->alphas[0], whole->alphas[1], whole->alphas[2], at_u, at_v);
    }
    if (!dp_has_vertex_alpha(&part))
        memcpy(part.alphas, whole->alphas, sizeof part.alphas);
    return part;
}

dp_corners dp_job_corners(const dapple_baker *baker, const dapple_job *job, const dp_mip_view *view) {
    const dp_corners whole =
        dp_read_triangle(&baker->meshes[job->mesh], view->surface, &view->mapping, job->triangle);
    return job->probe ? probe_corners(&whole, &baker->probes[job->id]) : whole;
}

void dapple_baker_corners(const dapple_baker *baker, const dapple_job *job, uint32_t surface, float uvs[3][2],
                          float alphas[3]) {
    const dp_material_class *kind = &baker->classes.of_mesh[job->mesh];
    const dp_mip_view *view = kind->views;
    while (view->surface < surface && view + 1 < kind->views + kind->view_count)
        view++;
    const dp_corners corners = dp_job_corners(baker, job, view);
    memcpy(uvs, corners.uvs, sizeof corners.uvs);
    memcpy(alphas, corners.alphas, sizeof corners.alphas);
}
