/* The order of a report's steps, and its checks. */
#include "base/memory.h"
#include "base/workers.h"
#include "report/measurements.h"
#include "scene/io/clock.h"
#include "textures/decoded_meshes.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* The state pictures share this many pixels, within the bounds on a side, which keeps a page to about 2 MB.
 */
#define STATE_PIXELS 6e6
#define LARGEST_SIDE 1600
#define SMALLEST_SIDE 192

typedef struct material_job {
    dp_report *report;
    const dapple_mesh *meshes; /* with their textures decoded */
    dapple_host host;          /* for the work on one material */
} material_job;

/* Each material is two items, its measurements and its picture, so that even one keeps two threads busy. */
static dapple_status work_on_material(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    const material_job *job = context;
    dp_report *report = job->report;
    const uint32_t group = (uint32_t)(item / 2);
    if (item % 2 == 0)
        return dp_measure_material(report, group, job->meshes, &job->host, error);
    const double side =
        DP_MAX(DP_MIN(sqrt(STATE_PIXELS / report->summary.group_count), LARGEST_SIDE), SMALLEST_SIDE);
    return report->request.pictures
               ? dp_draw_states(job->meshes, &report->summary.groups[group], report->request.set,
                                (uint32_t)side, &job->host, &report->materials[group].states, error)
               : DAPPLE_OK;
}

static dapple_status measure_materials(dp_report *report, const dapple_mesh *meshes, dapple_error *error) {
    const dapple_set *set = report->request.set;
    const uint32_t group_count = report->summary.group_count;
    const double start = dp_now();
    dapple_verdict verified;
    DP_TRY(dapple_verify(set, meshes, set->mesh_count, report->host, &verified, NULL, error));
    report->verified = verified.total;
    report->verify_seconds = dp_now() - start;

    dp_workers workers;
    dp_workers_init(&workers, report->host);
    material_job job = {report, meshes, dp_memory_host(report->host)};
    job.host.threads = DP_MAX(workers.count / DP_MAX(group_count, 1), 1);
    dp_workers_aim(&workers, 1);
    const dapple_status status =
        dp_parallel_for(&workers, 2 * (size_t)group_count, work_on_material, &job, error);
    dp_workers_destroy(&workers);
    return status;
}

DP_PRINTF(4)
static void add_check(dp_report *report, const char *name, bool passed, const char *format, ...) {
    dp_check *check = &report->checks[report->check_count++];
    *check = (dp_check){.name = name, .passed = passed};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(check->message, sizeof check->message, format, arguments);
    va_end(arguments);
}

static void run_checks(dp_report *report) {
    const dp_gates *gates = &report->request.gates;
    const dapple_stats *total = &report->summary.total;
    if (report->verified.wrong_triangles)
        add_check(report, "verify", false, "Triangles with a wrong state: %" PRIu64 ". Bake again.",
                  report->verified.wrong_triangles);
    else
        add_check(report, "verify", true, "The verifier found no wrong state.");
    const double unknown = dapple_unknown_share(total);
    if (gates->max_unknown >= 0)
        add_check(report, "unknown", unknown <= gates->max_unknown,
                  "%.2f%% of the alpha-tested area is unknown; the limit is %g%%.", 100 * unknown,
                  100 * gates->max_unknown);
    if (gates->max_bytes != DAPPLE_NO_BUDGET)
        add_check(report, "bytes", total->bytes <= gates->max_bytes,
                  "The micromaps take %" PRIu64 " bytes; the limit is %" PRIu64 ".", total->bytes,
                  gates->max_bytes);
    uint32_t fixes = 0;
    for (uint32_t g = 0; g < report->summary.group_count; g++)
        fixes += report->materials[g].verdict.kind == DP_VERDICT_FIX;
    if (gates->no_fixes)
        add_check(report, "fixes", fixes == 0, "Materials to fix first: %u; none is allowed.", fixes);
}

dapple_status dp_report_measure(const dp_report_request *request, const dapple_host *host, dp_report *report,
                                dapple_error *error) {
    const dapple_scene *scene = request->scene;
    *report = (dp_report){.request = *request, .host = host};
    DP_TRY(dp_group_by_material(request->set, scene, NULL, host, &report->summary, error));
    report->materials = dp_alloc_zero(host, report->summary.group_count, sizeof *report->materials);
    report->meshes = dp_alloc(host, scene->mesh_count, sizeof *report->meshes);
    if (!report->materials || !report->meshes)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        report->meshes[m] = (dp_measurements){.baked = report->summary.meshes[m]};
    dp_decoded_meshes decoded;
    dapple_status status = dp_decode_meshes(scene->meshes, scene->mesh_count, host, &decoded, error);
    if (status == DAPPLE_OK)
        status = measure_materials(report, decoded.meshes, error);
    dp_decoded_meshes_free(&decoded, host);
    DP_TRY(status);
    for (dp_material_report *at = report->materials; at < report->materials + report->summary.group_count;
         at++)
        at->verdict = dp_choose_verdict(&at->verdict_input, &at->measured);
    run_checks(report);
    DP_TRY(dp_report_config(report, error));
    DP_TRY(dp_report_devices(report, error));
    return dp_report_renders(report, error);
}

void dp_report_free(dp_report *report) {
    const dapple_host *host = report->host;
    for (uint32_t g = 0; report->materials && g < report->summary.group_count; g++) {
        dp_free(host, report->materials[g].selector);
        dp_free(host, report->materials[g].states.bytes);
    }
    for (int shot = 0; shot < DP_SHOT_COUNT; shot++)
        dp_free(host, report->renders.shots[shot].bytes);
    for (uint32_t i = 0; i < report->renders.warning_count; i++)
        dp_free(host, report->renders.warnings[i]);
    dp_free(host, (void *)report->renders.warnings);
    dp_free(host, report->materials);
    dp_free(host, report->meshes);
    dp_free(host, report->config);
    dp_free(host, report->devices);
    dp_summary_free(&report->summary, host);
}
