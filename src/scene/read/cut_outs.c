#include "scene/read/cut_outs.h"

#include "scene/io/json.h"
#include "scene/material/alpha_tests.h"
#include "scene/read/meshes.h"
#include "scene/read/recipe.h"

#include <dapple/coverage.h>

void dp_recall_cut_outs(dp_scene *scene) {
    const json_t *numbers = json_object_get(scene->findings, DP_CUT_OUTS);
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        const uint64_t index = (uint64_t)json_integer_value(json_array_get(numbers, i));
        if (index < scene->materials.count &&
            scene->materials.items[index].settings.blend == DAPPLE_BLEND_AUTO)
            dp_make_mask(&scene->materials, (uint32_t)index);
    }
}

static dp_material_list materials_of(const dp_scene *scene, uint32_t mesh) {
    return scene->material_lists[scene->view.mesh_primitives[mesh]];
}

/* A copy of each mesh for each of its materials that is still to be decided. With NULL it only counts. */
static uint32_t list_candidates(dp_scene *scene, dapple_mesh *meshes, uint32_t *materials) {
    uint32_t count = 0;
    for (uint32_t m = 0; m < scene->view.mesh_count; m++) {
        const dp_material_list list = materials_of(scene, m);
        for (const uint32_t *index = list.items; index < list.items + list.count; index++) {
            const dp_gltf_material *material = &scene->materials.items[*index];
            if (material->settings.blend != DAPPLE_BLEND_AUTO || !scene->view.materials[*index].maskable)
                continue;
            const dapple_surface surface =
                dp_make_surface(&scene->gltf, dp_mesh_primitive(scene, m), material->tests);
            if (meshes && surface.uvs.data) {
                meshes[count] = scene->meshes[m];
                meshes[count].surface = surface;
                meshes[count].variant_count = 0;
                materials[count] = *index;
            }
            count += surface.uvs.data != NULL;
        }
    }
    return count;
}

/* Fills in the scene's coverage for the candidates. False if there is none, or on failure. */
static bool measure(dp_scene *scene, const dapple_host *host) {
    dp_gltf *gltf = &scene->gltf;
    const uint32_t count = list_candidates(scene, NULL, NULL);
    if (!count)
        return false;
    dapple_mesh *meshes = dp_keep(gltf, count, sizeof *meshes);
    uint32_t *materials = dp_keep(gltf, count, sizeof *materials);
    dapple_coverage *parts = dp_keep(gltf, count, sizeof *parts);

    if (dp_failed(gltf))
        return false;
    list_candidates(scene, meshes, materials);
    dapple_error error;
    if (dapple_measure_coverage(meshes, count, host, parts, &error) != DAPPLE_OK) {
        dp_fail_at(gltf, error.status, NULL, NULL, "%s", error.message);
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        dapple_coverage_add(&scene->coverage[materials[i]].sum, &parts[i]);
        scene->coverage[materials[i]].measured = true;
    }
    return true;
}

void dp_find_cut_outs(dp_scene *scene, const dapple_host *host) {
    if (scene->settings_are_stored || !measure(scene, host))
        return;
    const dp_known_coverage *coverage = scene->coverage;
    for (uint32_t m = 0; m < scene->materials.count; m++)
        if (coverage[m].sum.weight > 0 && dapple_is_cut_out(&coverage[m].sum)) {
            dp_make_mask(&scene->materials, m);
            dp_allocated(&scene->gltf, json_array_append_new(dp_json_list(scene->findings, DP_CUT_OUTS),
                                                             json_integer(m)) == 0);
        }
    for (uint32_t m = 0; m < scene->view.mesh_count; m++) {
        const dp_material_list list = materials_of(scene, m);
        bool changed = false;
        for (uint32_t i = 0; i < list.count; i++)
            changed = changed || coverage[list.items[i]].sum.weight > 0;
        if (changed)
            dp_add_surfaces(scene, m);
    }
}
