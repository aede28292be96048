#include "core/bake/levels.h"

#include "base/bits.h"
#include "base/memory.h"

/* The finest level whose record takes at most twice a share of the default's limit on size. */
static uint32_t level_for_share(const dapple_baker *baker, double share) {
    return (dp_bit_length((uint64_t)(8 * share * (double)baker->aims.size_limit) | 1) - 1) / 2;
}

/* Until the planner has weighed that limit, a group keeps to its own part of it: an equal share, or its share
 * of the area, down to a 16th of a texel for each micro-triangle. */
static uint32_t affordable_level(const dapple_baker *baker, uint32_t g) {
    const uint32_t by_area = level_for_share(baker, baker->pending.weights[g].area),
                   by_count = level_for_share(baker, 1.0 / baker->pending.group_count);
    return DP_MAX(DP_MIN(baker->groups[g].texel_level + 2u, by_area), by_count);
}

static bool is_below_texel(const dp_group *group, uint32_t level) {
    return level > group->texel_level + 1u;
}

void dp_want_level(dapple_baker *baker, uint32_t g, double price, uint32_t least) {
    dp_group *group = &baker->groups[g];
    const dp_forecast *forecast = &baker->pending.forecasts[g];
    group->wanted = group->classified;
    if (forecast->reducible == 0)
        return;
    /* Below a texel no probe would follow, and one poor level may only mean that the triangle is thin. */
    if (!forecast->doubtful || is_below_texel(group, group->classified))
        least = DP_MAX(least, DP_MIN(baker->common_level, group->max_level));
    if (forecast->doubtful && baker->doubtful_price > 0)
        price = DP_MIN(baker->doubtful_price, price);
    const double worth = baker->pending.weights[g].worth;
    float shares[DAPPLE_MAX_LEVEL + 1];
    dp_forecast_shares(forecast, shares);
    const uint32_t finest =
        baker->looks_ahead ? DP_MAX(affordable_level(baker, g), forecast->level) : DAPPLE_MAX_LEVEL;
    /* An aim is first sought without its budget. */
    const uint64_t most_bytes = baker->aims.strict ? UINT64_MAX : baker->aims.goal.bytes;
    group->wanted = (uint8_t)DP_MAX(least, group->classified);
    /* After probes, the forecast is of a level for which there is no tree. */
    const bool probed = forecast->level > group->classified;
    double cost = probed ? worth * dp_unknown_share(baker->pending.trees[g]) : INFINITY;
    for (uint32_t level = forecast->level; level <= forecast->max_level; level++) {
        const uint32_t bytes = dp_level_bytes(level, forecast->format);
        const double at_level = worth * shares[level] + price * bytes;
        if (at_level < cost && level <= finest && level > least && bytes <= most_bytes)
            group->wanted = (uint8_t)level;
        cost = DP_MIN(at_level, cost);
    }
}

/* While micro-triangles span several texels, any of them may hide detail. Below that, what the last level
 * removed is also about what all the finer ones can. Where that is most of what is left, the rest is hoped
 * for too, as a gloomy forecast is never put to the test. A trace is always left, for an aim that needs it
 * all. */
void dp_set_forecast(dapple_baker *baker, uint32_t g, uint32_t level, float unknown, float last_gain) {
    const dp_group *group = &baker->groups[g];
    dp_forecast *forecast = &baker->pending.forecasts[g];
    const float hoped = last_gain < unknown ? last_gain * (1 + last_gain / unknown) : unknown;
    const float reducible = is_below_texel(group, level) ? DP_MAX(hoped, unknown / 1024) : unknown;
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

typedef struct mesh_outlook {
    double area, unknown, reducible, bytes;
    double gain; /* at best, by the finest levels */
    bool due;
} mesh_outlook;

typedef struct mesh_review {
    dapple_baker *baker;
    uint32_t start, grain;
    double price;
    mesh_outlook *parts;
} mesh_review;

static void sum_outlook(void *context, uint32_t first, uint32_t end) {
    const mesh_review *review = context;
    const dp_pending_set *pending = &review->baker->pending;
    mesh_outlook sum = {0};
    for (uint32_t g = review->start + first; g < review->start + end && !pending->pinned[g]; g++) {
        const dp_forecast *forecast = &pending->forecasts[g];
        sum.area += pending->weights[g].area;
        if (forecast->unknown == 0)
            continue;
        sum.unknown += (double)pending->weights[g].area * forecast->unknown;
        sum.reducible += (double)pending->weights[g].area * forecast->reducible;
        sum.gain += (double)pending->weights[g].area * forecast->reducible *
                    (1 - 1.0 / (1u << (forecast->max_level - forecast->level)));
        sum.bytes += forecast->reducible > 0 ? dp_level_bytes(forecast->level, forecast->format) : 0;
    }
    review->parts[first / review->grain] = sum;
}

static void want_levels(void *context, uint32_t first, uint32_t end) {
    const mesh_review *review = context;
    bool due = false;
    for (uint32_t g = review->start + first; g < review->start + end; g++) {
        dp_want_level(review->baker, g, review->price, 0);
        due |= review->baker->groups[g].wanted != review->baker->groups[g].classified;
    }
    review->parts[first / review->grain].due = due;
}

bool dp_review_mesh(dapple_baker *baker, uint32_t mesh) {
    const dp_goal *fallback = &baker->aims.fallback;
    const uint32_t start = baker->first_group[mesh], count = baker->first_group[mesh + 1] - start;
    mesh_outlook parts[DP_MOST_TASKS], all = {0};
    mesh_review review = {baker, start, dp_grain(count, DP_GROUPS_PER_TASK), 0, parts};
    dp_parallel_pass(&baker->workers, count, review.grain, sum_outlook, &review);
    for (uint32_t task = 0; task * review.grain < count; task++) {
        all.area += parts[task].area;
        all.unknown += parts[task].unknown;
        all.reducible += parts[task].reducible;
        all.gain += parts[task].gain;
        all.bytes += parts[task].bytes;
    }
    /* To leave a share of what is reducible takes the inverse square in bytes, and the cube in price. */
    const double share = 1 - (all.unknown - fallback->unknown * all.area) / all.reducible;
    if (!(all.unknown - all.gain < fallback->unknown * all.area && share < 1 &&
          all.bytes <= share * share * all.area * (double)DP_MIN(fallback->bytes, baker->aims.size_limit)))
        return false;
    review.price = baker->price * share * share * share;
    dp_parallel_pass(&baker->workers, count, review.grain, want_levels, &review);
    for (uint32_t task = 0; task * review.grain < count; task++)
        all.due |= parts[task].due;
    return all.due;
}
