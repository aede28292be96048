/* --help, --version and the man page, all from the commands' tables. Lists of commands end with NULL. */
#ifndef DP_HELP_H
#define DP_HELP_H

#include "console/command.h"

void dp_print_overview(const dp_command *const *commands);
void dp_print_help(const char *invocation, const dp_command *command);
void dp_print_version(void);
void dp_print_man_page(const dp_command *const *commands);

#endif
