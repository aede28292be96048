/* Naming the selectors that fit no material. */
#include "scene/settings/match.h"
#include "scene/settings/names.h"

#include <inttypes.h>
#include <stdio.h>

/* Suggesting a name compares it with every material's, so only the first few selectors get one. */
#define MAX_SUGGESTIONS 20

typedef struct unmatched_search {
    const dapple_settings *settings;
    const char *const *names;
    uint32_t count, found;
    size_t next; /* the first selector that has not been dealt with */
    void (*tell)(void *user, const char *message);
    void *user;
} unmatched_search;

static void tell_of(unmatched_search *search, const dp_selector *selector) {
    dp_suggestion nearest = {.typed = selector->pattern};
    for (uint32_t m = 0; m < search->count && selector->pattern && search->found < MAX_SUGGESTIONS; m++)
        if (search->names[m] && *search->names[m])
            dp_suggestion_offer(&nearest, search->names[m]);
    char message[1024];
    if (!selector->pattern)
        snprintf(message, sizeof message,
                 "%s: no material has index %" PRIu32 ": the scene has %" PRIu32 ", counted from 0",
                 selector->place, selector->index, search->count);
    else if (nearest.best)
        snprintf(message, sizeof message, "%s: no material matches \"%.200s\". Did you mean \"%s\"?",
                 selector->place, selector->pattern, nearest.best);
    else
        snprintf(message, sizeof message, "%s: no material matches \"%.200s\"", selector->place,
                 selector->pattern);
    if (search->tell)
        search->tell(search->user, message);
    search->found++;
}

/* Matches come in the selectors' order, so those that were passed over have none. */
static void pass_over(unmatched_search *search, size_t matched) {
    for (; search->next < matched; search->next++)
        tell_of(search, &search->settings->selectors[search->next]);
    search->next = matched + 1;
}

static void note_match(void *context, const dp_selector *selector, uint32_t material) {
    (void)material;
    unmatched_search *search = context;
    pass_over(search, (size_t)(selector - search->settings->selectors));
}

uint32_t dapple_settings_unmatched(const dapple_settings *settings, const char *const *names, uint32_t count,
                                   void (*unmatched)(void *user, const char *message), void *user) {
    if (!settings)
        return 0;
    unmatched_search search = {settings, names, count, .tell = unmatched, .user = user};
    dp_match_materials(settings, names, count, note_match, &search);
    pass_over(&search, settings->selector_count);
    return search.found;
}
