#include "core/bake/batches.h"

#include "base/error.h"
#include "base/memory.h"
#include "core/bake/levels.h"
#include "core/bake/probes.h"

enum {
    /* Few enough to stay in a core's cache, and many enough to be worth waking the threads for. */
    JOBS_PER_THREAD = 1 << 16,
    PROBES_AT_ONCE = 1 << 13
};

/* Some groups of one mesh. Their jobs are counted and listed by one task. */
typedef struct span {
    uint32_t mesh, first, end;
    uint32_t due, first_job;
    bool any_high; /* some are due at a level that may need probes */
} span;

typedef struct batcher {
    dapple_baker *baker;
    dapple_job *jobs;
    uint32_t job_count, job_room;
    span *spans, *listing; /* of the open meshes, and the first of the batch in hand */
    uint32_t span_count;
    /* The probes to classify, which are the caller's if it gave any. */
    dp_probe *probes;
    uint32_t probe_count;
    bool probes_only;
} batcher;

static bool is_due(const dp_group *group) {
    return group->wanted != group->classified;
}

static bool has_due(const dapple_baker *baker, uint32_t mesh) {
    for (uint32_t g = baker->first_group[mesh]; g < baker->first_group[mesh + 1]; g++)
        if (is_due(&baker->groups[g]))
            return true;
    return false;
}

