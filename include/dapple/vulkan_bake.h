/* The Vulkan baker: bakes on the application's device, from images and buffers that need exist only there. It
 * is exact under the same guard band as dapple_bake(), and gives the same bytes each time on one device. It
 * needs Vulkan 1.2 with the bufferDeviceAddress feature, and no ray tracing. Link dapple::vulkan.
 *
 * For a result that stays on the device, call dapple_vk_bake_begin, and then dapple_vk_baker_frame and
 * dapple_vk_baker_record in each frame. Once it has finished, call dapple_vk_bake_get_result and
 * dapple_vk_bake_release. For a dapple_set, call dapple_vk_bake_to_host, or give dapple_vk_get_backend to any
 * call that bakes.
 *
 * Every call needs the baker, and its bakes, to itself. */
#ifndef DAPPLE_VULKAN_BAKE_H
#define DAPPLE_VULKAN_BAKE_H

#include "bake_backend.h"
#include "vulkan.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The baker ---- */

typedef struct dapple_vk_baker dapple_vk_baker;

/* Of `options`, which may be NULL, it reads the queue families, the allocator, the callbacks and
 * get_device_proc_addr. It keeps the host's allocator and tasks. It compiles its pipelines, so make one and
 * keep it; `cache` may be VK_NULL_HANDLE. */
DAPPLE_API dapple_status dapple_vk_baker_create(const dapple_vk_gpu *gpu, VkDevice device,
                                                VkPipelineCache cache, const dapple_vk_options *options,
                                                const dapple_host *host, dapple_vk_baker **baker,
                                                dapple_error *error);

/* Frees everything, bakes too. The device must have finished with all of it, and so must any builder that was
 * given a result. NULL is fine. */
DAPPLE_API void dapple_vk_baker_destroy(dapple_vk_baker *baker);

/* ---- Input ---- */

/* The image that a texture's texels are read from, as the device decodes them. The dapple_texture then needs
 * only the sizes of its mips, and no tolerance for block compression. */
typedef struct dapple_vk_image {
    const dapple_texture *texture; /* as the materials name it */
    VkImageView view;              /* 2D, sampled as floats; it starts at the texture's first resident mip */
    VkImageLayout layout;          /* when the commands run; 0 for SHADER_READ_ONLY_OPTIMAL */
    /* The view's. It chooses how many bytes a texel takes while baking: VK_FORMAT_UNDEFINED is safe
     * for any image, and takes the most. */
    VkFormat format;
    uint32_t channel; /* 0 to 3 for red, green, blue and alpha, after the view's swizzle */
} dapple_vk_image;

/* A surface's arrays in device memory. An address that is not 0 takes the place of the attribute's `data`,
 * and keeps its stride and type. */
typedef struct dapple_vk_vertices {
    VkDeviceAddress uvs, vertex_alpha;
} dapple_vk_vertices;

/* The same for a whole mesh. The arrays must be as long as its counts say, but may hold anything: a triangle
 * with an index past the vertex count, or with a number that is not finite, is left unknown. */
typedef struct dapple_vk_arrays {
    VkDeviceAddress indices, levels;
    dapple_vk_vertices surface;
    const dapple_vk_vertices *variants; /* NULL, or one for each of the mesh's */
} dapple_vk_arrays;

/* Whatever has no address or image here is read from the host, and copied before the call returns. */
typedef struct dapple_vk_input {
    const dapple_mesh *meshes;
    uint32_t mesh_count;
    const dapple_vk_arrays *arrays; /* NULL, or one for each mesh */
    const dapple_vk_image *images;
    uint32_t image_count;
} dapple_vk_input;

/* ---- Baking on the device ---- */

/* Part of a buffer that has storage, device address and transfer-source usage. */
typedef struct dapple_vk_region {
    VkBuffer buffer;         /* VK_NULL_HANDLE for none */
    VkDeviceAddress address; /* of the buffer's start */
    uint64_t offset, size;   /* address + offset is a multiple of 256 */
} dapple_vk_region;

/* All zero, or a NULL pointer, gives the defaults. */
typedef struct dapple_vk_bake_options {
    /* Cap on states + records + indices, up to 2 GiB. If the triangles want more, before those of equal
     * content are found, all their levels are lowered alike. It sets the size of the output. 0 gives levels
     * that the host knows all that they need, and the others 4 bytes a texel and 16 a triangle, or at least
     * 256 KiB. */
    uint64_t max_bytes;
    const dapple_limits *limits; /* optional: levels stay within these, as dapple_vk_support has them */
    /* The least level by footprint. 1 halves what is unknown on a mesh of tiny triangles, for a few records.
     */
    uint32_t min_level;
    bool lookup; /* add the table that a builder on DAPPLE_VK_SHADER needs */
    /* Optional memory of the caller's, in place of the allocator's. No work in flight may still be using it.
     * Scratch is free again when the bake has finished, and the output when any builder that was given the
     * result has made its copy. */
    dapple_vk_region scratch, output;
} dapple_vk_bake_options;

