#include "base/memory.h"
#include "scene/io/text.h"
#include "scene/settings/events.h"
#include "scene/settings/numbers.h"
#include "scene/settings/store.h"
#include "scene/settings/words.h"

#include <math.h>
#include <string.h>

#define REFUSE(events, ...) DP_FAIL((events)->error, DAPPLE_ERROR_DATA, __VA_ARGS__)
#define RULE_FORM "Write each rule as \"- name: NAME\", with its keys below, in line with \"name\""

/* The top level of a config, or one of its rules. */
typedef struct section {
    dapple_settings *settings;
    dp_value *values;
    bool is_rule;
    size_t lines[DP_KEY_COUNT]; /* where each key stood, or 0 */
} section;

static dapple_status read_pair(dp_events *events, const section *into, dp_key_id key) {
    dapple_host *host = &into->settings->host;
    char *items[2] = {NULL, NULL};
    size_t count = 0;
    dapple_status status = dp_events_next(events);
    while (status == DAPPLE_OK && count < 2 && dp_events_scalar(events)) {
        items[count] = dp_format(host, "%s", dp_events_scalar(events));
        if (items[count++])
            status = dp_events_next(events);
        else
            status = DP_OUT_OF_MEMORY(events->error);
    }
    if (status == DAPPLE_OK && (count < 2 || events->event.type != YAML_SEQUENCE_END_EVENT))
        status = dp_value_refuse(key, "this list", events->error);
    if (status == DAPPLE_OK)
        status = dp_settings_store(into->settings, into->values, key, items[0], items[1], events->path,
                                   events->error);
    dp_free(host, items[0]);
    dp_free(host, items[1]);
    return status;
}

static dapple_status check_place(const dp_events *events, const section *into, dp_key_id key) {
    const char *name = dp_keys[key].name;
    const dp_key_id rival = dp_key_rival(key);
    if (into->is_rule && key >= DP_MATERIAL_KEY_COUNT)
        return REFUSE(events, "%s holds for the whole bake. Move it out of the rule, to the top level", name);
    if (into->lines[key])
        return REFUSE(events, "%s is already given on line %zu. Keep one", name, into->lines[key]);
    if (rival != DP_KEY_COUNT && into->lines[rival])
        return REFUSE(events, "%s and %s, on line %zu, set the same thing. Keep one", name,
                      dp_keys[rival].name, into->lines[rival]);
    return DAPPLE_OK;
}

static dapple_status read_setting(dp_events *events, section *into) {
    static const char *const top_keys[] = {"materials", NULL}, *const rule_keys[] = {"name", "index", NULL};
    dp_key_id key;
    DP_TRY(dp_key_find(dp_events_scalar(events), into->is_rule ? rule_keys : top_keys, &key, events->error));
    DP_TRY(check_place(events, into, key));
    into->lines[key] = dp_events_line(events);
    DP_TRY(dp_events_next(events));
    if (events->event.type == YAML_SEQUENCE_START_EVENT)
        return read_pair(events, into, key);
    if (!dp_events_scalar(events))
        return dp_value_refuse(key, "a group of keys", events->error);
    return dp_settings_store(into->settings, into->values, key,
                             dp_events_is_null(events) ? "" : dp_events_scalar(events), NULL, events->path,
                             events->error);
}

static dapple_status read_selector(const dp_events *events, dapple_settings *settings, bool by_name) {
    const char *text = dp_events_scalar(events);
    double index = 0;
    if (by_name && (!text || (!*text && dp_events_is_null(events))))
        return REFUSE(events, "name must be a material's name, a pattern, or a list of them. Put a name "
                              "with punctuation in quotes");
    if (by_name && dp_has_control_character(text))
        return REFUSE(events, "name holds a control character. Write ? in its place, or use 'single quotes'");
    const char *rest = by_name ? "" : text ? dp_scan_number(text, &index) : NULL;
    if (!rest || *rest || index != floor(index) || index > UINT32_MAX)
        return REFUSE(events, "index must be a material's place in the scene, from 0, or a list of them");
    return dp_settings_add_selector(settings, by_name ? text : NULL, (uint32_t)index, events->path,
                                    dp_events_line(events), events->error);
}

