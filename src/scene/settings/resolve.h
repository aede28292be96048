/* From settings to the options of a bake and of its materials. */
#ifndef DP_SETTINGS_RESOLVE_H
#define DP_SETTINGS_RESOLVE_H

#include "scene/settings/settings.h"

enum {
    DP_NOT_GIVEN,
    DP_FROM_TOP_LEVEL,
    DP_FROM_RULE /* plus the rule's number */
};

/* Where each of a material's keys gets its value. */
typedef struct dp_key_origins {
    uint32_t settled; /* the keys that are decided, while rules are being matched */
    uint32_t of[DP_MATERIAL_KEY_COUNT];
} dp_key_origins;

/* dapple_settings_resolve() in two steps, the first of them for all of a scene's materials at once. */
void dp_find_origins(const dapple_settings *settings, const char *const *names, uint32_t count,
                     dp_key_origins *origins);
dapple_material_settings dp_apply_settings(const dapple_settings *settings, const dp_key_origins *origins,
                                           dapple_material *material);

#endif
