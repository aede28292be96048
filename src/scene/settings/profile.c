/* Device profiles. Ours use the names of Vulkan's own limits, so one reader takes them and vulkaninfo's. */
#include "base/memory.h"
#include "scene/io/text.h"
#include "scene/settings/json_text.h"
#include "scene/settings/names.h"
#include "scene/settings/numbers.h"

#include <dapple/check.h>

#include <math.h>
#include <string.h>

#define PROFILE_VERSION 1
/* vulkaninfo prints whole numbers above 2^63. */
#define DECODE_FLAGS (JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL)

enum {
    LEVEL_2_STATE,
    LEVEL_4_STATE,
    LEVEL_LOSSY,
    RECORDS,
    FRACTION_BITS,
    VERSION,
    DEVICE_NAME,
    FIELD_COUNT
};

static const struct {
    const char *name;
    int least;
} fields[FIELD_COUNT] = {{"maxOpacity2StateSubdivisionLevel", 0},
                         {"maxOpacity4StateSubdivisionLevel", 0},
                         {"maxOpacityLossy4StateSubdivisionLevel", 0},
                         {"maxMicromapTriangles", 1},
                         {"subTexelPrecisionBits", 4},
                         {"dappleProfile", 1},
                         {"deviceName", 0}};

/* Nothing but ASCII matters in a profile, so all else becomes '?'. That lets through the UTF-16 that
 * PowerShell writes, a device's name in any code page, and the \u escapes that are valid JSON but no valid
 * text. Returns the size of the copy, which is no more than the text's. */
static size_t copy_ascii(const uint8_t *text, size_t size, char *copy) {
    const bool little = size >= 2 && memcmp(text, "\xff\xfe", 2) == 0;
    const size_t wide = little || (size >= 2 && memcmp(text, "\xfe\xff", 2) == 0);
    size_t at = wide ? 2 : size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0, count = 0;
    for (; at + wide < size; at += 1 + wide) {
        const uint8_t low = text[at + (wide && !little)], high = wide ? text[at + little] : 0;
        copy[count++] = (char)(high || low > 0x7f ? '?' : low);
    }
    for (size_t i = 0; i + 6 <= count; i += copy[i] == '\\' ? 2 : 1)
        if (memcmp(copy + i, "\\u", 2) == 0 && (memcmp(copy + i + 2, "00", 2) != 0 || copy[i + 4] < '2'))
            memset(copy + i, '?', 2);
    return count;
}

static dapple_status parse(const char *text, size_t size, json_t **root, dapple_error *error) {
    json_error_t fault;
    *root = json_loadb(text, size, DECODE_FLAGS, &fault);
    if (*root)
        return DAPPLE_OK;
    if (size == 0)
        return DP_FAIL(
            error, DAPPLE_ERROR_DATA,
            "the file is empty. vulkaninfo does not print its JSON: run `vulkaninfo --json -o FILE`");
    if (json_error_code(&fault) == json_error_stack_overflow)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT, "nested past the limit of %d levels",
                       JSON_PARSER_MAX_DEPTH);
    return DP_FAIL(error, DAPPLE_ERROR_DATA,
                   "line %d: %s. A profile is JSON, with no comment and no comma after the last key, as from "
                   "`dapple device -o FILE` or `vulkaninfo --json -o FILE`",
                   fault.line, fault.text);
}

static size_t find_field(const char *key) {
    size_t field = 0;
    while (field < FIELD_COUNT && strcmp(key, fields[field].name) != 0)
        field++;
    return field;
}

/* A profile written by hand may have it in quotes. NaN if there is none. */
static double number_in(const json_t *value) {
    double number = json_number_value(value);
    const char *rest = json_is_string(value) ? dp_scan_number(json_string_value(value), &number) : NULL;
    return json_is_number(value) || (rest && !*rest) ? number : NAN;
}

/* The JSON value that starts at *at, which moves past it. NULL if memory ran out. */
static json_t *next_value(const char **at, const char *end) {
    json_error_t read;
    json_t *value = json_loadb(*at, (size_t)(end - *at), DECODE_FLAGS | JSON_DISABLE_EOF_CHECK, &read);
    *at += read.position;
    return value;
}

