#include "scene/read/materials.h"

#include "scene/gltf/json.h"
#include "scene/read/scene.h"

#include <math.h>
#include <string.h>

enum {
    GL_NEAREST = 9728,
    GL_NEAREST_MIPMAP_NEAREST = 9984,
    GL_NEAREST_MIPMAP_LINEAR = 9986,
    GL_REPEAT = 10497,
    GL_CLAMP_TO_EDGE = 33071,
    GL_MIRRORED_REPEAT = 33648
};

static dp_shading read_shading(dp_gltf *gltf, const json_t *json, const char *factor, const char *texture) {
    dp_shading model = {{1, 1, 1, 1}, dp_json_object(gltf, json, texture)};
    dp_json_numbers(gltf, json, factor, model.factor, 4);
    return model;
}

uint32_t dp_read_models(dp_gltf *gltf, const json_t *material, dp_shading models[DP_MAX_MODELS]) {
    const json_t *metallic = dp_json_object(gltf, material, "pbrMetallicRoughness");
    const json_t *specular = dp_json_extension(gltf, material, DP_SPECULAR_GLOSSINESS);
    uint32_t count = 0;
    if (specular)
        models[count++] = read_shading(gltf, specular, "diffuseFactor", "diffuseTexture");
    const bool has_fallback =
        json_object_get(metallic, "baseColorTexture") || json_object_get(metallic, "baseColorFactor");
    if (!specular || (has_fallback && !dp_gltf_requires(gltf, DP_SPECULAR_GLOSSINESS)))
        models[count++] = read_shading(gltf, metallic, "baseColorFactor", "baseColorTexture");
    return count;
}

static bool is_transmissive(dp_gltf *gltf, const json_t *material) {
    const json_t *clear = dp_json_extension(gltf, material, "KHR_materials_transmission");
    const json_t *diffuse = dp_json_extension(gltf, material, "KHR_materials_diffuse_transmission");
    return dp_json_real(gltf, clear, "transmissionFactor", 0) > 0 ||
           dp_json_real(gltf, diffuse, "diffuseTransmissionFactor", 0) > 0;
}

static dapple_scene_material describe(dp_gltf *gltf, const json_t *json, uint32_t index) {
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
    dapple_scene_material described = {.name = "default material"};
    if (json)
        described.name = dp_json_name(gltf, json, "material", index);
    described.mode = described.file_mode = (dapple_alpha_mode)dp_json_choice(gltf, json, "alphaMode", modes);
    described.cutoff = (float)dp_json_real(gltf, json, "alphaCutoff", DP_DEFAULT_CUTOFF);
    described.double_sided = dp_json_flag(gltf, json, "doubleSided");
    described.transmissive = is_transmissive(gltf, json);
    dp_shading models[DP_MAX_MODELS];
    dp_read_models(gltf, json, models);
    for (int i = 0; i < 4; i++)
        described.base_color[i] = (float)models[0].factor[i];
    return described;
}

dapple_material_settings dp_resolve_material(const dp_scene *scene, uint32_t index,
                                             dapple_material *material) {
    const char *name = json_string_value(json_object_get(scene->materials[index].json, "name"));
    return dapple_settings_resolve(scene->settings, index, name, material);
}

void dp_read_materials(dp_scene *scene) {
    dp_gltf *gltf = &scene->gltf;
    const uint32_t count = dp_list_size(gltf, "materials") + 1;
    scene->materials = dp_keep(gltf, count, sizeof *scene->materials);
    scene->view.materials = scene->public_materials = dp_keep(gltf, count, sizeof *scene->public_materials);
    scene->view.material_count = count;
    for (uint32_t m = 0; m < count && !dp_failed(gltf); m++) {
        dp_material *material = &scene->materials[m];
        material->json = dp_list_item(gltf, "materials", m);
        material->cutoffs = material->factors = (dp_span){INFINITY, -INFINITY};
        material->settings = dp_resolve_material(scene, m, NULL);
        scene->public_materials[m] = describe(gltf, material->json, m);
        const dapple_alpha_mode mode = scene->public_materials[m].file_mode;
        if (mode != DAPPLE_ALPHA_OPAQUE && material->settings.skip)
            material->unwanted = "the settings skip it";
        else if (mode == DAPPLE_ALPHA_BLEND && material->settings.blend == DAPPLE_BLEND_SKIP)
            material->unwanted = "the settings skip blended materials";
    }
}

