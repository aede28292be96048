#include "base/memory.h"
#include "scene/io/file.h"
#include "scene/io/output.h"
#include "scene/io/path.h"
#include "scene/io/text.h"
#include "scene/io/watch.h"
#include "support/files.h"
#include "support/test.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void reads_small_and_large_files_up_to_a_limit(void **state) {
    (void)state;
    static uint8_t bytes[300000];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_bits(&seed);
    const size_t sizes[] = {0, 1, 4096, sizeof bytes};
    const char *path = scratch_path("read/b\xc3\xa4ume und gras.bin");
    for (size_t i = 0; i < DP_COUNT(sizes); i++) {
        dp_file file;
        assert_ok(dp_write_file(path, bytes, sizes[i], NULL, &error));
        assert_ok(dp_file_open(path, sizes[i], NULL, &file, &error));
        assert_int_equal(file.size, sizes[i]);
        assert_memory_equal(file.data, bytes, sizes[i]);
        dp_file_close(&file, NULL);
        if (sizes[i] > 0)
            assert_int_equal(dp_file_open(path, sizes[i] - 1, NULL, &file, NULL), DAPPLE_ERROR_LIMIT);
    }
}

static void reads_pipes_and_refuses_what_is_no_file(void **state) {
    (void)state;
    dp_file file;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "level: 4", 8), 8);
    close(ends[1]);
    assert_string_equal(read_bytes(text_of("/dev/fd/%d", ends[0]), NULL), "level: 4");
    close(ends[0]);

    assert_int_equal(mkfifo(scratch_path("silent"), 0600), 0);
    assert_string_equal(read_bytes(scratch_path("silent"), NULL), "");

    const char *refused[] = {scratch_path("."), scratch_path("absent"), "/dev/zero"};
    for (size_t i = 0; i < DP_COUNT(refused); i++) {
        dapple_error error;
        assert_int_equal(dp_file_open(refused[i], SIZE_MAX, NULL, &file, &error), DAPPLE_ERROR_IO);
        assert_ptr_equal(strstr(error.message, refused[i]), error.message);
    }
}

static void keeps_links_and_permissions(void **state) {
    (void)state;
    const char *real = write_text(scratch_path("link/real"), "old"), *link = scratch_path("link/link");
    assert_int_equal(chmod(real, 0640), 0);
    assert_int_equal(symlink("real", link), 0);
    write_text(link, "new");
    assert_string_equal(read_bytes(real, NULL), "new");
    struct stat info;
    assert_int_equal(stat(real, &info), 0);
    assert_int_equal(info.st_mode & 0777, 0640);
    assert_int_equal(count_entries(scratch_path("link")), 2);
}

static void refuses_an_input_under_another_name(void **state) {
    (void)state;
    const char *input = write_text(scratch_path("input/scene"), "source");
    assert_int_equal(symlink("scene", scratch_path("input/alias")), 0);
    dp_guard guard = {0};
    assert_ok(dp_guard_add_inputs(&guard, &input, 1, &error));
    dp_output output = {.guard = &guard};
    const dapple_status status = dp_output_add(&output, scratch_path("input/../input/alias"), "x", 1, NULL);
    assert_int_equal(dp_output_finish(&output, status, NULL), DAPPLE_ERROR_ARGUMENT);
    assert_string_equal(read_bytes(input, NULL), "source");
    dp_guard_destroy(&guard);
}

/* Fails, or cancels, at step `*user` from now. */
static bool is_last_step(void *user) {
    return (*(int *)user)-- == 0;
}

static void *allocate_until_last_step(void *user, size_t size) {
    return is_last_step(user) ? NULL : malloc(size);
}

static void release(void *user, void *memory) {
    (void)user;
    free(memory);
}

static dapple_status write_pair(const dapple_host *host, const char *first, const char *second,
                                void (*before_finish)(const char *second)) {
    dp_output output = {.host = host};
    dapple_status status = dp_output_add(&output, first, "new", 3, NULL);
    if (status == DAPPLE_OK)
        status = dp_output_add(&output, second, "new", 3, NULL);
    if (before_finish)
        before_finish(second);
    return dp_output_finish(&output, status, NULL);
}

