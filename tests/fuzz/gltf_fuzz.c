/* Loads a scene for each purpose, and then does all that can be done with it. What it writes must load, and
 * be fresh. */
#include "base/memory.h"
#include "fuzz/fuzz.h"
#include "scene/gltf/open.h"
#include "scene/gltf_builder.h"

/* Enough to reach all of the reader, and few enough to keep each run short. */
#define MOST_TRIANGLES 64

static bool names_other_files(const char *key, json_t *value) {
    const char *text = json_string_value(value);
    if (text && strcmp(key, "uri") == 0)
        return strncmp(text, "data:", 5) != 0 &&
               (strpbrk(text, "/\\") || strcasestr(text, "%2f") || strcasestr(text, "%5c"));
    if (text)
        return strcmp(key, "settings") == 0 && strstr(text, "alpha-image");
    const char *child_key;
    json_t *child;
    json_object_foreach(value, child_key, child) {
        if (names_other_files(child_key, child))
            return true;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        if (names_other_files("", json_array_get(value, i)))
            return true;
    return false;
}

/* Inputs may reach only the files of the harness's own folder. */
static bool is_worth_loading(const char *path) {
    dp_gltf gltf = {.host = fuzz_host};
    dp_gltf_open(&gltf, path);
    const bool worth = !dp_failed(&gltf) && !names_other_files("", gltf.root);
    dp_gltf_close(&gltf);
    return worth;
}

/* Each reaches other parts of the reader. */
static const dapple_settings *settings_for(size_t size) {
    static const char *const configs[] = {
        "", "{blend: auto, materials: [{name: '*', mips: all, cutoff: 0.3}]}",
        "{opaque: mask, blend: mask, alpha-factor: 0.9, ignore-vertex-alpha: true, variant: A}",
        "materials: [{index: 0, alpha-image: leaf.png}, {index: 1, skip: true}]", ""};
    static dapple_settings *made[DP_COUNT(configs)];
    const size_t i = size % DP_COUNT(configs);
    if (!made[i]) {
        FUZZ_REQUIRE(dapple_settings_create(NULL, &made[i], NULL) == DAPPLE_OK);
        FUZZ_REQUIRE(dapple_settings_read(made[i], configs[i], strlen(configs[i]),
                                          scratch_path("fuzz/a.yaml"), NULL) == DAPPLE_OK);
    }
    return made[i];
}

static dapple_scene *try_load(const char *path, dapple_scene_purpose purpose,
                              const dapple_settings *settings) {
    dapple_scene *scene;
    dapple_error error = {0};
    const dapple_scene_options options = {.purpose = purpose, .settings = settings, .weigh_skipped = true};
    fuzz_accepted(dapple_scene_load(path, &options, &fuzz_host, &scene, &error), &error);
    return scene;
}

static bool is_small(const dapple_scene *scene) {
    uint64_t size = 0;
    for (uint32_t p = 0; p < scene->primitive_count; p++)
        size += (uint64_t)scene->primitives[p].triangle_count + scene->primitives[p].instance_count;
    return size <= MOST_TRIANGLES;
}

static void try_stored(dapple_scene *scene) {
    dapple_set *set;
    dapple_error error = {0};
    if (fuzz_accepted(dapple_scene_micromaps(scene, &fuzz_host, &set, &error), &error)) {
        dapple_set *copy = NULL;
        FUZZ_REQUIRE(dapple_set_create(set, &fuzz_host, &copy, NULL) != DAPPLE_ERROR_DATA);
        dapple_set_destroy(copy);
    }
    dapple_set_destroy(set);
}

/* Checking what was just written must find the alpha tests that were baked. */
static void require_fresh(const char *path) {
    dapple_scene *scene = try_load(path, DAPPLE_SCENE_AS_BAKED, NULL);
    dapple_set *set = NULL;
    if (scene && dapple_scene_micromaps(scene, &fuzz_host, &set, NULL) == DAPPLE_OK)
        FUZZ_REQUIRE(dapple_check_fresh(set, scene->meshes, scene->mesh_count, 0, &fuzz_host, NULL) !=
                     DAPPLE_ERROR_DATA);
    dapple_set_destroy(set);
    dapple_scene_destroy(scene);
}

static void try_write(dapple_scene *scene, const char *path) {
    dapple_bake_options options = dapple_default_bake_options();
    options.target.limits.max_2_state_level = options.target.limits.max_4_state_level = 1;
    dapple_set *set;
    dapple_error error = {0};
    const dapple_status baked = dapple_scene_bake(scene, &options, &fuzz_host, &set, &error);
    FUZZ_REQUIRE(baked != DAPPLE_ERROR_ARGUMENT);
    if (!fuzz_accepted(baked, &error))
        return;
    if (fuzz_accepted(dapple_scene_write(scene, set, path, &fuzz_host, &error), &error)) {
        dapple_scene *written = try_load(path, DAPPLE_SCENE_MICROMAPS_ONLY, NULL);
        dapple_set *stored = NULL;
        FUZZ_REQUIRE(written && dapple_scene_micromaps(written, &fuzz_host, &stored, NULL) == DAPPLE_OK);
        FUZZ_REQUIRE(stored->record_count == set->record_count);
        dapple_set_destroy(stored);
        dapple_scene_destroy(written);
        require_fresh(path);
    }
    dapple_set_destroy(set);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *input, *outputs[3];
    if (!input) {
        input = scratch_path("fuzz/input.gltf");
        write_stripe(scratch_path("fuzz/leaf.png"), 4, 8);
        outputs[0] = scratch_path("fuzz/out/a.glb");
        outputs[1] = scratch_path("fuzz/out/a.gltf");
        outputs[2] = scratch_path("fuzz/out/a.omm.bin");
    }
    if (!is_worth_loading(write_bytes(input, data, size)))
        return 0;
    dapple_scene *scene = try_load(input, DAPPLE_SCENE_MICROMAPS_ONLY, NULL);
    const bool quick = !scene || is_small(scene);
    if (scene && quick)
        try_stored(scene);
    dapple_scene_destroy(scene);
    scene = quick
                ? try_load(input, size % 3 ? DAPPLE_SCENE_TO_BAKE : DAPPLE_SCENE_AS_BAKED, settings_for(size))
                : NULL;
    if (scene) {
        const dapple_geometry *geometry;
        dapple_error error = {0};
        fuzz_accepted(dapple_scene_geometry(scene, &fuzz_host, &geometry, &error), &error);
        if (size % 3)
            try_write(scene, outputs[size % 2]);
        else
            try_stored(scene);
    }
    dapple_scene_destroy(scene);
    for (int i = 0; i < 3; i++)
        remove(outputs[i]);
    return 0;
}
