#define DP_WIDE_AVX2
#include "core/bake/cpu/kernel/descend.h"
#include "core/bake/cpu/kernel/sift.h"
#include "core/bake/cpu/kernel/summarise.h"

const dp_kernel dp_kernel_avx2 = {fill_strip, finish_layer, sift, trace_triangle};
