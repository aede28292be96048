#include "base/memory.h"
#include "scene/io/text.h"
#include "scene/settings/names.h"
#include "scene/settings/numbers.h"
#include "scene/settings/settings.h"
#include "scene/settings/yaml_reader.h"

#include <math.h>
#include <string.h>

#define REFUSE(reader, ...) DP_FAIL((reader)->error, DAPPLE_ERROR_DATA, __VA_ARGS__)
#define RULE_FORM "Write each rule as \"- name: NAME\", with its keys below, in line with \"name\""

/* The top level of a config, or one of its rules. */
typedef struct section {
    dapple_settings *settings;
    dp_value *values;
    bool is_rule;
    size_t lines[DP_KEY_COUNT]; /* where each key stood, or 0 */
} section;

static dapple_status read_pair(dp_yaml_reader *reader, const section *into, dp_key_id key) {
    dapple_host *host = &into->settings->host;
    char *items[2] = {NULL, NULL};
    size_t count = 0;
    dapple_status status = dp_yaml_next(reader);
    while (status == DAPPLE_OK && count < 2 && dp_yaml_scalar(reader)) {
        items[count] = dp_format(host, "%s", dp_yaml_scalar(reader));
        if (items[count++])
            status = dp_yaml_next(reader);
        else
            status = DP_OUT_OF_MEMORY(reader->error);
    }
    if (status == DAPPLE_OK && (count < 2 || reader->event.type != YAML_SEQUENCE_END_EVENT))
        status = dp_value_refuse(key, "this list", reader->error);
    if (status == DAPPLE_OK)
        status = dp_settings_store(into->settings, into->values, key, items[0], items[1], reader->path,
                                   reader->error);
    dp_free(host, items[0]);
    dp_free(host, items[1]);
    return status;
}

static dapple_status check_place(const dp_yaml_reader *reader, const section *into, dp_key_id key) {
    const char *name = dp_keys[key].name;
    const dp_key_id alternative = dp_key_alternative(key);
    if (into->is_rule && key >= DP_MATERIAL_KEY_COUNT)
        return REFUSE(reader, "%s holds for the whole bake. Move it out of the rule, to the top level", name);
    if (into->lines[key])
        return REFUSE(reader, "%s is already given on line %zu. Keep one", name, into->lines[key]);
    if (alternative != DP_KEY_COUNT && into->lines[alternative])
        return REFUSE(reader, "%s and %s, on line %zu, set the same thing. Keep one", name,
                      dp_keys[alternative].name, into->lines[alternative]);
    return DAPPLE_OK;
}

static dapple_status read_setting(dp_yaml_reader *reader, section *into) {
    static const char *const top_keys[] = {"materials", NULL}, *const rule_keys[] = {"name", "index", NULL};
    dp_key_id key;
    DP_TRY(dp_key_find(dp_yaml_scalar(reader), into->is_rule ? rule_keys : top_keys, &key, reader->error));
    DP_TRY(check_place(reader, into, key));
    into->lines[key] = dp_yaml_line(reader);
    DP_TRY(dp_yaml_next(reader));
    if (reader->event.type == YAML_SEQUENCE_START_EVENT)
        return read_pair(reader, into, key);
    if (!dp_yaml_scalar(reader))
        return dp_value_refuse(key, "a group of keys", reader->error);
    return dp_settings_store(into->settings, into->values, key,
                             dp_yaml_is_null(reader) ? "" : dp_yaml_scalar(reader), NULL, reader->path,
                             reader->error);
}

static dapple_status read_selector(const dp_yaml_reader *reader, dapple_settings *settings, bool by_name) {
    const char *text = dp_yaml_scalar(reader);
    double index = 0;
    if (by_name && (!text || (!*text && dp_yaml_is_null(reader))))
        return REFUSE(reader, "name must be a material's name, a pattern, or a list of them. Put a name "
                              "with punctuation in quotes");
    if (by_name && dp_has_control_character(text))
        return REFUSE(reader, "name holds a control character. Write ? in its place, or use 'single quotes'");
    const char *rest = by_name ? "" : text ? dp_scan_number(text, &index) : NULL;
    if (!rest || *rest || index != floor(index) || index > UINT32_MAX)
        return REFUSE(reader, "index must be a material's place in the scene, from 0, or a list of them");
    return dp_settings_add_selector(settings, by_name ? text : NULL, (uint32_t)index, reader->path,
                                    dp_yaml_line(reader), reader->error);
}

