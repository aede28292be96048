/* Naming the selectors that fit no material. */
#include "scene/settings/match.h"
#include "scene/settings/names.h"

#include <inttypes.h>
#include <stdio.h>

/* Suggesting a name compares it with every material's, so only the first few selectors get one. */
#define MAX_SUGGESTIONS 20

static void tell_of(const dp_selector *selector, const dp_name_index *index, bool suggest,
                    void (*tell)(void *user, const char *message), void *user) {
    dp_suggestion nearest = {.typed = selector->pattern};
    for (uint32_t m = 0; m < index->count && selector->pattern && suggest; m++)
        if (index->names[m] && *index->names[m])
            dp_suggestion_offer(&nearest, index->names[m]);
    char message[1024];
    if (!selector->pattern)
        snprintf(message, sizeof message,
                 "%s: no material has index %" PRIu32 ": the scene has %" PRIu32 ", counted from 0",
                 selector->place, selector->index, index->count);
    else if (nearest.best)
        snprintf(message, sizeof message, "%s: no material matches \"%.200s\". Did you mean \"%s\"?",
                 selector->place, selector->pattern, nearest.best);
    else
        snprintf(message, sizeof message, "%s: no material matches \"%.200s\"", selector->place,
                 selector->pattern);
    tell(user, message);
}

uint32_t dapple_settings_unmatched(const dapple_settings *settings, const char *const *names, uint32_t count,
                                   void (*unmatched)(void *user, const char *message), void *user) {
    if (!settings)
        return 0;
    dp_name_index index = dp_index_names(settings, names, count);
    uint32_t found = 0;
    for (size_t s = 0; s < settings->selector_count; s++) {
        if (dp_first_match(&index, &settings->selectors[s]) < count)
            continue;
        if (unmatched)
            tell_of(&settings->selectors[s], &index, found < MAX_SUGGESTIONS, unmatched, user);
        found++;
    }
    dp_name_index_free(&index);
    return found;
}
