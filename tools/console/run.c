#include "console/run.h"

#include "base/memory.h"
#include "console/bake_options.h"
#include "console/console.h"
#include "console/help.h"
#include "console/options.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static atomic_int caught_signal;

static void catch_signal(int number) {
    caught_signal = number;
}

static bool was_interrupted(void *user) {
    (void)user;
    return caught_signal != 0;
}

/* The first Ctrl-C cancels, so that temporary files are removed. A second one ends the program at once. */
static void cancel_on_signals(void) {
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < DP_COUNT(numbers); i++) {
        struct sigaction before;
        const struct sigaction action = {.sa_handler = catch_signal, .sa_flags = (int)SA_RESETHAND};
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    /* A limit on file size then shows as a failed write. */
    signal(SIGXFSZ, SIG_IGN);
}

/* The files that scenes refer to are added as the scenes are read. */
static dapple_status guard_named_inputs(const dp_call *call, dapple_error *error) {
    DP_TRY(dp_guard_add_inputs(call->guard, (const char *const *)call->operands, call->operand_count, error));
    for (const dp_given *given = call->given; given < call->given + call->given_count; given++)
        if (dp_names_settings_file(given) || strcmp(given->option->name, "pack") == 0)
            DP_TRY(dp_guard_add_inputs(call->guard, &given->value, 1, error));
    const char *output = dp_option_text(call, "output");
    return output ? dp_guard_check(call->guard, output, error) : DAPPLE_OK;
}

static dapple_status run_parsed(dp_call *call, dapple_error *error) {
    const dp_command *command = call->command;
    if (dp_option_given(call, "json") && !(call->json = json_object()))
        return DP_OUT_OF_MEMORY(error);
    dp_json_list(call->json, "warnings");
    if (command->needs)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "`%s` needs %s, which this build lacks; install it and build again", call->invocation,
                       command->needs);
    call->host = (dapple_host){.progress = dp_show_progress, .cancel = was_interrupted};
    DP_TRY(dp_option_integer(call, "threads", 0, DAPPLE_MAX_THREADS, &call->host.threads, error));
    DP_TRY(guard_named_inputs(call, error));
    cancel_on_signals();
    return command->run(call, error);
}

static int run_command(dp_call *call, int argc, char **argv) {
    dapple_error error = {0};
    call->given = dp_alloc(NULL, (size_t)argc, sizeof *call->given);
    if (!call->given || dp_parse_arguments(call, argc, argv, &error) != DAPPLE_OK) {
        dp_report_error(call, &error);
        fprintf(stderr, "Usage: %s [OPTION]... %s\nSee `%s --help`.\n", call->invocation,
                call->command->synopsis, call->invocation);
        return DP_EXIT_BAD_INPUT;
    }
    if (dp_option_given(call, "help")) {
        dp_print_help(call->invocation, call->command);
        return DP_EXIT_FINE;
    }
    const dapple_status status = run_parsed(call, &error);
    dp_hide_progress();
    if (caught_signal)
        return DP_EXIT_BAD_INPUT;
    if (status != DAPPLE_OK)
        dp_report_error(call, &error);
    if (call->json && json_dumpf(call->json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) == 0)
        putchar('\n');
    return status != DAPPLE_OK ? DP_EXIT_BAD_INPUT : call->check_failed ? DP_EXIT_CHECK_FAILED : DP_EXIT_FINE;
}

int dp_finish_output(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "dapple: error: cannot write to standard output: %s\n", strerror(errno));
    return DP_EXIT_BAD_INPUT;
}

int dp_run_program(const char *invocation, const dp_command *command, int argc, char **argv) {
    /* Only for the widths of names in tables. Numbers keep their point in every country. */
    setlocale(LC_CTYPE, "C.UTF-8");
    dp_guard guard = {0};
    dp_call call = {.command = command, .invocation = invocation, .guard = &guard};
    const int status = dp_finish_output(run_command(&call, argc, argv));
    json_decref(call.json);
    dp_guard_destroy(&guard);
    dp_free(NULL, call.given);
    /* Dying of the signal tells a shell or a build system to stop too. */
    if (caught_signal)
        raise(caught_signal);
    return status;
}
