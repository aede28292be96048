/* Jobs are shared out as tasks: many light ones to a task, or a heavy one in parts. */
#include "core/bake/cpu/classify.h"

#include "base/error.h"
#include "core/bake/results.h"

/* Rough nanoseconds for a job of each level, which has about three times the work of the level before. Only
 * the sharing out depends on them. */
static const uint32_t level_costs[DAPPLE_MAX_LEVEL + 1] = {
    60, 80, 150, 400, 1000, 3000, 10000, 30000, 90000, 270000, 800000, 2400000, 7200000};

enum {
    LEAST_TASK_COST = 50000,
    MOST_TASK_COST = 4000000, /* so that a bake can be cancelled soon */
    BLOCK_JOBS = 256,         /* whose costs are summed, so that few jobs need looking at one by one */
    BLOCKS_PER_TASK = 128,
    LOWEST_SPLIT = 6,  /* level */
    TASKS_WANTED = 16, /* per worker, for all to end at about the same time */
    SPLITS_HELD = 64   /* jobs whose parts are held at once, per worker */
};

typedef struct index_list {
    uint32_t *at;
    size_t count, room;
} index_list;

typedef struct pass {
    dapple_baker *baker;
    const dp_kernel *kernel;
    dp_sampled_mip *const *mips;
    const dapple_job *jobs;
    uint32_t job_count;
    uint64_t *block_costs, task_cost;
    uint32_t split_level; /* jobs from this level up are classified in parts */
    index_list starts;    /* the first job of each task of light ones, and then the total */
    index_list splits;
    /* The split jobs in hand. */
    const uint32_t *held;
    uint32_t held_count;
    uint32_t *first_part;
    dp_tree *parts;
} pass;

static dp_classify_mode mode_of(const dapple_job *job, const dp_mip_view *view) {
    if (job->mode != DAPPLE_JOB_4_STATE)
        return job->mode == DAPPLE_JOB_2_STATE ? DP_CLASSIFY_TWO_STATE : DP_CLASSIFY_MAJORITY;
    return view->hides_opaque ? DP_CLASSIFY_HIDE_OPAQUE : DP_CLASSIFY_EXACT;
}

/* `input` has the triangle's place and part, and gets the rest here. */
DP_INLINE dp_tree classify_placed(const pass *p, const dapple_job *job, const dp_mip_view *view,
                                  const dp_corner_batch *corners, dp_kernel_input *input, uint32_t *words) {
    bool has_alpha = false;
    for (int c = 0; c < 3; c++) {
        input->alphas[c] = corners->has_alphas ? corners->alphas[c][input->lane] : 1;
        has_alpha |= input->alphas[c] != 1;
    }
    input->mip = &p->mips[view->use][has_alpha];
    input->mapping = &view->mapping;
    input->mode = mode_of(job, view);
    input->level = job->level;
    input->probe_depth = job->probe ? p->baker->probes[job->id].depth : 0;
    return p->kernel->classify(input, words);
}

/* For any job, on its own. Leaves the tree in the scratch's first or second words. */
static dp_tree classify_views(const pass *p, const dapple_job *job, uint32_t part_tiers, uint32_t part,
                              const dp_scratch *scratch) {
    const dp_material_class *kind = &p->baker->classes.of_mesh[job->mesh];
    dp_tree tree = {0};
    for (uint32_t v = 0; v < kind->view_count && (v == 0 || tree.count || tree.top < 2); v++) {
        const dp_mip_view *view = &kind->views[v];
        const dp_corners read = dp_job_corners(p->baker, job, view);
        dp_corner_batch corners;
        dp_placements placed;
        corners.has_alphas = true;
        for (int c = 0; c < 3; c++) {
            for (int i = 0; i < DP_BATCH; i++) {
                corners.uvs[c][0][i] = read.uvs[c][0];
                corners.uvs[c][1][i] = read.uvs[c][1];
            }
            corners.alphas[c][0] = read.alphas[c];
        }
        p->kernel->place(p->mips[view->use], &view->mapping, &corners, 1, &placed);
        const dp_tree seen =
            classify_placed(p, job, view, &corners,
                            &(dp_kernel_input){.placed = &placed, .part_tiers = part_tiers, .part = part},
                            scratch->words[v ? 2 : 0]);
        tree = v ? dp_tree_intersect(&tree, &seen, scratch->words[v % 2]) : seen;
    }
    return tree;
}

