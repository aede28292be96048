/* Runs bakers one after another on the common input, at the levels and format that its materials have. They
 * share a child process, so that one which crashes or overruns costs only its own result. */
#ifndef BENCH_COMPARE_H
#define BENCH_COMPARE_H

#include "bench/bakers/common_input.h"

typedef enum bench_baker {
    BENCH_DAPPLE,
    BENCH_NVIDIA,
    BENCH_MESHOPT,
    BENCH_BAKERS
} bench_baker;

extern const char *const bench_baker_names[BENCH_BAKERS];

/* A bit for each baker that is built in and, if --bakers is given, is named there. */
unsigned bench_chosen_bakers(const bench *run);

/* What a result is worth. Shares are of the surface area. Those that were not measured are NaN. */
typedef struct bench_quality {
    uint64_t bytes; /* states + records + indices */
    double unknown_share;
    double wrong_samples;   /* of a million points spread over the surface, in 4-state data */
    double wrong_triangles; /* by dapple_verify(), in Dapple's 4-state data */
    double two_state_error;
} bench_quality;

dapple_status bench_measure_quality(const bench *run, const bench_common_input *input, bench_baker baker,
                                    const dapple_set *set, bench_quality *quality, dapple_error *error);

typedef struct bench_outcome {
    bool finished;
    char reason[160]; /* why not, if it took part */
    double milliseconds;
    uint64_t peak_bytes; /* growth of resident memory; of use for a comparison's first baker only */
    bench_quality quality;
} bench_outcome;

typedef struct bench_comparison {
    unsigned bakers;    /* a bit for each */
    bool defaults_only; /* try no other tunings of the peers */
    bench_outcome outcomes[BENCH_BAKERS];
} bench_comparison;

/* Names each baker that did not finish in the run's list "left_out", with `what` it was doing. A
 * wrong state or a failure of Dapple's fails the run. */
dapple_status bench_compare(bench *run, const bench_common_input *input, bench_comparison *comparison,
                            const char *what, dapple_error *error);

/* Dapple's options in a comparison: the defaults, less the fingerprints that no peer computes. */
static inline dapple_bake_options bench_plain_options(void) {
    dapple_bake_options options = dapple_default_bake_options();
    options.fingerprints = false;
    return options;
}

#endif
