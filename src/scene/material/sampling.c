#include "scene/material/sampling.h"

#include "scene/gltf/json.h"
#include "scene/gltf/open.h"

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

static dp_shading_model read_model(dp_gltf *gltf, const json_t *json, bool specular) {
    dp_shading_model model = {
        specular, {1, 1, 1, 1}, dp_json_object(gltf, json, specular ? "diffuseTexture" : "baseColorTexture")};
    dp_json_numbers(gltf, json, dp_factor_key(&model), model.factor, 4);
    return model;
}

uint32_t dp_read_models(dp_gltf *gltf, const json_t *material, dp_shading_model models[DP_MAX_MODELS]) {
    const json_t *metallic = dp_json_object(gltf, material, "pbrMetallicRoughness");
    const json_t *specular = dp_json_extension(gltf, material, DP_SPECULAR_GLOSSINESS);
    uint32_t count = 0;
    if (specular)
        models[count++] = read_model(gltf, specular, true);
    const bool has_fallback =
        json_object_get(metallic, "baseColorTexture") || json_object_get(metallic, "baseColorFactor");
    if (!specular || (has_fallback && !dp_gltf_requires(gltf, DP_SPECULAR_GLOSSINESS)))
        models[count++] = read_model(gltf, metallic, false);
    return count;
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

static void read_transform(dp_gltf *gltf, const json_t *info, dp_sampling *read) {
    const json_t *json = dp_json_extension(gltf, info, "KHR_texture_transform");
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    dp_json_numbers(gltf, json, "offset", offset, 2);
    dp_json_numbers(gltf, json, "scale", scale, 2);
    const double angle = dp_json_real(gltf, json, "rotation", 0), c = cos(angle), s = sin(angle);
    const float transform[2][3] = {{(float)(c * scale[0]), (float)(s * scale[1]), (float)offset[0]},
                                   {(float)(0 - s * scale[0]), (float)(c * scale[1]), (float)offset[1]}};
    memcpy(read->uv_transform, transform, sizeof transform);
    read->uv_set = dp_json_count(gltf, json, "texCoord", dp_json_count(gltf, info, "texCoord", 0));
}

static void add_source(dp_gltf *gltf, const dp_images *images, const json_t *json, dp_sampling *read) {
    const uint32_t image = dp_json_reference(gltf, json, "source", "images");
    if (image != DAPPLE_NONE && read->image_count == DP_MAX_SOURCES)
        dp_fail_at(gltf, DAPPLE_ERROR_LIMIT, json, NULL,
                   "a texture may have no more than %d images; remove some", DP_MAX_SOURCES);
    else if (image != DAPPLE_NONE)
        read->images[read->image_count++] = images->items[image];
}

/* Any extension with a `source` offers another image: WebP, DDS, KTX2, and those to come. */
static void list_sources(dp_gltf *gltf, const dp_images *images, const json_t *texture, dapple_source wanted,
                         dp_sampling *read) {
    if (wanted != DAPPLE_SOURCE_COMPRESSED)
        add_source(gltf, images, texture, read);
    if (wanted == DAPPLE_SOURCE_FALLBACK && read->image_count)
        return;
    json_t *extensions = dp_json_object(gltf, texture, "extensions");
    const char *name;
    const json_t *extension;
    json_object_foreach(extensions, name, extension) {
        if (json_is_number(json_object_get(extension, "source")))
            add_source(gltf, images, extension, read);
    }
    if (!read->image_count)
        add_source(gltf, images, texture, read);
}

dp_sampling dp_read_sampling(dp_gltf *gltf, const dp_images *images, const json_t *info,
                             dapple_source wanted) {
    dp_sampling read = {0};
    if (info)
        dp_json_need(gltf, info, "index");
    const json_t *texture = dp_json_follow(gltf, info, "index", "textures");
    const json_t *sampler = dp_json_follow(gltf, texture, "sampler", "samplers");
    read.sampler.filter = read_filter(gltf, sampler, "magFilter", DAPPLE_FILTER_LINEAR);
    read.min_filter = read_filter(gltf, sampler, "minFilter", read.sampler.filter);
    read.sampler.wrap_u = read_wrap(gltf, sampler, "wrapS");
    read.sampler.wrap_v = read_wrap(gltf, sampler, "wrapT");
    read_transform(gltf, info, &read);
    list_sources(gltf, images, texture, wanted, &read);
    return read;
}
