/* Shares jobs out among the workers: many light ones to an item, or a heavy one in parts. */
#include "core/bake/refine.h"
#include "core/bake/texture_cache.h"

#include "base/atomic.h"
#include "base/error.h"

/* Rough nanoseconds for a job of each level. */
static const uint32_t level_costs[DAPPLE_MAX_LEVEL + 1] = {
    60, 80, 150, 400, 1000, 3000, 10000, 30000, 90000, 270000, 800000, 2400000, 7200000};

enum {
    ITEM_COST = 100000,
    LOWEST_SPLIT = 6,  /* level */
    ITEMS_WANTED = 16, /* per worker, for jobs to end together */
    SPLIT_BATCH = 64   /* jobs whose parts are held at once, per worker */
};

/* Jobs from `job` up to the next stretch's, through the meshes from `place` in the pass's list. */
typedef struct stretch {
    uint32_t place, job;
} stretch;

typedef struct split_job {
    uint32_t mesh, job;
} split_job;

typedef struct pass {
    dp_baker *baker;
    dp_sampled_mip *const *layers;
    const uint32_t *meshes;
    uint32_t mesh_count;
    uint32_t split_level; /* jobs from this level up are traced in parts */
    stretch *stretches;
    split_job *splits;
    size_t stretch_count, stretch_room, split_count, split_room;
    /* The batch of split jobs in hand. */
    const split_job *batch;
    uint32_t *first_part;
    uint32_t batch_size;
    dp_tree *parts;
} pass;

static dp_classify_mode mode_of(const dp_baker *baker, const dp_recipe *recipe, const dp_view *view,
                                uint32_t job) {
    if (recipe->format == DAPPLE_FORMAT_2_STATE)
        return baker->draft.pinned[job] ? DP_CLASSIFY_TWO_STATE : DP_CLASSIFY_MAJORITY;
    return view->hides_opaque ? DP_CLASSIFY_HIDE_OPAQUE : DP_CLASSIFY_EXACT;
}

/* Leaves the tree in the scratch's first or second words. */
DP_INLINE dp_tree trace_views(const pass *p, uint32_t m, uint32_t j, uint32_t part_tiers, uint32_t part,
                              const dp_scratch *scratch) {
    const dp_baker *baker = p->baker;
    const dp_recipe *recipe = &baker->recipes.of_mesh[m];
    dp_tree tree = {0};
    for (uint32_t v = 0; v < recipe->view_count && (v == 0 || tree.count || tree.top < 2); v++) {
        const dp_view *view = &recipe->views[v];
        const dp_corners corners =
            dp_read_triangle(&baker->meshes[m], view->surface, &view->mapping, baker->jobs[j].triangle);
        const dp_kernel_input trace = {&p->layers[view->layer][dp_has_vertex_alpha(&corners)],
                                       &view->mapping,
                                       &corners,
                                       mode_of(baker, recipe, view, j),
                                       baker->jobs[j].wanted,
                                       part_tiers,
                                       part};
        const dp_tree seen = baker->kernel->classify(&trace, scratch->words[v ? 2 : 0]);
        tree = v ? dp_tree_intersect(&tree, &seen, scratch->words[v % 2]) : seen;
    }
    return tree;
}

static dp_shape *store_pinned(const dp_baker *baker, uint32_t m, const dp_tree *tree, uint32_t worker,
                              bool *added) {
    const dapple_mesh *mesh = &baker->meshes[m];
    const dapple_format format = baker->recipes.of_mesh[m].format;
    const bool fixed = !mesh->levels && mesh->surface.material->level_rule == DAPPLE_LEVEL_FIXED;
    const uint32_t level = !fixed ? dp_tree_lossless_level(tree) : dp_tree_knows_any(tree) ? tree->level : 0;
    return level < tree->level ? dp_store_lowered(baker->draft.store, worker, tree, level, format, added)
                               : dp_store_add(baker->draft.store, worker, tree, format, added);
}

