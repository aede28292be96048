/* Comparing what users type with names: patterns, and the name that a typing mistake was meant to be. */
#ifndef DP_SETTINGS_NAMES_H
#define DP_SETTINGS_NAMES_H

#include <dapple/base.h>

#define DP_PATH_ADVICE "Write a path with / or in 'single quotes'"

/* '*' stands for any text and '?' for one character. A backslash before either, or before another
 * backslash, makes it plain. */
bool dp_pattern_matches(const char *pattern, const char *name);

/* Such text is nearly always a typing mistake, and YAML cannot read it back from JSON. */
bool dp_has_control_character(const char *text);

/* Start from {.typed = text}, offer each candidate, and read `best`, which is NULL if none is near. */
typedef struct dp_suggestion {
    const char *typed, *best;
    size_t distance;
} dp_suggestion;

void dp_suggestion_offer(dp_suggestion *suggestion, const char *candidate);

/* Sets the error for a key that is none of the candidates. */
void dp_suggestion_refuse_key(const dp_suggestion *suggestion, dapple_error *error);

#endif
