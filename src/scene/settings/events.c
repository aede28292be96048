#include "scene/settings/events.h"

#include "scene/settings/words.h"

#include <string.h>
#include <strings.h>

#define MAX_DEPTH 64
#define QUOTE_PATTERNS "Put a pattern that starts with * in quotes"

static const char *remedy(const yaml_parser_t *parser) {
    const char *context = parser->context ? parser->context : "";
    if (strstr(context, "alias"))
        return QUOTE_PATTERNS;
    if (strstr(parser->problem, "invalid Unicode"))
        return "Write the character itself, not a pair of \\u escapes";
    if (strstr(parser->problem, "escape") || strstr(parser->problem, "hexdecimal"))
        return DP_PATH_ADVICE;
    if (strstr(parser->problem, "tab") || *parser->buffer.pointer == '	')
        return "Indent with spaces, not tabs";
    if (strstr(parser->problem, "cannot start any token"))
        return "Remove any ``` line, and put a name that starts with @, % or ` in quotes";
    return "Check the indentation, the quotes and the brackets, here and on the line before";
}

static dapple_status refuse_syntax(dp_events *events) {
    const yaml_parser_t *parser = &events->parser;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return DP_OUT_OF_MEMORY(events->error);
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset; i++)
            events->event.start_mark.line += events->text[i] == '\n';
        return DP_FAIL(events->error, DAPPLE_ERROR_DATA, "%s. Save the file as UTF-8 text", parser->problem);
    }
    events->event.start_mark = parser->problem_mark;
    return DP_FAIL(events->error, DAPPLE_ERROR_DATA, "%s. %s", parser->problem, remedy(parser));
}

dapple_status dp_events_next(dp_events *events) {
    yaml_event_delete(&events->event);
    if (!yaml_parser_parse(&events->parser, &events->event))
        return refuse_syntax(events);
    switch (events->event.type) {
    case YAML_ALIAS_EVENT:
        return DP_FAIL(events->error, DAPPLE_ERROR_DATA, "aliases are not read. " QUOTE_PATTERNS);
    case YAML_SCALAR_EVENT:
        if (strlen(dp_events_scalar(events)) != events->event.data.scalar.length)
            return DP_FAIL(events->error, DAPPLE_ERROR_DATA, "the text holds \\0. " DP_PATH_ADVICE);
        return DAPPLE_OK;
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        if (++events->depth > MAX_DEPTH)
            return DP_FAIL(events->error, DAPPLE_ERROR_LIMIT, "nested past the limit of %d levels",
                           MAX_DEPTH);
        return DAPPLE_OK;
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        events->depth--;
        return DAPPLE_OK;
    default:
        return DAPPLE_OK;
    }
}

bool dp_events_is_null(const dp_events *events) {
    const char *text = dp_events_scalar(events);
    return text && events->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}

static dapple_status read_stream(dp_events *events, dapple_status (*read)(dp_events *, void *),
                                 void *context) {
    while (events->event.type != YAML_STREAM_END_EVENT) {
        const bool at_root = events->event.type == YAML_DOCUMENT_START_EVENT;
        DP_TRY(dp_events_next(events));
        if (!at_root || dp_events_is_null(events))
            continue;
        if (events->documents++)
            return DP_FAIL(events->error, DAPPLE_ERROR_DATA,
                           "a second document starts here. Remove the \"---\" before it");
        DP_TRY(read(events, context));
    }
    return DAPPLE_OK;
}

dapple_status dp_events_read(const void *text, size_t size, const char *path,
                             dapple_status (*read)(dp_events *events, void *context), void *context,
                             dapple_error *error) {
    dp_events events = {.path = path, .error = error, .text = size ? text : ""};
    if (!yaml_parser_initialize(&events.parser))
        return DP_OUT_OF_MEMORY(error);
    yaml_parser_set_input_string(&events.parser, (const unsigned char *)events.text, size);
    const dapple_status status = read_stream(&events, read, context);
    if (status != DAPPLE_OK)
        dp_error_prefix(error, "%s:%zu", path, dp_events_line(&events));
    yaml_event_delete(&events.event);
    yaml_parser_delete(&events.parser);
    return status;
}
