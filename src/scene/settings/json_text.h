#ifndef DP_JSON_TEXT_H
#define DP_JSON_TEXT_H

#include <dapple/settings.h>

#include <jansson.h>

/* Takes over `root`, for which NULL means that memory ran out. The text is for dapple_text_destroy(). */
dapple_status dp_json_to_text(json_t *root, size_t flags, const dapple_host *host, char **text,
                              dapple_error *error);

#endif
