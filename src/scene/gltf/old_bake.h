#ifndef DP_GLTF_OLD_BAKE_H
#define DP_GLTF_OLD_BAKE_H

#include "scene/gltf/primitives.h"

/* Sets `in_old_bake` on the views and accessors that hold nothing but the file's micromaps, and that a new
 * bake therefore replaces. Those micromaps may be damaged. */
void dp_mark_old_bake(dp_gltf *gltf, const dp_gltf_primitives *primitives);

#endif
