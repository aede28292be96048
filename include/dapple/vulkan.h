/* The Vulkan builder: from a baked set to a BLAS, on VK_KHR_opacity_micromap, VK_EXT_opacity_micromap or
 * neither. The application's code is the same in all three cases. Link dapple::vulkan.
 *
 *   before the device   dapple_vk_query, dapple_vk_enable
 *   on loading          dapple_vk_add for each set, then dapple_vk_record or dapple_vk_submit
 *   for each BLAS       dapple_vk_get_mesh, dapple_vk_attach, dapple_vk_track
 *   every frame         dapple_vk_frame
 *
 * Calls that take a const builder or set may run at the same time. Any other needs the builder to itself. */
#ifndef DAPPLE_VULKAN_H
#define DAPPLE_VULKAN_H

#include "fit.h"

#include <vulkan/vulkan_core.h>

#ifndef VK_EXT_opacity_micromap
#error "Dapple needs Vulkan headers 1.3.230 or newer"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Before the device is created ---- */

typedef enum dapple_vk_path {
    DAPPLE_VK_NONE = 0, /* plain alpha tests: the builder does nothing */
    DAPPLE_VK_SHADER,   /* storage buffers, for lookups in shaders */
    DAPPLE_VK_EXT,
    DAPPLE_VK_KHR
} dapple_vk_path;

/* "none", "shader", "VK_EXT_opacity_micromap" or "VK_KHR_opacity_micromap". */
DAPPLE_API const char *dapple_vk_path_name(dapple_vk_path path);

typedef struct dapple_vk_gpu {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    uint32_t api_version; /* the apiVersion that the instance was created with */
    VkPhysicalDevice physical_device;
} dapple_vk_gpu;

typedef struct dapple_vk_support {
    dapple_vk_gpu gpu;
    dapple_vk_path path; /* KHR, EXT or NONE */
    /* For NONE only fraction_bits is the device's. Bake with that in dapple_sampler.fraction_bits. */
    dapple_limits limits;
    bool byte_indices;     /* the device takes 8-bit indices; else the builder widens them */
    bool device_addresses; /* the device has bufferDeviceAddress, which every path but NONE needs */
    uint32_t scratch_alignment;
    uint32_t extension_count;
    const char *extensions[12]; /* to enable, dependencies included */
    char reason[160];           /* why the path is not the one asked for; else empty */
} dapple_vk_support;

/* Finds the best path that a device offers, up to `best`: DAPPLE_VK_KHR for any, DAPPLE_VK_EXT to pass
 * over KHR, a lower one to switch the extensions off. On failure `support` is usable, and says NONE. */
DAPPLE_API dapple_status dapple_vk_query(const dapple_vk_gpu *gpu, dapple_vk_path best,
                                         const dapple_host *host, dapple_vk_support *support,
                                         dapple_error *error);

/* Room for what dapple_vk_enable adds. It must stay in place until vkCreateDevice returns. */
typedef struct dapple_vk_enabled {
    const char *extensions[512];
    uint64_t features[32];
} dapple_vk_enabled;

/* Adds the path's extensions and features to `info`, with no duplicates. That includes bufferDeviceAddress,
 * for shader lookups, on any device that has it. Vulkan forbids two structures
 * for one feature, so a feature that has a place in your pNext chain is switched on there: those
 * structures must be writable. A zeroed `info` gets the bare list and chain. */
DAPPLE_API dapple_status dapple_vk_enable(const dapple_vk_support *support, VkDeviceCreateInfo *info,
                                          dapple_vk_enabled *room, dapple_error *error);

/* ---- The builder ---- */

typedef struct dapple_vk_buffer {
    VkBuffer buffer;
    void *mapped;     /* for a host-visible buffer */
    void *allocation; /* the allocator's own, such as a VmaAllocation */
} dapple_vk_buffer;

/* Set both functions or neither. The builder asks for a few large buffers and divides them itself. */
typedef struct dapple_vk_allocator {
    /* Makes a buffer bound to memory: mapped and host-coherent if `host_visible`, else device-local. */
    VkResult (*create)(void *user, const VkBufferCreateInfo *info, bool host_visible,
                       dapple_vk_buffer *buffer);
    void (*destroy)(void *user, const dapple_vk_buffer *buffer);
    void *user;
} dapple_vk_allocator;

/* Takes lines of text, without their line ends. */
typedef struct dapple_vk_writer {
    void (*line)(void *user, const char *text);
    void *user;
} dapple_vk_writer;

