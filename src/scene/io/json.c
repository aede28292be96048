#include "scene/io/json.h"

#include "base/memory.h"

#include <math.h>

json_t *dp_json_text(const char *text) {
    char *copy = text ? dp_format(NULL, "%s", text) : NULL;
    if (!copy)
        return json_null();
    dp_text_make_utf8(copy);
    json_t *string = json_string(copy);
    dp_free(NULL, copy);
    return string;
}

json_t *dp_json_number(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *dp_json_list(json_t *object, const char *key) {
    if (object && !json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

static int append_piece(const char *bytes, size_t size, void *text) {
    dp_text_append(text, bytes, size);
    return ((const dp_text *)text)->failed ? -1 : 0;
}

void dp_json_print(dp_text *text, const json_t *root, size_t flags) {
    if (!root || json_dump_callback(root, append_piece, text, flags) != 0)
        text->failed = true;
}

void dp_stats_to_json(const dapple_stats *stats, json_t *object) {
    json_object_update_new(
        object, json_pack("{sI sI sI sI sI sI si si so s{so so so so}}", "triangles",
                          (json_int_t)stats->triangles, "records", (json_int_t)stats->records, "bytes",
                          (json_int_t)stats->bytes, "state_bytes", (json_int_t)stats->state_bytes,
                          "record_bytes", (json_int_t)stats->record_bytes, "index_bytes",
                          (json_int_t)stats->index_bytes, "min_level", (int)stats->min_level, "max_level",
                          (int)stats->max_level, "unknown_share", dp_json_number(dapple_unknown_share(stats)),
                          "shares", "transparent", dp_json_number(stats->share[DAPPLE_TRANSPARENT]), "opaque",
                          dp_json_number(stats->share[DAPPLE_OPAQUE]), "unknown_transparent",
                          dp_json_number(stats->share[DAPPLE_UNKNOWN_TRANSPARENT]), "unknown_opaque",
                          dp_json_number(stats->share[DAPPLE_UNKNOWN_OPAQUE])));
}