/* Moves some of a batch's triangles to its front, and places them. */
static void place_together(const pass *p, const dp_mip_view *view, uint32_t chosen, dp_corner_batch *batch,
                           dp_placements *placed) {
    uint32_t count = 0;
    for (; chosen; chosen &= chosen - 1, count++) {
        const uint32_t from = dp_lowest_bit(chosen);
        for (int c = 0; c < 3; c++) {
            batch->uvs[c][0][count] = batch->uvs[c][0][from];
            batch->uvs[c][1][count] = batch->uvs[c][1][from];
        }
        for (int c = 0; batch->has_alphas && c < 3; c++)
            batch->alphas[c][count] = batch->alphas[c][from];
    }
    p->kernel->place(p->mips[view->use], &view->mapping, batch, count, placed);
}

/* Of up to DP_BATCH jobs of one mesh, settles those in `tested` whose boxes are on one side in every view.
 * Returns a bit for each, and leaves the last corners that it read in `batch`. */
static uint32_t test_boxes(const pass *p, const dapple_job *jobs, uint32_t count, uint32_t tested,
                           dp_corner_batch *batch) {
    dapple_baker *baker = p->baker;
    const dp_material_class *kind = &baker->classes.of_mesh[jobs->mesh];
    uint32_t sides[2] = {tested, tested}, triangles[DP_BATCH];
    for (uint32_t i = 0; i < count; i++)
        triangles[i] = jobs[i].triangle;
    for (uint32_t v = 0; v < kind->view_count && (sides[0] | sides[1]); v++) {
        const dp_mip_view *view = &kind->views[v];
        uint32_t seen[2] = {0, 0};
        if (v == 0 || view->surface != view[-1].surface)
            dp_read_batch(&baker->meshes[jobs->mesh], view->surface, &view->mapping, triangles, count, batch);
        if (baker->classes.uses[view->use].plain)
            p->kernel->test_boxes(p->mips[view->use], &view->mapping, batch, seen);
        sides[DAPPLE_TRANSPARENT] &= seen[DAPPLE_TRANSPARENT];
        sides[DAPPLE_OPAQUE] &= view->hides_opaque ? 0 : seen[DAPPLE_OPAQUE];
    }
    for (uint32_t left = sides[0] | sides[1]; left; left &= left - 1)
        dp_keep_known(baker, &jobs[dp_lowest_bit(left)], sides[DAPPLE_OPAQUE] >> dp_lowest_bit(left) & 1);
    return sides[0] | sides[1];
}

static dapple_status classify_light_jobs(void *context, size_t task, uint32_t worker, dapple_error *error) {
    const pass *p = context;
    const dapple_job *jobs = p->jobs + p->starts.at[task], *end = p->jobs + p->starts.at[task + 1];
    uint64_t bytes = 0;
    for (uint32_t count; jobs < end; jobs += count) {
        uint32_t light = 0, tested = 0;
        for (count = 0; count < DP_BATCH && jobs + count < end && jobs[count].mesh == jobs->mesh; count++) {
            light |= (uint32_t)(jobs[count].level < p->split_level) << count;
            tested |= (uint32_t)(!jobs[count].again && !jobs[count].probe) << count;
        }
        const dp_material_class *kind = &p->baker->classes.of_mesh[jobs->mesh];
        dp_corner_batch batch;
        dp_placements placed;
        uint32_t left = light & ~test_boxes(p, jobs, count, light & tested, &batch), lane = 0;
        /* The box test has read the corners of these. */
        const uint32_t together = kind->view_count == 1 ? left & tested : 0;
        if (together)
            place_together(p, kind->views, together, &batch, &placed);
        for (; left; left &= left - 1) {
            const dapple_job *job = &jobs[dp_lowest_bit(left)];
            const dp_scratch *scratch = dp_store_scratch(p->baker->pending.store, worker, job->level);
            if (!scratch)
                return DP_OUT_OF_MEMORY(error);
            const dp_tree tree =
                together >> dp_lowest_bit(left) & 1
                    ? classify_placed(
                          p, job, kind->views, &batch,
                          &(dp_kernel_input){.placed = &placed, .lane = lane++, .box_is_mixed = true},
                          scratch->words[0])
                    : classify_views(p, job, 0, 0, scratch);
            if (!dp_keep_tree(p->baker, job, &tree, worker, &bytes))
                return DP_OUT_OF_MEMORY(error);
        }
    }
    return dp_count_pinned(p->baker, bytes);
}

