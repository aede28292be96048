/* Running the built `dapple` from a test. Link the test with test_command. */
#ifndef TEST_COMMAND_H
#define TEST_COMMAND_H

#include "support/files.h"
#include "support/test.h"

#include <jansson.h>
#include <string.h>
#include <sys/types.h>

/* All of it lives until the program ends. */
typedef struct command_result {
    int status; /* 128 + the signal, if one ended it */
    const char *out, *err;
    json_t *json; /* `out` parsed, or NULL */
} command_result;

/* run_dapple(0, "bake", scene, "-o", baked) fails the test, showing what the command printed, unless it
 * exits with that status. */
#define run_dapple(status, ...) \
    expect_status(status, finish_program(start_program(ARGUMENTS(dapple_program(), __VA_ARGS__), NULL)))

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* This build's command, unless DAPPLE_TEST_WINDOWS_PROGRAM names a script that runs dapple.exe under Wine. */
const char *dapple_program(void);
bool dapple_is_for_windows(void);

/* Whether its --version lists an optional part, such as "Embree". */
bool dapple_has(const char *part);

/* For a test of what only POSIX has, such as a limit on file size. */
#define skip_for_windows() (dapple_is_for_windows() ? skip() : (void)0)

/* The program is looked for on PATH. `prepare`, if not NULL, runs in the new process first. */
pid_t start_program(const char *const *arguments, void (*prepare)(void));
command_result finish_program(pid_t process);
command_result expect_status(int status, command_result result);

/* The value at a path such as "materials.0.bytes". Fails the test if there is none. */
json_t *json_at(json_t *root, const char *path);
double number_at(json_t *root, const char *path);
const char *text_at(json_t *root, const char *path); /* NULL if the value is no string */

#define assert_contains(text, part)                     \
    do {                                                \
        const char *whole = (text);                     \
        if (!strstr(whole, part))                       \
            fail_msg("no \"%s\" in:\n%s", part, whole); \
    } while (0)

#endif
