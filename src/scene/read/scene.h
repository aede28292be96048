/* What stands behind a dapple_scene. */
#ifndef DP_SCENE_H
#define DP_SCENE_H

#include "scene/gltf/nodes.h"
#include "scene/gltf/primitives.h"
#include "scene/material/materials.h"

/* The materials that a renderer may give a primitive, each once. */
typedef struct dp_material_list {
    const uint32_t *items;
    uint32_t count;
    bool tested; /* one has an alpha test, and then the first does */
} dp_material_list;

typedef struct dp_known_coverage {
    dapple_coverage sum;
    bool measured;
} dp_known_coverage;

typedef struct dp_scene {
    dapple_scene view; /* first, so that the public pointer leads back here */
    dp_gltf gltf;
    dapple_scene_purpose purpose;
    bool weigh_skipped;
    bool copy_outside_files;
    const char *outside_files_option;
    dapple_settings *settings;
    bool settings_are_stored; /* they are an earlier bake's, and not the caller's */
    json_t *findings;         /* see recipe.h */

    dp_gltf_primitives primitives;
    dp_gltf_nodes nodes;
    dp_images images;
    dp_alpha_textures textures;
    dp_materials materials;
    dp_material_list *material_lists; /* for each primitive */
    dp_known_coverage *coverage;      /* for each material; guarded by the textures' mutex */
    const dapple_geometry *geometry;  /* NULL until asked for */

    /* Writable views of the public arrays. */
    dapple_scene_primitive *public_primitives;
    dapple_mesh *meshes;
} dp_scene;

static inline const dp_gltf_primitive *dp_mesh_primitive(const dp_scene *scene, uint32_t mesh) {
    return &scene->primitives.items[scene->view.mesh_primitives[mesh]];
}

/* Ends a public call: brings the public lists up to date, and hands over the failure if there is one. */
dapple_status dp_scene_end_call(dp_scene *scene, dapple_error *error);

#endif
