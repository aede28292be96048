/* The common input on a Vulkan device, as an engine has it, and timed bakes of it there. */
#ifndef BENCH_RESIDENT_H
#define BENCH_RESIDENT_H

#include "bench/bakers/common_input.h"
#include "vk_device/image.h"

#include <dapple/vulkan_bake.h>

/* It must stay in place. */
typedef struct bench_resident {
    dp_gpu *gpu;
    dapple_vk_baker *baker;
    dapple_vk_input input;

    /* The rest is private. */
    dp_gpu_image *images;
    dp_gpu_buffer vertices, scratch, output;
    VkSemaphore timeline;
    uint64_t submitted;
    bool has_begun; /* the command buffer */
    dapple_vk_bake_options options;
    dapple_vk_bake *bake;
    dapple_vk_bake_result result;
} bench_resident;

/* Close it whether this succeeds or not. */
dapple_status bench_resident_open(bench_resident *resident, dp_gpu *gpu, dapple_vk_baker *baker,
                                  const bench_common_input *input, dapple_error *error);
void bench_resident_close(bench_resident *resident);

/* Times a bake at the materials' levels, from the first call to the result. Its memory is allocated
 * beforehand, for the least cap that lowers nothing. `scratch_bytes` is all device memory beyond that cap.
 */
dapple_status bench_time_resident(bench_resident *resident, double *milliseconds, uint64_t *scratch_bytes,
                                  dapple_set **set, dapple_error *error);

#endif
