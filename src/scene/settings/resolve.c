/* From settings to the options of a bake and of one material. */
#include "base/hash.h"
#include "base/memory.h"
#include "scene/settings/names.h"
#include "scene/settings/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Suggesting a name compares it with every material's, so only the first few rules get one. */
#define MAX_SUGGESTIONS 20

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
    return options;
}

const char *dapple_settings_variant(const dapple_settings *settings) {
    return settings ? settings->values[DP_KEY_VARIANT].text : NULL;
}

typedef struct material_id {
    uint32_t index;
    const char *name;
    uint64_t hash;
} material_id;

static material_id identify(uint32_t index, const char *name) {
    name = name ? name : "";
    return (material_id){index, name, XXH3_64bits(name, strlen(name))};
}

static bool selects(const dp_selector *selector, const material_id *material) {
    if (!selector->pattern)
        return selector->index == material->index;
    if (selector->hash == material->hash && strcmp(selector->pattern, material->name) == 0)
        return true;
    return !selector->plain && dp_pattern_matches(selector->pattern, material->name);
}

/* Texts are shared, not copied. */
static void overlay(dp_rule *merged, const dp_value *values) {
    /* A level given here is meant, whatever an earlier rule capped it to. */
    if (has_number(values[DP_KEY_LEVEL]))
        merged->values[DP_KEY_MAX_LEVEL].given = false;
    for (dp_key_id key = 0; key < DP_MATERIAL_KEY_COUNT; key++) {
        if (!values[key].given)
            continue;
        merged->values[key] = values[key];
        if (dp_key_alternative(key) != DP_KEY_COUNT)
            merged->values[dp_key_alternative(key)].given = false;
    }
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

dapple_material_settings dapple_settings_resolve(const dapple_settings *settings, uint32_t index,
                                                 const char *name, dapple_material *material) {
    dapple_material_settings result = {.alpha_channel = DAPPLE_CHANNEL_AUTO, .priority = 1};
    if (!settings)
        return result;
    const material_id id = identify(index, name);
    dp_rule merged = {0};
    overlay(&merged, settings->values);
    for (size_t i = 0; i < settings->selector_count; i++)
        if (selects(&settings->selectors[i], &id))
            overlay(&merged, settings->rules[settings->selectors[i].rule].values);

    const dp_value *values = merged.values;
    const dp_value thresholds = values[values[DP_KEY_CUTOFF].given ? DP_KEY_CUTOFF : DP_KEY_THRESHOLDS];
    TAKE(result.skip, bool, values[DP_KEY_SKIP]);
    TAKE(result.blend, dapple_blend_mode, values[DP_KEY_BLEND]);
    TAKE(result.source, dapple_source, values[DP_KEY_SOURCE]);
    TAKE(result.transcode, dapple_transcode, values[DP_KEY_TRANSCODE]);
    TAKE(result.alpha_channel, dapple_channel, values[DP_KEY_ALPHA_CHANNEL]);
    TAKE(result.alpha_tolerance, float, values[DP_KEY_ALPHA_TOLERANCE]);
    TAKE(result.priority, float, values[DP_KEY_PRIORITY]);
    result.alpha_image = values[DP_KEY_ALPHA_IMAGE].text;
    if (!material)
        return result;

    apply_levels(values, material);
    apply_sampler(values, &material->sampler);
    TAKE(material->allow_opaque, bool, values[DP_KEY_ALLOW_OPAQUE]);
    if (thresholds.given) {
        material->transparent_below = (float)thresholds.numbers[0];
        material->opaque_from = (float)thresholds.numbers[1];
    }
    return result;
}

static bool selects_any(const dp_selector *selector, const char *const *names, uint32_t count) {
    if (!selector->pattern)
        return selector->index < count;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = names[i] ? names[i] : "";
        if (strcmp(selector->pattern, name) == 0 ||
            (!selector->plain && dp_pattern_matches(selector->pattern, name)))
            return true;
    }
    return false;
}

uint32_t dapple_settings_unmatched(const dapple_settings *settings, const char *const *names, uint32_t count,
                                   void (*unmatched)(void *user, const char *message), void *user) {
    uint32_t found = 0;
    for (size_t i = 0; settings && i < settings->selector_count; i++) {
        const dp_selector *selector = &settings->selectors[i];
        if (selects_any(selector, names, count))
            continue;
        dp_suggestion nearest = {.typed = selector->pattern};
        for (uint32_t k = 0; k < count && selector->pattern && found < MAX_SUGGESTIONS; k++)
            if (names[k] && *names[k])
                dp_suggestion_offer(&nearest, names[k]);
        char message[1024];
        if (!selector->pattern)
            snprintf(message, sizeof message,
                     "%s: no material has index %" PRIu32 ": the scene has %" PRIu32 ", counted from 0",
                     selector->place, selector->index, count);
        else if (nearest.best)
            snprintf(message, sizeof message, "%s: no material matches \"%.200s\". Did you mean \"%s\"?",
                     selector->place, selector->pattern, nearest.best);
        else
            snprintf(message, sizeof message, "%s: no material matches \"%.200s\"", selector->place,
                     selector->pattern);
        if (unmatched)
            unmatched(user, message);
        found++;
    }
    return found;
}