/* Adds what the job's record newly takes to `bytes`. Returns false if memory runs out. */
DP_INLINE bool keep(dp_baker *baker, uint32_t m, uint32_t j, const dp_tree *tree, uint32_t worker,
                    uint64_t *bytes) {
    dp_draft *draft = &baker->draft;
    bool added = false;
    baker->jobs[j].traced = baker->jobs[j].wanted;
    if (!draft->pinned[j])
        dp_review_job(baker, j, tree);
    const dapple_format format = baker->recipes.of_mesh[m].format;
    /* Lowering settles the votes in a 2-state record, but never sees a special index. */
    const uint32_t state = format == DAPPLE_FORMAT_2_STATE ? tree->top & 1u : tree->top;
    dp_shape *shape = !tree->count       ? dp_store_uniform(draft->store, state)
                      : draft->pinned[j] ? store_pinned(baker, m, tree, worker, &added)
                                         : dp_store_add(draft->store, worker, tree, format, NULL);
    if (!shape)
        return false;
    draft->shapes[j] = shape;
    *bytes += added ? dapple_record_bytes(shape->level, shape->format) : 0;
    return true;
}

static dapple_status account(dp_baker *baker, uint64_t bytes) {
    return bytes && dp_atomic_add(&baker->pinned_bytes, bytes) > baker->aims.goal.bytes ? DAPPLE_ERROR_LIMIT
                                                                                        : DAPPLE_OK;
}

/* Jobs of one mesh that wait to be traced together. */
typedef struct handful {
    uint32_t jobs[DP_BATCH], triangles[DP_BATCH];
    uint32_t count;
    uint32_t light; /* a bit for each that is never split, and so is sifted whatever the threads */
} handful;

/* Settles the jobs whose boxes are on one side in every view, and returns a bit for each. */
static uint32_t sift(const pass *p, uint32_t m, const handful *h) {
    dp_baker *baker = p->baker;
    const dp_recipe *recipe = &baker->recipes.of_mesh[m];
    uint32_t sides[2] = {h->light, h->light};
    dp_corner_batch batch;
    for (uint32_t v = 0; v < recipe->view_count && (sides[0] | sides[1]); v++) {
        const dp_view *view = &recipe->views[v];
        uint32_t seen[2] = {0, 0};
        if (v == 0 || view->surface != view[-1].surface)
            dp_read_batch(&baker->meshes[m], view->surface, &view->mapping, h->triangles, h->count, &batch);
        if (baker->recipes.layers[view->layer].plain)
            baker->kernel->test_boxes(p->layers[view->layer], &view->mapping, &batch, seen);
        sides[DAPPLE_TRANSPARENT] &= seen[DAPPLE_TRANSPARENT];
        sides[DAPPLE_OPAQUE] &= view->hides_opaque ? 0 : seen[DAPPLE_OPAQUE];
    }
    dp_shape *const shapes[2] = {dp_store_uniform(baker->draft.store, 0),
                                 dp_store_uniform(baker->draft.store, 1)};
    for (uint32_t left = sides[0] | sides[1]; left; left &= left - 1) {
        const uint32_t place = dp_lowest_bit(left), j = h->jobs[place];
        baker->jobs[j].traced = baker->jobs[j].wanted;
        baker->draft.shapes[j] = shapes[sides[DAPPLE_OPAQUE] >> place & 1];
        if (baker->prospects)
            baker->prospects[j] = (dp_prospect){0, 0};
    }
    return sides[0] | sides[1];
}

static bool trace_handful(const pass *p, uint32_t m, const handful *h, uint32_t worker, uint64_t *bytes) {
    const uint32_t all = (uint32_t)((1ull << h->count) - 1);
    for (uint32_t left = all & ~sift(p, m, h); left; left &= left - 1) {
        const uint32_t j = h->jobs[dp_lowest_bit(left)];
        const dp_scratch *scratch = dp_store_scratch(p->baker->draft.store, worker, p->baker->jobs[j].wanted);
        if (!scratch)
            return false;
        const dp_tree tree = trace_views(p, m, j, 0, 0, scratch);
        if (!keep(p->baker, m, j, &tree, worker, bytes))
            return false;
    }
    return true;
}