static dapple_status read_selectors(dp_events *events, dapple_settings *settings, bool by_name) {
    DP_TRY(dp_events_next(events));
    if (events->event.type != YAML_SEQUENCE_START_EVENT)
        return read_selector(events, settings, by_name);
    for (;;) {
        DP_TRY(dp_events_next(events));
        if (events->event.type == YAML_SEQUENCE_END_EVENT)
            return DAPPLE_OK;
        DP_TRY(read_selector(events, settings, by_name));
    }
}

/* Moves to a mapping's next key, and gives NULL at its end. */
static dapple_status next_key(dp_events *events, const char **key) {
    DP_TRY(dp_events_next(events));
    *key = dp_events_scalar(events);
    if (!*key && events->event.type != YAML_MAPPING_END_EVENT)
        return REFUSE(events, "a key must be one word, as in \"max-level: 8\"");
    return DAPPLE_OK;
}

static dapple_status read_rule(dp_events *events, dapple_settings *settings) {
    if (events->event.type != YAML_MAPPING_START_EVENT)
        return REFUSE(events, "this is not a rule. " RULE_FORM);
    const yaml_mark_t start = events->event.start_mark;
    const size_t selectors_before = settings->selector_count;
    section rule = {.settings = settings, .is_rule = true};
    DP_TRY(dp_settings_add_rule(settings, &rule.values, events->error));
    bool selected[2] = {false, false};
    for (;;) {
        const char *key;
        DP_TRY(next_key(events, &key));
        if (!key)
            break;
        const bool by_name = strcmp(key, "name") == 0, selector = by_name || strcmp(key, "index") == 0;
        if (selector && selected[by_name])
            return REFUSE(events, "this rule already has its %s. Start a new rule with \"- \"", key);
        selected[by_name] |= selector;
        DP_TRY(selector ? read_selectors(events, settings, by_name) : read_setting(events, &rule));
    }
    if (settings->selector_count > selectors_before)
        return DAPPLE_OK;
    events->event.start_mark = start;
    return REFUSE(events, "this rule has no name or index. " RULE_FORM);
}

static dapple_status read_rules(dp_events *events, dapple_settings *settings) {
    DP_TRY(dp_events_next(events));
    if (dp_events_is_null(events))
        return DAPPLE_OK;
    if (events->event.type != YAML_SEQUENCE_START_EVENT)
        return REFUSE(events, "materials must be a list of rules. " RULE_FORM);
    for (;;) {
        DP_TRY(dp_events_next(events));
        if (events->event.type == YAML_SEQUENCE_END_EVENT)
            return DAPPLE_OK;
        DP_TRY(read_rule(events, settings));
    }
}

static dapple_status read_top_level(dp_events *events, void *context) {
    dapple_settings *settings = context;
    section top = {.settings = settings, .values = settings->values};
    if (events->event.type != YAML_MAPPING_START_EVENT)
        return REFUSE(events,
                      "a config is YAML: lines such as \"max-level: 8\", with a plain space after the colon");
    for (;;) {
        const char *key;
        DP_TRY(next_key(events, &key));
        if (!key)
            return DAPPLE_OK;
        if (strcmp(key, "name") == 0 || strcmp(key, "index") == 0)
            return REFUSE(events, "%s belongs in a rule under \"materials:\". " RULE_FORM, key);
        DP_TRY(strcmp(key, "materials") == 0 ? read_rules(events, settings) : read_setting(events, &top));
    }
}

dapple_status dapple_settings_read(dapple_settings *settings, const void *text, size_t size, const char *path,
                                   dapple_error *error) {
    return dp_events_read(text, size, path ? path : "config", read_top_level, settings, error);
}
