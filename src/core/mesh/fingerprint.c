#include "core/mesh/fingerprint.h"

#include "base/bits.h"
#include "base/blocks.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "core/mesh/check.h"
#include "core/mesh/complete.h"
#include "core/mesh/texture_hash.h"

enum {
    RUN_TRIANGLES = 1 << 15
};

typedef struct hashed_texture {
    const dapple_texture *texture;
    uint64_t hash;
} hashed_texture;

typedef struct corner_run {
    uint32_t mesh, first_triangle;
    dp_corner_sums sums;
} corner_run;

typedef struct fingerprint_job {
    const dapple_host *host;
    const dapple_mesh *meshes;
    uint32_t mesh_count;
    hashed_texture *textures; /* distinct ones that lack a hash */
    size_t texture_count;
    size_t *slots; /* open addressing by pointer: a texture's number + 1 */
    size_t slot_count;
    corner_run *runs;
    size_t run_count;
} fingerprint_job;

static uint64_t append_float(uint64_t hash, float value) {
    return dp_hash_append(hash, dp_float_bits(value));
}

static size_t *find_slot(const fingerprint_job *job, const dapple_texture *texture) {
    size_t slot = (size_t)(dp_hash_mix((uintptr_t)texture) % job->slot_count);
    while (job->slots[slot] && job->textures[job->slots[slot] - 1].texture != texture)
        slot = (slot + 1) % job->slot_count;
    return &job->slots[slot];
}

static void list_work(fingerprint_job *job) {
    for (uint32_t m = 0; m < job->mesh_count; m++) {
        const dapple_mesh *mesh = &job->meshes[m];
        for (uint32_t first = 0; first < mesh->triangle_count; first += RUN_TRIANGLES)
            job->runs[job->run_count++] = (corner_run){.mesh = m, .first_triangle = first};
        for (uint32_t s = 0; s <= mesh->variant_count; s++) {
            const dapple_texture *texture = dp_mesh_surface(mesh, s)->material->texture;
            size_t *slot = texture && !texture->hash ? find_slot(job, texture) : NULL;
            if (slot && !*slot) {
                job->textures[job->texture_count++].texture = texture;
                *slot = job->texture_count;
            }
        }
    }
}

static dapple_status find_hash(const fingerprint_job *job, size_t number, dp_workers *workers,
                               dapple_error *error) {
    hashed_texture *entry = &job->textures[number];
    const dapple_texture *texture = entry->texture;
    entry->hash = texture->known_hash ? texture->known_hash(texture->user) : 0;
    return entry->hash ? DAPPLE_OK : dp_hash_texture(texture, job->host, workers, &entry->hash, error);
}

static dapple_status hash_one_texture(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    return find_hash(context, item, NULL, error);
}

static dapple_status hash_textures(fingerprint_job *job, dp_workers *workers, dapple_error *error) {
    if (job->texture_count >= workers->count)
        return dp_parallel_for(workers, job->texture_count, hash_one_texture, job, error);
    for (size_t i = 0; i < job->texture_count; i++)
        DP_TRY(find_hash(job, i, workers, error));
    return DAPPLE_OK;
}

DP_INLINE void sum_corners(const dapple_mesh *mesh, dapple_surface surface, bool textured,
                           uint32_t surface_number, corner_run *run) {
    const uint64_t key = dp_hash_append(0, surface_number);
    const uint32_t end = DP_MIN(run->first_triangle + RUN_TRIANGLES, mesh->triangle_count);
    uint64_t order = 0, uvs = 0, alpha = 0;
    for (uint32_t t = run->first_triangle; t < end; t++) {
        uint32_t vertices[3];
        uint64_t corners = 0;
        dp_read_corners(mesh, t, vertices);
        for (int c = 0; c < 3; c++) {
            uint64_t corner = 0;
            if (textured) {
                float uv[2];
                dp_read_uv(&surface.uvs, vertices[c], uv);
                corner = dp_hash_mix(key + ((uint64_t)dp_float_bits(uv[1]) << 32 | dp_float_bits(uv[0])));
                uvs += corner;
            }
            const float vertex_alpha = dp_read_vertex_alpha(&surface.vertex_alpha, vertices[c]);
            if (vertex_alpha != 1) {
                const uint64_t hash = append_float(key, vertex_alpha);
                alpha += hash;
                corner += hash;
            }
            corners = (corners << 21 | corners >> 43) + corner;
        }
        order += dp_hash_append(t, corners);
    }
    run->sums.order += order;
    run->sums.uvs += uvs;
    run->sums.alpha += alpha;
}

/* Indexed lists with float UVs are the usual case. Passing their layout as constants lets the compiler drop
 * the readers' branches. */
