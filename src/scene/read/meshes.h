/* Decides which primitives are baked, and makes the core's meshes of them. */
#ifndef DP_SCENE_MESHES_H
#define DP_SCENE_MESHES_H

#include "base/workers.h"
#include "scene/read/scene.h"

/* Describes the primitives, and makes meshes of those with an alpha test. */
void dp_make_meshes(dp_scene *scene, dp_workers *workers);

/* One of a material's tests over a primitive's vertices. With no `uvs.data` if it lacks the UV set. */
dapple_surface dp_make_surface(dp_gltf *gltf, const dp_gltf_primitive *primitive,
                               const dp_material_test *test);

#endif
