/* How deep to trace the jobs whose levels are chosen by value. Each is traced at a level that is cheap,
 * and again wherever a model of its contour expects a finer one to be worth its bytes. */
#ifndef DP_REFINE_H
#define DP_REFINE_H

#include "core/bake/baker.h"

/* What the options ask for, or the defaults. */
dp_aims dp_aims_of(const dp_baker *baker);

/* Triangles that repeat their texture more often than this get no record. */
float dp_most_periods(const dp_baker *baker);

/* How far below a texel's size leaves may go. */
int32_t dp_levels_below_texel(const dp_baker *baker);

/* Notes what a job's tree shows, and sets the level that it wants next. */
void dp_review_job(dp_baker *baker, uint32_t job, const dp_tree *tree);

/* For meshes with no job left to trace: asks for more where that is expected to reach the stretch goal.
 * Each mesh is judged alone, so that no texture has to be loaded again. Returns whether any job wants more.
 */
bool dp_review_meshes(dp_baker *baker, const uint32_t *meshes, uint32_t count);

/* Traces all jobs, those with open levels as deep as the goal needs. */
dapple_status dp_refine(dp_baker *baker, dapple_error *error);

#endif
