#include "base/bits.h"
#include "base/memory.h"
#include "scene/settings/resolve.h"
#include "support/failing_allocator.h"
#include "support/files.h"

#include <dapple/settings.h>

#include <string.h>

#define EXAMPLE DAPPLE_EXAMPLES "/config.yaml"

typedef struct resolved {
    dapple_material material;
    dapple_material_settings scene;
} resolved;

static dapple_settings *latest;

/* They live until the next call. */
static dapple_settings *read_sized(const char *text, size_t size, const char *path) {
    dapple_settings_destroy(latest);
    assert_ok(dapple_settings_create(NULL, &latest, &error));
    assert_ok(dapple_settings_read(latest, text, size, path, &error));
    return latest;
}

static dapple_settings *read_config(const char *text) {
    return read_sized(text, strlen(text), "art/bake.yaml");
}

static resolved resolve(const dapple_settings *settings, uint32_t index, const char *name) {
    resolved result = {.material = dapple_mask_material(NULL, 0.5f)};
    result.scene = dapple_settings_resolve(settings, index, name, &result.material);
    return result;
}

static const char *written(const dapple_settings *settings, const char *path) {
    char *json = NULL;
    assert_ok(dapple_settings_write(settings, path, NULL, &json, &error));
    return keep_until_exit(json);
}

static void assert_is_the_example(const dapple_settings *settings) {
    assert_int_equal(dapple_settings_bake_options(settings).target.max_bytes, 8 << 20);
    assert_true(dapple_settings_bake_options(settings).max_unknown < 0);
    resolved got = resolve(settings, 0, "Bark");
    assert_true(got.material.level_rule == DAPPLE_LEVEL_BY_VALUE && got.material.level == 10);
    assert_true(got.scene.priority == 1 && !got.scene.skip && !got.scene.alpha_image);
    got = resolve(settings, 0, "Leaves.001");
    assert_true(got.scene.priority == 4 && got.material.sampler.first_mip == 0 &&
                got.material.sampler.last_mip == 2);
    got = resolve(settings, 0, "Fern_03");
    assert_true(got.material.level_rule == DAPPLE_LEVEL_BY_FOOTPRINT && got.material.texels_per_edge == 4);
    assert_true(got.material.level == 10 && got.scene.blend == DAPPLE_BLEND_MASK);
    got = resolve(settings, 0, "Fence");
    assert_true(got.material.level_rule == DAPPLE_LEVEL_FIXED && got.material.level == 6);
    assert_int_equal(got.material.format, DAPPLE_FORMAT_2_STATE);
    got = resolve(settings, 0, "Dissolve");
    assert_true(got.material.transparent_below == 0.2f && got.material.opaque_from == 0.8f);
    got = resolve(settings, 0, "Hair");
    assert_non_null(strstr(got.scene.alpha_image, "textures/hair_opacity.tga"));
    assert_true(got.scene.alpha_channel == DAPPLE_CHANNEL_RED && got.material.opaque_from == 0.3f);
    assert_true(got.material.sampler.wrap_u == DAPPLE_WRAP_CLAMP &&
                got.material.sampler.wrap_v == DAPPLE_WRAP_REPEAT);
    assert_false(resolve(settings, 0, "Curtain").material.allow_opaque);
    got = resolve(settings, 0, "Bush");
    assert_true(got.scene.opaque_as_mask && got.scene.alpha_factor == 1 && got.scene.ignore_vertex_alpha);
    assert_int_equal(got.scene.blend, DAPPLE_BLEND_AUTO);
    assert_true(resolve(settings, 7, NULL).scene.skip);
}

static void the_example_does_what_it_says(void **state) {
    (void)state;
    assert_is_the_example(read_config(read_bytes(EXAMPLE, NULL)));
}

static void the_example_as_windows_saves_it(void **state) {
    (void)state;
    const char *clean = read_bytes(EXAMPLE, NULL);
    for (size_t width = 1; width <= 2; width++) {
        char *text = keep_until_exit(calloc(strlen(clean), 4)),
             *at = stpcpy(text, width == 1 ? "\xef\xbb\xbf" : "\xff\xfe");
        for (const char *c = clean; *c; c++, at += width) {
            if (*c == '\n') {
                *at = '\r';
                at += width;
            }
            *at = (char)(*c == '/' ? '\\' : *c);
        }
        assert_is_the_example(read_sized(text, (size_t)(at - text), "config.yaml"));
    }
}

