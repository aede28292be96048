/* The one rule against overwriting: an output may land neither on an input, under any of that file's names,
 * nor on another output. */
#ifndef DP_GUARD_H
#define DP_GUARD_H

#include <dapple/base.h>

/* Start from {.host = host}. */
typedef struct dp_guard {
    const dapple_host *host;
    struct json_t *inputs; /* an object with their paths as its keys */
    struct json_t *files;  /* private: what each known file is for */
} dp_guard;

/* Add all inputs before any output. */
dapple_status dp_guard_add_inputs(dp_guard *guard, const char *const *paths, size_t count,
                                  dapple_error *error);

/* Fails if `path` is an input or another output. `purpose`, such as "the depfile", names it in later errors;
 * NULL is "another output". */
dapple_status dp_guard_add_output(dp_guard *guard, const char *path, const char *purpose,
                                  dapple_error *error);

/* The same check alone, to refuse an output before the work that leads to it. */
dapple_status dp_guard_check(const dp_guard *guard, const char *path, dapple_error *error);

void dp_guard_destroy(dp_guard *guard);

#endif
