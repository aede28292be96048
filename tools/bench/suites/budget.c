/* Given the bytes of NVIDIA's default bake, how much of the surface stays unknown? */
#include "bench/bakers/compare.h"

#include <math.h>

typedef struct attempt {
    double milliseconds;
    bench_quality quality;
} attempt;

static dapple_status bake_within(bench *run, const bench_common_input *input, dapple_target target,
                                 attempt *result, dapple_error *error) {
    dapple_bake_options options = bench_plain_options();
    options.target = target;
    dapple_set *set;
    DP_TRY(
        bench_time_bake(run, input->meshes, input->mesh_count, options, &result->milliseconds, &set, error));
    const dapple_status status =
        bench_measure_quality(run, input, BENCH_DAPPLE, set, &result->quality, error);
    dapple_set_destroy(set);
    DP_TRY(status);
    if (result->quality.wrong_triangles > 0 || result->quality.bytes > target.max_bytes) {
        run->failed = true;
        bench_remark(run, "wrong", "%s: a wrong state, or over budget", run->model->name);
    }
    return DAPPLE_OK;
}

static dapple_status measure_level(bench *run, const bench_common_input *input, uint32_t level,
                                   dapple_error *error) {
    /* The adaptive levels are NVIDIA's default ones. Without NVIDIA, Dapple's own at those levels stand in.
     */
    const unsigned bakers = (bench_chosen_bakers(run) & 1u << BENCH_NVIDIA) | 1u << BENCH_DAPPLE;
    const bench_baker rival = bakers >> BENCH_NVIDIA ? BENCH_NVIDIA : BENCH_DAPPLE;
    bench_comparison comparison = {.bakers = bakers, .defaults_only = true};
    DP_TRY(bench_compare(run, input, &comparison, bench_level_name(level), error));
    const bench_outcome *plain = &comparison.outcomes[BENCH_DAPPLE];
    const bench_quality *theirs = &comparison.outcomes[rival].quality;
    if (!comparison.outcomes[rival].finished || !plain->finished)
        return DAPPLE_OK;

    for (uint32_t m = 0; m < input->mesh_count; m++)
        input->materials[m] =
            dapple_mask_material(input->materials[m].texture, input->materials[m].opaque_from);
    dapple_target targets[3];
    attempt attempts[DP_COUNT(targets)];
    for (size_t i = 0; i < DP_COUNT(targets); i++) {
        targets[i] = dapple_default_target();
        targets[i].max_bytes = theirs->bytes;
        targets[i].merge = i != 1;
        targets[i].byte_indices = i == 2;
        DP_TRY(bake_within(run, input, targets[i], &attempts[i], error));
    }
    bench_row(run);
    bench_text(run, "rival", bench_baker_names[rival]);
    bench_count(run, "rival_bytes", theirs->bytes);
    bench_count(run, "bytes", attempts[0].quality.bytes);
    bench_number(run, "rival_unknown_percent", 100 * theirs->unknown_share);
    bench_number(run, "unknown_percent", 100 * attempts[0].quality.unknown_share);
    bench_number(run, "gain", theirs->unknown_share / attempts[0].quality.unknown_share);
    bench_number(run, "gain_unmerged", theirs->unknown_share / attempts[1].quality.unknown_share);
    bench_number(run, "gain_byte_indices", theirs->unknown_share / attempts[2].quality.unknown_share);
    bench_number(run, "ms", attempts[0].milliseconds);
    bench_number(run, "times_plain", attempts[0].milliseconds / plain->milliseconds);
    bench_count(run, "plain_bytes", plain->quality.bytes);
    return DAPPLE_OK;
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    return bench_with_common_input(run, model, BENCH_CUTOFFS_OWN, 1u << BENCH_ADAPTIVE, measure_level, error);
}

static void conclude(bench *run) {
    bench_conclusion(run, "geomean_gain", bench_spread_of(run, "gain", NULL, NULL).geomean);
    bench_conclusion(run, "least_gain", bench_spread_of(run, "gain", NULL, NULL).least);
    bench_conclusion(run, "geomean_gain_unmerged", bench_spread_of(run, "gain_unmerged", NULL, NULL).geomean);
    bench_conclusion(run, "geomean_gain_byte_indices",
                     bench_spread_of(run, "gain_byte_indices", NULL, NULL).geomean);
    bench_conclusion(run, "geomean_budget_times_plain",
                     bench_spread_of(run, "times_plain", NULL, NULL).geomean);
    bench_conclusion(run, "worst_budget_times_plain", bench_spread_of(run, "times_plain", NULL, NULL).most);
}

const bench_suite budget_suite = {"budget", "unknown area within the bytes of NVIDIA's default bake", measure,
                                  conclude};
