/* The headers of this folder compile both as C and as GLSL, so that the CPU's baker and the GPU's share one
 * definition of "exact". This one bridges the two languages. GLSL has no pointers, casts, hexadecimal floats
 * or compound literals, so structs pass by value and are filled field by field. A large result is a DP_OUT
 * parameter, which is written through DP_AT(). */
#ifndef DP_LANGUAGE_H
#define DP_LANGUAGE_H

#ifdef VULKAN /* glslang defines it */

#define DP_INLINE
#define DP_STRUCT(name) struct name
#define DP_PRECISE precise
#define DP_OUT(type) out type
#define DP_AT(result) result
#define DP_MIN(a, b) min(a, b)
#define DP_MAX(a, b) max(a, b)
#define fabsf(x) abs(x)
#define INFINITY uintBitsToFloat(0x7f800000u)
#define FLT_MIN uintBitsToFloat(0x00800000u)
#define FLT_MAX uintBitsToFloat(0x7f7fffffu)
#define FLT_EPSILON (1.0f / 8388608)

#else

#include "base/bits.h"
#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

#define DP_STRUCT(name)       \
    typedef struct name name; \
    struct name
#define DP_OUT(type) type *restrict /* NOLINT(bugprone-macro-parentheses): it is a type */
#define DP_AT(result) (*(result))
#define DP_PRECISE /* C compilers keep to the order written */

#endif
#endif
