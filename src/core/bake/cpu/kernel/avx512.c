#define DP_WIDE_AVX512
#include "core/bake/cpu/kernel/box_test.h"
#include "core/bake/cpu/kernel/placing.h"
#include "core/bake/cpu/kernel/pyramid_build.h"
#include "core/bake/cpu/kernel/traverse.h"

const dp_kernel dp_kernel_avx512 = {fill_strip, finish_pyramid, test_boxes, place, classify};
