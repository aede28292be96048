/* The settings to paste: those of this bake, and then a rule for each verdict that has one. */
#include "base/memory.h"
#include "report/measurements.h"
#include "scene/io/json.h"

#include <stdlib.h>
#include <string.h>

/* A value in JSON is one in YAML too. */
static void print_pairs(dp_text *text, json_t *object, const char *first_indent, const char *indent) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        char *printed = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
        text->failed |= !printed;
        if (printed && strcmp(key, "materials") != 0) {
            dp_text_printf(text, "%s%s: %s\n", first_indent, key, printed);
            first_indent = indent;
        }
        free(printed);
    }
}

/* By name, which outlives a new export, where that picks this material alone and YAML can spell it. */
static json_t *selector_of(const dapple_scene *scene, uint32_t index, const json_t *namesakes) {
    const char *name = scene->materials[index].name;
    char *safe = dp_format(NULL, "%s", name), *unnamed = dp_format(NULL, "material %u", index);
    if (safe)
        dp_text_make_safe(safe);
    const bool usable = safe && unnamed && strcmp(safe, name) == 0 && strcmp(unnamed, name) != 0 &&
                        index + 1 < scene->material_count && *name && !strpbrk(name, "*?\\\"") &&
                        json_is_false(json_object_get(namesakes, name));
    dp_free(NULL, safe);
    dp_free(NULL, unnamed);
    return usable ? json_sprintf("name: \"%s\"", name) : json_sprintf("index: %u", index);
}

void dp_add_config(const dapple_scene *scene, json_t *figures) {
    json_t *settings = json_object_get(figures, "settings"), *namesakes = json_object(), *entry;
    for (uint32_t m = 0; m < scene->material_count; m++)
        json_object_set_new_nocheck(namesakes, scene->materials[m].name,
                                    json_boolean(json_object_get(namesakes, scene->materials[m].name)));
    dp_text config = {0}, rules = {0};
    size_t i;
    print_pairs(&config, settings, "", "");
    json_array_foreach(json_object_get(settings, "materials"), i, entry) {
        print_pairs(&rules, entry, "  - ", "    ");
    }
    json_array_foreach(json_object_get(figures, "materials"), i, entry) {
        json_t *selector =
            selector_of(scene, (uint32_t)json_integer_value(json_object_get(entry, "index")), namesakes);
        const char *rule = json_string_value(json_object_get(entry, "rule"));
        if (rule && selector)
            dp_text_printf(&rules, "  - %s\n    %s  # %s\n", json_string_value(selector), rule,
                           json_string_value(json_object_get(entry, "cause")));
        json_object_set_new(entry, "selector", selector);
    }
    if (rules.data)
        dp_text_printf(&config, "materials:\n%s", rules.data);
    json_object_set_new(figures, "config", dp_json_text(config.data ? config.data : ""));
    json_decref(namesakes);
    dp_free(NULL, config.data);
    dp_free(NULL, rules.data);
}
