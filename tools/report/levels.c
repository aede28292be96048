/* What each level would cost a material, and what it would leave unknown or wrong. */
#include "base/memory.h"
#include "report/measurements.h"

#include <math.h>

enum {
    SAMPLES_PER_MATERIAL = 1 << 16,
    SAMPLES_PER_SCENE = 1 << 21,
    LEAST_SAMPLES_PER_MESH = 32,
    /* A level costs little up to the greater of these. */
    AFFORDABLE_BYTES = 1 << 20,
    AFFORDABLE_BYTES_PER_TRIANGLE = 64,
    /* Levels are tried until one passes a material's part of this, or a quarter of what is affordable. */
    TRIED_BYTES_PER_SCENE = 2 << 20
};

#define NEGLIGIBLE_UNKNOWN 0.002
#define LEAST_LEVELS 3
/* A bake's time goes into the micro-triangles that stay unknown, and two states cost more than four. */
#define MOST_UNDECIDED 0x1p20

typedef struct trial {
    const dapple_host *host;
    uint32_t count, samples_per_mesh;
    bool has_two_states;
    dapple_mesh *meshes;
    dapple_material *materials;
    dapple_worth *worth;
    dapple_stats *stats;
    dp_sample *samples;
} trial;

/* How far the set's states are from the samples, weighted as the meshes' statistics are. */
static double sampled_error(const trial *job, const dapple_set *set, const dapple_stats *total) {
    double error = 0;
    for (uint32_t m = 0; m < job->count; m++) {
        const dp_sample *samples = job->samples + (size_t)m * job->samples_per_mesh;
        double wrong = 0;
        for (uint32_t i = 0; job->stats[m].triangles && i < job->samples_per_mesh; i++)
            wrong +=
                fabs((double)(dapple_lookup(set, m, samples[i].triangle, samples[i].u, samples[i].v) & 1) -
                     samples[i].coverage);
        error += wrong / job->samples_per_mesh *
                 (total->weight > 0 ? job->stats[m].weight / total->weight
                                    : (double)job->stats[m].triangles / (double)DP_MAX(total->triangles, 1));
    }
    return error;
}

/* Leaves each mesh's statistics in the trial. */
static dapple_status try_level(trial *job, uint32_t level, dapple_format format, dp_level_cost *cost,
                               dapple_error *error) {
    for (uint32_t m = 0; m < job->count; m++) {
        job->materials[m].level_rule = DAPPLE_LEVEL_FIXED;
        job->materials[m].level = level;
        job->materials[m].format = format;
    }
    dapple_bake_options options = dapple_default_bake_options();
    options.fingerprints = false;
    dapple_set *set;
    dapple_stats total;
    DP_TRY(dapple_bake(job->meshes, job->count, &options, job->host, &set, NULL, error));
    const dapple_status status = dapple_set_stats(set, job->worth, job->host, job->stats, &total, error);
    if (status == DAPPLE_OK && format == DAPPLE_FORMAT_2_STATE) {
        cost->two_state_bytes = total.bytes;
        cost->two_state_error = sampled_error(job, set, &total);
    } else if (status == DAPPLE_OK) {
        cost->records = total.records;
        cost->bytes = total.bytes;
        cost->unknown = dapple_unknown_share(&total);
    }
    dapple_set_destroy(set);
    return status;
}

static dp_evidence sum_evidence(const dp_group *group, const dp_evidence *meshes) {
    dp_evidence sum = {0};
    for (uint32_t m = 0; m < group->count; m++)
        dp_evidence_add(&sum, &meshes[group->meshes[m]]);
    return sum;
}

