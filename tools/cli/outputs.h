/* Where `dapple bake` puts each scene. */
#ifndef DP_OUTPUTS_H
#define DP_OUTPUTS_H

#include "console/command.h"

typedef struct dp_outputs {
    char **paths; /* one for each operand */
    bool in_folder;
} dp_outputs;

/* Follows --output and --format. Fails if one output, or the depfile, would land on another or on a file
 * that the command line names. Destroy the result even then. */
dapple_status dp_plan_outputs(const dp_call *call, dp_outputs *outputs, dapple_error *error);
void dp_outputs_destroy(const dp_call *call, dp_outputs *outputs);

#endif
