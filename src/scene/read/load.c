/* The steps that load a scene, in order. */
#include "scene/read/load.h"

#include "base/memory.h"
#include "base/platform/files.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/json.h"
#include "scene/gltf/micromap_extension.h"
#include "scene/gltf/old_bake.h"
#include "scene/gltf/open.h"
#include "scene/material/idle_rules.h"
#include "scene/material/motion/motion.h"
#include "scene/read/blend_coverage.h"
#include "scene/read/cut_outs.h"
#include "scene/read/describe.h"
#include "scene/read/meshes.h"
#include "scene/read/recipe.h"
#include "scene/read/textures.h"
#include "scene/read/vertex_alpha.h"
#include "scene/read/weights.h"

#include <string.h>

static dp_scene *new_scene(const dapple_scene_options *options, const dapple_host *host) {
    dp_scene *scene = dp_alloc_zero(host, 1, sizeof *scene);
    if (!scene)
        return NULL;
    scene->gltf.host = dp_memory_host(host);
    scene->purpose = options->purpose;
    scene->weigh_skipped = options->weigh_skipped;
    scene->copy_outside_files = options->copy_outside_files;
    scene->outside_files_option =
        dp_keep_text(&scene->gltf, "%s",
                     options->outside_files_option ? options->outside_files_option : "copy_outside_files");
    dp_alpha_textures_init(&scene->textures, &scene->gltf.host, options->keep_decoded_bytes);
    scene->materials =
        (dp_materials){.gltf = &scene->gltf, .images = &scene->images, .textures = &scene->textures};
    return scene;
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
    dp_adopt_recipe(scene, options);
    scene->view.settings = scene->materials.settings = scene->settings;
    dp_read_materials(&scene->materials);
    scene->view.materials = scene->materials.described;
    scene->view.material_count = scene->materials.count;
}

dapple_status dp_guard_scene_files(dp_guard *guard, const char *path, const dapple_settings *settings,
                                   uint64_t *bytes, dapple_error *error) {
    const dapple_scene_options options = {.settings = settings};
    dp_scene *scene = new_scene(&options, guard->host);
    if (!scene)
        return DP_OUT_OF_MEMORY(error);
    read_structure(scene, path, &options);
    *bytes = 0;
    dp_file_info info;
    for (size_t i = 0; i < scene->gltf.files.count; i++)
        *bytes += dp_os_path_info(scene->gltf.files.items[i], &info) ? info.size : 0;
    const dapple_status status =
        dp_guard_add_inputs(guard, scene->gltf.files.items, scene->gltf.files.count, error);
    dapple_scene_destroy(&scene->view);
    return status;
}

static void read_meshes(dp_scene *scene, const dapple_host *host) {
    dp_gltf *gltf = &scene->gltf;
    const bool whole = scene->purpose != DAPPLE_SCENE_MICROMAPS_ONLY;
    if (whole) {
        check_buffers(gltf);
        dp_read_motion(&scene->materials);
        dp_recall_cut_outs(scene);
    }
    dp_describe_primitives(scene);
    dp_workers workers;
    dp_workers_init(&workers, host);
    dp_make_meshes(scene, &workers);
    if (whole && !dp_failed(gltf))
        dp_weigh_meshes(scene, &workers);
    dp_workers_destroy(&workers);
}

static void finish_materials(dp_scene *scene, const dapple_settings *settings, const dapple_host *host) {
    scene->coverage = dp_keep(&scene->gltf, scene->materials.count, sizeof *scene->coverage);
    if (!dp_failed(&scene->gltf))
        dp_find_cut_outs(scene, host);
    if (dp_failed(&scene->gltf))
        return;
    dp_measure_blends_on_decode(scene);
    dp_list_textures(scene);
    dp_track_replaced_images(scene);
    dp_check_vertex_alpha(scene);
    if (!scene->settings_are_stored)
        dp_warn_of_idle_rules(&scene->materials, settings, scene->view.has_micromaps);
    dp_warn_of_missing_images(&scene->gltf, &scene->images);
}

dapple_status dapple_scene_load(const char *path, const dapple_scene_options *options,
                                const dapple_host *host, dapple_scene **scene, dapple_error *error) {
    static const dapple_scene_options defaults = {0};
    options = options ? options : &defaults;
    if (!path || !scene || (unsigned)options->purpose > DAPPLE_SCENE_MICROMAPS_ONLY)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "dapple_scene_load needs `path`, `scene` and a dapple_scene_purpose");
    *scene = NULL;
    dp_scene *made = new_scene(options, host);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    read_structure(made, path, options);
    if (!dp_failed(&made->gltf))
        read_meshes(made, host);
    if (!dp_failed(&made->gltf) && made->purpose != DAPPLE_SCENE_MICROMAPS_ONLY)
        finish_materials(made, options->settings, host);
    if (!dp_failed(&made->gltf)) {
        made->view.recipe = dp_write_recipe(made, made->gltf.path, true);
        made->view.recipe_size = strlen(made->view.recipe);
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
