#include "base/memory.h"
#include "cli/bake_notes.h"
#include "console/bake_options.h"
#include "console/console.h"
#include "console/options.h"
#include "export/exchange.h"
#include "scene/io/text.h"

static dapple_status find_set(const dp_call *call, dp_input *input, dapple_error *error) {
    if (!dp_bake_options_given(call)) {
        DP_TRY(dp_input_read_micromaps(call, call->operands[0], input, error));
        if (input->set)
            return DAPPLE_OK;
        dp_input_close(call, input);
    }
    return dp_input_open(call, call->operands[0], input, error);
}

static dapple_status write_arrays(const dp_call *call, const dp_input *input, const char *folder,
                                  dapple_error *error) {
    if (input->pack)
        return dp_export(input->set, input->pack->labels, folder, call->guard, &call->host, error);
    const dapple_scene *scene = input->scene;
    dapple_label *labels = dp_scene_labels(scene, &call->host);
    if (!labels)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = dp_export(input->set, labels, folder, call->guard, &call->host, error);
    dp_free(&call->host, labels);
    return status;
}

static dapple_status export_input(const dp_call *call, dp_input *input, dp_summary *summary,
                                  dapple_error *error) {
    const char *folder;
    DP_TRY(dp_option_required(call, "output", &folder, error));
    DP_TRY(find_set(call, input, error));
    DP_TRY(dp_summarize(call, input, summary, error));
    DP_TRY(write_arrays(call, input, folder, error));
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

static const dp_option options[] = {{"output", "FOLDER", "where the four files go", 'o'}, {0}};

const dp_command dp_export_command = {
    .name = "export",
    .synopsis = "FILE -o FOLDER",
    .summary = "write the raw arrays, for DXR and OptiX",
    .description =
        "Writes the micromaps of a pack or a baked scene as states.bin, records.bin and indices.bin, "
        "which Vulkan, DXR 1.2 and OptiX read as they are, and describes them in micromaps.json. A "
        "scene is baked first if it has no micromaps, or if bake options are given.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .has_bake_options = true,
    .run = run};
