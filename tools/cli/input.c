#include "cli/input.h"

#include "console/bake_options.h"
#include "console/console.h"
#include "console/options.h"
#include "export/exchange.h"
#include "scene/io/file.h"
#include "scene/io/path.h"

#include <dapple/fingerprint.h>

static void show_warnings(const dp_call *call, dp_subject *subject) {
    while (subject->scene && subject->warnings_shown < subject->scene->warning_count)
        dp_warn(call, "%s: %s", subject->path, subject->scene->warnings[subject->warnings_shown++]);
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

static dapple_status load_scene(const dp_call *call, dapple_scene_options options, dp_subject *subject,
                                dapple_error *error) {
    if (dp_path_has_extension(subject->path, ".dapple"))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "%s: a pack holds no scene; give the .gltf or .glb that it was baked from, and where "
                       "the command takes one, the pack as --pack",
                       subject->path);
    const double start = dp_now();
    options.copy_outside_files = dp_option_given(call, "allow-outside-files");
    options.for_pictures =
        call->command->picture_option && dp_option_given(call, call->command->picture_option);
    dp_stage("reading %s", subject->path);
    DP_TRY(dapple_scene_load(subject->path, &options, &call->host, &subject->scene, error));
    subject->load_seconds = dp_now() - start;
    return DAPPLE_OK;
}

static dapple_status bake_scene(const dp_call *call, const dapple_settings *settings, dp_subject *subject,
                                dapple_error *error) {
    const dapple_bake_options options = dapple_settings_bake_options(settings);
    show_warnings(call, subject);
    const double start = dp_now();
    dp_stage("baking %s", subject->path);
    DP_TRY(dapple_scene_bake(subject->scene, &options, &call->host, &subject->own_set, error));
    subject->bake_seconds = dp_now() - start;
    subject->set = subject->own_set;
    subject->baked_now = true;
    show_warnings(call, subject);
    return DAPPLE_OK;
}

static dapple_status take_scene_set(const dp_call *call, dp_subject *subject, dapple_error *error) {
    if (subject->scene->has_micromaps)
        DP_TRY(dapple_scene_micromaps(subject->scene, &call->host, &subject->own_set, error));
    subject->set = subject->own_set;
    show_warnings(call, subject);
    return DAPPLE_OK;
}

static dapple_status take_pack_set(const dp_call *call, const char *path, dp_subject *subject,
                                   dapple_error *error) {
    DP_TRY(dp_pack_read(path, &call->host, &subject->pack, error));
    subject->set = subject->pack->set;
    return DAPPLE_OK;
}

dapple_status dp_subject_bake(const dp_call *call, const char *path, const dapple_settings *settings,
                              dp_subject *subject, dapple_error *error) {
    *subject = (dp_subject){.path = path};
    DP_TRY(load_scene(call, (dapple_scene_options){.settings = settings}, subject, error));
    return bake_scene(call, settings, subject, error);
}

dapple_status dp_subject_peek(const dp_call *call, const char *path, dp_subject *subject,
                              dapple_error *error) {
    *subject = (dp_subject){.path = path};
    if (is_pack(call, path))
        return take_pack_set(call, path, subject, error);
    DP_TRY(load_scene(call, (dapple_scene_options){.purpose = DAPPLE_SCENE_MICROMAPS_ONLY}, subject, error));
    return take_scene_set(call, subject, error);
}

/* Only a recipe outranks the settings that a file records, and only a scene can write one. */
static dapple_status load_with_bake_options(const dp_call *call, dapple_scene_purpose purpose,
                                            dp_subject *subject, dapple_error *error) {
    dapple_settings *settings;
    DP_TRY(dp_read_settings(call, &settings, error));
    dapple_status status = load_scene(call, (dapple_scene_options){.settings = settings}, subject, error);
    dapple_settings_destroy(settings);
    if (status != DAPPLE_OK || purpose == DAPPLE_SCENE_TO_BAKE)
        return status;
    dapple_scene *first = subject->scene;
    const dapple_scene_options options = {
        .purpose = purpose, .recipe = first->recipe, .recipe_size = first->recipe_size};
    subject->scene = NULL;
    status = load_scene(call, options, subject, error);
    dapple_scene_destroy(first);
    return status;
}

dapple_status dp_subject_load(const dp_call *call, const char *path, dp_subject *subject,
                              dapple_error *error) {
    *subject = (dp_subject){.path = path};
    dapple_scene_options options = {.purpose = DAPPLE_SCENE_AS_BAKED};
    const char *pack = dp_option_text(call, "pack");
    if (pack) {
        DP_TRY(take_pack_set(call, pack, subject, error));
        options =
            (dapple_scene_options){.recipe = subject->pack->settings_bytes ? subject->pack->settings : NULL,
                                   .recipe_size = subject->pack->settings_bytes};
    }
    DP_TRY(dp_bake_options_given(call) ? load_with_bake_options(call, options.purpose, subject, error)
                                       : load_scene(call, options, subject, error));
    show_warnings(call, subject);
    return pack ? DAPPLE_OK : take_scene_set(call, subject, error);
}

static dapple_status bake_with_options(const dp_call *call, const char *path, dp_subject *subject,
                                       dapple_error *error) {
    dapple_settings *settings;
    DP_TRY(dp_read_settings(call, &settings, error));
    const dapple_status status = subject->scene ? bake_scene(call, settings, subject, error)
                                                : dp_subject_bake(call, path, settings, subject, error);
    dapple_settings_destroy(settings);
    return status;
}

dapple_status dp_subject_open(const dp_call *call, const char *path, dp_subject *subject,
                              dapple_error *error) {
    *subject = (dp_subject){.path = path};
    if (dp_option_given(call, "pack") || !dp_bake_options_given(call))
        DP_TRY(dp_subject_load(call, path, subject, error));
    if (!subject->set)
        return bake_with_options(call, path, subject, error);
    const dapple_scene *scene = subject->scene;
    if (subject->pack)
        DP_TRY(dp_pack_check_scene(subject->pack, scene, error));
    dapple_error stale;
    if (dapple_check_fresh(subject->set, scene->meshes, scene->mesh_count, 0, &call->host, &stale) ==
        DAPPLE_ERROR_DATA)
        dp_warn(call, "%s: %s", path, stale.message);
    return DAPPLE_OK;
}

bool dp_subject_has_fingerprints(const dp_subject *subject) {
    for (uint32_t m = 0; m < subject->set->mesh_count; m++)
        if (dapple_fingerprint_recorded(&subject->set->meshes[m].fingerprint))
            return true;
    return false;
}

void dp_subject_close(const dp_call *call, dp_subject *subject) {
    show_warnings(call, subject);
    dapple_set_destroy(subject->own_set);
    dapple_pack_destroy(subject->pack);
    dapple_scene_destroy(subject->scene);
    *subject = (dp_subject){0};
}
