/* Writing one or several files so that a failure or an interruption leaves the old ones whole. Each is
 * written under a temporary name beside its place, and they all move there once the last is complete. */
#ifndef DP_OUTPUT_H
#define DP_OUTPUT_H

#include "scene/io/guard.h"

/* Start from {.host = host}. Writing asks the host's cancel callback as it goes. */
typedef struct dp_output {
    const dapple_host *host;
    dp_guard *guard; /* optional: each file is added to it as an output */

    /* The rest is private. */
    struct dp_pending_file *files;
    size_t count, capacity, names_tried;
} dp_output;

/* Starts the next file, making its folder if need be. Errors start with the path. */
dapple_status dp_output_begin(dp_output *output, const char *path, dapple_error *error);

/* Appends to the file begun last. Each call goes to the system, so hand over large pieces. */
dapple_status dp_output_write(dp_output *output, const void *data, size_t size, dapple_error *error);

/* Begins a file and writes all of it. */
dapple_status dp_output_add(dp_output *output, const char *path, const void *data, size_t size,
                            dapple_error *error);

/* Always call this last. If `status`, the outcome so far, is DAPPLE_OK and no input of the guard has changed,
 * the files move into place, all or none, and never mixed with those of another process. Otherwise they are
 * removed, with the folders that were made for them, and the failure is returned. */
dapple_status dp_output_finish(dp_output *output, dapple_status status, dapple_error *error);

/* All of the above for one file. */
dapple_status dp_write_file(const char *path, const void *data, size_t size, const dapple_host *host,
                            dapple_error *error);

/* Fails as dp_output_begin() would, and leaves no trace: for refusing an output before the work that leads to
 * it. A pipe or a device is not opened. */
dapple_status dp_output_try(const char *path, const dapple_host *host, dapple_error *error);

#endif
