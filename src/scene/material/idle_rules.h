#ifndef DP_SCENE_IDLE_RULES_H
#define DP_SCENE_IDLE_RULES_H

#include "scene/material/materials.h"

/* Warns of each rule that selects no material, or that can have no effect on those that it selects.
 * `settings` are the caller's own, which know the file and the line of each rule. In a scene that `is_baked`,
 * it names only those that select nothing. */
void dp_warn_of_idle_rules(const dp_materials *materials, const dapple_settings *settings, bool is_baked);

#endif
