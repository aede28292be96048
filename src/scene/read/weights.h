#ifndef DP_SCENE_WEIGHTS_H
#define DP_SCENE_WEIGHTS_H

#include "base/workers.h"
#include "scene/read/scene.h"

/* Gives each mesh its triangles' world-space areas, over all instances, and each baked or skipped primitive
 * their sum. */
void dp_weigh_meshes(dp_scene *scene, dp_workers *workers);

#endif
