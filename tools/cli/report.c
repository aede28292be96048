#include "report/report.h"

#include "base/memory.h"
#include "cli/bake_notes.h"
#include "console/bake_options.h"
#include "console/console.h"
#include "console/options.h"
#include "console/table.h"
#include "scene/io/path.h"

#include <string.h>

#define MOST_CONFIG_LINES 20

static void print_origin(const dp_call *call, const dp_report_request *request) {
    if (request->bake_seconds < 0)
        dp_say(call, "Judged the micromaps stored in %s.", request->pack ? request->pack : call->operands[0]);
    else if (request->scene->has_micromaps)
        dp_say(call,
               "Judged a new bake, as bake options were given. The micromaps stored in %s were not read.",
               call->operands[0]);
    else
        dp_say(call, "Judged a new bake, as %s holds no micromaps.", call->operands[0]);
}

static void print_suggestion(const dp_call *call, const dp_report *report) {
    const dp_suggested_bake *suggested = &report->suggested;
    bool has_rule = false;
    for (uint32_t g = 0; g < report->summary.group_count; g++) {
        const dp_material_report *material = &report->materials[g];
        has_rule = has_rule || material->verdict.rule != DP_RULE_NONE;
        if (material->verdict.rule == DP_RULE_MASK && report->summary.group_count <= MOST_CONFIG_LINES)
            dp_say(call, "As a mask, the look of %s would change on %.1f%% of its visible surface.",
                   report->summary.groups[g].name,
                   100 * dp_look_change(material->verdict_input.material, &material->measured.coverage));
    }
    if (suggested->failure.status != DAPPLE_OK) {
        dp_warn(call, "the suggested config cannot be baked: %s", suggested->failure.message);
    } else if (has_rule) {
        if (suggested->total.triangles == 0)
            dp_say(call, "This config bakes nothing:");
        else
            dp_say(call, "This config bakes %s, and leaves %.1f%% of what it bakes unknown:",
                   dp_format_size(suggested->total.bytes).text,
                   100 * dapple_unknown_share(&suggested->total));
        const char *line = report->config;
        for (int count = 0; *line && count < MOST_CONFIG_LINES; count++, line += strcspn(line, "\n") + 1)
            dp_say(call, "  %.*s", (int)strcspn(line, "\n"), line);
        if (*line)
            dp_say(call, "  ... The page and --json have all of it.");
        if (suggested->unbaked > 0)
            dp_say(call, "It leaves %.1f%% of the alpha-tested area unbaked.", 100 * suggested->unbaked);
    }
    if (suggested->budget)
        dp_say(call,
               "The default limits stop the bake early. With budget: %llu (%s) it leaves %s%.1f%% unknown.",
               (unsigned long long)suggested->budget, dp_format_size(suggested->budget).text,
               suggested->budget_bytes ? "" : "an estimated ", 100 * suggested->budget_unknown);
}

static void print_result(dp_call *call, const dp_report *report, const char *page) {
    print_origin(call, &report->request);
    dp_table table = {.alignment = "lrrll"};
    if (report->summary.group_count > 0)
        dp_table_headings(&table, "Material|Bytes|Unknown|Verdict|Why");
    else if (report->unbaked == 0)
        dp_say(call, "%s has nothing to bake.", dp_path_name(call->operands[0]));
    for (uint32_t g = 0; g < report->summary.group_count; g++) {
        const dp_material_group *group = &report->summary.groups[g];
        dp_table_cell(&table, "%s", group->name);
        dp_table_cell(&table, "%s", dp_format_size(group->stats.bytes).text);
        dp_table_cell(&table, "%.1f%%", 100 * dapple_unknown_share(&group->stats));
        dp_table_cell(&table, "%s", dp_verdict_name(report->materials[g].verdict.kind));
        dp_table_cell(&table, "%s", report->materials[g].verdict.reason);
    }
    dp_table_print(&table, call);
    dp_print_unbaked(call, report->request.scene, NULL);
    if (report->unbaked > 0)
        dp_say(call, "%.1f%% of the alpha-tested area is not baked, and counts as unknown.",
               100 * report->unbaked);
    dp_print_new_masks(call, report->request.scene, call->json);
    print_suggestion(call, report);
    const dp_renders *renders = &report->renders;
    if (renders->failure.status != DAPPLE_OK)
        dp_warn(call, "the report has no renders: %s", renders->failure.message);
    else if (!renders->met && report->summary.group_count > 0)
        dp_warn(call, "no ray met alpha-tested geometry, so the renders compare nothing");
    else if (renders->met && renders->off.alpha_tests)
        dp_say(call, "Rendered off and on: %.1f%% fewer alpha tests; pixels changed: %llu.",
               100 * (1 - (double)renders->on.alpha_tests / (double)renders->off.alpha_tests),
               (unsigned long long)renders->differing_pixels);
    for (const dp_check *check = report->checks; check < report->checks + report->check_count; check++) {
        dp_say(call, "%s: %s", check->passed ? "Passed" : "FAILED", check->message);
        call->check_failed |= !check->passed;
    }
    if (page)
        dp_say(call, "Wrote %s", page);
}

