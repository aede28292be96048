#ifndef LAYER_STATE_H
#define LAYER_STATE_H

#include "layer.h"

#include <stddef.h>

#define LEVELS 13

typedef struct histogram {
    uint32_t counts[LEVELS][2]; /* by level and format - 1 */
} histogram;

typedef struct scope {
    VkPipelineStageFlags2 stages;
    VkAccessFlags2 access;
} scope;

typedef struct object object;

typedef struct geometry {
    bool attached, has_histogram;
    object *micromap;
    VkDeviceAddress index_address;
    uint32_t index_size, base, triangle_count;
    uint64_t index_stride;
    histogram usage;
    int32_t *indices; /* as the build read them */
} geometry;

typedef enum command_kind {
    BARRIER,
    TRANSFER,
    BUILD_MICROMAP,
    BUILD_BLAS,
    COPY,
    RESET_QUERIES,
    QUERY_SIZE
} command_kind;

typedef struct command {
    command_kind kind;
    object *target, *source;
    union {
        struct {
            scope before, after;
            VkDeviceAddress start, end;
        } barrier;
        VkBufferCopy region;
        struct {
            VkDeviceAddress records, states, scratch;
            uint64_t stride;
            histogram usage;
            bool lossy, compactable, fast_build;
        } micromap;
        struct {
            geometry *geometries;
            uint32_t geometry_count;
            VkFlags flags;
        } blas;
        bool compact;
        struct {
            uint32_t first, count;
        } queries;
    };
} command;

typedef enum object_kind {
    BUFFER,
    MICROMAP,
    BLAS,
    QUERY_POOL,
    COMMANDS
} object_kind;

/* It outlives its handle, so that a late use can be told. */
struct object {
    uint64_t handle;
    object *next; /* in its bucket */
    object_kind kind;
    uint32_t last_submission;
    bool alive;
    bool built, lossy, compactable, compacted, fast_build; /* of micromaps */
    uint32_t record_count;                                 /* likewise */
    /* Buffers and micromaps. On lavapipe a device address is a pointer. */
    VkBufferUsageFlags usage;
    VkDeviceAddress address;
    uint64_t size;
    object *next_buffer;
    /* Micromaps. What they hold is in their buffer: the records, then the states. */
    object *storage;
    uint64_t packed_size;
    histogram recorded_usage; /* known from the recording of its build on, as a driver would know it */
    /* BLASes, which have a `size` too. */
    geometry *geometries;
    uint32_t geometry_count;
    VkFlags flags;
    /* Query pools: `size` results. */
    uint64_t *results;
    /* Command buffers. */
    command *commands;
    size_t command_count, command_capacity;
};

#define QUERY_NEVER_RESET 0
#define QUERY_RESET 1

#define INSTANCE_FUNCTIONS(X)             \
    X(EnumerateDeviceExtensionProperties) \
    X(GetPhysicalDeviceFeatures2)         \
    X(GetPhysicalDeviceProperties)        \
    X(GetPhysicalDeviceProperties2)

/* Lavapipe has these, and the layer intercepts them. */
#define DEVICE_FUNCTIONS(X)                        \
    X(DestroyDevice)                               \
    X(CreateBuffer)                                \
    X(DestroyBuffer)                               \
    X(BindBufferMemory)                            \
    X(BindBufferMemory2)                           \
    X(AllocateMemory)                              \
    X(FreeMemory)                                  \
    X(MapMemory)                                   \
    X(CreateQueryPool)                             \
    X(DestroyQueryPool)                            \
    X(GetQueryPoolResults)                         \
    X(CreateCommandPool)                           \
    X(DestroyCommandPool)                          \
    X(AllocateCommandBuffers)                      \
    X(BeginCommandBuffer)                          \
    X(EndCommandBuffer)                            \
    X(QueueSubmit)                                 \
    X(QueueSubmit2)                                \
    X(WaitForFences)                               \
    X(CmdCopyBuffer2)                              \
    X(QueueWaitIdle)                               \
    X(DeviceWaitIdle)                              \
    X(WaitSemaphores)                              \
    X(CmdCopyBuffer)                               \
    X(CmdPipelineBarrier)                          \
    X(CmdPipelineBarrier2)                         \
    X(CmdResetQueryPool)                           \
    X(CreateAccelerationStructureKHR)              \
    X(DestroyAccelerationStructureKHR)             \
    X(GetAccelerationStructureBuildSizesKHR)       \
    X(CmdBuildAccelerationStructuresKHR)           \
    X(CmdWriteAccelerationStructuresPropertiesKHR) \
    X(CmdCopyAccelerationStructureKHR)             \
    X(CreateShaderModule)                          \
    X(CreateComputePipelines)                      \
    X(CreateGraphicsPipelines)                     \
    X(CreateRayTracingPipelinesKHR)

