#ifndef DP_HOLDS_FOR_H
#define DP_HOLDS_FOR_H

#include "console/command.h"

#include <dapple/scene.h>

#include <jansson.h>

/* Says in one line which images, mips and filter a bake of the scene holds for, and puts the whole list in
 * `result`, which may be NULL, as "holds_for". */
void dp_print_holds_for(const dp_call *call, const dapple_scene *scene, json_t *result);

#endif
