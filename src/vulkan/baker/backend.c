/* The baker as a back end of dapple_bake(). Jobs become meshes of their own, with a level for each triangle,
 * and go through the passes of a resident bake as far as classifying. */
#include "vulkan/baker/baker.h"

#include "base/error.h"
#include "base/keys.h"
#include "base/mesh_arrays.h"
#include "shared/material.h"

/* Meshes are opened until their textures have this many texels. That is four of 4K, which are decoded at
 * once. */
#define OPEN_TEXELS (64u << 20)

/* A batch's states take 32 MiB at most, and its corners about as much. */
#define BATCH_WORDS (8u << 20)
#define BATCH_JOBS (1u << 20)

/* One task gathers this many jobs' corners. */
#define GATHERED_JOBS 8192

static void close_meshes(void *user) {
    dapple_vk_baker *baker = user;
    dp_vk_bake_destroy(baker->backend.textures);
    baker->backend.textures = NULL;
}

static uint64_t new_texels(const dapple_mesh *mesh, const dapple_mesh *before) {
    uint64_t texels = 0;
    for (uint32_t s = 0; mesh->triangle_count && s <= mesh->variant_count; s++) {
        const dapple_material *material = dp_mesh_surface(mesh, s)->material;
        const bool again = before && before->triangle_count && s <= before->variant_count &&
                           dp_mesh_surface(before, s)->material->texture == material->texture;
        if (material->texture && !again) {
            const dapple_image *first = &material->texture->mips[material->sampler.first_mip];
            texels += (uint64_t)first->width * first->height;
        }
    }
    return texels;
}

static dapple_status open_meshes(void *user, dapple_baker *driver, const uint32_t *numbers, uint32_t count,
                                 uint32_t *opened, dapple_error *error) {
    dapple_vk_baker *baker = user;
    dp_vk_backend *backend = &baker->backend;
    const dapple_mesh *all = dapple_baker_meshes(driver);
    close_meshes(baker);
    uint32_t taken = 0;
    for (uint64_t texels = 0; taken < count; taken++) {
        const uint64_t more = new_texels(&all[numbers[taken]], taken ? &all[numbers[taken - 1]] : NULL);
        if (texels && more && texels + more > OPEN_TEXELS)
            break;
        texels += more;
    }
    dapple_mesh *meshes = dp_alloc(&baker->device.host, taken, sizeof *meshes);
    if (!meshes)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < taken; i++)
        meshes[i] = all[numbers[i]];
    const dapple_vk_input input = {meshes, taken, NULL, backend->images, backend->image_count};
    const dp_vk_request request = {.purpose = DP_VK_MIPS_ONLY, .input = &input, .driver = driver};
    const dapple_status status = dp_vk_bake_create(baker, &request, &backend->textures, error);
    dp_free(&baker->device.host, meshes);
    DP_TRY(status);
    *opened = taken;
    DP_TRY(dp_vk_run_steps(baker, backend->queue, &backend->textures->steps, error));
    if (*backend->textures->has_bad_image)
        return DP_VK_BAD_IMAGE(error);
    dp_vk_heap_return(&baker->host_heap, &backend->textures->staging);
    return DAPPLE_OK;
}

/* Some jobs, and the meshes that stand for them: one for each run with the same mesh and mode. */
typedef struct batch {
    dapple_baker *driver;
    const dapple_job *jobs;
    uint32_t job_count, mesh_count;
    size_t surface_count, number_count;
    dapple_mesh *meshes;
    uint8_t *modes, *levels;
    uint32_t *first_jobs; /* for each mesh */
    dapple_surface *variants;
    float *numbers; /* UVs and vertex alpha */
    dapple_vk_bake *bake;
} batch;

static bool starts_run(const dapple_job *jobs, uint32_t j) {
    return j == 0 || jobs[j].mesh != jobs[j - 1].mesh || jobs[j].mode != jobs[j - 1].mode;
}

