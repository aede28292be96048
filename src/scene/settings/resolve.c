#include "scene/settings/resolve.h"

#include "base/bits.h"
#include "base/memory.h"
#include "scene/settings/match.h"

#include <string.h>

#define TAKE(field, type, value)                \
    do {                                        \
        if ((value).given)                      \
            (field) = (type)(value).numbers[0]; \
    } while (0)

static bool has_number(dp_value value) {
    return value.given && value.numbers[0] != DP_NO_NUMBER;
}

dapple_bake_options dapple_settings_bake_options(const dapple_settings *settings) {
    dapple_bake_options options = dapple_default_bake_options();
    if (!settings)
        return options;
    const dp_value *values = settings->values;
    dapple_target *target = &options.target;
    if (has_number(values[DP_KEY_BUDGET]))
        target->max_bytes = (uint64_t)values[DP_KEY_BUDGET].numbers[0];
    if (has_number(values[DP_KEY_MAX_UNKNOWN]))
        options.max_unknown = (float)(values[DP_KEY_MAX_UNKNOWN].numbers[0] / 100);
    TAKE(target->merge, bool, values[DP_KEY_MERGE]);
    TAKE(target->byte_indices, bool, values[DP_KEY_BYTE_INDICES]);
    TAKE(target->lossy, bool, values[DP_KEY_LOSSY]);
    TAKE(target->limits.max_2_state_level, uint32_t, values[DP_KEY_DEVICE_2_STATE_LEVEL]);
    TAKE(target->limits.max_4_state_level, uint32_t, values[DP_KEY_DEVICE_4_STATE_LEVEL]);
    TAKE(target->limits.max_lossy_level, uint32_t, values[DP_KEY_DEVICE_LOSSY_LEVEL]);
    TAKE(target->limits.max_records, uint64_t, values[DP_KEY_DEVICE_RECORDS]);
    TAKE(target->limits.fraction_bits, uint32_t, values[DP_KEY_DEVICE_FRACTION_BITS]);
    if (settings->limits_lack_mark)
        target->limits.mark = 0;
    return options;
}

const char *dapple_settings_variant(const dapple_settings *settings) {
    return settings ? settings->values[DP_KEY_VARIANT].text : NULL;
}

static const dp_value *values_at(const dapple_settings *settings, uint32_t origin) {
    return origin >= DP_FROM_RULE ? settings->rules[origin - DP_FROM_RULE].values : settings->values;
}

/* The keys that a rule or the top level settles: those that it gives, and those that it thereby clears. */
static uint32_t keys_settled_by(const dp_value *values) {
    /* A fixed level lifts a cap from an earlier rule. */
    uint32_t keys = has_number(values[DP_KEY_LEVEL]) ? DP_KEY_BIT(DP_KEY_MAX_LEVEL) : 0;
    for (dp_key_id key = 0; key < DP_MATERIAL_KEY_COUNT; key++)
        if (values[key].given)
            keys |= DP_KEY_BIT(key) |
                    (dp_key_alternative(key) == DP_KEY_COUNT ? 0 : DP_KEY_BIT(dp_key_alternative(key)));
    return keys;
}

/* Rules are taken from the last to the first, so each settles only the keys that are still open. */
static void settle(const dapple_settings *settings, size_t origin, uint32_t keys, dp_key_origins *origins) {
    const dp_value *values = values_at(settings, (uint32_t)origin);
    for (uint32_t open = keys & ~origins->settled; open; open &= open - 1)
        origins->of[dp_lowest_bit(open)] =
            values[dp_lowest_bit(open)].given ? (uint32_t)origin : DP_NOT_GIVEN;
    origins->settled |= keys;
}

void dp_find_origins(const dapple_settings *settings, const char *const *names, uint32_t count,
                     dp_key_origins *origins) {
    memset(origins, 0, count * sizeof *origins);
    dp_name_index index = dp_index_names(settings, names, count);
    for (size_t s = settings->selector_count; s-- > 0;) {
        const dp_selector *selector = &settings->selectors[s];
        const uint32_t keys = keys_settled_by(settings->rules[selector->rule].values);
        const dp_candidates candidates = dp_candidates_for(&index, selector);
        for (size_t i = 0; i < candidates.count; i++) {
            const uint32_t m = dp_candidate(candidates, i);
            if ((keys & ~origins[m].settled) && dp_selects(selector, m, names[m]))
                settle(settings, DP_FROM_RULE + selector->rule, keys, &origins[m]);
        }
    }
    dp_name_index_free(&index);
    const uint32_t top_level = keys_settled_by(settings->values);
    for (uint32_t m = 0; m < count; m++)
        settle(settings, DP_FROM_TOP_LEVEL, top_level, &origins[m]);
}

