/* Baking the report's config as `dapple bake` would, for the figures that stand beside it. */
#include "base/memory.h"
#include "report/measurements.h"
#include "textures/decoded_meshes.h"

#include <dapple/settings.h>

#include <string.h>

/* A chart in the scene takes some twenty bakes of all of it for each material. This bounds the materials
 * times the size of one such bake, counted in bytes, to about a second's work. */
#define MOST_WORK_IN_SCENE 4e6
#define WORK_PER_BAKE 2e4
#define WORK_PER_TRIANGLE 32
#define WORK_PER_TEXEL (1.0 / 16)

#define MOST_BUDGET_BAKED ((uint64_t)16 << 20) /* a few seconds' work, on noise */

typedef struct suggestion_job {
    dp_report *report;
    const dapple_scene *scene; /* under the config */
    const dp_summary *summary;
    dp_material_report **materials; /* the report's, by number in the scene; NULL for those that it lacks */
    const dp_batch *batch;
    const dapple_mesh *decoded; /* all of the scene's meshes, for charts in the scene */
} suggestion_job;

static dapple_status chart_in_scene(void *context, uint32_t number, const dapple_host *host,
                                    dapple_error *error) {
    const suggestion_job *job = context;
    const dp_material_group *group = &job->summary->groups[number];
    dp_material_report *material = job->materials[group->material];
    if (!material || !material->detailed || material->chart.in_scene)
        return DAPPLE_OK;
    const dp_level_request request = {job->scene,    job->decoded,      job->scene->mesh_count,
                                      group->meshes, group->mesh_count, host};
    DP_TRY(dp_try_levels(&request, job->report, group, material, NULL, error));
    material->chart.in_scene = true;
    return DAPPLE_OK;
}

static dapple_status chart_alone(void *context, uint32_t item, const dapple_host *host, dapple_error *error) {
    const suggestion_job *job = context;
    const dp_material_group *group = &job->summary->groups[job->batch->groups[item]];
    const dp_level_request request = {job->scene,        job->batch->meshes + job->batch->first_meshes[item],
                                      group->mesh_count, NULL,
                                      group->mesh_count, host};
    return dp_try_levels(&request, job->report, group, job->materials[group->material], NULL, error);
}

static dapple_status chart_batch(void *context, const dp_batch *batch, dapple_error *error) {
    suggestion_job *job = context;
    job->batch = batch;
    return dp_run_nested(job->report->host, batch->group_count, chart_alone, job, error);
}

static bool can_chart_in_scene(const suggestion_job *job) {
    const dapple_stats *total = &job->summary->total;
    double work = WORK_PER_BAKE + (double)total->bytes + WORK_PER_TRIANGLE * (double)total->triangles;
    for (uint32_t g = 0; g < job->summary->group_count; g++)
        work +=
            WORK_PER_TEXEL *
            dp_texture_bytes(job->scene->meshes[job->summary->groups[g].meshes[0]].surface.material->texture);
    return job->summary->group_count == 1 || work * job->summary->group_count <= MOST_WORK_IN_SCENE;
}

/* In a large scene, only the materials whose alpha test the config changes are charted again, and alone. */
static dapple_status chart_again(suggestion_job *job, bool *changed, dapple_error *error) {
    dp_report *report = job->report;
    const dp_summary *summary = job->summary;
    if (!job->materials || !changed)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t g = 0; g < report->summary.group_count; g++)
        job->materials[report->summary.groups[g].material] = &report->materials[g];
    for (uint32_t g = 0; g < summary->group_count; g++) {
        dp_material_report *material = job->materials[summary->groups[g].material];
        if (material)
            material->suggested = summary->groups[g].stats;
        changed[g] = material && material->detailed && material->verdict.rule >= DP_RULE_MASK;
    }
    if (!can_chart_in_scene(job))
        return dp_for_each_batch(job->scene, summary, changed, report->host, chart_batch, job, error);
    dp_decoded_meshes decoded;
    dapple_status status =
        dp_decode_meshes(job->scene->meshes, job->scene->mesh_count, report->host, &decoded, error);
    job->decoded = decoded.meshes;
    if (status == DAPPLE_OK)
        status = dp_run_nested(report->host, summary->group_count, chart_in_scene, job, error);
    dp_decoded_meshes_free(&decoded, report->host);
    return status;
}

