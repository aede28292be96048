#include "scene/read/meshes.h"

#include "base/memory.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/draco.h"
#include "scene/gltf/json.h"
#include "scene/gltf/micromap_extension.h"
#include "scene/gltf/open.h"
#include "scene/material/alpha_tests.h"

/* Whether a morph target changes the numbers of an attribute from `first` on. */
static bool morphs(dp_gltf *gltf, const dp_gltf_primitive *primitive, const char *name, uint32_t first) {
    const json_t *targets = dp_json_objects(gltf, primitive->json, "targets");
    for (size_t t = 0; t < json_array_size(targets); t++) {
        dp_accessor *moves = dp_accessor_at(gltf, json_array_get(targets, t), name);
        if (dp_accessor_load(gltf, moves, 2, 4) && dp_accessor_scan(moves)->not_zero >> first)
            return true;
    }
    return false;
}

static const char *why_test_is_unbakeable(dp_gltf *gltf, const dp_gltf_primitive *primitive,
                                          const dp_material_test *test) {
    const dp_attribute_name uvs = dp_uv_set_name(test->uv_set);
    const dp_accessor *accessor = dp_accessor_at(gltf, primitive->attributes, uvs.text);
    if (test->material.texture && accessor && dp_json_extension(gltf, accessor->json, "MPEG_accessor_timed"))
        return "its UVs are streamed";
    if (test->material.texture && !accessor)
        return dp_keep_text(gltf, "a primitive lacks %s, which the texture reads; export it with its UVs",
                            uvs.text);
    if (test->material.texture && morphs(gltf, primitive, uvs.text, 0))
        return "a morph target moves the UVs";
    if (test->vertex_alpha && morphs(gltf, primitive, "COLOR_0", 3))
        return "a morph target changes the vertex alpha";
    return NULL;
}

/* Why no state can be known for a primitive, or NULL. If it is `checked` against stored micromaps, an image
 * in an unsupported format is an error. */
static const char *why_unbakeable(dp_scene *scene, uint32_t number, bool checked) {
    const dp_gltf_primitive *primitive = &scene->primitives.items[number];
    const dp_material_list list = scene->material_lists[number];
    const char *reason = NULL;
    for (uint32_t m = 0; m < list.count; m++) {
        const dp_gltf_material *material = dp_material_tests(&scene->materials, list.items[m]);
        const dp_scene_image *image = material->unreadable;
        if (image && (checked || image->status != DAPPLE_ERROR_UNSUPPORTED))
            dp_fail_at(&scene->gltf, image->status, image->json, NULL, "the alpha of material '%s': %s",
                       scene->view.materials[list.items[m]].name, image->problem);
        reason = reason ? reason : image ? image->problem : material->unbakeable;
        for (uint32_t t = 0; !reason && t < material->test_count; t++)
            reason = why_test_is_unbakeable(&scene->gltf, primitive, &material->tests[t]);
    }
    if (!reason && primitive->draco && primitive->topology != DAPPLE_TRIANGLE_LIST)
        reason = "a strip that Draco holds cannot become a list; export it as triangles";
    return reason;
}

static bool has_stored_micromap(dp_scene *scene, uint32_t number) {
    return scene->purpose != DAPPLE_SCENE_TO_BAKE &&
           dp_stored_attachment(&scene->gltf, &scene->primitives.items[number]);
}

static const char *material_name(const dp_scene *scene, uint32_t number) {
    return scene->view.materials[*scene->material_lists[number].items].name;
}

static bool becomes_mesh(dp_scene *scene, uint32_t number) {
    dapple_scene_primitive *described = &scene->public_primitives[number];
    const dp_material_list list = scene->material_lists[number];
    if (has_stored_micromap(scene, number))
        return true;
    if (!list.tested || !described->triangle_count)
        return false;
    for (uint32_t m = 0; m < list.count; m++)
        if ((described->skipped = scene->materials.items[list.items[m]].skip_reason))
            return false;
    described->skipped = why_unbakeable(scene, number, false);
    if (described->skipped)
        dp_gltf_warn(&scene->gltf, "unbaked", "material '%s' is left unbaked: %s",
                     material_name(scene, number), described->skipped);
    return !described->skipped;
}

