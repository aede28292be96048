/* Bakes glTF scenes, traces them with OptiX, and checks what the driver makes of the micromaps.
 *
 *     example-optix [--zero-base] [KEY=VALUE...] SCENE...
 *
 * The keys are those of a config, such as blend=mask or states=2. docs/optix.md explains the output. */
#include "example.h"

#include <dapple/settings.h>

#include <stdio.h>

/* Returns the exit status: 0 if the micromaps were right, 1 if not, and 2 if the scene cannot be baked. */
static int run_scene(optix_tracer *tracer, const char *path, const dapple_settings *settings,
                     bool zero_base) {
    const dapple_layout_options for_optix = {.api = DAPPLE_API_OPTIX, .zero_base = zero_base};
    dapple_scene *scene = NULL;
    const dapple_geometry *geometry;
    dapple_set *set = NULL;
    dapple_layout *layout = NULL;
    dapple_error error;
    int status = 0;
    if (dapple_scene_load(path, &(dapple_scene_options){.settings = settings}, NULL, &scene, &error) ||
        dapple_scene_geometry(scene, NULL, &geometry, &error) ||
        dapple_scene_bake(scene, NULL, NULL, &set, &error) ||
        dapple_layout_create(set, &for_optix, NULL, &layout, &error)) {
        fprintf(stderr, "%s\n", error.message);
        status = 2;
    } else if (scene->mesh_count) {
        tracer_load_cutouts(tracer, scene, geometry);
        status = !check_scene(tracer, scene, geometry, set, layout);
        printf("  %-5s  %s\n", status ? "WRONG" : "right", path);
        fflush(stdout);
        release_scene();
    }
    dapple_layout_destroy(layout);
    dapple_set_destroy(set);
    dapple_scene_destroy(scene);
    return status;
}

int main(int count, char **arguments) {
    dapple_settings *settings;
    dapple_error error;
    CHECK(dapple_settings_create(NULL, &settings, NULL));
    int next = 1;
    const bool zero_base = next < count && strcmp(arguments[next], "--zero-base") == 0;
    next += zero_base;
    for (char *equals; next < count && (equals = strchr(arguments[next], '=')); next++) {
        *equals = '\0';
        if (dapple_settings_set(settings, arguments[next], equals + 1, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 2;
        }
    }
    if (next == count) {
        fputs("usage: example-optix [--zero-base] [KEY=VALUE...] SCENE...\n", stderr);
        return 2;
    }

    optix_tracer tracer = tracer_create();
    puts("                       alpha tests                       spoiled states\n"
         "  trian.  records        off         on  differ disagree   differ disagree");
    int worst = 0;
    for (; next < count; next++) {
        const int status = run_scene(&tracer, arguments[next], settings, zero_base);
        worst = status > worst ? status : worst;
    }
    CHECK(optixDeviceContextDestroy(tracer.context));
    dapple_settings_destroy(settings);
    return worst;
}