static uint32_t part_tiers(uint32_t level) {
    return level % 2 || level >= 10 ? 2 : 1;
}

static uint32_t part_level(uint32_t level) {
    return 2 * (dp_tiers(level) - part_tiers(level));
}

static dapple_status classify_part(void *context, size_t task, uint32_t worker, dapple_error *error) {
    const pass *p = context;
    const uint32_t owner = dp_find_run(p->first_part, p->held_count, (uint32_t)task);
    const dapple_job *job = &p->jobs[p->held[owner]];
    const dp_scratch *scratch = dp_store_scratch(p->baker->pending.store, worker, part_level(job->level));
    if (!scratch)
        return DP_OUT_OF_MEMORY(error);
    dp_tree part =
        classify_views(p, job, part_tiers(job->level), (uint32_t)task - p->first_part[owner], scratch);
    uint32_t *words = part.count ? dp_alloc(&p->baker->workers.host, part.count, sizeof *words) : NULL;
    if (part.count && !words)
        return DP_OUT_OF_MEMORY(error);
    part.words = words ? memcpy(words, part.words, part.count * sizeof *words) : NULL;
    p->parts[task] = part;
    return DAPPLE_OK;
}

static dapple_status join_parts(void *context, size_t task, uint32_t worker, dapple_error *error) {
    const pass *p = context;
    const dapple_job *job = &p->jobs[p->held[task]];
    const dp_scratch *scratch = dp_store_scratch(p->baker->pending.store, worker, job->level);
    if (!scratch)
        return DP_OUT_OF_MEMORY(error);
    const dp_tree tree = dp_tree_join(p->parts + p->first_part[task], job->level, scratch->words[0]);
    uint64_t bytes = 0;
    return dp_keep_tree(p->baker, job, &tree, worker, &bytes) ? dp_count_pinned(p->baker, bytes)
                                                              : DP_OUT_OF_MEMORY(error);
}

static dapple_status classify_held(pass *p, dapple_error *error) {
    dp_workers *workers = &p->baker->workers;
    for (uint32_t i = 0; i < p->held_count; i++) {
        const uint32_t level = p->jobs[p->held[i]].level;
        p->first_part[i + 1] = p->first_part[i] + (1u << 2 * (level - part_level(level)));
    }
    const uint32_t count = p->first_part[p->held_count];
    p->parts = dp_alloc_zero(&workers->host, count, sizeof *p->parts);
    if (!p->parts)
        return DP_OUT_OF_MEMORY(error);
    dapple_status status = dp_parallel_for(workers, count, classify_part, p, error);
    if (status == DAPPLE_OK)
        status = dp_parallel_for(workers, p->held_count, join_parts, p, error);
    for (uint32_t i = 0; i < count; i++)
        dp_free(&workers->host, (void *)p->parts[i].words);
    dp_free(&workers->host, p->parts);
    return status;
}

static dapple_status sum_costs(void *context, uint32_t first, uint32_t end, uint32_t worker,
                               dapple_error *error) {
    (void)worker, (void)error;
    const pass *p = context;
    for (uint32_t block = first; block < end; block++) {
        uint64_t cost = 0;
        for (uint32_t j = block * BLOCK_JOBS; j < DP_MIN((block + 1) * BLOCK_JOBS, p->job_count); j++)
            cost += level_costs[p->jobs[j].level];
        p->block_costs[block] = cost;
    }
    return DAPPLE_OK;
}

