/* Lowering and splitting a bake until the device can build it within the budgets. Its cost is known only when
 * the driver has given its sizes, so this may take a few rounds, though nearly always one is enough. */
#include "base/memory.h"
#include "vulkan/builder/version.h"

/* Round n aims n 32nds below the budget, so the last asks for no bytes at all and always fits. */
#define BUDGET_ROUNDS 32

/* A part aims at this share of the scratch limit, as records differ in size. */
#define SCRATCH_AIM 0.9

typedef struct fitter {
    dapple_vk_builder *builder;
    const dapple_set *baked;
    const dapple_vk_set_options *options;
    dapple_target target;
    dapple_split *lowered; /* within the device's limits and target.max_bytes */
    dapple_split *resplit; /* `lowered` in smaller parts, if the scratch limit demands them */
    dp_vk_version *version;
} fitter;

static const dapple_split *current_split(const fitter *fit) {
    return fit->resplit ? fit->resplit : fit->lowered;
}

static void discard_layout(fitter *fit) {
    dp_vk_version_destroy(fit->builder, fit->version);
    dapple_split_destroy(fit->resplit);
    fit->version = NULL;
    fit->resplit = NULL;
}

static const dp_vk_micromap *find_over_scratch_limit(const fitter *fit) {
    for (uint32_t i = 0; i < fit->version->micromap_count; i++)
        if (fit->version->micromaps[i].scratch_size > fit->builder->scratch_limit)
            return &fit->version->micromaps[i];
    return NULL;
}

/* Fits the bake to the target, and splits it further until each part is within the scratch limit. */
static dapple_status lay_out(fitter *fit, dapple_error *error) {
    const dapple_vk_builder *builder = fit->builder;
    const dapple_host *host = &builder->device.host;
    discard_layout(fit);
    dapple_split_destroy(fit->lowered);
    DP_TRY(dapple_split_fit(fit->baked, &fit->target, fit->options->worth, host, &fit->lowered, error));
    dapple_vk_set_options options = *fit->options;
    options.lossy = fit->lowered->lossy;
    for (;;) {
        fit->version = dp_vk_lay_out(builder, current_split(fit), &options);
        if (!fit->version)
            return DP_OUT_OF_MEMORY(error);
        const dp_vk_micromap *large = find_over_scratch_limit(fit);
        if (!large)
            return DAPPLE_OK;
        if (large->record_count == 1)
            return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                           "one record takes %" PRIu64
                           " bytes of scratch memory; raise options.scratch_limit",
                           large->scratch_size);
        const double share = SCRATCH_AIM * (double)builder->scratch_limit / (double)large->scratch_size;
        const uint64_t max_records = DP_MAX((uint64_t)(share * large->record_count), 1);
        discard_layout(fit);
        DP_TRY(dapple_split_create(fit->lowered->whole, max_records, fit->target.byte_indices, host,
                                   &fit->resplit, error));
    }
}

static dapple_status shrink(fitter *fit, uint64_t budget, dapple_error *error) {
    for (int round = 1; fit->version->bytes > budget && round <= BUDGET_ROUNDS; round++) {
        const double share =
            (double)budget / (double)fit->version->bytes * (BUDGET_ROUNDS - round) / BUDGET_ROUNDS;
        fit->target.max_bytes = (uint64_t)(share * (double)dapple_set_bytes(fit->lowered->whole));
        DP_TRY(lay_out(fit, error));
    }
    return dp_vk_divide_bytes(fit->builder, fit->version, fit->lowered->whole, error);
}

static dapple_status make_version(fitter *fit, uint64_t granted, uint64_t *wanted, dapple_error *error) {
    DP_TRY(lay_out(fit, error));
    DP_TRY(shrink(fit, fit->options->budget ? fit->options->budget : DAPPLE_NO_BUDGET, error));
    for (uint32_t m = 0; wanted && m < fit->version->mesh_count; m++)
        wanted[m] = fit->version->meshes[m].bytes;
    const bool reduced = fit->version->bytes > granted;
    if (reduced)
        DP_TRY(shrink(fit, granted, error));
    fit->version->granted = reduced ? granted : DAPPLE_NO_BUDGET;
    fit->version->lowered = fit->lowered->whole != fit->baked;
    DP_TRY(dp_vk_version_allocate(fit->builder, fit->version, error));
    dp_vk_fill_staging(fit->builder, fit->version, current_split(fit));
    return DAPPLE_OK;
}

dapple_status dp_vk_version_create(dapple_vk_builder *builder, const dapple_set *baked,
                                   const dapple_vk_set_options *options, uint64_t granted, uint64_t *wanted,
                                   dp_vk_version **version, dapple_error *error) {
    fitter fit = {.builder = builder, .baked = baked, .options = options, .target = dapple_default_target()};
    fit.target.lossy = options->lossy && builder->opt_in.path == DAPPLE_VK_KHR;
    fit.target.byte_indices = builder->support.byte_indices;
    fit.target.limits = builder->support.limits;
    const dapple_status status = make_version(&fit, granted, wanted, error);
    if (status == DAPPLE_OK) {
        *version = fit.version;
        fit.version = NULL;
    }
    discard_layout(&fit);
    dapple_split_destroy(fit.lowered);
    return status;
}
