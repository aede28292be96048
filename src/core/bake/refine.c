#include "core/bake/refine.h"

#include "base/error.h"
#include "core/plan/layout.h"
#include "core/plan/merge.h"

/* The defaults; docs/baking.md says how they were chosen. */
#define BYTES_PER_PERCENT (128.0 * 1024) /* the most paid, per texture, for 1% of the surface made known */
#define ENOUGH_UNKNOWN 0.01
#define STRETCH_UNKNOWN 0.08
#define STRETCH_BYTES ((uint64_t)16 << 20) /* per texture, before merging */
#define MOST_PERIODS 1024

enum {
    FIRST_LEVEL = 2,
    MOST_ROUNDS = 6,
    BUCKETS = 256, /* of yields: four to each power of two, from 1 down */
    BUCKET_SHIFT = 19
};

static bool has_own_goal(const dp_baker *baker) {
    return baker->options.target.max_bytes != DAPPLE_NO_BUDGET || baker->options.max_unknown >= 0;
}

dp_aims dp_aims_of(const dp_baker *baker) {
    const uint64_t bytes = DP_MIN(baker->options.target.max_bytes, DP_MAX_STATE_BYTES);
    const uint32_t textures = DP_MAX(baker->recipes.texture_count, 1);
    if (has_own_goal(baker))
        return (dp_aims){.goal = {0, bytes, baker->options.max_unknown},
                         .strict = baker->options.max_unknown >= 0};
    return (dp_aims){.goal = {0.01 / (BYTES_PER_PERCENT * textures), bytes, ENOUGH_UNKNOWN},
                     .stretch = {0, DP_MIN(STRETCH_BYTES * textures, bytes / 2), STRETCH_UNKNOWN}};
}

float dp_most_periods(const dp_baker *baker) {
    return has_own_goal(baker) ? INFINITY : MOST_PERIODS;
}

/* Leaves much finer than a 64th of a texel would lie within the guard band. */
int32_t dp_levels_below_texel(const dp_baker *baker) {
    return has_own_goal(baker) ? 6 : 4;
}

static uint32_t step_bytes(uint32_t to) {
    return dp_level_bytes(to, DAPPLE_FORMAT_4_STATE) - dp_level_bytes(to - 1, DAPPLE_FORMAT_4_STATE);
}

static void set_wanted(dp_baker *baker, uint32_t j, double yield) {
    dp_job *job = &baker->jobs[j];
    const uint32_t lowest = baker->options.target.merge ? DP_MERGE_LEVEL : FIRST_LEVEL;
    uint32_t level = job->traced == DP_NOT_TRACED ? 0 : job->traced;
    double gain = (double)baker->draft.weights[j].worth * baker->prospects[j].reducible / 2;
    for (; level < job->ceiling && gain > 0 && (level < lowest || gain >= yield * step_bytes(level + 1));
         gain /= 2)
        level++;
    job->wanted = (uint8_t)level;
}

void dp_review_job(dp_baker *baker, uint32_t j, const dp_tree *tree) {
    float unknown[DAPPLE_MAX_LEVEL + 1];
    dp_unknown_shares(tree, unknown);
    const float now = unknown[tree->level];
    /* While leaves span several texels, any of them may hold detail that has yet to show. */
    const bool resolved = tree->level > baker->jobs[j].texel_level + 1u;
    baker->prospects[j] = (dp_prospect){now, resolved ? DP_MIN(unknown[tree->level - 1] - now, now) : now};
    set_wanted(baker, j, baker->yield);
}

typedef struct bucket {
    double bytes, area;
} bucket;

/* Adds a job's expected steps. Below the level traced, the model doubles what is unknown. */
static double add_steps(const dp_baker *baker, uint32_t j, bucket *buckets) {
    const dp_job *job = &baker->jobs[j];
    const dp_prospect *prospect = &baker->prospects[j];
    const dp_weight *weight = &baker->draft.weights[j];
    const double floor = prospect->unknown - prospect->reducible;
    double reducible = (double)prospect->reducible * (1u << job->traced), yield = INFINITY;
    const double start = DP_MIN(floor + reducible, 1);
    for (uint32_t level = 1; level <= job->ceiling && reducible > 0; level++, reducible /= 2) {
        const double gain = DP_MIN(floor + reducible, 1) - DP_MIN(floor + reducible / 2, 1);
        yield = DP_MIN(weight->worth * DP_MIN(reducible, 1) / 2 / step_bytes(level), yield);
        const uint32_t number = (dp_descending_key(yield) - dp_descending_key(1)) >> BUCKET_SHIFT;
        bucket *into = &buckets[DP_MIN(number, BUCKETS - 1)];
        into->bytes += step_bytes(level);
        into->area += weight->area * gain;
    }
    return weight->area * start;
}

