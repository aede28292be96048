/* Where a glTF material gets its colour, and with it its alpha, and how that texture is sampled. */
#ifndef DP_SCENE_SAMPLING_H
#define DP_SCENE_SAMPLING_H

#include "scene/material/images.h"

#define DP_SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"

enum {
    DP_MAX_MODELS = 2,
    DP_MAX_SOURCES = 8
};

/* The colour of one shading model: metallic-roughness or specular-glossiness. */
typedef struct dp_shading_model {
    bool specular;
    double factor[4];
    const json_t *texture_info; /* or NULL */
} dp_shading_model;

/* The models that a renderer may use for a material, the preferred one first. Returns how many. */
uint32_t dp_read_models(dp_gltf *gltf, const json_t *material, dp_shading_model models[DP_MAX_MODELS]);

static inline const char *dp_factor_key(const dp_shading_model *model) {
    return model->specular ? "diffuseFactor" : "baseColorFactor";
}

/* A texture as one shading model reads it. */
typedef struct dp_sampling {
    dapple_sampler sampler; /* with the filter for magnifying */
    dapple_filter min_filter;
    float uv_transform[2][3];
    uint32_t uv_set;
    dp_scene_image *images[DP_MAX_SOURCES]; /* each one that a renderer may pick */
    uint32_t image_count;
} dp_sampling;

/* `info` is a model's texture_info. */
dp_sampling dp_read_sampling(dp_gltf *gltf, const dp_images *images, const json_t *info,
                             dapple_source wanted);

#endif
