/* The order of a report's steps, and its checks. */
#include "base/memory.h"
#include "report/measurements.h"

#include <dapple/fingerprint.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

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
    const dapple_stats *total = &report->total;
    uint32_t fixes = 0, changes = 0;
    for (uint32_t g = 0; g < report->summary.group_count; g++) {
        fixes += report->materials[g].verdict.kind == DP_VERDICT_FIX;
        changes |= report->materials[g].measured.changes;
    }
    if (report->verified.wrong_triangles)
        add_check(report, "verify", false, "Triangles with a wrong state: %" PRIu64 ". Bake again.",
                  report->verified.wrong_triangles);
    else if (report->summary.group_count == 0)
        add_check(report, "verify", true, "There is no state to verify.");
    else if (report->verified.two_state_area > 0)
        add_check(report, "verify", true,
                  "The verifier found no wrong 4-state data. Two states are approximate.");
    else
        add_check(report, "verify", true, "The verifier found no wrong state.");
    char text[DAPPLE_CHANGES_TEXT_SIZE];
    if (changes)
        add_check(report, "fresh", false, "The micromaps are stale. Changed since the bake: %s. Bake again.",
                  dapple_describe_changes(changes, text));
    const double unknown = dapple_unknown_share(total);
    if (gates->max_unknown >= 0)
        add_check(report, "unknown", unknown <= gates->max_unknown,
                  "%.2f%% of the alpha-tested area is unknown%s; the limit is %g%%.", 100 * unknown,
                  report->unbaked > 0 ? " or not baked" : "", 100 * gates->max_unknown);
    if (gates->max_bytes != DAPPLE_NO_BUDGET)
        add_check(report, "bytes", total->bytes <= gates->max_bytes,
                  "The micromaps take %" PRIu64 " bytes; the limit is %" PRIu64 ".", total->bytes,
                  gates->max_bytes);
    if (gates->no_fixes)
        add_check(report, "fixes", fixes == 0, "Materials to fix first: %u; none is allowed.", fixes);
}

dapple_status dp_report_measure(const dp_report_request *request, const dapple_host *host, dp_report *report,
                                dapple_error *error) {
    const dapple_scene *scene = request->scene;
    *report = (dp_report){.request = *request, .host = host};
    DP_TRY(dp_group_by_material(request->set, scene, NULL, host, &report->summary, error));
    report->total = report->summary.total;
    report->unbaked = dp_unbaked_share(scene, &report->total);
    for (int state = 0; state < 4; state++)
        report->total.share[state] *= 1 - report->unbaked;
    report->total.share[DAPPLE_UNKNOWN_OPAQUE] += report->unbaked;
    DP_TRY(dp_report_materials(report, error));
    run_checks(report);
    DP_TRY(dp_report_config(report, error));
    DP_TRY(dp_report_suggested(report, error));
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
    dp_free(host, report->materials);
    dp_free(host, report->meshes);
    dp_free(host, report->config);
    dp_free(host, report->level_config);
    dp_free(host, report->devices);
    dp_summary_free(&report->summary, host);
}
