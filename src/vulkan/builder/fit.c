/* Lowering and splitting a bake until the device can build it within the budgets. What it will cost is known
 * only when the driver has given its sizes, so this takes a few rounds at worst, and nearly always one. */
#include "base/memory.h"
#include "vulkan/device/version.h"

/* Round n aims n of these parts below the budget, so the last asks for no bytes at all. */
#define BUDGET_ROUNDS 32

typedef struct fitting {
    dapple_vk_builder *builder;
    const dapple_set *baked;
    dapple_vk_set_options options;
    dapple_target target;
    dapple_set *fitted; /* NULL while the bake will do as it is */
    dapple_split *split;
    dp_vk_version *version;
} fitting;

static dp_vk_parts parts_of(const fitting *job) {
    return (dp_vk_parts){job->fitted ? job->fitted : job->baked, job->split};
}

static bool is_all_4_state(const dapple_set *set) {
    for (uint32_t i = 0; i < set->usage_count; i++)
        if (set->usage[i].format != DAPPLE_FORMAT_4_STATE)
            return false;
    return true;
}

static bool passes_levels(const dapple_set *set, const dapple_target *target) {
    const dapple_limits *limits = &target->limits;
    const uint32_t four_state = target->lossy ? limits->max_lossy_level : limits->max_4_state_level;
    for (uint32_t i = 0; i < set->usage_count; i++)
        if (set->usage[i].level >
            (set->usage[i].format == DAPPLE_FORMAT_2_STATE ? limits->max_2_state_level : four_state))
            return true;
    return false;
}

static void discard_layout(fitting *job) {
    dp_vk_version_destroy(job->builder, job->version);
    dapple_split_destroy(job->split);
    job->version = NULL;
    job->split = NULL;
}

static dapple_status lower(fitting *job, dapple_error *error) {
    dapple_set_destroy(job->fitted);
    job->fitted = NULL;
    return dapple_fit(job->baked, &job->target, job->options.worth, &job->builder->device.host, &job->fitted,
                      error);
}

static const dp_vk_micromap *find_over_scratch_limit(const fitting *job) {
    for (uint32_t i = 0; i < job->version->micromap_count; i++)
        if (job->version->micromaps[i].scratch_size > job->builder->scratch_limit)
            return &job->version->micromaps[i];
    return NULL;
}

/* Splits the set as far as the record limit and the scratch limit demand. */
static dapple_status lay_out(fitting *job, dapple_error *error) {
    const dapple_vk_builder *builder = job->builder;
    const dapple_set *set = parts_of(job).set;
    for (uint64_t max_records = builder->support.limits.max_records;;) {
        discard_layout(job);
        if (set->record_count > max_records)
            DP_TRY(dapple_split_create(set, max_records, job->target.byte_indices, &builder->device.host,
                                       &job->split, error));
        job->version = dp_vk_lay_out(builder, parts_of(job), &job->options);
        if (!job->version)
            return DP_OUT_OF_MEMORY(error);
        const dp_vk_micromap *large = find_over_scratch_limit(job);
        if (!large)
            return DAPPLE_OK;
        if (large->record_count == 1)
            return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                           "one record takes %" PRIu64
                           " bytes of scratch memory; raise options.scratch_limit",
                           large->scratch_size);
        const double fits = 0.9 * (double)builder->scratch_limit / (double)large->scratch_size;
        max_records = DP_MAX((uint64_t)(fits * large->record_count), 1);
    }
}

static dapple_status shrink(fitting *job, uint64_t budget, dapple_error *error) {
    for (int round = 1; job->version->bytes > budget && round <= BUDGET_ROUNDS; round++) {
        const double share =
            (double)budget / (double)job->version->bytes * (BUDGET_ROUNDS - round) / BUDGET_ROUNDS;
        job->target.max_bytes = (uint64_t)(share * (double)dapple_set_bytes(parts_of(job).set));
        DP_TRY(lower(job, error));
        DP_TRY(lay_out(job, error));
    }
    return dp_vk_attribute(job->builder, job->version, parts_of(job).set, error);
}

static dapple_status fit(fitting *job, uint64_t granted, uint64_t *wanted, dapple_error *error) {
    if (passes_levels(job->baked, &job->target))
        DP_TRY(lower(job, error));
    DP_TRY(lay_out(job, error));
    DP_TRY(shrink(job, job->options.budget ? job->options.budget : DAPPLE_NO_BUDGET, error));
    for (uint32_t m = 0; wanted && m < job->version->mesh_count; m++)
        wanted[m] = job->version->meshes[m].bytes;
    const bool held_back = job->version->bytes > granted;
    if (held_back)
        DP_TRY(shrink(job, granted, error));
    job->version->granted = held_back ? granted : DAPPLE_NO_BUDGET;
    job->version->lowered = job->fitted != NULL;
    DP_TRY(dp_vk_place(job->builder, job->version, error));
    dp_vk_fill_staging(job->builder, job->version, parts_of(job));
    return DAPPLE_OK;
}

dapple_status dp_vk_version_create(dapple_vk_builder *builder, const dapple_set *baked,
                                   const dapple_vk_set_options *options, uint64_t granted, uint64_t *wanted,
                                   dp_vk_version **version, dapple_error *error) {
    fitting job = {
        .builder = builder, .baked = baked, .options = *options, .target = dapple_default_target()};
    job.options.lossy &= builder->opt_in.path == DAPPLE_VK_KHR && is_all_4_state(baked);
    job.target.lossy = job.options.lossy;
    job.target.byte_indices = builder->support.byte_indices;
    job.target.limits = builder->support.limits;
    job.target.limits.max_records = dapple_no_limits().max_records; /* splitting loses nothing */
    const dapple_status status = fit(&job, granted, wanted, error);
    if (status == DAPPLE_OK) {
        *version = job.version;
        job.version = NULL;
    }
    discard_layout(&job);
    dapple_set_destroy(job.fitted);
    return status;
}
