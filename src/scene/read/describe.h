#ifndef DP_SCENE_DESCRIBE_H
#define DP_SCENE_DESCRIBE_H

#include "scene/read/scene.h"

/* Fills in the public list of primitives, and lists the materials that each may have. */
void dp_describe_primitives(dp_scene *scene);

#endif
