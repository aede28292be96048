#include "program.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct launch {
    const char *arguments[16];
    const char *output;
    posix_spawn_file_actions_t silence;
    double least_processor_ms;
} launch;

static double milliseconds_of(struct timeval time) {
    return 1e3 * (double)time.tv_sec + 1e-3 * (double)time.tv_usec;
}

static dapple_status run_once(void *context, dapple_error *error) {
    launch *self = context;
    pid_t process;
    int status;
    struct rusage used;
    if (posix_spawn(&process, DAPPLE_PROGRAM, &self->silence, NULL, (char *const *)self->arguments,
                    environ) != 0 ||
        wait4(process, &status, 0, &used) != process || status != 0)
        return DP_FAIL(error, DAPPLE_ERROR_IO, "%s %s failed", DAPPLE_PROGRAM, self->arguments[1]);
    self->least_processor_ms =
        fmin(self->least_processor_ms, milliseconds_of(used.ru_utime) + milliseconds_of(used.ru_stime));
    return DAPPLE_OK;
}

static void remove_output(void *context) {
    const launch *self = context;
    if (self->output)
        remove(self->output);
}

dapple_status bench_time_dapple(const bench *run, const char *const *arguments, const char *output,
                                double *milliseconds, dapple_error *error) {
    launch self = {.arguments = {DAPPLE_PROGRAM}, .output = output, .least_processor_ms = INFINITY};
    for (size_t i = 0; arguments[i] && i + 2 < DP_COUNT(self.arguments); i++)
        self.arguments[i + 1] = arguments[i];
    if (posix_spawn_file_actions_init(&self.silence) != 0)
        return DP_OUT_OF_MEMORY(error);
    posix_spawn_file_actions_addopen(&self.silence, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&self.silence, STDOUT_FILENO, STDERR_FILENO);
    remove_output(&self);
    const dapple_status status =
        bench_time(&(bench_task){run_once, remove_output, &self, false}, milliseconds, error);
    posix_spawn_file_actions_destroy(&self.silence);
    if (run->host.threads == 1)
        *milliseconds = self.least_processor_ms;
    return status;
}
