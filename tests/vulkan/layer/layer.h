/* A Vulkan layer, for tests alone, that adds either micromap extension to lavapipe. It checks how the
 * extension is used and keeps what a driver would, but rays still ignore micromaps. It serves one device.
 *
 * DAPPLE_TEST_DEVICE says what it offers: "KHR", "EXT" or "KHR+EXT", then optionally the 2-state, 4-state and
 * lossy level limits, the record limit and subTexelPrecisionBits, as in "KHR 3 3 6 100 4".
 *
 * A process that destroys its device with `violations` above 0 is aborted. */
#ifndef LAYER_H
#define LAYER_H

#include "vulkan/device/khr.h"

#include <stdbool.h>

#define LAYER_NAME "VK_LAYER_DAPPLE_test_micromaps"
#define LAYER_SCRATCH_ALIGNMENT 128
#define LAYER_NO_MICROMAP (-1)

typedef struct layer_hit {
    int state;           /* or LAYER_NO_MICROMAP */
    uint32_t index_size; /* of the geometry */
    bool null_micromap, lossy, compacted, fast_build;
} layer_hit;

/* Tests reach it with dlsym(), as `layer_control`. */
typedef struct layer_controls {
    /* What a driver would find in a BLAS as last built. */
    layer_hit (*find)(VkAccelerationStructureKHR blas, uint32_t geometry, uint32_t triangle, double u,
                      double v);

    VkAccelerationStructureKHR newest_blas; /* by its handle here, which the validation layer hides */

    uint32_t violations;
    char broken_rules[1024]; /* since `violations` was 0, as many as fit */
    bool quiet;              /* do not print them */

    /* Of the calls that can run out of memory, the one that brings this from 1 to 0 does. */
    uint32_t fail_countdown;

    uint32_t live_objects; /* buffers, memory, micromaps, query pools and command pools */
    uint32_t live_micromaps;
    uint32_t allocations, submissions, build_calls;
    uint64_t scratch_extent; /* the most memory that one command buffer's scratch addresses have spanned */
} layer_controls;

#endif
