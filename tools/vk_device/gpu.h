/* A Vulkan 1.2 device for the project's own programs and tests. volk loads Vulkan at run time, so they
 * start on machines without it. Its functions may be called once dp_gpu_load or dp_gpu_open has succeeded. */
#ifndef DP_GPU_H
#define DP_GPU_H

#include "vulkan/device/result.h"

#include <dapple/vulkan.h>

#include <volk.h>

/* All zero gives a compute device with no micromaps. Of the devices that qualify the fastest kind is taken,
 * or the first whose name contains the value of DAPPLE_GPU. */
typedef struct dp_gpu_options {
    bool ray_pipeline, ray_query; /* required; either brings acceleration structures */
    bool software;                /* require a device that runs on the CPU */
    bool compute_queue;        /* take a queue that cannot draw, if there is one: it switches passes sooner */
    dapple_vk_path micromaps;  /* the best path to enable, as in dapple_vk_query */
    uint32_t api_version;      /* 0 for 1.3 */
    const char *const *layers; /* the first is nearest to the application */
    uint32_t layer_count;
    /* Takes the layers' warnings and errors, and turns synchronization validation on. */
    dapple_vk_writer messages;
} dp_gpu_options;

#define DP_GPU_MAX_DEVICES 32

typedef struct dp_gpu {
    /* From dp_gpu_load on. */
    VkInstance instance;
    uint32_t api_version;
    VkDebugUtilsMessengerEXT messenger;
    dapple_vk_writer messages;
    VkPhysicalDevice physical_devices[DP_GPU_MAX_DEVICES];
    uint32_t physical_device_count;
    /* From dp_gpu_open on. */
    VkPhysicalDevice physical_device;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    /* Every feature in these that the device has is enabled, except the ones that cost time. */
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceVulkan12Features features_1_2;
    uint32_t scratch_alignment;
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR ray_pipeline;
    dapple_vk_support support; /* for dapple_vk_create */
    VkDevice device;
    VkQueue queue;
    uint32_t queue_family;
    VkCommandPool pool;
    VkCommandBuffer commands;
} dp_gpu;

/* Both give DAPPLE_ERROR_UNSUPPORTED if the machine has no such driver, layer or device, and leave nothing
 * to close on failure. `gpu` must stay in place. */
dapple_status dp_gpu_load(dp_gpu *gpu, const dp_gpu_options *options, dapple_error *error); /* no device */
dapple_status dp_gpu_open(dp_gpu *gpu, const dp_gpu_options *options, dapple_error *error);

/* Fine on a zeroed or closed one. */
void dp_gpu_close(dp_gpu *gpu);

/* What a physical device can trace. */
typedef struct dp_gpu_rays {
    bool pipeline, query;
} dp_gpu_rays;

dp_gpu_rays dp_gpu_get_rays(VkPhysicalDevice physical_device);

/* A physical device, as dapple_vk_query takes it. */
static inline dapple_vk_gpu dp_gpu_describe(const dp_gpu *gpu, VkPhysicalDevice physical_device) {
    return (dapple_vk_gpu){vkGetInstanceProcAddr, gpu->instance, gpu->api_version, physical_device};
}

/* ---- Commands ---- */

/* Starts gpu->commands, the one command buffer. */
dapple_status dp_gpu_begin(dp_gpu *gpu, dapple_error *error);

/* Submits it and waits. Its writes are then visible to the host and to later commands. */
dapple_status dp_gpu_finish(dp_gpu *gpu, dapple_error *error);

/* Orders everything before it against everything after it. */
void dp_gpu_barrier(const dp_gpu *gpu);

dapple_status dp_gpu_shader(const dp_gpu *gpu, const uint32_t *code, size_t bytes, VkShaderModule *module,
                            dapple_error *error);

/* ---- Memory ---- */

typedef struct dp_gpu_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceSize size;
    VkDeviceAddress address;
    void *mapped; /* NULL unless host-visible */
} dp_gpu_buffer;

/* Device address and both transfer usages are always added. A size of 0 is fine. */
dapple_status dp_gpu_buffer_create(const dp_gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage,
                                   bool host_visible, dp_gpu_buffer *buffer, dapple_error *error);

/* A device-local copy of `data`. It submits, so it cannot come between dp_gpu_begin and dp_gpu_finish. */
dapple_status dp_gpu_upload(dp_gpu *gpu, const void *data, size_t size, VkBufferUsageFlags usage,
                            dp_gpu_buffer *buffer, dapple_error *error);

/* Fine on a zeroed buffer, which is what it and a failed creation leave. */
void dp_gpu_buffer_destroy(const dp_gpu *gpu, dp_gpu_buffer *buffer);

/* Memory to bind an image to. */
dapple_status dp_gpu_allocate(const dp_gpu *gpu, const VkMemoryRequirements *needs, bool host_visible,
                              VkDeviceMemory *memory, dapple_error *error);

/* ---- Acceleration structures ---- */

typedef struct dp_gpu_structure {
    VkAccelerationStructureKHR handle;
    VkDeviceAddress address;
    dp_gpu_buffer storage, scratch;
} dp_gpu_structure;

/* Records a build into a zeroed `structure`, or an update in place. `info` needs its type, flags, mode and
 * geometries. Destroy the structure after a failure too. */
dapple_status dp_gpu_structure_build(const dp_gpu *gpu, VkAccelerationStructureBuildGeometryInfoKHR info,
                                     const VkAccelerationStructureBuildRangeInfoKHR *ranges,
                                     dp_gpu_structure *structure, dapple_error *error);
void dp_gpu_structure_destroy(const dp_gpu *gpu, dp_gpu_structure *structure);

#endif