static size_t numbers_per_triangle(const dapple_mesh *mesh) {
    size_t numbers = 0;
    for (uint32_t s = 0; s <= mesh->variant_count; s++)
        numbers += dp_mesh_surface(mesh, s)->vertex_alpha.data ? 9 : 6;
    return numbers;
}

/* Takes as many of the jobs as fit. */
static batch measure_batch(dapple_baker *driver, const dapple_job *jobs, uint32_t count) {
    batch b = {.driver = driver, .jobs = jobs};
    const dapple_mesh *all = dapple_baker_meshes(driver);
    size_t numbers = 0;
    for (uint32_t words = 0; b.job_count < count && b.number_count < 6 * (size_t)BATCH_JOBS; b.job_count++) {
        const dapple_job *job = &jobs[b.job_count];
        words += DP_MAX((1u << 2 * job->level) / 16, 1);
        if (words > BATCH_WORDS)
            break;
        if (starts_run(jobs, b.job_count)) {
            numbers = numbers_per_triangle(&all[job->mesh]);
            b.mesh_count++;
            b.surface_count += all[job->mesh].variant_count;
        }
        b.number_count += numbers;
    }
    return b;
}

static void describe_meshes(const batch *b) {
    const dapple_mesh *all = dapple_baker_meshes(b->driver);
    dapple_surface *variants = b->variants;
    float *numbers = b->numbers;
    for (uint32_t m = 0, first = 0, end = 1; first < b->job_count; m++, first = end++) {
        while (end < b->job_count && !starts_run(b->jobs, end))
            end++;
        const dapple_mesh *source = &all[b->jobs[first].mesh];
        const uint32_t vertices = 3 * (end - first);
        b->first_jobs[m] = first;
        b->modes[m] = b->jobs[first].mode;
        b->meshes[m] = (dapple_mesh){.triangle_count = end - first,
                                     .vertex_count = vertices,
                                     .variants = variants,
                                     .variant_count = source->variant_count,
                                     .levels = b->levels + first};
        for (uint32_t s = 0; s <= source->variant_count; s++) {
            const bool has_alphas = dp_mesh_surface(source, s)->vertex_alpha.data != NULL;
            dapple_surface *surface = s ? variants++ : &b->meshes[m].surface;
            *surface =
                (dapple_surface){.material = dp_mesh_surface(source, s)->material,
                                 .uvs.data = numbers,
                                 .vertex_alpha.data = has_alphas ? numbers + 2 * (size_t)vertices : NULL};
            numbers += (has_alphas ? 3 : 2) * (size_t)vertices;
        }
    }
}

static dapple_status gather_corners(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                    dapple_error *error) {
    (void)worker, (void)error;
    const batch *b = context;
    for (uint32_t j = first, m = dp_find_run(b->first_jobs, b->mesh_count, first); j < end; j++) {
        m += m + 1 < b->mesh_count && j == b->first_jobs[m + 1];
        const size_t triangle = j - b->first_jobs[m];
        b->levels[j] = b->jobs[j].level;
        for (uint32_t s = 0; s <= b->meshes[m].variant_count; s++) {
            const dapple_surface *surface = dp_mesh_surface(&b->meshes[m], s);
            float unused[3], *alphas = (float *)surface->vertex_alpha.data;
            dapple_baker_corners(b->driver, &b->jobs[j], s, (float(*)[2])surface->uvs.data + 3 * triangle,
                                 alphas ? alphas + 3 * triangle : unused);
        }
    }
    return DAPPLE_OK;
}

