/* cmocka with the headers it needs, and seeded random numbers. */
#ifndef TEST_H
#define TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <dapple/dapple.h>

#include <math.h>

#define TEST_SKIPPED 77

/* cmocka's float assertions pass NaN and infinity. Use assert_within(). */
#undef assert_float_equal
#undef assert_float_not_equal
#undef assert_double_equal
#undef assert_double_not_equal

/* A difference that involves NaN or infinity is itself one of them, and so fails. */
#define assert_within(value, expected, margin)                                            \
    do {                                                                                  \
        const double found_ = (double)(value), wanted_ = (double)(expected);              \
        if (!isfinite(found_ - wanted_) || !(fabs(found_ - wanted_) <= (double)(margin))) \
            fail_msg("%s is %.9g, not %.9g", #value, found_, wanted_);                    \
    } while (0)

#define assert_near(value, expected) assert_within(value, expected, 1e-5)

/* Runs a call whose last argument is `&error`, and shows the message if it fails. */
#define assert_ok(call)                    \
    do {                                   \
        dapple_error error = {0};          \
        if ((call) != DAPPLE_OK)           \
            fail_msg("%s", error.message); \
    } while (0)

static inline uint32_t random_bits(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    const uint64_t mixed = (*seed ^ *seed >> 29) * 0xbf58476d1ce4e5b9u;
    return (uint32_t)(mixed >> 32);
}

static inline uint32_t random_below(uint64_t *seed, uint32_t bound) {
    return (uint32_t)((uint64_t)random_bits(seed) * bound >> 32);
}

static inline double random_between(uint64_t *seed, double low, double high) {
    return low + (high - low) * random_bits(seed) / 4294967296.0;
}

#endif
