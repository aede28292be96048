/* Trying every pattern on every name takes their product in time. So the names are indexed by each run of
 * three bytes in them, a trigram, and a pattern is tried only on the names that hold its rarest one. */
#include "scene/settings/match.h"

#include "base/keys.h"
#include "base/memory.h"
#include "scene/settings/names.h"

#include <string.h>

/* With fewer selectors, trying them all is as fast as making the index. */
#define INDEX_FROM 16
/* A trigram is the last three bytes shifted into a word. Zero bytes stand before and after a name. */
#define TRIGRAM_MASK 0xffffffu

typedef struct trigram_list {
    const dp_ranked *entries; /* trigrams in order, each with the materials whose names hold it */
    size_t count;
} trigram_list;

bool dp_selects(const dp_selector *selector, uint32_t index, const char *name) {
    if (!selector->pattern)
        return selector->index == index;
    name = name ? name : "";
    return dp_pattern_matches(selector->pattern, name) || strcmp(selector->pattern, name) == 0;
}

/* No entries if memory runs out, which only makes matching slower. */
static trigram_list index_names(const dapple_host *host, const char *const *names, uint32_t count) {
    size_t size = 0;
    for (uint32_t m = 0; m < count; m++)
        size += strlen(names[m] ? names[m] : "") + 1;
    dp_ranked *entries = dp_alloc(host, size, 2 * sizeof *entries), *next = entries;
    if (!entries)
        return (trigram_list){0};
    for (uint32_t m = 0; m < count; m++) {
        const char *at = names[m] ? names[m] : "";
        uint32_t trigram = 0;
        do {
            trigram = (trigram << 8 | (uint8_t)*at) & TRIGRAM_MASK;
            *next++ = (dp_ranked){trigram, m};
        } while (*at++);
    }
    dp_sort_ranked(entries, next, size);
    return (trigram_list){entries, size};
}

static size_t count_below(trigram_list list, uint32_t trigram) {
    size_t low = 0;
    for (size_t high = list.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (list.entries[middle].key < trigram)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The entries of the rarest trigram in the pattern's plain text, or none if it has no trigram. */
static trigram_list candidates_for(trigram_list index, const char *pattern) {
    trigram_list rarest = {0};
    uint32_t trigram = 0, plain_bytes = 2;
    do {
        trigram = (trigram << 8 | (uint8_t)*pattern) & TRIGRAM_MASK;
        plain_bytes = *pattern && strchr("*?\\", *pattern) ? 0 : plain_bytes + 1;
        if (plain_bytes < 3)
            continue;
        const size_t first = count_below(index, trigram), count = count_below(index, trigram + 1) - first;
        if (!rarest.entries || count < rarest.count)
            rarest = (trigram_list){index.entries + first, count};
    } while (*pattern++);
    return rarest;
}

void dp_match_materials(const dapple_settings *settings, const char *const *names, uint32_t count,
                        void (*visit)(void *context, const dp_selector *selector, uint32_t material),
                        void *context) {
    const trigram_list index = settings->selector_count >= INDEX_FROM
                                   ? index_names(&settings->host, names, count)
                                   : (trigram_list){0};
    for (size_t s = 0; s < settings->selector_count; s++) {
        const dp_selector *selector = &settings->selectors[s];
        if (!selector->pattern) {
            if (selector->index < count)
                visit(context, selector, selector->index);
            continue;
        }
        const trigram_list some = index.entries ? candidates_for(index, selector->pattern) : index;
        for (size_t i = 0, previous = SIZE_MAX; i < (some.entries ? some.count : count); i++) {
            const uint32_t material = some.entries ? some.entries[i].value : (uint32_t)i;
            if (material != previous && dp_selects(selector, material, names[material]))
                visit(context, selector, material);
            previous = material;
        }
    }
    dp_free(&settings->host, (void *)index.entries);
}
