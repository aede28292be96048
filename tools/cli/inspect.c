#include "cli/summary.h"
#include "console/console.h"
#include "console/options.h"
#include "console/table.h"
#include "report/report.h"

#include <stdlib.h>

static void print_levels(const dp_call *call, const dapple_set *set) {
    dp_table table = {.alignment = "rrrr"};
    if (set->usage_count > 0) {
        dp_say_gap(call);
        dp_table_headings(&table, "Level|States|Records|Bytes");
    }
    json_t *bars = dp_json_list(call->json, "usage");
    for (const dapple_usage *bar = set->usage; bar < set->usage + set->usage_count; bar++) {
        const uint64_t bytes = (uint64_t)bar->count * dapple_record_bytes(bar->level, bar->format);
        dp_table_cell(&table, "%u", bar->level);
        dp_table_cell(&table, "%u", 1u << bar->format);
        dp_table_cell(&table, "%u", bar->count);
        dp_table_cell(&table, "%s", dp_format_size(bytes).text);
        json_array_append_new(bars,
                              json_pack("{si si sI sI}", "level", (int)bar->level, "states", 1 << bar->format,
                                        "records", (json_int_t)bar->count, "state_bytes", (json_int_t)bytes));
    }
    dp_table_print(&table, call);
}

static void list_meshes(const dp_call *call, const dp_input *input, const dp_summary *summary) {
    json_t *list = dp_json_list(call->json, "primitives");
    for (uint32_t m = 0; list && m < input->set->mesh_count; m++) {
        const dapple_scene *scene = input->scene;
        const dapple_scene_primitive *primitive = scene ? dapple_scene_mesh_primitive(scene, m) : NULL;
        const uint64_t id = scene ? 0 : input->pack->labels[m].id;
        json_t *entry = json_pack("{so sI sI si}", "name",
                                  dp_json_text(scene ? primitive->mesh_name : input->pack->labels[m].name),
                                  "mesh", (json_int_t)(scene ? primitive->gltf_mesh : id >> 32), "primitive",
                                  (json_int_t)(scene ? primitive->gltf_primitive : (uint32_t)id),
                                  "index_size", (int)input->set->meshes[m].index_size);
        dp_stats_to_json(&summary->meshes[m], entry);
        json_array_append_new(list, entry);
    }
}

static void print_settings(const dp_call *call, const dp_input *input) {
    const bool hashed = dp_input_has_fingerprints(input);
    const char *recipe = input->pack ? input->pack->settings : input->scene->recipe;
    const size_t size = input->pack ? input->pack->settings_bytes : input->scene->recipe_size;
    /* For another baker's file, a scene offers the defaults. */
    json_t *settings = size && (hashed || input->pack) ? json_loadb(recipe, size, 0, NULL) : NULL;
    char *text = json_dumps(settings, 0);
    dp_say(call, "Settings: %s", !text ? "not recorded" : json_object_size(settings) ? text : "the defaults");
    dp_say(call, "Source hashes: %s", hashed ? "recorded" : "not recorded");
    json_object_set_new(call->json, "settings", settings ? settings : json_null());
    json_object_set_new(call->json, "fingerprints", json_boolean(hashed));
    free(text);
}

static void print_result(const dp_call *call, const dp_input *input, const dp_summary *summary) {
    const dapple_stats *total = &summary->total;
    dp_summary_to_json(summary, call->json);
    if (!input->set) {
        dp_say(call, "%s holds no micromaps.", input->path);
        return;
    }
    dp_say(call, "%s: micromaps for %u primitive%s", input->path, input->set->mesh_count,
           dp_plural(input->set->mesh_count));
    dp_say(call, "Bytes: %llu = %llu of states + %llu of records + %llu of indices",
           (unsigned long long)total->bytes, (unsigned long long)total->state_bytes,
           (unsigned long long)total->record_bytes, (unsigned long long)total->index_bytes);
    print_settings(call, input);
    if (summary->group_count > 0) {
        dp_say_gap(call);
        dp_print_summary(call, summary);
        if (!summary->by_area)
            dp_say(call, "Here every triangle counts the same; `dapple bake` weighs them by area.");
    }
    print_levels(call, input->set);
    list_meshes(call, input, summary);
}

static dapple_status draw_states(const dp_call *call, const dp_input *input, const dp_summary *summary,
                                 const char *folder, dapple_error *error) {
    uint32_t count;
    dp_stage("drawing %s", input->path);
    DP_TRY(dp_write_state_pictures(input->scene, input->set, summary, folder, call->guard, &call->host,
                                   &count, error));
    dp_say(call, "Wrote %u picture%s to %s", count, dp_plural(count), folder);
    json_object_set_new(call->json, "pictures", json_integer(count));
    return DAPPLE_OK;
}

/* Pictures take the scene's textures, and a pack takes the scene's names. */
static dapple_status open_input(const dp_call *call, dp_input *input, dapple_error *error) {
    const char *path = call->operands[0];
    if (!dp_option_given(call, "png") && !dp_option_given(call, "pack"))
        return dp_input_read_micromaps(call, path, input, error);
    DP_TRY(dp_input_open(call, path, input, error));
    if (input->baked_now)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "%s holds no micromaps to draw; bake it first, or give --pack", path);
    return DAPPLE_OK;
}

static dapple_status run(dp_call *call, dapple_error *error) {
    dp_input input;
    dp_summary summary = {0};
    dapple_status status = open_input(call, &input, error);
    if (status == DAPPLE_OK && input.set)
        status = dp_summarize(call, &input, &summary, error);
    if (status == DAPPLE_OK)
        print_result(call, &input, &summary);
    if (status == DAPPLE_OK && dp_option_given(call, "png"))
        status = draw_states(call, &input, &summary, dp_option_text(call, "png"), error);
    dp_summary_free(&summary, &call->host);
    dp_input_close(call, &input);
    return status;
}

static const dp_option options[] = {
    {"png", "FOLDER", "draw each material's states over its alpha texture", 0},
    DP_PACK_OPTION,
    DP_OUTSIDE_OPTION,
    {0}};

const dp_command dp_inspect_command = {
    .name = "inspect",
    .synopsis = "BAKED",
    .summary = "show what a baked scene or a pack holds",
    .description =
        "Prints the sizes, levels, states and settings of the micromaps in a .gltf, .glb or .dapple "
        "file, from any baker. Without options it reads no textures and no geometry.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .picture_option = "png",
    .run = run};
