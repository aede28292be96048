/* Measures the groups in texels, before any texture is read. */
#ifndef DP_MEASURE_H
#define DP_MEASURE_H

#include "core/bake/baker.h"

/* Sets each group's levels, and the region that each mip is read in. A group with a corner that is not
 * finite is left unknown here, and never reaches the back end. */
dapple_status dp_measure_groups(dapple_baker *baker, dapple_error *error);

/* Counts the triangles of those groups. Call it before any other group is classified. */
void dp_note_broken(const dapple_baker *baker, dapple_bake_notes *notes);

#endif