static dapple_wrap read_wrap(dp_gltf *gltf, const json_t *sampler, const char *key) {
    const uint32_t wrap = dp_json_count(gltf, sampler, key, GL_REPEAT);
    if (wrap != GL_REPEAT && wrap != GL_CLAMP_TO_EDGE && wrap != GL_MIRRORED_REPEAT)
        dp_damaged(gltf, sampler, key, "must be 10497, 33071 or 33648");
    return wrap == GL_REPEAT          ? DAPPLE_WRAP_REPEAT
           : wrap == GL_CLAMP_TO_EDGE ? DAPPLE_WRAP_CLAMP
                                      : DAPPLE_WRAP_MIRROR;
}

static dapple_filter read_filter(dp_gltf *gltf, const json_t *sampler, const char *key,
                                 dapple_filter absent) {
    const uint32_t filter = dp_json_count(gltf, sampler, key, 0);
    if (filter == GL_NEAREST || filter == GL_NEAREST_MIPMAP_NEAREST || filter == GL_NEAREST_MIPMAP_LINEAR)
        return DAPPLE_FILTER_NEAREST;
    return filter ? DAPPLE_FILTER_LINEAR : absent;
}

static void read_transform(dp_gltf *gltf, const json_t *info, dp_color_source *color) {
    const json_t *json = dp_json_extension(gltf, info, "KHR_texture_transform");
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    dp_json_numbers(gltf, json, "offset", offset, 2);
    dp_json_numbers(gltf, json, "scale", scale, 2);
    const double angle = dp_json_real(gltf, json, "rotation", 0), c = cos(angle), s = sin(angle);
    const float transform[2][3] = {{(float)(c * scale[0]), (float)(s * scale[1]), (float)offset[0]},
                                   {(float)(0 - s * scale[0]), (float)(c * scale[1]), (float)offset[1]}};
    memcpy(color->uv_transform, transform, sizeof transform);
    color->uv_set = dp_json_count(gltf, json, "texCoord", dp_json_count(gltf, info, "texCoord", 0));
}

static void add_source(dp_scene *scene, const json_t *json, dp_sampling *read) {
    const uint32_t image = dp_json_reference(&scene->gltf, json, "source", "images");
    if (image != DAPPLE_NONE && read->image_count == DP_MAX_SOURCES)
        dp_fail_at(&scene->gltf, DAPPLE_ERROR_LIMIT, json, NULL,
                   "a texture may have no more than %d images; remove some", DP_MAX_SOURCES);
    else if (image != DAPPLE_NONE)
        read->images[read->image_count++] = scene->images.items[image];
}

/* Any extension with a `source` offers another image: WebP, DDS, KTX2, and those to come. */
static void list_sources(dp_scene *scene, const json_t *texture, dapple_source wanted, dp_sampling *read) {
    if (wanted != DAPPLE_SOURCE_COMPRESSED)
        add_source(scene, texture, read);
    if (wanted == DAPPLE_SOURCE_FALLBACK && read->image_count)
        return;
    json_t *extensions = dp_json_object(&scene->gltf, texture, "extensions");
    const char *name;
    const json_t *extension;
    json_object_foreach(extensions, name, extension) {
        if (json_is_number(json_object_get(extension, "source")))
            add_source(scene, extension, read);
    }
    if (!read->image_count)
        add_source(scene, texture, read);
}

dp_sampling dp_read_sampling(dp_scene *scene, const json_t *info, dapple_source wanted) {
    dp_gltf *gltf = &scene->gltf;
    dp_sampling read = {0};
    if (info)
        dp_json_need(gltf, info, "index");
    const json_t *texture = dp_json_follow(gltf, info, "index", "textures");
    const json_t *sampler = dp_json_follow(gltf, texture, "sampler", "samplers");
    read.color.sampler.filter = read_filter(gltf, sampler, "magFilter", DAPPLE_FILTER_LINEAR);
    read.min_filter = read_filter(gltf, sampler, "minFilter", read.color.sampler.filter);
    read.color.sampler.wrap_u = read_wrap(gltf, sampler, "wrapS");
    read.color.sampler.wrap_v = read_wrap(gltf, sampler, "wrapT");
    read_transform(gltf, info, &read.color);
    list_sources(scene, texture, wanted, &read);
    return read;
}

dp_color_source dp_material_color(dp_scene *scene, uint32_t index) {
    const dp_material *material = &scene->materials[index];
    dp_shading models[DP_MAX_MODELS];
    dp_read_models(&scene->gltf, material->json, models);
    dp_sampling read = dp_read_sampling(scene, models[0].texture_info, material->settings.source);
    for (uint32_t i = 0; i < read.image_count; i++) {
        read.color.image = read.images[i];
        if (dp_probe_image(&scene->gltf, read.images[i]))
            break;
    }
    return read.color;
}
