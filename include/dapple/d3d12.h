/* DXR 1.2's descriptions of a micromap array and of a geometry's use of it, from a layout for DAPPLE_API_DXR.
 * All is inline, and compiles against your own Direct3D 12 headers. docs/d3d12.md has the steps. */
#ifndef DAPPLE_D3D12_H
#define DAPPLE_D3D12_H

#include "layout.h"

#ifndef __d3d12_h__ /* it may have come as <directx/d3d12.h> */
#include <d3d12.h>
#endif
#include <string.h>

#ifndef D3D12_RAYTRACING_OPACITY_MICROMAP_ARRAY_BYTE_ALIGNMENT
#error "This d3d12.h has no opacity micromaps; use one with DXR 1.2, from the Agility SDK or DirectX-Headers"
#endif

/* For the array's prebuild info and its build. `upload` is the device's copy of the layout's bytes. The
 * result points to `storage`, which this fills in and which points into `layout`. */
static inline D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS
dapple_d3d12_array_inputs(const dapple_layout *layout, D3D12_GPU_VIRTUAL_ADDRESS upload,
                          D3D12_RAYTRACING_OPACITY_MICROMAP_ARRAY_DESC *storage) {
    D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS inputs;
    storage->NumOmmHistogramEntries = layout->usage_count;
    storage->pOmmHistogram = (const D3D12_RAYTRACING_OPACITY_MICROMAP_HISTOGRAM_ENTRY *)layout->usage;
    storage->InputBuffer = upload + layout->states_offset;
    storage->PerOmmDescs.StartAddress = upload + layout->records_offset;
    storage->PerOmmDescs.StrideInBytes = sizeof(dapple_record);
    memset(&inputs, 0, sizeof inputs);
    inputs.Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_ARRAY;
    inputs.Flags = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_PREFER_FAST_TRACE;
    inputs.NumDescs = 1;
    inputs.DescsLayout = D3D12_ELEMENTS_LAYOUT_ARRAY;
    inputs.pOpacityMicromapArrayDesc = storage;
    return inputs;
}

/* What a geometry with a micromap points to. It must stay in place until the BLAS build is recorded. */
typedef struct dapple_d3d12_geometry {
    D3D12_RAYTRACING_GEOMETRY_TRIANGLES_DESC triangles;
    D3D12_RAYTRACING_GEOMETRY_OMM_LINKAGE_DESC linkage;
} dapple_d3d12_geometry;

/* Turns your description of a mesh's triangles into one with its micromap. `array` is the result of the
 * array's build. A mesh with no micromap stays as it is. Returns false, and changes nothing, if the layout is
 * not for DXR or lacks the mesh, or if the geometry is not plain triangles of the number that was baked. */
static inline bool dapple_d3d12_attach(const dapple_layout *layout, uint32_t mesh,
                                       D3D12_GPU_VIRTUAL_ADDRESS upload, D3D12_GPU_VIRTUAL_ADDRESS array,
                                       D3D12_RAYTRACING_GEOMETRY_DESC *geometry,
                                       dapple_d3d12_geometry *storage) {
    if (layout->api != DAPPLE_API_DXR || mesh >= layout->mesh_count)
        return false;
    const dapple_layout_mesh *from = &layout->meshes[mesh];
    if (!from->index_size)
        return true;
    const D3D12_RAYTRACING_GEOMETRY_TRIANGLES_DESC *triangles = &geometry->Triangles;
    if (geometry->Type != D3D12_RAYTRACING_GEOMETRY_TYPE_TRIANGLES ||
        (triangles->IndexFormat == DXGI_FORMAT_UNKNOWN ? triangles->VertexCount : triangles->IndexCount) /
                3 !=
            from->triangle_count)
        return false;
    storage->triangles = *triangles;
    storage->linkage.OpacityMicromapIndexBuffer.StartAddress = upload + from->index_offset;
    storage->linkage.OpacityMicromapIndexBuffer.StrideInBytes = from->index_size;
    storage->linkage.OpacityMicromapIndexFormat = from->index_size == 1   ? DXGI_FORMAT_R8_UINT
                                                  : from->index_size == 2 ? DXGI_FORMAT_R16_UINT
                                                                          : DXGI_FORMAT_R32_UINT;
    storage->linkage.OpacityMicromapBaseLocation = from->base_record;
    storage->linkage.OpacityMicromapArray = array;
    geometry->Type = D3D12_RAYTRACING_GEOMETRY_TYPE_OMM_TRIANGLES;
    geometry->OmmTriangles.pTriangles = &storage->triangles;
    geometry->OmmTriangles.pOmmLinkage = &storage->linkage;
    return true;
}

#endif