static void apply_levels(const dp_value *values, dapple_material *material) {
    if (values[DP_KEY_LEVEL].given) {
        const bool fixed = has_number(values[DP_KEY_LEVEL]);
        material->level_rule = fixed ? DAPPLE_LEVEL_FIXED : DAPPLE_LEVEL_BY_VALUE;
        if (fixed)
            material->level = (uint32_t)values[DP_KEY_LEVEL].numbers[0];
    }
    if (values[DP_KEY_TEXELS_PER_EDGE].given) {
        material->level_rule = DAPPLE_LEVEL_BY_FOOTPRINT;
        material->texels_per_edge = (float)values[DP_KEY_TEXELS_PER_EDGE].numbers[0];
    }
    if (values[DP_KEY_MAX_LEVEL].given)
        material->level = DP_MIN(material->level, (uint32_t)values[DP_KEY_MAX_LEVEL].numbers[0]);
    if (values[DP_KEY_STATES].given)
        material->format =
            values[DP_KEY_STATES].numbers[0] > 0 ? DAPPLE_FORMAT_4_STATE : DAPPLE_FORMAT_2_STATE;
}

static void apply_sampler(const dp_value *values, dapple_sampler *sampler) {
    TAKE(sampler->filter, dapple_filter, values[DP_KEY_FILTER]);
    TAKE(sampler->border_alpha, float, values[DP_KEY_BORDER_ALPHA]);
    TAKE(sampler->half_uvs, bool, values[DP_KEY_HALF_UVS]);
    TAKE(sampler->fraction_bits, uint32_t, values[DP_KEY_FRACTION_BITS]);
    const dp_value wrap = values[DP_KEY_WRAP], mips = values[DP_KEY_MIPS];
    if (wrap.given) {
        sampler->wrap_u = (dapple_wrap)wrap.numbers[0];
        sampler->wrap_v = (dapple_wrap)wrap.numbers[1];
    }
    if (mips.given) {
        sampler->first_mip = has_number(mips) ? (uint32_t)mips.numbers[0] : 0;
        sampler->last_mip = has_number(mips) ? (uint32_t)mips.numbers[1] : DAPPLE_MAX_MIPS - 1;
    }
}

dapple_material_settings dp_apply_settings(const dapple_settings *settings, const dp_key_origins *origins,
                                           dapple_material *material) {
    dapple_material_settings result = {
        .alpha_channel = DAPPLE_CHANNEL_AUTO, .priority = 1, .alpha_factor = -1};
    if (!settings)
        return result;
    dp_value values[DP_MATERIAL_KEY_COUNT];
    for (dp_key_id key = 0; key < DP_MATERIAL_KEY_COUNT; key++)
        values[key] = origins->of[key] ? values_at(settings, origins->of[key])[key] : (dp_value){0};
    const dp_value thresholds = values[values[DP_KEY_CUTOFF].given ? DP_KEY_CUTOFF : DP_KEY_THRESHOLDS];
    TAKE(result.skip, bool, values[DP_KEY_SKIP]);
    TAKE(result.blend, dapple_blend_mode, values[DP_KEY_BLEND]);
    TAKE(result.source, dapple_source, values[DP_KEY_SOURCE]);
    TAKE(result.transcode, dapple_transcode, values[DP_KEY_TRANSCODE]);
    TAKE(result.alpha_channel, dapple_channel, values[DP_KEY_ALPHA_CHANNEL]);
    TAKE(result.alpha_tolerance, float, values[DP_KEY_ALPHA_TOLERANCE]);
    TAKE(result.priority, float, values[DP_KEY_PRIORITY]);
    TAKE(result.alpha_factor, float, values[DP_KEY_ALPHA_FACTOR]);
    TAKE(result.ignore_vertex_alpha, bool, values[DP_KEY_IGNORE_VERTEX_ALPHA]);
    TAKE(result.opaque_as_mask, bool, values[DP_KEY_OPAQUE]);
    result.alpha_image = values[DP_KEY_ALPHA_IMAGE].text;
    if (!material)
        return result;

    apply_levels(values, material);
    apply_sampler(values, &material->sampler);
    /* No rule gives a material more bits than the device has. */
    const dp_value device_bits = settings->values[DP_KEY_DEVICE_FRACTION_BITS];
    if (!material->sampler.fraction_bits || device_bits.numbers[0] < material->sampler.fraction_bits)
        TAKE(material->sampler.fraction_bits, uint32_t, device_bits);
    TAKE(material->allow_opaque, bool, values[DP_KEY_ALLOW_OPAQUE]);
    if (thresholds.given) {
        material->transparent_below = (float)thresholds.numbers[0];
        material->opaque_from = (float)thresholds.numbers[1];
    }
    return result;
}

dapple_material_settings dapple_settings_resolve(const dapple_settings *settings, uint32_t index,
                                                 const char *name, dapple_material *material) {
    dp_key_origins origins = {0};
    for (size_t s = settings ? settings->selector_count : 0; s-- > 0;) {
        const size_t rule = settings->selectors[s].rule;
        if (dp_selects(&settings->selectors[s], index, name))
            settle(settings, DP_FROM_RULE + rule, keys_settled_by(settings->rules[rule].values), &origins);
    }
    if (settings)
        settle(settings, DP_FROM_TOP_LEVEL, keys_settled_by(settings->values), &origins);
    return dp_apply_settings(settings, &origins, material);
}
