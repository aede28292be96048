/* All that the commands print. Whatever users' text holds, it cannot steer the terminal or break the JSON. */
#ifndef DP_CONSOLE_H
#define DP_CONSOLE_H

#include "base/platform/system.h"
#include "console/command.h"
#include "scene/io/json.h"

/* One line of the result, on standard output; the line break is added. Does nothing under --json. */
DP_PRINTF(2) void dp_say(const dp_call *call, const char *format, ...);
void dp_say_gap(const dp_call *call);

/* One line on standard error, and an entry in the JSON's "warnings" or "errors". */
DP_PRINTF(2) void dp_warn(const dp_call *call, const char *format, ...);
void dp_report_error(const dp_call *call, const dapple_error *error);

/* Names the work whose progress comes next. It shows only on a terminal, once the run has proved slow. */
DP_PRINTF(1) void dp_stage(const char *format, ...);

/* For dapple_host.progress. */
void dp_show_progress(void *user, float fraction);
void dp_hide_progress(void);

static inline const char *dp_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif
