/* Runs the kernel over a batch of jobs, on the bake's workers. */
#ifndef DP_CLASSIFY_H
#define DP_CLASSIFY_H

#include "core/bake/baker.h"
#include "core/bake/cpu/kernel.h"

/* `mips` are those of the texture cache, in which the jobs' meshes are open. */
dapple_status dp_classify_jobs(dapple_baker *baker, const dp_kernel *kernel, dp_sampled_mip *const *mips,
                               const dapple_job *jobs, uint32_t count, dapple_error *error);

#endif
