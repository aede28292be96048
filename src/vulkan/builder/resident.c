/* A version whose arrays are already on the device. The host has only their counts, so nothing can be
 * lowered. */
#include "base/memory.h"
#include "vulkan/builder/version.h"

#define REMEDY "a resident set cannot be lowered or split, so "

static dapple_status check_counts(const dapple_vk_builder *builder, const dapple_vk_resident *resident,
                                  bool lossy, dapple_error *error) {
    const dapple_set *set = &resident->counts;
    const dapple_limits *limits = &builder->support.limits;
    for (uint32_t i = 0; i < set->usage_count; i++) {
        const uint32_t limit = dapple_level_limit(limits, (dapple_format)set->usage[i].format, lossy);
        if (set->usage[i].level > limit)
            return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                           "it has level %u and the device takes %u; " REMEDY "bake it within support.limits",
                           set->usage[i].level, limit);
    }
    if (set->record_count > limits->max_records)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "it has %u records and the device takes %" PRIu64 "; " REMEDY
                       "bake fewer meshes at once",
                       set->record_count, limits->max_records);
    uint32_t index_size = 0;
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const uint32_t own = set->meshes[m].index_size;
        index_size = index_size ? index_size : own;
        if (own && (own != index_size || (own != 2 && own != 4)))
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                           "mesh %u has %u-byte indices; all must have 2, or all 4", m, own);
    }
    if (index_size && !resident->buffer)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "its buffer is VK_NULL_HANDLE");
    if (!builder->extension && resident->lookup == DAPPLE_VK_NO_LOOKUP)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "it has no lookup table, which the shader path needs");
    return DAPPLE_OK;
}

/* The layout pads each mesh's indices, but left as they lie they take only one copy. Returns their bytes. */
static uint64_t pack_indices(dp_vk_version *version) {
    uint64_t bytes = 0;
    for (uint32_t m = 0; m < version->mesh_count; m++) {
        version->attachments[m].index_offset = bytes;
        bytes += (uint64_t)version->attachments[m].index_size * version->ranges[m].triangle_count;
    }
    return bytes;
}

static void describe_upload(const dapple_vk_builder *builder, const dapple_vk_resident *resident,
                            dp_vk_version *version) {
    const uint64_t index_bytes = pack_indices(version);
    const dapple_set *set = &resident->counts;
    dp_vk_upload *upload = &version->upload;
    upload->buffer = resident->buffer;
    upload->to_storage[0] =
        (VkBufferCopy){builder->extension ? resident->indices : resident->lookup, 0, index_bytes};
    if (version->micromap_count) {
        upload->to_inputs[0] =
            (VkBufferCopy){resident->records, 0, (uint64_t)set->record_count * sizeof(dapple_record)};
        upload->to_inputs[1] =
            (VkBufferCopy){resident->states, version->micromaps->states_offset, set->state_bytes};
    } else if (!builder->extension && index_bytes) {
        upload->to_storage[1] = (VkBufferCopy){resident->states, version->lookup_states, set->state_bytes};
    }
}

/* Which records the meshes share is known only on the device, so each counts those of all its triangles. */
static void divide_bytes(const dapple_set *set, dp_vk_version *version) {
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_mesh_map *mesh = &set->meshes[m];
        version->meshes[m].bytes = (uint64_t)mesh->index_size * mesh->triangle_count;
        for (uint32_t i = 0; i < mesh->usage_count; i++)
            version->meshes[m].bytes += (uint64_t)mesh->usage[i].count *
                                        dapple_record_bytes(mesh->usage[i].level, mesh->usage[i].format);
    }
    dp_vk_scale_mesh_bytes(version);
}

static dapple_status check_sizes(const dapple_vk_builder *builder, const dp_vk_version *version,
                                 uint64_t budget, dapple_error *error) {
    const dp_vk_micromap *large = dp_vk_find_over_scratch_limit(builder, version);
    if (large)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "its build takes %" PRIu64 " bytes of scratch memory; " REMEDY
                       "raise options.scratch_limit or bake it smaller",
                       large->scratch_size);
    if (version->bytes > budget)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "it takes %" PRIu64 " bytes and the budget leaves %" PRIu64 "; " REMEDY
                       "bake it smaller",
                       version->bytes, budget);
    return DAPPLE_OK;
}

static dapple_status make_version(dapple_vk_builder *builder, const dapple_vk_resident *resident,
                                  const dapple_split *split, const dapple_vk_set_options *options,
                                  uint64_t budget, dp_vk_version **version, dapple_error *error) {
    const dapple_set *set = &resident->counts;
    DP_TRY(check_counts(builder, resident, split->lossy, error));
    dapple_layout *layout;
    DP_TRY(dp_vk_create_layout(builder, set, &layout, error));
    *version = dp_vk_lay_out(builder, split, &layout, options);
    dapple_layout_destroy(layout);
    if (!*version)
        return DP_OUT_OF_MEMORY(error);
    (*version)->granted = DAPPLE_NO_BUDGET;
    divide_bytes(set, *version);
    describe_upload(builder, resident, *version);
    DP_TRY(check_sizes(builder, *version, budget, error));
    return dp_vk_version_allocate(builder, *version, error);
}

dapple_status dp_vk_version_create_resident(dapple_vk_builder *builder, const dapple_vk_resident *resident,
                                            const dapple_vk_set_options *options, uint64_t granted,
                                            dp_vk_version **version, dapple_error *error) {
    /* With no limits the split is the set itself, and its arrays are not read. */
    dapple_target target = dapple_default_target();
    target.lossy = options->lossy && builder->opt_in.path == DAPPLE_VK_KHR;
    dapple_split *split;
    DP_TRY(dapple_split_fit(&resident->counts, &target, NULL, NULL, &builder->device.host, &split, error));
    dp_vk_version *made = NULL;
    const uint64_t budget = options->budget ? DP_MIN(options->budget, granted) : granted;
    const dapple_status status = make_version(builder, resident, split, options, budget, &made, error);
    dapple_split_destroy(split);
    if (status != DAPPLE_OK) {
        dp_vk_version_destroy(builder, made);
        return status;
    }
    made->upload.hold = resident->hold;
    made->upload.owner = resident->owner;
    if (resident->hold)
        resident->hold(resident->owner, true);
    *version = made;
    return DAPPLE_OK;
}
