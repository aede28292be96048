/* The coverage of blended materials, measured once. See dapple_scene_coverage(). */
#ifndef DP_SCENE_BLEND_COVERAGE_H
#define DP_SCENE_BLEND_COVERAGE_H

#include "scene/read/scene.h"

/* From now on, the blends on a large texture are measured when a bake decodes it, which spares them a second
 * decoding. The meshes are finished. */
void dp_measure_blends_on_decode(dp_scene *scene);

#endif
