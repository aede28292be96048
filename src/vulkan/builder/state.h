/* The builder's state. A set's data is a version, which never changes: a replacement or a compaction makes
 * the next one. A version is staged, then recorded and live, then retiring until nothing can use it. */
#ifndef DP_VK_STATE_H
#define DP_VK_STATE_H

#include "base/error.h"
#include "vulkan/builder/extension.h"
#include "vulkan/device/list.h"

#include <inttypes.h>

typedef struct dp_vk_mesh {
    uint32_t first_range, range_count;
    uint64_t bytes;
} dp_vk_mesh;

/* The copies that bring a version's data from one buffer. Their destinations count from the start of its
 * spans. */
typedef struct dp_vk_upload {
    VkBuffer buffer;
    VkBufferCopy to_storage[2], to_inputs[2];
    void (*hold)(void *owner, bool held); /* of a resident set, while the builder holds its buffer */
    void *owner;
} dp_vk_upload;

typedef struct dp_vk_version {
    dapple_vk_set *set; /* NULL once that is released */
    dp_link in_set;
    dp_link in_work;     /* the builder's staged or compactable, or a recording's */
    dp_link in_retiring; /* the builder's, once no BLAS uses it and its set has moved on */
    uint32_t number;     /* in its set, from 1 */
    size_t users;        /* references from tracked BLASes */
    uint64_t last_frame; /* that may use it, when it is retiring */
    uint64_t granted;    /* the bytes that the builder's budget reduced it to, or DAPPLE_NO_BUDGET */
    uint64_t work;       /* its micro-triangles and triangles, which recordings count against their cap */
    /* Earlier recordings took the micromaps below `built_count`, and the present one takes those up to
     * `build_end`. */
    uint32_t built_count, build_end;
    uint32_t meshes_dropped;
    bool lowered, lossy, compacting;
    const struct dp_vk_version *original; /* what it is a compaction of, until that is recorded */

    /* `storage` is `table_bytes` of indices or lookup data, then the micromaps. `staging` is the same tables,
     * then the build's inputs. */
    uint64_t table_bytes, input_bytes, bytes;
    uint64_t lookup_states; /* where they start in the tables, on the SHADER path */
    dp_vk_span storage, staging, inputs;
    dp_vk_upload upload;

    /* In the same allocation. There is an attachment for each range. */
    uint32_t mesh_count, range_count, micromap_count;
    size_t usage_count;
    dp_vk_mesh *meshes;
    dapple_vk_range *ranges;
    dp_vk_attachment *attachments;
    dp_vk_micromap *micromaps;
    dapple_usage *usage;
} dp_vk_version;

struct dapple_vk_set {
    dapple_vk_builder *builder;
    dp_link in_builder;
    dp_link versions;
    dp_vk_version *newest, *live; /* live is NULL until the first recording */
    size_t users;                 /* references from tracked BLASes */
    uint32_t mesh_count;
    uint64_t number; /* among the builder's sets, from 0 */
    char name[64];

    /* Only under the builder's budget. A resident set has no source, and keeps its bytes. */
    struct dp_vk_source *source;
    uint64_t share; /* the bytes that its meshes' priorities give it */
    bool unmet;     /* its share is less than it would take with no budget */
};

/* What one call of dapple_vk_record or dapple_vk_submit holds until its frame has finished. */
typedef struct dp_vk_recording {
    dp_link in_builder;
    dp_link versions;
    uint64_t frame;
    dp_vk_span scratch;
    VkQueryPool sizes;
    VkCommandPool pool;
} dp_vk_recording;

/* A BLAS's use of one mesh. */
typedef struct dp_vk_reference {
    dapple_vk_set *set;
    dp_vk_version *version; /* NULL if the mesh had no micromap */
    uint32_t mesh;
} dp_vk_reference;

typedef struct dp_vk_blas {
    VkAccelerationStructureKHR handle;
    VkBuildAccelerationStructureFlagsKHR flags;
    bool stale, update_is_enough;
    uint32_t reference_count;
    dp_vk_reference references[];
} dp_vk_blas;

/* Tracked BLASes by handle, with open addressing. */
typedef struct dp_vk_blases {
    dp_vk_blas **slots;
    size_t slot_count, count;
    uint32_t stale_count;
} dp_vk_blases;

struct dapple_vk_builder {
    dp_vk_device device;
    dapple_vk_support support;
    dapple_vk_opt_in opt_in;
    const dp_vk_extension *extension; /* NULL on the NONE and SHADER paths */
    uint64_t budget, scratch_limit;
    dapple_vk_writer log;

    dp_vk_heap storage, staging, temporary; /* the last is for build inputs and scratch */
    uint64_t current_bytes;
    bool budget_is_shared; /* no set has come, gone or changed since */
    uint64_t frame;
    uint64_t sets_made;
    dp_link sets, staged, compactable, retiring, recordings;
    dp_vk_blases blases;
};

static inline bool dp_vk_is_off(const dapple_vk_builder *builder) {
    return !builder || builder->opt_in.path == DAPPLE_VK_NONE;
}

static inline uint64_t dp_vk_handle_number(VkAccelerationStructureKHR handle) {
    return (uint64_t)handle;
}

static inline bool dp_vk_has_micromap(const dp_vk_version *version, uint32_t mesh) {
    return version && version->attachments[version->meshes[mesh].first_range].index_size != 0;
}

static inline void dp_vk_trim(dapple_vk_builder *builder, bool keep_spares) {
    dp_vk_heap_trim(&builder->storage, keep_spares);
    dp_vk_heap_trim(&builder->staging, keep_spares);
    dp_vk_heap_trim(&builder->temporary, keep_spares);
}

/* ---- log.c ---- */

#define DP_VK_LINE_BYTES 1200 /* holds an error message and what the log puts before it */

/* How messages name things. */
#define DP_VK_SET "set %" PRIu64 " \"%s\""
#define DP_VK_VERSION DP_VK_SET " version %u"
#define DP_VK_VERSION_OF(version) (version)->set->number, (version)->set->name, (version)->number

DP_PRINTF(2) void dp_vk_log(const dapple_vk_builder *builder, const char *format, ...);

/* Logs a new version's size, and what it lost to fit. */
void dp_vk_log_staged(const dp_vk_version *version, const char *verb);

/* Returns `status`. A failure also goes to the log and to `error`, and buffers that it left empty are freed.
 */
dapple_status dp_vk_end_call(dapple_vk_builder *builder, dapple_status status, const dapple_error *found,
                             dapple_error *error);

/* ---- frame.c ---- */

void dp_vk_recording_destroy(dapple_vk_builder *builder, dp_vk_recording *recording);

/* ---- track.c ---- */

/* Call when sets that BLASes use have new live versions. */
void dp_vk_find_stale(dapple_vk_builder *builder);

/* A tracked BLAS that uses a set which has users. */
VkAccelerationStructureKHR dp_vk_find_user(const dapple_vk_builder *builder, const dapple_vk_set *set);

void dp_vk_untrack_all(dapple_vk_builder *builder);

#endif
