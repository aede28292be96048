#ifndef DP_ERROR_H
#define DP_ERROR_H

#include <dapple/base.h>

#if defined(__MINGW32__)
#define DP_PRINTF(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#elif defined(__GNUC__)
#define DP_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define DP_PRINTF(at)
#endif

DP_PRINTF(3) void dp_error_set(dapple_error *error, dapple_status status, const char *format, ...);

/* Puts "<place>: " before the message, as an error passes a caller that knows where it happened. */
DP_PRINTF(2) void dp_error_prefix(dapple_error *error, const char *format, ...);

/* Fills `error`, which may be NULL, and yields `status`. A macro, so that analysers see the result. */
#define DP_FAIL(error, status, ...) (dp_error_set(error, status, __VA_ARGS__), (dapple_status)(status))

#define DP_OUT_OF_MEMORY(error) DP_FAIL(error, DAPPLE_ERROR_MEMORY, "out of memory")

/* Refuses an argument, from a function that has `error`. */
#define DP_REQUIRE(condition, ...)                                     \
    do {                                                               \
        if (!(condition))                                              \
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, __VA_ARGS__); \
    } while (0)

/* Returns from the calling function unless `call` succeeds. */
#define DP_TRY(call)                           \
    do {                                       \
        const dapple_status dp_tried = (call); \
        if (dp_tried != DAPPLE_OK)             \
            return dp_tried;                   \
    } while (0)

#endif
