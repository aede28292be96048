#include "base/memory.h"
#include "cli/bake_notes.h"
#include "cli/outputs.h"
#include "console/bake_options.h"
#include "console/console.h"
#include "console/holds_for.h"
#include "console/options.h"
#include "export/exchange.h"
#include "scene/io/depfile.h"
#include "scene/io/output.h"
#include "scene/io/path.h"
#include "scene/io/watch.h"
#include "scene/read/load.h"

#include <string.h>

typedef struct batch {
    dp_call *call;
    dapple_settings *settings;
    dp_outputs outputs;
    const char *depfile;
    dp_text rules;
    uint64_t bytes;
} batch;

static dapple_status add_rule(batch *work, const dapple_scene *scene, const char *output,
                              dapple_error *error) {
    const dp_call *call = work->call;
    size_t count = scene->file_count;
    const char **files = dp_alloc(&call->host, count + call->given_count, sizeof *files);
    if (!files)
        return DP_OUT_OF_MEMORY(error);
    memcpy(files, scene->files, count * sizeof *files);
    for (uint32_t i = 0; i < call->given_count; i++)
        if (dp_names_settings_file(&call->given[i]))
            files[count++] = call->given[i].value;
    const char *inexact = dp_depfile_add_rule(&work->rules, output, files, count);
    if (inexact)
        dp_warn(call, "%s: a depfile cannot spell this name, so Ninja will bake %s every time; rename it",
                inexact, output);
    dp_free(&call->host, (void *)files);
    return work->rules.failed ? DP_OUT_OF_MEMORY(error) : DAPPLE_OK;
}

static dapple_status write_output(const dp_call *call, const dp_input *input, const char *output,
                                  dapple_error *error) {
    dp_stage("writing %s", output);
    if (dp_path_has_extension(output, ".dapple"))
        return dp_pack_write(input->scene, input->set, output, &call->host, error);
    return dapple_scene_write(input->scene, input->set, output, &call->host, error);
}

static void print_result(batch *work, const dp_input *input, const dp_summary *summary, const char *output,
                         double write_seconds) {
    const dp_call *call = work->call;
    json_t *result = call->json;
    if (result && work->outputs.in_folder) {
        result = json_object();
        if (json_array_append_new(dp_json_list(call->json, "scenes"), result) != 0)
            result = NULL;
    }
    json_object_update_new(result,
                           json_pack("{so so s{sf sf sf}}", "scene", dp_json_text(input->path), "output",
                                     dp_json_text(output), "seconds", "load", input->load_seconds, "bake",
                                     input->bake_seconds, "write", write_seconds));
    dp_summary_to_json(summary, result);
    dp_print_summary(call, summary);
    dp_print_bake_notes(call, input, summary, result);
    dp_print_holds_for(call, input->scene, result);
    const double seconds = input->load_seconds + input->bake_seconds + write_seconds;
    if (summary->group_count == 0)
        dp_say(call, "Nothing to bake in %s. Wrote %s without micromaps.", input->path, output);
    else
        dp_say(call, "Wrote %s: %s of micromaps in %llu record%s (%.2f s).", output,
               dp_format_size(summary->total.bytes).text, (unsigned long long)summary->total.records,
               dp_plural(summary->total.records), seconds);
    work->bytes += summary->total.bytes;
}

static dapple_status write_and_print(batch *work, const dp_input *input, const char *output,
                                     dp_summary *summary, dapple_error *error) {
    DP_TRY(dp_summarize(work->call, input, summary, error));
    if (work->depfile)
        DP_TRY(add_rule(work, input->scene, output, error));
    const double start = dp_now();
    DP_TRY(write_output(work->call, input, output, error));
    print_result(work, input, summary, output, dp_now() - start);
    return DAPPLE_OK;
}

static dapple_status bake_one(batch *work, uint32_t number, dapple_error *error) {
    const dp_call *call = work->call;
    dp_input input;
    dp_summary summary = {0};
    dapple_status status = dp_input_load_to_bake(call, call->operands[number], work->settings, &input, error);
    if (status == DAPPLE_OK && call->operand_count == 1)
        status = dp_guard_outputs(call, &work->outputs, error);
    if (status == DAPPLE_OK)
        status = dp_input_bake(call, work->settings, &input, error);
    if (status == DAPPLE_OK)
        status = write_and_print(work, &input, work->outputs.paths[number], &summary, error);
    dp_summary_free(&summary, &call->host);
    dp_input_close(call, &input);
    return dp_check_inputs_unchanged(status, error);
}

