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

void dapple_baker_corners(const dapple_baker *baker, const dapple_job *job, uint32_t surface, float uvs[3][2],
                          float alphas[3]) {
    const dp_material_class *kind = &baker->classes.of_mesh[job->mesh];
    const dp_mip_view *view = kind->views;
    while (view->surface < surface && view + 1 < kind->views + kind->view_count)
        view++;
    const dp_corners corners =
        dp_read_triangle(&baker->meshes[job->mesh], surface, &view->mapping, job->triangle);
    memcpy(uvs, corners.uvs, sizeof corners.uvs);
    memcpy(alphas, corners.alphas, sizeof corners.alphas);
}
