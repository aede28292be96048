/* Device profiles. Ours use the names of Vulkan's own limits, so one reader takes them and vulkaninfo's.
 * It reads them as YAML, which takes what JSON libraries refuse: vulkaninfo's numbers above 2^63, and the
 * UTF-16 that PowerShell writes. */
#include "base/memory.h"
#include "scene/io/text.h"
#include "scene/settings/json_text.h"
#include "scene/settings/names.h"
#include "scene/settings/numbers.h"
#include "scene/settings/yaml_reader.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define PROFILE_VERSION 1

enum {
    LEVEL_2_STATE,
    LEVEL_4_STATE,
    LEVEL_LOSSY,
    RECORDS,
    VERSION,
    DEVICE_NAME,
    FIELD_COUNT
};

static const char *const field_names[FIELD_COUNT] = {"maxOpacity2StateSubdivisionLevel",
                                                     "maxOpacity4StateSubdivisionLevel",
                                                     "maxOpacityLossy4StateSubdivisionLevel",
                                                     "maxMicromapTriangles",
                                                     "dappleProfile",
                                                     "deviceName"};

typedef struct profile {
    double numbers[DEVICE_NAME];
    bool given[DEVICE_NAME], has_content, known_key_at_top;
    /* The first key of the top level that is none of ours: a typing mistake, if ours are there too. */
    char unknown_key[96];
    size_t unknown_line;
} profile;

/* A device with both extensions lists its levels twice. The lower serves both. */
static dapple_status read_number(const dp_yaml_reader *reader, profile *found, size_t field) {
    double number = 0;
    const char *rest = dp_yaml_scalar(reader) ? dp_scan_number(dp_yaml_scalar(reader), &number) : NULL;
    if (!rest || *rest || number != floor(number) || (field >= RECORDS && number < 1))
        return DP_FAIL(reader->error, DAPPLE_ERROR_DATA, "%s must be a whole number, %d or more",
                       field_names[field], field >= RECORDS);
    if (field == VERSION && number > PROFILE_VERSION)
        return DP_FAIL(reader->error, DAPPLE_ERROR_UNSUPPORTED,
                       "this profile is from a later Dapple. Update, or write it again with `dapple device`");
    found->numbers[field] = found->given[field] ? fmin(found->numbers[field], number) : number;
    found->given[field] = true;
    return DAPPLE_OK;
}

static void note_unknown_key(const dp_yaml_reader *reader, profile *found) {
    snprintf(found->unknown_key, sizeof found->unknown_key, "%s", dp_yaml_scalar(reader));
    found->unknown_line = dp_yaml_line(reader);
}

static dapple_status refuse_unknown_key(const profile *found, const char *path, dapple_error *error) {
    dp_suggestion nearest = {.typed = found->unknown_key};
    for (size_t field = 0; field < FIELD_COUNT; field++)
        dp_suggestion_offer(&nearest, field_names[field]);
    dp_suggestion_refuse_key(&nearest, error);
    dp_error_prefix(error, "%s:%zu", path, found->unknown_line);
    return DAPPLE_ERROR_DATA;
}

static size_t find_field(const char *key) {
    size_t field = 0;
    while (field < FIELD_COUNT && (!key || strcmp(key, field_names[field]) != 0))
        field++;
    return field;
}

