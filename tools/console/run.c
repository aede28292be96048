#include "console/run.h"

#include "base/memory.h"
#include "base/platform/terminal.h"
#include "console/bake_options.h"
#include "console/console.h"
#include "console/help.h"
#include "console/options.h"
#include "scene/io/output.h"
#include "scene/io/path.h"
#include "scene/io/watch.h"

#include <errno.h>
#include <string.h>

/* Cancelling, and not ending at once, lets temporary files be removed. */
static bool was_interrupted(void *user) {
    (void)user;
    return dp_os_was_interrupted();
}

/* The files that scenes refer to are added as the scenes are read. */
static dapple_status guard_named_inputs(const dp_call *call, dapple_error *error) {
    DP_TRY(dp_guard_add_inputs(call->guard, (const char *const *)call->operands, call->operand_count, error));
    for (const dp_given *given = call->given; given < call->given + call->given_count; given++)
        if (dp_names_settings_file(given) || strcmp(given->option->name, "pack") == 0)
            DP_TRY(dp_guard_add_inputs(call->guard, &given->value, 1, error));
    return DAPPLE_OK;
}

/* Before any work is done, or anything else is written. What goes into a folder is not known yet. */
static dapple_status check_named_outputs(const dp_call *call, dapple_error *error) {
    const char *output = dp_option_text(call, "output"), *depfile = dp_option_text(call, "depfile");
    if (output)
        DP_TRY(dp_guard_check(call->guard, output, error));
    if (output && *dp_path_name(output) && !dp_path_is_folder(output))
        DP_TRY(dp_output_try(output, &call->host, error));
    return depfile ? dp_output_try(depfile, &call->host, error) : DAPPLE_OK;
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
    dp_os_catch_interrupts();
    DP_TRY(check_named_outputs(call, error));
    return dp_check_inputs_unchanged(call->guard, command->run(call, error), error);
}

static bool print_json(const json_t *json) {
    dp_text text = {0};
    dp_json_print(&text, json, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    dp_text_append(&text, "\n", 1);
    dp_os_print(text.failed ? stderr : stdout, text.failed ? "dapple: error: out of memory\n" : text.data);
    dp_free(NULL, text.data);
    return !text.failed;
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
    if (dp_os_was_interrupted())
        return DP_EXIT_BAD_INPUT;
    if (status != DAPPLE_OK)
        dp_report_error(call, &error);
    if (call->json && !print_json(call->json))
        return DP_EXIT_BAD_INPUT;
    return status != DAPPLE_OK ? DP_EXIT_BAD_INPUT : call->check_failed ? DP_EXIT_CHECK_FAILED : DP_EXIT_FINE;
}

int dp_finish_output(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "dapple: error: cannot write to standard output: %s\n", strerror(errno));
    return DP_EXIT_BAD_INPUT;
}

int dp_run_program(const char *invocation, const dp_command *command, int argc, char **argv) {
    dp_guard guard = {0};
    dp_call call = {.command = command, .invocation = invocation, .guard = &guard};
    const int status = dp_finish_output(run_command(&call, argc, argv));
    json_decref(call.json);
    dp_guard_destroy(&guard);
    dp_free(NULL, call.given);
    dp_os_exit_if_interrupted();
    return status;
}
