#include "base/memory.h"
#include "cli/bake_notes.h"
#include "cli/freshness.h"
#include "console/bake_options.h"
#include "console/console.h"
#include "console/options.h"
#include "export/exchange.h"
#include "scene/io/text.h"

static dapple_status check_fresh(dp_call *call, const dp_input *input, dapple_error *error) {
    if (!dp_check_pack_primitives(call, input))
        return DAPPLE_OK;
    if (input->set->mesh_count && !dp_input_has_fingerprints(input))
        dp_warn(call,
                "%s: the micromaps have no fingerprints, so they may be stale; `dapple verify` checks them",
                input->path);
    return dp_check_fingerprints(call, input, error);
}

/* `stored` has the micromaps alone, so the scene is loaded again with what they were baked from. */
static dapple_status check_stored(dp_call *call, const dp_input *stored, dapple_error *error) {
    if (stored->pack) {
        dp_say(call,
               "A pack alone cannot be checked for staleness; `dapple export SCENE --pack FILE` does check.");
        return DAPPLE_OK;
    }
    if (!dp_input_has_fingerprints(stored))
        return check_fresh(call, stored, error);
    dp_input whole;
    dapple_status status = dp_input_load(call, stored->path, &whole, error);
    if (status == DAPPLE_OK)
        status = check_fresh(call, &whole, error);
    dp_input_close(call, &whole);
    return status;
}

/* Sets call->check_failed if the set is stale. */
static dapple_status find_set(dp_call *call, dp_input *input, dapple_error *error) {
    const char *path = call->operands[0];
    if (dp_option_given(call, "pack")) {
        DP_TRY(dp_input_load(call, path, input, error));
        return check_fresh(call, input, error);
    }
    if (!dp_bake_options_given(call)) {
        DP_TRY(dp_input_read_micromaps(call, path, input, error));
        if (input->set)
            return check_stored(call, input, error);
        dp_input_close(call, input);
    }
    return dp_input_open(call, path, input, error);
}

static dapple_status write_arrays(const dp_call *call, const dp_input *input,
                                  const dapple_layout_options *api, const char *folder, dapple_error *error) {
    dapple_label *made = input->scene ? dp_scene_labels(input->scene, &call->host) : NULL;
    if (input->scene && !made)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = dp_export(input->set, made ? made : input->pack->labels, api, folder,
                                           call->guard, &call->host, error);
    dp_free(&call->host, made);
    return status;
}

static dapple_status export_input(dp_call *call, dp_input *input, dp_summary *summary, dapple_error *error) {
    const char *folder;
    uint32_t api = 0;
    const bool for_api = dp_option_given(call, "api"), zero_base = dp_option_given(call, "zero-base");
    DP_TRY(dp_option_required(call, "output", &folder, error));
    DP_TRY(dp_option_choice(call, "api", &api, error));
    if (zero_base && !for_api)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--zero-base needs --api");
    DP_TRY(find_set(call, input, error));
    json_object_set_new(call->json, "stale", json_boolean(call->check_failed));
    if (call->check_failed) {
        dp_say(call, "Nothing was written.");
        return DAPPLE_OK;
    }
    /* Dapple bakes 8-bit indices only if told that the device takes them. Another baker's say nothing of it.
     */
    const dapple_layout_options layout = {(dapple_api)api, zero_base,
                                          .byte_indices = dp_input_has_fingerprints(input)};
    DP_TRY(dp_summarize(call, input, summary, error));
    DP_TRY(write_arrays(call, input, for_api ? &layout : NULL, folder, error));
    json_object_set_new(call->json, "output", dp_json_text(folder));
    dp_summary_to_json(summary, call->json);
    if (input->baked_now) {
        dp_print_summary(call, summary);
        dp_print_bake_notes(call, input, summary, call->json);
    }
    dp_say(call, "Wrote %s of micromaps for %u primitive%s to %s; micromaps.json describes them.",
           dp_format_size(summary->total.bytes).text, input->set->mesh_count,
           dp_plural(input->set->mesh_count), folder);
    return DAPPLE_OK;
}

static dapple_status run(dp_call *call, dapple_error *error) {
    dp_input input = {0};
    dp_summary summary = {0};
    const dapple_status status = export_input(call, &input, &summary, error);
    dp_summary_free(&summary, &call->host);
    dp_input_close(call, &input);
    return status;
}

static const dp_option options[] = {
    {"output", "FOLDER", "where the files go", 'o'},
    {"api", "vulkan-khr|vulkan-ext|dxr|optix|shader", "write one upload, laid out for this API", 0},
    {"zero-base", NULL, "with --api: add each mesh's base record to its indices, as NVRHI needs", 0},
    DP_PACK_OPTION,
    {0}};

const dp_command dp_export_command = {
    .name = "export",
    .synopsis = "FILE -o FOLDER",
    .summary = "write the raw arrays, or one upload for Vulkan, DXR or OptiX",
    .description =
        "Writes the micromaps of a pack or a baked scene as states.bin, records.bin and indices.bin, or with "
        "--api as micromaps.bin, and describes them in micromaps.json. If the scene has changed since the "
        "bake, it writes nothing and exits with 1. A scene is baked first if it has no micromaps, or if bake "
        "options are given without --pack.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .has_bake_options = true,
    .run = run};