/* The stream limits the depth. */
static dapple_status read_node(dp_yaml_reader *reader, profile *found, bool top) {
    const bool mapping = reader->event.type == YAML_MAPPING_START_EVENT;
    if (!mapping && reader->event.type != YAML_SEQUENCE_START_EVENT)
        return DAPPLE_OK;
    for (;;) {
        DP_TRY(dp_yaml_next(reader));
        if (reader->event.type == (mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
            return DAPPLE_OK;
        size_t field = FIELD_COUNT;
        if (mapping) {
            field = find_field(dp_yaml_scalar(reader));
            found->known_key_at_top |= top && field < FIELD_COUNT;
            if (top && field == FIELD_COUNT && dp_yaml_scalar(reader) && !found->unknown_line)
                note_unknown_key(reader, found);
            DP_TRY(read_node(reader, found, false));
            DP_TRY(dp_yaml_next(reader));
        }
        DP_TRY(field < DEVICE_NAME ? read_number(reader, found, field) : read_node(reader, found, false));
    }
}

static dapple_status read_root(dp_yaml_reader *reader, void *context) {
    if (reader->event.type != YAML_MAPPING_START_EVENT)
        return DP_FAIL(
            reader->error, DAPPLE_ERROR_DATA,
            "a profile is a JSON object with no // comments, from `dapple device -o FILE` or `vulkaninfo "
            "--json -o FILE`");
    profile *found = context;
    found->has_content = true;
    return read_node(reader, found, true);
}

static uint32_t level_of(const profile *found, size_t field) {
    return (uint32_t)fmin(found->numbers[field], DAPPLE_MAX_LEVEL);
}

dapple_status dapple_profile_read(const void *text, size_t size, const char *path, dapple_limits *limits,
                                  dapple_error *error) {
    profile found = {0};
    path = path ? path : "profile";
    DP_TRY(dp_yaml_read(text, size, path, read_root, &found, error));
    if (!found.has_content)
        return DP_FAIL(
            error, DAPPLE_ERROR_DATA,
            "%s: the file is empty. vulkaninfo does not print its JSON: run `vulkaninfo --json -o FILE`",
            path);
    if (found.unknown_line && found.known_key_at_top)
        return refuse_unknown_key(&found, path, error);
    if (!found.given[LEVEL_2_STATE] && !found.given[LEVEL_4_STATE])
        return DP_FAIL(
            error, DAPPLE_ERROR_DATA,
            "%s: no micromap limits here (%s and %s). Either the device has no micromap extension, "
            "and needs no profile, or this vulkaninfo is too old to know it: use `dapple device`",
            path, field_names[LEVEL_2_STATE], field_names[LEVEL_4_STATE]);
    if (!found.given[LEVEL_2_STATE] || !found.given[LEVEL_4_STATE])
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "%s: %s is missing. Add it", path,
                       field_names[found.given[LEVEL_2_STATE] ? LEVEL_4_STATE : LEVEL_2_STATE]);

    /* VK_EXT_opacity_micromap has neither lossy builds nor a limit on records. */
    *limits = dapple_no_limits();
    limits->max_2_state_level = level_of(&found, LEVEL_2_STATE);
    limits->max_4_state_level = level_of(&found, LEVEL_4_STATE);
    limits->max_lossy_level = level_of(&found, found.given[LEVEL_LOSSY] ? LEVEL_LOSSY : LEVEL_4_STATE);
    if (found.given[RECORDS] && found.numbers[RECORDS] < 0x1p53)
        limits->max_records = (uint64_t)found.numbers[RECORDS];
    return DAPPLE_OK;
}

dapple_status dapple_profile_write(const dapple_limits *limits, const char *device_name,
                                   const dapple_host *host, char **json, dapple_error *error) {
    char *name = device_name ? dp_format(host, "%s", device_name) : NULL;
    if (device_name && !name)
        return DP_OUT_OF_MEMORY(error);
    if (name)
        dp_text_make_safe(name);
    json_t *root = json_pack(
        "{si ss* sI sI sI}", field_names[VERSION], PROFILE_VERSION, field_names[DEVICE_NAME], name,
        field_names[LEVEL_2_STATE], (json_int_t)limits->max_2_state_level, field_names[LEVEL_4_STATE],
        (json_int_t)limits->max_4_state_level, field_names[LEVEL_LOSSY], (json_int_t)limits->max_lossy_level);
    dp_free(host, name);
    if (limits->max_records < (uint64_t)1 << 53 &&
        json_object_set_new(root, field_names[RECORDS], json_integer((json_int_t)limits->max_records))) {
        json_decref(root);
        root = NULL;
    }
    return dp_json_to_text(root, JSON_INDENT(2), host, json, error);
}
