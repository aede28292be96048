/* All that micromaps add to an engine's BLAS build. */
#include "micromaps.h"

#include <stdlib.h>

D3D12_GPU_VIRTUAL_ADDRESS build_blas(d3d12_gpu *gpu, const dapple_set *set,
                                     D3D12_RAYTRACING_GEOMETRY_DESC *geometries) {
    const dapple_layout_options options = {.api = DAPPLE_API_DXR};
    dapple_layout *layout;
    void *mapped;
    CHECK(dapple_layout_create(set, &options, NULL, &layout, &error));
    const D3D12_GPU_VIRTUAL_ADDRESS upload = create_upload(gpu, layout->bytes, &mapped);
    CHECK(dapple_layout_write(layout, 0, layout->bytes, mapped, &error));

    D3D12_RAYTRACING_OPACITY_MICROMAP_ARRAY_DESC array_desc;
    const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS array_inputs =
        dapple_d3d12_array_inputs(layout, upload, &array_desc);
    const D3D12_GPU_VIRTUAL_ADDRESS array = build_structure(gpu, &array_inputs);

    dapple_d3d12_geometry *storage = calloc(set->mesh_count, sizeof *storage);
    if (!storage)
        exit_with_error("out of memory");
    for (uint32_t m = 0; m < set->mesh_count; m++)
        if (!dapple_d3d12_attach(layout, m, upload, array, &geometries[m], &storage[m]))
            exit_with_error("a mesh has changed since it was baked");
    const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS blas_inputs = {
        .Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL,
        .NumDescs = set->mesh_count,
        .pGeometryDescs = geometries};
    const D3D12_GPU_VIRTUAL_ADDRESS blas = build_structure(gpu, &blas_inputs);
    free(storage);
    dapple_layout_destroy(layout);
    return blas;
}