#define EXT_FUNCTIONS(X)              \
    X(GetMicromapBuildSizesEXT)       \
    X(CreateMicromapEXT)              \
    X(DestroyMicromapEXT)             \
    X(CmdBuildMicromapsEXT)           \
    X(CmdWriteMicromapsPropertiesEXT) \
    X(CmdCopyMicromapEXT)

typedef struct layer_state {
    bool offers_khr, offers_ext;
    uint32_t max_levels[2], max_lossy_level, fraction_bits;
    uint64_t max_records;
    bool khr, ext; /* extension and feature are enabled */
    bool byte_indices;
    VkInstance instance;
    uint32_t api_version;
    VkDevice device;
    object *buffers;
    uint32_t finished_submissions; /* as far as the application can know */
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
    PFN_vkDestroyShaderModule DestroyShaderModule;
    PFN_vkGetBufferDeviceAddress GetBufferDeviceAddress;
#define POINTER(name) PFN_vk##name name;
    INSTANCE_FUNCTIONS(POINTER)
    DEVICE_FUNCTIONS(POINTER)
} layer_state;

extern layer_state layer;
extern __attribute__((visibility("default"))) layer_controls layer_control;

#define PROTOTYPE(name) __typeof__(*(PFN_vk##name)0) layer_##name;
DEVICE_FUNCTIONS(PROTOTYPE)
EXT_FUNCTIONS(PROTOTYPE)
PROTOTYPE(CreateAccelerationStructure2KHR)

/* ---- objects.c ---- */

/* Holds the layer's one recursive lock to the end of the block. Engines submit and wait on threads of their
 * own. */
#define LOCK_LAYER() const bool locked __attribute__((cleanup(unlock_layer), unused)) = lock_layer()
bool lock_layer(void);
void unlock_layer(const bool *locked);

/* A rule starts with the number of its valid-usage ID, where it has one. */
void note_violation(const char *rule);

static inline bool require(bool holds, const char *rule) {
    if (!holds)
        note_violation(rule);
    return holds;
}

void *must_allocate(size_t count, size_t size);
object *add_object(object_kind kind, uint64_t handle); /* a handle of 0 asks for a new one */
object *find_object(object_kind kind, uint64_t handle);
void destroy_object(object *destroyed);
void free_objects(void);
void free_geometries(geometry *geometries, uint32_t count);
bool fails_now(void);

#define MAY_FAIL(call) (fails_now() ? VK_ERROR_OUT_OF_DEVICE_MEMORY : (call))

/* The live buffer with this usage that holds the whole range. Else NULL, and `rule` is broken. */
object *require_buffer(VkDeviceAddress address, uint64_t size, VkBufferUsageFlags usage, const char *rule);

static inline uint8_t *memory_at(VkDeviceAddress address) {
    return (uint8_t *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static inline const void *find_in_chain(const void *chain, VkStructureType type) {
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

/* VK_KHR_maintenance5 is newer than the oldest headers that we take. Its two structures of flags look alike.
 */
#define PIPELINE_CREATE_FLAGS_2 ((VkStructureType)1000470005)
#define BUFFER_USAGE_FLAGS_2 ((VkStructureType)1000470006)

/* The flags of such a structure in the chain, which replace the narrow ones. */
static inline VkFlags64 wide_flags(const void *chain, VkStructureType type, VkFlags narrow) {
    const VkBaseInStructure *found = find_in_chain(chain, type);
    return found ? *(const VkFlags64 *)(found + 1) : narrow;
}

/* ---- commands.c ---- */

command *add_command(VkCommandBuffer commands, command_kind kind, object *target, object *source);
void clear_commands(object *commands);

/* ---- micromaps.c ---- */

typedef struct sizes {
    uint64_t records, packed, built, scratch;
} sizes;

histogram read_histogram(uint32_t count, const VkMicromapUsageEXT *array,
                         const VkMicromapUsageEXT *const *pointers);
sizes sizes_of(const histogram *usage);
void record_khr_micromap(VkCommandBuffer commands, const VkAccelerationStructureBuildGeometryInfoKHR *info);

static inline uint64_t record_bytes(uint32_t level, uint32_t format) {
    return ((1ull << 2 * level) * format + 7) / 8;
}

/* ---- attachments.c ---- */

/* Lavapipe's sizes, with more for the micromaps. */
void get_blas_sizes(const VkAccelerationStructureBuildGeometryInfoKHR *info, const uint32_t *counts,
                    VkAccelerationStructureBuildSizesInfoKHR *answer);

/* ---- execute.c ---- */

void execute(const object *commands);
layer_hit find_hit(VkAccelerationStructureKHR blas, uint32_t number, uint32_t triangle, double u, double v);

/* ---- hazards.c ---- */

void note_access(VkDeviceAddress address, uint64_t size, scope how, bool writes, const char *rule);
void note_barrier(scope before, scope after, VkDeviceAddress start, VkDeviceAddress end);
void forget_accesses(void);

#endif
