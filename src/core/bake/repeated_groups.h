/* The panels of a fence, or the tiles of a floor, often have UVs that differ only by whole repeats. */
#ifndef DP_REPEATED_GROUPS_H
#define DP_REPEATED_GROUPS_H

#include "core/bake/baker.h"

/* Joins such groups within each mesh, if they are large, their levels go by value and their guard bands are
 * much alike. The one farthest out has the widest band, so its states hold for all. The groups must have been
 * measured, and are numbered anew, still in order of first use. */
dapple_status dp_join_repeated_groups(dapple_baker *baker, dapple_error *error);

#endif
