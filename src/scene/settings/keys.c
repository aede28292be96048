#include "scene/settings/keys.h"

#include "base/error.h"
#include "base/memory.h"
#include "scene/io/path.h"
#include "scene/io/text.h"
#include "scene/settings/names.h"
#include "scene/settings/numbers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define WORDS(...)                   \
    .words = (const char *const[]) { \
        __VA_ARGS__, NULL            \
    }

/* Words are in the order of the enumeration that they stand for. */
const dp_key dp_keys[DP_KEY_COUNT] = {
    [DP_KEY_SKIP] = {"skip", .kind = DP_VALUE_FLAG},
    [DP_KEY_LEVEL] = {"level", DP_VALUE_WHOLE, .wanted = "0 to 12, or auto", .high = DAPPLE_MAX_LEVEL,
                      WORDS("auto")},
    [DP_KEY_TEXELS_PER_EDGE] = {"texels-per-edge", DP_VALUE_NUMBER, .low = 0.01, .high = 32768},
    [DP_KEY_MAX_LEVEL] = {"max-level", DP_VALUE_WHOLE, .high = DAPPLE_MAX_LEVEL},
    [DP_KEY_STATES] = {"states", DP_VALUE_WORD, WORDS("2", "4")},
    [DP_KEY_PRIORITY] = {"priority", DP_VALUE_NUMBER, .low = 1e-6, .high = 1e6},
    [DP_KEY_CUTOFF] = {"cutoff", DP_VALUE_NUMBER, .high = 1},
    [DP_KEY_THRESHOLDS] = {"thresholds", DP_VALUE_NUMBER,
                           .wanted = "two numbers from 0 to 1, the lower first, such as [0.3, 0.7]",
                           .high = 1, .pair = true},
    [DP_KEY_BLEND] = {"blend", DP_VALUE_WORD, WORDS("exact", "mask", "skip", "auto")},
    [DP_KEY_OPAQUE] = {"opaque", DP_VALUE_WORD, WORDS("keep", "mask")},
    [DP_KEY_ALPHA_FACTOR] = {"alpha-factor", DP_VALUE_NUMBER, .high = 1},
    [DP_KEY_IGNORE_VERTEX_ALPHA] = {"ignore-vertex-alpha", .kind = DP_VALUE_FLAG},
    [DP_KEY_ALLOW_OPAQUE] = {"allow-opaque", .kind = DP_VALUE_FLAG},
    [DP_KEY_FILTER] = {"filter", DP_VALUE_WORD, WORDS("linear", "nearest")},
    [DP_KEY_WRAP] = {"wrap", DP_VALUE_WORD, WORDS("repeat", "mirror", "clamp", "border", "mirror-once"),
                     .pair = true},
    [DP_KEY_BORDER_ALPHA] = {"border-alpha", DP_VALUE_NUMBER, .high = 1},
    [DP_KEY_MIPS] = {"mips", DP_VALUE_WHOLE, .wanted = "a mip from 0 to 15, a range such as 0-3, or all",
                     .high = DAPPLE_MAX_MIPS - 1, WORDS("all"), .pair = true},
    [DP_KEY_HALF_UVS] = {"half-uvs", .kind = DP_VALUE_FLAG},
    [DP_KEY_FRACTION_BITS] = {"fraction-bits", DP_VALUE_WHOLE, .low = 4, .high = 8},
    [DP_KEY_SOURCE] = {"source", DP_VALUE_WORD, WORDS("all", "fallback", "compressed")},
    [DP_KEY_TRANSCODE] = {"transcode", DP_VALUE_WORD, WORDS("all", "rgba8", "bc3", "bc7", "astc")},
    [DP_KEY_ALPHA_IMAGE] = {"alpha-image", DP_VALUE_PATH, .wanted = "the path of an image"},
    [DP_KEY_ALPHA_CHANNEL] = {"alpha-channel", DP_VALUE_WORD, WORDS("red", "green", "blue", "alpha", "auto")},
    [DP_KEY_ALPHA_TOLERANCE] = {"alpha-tolerance", DP_VALUE_NUMBER, .high = 1},
    [DP_KEY_BUDGET] = {"budget", DP_VALUE_SIZE, .wanted = "a size such as 500000, 64K or 8MiB, or none",
                       WORDS("none")},
    [DP_KEY_MAX_UNKNOWN] = {"max-unknown", DP_VALUE_PERCENT, .wanted = "a percentage from 0 to 100, or none",
                            .high = 100, WORDS("none")},
    [DP_KEY_MERGE] = {"merge", .kind = DP_VALUE_FLAG},
    [DP_KEY_BYTE_INDICES] = {"byte-indices", .kind = DP_VALUE_FLAG},
    [DP_KEY_VARIANT] = {"variant", DP_VALUE_TEXT, .wanted = "the name of a material variant"},
    [DP_KEY_LOSSY] = {"lossy", .kind = DP_VALUE_FLAG},
    [DP_KEY_DEVICE_2_STATE_LEVEL] = {"device-2-state-level", DP_VALUE_WHOLE, .high = DAPPLE_MAX_LEVEL},
    [DP_KEY_DEVICE_4_STATE_LEVEL] = {"device-4-state-level", DP_VALUE_WHOLE, .high = DAPPLE_MAX_LEVEL},
    [DP_KEY_DEVICE_LOSSY_LEVEL] = {"device-lossy-level", DP_VALUE_WHOLE, .high = DAPPLE_MAX_LEVEL},
    [DP_KEY_DEVICE_RECORDS] = {"device-records", DP_VALUE_WHOLE, .low = 1, .high = UINT32_MAX},
    [DP_KEY_DEVICE_FRACTION_BITS] = {"device-fraction-bits", DP_VALUE_WHOLE, .low = 4, .high = 8}};

