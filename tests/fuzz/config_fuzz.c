/* Any config that is accepted gives a valid material, and survives being written and read back. */
#include "base/memory.h"
#include "fuzz/fuzz.h"

#include <dapple/settings.h>

#include <string.h>

static const char *const names[] = {"Leaf", NULL, "Bl\xc3\xa4tter*"};

static void check_message(void *user, const char *message) {
    (void)user;
    FUZZ_REQUIRE(strstr(message, "no material"));
}

static void check_materials(const dapple_settings *settings) {
    for (uint32_t i = 0; i < DP_COUNT(names); i++) {
        dapple_material material = dapple_mask_material(NULL, 0.5f);
        FUZZ_REQUIRE(dapple_settings_resolve(settings, i, names[i], &material).priority > 0);
        FUZZ_REQUIRE(material.level <= DAPPLE_MAX_LEVEL &&
                     material.transparent_below <= material.opaque_from);
        FUZZ_REQUIRE(material.sampler.first_mip <= material.sampler.last_mip &&
                     material.sampler.last_mip < DAPPLE_MAX_MIPS);
    }
    FUZZ_REQUIRE(dapple_settings_bake_options(settings).max_unknown <= 1);
    dapple_settings_unmatched(settings, names, DP_COUNT(names), check_message, NULL);
}

/* Gives what the settings write, or NULL if they were refused. */
static char *read_and_write(const void *text, size_t size) {
    dapple_error error = {0};
    dapple_settings *settings;
    char *json = NULL;
    FUZZ_REQUIRE(dapple_settings_create(&fuzz_host, &settings, NULL) == DAPPLE_OK);
    if (fuzz_accepted(dapple_settings_read(settings, text, size, "config.yaml", &error), &error)) {
        check_materials(settings);
        fuzz_accepted(dapple_settings_write(settings, "config.yaml", &fuzz_host, &json, &error), &error);
    }
    dapple_settings_destroy(settings);
    return json;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *json = read_and_write(data, size);
    char *again = json ? read_and_write(json, strlen(json)) : NULL;
    FUZZ_REQUIRE(!json || (again && strcmp(json, again) == 0));
    dapple_text_destroy(json, &fuzz_host);
    dapple_text_destroy(again, &fuzz_host);
    return 0;
}

void fuzz_seeds(void (*add)(const void *data, size_t size)) {
    static const char *const seeds[] = {
        "level: auto\nblend: auto\nmax-level: 10 # cap\nbudget: 1.5MiB\nmax-unknown: 5%\nvariant: "
        "'Autumn'\nmips: 0-3\n",
        "materials:\n  - name: \"L*f\"\n    thresholds: [0.2, 0.8]\n    wrap: [clamp, mirror-once]\n"
        "  - index: [1, 2]\n    alpha-image: maps\\leaf.tga\n    alpha-channel: red\n    skip: no\n",
        "{\"states\": 2, \"device-records\": 100, \"materials\": [{\"name\": [\"Bl?tter\\\\*\"], \"cutoff\": "
        "0.3,"
        " \"texels-per-edge\": 4, \"priority\": 1e2, \"blend\": \"mask\", \"mips\": \"all\"}]}"};
    for (size_t i = 0; i < DP_COUNT(seeds); i++)
        add(seeds[i], strlen(seeds[i]));
}
