#ifndef MICROMAPS_H
#define MICROMAPS_H

#include "gpu.h"

/* Records a set's micromap array, and a BLAS of `geometries`, which describe its meshes' triangles. */
D3D12_GPU_VIRTUAL_ADDRESS build_blas(d3d12_gpu *gpu, const dapple_set *set,
                                     D3D12_RAYTRACING_GEOMETRY_DESC *geometries);

#endif
