#include "core/bake/refine.h"

#include "base/atomic.h"
#include "base/error.h"
#include "base/memory.h"
#include "core/bake/aims.h"
#include "core/bake/batches.h"
#include "core/bake/levels.h"
#include "core/bake/probes.h"
#include "core/plan/merge.h"
#include "core/plan/weights.h"

#define LAST_PROGRESS 0.85f

/* Micro-triangles at the finest levels, in all. Up to here they take a few milliseconds to classify. */
#define QUICK_LEAVES ((uint64_t)1 << 22)

enum {
    FIRST_LEVEL = 2,  /* without merging */
    SAMPLE_LEVEL = 4, /* of a probe, which then mostly spans enough to meet a contour that passes near */
    FEWEST_SAMPLES = 1 << 8,
    MOST_SAMPLES = 1 << 17
};

/* The number of rounds is not known, so each is taken to be half of the work that is left. */
static float next_progress(const dapple_baker *baker) {
    return (baker->workers.progress + LAST_PROGRESS) / 2;
}

typedef struct deepening {
    dapple_baker *baker;
    const uint8_t *levels;
    uint64_t due;
} deepening;

static void want_asked_levels(void *context, uint32_t first, uint32_t end) {
    deepening *asked = context;
    dapple_baker *baker = asked->baker;
    uint32_t due = 0;
    for (uint32_t g = first; g < end; g++) {
        dp_want_level(baker, g, baker->price, DP_MIN(asked->levels[g], baker->groups[g].max_level));
        due += baker->groups[g].wanted != baker->groups[g].classified;
    }
    dp_atomic_add(&asked->due, due);
}

static dapple_status deepen(void *context, const uint8_t *levels, double price, bool *deepened,
                            dapple_error *error) {
    dapple_baker *baker = context;
    /* The planner's price rests on forecasts. Results go on by themselves only where they beat it clearly. */
    baker->price = DP_MAX(2 * price, DP_BUDGET_PRICE);
    baker->doubtful_price = 0;
    baker->looks_ahead = false;
    deepening asked = {baker, levels, 0};
    dp_parallel_pass(&baker->workers, baker->pending.group_count, DP_GROUPS_PER_TASK, want_asked_levels,
                     &asked);
    *deepened = asked.due > 0;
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

typedef struct first_levels {
    dapple_baker *baker;
    uint64_t leaves; /* at the finest levels */
} first_levels;

static void want_first_levels(void *context, uint32_t first, uint32_t end) {
    first_levels *all = context;
    dapple_baker *baker = all->baker;
    const uint32_t *starts = baker->first_group;
    uint64_t leaves = 0;
    for (uint32_t m = dp_find_run(starts, baker->mesh_count, first); first < end; first = starts[++m]) {
        const dapple_format format = baker->classes.of_mesh[m].format;
        for (uint32_t g = first, stop = DP_MIN(end, starts[m + 1]); g < stop; g++) {
            dp_group *group = &baker->groups[g];
            baker->pending.forecasts[g] =
                (dp_forecast){.unknown = 1, .max_level = group->max_level, .format = (uint8_t)format};
            if (baker->pending.pinned[g])
                continue;
            leaves += (uint64_t)1 << 2 * group->max_level;
            group->wanted =
                (uint8_t)DP_MIN(baker->options.target.merge ? DP_MERGE_LEVEL : FIRST_LEVEL, group->max_level);
        }
    }
    dp_atomic_add(&all->leaves, leaves);
}

/* Where that takes only a millisecond or two, all goals get trees of the same finer level, and so the same
 * merges. */
static uint8_t common_level(const dapple_baker *baker) {
    const uint32_t groups = baker->pending.group_count;
    return !baker->options.target.merge || groups < 3 || groups > 1024 ? 0 : groups > 256 ? 5 : 6;
}

dapple_status dp_classify_first(dapple_baker *baker, dp_tree_source *source, dapple_error *error) {
    dp_pending_set *pending = &baker->pending;
    baker->aims = dp_asked_aims(&baker->options);
    if (!dp_pending_has_groups(pending, false))
        return dp_classify_groups(baker, LAST_PROGRESS, error);
    DP_TRY(dp_weigh_groups(pending, error));
    dp_aims defaults;
    DP_TRY(dp_default_aims(baker, &defaults, error));
    if (!pending->forecasts)
        pending->forecasts =
            dp_alloc_shared(&baker->workers, pending->group_count, sizeof *pending->forecasts);
    if (!pending->forecasts)
        return DP_OUT_OF_MEMORY(error);
    first_levels all = {baker, 0};
    dp_parallel_pass(&baker->workers, pending->group_count, DP_GROUPS_PER_TASK, want_first_levels, &all);
    baker->common_level = common_level(baker);
    /* Only the defaults have a price that is known beforehand. */
    baker->looks_ahead = !baker->aims.strict && baker->options.target.max_bytes == DAPPLE_NO_BUDGET;
    baker->price = baker->looks_ahead ? defaults.goal.least_price : 1;
    /* Trees that know next to nothing show the planner neither what they could gain nor which are alike. So
     * those go as deep as in a default bake, whatever the goal. */
    baker->doubtful_price = defaults.goal.least_price;
    pending->work_price = baker->looks_ahead ? baker->price : 0;
    baker->aims = baker->looks_ahead ? defaults : baker->aims;
    *source = (dp_tree_source){baker, deepen, sample_finest,
                               all.leaves > QUICK_LEAVES ? defaults.goal.least_price : 0};
    baker->aims.source = source;
    return dp_classify_groups(baker, next_progress(baker), error);
}
