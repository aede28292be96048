#include "base/memory.h"
#include "cli/bake_notes.h"
#include "cli/baker.h"
#include "cli/ordered_jobs.h"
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

/* Each scene in hand takes memory of its own, so not every core gets one, and large scenes go alone. */
#define MOST_SCENES_AT_ONCE 8
#define MOST_FILE_BYTES_AT_ONCE ((uint64_t)256 << 20)
/* A small file can decode to a large image, so what the later scenes allocate is limited too. */
#define MOST_ALLOCATED_AHEAD ((uint64_t)256 << 20)

typedef struct batch {
    dp_call *call;
    dapple_settings *settings;
    dp_device_baker *baker;
    const dapple_backend *backend;
    dp_outputs outputs;
    const char *depfile;
    dp_text rules;
    uint64_t *file_bytes; /* for each scene, if there are several */
    uint64_t bytes;
    uint32_t failed;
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
        return dp_pack_write(input->scene, input->set, output, call->guard, &call->host, error);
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

/* `call` is the scene's own. Closes the input, whatever `status`, the outcome so far, may be. */
static dapple_status finish_scene(batch *work, const dp_call *call, uint32_t number, dp_input *input,
                                  dapple_status status, dapple_error *error) {
    const char *output = work->outputs.paths[number];
    dp_summary summary = {0};
    dp_input_show_warnings(call, input);
    if (status == DAPPLE_OK)
        status = dp_summarize(call, input, &summary, error);
    if (status == DAPPLE_OK && work->depfile)
        status = add_rule(work, input->scene, output, error);
    const double start = dp_now();
    if (status == DAPPLE_OK)
        status = write_output(call, input, output, error);
    if (status == DAPPLE_OK)
        print_result(work, input, &summary, output, dp_now() - start);
    else
        status = dp_check_inputs_unchanged(call->guard, status, error);
    dp_summary_free(&summary, &call->host);
    dp_input_close(call, input);
    dp_guard_destroy(call->guard);
    return status;
}

/* Its outputs are planned between loading and baking, so that it is read only once. */
static dapple_status bake_one_scene(batch *work, dapple_error *error) {
    dp_call call = *work->call;
    call.guard = &(dp_guard){0};
    dp_input input;
    dapple_status status = dp_input_load_to_bake(&call, call.operands[0], work->settings, &input, error);
    if (status == DAPPLE_OK)
        status = dp_guard_add_inputs(work->call->guard, input.scene->files, input.scene->file_count, error);
    if (status == DAPPLE_OK)
        status = dp_guard_outputs(work->call, &work->outputs, error);
    if (status == DAPPLE_OK)
        status = dp_input_bake(&call, work->settings, work->backend, &input, error);
    return finish_scene(work, &call, 0, &input, status, error);
}

/* One bad scene does not hold up the rest. */
static bool bake_among_others(void *context, uint32_t number, const dapple_host *host) {
    batch *work = context;
    dp_call call = *work->call;
    call.host = *host;
    call.guard = &(dp_guard){0};
    call.in_background = true;
    const char *scene = call.operands[number];
    dp_input input;
    dapple_error error;
    dapple_status status = dp_input_load_to_bake(&call, scene, work->settings, &input, &error);
    if (status == DAPPLE_OK)
        status = dp_input_bake(&call, work->settings, work->backend, &input, &error);

    dp_wait_for_turn(host);
    call.in_background = false;
    if (number > 0 && !host->cancel(host->user))
        dp_say_gap(&call);
    status = finish_scene(work, &call, number, &input, status, &error);
    if (host->cancel(host->user))
        return false;
    if (status != DAPPLE_OK && !strstr(error.message, scene))
        dp_error_prefix(&error, "%s", scene);
    if (status != DAPPLE_OK)
        dp_report_error(&call, &error);
    work->failed += status != DAPPLE_OK;
    if (number + 1 < call.operand_count)
        dp_stage("baking %s", call.operands[number + 1]);
    return true;
}

static dapple_status bake_several_scenes(batch *work, dapple_error *error) {
    const dp_call *call = work->call;
    if (!(work->file_bytes = dp_alloc_zero(&call->host, call->operand_count, sizeof *work->file_bytes)))
        return DP_OUT_OF_MEMORY(error);
    /* No output may land on what a later scene reads, so all are looked at before the first is baked. */
    for (uint32_t i = 0; i < call->operand_count && !call->host.cancel(call->host.user); i++)
        if (dp_path_is_plain_file(call->operands[i])) /* a pipe can be read only once */
            DP_TRY(dp_guard_scene_files(call->guard, call->operands[i], work->settings, &work->file_bytes[i],
                                        error));
    DP_TRY(dp_guard_outputs(call, &work->outputs, error));

    const dp_ordered_jobs jobs = {.count = call->operand_count,
                                  .most_at_once = work->backend ? 1 : MOST_SCENES_AT_ONCE,
                                  .bytes = work->file_bytes,
                                  .most_bytes = MOST_FILE_BYTES_AT_ONCE,
                                  .most_allocated_ahead = MOST_ALLOCATED_AHEAD,
                                  .run = bake_among_others,
                                  .context = work};
    dp_stage("baking %s", call->operands[0]);
    dp_run_ordered_jobs(&jobs, &call->host);
    if (work->failed)
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "%u of %u scenes could not be baked", work->failed,
                       call->operand_count);
    return call->host.cancel(call->host.user) ? DP_FAIL(error, DAPPLE_ERROR_CANCELLED, "cancelled")
                                              : DAPPLE_OK;
}

static dapple_status bake_all(batch *work, dapple_error *error) {
    const dp_call *call = work->call;
    DP_TRY(dp_plan_outputs(call, &work->outputs, error));
    DP_TRY(dp_read_settings(call, &work->settings, error));
    DP_TRY(dp_open_baker(call, &work->baker, &work->backend, error));
    json_t *totals = work->outputs.in_folder ? call->json : NULL;
    dp_json_list(totals, "scenes");
    const dapple_status status =
        call->operand_count > 1 ? bake_several_scenes(work, error) : bake_one_scene(work, error);
    json_object_set_new(totals, "bytes", json_integer((json_int_t)work->bytes));
    if (status != DAPPLE_OK || !work->depfile)
        return status;
    return dp_write_file(work->depfile, work->rules.data, work->rules.size, &call->host, error);
}

static dapple_status run(dp_call *call, dapple_error *error) {
    batch work = {.call = call, .depfile = dp_option_text(call, "depfile"), .rules = {.host = &call->host}};
    const dapple_status status = bake_all(&work, error);
    dp_close_baker(work.baker);
    dp_free(&call->host, work.file_bytes);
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
    {"baker", "cpu|vulkan", "where to bake (default: cpu, whose bytes are the same on every machine)", 0},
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
