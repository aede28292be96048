#include "base/platform/terminal.h"

#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

void dp_os_start_program(int *argc, char ***argv) { // NOLINT(readability-non-const-parameter): see Windows
    (void)argc, (void)argv;
    /* Only for the widths of text. Numbers keep their point in every country. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A limit on file size then shows as a failed write. */
    signal(SIGXFSZ, SIG_IGN);
}

void dp_os_print(FILE *stream, const char *text) {
    fputs(text, stream);
}

int dp_os_terminal_width(void) {
    const char *kind = getenv("TERM");
    struct winsize size;
    if ((kind && strcmp(kind, "dumb") == 0) || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}

int dp_os_text_width(const char *text) {
    wchar_t wide[DP_MAX_MEASURED_BYTES];
    const size_t count = mbstowcs(wide, text, DP_MAX_MEASURED_BYTES);
    const int width = count < DP_MAX_MEASURED_BYTES ? wcswidth(wide, count) : -1;
    return width >= 0 ? width : (int)strlen(text);
}

static atomic_int caught_signal;

static void catch_signal(int number) {
    caught_signal = number;
}

void dp_os_catch_interrupts(void) {
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *number; number++) {
        struct sigaction before;
        /* One request often comes twice: `timeout` signals a program and then its process group. */
        const struct sigaction action = {.sa_handler = catch_signal,
                                         .sa_flags = *number == SIGINT ? (int)SA_RESETHAND : 0};
        if (sigaction(*number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(*number, &action, NULL);
    }
}

bool dp_os_was_interrupted(void) {
    return caught_signal != 0;
}

void dp_os_exit_if_interrupted(void) {
    if (!caught_signal)
        return;
    signal(caught_signal, SIG_DFL);
    raise(caught_signal);
}