static void add_corners(const dapple_mesh *mesh, uint32_t surface_number, corner_run *run) {
    const dapple_surface surface = *dp_mesh_surface(mesh, surface_number);
    const dapple_surface float_uvs = {
        .uvs = {surface.uvs.data, surface.uvs.stride ? surface.uvs.stride : 8, DAPPLE_FLOAT32}};
    const bool usual = dp_surface_reads_uvs(&surface) && surface.uvs.type == DAPPLE_FLOAT32 &&
                       !surface.vertex_alpha.data && mesh->indices && mesh->topology == DAPPLE_TRIANGLE_LIST;
    dapple_mesh list = {.triangle_count = mesh->triangle_count, .indices = mesh->indices, .index_size = 2};
    if (usual && mesh->index_size == 2) {
        sum_corners(&list, float_uvs, true, surface_number, run);
    } else if (usual && mesh->index_size == 4) {
        list.index_size = 4;
        sum_corners(&list, float_uvs, true, surface_number, run);
    } else {
        sum_corners(mesh, surface, dp_surface_reads_uvs(&surface), surface_number, run);
    }
}

static dapple_status hash_run(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    (void)error;
    const fingerprint_job *job = context;
    const dapple_mesh *mesh = &job->meshes[job->runs[item].mesh];
    for (uint32_t s = 0; s <= mesh->variant_count; s++)
        add_corners(mesh, s, &job->runs[item]);
    return DAPPLE_OK;
}

/* Equal samplers hash alike: an unused border is left out, and a default counts as the value it stands for.
 */
static uint64_t append_sampler(uint64_t hash, const dapple_sampler *sampler) {
    const bool border = sampler->wrap_u == DAPPLE_WRAP_BORDER || sampler->wrap_v == DAPPLE_WRAP_BORDER;
    const uint32_t fields[] = {sampler->filter,
                               sampler->wrap_u,
                               sampler->wrap_v,
                               border ? dp_float_bits(sampler->border_alpha) : 0,
                               sampler->first_mip,
                               sampler->last_mip,
                               sampler->fraction_bits ? sampler->fraction_bits : 8,
                               sampler->half_uvs};
    for (size_t i = 0; i < DP_COUNT(fields); i++)
        hash = dp_hash_append(hash, fields[i]);
    return hash;
}

static void add_material(const fingerprint_job *job, const dapple_material *material,
                         dapple_fingerprint *fingerprint) {
    fingerprint->cutoff = append_float(fingerprint->cutoff, material->factor);
    fingerprint->cutoff = append_float(fingerprint->cutoff, material->transparent_below);
    fingerprint->cutoff = append_float(fingerprint->cutoff, material->opaque_from);
    const dapple_texture *texture = material->texture;
    if (!texture) {
        fingerprint->alpha = dp_hash_append(fingerprint->alpha, 0);
        return;
    }
    const uint64_t texels = texture->hash ? texture->hash : job->textures[*find_slot(job, texture) - 1].hash;
    fingerprint->alpha =
        append_float(dp_hash_append(fingerprint->alpha, texels), dp_texture_tolerance(texture));
    fingerprint->sampler = append_sampler(fingerprint->sampler, &material->sampler);
    for (int i = 0; i < 6; i++)
        fingerprint->transform = append_float(fingerprint->transform, material->uv_transform[i / 3][i % 3]);
}

static uint64_t hash_settings(const dapple_mesh *mesh) {
    const dapple_material *material = mesh->surface.material;
    uint64_t hash = append_float(material->format, mesh->priority == 0 ? 1 : mesh->priority);
    if (mesh->levels) {
        hash = dp_hash_append(hash, XXH3_64bits(mesh->levels, mesh->triangle_count));
    } else {
        hash = dp_hash_append(dp_hash_append(hash, material->level_rule), material->level);
        if (material->level_rule == DAPPLE_LEVEL_BY_FOOTPRINT)
            hash = append_float(hash, material->texels_per_edge);
    }
    for (uint32_t s = 0; s <= mesh->variant_count; s++)
        hash = dp_hash_append(hash, dp_mesh_surface(mesh, s)->material->allow_opaque);
    return hash;
}

bool dapple_fingerprint_recorded(const dapple_fingerprint *fingerprint) {
    return fingerprint->triangles || fingerprint->uvs || fingerprint->transform || fingerprint->alpha ||
           fingerprint->cutoff || fingerprint->sampler || fingerprint->settings;
}

dp_corner_sums dp_sum_corners(const dapple_mesh *mesh) {
    corner_run run = {0};
    for (; run.first_triangle < mesh->triangle_count; run.first_triangle += RUN_TRIANGLES)
        for (uint32_t s = 0; s <= mesh->variant_count; s++)
            add_corners(mesh, s, &run);
    return run.sums;
}

