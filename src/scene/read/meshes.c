#include "scene/read/meshes.h"

#include "base/memory.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/draco.h"
#include "scene/gltf/json.h"
#include "scene/gltf/micromap_extension.h"
#include "scene/gltf/open.h"
#include "scene/material/alpha_tests.h"

#include <inttypes.h>
#include <string.h>

#define VARIANTS "KHR_materials_variants"

typedef struct mesh_maker {
    dp_scene *scene;
    dp_gltf *gltf;
    uint32_t variant; /* the one that the settings pick, or DAPPLE_NONE */
    /* The materials that the current primitive may have, each once. If any has an alpha test, the first does.
     */
    uint32_t *materials, material_count;
    bool *is_listed;
} mesh_maker;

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
        dp_gltf_warn(gltf, "the settings pick the variant '%s', but the scene has no variants", name);
    return DAPPLE_NONE;
}

static uint32_t material_of(const mesh_maker *job, const json_t *json) {
    const uint32_t material = dp_json_reference(job->gltf, json, "material", "materials");
    return material == DAPPLE_NONE ? job->scene->view.material_count - 1 : material;
}

static const json_t *mappings_of(dp_gltf *gltf, const dp_gltf_primitive *primitive) {
    return dp_json_objects(gltf, dp_json_extension(gltf, primitive->json, VARIANTS), "mappings");
}

static uint32_t shown_material(const mesh_maker *job, const dp_gltf_primitive *primitive) {
    const json_t *mappings = job->variant == DAPPLE_NONE ? NULL : mappings_of(job->gltf, primitive);
    for (size_t m = 0; m < json_array_size(mappings); m++) {
        const json_t *variants = dp_json_array(job->gltf, json_array_get(mappings, m), "variants");
        for (size_t v = 0; v < json_array_size(variants); v++)
            if (json_number_value(json_array_get(variants, v)) == job->variant)
                return material_of(job, json_array_get(mappings, m));
    }
    return material_of(job, primitive->json);
}

static bool is_tested(const mesh_maker *job, uint32_t material) {
    return job->scene->view.materials[material].file_mode != DAPPLE_ALPHA_OPAQUE;
}

static void add_material(mesh_maker *job, uint32_t material) {
    if (job->is_listed[material])
        return;
    job->is_listed[material] = true;
    job->materials[job->material_count++] = material;
    if (is_tested(job, material) && !is_tested(job, job->materials[0])) {
        job->materials[job->material_count - 1] = job->materials[0];
        job->materials[0] = material;
    }
}

static void list_materials(mesh_maker *job, uint32_t number) {
    while (job->material_count)
        job->is_listed[job->materials[--job->material_count]] = false;
    add_material(job, job->scene->public_primitives[number].material);
    const dp_gltf_primitive *primitive = &job->scene->primitives.items[number];
    const json_t *mappings = job->variant == DAPPLE_NONE ? mappings_of(job->gltf, primitive) : NULL;
    for (size_t m = 0; m < json_array_size(mappings); m++)
        add_material(job, material_of(job, json_array_get(mappings, m)));
}

/* Whether a morph target changes the numbers of an attribute from `first` on. */
static bool morphs(dp_gltf *gltf, const dp_gltf_primitive *primitive, const char *name, uint32_t first) {
    const json_t *targets = dp_json_objects(gltf, primitive->json, "targets");
    for (size_t t = 0; t < json_array_size(targets); t++) {
        dp_accessor *moves = dp_accessor_at(gltf, json_array_get(targets, t), name);
        if (dp_accessor_load(gltf, moves, 2, 4) && dp_accessor_nonzero(moves) >> first)
            return true;
    }
    return false;
}

static const char *why_test_is_unbakeable(dp_gltf *gltf, const dp_gltf_primitive *primitive,
                                          const dp_material_test *test) {
    const dp_attribute_name uvs = dp_uv_set_name(test->uv_set);
    if (test->material.texture && !dp_accessor_at(gltf, primitive->attributes, uvs.text))
        return dp_keep_text(gltf, "a primitive lacks %s, which the texture reads; export it with its UVs",
                            uvs.text);
    if (test->material.texture && morphs(gltf, primitive, uvs.text, 0))
        return "a morph target moves the UVs";
    if (test->vertex_alpha && morphs(gltf, primitive, "COLOR_0", 3))
        return "a morph target changes the vertex alpha";
    return NULL;
}

/* Why no state can be known for the current primitive, or NULL. If it is `checked` against stored
 * micromaps, an image in an unsupported format is an error. */