/* All zero, or a NULL pointer, gives the defaults. */
typedef struct dapple_vk_options {
    /* Take DAPPLE_VK_SHADER where the path would be NONE, if the device has bufferDeviceAddress. */
    bool shader_lookup;
    bool updatable;     /* add the BLAS flags that let an update, not a rebuild, take a replacement */
    bool allow_disable; /* add the BLAS flag that lets an instance switch its micromaps off */
    /* Cap on dapple_vk_memory.current; 0 for none. Each recording gives it to the meshes of highest priority,
     * and replaces the sets that gain or lose by that. For this the builder keeps a copy of every bake. */
    uint64_t budget;
    uint64_t scratch_limit; /* most scratch memory that one recording uses; 0 for 64 MiB */
    /* If queues of several families build or trace, list them all, and buffers are shared among them. */
    const uint32_t *queue_families;
    uint32_t queue_family_count; /* at most 8 */
    dapple_vk_allocator allocator;
    const VkAllocationCallbacks *callbacks;       /* for every Vulkan object; must outlive the builder */
    PFN_vkGetDeviceProcAddr get_device_proc_addr; /* NULL for the instance's */
    dapple_vk_writer log;                         /* optional: a line for each build, release and failure */
} dapple_vk_options;

typedef struct dapple_vk_builder dapple_vk_builder;

/* `device` must have been created with what dapple_vk_enable added for `support`. The builder keeps the
 * host's allocator and tasks. After a failure *builder is NULL, which every call accepts as the NONE path. */
DAPPLE_API dapple_status dapple_vk_create(const dapple_vk_support *support, VkDevice device,
                                          const dapple_vk_options *options, const dapple_host *host,
                                          dapple_vk_builder **builder, dapple_error *error);

/* Frees everything, sets too. The device must have finished with all of it. */
DAPPLE_API void dapple_vk_destroy(dapple_vk_builder *builder);

/* What the rest of the renderer must do, or tracing is undefined. The flags are 0 where nothing is needed. */
typedef struct dapple_vk_opt_in {
    dapple_vk_path path;
    VkBuildAccelerationStructureFlagsKHR blas_flags; /* OR into the build of a BLAS with micromaps */
    VkPipelineCreateFlags pipeline_flags; /* OR into ray tracing pipelines and their libraries, no others */
    bool ray_query_mode; /* ray-query shaders must set OpacityMicromapIdKHR; if false they must not name it */
    bool force_2_state;  /* shaders may use that ray flag; if false they must not declare its capability */
    /* A pipeline that chains VkPipelineCreateFlags2CreateInfo ignores its own flags: OR these in there. */
    VkFlags64 pipeline_flags_2;
    /* Keep these out of every pipeline and shader object that traces. They rule out micromaps, or meshes that
     * mix special indices with records, as nearly every bake does. */
    VkFlags64 forbidden_pipeline_flags_2;
    VkFlags forbidden_shader_flags;
} dapple_vk_opt_in;

DAPPLE_API dapple_vk_opt_in dapple_vk_get_opt_in(const dapple_vk_builder *builder);

/* ---- Building ---- */

/* A set on the device. NULL, as a failed dapple_vk_add leaves it, stands for meshes with no micromaps. */
typedef struct dapple_vk_set dapple_vk_set;

/* All zero, or a NULL pointer, gives the defaults. */
typedef struct dapple_vk_set_options {
    const char *name; /* for errors, the log and the report; the first 63 bytes are kept */
    /* Let the driver turn any state unknown, for less memory and its higher level limit. It applies on
     * KHR, to a set with no 2-state record. */
    bool lossy;
    /* Shrink the micromaps in the first recording after their build has finished. To a BLAS built before
     * then, that is a replacement. */
    bool compact;
    bool fast_build; /* prefer a fast build to a fast trace */
    uint64_t budget; /* cap on this set's device bytes; 0 for none */
    const dapple_worth
        *worth;     /* optional, one per mesh: those worth least are reduced first under a budget */
    float priority; /* multiplies its meshes' priorities, against other sets'; 0 for 1 */
    /* For an engine with one geometry to a mesh: range_count is always 1. Where a limit would have cut a mesh
     * across micromaps, the set is lowered until none is. */
    bool whole_meshes;
    /* Split the set into micromaps of at most this many micro-triangles, so that dapple_vk_record_some can
     * build it over several frames; 0 for no such split. A micromap is larger if one record is, or if meshes
     * would else be cut into very many ranges, or at all with `whole_meshes`. This never lowers a set. */
    uint64_t max_micromap_work;
} dapple_vk_set_options;

/* Fits a set to the device's limits and to the budgets, and stages it. `baked` may be destroyed at once.
 * Its meshes have micromaps from the recording that takes it on. */
DAPPLE_API dapple_status dapple_vk_add(dapple_vk_builder *builder, const dapple_set *baked,
                                       const dapple_vk_set_options *options, dapple_vk_set **set,
                                       dapple_error *error);

/* Stages new data for a set, with the same number of meshes. The next recording switches to it and makes
 * the set's BLASes stale. The old data lives until they are tracked again or untracked, and frames in flight
 * are done. On failure the set stays as it was. A set whose dapple_vk_add failed must be added again, not
 * replaced. */
