/* The settings to paste: those of this bake, and then a rule for each verdict that has one. */
#include "base/memory.h"
#include "report/measurements.h"
#include "scene/io/json.h"

#include <dapple/settings.h>

#include <stdlib.h>
#include <string.h>

/* A value in JSON is one in YAML too. With `lift_limits`, the keys that could lower a fixed level become
 * comments. */
static void print_pairs(dp_text *text, json_t *object, const char *first_indent, const char *indent,
                        bool lift_limits) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        char *printed = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
        text->failed |= !printed;
        if (printed && lift_limits && (strcmp(key, "budget") == 0 || strcmp(key, "max-unknown") == 0)) {
            dp_text_printf(text, "# %s: %s is lifted, as it would hold the levels down.\n", key, printed);
        } else if (printed && strcmp(key, "materials") != 0) {
            dp_text_printf(text, "%s%s: %s\n", first_indent, key, printed);
            first_indent = indent;
        }
        free(printed);
    }
}

/* A name still holds after the scene is exported again, so it is preferred to an index. It must be unique,
 * and free of characters that YAML or a pattern would read otherwise. */
static char *selector_of(const dapple_host *host, const dapple_scene *scene, uint32_t index,
                         const json_t *is_repeated) {
    const char *name = scene->materials[index].name;
    char *safe = dp_format(NULL, "%s", name), *unnamed = dp_format(NULL, "material %u", index);
    if (safe)
        dp_text_make_safe(safe);
    const bool usable = safe && unnamed && strcmp(safe, name) == 0 && strcmp(unnamed, name) != 0 &&
                        index + 1 < scene->material_count && *name && !strpbrk(name, "*?\\\"") &&
                        json_is_false(json_object_get(is_repeated, name));
    dp_free(NULL, safe);
    dp_free(NULL, unnamed);
    return usable ? dp_format(host, "name: \"%s\"", name) : dp_format(host, "index: %u", index);
}

dapple_status dp_report_config(dp_report *report, dapple_error *error) {
    const dapple_scene *scene = report->request.scene;
    char *written;
    DP_TRY(dapple_settings_write(scene->settings, scene->files[0], report->host, &written, error));
    json_t *settings = json_loads(written, 0, NULL), *is_repeated = json_object(), *entry;
    for (uint32_t m = 0; m < scene->material_count; m++)
        json_object_set_new_nocheck(is_repeated, scene->materials[m].name,
                                    json_boolean(json_object_get(is_repeated, scene->materials[m].name)));
    dapple_text_destroy(written, report->host);
    dp_text config = {.host = report->host}, level_config = config, rules = {0};
    bool lift_limits = false;
    size_t i;
    json_array_foreach(json_object_get(settings, "materials"), i, entry) {
        print_pairs(&rules, entry, "  - ", "    ", false);
    }
    for (uint32_t g = 0; g < report->summary.group_count; g++) {
        dp_material_report *material = &report->materials[g];
        material->selector =
            selector_of(report->host, scene, report->summary.groups[g].material, is_repeated);
        rules.failed |= !material->selector;
        const dp_rule rule = material->verdict.rule;
        lift_limits = lift_limits || rule == DP_RULE_LEVEL || rule == DP_RULE_LIFT_LIMITS;
        if (rule != DP_RULE_NONE && rule != DP_RULE_LIFT_LIMITS && material->selector)
            dp_text_printf(&rules, "  - %s\n    %s  # %s\n", material->selector, material->verdict.rule_text,
                           material->verdict.cause);
    }
    print_pairs(&config, settings, "", "", lift_limits);
    print_pairs(&level_config, settings, "", "", true);
    dp_text_printf(&level_config, "materials:\n%s", rules.data ? rules.data : "");
    if (rules.data)
        dp_text_printf(&config, "materials:\n%s", rules.data);
    report->config = config.data;
    report->level_config = level_config.data;
    json_decref(settings);
    json_decref(is_repeated);
    dp_free(NULL, rules.data);
    return config.failed || level_config.failed || rules.failed ? DP_OUT_OF_MEMORY(error) : DAPPLE_OK;
}
