#include "core/mesh/complete.h"

#include "base/area.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "core/mesh/check.h"

enum {
    RUN_TRIANGLES = 1 << 14 /* about 0.1 ms of work, which is worth handing to a thread */
};

/* The weights follow the meshes. */
typedef struct completed {
    dapple_material material;
    dapple_mesh meshes[];
} completed;

typedef struct weighing {
    const dapple_mesh *mesh;
    float *weights;
} weighing;

static dapple_status weigh_triangles(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                     dapple_error *error) {
    (void)worker;
    (void)error;
    const weighing *job = context;
    const dapple_mesh mesh = *job->mesh;
    const dapple_attribute positions = mesh.positions;
    const size_t size = dp_type_size(positions.type), stride = positions.stride ? positions.stride : 3 * size;
    for (uint32_t t = first; t < end; t++) {
        uint32_t vertices[3];
        float corners[3][3];
        dp_read_corners(&mesh, t, vertices);
        for (size_t c = 0; c < 3; c++)
            for (size_t axis = 0; axis < 3; axis++)
                corners[c][axis] = dp_read_number(
                    (const uint8_t *)positions.data + vertices[c] * stride + axis * size, positions.type);
        double normal[3];
        dp_area_vector(corners[0], corners[1], corners[2], normal);
        job->weights[t] = dp_area_weight(dp_dot(normal, normal));
    }
    return DAPPLE_OK;
}

dapple_status dapple_area_weights(const dapple_mesh *mesh, float *weights, dapple_error *error) {
    DP_REQUIRE(mesh && ((mesh->positions.data && weights) || !mesh->triangle_count),
               "dapple_area_weights needs `weights`, and a mesh with positions");
    DP_TRY(dp_check_triangles(mesh, error));
    return weigh_triangles(&(weighing){mesh, weights}, 0, mesh->triangle_count, 0, error);
}

static uint32_t missing_weights(const dapple_mesh *mesh, bool weigh) {
    return weigh && mesh->positions.data && !mesh->weights ? mesh->triangle_count : 0;
}

dapple_status dp_complete_meshes(const dapple_mesh **meshes, uint32_t count, bool weigh, dp_workers *workers,
                                 void **memory, dapple_error *error) {
    const dapple_mesh *given = *meshes;
    size_t weight_count = 0;
    bool has_materials = true;
    for (uint32_t m = 0; m < count; m++) {
        weight_count += missing_weights(&given[m], weigh);
        has_materials &= given[m].surface.material != NULL;
    }
    if (has_materials && !weight_count)
        return DAPPLE_OK;
    completed *copy = *memory =
        dp_alloc(&workers->host, sizeof *copy + count * sizeof *given + weight_count * sizeof(float), 1);
    if (!copy)
        return DP_OUT_OF_MEMORY(error);
    copy->material = dapple_mask_material(NULL, 0.5f);
    *meshes = memcpy(copy->meshes, given, count * sizeof *given);
    float *weights = (void *)(copy->meshes + count);
    for (dapple_mesh *mesh = copy->meshes; mesh < copy->meshes + count; mesh++) {
        if (!mesh->surface.material)
            mesh->surface.material = &copy->material;
        if (!missing_weights(mesh, weigh))
            continue;
        DP_TRY(dp_parallel_ranges(workers, mesh->triangle_count, RUN_TRIANGLES, weigh_triangles,
                                  &(weighing){mesh, weights}, error));
        mesh->weights = weights;
        weights += mesh->triangle_count;
    }
    return DAPPLE_OK;
}
