#define DP_WIDE_SSE2
#include "core/bake/cpu/kernel/descend.h"
#include "core/bake/cpu/kernel/sift.h"
#include "core/bake/cpu/kernel/summarise.h"

const dp_kernel dp_kernel_sse2 = {fill_strip, finish_layer, sift, trace_triangle};
