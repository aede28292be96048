#ifndef EXAMPLE_H
#define EXAMPLE_H

#include "launch.h"

#include <cuda_runtime_api.h>
#include <dapple/optix.h>
#include <dapple/scene.h>
#define OPTIX_ENABLE_SDK_MIXING /* makes the SDK's inline functions static, which C needs of them */
#include <optix_stubs.h>

/* CUDA, OptiX and Dapple all return 0 for success. */
#define CHECK(call) require((int)(call), #call)
void require(int status, const char *call);

/* ---- tracer.c: what an engine has before it uses micromaps ---- */

typedef struct optix_tracer {
    OptixDeviceContext context;
    OptixPipeline pipeline;
    OptixShaderBindingTable table;
    CUdeviceptr cutouts; /* the current scene's, on the device */
} optix_tracer;

optix_tracer tracer_create(void);
void tracer_load_cutouts(optix_tracer *tracer, const dapple_scene *scene, const dapple_geometry *geometry);

/* `rays` are on the device, and `results` on the host. */
void trace(const optix_tracer *tracer, OptixTraversableHandle scene, CUdeviceptr rays, uint32_t count,
           uint32_t ray_flags, result *results);

OptixTraversableHandle build_accel(const optix_tracer *tracer, const OptixBuildInput *inputs, uint32_t count,
                                   uint32_t build_flags);

/* A scene of one instance. */
OptixTraversableHandle place(const optix_tracer *tracer, OptixTraversableHandle meshes,
                             uint32_t instance_flags);

/* Memory and textures last until release_scene(). `data` may be NULL. */
void *host_memory(size_t size);
CUdeviceptr device_memory(const void *data, size_t size);
void release_scene(void);

/* ---- micromaps.c: what it adds to use them ---- */

typedef struct micromaps {
    const dapple_layout *layout;
    CUdeviceptr upload, array;
} micromaps;

/* `bytes` come from dapple_layout_write(). */
micromaps build_micromaps(const optix_tracer *tracer, const dapple_layout *layout, const void *bytes);

/* One geometry for each of the scene's meshes. `positions` has three corners for each triangle, mesh after
 * mesh. `attached` may be NULL. */
OptixTraversableHandle build_meshes(const optix_tracer *tracer, const dapple_scene *scene,
                                    CUdeviceptr positions, const micromaps *attached, uint32_t build_flags);

/* ---- checks.c ---- */

/* Traces the scene in several ways, prints a line, and returns whether the micromaps were right. */
bool check_scene(const optix_tracer *tracer, const dapple_scene *scene, const dapple_geometry *geometry,
                 const dapple_set *set, const dapple_layout *layout);

#endif
