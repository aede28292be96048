/* Loads a scene and decodes its textures, which no bake's time includes. */
#include "bench.h"

#include "scene/io/path.h"
#include "scene/io/text.h"

#include <dapple/settings.h>

#include <string.h>

static dapple_status load_scene(bench_model *model, dapple_error *error) {
    dapple_settings *settings;
    DP_TRY(dapple_settings_create(NULL, &settings, error));
    dapple_status status = dapple_settings_set(settings, "blend", "mask", error);
    if (status == DAPPLE_OK)
        status = dapple_scene_load(model->path, &(dapple_scene_options){.settings = settings}, NULL,
                                   &model->scene, error);
    dapple_settings_destroy(settings);
    return status;
}

/* Many exporters call every file "scene", and then its folder says more. */
static char *name_of(const char *path) {
    const char *start = dp_path_name(path), *end = dp_path_extension(path);
    if (strncmp(start, "scene.", strlen("scene.")) == 0 && start > path + 1)
        for (end = --start; start > path && start[-1] != '/';)
            start--;
    return dp_format(NULL, "%.*s", (int)(end - start), start);
}

dapple_status bench_model_open(bench_model *model, const char *path, dapple_error *error) {
    *model = (bench_model){.path = path, .name = name_of(path)};
    if (!model->name)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(load_scene(model, error));
    DP_TRY(dp_decode_meshes(model->scene->meshes, model->scene->mesh_count, NULL, &model->decoded, error));
    model->meshes = model->decoded.meshes;
    model->mesh_count = model->decoded.mesh_count;
    return DAPPLE_OK;
}

void bench_model_close(bench_model *model) {
    dp_decoded_meshes_free(&model->decoded, NULL);
    dp_free(NULL, (char *)model->name);
    dapple_scene_destroy(model->scene);
}