dapple_surface dp_make_surface(dp_gltf *gltf, const dp_gltf_primitive *primitive,
                               const dp_material_test *test) {
    dapple_surface surface = {.material = &test->material};
    dp_accessor *uvs = NULL, *colors = NULL;
    if (test->material.texture)
        uvs = dp_primitive_attribute(gltf, primitive, dp_uv_set_name(test->uv_set).text, 2, 2);
    if (test->vertex_alpha)
        colors = dp_primitive_attribute(gltf, primitive, "COLOR_0", 3, 4);
    if (uvs)
        surface.uvs = dp_accessor_attribute(gltf, uvs, 0);
    if (colors && colors->width == 4)
        surface.vertex_alpha = dp_accessor_attribute(gltf, colors, 3);
    return surface;
}

static const dapple_material *keep_material(dp_gltf *gltf, dapple_material material) {
    dapple_material *kept = dp_keep(gltf, 1, sizeof *kept);
    if (kept)
        *kept = material;
    return kept;
}

/* Makes the verifier refuse every known state of a micromap that should not have been baked. */
static dapple_surface unknowable_surface(dp_scene *scene, uint32_t number, const char *reason) {
    dp_gltf_warn(&scene->gltf, "wrong-micromaps",
                 "material '%s' has micromaps, but no state can be right: %s", material_name(scene, number),
                 reason);
    dapple_material material = dapple_mask_material(NULL, 0);
    material.opaque_from = 2;
    return (dapple_surface){.material = keep_material(&scene->gltf, material)};
}

/* Returns how many it made: no more than two for each test. */
static uint32_t make_surfaces(dp_gltf *gltf, const dp_gltf_primitive *primitive,
                              const dp_gltf_material *material, dapple_surface *surfaces) {
    uint32_t count = 0;
    for (uint32_t t = 0; t < material->test_count; t++) {
        const dapple_surface surface = dp_make_surface(gltf, primitive, &material->tests[t]);
        if (surface.material->texture && !surface.uvs.data)
            continue;
        surfaces[count++] = surface;
        if (material->vertex_alpha_is_optional && surface.vertex_alpha.data && !dp_failed(gltf) &&
            dp_accessor_scan(dp_primitive_attribute(gltf, primitive, "COLOR_0", 4, 4))->not_one >> 3)
            surfaces[count++] = (dapple_surface){surface.material, surface.uvs, {0}};
    }
    return count;
}

void dp_add_surfaces(dp_scene *scene, uint32_t mesh_number) {
    dp_gltf *gltf = &scene->gltf;
    const uint32_t number = scene->view.mesh_primitives[mesh_number];
    const dp_gltf_primitive *primitive = &scene->primitives.items[number];
    const dp_material_list list = scene->material_lists[number];
    const bool stored = has_stored_micromap(scene, number);
    const char *reason = stored ? why_unbakeable(scene, number, true) : NULL;
    size_t room = 1;
    for (uint32_t m = 0; m < list.count; m++)
        room += 2 * (size_t)dp_material_tests(&scene->materials, list.items[m])->test_count;
    dapple_surface *surfaces = dp_keep(gltf, room, sizeof *surfaces);
    if (dp_failed(gltf))
        return;
    uint32_t count = 0;
    for (uint32_t m = 0; m < list.count; m++) {
        scene->materials.items[list.items[m]].baked = true;
        count += make_surfaces(gltf, primitive, &scene->materials.items[list.items[m]], surfaces + count);
    }
    if (reason)
        surfaces[count++] = unknowable_surface(scene, number, reason);
    if (dp_failed(gltf) || !surfaces[0].material)
        return;
    dapple_mesh *mesh = &scene->meshes[mesh_number];
    mesh->surface = surfaces[0];
    mesh->variants = count > 1 ? surfaces + 1 : NULL;
    mesh->variant_count = count - 1;
    mesh->priority = scene->materials.items[*list.items].settings.priority;
    if (stored && scene->materials.foreign_bake && dp_stored_is_two_state(gltf, primitive)) {
        dapple_material material = *surfaces[0].material;
        material.format = DAPPLE_FORMAT_2_STATE;
        mesh->surface.material = keep_material(gltf, material);
    }
}

