/* A scene's materials, with what the settings and the file's animations say about each. */
#ifndef DP_SCENE_MATERIALS_H
#define DP_SCENE_MATERIALS_H

#include "scene/material/alpha_texture.h"
#include "scene/material/sampling.h"
#include "scene/settings/resolve.h"

#include <float.h>
#include <math.h>

#define DP_DEFAULT_CUTOFF 0.5f
#define DP_ANY_CUTOFF FLT_MAX /* the top of the range of a cutoff that could be anything */

/* The values that something takes. Empty while low > high. */
typedef struct dp_value_range {
    float low, high;
} dp_value_range;

/* What the file declares may happen to a material's alpha test while it is shown. */
typedef struct dp_motion {
    dp_value_range cutoffs, factors;
    const char *texture_moves; /* what moves its UVs, as a reason to leave it unbaked; or NULL */
    const char *replaced;      /* the same for what replaces its texture or its whole alpha test */
    bool transmits;
} dp_motion;

static inline dp_motion dp_no_motion(void) {
    return (dp_motion){.cutoffs = {INFINITY, -INFINITY}, .factors = {INFINITY, -INFINITY}};
}

/* One alpha test of a material, and the vertex attributes that it reads. */
typedef struct dp_material_test {
    dapple_material material;
    uint32_t uv_set;
    bool vertex_alpha; /* COLOR_0 counts */
} dp_material_test;

typedef struct dp_gltf_material {
    const json_t *json; /* NULL for the default material */
    dapple_material_settings settings;
    dp_motion motion;
    bool vertex_alpha_is_optional; /* its shader ignores COLOR_0, but a fallback for that shader does not */
    const char *skip_reason;       /* why the settings leave it out, or NULL */
    bool used, baked;              /* by some triangles, and by some mesh */

    /* From dp_material_tests(). The first is the one to draw. */
    const dp_material_test *tests;
    uint32_t test_count;
    const dp_scene_image *unreadable; /* an image that they need and had to leave out, or NULL */
    const char *unbakeable;           /* why else no state can be known, or NULL */
} dp_gltf_material;

typedef struct dp_materials {
    /* Set before dp_read_materials(). */
    dp_gltf *gltf;
    dp_images *images;
    dp_alpha_textures *textures;
    const dapple_settings *settings;
    bool foreign_bake; /* they are read to check micromaps that another baker made */

    /* The file's materials, and then glTF's default one. */
    dp_gltf_material *items;
    dapple_scene_material *described; /* the same, as dapple_scene shows them */
    const char **names;               /* as the file gives them, or NULL */
    dp_key_origins *origins;
    uint32_t count;
} dp_materials;

/* Describes every material, and opens no image. */
void dp_read_materials(dp_materials *materials);

/* The alpha factor when nothing animates it, given the file's. */
static inline float dp_rest_factor(const dp_gltf_material *material, double file_factor) {
    return material->settings.alpha_factor < 0 ? (float)file_factor : material->settings.alpha_factor;
}

/* False if that can be ruled out without opening an image. */
static inline bool dp_may_have_alpha_test(const dp_materials *materials, uint32_t index) {
    return materials->described[index].file_mode != DAPPLE_ALPHA_OPAQUE ||
           materials->items[index].settings.opaque_as_mask;
}

#endif
