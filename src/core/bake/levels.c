#include "core/bake/levels.h"

#include "base/memory.h"
#include "core/plan/merge.h"

enum {
    FIRST_LEVEL = 2,
    LOWEST_PROBED = 7 /* a job of this level costs more than its probes, if all of it stays unknown */
};

#define MOSTLY_UNKNOWN 0.75f

/* Where that takes only a millisecond or two, all goals get trees of the same finer level, and so the same
 * merges. */
static uint32_t common_level(const dapple_baker *baker) {
    const uint32_t groups = baker->pending.group_count;
    return !baker->options.target.merge || groups < 3 || groups > 1024 ? 0 : groups > 256 ? 5 : 6;
}

void dp_want_level(dapple_baker *baker, uint32_t g, double price, uint32_t least) {
    dp_group *group = &baker->groups[g];
    const dp_forecast *forecast = &baker->pending.forecasts[g];
    if (group->classified == DP_NO_LEVEL) {
        group->wanted =
            (uint8_t)DP_MIN(baker->options.target.merge ? DP_MERGE_LEVEL : FIRST_LEVEL, group->max_level);
        return;
    }
    group->wanted = group->classified;
    if (forecast->reducible == 0)
        return;
    if (forecast->unknown <= MOSTLY_UNKNOWN)
        least = DP_MAX(least, DP_MIN(common_level(baker), group->max_level));
    const double worth = baker->pending.weights[g].worth;
    float shares[DAPPLE_MAX_LEVEL + 1];
    dp_forecast_shares(forecast, shares);
    /* After probes, the forecast is of a level for which there is no tree. */
    const bool probed = forecast->level > group->classified;
    double cost = probed ? worth * dp_unknown_share(baker->pending.trees[g]) : INFINITY;
    for (uint32_t level = forecast->level; level <= forecast->max_level; level++) {
        const double at_level = worth * shares[level] + price * dp_level_bytes(level, forecast->format);
        group->wanted = at_level < cost || level == least ? (uint8_t)level : group->wanted;
        cost = DP_MIN(at_level, cost);
    }
}

/* While micro-triangles span several texels, any of them may hide detail. Below that, what the last level
 * removed is also about what all the finer ones can. A trace is always left, for an aim that needs it all. */
static void set_forecast(dapple_baker *baker, uint32_t g, uint32_t level, float unknown, float last_gain) {
    const dp_group *group = &baker->groups[g];
    dp_forecast *forecast = &baker->pending.forecasts[g];
    const float reducible = level > group->texel_level + 1u ? DP_MAX(last_gain, unknown / 1024) : unknown;
    forecast->unknown = unknown;
    forecast->reducible =
        level < group->max_level || level > group->classified ? DP_MIN(reducible, unknown) : 0;
    forecast->level = (uint8_t)level;
}

void dp_review_tree(dapple_baker *baker, uint32_t g, const dp_tree *tree) {
    float shares[DAPPLE_MAX_LEVEL + 1];
    dp_unknown_shares(tree, shares);
    const float unknown = shares[tree->level];
    set_forecast(baker, g, tree->level, unknown, tree->level ? shares[tree->level - 1] - unknown : 0);
    dp_want_level(baker, g, baker->price, 0);
}

bool dp_needs_probes(const dapple_baker *baker, uint32_t g) {
    const dp_group *group = &baker->groups[g];
    const dp_forecast *forecast = &baker->pending.forecasts[g];
    return group->wanted >= LOWEST_PROBED && group->wanted > forecast->level &&
           forecast->unknown > MOSTLY_UNKNOWN && forecast->reducible > 0;
}

void dp_review_probes(dapple_baker *baker, uint32_t g, float unknown) {
    dp_group *group = &baker->groups[g];
    const float before = dp_unknown_share(baker->pending.trees[g]);
    if (unknown < MOSTLY_UNKNOWN * before) {
        /* Worth the job, whose tree will say more than the probes. */
        set_forecast(baker, g, group->wanted, unknown, before - unknown);
        return;
    }
    set_forecast(baker, g, group->wanted, DP_MIN(unknown, before), before - unknown);
    dp_want_level(baker, g, baker->price, 0);
}

bool dp_review_mesh(dapple_baker *baker, uint32_t mesh) {
    const dp_pending_set *pending = &baker->pending;
    const dp_goal *fallback = &baker->aims.fallback;
    const uint32_t first = baker->first_group[mesh], end = baker->first_group[mesh + 1];
    double area = 0, unknown = 0, reducible = 0, bytes = 0;
    for (uint32_t g = first; g < end && !pending->pinned[g]; g++) {
        const dp_forecast *forecast = &pending->forecasts[g];
        area += pending->weights[g].area;
        unknown += (double)pending->weights[g].area * forecast->unknown;
        reducible += (double)pending->weights[g].area * forecast->reducible;
        bytes += forecast->reducible > 0 ? dp_level_bytes(forecast->level, forecast->format) : 0;
    }
    /* To leave a share of what is reducible takes the inverse square in bytes, and the cube in price. */
    const double share = 1 - (unknown - fallback->unknown * area) / reducible;
    if (!(share > 0 && share < 1 &&
          bytes <= share * share * area * (double)DP_MIN(fallback->bytes, baker->aims.size_limit)))
        return false;
    bool due = false;
    for (uint32_t g = first; g < end; g++) {
        dp_want_level(baker, g, baker->price * share * share * share, 0);
        due |= baker->groups[g].wanted != baker->groups[g].classified;
    }
    return due;
}