static dapple_status trace_stretch(void *context, size_t item, uint32_t worker, dapple_error *error) {
    const pass *p = context;
    dp_baker *baker = p->baker;
    const stretch from = p->stretches[item], to = p->stretches[item + 1];
    uint64_t bytes = 0;
    for (uint32_t place = from.place; place <= to.place && place < p->mesh_count; place++) {
        const uint32_t m = p->meshes[place], end = place == to.place ? to.job : baker->first_job[m + 1];
        for (uint32_t j = place == from.place ? from.job : baker->first_job[m]; j < end;) {
            handful h;
            for (h.count = h.light = 0; j < end && h.count < DP_BATCH; j++) {
                const dp_job job = baker->jobs[j];
                if (job.wanted == job.traced || job.wanted >= p->split_level)
                    continue;
                h.light |= (uint32_t)(job.wanted < LOWEST_SPLIT && job.traced == DP_NOT_TRACED) << h.count;
                h.jobs[h.count] = j;
                h.triangles[h.count++] = job.triangle;
            }
            if (!trace_handful(p, m, &h, worker, &bytes))
                return DP_OUT_OF_MEMORY(error);
        }
    }
    return account(baker, bytes);
}

static uint32_t part_tiers(uint32_t level) {
    return level % 2 || level >= 10 ? 2 : 1;
}

static uint32_t part_level(uint32_t level) {
    return 2 * (dp_tiers(level) - part_tiers(level));
}

static dapple_status trace_part(void *context, size_t item, uint32_t worker, dapple_error *error) {
    const pass *p = context;
    const uint32_t owner = dp_find_run(p->first_part, p->batch_size, (uint32_t)item);
    const split_job split = p->batch[owner];
    const uint32_t level = p->baker->jobs[split.job].wanted;
    const dp_scratch *scratch = dp_store_scratch(p->baker->draft.store, worker, part_level(level));
    if (!scratch)
        return DP_OUT_OF_MEMORY(error);
    dp_tree part = trace_views(p, split.mesh, split.job, part_tiers(level),
                               (uint32_t)item - p->first_part[owner], scratch);
    uint32_t *words = part.count ? dp_alloc(&p->baker->workers.host, part.count, sizeof *words) : NULL;
    if (part.count && !words)
        return DP_OUT_OF_MEMORY(error);
    part.words = words ? memcpy(words, part.words, part.count * sizeof *words) : NULL;
    p->parts[item] = part;
    return DAPPLE_OK;
}

static dapple_status join_parts(void *context, size_t item, uint32_t worker, dapple_error *error) {
    const pass *p = context;
    const split_job split = p->batch[item];
    const uint32_t level = p->baker->jobs[split.job].wanted;
    const dp_scratch *scratch = dp_store_scratch(p->baker->draft.store, worker, level);
    if (!scratch)
        return DP_OUT_OF_MEMORY(error);
    const dp_tree tree = dp_tree_join(p->parts + p->first_part[item], level, scratch->words[0]);
    uint64_t bytes = 0;
    return keep(p->baker, split.mesh, split.job, &tree, worker, &bytes) ? account(p->baker, bytes)
                                                                        : DP_OUT_OF_MEMORY(error);
}

static dapple_status trace_batch(pass *p, dapple_error *error) {
    dp_workers *workers = &p->baker->workers;
    for (uint32_t i = 0; i < p->batch_size; i++) {
        const uint32_t level = p->baker->jobs[p->batch[i].job].wanted;
        p->first_part[i + 1] = p->first_part[i] + (1u << 2 * (level - part_level(level)));
    }
    const uint32_t count = p->first_part[p->batch_size];
    p->parts = dp_alloc_zero(&workers->host, count, sizeof *p->parts);
    if (!p->parts)
        return DP_OUT_OF_MEMORY(error);
    dapple_status status = dp_parallel_for(workers, count, trace_part, p, error);
    if (status == DAPPLE_OK)
        status = dp_parallel_for(workers, p->batch_size, join_parts, p, error);
    for (uint32_t i = 0; i < count; i++)
        dp_free(&workers->host, (void *)p->parts[i].words);
    dp_free(&workers->host, p->parts);
    return status;
}

