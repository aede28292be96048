/* A vector of floats for the instruction set that the including file names. Arithmetic uses the plain
 * operators, and masks combine with & and |. Every back end rounds alike, NaN in min and max included. */
#ifndef DP_WIDE_H
#define DP_WIDE_H

#include "base/bits.h"

#include <math.h>
#include <string.h>

#if defined(DP_WIDE_AVX512) || defined(DP_WIDE_AVX2) || defined(DP_WIDE_SSE2)
#include <immintrin.h>
#elif defined(DP_WIDE_NEON)
#include <arm_neon.h>
#endif

#if defined(DP_WIDE_AVX512)
#define WIDTH 16
#elif defined(DP_WIDE_AVX2)
#define WIDTH 8
#elif defined(DP_WIDE_SSE2) || defined(DP_WIDE_NEON)
#define WIDTH 4
#else
#define WIDTH 1
#endif

#if WIDTH > 1
typedef float wide __attribute__((vector_size(4 * WIDTH)));
typedef int32_t wide_int __attribute__((vector_size(4 * WIDTH)));
#define WIDE_TRUNCATE(value) __builtin_convertvector(value, wide_int)
#define WIDE_FROM_INT(value) __builtin_convertvector(value, wide)
#else
typedef float wide;
typedef int32_t wide_int;
#define WIDE_TRUNCATE(value) ((wide_int)(value))
#define WIDE_FROM_INT(value) ((wide)(value))
#endif

