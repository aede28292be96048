/* What each level would cost a material, and what it would leave unknown or wrong. */
#include "base/memory.h"
#include "report/measurements.h"

#include <math.h>

/* The bounds keep a report on any corpus model to a few seconds. */
enum {
    SAMPLES_PER_MATERIAL = 1 << 16,
    SAMPLES_PER_SCENE = 1 << 21,
    LEAST_SAMPLES_PER_MESH = 32,
    /* A level costs little up to the greater of these. */
    AFFORDABLE_BYTES = 1 << 20,
    AFFORDABLE_BYTES_PER_TRIANGLE = 64,
    /* Levels are tried until one takes more than an equal share of this, and more than a quarter of what is
     * affordable, as the next would take about four times as much. */
    TRIED_BYTES_PER_SCENE = 2 << 20
};

#define NEGLIGIBLE_UNKNOWN 0.002
#define LEAST_LEVELS 3
/* A bake's time goes into the micro-triangles that stay unknown, and two states cost more than four. */
#define MOST_UNDECIDED 0x1p20

typedef struct level_job {
    const dapple_host *host;
    dp_report *report;
    const dp_material_group *group;
    dp_material_report *result;
    uint32_t count, samples_per_mesh;
    bool has_two_states;
    dapple_mesh *meshes;
    dapple_material *materials;
    dapple_worth *worth;
    dapple_stats *stats;
    dp_sample *samples;
} level_job;

/* How far the set's states are from the samples, weighted as the meshes' statistics are. */
static double sampled_error(const level_job *job, const dapple_set *set, const dapple_stats *total) {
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

/* Leaves each mesh's statistics in the job. */
static dapple_status try_level(level_job *job, uint32_t level, dapple_format format, dp_level_cost *cost,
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

static dp_measurements sum_meshes(const dp_material_group *group, const dp_measurements *meshes) {
    dp_measurements sum = {0};
    for (uint32_t m = 0; m < group->mesh_count; m++)
        dp_measurements_add(&sum, &meshes[group->meshes[m]]);
    return sum;
}

static dapple_status try_levels(level_job *job, dapple_error *error) {
    const dp_material_group *group = job->group;
    dp_measurements *meshes = job->report->meshes;
    dp_material_report *result = job->result;
    const dp_measurements whole = sum_meshes(group, meshes);
    const uint64_t triangles = whole.baked.triangles;
    const uint64_t affordable = DP_MAX(AFFORDABLE_BYTES, AFFORDABLE_BYTES_PER_TRIANGLE * triangles);
    const uint64_t enough = DP_MAX(affordable / 4, TRIED_BYTES_PER_SCENE / job->report->summary.group_count);
    /* Vertex alpha has no texels to run out of. */
    const double texels = job->meshes->surface.vertex_alpha.data ? DP_MAX(whole.texels, 16) : whole.texels;
    for (uint32_t level = 0; level <= DAPPLE_MAX_LEVEL; level++) {
        dp_level_cost *cost = &result->levels[result->level_count++];
        DP_TRY(try_level(job, level, DAPPLE_FORMAT_4_STATE, cost, error));
        for (uint32_t m = 0; cost->bytes <= affordable && m < job->count; m++) {
            meshes[group->meshes[m]].affordable = job->stats[m];
            result->verdict_input.affordable_level = level;
        }
        const double undecided =
            cost->unknown * (double)((cost->records ? cost->records : triangles) << 2 * level);
        if (job->has_two_states && result->two_state_count == level &&
            (undecided <= MOST_UNDECIDED / 2 || level == 0)) {
            DP_TRY(try_level(job, level, DAPPLE_FORMAT_2_STATE, cost, error));
            result->two_state_count++;
        }
        const bool finer_than_texels =
            texels < (1 << level) && level >= DP_MAX(whole.baked.max_level, LEAST_LEVELS);
        if (cost->unknown < NEGLIGIBLE_UNKNOWN || cost->bytes > enough || finer_than_texels ||
            undecided > MOST_UNDECIDED)
            break;
    }
    result->measured = sum_meshes(group, meshes);
    return DAPPLE_OK;
}

static dapple_status sample_and_try_levels(level_job *job, const dapple_mesh *decoded, dapple_error *error) {
    const dp_material_group *group = job->group;
    dp_verdict_input *input = &job->result->verdict_input;
    if (!job->meshes || !job->materials || !job->worth || !job->stats || !job->samples)
        return DP_OUT_OF_MEMORY(error);
    job->has_two_states = true;
    for (uint32_t m = 0; m < job->count; m++) {
        dapple_mesh *mesh = &job->meshes[m];
        *mesh = decoded[group->meshes[m]];
        job->materials[m] = *mesh->surface.material;
        job->worth[m] = (dapple_worth){.weights = mesh->weights};
        mesh->surface.material = &job->materials[m];
        for (uint32_t s = 0; s < mesh->variant_count; s++)
            job->has_two_states &= mesh->variants[s].material->allow_opaque;
        job->has_two_states &= job->materials[m].allow_opaque;
        dp_sample_mesh(mesh, job->samples + (size_t)m * job->samples_per_mesh, job->samples_per_mesh,
                       &job->report->meshes[group->meshes[m]]);
    }
    DP_TRY(try_levels(job, error));
    if (input->material->mode != DAPPLE_ALPHA_BLEND)
        return DAPPLE_OK;
    for (uint32_t m = 0; m < job->count; m++)
        job->materials[m].transparent_below = job->materials[m].opaque_from = 0.5f;
    dp_level_cost as_mask;
    DP_TRY(try_level(job, input->affordable_level, DAPPLE_FORMAT_4_STATE, &as_mask, error));
    input->unknown_as_blend = job->result->levels[input->affordable_level].unknown;
    input->unknown_as_mask = as_mask.unknown;
    return DAPPLE_OK;
}

dapple_status dp_measure_material(dp_report *report, uint32_t number, const dapple_mesh *meshes,
                                  const dapple_host *host, dapple_error *error) {
    const dp_material_group *group = &report->summary.groups[number];
    const dapple_scene *scene = report->request.scene;
    const uint32_t samples = DP_MIN(SAMPLES_PER_MATERIAL, SAMPLES_PER_SCENE / report->summary.group_count);
    level_job job = {.host = host,
                     .report = report,
                     .group = group,
                     .result = &report->materials[number],
                     .count = group->mesh_count,
                     .samples_per_mesh = DP_MAX(samples / group->mesh_count, LEAST_SAMPLES_PER_MESH)};
    job.result->verdict_input = (dp_verdict_input){.material = &scene->materials[group->material],
                                                   .test = scene->meshes[group->meshes[0]].surface.material};
    job.meshes = dp_alloc(host, job.count, sizeof *job.meshes);
    job.materials = dp_alloc(host, job.count, sizeof *job.materials);
    job.worth = dp_alloc(host, job.count, sizeof *job.worth);
    job.stats = dp_alloc(host, job.count, sizeof *job.stats);
    job.samples = dp_alloc(host, job.count, job.samples_per_mesh * sizeof *job.samples);
    const dapple_status status = sample_and_try_levels(&job, meshes, error);
    dp_free(host, job.meshes);
    dp_free(host, job.materials);
    dp_free(host, job.worth);
    dp_free(host, job.stats);
    dp_free(host, job.samples);
    return status;
}
