#include "scene/read/scene.h"

#include "base/memory.h"
#include "core/micromap/set.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/json.h"
#include "scene/read/stored.h"

#include <dapple/fingerprint.h>

#include <inttypes.h>
#include <string.h>

dapple_status dp_scene_conclude(dp_scene *scene, dapple_error *error) {
    scene->view.warnings = scene->gltf.warnings.items;
    scene->view.warning_count = (uint32_t)scene->gltf.warnings.count;
    scene->view.files = scene->gltf.files.items;
    scene->view.file_count = (uint32_t)scene->gltf.files.count;
    return dp_conclude(&scene->gltf, error);
}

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
    if (stored.size)
        return stored;
    scene->foreign_bake = scene->purpose != DAPPLE_SCENE_TO_BAKE && scene->view.has_micromaps;
    warn_of_unmatched_rules(gltf, options->settings);
    dapple_error error;
    char *json;
    if (!dp_pass(gltf, dapple_settings_write(options->settings, gltf->path, &gltf->host, &json, &error),
                 &error))
        return (dp_bytes){0};
    const char *kept = dp_keep_text(gltf, "%s", json);
    dapple_text_destroy(json, &gltf->host);
    return (dp_bytes){(const uint8_t *)kept, strlen(kept)};
}

/* Even the caller's settings pass through the recipe, so that a bake and its later check see the same. */
static void adopt_settings(dp_scene *scene, const dapple_scene_options *options) {
    dp_gltf *gltf = &scene->gltf;
    const dp_bytes recipe = choose_recipe(scene, options);
    char *kept = dp_keep(gltf, recipe.size + 1, 1);
    dapple_error error;
    if (dp_failed(gltf) || !recipe.data ||
        !dp_pass(gltf, dapple_settings_create(&gltf->host, &scene->settings, &error), &error))
        return;
    scene->view.recipe = memcpy(kept, recipe.data, recipe.size);
    scene->view.recipe_size = recipe.size;
    const dapple_status status = dapple_settings_read(scene->settings, kept, recipe.size, gltf->path, &error);
    if (status != DAPPLE_OK)
        dp_error_prefix(&error, "the settings recorded with the bake");
    dp_pass(gltf, status, &error);
}

/* A scene with a buffer that is missing or cut short is refused, whether or not the bake reads it. */
static void check_buffers(dp_gltf *gltf) {
    for (uint32_t v = 0; v < gltf->view_count && !dp_failed(gltf); v++)
        if (!gltf->views[v].obsolete)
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
    dp_mark_obsolete(gltf, &scene->primitives);
    scene->nodes = dp_read_nodes(gltf);
    dp_read_images(gltf, &scene->images);
    adopt_settings(scene, options);
    dp_read_materials(scene);
}

static void read_content(dp_scene *scene, dp_workers *workers) {
    dp_gltf *gltf = &scene->gltf;
    if (scene->purpose == DAPPLE_SCENE_MICROMAPS_ONLY) {
        dp_make_meshes(scene, workers);
        return;
    }
    check_buffers(gltf);
    dp_read_animations(scene);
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
    read_structure(made, path, options);
    if (!dp_failed(&made->gltf)) {
        dp_workers workers;
        dp_workers_init(&workers, host);
        read_content(made, &workers);
        dp_workers_destroy(&workers);
    }
    if (options->for_pictures && !options->copy_outside_files)
        dp_refuse_outside_images(&made->gltf, &made->images);
    const dapple_status status = dp_scene_conclude(made, error);
    if (status == DAPPLE_OK)
        *scene = &made->view;
    else
        dapple_scene_destroy(&made->view);
    return status;
}

void dapple_scene_destroy(dapple_scene *scene) {
    if (!scene)
        return;
    dp_scene *owner = (dp_scene *)scene;
    const dapple_host host = owner->gltf.host;
    dapple_settings_destroy(owner->settings);
    dp_close_images(&owner->gltf, &owner->images);
    dp_gltf_close(&owner->gltf);
    dp_free(&host, owner);
}

static void warn_of_notes(dp_scene *scene, const dapple_bake_notes *notes) {
    if (!notes->broken_triangles)
        return;
    const dapple_scene_primitive *first =
        &scene->public_primitives[scene->view.mesh_primitives[notes->first_broken_mesh]];
    dp_gltf_warn(&scene->gltf,
                 "UVs or vertex alpha are NaN or infinite in %" PRIu32
                 " triangle%s, left unknown; the first is "
                 "triangle %" PRIu32 " of meshes[%" PRIu32 "].primitives[%" PRIu32 "] ('%s')",
                 notes->broken_triangles, notes->broken_triangles == 1 ? "" : "s",
                 notes->first_broken_triangle, first->gltf_mesh, first->gltf_primitive, first->mesh_name);
}

/* After the bake, when the textures know their hashes and need not be decoded again. */
static dapple_status add_fingerprints(dp_scene *scene, const dapple_host *host, dapple_set *set,
                                      dapple_error *error) {
    dapple_fingerprint *prints = dp_alloc(host, set->mesh_count, sizeof *prints);
    if (!prints)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status =
        dapple_fingerprint_meshes(scene->meshes, set->mesh_count, host, prints, error);
    for (uint32_t m = 0; status == DAPPLE_OK && m < set->mesh_count; m++)
        ((dp_set *)set)->meshes[m].fingerprint = prints[m];
    dp_free(host, prints);
    return status;
}

dapple_status dapple_scene_bake(dapple_scene *scene, const dapple_bake_options *options,
                                const dapple_host *host, dapple_set **set, dapple_error *error) {
    dp_scene *owner = (dp_scene *)scene;
    if (!scene || !set || owner->purpose == DAPPLE_SCENE_MICROMAPS_ONLY)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "dapple_scene_bake needs `set`, and a scene that was loaded with its geometry");
    dapple_bake_options chosen = options ? *options : dapple_settings_bake_options(owner->settings);
    const bool fingerprints = chosen.fingerprints;
    chosen.fingerprints = false;
    dapple_bake_notes notes = {0};
    dapple_error failure;
    dapple_set *baked = NULL;
    dapple_status status =
        dapple_bake(scene->meshes, scene->mesh_count, &chosen, host, &baked, &notes, &failure);
    if (status == DAPPLE_OK && fingerprints)
        status = add_fingerprints(owner, host, baked, &failure);
    if (status == DAPPLE_OK)
        warn_of_notes(owner, &notes);
    else
        dp_fail_at(&owner->gltf, status, NULL, NULL, "%s", failure.message);
    *set = dp_failed(&owner->gltf) ? NULL : baked;
    if (!*set)
        dapple_set_destroy(baked);
    return dp_scene_conclude(owner, error);
}
