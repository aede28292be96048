/* 2-state data approximates: how much of the surface does each baker get wrong? */
#include "bench/bakers/compare.h"

#include <math.h>

static double error_percent(const bench_outcome *outcome) {
    return outcome->finished ? 100 * outcome->quality.two_state_error : NAN;
}

static dapple_status measure_level(bench *run, const bench_common_input *input, uint32_t level,
                                   dapple_error *error) {
    bench_comparison comparison = {.bakers = bench_chosen_bakers(run)};
    for (uint32_t m = 0; m < input->mesh_count; m++)
        input->materials[m].format = DAPPLE_FORMAT_2_STATE;
    DP_TRY(bench_compare(run, input, &comparison, bench_level_name(level), error));
    const bench_outcome *ours = &comparison.outcomes[BENCH_DAPPLE];
    const double nvidia = error_percent(&comparison.outcomes[BENCH_NVIDIA]);
    const double meshopt = error_percent(&comparison.outcomes[BENCH_MESHOPT]);
    bench_row(run);
    bench_text(run, "level", bench_level_name(level));
    bench_number(run, "ms", ours->finished ? ours->milliseconds : NAN);
    bench_number(run, "wrong_percent", error_percent(ours));
    bench_number(run, "nvidia_percent", nvidia);
    bench_number(run, "meshopt_percent", meshopt);
    bench_number(run, "of_better_peer", error_percent(ours) / fmin(nvidia, meshopt));
    return DAPPLE_OK;
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    return bench_with_common_input(run, model, BENCH_CUTOFF_HALF, bench_levels(run, 1u << 4 | 1u << 6),
                                   measure_level, error);
}

static void conclude(bench *run) {
    const bench_spread spread = bench_spread_of(run, "of_better_peer", NULL, NULL);
    bench_conclusion(run, "geomean_error_of_better_peer", spread.geomean);
    bench_conclusion(run, "worst_error_of_better_peer", spread.most);
}

const bench_suite two_state_suite = {"two_state", "the wrong area of 2-state bakes, against the peers",
                                     measure, conclude};