/* Splitting is for jobs too few and too heavy to keep the workers evenly busy. */
static uint32_t find_split_level(const pass *p) {
    const dp_baker *baker = p->baker;
    uint64_t total = 0;
    uint32_t level = LOWEST_SPLIT;
    if (baker->workers.count == 1)
        return DAPPLE_MAX_LEVEL + 1;
    for (uint32_t place = 0; place < p->mesh_count; place++)
        for (uint32_t j = baker->first_job[p->meshes[place]]; j < baker->first_job[p->meshes[place] + 1]; j++)
            total += baker->jobs[j].wanted == baker->jobs[j].traced ? 0 : level_costs[baker->jobs[j].wanted];
    while (level <= DAPPLE_MAX_LEVEL &&
           (total < ITEM_COST || (uint64_t)level_costs[level] * ITEMS_WANTED * baker->workers.count < total))
        level++;
    return level;
}

static bool add_stretch(pass *p, uint32_t place, uint32_t job) {
    if (!dp_reserve(&p->baker->workers.host, &p->stretches, &p->stretch_room, p->stretch_count + 1,
                    sizeof *p->stretches))
        return false;
    p->stretches[p->stretch_count++] = (stretch){place, job};
    return true;
}

static bool share_out(pass *p) {
    const dp_baker *baker = p->baker;
    uint32_t cost = ITEM_COST;
    for (uint32_t place = 0; place < p->mesh_count; place++) {
        const uint32_t m = p->meshes[place];
        for (uint32_t j = baker->first_job[m]; j < baker->first_job[m + 1]; j++) {
            const dp_job job = baker->jobs[j];
            if (job.wanted == job.traced)
                continue;
            if (job.wanted >= p->split_level) {
                if (!dp_reserve(&baker->workers.host, &p->splits, &p->split_room, p->split_count + 1,
                                sizeof *p->splits))
                    return false;
                p->splits[p->split_count++] = (split_job){m, j};
                continue;
            }
            if (cost >= ITEM_COST && !add_stretch(p, place, j))
                return false;
            cost = (cost >= ITEM_COST ? 0 : cost) + level_costs[job.wanted];
        }
    }
    return add_stretch(p, p->mesh_count, 0);
}

static dapple_status run(pass *p, dapple_error *error) {
    dp_workers *workers = &p->baker->workers;
    const size_t most = (size_t)SPLIT_BATCH * workers->count;
    p->split_level = find_split_level(p);
    if (!share_out(p))
        return DP_OUT_OF_MEMORY(error);
    p->first_part = dp_alloc_zero(&workers->host, DP_MIN(p->split_count, most) + 1, sizeof *p->first_part);
    if (!p->first_part)
        return DP_OUT_OF_MEMORY(error);
    /* Stretches go first: a split job may come to want a level that they would take for theirs. */
    DP_TRY(dp_parallel_for(workers, p->stretch_count - 1, trace_stretch, p, error));
    for (size_t first = 0; first < p->split_count; first += most) {
        p->batch = p->splits + first;
        p->batch_size = (uint32_t)DP_MIN(p->split_count - first, most);
        DP_TRY(trace_batch(p, error));
    }
    return DAPPLE_OK;
}

dapple_status dp_trace_meshes(dp_baker *baker, const uint32_t *meshes, uint32_t count, bool *traced,
                              dapple_error *error) {
    pass p = {.baker = baker, .layers = dp_stock_layers(baker->stock), .meshes = meshes, .mesh_count = count};
    const dapple_status status = run(&p, error);
    *traced = p.stretch_count > 1 || p.split_count > 0;
    dp_free(&baker->workers.host, p.stretches);
    dp_free(&baker->workers.host, p.splits);
    dp_free(&baker->workers.host, p.first_part);
    return status;
}
