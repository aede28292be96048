#include "core/bake/batches.h"

#include "base/error.h"
#include "core/bake/levels.h"

/* Few enough to stay in a core's cache, and many enough to be worth waking the threads for. */
#define JOBS_PER_THREAD 65536

typedef struct batcher {
    dapple_baker *baker;
    dapple_job *jobs;
    uint32_t job_room;
} batcher;

static uint32_t count_due(const dapple_baker *baker, uint32_t mesh) {
    uint32_t count = 0;
    for (uint32_t g = baker->first_group[mesh]; g < baker->first_group[mesh + 1]; g++)
        count += baker->groups[g].wanted != baker->groups[g].classified;
    return count;
}

/* Lists the meshes with work, those of one texture together, so that it is loaded once. */
static uint32_t list_meshes(const dapple_baker *baker, dp_ranked *ranked, uint32_t *meshes) {
    const dp_material_classes *classes = &baker->classes;
    uint32_t count = 0;
    for (uint32_t m = 0; m < baker->mesh_count; m++)
        if (count_due(baker, m))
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

/* Gives the back end a job for each group that is due. `*any` says whether there was one. */
static dapple_status classify_due(const batcher *b, const uint32_t *meshes, uint32_t mesh_count,
                                  float progress, bool *any, dapple_error *error) {
    dapple_baker *baker = b->baker;
    uint32_t left = 0, count = 0;
    for (uint32_t i = 0; i < mesh_count; i++)
        left += count_due(baker, meshes[i]);
    *any = left > 0;
    for (uint32_t i = 0; left > 0; i++)
        for (uint32_t g = baker->first_group[meshes[i]]; g < baker->first_group[meshes[i] + 1]; g++) {
            if (baker->groups[g].wanted == baker->groups[g].classified)
                continue;
            b->jobs[count++] = job_of(baker, meshes[i], g);
            if (count < DP_MIN(left, b->job_room))
                continue;
            const float now = baker->workers.progress;
            dp_workers_aim(&baker->workers, now + (progress - now) * (float)count / (float)left);
            DP_TRY(baker->backend->classify(baker->backend->user, baker, b->jobs, count, error));
            for (uint32_t j = 0; j < count; j++)
                if (baker->groups[b->jobs[j].id].classified != b->jobs[j].level)
                    return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                                   "the back end's `classify` must store a result for every job");
            left -= count;
            count = 0;
        }
    return DAPPLE_OK;
}

static dapple_status classify_meshes(const batcher *b, const uint32_t *meshes, uint32_t count, float from,
                                     float to, dapple_error *error) {
    dapple_baker *baker = b->baker;
    for (uint32_t first = 0, opened = 0; first < count; first += opened) {
        DP_TRY(
            baker->backend->open(baker->backend->user, baker, meshes + first, count - first, &opened, error));
        if (opened == 0 || opened > count - first)
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                           "the back end's `open` must set `opened` to between 1 and `count`");
        /* A result may make its group want another level, so the number of passes is not known. Each one is
         * taken to be half of the work that is left. */
        float left = baker->estimates ? 1 : 0;
        for (bool more = true; more;) {
            left /= 2;
            const float done = ((float)first + (1 - left) * (float)opened) / (float)count;
            DP_TRY(classify_due(b, meshes + first, opened, from + (to - from) * done, &more, error));
            more = baker->estimates && (more || dp_review_meshes(baker, meshes + first, opened));
        }
    }
    return DAPPLE_OK;
}

dapple_status dp_classify_groups(dapple_baker *baker, float progress_from, float progress_to,
                                 dapple_error *error) {
    const dapple_host *host = &baker->workers.host;
    const uint32_t most =
        baker->backend->max_jobs ? baker->backend->max_jobs : JOBS_PER_THREAD * baker->workers.count;
    batcher b = {.baker = baker, .job_room = DP_MIN(most, baker->pending.group_count)};
    b.jobs = dp_alloc(host, b.job_room, sizeof *b.jobs);
    dp_ranked *ranked = dp_alloc(host, baker->mesh_count, 2 * sizeof *ranked);
    uint32_t *meshes = dp_alloc(host, baker->mesh_count, sizeof *meshes);
    const dapple_status status = b.jobs && ranked && meshes
                                     ? classify_meshes(&b, meshes, list_meshes(baker, ranked, meshes),
                                                       progress_from, progress_to, error)
                                     : DP_OUT_OF_MEMORY(error);
    dp_free(host, b.jobs);
    dp_free(host, ranked);
    dp_free(host, meshes);
    return status;
}
