/* Settings as the JSON that dapple_settings_read() takes back. */
#include "base/memory.h"
#include "scene/io/path.h"
#include "scene/io/text.h"
#include "scene/settings/json_text.h"
#include "scene/settings/names.h"
#include "scene/settings/settings.h"

#include <dapple/check.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct config_writer {
    const char *path;
    const dapple_host *host;
    dapple_status status;
    dapple_error *error;
    bool needs_all_digits; /* else 0.3 can be written as 0.3 */
} config_writer;

static json_t *real_to_json(config_writer *out, double number) {
    char text[32];
    snprintf(text, sizeof text, "%.15g", number);
    out->needs_all_digits |= strtod(text, NULL) != number;
    return json_real(number);
}

static json_t *one_to_json(config_writer *out, const dp_key *key, double number) {
    if (key->kind == DP_VALUE_FLAG)
        return json_boolean(number > 0);
    if (key->kind == DP_VALUE_WORD || number == DP_NO_NUMBER)
        return json_string(key->words[number > 0 ? (size_t)number : 0]);
    return number == floor(number) ? json_integer((json_int_t)number) : real_to_json(out, number);
}

static json_t *text_to_json(config_writer *out, const dp_key *key, const char *text) {
    char *relative = key->kind == DP_VALUE_PATH ? dp_path_relative(out->host, out->path, text) : NULL;
    if (key->kind == DP_VALUE_PATH && !relative)
        return NULL;
    if (relative && (!*relative || strchr(relative, '\\') || dp_has_control_character(relative))) {
        out->status = DP_FAIL(out->error, DAPPLE_ERROR_ARGUMENT,
                              "%s \"%s\" cannot be stored. Name a file, with no backslash or control "
                              "character in its folders' names",
                              key->name, text);
        dp_free(out->host, relative);
        return NULL;
    }
    json_error_t problem;
    json_t *json = json_pack_ex(&problem, 0, "s", relative ? relative : text);
    if (!json && json_error_code(&problem) == json_error_invalid_utf8)
        out->status = DP_FAIL(out->error, DAPPLE_ERROR_ARGUMENT,
                              "%s is not UTF-8, so it cannot be stored. Rename it", key->name);
    dp_free(out->host, relative);
    return json;
}

static json_t *value_to_json(config_writer *out, const dp_key *key, const dp_value *value) {
    if (value->text)
        return text_to_json(out, key, value->text);
    if (value->numbers[0] == value->numbers[1])
        return one_to_json(out, key, value->numbers[0]);
    return json_pack("[oo]", one_to_json(out, key, value->numbers[0]),
                     one_to_json(out, key, value->numbers[1]));
}

static bool add_values(config_writer *out, json_t *object, const dp_value *values, size_t count) {
    for (size_t key = 0; key < count; key++)
        if (values[key].given &&
            json_object_set_new(object, dp_keys[key].name, value_to_json(out, &dp_keys[key], &values[key])))
            return false;
    return true;
}

static bool append_to(json_t *object, const char *key, json_t *item) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_array_append_new(json_object_get(object, key), item) == 0;
}

static bool add_rules(config_writer *out, json_t *root, const dapple_settings *settings) {
    json_t *rule = NULL;
    for (size_t i = 0; i < settings->selector_count; i++) {
        const dp_selector *selector = &settings->selectors[i];
        const bool first = i == 0 || selector[-1].rule != selector->rule;
        const bool last = i + 1 == settings->selector_count || selector[1].rule != selector->rule;
        if (first) {
            rule = json_object();
            if (!append_to(root, "materials", rule))
                return false;
        }
        if (!(selector->pattern ? append_to(rule, "name", json_string(selector->pattern))
                                : append_to(rule, "index", json_integer(selector->index))))
            return false;
        if (last && !add_values(out, rule, settings->rules[selector->rule].values, DP_MATERIAL_KEY_COUNT))
            return false;
    }
    return true;
}

dapple_status dapple_settings_write(const dapple_settings *settings, const char *path,
                                    const dapple_host *host, char **json, dapple_error *error) {
    const dapple_limits limits = dapple_settings_bake_options(settings).target.limits;
    DP_TRY(dapple_check_limits(&limits, error));
    config_writer out = {path ? path : "config", host, DAPPLE_OK, error, false};
    json_t *root = json_object();
    if (settings &&
        !(add_values(&out, root, settings->values, DP_KEY_COUNT) && add_rules(&out, root, settings))) {
        json_decref(root);
        DP_TRY(out.status);
        return DP_OUT_OF_MEMORY(error);
    }
    return dp_json_to_text(root, JSON_REAL_PRECISION(out.needs_all_digits ? 17u : 15u), host, json, error);
}
