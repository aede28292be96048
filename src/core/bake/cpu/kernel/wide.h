/* A vector of floats for the instruction set that the including file names. It is a struct around the
 * intrinsics' own type, and all arithmetic is by functions, because MSVC has no operators on vectors; so what
 * compiles with GCC compiles there too. Every instruction set rounds alike, NaN in min and max included. */
#ifndef DP_WIDE_H
#define DP_WIDE_H

#include "base/bits.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* clang-format off */
#if defined(DP_WIDE_AVX512)
#include <immintrin.h>
#define WIDTH 16
#define X86(name) _mm512_##name
#define X86_WHOLE(name) _mm512_##name##_si512
#define WIDE_TYPES(declare) declare(__m512, __m512i, __mmask16)
#elif defined(DP_WIDE_AVX2)
#include <immintrin.h>
#define WIDTH 8
#define X86(name) _mm256_##name
#define X86_WHOLE(name) _mm256_##name##_si256
#define WIDE_TYPES(declare) declare(__m256, __m256i, __m256)
#elif defined(DP_WIDE_SSE2)
#include <emmintrin.h>
#define WIDTH 4
#define X86(name) _mm_##name
#define X86_WHOLE(name) _mm_##name##_si128
#define WIDE_TYPES(declare) declare(__m128, __m128i, __m128)
#elif defined(DP_WIDE_NEON)
#include <arm_neon.h>
#define WIDTH 4
#define WIDE_TYPES(declare) declare(float32x4_t, int32x4_t, uint32x4_t)
#else
#define WIDTH 1
#define WIDE_TYPES(declare) declare(float, int32_t, bool)
#endif

#define DECLARE_WIDE(floats, ints, mask) \
    typedef struct wide { floats v; } wide; \
    typedef struct wide_int { ints v; } wide_int; \
    typedef struct wide_mask { mask v; } wide_mask;
WIDE_TYPES(DECLARE_WIDE)

#ifdef _MSC_VER
#define DP_NOINLINE static __declspec(noinline)
#define UNROLLED
#else
#define DP_NOINLINE static __attribute__((noinline))
#define UNROLLED _Pragma("GCC unroll 8")
#endif

#define ALL_LANES ((1u << WIDTH) - 1)

/* One operation, as x86, NEON and plain C write it. */
#if defined(X86)
#define OPERATION(type, signature, x86, neon, plain) DP_INLINE type signature { return (type){x86}; }
#elif defined(DP_WIDE_NEON)
#define OPERATION(type, signature, x86, neon, plain) DP_INLINE type signature { return (type){neon}; }
#else
#define OPERATION(type, signature, x86, neon, plain) DP_INLINE type signature { return (type){plain}; }
#endif

/* Where the three sizes of x86 differ. */
#if WIDTH == 16
#define BY_SIZE(sse2, avx2, avx512) avx512
#elif WIDTH == 8
#define BY_SIZE(sse2, avx2, avx512) avx2
#else
#define BY_SIZE(sse2, avx2, avx512) sse2
#endif

OPERATION(wide, wide_of(float a), X86(set1_ps)(a), vdupq_n_f32(a), a)
OPERATION(wide, wide_load(const float *from), X86(loadu_ps)(from), vld1q_f32(from), *from)
OPERATION(wide, wide_add(wide a, wide b), X86(add_ps)(a.v, b.v), vaddq_f32(a.v, b.v), a.v + b.v)
OPERATION(wide, wide_sub(wide a, wide b), X86(sub_ps)(a.v, b.v), vsubq_f32(a.v, b.v), a.v - b.v)
OPERATION(wide, wide_mul(wide a, wide b), X86(mul_ps)(a.v, b.v), vmulq_f32(a.v, b.v), a.v * b.v)
OPERATION(wide, wide_div(wide a, wide b), X86(div_ps)(a.v, b.v), vdivq_f32(a.v, b.v), a.v / b.v)
OPERATION(wide, wide_abs(wide a), X86(andnot_ps)(X86(set1_ps)(-0.0f), a.v), vabsq_f32(a.v), fabsf(a.v))
OPERATION(wide, wide_min(wide a, wide b), X86(min_ps)(a.v, b.v),
          vbslq_f32(vcltq_f32(a.v, b.v), a.v, b.v), a.v < b.v ? a.v : b.v)
OPERATION(wide, wide_max(wide a, wide b), X86(max_ps)(a.v, b.v),
          vbslq_f32(vcgtq_f32(a.v, b.v), a.v, b.v), a.v > b.v ? a.v : b.v)

OPERATION(wide_mask, wide_less(wide a, wide b),
          BY_SIZE(_mm_cmplt_ps(a.v, b.v), _mm256_cmp_ps(a.v, b.v, _CMP_LT_OQ), _mm512_cmp_ps_mask(a.v, b.v, _CMP_LT_OQ)),
          vcltq_f32(a.v, b.v), a.v < b.v)
