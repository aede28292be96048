/* Timing the built `dapple` as its own process. */
#ifndef BENCH_PROGRAM_H
#define BENCH_PROGRAM_H

#include "bench.h"

/* The best of several runs, in processor time if the run has one thread. `arguments` ends with NULL.
 * `output`, if not NULL, is removed before each. */
dapple_status bench_time_dapple(const bench *run, const char *const *arguments, const char *output,
                                double *milliseconds, dapple_error *error);

#endif
