/* OptiX's descriptions of a micromap array and of a geometry's use of it, from a layout for DAPPLE_API_OPTIX.
 * All is inline, and compiles against your own OptiX headers. docs/optix.md has the steps. */
#ifndef DAPPLE_OPTIX_H
#define DAPPLE_OPTIX_H

#include "layout.h"

#include <optix_types.h>
#include <string.h>

/* For optixOpacityMicromapArrayComputeMemoryUsage() and optixOpacityMicromapArrayBuild(). `upload` is the
 * device's copy of the layout's bytes. The result points into `layout`. */
static inline OptixOpacityMicromapArrayBuildInput dapple_optix_array_input(const dapple_layout *layout,
                                                                           CUdeviceptr upload) {
    OptixOpacityMicromapArrayBuildInput input;
    memset(&input, 0, sizeof input);
    input.flags = OPTIX_OPACITY_MICROMAP_FLAG_PREFER_FAST_TRACE;
    input.inputBuffer = upload + layout->states_offset;
    input.perMicromapDescBuffer = upload + layout->records_offset;
    input.numMicromapHistogramEntries = layout->usage_count;
    input.micromapHistogramEntries = (const OptixOpacityMicromapHistogramEntry *)layout->usage;
    return input;
}

/* For OptixBuildInputTriangleArray.opacityMicromap. `array` is the output of the array's build. A mesh with
 * no micromap gets the description of none. The result points into `layout`. */
static inline OptixBuildInputOpacityMicromap dapple_optix_geometry_input(const dapple_layout *layout,
                                                                         uint32_t mesh, CUdeviceptr upload,
                                                                         CUdeviceptr array) {
    const dapple_layout_mesh *from = &layout->meshes[mesh];
    OptixBuildInputOpacityMicromap input;
    memset(&input, 0, sizeof input);
    if (!from->index_size)
        return input;
    input.indexingMode = OPTIX_OPACITY_MICROMAP_ARRAY_INDEXING_MODE_INDEXED;
    input.opacityMicromapArray = array;
    input.indexBuffer = upload + from->index_offset;
    input.indexSizeInBytes = from->index_size;
    input.indexOffset = from->base_record;
    input.numMicromapUsageCounts = from->usage_count;
    input.micromapUsageCounts = (const OptixOpacityMicromapUsageCount *)from->usage;
    return input;
}

#endif