/* Compression reorders triangles and corners, and micromaps can follow only one order. */
static void warn_of_fallback(dp_gltf *gltf, const dp_gltf_primitive *primitive) {
    if (!dp_primitive_is_compressed(gltf, primitive))
        return;
    const char *extension =
        primitive->draco ? DP_DRACO_EXTENSION : gltf->views[primitive->indices->view].compression;
    if (!dp_gltf_requires(gltf, extension))
        dp_gltf_warn(gltf, "compression-fallback",
                     "micromaps follow the order of the triangles that %s decodes; a renderer that reads the "
                     "uncompressed fallback must not use them",
                     extension);
}

static void make_mesh(dp_scene *scene, uint32_t mesh) {
    const dp_gltf_primitive *primitive = dp_mesh_primitive(scene, mesh);
    if (scene->purpose == DAPPLE_SCENE_MICROMAPS_ONLY) {
        scene->meshes[mesh].triangle_count = dp_stored_triangle_count(&scene->gltf, primitive);
        return;
    }
    scene->meshes[mesh] = dp_primitive_triangles(&scene->gltf, primitive);
    dp_add_surfaces(scene, mesh);
    warn_of_fallback(&scene->gltf, primitive);
}

static void choose_meshes(dp_scene *scene, uint32_t *mesh_primitives) {
    uint64_t triangles = 0;
    for (uint32_t p = 0; p < scene->primitives.count && !dp_failed(&scene->gltf); p++) {
        dp_gltf_primitive *primitive = &scene->primitives.items[p];
        const bool baked = becomes_mesh(scene, p);
        const bool weighed = baked || (scene->weigh_skipped && scene->public_primitives[p].skipped);
        primitive->wanted = weighed && scene->purpose != DAPPLE_SCENE_MICROMAPS_ONLY;
        if (baked) {
            scene->public_primitives[p].mesh = scene->view.mesh_count;
            mesh_primitives[scene->view.mesh_count++] = p;
        }
        triangles += weighed ? primitive->triangle_count : 0;
        if (triangles > DAPPLE_MAX_TRIANGLES)
            dp_fail_at(&scene->gltf, DAPPLE_ERROR_LIMIT, primitive->json, NULL,
                       "this takes the alpha-tested triangles past the limit of %u; split the scene",
                       DAPPLE_MAX_TRIANGLES);
    }
}

/* Damage is refused in primitives that are not baked too, where that takes no decompression. */
static void check_other_indices(dp_scene *scene) {
    for (uint32_t p = 0; p < scene->primitives.count && !dp_failed(&scene->gltf); p++) {
        const dp_gltf_primitive *primitive = &scene->primitives.items[p];
        if (!primitive->wanted && !dp_primitive_is_compressed(&scene->gltf, primitive))
            dp_primitive_triangles(&scene->gltf, primitive);
    }
}

void dp_make_meshes(dp_scene *scene, dp_workers *workers) {
    dp_gltf *gltf = &scene->gltf;
    dapple_scene *view = &scene->view;
    uint32_t *mesh_primitives = dp_keep(gltf, view->primitive_count, sizeof *mesh_primitives);
    if (dp_failed(gltf))
        return;
    choose_meshes(scene, mesh_primitives);
    if (scene->purpose != DAPPLE_SCENE_MICROMAPS_ONLY)
        check_other_indices(scene);
    dp_decompress_primitives(gltf, &scene->primitives, workers);
    view->mesh_primitives = mesh_primitives;
    view->meshes = scene->meshes = dp_keep(gltf, view->mesh_count, sizeof *scene->meshes);
    for (uint32_t m = 0; m < view->mesh_count && !dp_failed(gltf); m++) {
        make_mesh(scene, m);
        scene->public_primitives[mesh_primitives[m]].triangle_count = scene->meshes[m].triangle_count;
    }
}