dapple_status dp_key_find(const char *name, const char *const *extra, dp_key_id *key, dapple_error *error) {
    dp_suggestion nearest = {.typed = name};
    for (*key = 0; *key < DP_KEY_COUNT; ++*key) {
        if (strcmp(name, dp_keys[*key].name) == 0)
            return DAPPLE_OK;
        dp_suggestion_offer(&nearest, dp_keys[*key].name);
    }
    for (; extra && *extra; extra++)
        dp_suggestion_offer(&nearest, *extra);
    dp_suggestion_refuse_key(&nearest, error);
    return DAPPLE_ERROR_DATA;
}

dp_key_id dp_key_alternative(dp_key_id key) {
    static const dp_key_id alternatives[][2] = {{DP_KEY_LEVEL, DP_KEY_TEXELS_PER_EDGE},
                                                {DP_KEY_CUTOFF, DP_KEY_THRESHOLDS}};
    for (size_t i = 0; i < DP_COUNT(alternatives); i++)
        if (alternatives[i][0] == key || alternatives[i][1] == key)
            return alternatives[i][alternatives[i][0] == key];
    return DP_KEY_COUNT;
}

dapple_status dp_value_refuse(dp_key_id id, const char *given, dapple_error *error) {
    const dp_key *key = &dp_keys[id];
    char wanted[128] = "";
    if (key->wanted || key->kind == DP_VALUE_FLAG) {
        snprintf(wanted, sizeof wanted, "%s", key->wanted ? key->wanted : "true or false");
    } else if (key->words) {
        for (size_t i = 0, at = 0; key->words[i]; i++, at = strlen(wanted))
            snprintf(wanted + at, sizeof wanted - at, "%s%s", i ? (key->words[i + 1] ? ", " : " or ") : "",
                     key->words[i]);
    } else {
        snprintf(wanted, sizeof wanted, "a %snumber from %.10g to %.10g",
                 key->kind == DP_VALUE_WHOLE ? "whole " : "", key->low, key->high);
    }
    return DP_FAIL(error, DAPPLE_ERROR_DATA, "%s must be %s, not %s", key->name, wanted, given);
}

