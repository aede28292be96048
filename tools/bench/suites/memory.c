/* Peak resident memory beyond the inputs, against the bound that Dapple promises. */
#include "bench/bakers/compare.h"

#include <math.h>

#define MEGABYTE 1e6

static dapple_status measure_baker(bench *run, const bench_common_input *input, uint32_t level, int baker,
                                   dapple_error *error) {
    bench unchecked = *run;
    unchecked.check = false;
    bench_comparison comparison = {.bakers = 1u << baker, .defaults_only = true};
    DP_TRY(bench_compare(&unchecked, input, &comparison, bench_level_name(level), error));
    run->failed = unchecked.failed;
    const bench_outcome *outcome = &comparison.outcomes[baker];
    if (!outcome->finished)
        return DAPPLE_OK;
    const double bound =
        2.0 * (double)outcome->quality.bytes + 100.0 * (double)input->triangle_count + 64 * MEGABYTE;
    bench_row(run);
    bench_text(run, "level", bench_level_name(level));
    bench_text(run, "baker", bench_baker_names[baker]);
    bench_count(run, "triangles", input->triangle_count);
    bench_number(run, "ms", outcome->milliseconds);
    bench_number(run, "output_mb", (double)outcome->quality.bytes / MEGABYTE);
    bench_number(run, "peak_mb", (double)outcome->peak_bytes / MEGABYTE);
    bench_number(run, "of_bound", (double)outcome->peak_bytes / bound);
    return DAPPLE_OK;
}

static dapple_status measure_level(bench *run, const bench_common_input *input, uint32_t level,
                                   dapple_error *error) {
    for (int baker = 0; baker < BENCH_BAKERS; baker++)
        if (bench_chosen_bakers(run) >> baker & 1)
            DP_TRY(measure_baker(run, input, level, baker, error));
    return DAPPLE_OK;
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    return bench_with_common_input(run, model, BENCH_CUTOFF_HALF, bench_levels(run, 1u << 6), measure_level,
                                   error);
}

static void conclude(bench *run) {
    bench_conclusion(run, "most_of_memory_bound", bench_spread_of(run, "of_bound", "baker", "dapple").most);
}

const bench_suite memory_suite = {
    "memory", "peak memory, against twice the output + 100 B a triangle + 64 MB", measure, conclude};
