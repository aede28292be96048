/* Building text, and making users' text safe to show. */
#ifndef DP_TEXT_H
#define DP_TEXT_H

#include "base/error.h"

#include <stdarg.h>

/* As DP_PRINTF, for a function that takes a va_list. Only Clang asks for it. */
#ifdef __clang__
#define DP_VPRINTF(at) __attribute__((format(printf, at, 0)))
#else
#define DP_VPRINTF(at)
#endif

/* A growing, terminated string. Start from {.host = host} and check `failed` once, at the end. */
typedef struct dp_text {
    const dapple_host *host;
    char *data; /* NULL until something is added; for dp_free() */
    size_t size, capacity;
    bool failed; /* memory ran out */
} dp_text;

void dp_text_append(dp_text *text, const char *bytes, size_t size);
DP_PRINTF(2) void dp_text_printf(dp_text *text, const char *format, ...);
DP_VPRINTF(2) void dp_text_vprintf(dp_text *text, const char *format, va_list arguments);

/* A new string for dp_free(), or NULL if memory ran out. */
DP_PRINTF(2) char *dp_format(const dapple_host *host, const char *format, ...);

/* Replaces with '?' whatever could steer a terminal or is not UTF-8: control characters, line breaks,
 * marks that reverse the direction of writing, the two code points that YAML forbids, and stray bytes. */
void dp_text_make_safe(char *text);

/* Replaces only the stray bytes, for formats such as JSON that can escape the rest. */
void dp_text_make_utf8(char *text);

/* A size for people: "912 B", "3.4 KiB", "128 MiB". */
typedef struct dp_size_text {
    char text[16];
} dp_size_text;
dp_size_text dp_format_size(uint64_t bytes);

#endif
