/* Real runs of Ninja and Make over the depfile. */
#include "scene/io/path.h"
#include "tools/cli/card.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMMAND "\"%s\" bake 'my card.gltf' -o out.glb -c bake.yaml --depfile out.d && echo BAKED"

typedef struct project {
    const char *tool, *folder;
} project;

static project set_up(const char *tool, const char *image) {
    static int count;
    const project made = {tool, scratch_path("%d", count++)};
    write_card(text_of("%s/my card.gltf", made.folder), (card){.image = image});
    write_text(text_of("%s/bake.yaml", made.folder), "level: 2\n");
    write_text(text_of("%s/Makefile", made.folder),
               text_of("out.glb:\n\t@" COMMAND "\n-include out.d\n", dapple_program()));
    write_text(text_of("%s/build.ninja", made.folder),
               text_of("rule bake\n command = " COMMAND
                       "\n description = bake\n depfile = out.d\nbuild out.glb: bake\n",
                       dapple_program()));
    return made;
}

static void leave_outer_make(void) {
    unsetenv("MAKEFLAGS");
}

static bool bakes(project at) {
    const pid_t process = start_program(ARGUMENTS(at.tool, "-C", at.folder), leave_outer_make);
    return strstr(expect_status(0, finish_program(process)).out, "BAKED") != NULL;
}

/* Whether the tool bakes while one file is newer than the output. */
static bool bakes_for(project at, const char *name) {
    const char *path = text_of("%s/%s", at.folder, name);
    struct stat before;
    assert_int_equal(stat(path, &before), 0);
    const struct timespec later = {.tv_sec = before.st_mtim.tv_sec + 3600};
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){later, later}, 0), 0);
    const bool baked = bakes(at);
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){before.st_atim, before.st_mtim}, 0), 0);
    return baked;
}

static void assert_follows_its_inputs(const char *tool, const char *image) {
    const project at = set_up(tool, image);
    assert_true(bakes(at));
    assert_false(bakes(at));
    const char *const inputs[] = {"my card.gltf", "card.bin", "bake.yaml", image, NULL};
    for (const char *const *input = inputs; *input; input++)
        assert_true(bakes_for(at, *input));
    write_text(text_of("%s/notes.txt", at.folder), "");
    assert_false(bakes_for(at, "notes.txt"));

    assert_int_equal(unlink(text_of("%s/%s", at.folder, image)), 0);
    write_card(text_of("%s/my card.gltf", at.folder), (card){.image = "other.png"});
    assert_true(bakes(at));
}

static void both_tools_rebuild_only_what_changed(void **state) {
    (void)state;
    assert_follows_its_inputs("ninja", "a $(b) #1: [ü].png");
    assert_follows_its_inputs("make", "a $(b) #1: [ü].png");
}

static void names_are_never_obeyed(void **state) {
    (void)state;
    skip_for_windows();
    const char *const images[] = {"a;touch obeyed.png", "a\n\ttouch obeyed.png", "$(shell touch obeyed).png",
                                  "SHELL=x|y%.png", NULL};
    for (const char *const *image = images; *image; image++) {
        for (int ninja = 0; ninja < 2; ninja++) {
            const project at = set_up(ninja ? "ninja" : "make", *image);
            assert_true(bakes(at));
            assert_true(bakes_for(at, *image));
            assert_true(ninja || !bakes(at));
            assert_false(dp_path_exists(text_of("%s/obeyed", at.folder)) ||
                         dp_path_exists(text_of("%s/obeyed.png", at.folder)));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_tools_rebuild_only_what_changed),
                                       cmocka_unit_test(names_are_never_obeyed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
