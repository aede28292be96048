/* Each task sums a range of groups, in the order of their triangles, so that threads share no sum. Groups are
 * numbered by first use, so most blocks of triangles matter to one task alone. */
#include "core/plan/weights.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/keys.h"
#include "base/memory.h"

enum {
    BLOCK = 1024, /* triangles */
    BLOCKS_PER_TASK = 64,
    LEAST_RANGE_BITS = 15,
    MOST_RANGES_BITS = 6
};

typedef struct weighing {
    dp_pending_set *pending;
    uint32_t block_count, blocks_per_task;
    uint32_t range_bits; /* a range has 2 to this power of groups */
    uint64_t *ranges;    /* per block: a bit for each range that has a triangle in it */
    dp_weight_sum all[DP_MOST_TASKS], lost[DP_MOST_TASKS];
} weighing;

/* The triangles of one mesh in a block, by their numbers in the set. */
typedef struct run {
    uint32_t mesh, first, end;
} run;

static run run_from(const dp_pending_set *pending, uint32_t block, uint32_t first) {
    const uint32_t mesh = dp_find_run(pending->first_triangle, pending->mesh_count, first);
    return (run){mesh, first, DP_MIN((block + 1) * BLOCK, pending->first_triangle[mesh + 1])};
}

static void survey_blocks(void *context, uint32_t first, uint32_t end) {
    weighing *w = context;
    const dp_pending_set *pending = w->pending;
    dp_weight_sum all = {0}, lost = {0};
    for (uint32_t block = first; block < end; block++) {
        uint64_t ranges = 0;
        for (run r = run_from(pending, block, block * BLOCK); r.first < r.end;
             r = run_from(pending, block, r.end)) {
            double area = 0;
            for (uint32_t t = r.first; t < r.end; t++) {
                area += dp_triangle_area(pending, r.mesh, t - pending->first_triangle[r.mesh]);
                ranges |= (uint64_t)1 << (pending->group_of[t] >> w->range_bits);
            }
            dp_add_weight(&all, area * dp_mesh_priority(pending, r.mesh), area);
            if (!pending->meshes[r.mesh].index_size)
                dp_add_weight(&lost, area * dp_mesh_priority(pending, r.mesh), area);
        }
        w->ranges[block] = ranges;
    }
    w->all[first / w->blocks_per_task] = all;
    w->lost[first / w->blocks_per_task] = lost;
}

static dp_weight share_of(const dp_pending_set *pending, dp_weight_sum sum) {
    return (dp_weight){(float)(sum.worth * pending->scale.worth), (float)(sum.area * pending->scale.area)};
}

/* Returns whether anything has a weight. */
static bool find_scale(weighing *w, bool equal) {
    dp_pending_set *pending = w->pending;
    dp_weight_sum all = {0}, lost = {0};
    pending->scale = (dp_weight_scale){.equal = equal};
    dp_parallel_pass(pending->workers, w->block_count, w->blocks_per_task, survey_blocks, w);
    for (uint32_t task = 0; task * w->blocks_per_task < w->block_count; task++) {
        dp_add_weight(&all, w->all[task].worth, w->all[task].area);
        dp_add_weight(&lost, w->lost[task].worth, w->lost[task].area);
    }
    if (all.area > 0)
        pending->scale = (dp_weight_scale){1 / all.worth, 1 / all.area, equal};
    pending->lost = share_of(pending, lost);
    return all.area > 0;
}

static void add_run(const dp_pending_set *pending, run r, uint32_t first_group, uint32_t count,
                    dp_weight_sum *sums) {
    const double priority = dp_mesh_priority(pending, r.mesh);
    for (uint32_t t = r.first, start = pending->first_triangle[r.mesh]; t < r.end; t++) {
        const uint32_t place = pending->group_of[t] - first_group;
        if (place >= count)
            continue;
        const double area = dp_triangle_area(pending, r.mesh, t - start);
        dp_add_weight(&sums[place], area * priority, area);
    }
}

static dapple_status weigh_range(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    (void)worker;
    const weighing *w = context;
    const dp_pending_set *pending = w->pending;
    dp_weight_sum *sums = dp_alloc_zero(&pending->workers->host, end - first, sizeof *sums);
    if (!sums)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t block = 0; block < w->block_count; block++) {
        if (!(w->ranges[block] >> (first >> w->range_bits) & 1))
            continue;
        for (run r = run_from(pending, block, block * BLOCK); r.first < r.end;
             r = run_from(pending, block, r.end))
            if (pending->meshes[r.mesh].index_size)
                add_run(pending, r, first, end - first, sums);
    }
    for (uint32_t g = first; g < end; g++)
        pending->weights[g] = share_of(pending, sums[g - first]);
    dp_free(&pending->workers->host, sums);
    return DAPPLE_OK;
}

dapple_status dp_weigh_groups(dp_pending_set *pending, dapple_error *error) {
    const dapple_host *host = &pending->workers->host;
    const uint32_t blocks = (pending->first_triangle[pending->mesh_count] + BLOCK - 1) / BLOCK;
    weighing w = {.pending = pending,
                  .block_count = blocks,
                  .blocks_per_task = dp_grain(blocks, BLOCKS_PER_TASK),
                  .range_bits =
                      DP_MAX(dp_bit_length(pending->group_count >> MOST_RANGES_BITS), LEAST_RANGE_BITS),
                  .ranges = dp_alloc(host, blocks, sizeof *w.ranges)};
    if (!pending->weights)
        pending->weights = dp_alloc_shared(pending->workers, pending->group_count, sizeof *pending->weights);
    dapple_status status = w.ranges && pending->weights ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    if (status == DAPPLE_OK) {
        if (!find_scale(&w, false))
            find_scale(&w, true);
        status = dp_parallel_ranges(pending->workers, pending->group_count, 1u << w.range_bits, weigh_range,
                                    &w, error);
    }
    dp_free(host, w.ranges);
    return status;
}
