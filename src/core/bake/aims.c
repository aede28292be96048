#include "core/bake/aims.h"

#include "base/error.h"
#include "base/memory.h"
#include "core/plan/drop.h"
#include "core/plan/layout.h"

/* docs/baking.md explains these stops, and how their figures were chosen. */
#define KIB 1024.0
#define MIB (1024 * KIB)
#define DEFAULT_BYTES_PER_PERCENT (128 * KIB)
#define ENOUGH_UNKNOWN 0.01
#define FALLBACK_UNKNOWN 0.08
#define FALLBACK_BYTES (16 * MIB)
#define BYTES_PER_TEXEL 4
#define LEAST_SIZE_LIMIT (256 << 10)

dp_aims dp_asked_aims(const dapple_bake_options *options) {
    const bool strict = options->max_unknown >= 0;
    return (dp_aims){.goal = {strict ? 0 : DP_BUDGET_PRICE,
                              DP_MIN(options->target.max_bytes, DP_MAX_STATE_BYTES), options->max_unknown},
                     .strict = strict};
}

/* The texture with the most area counts as 1, and each other one in proportion to its area. */
static dapple_status count_textures(const dapple_baker *baker, double *count, dapple_error *error) {
    const dp_material_classes *classes = &baker->classes;
    double *areas = dp_alloc_zero(&baker->workers.host, classes->texture_count, sizeof *areas), largest = 0;
    if (!areas)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; classes->texture_count > 1 && m < baker->mesh_count; m++) {
        double *area = &areas[classes->uses[classes->of_mesh[m].views->use].texture];
        for (uint32_t g = baker->first_group[m]; g < baker->first_group[m + 1]; g++)
            *area += baker->pending.weights[g].area;
        largest = DP_MAX(*area, largest);
    }
    *count = largest > 0 ? 1 / largest : 1;
    dp_free(&baker->workers.host, areas);
    return DAPPLE_OK;
}

dapple_status dp_default_aims(const dapple_baker *baker, dp_aims *aims, dapple_error *error) {
    double textures;
    DP_TRY(count_textures(baker, &textures, error));
    const uint64_t size_limit = DP_MAX(BYTES_PER_TEXEL * baker->covered_texels, LEAST_SIZE_LIMIT);
    /* The indices fit in the limit too, unless the mesh is so dense that they would crowd the records out. */
    const uint64_t indices = DP_MIN(dp_index_bytes(&baker->pending, 2), size_limit / 16);
    *aims =
        (dp_aims){.goal = {0.01 / (DEFAULT_BYTES_PER_PERCENT * textures), DP_MAX_STATE_BYTES, ENOUGH_UNKNOWN},
                  .fallback = {0, (uint64_t)DP_MIN(FALLBACK_BYTES * textures, DP_MAX_STATE_BYTES / 2.0),
                               FALLBACK_UNKNOWN},
                  .size_limit = size_limit - indices};
    return DAPPLE_OK;
}
