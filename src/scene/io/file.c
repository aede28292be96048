#include "scene/io/file.h"

#include "base/memory.h"
#include "scene/io/text.h"
#include "scene/io/watch.h"

#include <errno.h>
#include <string.h>

/* Below this a copy is as fast as a mapping. */
#define MAP_FROM ((size_t)1 << 18)
#define PIPE_PIECE ((size_t)1 << 16)
/* Git LFS's specification keeps a pointer file below this size. */
#define LFS_POINTER_BYTES 1024

static dapple_status fail_to_read(dapple_error *error) {
    if (errno == ENOMEM)
        return DP_OUT_OF_MEMORY(error);
    return DP_FAIL(error, DAPPLE_ERROR_IO, "cannot read it: %s", dp_os_error_text());
}

static dapple_status fail_as_too_large(size_t max_size, dapple_error *error) {
    return DP_FAIL(error, DAPPLE_ERROR_LIMIT, "larger than the limit of %s for this kind of file",
                   dp_format_size(max_size).text);
}

static dapple_status map_whole(dp_os_file handle, size_t size, dp_file *file, dapple_error *error) {
    const void *data = dp_os_map(handle, size);
    if (!data)
        return fail_to_read(error);
    *file = (dp_file){data, size, true};
    return DAPPLE_OK;
}

static dapple_status read_to_end(dp_os_file handle, size_t expected, size_t max_size, const dapple_host *host,
                                 dp_file *file, dapple_error *error) {
    uint8_t *data = NULL;
    size_t capacity = 0;
    while (file->size <= max_size) {
        if (!dp_reserve(host, &data, &capacity, DP_MAX(expected, file->size) + 1, 1))
            return DP_OUT_OF_MEMORY(error);
        file->data = data;
        const ptrdiff_t got = dp_os_read(handle, data + file->size, capacity - file->size);
        if (got < 0)
            return fail_to_read(error);
        if (got == 0)
            return DAPPLE_OK;
        file->size += (size_t)got;
    }
    return fail_as_too_large(max_size, error);
}

static dapple_status load(dp_os_file handle, const char *path, size_t max_size, const dapple_host *host,
                          dp_file *file, dapple_error *error) {
    dp_file_info info;
    if (!dp_os_file_info(handle, &info))
        return fail_to_read(error);
    if (info.kind == DP_FILE_PIPE)
        return read_to_end(handle, PIPE_PIECE, max_size, host, file, error);
    if (info.kind != DP_FILE_PLAIN)
        return DP_FAIL(error, DAPPLE_ERROR_IO, "this is a %s, not a file",
                       info.kind == DP_FILE_FOLDER ? "folder" : "device");
    if (info.size > max_size)
        return fail_as_too_large(max_size, error);
    if (!dp_note_input(path, &info))
        return DP_OUT_OF_MEMORY(error);
    /* Unless that is watched for, a mapped file that is cut short ends the process. */
    const size_t size = (size_t)info.size;
    return size >= MAP_FROM && dp_inputs_are_watched()
               ? map_whole(handle, size, file, error)
               : read_to_end(handle, size, max_size, host, file, error);
}

static bool is_lfs_pointer(const dp_file *file) {
    static const char start[] = "version https://git-lfs";
    return file->size < LFS_POINTER_BYTES && file->size >= strlen(start) &&
           memcmp(file->data, start, strlen(start)) == 0;
}

dapple_status dp_file_open(const char *path, size_t max_size, const dapple_host *host, dp_file *file,
                           dapple_error *error) {
    *file = (dp_file){0};
    const dp_os_file handle = dp_os_open_to_read(path);
    dapple_status status =
        handle == DP_NO_FILE ? fail_to_read(error) : load(handle, path, max_size, host, file, error);
    if (handle != DP_NO_FILE)
        dp_os_close(handle);
    if (status == DAPPLE_OK && is_lfs_pointer(file))
        status = DP_FAIL(error, DAPPLE_ERROR_DATA,
                         "this is a Git LFS pointer, not the file itself; run `git lfs pull`");
    if (status != DAPPLE_OK) {
        dp_file_close(file, host);
        dp_error_prefix(error, "%s", path);
    }
    return status;
}

void dp_file_close(dp_file *file, const dapple_host *host) {
    if (file->mapped)
        dp_os_unmap(file->data, file->size);
    else
        dp_free(host, (void *)file->data);
    *file = (dp_file){0};
}
