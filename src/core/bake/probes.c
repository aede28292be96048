#include "core/bake/probes.h"

#include "base/memory.h"
#include "core/bake/levels.h"

/* Looked at for unknown ones. A tree with under 1% of those gets probes in known places too. */
#define MOST_PLACES (1 << 13)

/* The R2 sequence (Roberts 2018), whose steps are powers of the plastic number, folded onto the triangle. */
dp_probe dp_probe_at(uint32_t group, uint32_t number, uint32_t depth, uint32_t level) {
    const float u = (float)((number + 1) * 0xc13fa9a9u >> 8) * 0x1p-24f,
                v = (float)((number + 1) * 0x91e10da6u >> 8) * 0x1p-24f;
    const bool outside = u + v > 1;
    return (dp_probe){group, outside ? 1 - u : u, outside ? 1 - v : v, (uint8_t)depth, (uint8_t)level, -1};
}

bool dp_needs_probes(const dapple_baker *baker, uint32_t g) {
    const uint32_t wanted = baker->groups[g].wanted;
    const dp_forecast *forecast = &baker->pending.forecasts[g];
    return forecast->doubtful && forecast->reducible > 0 && wanted >= DP_LOWEST_PROBED &&
           wanted > forecast->level;
}

/* With four states what is known stays so, and only the unknown places need probing. The marks on two states
 * are a guess that each level makes anew. */
static bool probes_unknown_only(const dp_forecast *forecast) {
    return forecast->format == DAPPLE_FORMAT_4_STATE;
}

bool dp_place_probes(dapple_baker *baker, uint32_t g, dp_probe probes[DP_PROBES_PER_GROUP]) {
    const dp_tree tree = dp_tree_of(baker->pending.trees[g]);
    const bool choosy = tree.count && probes_unknown_only(&baker->pending.forecasts[g]);
    const dp_scratch *scratch = dp_store_scratch(baker->pending.store, 0, tree.level);
    if (!scratch)
        return false;
    if (choosy)
        dp_tree_expand(&tree, DAPPLE_FORMAT_4_STATE, scratch->states);
    const dapple_record record = {0, tree.level, DAPPLE_FORMAT_4_STATE};
    for (uint32_t number = 0, placed = 0; placed < DP_PROBES_PER_GROUP; number++) {
        const dp_probe probe = probes[placed] = dp_probe_at(g, number, baker->groups[g].wanted, 0);
        placed += !choosy || number >= MOST_PLACES ||
                  dapple_record_state(scratch->states, record,
                                      dapple_curve_index(probe.u, probe.v, tree.level)) > DAPPLE_OPAQUE;
    }
    return true;
}

void dp_review_probes(dapple_baker *baker, const dp_probe probes[DP_PROBES_PER_GROUP]) {
    const uint32_t g = probes->group, level = baker->groups[g].wanted;
    const dp_forecast *forecast = &baker->pending.forecasts[g];
    const float before = dp_unknown_share(baker->pending.trees[g]);
    /* Half a probe is added, as the lack of an unknown one does not show that there is none. */
    float unknown = 0.5f / DP_PROBES_PER_GROUP;
    for (int i = 0; i < DP_PROBES_PER_GROUP; i++)
        unknown += probes[i].unknown / DP_PROBES_PER_GROUP;
    /* Probes of the whole triangle can be off by a quarter, and a smaller gain is none. */
    if (probes_unknown_only(forecast))
        unknown = DP_MIN(unknown, 1) * before;
    else if (unknown > 0.75f * before)
        unknown = before;
    float expected[DAPPLE_MAX_LEVEL + 1];
    dp_forecast_shares(forecast, expected);
    dp_set_forecast(baker, g, level, unknown, before - unknown);
    /* The planner's price rested on the old forecast. If that was far off, the planner must choose again. */
    if (baker->doubtful_price == 0 && 2 * (before - unknown) < before - expected[level])
        baker->groups[g].wanted = baker->groups[g].classified;
    else
        dp_want_level(baker, g, baker->price, 0);
}
