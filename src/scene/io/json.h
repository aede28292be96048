/* Building JSON for output. */
#ifndef DP_IO_JSON_H
#define DP_IO_JSON_H

#include "scene/io/text.h"

#include <dapple/stats.h>

#include <jansson.h>

/* Values that jansson would refuse: these mend stray bytes, and give null for NULL, NaN and infinity. */
json_t *dp_json_text(const char *text);
json_t *dp_json_number(double number);

/* The array at `key`, made if need be. NULL for a NULL object; jansson drops what is added to either. */
json_t *dp_json_list(json_t *object, const char *key);

/* Appends `root` as jansson prints it under `flags`. A NULL root counts as memory that ran out. */
void dp_json_print(dp_text *text, const json_t *root, size_t flags);

/* Adds its fields to `object`, which may be NULL. */
void dp_stats_to_json(const dapple_stats *stats, json_t *object);

#endif
