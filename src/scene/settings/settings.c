#include "scene/settings/settings.h"

#include "base/error.h"
#include "base/memory.h"
#include "scene/io/text.h"

#include <string.h>

/* A stated limit, which bounds the time that matching can take. */
#define MAX_SELECTORS 100000

dapple_status dapple_settings_create(const dapple_host *host, dapple_settings **settings,
                                     dapple_error *error) {
    *settings = dp_alloc_zero(host, 1, sizeof **settings);
    if (!*settings)
        return DP_OUT_OF_MEMORY(error);
    (*settings)->host = dp_memory_host(host);
    return DAPPLE_OK;
}

static void clear_values(const dapple_host *host, dp_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        dp_free(host, values[i].text);
        values[i] = (dp_value){0};
    }
}

void dapple_settings_destroy(dapple_settings *settings) {
    if (!settings)
        return;
    const dapple_host host = settings->host;
    clear_values(&host, settings->values, DP_KEY_COUNT);
    for (size_t i = 0; i < settings->rule_count; i++)
        clear_values(&host, settings->rules[i].values, DP_MATERIAL_KEY_COUNT);
    for (size_t i = 0; i < settings->selector_count; i++) {
        dp_free(&host, settings->selectors[i].pattern);
        dp_free(&host, settings->selectors[i].place);
    }
    dp_free(&host, settings->rules);
    dp_free(&host, settings->selectors);
    dp_free(&host, settings);
}

dapple_status dp_settings_store(dapple_settings *settings, dp_value *values, dp_key_id key, const char *first,
                                const char *second, const char *file, dapple_error *error) {
    dp_value value;
    DP_TRY(dp_value_parse(key, first, second, file, &settings->host, &value, error));
    if (dp_key_alternative(key) != DP_KEY_COUNT)
        clear_values(&settings->host, &values[dp_key_alternative(key)], 1);
    clear_values(&settings->host, &values[key], 1);
    values[key] = value;
    return DAPPLE_OK;
}

dapple_status dapple_settings_set(dapple_settings *settings, const char *key, const char *value,
                                  dapple_error *error) {
    dp_key_id id;
    dapple_status status = dp_key_find(key, NULL, &id, error);
    if (status == DAPPLE_OK)
        status = dp_settings_store(settings, settings->values, id, value, NULL, NULL, error);
    if (status != DAPPLE_ERROR_DATA)
        return status;
    /* Here the text is the caller's, not a file's. */
    if (error)
        error->status = DAPPLE_ERROR_ARGUMENT;
    return DAPPLE_ERROR_ARGUMENT;
}

/* A limit that no bake can reach is left out, so that it does not tell equal settings apart. */
static void set_limit(dapple_settings *settings, dp_key_id key, uint64_t limit) {
    settings->values[key] =
        (dp_value){(double)limit < dp_keys[key].high, {(double)limit, (double)limit}, NULL};
}

void dapple_settings_set_limits(dapple_settings *settings, const dapple_limits *limits) {
    set_limit(settings, DP_KEY_DEVICE_2_STATE_LEVEL, limits->max_2_state_level);
    set_limit(settings, DP_KEY_DEVICE_4_STATE_LEVEL, limits->max_4_state_level);
    set_limit(settings, DP_KEY_DEVICE_LOSSY_LEVEL, limits->max_lossy_level);
    set_limit(settings, DP_KEY_DEVICE_RECORDS, limits->max_records);
    set_limit(settings, DP_KEY_DEVICE_FRACTION_BITS, limits->fraction_bits);
    settings->limits_lack_mark = limits->mark != dapple_no_limits().mark;
}

dapple_status dp_settings_add_rule(dapple_settings *settings, dp_value **values, dapple_error *error) {
    if (!dp_reserve(&settings->host, &settings->rules, &settings->rule_capacity, settings->rule_count + 1,
                    sizeof *settings->rules))
        return DP_OUT_OF_MEMORY(error);
    settings->rules[settings->rule_count] = (dp_material_rule){0};
    *values = settings->rules[settings->rule_count++].values;
    return DAPPLE_OK;
}

dapple_status dp_settings_add_selector(dapple_settings *settings, const char *pattern, uint32_t index,
                                       const char *file, size_t line, dapple_error *error) {
    const dapple_host *host = &settings->host;
    if (settings->selector_count == MAX_SELECTORS)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "past the limit of %d names and indices. Use patterns, or a config for each scene",
                       MAX_SELECTORS);
    if (!dp_reserve(host, &settings->selectors, &settings->selector_capacity, settings->selector_count + 1,
                    sizeof *settings->selectors))
        return DP_OUT_OF_MEMORY(error);
    dp_selector selector = {.index = index, .rule = settings->rule_count - 1};
    selector.place = dp_format(host, "%s:%zu", file, line);
    selector.pattern = pattern ? dp_format(host, "%s", pattern) : NULL;
    if (!selector.place || (pattern && !selector.pattern)) {
        dp_free(host, selector.place);
        dp_free(host, selector.pattern);
        return DP_OUT_OF_MEMORY(error);
    }
    settings->selectors[settings->selector_count++] = selector;
    return DAPPLE_OK;
}
