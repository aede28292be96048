/* `blend: auto`. */
#ifndef DP_SCENE_CUT_OUTS_H
#define DP_SCENE_CUT_OUTS_H

#include "scene/read/scene.h"

/* Under stored settings, makes masks of the blends that the bake did. Call it before any test is made. */
void dp_recall_cut_outs(dp_scene *scene);

/* Otherwise measures the meshes, which have their weights, and makes masks of the cut-outs among them. */
void dp_find_cut_outs(dp_scene *scene, const dapple_host *host);

#endif
