#include "scene/io/file.h"

#include "base/memory.h"
#include "scene/io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Below this a copy is as fast as a mapping. */
#define MAP_FROM ((size_t)1 << 18)
#define PIPE_PIECE ((size_t)1 << 16)

static dapple_status fail_to_read(dapple_error *error) {
    if (errno == ENOMEM)
        return DP_OUT_OF_MEMORY(error);
    return DP_FAIL(error, DAPPLE_ERROR_IO, "cannot read it: %s", strerror(errno));
}

static dapple_status fail_as_too_large(size_t max_size, dapple_error *error) {
    return DP_FAIL(error, DAPPLE_ERROR_LIMIT, "larger than the limit of %s for this kind of file",
                   dp_format_size(max_size).text);
}

static dapple_status map_whole(int descriptor, size_t size, dp_file *file, dapple_error *error) {
    const void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return fail_to_read(error);
    *file = (dp_file){data, size, true};
    return DAPPLE_OK;
}

static dapple_status read_to_end(int descriptor, size_t expected, size_t max_size, const dapple_host *host,
                                 dp_file *file, dapple_error *error) {
    uint8_t *data = NULL;
    size_t capacity = 0;
    while (file->size <= max_size) {
        if (!dp_reserve(host, &data, &capacity, DP_MAX(expected, file->size) + 1, 1))
            return DP_OUT_OF_MEMORY(error);
        file->data = data;
        const ssize_t got = read(descriptor, data + file->size, capacity - file->size);
        if (got < 0)
            return fail_to_read(error);
        if (got == 0)
            return DAPPLE_OK;
        file->size += (size_t)got;
    }
    return fail_as_too_large(max_size, error);
}

static dapple_status load(int descriptor, size_t max_size, const dapple_host *host, dp_file *file,
                          dapple_error *error) {
    struct stat info;
    if (fstat(descriptor, &info) != 0 || fcntl(descriptor, F_SETFL, 0) != 0)
        return fail_to_read(error);
    if (S_ISFIFO(info.st_mode))
        return read_to_end(descriptor, PIPE_PIECE, max_size, host, file, error);
    if (!S_ISREG(info.st_mode))
        return DP_FAIL(error, DAPPLE_ERROR_IO, "this is a %s, not a file",
                       S_ISDIR(info.st_mode) ? "folder" : "device");
    if ((uint64_t)info.st_size > max_size)
        return fail_as_too_large(max_size, error);
    const size_t size = (size_t)info.st_size;
    return size >= MAP_FROM ? map_whole(descriptor, size, file, error)
                            : read_to_end(descriptor, size, max_size, host, file, error);
}

dapple_status dp_file_open(const char *path, size_t max_size, const dapple_host *host, dp_file *file,
                           dapple_error *error) {
    *file = (dp_file){0};
    /* Without O_NONBLOCK, opening a pipe that nobody writes to would wait for ever. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    const dapple_status status =
        descriptor < 0 ? fail_to_read(error) : load(descriptor, max_size, host, file, error);
    if (descriptor >= 0)
        close(descriptor);
    if (status != DAPPLE_OK) {
        dp_file_close(file, host);
        dp_error_prefix(error, "%s", path);
    }
    return status;
}

void dp_file_close(dp_file *file, const dapple_host *host) {
    if (file->mapped)
        munmap((void *)file->data, file->size);
    else
        dp_free(host, (void *)file->data);
    *file = (dp_file){0};
}
