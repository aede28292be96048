/* The baker that --baker names. */
#ifndef DP_CLI_BAKER_H
#define DP_CLI_BAKER_H

#include "console/command.h"

#include <dapple/bake_backend.h>

typedef struct dp_device_baker dp_device_baker;

/* Both results stay NULL for the CPU. Close the baker whether this succeeds or not. */
dapple_status dp_open_baker(const dp_call *call, dp_device_baker **baker, const dapple_backend **backend,
                            dapple_error *error);
void dp_close_baker(dp_device_baker *baker);

#endif