static void the_other_keys_arrive(void **state) {
    (void)state;
    const dapple_settings *settings = read_config(
        "{filter: Nearest, wrap: mirror-once, border-alpha: .25, mips: all, half-uvs: yes,"
        " fraction-bits: 4, source: compressed, alpha-tolerance: 1e-2, max-unknown: 12.5 %, merge: off,"
        " byte-indices: true, lossy: true, variant: Autumn, budget: none, device-2-state-level: 7,"
        " device-4-state-level: 5, device-lossy-level: 6, device-records: 1000}");
    const resolved got = resolve(settings, 0, NULL);
    const dapple_sampler sampler = got.material.sampler;
    assert_true(sampler.filter == DAPPLE_FILTER_NEAREST && sampler.wrap_u == DAPPLE_WRAP_MIRROR_ONCE &&
                sampler.wrap_v == DAPPLE_WRAP_MIRROR_ONCE && sampler.border_alpha == 0.25f);
    assert_true(sampler.first_mip == 0 && sampler.last_mip == 15 && sampler.half_uvs &&
                sampler.fraction_bits == 4);
    assert_true(got.scene.source == DAPPLE_SOURCE_COMPRESSED && got.scene.alpha_tolerance == 0.01f);
    const dapple_bake_options options = dapple_settings_bake_options(settings);
    const dapple_limits limits = options.target.limits;
    assert_true(options.max_unknown == 0.125f && options.target.max_bytes == DAPPLE_NO_BUDGET);
    assert_true(!options.target.merge && options.target.byte_indices && options.target.lossy);
    assert_true(limits.max_2_state_level == 7 && limits.max_4_state_level == 5 &&
                limits.max_lossy_level == 6 && limits.max_records == 1000);
    assert_string_equal(dapple_settings_variant(settings), "Autumn");
    assert_string_equal(
        dapple_settings_variant(read_config("{\"variant\": \"\\u00e9\\uD83C\\udf32 \\\\ud83c\"}")),
        "\xc3\xa9\xf0\x9f\x8c\xb2 \\ud83c");
}

static void no_settings_change_nothing(void **state) {
    (void)state;
    static const char *const empty[] = {"", "# a comment\n", "---\n", "materials:\n", "{}"};
    for (size_t i = 0; i < DP_COUNT(empty); i++)
        assert_string_equal(written(read_config(empty[i]), NULL), written(NULL, NULL));
    const resolved got = resolve(NULL, 0, "Leaf");
    assert_true(got.scene.priority == 1 && got.scene.alpha_channel == DAPPLE_CHANNEL_AUTO);
    assert_true(got.material.opaque_from == 0.5f && !dapple_settings_variant(NULL));
}

static void later_settings_win(void **state) {
    (void)state;
    dapple_settings *settings = read_config("materials:\n"
                                            "  - {name: 'a*', level: 8, cutoff: 0.1}\n"
                                            "  - {name: ab, max-level: 3, thresholds: [0.2, 0.3]}\n"
                                            "  - {name: ac, level: auto}\n"
                                            "texels-per-edge: 3\n"
                                            "max-level: 5\n");
    assert_ok(dapple_settings_set(settings, "level", "4", &error));
    assert_ok(dapple_settings_set(settings, "mips", "1-3", &error));
    const dapple_material other = resolve(settings, 0, "b").material,
                          ab = resolve(settings, 0, "ab").material;
    assert_true(other.level_rule == DAPPLE_LEVEL_FIXED && other.level == 4 && other.sampler.first_mip == 1);
    assert_int_equal(resolve(settings, 0, "a").material.level, 8);
    assert_true(ab.level == 3 && ab.transparent_below == 0.2f && ab.opaque_from == 0.3f);
    assert_int_equal(resolve(settings, 0, "ac").material.level_rule, DAPPLE_LEVEL_BY_VALUE);
    assert_int_equal(dapple_settings_set(settings, "level", "13", NULL), DAPPLE_ERROR_ARGUMENT);
    assert_int_equal(resolve(settings, 0, "b").material.level, 4);
}

