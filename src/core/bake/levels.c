#include "core/bake/levels.h"

#include "base/bits.h"
#include "base/memory.h"
#include "core/plan/merge.h"

#define FIRST_LEVEL 2 /* without merging */

/* Where that takes only a millisecond or two, all goals get trees of the same finer level, and so the same
 * merges. */
static uint32_t common_level(const dapple_baker *baker) {
    const uint32_t groups = baker->pending.group_count;
    return !baker->options.target.merge || groups < 3 || groups > 1024 ? 0 : groups > 256 ? 5 : 6;
}

/* Until the planner has weighed the default's limit on size, a group keeps to its own part of it: a 16th of a
 * texel for each micro-triangle, or twice the bytes of an equal share. */
static uint32_t affordable_level(const dapple_baker *baker, const dp_group *group) {
    const uint32_t by_share =
        (dp_bit_length(8 * baker->aims.size_limit / baker->pending.group_count | 1) - 1) / 2;
    return DP_MAX(group->texel_level + 2u, by_share);
}

static bool is_below_texel(const dp_group *group, uint32_t level) {
    return level > group->texel_level + 1u;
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
    /* Below a texel no probe would follow, and one poor level may only mean that the triangle is thin. */
    if (!forecast->doubtful || is_below_texel(group, group->classified))
        least = DP_MAX(least, DP_MIN(common_level(baker), group->max_level));
    const double worth = baker->pending.weights[g].worth;
    float shares[DAPPLE_MAX_LEVEL + 1];
    dp_forecast_shares(forecast, shares);
    const uint32_t finest =
        baker->looks_ahead ? DP_MAX(affordable_level(baker, group), forecast->level) : DAPPLE_MAX_LEVEL;
    group->wanted = (uint8_t)DP_MAX(least, group->classified);
    /* After probes, the forecast is of a level for which there is no tree. */
    const bool probed = forecast->level > group->classified;
    double cost = probed ? worth * dp_unknown_share(baker->pending.trees[g]) : INFINITY;
    for (uint32_t level = forecast->level; level <= forecast->max_level; level++) {
        const double at_level = worth * shares[level] + price * dp_level_bytes(level, forecast->format);
        group->wanted = at_level < cost && level <= finest && level > least ? (uint8_t)level : group->wanted;
        cost = DP_MIN(at_level, cost);
    }
}

/* While micro-triangles span several texels, any of them may hide detail. Below that, what the last level
 * removed is also about what all the finer ones can. A trace is always left, for an aim that needs it all. */
void dp_set_forecast(dapple_baker *baker, uint32_t g, uint32_t level, float unknown, float last_gain) {
    const dp_group *group = &baker->groups[g];
    dp_forecast *forecast = &baker->pending.forecasts[g];
    const float reducible = is_below_texel(group, level) ? DP_MAX(last_gain, unknown / 1024) : unknown;
    forecast->unknown = unknown;
    forecast->reducible =
        level < group->max_level || level > group->classified ? DP_MIN(reducible, unknown) : 0;
    forecast->level = (uint8_t)level;
}

void dp_review_tree(dapple_baker *baker, uint32_t g, const dp_tree *tree) {
    float shares[DAPPLE_MAX_LEVEL + 1];
    dp_unknown_shares(tree, shares);
    const float unknown = shares[tree->level];
    const float last_gain = tree->level ? shares[tree->level - 1] - unknown : 0;
    /* A plain contour gains as much as it leaves. The forecast itself expects under a third from two thirds
     * unknown on. */
    baker->pending.forecasts[g].doubtful = 3 * last_gain < unknown;
    dp_set_forecast(baker, g, tree->level, unknown, last_gain);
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