static const char *why_unbakeable(mesh_maker *job, const dp_gltf_primitive *primitive, bool checked) {
    const char *reason = NULL;
    for (uint32_t w = 0; w < job->material_count; w++) {
        const dp_gltf_material *material = dp_material_tests(&job->scene->materials, job->materials[w]);
        const dp_scene_image *image = material->unreadable;
        if (image && (checked || image->status != DAPPLE_ERROR_UNSUPPORTED))
            dp_fail_at(job->gltf, image->status, image->json, NULL, "the alpha of material '%s': %s",
                       job->scene->view.materials[job->materials[w]].name, image->problem);
        reason = reason ? reason : image ? image->problem : material->unbakeable;
        for (uint32_t t = 0; !reason && t < material->test_count; t++)
            reason = why_test_is_unbakeable(job->gltf, primitive, &material->tests[t]);
    }
    if (!reason && primitive->draco && primitive->topology != DAPPLE_TRIANGLE_LIST)
        reason = "a strip that Draco holds cannot become a list; export it as triangles";
    return reason;
}

static bool has_stored_micromap(const mesh_maker *job, const dp_gltf_primitive *primitive) {
    return job->scene->purpose != DAPPLE_SCENE_TO_BAKE && dp_stored_attachment(job->gltf, primitive);
}

