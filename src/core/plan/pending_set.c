#include "core/plan/pending_set.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/mesh_layout.h"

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
    DP_TRY(dp_check_triangle_total(total, "make several sets", error));
    pending->group_of = dp_alloc_shared(pending->workers, (size_t)total, sizeof *pending->group_of);
    return pending->group_of ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

dapple_status dp_pending_add_groups(dp_pending_set *pending, uint32_t group_count, dapple_error *error) {
    pending->group_count = group_count;
    pending->trees = dp_alloc_shared(pending->workers, group_count, sizeof(dp_stored_tree *));
    pending->pinned = dp_alloc_shared(pending->workers, group_count, sizeof *pending->pinned);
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
    dp_pending_free_groups(pending, host);
}

void dp_pending_free_groups(dp_pending_set *pending, const dapple_host *host) {
    dp_free(host, pending->trees);
    dp_free(host, pending->pinned);
    dp_free(host, pending->weights);
    dp_free(host, pending->forecasts);
}

bool dp_pending_has_groups(const dp_pending_set *pending, bool pinned) {
    return memchr(pending->pinned, pinned, pending->group_count) != NULL;
}
