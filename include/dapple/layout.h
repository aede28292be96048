/* Laying a set out for a graphics API: one upload, with that API's alignments, index widths and histograms.
 * It is for engines that create and build their own micromap objects. */
#ifndef DAPPLE_LAYOUT_H
#define DAPPLE_LAYOUT_H

#include "micromap.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dapple_api {
    DAPPLE_API_VULKAN_KHR = 0,
    DAPPLE_API_VULKAN_EXT,
    DAPPLE_API_DXR,
    DAPPLE_API_OPTIX,
    /* For lookup.glsl and lookup.hlsl. Each triangle has 8 bytes in place of an index: a copy of its record,
     * or its one state followed by 0. The upload has no other records, and nothing is built from it. */
    DAPPLE_API_SHADER
} dapple_api;

/* "vulkan-khr", "vulkan-ext", "dxr", "optix" or "shader"; NULL for any other value. */
DAPPLE_API const char *dapple_api_name(dapple_api api);

/* A zero in any field but `api` is right for every device. */
typedef struct dapple_layout_options {
    dapple_api api;
    /* Add each mesh's base record to its indices, for an RHI that has no such field, as NVRHI has none. */
    bool zero_base;
    /* Vulkan KHR only: the device has indexTypeUint8 enabled, so 8-bit indices may stay as they are. They
     * always stay for DXR, and are always widened for Vulkan EXT and OptiX. */
    bool byte_indices;
} dapple_layout_options;

/* What one geometry of a BLAS needs. */
typedef struct dapple_layout_mesh {
    uint64_t index_offset; /* bytes into the upload; a multiple of 4 */
    /* 0 if the mesh has no micromap or no triangles. Ordinary indices stay below the sign bit. */
    uint32_t index_size;
    uint32_t triangle_count;
    uint32_t base_record;
    uint32_t usage_count;      /* 0 if all of its indices are special */
    const dapple_usage *usage; /* triangles per level and format */
} dapple_layout_mesh;

/* The upload holds all meshes' indices, then the records, then the states. Read-only. */
typedef struct dapple_layout {
    dapple_api api;
    uint32_t alignment;   /* that the upload's device address needs */
    uint64_t bytes;       /* of the whole upload; a multiple of 4 */
    uint64_t index_bytes; /* of its first part, which only BLAS builds read; a multiple of 4 */
    uint64_t records_offset, states_offset, state_bytes;
    /* If the set has no records, this is 0 for Vulkan, which takes a null micromap. For DXR and OptiX it is
     * then 1, for a record that no triangle uses, so that there is always an array to build. */
    uint32_t record_count;
    uint32_t usage_count;
    const dapple_usage *usage; /* records per level and format */
    const dapple_layout_mesh *meshes;
    uint32_t mesh_count;
} dapple_layout;

/* `set` comes from a Dapple call, such as dapple_set_create() for another baker's arrays. It must live as
 * long as you call dapple_layout_write(); the layout's own fields do not depend on it. */
DAPPLE_API dapple_status dapple_layout_create(const dapple_set *set, const dapple_layout_options *options,
                                              const dapple_host *host, dapple_layout **layout,
                                              dapple_error *error);

/* Writes `size` bytes of the upload, from byte `first` on, to `memory`: 0 and `layout->bytes` for all of it.
 * Both are multiples of 4, as is the address. It never reads `memory`, which may be a mapped buffer. */
DAPPLE_API dapple_status dapple_layout_write(const dapple_layout *layout, uint64_t first, uint64_t size,
                                             void *memory, dapple_error *error);

/* NULL is fine. */
DAPPLE_API void dapple_layout_destroy(dapple_layout *layout);

#ifdef __cplusplus
}
#endif
#endif
