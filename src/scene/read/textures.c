#include "scene/read/textures.h"

#include "base/hash.h"
#include "base/keys.h"
#include "base/mesh_arrays.h"
#include "scene/io/path.h"
#include "scene/read/recipe.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct texture_use {
    const dp_scene_image *image;
    uint32_t first_mip, last_mip;
    uint16_t filter, from_settings;
    uint32_t transcode;
} texture_use;

/* With NULL it only counts. */
static uint32_t list_uses(const dp_scene *scene, texture_use *uses, uint32_t *materials) {
    uint32_t count = 0;
    for (const dp_gltf_material *material = scene->materials.items;
         material < scene->materials.items + scene->materials.count; material++)
        for (uint32_t t = 0; material->baked && t < material->test_count; t++) {
            const dapple_material *test = &material->tests[t].material;
            if (uses && test->texture) {
                uses[count] = (texture_use){dp_texture_image(test->texture),
                                            test->sampler.first_mip,
                                            test->sampler.last_mip,
                                            (uint16_t)test->sampler.filter,
                                            material->settings.alpha_image != NULL,
                                            material->settings.transcode};
                materials[count] = (uint32_t)(material - scene->materials.items);
            }
            count += test->texture != NULL;
        }
    return count;
}

void dp_list_textures(dp_scene *scene) {
    dp_gltf *gltf = &scene->gltf;
    uint32_t count = list_uses(scene, NULL, NULL), distinct;
    texture_use *uses = dp_keep(gltf, count, sizeof *uses);
    uint32_t *numbers = dp_keep(gltf, count, sizeof *numbers),
             *materials = dp_keep(gltf, count, sizeof *materials);
    dapple_scene_texture *textures = dp_keep(gltf, count, sizeof *textures);
    if (dp_failed(gltf) ||
        !dp_allocated(gltf, dp_number_keys(&gltf->host, uses, list_uses(scene, uses, materials), sizeof *uses,
                                           numbers, &distinct)))
        return;
    for (uint32_t i = 0; i < count; i++)
        textures[numbers[i]] = (dapple_scene_texture){
            .image = uses[i].image->name,
            .format = uses[i].image->info.format,
            .transcodes =
                uses[i].image->info.transcodes ? scene->view.materials[materials[i]].transcodes : NULL,
            .from_settings = uses[i].from_settings,
            .stored_mips = uses[i].image->info.stored_mips,
            .first_mip = uses[i].first_mip,
            .last_mip = uses[i].last_mip,
            .filter = (dapple_filter)uses[i].filter};
    scene->view.textures = textures;
    scene->view.texture_count = distinct;
}

/* Of the encoded files, as an image is often replaced because Dapple cannot decode it. */
static uint64_t hash_shipped_images(dp_scene *scene, const dp_gltf_material *material) {
    const char *name = dp_path_name(material->settings.alpha_image);
    uint64_t hash = XXH3_64bits(name, strlen(name));
    dp_shading_model models[DP_MAX_MODELS];
    for (uint32_t m = dp_read_models(&scene->gltf, material->json, models); m-- > 0;) {
        const dp_sampling read =
            dp_read_sampling(&scene->gltf, &scene->images, models[m].texture_info, material->settings.source);
        for (uint32_t i = 0; i < read.image_count; i++) {
            const uint64_t file = dp_image_file_hash(&scene->gltf, read.images[i]);
            hash = XXH3_64bits_withSeed(&file, sizeof file, hash);
        }
    }
    return hash;
}

/* A texture's `hash` takes the place of its texels in fingerprints, so any new value makes them differ. */
static void make_stale(dp_scene *scene, uint32_t index, uint64_t shipped) {
    const dp_gltf_material *material = &scene->materials.items[index];
    dp_scene_image *stand_in = dp_image_at_path(&scene->gltf, &scene->images, material->settings.alpha_image);
    for (uint32_t t = 0; stand_in && t < material->test_count; t++)
        if (material->tests[t].material.texture)
            ((dapple_texture *)material->tests[t].material.texture)->hash =
                (shipped ^ dp_image_file_hash(&scene->gltf, stand_in)) | 1;
    dp_gltf_warn(
        &scene->gltf, "replaced-image",
        "the texture of material '%s' has changed since the bake; bring its alpha-image, %s, up to date "
        "and bake again",
        scene->view.materials[index].name, dp_path_name(material->settings.alpha_image));
}

void dp_track_replaced_images(dp_scene *scene) {
    dp_gltf *gltf = &scene->gltf;
    const json_t *recorded = json_object_get(scene->findings, DP_REPLACED_IMAGES);
    /* A bake by Dapple 0.1 recorded none. */
    if (!recorded && scene->settings_are_stored)
        return;
    json_t *found = json_object();
    for (uint32_t m = 0; m < scene->materials.count && !dp_failed(gltf); m++) {
        const dp_gltf_material *material = &scene->materials.items[m];
        if (!material->baked || !material->settings.alpha_image ||
            !dp_may_have_alpha_test(&scene->materials, m))
            continue;
        const uint64_t hash = hash_shipped_images(scene, material);
        char key[2 * sizeof hash + 1];
        snprintf(key, sizeof key, "%016" PRIx64, hash);
        if (recorded && !json_object_get(recorded, key))
            make_stale(scene, m, hash);
        dp_allocated(gltf, json_object_set_new(found, key, json_true()) == 0);
    }
    if (!recorded && json_object_size(found))
        dp_allocated(gltf, json_object_set(scene->findings, DP_REPLACED_IMAGES, found) == 0);
    json_decref(found);
}
