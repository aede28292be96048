#include "base/platform/terminal.h"
#include "console/console.h"
#include "console/help.h"
#include "console/run.h"
#include "scene/io/watch.h"

#include <stdio.h>
#include <string.h>

extern const dp_command dp_bake_command;
extern const dp_command dp_verify_command;
extern const dp_command dp_inspect_command;
extern const dp_command dp_export_command;
extern const dp_command dp_report_command;
extern const dp_command dp_render_command;
extern const dp_command dp_device_command;

/* In the order of --help. */
static const dp_command *const commands[] = {
    &dp_bake_command,   &dp_verify_command, &dp_inspect_command, &dp_export_command,
    &dp_report_command, &dp_render_command, &dp_device_command,  NULL,
};

static const dp_command *find_command(const char *name) {
    const dp_command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static int run(const dp_command *command, int argc, char **argv) {
    char invocation[64];
    snprintf(invocation, sizeof invocation, "dapple %s", command->name);
    return dp_run_program(invocation, command, argc, argv);
}

int main(int argc, char **argv) {
    dp_os_start_program(&argc, &argv);
    dp_watch_inputs();
    const char *word = argc > 1 ? argv[1] : "";
    const bool help = strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
    if (find_command(word))
        return run(find_command(word), argc - 1, argv + 1);
    if (help && argc > 2 && find_command(argv[2]))
        return run(find_command(argv[2]), 2, (char *[]){argv[2], "--help", NULL});
    if (help || argc < 2) {
        dp_print_overview(commands);
    } else if (strcmp(word, "--version") == 0) {
        dp_print_version();
    } else if (strcmp(word, "--man-page") == 0) {
        dp_print_man_page(commands);
    } else {
        dapple_error error;
        dp_error_set(&error, DAPPLE_ERROR_ARGUMENT, "unknown command '%s'; `dapple --help` lists them", word);
        dp_report_error(&(dp_call){0}, &error);
        return DP_EXIT_BAD_INPUT;
    }
    return dp_finish_output(argc < 2 ? DP_EXIT_BAD_INPUT : DP_EXIT_FINE);
}
