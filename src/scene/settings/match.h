/* Which materials the rules select. A name of NULL counts as "". */
#ifndef DP_SETTINGS_MATCH_H
#define DP_SETTINGS_MATCH_H

#include "base/keys.h"
#include "scene/settings/settings.h"

bool dp_selects(const dp_selector *selector, uint32_t index, const char *name);

typedef struct dp_name_index {
    const dapple_host *host;
    const char *const *names;
    uint32_t count;
    dp_ranked *trigrams; /* in order, each with a material whose name holds it; or NULL */
    size_t trigram_count;
} dp_name_index;

/* It cannot fail: without memory, matching is only slower. */
dp_name_index dp_index_names(const dapple_settings *settings, const char *const *names, uint32_t count);
void dp_name_index_free(dp_name_index *index);

/* Materials among which are all that a selector selects. One may come twice. */
typedef struct dp_candidates {
    const dp_ranked *listed; /* or NULL, for those from `first` on */
    size_t first, count;
} dp_candidates;

dp_candidates dp_candidates_for(const dp_name_index *index, const dp_selector *selector);

static inline uint32_t dp_candidate(dp_candidates candidates, size_t i) {
    return candidates.listed ? candidates.listed[i].value : (uint32_t)(candidates.first + i);
}

/* The first material that it selects, or the count of materials if there is none. */
uint32_t dp_first_match(const dp_name_index *index, const dp_selector *selector);

#endif
