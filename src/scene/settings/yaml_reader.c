#include "scene/settings/yaml_reader.h"

#include "base/memory.h"
#include "scene/io/text.h"
#include "scene/settings/names.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static dapple_status refuse_syntax(dp_yaml_reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return DP_OUT_OF_MEMORY(reader->error);
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset; i++)
            reader->event.start_mark.line += reader->text[i] == '\n';
        return DP_FAIL(reader->error, DAPPLE_ERROR_DATA, "%s. Save the file as UTF-8 text", parser->problem);
    }
    reader->event.start_mark = parser->problem_mark;
    return DP_FAIL(reader->error, DAPPLE_ERROR_DATA, "%s. %s", parser->problem, remedy(parser));
}

dapple_status dp_yaml_next(dp_yaml_reader *reader) {
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        return refuse_syntax(reader);
    switch (reader->event.type) {
    case YAML_ALIAS_EVENT:
        return DP_FAIL(reader->error, DAPPLE_ERROR_DATA, "aliases are not read. " QUOTE_PATTERNS);
    case YAML_SCALAR_EVENT:
        if (strlen(dp_yaml_scalar(reader)) != reader->event.data.scalar.length)
            return DP_FAIL(reader->error, DAPPLE_ERROR_DATA, "the text holds \\0. " DP_PATH_ADVICE);
        return DAPPLE_OK;
    default:
        return DAPPLE_OK;
    }
}

bool dp_yaml_is_null(const dp_yaml_reader *reader) {
    const char *text = dp_yaml_scalar(reader);
    return text && reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}

static dapple_status read_stream(dp_yaml_reader *reader, dapple_status (*read)(dp_yaml_reader *, void *),
                                 void *context) {
    while (reader->event.type != YAML_STREAM_END_EVENT) {
        const bool at_root = reader->event.type == YAML_DOCUMENT_START_EVENT;
        DP_TRY(dp_yaml_next(reader));
        if (!at_root || dp_yaml_is_null(reader))
            continue;
        if (reader->documents++)
            return DP_FAIL(reader->error, DAPPLE_ERROR_DATA,
                           "a second document starts here. Remove the \"---\" before it");
        DP_TRY(read(reader, context));
    }
    return DAPPLE_OK;
}

static unsigned long escaped_unit(const char *escape) {
    char digits[5] = "";
    return escape[0] == '\\' && escape[1] == 'u' ? strtoul(memcpy(digits, escape + 2, 4), NULL, 16) : 0;
}

/* JSON spells a character past U+FFFF as two \u escapes, which YAML refuses. If the text is JSON, this gives
 * a copy with YAML's one \U escape in place of each pair, for dp_free(). Otherwise NULL. */
static char *join_surrogates(const char *text, size_t size) {
    json_t *json = size && memchr(text, '\\', size) ? json_loadb(text, size, 0, NULL) : NULL;
    dp_text copy = {0};
    for (size_t i = 0, length; json && i < size; i += length) {
        const unsigned long high = escaped_unit(text + i);
        length = high >> 10 == 0xd800 >> 10 ? 12 : text[i] == '\\' ? 2 : 1;
        if (length == 12)
            dp_text_printf(&copy, "\\U%08lx",
                           0x10000 + ((high & 0x3ff) << 10) + (escaped_unit(text + i + 6) & 0x3ff));
        else
            dp_text_append(&copy, text + i, length);
    }
    json_decref(json);
    if (copy.failed)
        dp_free(NULL, copy.data);
    return copy.failed ? NULL : copy.data;
}

dapple_status dp_yaml_read(const void *text, size_t size, const char *path,
                           dapple_status (*read)(dp_yaml_reader *reader, void *context), void *context,
                           dapple_error *error) {
    dp_yaml_reader reader = {.path = path, .error = error, .text = size ? text : ""};
    if (!yaml_parser_initialize(&reader.parser))
        return DP_OUT_OF_MEMORY(error);
    char *joined = join_surrogates(text, size);
    if (joined)
        size = strlen(reader.text = joined);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.text, size);
    const dapple_status status = read_stream(&reader, read, context);
    if (status != DAPPLE_OK)
        dp_error_prefix(error, "%s:%zu", path, dp_yaml_line(&reader));
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    dp_free(NULL, joined);
    return status;
}
