#include "tools/cli/card.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const formats[] = {"glb", "gltf", "dapple", NULL};

/* A bake over an earlier one must fail for `reason`, and leave the folder as it was. */
static void assert_earlier_bake_survives(void (*obstacle)(void), mode_t folder_mode, const char *reason) {
    const char *scene = write_card(scratch_path("in/card.gltf"), (card){0}), *folder = scratch_path("out");
    for (const char *const *format = formats; *format; format++) {
        const char *out = scratch_path("out/a.%s", *format);
        run_dapple(0, "bake", scene, "-o", out, "--level", "3");
        const int entries = count_entries(folder);
        assert_int_equal(chmod(folder, folder_mode), 0);
        const command_result result = finish_program(
            start_program(ARGUMENTS(dapple_program(), "bake", scene, "-o", out, "--level", "10"), obstacle));
        assert_int_equal(chmod(folder, 0700), 0);
        assert_contains(expect_status(2, result).err, reason);
        assert_int_equal(count_entries(folder), entries);
        assert_int_equal(number_at(run_dapple(0, "inspect", out, "--json").json, "max_level"), 3);
    }
}

static void limit_file_size(void) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1024, 1024});
}

static void a_write_that_runs_out_of_room_loses_nothing(void **state) {
    (void)state;
    skip_for_windows();
    assert_earlier_bake_survives(limit_file_size, 0700, "File too large");
    assert_int_equal(symlink("/dev/full", scratch_path("full.glb")), 0);
    assert_contains(run_dapple(2, "bake", DAPPLE_EXAMPLE_TREE, "-o", scratch_path("full.glb")).err,
                    "No space left");
}

/* Root may otherwise write anywhere. */
static void obey_permissions(void) {
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
}

static void a_read_only_folder_loses_nothing(void **state) {
    (void)state;
    skip_for_windows();
    assert_earlier_bake_survives(obey_permissions, 0500, "Permission denied");
}

static void no_input_is_overwritten_under_any_name(void **state) {
    (void)state;
    const char *scene = write_card(scratch_path("own/card.gltf"), (card){0}),
               *before = read_bytes(scene, NULL);
    const char *out = scratch_path("own/out.glb"),
               *config = write_text(scratch_path("own/c.yaml"), "level: 2\n");
    assert_int_equal(symlink(scene, scratch_path("own/soft.dapple")), 0);
    assert_int_equal(link(scene, scratch_path("own/hard.gltf")), 0);
    const char *const names[] = {
        "card.gltf", "../own/card.gltf", "missing/../card.gltf", "soft.dapple", "hard.gltf", "", NULL};
    for (const char *const *name = names; *name; name++)
        assert_contains(run_dapple(2, "bake", scene, "-o", scratch_path("own/%s", *name),
                                   **name ? "--json" : "--format=gltf")
                            .err,
                        "overwrite");
    const char *const depfiles[] = {
        scene, config, out, scratch_path("own/leaf.png"), scratch_path("own/missing/../leaf.png"), NULL};
    for (const char *const *depfile = depfiles; *depfile; depfile++)
        assert_contains(run_dapple(2, "bake", scene, "-o", out, "-c", config, "--depfile", *depfile).err,
                        "overwrite");
    assert_contains(run_dapple(2, "report", scene, "-c", config, "-o", config).err, "overwrite");
    assert_string_equal(read_bytes(scene, NULL), before);
    assert_int_equal(count_entries(scratch_path("own")), 6);
}

/* The command must refuse to overwrite `kept`, and add nothing to its folder. */
static void assert_refused(const char *kept, const char *const *arguments) {
    const char *before = read_bytes(kept, NULL),
               *folder = text_of("%.*s", (int)(strrchr(kept, '/') - kept), kept);
    const int entries = count_entries(folder);
    assert_contains(expect_status(2, finish_program(start_program(arguments, NULL))).err, "overwrite");
    assert_string_equal(read_bytes(kept, NULL), before);
    assert_int_equal(count_entries(folder), entries);
}

static void side_files_spare_the_inputs_too(void **state) {
    (void)state;
    const char *scene = write_card(scratch_path("side/card.gltf"), (card){0}),
               *out = scratch_path("side/c.gltf");
    const char *side = write_text(scratch_path("side/c.omm.bin"), "level: 2\n"), *dapple = dapple_program();
    assert_refused(side, ARGUMENTS(dapple, "bake", scene, "-o", out, "-c", side));
    assert_refused(side, ARGUMENTS(dapple, "bake", scene, "-o", out, "--depfile", side));
    const char *described = write_text(scratch_path("side/micromaps.json"), "{\"level\": 2}");
    assert_refused(described,
                   ARGUMENTS(dapple, "export", scene, "-o", scratch_path("side/"), "-c", described));
    const char *mask = scratch_path("side/mask/leaf.png");
    write_card(scratch_path("side/mask/card.gltf"), (card){0});
    const char *config = write_text(scratch_path("side/mask/c.yaml"), "alpha-image: leaf.png\n");
    assert_refused(mask, ARGUMENTS(dapple, "bake", scene, "-o", out, "-c", config, "--depfile", mask));
}

