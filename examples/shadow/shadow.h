#ifndef SHADOW_H
#define SHADOW_H

#include "vulkan_setup.h"

#include <dapple/scene.h>

#define MAX_COUNT 4096 /* of primitives, geometries or instances */

/* What the shader knows of one geometry of a BLAS. */
typedef struct shadow_geometry {
    dapple_vk_lookup micromap;
    VkDeviceAddress indices, uvs, texels;
    uint32_t width, height;
    float cutoff;
    uint32_t first_triangle;
} shadow_geometry;

typedef struct shadow_constants {
    VkDeviceAddress tlas, geometries, results;
    float corner[2], cell[2];
} shadow_constants;

/* The renderer's side, which has nothing to do with micromaps, is in engine.c. */
typedef struct shadow_engine {
    example_gpu gpu;
    example_buffer buffers[6 * MAX_COUNT + 5];
    uint32_t buffer_count;
    VkAccelerationStructureKHR blases[MAX_COUNT], tlas; /* a BLAS for each primitive */
    uint32_t first_geometry[MAX_COUNT];                 /* of each BLAS */
    shadow_geometry geometries[MAX_COUNT];
    uint32_t geometry_count;
} shadow_engine;

/* Uploads a primitive, and describes all of it to a BLAS build and to the shader. */
void upload_primitive(shadow_engine *engine, const dapple_drawable *drawable,
                      VkAccelerationStructureGeometryKHR *geometry, shadow_geometry *shading);

/* Creates an acceleration structure and records its build. `info` needs its type, flags and geometries. */
VkAccelerationStructureKHR build_structure(shadow_engine *engine,
                                           VkAccelerationStructureBuildGeometryInfoKHR info,
                                           const VkAccelerationStructureBuildRangeInfoKHR *ranges);

/* Records the TLAS and the rays, waits for them and prints the shadow. */
void trace_shadow(shadow_engine *engine, const dapple_geometry *world, const uint32_t *shader,
                  size_t shader_bytes);

/* Frees all but the device. */
void clear_engine(shadow_engine *engine);

#endif
