/* How the bake scales, by the clock on the wall, with the pool's start included. */
#include "base/threads.h"
#include "bench/bakers/compare.h"
#include "console/options.h"

#include <math.h>

#define LONG_BAKE_MS 20

static dapple_status measure_threads(bench *run, const bench_common_input *input, const char *level,
                                     dapple_error *error) {
    const uint32_t most =
        dp_option_given(run->call, "threads") && run->host.threads ? run->host.threads : dp_core_count();
    double alone = NAN;
    for (uint32_t step = 1; step < 2 * most; step *= 2) {
        bench with = *run;
        with.host.threads = DP_MIN(step, most);
        double milliseconds;
        dapple_set *set;
        DP_TRY(bench_time_bake(&with, input->meshes, input->mesh_count, bench_plain_options(), &milliseconds,
                               &set, error));
        dapple_set_destroy(set);
        if (step == 1) {
            alone = milliseconds;
            continue;
        }
        bench_row(run);
        bench_text(run, "level", level);
        bench_count(run, "threads", with.host.threads);
        bench_number(run, "one_thread_ms", alone);
        bench_number(run, "ms", milliseconds);
        bench_number(run, "speedup", alone / milliseconds);
        bench_number(run, "efficiency",
                     alone > LONG_BAKE_MS ? alone / milliseconds / with.host.threads : NAN);
    }
    return DAPPLE_OK;
}

/* The default's levels follow the adaptive ones, as the planner has passes of its own to share out. */
static dapple_status measure_level(bench *run, const bench_common_input *input, uint32_t level,
                                   dapple_error *error) {
    DP_TRY(measure_threads(run, input, bench_level_name(level), error));
    if (level != BENCH_ADAPTIVE)
        return DAPPLE_OK;
    for (uint32_t m = 0; m < input->mesh_count; m++) {
        input->materials[m].level_rule = DAPPLE_LEVEL_BY_VALUE;
        input->materials[m].level = DAPPLE_MAX_LEVEL;
    }
    return measure_threads(run, input, "by-value", error);
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    return bench_with_common_input(run, model, BENCH_CUTOFF_HALF, bench_levels(run, BENCH_USUAL_LEVELS),
                                   measure_level, error);
}

static void conclude(bench *run) {
    const bench_spread spread = bench_spread_of(run, "efficiency", NULL, NULL);
    bench_conclusion(run, "geomean_efficiency", spread.geomean);
    bench_conclusion(run, "least_efficiency", spread.least);
}

const bench_suite threads_suite = {
    "threads", "scaling with threads; efficiency is given for bakes over 20 ms", measure, conclude};
