/* Parsing a command's arguments by its tables, and reading the values. Of a repeated option the last
 * holds; dp_call.given has them all. */
#ifndef DP_OPTIONS_H
#define DP_OPTIONS_H

#include "console/command.h"

extern const dp_option dp_common_options[];

/* `argv` starts at the command's name. call->given has room for `argc` entries. */
dapple_status dp_parse_arguments(dp_call *call, int argc, char **argv, dapple_error *error);

bool dp_option_given(const dp_call *call, const char *name);

/* NULL if the option was not given. */
const char *dp_option_text(const dp_call *call, const char *name);

/* The same, but its absence is an error. */
dapple_status dp_option_required(const dp_call *call, const char *name, const char **text,
                                 dapple_error *error);

/* These leave their result as it is if the option was not given. */
dapple_status dp_option_integer(const dp_call *call, const char *name, uint32_t lowest, uint32_t highest,
                                uint32_t *result, dapple_error *error);
dapple_status dp_option_number(const dp_call *call, const char *name, double lowest, double highest,
                               double *result, dapple_error *error);

/* For an option whose `value` lists words, as "cpu|gpu" does: the place of the given one, from 0. */
dapple_status dp_option_choice(const dp_call *call, const char *name, uint32_t *result, dapple_error *error);

#endif
