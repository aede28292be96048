#include "scene/io/depfile.h"

#include "base/platform/files.h"
#include "scene/io/path.h"

#include <ctype.h>
#include <string.h>

static bool has_no_escape(const char *name, const char *at) {
    /* To Make, "~a" is a home folder and "a(b)" a member of an archive. */
    return (unsigned char)*at < ' ' || strchr(";|\\", *at) || (*at == '~' && at == name) ||
           (*at == ')' && !at[1]);
}

/* Returns whether the name was written as it is. */
static bool append_name(dp_text *text, const char *name) {
    bool exact = true;
    for (const char *at = name; *at; at++) {
        if (strchr(DP_SEPARATORS, *at)) {
            dp_text_append(text, "/", 1);
            continue;
        }
        const bool replaced = has_no_escape(name, at);
        if (strchr(" #:$", *at))
            dp_text_append(text, *at == '$' ? "$" : "\\", 1);
        dp_text_append(text, replaced ? "?" : at, 1);
        exact = exact && !replaced;
    }
    return exact;
}

/* Not if Make would read an assignment, a pattern, a group or one of its special targets. */
static bool can_be_target(const char *name) {
    const char *last = dp_path_name(name);
    return !strpbrk(name, "=%&") && !(last[0] == '.' && isupper((unsigned char)last[1]));
}

const char *dp_depfile_add_rule(dp_text *text, const char *target, const char *const *files, size_t count) {
    const char *inexact = append_name(text, target) ? NULL : target;
    dp_text_printf(text, ":");
    /* An equals sign in the first name would turn the rule into an assignment, so those go last. */
    for (int with_equals = 0; with_equals < 2; with_equals++) {
        for (size_t i = 0; i < count; i++) {
            if ((strchr(files[i], '=') != NULL) != with_equals || !dp_path_exists(files[i]))
                continue;
            dp_text_printf(text, " \\\n  ");
            if (!append_name(text, files[i]) && !inexact)
                inexact = files[i];
        }
    }
    dp_text_printf(text, "\n");
    /* With an empty rule of its own, a file that is gone makes Make rebuild instead of stopping. */
    for (size_t i = 0; i < count; i++) {
        if (can_be_target(files[i]) && dp_path_exists(files[i])) {
            append_name(text, files[i]);
            dp_text_printf(text, ":\n");
        }
    }
    return inexact;
}
