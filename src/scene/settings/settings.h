/* What a dapple_settings holds. */
#ifndef DP_SETTINGS_H
#define DP_SETTINGS_H

#include "scene/settings/keys.h"

/* One entry of a config's `materials`. */
typedef struct dp_material_rule {
    dp_value values[DP_MATERIAL_KEY_COUNT];
} dp_material_rule;

/* One name, pattern or index of a rule. Those of a rule lie side by side. */
typedef struct dp_selector {
    char *pattern; /* NULL for an index */
    uint32_t index;
    size_t rule;
    char *place; /* file and line */
} dp_selector;

struct dapple_settings {
    dapple_host host;
    dp_value values[DP_KEY_COUNT];
    bool limits_lack_mark; /* dapple_settings_set_limits() cannot fail, so their first use does */
    dp_material_rule *rules;
    dp_selector *selectors;
    size_t rule_count, rule_capacity, selector_count, selector_capacity;
};

/* Parses a value into values[key], in place of what that key or its alternative held. */
dapple_status dp_settings_store(dapple_settings *settings, dp_value *values, dp_key_id key, const char *first,
                                const char *second, const char *file, dapple_error *error);

/* Starts a rule, and gives its values. They stay where they are until the next rule starts. */
dapple_status dp_settings_add_rule(dapple_settings *settings, dp_value **values, dapple_error *error);

/* Makes the latest rule apply to `pattern`, or to `index` if that is NULL. */
dapple_status dp_settings_add_selector(dapple_settings *settings, const char *pattern, uint32_t index,
                                       const char *file, size_t line, dapple_error *error);

#endif
