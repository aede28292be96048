#include "console/console.h"

#include "base/memory.h"
#include "base/platform/terminal.h"
#include "scene/io/text.h"

#include <stdio.h>
#include <string.h>

#define SECONDS_BEFORE_PROGRESS 0.2
#define SECONDS_BETWEEN_REDRAWS 0.05
#define BAR_WIDTH 24

/* There is one terminal, so there is one of these. */
static struct {
    char label[256];
    double next_draw;
    int columns; /* that the line on the terminal may take */
} progress;

/* Wipes the last line with spaces, as not every console knows the escape code for that. */
static void redraw_progress(const char *line) {
    char text[3 * sizeof progress.label];
    snprintf(text, sizeof text, "\r%*s\r%s", progress.columns, "", line);
    dp_os_print(stderr, text);
    progress.columns = (int)strlen(line);
}

void dp_hide_progress(void) {
    if (progress.columns)
        redraw_progress("");
}

void dp_stage(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(progress.label, sizeof progress.label, format, arguments);
    va_end(arguments);
    dp_text_make_safe(progress.label);
    if (progress.next_draw == 0)
        progress.next_draw = dp_now() + SECONDS_BEFORE_PROGRESS;
}

void dp_show_progress(void *user, float fraction) {
    (void)user;
    const double now = dp_now();
    if (!progress.label[0] || now < progress.next_draw)
        return;
    progress.next_draw = now + SECONDS_BETWEEN_REDRAWS;
    const int width = dp_os_terminal_width();
    if (width == 0)
        return;
    char bar[BAR_WIDTH + 1] = "", line[sizeof progress.label + 64];
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = (float)i < fraction * BAR_WIDTH ? '#' : ' ';
    /* A line that wraps could not be wiped. */
    snprintf(line, DP_MIN(sizeof line, (size_t)width), "[%s] %3.0f%% %s", bar, 100.0 * fraction,
             progress.label);
    dp_text_make_safe(line);
    redraw_progress(line);
}

static void print_line(FILE *stream, const char *heading, char *line) {
    dp_hide_progress();
    if (stream != stdout)
        fflush(stdout);
    if (line)
        dp_text_make_safe(line);
    /* In one piece, so that the lines of programs that share a terminal do not mix. */
    char *whole = line ? dp_format(NULL, "%s%s\n", heading, line) : NULL;
    dp_os_print(stream, whole ? whole : "(out of memory)\n");
    dp_free(NULL, whole);
}

void dp_say(const dp_call *call, const char *format, ...) {
    if (call->json)
        return;
    dp_text line = {0};
    va_list arguments;
    va_start(arguments, format);
    dp_text_vprintf(&line, format, arguments);
    va_end(arguments);
    print_line(stdout, "", line.data);
    dp_free(NULL, line.data);
}

void dp_say_gap(const dp_call *call) {
    dp_say(call, "%s", "");
}

static void list_in_json(const dp_call *call, const char *key, const char *message) {
    json_array_append_new(dp_json_list(call->json, key), dp_json_text(message));
}

void dp_warn(const dp_call *call, const char *format, ...) {
    dp_text line = {0};
    va_list arguments;
    va_start(arguments, format);
    dp_text_vprintf(&line, format, arguments);
    va_end(arguments);
    list_in_json(call, "warnings", line.data);
    print_line(stderr, "dapple: warning: ", line.data);
    dp_free(NULL, line.data);
}

void dp_report_error(const dp_call *call, const dapple_error *error) {
    dapple_error shown = *error;
    list_in_json(call, "errors", shown.message);
    print_line(stderr, "dapple: error: ", shown.message);
}
