#include "core/bake/cpu/kernel.h"

#if defined(DP_KERNELS_X86) && defined(_MSC_VER)
#include <intrin.h>

static bool has_all(uint64_t bits, uint64_t wanted) {
    return (bits & wanted) == wanted;
}

#ifdef __clang__
__attribute__((target("xsave")))
#endif
static dapple_isa
ask_processor(void) {
    /* Bits of CPUID's leaves 1 (ECX) and 7 (EBX), and of XCR0, which lists the registers that the system
     * saves. */
    const uint32_t popcnt = 1u << 23, osxsave = 1u << 27, bmi1 = 1u << 3, avx2 = 1u << 5, bmi2 = 1u << 8;
    const uint32_t avx512_f_dq_bw_vl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31, ymm = 0x06, zmm = 0xe6;
    int highest[4], basic[4], extended[4];
    __cpuid(highest, 0);
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    if (highest[0] < 7 || !has_all((uint32_t)basic[2], popcnt | osxsave) ||
        !has_all((uint32_t)extended[1], bmi1 | avx2 | bmi2) || !has_all(_xgetbv(0), ymm))
        return DAPPLE_ISA_SSE2;
    return has_all((uint32_t)extended[1], avx512_f_dq_bw_vl) && has_all(_xgetbv(0), zmm) ? DAPPLE_ISA_AVX512
                                                                                         : DAPPLE_ISA_AVX2;
}

static dapple_isa widest_x86_isa(void) {
    /* CPUID takes microseconds in a virtual machine. Threads that race here store the same value. */
    static volatile dapple_isa widest;
    if (!widest)
        widest = ask_processor();
    return widest;
}
#elif defined(DP_KERNELS_X86)
static dapple_isa widest_x86_isa(void) {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("popcnt"))
        return DAPPLE_ISA_SSE2;
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512vl")
               ? DAPPLE_ISA_AVX512
               : DAPPLE_ISA_AVX2;
}
#endif

static const dp_kernel *kernel_of(dapple_isa isa) {
#ifdef DP_KERNELS_X86
    if (isa == DAPPLE_ISA_AVX512 && widest_x86_isa() >= isa)
        return &dp_kernel_avx512;
    if (isa == DAPPLE_ISA_AVX2 && widest_x86_isa() >= isa)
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