static int find_word(const char *const *words, const char *text) {
    for (int i = 0; words && words[i]; i++)
        if (strcasecmp(text, words[i]) == 0)
            return i;
    return -1;
}

static bool parse_one(const dp_key *key, const char *text, double *number) {
    static const char *const flags[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    const int word = find_word(key->kind == DP_VALUE_FLAG ? flags : key->words, text);
    if (key->kind == DP_VALUE_FLAG || key->kind == DP_VALUE_WORD) {
        *number = key->kind == DP_VALUE_FLAG ? word % 2 : word;
        return word >= 0;
    }
    *number = DP_NO_NUMBER;
    if (word >= 0)
        return true;
    if (key->kind == DP_VALUE_SIZE) {
        uint64_t bytes = 0;
        const dapple_status status = dapple_parse_size(text, &bytes, NULL);
        *number = (double)bytes;
        return status == DAPPLE_OK;
    }
    const char *rest = dp_scan_number(text, number);
    if (rest && key->kind == DP_VALUE_PERCENT && *rest == '%')
        rest++;
    return rest && !*rest && *number >= key->low && *number <= key->high &&
           (key->kind != DP_VALUE_WHOLE || *number == floor(*number));
}

static bool parse_pair(const dp_key *key, const char *first, const char *second, double numbers[2]) {
    return parse_one(key, first, &numbers[0]) && parse_one(key, second, &numbers[1]) &&
           (key->kind == DP_VALUE_WORD || (numbers[0] >= 0 && numbers[0] <= numbers[1]));
}

/* In one text, the two parts of a pair have a space between them, or a hyphen if they are a range. */
static bool parse_joined_pair(const dp_key *key, const char *text, double numbers[2]) {
    const char *separators = key->kind == DP_VALUE_WORD ? " " : " -";
    const size_t length = strcspn(text, separators);
    char first[32];
    if (length >= sizeof first)
        return false;
    snprintf(first, sizeof first, "%.*s", (int)length, text);
    return parse_pair(key, first, text + length + strspn(text + length, separators), numbers);
}

static bool parse_numbers(const dp_key *key, const char *first, const char *second, double numbers[2]) {
    if (second)
        return key->pair && parse_pair(key, first, second, numbers);
    if (!parse_one(key, first, &numbers[0]))
        return key->pair && parse_joined_pair(key, first, numbers);
    numbers[1] = numbers[0];
    return true;
}

/* A config written on Windows must name the same file everywhere. */
static char *copy_path(const dapple_host *host, const char *file, const char *typed) {
    char *path = dp_format(host, "%s", typed);
    for (char *at = path; at && (at = strchr(at, '\\'));)
        *at = '/';
    if (!path || !file)
        return path;
    char *beside = dp_path_beside(host, file, path);
    dp_free(host, path);
    return beside;
}

dapple_status dp_value_parse(dp_key_id id, const char *first, const char *second, const char *file,
                             const dapple_host *host, dp_value *value, dapple_error *error) {
    const dp_key *key = &dp_keys[id];
    const bool text = key->kind == DP_VALUE_TEXT || key->kind == DP_VALUE_PATH;
    *value = (dp_value){.given = true};
    /* In YAML's double quotes, "maps\new.png" holds a line break. */
    if (text && dp_has_control_character(first))
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "%s holds a control character. %s", key->name,
                       key->kind == DP_VALUE_PATH ? DP_PATH_ADVICE : "Rename it");
    if (text ? second || !*first : !parse_numbers(key, first, second, value->numbers)) {
        char given[200];
        if (second)
            snprintf(given, sizeof given, "[%.80s, %.80s]", first, second);
        else
            snprintf(given, sizeof given, "\"%.80s\"", first);
        return dp_value_refuse(id, *first || second ? given : "empty", error);
    }
    if (!text)
        return DAPPLE_OK;
    value->text = key->kind == DP_VALUE_PATH ? copy_path(host, file, first) : dp_format(host, "%s", first);
    return value->text ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}
