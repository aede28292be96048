/* What each group whose level is chosen by value wants next, going by its own weight. It is classified at a
 * cheap level first, and again wherever its forecast shows a finer one to be worth its bytes. */
#ifndef DP_LEVELS_H
#define DP_LEVELS_H

#include "core/bake/baker.h"

/* Micro-triangles go down to a 256th of a texel, which is the width of the guard band. */
#define DP_LEVELS_BELOW_TEXEL 8

/* Has a classified group want the level that is expected to cost least at a price, or `least` if that is
 * finer. */
void dp_want_level(dapple_baker *baker, uint32_t g, double price, uint32_t least);

/* `last_gain` is the share that `level` makes known, and the one before does not. */
void dp_set_forecast(dapple_baker *baker, uint32_t g, uint32_t level, float unknown, float last_gain);

/* Makes a group's forecast from its new tree, and sets the level that it wants next. */
void dp_review_tree(dapple_baker *baker, uint32_t g, const dp_tree *tree);

/* For a mesh with no group due: asks for the levels at which it would reach the fallback's unknown share, if
 * its part of the fallback's bytes would do. The planner decides that for the whole set, but by then the
 * mesh's textures may be closed. Returns whether any group is due. */
bool dp_review_mesh(dapple_baker *baker, uint32_t mesh);

#endif
