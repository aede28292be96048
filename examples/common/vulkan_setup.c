#define VOLK_IMPLEMENTATION
#include "vulkan_setup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define API_VERSION VK_API_VERSION_1_2

void fail(const char *message) {
    fprintf(stderr, "error: %s\n", message);
    exit(EXIT_FAILURE);
}

static bool has_extension(VkPhysicalDevice device, const char *name) {
    static VkExtensionProperties offered[1024];
    uint32_t count = sizeof offered / sizeof *offered;
    CHECK_VK(vkEnumerateDeviceExtensionProperties(device, NULL, &count, offered));
    while (count && strcmp(offered[count - 1].extensionName, name) != 0)
        count--;
    return count > 0;
}

static VkPhysicalDevice choose_device(VkInstance instance, bool ray_query) {
    VkPhysicalDevice devices[16];
    uint32_t count = sizeof devices / sizeof(VkPhysicalDevice);
    CHECK_VK(vkEnumeratePhysicalDevices(instance, &count, devices));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (properties.apiVersion >= API_VERSION &&
            (!ray_query || has_extension(devices[i], VK_KHR_RAY_QUERY_EXTENSION_NAME)))
            return devices[i];
    }
    fail(ray_query ? "no device has Vulkan 1.2 with ray queries" : "no device has Vulkan 1.2");
}

static uint32_t find_compute_family(VkPhysicalDevice device) {
    VkQueueFamilyProperties families[16];
    uint32_t count = sizeof families / sizeof *families, family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        family++;
    return family;
}

static void create_device(example_gpu *gpu, uint32_t family, bool ray_query, dapple_vk_path best) {
    static const char *const ray_extensions[] = {VK_KHR_RAY_QUERY_EXTENSION_NAME,
                                                 VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                                 VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME};
    VkPhysicalDeviceRayQueryFeaturesKHR queries = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR, .rayQuery = VK_TRUE};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        .pNext = &queries,
        .accelerationStructure = VK_TRUE};
    VkPhysicalDeviceVulkan12Features features = {.sType =
                                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                 .pNext = ray_query ? &structures : NULL,
                                                 .bufferDeviceAddress = VK_TRUE};
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = ray_query ? 3 : 0,
                               .ppEnabledExtensionNames = ray_extensions};

    const dapple_vk_gpu described = {vkGetInstanceProcAddr, gpu->instance, API_VERSION, gpu->physical_device};
    dapple_vk_enabled storage;
    CHECK(dapple_vk_query(&described, best, NULL, &gpu->support, &error));
    CHECK(dapple_vk_enable(&gpu->support, &info, &storage, &error));
    CHECK_VK(vkCreateDevice(gpu->physical_device, &info, NULL, &gpu->device));
}

example_gpu open_gpu(bool ray_query, dapple_vk_path best) {
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = API_VERSION};
    const VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application};
    example_gpu gpu = {0};
    if (volkInitialize() != VK_SUCCESS || vkCreateInstance(&instance, NULL, &gpu.instance) != VK_SUCCESS)
        fail("Vulkan did not start; install its loader and a driver");
    volkLoadInstance(gpu.instance);
    gpu.physical_device = choose_device(gpu.instance, ray_query);
    const uint32_t family = find_compute_family(gpu.physical_device);
    create_device(&gpu, family, ray_query, best);
    vkGetDeviceQueue(gpu.device, family, 0, &gpu.queue);
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = family};
    CHECK_VK(vkCreateCommandPool(gpu.device, &pool, NULL, &gpu.pool));
    const VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  .commandPool = gpu.pool,
                                                  .commandBufferCount = 1};
    CHECK_VK(vkAllocateCommandBuffers(gpu.device, &commands, &gpu.commands));
    return gpu;
}

void close_gpu(const example_gpu *gpu) {
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

void begin_commands(const example_gpu *gpu) {
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK_VK(vkResetCommandPool(gpu->device, gpu->pool, 0));
    CHECK_VK(vkBeginCommandBuffer(gpu->commands, &info));
}

void full_barrier(const example_gpu *gpu) {
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         NULL, 0, NULL);
}

void finish_commands(const example_gpu *gpu) {
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &gpu->commands};
    full_barrier(gpu);
    CHECK_VK(vkEndCommandBuffer(gpu->commands));
    CHECK_VK(vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE));
    CHECK_VK(vkQueueWaitIdle(gpu->queue));
}

VkDeviceMemory allocate_memory(const example_gpu *gpu, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags wanted) {
    VkPhysicalDeviceMemoryProperties types;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical_device, &types);
    const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    for (uint32_t type = 0; type < types.memoryTypeCount; type++) {
        if (!(needs.memoryTypeBits >> type & 1) || (types.memoryTypes[type].propertyFlags & wanted) != wanted)
            continue;
        const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type};
        VkDeviceMemory memory;
        CHECK_VK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
        return memory;
    }
    fail("the device has no such memory");
}

example_buffer create_buffer(const example_gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage) {
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = size,
                                     .usage = usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    example_buffer made;
    VkMemoryRequirements needs;
    CHECK_VK(vkCreateBuffer(gpu->device, &info, NULL, &made.buffer));
    vkGetBufferMemoryRequirements(gpu->device, made.buffer, &needs);
    made.memory = allocate_memory(gpu, needs,
                                  VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK_VK(vkBindBufferMemory(gpu->device, made.buffer, made.memory, 0));
    CHECK_VK(vkMapMemory(gpu->device, made.memory, 0, VK_WHOLE_SIZE, 0, &made.mapped));
    const VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                               made.buffer};
    made.address = vkGetBufferDeviceAddress(gpu->device, &address);
    return made;
}

void destroy_buffer(const example_gpu *gpu, const example_buffer *buffer) {
    vkDestroyBuffer(gpu->device, buffer->buffer, NULL);
    vkFreeMemory(gpu->device, buffer->memory, NULL);
}
