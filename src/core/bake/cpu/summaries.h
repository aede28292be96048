#ifndef DP_SUMMARIES_H
#define DP_SUMMARIES_H

#include "base/workers.h"
#include "core/bake/cpu/kernel.h"

/* Fills the planes that the layers have allocated. */
dapple_status dp_fill_summaries(const dp_kernel *kernel, dp_layer *const *layers, uint32_t count,
                                dp_workers *workers, dapple_error *error);

#endif
