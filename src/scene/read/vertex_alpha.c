#include "scene/read/vertex_alpha.h"

#include "base/mesh_arrays.h"

/* Whether some corner would be visible on a texel of alpha 1. The first corner usually settles it. */
static bool any_corner_shows(const dapple_mesh *mesh, const dapple_attribute *alpha,
                             const dapple_material *test) {
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t vertices[3];
        dp_read_corners(mesh, t, vertices);
        for (int c = 0; c < 3; c++)
            if (!(dp_read_vertex_alpha(alpha, vertices[c]) * test->factor < test->transparent_below))
                return true;
    }
    return false;
}

static void check_material(dp_scene *scene, uint32_t mesh, uint32_t index, const dapple_attribute *alpha) {
    const dp_gltf_material *material = &scene->materials.items[index];
    dapple_scene_material *described = &scene->materials.described[index];
    const dapple_material *test = &material->tests->material;
    if (described->mode == DAPPLE_ALPHA_OPAQUE)
        return;
    described->has_vertex_alpha = true;
    if (material->settings.ignore_vertex_alpha) {
        dp_gltf_warn(
            &scene->gltf, "replaced-test",
            "material '%s': the settings ignore the alpha of COLOR_0, so its micromaps are right only for "
            "a renderer that does the same",
            described->name);
    } else if (!described->hidden_by_vertex_alpha && test->factor >= test->transparent_below &&
               !any_corner_shows(&scene->meshes[mesh], alpha, test)) {
        described->hidden_by_vertex_alpha = true;
        dp_gltf_warn(
            &scene->gltf, "vertex-alpha",
            "material '%s' is invisible on '%s', because glTF multiplies its alpha by that of COLOR_0; if "
            "that holds wind or other data, and your renderer ignores it, set `ignore-vertex-alpha`",
            described->name, dapple_scene_mesh_primitive(&scene->view, mesh)->mesh_name);
    }
}

void dp_check_vertex_alpha(dp_scene *scene) {
    dp_gltf *gltf = &scene->gltf;
    for (uint32_t m = 0; m < scene->view.mesh_count && !dp_failed(gltf); m++) {
        dp_accessor *colors = dp_primitive_attribute(gltf, dp_mesh_primitive(scene, m), "COLOR_0", 3, 4);
        if (!colors || colors->width < 4 || !scene->meshes[m].triangle_count)
            continue;
        const dapple_attribute alpha = dp_accessor_attribute(gltf, colors, 3);
        const dp_material_list list = scene->material_lists[scene->view.mesh_primitives[m]];
        for (uint32_t i = 0; i < list.count && !dp_failed(gltf); i++)
            check_material(scene, m, list.items[i], &alpha);
    }
}
