/* One reader for each family of extensions that can change an alpha test while a scene is shown. */
#ifndef DP_SCENE_MOTION_READERS_H
#define DP_SCENE_MOTION_READERS_H

#include "base/memory.h"
#include "scene/gltf/json.h"
#include "scene/material/materials.h"

void dp_read_animations(dp_materials *materials);

/* A behaviour graph may compute which material it changes. What it may do to any goes in `of_all`. */
void dp_read_interactivity(dp_materials *materials, dp_motion *of_all);
void dp_read_hubs(dp_materials *materials, dp_motion *of_all);

/* Last, as its expressions add to the values that the others reach. */
void dp_read_vrm(dp_materials *materials);

static inline void dp_join_ranges(dp_value_range *range, dp_value_range other) {
    *range = (dp_value_range){DP_MIN(range->low, other.low), DP_MAX(range->high, other.high)};
}

static inline void dp_widen(dp_value_range *range, double value) {
    const float bounded = (float)DP_MAX(DP_MIN(value, FLT_MAX), -FLT_MAX);
    dp_join_ranges(range, (dp_value_range){bounded, bounded});
}

/* For values that are computed as the scene runs. */
static inline void dp_allow_any_factor(dp_motion *motion) {
    dp_widen(&motion->factors, 0);
    dp_widen(&motion->factors, 1);
}

static inline void dp_allow_any_cutoff(dp_motion *motion) {
    dp_widen(&motion->cutoffs, 0);
    dp_widen(&motion->cutoffs, DP_ANY_CUTOFF);
}

/* The extensions of other vendors are read leniently: what has the wrong type counts as absent. */
static inline json_t *dp_member(const json_t *object, const char *first, const char *second) {
    return json_object_get(json_object_get(object, first), second);
}

static inline const char *dp_text_or_empty(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

/* The motion of the material that `number` refers to, or NULL. */
static inline dp_motion *dp_motion_at(dp_materials *materials, const json_t *number) {
    const double index = json_is_number(number) ? json_number_value(number) : -1;
    return index >= 0 && index < materials->count - 1 ? &materials->items[(uint32_t)index].motion : NULL;
}

#endif
