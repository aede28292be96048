/* A thread's rounding mode, and whether it flushes subnormal numbers to zero. */
#ifndef DP_PLATFORM_FLOAT_MODE_H
#define DP_PLATFORM_FLOAT_MODE_H

/* On x86-64 both are in MXCSR, which MinGW's fesetenv() leaves as it is. */
#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>

typedef unsigned dp_float_mode;

/* Rounds to nearest, keeps subnormal numbers and traps nothing. Returns the mode before. */
static inline dp_float_mode dp_use_default_float_mode(void) {
    const dp_float_mode before = _mm_getcsr();
    _mm_setcsr(0x1f80);
    return before;
}

static inline void dp_restore_float_mode(dp_float_mode mode) {
    _mm_setcsr(mode);
}
#else
#include <fenv.h>

typedef fenv_t dp_float_mode;

static inline dp_float_mode dp_use_default_float_mode(void) {
    dp_float_mode before;
    fegetenv(&before);
    fesetenv(FE_DFL_ENV);
    return before;
}

static inline void dp_restore_float_mode(dp_float_mode mode) {
    fesetenv(&mode);
}
#endif

#endif
