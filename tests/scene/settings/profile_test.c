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
        {vulkaninfo("\"VkPhysicalDeviceProperties\": {}"), "the device has no micromap extension"},
        {"", "vulkaninfo --json -o FILE"},
        {"[1]", "a profile is a JSON object"},
        {"{" LEVEL_2 "3}", "maxOpacity4StateSubdivisionLevel is missing"},
        {"{" LEVEL_2 "3,\n" LEVEL_4 "-1}",
         "gpu.json:2: maxOpacity4StateSubdivisionLevel must be a whole number"},
        {"{" LEVEL_2 "3," LEVEL_4 "3, \"maxMicromapTriangles\": 0}", "1 or more"},
        {"{" LEVEL_2 "3," LEVEL_4 "3,\n\"maxMicromapTriangle\": 9}",
         "2: unknown key \"maxMicromapTriangle\". Did"},
        {"{" LEVEL_2 "3," LEVEL_4 "3,\n\"records\": 9}", "2: unknown key \"records\""},
        {"{" LEVEL_2 "3," LEVEL_4 "3", "gpu.json:2: did not find"},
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_examples_read), cmocka_unit_test(vulkaninfo_reads),
        cmocka_unit_test(written_profiles_read_back), cmocka_unit_test(bad_profiles_get_a_remedy),
        cmocka_unit_test(deep_nesting_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
