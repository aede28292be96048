/* What stands behind a dapple_scene, and the steps that load one. */
#ifndef DP_SCENE_H
#define DP_SCENE_H

#include "scene/gltf/nodes.h"
#include "scene/gltf/primitives.h"
#include "scene/read/images.h"
#include "scene/read/materials.h"

typedef struct dp_scene {
    dapple_scene view; /* first, so that the public pointer leads back here */
    dp_gltf gltf;
    dapple_scene_purpose purpose;
    bool copy_outside_files;
    bool foreign_bake; /* it is loaded for micromaps that another baker made */
    dapple_settings *settings;

    dp_primitives primitives;
    dp_nodes nodes;
    dp_images images;
    dp_material *materials;
    const dapple_geometry *geometry; /* NULL until asked for */

    /* Writable views of the public arrays. */
    dapple_scene_material *public_materials;
    dapple_scene_primitive *public_primitives;
    dapple_mesh *meshes;
} dp_scene;

/* Describes the primitives, and makes meshes of those with an alpha test. */
void dp_make_meshes(dp_scene *scene, dp_workers *workers);

/* One of a material's tests over a primitive's vertices. With no `uvs.data` if it lacks the UV set. */
dapple_surface dp_make_surface(dp_scene *scene, const dp_primitive *primitive, const dp_alpha_test *test);

/* Gives each mesh its triangles' world-space areas, over all instances. */
void dp_weigh_meshes(dp_scene *scene, dp_workers *workers);

/* Ends a public call: brings the public lists up to date, and hands over the failure if there is one. */
dapple_status dp_scene_conclude(dp_scene *scene, dapple_error *error);

#endif
