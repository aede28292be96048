/* Decides which primitives are baked, and makes the core's meshes of them. */
#ifndef DP_SCENE_MESHES_H
#define DP_SCENE_MESHES_H

#include "base/workers.h"
#include "scene/read/scene.h"

/* Makes meshes of the described primitives that have an alpha test. */
void dp_make_meshes(dp_scene *scene, dp_workers *workers);

/* Gives a mesh the surfaces of its materials' tests, in place of any that it has. */
void dp_add_surfaces(dp_scene *scene, uint32_t mesh);

/* One of a material's tests over a primitive's vertices. With no `uvs.data` if it lacks the UV set. */
dapple_surface dp_make_surface(dp_gltf *gltf, const dp_gltf_primitive *primitive,
                               const dp_material_test *test);

#endif
