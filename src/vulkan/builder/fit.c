/* Lowering and splitting a bake until the device can build it within the budgets. Its cost is known only when
 * the driver has given its sizes, so this may take a few rounds, though nearly always one is enough. */
#include "base/memory.h"
#include "vulkan/builder/version.h"

#include <dapple/stats.h>

/* Round n aims n 32nds below the budget, so the last asks for no bytes at all and always fits. */
#define BUDGET_ROUNDS 32

/* A part aims at this share of the scratch limit, which leaves some for the driver's fixed needs. */
#define SCRATCH_AIM 0.9

typedef struct fitter {
    dapple_vk_builder *builder;
    const dapple_set *baked;
    const dapple_vk_set_options *options;
    dapple_target target;
    dapple_split_options split_options;
    /* The latest attempt. */
    dapple_split *split;
    dapple_layout **layouts; /* of its parts: `only_layout`, unless there are several */
    dapple_layout *only_layout;
    dp_vk_version *version;
} fitter;

static void discard_attempt(fitter *fit) {
    dp_vk_version_destroy(fit->builder, fit->version);
    for (uint32_t i = 0; fit->layouts && i < fit->split->part_count; i++)
        dapple_layout_destroy(fit->layouts[i]);
    if (fit->layouts != &fit->only_layout)
        dp_free(&fit->builder->device.host, fit->layouts);
    dapple_split_destroy(fit->split);
    fit->version = NULL;
    fit->layouts = NULL;
    fit->split = NULL;
}

static dapple_status attempt(fitter *fit, dapple_error *error) {
    const dapple_vk_builder *builder = fit->builder;
    const dapple_host *host = &builder->device.host;
    if (fit->split)
        discard_attempt(fit);
    DP_TRY(dapple_split_fit(fit->baked, &fit->target, fit->options->worth, &fit->split_options, host,
                            &fit->split, error));
    fit->layouts = fit->split->part_count == 1
                       ? &fit->only_layout
                       : dp_alloc_zero(host, fit->split->part_count, sizeof(dapple_layout *));
    if (!fit->layouts)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < fit->split->part_count; i++)
        DP_TRY(dp_vk_create_layout(builder, fit->split->parts[i], &fit->layouts[i], error));
    fit->version = dp_vk_lay_out(builder, fit->split, fit->layouts, fit->options);
    return fit->version ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

/* Fits the bake to the target, in parts that are small enough for the scratch limit. */
static dapple_status lay_out(fitter *fit, dapple_error *error) {
    for (;;) {
        DP_TRY(attempt(fit, error));
        const dp_vk_micromap *large = dp_vk_find_over_scratch_limit(fit->builder, fit->version);
        if (!large)
            return DAPPLE_OK;
        if (large->record_count == 1)
            return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                           "one record takes %" PRIu64
                           " bytes of scratch memory; raise options.scratch_limit",
                           large->scratch_size);
        const dapple_set *part = fit->split->parts[large - fit->version->micromaps];
        const double bytes = (double)part->state_bytes + (double)part->record_count * sizeof(dapple_record),
                     share = SCRATCH_AIM * (double)fit->builder->scratch_limit / (double)large->scratch_size;
        fit->split_options.max_part_bytes = DP_MAX((uint64_t)(share * bytes), 1);
    }
}

/* Divides the version's bytes among its meshes as the set divides its own. */
static dapple_status divide_bytes(const fitter *fit, dapple_error *error) {
    dp_vk_version *version = fit->version;
    if (version->mesh_count == 1) {
        version->meshes[0].bytes = version->bytes;
        return DAPPLE_OK;
    }
    const dapple_host *host = &fit->builder->device.host;
    dapple_stats *stats = dp_alloc(host, version->mesh_count, sizeof *stats);
    if (!stats)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = dapple_set_stats(fit->split->whole, NULL, host, stats, NULL, error);
    for (uint32_t m = 0; status == DAPPLE_OK && m < version->mesh_count; m++) {
        const uint64_t entries = stats[m].index_bytes ? stats[m].triangles * sizeof(dapple_record) : 0;
        version->meshes[m].bytes = fit->builder->extension ? stats[m].bytes : stats[m].state_bytes + entries;
    }
    dp_free(host, stats);
    dp_vk_scale_mesh_bytes(version);
    return status;
}

