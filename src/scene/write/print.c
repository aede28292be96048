/* Most of a scene's JSON does not change, and printing it again would take as long as parsing it did. So each
 * member of the root that is unchanged, and each unchanged item of its lists, is copied from the source's
 * text. Its numbers keep their spelling too. */
#include "base/memory.h"
#include "scene/io/json.h"
#include "scene/write/output_document.h"

#include <string.h>

/* Valid JSON, as it has been parsed. Still nothing reads past the end, as a mapped file can change. */
typedef struct cursor {
    const char *at, *end;
} cursor;

typedef struct printer {
    dp_text *text;
    dp_text scratch;
    bool indented;
    size_t depth;
} printer;

static bool is_space(char c) {
    return (unsigned char)c <= ' ';
}

/* The next character that is no white space, which it moves to, or 0. */
static char peek(cursor *from) {
    while (from->at < from->end && is_space(*from->at))
        from->at++;
    return (char)(from->at < from->end ? *from->at : 0);
}

static void step_over_punctuation(cursor *from) {
    from->at += peek(from) != 0;
}

/* Moves past one character, or past a whole string. */
static inline void pass_character(cursor *from) {
    const char *at = from->at;
    if (*at++ == '"') {
        while (at < from->end && *at != '"')
            at += *at == '\\' && at + 1 < from->end ? 2 : 1;
        at += at < from->end;
    }
    from->at = at;
}

/* The text of the value or the key that comes next, which it moves past. */
static cursor take_value(cursor *from) {
    cursor rest = *from;
    for (size_t depth = 0; rest.at < rest.end; pass_character(&rest)) {
        const char c = *rest.at;
        if (depth == 0 && (c == ',' || c == ':' || c == '}' || c == ']'))
            break;
        depth += c == '{' || c == '[';
        depth -= c == '}' || c == ']';
    }
    const cursor value = {from->at, rest.at};
    *from = rest;
    return value;
}

static void break_line(printer *out) {
    if (!out->indented)
        return;
    static const char spaces[] = "                ";
    dp_text_append(out->text, "\n", 1);
    for (size_t left = 2 * out->depth, size; (size = DP_MIN(left, sizeof spaces - 1)) > 0; left -= size)
        dp_text_append(out->text, spaces, size);
}

static void print_punctuation(printer *out, char c) {
    if (c == '}' || c == ']') {
        out->depth -= out->depth > 0;
        break_line(out);
    }
    dp_text_append(out->text, &c, 1);
    out->depth += c == '{' || c == '[';
    if (c == '{' || c == '[' || c == ',')
        break_line(out);
    else if (c == ':' && out->indented)
        dp_text_append(out->text, " ", 1);
}

static bool is_punctuation(char c) {
    return c == ',' || c == ':' || c == '[' || c == ']' || c == '{' || c == '}';
}

/* Copies a value with the output's white space in place of its own. */
static void copy_value(printer *out, cursor value) {
    for (char c; (c = peek(&value));) {
        const char *start = value.at;
        if (out->indented && is_punctuation(c)) {
            value.at++;
            const char next = peek(&value);
            if ((c == '{' && next == '}') || (c == '[' && next == ']'))
                dp_text_append(out->text, (const char[]){c, *value.at++}, 2);
            else
                print_punctuation(out, c);
            continue;
        }
        while (value.at < value.end && !is_space(*value.at) && !(out->indented && is_punctuation(*value.at)))
            pass_character(&value);
        dp_text_append(out->text, start, (size_t)(value.at - start));
    }
}

static void print_value(printer *out, const json_t *value) {
    out->scratch.size = 0;
    dp_json_print(&out->scratch, value, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!out->scratch.failed)
        copy_value(out, (cursor){out->scratch.data, out->scratch.data + out->scratch.size});
}

static void print_list(printer *out, const json_t *list, const json_t *source, cursor text) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        print_punctuation(out, i ? ',' : '[');
        step_over_punctuation(&text);
        const cursor item = take_value(&text);
        if (json_array_get(list, i) == json_array_get(source, i))
            copy_value(out, item);
        else
            print_value(out, json_array_get(list, i));
    }
    print_punctuation(out, ']');
}

/* For each key of the root, the start and the end of its value. Of two equal keys the last counts. */
static json_t *find_members(cursor text) {
    const char *start = text.at;
    json_t *places = json_object();
    while (places && peek(&text) && *text.at != '}') {
        step_over_punctuation(&text);
        const cursor key = take_value(&text);
        step_over_punctuation(&text);
        const cursor value = take_value(&text);
        json_t *name = json_loadb(key.at, (size_t)(key.end - key.at), JSON_DECODE_ANY, NULL);
        if (json_object_set_new(
                places, json_string_value(name),
                json_pack("[II]", (json_int_t)(value.at - start), (json_int_t)(value.end - start))))
            json_object_clear(places); /* then all is printed */
        json_decref(name);
    }
    return places;
}

void dp_print_document(const dp_output_document *out, dp_text *text) {
    const char *source = (const char *)out->gltf->root_text.data;
    json_t *places = find_members((cursor){source, source + out->gltf->root_text.size});
    printer to = {.text = text, .scratch = {.host = text->host}, .indented = !out->glb};
    char separator = '{';
    const char *key;
    const json_t *value;
    json_object_foreach(out->root, key, value) {
        print_punctuation(&to, separator);
        separator = ',';
        json_t *name = json_string_nocheck(key);
        print_value(&to, name);
        json_decref(name);
        print_punctuation(&to, ':');
        const json_t *place = json_object_get(places, key), *old = json_object_get(out->gltf->root, key);
        const cursor old_text = {source + json_integer_value(json_array_get(place, 0)),
                                 source + json_integer_value(json_array_get(place, 1))};
        if (place && value == old)
            copy_value(&to, old_text);
        else if (place && json_array_size(value) && json_is_array(old))
            print_list(&to, value, old, old_text);
        else
            print_value(&to, value);
    }
    print_punctuation(&to, '}');
    text->failed |= to.scratch.failed;
    dp_free(text->host, to.scratch.data);
    json_decref(places);
}
