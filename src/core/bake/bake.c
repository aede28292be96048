/* The stages of a bake, in order. */
#include "core/bake/bake.h"

#include "base/mark.h"
#include "base/mesh_arrays.h"
#include "core/bake/groups.h"
#include "core/bake/measure.h"
#include "core/bake/refine.h"
#include "core/bake/repeated_groups.h"
#include "core/bake/uniform_groups.h"
#include "core/mesh/check.h"
#include "core/mesh/complete.h"
#include "core/mesh/fingerprint.h"
#include "core/plan/layout.h"
#include "core/plan/plan.h"

#include <dapple/check.h>

#include <inttypes.h>

static dapple_status check_options(const dapple_bake_options *options, dapple_error *error) {
    DP_TRY(dp_check_mark(options->mark, "options", "dapple_default_bake_options()", error));
    DP_TRY(dapple_check_target(&options->target, error));
    if (!(options->max_unknown <= 1))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "options->max_unknown must be a share from 0 to 1, or negative");
    return DAPPLE_OK;
}

/* The guard band follows the sampler, as fingerprints do, so a coarser device would get wrong states. */
static dapple_status check_fraction_bits(const dapple_baker *baker, uint32_t m, dapple_error *error) {
    const uint32_t device_bits = baker->options.target.limits.fraction_bits;
    for (uint32_t s = 0; s <= baker->meshes[m].variant_count; s++) {
        const dapple_material *material = dp_mesh_surface(&baker->meshes[m], s)->material;
        const uint32_t bits = material && material->texture ? material->sampler.fraction_bits : device_bits;
        if ((bits ? bits : 8) > device_bits)
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                           "meshes[%" PRIu32 "]: the target device filters with %" PRIu32
                           " fraction bits; set sampler.fraction_bits to that",
                           m, device_bits);
    }
    return DAPPLE_OK;
}

static dapple_status describe_meshes(dapple_baker *baker, dapple_error *error) {
    for (uint32_t m = 0; m < baker->mesh_count; m++) {
        const dapple_mesh *mesh = &baker->meshes[m];
        DP_TRY(check_fraction_bits(baker, m, error));
        baker->pending.meshes[m] = (dapple_mesh_map){.index_size = 2, .triangle_count = mesh->triangle_count};
        baker->pending.worth[m] = (dapple_worth){mesh->weights, mesh->priority};
    }
    return dp_pending_add_triangles(&baker->pending, error);
}

static dapple_status take_fingerprints(dapple_baker *baker, dapple_error *error) {
    dapple_fingerprint *prints = dp_alloc(&baker->workers.host, baker->mesh_count, sizeof *prints);
    const dapple_status status =
        prints ? dp_fingerprint_meshes(baker->meshes, baker->mesh_count, &baker->workers, prints, error)
               : DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; status == DAPPLE_OK && m < baker->mesh_count; m++)
        baker->pending.meshes[m].fingerprint = prints[m];
    dp_free(&baker->workers.host, prints);
    return status;
}

/* The highest level that fits even if no two groups share a record. */
static uint32_t level_that_fits(const dapple_baker *baker) {
    uint64_t bytes[DAPPLE_MAX_LEVEL + 1] = {0};
    for (uint32_t m = 0; m < baker->mesh_count; m++)
        for (uint32_t g = baker->first_group[m]; g < baker->first_group[m + 1]; g++)
            for (uint32_t level = 0; baker->pending.pinned[g] && level <= DAPPLE_MAX_LEVEL; level++)
                bytes[level] += dapple_record_bytes(DP_MIN(level, baker->groups[g].max_level),
                                                    baker->classes.of_mesh[m].format);
    uint32_t level = DAPPLE_MAX_LEVEL;
    while (level > 0 && bytes[level] > DP_MAX_STATE_BYTES)
        level--;
    return level;
}

static dapple_status classify(dapple_baker *baker, dp_tree_source *source, dapple_error *error) {
    const dapple_status status = dp_classify_first(baker, source, error);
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
    dp_store_destroy(baker->pending.store);
    baker->pending.store = dp_store_create(&baker->workers, baker->pending.group_count / 2);
    if (!baker->pending.store)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(dp_measure_groups(baker, error));
    memset(baker->pending.pinned, false, baker->pending.group_count);
    return dp_classify_first(baker, source, error);
}

static dapple_status find_trees(dapple_baker *baker, void **completed, dapple_bake_notes *notes,
                                dapple_error *error) {
    DP_TRY(check_options(&baker->options, error));
    DP_TRY(dp_check_meshes_on(&baker->workers, baker->meshes, baker->mesh_count, error));
    DP_TRY(dp_complete_meshes(&baker->meshes, baker->mesh_count, true, &baker->workers, completed, error));
    DP_TRY(dp_pending_begin(&baker->pending, &baker->workers, baker->mesh_count, error));
    DP_TRY(describe_meshes(baker, error));
    DP_TRY(dp_material_classes_create(&baker->classes, baker->meshes, baker->mesh_count, &baker->workers.host,
                                      error));
    for (uint32_t u = 0; u < baker->classes.use_count; u++)
        baker->loads_textures |= baker->classes.uses[u].key.texture->load != NULL;
    DP_TRY(dp_find_groups(baker, error));
    DP_TRY(dp_measure_groups(baker, error));
    DP_TRY(dp_join_repeated_groups(baker, error));
    if (notes)
        dp_note_broken(baker, notes);
    dp_tree_source source;
    DP_TRY(classify(baker, &source, error));
    if (baker->pending.forecasts)
        DP_TRY(dp_join_uniform_groups(baker, error));
    return dp_plan(&baker->pending, &baker->options.target, &baker->aims, notes, error);
}

static dapple_status finish_set(dapple_baker *baker, dapple_set **set, dapple_error *error) {
    /* Only now, as a texture that is loaded on demand may learn its hash while it is classified. */
    baker->workers.lazy = !baker->loads_textures;
    if (baker->options.fingerprints)
        DP_TRY(take_fingerprints(baker, error));
    baker->workers.lazy = true;
    return dp_layout_assemble(&baker->pending, baker->options.target.byte_indices, set, error);
}

dapple_status dp_bake(const dapple_backend *backend, const dapple_mesh *meshes, uint32_t mesh_count,
                      const dapple_bake_options *options, const dapple_host *host, dapple_set **set,
                      dapple_bake_notes *notes, dapple_error *error) {
    if (set)
        *set = NULL;
    if (notes)
        *notes = (dapple_bake_notes){0};
    if (!backend->open || !backend->classify || !backend->close)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "options->backend needs `open`, `classify` and `close`");
    dapple_baker baker = {.backend = backend,
                          .meshes = meshes,
                          .mesh_count = mesh_count,
                          .options = options ? *options : dapple_default_bake_options()};
    dp_workers_init(&baker.workers, host);
    baker.workers.lazy = true;
    baker.pending.workers = &baker.workers;
    void *completed = NULL;
    dapple_status status = set ? find_trees(&baker, &completed, notes, error)
                               : DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_bake needs `set`");
    backend->close(backend->user);
    if (status == DAPPLE_OK)
        status = finish_set(&baker, set, error);
    dp_free(host, completed);
    dp_free(host, baker.groups);
    dp_free(host, baker.first_group);
    dp_material_classes_destroy(&baker.classes, host);
    dp_pending_destroy(&baker.pending);
    dp_workers_destroy(&baker.workers);
    return status;
}
