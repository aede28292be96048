/* Finds the triangles that are alike, so that each kind is classified once. */
#ifndef DP_GROUPS_H
#define DP_GROUPS_H

#include "core/bake/baker.h"

/* Gives the baker its groups, in order of first use, and the pending set each triangle's group. */
dapple_status dp_find_groups(dapple_baker *baker, dapple_error *error);

#endif
