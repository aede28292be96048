/* Measuring each material of the bake under review, up to its verdict. */
#include "base/keys.h"
#include "base/memory.h"
#include "base/platform/system.h"
#include "report/measurements.h"

#include <dapple/fingerprint.h>
#include <dapple/settings.h>

#include <math.h>

/* The pictures share these pixels, which keeps a page to about 2 MB. */
#define STATE_PIXELS 4e6
#define MANY_MATERIALS 2000     /* their text takes that much again, so the pictures get half */
#define MOST_WITH_TWO_STATES 32 /* on noisy alpha, those bakes are most of a chart's time */
#define LARGEST_SIDE 1600
#define SMALLEST_SIDE 512 /* for a small texture, if there is room */
/* A speck has less than this share of the alpha-tested area, and less than a tenth of the mean material's. */
#define SPECK_SHARE 0.001

typedef struct batch_job {
    dp_report *report;
    const dp_batch *batch;
    /* Each has an entry for each mesh of the batch. */
    dapple_mesh_map *maps;
    dapple_findings *findings;
    dapple_fingerprint *fingerprints;
    dapple_coverage *coverage;
    dapple_stats *whole_triangles;
} batch_job;

/* One call for the whole batch reads a shared texture once. */
static dapple_status measure_meshes(batch_job *job, dapple_error *error) {
    dp_report *report = job->report;
    const dp_batch *batch = job->batch;
    const uint32_t count = batch->mesh_count;
    if (!job->maps || !job->findings || !job->fingerprints || !job->coverage || !job->whole_triangles)
        return DP_OUT_OF_MEMORY(error);
    dapple_set subset = *report->request.set;
    for (uint32_t i = 0; i < count; i++)
        job->maps[i] = subset.meshes[batch->mesh_numbers[i]];
    subset.meshes = job->maps;
    subset.mesh_count = count;
    const double start = dp_now();
    dapple_verdict verified;
    DP_TRY(dapple_verify(&subset, batch->meshes, count, report->host, &verified, job->findings, error));
    report->verify_seconds += dp_now() - start;
    report->verified.wrong_triangles += verified.total.wrong_triangles;
    report->verified.two_state_area += verified.total.two_state_area;
    report->verified.two_state_error += verified.total.two_state_error;
    if (report->request.bake_seconds < 0)
        DP_TRY(dapple_fingerprint_meshes(batch->meshes, count, report->host, job->fingerprints, error));
    DP_TRY(dapple_measure_coverage(batch->meshes, count, report->host, job->coverage, error));
    const dp_level_request request = {report->request.scene, batch->meshes, count, NULL, count, report->host};
    DP_TRY(dp_bake_whole_triangles(&request, job->whole_triangles, error));
    for (uint32_t i = 0; i < count; i++)
        report->meshes[batch->mesh_numbers[i]] = (dp_measurements){
            .baked = report->summary.meshes[batch->mesh_numbers[i]],
            .coverage = job->coverage[i],
            .changes = dapple_fingerprint_changes(&job->maps[i].fingerprint, &job->fingerprints[i]),
            .wrong_triangles = job->findings[i].wrong_triangles,
            .opaque_triangles = job->whole_triangles[i].uniform_triangles[DAPPLE_OPAQUE],
            .transparent_triangles = job->whole_triangles[i].uniform_triangles[DAPPLE_TRANSPARENT],
            .reachable = 1};
    return DAPPLE_OK;
}

