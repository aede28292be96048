#include "vk_device/gpu.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

dp_gpu_rays dp_gpu_get_rays(VkPhysicalDevice physical_device) {
    dp_gpu_rays rays = {0};
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(physical_device, NULL, &count, NULL);
    VkExtensionProperties *offered = dp_alloc(NULL, count, sizeof *offered);
    if (!offered || vkEnumerateDeviceExtensionProperties(physical_device, NULL, &count, offered) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        rays.pipeline |= !strcmp(offered[i].extensionName, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
        rays.query |= !strcmp(offered[i].extensionName, VK_KHR_RAY_QUERY_EXTENSION_NAME);
    }
    dp_free(NULL, offered);
    return rays;
}

/* Higher is better, and 0 will not do. */
static int rank(VkPhysicalDevice candidate, const dp_gpu_options *options, const char *name) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(candidate, &properties);
    const dp_gpu_rays rays = dp_gpu_get_rays(candidate);
    const bool software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (properties.apiVersion < VK_API_VERSION_1_2 || (options->ray_pipeline && !rays.pipeline) ||
        (options->ray_query && !rays.query) || (options->software && !software))
        return 0;
    if (name)
        return strstr(properties.deviceName, name) != NULL;
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 3 : software ? 1 : 2;
}

static dapple_status choose_device(dp_gpu *gpu, const dp_gpu_options *options, dapple_error *error) {
    const char *name = getenv("DAPPLE_GPU");
    int best = 0;
    for (uint32_t i = 0; i < gpu->physical_device_count; i++) {
        const int score = rank(gpu->physical_devices[i], options, name);
        if (score > best) {
            best = score;
            gpu->physical_device = gpu->physical_devices[i];
        }
    }
    if (!best)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "no %sdevice%s has Vulkan 1.2%s%s; `dapple device` lists what there is",
                       options->software ? "software " : "", name ? " that DAPPLE_GPU names" : "",
                       options->ray_pipeline ? " with ray tracing pipelines" : "",
                       options->ray_query ? " with ray queries" : "");
    VkQueueFamilyProperties families[16];
    uint32_t count = DP_COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical_device, &count, families);
    for (uint32_t family = 0, best_score = 0; family < count; family++) {
        const VkQueueFlags flags = families[family].queueFlags;
        const uint32_t score = !(flags & VK_QUEUE_COMPUTE_BIT)                              ? 0
                               : options->compute_queue && !(flags & VK_QUEUE_GRAPHICS_BIT) ? 2
                                                                                            : 1;
        if (score > best_score) {
            best_score = score;
            gpu->queue_family = family;
        }
    }
    return DAPPLE_OK;
}

static void read_properties(dp_gpu *gpu, const dp_gpu_options *options) {
    gpu->ray_pipeline.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR;
    VkPhysicalDeviceAccelerationStructurePropertiesKHR structures = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR,
        .pNext = options->ray_pipeline ? &gpu->ray_pipeline : NULL};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = options->ray_pipeline || options->ray_query ? &structures : NULL};
    vkGetPhysicalDeviceProperties2(gpu->physical_device, &properties);
    gpu->properties = properties.properties;
    gpu->scratch_alignment = structures.minAccelerationStructureScratchOffsetAlignment;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical_device, &gpu->memory);

    gpu->features_1_2.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &gpu->features_1_2};
    vkGetPhysicalDeviceFeatures2(gpu->physical_device, &features);
    gpu->features = features.features;
    gpu->features.robustBufferAccess = VK_FALSE;
    gpu->features_1_2.bufferDeviceAddressCaptureReplay = VK_FALSE;
    gpu->features_1_2.bufferDeviceAddressMultiDevice = VK_FALSE;
}

static dapple_status create_device(dp_gpu *gpu, const dp_gpu_options *options, dapple_error *error) {
    VkPhysicalDeviceVulkan12Features core = gpu->features_1_2;
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        .accelerationStructure = VK_TRUE};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipeline = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
        .rayTracingPipeline = VK_TRUE};
    VkPhysicalDeviceRayQueryFeaturesKHR query = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR, .rayQuery = VK_TRUE};
    const char *extensions[4];
    uint32_t count = 0;
    if (options->ray_pipeline || options->ray_query) {
        extensions[count++] = VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME;
        extensions[count++] = VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME;
        core.pNext = &structures;
    }
    if (options->ray_pipeline) {
        extensions[count++] = VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME;
        structures.pNext = &pipeline;
    }
    if (options->ray_query) {
        extensions[count++] = VK_KHR_RAY_QUERY_EXTENSION_NAME;
        query.pNext = structures.pNext;
        structures.pNext = &query;
    }
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = gpu->queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &core,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = count,
                               .ppEnabledExtensionNames = extensions,
                               .pEnabledFeatures = &gpu->features};
    const dapple_vk_gpu described = dp_gpu_describe(gpu, gpu->physical_device);
    dapple_vk_enabled room;
    DP_TRY(dapple_vk_query(&described, options->micromaps, NULL, &gpu->support, error));
    DP_TRY(dapple_vk_enable(&gpu->support, &info, &room, error));
    DP_VK_TRY(vkCreateDevice(gpu->physical_device, &info, NULL, &gpu->device), "vkCreateDevice", error);
    vkGetDeviceQueue(gpu->device, gpu->queue_family, 0, &gpu->queue);
    return DAPPLE_OK;
}

static dapple_status open_device(dp_gpu *gpu, const dp_gpu_options *options, dapple_error *error) {
    DP_TRY(choose_device(gpu, options, error));
    read_properties(gpu, options);
    DP_TRY(create_device(gpu, options, error));
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = gpu->queue_family};
    DP_VK_TRY(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->pool), "vkCreateCommandPool", error);
    const VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  .commandPool = gpu->pool,
                                                  .commandBufferCount = 1};
    return dp_vk_check(vkAllocateCommandBuffers(gpu->device, &commands, &gpu->commands),
                       "vkAllocateCommandBuffers", error);
}

dapple_status dp_gpu_open(dp_gpu *gpu, const dp_gpu_options *options, dapple_error *error) {
    DP_TRY(dp_gpu_load(gpu, options, error));
    const dapple_status status = open_device(gpu, options, error);
    if (status != DAPPLE_OK)
        dp_gpu_close(gpu);
    return status;
}
