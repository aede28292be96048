/* Relaxed atomics on plain integers. MSVC has no <stdatomic.h>. */
#ifndef DP_ATOMIC_H
#define DP_ATOMIC_H

#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>
#endif

/* Stores `value` if the slot holds 0. Returns what it held. */
static inline uint32_t dp_atomic_claim(volatile uint32_t *slot, uint32_t value) {
#ifdef _MSC_VER
    return *slot ? *slot : (uint32_t)_InterlockedCompareExchange((volatile long *)slot, (long)value, 0);
#else
    const uint32_t held = __atomic_load_n(slot, __ATOMIC_RELAXED);
    return held ? held : __sync_val_compare_and_swap(slot, 0, value);
#endif
}

/* Stores `value` unless the slot holds more. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes it */
static inline void dp_atomic_raise(volatile uint32_t *slot, uint32_t value) {
#ifdef _MSC_VER
    for (uint32_t held; (held = *slot) < value;)
        _InterlockedCompareExchange((volatile long *)slot, (long)value, (long)held);
#else
    for (uint32_t held; (held = __atomic_load_n(slot, __ATOMIC_RELAXED)) < value;)
        __sync_val_compare_and_swap(slot, held, value);
#endif
}

/* Returns the new total. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes it */
static inline uint64_t dp_atomic_add(volatile uint64_t *total, uint64_t amount) {
#ifdef _MSC_VER
    return (uint64_t)_InterlockedExchangeAdd64((volatile long long *)total, (long long)amount) + amount;
#else
    return __atomic_add_fetch(total, amount, __ATOMIC_RELAXED);
#endif
}

#endif
