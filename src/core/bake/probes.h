/* Probes tell what a fine level would show, for a small part of its cost. */
#ifndef DP_PROBES_H
#define DP_PROBES_H

#include "core/bake/baker.h"

/* Each is one micro-triangle. They miss a known share of a twentieth once in 27 times. */
#define DP_PROBES_PER_GROUP 64

/* A probe at the `number`th of a sequence of places that spreads evenly over a triangle. */
dp_probe dp_probe_at(uint32_t group, uint32_t number, uint32_t depth, uint32_t level);

/* Whether a group wants a dear level, at which it may be too detailed or too translucent to gain anything. */
bool dp_needs_probes(const dapple_baker *baker, uint32_t g);

/* Places its probes for that level. Returns false if memory runs out. */
bool dp_place_probes(dapple_baker *baker, uint32_t g, dp_probe probes[DP_PROBES_PER_GROUP]);

/* Corrects its forecast by their results. The group then wants only what pays by its own weight: the planner
 * asks again if it still needs more. */
void dp_review_probes(dapple_baker *baker, const dp_probe probes[DP_PROBES_PER_GROUP]);

#endif
