#include "vulkan/device/device.h"

#include "base/memory.h"
#include "vulkan/device/memory_type.h"
#include "vulkan/device/result.h"
#include "vulkan/device/support.h"

#include <string.h>

typedef struct loader {
    const dp_vk_device *device;
    uint32_t api_version;
    const char *missing;
} loader;

/* Before the version that made it core, a function goes by its extension's name. A driver may also answer to
 * the other name, but calling what it gives is then undefined. */
static PFN_vkVoidFunction load(loader *from, const char *name) {
    static const struct {
        const char *core, *extension;
        uint32_t since;
    } promoted[] = {{"vkGetBufferDeviceAddress", "vkGetBufferDeviceAddressKHR", VK_API_VERSION_1_2},
                    {"vkCmdPipelineBarrier2", "vkCmdPipelineBarrier2KHR", VK_API_VERSION_1_3}};
    for (size_t i = 0; i < DP_COUNT(promoted); i++)
        if (from->api_version < promoted[i].since && strcmp(name, promoted[i].core) == 0)
            name = promoted[i].extension;
    const PFN_vkVoidFunction function = from->device->get_proc_addr(from->device->handle, name);
    if (!function && !from->missing)
        from->missing = name;
    return function;
}

static dapple_status load_functions(dp_vk_device *device, uint32_t api_version, dapple_vk_path path,
                                    dapple_error *error) {
    loader from = {device, api_version, NULL};
#define LOAD(name) device->name = (PFN_##name)load(&from, #name);
    DP_VK_SUBMIT_FUNCTIONS(LOAD)
    if (path != DAPPLE_VK_NONE) {
        DP_VK_UPLOAD_FUNCTIONS(LOAD)
    }
    if (path == DAPPLE_VK_KHR) {
        DP_VK_KHR_FUNCTIONS(LOAD)
    }
    if (path == DAPPLE_VK_EXT) {
        DP_VK_EXT_FUNCTIONS(LOAD)
    }
    if (from.missing)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "the device has no %s; create it with what dapple_vk_enable adds", from.missing);
    return DAPPLE_OK;
}

/* Vulkan forbids naming a family twice. */
static void add_queue_family(dp_vk_device *device, uint32_t family) {
    for (uint32_t i = 0; i < device->queue_family_count; i++)
        if (device->queue_families[i] == family)
            return;
    device->queue_families[device->queue_family_count++] = family;
}

dapple_status dp_vk_device_init(dp_vk_device *device, const dapple_vk_gpu *gpu, VkDevice handle,
                                dapple_vk_path path, const dapple_vk_options *options,
                                const dapple_host *host, dapple_error *error) {
    if (!options->allocator.create != !options->allocator.destroy)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "options.allocator needs both create and destroy");
    if (options->queue_family_count > (options->queue_families ? DP_VK_MAX_QUEUE_FAMILIES : 0))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "options.queue_families is NULL or lists more than %d",
                       DP_VK_MAX_QUEUE_FAMILIES);
    *device =
        (dp_vk_device){.handle = handle, .callbacks = options->callbacks, .allocator = options->allocator};
    if (host)
        device->host =
            (dapple_host){.allocator = host->allocator, .tasks = host->tasks, .threads = host->threads};
    for (uint32_t i = 0; i < options->queue_family_count; i++)
        add_queue_family(device, options->queue_families[i]);
    DP_VK_INSTANCE_FUNCTION(gpu, vkGetPhysicalDeviceMemoryProperties)
    (gpu->physical_device, &device->memory_types);
    device->get_proc_addr = options->get_device_proc_addr ? options->get_device_proc_addr
                                                          : DP_VK_INSTANCE_FUNCTION(gpu, vkGetDeviceProcAddr);
    return load_functions(device, dp_vk_api_version(gpu), path, error);
}

static dapple_status bind_memory(const dp_vk_device *device, bool host_visible, dapple_vk_buffer *buffer,
                                 VkDeviceMemory *memory, dapple_error *error) {
    VkMemoryRequirements needs;
    device->vkGetBufferMemoryRequirements(device->handle, buffer->buffer, &needs);
    DP_VK_TRY(dp_vk_allocate_memory(device->vkAllocateMemory, device->handle, &device->memory_types, &needs,
                                    host_visible, device->callbacks, memory),
              "vkAllocateMemory", error);
    DP_VK_TRY(device->vkBindBufferMemory(device->handle, buffer->buffer, *memory, 0), "vkBindBufferMemory",
              error);
    if (host_visible)
        DP_VK_TRY(device->vkMapMemory(device->handle, *memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped),
                  "vkMapMemory", error);
    return DAPPLE_OK;
}

dapple_status dp_vk_buffer_create(const dp_vk_device *device, uint64_t size, VkBufferUsageFlags usage,
                                  bool host_visible, dapple_vk_buffer *buffer, VkDeviceMemory *memory,
                                  dapple_error *error) {
    const bool shared = device->queue_family_count > 1;
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = size,
                                     .usage = usage,
                                     .sharingMode =
                                         shared ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
                                     .queueFamilyIndexCount = shared ? device->queue_family_count : 0,
                                     .pQueueFamilyIndices = device->queue_families};
    *buffer = (dapple_vk_buffer){0};
    *memory = VK_NULL_HANDLE;
    dapple_status status = DAPPLE_OK;
    if (device->allocator.create) {
        DP_VK_TRY(device->allocator.create(device->allocator.user, &info, host_visible, buffer),
                  "options.allocator.create", error);
        if (host_visible && !buffer->mapped)
            status = DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                             "options.allocator.create did not map a host-visible buffer");
    } else {
        DP_VK_TRY(device->vkCreateBuffer(device->handle, &info, device->callbacks, &buffer->buffer),
                  "vkCreateBuffer", error);
        status = bind_memory(device, host_visible, buffer, memory, error);
    }
    if (status != DAPPLE_OK)
        dp_vk_buffer_destroy(device, buffer, *memory);
    return status;
}

void dp_vk_buffer_destroy(const dp_vk_device *device, const dapple_vk_buffer *buffer, VkDeviceMemory memory) {
    if (device->allocator.destroy) {
        device->allocator.destroy(device->allocator.user, buffer);
    } else {
        device->vkDestroyBuffer(device->handle, buffer->buffer, device->callbacks);
        device->vkFreeMemory(device->handle, memory, device->callbacks);
    }
}

void dp_vk_barrier(const dp_vk_device *device, VkCommandBuffer commands, dp_vk_scope before,
                   dp_vk_scope after) {
    /* Only EXT has stages and accesses that the older call cannot name. */
    if (device->vkCmdPipelineBarrier2) {
        const VkMemoryBarrier2 barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                          NULL,
                                          before.stages,
                                          before.access,
                                          after.stages,
                                          after.access};
        const VkDependencyInfo info = {
            .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1, .pMemoryBarriers = &barrier};
        device->vkCmdPipelineBarrier2(commands, &info);
    } else {
        const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, (VkAccessFlags)before.access,
                                         (VkAccessFlags)after.access};
        device->vkCmdPipelineBarrier(commands, (VkPipelineStageFlags)before.stages,
                                     (VkPipelineStageFlags)after.stages, 0, 1, &barrier, 0, NULL, 0, NULL);
    }
}