static void changes_all_files_or_none(void **state) {
    (void)state;
    const char *paths[] = {write_text(scratch_path("pair/a"), "old"),
                           write_text(scratch_path("pair/b"), "old")};
    dapple_status status = DAPPLE_ERROR_CANCELLED;
    int failures = -1;
    while (status != DAPPLE_OK) {
        int steps = ++failures;
        const dapple_host host = {
            .allocator = {allocate_until_last_step, release, &steps}, .cancel = is_last_step, .user = &steps};
        status = write_pair(&host, paths[0], paths[1], NULL);
        for (int i = 0; i < 2; i++)
            assert_string_equal(read_bytes(paths[i], NULL), status == DAPPLE_OK ? "new" : "old");
        assert_int_equal(count_entries(scratch_path("pair")), 2);
    }
    assert_true(failures > 5);
}

static void put_folder_in_the_way(const char *path) {
    write_text(text_of("%s/file", path), "");
}

static void undoes_the_first_rename_if_the_second_fails(void **state) {
    (void)state;
    const char *old = write_text(scratch_path("undo/old"), "old"), *absent = scratch_path("undo/absent");
    assert_int_equal(write_pair(NULL, old, scratch_path("undo/b"), put_folder_in_the_way), DAPPLE_ERROR_IO);
    assert_int_equal(write_pair(NULL, absent, scratch_path("undo/c"), put_folder_in_the_way),
                     DAPPLE_ERROR_IO);
    assert_string_equal(read_bytes(old, NULL), "old");
    assert_int_equal(count_entries(scratch_path("undo")), 3);
}

static void a_failure_removes_the_folders_that_it_made(void **state) {
    (void)state;
    assert_int_equal(mkdir(scratch_path("empty"), 0700), 0);
    int steps = 2;
    const dapple_host host = {.cancel = is_last_step, .user = &steps};
    assert_int_equal(
        write_pair(&host, scratch_path("empty/a/b/first"), scratch_path("empty/a/c/d/second"), NULL),
        DAPPLE_ERROR_CANCELLED);
    assert_true(dp_path_is_folder(scratch_path("empty")));
    assert_int_equal(count_entries(scratch_path("empty")), 0);
}

static void waits_for_another_writer_of_the_folder(void **state) {
    (void)state;
    const char *first = write_text(scratch_path("turns/a"), "old"), *second = scratch_path("turns/b"),
               *lock_path = scratch_path("turns/.dapple-lock");
    const dp_os_file lock = dp_os_lock(lock_path);
    assert_true(lock != DP_NO_FILE);
    int steps = 20;
    const dapple_host host = {.cancel = is_last_step, .user = &steps};
    assert_int_equal(write_pair(&host, first, second, NULL), DAPPLE_ERROR_CANCELLED);
    assert_string_equal(read_bytes(first, NULL), "old");
    /* As a writer that is killed leaves it: the file stays, but nobody holds it. */
    dp_os_close(lock);
    steps = 20;
    assert_int_equal(write_pair(&host, first, second, NULL), DAPPLE_OK);
    assert_int_equal(count_entries(scratch_path("turns")), 2);
}

/* Returns the file's last byte as it reads after the file has been emptied. */
static uint8_t read_across_truncation(const char *path, dp_file *file) {
    static uint8_t bytes[1 << 20];
    bytes[sizeof bytes - 1] = 7;
    assert_ok(dp_write_file(path, bytes, sizeof bytes, NULL, &error));
    assert_ok(dp_file_open(path, SIZE_MAX, NULL, file, &error));
    assert_int_equal(truncate(path, 0), 0);
    return file->data[sizeof bytes - 1];
}