static bool becomes_mesh(mesh_maker *job, uint32_t number) {
    const dp_gltf_primitive *primitive = &job->scene->primitives.items[number];
    dapple_scene_primitive *described = &job->scene->public_primitives[number];
    if (has_stored_micromap(job, primitive))
        return true;
    if (job->scene->purpose == DAPPLE_SCENE_MICROMAPS_ONLY || !primitive->triangle_count)
        return false;
    list_materials(job, number);
    if (!is_tested(job, job->materials[0]))
        return false;
    for (uint32_t w = 0; w < job->material_count; w++)
        if ((described->skipped = job->scene->materials.items[job->materials[w]].skip_reason))
            return false;
    described->skipped = why_unbakeable(job, primitive, false);
    if (described->skipped)
        dp_gltf_warn(job->gltf, "material '%s' is left unbaked: %s",
                     job->scene->view.materials[job->materials[0]].name, described->skipped);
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
static dapple_surface unknowable_surface(mesh_maker *job, const char *reason) {
    dp_gltf_warn(job->gltf, "material '%s' has micromaps, but no state can be right: %s",
                 job->scene->view.materials[job->materials[0]].name, reason);
    dapple_material material = dapple_mask_material(NULL, 0);
    material.opaque_from = 2;
    return (dapple_surface){.material = keep_material(job->gltf, material)};
}

static void add_surfaces(mesh_maker *job, const dp_gltf_primitive *primitive, dapple_mesh *mesh) {
    const bool stored = has_stored_micromap(job, primitive);
    const char *reason = stored ? why_unbakeable(job, primitive, true) : NULL;
    size_t room = 1;
    for (uint32_t w = 0; w < job->material_count; w++)
        room += job->scene->materials.items[job->materials[w]].test_count;
    dapple_surface *surfaces = dp_keep(job->gltf, room, sizeof *surfaces);
    if (dp_failed(job->gltf))
        return;
    uint32_t count = 0;
    for (uint32_t w = 0; w < job->material_count; w++) {
        const dp_gltf_material *material = &job->scene->materials.items[job->materials[w]];
        for (uint32_t t = 0; t < material->test_count; t++) {
            surfaces[count] = dp_make_surface(job->gltf, primitive, &material->tests[t]);
            count += surfaces[count].uvs.data || !material->tests[t].material.texture;
        }
    }
    if (reason)
        surfaces[count++] = unknowable_surface(job, reason);
    if (dp_failed(job->gltf) || !surfaces[0].material)
        return;
    mesh->surface = surfaces[0];
    mesh->variants = count > 1 ? surfaces + 1 : NULL;
    mesh->variant_count = count - 1;
    if (stored && job->scene->materials.foreign_bake && dp_stored_is_two_state(job->gltf, primitive)) {
        dapple_material material = *surfaces[0].material;
        material.format = DAPPLE_FORMAT_2_STATE;
        mesh->surface.material = keep_material(job->gltf, material);
    }
}

/* Compression reorders triangles and corners, and micromaps can follow only one order. */
static void warn_of_fallback(dp_gltf *gltf, const dp_gltf_primitive *primitive) {
    if (!dp_primitive_is_compressed(gltf, primitive))
        return;
    const char *extension =
        primitive->draco ? DP_DRACO_EXTENSION : gltf->views[primitive->indices->view].compression;
    if (!dp_gltf_requires(gltf, extension))
        dp_gltf_warn(gltf,
                     "micromaps follow the order of the triangles that %s decodes; a renderer that reads the "
                     "uncompressed fallback must not use them",
                     extension);
}

static dapple_mesh make_mesh(mesh_maker *job, uint32_t number) {
    const dp_gltf_primitive *primitive = &job->scene->primitives.items[number];
    if (job->scene->purpose == DAPPLE_SCENE_MICROMAPS_ONLY)
        return (dapple_mesh){.triangle_count = dp_stored_triangle_count(job->gltf, primitive)};
    list_materials(job, number);
    dapple_mesh mesh = dp_primitive_triangles(job->gltf, primitive);
    mesh.priority = job->scene->materials.items[job->materials[0]].settings.priority;
    add_surfaces(job, primitive, &mesh);
    warn_of_fallback(job->gltf, primitive);
    return mesh;
}

static void describe_primitives(const mesh_maker *job) {
    dp_scene *scene = job->scene;
    const uint32_t mesh_count = dp_list_size(job->gltf, "meshes");
    uint32_t *instances = dp_keep(job->gltf, mesh_count, sizeof *instances);
    if (!instances)
        return;
    for (uint32_t n = 0; n < scene->nodes.count; n++)
        if (scene->nodes.items[n].mesh != DAPPLE_NONE)
            instances[scene->nodes.items[n].mesh] += scene->nodes.items[n].instance_count;
    for (uint32_t m = 0; m < mesh_count; m++) {
        const char *name = dp_json_name(job->gltf, dp_list_item(job->gltf, "meshes", m), "mesh", m);
        for (uint32_t p = scene->primitives.first[m]; p < scene->primitives.first[m + 1]; p++) {
            const dp_gltf_primitive *primitive = &scene->primitives.items[p];
            scene->public_primitives[p] =
                (dapple_scene_primitive){.gltf_mesh = m,
                                         .gltf_primitive = primitive->number,
                                         .mesh_name = name,
                                         .material = shown_material(job, primitive),
                                         .triangle_count = primitive->triangle_count,
                                         .instance_count = instances[m],
                                         .mesh = DAPPLE_NONE};
        }
    }
}

static void choose_meshes(mesh_maker *job, uint32_t *mesh_primitives) {
    dp_scene *scene = job->scene;
    uint64_t triangles = 0;
    for (uint32_t p = 0; p < scene->primitives.count && !dp_failed(job->gltf); p++) {
        dp_gltf_primitive *primitive = &scene->primitives.items[p];
        if (!becomes_mesh(job, p))
            continue;
        primitive->wanted = scene->purpose != DAPPLE_SCENE_MICROMAPS_ONLY;
        scene->public_primitives[p].mesh = scene->view.mesh_count;
        mesh_primitives[scene->view.mesh_count++] = p;
        triangles += primitive->triangle_count;
        if (triangles > DAPPLE_MAX_TRIANGLES)
            dp_fail_at(job->gltf, DAPPLE_ERROR_LIMIT, primitive->json, NULL,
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
    mesh_maker job = {.scene = scene, .gltf = gltf, .variant = find_variant(scene)};
    view->primitive_count = scene->primitives.count;
    view->primitives = scene->public_primitives =
        dp_keep(gltf, view->primitive_count, sizeof *view->primitives);
    uint32_t *mesh_primitives = dp_keep(gltf, view->primitive_count, sizeof *mesh_primitives);
    job.materials = dp_keep(gltf, view->material_count, sizeof *job.materials);
    job.is_listed = dp_keep(gltf, view->material_count, sizeof *job.is_listed);
    if (dp_failed(gltf))
        return;
    describe_primitives(&job);
    choose_meshes(&job, mesh_primitives);
    if (scene->purpose != DAPPLE_SCENE_MICROMAPS_ONLY)
        check_other_indices(scene);
    dp_decompress_primitives(gltf, &scene->primitives, workers);
    view->mesh_primitives = mesh_primitives;
    view->meshes = scene->meshes = dp_keep(gltf, view->mesh_count, sizeof *scene->meshes);
    for (uint32_t m = 0; m < view->mesh_count && !dp_failed(gltf); m++) {
        scene->meshes[m] = make_mesh(&job, mesh_primitives[m]);
        scene->public_primitives[mesh_primitives[m]].triangle_count = scene->meshes[m].triangle_count;
    }
}
