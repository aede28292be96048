/* KHR_draco_mesh_compression: from the extension's JSON to accessors that read like any other. */
#ifndef DP_GLTF_DRACO_H
#define DP_GLTF_DRACO_H

#include "base/workers.h"
#include "scene/gltf/primitives.h"

/* Decodes, in parallel, the wanted primitives that Draco holds. That can correct their counts. */
void dp_decompress_primitives(dp_gltf *gltf, dp_gltf_primitives *primitives, dp_workers *workers);

#endif
