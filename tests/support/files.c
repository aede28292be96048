#include "support/files.h"

#include "base/memory.h"
#include "scene/io/file.h"
#include "scene/io/output.h"
#include "scene/io/path.h"
#include "scene/io/text.h"
#include "support/test.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void **kept;
static size_t kept_count, kept_capacity;
static char scratch_folder[4096];

static void free_kept(void) {
    while (kept_count > 0)
        free(kept[--kept_count]);
    free(kept);
}

void *keep_until_exit(void *memory) {
    if (!kept)
        atexit(free_kept);
    if (!memory || !dp_reserve(NULL, &kept, &kept_capacity, kept_count + 1, sizeof *kept))
        abort();
    return kept[kept_count++] = memory;
}

__attribute__((format(printf, 2, 0))) static const char *path_in(const char *folder, const char *format,
                                                                 va_list arguments) {
    dp_text text = {0};
    if (folder)
        dp_text_printf(&text, "%s/", folder);
    dp_text_vprintf(&text, format, arguments);
    return keep_until_exit(text.data);
}

const char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = path_in(NULL, format, arguments);
    va_end(arguments);
    return text;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static void remove_scratch_folder(void) {
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *format, ...) {
    if (!scratch_folder[0]) {
        const char *base = getenv("TMPDIR");
        snprintf(scratch_folder, sizeof scratch_folder, "%s/dapple-test-XXXXXX", base ? base : "/tmp");
        assert_non_null(mkdtemp(scratch_folder));
        atexit(remove_scratch_folder);
    }
    va_list arguments;
    va_start(arguments, format);
    const char *path = path_in(scratch_folder, format, arguments);
    va_end(arguments);
    return path;
}

const char *test_data_path(const char *format, ...) {
    const char *folder = getenv("DAPPLE_TEST_DATA");
    if (!folder || !*folder) {
        if (TEST_DATA_REQUIRED)
            fail_msg("this build's corpus tests must run, but DAPPLE_TEST_DATA is not set");
        return NULL;
    }
    va_list arguments;
    va_start(arguments, format);
    const char *path = path_in(folder, format, arguments);
    va_end(arguments);
    if (TEST_DATA_REQUIRED && !strchr(path, '*') && !dp_path_exists(path))
        fail_msg("this build's corpus tests must run, but there is no %s", path);
    return path;
}

const char *write_text(const char *path, const char *text) {
    assert_ok(dp_write_file(path, text, strlen(text), NULL, &error));
    return path;
}

char *read_bytes(const char *path, size_t *size) {
    dp_file file;
    assert_ok(dp_file_open(path, SIZE_MAX, NULL, &file, &error));
    dp_text copy = {0};
    dp_text_append(&copy, (const char *)file.data, file.size);
    dp_file_close(&file, NULL);
    if (size)
        *size = copy.size;
    return keep_until_exit(copy.data);
}

bool same_bytes(const char *a, const char *b) {
    size_t a_size, b_size;
    const char *a_bytes = read_bytes(a, &a_size), *b_bytes = read_bytes(b, &b_size);
    return a_size == b_size && memcmp(a_bytes, b_bytes, a_size) == 0;
}

int count_entries(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;
    int count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2;
}
