#include "core/bake/refine.h"
#include "core/bake/texture_cache.h"

#include "base/error.h"
#include "core/mesh/check.h"
#include "core/mesh/fingerprint.h"
#include "core/plan/layout.h"
#include "core/plan/plan.h"

#include <inttypes.h>

dapple_bake_options dapple_default_bake_options(void) {
    return (dapple_bake_options){.target = dapple_default_target(), .max_unknown = -1, .fingerprints = true};
}

static dapple_status check_options(const dapple_bake_options *options, dapple_error *error) {
    DP_TRY(dp_check_target(&options->target, error));
    if (!(options->max_unknown <= 1))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "options->max_unknown must be a share from 0 to 1, or negative");
    if (!dapple_isa_available(options->isa))
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "options->isa is %s, which this build or processor lacks; use DAPPLE_ISA_BEST",
                       dapple_isa_name(options->isa));
    return DAPPLE_OK;
}

static dapple_status describe_meshes(dp_baker *baker, dapple_error *error) {
    for (uint32_t m = 0; m < baker->mesh_count; m++) {
        const dapple_mesh *mesh = &baker->meshes[m];
        baker->draft.meshes[m] = (dapple_mesh_map){.index_size = 2, .triangle_count = mesh->triangle_count};
        baker->draft.worth[m] = (dapple_worth){mesh->weights, mesh->priority};
    }
    return dp_draft_add_triangles(&baker->draft, error);
}

static dapple_status take_fingerprints(dp_baker *baker, dapple_error *error) {
    dapple_fingerprint *prints = dp_alloc(&baker->workers.host, baker->mesh_count, sizeof *prints);
    const dapple_status status =
        prints ? dp_fingerprint_meshes(baker->meshes, baker->mesh_count, &baker->workers, prints, error)
               : DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; status == DAPPLE_OK && m < baker->mesh_count; m++)
        baker->draft.meshes[m].fingerprint = prints[m];
    dp_free(&baker->workers.host, prints);
    return status;
}

/* The highest level that fits even if no two jobs share a record. */
static uint32_t level_that_fits(const dp_baker *baker) {
    uint64_t bytes[DAPPLE_MAX_LEVEL + 1] = {0};
    for (uint32_t m = 0; m < baker->mesh_count; m++)
        for (uint32_t j = baker->first_job[m]; j < baker->first_job[m + 1]; j++)
            for (uint32_t level = 0; baker->draft.pinned[j] && level <= DAPPLE_MAX_LEVEL; level++)
                bytes[level] += dapple_record_bytes(DP_MIN(level, baker->jobs[j].ceiling),
                                                    baker->recipes.of_mesh[m].format);
    uint32_t level = DAPPLE_MAX_LEVEL;
    while (level > 0 && bytes[level] > DP_MAX_STATE_BYTES)
        level--;
    return level;
}

static dapple_status trace_jobs(dp_baker *baker, dapple_error *error) {
    const dapple_status status = dp_refine(baker, error);
    if (status != DAPPLE_ERROR_LIMIT || baker->pinned_bytes <= baker->aims.goal.bytes)
        return status;
    if (baker->options.target.max_bytes == DAPPLE_NO_BUDGET)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "the states would pass 4 GiB, the most that 32-bit offsets reach; level %" PRIu32
                       " would fit, and so would a budget",
                       level_that_fits(baker));
    /* The levels that were asked for become the most that may be chosen. */
    baker->pinned_bytes = 0;
    /* How far the first try got depends on the threads, so nothing of it may stay. */
    dp_store_destroy(baker->draft.store);
    baker->draft.store = dp_store_create(&baker->workers, baker->draft.piece_count / 2);
    if (!baker->draft.store)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(dp_measure_jobs(baker, error));
    memset(baker->draft.pinned, false, baker->draft.piece_count);
    return dp_refine(baker, error);
}

static dapple_status bake(dp_baker *baker, dapple_set **set, dapple_bake_notes *notes, dapple_error *error) {
    DP_TRY(describe_meshes(baker, error));
    DP_TRY(dp_recipes_create(&baker->recipes, baker->meshes, baker->mesh_count, &baker->workers.host, error));
    baker->aims = dp_aims_of(baker);
    DP_TRY(dp_find_jobs(baker, error));
    DP_TRY(dp_measure_jobs(baker, error));
    if (notes)
        dp_note_broken(baker, notes);
    baker->stock = dp_stock_create(baker);
    DP_TRY(baker->stock ? trace_jobs(baker, error) : DP_OUT_OF_MEMORY(error));
    dp_stock_destroy(baker->stock);
    baker->stock = NULL;
    /* After tracing, as a texture that is loaded on demand may learn its hash then. */
    if (baker->options.fingerprints)
        DP_TRY(take_fingerprints(baker, error));
    return dp_plan(&baker->draft, &baker->options.target, &baker->aims, set, error);
}

dapple_status dapple_bake(const dapple_mesh *meshes, uint32_t mesh_count, const dapple_bake_options *options,
                          const dapple_host *host, dapple_set **set, dapple_bake_notes *notes,
                          dapple_error *error) {
    if (!set)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_bake needs `set`");
    *set = NULL;
    if (notes)
        *notes = (dapple_bake_notes){0};
    dp_baker baker = {.meshes = meshes,
                      .mesh_count = mesh_count,
                      .options = options ? *options : dapple_default_bake_options()};
    DP_TRY(check_options(&baker.options, error));
    DP_TRY(dp_check_meshes(meshes, mesh_count, error));
    baker.kernel = dp_kernel_for(baker.options.isa);
    dp_workers_init(&baker.workers, host);
    dapple_status status = dp_draft_begin(&baker.draft, &baker.workers, mesh_count, error);
    if (status == DAPPLE_OK)
        status = bake(&baker, set, notes, error);
    dp_stock_destroy(baker.stock);
    dp_free(host, baker.jobs);
    dp_free(host, baker.first_job);
    dp_free(host, baker.prospects);
    dp_recipes_destroy(&baker.recipes, host);
    dp_draft_destroy(&baker.draft);
    dp_workers_destroy(&baker.workers);
    return status;
}
