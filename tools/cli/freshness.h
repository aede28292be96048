/* Whether an input's micromaps still belong to its scene. If not, these say what changed, as text and in the
 * JSON, and set call->check_failed. */
#ifndef DP_FRESHNESS_H
#define DP_FRESHNESS_H

#include "cli/input.h"

/* False for a pack whose primitives are no longer the scene's. Its fingerprints cannot then be compared. */
bool dp_check_pack_primitives(dp_call *call, const dp_input *input);

/* A set without fingerprints passes. */
dapple_status dp_check_fingerprints(dp_call *call, const dp_input *input, dapple_error *error);

/* A new entry for a mesh's primitive in one of the JSON's lists, or NULL. */
json_t *dp_list_primitive(const dp_call *call, const char *list, const dapple_scene *scene, uint32_t mesh);

#endif
