/* All that a renderer needs of a scene. */
#include "base/memory.h"
#include "scene/gltf/draco.h"
#include "scene/gltf/json.h"
#include "scene/material/alpha_tests.h"
#include "scene/read/meshes.h"

#include <string.h>

typedef struct geometry_reader {
    dp_scene *scene;
    dp_gltf *gltf;
    dapple_geometry *geometry;
    dapple_drawable *drawables;
    dapple_color_texture *textures;
    uint32_t *uv_sets; /* for each material */
    dapple_encoded_image *images;
    uint32_t *image_places; /* for each of the scene's images, 1 + its place in `images`, or 0 */
    dapple_instance *instances;
    dapple_scene_camera *cameras;
} geometry_reader;

/* The number of the first of the texture's images that can be decoded, or DAPPLE_NONE. */
static uint32_t add_image(geometry_reader *job, const dp_sampling *sampling) {
    dp_scene_image *image = NULL;
    for (uint32_t i = 0; i < sampling->image_count; i++)
        if (dp_probe_image(job->gltf, image = sampling->images[i]))
            break;
    if (!image)
        return DAPPLE_NONE;
    if (image->status != DAPPLE_OK) {
        /* Loading has warned of those that are missing. */
        if (image->status != DAPPLE_ERROR_IO || image->uri.exists)
            dp_gltf_warn(job->gltf, "drawn-white", "a colour texture is drawn white: %s", image->problem);
        return DAPPLE_NONE;
    }
    uint32_t *place = &job->image_places[image->number];
    if (!*place) {
        const dp_bytes bytes = dp_keep_image(job->gltf, image);
        job->images[job->geometry->image_count] = (dapple_encoded_image){image->name, bytes.data, bytes.size};
        *place = ++job->geometry->image_count;
    }
    return *place - 1;
}

static void add_textures(geometry_reader *job) {
    for (uint32_t m = 0; m < job->scene->view.material_count && !dp_failed(job->gltf); m++) {
        const dp_gltf_material *material = &job->scene->materials.items[m];
        dp_shading_model models[DP_MAX_MODELS];
        dp_read_models(job->gltf, material->json, models);
        const dp_sampling color = dp_read_sampling(job->gltf, &job->scene->images, models[0].texture_info,
                                                   material->settings.source);
        job->textures[m] = (dapple_color_texture){.image = add_image(job, &color), .sampler = color.sampler};
        memcpy(job->textures[m].uv_transform, color.uv_transform, sizeof color.uv_transform);
        job->uv_sets[m] = color.uv_set;
    }
}

static const float *float_attribute(dp_gltf *gltf, const dp_gltf_primitive *primitive, const char *name,
                                    uint32_t width) {
    dp_accessor *accessor = dp_primitive_attribute(gltf, primitive, name, width, width);
    return accessor ? dp_accessor_floats(gltf, accessor) : NULL;
}

static const float *rgba_colors(dp_gltf *gltf, const dp_gltf_primitive *primitive) {
    dp_accessor *accessor = dp_primitive_attribute(gltf, primitive, "COLOR_0", 3, 4);
    if (!accessor || accessor->width == 4)
        return accessor ? dp_accessor_floats(gltf, accessor) : NULL;
    float *colors = dp_keep_decoded(gltf, primitive->json, primitive->vertex_count, 4 * sizeof *colors);
    for (uint32_t v = 0; colors && v < primitive->vertex_count; v++) {
        dp_accessor_element(accessor, v, colors + 4 * (size_t)v);
        colors[4 * (size_t)v + 3] = 1;
    }
    return colors;
}

static dapple_surface alpha_surface(geometry_reader *job, const dp_gltf_primitive *primitive,
                                    uint32_t index) {
    if (!dp_has_alpha_test(&job->scene->materials, index))
        return (dapple_surface){0};
    const dp_gltf_material *material = dp_material_tests(&job->scene->materials, index);
    if (dp_failed(job->gltf))
        return (dapple_surface){0};
    dapple_surface surface = dp_make_surface(job->gltf, primitive, material->tests);
    /* Renderers read a missing attribute as zeros. */
    if (surface.material->texture && !surface.uvs.data)
        surface.uvs = (dapple_attribute){dp_keep(job->gltf, primitive->vertex_count, 2), 2, DAPPLE_UNORM8};
    return surface;
}

static dapple_drawable make_drawable(geometry_reader *job, uint32_t number) {
    dp_gltf *gltf = job->gltf;
    const dp_gltf_primitive *primitive = &job->scene->primitives.items[number];
    const uint32_t material = job->scene->public_primitives[number].material;
    dapple_drawable drawable = {primitive->triangle_count, .vertex_count = primitive->vertex_count};
    job->scene->public_primitives[number].triangle_count = primitive->triangle_count;
    if (!primitive->triangle_count)
        return drawable;
    drawable.indices = dp_primitive_list(gltf, primitive);
    drawable.positions = float_attribute(gltf, primitive, "POSITION", 3);
    drawable.normals = float_attribute(gltf, primitive, "NORMAL", 3);
    drawable.uvs = float_attribute(gltf, primitive, dp_uv_set_name(job->uv_sets[material]).text, 2);
    drawable.colors = rgba_colors(gltf, primitive);
    drawable.alpha = alpha_surface(job, primitive, material);
    return drawable;
}