typedef struct dapple_vk_bake_sizes {
    uint64_t scratch, output; /* device-local bytes */
    uint64_t staging;         /* host-visible bytes, for what is read from the host and for the counts */
} dapple_vk_bake_sizes;

/* What dapple_vk_bake_begin would take. It reads no vertices and allocates no device memory. */
DAPPLE_API dapple_status dapple_vk_get_bake_sizes(const dapple_vk_baker *baker, const dapple_vk_input *input,
                                                  const dapple_vk_bake_options *options,
                                                  dapple_vk_bake_sizes *sizes, dapple_error *error);

typedef struct dapple_vk_bake dapple_vk_bake;

/* Makes a bake due. Levels are fixed, by footprint or per triangle; those by value need a bake to the host.
 * Images and device arrays must stay as they are until the bake has finished, or has been released and the
 * frames in flight are done. Weights, priorities and `prepared` are not read. */
DAPPLE_API dapple_status dapple_vk_bake_begin(dapple_vk_baker *baker, const dapple_vk_input *input,
                                              const dapple_vk_bake_options *options, dapple_vk_bake **bake,
                                              dapple_error *error);

/* Records what is due, oldest bake first, for a queue with compute support. It stops at `max_work`, counted
 * in micro-triangles, with texels and triangles at their rough cost in those; 0 is for no cap. The rest stays
 * due, and some progress is always made. Returns whether any is left.
 *
 * Its barriers cover the writes of earlier commands on that queue; a finished bake needs no other. It changes
 * the bound compute pipeline, descriptor set 0 and the push constants. The commands must be submitted once,
 * in the current frame, and after those of earlier recordings. */
DAPPLE_API bool dapple_vk_baker_record(dapple_vk_baker *baker, VkCommandBuffer commands, uint64_t max_work);

/* As dapple_vk_frame and dapple_vk_idle. These are how the baker learns that a bake has finished. */
DAPPLE_API void dapple_vk_baker_frame(dapple_vk_baker *baker, uint64_t frame, uint64_t oldest_in_flight);
DAPPLE_API void dapple_vk_baker_idle(dapple_vk_baker *baker);

DAPPLE_API bool dapple_vk_bake_finished(const dapple_vk_bake *bake);

typedef struct dapple_vk_bake_result {
    dapple_vk_resident resident; /* for dapple_vk_add_resident, or to use or copy as it is */
    dapple_bake_notes notes;     /* broken triangles include those with a bad index */
    bool lowered;                /* the cap cost it levels */
    uint64_t wanted_bytes;       /* the least max_bytes that would not have, or 2 GiB */
} dapple_vk_bake_result;

/* For a finished bake. The result is good until the bake is released; a builder keeps what it needs for
 * longer. It fails if an image was not as described. */
DAPPLE_API dapple_status dapple_vk_bake_get_result(dapple_vk_bake *bake, dapple_vk_bake_result *result,
                                                   dapple_error *error);

/* Ends the handle now, at any stage. Work that is still due is dropped, and the memory is freed when the
 * frames in flight are done. NULL is fine. */
DAPPLE_API void dapple_vk_bake_release(dapple_vk_bake *bake);

/* ---- Baking to the host ---- */

/* These calls submit to the queue and wait, so nothing else may use it meanwhile. The baker keeps their
 * memory for the next such call, until dapple_vk_baker_frame or dapple_vk_baker_idle. */
typedef struct dapple_vk_queue {
    VkQueue queue;
    uint32_t family;
} dapple_vk_queue;

/* Copies a finished bake into an ordinary set, which has no fingerprints. */
DAPPLE_API dapple_status dapple_vk_bake_download(dapple_vk_bake *bake, dapple_vk_queue queue,
                                                 const dapple_host *host, dapple_set **set,
                                                 dapple_error *error);

/* dapple_bake() with the states found on the device: the same levels by value, budgets and merging. Device
 * arrays are read back first, and must then pass dapple_check_meshes(). A texture that is an image needs a
 * `hash` if fingerprints are on. */
DAPPLE_API dapple_status dapple_vk_bake_to_host(dapple_vk_baker *baker, dapple_vk_queue queue,
                                                const dapple_vk_input *input,
                                                const dapple_bake_options *options, const dapple_host *host,
                                                dapple_set **set, dapple_bake_notes *notes,
                                                dapple_error *error);

/* The same as a value for dapple_bake_options.backend, for calls such as dapple_scene_bake(). `images` may be
 * NULL, and is not copied. The back end serves one bake at a time, until this is called again. */
DAPPLE_API const dapple_backend *dapple_vk_get_backend(dapple_vk_baker *baker, dapple_vk_queue queue,
                                                       const dapple_vk_image *images, uint32_t image_count);

#ifdef __cplusplus
}
#endif
#endif
