/* The objects that the layer follows, and the plain ones among them: buffers, memory and pools. */
#include "state.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

bool lock_layer(void) {
    return pthread_mutex_lock(&lock) == 0;
}

void unlock_layer(const bool *locked) {
    if (*locked)
        pthread_mutex_unlock(&lock);
}

void note_violation(const char *rule) {
    LOCK_LAYER();
    const size_t used = layer_control.violations++ ? strlen(layer_control.broken_rules) : 0;
    snprintf(layer_control.broken_rules + used, sizeof layer_control.broken_rules - used, "%s\n", rule);
    if (!layer_control.quiet && layer_control.violations <= 20)
        fprintf(stderr, LAYER_NAME ": broken rule: %s\n", rule);
}

void *must_allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

bool fails_now(void) {
    return layer_control.fail_countdown && --layer_control.fail_countdown == 0;
}

#define BUCKETS 65536
#define MAX_OBJECTS (1 << 20)

/* Apart from malloc, so that destroyed objects do not fragment the heap of a benchmark. */
static object objects[MAX_OBJECTS];
static size_t object_count;
static object *buckets[BUCKETS]; /* the live ones, newest first */

static object **bucket_of(uint64_t handle) {
    return &buckets[(handle >> 4 ^ handle >> 20) % BUCKETS];
}

static bool is_counted(const object *counted) {
    return counted->kind != BLAS && counted->kind != COMMANDS;
}

object *add_object(object_kind kind, uint64_t handle) {
    LOCK_LAYER();
    if (!require(object_count < MAX_OBJECTS, "the layer has room for another object"))
        abort();
    object *made = &objects[object_count++];
    handle = handle ? handle : (uintptr_t)made;
    *made = (object){.handle = handle, .kind = kind, .alive = true, .next = *bucket_of(handle)};
    *bucket_of(handle) = made;
    layer_control.live_objects += is_counted(made);
    layer_control.live_micromaps += kind == MICROMAP;
    return made;
}

object *find_object(object_kind kind, uint64_t handle) {
    LOCK_LAYER();
    object *found = *bucket_of(handle);
    while (found && found->handle != handle)
        found = found->next;
    return found && found->kind == kind ? found : NULL;
}

void destroy_object(object *destroyed) {
    LOCK_LAYER();
    if (!destroyed)
        return;
    require(destroyed->last_submission <= layer.finished_submissions,
            "02442: an object is destroyed only when the commands that use it have finished");
    object **link = bucket_of(destroyed->handle);
    while (*link != destroyed)
        link = &(*link)->next;
    *link = destroyed->next;
    destroyed->alive = false;
    layer_control.live_objects -= is_counted(destroyed);
    layer_control.live_micromaps -= destroyed->kind == MICROMAP;
}

void free_geometries(geometry *geometries, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        free(geometries[i].indices);
    free(geometries);
}

void free_objects(void) {
    forget_accesses();
    while (object_count) {
        object *freed = &objects[--object_count];
        *bucket_of(freed->handle) = NULL;
        clear_commands(freed);
        free_geometries(freed->geometries, freed->geometry_count);
        free(freed->commands);
        free(freed->results);
    }
    layer.buffers = NULL;
    layer.finished_submissions = 0;
}

object *require_buffer(VkDeviceAddress address, uint64_t size, VkBufferUsageFlags usage, const char *rule) {
    LOCK_LAYER();
    object *buffer = layer.buffers;
    while (buffer && !(address >= buffer->address && address - buffer->address < buffer->size))
        buffer = buffer->next_buffer;
    return require(buffer && size <= buffer->address + buffer->size - address &&
                       (buffer->usage & usage) == usage,
                   rule)
               ? buffer
               : NULL;
}

VkResult layer_CreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                            const VkAllocationCallbacks *callbacks, VkBuffer *buffer) {
    const VkResult result = MAY_FAIL(layer.CreateBuffer(device, info, callbacks, buffer));
    if (result == VK_SUCCESS) {
        object *made = add_object(BUFFER, (uint64_t)*buffer);
        made->size = info->size;
        made->usage = (VkFlags)wide_flags(info->pNext, BUFFER_USAGE_FLAGS_2, info->usage);
    }
    return result;
}

