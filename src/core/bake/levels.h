/* How deep to classify the groups whose levels are chosen by value. Each is classified at a level that is
 * cheap, and again wherever a model of its contour expects a finer one to be worth its bytes. */
#ifndef DP_LEVELS_H
#define DP_LEVELS_H

#include "core/bake/baker.h"

/* Whether the options give a budget or an aim, in place of the default stops. */
bool dp_has_own_goal(const dapple_baker *baker);

/* What the options ask for, or the defaults. */
dp_aims dp_aims_of(const dapple_baker *baker);

/* Triangles that repeat their texture more often than this get no record. */
float dp_most_periods(const dapple_baker *baker);

/* How far below a texel's size leaves may go. */
int32_t dp_levels_below_texel(const dapple_baker *baker);

/* Notes what a group's tree shows, and sets the level that it wants next. */
void dp_review_group(dapple_baker *baker, uint32_t g, const dp_tree *tree);

/* For meshes with no group left to classify: asks for more where that is expected to reach the stretch goal.
 * Each mesh is judged alone, so that no texture has to be loaded again. Returns whether any group wants more.
 */
bool dp_review_meshes(dapple_baker *baker, const uint32_t *meshes, uint32_t count);

/* The yield at which some groups are expected to use up a goal's bytes, or to have `reached` its area. */
double dp_expected_yield(const dapple_baker *baker, uint32_t first, uint32_t end, const dp_goal *goal,
                         bool *reached);

/* Has some groups want the levels that are expected to have this yield. Returns whether any is due. */
bool dp_ask_for_yield(dapple_baker *baker, uint32_t first, uint32_t end, double yield);

#endif