static void patterns_match_whole_names(void **state) {
    (void)state;
    static const struct {
        const char *pattern, *name;
        bool matches;
    } cases[] = {{"Leaf", "Leaf2", false},
                 {"Leaf", "leaf", false},
                 {"*eaf*", "Oak/Leaf.001", true},
                 {"*", NULL, true},
                 {"a*b*c", "abxbcxc", true},
                 {"a*b", "abx", false},
                 {"Bl?tter", "Blätter", true},
                 {"Bl??tter", "Blätter", false},
                 {"Leaf [LOD0]", "Leaf [LOD0]", true},
                 {"a\\*", "a*", true},
                 {"a\\*", "ab", false},
                 {"a\\b*", "a\\bc", true},
                 {"007", "007", true},
                 {"null", "null", true}};
    for (size_t i = 0; i < DP_COUNT(cases); i++) {
        const char *config = text_of("materials: [{name: '%s', skip: true}]", cases[i].pattern);
        if (resolve(read_config(config), 0, cases[i].name).scene.skip != cases[i].matches)
            fail_msg("%s", config);
        assert_int_equal(dapple_settings_unmatched(latest, &cases[i].name, 1, NULL, NULL), !cases[i].matches);
    }
}

static void collect(void *user, const char *message) {
    *(const char **)user = text_of("%s%s\n", *(const char **)user, message);
}

static void what_matches_nothing_is_named(void **state) {
    (void)state;
    const char *names[] = {"Leaves", NULL, "Bark"}, *messages = "";
    read_config("materials:\n- name:\n  - Bark\n  - leafs\n- name: 'Grass*'\n- index: [2, 3]\n");
    assert_int_equal(dapple_settings_unmatched(latest, names, 3, collect, &messages), 3);
    assert_string_equal(messages,
                        "art/bake.yaml:4: no material matches \"leafs\". Did you mean \"Leaves\"?\n"
                        "art/bake.yaml:5: no material matches \"Grass*\"\n"
                        "art/bake.yaml:6: no material has index 3: the scene has 3, counted from 0\n");
}

static void mistakes_get_a_line_and_a_remedy(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"level: 3\nmax_level: 4", "2: unknown key \"max_level\". Did you mean \"max-level\"?"},
        {"levle: 3", "Did you mean \"level\"?"},
        {"alphaCutoff: 0.3", "Did you mean \"cutoff\"?"},
        {"material: []", "Did you mean \"materials\"?"},
        {"colour: red", "docs/settings.md lists"},
        {"materials:\n- nmae: a", "2: unknown key \"nmae\". Did you mean \"name\"?"},
        {"level: 13", "1: level must be 0 to 12, or auto, not \"13\""},
        {"level: 2.5", "level must be"},
        {"level: 0x3", "level must be"},
        {"level:\nstates: 4", "1: level must be 0 to 12, or auto, not empty"},
        {"states: 3", "states must be 2 or 4"},
        {"cutoff: 0,5", "cutoff must be a number from 0 to 1, not \"0,5\""},
        {"cutoff: nan", "cutoff must be"},
        {"cutoff: [0.2, 0.4]", "cutoff must be"},
        {"thresholds: [0.7, 0.3]", "the lower first"},
        {"thresholds: [0,3, 0,7]", "not this list"},
        {"mips: 3-1", "a range such as 0-3"},
        {"mips: [all, 3]", "mips must be"},
        {"priority: 0", "priority must be"},
        {"wrap: {u: clamp}", "repeat, mirror, clamp, border or mirror-once"},
        {"skip: maybe", "true or false"},
        {"budget: 8 megs", "a size such as"},
        {"level: 3\nlevel: 4", "2: level is already given on line 1"},
        {"cutoff: 0.3\nthresholds: [0, 1]", "set the same thing"},
        {"materials:\n- name: a\n  budget: 1M", "3: budget holds for the whole bake"},
        {"materials:\n- name: a\n- level: 3\n\n", "3: this rule has no name or index"},
        {"materials:\n- name: a\n  name: b", "3: this rule already has its name"},
        {"materials:\n  Leaf:\n    level: 3", "materials must be a list of rules"},
        {"materials:\n- name: *Leaf", "2: aliases are not read. Put a pattern that starts with * in quotes"},
        {"materials:\n- name: *", "in quotes"},
        {"materials:\n- index: -1", "index must be"},
        {"materials:\n\t- name: a", "2: found character that cannot start any token. Indent with spaces"},
        {"alpha-image: \"maps\\leaf.png\"", "Write a path with /"},
        {"alpha-image: \"maps\\new.png\"", "Write a path with /"},
        {"materials: [{name: \"a\\x85\"}]", "name holds a control character"},
        {"```yaml\nlevel: 3\n```", "1: found character that cannot start any token. Remove any ```"},
        {"variant: \"\\ud83c\\udf32\"", "Write the character itself"},
        {"level = 3", "a config is YAML"},
        {"level: 3\n---\nlevel: 4", "3: a second document"},
        {"level: 3\nvariant: Bl\xe4tter", "2: invalid trailing UTF-8 octet. Save the file as UTF-8"}};
    for (size_t i = 0; i < DP_COUNT(cases); i++) {
        dapple_error error = {0};
        dapple_settings_read(read_config(""), cases[i][0], strlen(cases[i][0]), "a.yaml", &error);
        if (error.status != DAPPLE_ERROR_DATA || strncmp(error.message, "a.yaml:", 7) != 0 ||
            !strstr(error.message, cases[i][1]))
            fail_msg("%s\ngave: %s", cases[i][0], error.message);
    }
}