static dapple_status judge_material(dp_report *report, uint32_t number, const dapple_mesh *meshes,
                                    const dapple_host *host, dapple_error *error) {
    const dapple_scene *scene = report->request.scene;
    const dp_material_group *group = &report->summary.groups[number];
    dp_material_report *material = &report->materials[number];
    for (uint32_t i = 0; i < group->mesh_count; i++) {
        dp_measure_uvs(&meshes[i], &report->meshes[group->meshes[i]]);
        dp_measurements_add(&material->measured, &report->meshes[group->meshes[i]]);
    }
    const double speck_area =
        report->summary.total.weight * fmin(SPECK_SHARE, 0.1 / report->summary.group_count);
    const dapple_bake_options options = dapple_settings_bake_options(scene->settings);
    material->verdict_input = (dp_verdict_input){.material = &scene->materials[group->material],
                                                 .test = scene->meshes[group->meshes[0]].surface.material,
                                                 .coverage = &material->measured.coverage,
                                                 .is_speck = group->stats.weight < speck_area,
                                                 .has_limits = options.target.max_bytes != DAPPLE_NO_BUDGET ||
                                                               options.max_unknown >= 0};
    /* Until levels are tried, a material that may gain from more bytes has the verdict "skip". */
    material->verdict = dp_choose_verdict(&material->verdict_input, &material->measured);
    if (material->verdict.rule >= DP_RULE_MASK ||
        (!material->detailed && material->verdict.kind != DP_VERDICT_SKIP))
        return DAPPLE_OK;
    const dp_level_request request = {scene, meshes, group->mesh_count, NULL, group->mesh_count, host};
    DP_TRY(dp_try_levels(&request, report, group, material, report->meshes, error));
    material->chart.in_scene = report->summary.group_count == 1 && report->request.bake_seconds >= 0;
    material->verdict = dp_choose_verdict(&material->verdict_input, &material->measured);
    return DAPPLE_OK;
}

/* Each material is two items, its verdict and its picture, so that even one keeps two threads busy. */
static dapple_status work_on_material(void *context, uint32_t item, const dapple_host *host,
                                      dapple_error *error) {
    const batch_job *job = context;
    dp_report *report = job->report;
    const uint32_t number = job->batch->groups[item / 2];
    const dapple_mesh *meshes = job->batch->meshes + job->batch->first_meshes[item / 2];
    if (item % 2 == 0)
        return judge_material(report, number, meshes, host, error);
    if (!report->request.pictures || !report->materials[number].detailed)
        return DAPPLE_OK;
    const double pixels = report->summary.group_count > MANY_MATERIALS ? STATE_PIXELS / 2 : STATE_PIXELS;
    const double side =
        fmin(sqrt(pixels / DP_MIN(report->summary.group_count, DP_MOST_DETAILED)), LARGEST_SIDE);
    return dp_draw_states(meshes, &report->summary.groups[number], report->request.set, SMALLEST_SIDE,
                          (uint32_t)side, host, &report->materials[number].states, error);
}

static dapple_status measure_batch(void *context, const dp_batch *batch, dapple_error *error) {
    dp_report *report = context;
    const dapple_host *host = report->host;
    batch_job job = {report,
                     batch,
                     dp_alloc(host, batch->mesh_count, sizeof *job.maps),
                     dp_alloc(host, batch->mesh_count, sizeof *job.findings),
                     dp_alloc_zero(host, batch->mesh_count, sizeof *job.fingerprints),
                     dp_alloc(host, batch->mesh_count, sizeof *job.coverage),
                     dp_alloc(host, batch->mesh_count, sizeof *job.whole_triangles)};
    const dapple_status status = measure_meshes(&job, error);
    void *const arrays[] = {job.maps, job.findings, job.fingerprints, job.coverage, job.whole_triangles};
    for (size_t i = 0; i < DP_COUNT(arrays); i++)
        dp_free(host, arrays[i]);
    return status == DAPPLE_OK ? dp_run_nested(host, 2 * batch->group_count, work_on_material, &job, error)
                               : status;
}

dapple_status dp_report_materials(dp_report *report, dapple_error *error) {
    const uint32_t count = report->summary.group_count;
    report->materials = dp_alloc_zero(report->host, count, sizeof *report->materials);
    report->meshes = dp_alloc(report->host, report->request.scene->mesh_count, sizeof *report->meshes);
    dp_ranked *by_area =
        report->materials && report->meshes ? dp_alloc(report->host, count, 2 * sizeof *by_area) : NULL;
    if (!by_area)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t g = 0; g < count; g++)
        by_area[g] = (dp_ranked){dp_descending_key(report->summary.groups[g].stats.weight), g};
    dp_sort_ranked(by_area, by_area + count, count);
    for (uint32_t i = 0; i < DP_MIN(count, DP_MOST_DETAILED); i++) {
        report->materials[by_area[i].value].detailed = true;
        report->materials[by_area[i].value].with_two_states = i < MOST_WITH_TWO_STATES;
    }
    dp_free(report->host, by_area);
    return dp_for_each_batch(report->request.scene, &report->summary, NULL, report->host, measure_batch,
                             report, error);
}