OPERATION(wide_mask, wide_at_most(wide a, wide b),
          BY_SIZE(_mm_cmple_ps(a.v, b.v), _mm256_cmp_ps(a.v, b.v, _CMP_LE_OQ), _mm512_cmp_ps_mask(a.v, b.v, _CMP_LE_OQ)),
          vcleq_f32(a.v, b.v), a.v <= b.v)
OPERATION(wide_mask, wide_and(wide_mask a, wide_mask b),
          BY_SIZE(_mm_and_ps, _mm256_and_ps, _mm512_kand)(a.v, b.v), vandq_u32(a.v, b.v), a.v && b.v)
OPERATION(wide_mask, wide_or(wide_mask a, wide_mask b),
          BY_SIZE(_mm_or_ps, _mm256_or_ps, _mm512_kor)(a.v, b.v), vorrq_u32(a.v, b.v), a.v || b.v)
OPERATION(wide_mask, wide_and_not(wide_mask a, wide_mask b),
          BY_SIZE(_mm_andnot_ps, _mm256_andnot_ps, _mm512_kandn)(b.v, a.v), vbicq_u32(a.v, b.v), a.v && !b.v)
OPERATION(wide, wide_select(wide_mask m, wide a, wide b),
          BY_SIZE(_mm_or_ps(_mm_and_ps(m.v, a.v), _mm_andnot_ps(m.v, b.v)), _mm256_blendv_ps(b.v, a.v, m.v),
                  _mm512_mask_blend_ps(m.v, b.v, a.v)),
          vbslq_f32(m.v, a.v, b.v), m.v ? a.v : b.v)
OPERATION(uint32_t, wide_bits(wide_mask m), (uint32_t)BY_SIZE(_mm_movemask_ps(m.v), _mm256_movemask_ps(m.v), m.v),
          vaddvq_u32(vandq_u32(m.v, vld1q_u32(((const uint32_t[]){1, 2, 4, 8})))), m.v)

OPERATION(wide_int, wide_truncate(wide a), X86(cvttps_epi32)(a.v), vcvtq_s32_f32(a.v), (int32_t)a.v)
OPERATION(wide, wide_from_int(wide_int a), X86(cvtepi32_ps)(a.v), vcvtq_f32_s32(a.v), (float)a.v)
OPERATION(wide_int, wide_int_load(const int32_t *from), X86_WHOLE(loadu)((const void *)from), vld1q_s32(from), *from)
OPERATION(wide_int, wide_int_add(wide_int a, wide_int b), X86(add_epi32)(a.v, b.v), vaddq_s32(a.v, b.v),
          (int32_t)((uint32_t)a.v + (uint32_t)b.v))
OPERATION(wide_int, wide_int_of(int32_t a), X86(set1_epi32)(a), vdupq_n_s32(a), a)
OPERATION(wide_int, wide_int_and(wide_int a, wide_int b), X86_WHOLE(and)(a.v, b.v), vandq_s32(a.v, b.v), a.v & b.v)
OPERATION(wide_int, wide_int_shift_down(wide_int a, int count), X86(srl_epi32)(a.v, _mm_cvtsi32_si128(count)),
          vreinterpretq_s32_u32(vshlq_u32(vreinterpretq_u32_s32(a.v), vdupq_n_s32(-count))),
          (int32_t)((uint32_t)a.v >> count))

/* SSE2 multiplies only the even lanes. */
#define SSE2_TIMES(a, b) _mm_shuffle_epi32(_mm_mul_epu32(a, b), 8)
OPERATION(wide_int, wide_int_mul(wide_int a, wide_int b),
          BY_SIZE(_mm_unpacklo_epi32(SSE2_TIMES(a.v, b.v), SSE2_TIMES(_mm_srli_epi64(a.v, 32), _mm_srli_epi64(b.v, 32))),
                  _mm256_mullo_epi32(a.v, b.v), _mm512_mullo_epi32(a.v, b.v)),
          vmulq_s32(a.v, b.v), (int32_t)((uint32_t)a.v * (uint32_t)b.v))

/* wide_int_load() for numbers that were only just computed one by one, whose stores would stall a load. */
#define EIGHT_INTS(a) _mm256_setr_epi32((a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7])
#define SIXTEEN(low, high) _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1)
OPERATION(wide_int, wide_int_build(const int32_t *a),
          BY_SIZE(_mm_setr_epi32(a[0], a[1], a[2], a[3]), EIGHT_INTS(a), SIXTEEN(EIGHT_INTS(a), EIGHT_INTS(a + 8))),
          vld1q_s32(a), *a)

OPERATION(wide, wide_from_bits(wide_int a), BY_SIZE(_mm_castsi128_ps, _mm256_castsi256_ps, _mm512_castsi512_ps)(a.v),
          vreinterpretq_f32_s32(a.v), ((union { int32_t bits; float value; }){a.v}).value)