static dapple_status try_levels(trial *job, const dp_roster *roster, const dp_group *group,
                                dp_evidence *meshes, dp_material_study *study, dapple_error *error) {
    const dp_evidence whole = sum_evidence(group, meshes);
    const uint64_t triangles = whole.baked.triangles;
    const uint64_t affordable = DP_MAX(AFFORDABLE_BYTES, AFFORDABLE_BYTES_PER_TRIANGLE * triangles);
    const uint64_t enough = DP_MAX(affordable / 4, TRIED_BYTES_PER_SCENE / roster->group_count);
    /* Vertex alpha has no texels to run out of. */
    const double texels = job->meshes->surface.vertex_alpha.data ? DP_MAX(whole.texels, 16) : whole.texels;
    for (uint32_t level = 0; level <= DAPPLE_MAX_LEVEL; level++) {
        dp_level_cost *cost = &study->levels[study->level_count++];
        DP_TRY(try_level(job, level, DAPPLE_FORMAT_4_STATE, cost, error));
        for (uint32_t m = 0; cost->bytes <= affordable && m < job->count; m++) {
            meshes[group->meshes[m]].affordable = job->stats[m];
            study->affordable_level = level;
        }
        const double undecided =
            cost->unknown * (double)((cost->records ? cost->records : triangles) << 2 * level);
        if (job->has_two_states && study->two_state_count == level &&
            (undecided <= MOST_UNDECIDED / 2 || level == 0)) {
            DP_TRY(try_level(job, level, DAPPLE_FORMAT_2_STATE, cost, error));
            study->two_state_count++;
        }
        const bool finer_than_texels =
            texels < (1 << level) && level >= DP_MAX(whole.baked.max_level, LEAST_LEVELS);
        if (cost->unknown < NEGLIGIBLE_UNKNOWN || cost->bytes > enough || finer_than_texels ||
            undecided > MOST_UNDECIDED)
            break;
    }
    study->evidence = sum_evidence(group, meshes);
    return DAPPLE_OK;
}

static dapple_status run_trial(trial *job, const dp_roster *roster, const dp_group *group,
                               dp_evidence *meshes, dp_material_study *study, dapple_error *error) {
    if (!job->meshes || !job->materials || !job->worth || !job->stats || !job->samples)
        return DP_OUT_OF_MEMORY(error);
    *study = (dp_material_study){0};
    job->has_two_states = true;
    for (uint32_t m = 0; m < job->count; m++) {
        dapple_mesh *mesh = &job->meshes[m];
        *mesh = roster->meshes[group->meshes[m]];
        job->materials[m] = *mesh->surface.material;
        job->worth[m] = (dapple_worth){.weights = mesh->weights};
        mesh->surface.material = &job->materials[m];
        for (uint32_t s = 0; s < mesh->variant_count; s++)
            job->has_two_states &= mesh->variants[s].material->allow_opaque;
        job->has_two_states &= job->materials[m].allow_opaque;
        dp_survey_mesh(mesh, job->samples + (size_t)m * job->samples_per_mesh, job->samples_per_mesh,
                       &meshes[group->meshes[m]]);
    }
    DP_TRY(try_levels(job, roster, group, meshes, study, error));
    if (roster->scene->materials[group->material].mode != DAPPLE_ALPHA_BLEND)
        return DAPPLE_OK;
    for (uint32_t m = 0; m < job->count; m++)
        job->materials[m].transparent_below = job->materials[m].opaque_from = 0.5f;
    return try_level(job, study->affordable_level, DAPPLE_FORMAT_4_STATE, &study->as_mask, error);
}

dapple_status dp_study_material(const dp_roster *roster, const dp_group *group, const dapple_host *host,
                                dp_evidence *meshes, dp_material_study *study, dapple_error *error) {
    const uint32_t samples = DP_MIN(SAMPLES_PER_MATERIAL, SAMPLES_PER_SCENE / roster->group_count);
    trial job = {.host = host,
                 .count = group->count,
                 .samples_per_mesh = DP_MAX(samples / group->count, LEAST_SAMPLES_PER_MESH)};
    job.meshes = dp_alloc(host, job.count, sizeof *job.meshes);
    job.materials = dp_alloc(host, job.count, sizeof *job.materials);
    job.worth = dp_alloc(host, job.count, sizeof *job.worth);
    job.stats = dp_alloc(host, job.count, sizeof *job.stats);
    job.samples = dp_alloc(host, job.count, job.samples_per_mesh * sizeof *job.samples);
    const dapple_status status = run_trial(&job, roster, group, meshes, study, error);
    dp_free(host, job.meshes);
    dp_free(host, job.materials);
    dp_free(host, job.worth);
    dp_free(host, job.stats);
    dp_free(host, job.samples);
    return status;
}