static dapple_status try_budget(dp_report *report, const dapple_scene *scene, const dp_summary *summary,
                                dapple_error *error) {
    dapple_bake_options options = dapple_settings_bake_options(scene->settings);
    options.target.max_bytes = report->suggested.budget = scene->bake_notes.suggested_budget;
    options.fingerprints = false;
    report->suggested.budget_unknown = scene->bake_notes.suggested_unknown;
    if (options.target.max_bytes > MOST_BUDGET_BAKED || report->summary.group_count > DP_MOST_DETAILED)
        return DAPPLE_OK;
    dapple_set *set;
    dapple_stats stats = {0};
    DP_TRY(dapple_bake(scene->meshes, scene->mesh_count, &options, report->host, &set, NULL, error));
    const dapple_status status = dapple_set_stats(set, summary->worth, report->host, NULL, &stats, error);
    report->suggested.budget_bytes = stats.bytes;
    report->suggested.budget_unknown = dapple_unknown_share(&stats);
    dapple_set_destroy(set);
    return status;
}

static dapple_status take_results(dp_report *report, const dapple_scene *scene, const dp_summary *summary,
                                  dapple_error *error) {
    report->suggested.total = summary->total;
    report->suggested.unbaked = dp_unbaked_share(scene, &summary->total);
    if (scene->bake_notes.suggested_budget)
        DP_TRY(try_budget(report, scene, summary, error));
    suggestion_job job = {.report = report,
                          .scene = scene,
                          .summary = summary,
                          .materials = (dp_material_report **)dp_alloc_zero(
                              report->host,
                              DP_MAX(scene->material_count, report->request.scene->material_count),
                              sizeof(dp_material_report *))};
    bool *changed = dp_alloc(report->host, summary->group_count, sizeof *changed);
    const dapple_status status = chart_again(&job, changed, error);
    dp_free(report->host, (void *)job.materials);
    dp_free(report->host, changed);
    return status;
}

static dapple_status bake_config(dp_report *report, dapple_error *error) {
    const dapple_host *host = report->host;
    const char *path = report->request.scene->files[0], *config = report->config ? report->config : "";
    dapple_settings *settings;
    dapple_scene *scene = NULL;
    dapple_set *set = NULL;
    dp_summary summary = {0};
    DP_TRY(dapple_settings_create(host, &settings, error));
    const dapple_scene_options options = {
        .settings = settings, .keep_decoded_bytes = (size_t)DP_BATCH_BYTES / 2, .weigh_skipped = true};
    dapple_status status = dapple_settings_read(settings, config, strlen(config), path, error);
    if (status == DAPPLE_OK)
        status = dapple_scene_load(path, &options, host, &scene, error);
    if (status == DAPPLE_OK)
        status = dapple_scene_bake(scene, NULL, host, &set, error);
    if (status == DAPPLE_OK)
        status = dp_group_by_material(set, scene, NULL, host, &summary, error);
    dapple_set_destroy(set);
    if (status == DAPPLE_OK)
        status = take_results(report, scene, &summary, error);
    dp_summary_free(&summary, host);
    dapple_scene_destroy(scene);
    dapple_settings_destroy(settings);
    return status;
}

dapple_status dp_report_suggested(dp_report *report, dapple_error *error) {
    bool is_this_bake = report->request.bake_seconds >= 0;
    for (uint32_t g = 0; g < report->summary.group_count; g++)
        is_this_bake = is_this_bake && report->materials[g].verdict.rule == DP_RULE_NONE;
    if (is_this_bake)
        return take_results(report, report->request.scene, &report->summary, error);
    dapple_error *failure = &report->suggested.failure;
    const dapple_status status = bake_config(report, failure);
    /* The verdicts stand without it, as when a stored max-unknown can no longer be met. */
    return status == DAPPLE_ERROR_MEMORY || status == DAPPLE_ERROR_CANCELLED
               ? DP_FAIL(error, status, "%s", failure->message)
               : DAPPLE_OK;
}
