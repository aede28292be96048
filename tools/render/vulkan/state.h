/* What the files of the two Vulkan back ends share. The back ends differ only in their pipelines. */
#ifndef DP_RENDER_VULKAN_STATE_H
#define DP_RENDER_VULKAN_STATE_H

#include "render/accel.h"
#include "vk_device/gpu.h"

#define DP_SAMPLER_KINDS 100 /* filters, wraps on two axes, and borders */

typedef struct dp_vk_pipeline {
    VkPipeline pipeline;
    dp_gpu_buffer table; /* of a ray tracing pipeline's shader groups */
    VkStridedDeviceAddressRegionKHR generation, misses, hits;
} dp_vk_pipeline;

/* The push constants of all pipelines. Drawing reads the first alone. */
typedef struct dp_vk_job {
    VkDeviceAddress output, checked_parts;
    uint32_t checked_count, first_seed;
} dp_vk_job;

/* dp_renderer.own */
typedef struct dp_vk_renderer {
    dp_gpu gpu;
    dapple_vk_opt_in opt_in; /* of the device's extension; as in an engine, every pipeline follows it */
    uint32_t max_slots;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkQueryPool timestamps;
    /* These are made on first use. */
    VkSampler samplers[DP_SAMPLER_KINDS];
    dp_vk_pipeline drawing, filter_check;
} dp_vk_renderer;

typedef enum dp_vk_buffer_name {
    DP_VK_VERTICES,
    DP_VK_INSTANCES,
    DP_VK_PARTS,
    DP_VK_INDICES,
    DP_VK_TRIANGLE_NUMBERS,
    DP_VK_ALPHA_UVS,
    DP_VK_VERTEX_ALPHAS,
    DP_VK_BOTTOM_LEVEL,
    DP_VK_TOP_LEVEL,
    DP_VK_FRAME,
    DP_VK_OUTPUT,
    DP_VK_TRANSFER, /* host-visible: the frame on its way in, and then the output on its way out */
    DP_VK_BUFFER_COUNT
} dp_vk_buffer_name;

/* dp_accel.own */
typedef struct dp_vk_accel {
    dp_gpu *gpu;
    dapple_vk_builder *builder;
    dapple_vk_set *set;
    dapple_vk_opt_in opt_in;
    dp_gpu_buffer buffers[DP_VK_BUFFER_COUNT];
    VkAccelerationStructureKHR *structures; /* one for each BLAS, and then the top level */
    VkImage *images;                        /* one for each of the model's */
    VkDeviceMemory image_memory;
    VkImageView *views; /* one for each slot */
    VkDescriptorPool pool;
    VkDescriptorSet descriptors;
} dp_vk_accel;

static inline bool dp_vk_on_extension(const dp_vk_accel *own) {
    return own->opt_in.path >= DAPPLE_VK_EXT;
}

/* pipelines.c */
dapple_status dp_vk_create_layouts(dp_vk_renderer *renderer, dapple_error *error);
dapple_status dp_vk_drawing_pipeline(dp_vk_renderer *renderer, dp_backend backend, dapple_error *error);
dapple_status dp_vk_filter_pipeline(dp_vk_renderer *renderer, dapple_error *error);
void dp_vk_destroy_pipelines(dp_vk_renderer *renderer);

/* textures.c: uploads the model's images and writes their descriptors. */
dapple_status dp_vk_load_textures(dp_accel *accel, dapple_error *error);
void dp_vk_unload_textures(dp_accel *accel);

/* structures.c: builds both levels from the accel's parts and writes the descriptor. */
dapple_status dp_vk_build_structures(dp_accel *accel, dapple_error *error);
void dp_vk_destroy_structures(dp_accel *accel);

/* launch.c: runs a pipeline over width x height rays or groups. It leaves `output_size` bytes of what that
 * wrote in the transfer buffer, and adds the device's time to `seconds`. */
typedef struct dp_vk_launch {
    const dp_vk_pipeline *pipeline;
    dp_vk_job job;
    uint32_t width, height;
    size_t output_size;
} dp_vk_launch;
dapple_status dp_vk_run(dp_accel *accel, Frame *frame, dp_vk_launch launch, double *seconds,
                        dapple_error *error);

/* filter_check.c */
dapple_status dp_vk_check_filter(dp_accel *accel, uint64_t points, dp_filter_check *result,
                                 dapple_error *error);

#endif
