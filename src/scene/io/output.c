#include "scene/io/output.h"

#include "base/memory.h"
#include "scene/io/path.h"
#include "scene/io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* How much is written between two looks at the cancel callback. */
#define PIECE ((size_t)16 << 20)

typedef struct dp_pending_file {
    char *path;      /* as the caller wrote it, for messages */
    char *place;     /* with links followed, so that they stay links */
    char *temporary; /* NULL unless it exists */
    int descriptor;  /* -1 unless open */
    bool replaces;
} dp_pending_file;

static dapple_status fail_to_write(const dp_pending_file *file, dapple_error *error) {
    return DP_FAIL(error, DAPPLE_ERROR_IO, "%s: cannot write it: %s", file->path, strerror(errno));
}

static dapple_status check_cancel(const dapple_host *host, dapple_error *error) {
    if (host && host->cancel && host->cancel(host->user))
        return DP_FAIL(error, DAPPLE_ERROR_CANCELLED, "cancelled");
    return DAPPLE_OK;
}

static dapple_status close_last(dp_output *output, dapple_error *error) {
    dp_pending_file *file = output->count ? &output->files[output->count - 1] : NULL;
    if (!file || file->descriptor < 0)
        return DAPPLE_OK;
    /* An old file gives way only to one that has reached the disk. */
    if (file->replaces && fsync(file->descriptor) != 0)
        return fail_to_write(file, error);
    const int closed = close(file->descriptor);
    file->descriptor = -1;
    return closed == 0 ? DAPPLE_OK : fail_to_write(file, error);
}

static bool make_folders(char *place) {
    for (char *slash = strchr(place + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        const bool there = dp_path_exists(place) || mkdir(place, 0777) == 0 || errno == EEXIST;
        *slash = '/';
        if (!there)
            return false;
    }
    return true;
}

static dapple_status open_temporary(dp_output *output, dp_pending_file *file, dapple_error *error) {
    if (!make_folders(file->place))
        return fail_to_write(file, error);
    for (size_t number = output->count;; number++) {
        char name[64];
        snprintf(name, sizeof name, ".dapple-%ld-%zu.tmp", (long)getpid(), number);
        char *temporary = dp_path_beside(output->host, file->place, name);
        if (!temporary)
            return DP_OUT_OF_MEMORY(error);
        file->descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0) {
            file->temporary = temporary;
            return DAPPLE_OK;
        }
        const dapple_status status = errno == EEXIST ? DAPPLE_OK : fail_to_write(file, error);
        dp_free(output->host, temporary);
        DP_TRY(status);
    }
}

static dapple_status open_over_existing(dp_output *output, dp_pending_file *file, const struct stat *old,
                                        dapple_error *error) {
    if (!S_ISREG(old->st_mode)) {
        /* A pipe or a device such as /dev/null is written to, never replaced. A folder fails here. */
        file->descriptor = open(file->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return file->descriptor >= 0 ? DAPPLE_OK : fail_to_write(file, error);
    }
    /* Renaming would get past a read-only file, such as one that is not checked out. */
    if (access(file->place, W_OK) != 0)
        return fail_to_write(file, error);
    file->replaces = true;
    DP_TRY(open_temporary(output, file, error));
    /* Some file systems have no permissions to keep. */
    (void)fchmod(file->descriptor, old->st_mode & 0777);
    return DAPPLE_OK;
}

dapple_status dp_output_begin(dp_output *output, const char *path, dapple_error *error) {
    DP_TRY(close_last(output, error));
    if (!*dp_path_name(path))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "'%s': the output needs a file name", path);
    dp_guard own = {0};
    dapple_status guarded = dp_guard_add_inputs(&own, output->inputs, output->input_count, error);
    if (guarded == DAPPLE_OK)
        guarded = dp_guard_add_output(output->guard ? output->guard : &own, path, NULL, error);
    dp_guard_destroy(&own);
    DP_TRY(guarded);
    if (!dp_reserve(output->host, &output->files, &output->capacity, output->count + 1,
                    sizeof *output->files))
        return DP_OUT_OF_MEMORY(error);
    dp_pending_file *file = &output->files[output->count++];
    *file = (dp_pending_file){.descriptor = -1};
    file->path = dp_format(output->host, "%s", path);
    file->place = dp_path_resolve(output->host, path);
    if (!file->path || !file->place)
        return DP_OUT_OF_MEMORY(error);
    struct stat old;
    if (stat(path, &old) == 0)
        return open_over_existing(output, file, &old, error);
    return errno == ENOENT ? open_temporary(output, file, error) : fail_to_write(file, error);
}

dapple_status dp_output_write(dp_output *output, const void *data, size_t size, dapple_error *error) {
    const dp_pending_file *file = &output->files[output->count - 1];
    for (size_t done = 0; done < size;) {
        DP_TRY(check_cancel(output->host, error));
        const ssize_t written =
            write(file->descriptor, (const char *)data + done, DP_MIN(size - done, PIECE));
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return fail_to_write(file, error);
    }
    return DAPPLE_OK;
}

dapple_status dp_output_add(dp_output *output, const char *path, const void *data, size_t size,
                            dapple_error *error) {
    DP_TRY(dp_output_begin(output, path, error));
    return dp_output_write(output, data, size, error);
}

static dapple_status move_into_place(dp_output *output, dapple_error *error) {
    DP_TRY(close_last(output, error));
    /* The last chance: stopping between two renames would leave old and new files mixed. */
    DP_TRY(check_cancel(output->host, error));
    for (size_t i = 0; i < output->count; i++) {
        dp_pending_file *file = &output->files[i];
        if (file->temporary && rename(file->temporary, file->place) != 0)
            return fail_to_write(file, error);
        dp_free(output->host, file->temporary);
        file->temporary = NULL;
    }
    return DAPPLE_OK;
}

dapple_status dp_output_finish(dp_output *output, dapple_status status, dapple_error *error) {
    if (status == DAPPLE_OK)
        status = move_into_place(output, error);
    for (size_t i = 0; i < output->count; i++) {
        const dp_pending_file *file = &output->files[i];
        if (file->descriptor >= 0)
            close(file->descriptor);
        if (file->temporary)
            unlink(file->temporary);
        dp_free(output->host, file->temporary);
        dp_free(output->host, file->place);
        dp_free(output->host, file->path);
    }
    dp_free(output->host, output->files);
    output->files = NULL;
    output->count = output->capacity = 0;
    return status;
}

dapple_status dp_write_file(const char *path, const void *data, size_t size, const dapple_host *host,
                            dapple_error *error) {
    dp_output output = {.host = host};
    return dp_output_finish(&output, dp_output_add(&output, path, data, size, error), error);
}
