/* Every real model, format sample and hard case, through bake and verify. */
#include "scene/io/path.h"
#include "support/command.h"

#include <ftw.h>

static int scene_count;

static bool must_be_refused(const char *path) {
    return strstr(path, "Compatibility_04") || strstr(path, "Compatibility_05");
}

/* Such a refusal has to name the package. */
static bool needs_what_the_build_lacks(const char *path) {
    if (DP_HAVE_DRACO + DP_HAVE_MESHOPTIMIZER + DP_HAVE_WEBP == 3)
        return false;
    const command_result result = finish_program(
        start_program(ARGUMENTS(dapple_program(), "bake", path, "-o", scratch_path("a.glb")), NULL));
    return result.status == 2 && ((!DP_HAVE_DRACO && strstr(result.err, "Draco")) ||
                                  (!DP_HAVE_MESHOPTIMIZER && strstr(result.err, "meshoptimizer")) ||
                                  (!DP_HAVE_WEBP && strstr(result.err, "libwebp")));
}

static void bake_and_verify(const char *path) {
    const char *const outputs[] = {scratch_path("a.glb"), scratch_path("a.gltf"), scratch_path("a.dapple")};
    /* The many format samples are there for the reader, so one kind of output is enough. */
    const bool sample = strstr(path, "/formats/") != NULL;
    for (int i = 0; i < (sample ? 1 : 3); i++) {
        json_t *baked =
            run_dapple(0, "bake", path, "-o", outputs[i], "--json", "--blend", i == 1 ? "mask" : "exact")
                .json;
        json_t *verdict = i == 2 ? run_dapple(0, "verify", path, "--pack", outputs[i], "--json").json
                                 : run_dapple(0, "verify", outputs[i], "--json").json;
        assert_int_equal(number_at(verdict, "wrong_triangles"), 0);
        assert_int_equal(number_at(verdict, "triangles"), number_at(baked, "triangles"));
        if (!sample)
            assert_true(number_at(baked, "triangles") > 0);
    }
}

static int visit(const char *path, const struct stat *info, int kind) {
    (void)info;
    if (kind != FTW_F || !(dp_path_has_extension(path, ".gltf") || dp_path_has_extension(path, ".glb")))
        return 0;
    print_message("%s\n", path);
    if (must_be_refused(path))
        run_dapple(2, "bake", path, "-o", scratch_path("a.glb"));
    else if (!needs_what_the_build_lacks(path))
        bake_and_verify(path);
    scene_count++;
    return 0;
}

static void walk(const char *folder) {
    scene_count = 0;
    assert_int_equal(ftw(test_data_path("%s", folder), visit, 8), 0);
    assert_true(scene_count > 0);
}

static void models(void **state) {
    (void)state;
    walk("corpus/models");
}

static void formats(void **state) {
    (void)state;
    walk("corpus/formats");
}

static void cases(void **state) {
    (void)state;
    walk("cases");
}

int main(int argc, char **argv) {
    if (!test_data_path("."))
        return TEST_SKIPPED;
    const struct CMUnitTest small[] = {cmocka_unit_test(formats), cmocka_unit_test(cases)};
    const struct CMUnitTest large[] = {cmocka_unit_test(models)};
    if (argc > 1 && strcmp(argv[1], "models") == 0)
        return cmocka_run_group_tests(large, NULL, NULL);
    return cmocka_run_group_tests(small, NULL, NULL);
}
