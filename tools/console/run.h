/* Running one command, from its arguments to its exit status. */
#ifndef DP_RUN_H
#define DP_RUN_H

#include "console/command.h"

enum {
    DP_EXIT_FINE = 0,
    DP_EXIT_CHECK_FAILED = 1,
    DP_EXIT_BAD_INPUT = 2
};

/* All that main() has to do after dp_os_start_program(). `invocation` is what argv[0] stands for: "dapple
 * bake", "dapple-bench". */
int dp_run_program(const char *invocation, const dp_command *command, int argc, char **argv);

/* Flushes standard output, and returns `status` unless that fails. */
int dp_finish_output(int status);

#endif