static void no_scene_overwrites_what_another_reads(void **state) {
    (void)state;
    const char *writer = write_card(scratch_path("both/a.gltf"), (card){0}),
               *reader = write_card(scratch_path("both/b.gltf"), (card){0});
    const char *buffer = scratch_path("both/out/a.omm.bin"), *folder = scratch_path("both/out/");
    write_text(buffer, "");
    assert_int_equal(unlink(buffer) | link(scratch_path("both/card.bin"), buffer), 0);
    edit_gltf(reader, "buffers.0", "uri", json_string("out/a.omm.bin"));
    assert_refused(buffer,
                   ARGUMENTS(dapple_program(), "bake", writer, reader, "-o", folder, "--format=gltf"));
    assert_refused(buffer,
                   ARGUMENTS(dapple_program(), "bake", reader, writer, "-o", folder, "--format=gltf"));
    /* Even if the reader is damaged. */
    assert_int_equal(unlink(scratch_path("both/card.bin")), 0);
    edit_gltf(reader, "accessors.0", "bufferView", json_integer(99));
    assert_refused(buffer,
                   ARGUMENTS(dapple_program(), "bake", writer, reader, "-o", folder, "--format=gltf"));
}

static void an_input_that_is_cut_short_meanwhile_is_an_error(void **state) {
    (void)state;
    skip_for_windows();
    const char *scene = scratch_path("cut.glb"), *pipe = scratch_path("pipe.glb");
    run_dapple(0, "bake", DAPPLE_EXAMPLE_TREE, "-o", scene, "--level=1");
    /* The output is a pipe, which holds the command up halfway through copying the scene. */
    assert_int_equal(mkfifo(pipe, 0600), 0);
    const pid_t process =
        start_program(ARGUMENTS(dapple_program(), "bake", scene, "-o", pipe, "--level=1"), NULL);
    FILE *output = fopen(pipe, "rb");
    assert_int_equal(truncate(scene, 100), 0);
    while (fgetc(output) != EOF)
        continue;
    fclose(output);
    assert_contains(expect_status(2, finish_program(process)).err, "cut.glb: it changed");
}

static void two_scenes_never_share_an_output(void **state) {
    (void)state;
    const char *scene = write_card(scratch_path("twin/card.gltf"), (card){0}),
               *twin = scratch_path("twin/card.glb");
    run_dapple(0, "bake", scene, "-o", twin);
    assert_contains(run_dapple(2, "bake", scene, twin, "-o", scratch_path("twins")).err,
                    "overwrite the bake of");
    assert_contains(run_dapple(2, "bake", scene, twin, "-o", scratch_path("twin")).err,
                    "overwrite the input");
}

static void a_read_only_file_stays(void **state) {
    (void)state;
    const char *out = write_text(scratch_path("not checked out.glb"), "earlier");
    assert_int_equal(chmod(out, 0444), 0);
    const pid_t process =
        start_program(ARGUMENTS(dapple_program(), "bake", DAPPLE_EXAMPLE_TREE, "-o", out), obey_permissions);
    assert_contains(expect_status(2, finish_program(process)).err, "Permission denied");
    assert_string_equal(read_bytes(out, NULL), "earlier");
}

static void an_unwritable_depfile_is_refused_before_any_bake_is_written(void **state) {
    (void)state;
    const char *scene = write_card(scratch_path("early/card.gltf"), (card){0}),
               *folder = scratch_path("early");
    const char *locked = write_text(scratch_path("early/locked.d"), "earlier");
    assert_int_equal(chmod(locked, 0444), 0);
    const int entries = count_entries(folder);
    const char *const depfiles[] = {locked, folder, scratch_path("early/card.bin/a.d"),
                                    scratch_path("early/new/"), NULL};
    for (const char *const *depfile = depfiles; *depfile; depfile++) {
        const pid_t process = start_program(ARGUMENTS(dapple_program(), "bake", scene, "-o",
                                                      scratch_path("early/out/a.glb"), "--depfile", *depfile),
                                            obey_permissions);
        assert_contains(expect_status(2, finish_program(process)).err, *depfile);
        assert_int_equal(count_entries(folder), entries);
    }
}