/* The first of the caller's probes whose group is this one or a later one. */
static uint32_t first_probe(const batcher *b, uint32_t group) {
    uint32_t low = 0;
    for (uint32_t high = b->probe_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (b->probes[middle].group < group)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Lists the meshes with work, those of one texture together, so that it is loaded once. */
static uint32_t list_meshes(const batcher *b, dp_ranked *ranked, uint32_t *meshes) {
    const dapple_baker *baker = b->baker;
    const dp_material_classes *classes = &baker->classes;
    uint32_t count = 0;
    for (uint32_t m = 0; m < baker->mesh_count; m++)
        if (b->probes_only ? first_probe(b, baker->first_group[m]) < first_probe(b, baker->first_group[m + 1])
                           : has_due(baker, m))
            ranked[count++] = (dp_ranked){classes->uses[classes->of_mesh[m].views->use].texture, m};
    if (classes->texture_count > 1)
        dp_sort_ranked(ranked, ranked + count, count);
    for (uint32_t i = 0; i < count; i++)
        meshes[i] = ranked[i].value;
    return count;
}

static dapple_job job_of(const dapple_baker *baker, uint32_t mesh, uint32_t g) {
    const dp_group *group = &baker->groups[g];
    const dapple_job_mode mode = baker->classes.of_mesh[mesh].format == DAPPLE_FORMAT_4_STATE
                                     ? DAPPLE_JOB_4_STATE
                                 : baker->pending.pinned[g] ? DAPPLE_JOB_2_STATE
                                                            : DAPPLE_JOB_2_STATE_MARKED;
    return (dapple_job){
        mesh, group->triangle, g, group->wanted, (uint8_t)mode, group->classified != DP_NO_LEVEL, false};
}

static dapple_status check_stored(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                  dapple_error *error) {
    (void)worker;
    const batcher *b = context;
    for (const dapple_job *job = b->jobs + first; job < b->jobs + end; job++)
        if (job->probe ? b->probes[job->id].unknown < 0 : b->baker->groups[job->id].classified != job->level)
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                           "the back end's `classify` must store a result for every job");
    return DAPPLE_OK;
}

static dapple_status flush_jobs(batcher *b, dapple_error *error) {
    dapple_baker *baker = b->baker;
    const uint32_t count = b->job_count;
    b->job_count = 0;
    baker->probes = b->probes;
    if (count)
        DP_TRY(baker->backend->classify(baker->backend->user, baker, b->jobs, count, error));
    return dp_parallel_ranges(&baker->workers, count, 2 * DP_GROUPS_PER_TASK, check_stored, b, error);
}

static dapple_status add_probe_job(batcher *b, uint32_t mesh, uint32_t number, dapple_error *error) {
    const dp_probe *probe = &b->probes[number];
    dapple_job job = job_of(b->baker, mesh, probe->group);
    job.id = number;
    job.level = probe->level;
    job.probe = true;
    b->jobs[b->job_count++] = job;
    return b->job_count == b->job_room ? flush_jobs(b, error) : DAPPLE_OK;
}

static dapple_status review_probes(batcher *b, dapple_error *error) {
    DP_TRY(flush_jobs(b, error));
    for (uint32_t first = 0; first < b->probe_count; first += DP_PROBES_PER_GROUP)
        dp_review_probes(b->baker, b->probes + first);
    b->probe_count = 0;
    return DAPPLE_OK;
}

/* Probes the groups that need it. `*any` says whether there was one. */
static dapple_status probe_due(batcher *b, bool *any, dapple_error *error) {
    dapple_baker *baker = b->baker;
    *any = false;
    for (const span *s = b->spans; s < b->spans + b->span_count; s++)
        for (uint32_t g = s->first; s->any_high && g < s->end; g++) {
            if (!dp_needs_probes(baker, g))
                continue;
            *any = true;
            if (!b->probes)
                b->probes = dp_alloc(&baker->workers.host, PROBES_AT_ONCE, sizeof *b->probes);
            if (!b->probes || !dp_place_probes(baker, g, b->probes + b->probe_count))
                return DP_OUT_OF_MEMORY(error);
            for (int probe = 0; probe < DP_PROBES_PER_GROUP; probe++)
                DP_TRY(add_probe_job(b, s->mesh, b->probe_count++, error));
            if (b->probe_count == PROBES_AT_ONCE)
                DP_TRY(review_probes(b, error));
        }
    return *any ? review_probes(b, error) : DAPPLE_OK;
}

static void count_due(void *context, uint32_t first, uint32_t end) {
    const batcher *b = context;
    for (span *s = b->spans + first; s < b->spans + end; s++) {
        uint32_t due = 0, high = 0;
        for (const dp_group *group = b->baker->groups + s->first; group < b->baker->groups + s->end;
             group++) {
            due += is_due(group);
            high += is_due(group) & (group->wanted >= DP_LOWEST_PROBED);
        }
        s->due = due;
        s->any_high = high && b->baker->pending.forecasts;
    }
}

static void list_due(void *context, uint32_t first, uint32_t end) {
    const batcher *b = context;
    for (const span *s = b->listing + first; s < b->listing + end; s++) {
        dapple_job *job = b->jobs + s->first_job;
        for (uint32_t g = s->first, stop = s->due ? s->end : g; g < stop; g++)
            if (is_due(&b->baker->groups[g]))
                *job++ = job_of(b->baker, s->mesh, g);
    }
}

/* Cuts the open meshes into spans. Returns how many of those make a task. */
static uint32_t list_spans(batcher *b, const uint32_t *meshes, uint32_t count) {
    const uint32_t *starts = b->baker->first_group, size = DP_MIN(b->job_room, DP_GROUPS_PER_TASK);
    uint64_t groups = 1;
    b->span_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t m = meshes[i];
        for (uint32_t g = starts[m]; g < starts[m + 1]; g += size)
            b->spans[b->span_count++] = (span){.mesh = m, .first = g, .end = DP_MIN(g + size, starts[m + 1])};
        groups += starts[m + 1] - starts[m];
    }
    return (uint32_t)DP_MAX((uint64_t)DP_GROUPS_PER_TASK * b->span_count / groups, 1);
}

/* Gives the back end a job for each group that is due. `*any` says whether there was one. */
static dapple_status classify_due(batcher *b, const uint32_t *meshes, uint32_t mesh_count, float progress,
                                  bool *any, dapple_error *error) {
    dp_workers *workers = &b->baker->workers;
    const uint32_t grain = list_spans(b, meshes, mesh_count);
    for (bool probed = true; probed;) {
        dp_parallel_pass(workers, b->span_count, grain, count_due, b);
        DP_TRY(probe_due(b, &probed, error));
    }
    uint32_t left = 0;
    for (uint32_t i = 0; i < b->span_count; i++)
        left += b->spans[i].due;
    *any = left > 0;
    for (span *next = b->spans; left > 0;) {
        for (b->listing = next; b->job_count < left && b->job_count + next->due <= b->job_room; next++) {
            next->first_job = b->job_count;
            b->job_count += next->due;
        }
        dp_parallel_pass(workers, (uint32_t)(next - b->listing), grain, list_due, b);
        dp_workers_progress_to(workers, workers->progress + (progress - workers->progress) *
                                                                (float)b->job_count / (float)left);
        left -= b->job_count;
        DP_TRY(flush_jobs(b, error));
    }
    return DAPPLE_OK;
}

