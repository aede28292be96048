#include "scene/gltf/uri.h"

#include "base/memory.h"
#include "base/platform/files.h"
#include "scene/gltf/json.h"
#include "scene/io/path.h"

#include <string.h>
#include <strings.h>

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

static int hex_digit(char c) {
    const int lower = c | 0x20;
    return c >= '0' && c <= '9' ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* A '%' that starts no escape stands for itself. Returns the size, which is no more than the text's. */
static size_t percent_decode(const char *text, char *decoded) {
    size_t size = 0;
    for (; *text; text++) {
        const bool escape = text[0] == '%' && hex_digit(text[1]) >= 0 && hex_digit(text[2]) >= 0;
        decoded[size++] = (char)(escape ? hex_digit(text[1]) * 16 + hex_digit(text[2]) : *text);
        text += escape ? 2 : 0;
    }
    return size;
}

static bool has_scheme(const char *text) {
    const size_t length = strspn(text, LETTERS_AND_DIGITS "+-.");
    return length > 1 && text[length] == ':';
}

/* "C:/", or a file URI's "/C:/". */
static bool has_drive(const char *path) {
    path += path[0] == '/';
    return strspn(path, LETTERS_AND_DIGITS) == 1 && path[1] == ':' && path[2] == '/';
}

static dp_uri locate(dp_gltf *gltf, const char *text, const char *local, bool encoded) {
    dp_uri uri = {.kind = DP_URI_REMOTE, .text = text};
    char *name = dp_keep(gltf, strlen(local) + 1, 1);
    if (!name)
        return uri;
    size_t size = strlen(local);
    if (encoded)
        size = percent_decode(local, name);
    else
        memcpy(name, local, size + 1);
    for (char *backslash = name; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    uri.on_drive = has_drive(name) && !DP_WINDOWS;
    if (has_drive(name) && name[0] == '/')
        name++, size--;
    if (uri.on_drive || strncmp(name, "//", 2) == 0 ||
        !(uri.path = dp_adopt(gltf, dp_path_beside(&gltf->host, gltf->path, name))))
        return uri;
    uri.kind = DP_URI_FILE;
    uri.name = name;
    uri.exists = strlen(name) == size && dp_path_is_plain_file(uri.path);
    return uri;
}

dp_uri dp_uri_read(dp_gltf *gltf, const json_t *owner) {
    const char *text = dp_json_string(gltf, owner, "uri", NULL);
    if (!text)
        return (dp_uri){0};
    if (strncasecmp(text, "data:", 5) == 0)
        return (dp_uri){.kind = DP_URI_DATA, .text = text};
    const char *local = strncasecmp(text, "file:///", 8) == 0 ? text + 7 : text;
    if (has_scheme(local))
        return (dp_uri){.kind = DP_URI_REMOTE, .text = text};
    const dp_uri decoded = locate(gltf, text, local, true);
    if (decoded.exists || !strchr(local, '%'))
        return decoded;
    /* Many exporters write a file's name as it is. */
    const dp_uri literal = locate(gltf, text, local, false);
    return literal.exists ? literal : decoded;
}

dp_uri dp_uri_of_path(const char *path) {
    return (dp_uri){DP_URI_FILE, path, path, path, .exists = dp_path_is_plain_file(path)};
}

bool dp_uri_is_inside(dp_gltf *gltf, const dp_uri *uri) {
    if (!gltf->folder)
        gltf->folder = dp_adopt(gltf, dp_path_resolve_folder(&gltf->host, gltf->path));
    char *place = gltf->folder ? dp_path_resolve(&gltf->host, uri->path) : NULL;
    if (!dp_allocated(gltf, place != NULL))
        return false;
    const bool inside = strncmp(place, gltf->folder, strlen(gltf->folder)) == 0;
    dp_free(&gltf->host, place);
    return inside;
}

const char *dp_uri_problem(dp_gltf *gltf, const dp_uri *uri) {
    if (uri->kind == DP_URI_REMOTE)
        return dp_keep_text(gltf, "%.300s is %s; put it beside the scene and refer to it by name", uri->text,
                            uri->on_drive ? "on a Windows drive"
                                          : "not a local file, and Dapple fetches nothing");
    return dp_keep_text(gltf, "%s is %s; put the file there, or correct its name or its capitals", uri->path,
                        dp_path_exists(uri->path) ? "not a plain file" : "missing");
}

/* Returns the size, or SIZE_MAX if the text is not base64. White space and padding are passed over. */
static size_t base64_decode(const char *text, uint8_t *decoded) {
    enum {
        IGNORED = 64,
        INVALID
    };
    uint8_t values[256];
    memset(values, INVALID, sizeof values);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)(LETTERS_AND_DIGITS "+/")[i]] = i;
    values['='] = values[' '] = values['\r'] = values['\n'] = IGNORED;
    size_t size = 0;
    for (uint32_t bits = 0, count = 0; *text; text++) {
        const uint8_t value = values[(uint8_t)*text];
        if (value == INVALID)
            return SIZE_MAX;
        if (value == IGNORED)
            continue;
        bits = bits << 6 | value;
        count += 6;
        if (count >= 8) {
            count -= 8;
            decoded[size++] = (uint8_t)(bits >> count);
        }
    }
    return size;
}

dp_bytes dp_uri_decode(dp_gltf *gltf, const json_t *owner, const dp_uri *uri) {
    const char *comma = strchr(uri->text, ',');
    uint8_t *data = comma ? dp_keep(gltf, strlen(comma), 1) : NULL;
    size_t size = SIZE_MAX;
    if (data && comma - uri->text >= 7 && strncasecmp(comma - 7, ";base64", 7) == 0)
        size = base64_decode(comma + 1, data);
    else if (data)
        size = percent_decode(comma + 1, (char *)data);
    if (size != SIZE_MAX)
        return (dp_bytes){data, size};
    dp_damaged(gltf, owner, "uri", "is not a valid data URI");
    return (dp_bytes){0};
}

void dp_uri_append(dp_text *text, const char *path, size_t size) {
    const bool on_drive = DP_WINDOWS && has_drive(path);
    if (on_drive)
        dp_text_printf(text, "file:///");
    for (size_t i = 0; i < size; i++)
        if (strchr(LETTERS_AND_DIGITS "-._~/", path[i]) || (on_drive && i == 1))
            dp_text_append(text, path + i, 1);
        else
            dp_text_printf(text, "%%%02X", (uint8_t)path[i]);
}
