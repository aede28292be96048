/* Options that are lists, separated by commas. */
#include "bench/bench.h"
#include "console/options.h"

#include <string.h>

static bool list_has_span(const char *list, const char *word, size_t length) {
    for (; *list; list += strcspn(list, ","), list += *list == ',')
        if (strcspn(list, ",") == length && strncmp(list, word, length) == 0)
            return true;
    return false;
}

bool bench_list_has(const char *list, const char *word) {
    return list_has_span(list, word, strlen(word));
}

dapple_status bench_check_list(const dp_call *call, const char *option, const char *allowed,
                               dapple_error *error) {
    for (const char *word = dp_option_text(call, option); word && *word; word += *word == ',') {
        const size_t length = strcspn(word, ",");
        if (!list_has_span(allowed, word, length))
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--%s: '%.*s' is none of %s", option, (int)length,
                           word, allowed);
        word += length;
    }
    return DAPPLE_OK;
}