static dapple_status read_selectors(dp_yaml_reader *reader, dapple_settings *settings, bool by_name) {
    DP_TRY(dp_yaml_next(reader));
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return read_selector(reader, settings, by_name);
    for (;;) {
        DP_TRY(dp_yaml_next(reader));
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return DAPPLE_OK;
        DP_TRY(read_selector(reader, settings, by_name));
    }
}

/* Moves to a mapping's next key, and gives NULL at its end. */
static dapple_status next_key(dp_yaml_reader *reader, const char **key) {
    DP_TRY(dp_yaml_next(reader));
    *key = dp_yaml_scalar(reader);
    if (!*key && reader->event.type != YAML_MAPPING_END_EVENT)
        return REFUSE(reader, "a key must be one word, as in \"max-level: 8\"");
    return DAPPLE_OK;
}

static dapple_status read_rule(dp_yaml_reader *reader, dapple_settings *settings) {
    if (reader->event.type != YAML_MAPPING_START_EVENT)
        return REFUSE(reader, "this is not a rule. " RULE_FORM);
    const yaml_mark_t start = reader->event.start_mark;
    const size_t selectors_before = settings->selector_count;
    section rule = {.settings = settings, .is_rule = true};
    DP_TRY(dp_settings_add_rule(settings, &rule.values, reader->error));
    bool selected[2] = {false, false};
    for (;;) {
        const char *key;
        DP_TRY(next_key(reader, &key));
        if (!key)
            break;
        const bool by_name = strcmp(key, "name") == 0, selector = by_name || strcmp(key, "index") == 0;
        if (selector && selected[by_name])
            return REFUSE(reader, "this rule already has its %s. Start a new rule with \"- \"", key);
        selected[by_name] |= selector;
        DP_TRY(selector ? read_selectors(reader, settings, by_name) : read_setting(reader, &rule));
    }
    if (settings->selector_count > selectors_before)
        return DAPPLE_OK;
    reader->event.start_mark = start;
    return REFUSE(reader, "this rule has no name or index. " RULE_FORM);
}

static dapple_status read_rules(dp_yaml_reader *reader, dapple_settings *settings) {
    DP_TRY(dp_yaml_next(reader));
    if (dp_yaml_is_null(reader))
        return DAPPLE_OK;
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return REFUSE(reader, "materials must be a list of rules. " RULE_FORM);
    for (;;) {
        DP_TRY(dp_yaml_next(reader));
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return DAPPLE_OK;
        DP_TRY(read_rule(reader, settings));
    }
}

static dapple_status read_top_level(dp_yaml_reader *reader, void *context) {
    dapple_settings *settings = context;
    section top = {.settings = settings, .values = settings->values};
    if (reader->event.type != YAML_MAPPING_START_EVENT)
        return REFUSE(reader,
                      "a config is YAML: lines such as \"max-level: 8\", with a plain space after the colon");
    for (;;) {
        const char *key;
        DP_TRY(next_key(reader, &key));
        if (!key)
            return DAPPLE_OK;
        if (strcmp(key, "name") == 0 || strcmp(key, "index") == 0)
            return REFUSE(reader, "%s belongs in a rule under \"materials:\". " RULE_FORM, key);
        DP_TRY(strcmp(key, "materials") == 0 ? read_rules(reader, settings) : read_setting(reader, &top));
    }
}

dapple_status dapple_settings_read(dapple_settings *settings, const void *text, size_t size, const char *path,
                                   dapple_error *error) {
    return dp_yaml_read(text, size, path ? path : "config", read_top_level, settings, error);
}
