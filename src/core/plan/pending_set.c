#include "core/plan/pending_set.h"

#include "base/error.h"
#include "base/memory.h"

#include <dapple/mesh.h>

#include <inttypes.h>
#include <string.h>

dapple_status dp_pending_begin(dp_pending_set *pending, dp_workers *workers, uint32_t mesh_count,
                               dapple_error *error) {
    *pending = (dp_pending_set){.workers = workers, .mesh_count = mesh_count};
    pending->meshes = dp_alloc_zero(&workers->host, mesh_count, sizeof *pending->meshes);
    pending->worth = dp_alloc_zero(&workers->host, mesh_count, sizeof *pending->worth);
    pending->first_triangle =
        dp_alloc_zero(&workers->host, mesh_count + (size_t)1, sizeof *pending->first_triangle);
    return pending->meshes && pending->worth && pending->first_triangle ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

dapple_status dp_pending_add_triangles(dp_pending_set *pending, dapple_error *error) {
    uint64_t total = 0;
    for (uint32_t m = 0; m < pending->mesh_count; m++) {
        total += pending->meshes[m].triangle_count;
        pending->first_triangle[m + 1] = (uint32_t)total;
    }
    if (total > DAPPLE_MAX_TRIANGLES)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "%" PRIu64 " triangles are past the limit of %u in one set; make several sets", total,
                       DAPPLE_MAX_TRIANGLES);
    pending->group_of = dp_alloc(&pending->workers->host, (size_t)total, sizeof *pending->group_of);
    return pending->group_of ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

dapple_status dp_pending_add_groups(dp_pending_set *pending, uint32_t group_count, dapple_error *error) {
    pending->group_count = group_count;
    pending->trees = dp_alloc(&pending->workers->host, group_count, sizeof(dp_stored_tree *));
    pending->pinned = dp_alloc(&pending->workers->host, group_count, sizeof *pending->pinned);
    pending->store = dp_store_create(pending->workers, group_count / 2);
    return pending->trees && pending->pinned && pending->store ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

void dp_pending_destroy(dp_pending_set *pending) {
    const dapple_host *host = &pending->workers->host;
    dp_store_destroy(pending->store);
    dp_free(host, pending->meshes);
    dp_free(host, pending->worth);
    dp_free(host, pending->first_triangle);
    dp_free(host, pending->group_of);
    dp_free(host, pending->trees);
    dp_free(host, pending->pinned);
    dp_free(host, pending->weights);
    dp_free(host, pending->forecasts);
}

bool dp_pending_has_groups(const dp_pending_set *pending, bool pinned) {
    return memchr(pending->pinned, pinned, pending->group_count) != NULL;
}

static dp_weight_scale scale_with(const dp_pending_set *pending, bool equal) {
    dp_weight_scale totals = {.equal = equal};
    for (uint32_t m = 0; m < pending->mesh_count; m++) {
        double area = 0;
        for (uint32_t t = 0; t < pending->meshes[m].triangle_count; t++)
            area += dp_triangle_area(pending, &totals, m, t);
        totals.area += area;
        totals.worth += area * dp_mesh_priority(pending, m);
    }
    return totals.area > 0 ? (dp_weight_scale){1 / totals.worth, 1 / totals.area, equal} : totals;
}

dp_weight_scale dp_pending_scale(const dp_pending_set *pending) {
    const dp_weight_scale scale = scale_with(pending, false);
    return scale.area > 0 ? scale : scale_with(pending, true);
}

dapple_status dp_pending_weigh(dp_pending_set *pending, dapple_error *error) {
    const dapple_host *host = &pending->workers->host;
    /* In doubles, as a float would stop growing after some millions of triangles. */
    double(*sums)[2] = dp_alloc_zero(host, pending->group_count + (size_t)1, sizeof *sums);
    if (!pending->weights)
        pending->weights = dp_alloc(host, pending->group_count, sizeof *pending->weights);
    if (!sums || !pending->weights) {
        dp_free(host, sums);
        return DP_OUT_OF_MEMORY(error);
    }
    const dp_weight_scale scale = dp_pending_scale(pending);
    for (uint32_t m = 0; m < pending->mesh_count; m++) {
        const uint32_t *group_of = pending->group_of + pending->first_triangle[m];
        const double priority = dp_mesh_priority(pending, m);
        for (uint32_t t = 0; t < pending->meshes[m].triangle_count; t++) {
            double *sum = sums[pending->meshes[m].index_size ? group_of[t] : pending->group_count];
            const double area = dp_triangle_area(pending, &scale, m, t);
            sum[0] += area * priority;
            sum[1] += area;
        }
    }
    for (uint32_t p = 0; p <= pending->group_count; p++)
        *(p < pending->group_count ? &pending->weights[p] : &pending->lost) =
            (dp_weight){(float)(sums[p][0] * scale.worth), (float)(sums[p][1] * scale.area)};
    dp_free(host, sums);
    return DAPPLE_OK;
}
