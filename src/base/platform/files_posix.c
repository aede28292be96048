#include "base/platform/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

_Static_assert(PATH_MAX <= DP_MAX_PATH, "realpath() may write PATH_MAX bytes");

const char *dp_os_error_text(void) {
    return strerror(errno);
}

static dp_file_info info_of(const struct stat *status) {
    const mode_t mode = status->st_mode;
    return (dp_file_info){.kind = S_ISREG(mode)    ? DP_FILE_PLAIN
                                  : S_ISDIR(mode)  ? DP_FILE_FOLDER
                                  : S_ISFIFO(mode) ? DP_FILE_PIPE
                                                   : DP_FILE_DEVICE,
                          .size = (uint64_t)status->st_size,
                          .volume = (uint64_t)status->st_dev,
                          .number = status->st_ino,
                          .modified = (uint64_t)status->st_mtim.tv_sec * 1000000000 +
                                      (uint64_t)status->st_mtim.tv_nsec,
                          .permissions = mode & 0777};
}

bool dp_os_path_info(const char *path, dp_file_info *info) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    *info = info_of(&status);
    return true;
}

bool dp_os_file_info(dp_os_file file, dp_file_info *info) {
    struct stat status;
    if (fstat((int)file, &status) != 0)
        return false;
    *info = info_of(&status);
    return true;
}

bool dp_os_is_writable(const char *path) {
    return access(path, W_OK) == 0;
}

dp_os_file dp_os_open_to_read(const char *path) {
    /* Without O_NONBLOCK, opening a pipe that nobody writes to would wait for ever. Reading should wait. */
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file >= 0)
        fcntl(file, F_SETFL, 0);
    return file;
}

dp_os_file dp_os_open_to_write(const char *path) {
    return open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
}

dp_os_file dp_os_create(const char *path, const dp_file_info *like) {
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, like ? like->permissions : 0666);
    /* The umask may have taken some away. This fails on file systems that have no permissions. */
    if (file >= 0 && like)
        (void)fchmod(file, (mode_t)like->permissions);
    return file;
}

ptrdiff_t dp_os_read(dp_os_file file, void *data, size_t size) {
    return read((int)file, data, size);
}

ptrdiff_t dp_os_write(dp_os_file file, const void *data, size_t size) {
    return write((int)file, data, size);
}

bool dp_os_flush(dp_os_file file) {
    return fsync((int)file) == 0;
}

bool dp_os_close(dp_os_file file) {
    return close((int)file) == 0;
}

const void *dp_os_map(dp_os_file file, size_t size) {
    const void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, (int)file, 0);
    return data == MAP_FAILED ? NULL : data;
}

void dp_os_unmap(const void *data, size_t size) {
    munmap((void *)data, size);
}

static atomic_bool mapping_fault;
static size_t page_size;
static void (*crash_hook)(void);
static struct sigaction usual_crash;

static void catch_crash(int number) {
    crash_hook();
    /* On return the instruction fails again. */
    sigaction(number, &usual_crash, NULL);
}

static void replace_lost_page(int number, siginfo_t *fault, void *context) {
    (void)context;
    char *page = (char *)fault->si_addr - (uintptr_t)fault->si_addr % page_size;
    mapping_fault = true;
    if (fault->si_code == BUS_ADRERR &&
        mmap(page, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
        return;
    signal(number, SIG_DFL);
    raise(number);
}

void dp_os_catch_mapping_faults(void (*before_crash)(void)) {
    crash_hook = before_crash;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = catch_crash, .sa_flags = SA_ONSTACK}, &usual_crash);
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO}, NULL);
}

bool dp_os_had_mapping_fault(void) {
    return mapping_fault;
}

bool dp_os_rename(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool dp_os_hard_link(const char *existing, const char *name) {
    return link(existing, name) == 0;
}

bool dp_os_remove(const char *path) {
    return unlink(path) == 0;
}

bool dp_os_make_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool dp_os_remove_folder(const char *path) {
    return rmdir(path) == 0;
}

dp_os_file dp_os_lock(const char *path) {
    /* NFS locks only a file that is open for writing, but another user's may not allow that. */
    const int flags = O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int file = open(path, O_RDWR | flags, 0666);
    if (file < 0 && (file = open(path, O_RDONLY | flags, 0666)) < 0)
        return DP_NO_FILE;
    const bool taken = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    /* The last holder may have removed the file since it was opened here. */
    struct stat held, named;
    if (!taken && fstat(file, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino)
        return file;
    close(file);
    errno = EBUSY;
    return DP_NO_FILE;
}

void dp_os_unlock(dp_os_file lock, const char *path) {
    unlink(path);
    close((int)lock);
}

bool dp_os_absolute_path(const char *path, char absolute[DP_MAX_PATH]) {
    absolute[0] = '\0';
    if (path[0] != '/' && !getcwd(absolute, DP_MAX_PATH))
        return false;
    const size_t length = strlen(absolute), room = DP_MAX_PATH - length;
    return (size_t)snprintf(absolute + length, room, "%s%s", length ? "/" : "", path) < room;
}

bool dp_os_real_path(const char *path, char real[DP_MAX_PATH]) {
    return realpath(path, real) != NULL;
}

size_t dp_os_root_length(const char *absolute) {
    (void)absolute;
    return 0;
}

void dp_os_fold_case(char *path) { // NOLINT(readability-non-const-parameter): Windows writes to it
    (void)path;
}