DAPPLE_API dapple_status dapple_vk_replace(dapple_vk_builder *builder, dapple_vk_set *set,
                                           const dapple_set *baked, const dapple_vk_set_options *options,
                                           dapple_error *error);

#define DAPPLE_VK_NO_LOOKUP UINT64_MAX

/* A set whose arrays are already on the device, as a GPU bake leaves them. */
typedef struct dapple_vk_resident {
    /* The counts and both histograms. Its pointers to states, records and indices are not read. */
    dapple_set counts;
    VkBuffer buffer; /* with transfer-source usage; its writes come before the next recording's copies */
    VkDeviceAddress address; /* of the buffer's start; the builder does not need it */
    /* Offsets in the buffer. The meshes' indices follow one another with no padding. They are all 2 bytes
     * wide, and then below 32,768, or all 4. */
    uint64_t states, records, indices;
    /* For the SHADER path, the 8 bytes that DAPPLE_API_SHADER has in place of each index; or
     * DAPPLE_VK_NO_LOOKUP. */
    uint64_t lookup;
    /* Optional. Called with true when the builder takes the buffer, and with false when it is done with it.
     */
    void (*hold)(void *owner, bool held);
    void *owner;
} dapple_vk_resident;

/* As dapple_vk_add and dapple_vk_replace, but the recording copies from the buffer, which must stay as it is
 * until that frame has finished. Such a set cannot be lowered or split: past a limit or a budget it is
 * refused with DAPPLE_ERROR_LIMIT, and the builder's budget never takes memory from it. */
DAPPLE_API dapple_status dapple_vk_add_resident(dapple_vk_builder *builder,
                                                const dapple_vk_resident *resident,
                                                const dapple_vk_set_options *options, dapple_vk_set **set,
                                                dapple_error *error);
DAPPLE_API dapple_status dapple_vk_replace_resident(dapple_vk_builder *builder, dapple_vk_set *set,
                                                    const dapple_vk_resident *resident,
                                                    const dapple_vk_set_options *options,
                                                    dapple_error *error);

/* Records every upload, build and compaction that is due, for a queue with compute support. The last
 * barrier covers BLAS builds and rays that follow on that queue. The commands must be submitted once, in
 * the current frame. On failure nothing is recorded and the work stays due. */
DAPPLE_API dapple_status dapple_vk_record(dapple_vk_builder *builder, VkCommandBuffer commands,
                                          dapple_error *error);

/* The same, for at most `max_work` micro-triangles and triangles, or for all if that is 0. The rest stays
 * due. It takes one micromap at a time, in the order of staging, then compactions, and always takes at least
 * one. A set is recorded once its last micromap is. */
DAPPLE_API dapple_status dapple_vk_record_some(dapple_vk_builder *builder, VkCommandBuffer commands,
                                               uint64_t max_work, dapple_error *error);

/* The work of the builds and compactions that are due. */
DAPPLE_API uint64_t dapple_vk_get_due_work(const dapple_vk_builder *builder);

typedef struct dapple_vk_submission {
    VkQueue queue;
    uint32_t queue_family;
    VkSemaphore semaphore; /* optional; signalled on every path, even with nothing to build */
    uint64_t value;        /* for a timeline semaphore; 0 for a binary one */
    uint64_t max_work;     /* as in dapple_vk_record_some */
} dapple_vk_submission;

/* Records into a command buffer of the builder's own, and submits it once. It does not wait. */
DAPPLE_API dapple_status dapple_vk_submit(dapple_vk_builder *builder, const dapple_vk_submission *submission,
                                          dapple_error *error);

/* Work from now on belongs to `frame`, and the device has finished all frames below `oldest_in_flight`.
 * Frees what those held. Frames start at 0 and never go down; timeline semaphore values will do. */
DAPPLE_API void dapple_vk_frame(dapple_vk_builder *builder, uint64_t frame, uint64_t oldest_in_flight);

/* The same, when the device has finished all that was ever recorded, as after vkDeviceWaitIdle. */
DAPPLE_API void dapple_vk_idle(dapple_vk_builder *builder);

/* ---- Attaching ---- */

#define DAPPLE_VK_NO_MICROMAP UINT32_MAX

/* A run of a mesh's triangles that is one geometry of a BLAS. In shaders, the mesh's triangle number is
 * first_triangle + gl_PrimitiveID. */
typedef struct dapple_vk_range {
    const void *chain; /* for the end of geometry.triangles.pNext, in the size query too; may be NULL */
    uint32_t first_triangle;
    uint32_t triangle_count; /* 0 if the mesh has no micromap: the range is all of it */
    uint32_t micromap;       /* its number in the set, or DAPPLE_VK_NO_MICROMAP */
} dapple_vk_range;