/* Splitting is for jobs too few and too heavy to keep the workers evenly busy. */
static dapple_status size_tasks(pass *p, dapple_error *error) {
    dp_workers *workers = &p->baker->workers;
    const uint32_t blocks = (p->job_count + BLOCK_JOBS - 1) / BLOCK_JOBS;
    p->block_costs = dp_alloc(&workers->host, blocks, sizeof *p->block_costs);
    if (!p->block_costs)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(dp_parallel_ranges(workers, blocks, BLOCKS_PER_TASK, sum_costs, p, error));
    uint64_t total = 0;
    for (uint32_t block = 0; block < blocks; block++)
        total += p->block_costs[block];
    const uint64_t even = total / TASKS_WANTED / workers->count;
    p->task_cost = DP_MIN(DP_MAX(even / 4, LEAST_TASK_COST), MOST_TASK_COST);
    p->split_level = LOWEST_SPLIT;
    while (p->split_level <= DAPPLE_MAX_LEVEL &&
           (workers->count == 1 || level_costs[p->split_level] <= DP_MAX(even, p->task_cost)))
        p->split_level++;
    return DAPPLE_OK;
}

static bool append(const pass *p, index_list *list, uint32_t index) {
    if (!dp_reserve(&p->baker->workers.host, &list->at, &list->room, list->count + 1, sizeof *list->at))
        return false;
    list->at[list->count++] = index;
    return true;
}

/* A block that fits in a task holds no job to split, and is taken whole. */
static bool share_out(pass *p) {
    uint64_t cost = p->task_cost;
    for (uint32_t j = 0; j < p->job_count;) {
        const uint32_t level = p->jobs[j].level;
        const bool whole = j % BLOCK_JOBS == 0 && p->block_costs[j / BLOCK_JOBS] <= p->task_cost;
        if (level >= p->split_level) {
            if (!append(p, &p->splits, j++))
                return false;
            continue;
        }
        if (cost >= p->task_cost && !append(p, &p->starts, j))
            return false;
        cost =
            (cost >= p->task_cost ? 0 : cost) + (whole ? p->block_costs[j / BLOCK_JOBS] : level_costs[level]);
        j += whole ? BLOCK_JOBS : 1;
    }
    return append(p, &p->starts, p->job_count);
}

static dapple_status run(pass *p, dapple_error *error) {
    dp_workers *workers = &p->baker->workers;
    const size_t most = (size_t)SPLITS_HELD * workers->count;
    DP_TRY(size_tasks(p, error));
    if (!share_out(p))
        return DP_OUT_OF_MEMORY(error);
    p->first_part = dp_alloc_zero(&workers->host, DP_MIN(p->splits.count, most) + 1, sizeof *p->first_part);
    if (!p->first_part)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(dp_parallel_for(workers, p->starts.count - 1, classify_light_jobs, p, error));
    for (size_t first = 0; first < p->splits.count; first += most) {
        p->held = p->splits.at + first;
        p->held_count = (uint32_t)DP_MIN(p->splits.count - first, most);
        DP_TRY(classify_held(p, error));
    }
    return DAPPLE_OK;
}

dapple_status dp_classify_jobs(dapple_baker *baker, const dp_kernel *kernel, dp_sampled_mip *const *mips,
                               const dapple_job *jobs, uint32_t count, dapple_error *error) {
    pass p = {.baker = baker, .kernel = kernel, .mips = mips, .jobs = jobs, .job_count = count};
    const dapple_status status = run(&p, error);
    dp_free(&baker->workers.host, p.block_costs);
    dp_free(&baker->workers.host, p.starts.at);
    dp_free(&baker->workers.host, p.splits.at);
    dp_free(&baker->workers.host, p.first_part);
    return status;
}
