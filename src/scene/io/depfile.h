/* Dependency files, in the part of Make's syntax that Ninja reads too. */
#ifndef DP_DEPFILE_H
#define DP_DEPFILE_H

#include "scene/io/text.h"

/* Appends the rule that `target` depends on those of `files` that exist. A character that Make would obey
 * and that has no escape becomes '?': Make then finds the file by that pattern, and Ninja, which finds none,
 * always rebuilds. Returns the first name that this happened to, or NULL. */
const char *dp_depfile_add_rule(dp_text *text, const char *target, const char *const *files, size_t count);

#endif