/* The SHADER path's storage buffers: DappleMesh in dapple/lookup.glsl. Zero for a mesh with no micromap, and
 * on other paths. A replacement moves them. */
typedef struct dapple_vk_lookup {
    VkDeviceAddress states, triangles;
} dapple_vk_lookup;

/* Its pointers are good until the builder's next dapple_vk_frame, _idle, _replace or _release. */
typedef struct dapple_vk_mesh {
    const dapple_vk_range *ranges;
    uint32_t range_count; /* 1, unless the mesh had to be split across micromaps */
    dapple_vk_lookup lookup;
    uint64_t bytes; /* its share of the set's device memory */
    /* What dapple_vk_track needs. */
    const dapple_vk_set *set;
    uint32_t number;
    uint32_t version;
} dapple_vk_mesh;

/* Mesh `number` as last recorded. Before that, or past the set's meshes, it has no micromap. */
DAPPLE_API dapple_vk_mesh dapple_vk_get_mesh(const dapple_vk_set *set, uint32_t number);

/* Turns a description of the whole mesh, as a triangle list, into that of one of its ranges. Call it on a
 * fresh copy for each range. Fails, changing nothing, if the bake has another number of triangles. */
DAPPLE_API dapple_status dapple_vk_attach(const dapple_vk_mesh *mesh, uint32_t range,
                                          VkAccelerationStructureGeometryKHR *geometry,
                                          VkAccelerationStructureBuildRangeInfoKHR *triangles,
                                          dapple_error *error);

/* ---- Tracking ---- */

/* Notes that `blas` is built or updated in this frame, with `flags`, from these meshes. What it used before
 * may then be freed. On failure the old note stays. */
DAPPLE_API dapple_status dapple_vk_track(dapple_vk_builder *builder, VkAccelerationStructureKHR blas,
                                         VkBuildAccelerationStructureFlagsKHR flags,
                                         const dapple_vk_mesh *meshes, uint32_t mesh_count,
                                         dapple_error *error);

/* Notes that `copy` is a clone or a compacted copy of a tracked BLAS. */
DAPPLE_API dapple_status dapple_vk_track_copy(dapple_vk_builder *builder, VkAccelerationStructureKHR copy,
                                              VkAccelerationStructureKHR source, dapple_error *error);

/* No frame after this one uses `blas`. */
DAPPLE_API void dapple_vk_untrack(dapple_vk_builder *builder, VkAccelerationStructureKHR blas);

/* A BLAS that has missed a change. It stays valid to trace, with its old micromaps. */
typedef struct dapple_vk_stale {
    VkAccelerationStructureKHR blas;
    VkBuildAccelerationStructureModeKHR mode; /* UPDATE if that is enough, else BUILD */
} dapple_vk_stale;

/* Returns how many there are, and lists up to `capacity` of them. */
DAPPLE_API uint32_t dapple_vk_get_stale(const dapple_vk_builder *builder, dapple_vk_stale *stale,
                                        uint32_t capacity);

/* Ends the handle now, and frees the memory when frames in flight are done. Fails, changing nothing, while
 * a tracked BLAS uses the set. */
DAPPLE_API dapple_status dapple_vk_release(dapple_vk_builder *builder, dapple_vk_set *set,
                                           dapple_error *error);

/* Releases every set, or none. */
DAPPLE_API dapple_status dapple_vk_release_all(dapple_vk_builder *builder, dapple_error *error);

/* ---- Accounting ---- */

/* Device memory, in bytes. */
typedef struct dapple_vk_memory {
    uint64_t current;   /* the newest data of every set: micromaps and indices, or lookup words */
    uint64_t retiring;  /* older data, which stale BLASes or frames in flight may still use */
    uint64_t temporary; /* staging, build inputs and scratch */
    uint64_t allocated; /* all the builder's buffers, with their free room */
    uint32_t buffer_count;
} dapple_vk_memory;

DAPPLE_API dapple_vk_memory dapple_vk_get_memory(const dapple_vk_builder *builder);

/* A set's newest data. */
typedef struct dapple_vk_set_info {
    uint64_t bytes;
    uint32_t micromap_count;
    bool recorded;
    bool lowered; /* the device's limits or a budget cost it detail */
    bool lossy;
    bool compacting;         /* its compaction is still to be recorded */
    uint32_t meshes_dropped; /* that lost their micromap to a budget */
} dapple_vk_set_info;

DAPPLE_API dapple_vk_set_info dapple_vk_get_set_info(const dapple_vk_set *set);

/* Writes what a bug report needs: the path, limits and opt-in, the sizes that the driver gave, and which
 * micromaps each mesh and each BLAS uses. */
DAPPLE_API void dapple_vk_report(const dapple_vk_builder *builder, dapple_vk_writer writer);

#ifdef __cplusplus
}
#endif
#endif