static bool has_materials(const dapple_mesh *mesh) {
    for (uint32_t s = 0; s <= mesh->variant_count; s++)
        if (!dp_mesh_surface(mesh, s)->material)
            return false;
    return true;
}

bool dp_move_fingerprint(const dapple_mesh *before, dp_corner_sums old, const dapple_mesh *after,
                         dapple_fingerprint *fingerprint) {
    if (!dapple_fingerprint_recorded(fingerprint))
        return true;
    if (fingerprint->triangles != dp_hash_append(0, before->triangle_count) + old.order)
        return false;
    const dp_corner_sums now = dp_sum_corners(after);
    fingerprint->triangles = dp_hash_append(0, after->triangle_count) + now.order;
    fingerprint->uvs += now.uvs - old.uvs;
    fingerprint->alpha += now.alpha - old.alpha;
    /* Levels per triangle move with their triangles. */
    if (before->levels && after->levels && has_materials(before) &&
        fingerprint->settings == hash_settings(before)) {
        dapple_mesh moved = *before;
        moved.levels = after->levels;
        moved.triangle_count = after->triangle_count;
        fingerprint->settings = hash_settings(&moved);
    }
    return true;
}

static void assemble(const fingerprint_job *job, dapple_fingerprint *fingerprints) {
    for (uint32_t m = 0; m < job->mesh_count; m++) {
        const dapple_mesh *mesh = &job->meshes[m];
        fingerprints[m] = (dapple_fingerprint){.triangles = dp_hash_append(0, mesh->triangle_count),
                                               .settings = hash_settings(mesh)};
        for (uint32_t s = 0; s <= mesh->variant_count; s++)
            add_material(job, dp_mesh_surface(mesh, s)->material, &fingerprints[m]);
    }
    for (const corner_run *run = job->runs; run < job->runs + job->run_count; run++) {
        fingerprints[run->mesh].triangles += run->sums.order;
        fingerprints[run->mesh].uvs += run->sums.uvs;
        fingerprints[run->mesh].alpha += run->sums.alpha;
    }
}

static dapple_status run_job(fingerprint_job *job, dp_workers *workers, dapple_fingerprint *fingerprints,
                             dapple_error *error) {
    if (!job->textures || !job->slots || !job->runs)
        return DP_OUT_OF_MEMORY(error);
    list_work(job);
    DP_TRY(hash_textures(job, workers, error));
    DP_TRY(dp_parallel_for(workers, job->run_count, hash_run, job, error));
    assemble(job, fingerprints);
    return DAPPLE_OK;
}

dapple_status dp_fingerprint_meshes(const dapple_mesh *meshes, uint32_t mesh_count, dp_workers *workers,
                                    dapple_fingerprint *fingerprints, dapple_error *error) {
    const dapple_host *host = &workers->host;
    size_t surfaces = 0, runs = 0;
    for (uint32_t m = 0; m < mesh_count; m++) {
        surfaces += 1 + (size_t)meshes[m].variant_count;
        runs += meshes[m].triangle_count / RUN_TRIANGLES + 1;
    }
    fingerprint_job job = {
        .host = host, .meshes = meshes, .mesh_count = mesh_count, .slot_count = 2 * surfaces + 1};
    job.textures = dp_alloc_zero(host, surfaces, sizeof *job.textures);
    job.slots = dp_alloc_zero(host, job.slot_count, sizeof *job.slots);
    job.runs = dp_alloc(host, runs, sizeof *job.runs);
    const dapple_status status = run_job(&job, workers, fingerprints, error);
    dp_free(host, job.textures);
    dp_free(host, job.slots);
    dp_free(host, job.runs);
    return status;
}

dapple_status dapple_fingerprint_meshes(const dapple_mesh *meshes, uint32_t mesh_count,
                                        const dapple_host *host, dapple_fingerprint *fingerprints,
                                        dapple_error *error) {
    if (mesh_count && !fingerprints)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "fingerprints is NULL, but mesh_count is not 0");
    DP_TRY(dapple_check_meshes(meshes, mesh_count, error));
    dp_workers workers;
    dp_workers_init(&workers, host);
    void *completed = NULL;
    dapple_status status = dp_complete_meshes(&meshes, mesh_count, false, &workers, &completed, error);
    if (status == DAPPLE_OK)
        status = dp_fingerprint_meshes(meshes, mesh_count, &workers, fingerprints, error);
    dp_free(host, completed);
    dp_workers_destroy(&workers);
    return status;
}