/* How a process ends that opens a file, may change it, and then crashes. */
static int status_after_crash(bool change) {
    const char *path = write_text(scratch_path("crash/input"), "old"), *log = scratch_path("crash/log");
    const pid_t process = fork();
    if (process == 0) {
        dp_file file;
        signal(SIGSEGV, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dp_watch_inputs();
        if (freopen(log, "w", stderr) && dp_file_open(path, SIZE_MAX, NULL, &file, NULL) == DAPPLE_OK &&
            (!change || truncate(path, 1) == 0))
            *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
        _Exit(0);
    }
    int how;
    assert_int_equal(waitpid(process, &how, 0), process);
    return WIFEXITED(how) ? WEXITSTATUS(how) : -WTERMSIG(how);
}

static void only_a_changed_input_excuses_a_crash(void **state) {
    (void)state;
    assert_int_equal(status_after_crash(true), 2);
    assert_int_equal(status_after_crash(false), -SIGSEGV);
}

/* It comes last, as watching cannot be turned off. */
static void survives_an_input_that_is_cut_short(void **state) {
    (void)state;
    const char *path = scratch_path("cut/input");
    dp_file file;
    assert_int_equal(read_across_truncation(path, &file), 7);
    dp_file_close(&file, NULL);

    dp_watch_inputs();
    assert_int_equal(read_across_truncation(path, &file), 0);
    dapple_error error;
    dp_guard guard = {0};
    assert_int_equal(dp_guard_add_inputs(&guard, &path, 1, NULL), DAPPLE_OK);
    dp_output output = {.guard = &guard};
    const dapple_status status = dp_output_add(&output, scratch_path("cut/output"), file.data, 1, &error);
    assert_int_equal(dp_output_finish(&output, status, &error), DAPPLE_ERROR_IO);
    dp_guard_destroy(&guard);
    assert_non_null(strstr(error.message, "cut/input: it changed"));
    assert_int_equal(count_entries(scratch_path("cut")), 1);
    dp_file_close(&file, NULL);
}

static void names_one_file_from_another(void **state) {
    (void)state;
    write_text(scratch_path("paths/deep/er/file"), "");
    assert_int_equal(symlink("deep/er", scratch_path("paths/short")), 0);
    const char *rows[][3] = {{"a/out.gltf", "a/leaf.png", "leaf.png"},
                             {"ab/out.gltf", "a/leaf.png", "../a/leaf.png"},
                             {"out.gltf", "./a//b/../c/leaf.png", "a/c/leaf.png"},
                             {"short/out.gltf", "leaf.png", "../../leaf.png"},
                             {"out.gltf", "short/../leaf.png", "deep/leaf.png"}};
    for (size_t i = 0; i < DP_COUNT(rows); i++) {
        const char *file = scratch_path("paths/%s", rows[i][0]),
                   *target = scratch_path("paths/%s", rows[i][1]);
        assert_string_equal(keep_until_exit(dp_path_relative(NULL, file, target)), rows[i][2]);
    }
    assert_string_equal(keep_until_exit(dp_path_resolve(NULL, "/../absent/..")), "/");
    assert_string_equal(keep_until_exit(dp_path_beside(NULL, "a/b.gltf", "c.png")), "a/c.png");
    assert_string_equal(keep_until_exit(dp_path_beside(NULL, "a/b.gltf", "/c.png")), "/c.png");
    assert_true(dp_path_has_extension("a.b/TREE.GLB", ".glb"));
    assert_string_equal(dp_path_extension("a.b/tree"), "");
}

static void makes_text_safe(void **state) {
    (void)state;
    const char *rows[][3] = {{"Bl\xc3\xa4tter \xf0\x9f\x8c\xb3", "Bl\xc3\xa4tter \xf0\x9f\x8c\xb3", NULL},
                             {"\033[2J\n\x7f\xc2\x9b", "?[2J???", NULL},
                             {"\xff \xc0\x80 \xed\xa0\x80 \xe2\x82", "? ?? ??? ??", "? ?? ??? ??"}};
    for (size_t i = 0; i < DP_COUNT(rows); i++) {
        char *safe = (char *)text_of("%s", rows[i][0]), *valid = (char *)text_of("%s", rows[i][0]);
        dp_text_make_safe(safe);
        dp_text_make_utf8(valid);
        assert_string_equal(safe, rows[i][1]);
        assert_string_equal(valid, rows[i][2] ? rows[i][2] : rows[i][0]);
    }
    assert_string_equal(text_of("%s", dp_format_size(1023).text), "1023 B");
    assert_string_equal(text_of("%s", dp_format_size(1536).text), "1.5 KiB");
    assert_string_equal(text_of("%s", dp_format_size(UINT64_MAX).text), "16.0 EiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_small_and_large_files_up_to_a_limit),
                                       cmocka_unit_test(reads_pipes_and_refuses_what_is_no_file),
                                       cmocka_unit_test(keeps_links_and_permissions),
                                       cmocka_unit_test(refuses_an_input_under_another_name),
                                       cmocka_unit_test(changes_all_files_or_none),
                                       cmocka_unit_test(names_one_file_from_another),
                                       cmocka_unit_test(makes_text_safe),
                                       cmocka_unit_test(undoes_the_first_rename_if_the_second_fails),
                                       cmocka_unit_test(a_failure_removes_the_folders_that_it_made),
                                       cmocka_unit_test(waits_for_another_writer_of_the_folder),
                                       cmocka_unit_test(only_a_changed_input_excuses_a_crash),
                                       cmocka_unit_test(survives_an_input_that_is_cut_short)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
