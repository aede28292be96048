#ifndef DP_PYRAMID_H
#define DP_PYRAMID_H

#include "base/workers.h"
#include "core/bake/cpu/kernel.h"

/* Fills the planes that the layers have allocated. */
dapple_status dp_fill_pyramids(const dp_kernel *kernel, dp_sampled_mip *const *mips, uint32_t count,
                               dp_workers *workers, dapple_error *error);

#endif
