#ifndef DP_SCENE_ANIMATION_H
#define DP_SCENE_ANIMATION_H

#include "scene/material/materials.h"

/* Adds to the materials what KHR_animation_pointer does to their alpha tests. */
void dp_read_animations(dp_materials *materials);

#endif
