#include "base/memory.h"
#include "support/files.h"
#include "support/test.h"

#include <dapple/settings.h>

#include <string.h>

#define LEVEL_2 "\"maxOpacity2StateSubdivisionLevel\": "
#define LEVEL_4 "\"maxOpacity4StateSubdivisionLevel\": "
#define EXT "\"VkPhysicalDeviceOpacityMicromapPropertiesEXT\": {" LEVEL_2 "12, " LEVEL_4 "7}"
#define KHR                                                                           \
    "\"VkPhysicalDeviceOpacityMicromapPropertiesKHR\": {" LEVEL_2 "9, " LEVEL_4 "8, " \
    "\"maxOpacityLossy4StateSubdivisionLevel\": 16, \"maxMicromapTriangles\": 8589934592}"

/* The shape of `vulkaninfo --json`, with its tabs and its numbers above 2^63. */
static const char *vulkaninfo(const char *properties) {
    return text_of(
        "{\n\t\"$schema\": \"profiles-0.8-latest.json\",\n\t\"capabilities\": {\n\t\t\"device\": {\n"
        "\t\t\t\"properties\": {\n\t\t\t\t\"VkPhysicalDeviceTimelineSemaphoreProperties\": {\n"
        "\t\t\t\t\t\"maxTimelineSemaphoreValueDifference\": 18446744073709551615\n\t\t\t\t},\n"
        "\t\t\t\t%s\n\t\t\t},\n\t\t\t\"queueFamiliesProperties\": [[], {}]\n\t\t}\n\t},\n"
        "\t\"profiles\": {}\n}\n",
        properties);
}

static void assert_limits(const char *text, uint32_t two, uint32_t four, uint32_t lossy, uint64_t records) {
    dapple_limits limits = {0};
    assert_ok(dapple_profile_read(text, strlen(text), "gpu.json", &limits, &error));
    assert_int_equal(limits.max_2_state_level, two);
    assert_int_equal(limits.max_4_state_level, four);
    assert_int_equal(limits.max_lossy_level, lossy);
    assert_int_equal(limits.max_records, records);
}

static void the_examples_read(void **state) {
    (void)state;
    assert_limits(read_bytes(DAPPLE_EXAMPLES "/devices/khr-minimum.json", NULL), 3, 3, 3, 1 << 27);
    const char *example = read_bytes(DAPPLE_EXAMPLES "/devices/level-8.json", NULL);
    assert_limits(example, 9, 8, 10, 1 << 28);
    assert_limits(text_of("\xef\xbb\xbf%s\r\n", example), 9, 8, 10, 1 << 28);
}

static void vulkaninfo_reads(void **state) {
    (void)state;
    assert_limits(vulkaninfo(EXT), 12, 7, 7, dapple_no_limits().max_records);
    assert_limits(vulkaninfo(KHR), 9, 8, 12, (uint64_t)1 << 33);
    assert_limits(vulkaninfo(EXT "," KHR), 9, 7, 12, (uint64_t)1 << 33);
}

static void the_lowest_of_a_repeated_key_holds(void **state) {
    (void)state;
    assert_limits("{" LEVEL_2 "3," LEVEL_4 "9," LEVEL_2 "5," LEVEL_4 "4,"
                  "\"deviceName\": \"maxMicromapTriangles\"}",
                  3, 4, 4, dapple_no_limits().max_records);
}

static void written_profiles_read_back(void **state) {
    (void)state;
    dapple_limits cases[] = {dapple_no_limits(), dapple_no_limits()};
    cases->max_2_state_level = 4;
    cases->max_4_state_level = 5;
    cases->max_lossy_level = 6;
    cases->max_records = 7;
    for (size_t i = 0; i < DP_COUNT(cases); i++) {
        char *json = NULL;
        assert_ok(dapple_profile_write(&cases[i], i ? NULL : "A \"GPU\"\n\xff\x7f", NULL, &json, &error));
        assert_limits(json, cases[i].max_2_state_level, cases[i].max_4_state_level, cases[i].max_lossy_level,
                      cases[i].max_records);
        dapple_text_destroy(json, NULL);
    }
}

