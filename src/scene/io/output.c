#include "scene/io/output.h"

#include "base/memory.h"
#include "base/platform/system.h"
#include "scene/io/path.h"
#include "scene/io/text.h"
#include "scene/io/watch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* How much is written between two looks at the cancel callback. */
#define BYTES_PER_WRITE ((size_t)16 << 20)
/* A lock is held only for some renames, so whoever holds one for this long has been stopped. */
#define SECONDS_TO_WAIT_FOR_LOCK 30

typedef struct dp_pending_file {
    char *path;          /* as the caller wrote it, for messages */
    char *place;         /* with links followed, so that they stay links */
    char *temporary;     /* NULL unless it exists */
    char *backup;        /* a second name of the file that this one replaces, or NULL */
    size_t first_folder; /* the length of the outermost folder of `place` that was made for it, or 0 */
    dp_os_file handle;
    bool replaces, moved;
} dp_pending_file;

static dapple_status fail_to_write(const dp_pending_file *file, dapple_error *error) {
    return DP_FAIL(error, DAPPLE_ERROR_IO, "%s: cannot write it: %s", file->path, dp_os_error_text());
}

static dapple_status check_cancel(const dapple_host *host, dapple_error *error) {
    if (host && host->cancel && host->cancel(host->user))
        return DP_FAIL(error, DAPPLE_ERROR_CANCELLED, "cancelled");
    return DAPPLE_OK;
}

static dapple_status close_last(dp_output *output, dapple_error *error) {
    dp_pending_file *file = output->count ? &output->files[output->count - 1] : NULL;
    if (!file || file->handle == DP_NO_FILE)
        return DAPPLE_OK;
    /* An old file gives way only to one that has reached the disk. */
    if (file->replaces && !dp_os_flush(file->handle))
        return fail_to_write(file, error);
    const bool closed = dp_os_close(file->handle);
    file->handle = DP_NO_FILE;
    return closed ? DAPPLE_OK : fail_to_write(file, error);
}

static bool make_folders(dp_pending_file *file) {
    char *place = file->place;
    for (char *slash = strchr(place + dp_os_root_length(place), '/');
         slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        const bool there = dp_path_exists(place), made = !there && dp_os_make_folder(place);
        *slash = '/';
        if (!there && !made && errno != EEXIST)
            return false;
        if (made && !file->first_folder)
            file->first_folder = (size_t)(slash - place);
    }
    return true;
}

/* Cuts `place` short as it goes. A folder that has come to hold anything stays. */
static void remove_new_folders(dp_pending_file *file) {
    for (char *slash;
         file->first_folder && (slash = strrchr(file->place, '/')) >= file->place + file->first_folder;) {
        *slash = '\0';
        dp_os_remove_folder(file->place);
    }
}

/* A hidden name beside the file, which this output has not tried yet. */
static char *next_temporary_name(dp_output *output, const dp_pending_file *file) {
    char name[64];
    snprintf(name, sizeof name, ".dapple-%u-%zu.tmp", dp_process_id(), output->names_tried++);
    return dp_path_beside(output->host, file->place, name);
}

static dapple_status open_temporary(dp_output *output, dp_pending_file *file, const dp_file_info *old,
                                    dapple_error *error) {
    /* More than once, as another writer that fails removes the folders that it made. */
    for (int folder_tries = 3;;) {
        char *name = next_temporary_name(output, file);
        if (!name)
            return DP_OUT_OF_MEMORY(error);
        file->handle = dp_os_create(name, old);
        if (file->handle != DP_NO_FILE) {
            file->temporary = name;
            return DAPPLE_OK;
        }
        const bool again = errno == EEXIST || (errno == ENOENT && folder_tries-- > 0 && make_folders(file));
        const dapple_status status = again ? DAPPLE_OK : fail_to_write(file, error);
        dp_free(output->host, name);
        DP_TRY(status);
    }
}

static dapple_status open_pending(dp_output *output, dp_pending_file *file, dapple_error *error) {
    dp_file_info old;
    /* They differ for "missing/../a". */
    if (!dp_os_path_info(file->path, &old) && (errno != ENOENT || !dp_os_path_info(file->place, &old)))
        return errno == ENOENT ? open_temporary(output, file, NULL, error) : fail_to_write(file, error);
    if (old.kind == DP_FILE_FOLDER)
        return DP_FAIL(error, DAPPLE_ERROR_IO, "%s: cannot write it: this is a folder", file->path);
    if (old.kind != DP_FILE_PLAIN) {
        /* A pipe or a device such as /dev/null is written to, never replaced. */
        file->handle = dp_os_open_to_write(file->path);
        return file->handle != DP_NO_FILE ? DAPPLE_OK : fail_to_write(file, error);
    }
    /* Renaming would get past a read-only file, such as one that is not checked out. */
    if (!dp_os_is_writable(file->place))
        return fail_to_write(file, error);
    file->replaces = true;
    return open_temporary(output, file, &old, error);
}

dapple_status dp_output_begin(dp_output *output, const char *path, dapple_error *error) {
    DP_TRY(close_last(output, error));
    if (!*dp_path_name(path))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "'%s': the output needs a file name", path);
    if (output->guard)
        DP_TRY(dp_guard_add_output(output->guard, path, NULL, error));
    if (!dp_reserve(output->host, &output->files, &output->capacity, output->count + 1,
                    sizeof *output->files))
        return DP_OUT_OF_MEMORY(error);
    dp_pending_file *file = &output->files[output->count++];
    *file = (dp_pending_file){.handle = DP_NO_FILE};
    file->path = dp_format(output->host, "%s", path);
    file->place = dp_path_resolve(output->host, path);
    return file->path && file->place ? open_pending(output, file, error) : DP_OUT_OF_MEMORY(error);
}

