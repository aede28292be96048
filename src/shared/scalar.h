/* The number type for cell_test.h as one plain float, which is what a shader's invocation works on. The CPU's
 * kernel defines the same names for vectors, in its wide.h. */
#ifndef DP_SCALAR_H
#define DP_SCALAR_H

#include "shared/language.h"

#define wide float
#define wide_mask bool

#define add(a, b) ((a) + (b))
#define sub(a, b) ((a) - (b))
#define mul(a, b) ((a) * (b))
#define mad(a, b, c) ((a) * (b) + (c))
#define wide_of(a) (a)
#define wide_abs(a) fabsf(a)
#define wide_less(a, b) ((a) < (b))
#define wide_at_most(a, b) ((a) <= (b))
#define wide_and(a, b) ((a) && (b))
#define wide_or(a, b) ((a) || (b))

/* With NaN, both give `b`, as x86 does. */
DP_INLINE float wide_min(float a, float b) {
    return a < b ? a : b;
}

DP_INLINE float wide_max(float a, float b) {
    return b < a ? a : b;
}

#endif
