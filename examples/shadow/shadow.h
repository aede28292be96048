#ifndef SHADOW_H
#define SHADOW_H

#include "vk_device/gpu.h"

#include <dapple/scene.h>

#include <stdio.h>
#include <stdlib.h>

/* Runs a call whose last argument is `&error`, and ends the program if it fails. */
#define CHECK(call)                                        \
    do {                                                   \
        dapple_error error;                                \
        if ((call) != DAPPLE_OK) {                         \
            fprintf(stderr, "error: %s\n", error.message); \
            exit(EXIT_FAILURE);                            \
        }                                                  \
    } while (0)

#define MOST 1024 /* primitives, geometries or instances */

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
    dp_gpu gpu;
    dp_gpu_buffer buffers[4 * MOST + 3];
    uint32_t buffer_count;
    dp_gpu_structure blases[MOST], tlas; /* a BLAS for each primitive */
    uint32_t first_geometry[MOST];       /* of each BLAS */
    shadow_geometry geometries[MOST];
    uint32_t geometry_count;
} shadow_engine;

/* Uploads a primitive, and describes all of it to a BLAS build and to the shader. */
void upload_primitive(shadow_engine *engine, const dapple_drawable *drawable,
                      VkAccelerationStructureGeometryKHR *geometry, shadow_geometry *shading);

/* Records the TLAS and the rays, waits for them and prints the shadow. */
void trace_shadow(shadow_engine *engine, const dapple_geometry *world, const uint32_t *shader,
                  size_t shader_bytes);

/* Frees all but the device. */
void clear_engine(shadow_engine *engine);

#endif
