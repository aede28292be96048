#define DP_WIDE_SSE2
#include "core/bake/cpu/kernel/box_test.h"
#include "core/bake/cpu/kernel/placing.h"
#include "core/bake/cpu/kernel/pyramid_build.h"
#include "core/bake/cpu/kernel/traverse.h"

const dp_kernel dp_kernel_sse2 = {fill_strip, finish_pyramid, test_boxes, place, classify};
