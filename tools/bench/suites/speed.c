/* The headline: the whole bake, from decoded alpha to final arrays, against the peers. */
#include "bench/bakers/compare.h"

#include <math.h>
#include <string.h>

static bool has_text(const json_t *row, const char *key, const char *text) {
    const char *found = json_string_value(json_object_get(row, key));
    return found && strcmp(found, text) == 0;
}

/* The peer's time in an earlier run, or NaN. */
static double baseline_time(const bench *run, const bench_model *model, uint32_t level, int baker) {
    for (size_t i = 0; i < json_array_size(run->baseline); i++) {
        const json_t *row = json_array_get(run->baseline, i);
        if (has_text(row, "model", model->name) && has_text(row, "level", bench_level_name(level)) &&
            has_text(row, "baker", bench_baker_names[baker]) && json_is_real(json_object_get(row, "ms")))
            return json_real_value(json_object_get(row, "ms"));
    }
    return NAN;
}

static void begin_row(bench *run, uint32_t level, int baker, const bench_outcome *outcome, double floor) {
    bench_row(run);
    bench_text(run, "level", bench_level_name(level));
    bench_text(run, "baker", bench_baker_names[baker]);
    bench_number(run, "ms", outcome->milliseconds);
    bench_number(run, "floor_ms", floor);
    bench_count(run, "bytes", outcome->quality.bytes);
    bench_number(run, "unknown_percent", 100 * outcome->quality.unknown_share);
    if (run->check)
        bench_count(run, "wrong_samples", (uint64_t)outcome->quality.wrong_samples);
}

static void add_rows(bench *run, const bench_model *model, uint32_t level, const bench_outcome *outcomes,
                     double floor) {
    if (outcomes[BENCH_DAPPLE].finished) {
        double times[BENCH_BAKERS];
        for (int baker = 0; baker < BENCH_BAKERS; baker++)
            times[baker] = outcomes[baker].finished ? outcomes[baker].milliseconds
                                                    : baseline_time(run, model, level, baker);
        begin_row(run, level, BENCH_DAPPLE, &outcomes[BENCH_DAPPLE], floor);
        bench_number(run, "vs_nvidia", times[BENCH_NVIDIA] / times[BENCH_DAPPLE]);
        bench_number(run, "vs_meshopt", times[BENCH_MESHOPT] / times[BENCH_DAPPLE]);
        if (times[BENCH_MESHOPT] < times[BENCH_DAPPLE])
            bench_remark(run,
                         floor > times[BENCH_MESHOPT] ? "meshopt_beats_the_floor" : "slower_than_meshopt",
                         "%s, level %s", model->name, bench_level_name(level));
    }
    for (int baker = BENCH_DAPPLE + 1; baker < BENCH_BAKERS; baker++)
        if (outcomes[baker].finished)
            begin_row(run, level, baker, &outcomes[baker], floor);
}

static dapple_status measure_level(bench *run, const bench_common_input *input, uint32_t level,
                                   dapple_error *error) {
    double floor;
    DP_TRY(bench_time_floor(input, &floor, error));
    bench_comparison comparison = {.bakers = bench_chosen_bakers(run)};
    DP_TRY(bench_compare(run, input, &comparison, bench_level_name(level), error));
    add_rows(run, run->model, level, comparison.outcomes, floor);
    return DAPPLE_OK;
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    return bench_with_common_input(run, model, BENCH_CUTOFF_HALF, bench_levels(run, BENCH_USUAL_LEVELS),
                                   measure_level, error);
}

static void conclude(bench *run) {
    const bench_spread nvidia = bench_spread_of(run, "vs_nvidia", NULL, NULL);
    const bench_spread meshopt = bench_spread_of(run, "vs_meshopt", NULL, NULL);
    bench_conclusion(run, "geomean_ms", bench_spread_of(run, "ms", "baker", "dapple").geomean);
    bench_conclusion(run, "geomean_vs_nvidia", nvidia.geomean);
    bench_conclusion(run, "geomean_vs_meshopt", meshopt.geomean);
    bench_conclusion(run, "least_vs_nvidia", nvidia.least);
    bench_conclusion(run, "least_vs_meshopt", meshopt.least);
    if (run->baseline)
        bench_remark(run, "notes", "peers that did not run here have their times from --baseline");
}

const bench_suite speed_suite = {"speed", "4-state bakes against the peers", measure, conclude};
