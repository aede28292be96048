/* What a command is, and what it is handed. To add one, define a dp_command in a file of its own and list
 * it in main.c: parsing, --help, the man page, errors, Ctrl-C and the exit status come from there. */
#ifndef DP_COMMAND_H
#define DP_COMMAND_H

#include "base/error.h"
#include "scene/io/guard.h"

#include <jansson.h>

/* A table of these ends with {0}. */
typedef struct dp_option {
    const char *name;  /* without the dashes */
    const char *value; /* what --help calls its value; NULL if it takes none */
    const char *help;
    char letter; /* 0 for no short form */
} dp_option;

typedef struct dp_given {
    const dp_option *option;
    const char *value; /* NULL if the option takes none */
} dp_given;

/* One run of a command. */
typedef struct dp_call {
    const struct dp_command *command;
    const char *invocation; /* "dapple bake" */
    char *const *operands;
    uint32_t operand_count;
    dp_given *given; /* the options, in the order typed */
    uint32_t given_count;

    dapple_host host;   /* follows --threads and Ctrl-C, and draws progress: pass it to every library call */
    dp_guard *guard;    /* knows the files that were read: pass it to whatever writes */
    json_t *json;       /* NULL without --json; else an object to fill, which is printed at the end */
    bool in_background; /* on a thread that may not print: the scene's warnings wait */
    bool check_failed;  /* set it to exit with status 1; an error exits with 2 */
} dp_call;

typedef struct dp_command {
    const char *name;
    const char *synopsis; /* what follows the name: "SCENE -o OUT" */
    const char *summary;  /* a few words */
    const char *description;
    uint32_t min_operands, max_operands;
    const dp_option *options;   /* its own, or NULL; every command has --json, --threads and --help */
    bool has_bake_options;      /* see bake_options.h */
    const char *picture_option; /* the option, if any, whose output shows the scene's images */
    bool weighs_skipped;        /* it needs the area of primitives that are not baked */
    const char *needs;          /* what this build lacks to run it, in place of `run` */
    dapple_status (*run)(dp_call *call, dapple_error *error);
} dp_command;

#endif