static dapple_status shrink(fitter *fit, uint64_t budget, dapple_error *error) {
    for (int round = 1; fit->version->bytes > budget && round <= BUDGET_ROUNDS; round++) {
        const double share =
            (double)budget / (double)fit->version->bytes * (BUDGET_ROUNDS - round) / BUDGET_ROUNDS;
        fit->target.max_bytes = (uint64_t)(share * (double)fit->split->bytes);
        DP_TRY(lay_out(fit, error));
    }
    return divide_bytes(fit, error);
}

/* The staging span holds the tables, then the build's inputs. */
static dapple_status fill_staging(const fitter *fit, dapple_error *error) {
    dp_vk_version *version = fit->version;
    const dp_vk_span *staging = &version->staging;
    DP_TRY(dp_vk_heap_take(&fit->builder->staging, version->table_bytes + version->input_bytes,
                           &version->staging, error));
    version->upload =
        (dp_vk_upload){staging->buffer, .to_storage = {{staging->offset, 0, version->table_bytes}},
                       .to_inputs = {{staging->offset + version->table_bytes, 0, version->input_bytes}}};
    if (!version->micromap_count && version->table_bytes)
        return dapple_layout_write(fit->layouts[0], 0, version->table_bytes, staging->mapped, error);
    for (uint32_t i = 0; i < version->micromap_count; i++) {
        const dapple_layout *layout = fit->layouts[i];
        const dp_vk_micromap *micromap = &version->micromaps[i];
        DP_TRY(dapple_layout_write(layout, 0, layout->index_bytes, staging->mapped + micromap->table_offset,
                                   error));
        DP_TRY(dapple_layout_write(layout, layout->records_offset, layout->bytes - layout->records_offset,
                                   staging->mapped + version->table_bytes + micromap->records_offset, error));
    }
    return DAPPLE_OK;
}

static dapple_status make_version(fitter *fit, uint64_t granted, uint64_t *wanted, dapple_error *error) {
    DP_TRY(lay_out(fit, error));
    DP_TRY(shrink(fit, fit->options->budget ? fit->options->budget : DAPPLE_NO_BUDGET, error));
    for (uint32_t m = 0; wanted && m < fit->version->mesh_count; m++)
        wanted[m] = fit->version->meshes[m].bytes;
    const bool reduced = fit->version->bytes > granted;
    if (reduced)
        DP_TRY(shrink(fit, granted, error));
    dp_vk_version *version = fit->version;
    version->granted = reduced ? granted : DAPPLE_NO_BUDGET;
    version->lowered = fit->split->whole != fit->baked;
    for (uint32_t m = 0; version->lowered && m < version->mesh_count; m++)
        version->meshes_dropped +=
            fit->baked->meshes[m].index_size && !fit->split->whole->meshes[m].index_size;
    DP_TRY(dp_vk_version_allocate(fit->builder, version, error));
    return fill_staging(fit, error);
}

dapple_status dp_vk_version_create(dapple_vk_builder *builder, const dapple_set *baked,
                                   const dapple_vk_set_options *options, uint64_t granted, uint64_t *wanted,
                                   dp_vk_version **version, dapple_error *error) {
    fitter fit = {.builder = builder, .baked = baked, .options = options, .target = dapple_default_target()};
    if (builder->extension && options->max_micromap_work) {
        uint32_t per_byte = 4; /* micro-triangles */
        for (uint32_t i = 0; i < baked->usage_count; i++)
            per_byte = baked->usage[i].format == DAPPLE_FORMAT_2_STATE ? 8 : per_byte;
        fit.split_options.preferred_part_bytes = DP_MAX(options->max_micromap_work / per_byte, 1);
    }
    fit.split_options.whole_meshes = options->whole_meshes;
    fit.target.lossy = options->lossy && builder->opt_in.path == DAPPLE_VK_KHR;
    fit.target.byte_indices = builder->support.byte_indices;
    fit.target.limits = builder->support.limits;
    const dapple_status status = make_version(&fit, granted, wanted, error);
    if (status == DAPPLE_OK) {
        *version = fit.version;
        fit.version = NULL;
    }
    discard_attempt(&fit);
    return status;
}