static void store_as_floats(const dp_affine *world, float transform[3][4]) {
    for (int i = 0; i < 12; i++)
        transform[i / 4][i % 4] = (float)world->m[i / 4][i % 4];
}

static void add_instance(void *context, uint32_t mesh, const dp_affine *world) {
    geometry_reader *job = context;
    const uint32_t *first = job->scene->primitives.first;
    dapple_instance *instance = &job->instances[job->geometry->instance_count++];
    *instance = (dapple_instance){
        .gltf_mesh = mesh, .first_primitive = first[mesh], .primitive_count = first[mesh + 1] - first[mesh]};
    store_as_floats(world, instance->transform);
}

static void add_camera(geometry_reader *job, const dp_gltf_node *node) {
    dp_gltf *gltf = job->gltf;
    const uint32_t index = dp_json_reference(gltf, node->json, "camera", "cameras");
    const json_t *json = dp_list_item(gltf, "cameras", index);
    if (!json)
        return;
    const json_t *orthographic = dp_json_object(gltf, json, "orthographic");
    dapple_scene_camera *camera = &job->cameras[job->geometry->camera_count++];
    camera->name = dp_json_name(gltf, json_object_get(json, "name") ? json : node->json, "camera", index);
    camera->orthographic = orthographic != NULL;
    camera->half_height = (float)dp_json_real(gltf, orthographic, "ymag", 1);
    camera->y_fov = (float)dp_json_real(gltf, dp_json_object(gltf, json, "perspective"), "yfov", 1);
    store_as_floats(&node->world, camera->transform);
}

static void place_nodes(geometry_reader *job) {
    const dp_gltf_nodes *nodes = &job->scene->nodes;
    /* A file with no nodes is a library of meshes, each shown once. */
    const uint32_t loose = nodes->count ? 0 : dp_list_size(job->gltf, "meshes");
    uint32_t instances = loose, cameras = 0;
    for (const dp_gltf_node *node = nodes->items; node < nodes->items + nodes->count; node++) {
        instances += node->shown ? node->instance_count : 0;
        cameras += json_object_get(node->json, "camera") != NULL;
    }
    job->instances = dp_keep_decoded(job->gltf, NULL, instances, sizeof *job->instances);
    job->cameras = dp_keep(job->gltf, cameras, sizeof *job->cameras);
    if (dp_failed(job->gltf))
        return;
    for (uint32_t m = 0; m < loose; m++)
        add_instance(job, m, &dp_identity);
    for (const dp_gltf_node *node = nodes->items; node < nodes->items + nodes->count; node++) {
        if (node->shown && node->instance_count)
            dp_visit_instances(job->gltf, nodes, node, add_instance, job);
        if (node->shown)
            add_camera(job, node);
    }
}

static void decompress_all(dp_scene *scene, const dapple_host *host) {
    for (uint32_t p = 0; p < scene->primitives.count; p++)
        scene->primitives.items[p].wanted = true;
    dp_workers workers;
    dp_workers_init(&workers, host);
    dp_decompress_primitives(&scene->gltf, &scene->primitives, &workers);
    dp_workers_destroy(&workers);
}

static const dapple_geometry *make_geometry(dp_scene *scene, const dapple_host *host) {
    dp_gltf *gltf = &scene->gltf;
    geometry_reader job = {.scene = scene, .gltf = gltf, .geometry = dp_keep(gltf, 1, sizeof *job.geometry)};
    job.drawables = dp_keep(gltf, scene->primitives.count, sizeof *job.drawables);
    job.textures = dp_keep(gltf, scene->view.material_count, sizeof *job.textures);
    job.uv_sets = dp_keep(gltf, scene->view.material_count, sizeof *job.uv_sets);
    job.images = dp_keep(gltf, scene->images.count, sizeof *job.images);
    job.image_places = dp_keep(gltf, scene->images.count, sizeof *job.image_places);
    decompress_all(scene, host);
    add_textures(&job);
    for (uint32_t p = 0; p < scene->primitives.count && !dp_failed(gltf); p++)
        job.drawables[p] = make_drawable(&job, p);
    place_nodes(&job);
    if (dp_failed(gltf))
        return NULL;
    job.geometry->drawables = job.drawables;
    job.geometry->textures = job.textures;
    job.geometry->images = job.images;
    job.geometry->instances = job.instances;
    job.geometry->cameras = job.cameras;
    return job.geometry;
}

dapple_status dapple_scene_geometry(dapple_scene *scene, const dapple_host *host,
                                    const dapple_geometry **geometry, dapple_error *error) {
    dp_scene *owner = (dp_scene *)scene;
    if (!scene || !geometry || owner->purpose == DAPPLE_SCENE_MICROMAPS_ONLY)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "dapple_scene_geometry needs `geometry`, and a scene that was loaded with it");
    if (!owner->geometry)
        owner->geometry = make_geometry(owner, host);
    *geometry = owner->geometry;
    return dp_scene_end_call(owner, error);
}