static dapple_status classify_open(batcher *b, const uint32_t *meshes, uint32_t count, float progress,
                                   dapple_error *error) {
    dapple_baker *baker = b->baker;
    if (b->probes_only) {
        for (uint32_t i = 0; i < count; i++)
            for (uint32_t number = first_probe(b, baker->first_group[meshes[i]]),
                          end = first_probe(b, baker->first_group[meshes[i] + 1]);
                 number < end; number++)
                DP_TRY(add_probe_job(b, meshes[i], number, error));
        return flush_jobs(b, error);
    }
    bool more = true;
    if (!baker->pending.forecasts)
        return classify_due(b, meshes, count, progress, &more, error);
    /* A result may make its group want another level, so each pass is taken to be half of what is left. */
    for (bool reviewed = !baker->looks_ahead; more;) {
        DP_TRY(classify_due(b, meshes, count, (baker->workers.progress + progress) / 2, &more, error));
        if (more || reviewed)
            continue;
        for (uint32_t i = 0; i < count; i++)
            more |= dp_review_mesh(baker, meshes[i]);
        reviewed = true;
    }
    return DAPPLE_OK;
}

static dapple_status classify_meshes(batcher *b, const uint32_t *meshes, uint32_t count, float progress,
                                     dapple_error *error) {
    dapple_baker *baker = b->baker;
    const float from = baker->workers.progress;
    for (uint32_t first = 0, opened = 0; first < count; first += opened) {
        baker->workers.lazy = !baker->loads_textures;
        DP_TRY(
            baker->backend->open(baker->backend->user, baker, meshes + first, count - first, &opened, error));
        baker->workers.lazy = true;
        if (opened == 0 || opened > count - first)
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                           "the back end's `open` must set `opened` to between 1 and `count`");
        DP_TRY(classify_open(b, meshes + first, opened,
                             from + (progress - from) * (float)(first + opened) / (float)count, error));
    }
    return DAPPLE_OK;
}

static dapple_status run_batches(batcher *b, float progress, dapple_error *error) {
    dapple_baker *baker = b->baker;
    const dapple_host *host = &baker->workers.host;
    const uint32_t most =
        baker->backend->max_jobs ? baker->backend->max_jobs : JOBS_PER_THREAD * baker->workers.count;
    b->job_room =
        DP_MIN(most, DP_MAX(baker->pending.group_count, baker->pending.forecasts ? PROBES_AT_ONCE : 1));
    b->jobs = dp_alloc_shared(&baker->workers, b->job_room, sizeof *b->jobs);
    b->spans = dp_alloc(host,
                        baker->mesh_count +
                            (size_t)baker->pending.group_count / DP_MIN(b->job_room, DP_GROUPS_PER_TASK),
                        sizeof *b->spans);
    dp_ranked *ranked = dp_alloc(host, baker->mesh_count, 2 * sizeof *ranked);
    uint32_t *meshes = dp_alloc(host, baker->mesh_count, sizeof *meshes);
    const dapple_status status =
        b->jobs && b->spans && ranked && meshes
            ? classify_meshes(b, meshes, list_meshes(b, ranked, meshes), progress, error)
            : DP_OUT_OF_MEMORY(error);
    dp_free(host, b->jobs);
    dp_free(host, b->spans);
    dp_free(host, ranked);
    dp_free(host, meshes);
    return status;
}

dapple_status dp_classify_groups(dapple_baker *baker, float progress, dapple_error *error) {
    batcher b = {.baker = baker};
    const dapple_status status = run_batches(&b, progress, error);
    dp_free(&baker->workers.host, b.probes);
    return status;
}

dapple_status dp_classify_probes(dapple_baker *baker, dp_probe *probes, uint32_t count, dapple_error *error) {
    batcher b = {.baker = baker, .probes = probes, .probe_count = count, .probes_only = true};
    return run_batches(&b, baker->workers.progress, error);
}
