/* What the finished meshes' states depend on in the scene's images. */
#ifndef DP_SCENE_TEXTURES_H
#define DP_SCENE_TEXTURES_H

#include "scene/read/scene.h"

/* Fills in the public list of textures. */
void dp_list_textures(dp_scene *scene);

/* An `alpha-image` stands in for the texture that is shipped, which the fingerprints do not cover. For a new
 * bake this records the shipped images among the findings. For a stored one, it makes the meshes stale whose
 * images have changed since. */
void dp_track_replaced_images(dp_scene *scene);

#endif
