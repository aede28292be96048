/* Classifies in rounds, each as deep as the last one showed to be worth it. */
#ifndef DP_REFINE_H
#define DP_REFINE_H

#include "core/bake/baker.h"

/* Classifies all groups, those with levels by value as deep as the goal needs. */
dapple_status dp_refine(dapple_baker *baker, dapple_error *error);

#endif