static void written_settings_read_back_from_another_folder(void **state) {
    (void)state;
    const char *example = read_bytes(EXAMPLE, NULL), *baked = scratch_path("out/tree.glb");
    const char *json = written(read_sized(example, strlen(example), scratch_path("art/config.yaml")), baked);
    assert_non_null(strstr(json, "\"../art/textures/hair_opacity.tga\""));
    assert_is_the_example(read_sized(json, strlen(json), baked));
    assert_string_equal(written(latest, baked), json);

    assert_string_equal(written(read_config("cutoff: .3"), NULL), "{\"cutoff\": 0.3}");
    assert_string_equal(written(read_config("cutoff: 0.30196078431372547"), NULL),
                        "{\"cutoff\": 0.30196078431372547}");

    json = written(read_config("states: 4\nbudget: 1K"), NULL);
    assert_string_equal(written(read_config("budget: 1024\nstates: '4'"), NULL), json);
    const dapple_limits none = dapple_no_limits();
    dapple_settings_set_limits(latest, &none);
    assert_string_equal(written(latest, NULL), json);
}

static void a_path_that_would_not_read_back_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"alpha-image: ./", "config.yaml"},
                                           {"alpha-image: a.png", "x\\y/config.yaml"},
                                           {"alpha-image: a.png", "x\ny/config.yaml"}};
    for (size_t i = 0; i < DP_COUNT(cases); i++) {
        char *json = NULL;
        read_sized(cases[i][0], strlen(cases[i][0]), cases[i][1]);
        assert_int_equal(dapple_settings_write(latest, "tree.glb", NULL, &json, NULL), DAPPLE_ERROR_ARGUMENT);
    }
}

static void sizes_are_read(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint64_t bytes;
    } good[] = {{"0", 0},          {"4096", 4096},     {"64K", 65536},    {"64k", 65536}, {"1.5MiB", 1572864},
                {"8 MB", 8000000}, {"5G", 5368709120}, {"1.001kB", 1001}, {"12 B", 12}};
    static const char *const bad[] = {"",      "K",     "-1",   "1,5M", "500.000",
                                      "1 000", "8MiBs", "1e30", "inf",  "0x10"};
    uint64_t bytes = 0;
    for (size_t i = 0; i < DP_COUNT(good); i++) {
        assert_ok(dapple_parse_size(good[i].text, &bytes, &error));
        assert_int_equal(bytes, good[i].bytes);
    }
    for (size_t i = 0; i < DP_COUNT(bad); i++)
        assert_int_equal(dapple_parse_size(bad[i], &bytes, NULL), DAPPLE_ERROR_ARGUMENT);
}

static dapple_status read_and_write(const void *text, const dapple_host *host) {
    dapple_settings *settings;
    char *json = NULL;
    DP_TRY(dapple_settings_create(host, &settings, NULL));
    dapple_status status = dapple_settings_read(settings, text, strlen(text), EXAMPLE, NULL);
    if (status == DAPPLE_OK)
        status = dapple_settings_write(settings, "tree.glb", host, &json, NULL);
    dapple_text_destroy(json, host);
    dapple_settings_destroy(settings);
    return status;
}

