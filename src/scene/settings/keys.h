/* The keys of a config, and the reading of their values from text. */
#ifndef DP_SETTINGS_KEYS_H
#define DP_SETTINGS_KEYS_H

#include <dapple/settings.h>

typedef enum dp_key_id {
    /* For all materials or for some. */
    DP_KEY_SKIP,
    DP_KEY_LEVEL,
    DP_KEY_TEXELS_PER_EDGE,
    DP_KEY_MAX_LEVEL,
    DP_KEY_STATES,
    DP_KEY_PRIORITY,
    DP_KEY_CUTOFF,
    DP_KEY_THRESHOLDS,
    DP_KEY_BLEND,
    DP_KEY_OPAQUE,
    DP_KEY_ALPHA_FACTOR,
    DP_KEY_IGNORE_VERTEX_ALPHA,
    DP_KEY_ALLOW_OPAQUE,
    DP_KEY_FILTER,
    DP_KEY_WRAP,
    DP_KEY_BORDER_ALPHA,
    DP_KEY_MIPS,
    DP_KEY_HALF_UVS,
    DP_KEY_FRACTION_BITS,
    DP_KEY_SOURCE,
    DP_KEY_TRANSCODE,
    DP_KEY_ALPHA_IMAGE,
    DP_KEY_ALPHA_CHANNEL,
    DP_KEY_ALPHA_TOLERANCE,
    DP_MATERIAL_KEY_COUNT,
    /* For the whole bake. */
    DP_KEY_BUDGET = DP_MATERIAL_KEY_COUNT,
    DP_KEY_MAX_UNKNOWN,
    DP_KEY_MERGE,
    DP_KEY_BYTE_INDICES,
    DP_KEY_VARIANT,
    DP_KEY_LOSSY,
    DP_KEY_DEVICE_2_STATE_LEVEL,
    DP_KEY_DEVICE_4_STATE_LEVEL,
    DP_KEY_DEVICE_LOSSY_LEVEL,
    DP_KEY_DEVICE_RECORDS,
    DP_KEY_DEVICE_FRACTION_BITS,
    DP_KEY_COUNT
} dp_key_id;

/* A set of the keys for materials is one word. */
#define DP_KEY_BIT(key) (UINT32_C(1) << (key))
_Static_assert(DP_MATERIAL_KEY_COUNT <= 32, "too many keys for DP_KEY_BIT");

typedef enum dp_value_kind {
    DP_VALUE_FLAG,
    DP_VALUE_WORD,
    DP_VALUE_WHOLE, /* or one of the key's words, if it has any */
    DP_VALUE_NUMBER,
    DP_VALUE_PERCENT,
    DP_VALUE_SIZE,
    DP_VALUE_TEXT,
    DP_VALUE_PATH
} dp_value_kind;

typedef struct dp_key {
    const char *name;
    dp_value_kind kind;
    bool pair;          /* takes two values, or one for both; numbers must be in order */
    const char *wanted; /* ends "must be ..."; NULL to list the words, or else the range */
    double low, high;
    const char *const *words; /* ended by NULL */
} dp_key;

extern const dp_key dp_keys[DP_KEY_COUNT];

/* What DP_VALUE_WHOLE holds in place of a number when given its word. */
#define DP_NO_NUMBER (-1)

typedef struct dp_value {
    bool given;
    double numbers[2]; /* a flag is 0 or 1, and a word its place in the key's list */
    char *text;        /* owned; a path is as seen from the working folder */
} dp_value;

/* Fails with the nearest key, or one of `extra` (ended by NULL), as a suggestion. */
dapple_status dp_key_find(const char *name, const char *const *extra, dp_key_id *key, dapple_error *error);

/* The key that says the same thing another way, or DP_KEY_COUNT. */
dp_key_id dp_key_alternative(dp_key_id key);

/* Reads a value from one text or, where `second` is not NULL, from a list of two. A path starts at the
 * folder of `file`, unless that is NULL. */
dapple_status dp_value_parse(dp_key_id id, const char *first, const char *second, const char *file,
                             const dapple_host *host, dp_value *value, dapple_error *error);

/* Says what the key takes, and that `given` is not it. */
dapple_status dp_value_refuse(dp_key_id id, const char *given, dapple_error *error);

#endif
