#include "scene/read/recipe.h"

#include "base/memory.h"
#include "scene/gltf/micromap_extension.h"
#include "scene/io/json.h"

#include <string.h>

static const char *keep_json(dp_gltf *gltf, const json_t *json) {
    dp_text text = {.host = &gltf->host};
    dp_json_print(&text, json, 0);
    const char *kept = dp_adopt(gltf, text.data);
    return dp_allocated(gltf, kept && !text.failed) ? kept : "";
}

static const char *keep_settings(dp_gltf *gltf, const dapple_settings *settings, const char *path) {
    dapple_error error;
    char *json = NULL;
    dp_take_result(gltf, dapple_settings_write(settings, path, &gltf->host, &json, &error), &error);
    const char *kept = json ? dp_adopt(gltf, json) : NULL;
    return kept ? kept : "{}";
}

static dp_bytes bytes_of(const char *text) {
    return (dp_bytes){(const uint8_t *)text, strlen(text)};
}

/* Moves the findings to the scene, and returns the rest. */
static dp_bytes split_recipe(dp_scene *scene, dp_bytes recipe) {
    json_t *root = json_loadb((const char *)recipe.data, recipe.size, 0, NULL);
    json_t *findings = json_object_get(root, "findings");
    if (json_is_object(findings)) {
        dp_allocated(&scene->gltf, json_object_update(scene->findings, findings) == 0);
        json_object_del(root, "findings");
        recipe = bytes_of(keep_json(&scene->gltf, root));
    }
    json_decref(root);
    return recipe;
}

void dp_adopt_recipe(dp_scene *scene, const dapple_scene_options *options) {
    dp_gltf *gltf = &scene->gltf;
    const bool given = options->recipe && options->recipe_size;
    const bool reads_bake = scene->purpose != DAPPLE_SCENE_TO_BAKE;
    dp_bytes recipe = given        ? (dp_bytes){options->recipe, options->recipe_size}
                      : reads_bake ? dp_stored_recipe(gltf)
                                   : (dp_bytes){0};
    scene->settings_are_stored = recipe.size && !options->override_stored_settings;
    scene->materials.foreign_bake = reads_bake && scene->view.has_micromaps && !recipe.size;
    if (!dp_allocated(gltf, (scene->findings = json_object()) != NULL))
        return;
    if (recipe.size)
        recipe = split_recipe(scene, recipe);
    /* The caller's settings are written to text and read back, just as stored ones are, so that a bake and
     * its later check work from equal values. */
    if (!scene->settings_are_stored) {
        json_object_del(scene->findings, DP_CUT_OUTS);
        recipe = bytes_of(keep_settings(gltf, options->settings, gltf->path));
    }
    dapple_error error;
    if (dp_failed(gltf) ||
        !dp_take_result(gltf, dapple_settings_create(&gltf->host, &scene->settings, &error), &error))
        return;
    const dapple_status status =
        dapple_settings_read(scene->settings, recipe.data, recipe.size, gltf->path, &error);
    if (status != DAPPLE_OK)
        dp_error_prefix(&error, "the settings recorded with the bake");
    dp_take_result(gltf, status, &error);
}

const char *dp_write_recipe(dp_scene *scene, const char *path, bool with_cut_outs) {
    dp_gltf *gltf = &scene->gltf;
    const char *recipe = keep_settings(gltf, scene->settings, path);
    json_t *findings = json_copy(scene->findings);
    if (!with_cut_outs)
        json_object_del(findings, DP_CUT_OUTS);
    /* They go in before the closing brace. */
    if (dp_allocated(gltf, findings != NULL) && json_object_size(findings))
        recipe = dp_keep_text(gltf, "%.*s%s\"findings\": %s}", (int)strlen(recipe) - 1, recipe,
                              strcmp(recipe, "{}") == 0 ? "" : ", ", keep_json(gltf, findings));
    json_decref(findings);
    return recipe;
}