static void bad_profiles_get_a_remedy(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {vulkaninfo("\"VkPhysicalDeviceProperties\": {}"), "--json=N"},
        {"", "vulkaninfo --json -o FILE"},
        {"[1]", "no micromap limits here"},
        {"{" LEVEL_2 "3}", "maxOpacity4StateSubdivisionLevel is missing"},
        {"{" LEVEL_2 "3,\n" LEVEL_4 "-1}",
         "gpu.json: line 2: maxOpacity4StateSubdivisionLevel must be a whole number"},
        {"{" LEVEL_2 "3," LEVEL_4 "3, \"maxMicromapTriangles\": 0}", "1 or more"},
        {"{" LEVEL_2 "3," LEVEL_4 "3,\n\"maxMicromapTriangle\": 9}",
         "unknown key \"maxMicromapTriangle\". Did"},
        {"{" LEVEL_2 "3," LEVEL_4 "3,\n\"records\": 9}", "unknown key \"records\""},
        {"{" LEVEL_2 "3," LEVEL_4 "3", "gpu.json: line 1"},
        {"{" LEVEL_2 "3," LEVEL_4 "3, \"subTexelPrecisionBits\": 3}", "4 or more"},
        {"{\"dappleProfile\": 2}", "from a later Dapple"}};
    for (size_t i = 0; i < DP_COUNT(cases); i++) {
        dapple_error error = {0};
        dapple_limits limits;
        if (dapple_profile_read(cases[i][0], strlen(cases[i][0]), "gpu.json", &limits, &error) == DAPPLE_OK ||
            !strstr(error.message, cases[i][1]))
            fail_msg("%s\ngave: %s", cases[i][0], error.message);
    }
}

static void deep_nesting_is_refused(void **state) {
    (void)state;
    static char text[100000] = "{\"a\": ";
    memset(text + 6, '[', sizeof text - 6);
    dapple_limits limits;
    assert_int_equal(dapple_profile_read(text, sizeof text, "gpu.json", &limits, NULL), DAPPLE_ERROR_LIMIT);
}

static void any_json_reads(void **state) {
    (void)state;
    static const char *const names[] = {"\\ud83d\\udd27", "\\udd27 alone", "\\u0000\\/\\b",
                                        "\x7f\xc2\x85 caf\xe9", "\\\\ud800"};
    for (size_t i = 0; i < DP_COUNT(names); i++)
        assert_limits(text_of("\t{\"a\":{\"%s\"\n:\n\"%s\"},\"%02000d\":[{" LEVEL_2
                              "5e0,\"\\u006daxOpacity4StateSubdivisionLevel\":4.0}]}",
                              names[i], names[i], 0),
                      5, 4, 4, dapple_no_limits().max_records);
}

static void utf_16_and_quoted_numbers_read(void **state) {
    (void)state;
    const char *text = "{" LEVEL_2 "5, " LEVEL_4 "\"4\"}\r\n";
    for (size_t big = 0; big < 2; big++) {
        uint8_t wide[256] = {big ? 0xfe : 0xff, big ? 0xff : 0xfe};
        for (size_t i = 0; text[i]; i++)
            wide[2 + 2 * i + big] = (uint8_t)text[i];
        dapple_limits limits = {0};
        assert_ok(dapple_profile_read(wide, 2 + 2 * strlen(text), NULL, &limits, &error));
        assert_int_equal(limits.max_4_state_level, 4);
    }
}

static void the_filters_precision_is_read_and_written(void **state) {
    (void)state;
    for (uint32_t bits = 4; bits <= 16; bits *= 2) {
        const char *text = vulkaninfo(text_of(EXT ", \"limits\": {\"subTexelPrecisionBits\": %u}", bits));
        dapple_limits limits = {0};
        char *json = NULL;
        assert_ok(dapple_profile_read(text, strlen(text), NULL, &limits, &error));
        assert_ok(dapple_profile_write(&limits, NULL, NULL, &json, &error));
        assert_ok(dapple_profile_read(json, strlen(keep_until_exit(json)), NULL, &limits, &error));
        assert_int_equal(limits.fraction_bits, DP_MIN(bits, 8));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_examples_read),
        cmocka_unit_test(vulkaninfo_reads),
        cmocka_unit_test(the_lowest_of_a_repeated_key_holds),
        cmocka_unit_test(written_profiles_read_back),
        cmocka_unit_test(bad_profiles_get_a_remedy),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(any_json_reads),
        cmocka_unit_test(utf_16_and_quoted_numbers_read),
        cmocka_unit_test(the_filters_precision_is_read_and_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
