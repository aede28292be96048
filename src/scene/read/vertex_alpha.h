#ifndef DP_SCENE_VERTEX_ALPHA_H
#define DP_SCENE_VERTEX_ALPHA_H

#include "scene/read/scene.h"

/* Notes which materials have vertex alpha. Warns where it hides a whole primitive, as foliage often keeps
 * wind there, and where the settings ignore it. */
void dp_check_vertex_alpha(dp_scene *scene);

#endif
