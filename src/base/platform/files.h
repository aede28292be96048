/* The system's calls on files. Paths are UTF-8. A call that fails sets errno, on Windows too. */
#ifndef DP_PLATFORM_FILES_H
#define DP_PLATFORM_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define DP_WINDOWS 1
#define DP_SEPARATORS "/\\"
#else
#define DP_WINDOWS 0
#define DP_SEPARATORS "/"
#endif

#define DP_MAX_PATH 4096 /* bytes */

typedef intptr_t dp_os_file;
#define DP_NO_FILE ((dp_os_file)-1)

typedef enum dp_file_kind {
    DP_FILE_PLAIN,
    DP_FILE_FOLDER,
    DP_FILE_PIPE,
    DP_FILE_DEVICE
} dp_file_kind;

typedef struct dp_file_info {
    dp_file_kind kind;
    uint64_t size;
    uint64_t volume, number; /* together, equal for all names of one file */
    uint64_t modified;       /* a time, only for comparing */
    uint32_t permissions;
} dp_file_info;

/* What errno stands for, as "No space left on device". */
const char *dp_os_error_text(void);

/* Both follow links. */
bool dp_os_path_info(const char *path, dp_file_info *info);
bool dp_os_file_info(dp_os_file file, dp_file_info *info);
bool dp_os_is_writable(const char *path);

dp_os_file dp_os_open_to_read(const char *path);
dp_os_file dp_os_open_to_write(const char *path); /* a pipe or a device */
/* Fails with EEXIST if there is such a file. It takes the permissions of `like`, unless that is NULL. */
dp_os_file dp_os_create(const char *path, const dp_file_info *like);

/* Both return how many bytes they moved, or -1. */
ptrdiff_t dp_os_read(dp_os_file file, void *data, size_t size);
ptrdiff_t dp_os_write(dp_os_file file, const void *data, size_t size);
bool dp_os_flush(dp_os_file file); /* to the disk */
bool dp_os_close(dp_os_file file);

/* The mapping outlives `file`. NULL on failure. */
const void *dp_os_map(dp_os_file file, size_t size);
void dp_os_unmap(const void *data, size_t size);

/* Another program may change a file that is mapped. From now on a part that it cuts off reads as zeros, where
 * that would end the process. New contents can still crash code that had checked the old ones, so
 * `before_crash` is called first, in a signal handler. */
void dp_os_catch_mapping_faults(void (*before_crash)(void));
/* Whether zeros have been read in that way. */
bool dp_os_had_mapping_fault(void);

bool dp_os_rename(const char *from, const char *to); /* replaces `to` in one step */
bool dp_os_hard_link(const char *existing, const char *name);
bool dp_os_remove(const char *path);
bool dp_os_make_folder(const char *path);
bool dp_os_remove_folder(const char *path); /* if it is empty */

/* A lock among processes, in a file that exists while it is held. Fails with EBUSY if another has it. */
dp_os_file dp_os_lock(const char *path);
void dp_os_unlock(dp_os_file lock, const char *path);

/* Both write an absolute path with '/' between its parts. The second follows links, so its path must exist.
 */
bool dp_os_absolute_path(const char *path, char absolute[DP_MAX_PATH]);
bool dp_os_real_path(const char *path, char real[DP_MAX_PATH]);

/* How much of such a path comes before the slash of its root: nothing, "C:" or "//server/share". */
size_t dp_os_root_length(const char *absolute);

/* Makes paths equal that the system takes for the same. On Windows that is to put them in capitals. */
void dp_os_fold_case(char *path);

#endif
