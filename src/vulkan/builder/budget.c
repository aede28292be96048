/* Sharing the builder's budget among sets. Meshes are given it in order of priority, whichever set they are
 * in, and a set whose meshes' shares add up to another size is fitted again from the builder's copy of its
 * bake.
 */
#include "vulkan/builder/budget.h"

#include "base/keys.h"
#include "base/memory.h"
#include "vulkan/builder/version.h"

#include <string.h>

static size_t weight_count(const dapple_set *baked, const dapple_worth *worth, uint32_t mesh) {
    return worth && worth[mesh].weights ? baked->meshes[mesh].triangle_count : 0;
}

dapple_status dp_vk_source_create(const dapple_host *host, const dapple_set *baked,
                                  const dapple_vk_set_options *options, dp_vk_source **source,
                                  dapple_error *error) {
    size_t all_weights = 0;
    for (uint32_t m = 0; m < baked->mesh_count; m++)
        all_weights += weight_count(baked, options->worth, m);
    dp_vk_source *made = *source =
        dp_alloc_zero(host, 1,
                      sizeof *made + baked->mesh_count * (sizeof(uint64_t) + sizeof(dapple_worth)) +
                          all_weights * sizeof(float));
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    dapple_worth *worth = (void *)(made->wanted + baked->mesh_count);
    float *weights = (void *)(worth + baked->mesh_count);
    for (uint32_t m = 0; options->worth && m < baked->mesh_count; m++) {
        const size_t count = weight_count(baked, options->worth, m);
        worth[m].priority = options->worth[m].priority;
        if (count)
            worth[m].weights = memcpy(weights, options->worth[m].weights, count * sizeof *weights);
        weights += count;
    }
    made->options = *options;
    made->options.name = NULL;
    made->options.worth = worth;
    return dapple_set_create(baked, host, &made->baked, error);
}

void dp_vk_source_destroy(const dapple_host *host, dp_vk_source *source) {
    if (source)
        dapple_set_destroy(source->baked);
    dp_free(host, source);
}

typedef struct request {
    dapple_vk_set *set;
    uint64_t bytes;
} request;

typedef struct requests {
    request *all;
    dp_ranked *order; /* the highest priority first, and among equals the oldest set */
    uint32_t count;
} requests;

static bool is_reduced(const dapple_vk_set *set) {
    return set->newest->granted != DAPPLE_NO_BUDGET;
}

static double priority_of(const dapple_vk_set_options *options, uint32_t mesh) {
    const double of_set = options->priority, of_mesh = options->worth[mesh].priority;
    return (of_set > 0 ? of_set : 1) * (of_mesh > 0 ? of_mesh : 1);
}

/* Sets each set's `share` and `unmet`. */
static void compute_shares(dapple_vk_builder *builder, requests *list) {
    uint64_t left = builder->budget;
    DP_EACH (at, &builder->sets) {
        dapple_vk_set *set = DP_ITEM(at, dapple_vk_set, in_builder);
        set->share = set->source ? 0 : set->newest->bytes;
        left -= set->share;
        set->unmet = false;
        for (uint32_t m = 0; set->source && m < set->mesh_count; m++, list->count++) {
            /* A set that is not reduced asks for its present size, so what compaction saved goes to others.
             */
            list->all[list->count] =
                (request){set, is_reduced(set) ? set->source->wanted[m] : set->newest->meshes[m].bytes};
            list->order[list->count] =
                (dp_ranked){dp_descending_key(priority_of(&set->source->options, m)), list->count};
        }
    }
    dp_sort_ranked(list->order, list->order + list->count, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        const request *next = &list->all[list->order[i].value];
        const uint64_t given = DP_MIN(next->bytes, left);
        next->set->share += given;
        next->set->unmet |= given < next->bytes;
        left -= given;
    }
}

/* Each change costs the application a BLAS build, so a set grows only to its full size or by an eighth. */
static bool should_grow(const dapple_vk_set *set) {
    const uint64_t granted = set->newest->granted;
    return is_reduced(set) && set->share > granted && (!set->unmet || set->share - granted > granted / 8);
}

static dapple_status fit_again(dapple_vk_set *set, uint64_t most) {
    dp_vk_version *version;
    DP_TRY(dp_vk_version_create(set->builder, set->source->baked, &set->source->options, most, NULL, &version,
                                NULL));
    dp_vk_make_newest(set, version);
    dp_list_append(&set->builder->staged, &version->in_work);
    dp_vk_log_staged(version, "the budget restaged");
    return DAPPLE_OK;
}

/* Sets shrink only by as much as others will grow, and shrink first, so the cap holds after any failure. */
static dapple_status apply_shares(dapple_vk_builder *builder, const requests *list) {
    uint64_t needed = 0;
    DP_EACH (at, &builder->sets) {
        const dapple_vk_set *set = DP_ITEM(at, dapple_vk_set, in_builder);
        needed += should_grow(set) ? set->share - set->newest->bytes : 0;
    }
    for (uint32_t i = list->count; i-- > 0 && needed > builder->budget - builder->current_bytes;) {
        dapple_vk_set *set = list->all[list->order[i].value].set;
        const uint64_t bytes = set->newest->bytes,
                       lacking = needed - (builder->budget - builder->current_bytes);
        if (bytes > set->share)
            DP_TRY(fit_again(set, bytes - DP_MIN(lacking, bytes - set->share)));
    }
    DP_EACH (at, &builder->sets) {
        dapple_vk_set *set = DP_ITEM(at, dapple_vk_set, in_builder);
        if (should_grow(set))
            DP_TRY(fit_again(set, DP_MIN(set->share, dp_vk_budget_left(set))));
    }
    return DAPPLE_OK;
}

static dapple_status share(dapple_vk_builder *builder) {
    uint64_t mesh_count = 0;
    bool any_reduced = false;
    DP_EACH (at, &builder->sets) {
        const dapple_vk_set *set = DP_ITEM(at, dapple_vk_set, in_builder);
        mesh_count += set->mesh_count;
        any_reduced |= is_reduced(set);
    }
    if (!any_reduced)
        return DAPPLE_OK;
    const dapple_host *host = &builder->device.host;
    requests list = {.all = mesh_count <= UINT32_MAX
                                ? dp_alloc(host, (size_t)mesh_count, sizeof(request) + 2 * sizeof(dp_ranked))
                                : NULL};
    if (!list.all)
        return DAPPLE_ERROR_MEMORY;
    list.order = (void *)(list.all + mesh_count);
    compute_shares(builder, &list);
    const dapple_status status = apply_shares(builder, &list);
    dp_free(host, list.all);
    return status;
}

void dp_vk_share_budget(dapple_vk_builder *builder) {
    if (builder->budget == DAPPLE_NO_BUDGET || builder->budget_is_shared)
        return;
    builder->budget_is_shared = share(builder) == DAPPLE_OK;
    if (!builder->budget_is_shared)
        dp_vk_log(builder, "no memory yet to share out the budget");
}
