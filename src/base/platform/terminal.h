/* What a program needs of the system: its arguments, its terminal and Ctrl-C. All text is UTF-8. */
#ifndef DP_PLATFORM_TERMINAL_H
#define DP_PLATFORM_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* Call it first in main(). On Windows it replaces the arguments with UTF-8 ones, with wildcards expanded. */
void dp_os_start_program(int *argc, char ***argv);

void dp_os_print(FILE *stream, const char *text);

/* In columns. 0 unless standard error is a terminal that can redraw a line. */
int dp_os_terminal_width(void);

/* The columns that a text of up to DP_MAX_MEASURED_BYTES takes, which are not its bytes outside ASCII. */
#define DP_MAX_MEASURED_BYTES 160
int dp_os_text_width(const char *text);

/* From now on Ctrl-C, or another request to end, is only noted. A second Ctrl-C ends the program at once. */
void dp_os_catch_interrupts(void);
bool dp_os_was_interrupted(void);

/* Ends the program as the interrupt would have, which tells a shell or a build system to stop too. */
void dp_os_exit_if_interrupted(void);

#endif
