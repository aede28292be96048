/* A scene's materials, with what the settings and the file's animations say about each. */
#ifndef DP_SCENE_MATERIALS_H
#define DP_SCENE_MATERIALS_H

#include "scene/material/sampling.h"

#define DP_DEFAULT_CUTOFF 0.5f

/* The values that something takes. Empty while low > high. */
typedef struct dp_value_range {
    float low, high;
} dp_value_range;

/* One alpha test of a material, and the vertex attributes that it reads. */
typedef struct dp_material_test {
    dapple_material material;
    uint32_t uv_set;
    bool vertex_alpha; /* COLOR_0 counts */
} dp_material_test;

typedef struct dp_gltf_material {
    const json_t *json; /* NULL for the default material */
    dapple_material_settings settings;
    dp_value_range cutoffs, factors; /* that animations reach */
    const char *skip_reason;         /* why the settings leave it out, or NULL */
    const char *unbakeable;          /* why no state can be known, or NULL */

    /* From dp_material_tests(). The first is the one to draw. */
    const dp_material_test *tests;
    uint32_t test_count;
    const dp_scene_image *unreadable; /* an image that they need and had to leave out, or NULL */
} dp_gltf_material;

typedef struct dp_materials {
    /* Set before dp_read_materials(). */
    dp_gltf *gltf;
    dp_images *images;
    const dapple_settings *settings;
    bool foreign_bake; /* they are read to check micromaps that another baker made */

    /* The file's materials, and then glTF's default one. */
    dp_gltf_material *items;
    dapple_scene_material *described; /* the same, as dapple_scene shows them */
    uint32_t count;
} dp_materials;

/* Describes every material, and opens no image. */
void dp_read_materials(dp_materials *materials);

/* dapple_settings_resolve() for one of them. */
dapple_material_settings dp_resolve_material(const dp_materials *materials, uint32_t index,
                                             dapple_material *material);

#endif
