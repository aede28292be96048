/* The files of this folder compile both as C and as GLSL, so that all back ends share one tracer. This one
 * bridges the two languages. Vectors take the arithmetic operators and [] in both, but no swizzles. */
#ifndef DP_RENDER_LANGUAGE_H
#define DP_RENDER_LANGUAGE_H

#ifdef VULKAN /* glslang defines it */

#define FUNCTION
#define STRUCT(name) struct name
#define ARRAY_OF(type, name, alignment)                                                         \
    layout(buffer_reference, std430, buffer_reference_align = alignment) readonly buffer name { \
        type at[];                                                                              \
    }
#define to_float(x) float(x)
#define to_uint(x) uint(x)
#define xyz(v) vec3(v)
#define to_half(x) unpackHalf2x16(packHalf2x16(vec2(x)))[0]
#define square_root(x) sqrt(x)
#define logarithm(x) log2(x)

#else

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define FUNCTION static inline
#define STRUCT(name)          \
    typedef struct name name; \
    struct name
/* A pointer here, and a device address in a shader. */
#define ARRAY_OF(type, name, alignment) \
    STRUCT(name) {                      \
        union {                         \
            const type *at;             \
            uint64_t address;           \
        };                              \
    }
#define to_float(x) ((float)(x))
#define to_uint(x) ((uint)(x))

typedef unsigned int uint;
typedef float vec2 __attribute__((vector_size(8)));
typedef float vec4 __attribute__((vector_size(16)));
typedef vec4 vec3; /* its size differs from GLSL's, so stored structures never hold one */

#define vec2(x, y) ((vec2){x, y})
#define vec3(x, y, z) ((vec3){x, y, z, 0})
#define vec4(x, y, z, w) ((vec4){x, y, z, w})
#define xyz(v) (v)
#define square_root(x) sqrtf(x)
#define logarithm(x) log2f(x)

/* As in dapple/lookup.glsl. */
STRUCT(DappleMesh) {
    _Alignas(8) uint64_t states;
    uint64_t triangles;
};

FUNCTION float to_half(float x) {
    int exponent = 0;
    frexpf(x, &exponent);
    const float step = ldexpf(1, exponent < -13 ? -24 : exponent - 11);
    return rintf(x / step) * step;
}

FUNCTION float min(float a, float b) {
    return b < a ? b : a;
}

FUNCTION float max(float a, float b) {
    return b > a ? b : a;
}

/* NaN gives `low`. */
FUNCTION float clamp(float x, float low, float high) {
    return min(max(low, x), high);
}

FUNCTION float dot(vec3 a, vec3 b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

FUNCTION vec3 cross(vec3 a, vec3 b) {
    return vec3(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]);
}

FUNCTION float length(vec3 v) {
    return sqrtf(dot(v, v));
}

FUNCTION vec3 normalize(vec3 v) {
    return v / length(v);
}

#endif
#endif
