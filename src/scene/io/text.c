#include "scene/io/text.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#define NOT_UTF8 UINT32_MAX

static bool make_room(dp_text *text, size_t more) {
    text->failed =
        text->failed || !dp_reserve(text->host, &text->data, &text->capacity, text->size + more + 1, 1);
    return !text->failed;
}

void dp_text_append(dp_text *text, const char *bytes, size_t size) {
    if (!make_room(text, size))
        return;
    memcpy(text->data + text->size, bytes, size);
    text->size += size;
    text->data[text->size] = '\0';
}

void dp_text_vprintf(dp_text *text, const char *format, va_list arguments) {
    va_list trial;
    va_copy(trial, arguments);
    const int length = vsnprintf(NULL, 0, format, trial);
    va_end(trial);
    text->failed = text->failed || length < 0;
    if (make_room(text, (size_t)length))
        text->size += (size_t)vsnprintf(text->data + text->size, (size_t)length + 1, format, arguments);
}

void dp_text_printf(dp_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    dp_text_vprintf(text, format, arguments);
    va_end(arguments);
}

char *dp_format(const dapple_host *host, const char *format, ...) {
    dp_text text = {.host = host};
    va_list arguments;
    va_start(arguments, format);
    dp_text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

/* The character at `text` and its length. A stray byte is NOT_UTF8, of length 1. */
static uint32_t decode(const char *text, size_t *length) {
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *length = 1;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return NOT_UTF8;
    const size_t count = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & 0x7fu >> count;
    for (size_t i = 1; i < count; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return NOT_UTF8;
        code = code << 6 | (bytes[i] & 0x3fu);
    }
    if (code < lowest[count] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return NOT_UTF8;
    *length = count;
    return code;
}

static bool is_unprintable(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

static void replace_characters(char *text, bool controls_too) {
    char *kept = text;
    for (size_t length; *text; text += length) {
        const uint32_t code = decode(text, &length);
        if (code == NOT_UTF8 || (controls_too && is_unprintable(code))) {
            *kept++ = '?';
        } else {
            memmove(kept, text, length);
            kept += length;
        }
    }
    *kept = '\0';
}

void dp_text_make_safe(char *text) {
    replace_characters(text, true);
}

void dp_text_make_utf8(char *text) {
    replace_characters(text, false);
}

dp_size_text dp_format_size(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1024; unit++)
        value /= 1024;
    dp_size_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit > 0 && value < 100, value, units[unit]);
    return size;
}
