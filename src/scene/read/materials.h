/* glTF materials as alpha tests. One material can stand for several, all of which a state must satisfy:
 * a renderer may pick another of its images or shading models, and its factor may animate. */
#ifndef DP_SCENE_MATERIALS_H
#define DP_SCENE_MATERIALS_H

#include "scene/read/images.h"

#define DP_SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"
#define DP_DEFAULT_CUTOFF 0.5f

enum {
    DP_MAX_MODELS = 2,
    DP_MAX_SOURCES = 8
};

/* The values that something takes. Empty while low > high. */
typedef struct dp_span {
    float low, high;
} dp_span;

typedef struct dp_alpha_test {
    dapple_material material;
    uint32_t uv_set;
    bool vertex_alpha; /* COLOR_0 counts */
} dp_alpha_test;

typedef struct dp_material {
    const json_t *json; /* NULL for the default material */
    dapple_material_settings settings;
    dp_span cutoffs, factors; /* that animations reach */
    const char *unwanted;     /* why the settings leave it out, or NULL */
    const char *unprovable;   /* why no state can be known, or NULL */

    /* From dp_material_tests(). The first is the one to draw. */
    const dp_alpha_test *tests;
    uint32_t test_count;
    const dp_scene_image *unreadable; /* an image that they need and had to leave out, or NULL */
} dp_material;

/* How a material reads its colour texture, by the shading model that it prefers. */
typedef struct dp_color_source {
    dp_scene_image *image; /* the first that can be decoded, else any, else NULL */
    dapple_sampler sampler;
    float uv_transform[2][3];
    uint32_t uv_set;
} dp_color_source;

/* The colour of one shading model: metallic-roughness or specular-glossiness. */
typedef struct dp_shading {
    double factor[4];
    const json_t *texture_info;
} dp_shading;

/* A texture as one shading model reads it, with each image that a renderer may pick. */
typedef struct dp_sampling {
    dp_color_source color; /* but for its image */
    dapple_filter min_filter;
    dp_scene_image *images[DP_MAX_SOURCES];
    uint32_t image_count;
} dp_sampling;

struct dp_scene;

/* Those that a renderer may use, the preferred one first. Returns how many. */
uint32_t dp_read_models(dp_gltf *gltf, const json_t *material, dp_shading models[DP_MAX_MODELS]);

/* `info` may be NULL. */
dp_sampling dp_read_sampling(struct dp_scene *scene, const json_t *info, dapple_source wanted);

/* dapple_settings_resolve() for one of the scene's materials. */
dapple_material_settings dp_resolve_material(const struct dp_scene *scene, uint32_t index,
                                             dapple_material *material);

/* Describes every material, and opens no image. */
void dp_read_materials(struct dp_scene *scene);

/* Adds to the materials what KHR_animation_pointer does to them. */
void dp_read_animations(struct dp_scene *scene);

/* Makes a material's tests, once. An opaque one gets a test that always passes. */
const dp_material *dp_material_tests(struct dp_scene *scene, uint32_t index);

dp_color_source dp_material_color(struct dp_scene *scene, uint32_t index);

#endif