static void every_allocation_may_fail(void **state) {
    (void)state;
    assert_survives_failed_allocations(read_and_write, read_bytes(EXAMPLE, NULL));
}

static void no_material_gets_more_fraction_bits_than_the_device_has(void **state) {
    (void)state;
    dapple_settings *settings =
        read_config("materials: [{index: 1, fraction-bits: 8}, {index: 2, fraction-bits: 4}]");
    dapple_limits limits = dapple_no_limits();
    limits.fraction_bits = 6;
    dapple_settings_set_limits(settings, &limits);
    settings = read_config(written(settings, NULL));
    for (uint32_t index = 0; index < 3; index++)
        assert_int_equal(resolve(settings, index, NULL).material.sampler.fraction_bits, index == 2 ? 4 : 6);

    dapple_error error;
    char *json;
    dapple_settings_set_limits(settings, &(dapple_limits){.max_4_state_level = 3});
    assert_int_equal(dapple_settings_write(settings, NULL, NULL, &json, &error), DAPPLE_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "dapple_no_limits()"));
}

static bool oracle_matches(const char *pattern, const char *name) {
    if (*pattern == '*')
        return oracle_matches(pattern + 1, name) || (*name && oracle_matches(pattern, name + 1));
    if (!*pattern || !*name)
        return !*pattern && !*name;
    return (*pattern == '?' || *pattern == *name) && oracle_matches(pattern + 1, name + 1);
}

static const char *random_word(uint64_t *seed, const char *letters, uint32_t least) {
    char word[8] = "";
    for (uint32_t i = 0, length = least + random_below(seed, 6); i < length; i++)
        word[i] = letters[random_below(seed, (uint32_t)strlen(letters))];
    return text_of("%s", word);
}

/* With enough rules for the names to be indexed. */
static void the_last_matching_rule_wins_among_many(void **state) {
    (void)state;
    enum {
        RULES = 40,
        NAMES = 60
    };
    for (uint64_t seed = 0, round = 0; round < 50; round++) {
        const char *patterns[RULES], *names[NAMES], *config = "materials:\n";
        for (int r = 0; r < RULES; r++)
            config = text_of("%s- {name: '%s', priority: %d}\n", config,
                             patterns[r] = random_word(&seed, "aaabbbcc*?", 1), r + 2);
        for (int n = 0; n < NAMES; n++)
            names[n] = n ? random_word(&seed, "abc", 0) : NULL;
        dp_key_origins origins[NAMES];
        dp_find_origins(read_config(config), names, NAMES, origins);
        uint64_t matched = 0;
        for (int n = 0; n < NAMES; n++) {
            int expected = 1;
            for (int r = 0; r < RULES; r++)
                if (oracle_matches(patterns[r], n ? names[n] : "")) {
                    expected = r + 2;
                    matched |= UINT64_C(1) << r;
                }
            assert_int_equal(dp_apply_settings(latest, &origins[n], NULL).priority, expected);
        }
        assert_int_equal(dapple_settings_unmatched(latest, names, NAMES, NULL, NULL),
                         RULES - dp_bit_count(matched));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_does_what_it_says),
        cmocka_unit_test(the_example_as_windows_saves_it),
        cmocka_unit_test(the_other_keys_arrive),
        cmocka_unit_test(no_settings_change_nothing),
        cmocka_unit_test(later_settings_win),
        cmocka_unit_test(patterns_match_whole_names),
        cmocka_unit_test(what_matches_nothing_is_named),
        cmocka_unit_test(mistakes_get_a_line_and_a_remedy),
        cmocka_unit_test(written_settings_read_back_from_another_folder),
        cmocka_unit_test(a_path_that_would_not_read_back_is_refused),
        cmocka_unit_test(sizes_are_read),
        cmocka_unit_test(every_allocation_may_fail),
        cmocka_unit_test(no_material_gets_more_fraction_bits_than_the_device_has),
        cmocka_unit_test(the_last_matching_rule_wins_among_many),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    dapple_settings_destroy(latest);
    return failed;
}
