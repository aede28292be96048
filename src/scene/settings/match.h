/* Which materials the rules select. A name of NULL counts as "". */
#ifndef DP_SETTINGS_MATCH_H
#define DP_SETTINGS_MATCH_H

#include "scene/settings/settings.h"

bool dp_selects(const dp_selector *selector, uint32_t index, const char *name);

/* Calls `visit` for each selector, in their order, with each material that it selects. */
void dp_match_materials(const dapple_settings *settings, const char *const *names, uint32_t count,
                        void (*visit)(void *context, const dp_selector *selector, uint32_t material),
                        void *context);

#endif
