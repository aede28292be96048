#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "base/workers.h"
#include "report/measurements.h"
#include "textures/decoded_meshes.h"

#include <stdlib.h>

typedef struct group_texture {
    const dapple_texture *texture;
    uint32_t group;
} group_texture;

typedef struct batch_job {
    const dapple_scene *scene;
    const dp_summary *summary;
    const dapple_host *host;
    group_texture *order; /* the wanted groups, by texture */
    uint32_t count, next;
    dapple_mesh *meshes;
    uint32_t *mesh_numbers, *groups, *first_meshes;
} batch_job;

double dp_texture_bytes(const dapple_texture *texture) {
    return texture ? (double)texture->mips->width * texture->mips->height *
                         (double)dp_type_size(texture->mips->type)
                   : 0;
}

static int compare_groups(const void *first, const void *second) {
    const group_texture *a = first, *b = second;
    if (a->texture != b->texture)
        return (uintptr_t)a->texture < (uintptr_t)b->texture ? -1 : 1;
    return (a->group > b->group) - (a->group < b->group);
}

/* The groups that share a texture stay together, so that it is decoded once. */
static dp_batch take_batch(batch_job *job) {
    dp_batch batch = {
        .mesh_numbers = job->mesh_numbers, .groups = job->groups, .first_meshes = job->first_meshes};
    for (double bytes = 0; job->next < job->count; job->next++) {
        const group_texture *entry = &job->order[job->next];
        const dp_material_group *group = &job->summary->groups[entry->group];
        if (!batch.group_count || entry->texture != entry[-1].texture) {
            const dapple_mesh *mesh = &job->scene->meshes[group->meshes[0]];
            for (uint32_t s = 0; s <= mesh->variant_count; s++)
                bytes += dp_texture_bytes(dp_mesh_surface(mesh, s)->material->texture);
            if (batch.group_count && bytes > DP_BATCH_BYTES)
                break;
        }
        job->groups[batch.group_count] = entry->group;
        job->first_meshes[batch.group_count++] = batch.mesh_count;
        for (uint32_t m = 0; m < group->mesh_count; m++, batch.mesh_count++) {
            job->mesh_numbers[batch.mesh_count] = group->meshes[m];
            job->meshes[batch.mesh_count] = job->scene->meshes[group->meshes[m]];
        }
    }
    return batch;
}

static dapple_status run_batches(batch_job *job, const bool *wanted, dp_batch_work work, void *context,
                                 dapple_error *error) {
    if (!job->order || !job->meshes || !job->mesh_numbers || !job->groups || !job->first_meshes)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t g = 0; g < job->summary->group_count; g++)
        if (!wanted || wanted[g])
            job->order[job->count++] = (group_texture){
                job->scene->meshes[job->summary->groups[g].meshes[0]].surface.material->texture, g};
    qsort(job->order, job->count, sizeof *job->order, compare_groups);
    dapple_status status = DAPPLE_OK;
    while (job->next < job->count && status == DAPPLE_OK) {
        dp_batch batch = take_batch(job);
        dp_decoded_meshes decoded;
        status = dp_decode_meshes(job->meshes, batch.mesh_count, job->host, &decoded, error);
        batch.meshes = decoded.meshes;
        if (status == DAPPLE_OK)
            status = work(context, &batch, error);
        dp_decoded_meshes_free(&decoded, job->host);
    }
    return status;
}

dapple_status dp_for_each_batch(const dapple_scene *scene, const dp_summary *summary, const bool *wanted,
                                const dapple_host *host, dp_batch_work work, void *context,
                                dapple_error *error) {
    batch_job job = {.scene = scene,
                     .summary = summary,
                     .host = host,
                     .order = dp_alloc(host, summary->group_count, sizeof *job.order),
                     .meshes = dp_alloc(host, scene->mesh_count, sizeof *job.meshes),
                     .mesh_numbers = dp_alloc(host, scene->mesh_count, sizeof(uint32_t)),
                     .groups = dp_alloc(host, summary->group_count, sizeof(uint32_t)),
                     .first_meshes = dp_alloc(host, summary->group_count, sizeof(uint32_t))};
    const dapple_status status = run_batches(&job, wanted, work, context, error);
    void *const arrays[] = {job.order, job.meshes, job.mesh_numbers, job.groups, job.first_meshes};
    for (size_t i = 0; i < DP_COUNT(arrays); i++)
        dp_free(host, arrays[i]);
    return status;
}

typedef struct nested_job {
    dp_nested_work work;
    void *context;
    dapple_host host;
} nested_job;

static dapple_status run_item(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    const nested_job *job = context;
    return job->work(job->context, (uint32_t)item, &job->host, error);
}

dapple_status dp_run_nested(const dapple_host *host, uint32_t count, dp_nested_work work, void *context,
                            dapple_error *error) {
    dp_workers workers;
    dp_workers_init(&workers, host);
    nested_job job = {work, context, dp_memory_host(host)};
    job.host.threads = (workers.count + count - 1) / DP_MAX(count, 1);
    dp_workers_progress_to(&workers, 1);
    const dapple_status status = dp_parallel_for(&workers, count, run_item, &job, error);
    dp_workers_destroy(&workers);
    return status;
}