static size_t line_of(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

/* Where a limit is given twice, as for a device with both extensions, the lower holds. This goes through the
 * keys of the text, which is valid JSON, as the tree keeps only the last of an object's equal keys. */
static dapple_status find_numbers(const char *text, double numbers[DEVICE_NAME], dapple_error *error) {
    const char *end = text + strlen(text);
    for (const char *at = text; (at = strchr(at, '"'));) {
        json_t *key = next_value(&at, end);
        if (!key)
            return DP_OUT_OF_MEMORY(error);
        const size_t field = find_field(json_string_value(key));
        json_decref(key);
        at += strspn(at, " \t\r\n");
        if (*at != ':' || field >= DEVICE_NAME)
            continue;
        const char *start = at + 1;
        json_t *value = next_value(&start, end);
        const double number = number_in(value);
        json_decref(value);
        if (!(number == floor(number) && number >= fields[field].least))
            return DP_FAIL(error, DAPPLE_ERROR_DATA, "line %zu: %s must be a whole number, %d or more",
                           line_of(text, at), fields[field].name, fields[field].least);
        numbers[field] = fmin(numbers[field], number);
    }
    return DAPPLE_OK;
}

/* Beside our own keys, another is likely a typing mistake. vulkaninfo has none of ours at its top level. */
static dapple_status check_keys(json_t *root, dapple_error *error) {
    dp_suggestion nearest = {0};
    bool any_known = false;
    const char *key;
    json_t *value;
    json_object_foreach(root, key, value) {
        if (find_field(key) < FIELD_COUNT)
            any_known = true;
        else if (!nearest.typed)
            nearest.typed = key;
    }
    if (!any_known || !nearest.typed)
        return DAPPLE_OK;
    for (size_t field = 0; field < FIELD_COUNT; field++)
        dp_suggestion_offer(&nearest, fields[field].name);
    dp_suggestion_refuse_key(&nearest, error);
    return DAPPLE_ERROR_DATA;
}

static dapple_status read_limits(const char *text, json_t *root, dapple_limits *limits, dapple_error *error) {
    double numbers[DEVICE_NAME] = {NAN, NAN, NAN, NAN, NAN, NAN}; /* which fmin() passes over */
    DP_TRY(find_numbers(text, numbers, error));
    if (numbers[VERSION] > PROFILE_VERSION)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "this profile is from a later Dapple. Update, or write it again with `dapple device`");
    DP_TRY(check_keys(root, error));
    if (isnan(numbers[LEVEL_2_STATE]) && isnan(numbers[LEVEL_4_STATE]))
        return DP_FAIL(
            error, DAPPLE_ERROR_DATA,
            "no micromap limits here (%s and %s). `vulkaninfo --json` describes only the first GPU: "
            "pick another with `--json=N`. Otherwise the device has no micromap extension, or this "
            "vulkaninfo is too old to know it: use `dapple device`",
            fields[LEVEL_2_STATE].name, fields[LEVEL_4_STATE].name);
    if (isnan(numbers[LEVEL_2_STATE]) || isnan(numbers[LEVEL_4_STATE]))
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "%s is missing. Add it",
                       fields[isnan(numbers[LEVEL_2_STATE]) ? LEVEL_2_STATE : LEVEL_4_STATE].name);

    /* VK_EXT_opacity_micromap has neither lossy builds nor a limit on records. */
    *limits = dapple_no_limits();
    limits->max_2_state_level = (uint32_t)fmin(numbers[LEVEL_2_STATE], DAPPLE_MAX_LEVEL);
    limits->max_4_state_level = (uint32_t)fmin(numbers[LEVEL_4_STATE], DAPPLE_MAX_LEVEL);
    limits->max_lossy_level =
        (uint32_t)fmin(numbers[isnan(numbers[LEVEL_LOSSY]) ? LEVEL_4_STATE : LEVEL_LOSSY], DAPPLE_MAX_LEVEL);
    limits->fraction_bits = (uint32_t)fmin(numbers[FRACTION_BITS], limits->fraction_bits);
    if (numbers[RECORDS] < 0x1p53)
        limits->max_records = (uint64_t)numbers[RECORDS];
    return DAPPLE_OK;
}

dapple_status dapple_profile_read(const void *text, size_t size, const char *path, dapple_limits *limits,
                                  dapple_error *error) {
    char *copy = dp_alloc_zero(NULL, size + 1, 1);
    if (!copy)
        return DP_OUT_OF_MEMORY(error);
    json_t *root = NULL;
    size = copy_ascii(text, size, copy);
    dapple_status status = parse(copy, size, &root, error);
    if (status == DAPPLE_OK)
        status = read_limits(copy, root, limits, error);
    json_decref(root);
    dp_free(NULL, copy);
    if (status != DAPPLE_OK)
        dp_error_prefix(error, "%s", path ? path : "profile");
    return status;
}

dapple_status dapple_profile_write(const dapple_limits *limits, const char *device_name,
                                   const dapple_host *host, char **json, dapple_error *error) {
    DP_TRY(dapple_check_limits(limits, error));
    char *name = device_name ? dp_format(host, "%s", device_name) : NULL;
    if (device_name && !name)
        return DP_OUT_OF_MEMORY(error);
    if (name)
        dp_text_make_safe(name);
    json_t *root = json_pack(
        "{si ss* sI sI sI sI}", fields[VERSION].name, PROFILE_VERSION, fields[DEVICE_NAME].name, name,
        fields[LEVEL_2_STATE].name, (json_int_t)limits->max_2_state_level, fields[LEVEL_4_STATE].name,
        (json_int_t)limits->max_4_state_level, fields[LEVEL_LOSSY].name, (json_int_t)limits->max_lossy_level,
        fields[FRACTION_BITS].name, (json_int_t)limits->fraction_bits);
    dp_free(host, name);
    if (limits->max_records < (uint64_t)1 << 53 &&
        json_object_set_new(root, fields[RECORDS].name, json_integer((json_int_t)limits->max_records))) {
        json_decref(root);
        root = NULL;
    }
    return dp_json_to_text(root, JSON_INDENT(2), host, json, error);
}