static void outside_files_are_copied_only_on_request(void **state) {
    (void)state;
    const char *scene = write_card(scratch_path("home/scene/card.gltf"), (card){.image = "../private.png"});
    const char *closed = scratch_path("home/closed.glb"), *open = scratch_path("home/open.glb");
    run_dapple(0, "bake", scene, "-o", closed);
    run_dapple(0, "bake", scene, "-o", open, "--allow-outside-files");
    run_dapple(0, "verify", closed);
    assert_int_equal(unlink(scratch_path("home/private.png")), 0);
    assert_contains(run_dapple(2, "verify", closed).err, "private.png");
    run_dapple(0, "verify", open);
}

static void outside_images_are_drawn_only_on_request(void **state) {
    (void)state;
    const char *scene = write_card(scratch_path("desk/scene/card.gltf"), (card){.image = "../private.png"});
    const char *baked = scratch_path("desk/card.dapple"), *page = scratch_path("desk/out/page.html"),
               *pictures = scratch_path("desk/out");
    run_dapple(0, "bake", scene, "-o", baked);
    assert_contains(run_dapple(2, "report", scene, "-o", page).err, "private.png lies outside");
    assert_contains(run_dapple(2, "inspect", scene, "--pack", baked, "--png", pictures).err,
                    "--allow-outside-files");
    run_dapple(2, "render", scene, "-o", scratch_path("desk/out/card.png"));
    assert_int_not_equal(access(pictures, F_OK), 0);
    run_dapple(0, "report", scene, "--render-width", "16");
    run_dapple(0, "report", scene, "--render-width", "16", "-o", page, "--allow-outside-files");
    run_dapple(0, "inspect", scene, "--pack", baked, "--png", pictures, "--allow-outside-files");
}

static int terminal = -1;

static void use_terminal(void) {
    setenv("TERM", "xterm", 1);
    signal(SIGINT, SIG_DFL);
    dup2(open(ptsname(terminal), O_WRONLY | O_NOCTTY), STDERR_FILENO);
}

static void progress_shows_and_ctrl_c_loses_nothing(void **state) {
    (void)state;
    /* Far more work than any machine gets through before it shows progress. */
    enum {
        SCENES = 500,
        OPTIONS = 7
    };
    const char *folder = scratch_path("stopped/");
    const char *arguments[OPTIONS + SCENES + 1] = {dapple_program(),  "bake",       "-o",         folder,
                                                   "--format=dapple", "--level=11", "--threads=2"};
    for (int i = 0; i < SCENES; i++) {
        arguments[OPTIONS + i] = scratch_path("%d.glb", i);
        assert_int_equal(symlink(DAPPLE_EXAMPLE_TREE, arguments[OPTIONS + i]), 0);
        write_text(text_of("%s%d.dapple", folder, i), "earlier");
    }
    terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const pid_t process = start_program(arguments, use_terminal);
    /* The progress line has a percentage. */
    for (char shown = 0; shown != '%';)
        assert_int_equal(read(terminal, &shown, 1), 1);
    kill(process, SIGINT);
    /* The first is the low byte of STATUS_CONTROL_C_EXIT. */
    expect_status(dapple_is_for_windows() ? 0x3a : 128 + SIGINT, finish_program(process));
    close(terminal);

    assert_int_equal(count_entries(folder), SCENES);
    int untouched = 0;
    for (int i = 0; i < SCENES; i++) {
        const char *pack = text_of("%s%d.dapple", folder, i);
        if (strcmp(read_bytes(pack, NULL), "earlier") == 0)
            untouched++;
        else
            run_dapple(0, "inspect", pack);
    }
    assert_true(untouched > 0);
}

static void print_to_full_disk(void) {
    dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO);
}

static void a_lost_result_is_an_error(void **state) {
    (void)state;
    const pid_t process = start_program(ARGUMENTS(dapple_program(), "inspect", DAPPLE_EXAMPLE_TREE, "--json"),
                                        print_to_full_disk);
    assert_contains(expect_status(2, finish_program(process)).err, "standard output");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_that_runs_out_of_room_loses_nothing),
        cmocka_unit_test(a_read_only_folder_loses_nothing),
        cmocka_unit_test(a_read_only_file_stays),
        cmocka_unit_test(an_unwritable_depfile_is_refused_before_any_bake_is_written),
        cmocka_unit_test(no_input_is_overwritten_under_any_name),
        cmocka_unit_test(side_files_spare_the_inputs_too),
        cmocka_unit_test(no_scene_overwrites_what_another_reads),
        cmocka_unit_test(an_input_that_is_cut_short_meanwhile_is_an_error),
        cmocka_unit_test(two_scenes_never_share_an_output),
        cmocka_unit_test(outside_files_are_copied_only_on_request),
        cmocka_unit_test(outside_images_are_drawn_only_on_request),
        cmocka_unit_test(progress_shows_and_ctrl_c_loses_nothing),
        cmocka_unit_test(a_lost_result_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