static dapple_status read_gates(const dp_call *call, dp_gates *gates, dapple_error *error) {
    double percent = -1;
    DP_TRY(dp_option_number(call, "fail-above-unknown", 0, 100, &percent, error));
    *gates = (dp_gates){percent / 100, DAPPLE_NO_BUDGET, dp_option_given(call, "fail-on-fix")};
    const char *size = dp_option_text(call, "fail-above-bytes");
    const dapple_status status = size ? dapple_parse_size(size, &gates->max_bytes, error) : DAPPLE_OK;
    if (status != DAPPLE_OK)
        dp_error_prefix(error, "--fail-above-bytes");
    return status;
}

/* Removes each --device from the options, so that the bake is not limited by it. The report can then show
 * what the device would change. */
static dapple_status take_devices(dp_call *call, dp_device *devices, uint32_t *count, dapple_error *error) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < call->given_count; i++) {
        const dp_given given = call->given[i];
        if (strcmp(given.option->name, "device") != 0) {
            call->given[kept++] = given;
            continue;
        }
        devices[*count].name = dp_path_name(given.value);
        DP_TRY(dp_read_profile(call, given.value, &devices[(*count)++].limits, error));
    }
    call->given_count = kept;
    return DAPPLE_OK;
}

static dapple_status write_outputs(dp_call *call, const dp_report *report, dapple_error *error) {
    const char *page = dp_option_text(call, "output");
    if (page)
        DP_TRY(dp_report_write_page(report, page, call->guard, error));
    if (call->json)
        json_object_update_new(call->json, dp_report_to_json(report, false));
    print_result(call, report, page);
    return DAPPLE_OK;
}

static dapple_status report_on_scene(dp_call *call, dp_report_request *request, dapple_error *error) {
    dp_input input;
    dp_report report = {0};
    dapple_status status = dp_input_open(call, call->operands[0], &input, error);
    if (status == DAPPLE_OK) {
        request->scene = input.scene;
        request->set = input.set;
        request->pack = input.pack ? dp_option_text(call, "pack") : NULL;
        request->bake_seconds = input.baked_now ? input.bake_seconds : -1;
        dp_stage("measuring %s", input.path);
        status = dp_report_measure(request, &call->host, &report, error);
    }
    if (status == DAPPLE_OK)
        status = write_outputs(call, &report, error);
    dp_report_free(&report);
    dp_input_close(call, &input);
    return status;
}

static dapple_status run(dp_call *call, dapple_error *error) {
    const char *page = dp_option_text(call, "output");
    dp_report_request request = {.pictures = page != NULL};
    if (page && !dp_path_has_extension(page, ".html") && !dp_path_has_extension(page, ".htm"))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "%s: the report is a web page, so name it NAME.html; --json prints its figures", page);
    DP_TRY(dp_option_integer(call, "render-width", 16, 4096, &request.render_width, error));
    DP_TRY(read_gates(call, &request.gates, error));
    dp_device *devices = dp_alloc(&call->host, call->given_count, sizeof *devices);
    if (!devices)
        return DP_OUT_OF_MEMORY(error);
    request.devices = devices;
    dapple_status status = take_devices(call, devices, &request.device_count, error);
    if (status == DAPPLE_OK)
        status = report_on_scene(call, &request, error);
    dp_free(&call->host, devices);
    return status;
}

static const dp_option options[] = {
    {"output", "FILE", "write the page here, as NAME.html", 'o'},
    DP_PACK_OPTION,
    DP_OUTSIDE_OPTION,
    {"render-width", "PIXELS", "the size of the renders (default: 720, less if that is slow)", 0},
    {"fail-above-unknown", "PERCENT", "exit with 1 if more of the alpha-tested area is unknown or not baked",
     0},
    {"fail-above-bytes", "SIZE", "exit with 1 if the micromaps are larger", 0},
    {"fail-on-fix", NULL, "exit with 1 if a material should be fixed first", 0},
    {0}};

const dp_command dp_report_command = {
    .name = "report",
    .synopsis = "SCENE -o REPORT.html",
    .summary = "say whether a scene should use micromaps, and show why",
    .description =
        "Gives each material and mesh a verdict, and writes one self-contained page with the "
        "evidence. It uses the scene's own micromaps or those of --pack, and bakes if there are none "
        "or bake options are given. Here --device does not limit the bake: the report shows what each "
        "device would lower or split. A wrong state or a stale bake exits with 1.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .has_bake_options = true,
    .picture_option = "output",
    .weighs_skipped = true,
    .run = run};
