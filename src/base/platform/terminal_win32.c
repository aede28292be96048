#include "base/platform/terminal.h"

#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* The C runtime's own parser of the command line, which no header declares. */
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***environment, int expand_wildcards, void *start);

static void *allocate_or_exit(size_t size) {
    void *memory = malloc(size);
    if (memory)
        return memory;
    fputs("dapple: error: out of memory\n", stderr);
    exit(2);
}

void dp_os_start_program(int *argc, char ***argv) {
    /* Lines end as they do elsewhere, so that what is printed has the same bytes. */
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    wchar_t **wide, **environment;
    int start = 0;
    if (__wgetmainargs(argc, &wide, &environment, 1, &start) != 0)
        exit(2);
    *argv = allocate_or_exit(((size_t)*argc + 1) * sizeof **argv);
    for (int i = 0; i < *argc; i++) {
        const int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        (*argv)[i] = allocate_or_exit((size_t)size);
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, (*argv)[i], size, NULL, NULL);
    }
    (*argv)[*argc] = NULL;
}

void dp_os_print(FILE *stream, const char *text) {
    const HANDLE console = GetStdHandle(stream == stdout ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
    DWORD unused;
    if (!GetConsoleMode(console, &unused)) {
        fputs(text, stream);
        /* Windows buffers even standard error when it goes to a pipe or a file. */
        if (stream == stderr)
            fflush(stream);
        return;
    }
    /* A console would read bytes in its own code page. */
    const int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = allocate_or_exit((size_t)count * sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    fflush(stream);
    WriteConsoleW(console, wide, (DWORD)count - 1, &unused, NULL);
    free(wide);
}

int dp_os_terminal_width(void) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen) ? screen.dwSize.X : 0;
}

int dp_os_text_width(const char *text) {
    wchar_t wide[DP_MAX_MEASURED_BYTES];
    WORD kinds[DP_MAX_MEASURED_BYTES];
    const int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, DP_MAX_MEASURED_BYTES) - 1;
    if (count <= 0 || !GetStringTypeW(CT_CTYPE3, wide, count, kinds))
        return (int)strlen(text);
    int width = 0;
    for (int i = 0; i < count; i++) {
        const bool east_asian = kinds[i] & (C3_FULLWIDTH | C3_IDEOGRAPH | C3_HIRAGANA | C3_KATAKANA);
        const bool combining = kinds[i] & C3_NONSPACING && !(kinds[i] & (C3_ALPHA | C3_SYMBOL));
        width += combining ? 0 : east_asian && !(kinds[i] & C3_HALFWIDTH) ? 2 : 1;
    }
    return width;
}

static atomic_bool interrupted;

/* Runs on a thread of its own. Returning FALSE lets Windows end the program. */
static BOOL WINAPI catch_event(DWORD event) {
    const bool first = !atomic_exchange(&interrupted, true);
    /* When the window is being closed, the program ends as soon as this returns, or after five seconds. */
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return first;
}

void dp_os_catch_interrupts(void) {
    SetConsoleCtrlHandler(catch_event, TRUE);
}

bool dp_os_was_interrupted(void) {
    return interrupted;
}

void dp_os_exit_if_interrupted(void) {
    if (interrupted)
        ExitProcess(STATUS_CONTROL_C_EXIT);
}
