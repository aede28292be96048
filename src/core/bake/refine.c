#include "core/bake/refine.h"

#include "base/error.h"
#include "base/memory.h"
#include "core/bake/aims.h"
#include "core/bake/batches.h"
#include "core/bake/levels.h"
#include "core/bake/probes.h"

#define LAST_PROGRESS 0.85f

/* Micro-triangles at the finest levels, in all. Up to here they take a few milliseconds to classify. */
#define QUICK_LEAVES ((uint64_t)1 << 22)

enum {
    SAMPLE_LEVEL = 4, /* of a probe, which then mostly spans enough to meet a contour that passes near */
    FEWEST_SAMPLES = 1 << 8,
    MOST_SAMPLES = 1 << 17
};

/* The number of rounds is not known, so each is taken to be half of the work that is left. */
static float next_progress(const dapple_baker *baker) {
    return (baker->workers.progress + LAST_PROGRESS) / 2;
}

static dapple_status deepen(void *context, const uint8_t *levels, double price, bool *deepened,
                            dapple_error *error) {
    dapple_baker *baker = context;
    /* The planner's price rests on forecasts. Results go on by themselves only where they beat it clearly. */
    baker->price = DP_MAX(2 * price, DP_BUDGET_PRICE);
    baker->looks_ahead = false;
    *deepened = false;
    for (uint32_t g = 0; g < baker->pending.group_count; g++) {
        dp_want_level(baker, g, baker->price, DP_MIN(levels[g], baker->groups[g].max_level));
        *deepened |= baker->groups[g].wanted != baker->groups[g].classified;
    }
    return *deepened ? dp_classify_groups(baker, next_progress(baker), error) : DAPPLE_OK;
}

static bool may_improve(const dapple_baker *baker, uint32_t g) {
    return baker->pending.forecasts[g].reducible > 0;
}

/* Spreads `count` probes evenly over the `area` of the groups that may improve, and gives bounds on their
 * mean unknown share at three standard errors. */
static dapple_status sample(dapple_baker *baker, double area, uint32_t count, double bounds[2],
                            dapple_error *error) {
    dp_probe *probes = dp_alloc(&baker->workers.host, count, sizeof *probes);
    if (!probes)
        return DP_OUT_OF_MEMORY(error);
    uint32_t placed = 0;
    double passed = 0, sum = 0, squares = 0;
    for (uint32_t g = 0; g < baker->pending.group_count; g++) {
        const uint32_t level = baker->groups[g].max_level, own = DP_MIN(level, SAMPLE_LEVEL);
        passed += may_improve(baker, g) ? baker->pending.weights[g].area : 0;
        for (; placed < count && (placed + 0.5) * area <= passed * count; placed++)
            probes[placed] = dp_probe_at(g, placed, level - own, own);
    }
    const dapple_status status = dp_classify_probes(baker, probes, placed, error);
    for (uint32_t i = 0; status == DAPPLE_OK && i < placed; i++) {
        sum += probes[i].unknown;
        squares += (double)probes[i].unknown * probes[i].unknown;
    }
    dp_free(&baker->workers.host, probes);
    const double mean = sum / count, error_of_mean = sqrt(DP_MAX(squares / count - mean * mean, 0) / count);
    bounds[0] = mean - 3 * error_of_mean;
    bounds[1] = mean + 3 * error_of_mean;
    return status;
}

static dapple_status sample_finest(void *context, double aim, double bounds[2], dapple_error *error) {
    dapple_baker *baker = context;
    const dp_pending_set *pending = &baker->pending;
    double area = 0, settled = 0;
    for (uint32_t g = 0; g < pending->group_count; g++)
        if (may_improve(baker, g))
            area += pending->weights[g].area;
        else
            settled += (double)pending->weights[g].area * dp_unknown_share(pending->trees[g]);
    bounds[0] = bounds[1] = settled;
    for (uint32_t count = FEWEST_SAMPLES; area > 0 && count <= MOST_SAMPLES; count *= 8) {
        DP_TRY(sample(baker, area, count, bounds, error));
        for (int end = 0; end < 2; end++)
            bounds[end] = settled + area * bounds[end];
        /* A refusal names the upper bound, so that must be close. The fewest samples may miss a thin contour.
         */
        if (bounds[0] > DP_MAX(aim, bounds[1] / 2) || (bounds[1] <= aim && count > FEWEST_SAMPLES))
            break;
    }
    return DAPPLE_OK;
}

dapple_status dp_classify_first(dapple_baker *baker, dp_tree_source *source, dapple_error *error) {
    dp_pending_set *pending = &baker->pending;
    baker->aims = dp_asked_aims(&baker->options);
    if (!dp_pending_has_groups(pending, false))
        return dp_classify_groups(baker, LAST_PROGRESS, error);
    DP_TRY(dp_pending_weigh(pending, error));
    dp_aims defaults;
    DP_TRY(dp_default_aims(baker, &defaults, error));
    if (!pending->forecasts)
        pending->forecasts = dp_alloc(&baker->workers.host, pending->group_count, sizeof *pending->forecasts);
    if (!pending->forecasts)
        return DP_OUT_OF_MEMORY(error);
    uint64_t leaves = 0;
    for (uint32_t m = 0; m < baker->mesh_count; m++)
        for (uint32_t g = baker->first_group[m]; g < baker->first_group[m + 1]; g++) {
            pending->forecasts[g] = (dp_forecast){.unknown = 1,
                                                  .max_level = baker->groups[g].max_level,
                                                  .format = (uint8_t)baker->classes.of_mesh[m].format};
            leaves += pending->pinned[g] ? 0 : (uint64_t)1 << 2 * baker->groups[g].max_level;
            if (!pending->pinned[g])
                dp_want_level(baker, g, 0, 0);
        }
    /* Only the defaults have a price that is known beforehand. */
    baker->looks_ahead = !baker->aims.strict && baker->options.target.max_bytes == DAPPLE_NO_BUDGET;
    baker->price = baker->looks_ahead ? defaults.goal.least_price : 1;
    baker->aims = baker->looks_ahead ? defaults : baker->aims;
    *source =
        (dp_tree_source){baker, deepen, sample_finest, leaves > QUICK_LEAVES ? defaults.goal.least_price : 0};
    baker->aims.source = source;
    return dp_classify_groups(baker, next_progress(baker), error);
}
