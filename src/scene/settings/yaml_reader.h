/* YAML, and so JSON too, as a stream of events, with errors that name the file and the line. */
#ifndef DP_YAML_READER_H
#define DP_YAML_READER_H

#include "base/error.h"

#include <yaml.h>

typedef struct dp_yaml_reader {
    yaml_event_t event; /* the current one */
    const char *path;
    dapple_error *error;

    /* The rest is private. */
    yaml_parser_t parser;
    const char *text;
    uint32_t documents;
} dp_yaml_reader;

/* Calls `read` at the first event of the text's one document, if it has any content, and then checks that
 * nothing follows. Every error gets the path and the current line put in front. */
dapple_status dp_yaml_read(const void *text, size_t size, const char *path,
                           dapple_status (*read)(dp_yaml_reader *reader, void *context), void *context,
                           dapple_error *error);

dapple_status dp_yaml_next(dp_yaml_reader *reader);

/* The current event's text, or NULL if it is no scalar. It lives until the next event. */
static inline const char *dp_yaml_scalar(const dp_yaml_reader *reader) {
    return reader->event.type == YAML_SCALAR_EVENT ? (const char *)reader->event.data.scalar.value : NULL;
}

static inline size_t dp_yaml_line(const dp_yaml_reader *reader) {
    return reader->event.start_mark.line + 1;
}

/* Whether the current event is nothing at all, "~" or "null", with no quotes. */
bool dp_yaml_is_null(const dp_yaml_reader *reader);

#endif
