/* Trying every pattern on every name takes their product in time. So the names are indexed by each run of
 * three bytes in them, a trigram, and a pattern is tried only on the names that hold its rarest one. */
#include "scene/settings/match.h"

#include "base/memory.h"
#include "scene/settings/names.h"

#include <string.h>

/* With fewer selectors, trying them all is as fast as making the index. */
#define INDEX_FROM 16
/* A trigram is the last three bytes shifted into a word. Zero bytes stand before and after a name. */
#define TRIGRAM_MASK 0xffffffu

bool dp_selects(const dp_selector *selector, uint32_t index, const char *name) {
    if (!selector->pattern)
        return selector->index == index;
    name = name ? name : "";
    return dp_pattern_matches(selector->pattern, name) || strcmp(selector->pattern, name) == 0;
}

dp_name_index dp_index_names(const dapple_settings *settings, const char *const *names, uint32_t count) {
    dp_name_index index = {.host = &settings->host, .names = names, .count = count};
    if (settings->selector_count < INDEX_FROM)
        return index;
    for (uint32_t m = 0; m < count; m++)
        index.trigram_count += strlen(names[m] ? names[m] : "") + 1;
    dp_ranked *next = index.trigrams = dp_alloc(index.host, index.trigram_count, 2 * sizeof *next);
    if (!next)
        return index;
    for (uint32_t m = 0; m < count; m++) {
        const char *at = names[m] ? names[m] : "";
        uint32_t trigram = 0;
        do {
            trigram = (trigram << 8 | (uint8_t)*at) & TRIGRAM_MASK;
            *next++ = (dp_ranked){trigram, m};
        } while (*at++);
    }
    dp_sort_ranked(index.trigrams, next, index.trigram_count);
    return index;
}

void dp_name_index_free(dp_name_index *index) {
    dp_free(index->host, index->trigrams);
}

static size_t count_below(const dp_name_index *index, uint32_t trigram) {
    size_t low = 0;
    for (size_t high = index->trigram_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (index->trigrams[middle].key < trigram)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

dp_candidates dp_candidates_for(const dp_name_index *index, const dp_selector *selector) {
    const char *at = selector->pattern;
    if (!at)
        return (dp_candidates){NULL, selector->index, selector->index < index->count};
    dp_candidates fewest = {NULL, 0, index->count};
    for (uint32_t trigram = 0, plain_bytes = 2; index->trigrams; at++) {
        trigram = (trigram << 8 | (uint8_t)*at) & TRIGRAM_MASK;
        plain_bytes = *at && strchr("*?\\", *at) ? 0 : plain_bytes + 1;
        if (plain_bytes >= 3) {
            const size_t first = count_below(index, trigram), count = count_below(index, trigram + 1) - first;
            if (count < fewest.count)
                fewest = (dp_candidates){index->trigrams + first, 0, count};
        }
        if (!*at)
            break;
    }
    return fewest;
}

uint32_t dp_first_match(const dp_name_index *index, const dp_selector *selector) {
    const dp_candidates candidates = dp_candidates_for(index, selector);
    for (size_t i = 0; i < candidates.count; i++) {
        const uint32_t material = dp_candidate(candidates, i);
        if (dp_selects(selector, material, index->names[material]))
            return material;
    }
    return index->count;
}
