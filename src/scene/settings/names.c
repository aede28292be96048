#include "scene/settings/names.h"

#include "base/error.h"
#include "base/memory.h"

#include <ctype.h>
#include <string.h>

/* Longer names get no suggestion, as comparing two takes the product of their lengths. */
#define MAX_COMPARED 64

static const char *next_character(const char *text) {
    do
        text++;
    while ((*text & 0xc0) == 0x80);
    return text;
}

/* Not fnmatch(): names such as "Leaf [LOD0]" are common, and must match themselves. */
bool dp_pattern_matches(const char *pattern, const char *name) {
    const char *after_star = NULL, *star_end = NULL;
    while (*name) {
        const bool escaped = pattern[0] == '\\' && pattern[1] && strchr("*?\\", pattern[1]);
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = name;
        } else if (*pattern == '?') {
            pattern++;
            name = next_character(name);
        } else if (pattern[escaped] == *name) {
            pattern += 1 + escaped;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = star_end = next_character(star_end);
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool dp_has_control_character(const char *text) {
    /* The separators of lines and paragraphs, and the two non-characters. */
    static const char *const others[] = {"\xe2\x80\xa8", "\xe2\x80\xa9", "\xef\xbf\xbe", "\xef\xbf\xbf"};
    for (size_t i = 0; i < DP_COUNT(others); i++)
        if (strstr(text, others[i]))
            return true;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < 0x20 || *at == 0x7f || (*at == 0xc2 && at[1] < 0xa0))
            return true;
    return false;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. Case is free. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][MAX_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] =
                DP_MIN(DP_MIN(above[j], row[j - 1]) + 1, above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = DP_MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void dp_suggestion_offer(dp_suggestion *suggestion, const char *candidate) {
    const size_t typed_length = strlen(suggestion->typed), length = strlen(candidate);
    if (DP_MAX(typed_length, length) > MAX_COMPARED)
        return;
    const size_t distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    /* One inside the other counts too: "channel" for "alpha-channel", "alphaCutoff" for "cutoff". */
    const size_t shorter = DP_MIN(typed_length, length), longer = DP_MAX(typed_length, length);
    const bool close = distance <= (longer + 1) / 3 || (shorter > 3 && distance == longer - shorter);
    if (close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

void dp_suggestion_refuse_key(const dp_suggestion *suggestion, dapple_error *error) {
    if (suggestion->best)
        dp_error_set(error, DAPPLE_ERROR_DATA, "unknown key \"%.80s\". Did you mean \"%s\"?",
                     suggestion->typed, suggestion->best);
    else
        dp_error_set(error, DAPPLE_ERROR_DATA, "unknown key \"%.80s\". docs/settings.md lists the keys",
                     suggestion->typed);
}
