#include "base/platform/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define LARGEST_TRANSFER ((size_t)1 << 30)
/* Virus scanners and indexers open each new file for a moment, in which it cannot be renamed. */
#define RENAME_TRIES 100
#define MILLISECONDS_BETWEEN_TRIES 10

static bool checked(bool succeeded) {
    if (succeeded)
        return true;
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        errno = ENOENT;
        break;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        errno = EEXIST;
        break;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
        errno = EACCES;
        break;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
        errno = EBUSY;
        break;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        errno = ENOSPC;
        break;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
        errno = ENOMEM;
        break;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_FILENAME_EXCED_RANGE:
        errno = EINVAL;
        break;
    default:
        errno = EIO;
    }
    return false;
}

const char *dp_os_error_text(void) {
    return errno == EBUSY    ? "another program has it open"
           : errno == EINVAL ? "Windows does not allow this name"
                             : strerror(errno);
}

typedef struct wide_path {
    wchar_t text[DP_MAX_PATH + 8];
} wide_path;

/* Absolute, and with the prefix that lifts the limit of 260 characters. Empty if that fails, which no call
 * accepts. */
static wide_path widen(const char *path) {
    wide_path wide = {L""};
    wchar_t typed[DP_MAX_PATH], full[DP_MAX_PATH];
    const DWORD length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, typed, DP_MAX_PATH)
                             ? GetFullPathNameW(typed, DP_MAX_PATH, full, NULL)
                             : 0;
    if (length == 0 || length >= DP_MAX_PATH)
        return wide;
    const bool on_drive = full[0] != L'\\', on_share = !on_drive && full[2] != L'?' && full[2] != L'.';
    wcscpy(wide.text, on_drive ? L"\\\\?\\" : on_share ? L"\\\\?\\UNC" : L"");
    wcscat(wide.text, full + on_share);
    return wide;
}

/* The reverse of widen(), with forward slashes. */
static bool narrow(wchar_t *wide, char path[DP_MAX_PATH]) {
    if (wcsncmp(wide, L"\\\\?\\UNC\\", 8) == 0)
        *(wide += 6) = L'\\';
    else if (wcsncmp(wide, L"\\\\?\\", 4) == 0 && wide[4] && wide[5] == L':')
        wide += 4;
    for (wchar_t *at = wide; (at = wcschr(at, L'\\'));)
        *at = L'/';
    return *wide && checked(WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, DP_MAX_PATH, NULL, NULL));
}

static dp_os_file open_file(const char *path, DWORD access, DWORD sharing, DWORD creation, DWORD flags) {
    const wide_path wide = widen(path);
    const HANDLE file = CreateFileW(wide.text, access, sharing, NULL, creation, flags, NULL);
    return checked(file != INVALID_HANDLE_VALUE) ? (dp_os_file)file : DP_NO_FILE;
}