#if defined(X86)
DP_INLINE void wide_store(float *to, wide a) { X86(storeu_ps)(to, a.v); }
DP_INLINE void wide_int_store(int32_t *to, wide_int a) { X86_WHOLE(storeu)((void *)to, a.v); }
#else
DP_INLINE void wide_store(float *to, wide a) { memcpy(to, &a.v, sizeof a.v); }
DP_INLINE void wide_int_store(int32_t *to, wide_int a) { memcpy(to, &a.v, sizeof a.v); }
#endif

/* Any number below 65 if no bit is set. */
DP_INLINE uint32_t lowest_bit_if_any(uint64_t bits) {
#if WIDTH >= 8
    return (uint32_t)_tzcnt_u64(bits);
#else
    return dp_lowest_bit(bits | 1ull << 63);
#endif
}
/* clang-format on */

DP_INLINE wide wide_same(wide a) {
    return a;
}

/* These take vectors or floats. mad() is a b + c, rounded twice. */
#define WIDE(a) _Generic((a), wide : wide_same, default : wide_of)(a)
#define add(a, b) wide_add(WIDE(a), WIDE(b))
#define sub(a, b) wide_sub(WIDE(a), WIDE(b))
#define mul(a, b) wide_mul(WIDE(a), WIDE(b))
#define mad(a, b, c) wide_add(mul(a, b), WIDE(c))

/* Rounds towards 0. */
DP_INLINE wide wide_whole(wide value) {
    return wide_from_int(wide_truncate(value));
}

DP_INLINE wide wide_clamp(wide value, float low, float high) {
    return wide_min(wide_max(value, wide_of(low)), wide_of(high));
}

/* A bit for each of 64 bytes that is at least `limit`. */
DP_INLINE uint64_t bytes_at_least(const uint8_t *bytes, uint8_t limit) {
    uint64_t bits = 0;
#if WIDTH >= 8
    for (int at = 0; at < 64; at += 32) {
        const __m256i some = _mm256_loadu_si256((const void *)(bytes + at));
        const __m256i raised = _mm256_max_epu8(some, _mm256_set1_epi8((char)limit));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(some, raised)) << at;
    }
#else
    const uint64_t ones = 0x0101010101010101u, tops = ones << 7, limits = limit * ones;
    for (int at = 0; at < 64; at += 8) {
        uint64_t some;
        memcpy(&some, bytes + at, sizeof some);
        /* The low seven bits decide where the top ones are equal. The product gathers the results. */
        const uint64_t by_low = ((some | tops) - (limits & ~tops)) & ~(some ^ limits);
        bits |= (((by_low | (some & ~limits)) & tops) >> 7) * 0x0102040810204080u >> 56 << at;
    }
#endif
    return bits;
}

/* Keeps an array in memory, where GCC and Clang would take its lanes out of a vector one by one. */
#if WIDTH > 1 && defined(__GNUC__)
#define WIDE_READ_BACK(array) __asm__("" : "+m"(array))
#else
#define WIDE_READ_BACK(array) ((void)0)
#endif

DP_INLINE int16_t load_pair(const uint8_t *at) {
    int16_t pair;
    memcpy(&pair, at, sizeof pair);
    return pair;
}

#ifdef X86
DP_INLINE __m128i load_four_quads(const uint8_t *upper, const uint8_t *lower, const uint32_t *at) {
    __m128i quads = _mm_cvtsi32_si128((uint16_t)load_pair(upper + at[0]));
    quads = _mm_insert_epi16(quads, load_pair(lower + at[0]), 1);
    quads =
        _mm_insert_epi16(_mm_insert_epi16(quads, load_pair(upper + at[1]), 2), load_pair(lower + at[1]), 3);
    quads =
        _mm_insert_epi16(_mm_insert_epi16(quads, load_pair(upper + at[2]), 4), load_pair(lower + at[2]), 5);
    return _mm_insert_epi16(_mm_insert_epi16(quads, load_pair(upper + at[3]), 6), load_pair(lower + at[3]),
                            7);
}
#endif

/* Each lane gets two bytes from `upper` and two from `lower`, at its offset. Gather instructions are slower
 * than this on many processors. */
DP_INLINE wide_int wide_load_quads(const uint8_t *upper, const uint8_t *lower, const uint32_t *at) {
#ifdef X86
#define EIGHT_QUADS(at) \
    _mm256_setr_m128i(load_four_quads(upper, lower, at), load_four_quads(upper, lower, (at) + 4))
    return (wide_int){BY_SIZE(load_four_quads(upper, lower, at), EIGHT_QUADS(at),
                              SIXTEEN(EIGHT_QUADS(at), EIGHT_QUADS(at + 8)))};
#else
    int32_t quads[WIDTH];
    for (int lane = 0; lane < WIDTH; lane++)
        quads[lane] =
            (int32_t)((uint16_t)load_pair(upper + at[lane]) | (uint32_t)load_pair(lower + at[lane]) << 16);
    return wide_int_build(quads);
#endif
}

#endif
