#include "scene/read/scene.h"

#include "base/memory.h"

#include <inttypes.h>

dapple_status dp_scene_end_call(dp_scene *scene, dapple_error *error) {
    scene->view.warnings = scene->gltf.warnings.items;
    scene->view.warning_kinds = scene->gltf.warning_kinds;
    scene->view.warning_count = (uint32_t)scene->gltf.warnings.count;
    scene->view.files = scene->gltf.files.items;
    scene->view.file_count = (uint32_t)scene->gltf.files.count;
    return dp_hand_over_failure(&scene->gltf, error);
}

void dapple_scene_destroy(dapple_scene *scene) {
    if (!scene)
        return;
    dp_scene *owner = (dp_scene *)scene;
    const dapple_host host = owner->gltf.host;
    dapple_settings_destroy(owner->settings);
    json_decref(owner->findings);
    dp_alpha_textures_destroy(&owner->textures, &owner->images);
    dp_close_images(&owner->gltf, &owner->images);
    dp_gltf_close(&owner->gltf);
    dp_free(&host, owner);
}

const dapple_scene_primitive *dapple_scene_mesh_primitive(const dapple_scene *scene, uint32_t mesh) {
    return &scene->primitives[scene->mesh_primitives[mesh]];
}

static void warn_of_notes(dp_scene *scene, const dapple_bake_notes *notes) {
    if (!notes->broken_triangles)
        return;
    const dapple_scene_primitive *first = dapple_scene_mesh_primitive(&scene->view, notes->first_broken_mesh);
    dp_gltf_warn(&scene->gltf, "broken-triangles",
                 "UVs or vertex alpha are NaN or infinite in %" PRIu32
                 " triangle%s, left unknown; the first is "
                 "triangle %" PRIu32 " of meshes[%" PRIu32 "].primitives[%" PRIu32 "] ('%s')",
                 notes->broken_triangles, notes->broken_triangles == 1 ? "" : "s",
                 notes->first_broken_triangle, first->gltf_mesh, first->gltf_primitive, first->mesh_name);
}

dapple_status dapple_scene_bake(dapple_scene *scene, const dapple_bake_options *options,
                                const dapple_host *host, dapple_set **set, dapple_error *error) {
    dp_scene *owner = (dp_scene *)scene;
    if (!scene || !set || owner->purpose == DAPPLE_SCENE_MICROMAPS_ONLY)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "dapple_scene_bake needs `set`, and a scene that was loaded with its geometry");
    const dapple_bake_options chosen = options ? *options : dapple_settings_bake_options(owner->settings);
    dapple_error failure;
    if (dapple_bake(scene->meshes, scene->mesh_count, &chosen, host, set, &scene->bake_notes, &failure) ==
        DAPPLE_OK)
        warn_of_notes(owner, &scene->bake_notes);
    else
        dp_fail_at(&owner->gltf, failure.status, NULL, NULL, "%s", failure.message);
    if (dp_failed(&owner->gltf)) {
        dapple_set_destroy(*set);
        *set = NULL;
    }
    return dp_scene_end_call(owner, error);
}
