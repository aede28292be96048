/* A recipe is the JSON of a bake's settings. It may have one more member, "findings", with what a later
 * check could not work out again:
 *
 *   "cut-outs"         the numbers of the materials that `blend: auto` made masks
 *   "replaced-images"  an object, whose keys are hashes of the images that an `alpha-image` stood in for */
#ifndef DP_SCENE_RECIPE_H
#define DP_SCENE_RECIPE_H

#include "scene/read/scene.h"

#define DP_CUT_OUTS "cut-outs"
#define DP_REPLACED_IMAGES "replaced-images"

/* Sets the scene's settings and findings, from the options or from the file. */
void dp_adopt_recipe(dp_scene *scene, const dapple_scene_options *options);

/* The recipe for a file at `path`. One that gets the scene's materials, with their new alpha modes, has no
 * need of the cut-outs. */
const char *dp_write_recipe(dp_scene *scene, const char *path, bool with_cut_outs);

#endif
