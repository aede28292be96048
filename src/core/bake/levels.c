#include "core/bake/levels.h"

#include "core/plan/layout.h"
#include "core/plan/merge.h"

/* The defaults; docs/baking.md says how they were chosen. */
#define BYTES_PER_PERCENT (128.0 * 1024) /* the most paid, per texture, for 1% of the surface made known */
#define ENOUGH_UNKNOWN 0.01
#define STRETCH_UNKNOWN 0.08               /* reached whatever the price, if STRETCH_BYTES suffice */
#define STRETCH_BYTES ((uint64_t)16 << 20) /* per texture, before merging */
#define MOST_PERIODS 1024

enum {
    FIRST_LEVEL = 2,
    BUCKETS = 256, /* of yields: four to each power of two, from 1 down */
    BUCKET_SHIFT = 19
};

bool dp_has_own_goal(const dapple_baker *baker) {
    return baker->options.target.max_bytes != DAPPLE_NO_BUDGET || baker->options.max_unknown >= 0;
}

dp_aims dp_aims_of(const dapple_baker *baker) {
    const uint64_t bytes = DP_MIN(baker->options.target.max_bytes, DP_MAX_STATE_BYTES);
    const uint32_t textures = DP_MAX(baker->classes.texture_count, 1);
    if (dp_has_own_goal(baker))
        return (dp_aims){.goal = {0, bytes, baker->options.max_unknown},
                         .strict = baker->options.max_unknown >= 0};
    return (dp_aims){.goal = {0.01 / (BYTES_PER_PERCENT * textures), bytes, ENOUGH_UNKNOWN},
                     .stretch = {0, DP_MIN(STRETCH_BYTES * textures, bytes / 2), STRETCH_UNKNOWN}};
}

float dp_most_periods(const dapple_baker *baker) {
    return dp_has_own_goal(baker) ? INFINITY : MOST_PERIODS;
}

/* Leaves much finer than a 64th of a texel would lie within the guard band. */
int32_t dp_levels_below_texel(const dapple_baker *baker) {
    return dp_has_own_goal(baker) ? 6 : 4;
}

static uint32_t step_bytes(uint32_t to) {
    return dp_level_bytes(to, DAPPLE_FORMAT_4_STATE) - dp_level_bytes(to - 1, DAPPLE_FORMAT_4_STATE);
}

static void set_wanted(dapple_baker *baker, uint32_t g, double yield) {
    dp_group *group = &baker->groups[g];
    const uint32_t lowest = baker->options.target.merge ? DP_MERGE_LEVEL : FIRST_LEVEL;
    uint32_t level = group->classified == DP_NO_LEVEL ? 0 : group->classified;
    double gain = (double)baker->pending.weights[g].worth * baker->estimates[g].reducible / 2;
    for (; level < group->max_level && gain > 0 && (level < lowest || gain >= yield * step_bytes(level + 1));
         gain /= 2)
        level++;
    group->wanted = (uint8_t)level;
}

void dp_review_group(dapple_baker *baker, uint32_t g, const dp_tree *tree) {
    float unknown[DAPPLE_MAX_LEVEL + 1];
    dp_unknown_shares(tree, unknown);
    const float now = unknown[tree->level];
    /* While leaves span several texels, any of them may hold detail that has yet to show. */
    const bool resolved = tree->level > baker->groups[g].texel_level + 1u;
    baker->estimates[g] = (dp_estimate){now, resolved ? DP_MIN(unknown[tree->level - 1] - now, now) : now};
    set_wanted(baker, g, baker->yield);
}

typedef struct bucket {
    double bytes, area;
} bucket;

/* Adds a group's expected steps. Below the level classified, the model doubles what is unknown. */
static double add_steps(const dapple_baker *baker, uint32_t g, bucket *buckets) {
    const dp_group *group = &baker->groups[g];
    const dp_estimate *estimate = &baker->estimates[g];
    const dp_weight *weight = &baker->pending.weights[g];
    const double floor = estimate->unknown - estimate->reducible;
    double reducible = (double)estimate->reducible * (1u << group->classified), yield = INFINITY;
    const double start = DP_MIN(floor + reducible, 1);
    for (uint32_t level = 1; level <= group->max_level && reducible > 0; level++, reducible /= 2) {
        const double gain = DP_MIN(floor + reducible, 1) - DP_MIN(floor + reducible / 2, 1);
        yield = DP_MIN(weight->worth * DP_MIN(reducible, 1) / 2 / step_bytes(level), yield);
        const uint32_t number = (dp_descending_key(yield) - dp_descending_key(1)) >> BUCKET_SHIFT;
        bucket *into = &buckets[DP_MIN(number, BUCKETS - 1)];
        into->bytes += step_bytes(level);
        into->area += weight->area * gain;
    }
    return weight->area * start;
}

static double unknown_area(const dapple_baker *baker, uint32_t g) {
    const float share =
        baker->pending.pinned[g] ? dp_unknown_share(baker->pending.trees[g]) : baker->estimates[g].unknown;
    return (double)baker->pending.weights[g].area * share;
}

/* The yield at which some groups are expected to use up a goal's bytes, or to reach its unknown area. */
double dp_expected_yield(const dapple_baker *baker, uint32_t first, uint32_t end, const dp_goal *goal,
                         bool *reached) {
    bucket buckets[BUCKETS] = {{0, 0}};
    double bytes = 0, unknown = 0;
    for (uint32_t g = first; g < end; g++)
        unknown += !baker->pending.pinned[g] ? add_steps(baker, g, buckets)
                   : goal->unknown >= 0      ? unknown_area(baker, g)
                                             : 0;
    for (int b = 0; b < BUCKETS; b++) {
        bytes += buckets[b].bytes;
        unknown -= buckets[b].area;
        *reached = unknown <= goal->unknown && bytes - buckets[b].bytes <= (double)goal->bytes;
        if (buckets[b].bytes > 0 && (bytes > (double)goal->bytes || *reached))
            return ldexp(1 - (b % 4 + 1) / 8.0, -(b / 4));
    }
    return 0;
}

/* Returns whether any of the groups wants more. */
bool dp_ask_for_yield(dapple_baker *baker, uint32_t first, uint32_t end, double yield) {
    bool wanting = false;
    for (uint32_t g = first; g < end; g++) {
        if (!baker->pending.pinned[g])
            set_wanted(baker, g, yield);
        wanting |= baker->groups[g].wanted != baker->groups[g].classified;
    }
    return wanting;
}

static bool review_mesh(dapple_baker *baker, uint32_t first, uint32_t end) {
    double area = 0, worth = 0, unknown = 0;
    for (uint32_t g = first; g < end; g++) {
        area += baker->pending.weights[g].area;
        worth += baker->pending.weights[g].worth;
        unknown += unknown_area(baker, g);
    }
    /* A little past the aim, for what merging gives up. */
    const dp_goal *stretch = &baker->aims.stretch;
    const dp_goal share = {0, (uint64_t)((double)stretch->bytes * worth), stretch->unknown * area * 0.93};
    if (unknown <= stretch->unknown * area)
        return false;
    bool reached = false;
    const double yield = dp_expected_yield(baker, first, end, &share, &reached);
    return reached && dp_ask_for_yield(baker, first, end, yield);
}

bool dp_review_meshes(dapple_baker *baker, const uint32_t *meshes, uint32_t count) {
    bool wanting = false;
    for (uint32_t i = 0; baker->aims.stretch.bytes && i < count; i++)
        wanting |= review_mesh(baker, baker->first_group[meshes[i]], baker->first_group[meshes[i] + 1]);
    return wanting;
}
