#ifndef DP_SCENE_MOTION_H
#define DP_SCENE_MOTION_H

#include "scene/material/materials.h"

/* Fills in each material's `motion` from all the ways in which a file can declare one. */
void dp_read_motion(dp_materials *materials);

#endif