static double unknown_area(const dp_baker *baker, uint32_t j) {
    const float share =
        baker->draft.pinned[j] ? dp_shape_unknown(baker->draft.shapes[j]) : baker->prospects[j].unknown;
    return (double)baker->draft.weights[j].area * share;
}

/* The yield at which some jobs are expected to use up a goal's bytes, or to reach its unknown area. */
static double expected_yield(const dp_baker *baker, uint32_t first, uint32_t end, const dp_goal *goal,
                             bool *reached) {
    bucket buckets[BUCKETS] = {{0, 0}};
    double bytes = 0, unknown = 0;
    for (uint32_t j = first; j < end; j++)
        unknown += !baker->draft.pinned[j] ? add_steps(baker, j, buckets)
                   : goal->unknown >= 0    ? unknown_area(baker, j)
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

/* Returns whether any of the jobs wants more. */
static bool ask_for_yield(dp_baker *baker, uint32_t first, uint32_t end, double yield) {
    bool wanting = false;
    for (uint32_t j = first; j < end; j++) {
        if (!baker->draft.pinned[j])
            set_wanted(baker, j, yield);
        wanting |= baker->jobs[j].wanted != baker->jobs[j].traced;
    }
    return wanting;
}

static bool review_mesh(dp_baker *baker, uint32_t first, uint32_t end) {
    double area = 0, worth = 0, unknown = 0;
    for (uint32_t j = first; j < end; j++) {
        area += baker->draft.weights[j].area;
        worth += baker->draft.weights[j].worth;
        unknown += unknown_area(baker, j);
    }
    /* A little past the aim, for what merging gives up. */
    const dp_goal *stretch = &baker->aims.stretch;
    const dp_goal share = {0, (uint64_t)((double)stretch->bytes * worth), stretch->unknown * area * 0.93};
    if (unknown <= stretch->unknown * area)
        return false;
    bool reached = false;
    const double yield = expected_yield(baker, first, end, &share, &reached);
    return reached && ask_for_yield(baker, first, end, yield);
}

bool dp_review_meshes(dp_baker *baker, const uint32_t *meshes, uint32_t count) {
    bool wanting = false;
    for (uint32_t i = 0; baker->aims.stretch.bytes && i < count; i++)
        wanting |= review_mesh(baker, baker->first_job[meshes[i]], baker->first_job[meshes[i] + 1]);
    return wanting;
}

/* Merging frees bytes, so the yield in the end is lower than the model's. How often jobs came out equal at
 * their first level hints at how much lower. */
static double find_headroom(const dp_baker *baker) {
    double mixed = 0;
    for (uint32_t j = 0; baker->options.target.merge && j < baker->draft.piece_count; j++)
        mixed += baker->draft.shapes[j]->count > 0;
    const double distinct = ((double)dp_store_count(baker->draft.store) + 100) / (mixed + 100);
    return DP_MIN(DP_MAX(distinct * distinct * distinct, 0.15), 1) * 0.8;
}

static dapple_status refine_to_goal(dp_baker *baker, dapple_error *error) {
    double headroom = 1;
    const uint32_t jobs = baker->draft.piece_count;
    float progress = 0.05f;
    for (int round = 0; round <= MOST_ROUNDS; round++) {
        dp_goal goal = baker->aims.goal;
        goal.bytes -= baker->pinned_bytes;
        bool reached;
        const double yield = round ? expected_yield(baker, 0, jobs, &goal, &reached) * headroom : INFINITY;
        if (!ask_for_yield(baker, 0, jobs, yield))
            break;
        /* What a round finds moves the yield, so until the last one a job goes on only where it is clear. */
        baker->yield = round < MOST_ROUNDS ? 4 * yield + DBL_MIN : yield;
        const float from = progress;
        progress += (0.85f - progress) / 3;
        DP_TRY(dp_trace_waves(baker, from, progress, error));
        headroom = round ? headroom : find_headroom(baker);
    }
    return DAPPLE_OK;
}

dapple_status dp_refine(dp_baker *baker, dapple_error *error) {
    dp_draft *draft = &baker->draft;
    if (!dp_draft_has_pieces(draft, false))
        return dp_trace_waves(baker, 0.05f, 0.85f, error);
    DP_TRY(dp_draft_weigh(draft, error));
    if (!baker->prospects)
        baker->prospects = dp_alloc(&baker->workers.host, draft->piece_count, sizeof *baker->prospects);
    if (!baker->prospects)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t j = 0; j < draft->piece_count; j++)
        baker->prospects[j] = (dp_prospect){1, baker->jobs[j].traced == DP_NOT_TRACED ? 1.0f : 0};
    if (has_own_goal(baker))
        return refine_to_goal(baker, error);
    baker->yield = baker->aims.goal.least_yield;
    ask_for_yield(baker, 0, draft->piece_count, baker->yield);
    return dp_trace_waves(baker, 0.05f, 0.85f, error);
}
