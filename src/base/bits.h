#ifndef DP_BITS_H
#define DP_BITS_H

#include <stdint.h>
#include <string.h>

#ifdef _MSC_VER
#include <intrin.h>
#define DP_INLINE static __forceinline
#define DP_PREFETCH(address) ((void)(address))
#else
#define DP_INLINE static inline __attribute__((always_inline))
#define DP_PREFETCH(address) __builtin_prefetch(address)
#endif

/* The low bit of every pair, and so of every 2-bit state. */
#define DP_LOW_BITS_64 0x5555555555555555u

DP_INLINE uint32_t dp_bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* `bits` is not 0. */
static inline uint32_t dp_lowest_bit(uint64_t bits) {
#ifdef _MSC_VER
    unsigned long at;
    _BitScanForward64(&at, bits);
    return at;
#else
    return (uint32_t)__builtin_ctzll(bits);
#endif
}

/* The number of bits needed to write `value`: 0 for 0. */
static inline uint32_t dp_bit_length(uint64_t value) {
#ifdef _MSC_VER
    unsigned long at;
    return _BitScanReverse64(&at, value) ? at + 1 : 0;
#else
    return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
#endif
}

/* Compilers turn this into one instruction where the target has it. */
static inline uint32_t dp_bit_count(uint64_t bits) {
    bits -= bits >> 1 & DP_LOW_BITS_64;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

/* Packs bits 0, 2, 4... 30 into the low 16. */
static inline uint32_t dp_even_bits(uint32_t bits) {
    bits &= 0x55555555u;
    bits = (bits | bits >> 1) & 0x33333333u;
    bits = (bits | bits >> 2) & 0x0f0f0f0fu;
    bits = (bits | bits >> 4) & 0x00ff00ffu;
    return (bits | bits >> 8) & 0xffffu;
}

/* The reverse. */
static inline uint32_t dp_spread_bits(uint32_t bits) {
    bits = (bits | bits << 8) & 0x00ff00ffu;
    bits = (bits | bits << 4) & 0x0f0f0f0fu;
    bits = (bits | bits << 2) & 0x33333333u;
    return (bits | bits << 1) & 0x55555555u;
}

#endif
