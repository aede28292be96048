#include "cli/input.h"

#include "base/memory.h"
#include "console/bake_options.h"
#include "console/console.h"
#include "console/options.h"
#include "export/exchange.h"
#include "scene/io/file.h"
#include "scene/io/path.h"

#include <dapple/fingerprint.h>

#include <string.h>

/* Enough to spare two 4K alpha textures a second decoding, where a command measures them after the bake. */
#define KEEP_DECODED_BYTES ((size_t)32 << 20)
#define MOST_RULES_NAMED 8

/* One line for warning `first` and the later ones of its kind. Rules are the user's own lines, so several are
 * named. */
static void show_warnings_of_kind(const dp_call *call, const dp_input *input, uint32_t first) {
    const dapple_scene *scene = input->scene;
    const char *kind = scene->warning_kinds[first];
    const uint32_t most = strstr(kind, "-rule") ? MOST_RULES_NAMED : 1;
    dp_text line = {0};
    uint32_t count = 0;
    for (uint32_t i = first; i < scene->warning_count; i++) {
        if (strcmp(scene->warning_kinds[i], kind) != 0)
            continue;
        if (count++ < most)
            dp_text_printf(&line, "%s%s", i > first ? " | " : "", scene->warnings[i]);
        else
            json_array_append_new(dp_json_list(call->json, "more_warnings"),
                                  dp_json_text(scene->warnings[i]));
    }
    if (count > most)
        dp_text_printf(&line, " (and %u more like it, which --json lists)", count - most);
    dp_warn(call, "%s: %s", input->path, line.data ? line.data : scene->warnings[first]);
    dp_free(NULL, line.data);
}

void dp_input_show_warnings(const dp_call *call, dp_input *input) {
    if (call->in_background)
        return;
    json_t *shown_kinds = json_object();
    for (; input->scene && input->warnings_shown < input->scene->warning_count; input->warnings_shown++) {
        const char *kind = input->scene->warning_kinds[input->warnings_shown];
        if (!json_object_get(shown_kinds, kind))
            show_warnings_of_kind(call, input, input->warnings_shown);
        json_object_set_new(shown_kinds, kind, json_true());
    }
    json_decref(shown_kinds);
}

/* By its contents, if it has been renamed. */
static bool is_pack(const dp_call *call, const char *path) {
    if (dp_path_has_extension(path, ".dapple"))
        return true;
    dp_file file;
    if (dp_path_has_extension(path, ".gltf") || dp_path_has_extension(path, ".glb") ||
        dp_file_open(path, SIZE_MAX, &call->host, &file, NULL) != DAPPLE_OK)
        return false;
    const bool found = dapple_is_pack(file.data, file.size);
    dp_file_close(&file, &call->host);
    return found;
}

static dapple_status load_scene(const dp_call *call, dapple_scene_options options, dp_input *input,
                                dapple_error *error) {
    if (dp_path_has_extension(input->path, ".dapple"))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "%s: a pack holds no scene; give the .gltf or .glb that it was baked from, and where "
                       "the command takes one, the pack as --pack",
                       input->path);
    const double start = dp_now();
    options.copy_outside_files = dp_option_given(call, "allow-outside-files");
    options.keep_decoded_bytes = KEEP_DECODED_BYTES;
    options.outside_files_option = "--allow-outside-files";
    options.weigh_skipped = call->command->weighs_skipped;
    options.for_pictures =
        call->command->picture_option && dp_option_given(call, call->command->picture_option);
    if (!call->in_background)
        dp_stage("reading %s", input->path);
    DP_TRY(dapple_scene_load(input->path, &options, &call->host, &input->scene, error));
    input->load_seconds = dp_now() - start;
    return dp_guard_add_inputs(call->guard, input->scene->files, input->scene->file_count, error);
}

dapple_status dp_input_bake(const dp_call *call, const dapple_settings *settings,
                            const dapple_backend *backend, dp_input *input, dapple_error *error) {
    dapple_bake_options options = dapple_settings_bake_options(settings);
    options.backend = backend;
    dp_input_show_warnings(call, input);
    const double start = dp_now();
    if (!call->in_background)
        dp_stage("baking %s", input->path);
    DP_TRY(dapple_scene_bake(input->scene, &options, &call->host, &input->own_set, error));
    input->bake_seconds = dp_now() - start;
    input->set = input->own_set;
    input->baked_now = true;
    dp_input_show_warnings(call, input);
    return DAPPLE_OK;
}