/* The flag lets it open folders too. */
static dp_os_file open_existing(const char *path, DWORD access) {
    return open_file(path, access, SHARE_ALL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

static uint64_t join(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

bool dp_os_file_info(dp_os_file file, dp_file_info *info) {
    const DWORD type = GetFileType((HANDLE)file);
    *info = (dp_file_info){.kind = type == FILE_TYPE_PIPE ? DP_FILE_PIPE : DP_FILE_DEVICE};
    BY_HANDLE_FILE_INFORMATION found;
    if (type != FILE_TYPE_DISK)
        return true;
    if (!checked(GetFileInformationByHandle((HANDLE)file, &found)))
        return false;
    *info = (dp_file_info){
        .kind = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? DP_FILE_FOLDER : DP_FILE_PLAIN,
        .size = join(found.nFileSizeHigh, found.nFileSizeLow),
        .volume = found.dwVolumeSerialNumber,
        .number = join(found.nFileIndexHigh, found.nFileIndexLow),
        .modified = join(found.ftLastWriteTime.dwHighDateTime, found.ftLastWriteTime.dwLowDateTime)};
    return true;
}

bool dp_os_path_info(const char *path, dp_file_info *info) {
    const dp_os_file file = open_existing(path, FILE_READ_ATTRIBUTES);
    if (file == DP_NO_FILE)
        return false;
    const bool found = dp_os_file_info(file, info);
    CloseHandle((HANDLE)file);
    return found;
}

bool dp_os_is_writable(const char *path) {
    const wide_path wide = widen(path);
    errno = EACCES;
    return !(GetFileAttributesW(wide.text) & FILE_ATTRIBUTE_READONLY);
}

dp_os_file dp_os_open_to_read(const char *path) {
    return open_existing(path, GENERIC_READ);
}

dp_os_file dp_os_open_to_write(const char *path) {
    return open_file(path, GENERIC_WRITE, SHARE_ALL, OPEN_EXISTING, 0);
}

dp_os_file dp_os_create(const char *path, const dp_file_info *like) {
    /* Here a file inherits its folder's permissions. */
    (void)like;
    return open_file(path, GENERIC_WRITE, SHARE_ALL, CREATE_NEW, FILE_ATTRIBUTE_NORMAL);
}

static DWORD one_transfer(size_t size) {
    return (DWORD)(size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER);
}

ptrdiff_t dp_os_read(dp_os_file file, void *data, size_t size) {
    DWORD done = 0;
    return checked(ReadFile((HANDLE)file, data, one_transfer(size), &done, NULL) ||
                   GetLastError() == ERROR_BROKEN_PIPE)
               ? (ptrdiff_t)done
               : -1;
}

ptrdiff_t dp_os_write(dp_os_file file, const void *data, size_t size) {
    DWORD done = 0;
    return checked(WriteFile((HANDLE)file, data, one_transfer(size), &done, NULL)) ? (ptrdiff_t)done : -1;
}

bool dp_os_flush(dp_os_file file) {
    return checked(FlushFileBuffers((HANDLE)file));
}

bool dp_os_close(dp_os_file file) {
    return checked(CloseHandle((HANDLE)file));
}

const void *dp_os_map(dp_os_file file, size_t size) {
    const HANDLE mapping = CreateFileMappingW((HANDLE)file, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!checked(mapping != NULL))
        return NULL;
    const void *data = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
    checked(data != NULL);
    CloseHandle(mapping);
    return data;
}

void dp_os_unmap(const void *data, size_t size) {
    (void)size;
    UnmapViewOfFile(data);
}

/* Windows lets nobody cut a mapped file short. */
void dp_os_catch_mapping_faults(void (*before_crash)(void)) {
    (void)before_crash;
}

bool dp_os_had_mapping_fault(void) {
    return false;
}

bool dp_os_rename(const char *from, const char *to) {
    const wide_path source = widen(from), target = widen(to);
    for (int tries = 1; !checked(MoveFileExW(source.text, target.text, MOVEFILE_REPLACE_EXISTING)); tries++) {
        /* A target that is open gives "access denied". */
        errno = errno == EACCES ? EBUSY : errno;
        if (errno != EBUSY || tries == RENAME_TRIES)
            return false;
        Sleep(MILLISECONDS_BETWEEN_TRIES);
    }
    return true;
}

bool dp_os_hard_link(const char *existing, const char *name) {
    const wide_path source = widen(existing), target = widen(name);
    return checked(CreateHardLinkW(target.text, source.text, NULL));
}

bool dp_os_remove(const char *path) {
    const wide_path wide = widen(path);
    return checked(DeleteFileW(wide.text));
}

bool dp_os_make_folder(const char *path) {
    const wide_path wide = widen(path);
    return checked(CreateDirectoryW(wide.text, NULL));
}

bool dp_os_remove_folder(const char *path) {
    const wide_path wide = widen(path);
    return checked(RemoveDirectoryW(wide.text));
}

dp_os_file dp_os_lock(const char *path) {
    const dp_os_file lock = open_file(path, GENERIC_WRITE, 0, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE);
    /* A file that is about to be deleted gives "access denied". */
    if (lock == DP_NO_FILE && errno == EACCES)
        errno = EBUSY;
    return lock;
}

void dp_os_unlock(dp_os_file lock, const char *path) {
    (void)path;
    CloseHandle((HANDLE)lock);
}

bool dp_os_absolute_path(const char *path, char absolute[DP_MAX_PATH]) {
    wide_path wide = widen(*path ? path : ".");
    return narrow(wide.text, absolute);
}

bool dp_os_real_path(const char *path, char real[DP_MAX_PATH]) {
    const dp_os_file file = open_existing(path, 0);
    if (file == DP_NO_FILE)
        return false;
    wchar_t wide[DP_MAX_PATH];
    const DWORD length = GetFinalPathNameByHandleW((HANDLE)file, wide, DP_MAX_PATH, 0);
    CloseHandle((HANDLE)file);
    return length > 0 && length < DP_MAX_PATH && narrow(wide, real);
}

size_t dp_os_root_length(const char *absolute) {
    const char *end = absolute;
    for (int parts = strncmp(absolute, "//", 2) == 0 ? 2 : absolute[0] != '/'; parts > 0; parts--) {
        end += strspn(end, "/");
        end += strcspn(end, "/");
    }
    return (size_t)(end - absolute);
}

void dp_os_fold_case(char *path) {
    wchar_t wide[DP_MAX_PATH];
    char folded[DP_MAX_PATH];
    if (MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, DP_MAX_PATH) &&
        WideCharToMultiByte(CP_UTF8, 0, CharUpperW(wide), -1, folded, DP_MAX_PATH, NULL, NULL))
        snprintf(path, strlen(path) + 1, "%s", folded);
}