static void note_bound(VkBuffer buffer) {
    LOCK_LAYER();
    const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = buffer};
    object *bound = find_object(BUFFER, (uint64_t)buffer);
    bound->address = layer.GetBufferDeviceAddress(layer.device, &info);
    bound->next_buffer = layer.buffers;
    layer.buffers = bound;
}

VkResult layer_BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                                VkDeviceSize offset) {
    const VkResult result = MAY_FAIL(layer.BindBufferMemory(device, buffer, memory, offset));
    if (result == VK_SUCCESS)
        note_bound(buffer);
    return result;
}

VkResult layer_BindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *infos) {
    const VkResult result = MAY_FAIL(layer.BindBufferMemory2(device, count, infos));
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        note_bound(infos[i].buffer);
    return result;
}

void layer_DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *callbacks) {
    LOCK_LAYER();
    object *destroyed = find_object(BUFFER, (uint64_t)buffer), **link = &layer.buffers;
    while (*link && *link != destroyed)
        link = &(*link)->next_buffer;
    if (*link)
        *link = (*link)->next_buffer;
    destroy_object(destroyed);
    layer.DestroyBuffer(device, buffer, callbacks);
}

VkResult layer_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                              const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory) {
    const VkResult result = MAY_FAIL(layer.AllocateMemory(device, info, callbacks, memory));
    layer_control.live_objects += result == VK_SUCCESS;
    layer_control.allocations++;
    return result;
}

void layer_FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *callbacks) {
    layer_control.live_objects -= memory != VK_NULL_HANDLE;
    layer.FreeMemory(device, memory, callbacks);
}

VkResult layer_MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                         VkMemoryMapFlags flags, void **mapped) {
    return MAY_FAIL(layer.MapMemory(device, memory, offset, size, flags, mapped));
}

VkResult layer_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                 const VkAllocationCallbacks *callbacks, VkCommandPool *pool) {
    const VkResult result = MAY_FAIL(layer.CreateCommandPool(device, info, callbacks, pool));
    layer_control.live_objects += result == VK_SUCCESS;
    return result;
}

void layer_DestroyCommandPool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks *callbacks) {
    layer_control.live_objects -= pool != VK_NULL_HANDLE;
    layer.DestroyCommandPool(device, pool, callbacks);
}

VkResult layer_AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                      VkCommandBuffer *commands) {
    return MAY_FAIL(layer.AllocateCommandBuffers(device, info, commands));
}

VkResult layer_CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                               const VkAllocationCallbacks *callbacks, VkQueryPool *pool) {
    VkQueryPoolCreateInfo known = *info;
    if (known.queryType == VK_QUERY_TYPE_MICROMAP_COMPACTED_SIZE_EXT)
        known.queryType = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;
    const VkResult result = MAY_FAIL(layer.CreateQueryPool(device, &known, callbacks, pool));
    if (result == VK_SUCCESS) {
        object *made = add_object(QUERY_POOL, (uint64_t)*pool);
        made->flags = (VkFlags)info->queryType;
        made->size = info->queryCount;
        made->results = must_allocate(info->queryCount, sizeof *made->results);
    }
    return result;
}

void layer_DestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks *callbacks) {
    destroy_object(find_object(QUERY_POOL, (uint64_t)pool));
    layer.DestroyQueryPool(device, pool, callbacks);
}

VkResult layer_GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                   size_t size, void *results, VkDeviceSize stride,
                                   VkQueryResultFlags flags) {
    const object *queries = find_object(QUERY_POOL, (uint64_t)pool);
    if (queries->results[first] <= QUERY_RESET)
        return layer.GetQueryPoolResults(device, pool, first, count, size, results, stride, flags);
    if (queries->last_submission > layer.finished_submissions && !(flags & VK_QUERY_RESULT_WAIT_BIT))
        return VK_NOT_READY;
    require(flags & VK_QUERY_RESULT_64_BIT, "the layer gives 64-bit sizes alone");
    for (uint32_t i = 0; i < count && flags & VK_QUERY_RESULT_64_BIT; i++)
        *(uint64_t *)((char *)results + i * stride) = queries->results[first + i];
    return VK_SUCCESS;
}
