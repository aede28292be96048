#include "core/bake/cpu/kernel.h"

static const dp_kernel *kernel_of(dapple_isa isa) {
#ifdef DP_KERNELS_X86
    __builtin_cpu_init();
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    if (isa == DAPPLE_ISA_AVX512 && avx2 && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return &dp_kernel_avx512;
    if (isa == DAPPLE_ISA_AVX2 && avx2)
        return &dp_kernel_avx2;
    if (isa == DAPPLE_ISA_SSE2)
        return &dp_kernel_sse2;
#endif
#ifdef DP_KERNELS_ARM
    if (isa == DAPPLE_ISA_NEON)
        return &dp_kernel_neon;
#endif
    return isa == DAPPLE_ISA_SCALAR ? &dp_kernel_scalar : NULL;
}

static dapple_isa resolve(dapple_isa isa) {
    if (isa != DAPPLE_ISA_BEST)
        return isa;
    for (isa = DAPPLE_ISA_NEON; !kernel_of(isa);)
        isa = (dapple_isa)(isa - 1);
    return isa;
}

const dp_kernel *dp_kernel_for(dapple_isa isa) {
    return kernel_of(resolve(isa));
}

bool dapple_isa_available(dapple_isa isa) {
    return dp_kernel_for(isa) != NULL;
}

const char *dapple_isa_name(dapple_isa isa) {
    static const char *const names[] = {"", "scalar", "sse2", "avx2", "avx512", "neon"};
    return (unsigned)isa < DP_COUNT(names) ? names[resolve(isa)] : "unknown";
}
