#include "scene/read/describe.h"

#include "scene/gltf/json.h"
#include "scene/material/alpha_tests.h"

#include <string.h>

#define VARIANTS "KHR_materials_variants"

typedef struct material_lister {
    dp_scene *scene;
    dp_gltf *gltf;
    uint32_t variant;                    /* the one that the settings pick, or DAPPLE_NONE */
    uint32_t *materials, material_count; /* of the current primitive */
    bool *is_listed;
} material_lister;

static uint32_t find_variant(dp_scene *scene) {
    dp_gltf *gltf = &scene->gltf;
    const char *name = dapple_settings_variant(scene->settings);
    const json_t *variants = dp_json_objects(gltf, dp_json_extension(gltf, gltf->root, VARIANTS), "variants");
    for (uint32_t v = 0; name && v < json_array_size(variants); v++)
        if (strcmp(dp_json_string(gltf, json_array_get(variants, v), "name", ""), name) == 0)
            return v;
    if (name && json_array_size(variants))
        dp_fail_at(gltf, DAPPLE_ERROR_ARGUMENT, variants, NULL, "none is named '%s'; pick one such as '%s'",
                   name, dp_json_string(gltf, json_array_get(variants, 0), "name", ""));
    else if (name)
        dp_gltf_warn(gltf, "idle-setting",
                     "the settings pick the variant '%s', but the scene has no variants", name);
    return DAPPLE_NONE;
}

static uint32_t material_of(const material_lister *job, const json_t *json) {
    const uint32_t material = dp_json_reference(job->gltf, json, "material", "materials");
    return material == DAPPLE_NONE ? job->scene->view.material_count - 1 : material;
}

static const json_t *mappings_of(dp_gltf *gltf, const dp_gltf_primitive *primitive) {
    return dp_json_objects(gltf, dp_json_extension(gltf, primitive->json, VARIANTS), "mappings");
}

static uint32_t shown_material(const material_lister *job, const dp_gltf_primitive *primitive) {
    const uint32_t own = material_of(job, primitive->json);
    const json_t *mappings = job->variant == DAPPLE_NONE ? NULL : mappings_of(job->gltf, primitive);
    for (size_t m = 0; m < json_array_size(mappings); m++) {
        const json_t *variants = dp_json_array(job->gltf, json_array_get(mappings, m), "variants");
        for (size_t v = 0; v < json_array_size(variants); v++)
            if (json_number_value(json_array_get(variants, v)) == job->variant)
                return material_of(job, json_array_get(mappings, m));
    }
    return own;
}

static void add_material(material_lister *job, uint32_t material) {
    if (material != DAPPLE_NONE && !job->is_listed[material]) {
        job->is_listed[material] = true;
        job->materials[job->material_count++] = material;
    }
}

static void add_alternatives(material_lister *job, const dp_gltf_primitive *primitive) {
    dp_gltf *gltf = job->gltf;
    const json_t *mappings = job->variant == DAPPLE_NONE ? mappings_of(gltf, primitive) : NULL;
    for (size_t m = 0; m < json_array_size(mappings); m++)
        add_material(job, material_of(job, json_array_get(mappings, m)));
    for (uint32_t m = 0, count = job->material_count; m < count; m++) {
        const json_t *json = job->scene->materials.items[job->materials[m]].json;
        const json_t *lower_detail = dp_json_array(gltf, dp_json_extension(gltf, json, "MSFT_lod"), "ids");
        for (size_t i = 0; i < json_array_size(lower_detail); i++)
            add_material(job, dp_json_reference_at(gltf, lower_detail, i, "materials"));
    }
}

static dp_material_list list_materials(material_lister *job, uint32_t number) {
    dp_materials *materials = &job->scene->materials;
    const dapple_scene_primitive *described = &job->scene->public_primitives[number];
    job->material_count = 0;
    add_material(job, described->material);
    add_alternatives(job, &job->scene->primitives.items[number]);
    bool tested = false;
    for (uint32_t m = 0; m < job->material_count; m++) {
        const uint32_t material = job->materials[m];
        job->is_listed[material] = false;
        materials->items[material].used |= described->triangle_count > 0;
        if (!tested && dp_has_alpha_test(materials, material)) {
            job->materials[m] = job->materials[0];
            job->materials[0] = material;
            tested = true;
        }
    }
    uint32_t *kept = job->material_count > 1 ? dp_keep(job->gltf, job->material_count, sizeof *kept) : NULL;
    if (!kept)
        return (dp_material_list){&described->material, 1, tested};
    return (dp_material_list){memcpy(kept, job->materials, job->material_count * sizeof *kept),
                              job->material_count, tested};
}

void dp_describe_primitives(dp_scene *scene) {
    dp_gltf *gltf = &scene->gltf;
    material_lister job = {.scene = scene, .gltf = gltf, .variant = find_variant(scene)};
    const uint32_t count = scene->view.primitive_count = scene->primitives.count;
    const uint32_t mesh_count = dp_list_size(gltf, "meshes");
    uint32_t *instances = dp_keep(gltf, mesh_count, sizeof *instances);
    scene->view.primitives = scene->public_primitives =
        dp_keep(gltf, count, sizeof *scene->public_primitives);
    scene->material_lists = dp_keep(gltf, count, sizeof *scene->material_lists);
    job.materials = dp_keep(gltf, scene->materials.count, sizeof *job.materials);
    job.is_listed = dp_keep(gltf, scene->materials.count, sizeof *job.is_listed);
    if (dp_failed(gltf))
        return;
    for (uint32_t n = 0; n < scene->nodes.count; n++)
        if (scene->nodes.items[n].mesh != DAPPLE_NONE)
            instances[scene->nodes.items[n].mesh] += scene->nodes.items[n].instance_count;
    for (uint32_t m = 0; m < mesh_count; m++) {
        const char *name = dp_json_name(gltf, dp_list_item(gltf, "meshes", m), "mesh", m);
        for (uint32_t p = scene->primitives.first[m]; p < scene->primitives.first[m + 1]; p++) {
            const dp_gltf_primitive *primitive = &scene->primitives.items[p];
            scene->public_primitives[p] =
                (dapple_scene_primitive){.gltf_mesh = m,
                                         .gltf_primitive = primitive->number,
                                         .mesh_name = name,
                                         .material = shown_material(&job, primitive),
                                         .triangle_count = primitive->triangle_count,
                                         .instance_count = instances[m],
                                         .mesh = DAPPLE_NONE};
            if (scene->purpose != DAPPLE_SCENE_MICROMAPS_ONLY)
                scene->material_lists[p] = list_materials(&job, p);
        }
    }
}