static dapple_status take_scene_set(const dp_call *call, dp_input *input, dapple_error *error) {
    if (input->scene->has_micromaps)
        DP_TRY(dapple_scene_micromaps(input->scene, &call->host, &input->own_set, error));
    input->set = input->own_set;
    dp_input_show_warnings(call, input);
    return DAPPLE_OK;
}

static dapple_status take_pack_set(const dp_call *call, const char *path, dp_input *input,
                                   dapple_error *error) {
    DP_TRY(dp_pack_read(path, &call->host, &input->pack, error));
    input->set = input->pack->set;
    return DAPPLE_OK;
}

dapple_status dp_input_load_to_bake(const dp_call *call, const char *path, const dapple_settings *settings,
                                    dp_input *input, dapple_error *error) {
    *input = (dp_input){.path = path};
    return load_scene(call, (dapple_scene_options){.settings = settings}, input, error);
}

dapple_status dp_input_read_micromaps(const dp_call *call, const char *path, dp_input *input,
                                      dapple_error *error) {
    *input = (dp_input){.path = path};
    if (is_pack(call, path))
        return take_pack_set(call, path, input, error);
    DP_TRY(load_scene(call, (dapple_scene_options){.purpose = DAPPLE_SCENE_MICROMAPS_ONLY}, input, error));
    return take_scene_set(call, input, error);
}

static dapple_status load_with_bake_options(const dp_call *call, dapple_scene_options options,
                                            dp_input *input, dapple_error *error) {
    dapple_settings *settings;
    DP_TRY(dp_read_settings(call, &settings, error));
    options.settings = settings;
    options.override_stored_settings = true;
    const dapple_status status = load_scene(call, options, input, error);
    dapple_settings_destroy(settings);
    return status;
}

dapple_status dp_input_load(const dp_call *call, const char *path, dp_input *input, dapple_error *error) {
    *input = (dp_input){.path = path};
    dapple_scene_options options = {.purpose = DAPPLE_SCENE_AS_BAKED};
    const char *pack = dp_option_text(call, "pack");
    if (pack) {
        DP_TRY(take_pack_set(call, pack, input, error));
        options = (dapple_scene_options){.recipe = input->pack->settings_bytes ? input->pack->settings : NULL,
                                         .recipe_size = input->pack->settings_bytes};
    }
    DP_TRY(dp_bake_options_given(call) ? load_with_bake_options(call, options, input, error)
                                       : load_scene(call, options, input, error));
    dp_input_show_warnings(call, input);
    return pack ? DAPPLE_OK : take_scene_set(call, input, error);
}

static dapple_status bake_with_options(const dp_call *call, const char *path, dp_input *input,
                                       dapple_error *error) {
    dapple_settings *settings;
    DP_TRY(dp_read_settings(call, &settings, error));
    dapple_status status =
        input->scene ? DAPPLE_OK : dp_input_load_to_bake(call, path, settings, input, error);
    if (status == DAPPLE_OK)
        status = dp_input_bake(call, settings, NULL, input, error);
    dapple_settings_destroy(settings);
    return status;
}

dapple_status dp_input_open(const dp_call *call, const char *path, dp_input *input, dapple_error *error) {
    *input = (dp_input){.path = path};
    if (dp_option_given(call, "pack") || !dp_bake_options_given(call))
        DP_TRY(dp_input_load(call, path, input, error));
    if (!input->set)
        return bake_with_options(call, path, input, error);
    const dapple_scene *scene = input->scene;
    if (input->pack)
        DP_TRY(dp_pack_check_scene(input->pack, scene, error));
    dapple_error stale;
    if (dapple_check_fresh(input->set, scene->meshes, scene->mesh_count, 0, &call->host, &stale) ==
        DAPPLE_ERROR_DATA)
        dp_warn(call, "%s: %s", path, stale.message);
    return DAPPLE_OK;
}

bool dp_input_has_fingerprints(const dp_input *input) {
    for (uint32_t m = 0; m < input->set->mesh_count; m++)
        if (dapple_fingerprint_recorded(&input->set->meshes[m].fingerprint))
            return true;
    return false;
}

void dp_input_close(const dp_call *call, dp_input *input) {
    dp_input_show_warnings(call, input);
    dapple_set_destroy(input->own_set);
    dapple_pack_destroy(input->pack);
    dapple_scene_destroy(input->scene);
    *input = (dp_input){0};
}