dapple_status dp_output_write(dp_output *output, const void *data, size_t size, dapple_error *error) {
    const dp_pending_file *file = &output->files[output->count - 1];
    for (size_t done = 0; done < size;) {
        DP_TRY(check_cancel(output->host, error));
        const ptrdiff_t written =
            dp_os_write(file->handle, (const char *)data + done, DP_MIN(size - done, BYTES_PER_WRITE));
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

/* Makes none where there is no old file, or no hard links, as on FAT. */
static dapple_status back_up(dp_output *output, dp_pending_file *file, dapple_error *error) {
    for (bool taken = true; taken;) {
        if (!(file->backup = next_temporary_name(output, file)))
            return DP_OUT_OF_MEMORY(error);
        if (dp_os_hard_link(file->place, file->backup))
            return DAPPLE_OK;
        taken = errno == EEXIST;
        dp_free(output->host, file->backup);
        file->backup = NULL;
    }
    return DAPPLE_OK;
}

static void undo_moves(dp_output *output) {
    for (dp_pending_file *file = output->files; file < output->files + output->count; file++) {
        if (file->moved && file->backup)
            dp_os_rename(file->backup, file->place);
        else if (file->moved && !file->replaces)
            dp_os_remove(file->place);
    }
}

static dapple_status move_all(dp_output *output, dapple_error *error) {
    /* Any rename but the last may have to be undone. */
    for (size_t i = 0; i + 1 < output->count; i++)
        if (output->files[i].temporary)
            DP_TRY(back_up(output, &output->files[i], error));
    /* The last chance: stopping between two renames would leave old and new files mixed. */
    DP_TRY(check_cancel(output->host, error));
    for (dp_pending_file *file = output->files; file < output->files + output->count; file++) {
        if (!file->temporary)
            continue;
        if (!dp_os_rename(file->temporary, file->place)) {
            const dapple_status status = fail_to_write(file, error);
            undo_moves(output);
            return status;
        }
        file->moved = true;
    }
    return DAPPLE_OK;
}

/* So that of two processes that write the same files, one moves all of its own first. */
static dapple_status move_all_under_lock(dp_output *output, const char *lock_path, dapple_error *error) {
    const double deadline = dp_now() + SECONDS_TO_WAIT_FOR_LOCK;
    dp_os_file lock;
    while ((lock = dp_os_lock(lock_path)) == DP_NO_FILE) {
        if (errno != EBUSY || dp_now() > deadline)
            return DP_FAIL(error, DAPPLE_ERROR_IO,
                           "%s: cannot lock its folder: %s; remove %s if no other bake is running",
                           output->files[0].path, dp_os_error_text(), lock_path);
        DP_TRY(check_cancel(output->host, error));
        dp_sleep(1);
    }
    const dapple_status status = move_all(output, error);
    dp_os_unlock(lock, lock_path);
    return status;
}

static dapple_status move_into_place(dp_output *output, dapple_error *error) {
    if (output->count == 0)
        return DAPPLE_OK;
    if (output->count == 1 || !output->files[0].temporary)
        return move_all(output, error);
    char *lock_path = dp_path_beside(output->host, output->files[0].place, ".dapple-lock");
    const dapple_status status =
        lock_path ? move_all_under_lock(output, lock_path, error) : DP_OUT_OF_MEMORY(error);
    dp_free(output->host, lock_path);
    return status;
}

static void release(dp_pending_file *file, bool failed, const dapple_host *host) {
    if (file->handle != DP_NO_FILE)
        dp_os_close(file->handle);
    if (file->temporary && !file->moved)
        dp_os_remove(file->temporary);
    if (file->backup)
        dp_os_remove(file->backup);
    if (failed)
        remove_new_folders(file);
    dp_free(host, file->backup);
    dp_free(host, file->temporary);
    dp_free(host, file->place);
    dp_free(host, file->path);
}

dapple_status dp_output_finish(dp_output *output, dapple_status status, dapple_error *error) {
    if (status == DAPPLE_OK)
        status = close_last(output, error);
    if (output->guard)
        status = dp_check_inputs_unchanged(output->guard, status, error);
    if (status == DAPPLE_OK)
        status = move_into_place(output, error);
    /* Backwards, as a folder that was made for one file may hold the later ones. */
    while (output->count > 0)
        release(&output->files[--output->count], status != DAPPLE_OK, output->host);
    dp_free(output->host, output->files);
    output->files = NULL;
    output->capacity = 0;
    return status;
}

dapple_status dp_write_file(const char *path, const void *data, size_t size, const dapple_host *host,
                            dapple_error *error) {
    dp_output output = {.host = host};
    return dp_output_finish(&output, dp_output_add(&output, path, data, size, error), error);
}

dapple_status dp_output_try(const char *path, const dapple_host *host, dapple_error *error) {
    dp_file_info old;
    if (dp_os_path_info(path, &old) && old.kind != DP_FILE_PLAIN && old.kind != DP_FILE_FOLDER)
        return DAPPLE_OK;
    dp_output output = {.host = host};
    const dapple_status status = dp_output_begin(&output, path, error);
    dp_output_finish(&output, DAPPLE_ERROR_CANCELLED, NULL);
    return status;
}
