/* The mips that some meshes read, each once, and the baker's copies of them. */
#ifndef DP_VK_MIPS_H
#define DP_VK_MIPS_H

#include "vulkan/baker/steps.h"
#include "vulkan/device/heap.h"

#include <dapple/vulkan_bake.h>

typedef struct dp_vk_mip_use {
    const dapple_texture *texture;
    uint32_t level;
    dp_alpha_test first_test;     /* of the first surface that reads it, whose thresholds get the planes */
    uint32_t order;               /* of that surface */
    bool is_unbounded;            /* it has a tolerance, and may have texels outside 0 to 1 */
    dp_thresholds planes;         /* once the mips are placed */
    const dapple_vk_image *image; /* NULL if its texels come from the host */
    dapple_image *opened;         /* all the texture's mips, in its first use, while the host's are open */
    dp_vk_mip copy;               /* its addresses are offsets until the mips are placed */
    uint64_t staged;              /* the offset of the host's texels */
} dp_vk_mip_use;

typedef struct dp_vk_mips {
    const dapple_host *host;
    dapple_baker *driver; /* optional: a bake to the host, whose threads load and stage */
    dp_vk_mip_use *uses;  /* sorted by texture and level */
    uint32_t count, image_count;
    uint64_t texels;
    uint64_t device_bytes, staging_bytes;
    uint64_t range_bytes; /* at the start of the device's memory */
} dp_vk_mips;

/* Destroy the list whether this succeeds or not. */
dapple_status dp_vk_mips_list(dp_vk_mips *mips, const dapple_vk_input *input, const dapple_host *host,
                              dapple_error *error);
void dp_vk_mips_destroy(dp_vk_mips *mips);

/* Loads the textures that come from the host, until they are placed. */
dapple_status dp_vk_mips_open(dp_vk_mips *mips, dapple_error *error);

/* Finds the sizes. A texture that loads on demand, and is not open, counts as floats. */
void dp_vk_mips_lay_out(dp_vk_mips *mips);

/* Gives the copies their addresses, stages the host's texels, and adds the steps that make the copies. The
 * first word of `staging` is set if an image turns out not to be as described. */
dapple_status dp_vk_mips_place(dp_vk_mips *mips, VkDeviceAddress memory, dp_vk_span staging,
                               const dp_vk_pipelines *pipelines, const dp_vk_image_sets *sets,
                               dp_vk_steps *steps, dapple_error *error);

/* The raw value of alpha 1 in a copy. */
static inline float dp_vk_raw_one(const dp_vk_mip *copy) {
    return copy->shift == 0 ? 255.0f : copy->shift == 1 ? 65535.0f : 1;
}

dp_alpha_test dp_vk_surface_test(const dapple_vk_input *input, uint32_t mesh, uint32_t surface);

/* The same with an allowance for what this copy may have lost, or may hold. */
dp_alpha_test dp_vk_mip_test(const dp_vk_mip_use *use, dp_alpha_test test);

/* The `number`th mip of a material's range, which must have been listed. With no texture it is one white
 * texel. */
const dp_vk_mip_use *dp_vk_mips_find(const dp_vk_mips *mips, const dapple_material *material,
                                     uint32_t number);

#endif
