#include "core/bake/refine.h"
#include "core/bake/texture_cache.h"

#include "base/error.h"

static bool has_work(const dp_baker *baker, uint32_t mesh) {
    for (uint32_t j = baker->first_job[mesh]; j < baker->first_job[mesh + 1]; j++)
        if (baker->jobs[j].wanted != baker->jobs[j].traced)
            return true;
    return false;
}

/* Lists the meshes with work, those of one texture together, so that it is loaded once. */
static uint32_t list_meshes(const dp_baker *baker, dp_ranked *ranked, uint32_t *meshes) {
    uint32_t count = 0;
    for (uint32_t m = 0; m < baker->mesh_count; m++)
        if (has_work(baker, m))
            ranked[count++] =
                (dp_ranked){baker->recipes.layers[baker->recipes.of_mesh[m].views->layer].texture, m};
    if (baker->recipes.texture_count > 1)
        dp_sort_ranked(ranked, ranked + count, count);
    for (uint32_t i = 0; i < count; i++)
        meshes[i] = ranked[i].value;
    return count;
}

static dapple_status run_waves(dp_baker *baker, const uint32_t *meshes, uint32_t count, float from, float to,
                               dapple_error *error) {
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        dp_stock_begin(baker->stock);
        while (end < count && dp_stock_ask(baker->stock, meshes[end]))
            end++;
        DP_TRY(dp_stock_open(baker->stock, error));
        /* A job may want another level once it has been traced, so no pass knows that it is the last. */
        float left = baker->prospects ? 1 : 0;
        for (bool traced = true; traced;) {
            left /= 2;
            dp_workers_aim(&baker->workers,
                           from + (to - from) * ((float)end - left * (float)(end - first)) / (float)count);
            DP_TRY(dp_trace_meshes(baker, meshes + first, end - first, &traced, error));
            traced = baker->prospects && (traced || dp_review_meshes(baker, meshes + first, end - first));
        }
    }
    return DAPPLE_OK;
}

dapple_status dp_trace_waves(dp_baker *baker, float progress_from, float progress_to, dapple_error *error) {
    const dapple_host *host = &baker->workers.host;
    dp_ranked *ranked = dp_alloc(host, baker->mesh_count, 2 * sizeof *ranked);
    uint32_t *meshes = dp_alloc(host, baker->mesh_count, sizeof *meshes);
    const dapple_status status =
        ranked && meshes
            ? run_waves(baker, meshes, list_meshes(baker, ranked, meshes), progress_from, progress_to, error)
            : DP_OUT_OF_MEMORY(error);
    dp_free(host, ranked);
    dp_free(host, meshes);
    return status;
}
