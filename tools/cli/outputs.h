/* Where `dapple bake` puts each scene. */
#ifndef DP_OUTPUTS_H
#define DP_OUTPUTS_H

#include "console/command.h"

typedef struct dp_outputs {
    char **paths; /* one for each operand */
    bool in_folder;
} dp_outputs;

/* Follows --output and --format. Destroy the result even if this fails. */
dapple_status dp_plan_outputs(const dp_call *call, dp_outputs *outputs, dapple_error *error);
void dp_outputs_destroy(const dp_call *call, dp_outputs *outputs);

/* Adds all that the bake will write, side files and the depfile included, to the call's guard. */
dapple_status dp_guard_outputs(const dp_call *call, const dp_outputs *outputs, dapple_error *error);

#endif
