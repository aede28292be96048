/* The steps that load a scene, in order. */
#include "scene/read/load.h"

#include "base/memory.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/json.h"
#include "scene/gltf/micromap_extension.h"
#include "scene/gltf/old_bake.h"
#include "scene/gltf/open.h"
#include "scene/material/animation.h"
#include "scene/read/meshes.h"
#include "scene/read/weights.h"

#include <string.h>

static void warn_of_rule(void *gltf, const char *message) {
    dp_gltf_warn(gltf, "%s", message);
}

static void warn_of_unmatched_rules(dp_gltf *gltf, const dapple_settings *settings) {
    const uint32_t count = dp_list_size(gltf, "materials");
    const char **names = dp_keep(gltf, count, sizeof *names);
    if (!names)
        return;
    for (uint32_t m = 0; m < count; m++)
        names[m] = json_string_value(json_object_get(dp_list_item(gltf, "materials", m), "name"));
    dapple_settings_unmatched(settings, names, count, warn_of_rule, gltf);
}

static dp_bytes choose_recipe(dp_scene *scene, const dapple_scene_options *options) {
    dp_gltf *gltf = &scene->gltf;
    if (options->recipe && options->recipe_size)
        return (dp_bytes){options->recipe, options->recipe_size};
    const dp_bytes stored = scene->purpose == DAPPLE_SCENE_TO_BAKE ? (dp_bytes){0} : dp_stored_recipe(gltf);
    if (stored.size && !options->override_stored_settings)
        return stored;
    scene->materials.foreign_bake =
        scene->purpose != DAPPLE_SCENE_TO_BAKE && scene->view.has_micromaps && !stored.size;
    warn_of_unmatched_rules(gltf, options->settings);
    dapple_error error;
    char *json;
    if (!dp_take_result(
            gltf, dapple_settings_write(options->settings, gltf->path, &gltf->host, &json, &error), &error))
        return (dp_bytes){0};
    const char *kept = dp_keep_text(gltf, "%s", json);
    dapple_text_destroy(json, &gltf->host);
    return (dp_bytes){(const uint8_t *)kept, strlen(kept)};
}

/* The caller's settings are written to text and read back, just as stored ones are, so that a bake and its
 * later check work from equal values. */
static void adopt_settings(dp_scene *scene, const dapple_scene_options *options) {
    dp_gltf *gltf = &scene->gltf;
    const dp_bytes recipe = choose_recipe(scene, options);
    char *kept = dp_keep(gltf, recipe.size + 1, 1);
    dapple_error error;
    if (dp_failed(gltf) || !recipe.data ||
        !dp_take_result(gltf, dapple_settings_create(&gltf->host, &scene->settings, &error), &error))
        return;
    scene->view.recipe = memcpy(kept, recipe.data, recipe.size);
    scene->view.recipe_size = recipe.size;
    const dapple_status status = dapple_settings_read(scene->settings, kept, recipe.size, gltf->path, &error);
    if (status != DAPPLE_OK)
        dp_error_prefix(&error, "the settings recorded with the bake");
    dp_take_result(gltf, status, &error);
}

/* A scene with a buffer that is missing or cut short is refused, whether or not the bake reads it. */
static void check_buffers(dp_gltf *gltf) {
    for (uint32_t v = 0; v < gltf->view_count && !dp_failed(gltf); v++)
        if (!gltf->views[v].in_old_bake)
            dp_buffer_data(gltf, dp_stored_range(&gltf->views[v]).buffer);
}

/* All that the JSON alone tells, so that a file past a limit is refused before any work is done. */
static void read_structure(dp_scene *scene, const char *path, const dapple_scene_options *options) {
    dp_gltf *gltf = &scene->gltf;
    dp_gltf_open(gltf, path);
    if (!dp_failed(gltf))
        dp_read_buffers(gltf);
    if (!dp_failed(gltf))
        dp_read_accessors(gltf);
    if (dp_failed(gltf))
        return;
    scene->view.has_micromaps = json_array_size(dp_stored_micromaps(gltf)) > 0;
    scene->primitives = dp_read_primitives(gltf);
    dp_mark_old_bake(gltf, &scene->primitives);
    scene->nodes = dp_read_nodes(gltf);
    dp_read_images(gltf, &scene->images);
    scene->materials = (dp_materials){.gltf = gltf, .images = &scene->images};
    adopt_settings(scene, options);
    scene->view.settings = scene->materials.settings = scene->settings;
    dp_read_materials(&scene->materials);
    scene->view.materials = scene->materials.described;
    scene->view.material_count = scene->materials.count;
}

dapple_status dp_guard_scene_files(dp_guard *guard, const char *path, const dapple_settings *settings,
                                   dapple_error *error) {
    dp_scene *scene = dp_alloc_zero(guard->host, 1, sizeof *scene);
    if (!scene)
        return DP_OUT_OF_MEMORY(error);
    scene->gltf.host = dp_memory_host(guard->host);
    read_structure(scene, path, &(dapple_scene_options){.settings = settings});
    const dapple_status status =
        dp_guard_add_inputs(guard, scene->gltf.files.items, scene->gltf.files.count, error);
    dapple_scene_destroy(&scene->view);
    return status;
}

static void read_content(dp_scene *scene, dp_workers *workers) {
    dp_gltf *gltf = &scene->gltf;
    if (scene->purpose == DAPPLE_SCENE_MICROMAPS_ONLY) {
        dp_make_meshes(scene, workers);
        return;
    }
    check_buffers(gltf);
    dp_read_animations(&scene->materials);
    dp_make_meshes(scene, workers);
    if (!dp_failed(gltf))
        dp_weigh_meshes(scene, workers);
    dp_warn_of_missing_images(gltf, &scene->images);
}

dapple_status dapple_scene_load(const char *path, const dapple_scene_options *options,
                                const dapple_host *host, dapple_scene **scene, dapple_error *error) {
    static const dapple_scene_options defaults = {0};
    options = options ? options : &defaults;
    if (!path || !scene || (unsigned)options->purpose > DAPPLE_SCENE_MICROMAPS_ONLY)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "dapple_scene_load needs `path`, `scene` and a dapple_scene_purpose");
    *scene = NULL;
    dp_scene *made = dp_alloc_zero(host, 1, sizeof *made);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    made->gltf.host = dp_memory_host(host);
    made->purpose = options->purpose;
    made->copy_outside_files = options->copy_outside_files;
    made->outside_files_option =
        dp_keep_text(&made->gltf, "%s",
                     options->outside_files_option ? options->outside_files_option : "copy_outside_files");
    read_structure(made, path, options);
    if (!dp_failed(&made->gltf)) {
        dp_workers workers;
        dp_workers_init(&workers, host);
        read_content(made, &workers);
        dp_workers_destroy(&workers);
    }
    if (options->for_pictures && !options->copy_outside_files)
        dp_refuse_outside_images(&made->gltf, &made->images, made->outside_files_option);
    const dapple_status status = dp_scene_end_call(made, error);
    if (status == DAPPLE_OK)
        *scene = &made->view;
    else
        dapple_scene_destroy(&made->view);
    return status;
}
