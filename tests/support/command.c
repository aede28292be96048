#include "support/command.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static json_t *parsed_outputs;

static void free_parsed_outputs(void) {
    json_decref(parsed_outputs);
}

bool dapple_is_for_windows(void) {
    return getenv("DAPPLE_TEST_WINDOWS_PROGRAM") != NULL;
}

const char *dapple_program(void) {
    return dapple_is_for_windows() ? getenv("DAPPLE_TEST_WINDOWS_PROGRAM") : DAPPLE_PROGRAM;
}

bool dapple_has(const char *part) {
    static const char *version;
    if (!version)
        version = run_dapple(0, "--version").out;
    return strstr(version, text_of("+%s", part)) != NULL;
}

static const char *capture_path(pid_t process, int stream) {
    return scratch_path(".%ld.%d", (long)process, stream);
}

pid_t start_program(const char *const *arguments, void (*prepare)(void)) {
    /* The new process must find the scratch folder made. */
    (void)scratch_path(".");
    const pid_t process = fork();
    assert_true(process >= 0);
    if (process > 0)
        return process;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(open(capture_path(getpid(), stream), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), stream);
    /* Sanitizers would otherwise exit with 1, which is also a failed check. */
    setenv("ASAN_OPTIONS", text_of("exitcode=99:%s", getenv("ASAN_OPTIONS") ? getenv("ASAN_OPTIONS") : ""),
           1);
    setenv("UBSAN_OPTIONS", "exitcode=99:print_stacktrace=1", 1);
    if (prepare)
        prepare();
    execvp(arguments[0], (char *const *)arguments);
    perror(arguments[0]);
    _exit(127);
}

static const char *take_capture(pid_t process, int stream) {
    const char *path = capture_path(process, stream), *text = read_bytes(path, NULL);
    remove(path);
    return text;
}

command_result finish_program(pid_t process) {
    int how;
    assert_int_equal(waitpid(process, &how, 0), process);
    command_result result = {WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how),
                             take_capture(process, STDOUT_FILENO), take_capture(process, STDERR_FILENO),
                             NULL};
    if (!parsed_outputs) {
        parsed_outputs = json_array();
        atexit(free_parsed_outputs);
    }
    result.json = json_loads(result.out, 0, NULL);
    json_array_append_new(parsed_outputs, result.json);
    return result;
}

command_result expect_status(int status, command_result result) {
    if (result.status != status) {
        fprintf(stderr, "%s%s", result.out, result.err);
        fail_msg("exit status %d, not %d", result.status, status);
    }
    return result;
}

json_t *json_at(json_t *root, const char *path) {
    json_t *value = root;
    for (const char *part = path; *part;) {
        const size_t length = strcspn(part, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(part, NULL, 10))
                                     : json_object_get(value, text_of("%.*s", (int)length, part));
        part += length + (part[length] == '.');
    }
    if (!value)
        fail_msg("the JSON has no %s", path);
    return value;
}

double number_at(json_t *root, const char *path) {
    const json_t *value = json_at(root, path);
    assert_true(json_is_number(value));
    return json_number_value(value);
}

const char *text_at(json_t *root, const char *path) {
    return json_string_value(json_at(root, path));
}
