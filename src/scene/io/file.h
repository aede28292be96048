/* A whole file in memory. */
#ifndef DP_FILE_H
#define DP_FILE_H

#include <dapple/base.h>

typedef struct dp_file {
    const uint8_t *data; /* not terminated */
    size_t size;
    bool mapped;
} dp_file;

/* Reads a file or a pipe. In a program that watches its inputs (watch.h) it maps a large file instead, so
 * that pages nobody reads cost nothing. Refuses folders, devices, Git LFS pointers and anything over
 * `max_size` bytes. Errors start with the path. */
dapple_status dp_file_open(const char *path, size_t max_size, const dapple_host *host, dp_file *file,
                           dapple_error *error);

/* Leaves `file` all zero. Closing such a file is fine. */
void dp_file_close(dp_file *file, const dapple_host *host);

#endif
