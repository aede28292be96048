#include "core/plan/pending_set.h"

#include "base/error.h"
#include "base/memory.h"

#include <dapple/mesh.h>

#include <inttypes.h>
#include <string.h>

dapple_status dp_draft_begin(dp_draft *draft, dp_workers *workers, uint32_t mesh_count, dapple_error *error) {
    *draft = (dp_draft){.workers = workers, .mesh_count = mesh_count};
    draft->meshes = dp_alloc_zero(&workers->host, mesh_count, sizeof *draft->meshes);
    draft->worth = dp_alloc_zero(&workers->host, mesh_count, sizeof *draft->worth);
    draft->first_triangle =
        dp_alloc_zero(&workers->host, mesh_count + (size_t)1, sizeof *draft->first_triangle);
    return draft->meshes && draft->worth && draft->first_triangle ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

dapple_status dp_draft_add_triangles(dp_draft *draft, dapple_error *error) {
    uint64_t total = 0;
    for (uint32_t m = 0; m < draft->mesh_count; m++) {
        total += draft->meshes[m].triangle_count;
        draft->first_triangle[m + 1] = (uint32_t)total;
    }
    if (total > DAPPLE_MAX_TRIANGLES)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "%" PRIu64 " triangles are past the limit of %u in one set; make several sets", total,
                       DAPPLE_MAX_TRIANGLES);
    draft->pieces = dp_alloc(&draft->workers->host, (size_t)total, sizeof *draft->pieces);
    return draft->pieces ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

dapple_status dp_draft_add_pieces(dp_draft *draft, uint32_t piece_count, dapple_error *error) {
    draft->piece_count = piece_count;
    draft->shapes = dp_alloc(&draft->workers->host, piece_count, sizeof(dp_shape *));
    draft->pinned = dp_alloc(&draft->workers->host, piece_count, sizeof *draft->pinned);
    draft->store = dp_store_create(draft->workers, piece_count / 2);
    return draft->shapes && draft->pinned && draft->store ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

void dp_draft_destroy(dp_draft *draft) {
    const dapple_host *host = &draft->workers->host;
    dp_store_destroy(draft->store);
    dp_free(host, draft->meshes);
    dp_free(host, draft->worth);
    dp_free(host, draft->first_triangle);
    dp_free(host, draft->pieces);
    dp_free(host, draft->shapes);
    dp_free(host, draft->pinned);
    dp_free(host, draft->weights);
}

bool dp_draft_has_pieces(const dp_draft *draft, bool pinned) {
    return memchr(draft->pinned, pinned, draft->piece_count) != NULL;
}

static dp_scale scale_with(const dp_draft *draft, bool equal) {
    dp_scale totals = {.equal = equal};
    for (uint32_t m = 0; m < draft->mesh_count; m++) {
        double area = 0;
        for (uint32_t t = 0; t < draft->meshes[m].triangle_count; t++)
            area += dp_triangle_area(draft, &totals, m, t);
        totals.area += area;
        totals.worth += area * dp_mesh_priority(draft, m);
    }
    return totals.area > 0 ? (dp_scale){1 / totals.worth, 1 / totals.area, equal} : totals;
}

dp_scale dp_draft_scale(const dp_draft *draft) {
    const dp_scale scale = scale_with(draft, false);
    return scale.area > 0 ? scale : scale_with(draft, true);
}

dapple_status dp_draft_weigh(dp_draft *draft, dapple_error *error) {
    const dapple_host *host = &draft->workers->host;
    /* In doubles, as a float would stop growing after some millions of triangles. */
    double(*sums)[2] = dp_alloc_zero(host, draft->piece_count + (size_t)1, sizeof *sums);
    if (!draft->weights)
        draft->weights = dp_alloc(host, draft->piece_count, sizeof *draft->weights);
    if (!sums || !draft->weights) {
        dp_free(host, sums);
        return DP_OUT_OF_MEMORY(error);
    }
    const dp_scale scale = dp_draft_scale(draft);
    for (uint32_t m = 0; m < draft->mesh_count; m++) {
        const uint32_t *pieces = draft->pieces + draft->first_triangle[m];
        const double priority = dp_mesh_priority(draft, m);
        for (uint32_t t = 0; t < draft->meshes[m].triangle_count; t++) {
            double *sum = sums[draft->meshes[m].index_size ? pieces[t] : draft->piece_count];
            const double area = dp_triangle_area(draft, &scale, m, t);
            sum[0] += area * priority;
            sum[1] += area;
        }
    }
    for (uint32_t p = 0; p <= draft->piece_count; p++)
        *(p < draft->piece_count ? &draft->weights[p] : &draft->lost) =
            (dp_weight){(float)(sums[p][0] * scale.worth), (float)(sums[p][1] * scale.area)};
    dp_free(host, sums);
    return DAPPLE_OK;
}