/* One bad scene does not hold up the rest. */
static dapple_status bake_into_folder(batch *work, dapple_error *error) {
    const dp_call *call = work->call;
    uint32_t failed = 0;
    dp_json_list(call->json, "scenes");
    for (uint32_t i = 0; i < call->operand_count; i++) {
        if (i > 0)
            dp_say_gap(call);
        const dapple_status status = bake_one(work, i, error);
        if (status == DAPPLE_ERROR_CANCELLED || call->host.cancel(call->host.user))
            return DP_FAIL(error, DAPPLE_ERROR_CANCELLED, "cancelled");
        if (status == DAPPLE_ERROR_MEMORY && !strstr(error->message, call->operands[i]))
            dp_error_prefix(error, "%s", call->operands[i]);
        if (status != DAPPLE_OK)
            dp_report_error(call, error);
        failed += status != DAPPLE_OK;
    }
    json_object_set_new(call->json, "bytes", json_integer((json_int_t)work->bytes));
    if (failed)
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "%u of %u scene%s could not be baked", failed,
                       call->operand_count, dp_plural(call->operand_count));
    return DAPPLE_OK;
}

/* No scene's output may land on what a later scene reads, so with several, all are looked at before the first
 * is baked. A single scene is read only once: bake_one() guards its outputs. */
static dapple_status guard_several_scenes(const batch *work, dapple_error *error) {
    const dp_call *call = work->call;
    for (uint32_t i = 0; i < call->operand_count && !call->host.cancel(call->host.user); i++)
        if (dp_path_is_plain_file(call->operands[i])) /* a pipe can be read only once */
            DP_TRY(dp_guard_scene_files(call->guard, call->operands[i], work->settings, error));
    DP_TRY(dp_check_inputs_unchanged(DAPPLE_OK, error));
    return dp_guard_outputs(call, &work->outputs, error);
}

static dapple_status bake_all(batch *work, dapple_error *error) {
    const dp_call *call = work->call;
    DP_TRY(dp_plan_outputs(call, &work->outputs, error));
    DP_TRY(dp_read_settings(call, &work->settings, error));
    if (call->operand_count > 1)
        DP_TRY(guard_several_scenes(work, error));
    DP_TRY(work->outputs.in_folder ? bake_into_folder(work, error) : bake_one(work, 0, error));
    if (work->depfile)
        DP_TRY(dp_write_file(work->depfile, work->rules.data, work->rules.size, &call->host, error));
    return DAPPLE_OK;
}

static dapple_status run(dp_call *call, dapple_error *error) {
    batch work = {.call = call, .depfile = dp_option_text(call, "depfile"), .rules = {.host = &call->host}};
    const dapple_status status = bake_all(&work, error);
    dp_free(&call->host, work.rules.data);
    dapple_settings_destroy(work.settings);
    dp_outputs_destroy(call, &work.outputs);
    return status;
}

static const dp_option options[] = {
    {"output", "OUT",
     "a .glb or .gltf for the scene with its micromaps, a .dapple for the micromaps alone, or a folder/",
     'o'},
    {"format", "glb|gltf|dapple", "what to write into a folder (default: glb)", 0},
    {"depfile", "FILE", "list the files that each output depends on, for Ninja or Make", 0},
    {"allow-outside-files", NULL, "let a .glb take in files from outside the scene's folder", 0},
    {0}};

const dp_command dp_bake_command = {
    .name = "bake",
    .synopsis = "SCENE... -o OUT",
    .summary = "bake the alpha-tested materials of glTF scenes",
    .description =
        "Finds the MASK and BLEND materials of a .gltf or .glb scene and bakes their micromaps, in "
        "place of any that it has. With four states, a known state is right at every point, so the "
        "image cannot change. Several scenes go into a folder, under the paths that set them apart. "
        "An error or an interruption leaves the earlier output whole.",
    .min_operands = 1,
    .max_operands = UINT32_MAX,
    .options = options,
    .has_bake_options = true,
    .run = run};