static dapple_status create_bake(dapple_vk_baker *baker, batch *b, dapple_error *error) {
    const dapple_host *host = &baker->device.host;
    b->meshes = dp_alloc(host, b->mesh_count, sizeof *b->meshes);
    b->modes = dp_alloc(host, b->mesh_count, 1);
    b->levels = dp_alloc(host, b->job_count, 1);
    b->first_jobs = dp_alloc(host, b->mesh_count, sizeof *b->first_jobs);
    b->variants = dp_alloc(host, b->surface_count, sizeof *b->variants);
    b->numbers = dp_alloc(host, b->number_count, sizeof *b->numbers);
    void *const arrays[] = {b->meshes, b->modes, b->levels, b->first_jobs, b->variants, b->numbers};
    dapple_status status = DAPPLE_OK;
    for (size_t i = 0; i < DP_COUNT(arrays); i++)
        status = arrays[i] ? status : DP_OUT_OF_MEMORY(error);
    if (status == DAPPLE_OK) {
        describe_meshes(b);
        status = dapple_baker_parallel_for(b->driver, b->job_count, GATHERED_JOBS, gather_corners, b, error);
    }
    const dapple_vk_input input = {.meshes = b->meshes, .mesh_count = b->mesh_count};
    const dp_vk_request request = {.purpose = DP_VK_STATES_ONLY,
                                   .input = &input,
                                   .mips = &baker->backend.textures->mips,
                                   .modes = b->modes};
    if (status == DAPPLE_OK)
        status = dp_vk_bake_create(baker, &request, &b->bake, error);
    for (size_t i = 0; i < DP_COUNT(arrays); i++)
        dp_free(host, arrays[i]);
    return status;
}

static dapple_status store_batch(const batch *b, dapple_error *error) {
    const dapple_vk_bake *bake = b->bake;

    dapple_job_result *results = dp_alloc(bake->steps.host, b->job_count, sizeof *results);
    if (!results)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t j = 0; j < b->job_count; j++)
        results[j] = bake->entries[j] >> DP_VK_KIND_SHIFT == DP_VK_JOB
                         ? (dapple_job_result){.states = bake->words + 4 * (size_t)bake->firsts[j]}
                         : (dapple_job_result){.state = bake->entries[j]};
    const dapple_status status = dapple_baker_store(b->driver, b->jobs, results, b->job_count, error);
    dp_free(bake->steps.host, results);
    return status;
}

/* After a failure it only waits, as the device may still be using the batch. */
static dapple_status finish_batch(dapple_vk_baker *baker, batch *b, dp_vk_submitter *submitter,
                                  dapple_status status, dapple_error *error) {
    const dapple_status waited = dp_vk_submitter_wait(baker, submitter, status == DAPPLE_OK ? error : NULL);
    status = status == DAPPLE_OK ? waited : status;
    if (status == DAPPLE_OK && b->bake)
        status = store_batch(b, error);
    dp_vk_bake_destroy(b->bake);
    b->bake = NULL;
    return status;
}

static dapple_status classify_jobs(void *user, dapple_baker *driver, const dapple_job *jobs, uint32_t count,
                                   dapple_error *error) {
    dapple_vk_baker *baker = user;
    batch batches[DP_VK_SUBMISSIONS] = {0};
    dapple_status status = DAPPLE_OK;
    for (uint32_t done = 0, turn = 0, idle_turns = 0; idle_turns < DP_VK_SUBMISSIONS; turn++) {
        batch *b = &batches[turn % DP_VK_SUBMISSIONS];
        dp_vk_submitter *submitter = &baker->submitters[turn % DP_VK_SUBMISSIONS];
        status = finish_batch(baker, b, submitter, status, error);
        if (status != DAPPLE_OK || done == count) {
            idle_turns++;
            continue;
        }
        *b = measure_batch(driver, jobs + done, count - done);
        done += b->job_count;
        status = create_bake(baker, b, error);
        if (status == DAPPLE_OK)
            status = dp_vk_submit_steps(baker, submitter, baker->backend.queue, &b->bake->steps, error);
    }
    return status;
}

const dapple_backend *dapple_vk_get_backend(dapple_vk_baker *baker, dapple_vk_queue queue,
                                            const dapple_vk_image *images, uint32_t image_count) {
    baker->backend = (dp_vk_backend){.callbacks = {.open = open_meshes,
                                                   .classify = classify_jobs,
                                                   .close = close_meshes,
                                                   .user = baker,
                                                   .max_jobs = DP_VK_SUBMISSIONS * BATCH_JOBS},
                                     .queue = queue,
                                     .images = images,
                                     .image_count = images ? image_count : 0};
    return &baker->backend.callbacks;
}