/* clang-format off */
#if defined(DP_WIDE_AVX512)
typedef __mmask16 wide_mask;
DP_INLINE wide wide_of(float a) { return _mm512_set1_ps(a); }
DP_INLINE wide_mask wide_less(wide a, wide b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
DP_INLINE wide_mask wide_at_most(wide a, wide b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
DP_INLINE wide wide_select(wide_mask m, wide a, wide b) { return _mm512_mask_blend_ps(m, b, a); }
DP_INLINE wide wide_min(wide a, wide b) { return _mm512_min_ps(a, b); }
DP_INLINE wide wide_max(wide a, wide b) { return _mm512_max_ps(a, b); }
DP_INLINE uint32_t wide_bits(wide_mask m) { return m; }
#else
typedef wide_int wide_mask;
DP_INLINE wide_mask wide_less(wide a, wide b) { return a < b; }
DP_INLINE wide_mask wide_at_most(wide a, wide b) { return a <= b; }
#endif

#if defined(DP_WIDE_AVX2)
DP_INLINE wide wide_of(float a) { return _mm256_set1_ps(a); }
DP_INLINE wide wide_select(wide_mask m, wide a, wide b) { return _mm256_blendv_ps(b, a, (wide)m); }
DP_INLINE wide wide_min(wide a, wide b) { return _mm256_min_ps(a, b); }
DP_INLINE wide wide_max(wide a, wide b) { return _mm256_max_ps(a, b); }
DP_INLINE uint32_t wide_bits(wide_mask m) { return (uint32_t)_mm256_movemask_ps((wide)m); }
#elif WIDTH == 4
DP_INLINE wide wide_of(float a) { return (wide){a, a, a, a}; }
DP_INLINE wide wide_select(wide_mask m, wide a, wide b) { return (wide)((m & (wide_int)a) | (~m & (wide_int)b)); }
#elif WIDTH == 1
DP_INLINE wide wide_of(float a) { return a; }
DP_INLINE wide wide_select(wide_mask m, wide a, wide b) { return m ? a : b; }
DP_INLINE uint32_t wide_bits(wide_mask m) { return (uint32_t)m; }
#endif

#if defined(DP_WIDE_SSE2)
DP_INLINE wide wide_min(wide a, wide b) { return _mm_min_ps(a, b); }
DP_INLINE wide wide_max(wide a, wide b) { return _mm_max_ps(a, b); }
DP_INLINE uint32_t wide_bits(wide_mask m) { return (uint32_t)_mm_movemask_ps((wide)m); }
#elif WIDTH <= 4
DP_INLINE wide wide_min(wide a, wide b) { return wide_select(wide_less(a, b), a, b); }
DP_INLINE wide wide_max(wide a, wide b) { return wide_select(wide_less(b, a), a, b); }
#endif

#if defined(DP_WIDE_NEON)
DP_INLINE uint32_t wide_bits(wide_mask m) { return vaddvq_u32((uint32x4_t)(m & (wide_int){1, 2, 4, 8})); }
#endif

#if WIDTH > 1
DP_INLINE wide wide_abs(wide a) { return (wide)((wide_int)a & INT32_MAX); }
#else
DP_INLINE wide wide_abs(wide a) { return fabsf(a); }
#endif
/* clang-format on */

#define wide_and(a, b) ((a) & (b))
#define wide_or(a, b) ((a) | (b))

DP_INLINE wide wide_load(const float *from) {
    wide value;
    memcpy(&value, from, sizeof value);
    return value;
}

DP_INLINE void wide_store(float *to, wide value) {
    memcpy(to, &value, sizeof value);
}

DP_INLINE void wide_store_int(int32_t *to, wide_int value) {
    memcpy(to, &value, sizeof value);
}

#define ALL_LANES ((1u << WIDTH) - 1)

/* Keeps an array in memory, where the compiler would move its lanes to or from a vector one by one. */
#if WIDTH > 1
#define WIDE_READ_BACK(array) __asm__("" : "+m"(array))
#else
#define WIDE_READ_BACK(array) ((void)0)
#endif

/* Takes three runs of 64 bytes, all 0 or more. Bit i is set if byte i of each is above that run's limit. */
DP_INLINE uint64_t bytes_above(const int8_t *runs, int8_t first, int8_t second, int8_t third) {
#if defined(DP_WIDE_AVX512)
    __mmask64 above = _mm512_cmpgt_epi8_mask(_mm512_loadu_si512(runs), _mm512_set1_epi8(first));
    above = _mm512_mask_cmpgt_epi8_mask(above, _mm512_loadu_si512(runs + 64), _mm512_set1_epi8(second));
    return _mm512_mask_cmpgt_epi8_mask(above, _mm512_loadu_si512(runs + 128), _mm512_set1_epi8(third));
#elif defined(DP_WIDE_AVX2) || defined(DP_WIDE_SSE2)
    typedef int8_t bytes __attribute__((vector_size(4 * WIDTH), aligned(1), may_alias));
    uint64_t above = 0;
    for (int at = 0; at < 64; at += 4 * WIDTH) {
        const bytes all = (*(const bytes *)(runs + at) > first) &
                          (*(const bytes *)(runs + 64 + at) > second) &
                          (*(const bytes *)(runs + 128 + at) > third);
#if WIDTH == 8
        above |= (uint64_t)(uint32_t)_mm256_movemask_epi8((__m256i)all) << at;
#else
        above |= (uint64_t)(uint32_t)_mm_movemask_epi8((__m128i)all) << at;
#endif
    }
    return above;
#else
    const uint64_t ones = 0x0101010101010101u;
    uint64_t above = 0, words[3];
    for (size_t at = 0; at < 64; at += 8) {
        for (size_t i = 0; i < 3; i++)
            memcpy(&words[i], runs + 64 * i + at, sizeof *words);
        const uint64_t all = (words[0] + ones * (uint64_t)(127 - first)) &
                             (words[1] + ones * (uint64_t)(127 - second)) &
                             (words[2] + ones * (uint64_t)(127 - third));
        above |= ((all >> 7 & ones) * 0x0102040810204080u >> 56) << at;
    }
    return above;
#endif
}

/* A vector whose lane i is LANE(i), built in registers: one stored lane by lane would stall its load. */
#define WIDE_4(LANE, at) LANE(at), LANE((at) + 1), LANE((at) + 2), LANE((at) + 3)
#if WIDTH == 16
#define WIDE_LANES(LANE) WIDE_4(LANE, 0), WIDE_4(LANE, 4), WIDE_4(LANE, 8), WIDE_4(LANE, 12)
#elif WIDTH == 8
#define WIDE_LANES(LANE) WIDE_4(LANE, 0), WIDE_4(LANE, 4)
#elif WIDTH == 4
#define WIDE_LANES(LANE) WIDE_4(LANE, 0)
#else
#define WIDE_LANES(LANE) LANE(0)
#endif

#endif
