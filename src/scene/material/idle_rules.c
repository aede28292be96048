#include "scene/material/idle_rules.h"

#include "scene/settings/match.h"

#define KEY(name) DP_KEY_BIT(DP_KEY_##name)
#define TEXTURE_KEYS                                                                                  \
    (KEY(TEXELS_PER_EDGE) | KEY(FILTER) | KEY(WRAP) | KEY(BORDER_ALPHA) | KEY(MIPS) | KEY(HALF_UVS) | \
     KEY(FRACTION_BITS) | KEY(SOURCE) | KEY(TRANSCODE) | KEY(ALPHA_CHANNEL) | KEY(ALPHA_TOLERANCE))
#define NO_ALPHA "has no texture with alpha; give one as `alpha-image`"

typedef struct rule_use {
    const char *place; /* NULL if the rule selects no material */
    uint32_t example;  /* the first material that it selects */
    uint32_t keys;     /* those that have an effect somewhere */
} rule_use;

static const char *why_idle_in_tests(const dp_gltf_material *material, const dapple_scene_material *described,
                                     dp_key_id key) {
    const dapple_material *test = &material->tests->material;
    bool textured = false;
    for (uint32_t t = 0; t < material->test_count; t++)
        textured = textured || material->tests[t].material.texture;
    const bool stays_blended = described->mode == DAPPLE_ALPHA_BLEND;
    if (!textured && (TEXTURE_KEYS >> key & 1))
        return NO_ALPHA;
    if (key == DP_KEY_BLEND && !textured && stays_blended && material->settings.blend != DAPPLE_BLEND_EXACT)
        return NO_ALPHA;
    if (key == DP_KEY_TRANSCODE && !described->transcodes)
        return "has no Basis image";
    if (key == DP_KEY_BORDER_ALPHA && test->sampler.wrap_u != DAPPLE_WRAP_BORDER &&
        test->sampler.wrap_v != DAPPLE_WRAP_BORDER)
        return "has no `wrap: border`";
    if ((key == DP_KEY_CUTOFF || key == DP_KEY_THRESHOLDS) && stays_blended &&
        material->settings.blend == DAPPLE_BLEND_AUTO)
        return "is no cut-out, so `blend: auto` leaves it blended";
    return key == DP_KEY_IGNORE_VERTEX_ALPHA && !described->has_vertex_alpha ? "has no vertex alpha" : NULL;
}

/* What about a material makes a key do nothing there, or NULL. */
static const char *why_idle(const dp_materials *materials, uint32_t index, dp_key_id key) {
    const dp_gltf_material *material = &materials->items[index];
    const dapple_scene_material *described = &materials->described[index];
    if (!material->used)
        return "is on no triangle";
    if (key == DP_KEY_OPAQUE && described->file_mode != DAPPLE_ALPHA_OPAQUE)
        return "is not OPAQUE";
    if (key == DP_KEY_BLEND && described->file_mode == DAPPLE_ALPHA_MASK)
        return "is a MASK already";
    if (material->unreadable || material->unbakeable)
        return NULL; /* it has a warning of its own */
    if (described->mode == DAPPLE_ALPHA_OPAQUE && material->settings.opaque_as_mask)
        return NO_ALPHA;
    /* These two can keep a material out of a wider `opaque: mask`. */
    if (key == DP_KEY_OPAQUE || (key == DP_KEY_SKIP && materials->origins[index].of[DP_KEY_OPAQUE]))
        return NULL;
    if (described->mode == DAPPLE_ALPHA_OPAQUE)
        return "is OPAQUE, and so gets no micromap; `opaque: mask` would make it a mask";
    if (key == DP_KEY_BLEND && described->file_mode != DAPPLE_ALPHA_BLEND)
        return "is not BLEND";
    if (material->skip_reason && key != (material->settings.skip ? DP_KEY_SKIP : DP_KEY_BLEND))
        return "is skipped";
    return material->tests ? why_idle_in_tests(material, described, key) : NULL;
}

static void find_examples(const dapple_settings *settings, const char *const *names, uint32_t count,
                          rule_use *uses) {
    dp_name_index index = dp_index_names(settings, names, count);
    for (size_t s = 0; s < settings->selector_count; s++) {
        const dp_selector *selector = &settings->selectors[s];
        const uint32_t material = uses[selector->rule].place ? count : dp_first_match(&index, selector);
        if (material < count)
            uses[selector->rule] = (rule_use){selector->place, material, 0};
    }
    dp_name_index_free(&index);
}

static void warn_of_rule(const dp_materials *materials, const dp_value *values, rule_use use) {
    dp_key_id key = 0;
    while (key < DP_MATERIAL_KEY_COUNT && (!values[key].given || (use.keys >> key & 1)))
        key++;
    if (key == DP_MATERIAL_KEY_COUNT) {
        if (!use.keys)
            dp_gltf_warn(materials->gltf, "idle-rule", "%s: this rule has no effect: it sets no key",
                         use.place);
        return;
    }
    const char *reason = why_idle(materials, use.example, key);
    dp_gltf_warn(materials->gltf, "idle-rule", "%s: %s%s has no effect: material '%s' %s", use.place,
                 use.keys ? "this rule's " : "this rule", use.keys ? dp_keys[key].name : "",
                 materials->described[use.example].name,
                 reason ? reason : "has a later rule that replaces it");
}

static void warn_of_selector(void *gltf, const char *message) {
    dp_gltf_warn(gltf, "unmatched-rule", "%s", message);
}

void dp_warn_of_idle_rules(const dp_materials *materials, const dapple_settings *settings, bool is_baked) {
    rule_use *uses = settings ? dp_keep(materials->gltf, settings->rule_count, sizeof *uses) : NULL;
    if (!uses)
        return;
    const uint32_t count = materials->count - 1; /* the default material is not the user's */
    dapple_settings_unmatched(settings, materials->names, count, warn_of_selector, materials->gltf);
    if (is_baked)
        return; /* the bake may have done what a rule asks for, such as making a mask */
    find_examples(settings, materials->names, count, uses);
    for (uint32_t m = 0; m < count; m++)
        for (dp_key_id key = 0; key < DP_MATERIAL_KEY_COUNT; key++)
            if (materials->origins[m].of[key] >= DP_FROM_RULE && !why_idle(materials, m, key))
                uses[materials->origins[m].of[key] - DP_FROM_RULE].keys |= DP_KEY_BIT(key);
    for (size_t rule = 0; rule < settings->rule_count; rule++)
        if (uses[rule].place)
            warn_of_rule(materials, settings->rules[rule].values, uses[rule]);
}
