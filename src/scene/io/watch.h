/* Noticing that an input changes while a program works on it, as when an artist saves during a bake. The
 * result would mix two versions, or look up to date to a build system when it is not.
 *
 * This is for a whole process, so only a program turns it on, never a library. */
#ifndef DP_WATCH_H
#define DP_WATCH_H

#include "base/platform/files.h"
#include "scene/io/guard.h"

/* From now on dp_file_open() notes each file, and may map it. Call this before starting any thread. */
void dp_watch_inputs(void);
bool dp_inputs_are_watched(void);

/* For dp_file_open(), on any thread. False if memory ran out. */
bool dp_note_input(const char *path, const dp_file_info *info);

/* Returns `status`, the outcome of the work so far, unless one of the guard's inputs has changed since it was
 * first opened, which explains any other failure. */
dapple_status dp_check_inputs_unchanged(const dp_guard *guard, dapple_status status, dapple_error *error);

#endif
