#include "scene/material/alpha_tests.h"

#include "base/memory.h"

#include <string.h>

enum {
    FACTORS = 3, /* at rest, lowest and highest */
    FILTERS = 2, /* for magnifying and for minifying */
    MAX_TESTS = DP_MAX_MODELS * DP_MAX_SOURCES * DAPPLE_TRANSCODE_ASTC * FACTORS * FILTERS
};

typedef struct test_list {
    dp_materials *materials;
    uint32_t index;
    dp_gltf_material *material;
    dapple_scene_material *described;
    dp_material_test *tests; /* with room for MAX_TESTS */
    uint32_t count;
} test_list;

static dapple_channel channel_of(const dp_gltf_material *material, const dp_scene_image *image) {
    if (material->settings.alpha_channel != DAPPLE_CHANNEL_AUTO)
        return material->settings.alpha_channel;
    return material->settings.alpha_image && !image->info.has_alpha ? DAPPLE_CHANNEL_RED
                                                                    : DAPPLE_CHANNEL_ALPHA;
}

static bool gives_alpha(const dp_gltf_material *material, const dp_scene_image *image) {
    return image->info.has_alpha || channel_of(material, image) != DAPPLE_CHANNEL_ALPHA;
}

/* Keeps the images that can be decoded. Of the others, a missing or damaged one is noted in preference to
 * one in an unsupported format, as it is an error and not a warning. */
static dp_sampling alpha_sampling(test_list *list, const json_t *info) {
    dp_materials *materials = list->materials;
    dp_gltf_material *material = list->material;
    dp_sampling read = dp_read_sampling(materials->gltf, materials->images, info, material->settings.source);
    if (material->settings.alpha_image) {
        read.images[0] = dp_image_at_path(materials->gltf, materials->images, material->settings.alpha_image);
        read.image_count = read.images[0] != NULL;
    } else if (info && !read.image_count) {
        material->unbakeable = "its texture has no image; give one as `alpha-image` in a config";
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < read.image_count; i++) {
        dp_scene_image *image = read.images[i];
        if (!list->described->alpha_image)
            list->described->alpha_image = image->name;
        if (dp_probe_image(materials->gltf, image))
            read.images[kept++] = image;
        else if (!material->unreadable || material->unreadable->status == DAPPLE_ERROR_UNSUPPORTED)
            material->unreadable = image;
    }
    read.image_count = kept;
    return read;
}

/* What the file says, before any setting. */
static dapple_material file_test(const test_list *list) {
    const dapple_scene_material *described = list->described;
    dapple_material test = dapple_blend_material(NULL);
    if (described->mode == DAPPLE_ALPHA_OPAQUE) {
        test = dapple_mask_material(NULL, 0);
    } else if (described->mode == DAPPLE_ALPHA_MASK) {
        test.transparent_below = DP_MIN(described->cutoff, list->material->motion.cutoffs.low);
        test.opaque_from = DP_MAX(described->cutoff, list->material->motion.cutoffs.high);
    }
    /* By default Dapple marks nothing opaque on a transmissive material, but another baker may. */
    test.allow_opaque = !described->transmissive || list->materials->foreign_bake;
    return test;
}

static bool is_same_test(const dp_material_test *a, const dp_material_test *b) {
    const dapple_material *first = &a->material, *second = &b->material;
    if (first->texture != second->texture || first->factor != second->factor)
        return false;
    bool same = a->uv_set == b->uv_set && first->sampler.filter == second->sampler.filter &&
                first->sampler.wrap_u == second->sampler.wrap_u &&
                first->sampler.wrap_v == second->sampler.wrap_v;
    for (int i = 0; i < 6; i++)
        same = same && first->uv_transform[i / 3][i % 3] == second->uv_transform[i / 3][i % 3];
    return same || !first->texture;
}

static void add_test(test_list *list, const dp_material_test *test) {
    for (uint32_t i = 0; i < list->count; i++)
        if (is_same_test(&list->tests[i], test))
            return;
    list->tests[list->count++] = *test;
}

static void attach_image(test_list *list, dp_scene_image *image, dapple_transcode target,
                         dapple_material *test) {
    dp_gltf *gltf = list->materials->gltf;
    dapple_sampler *sampler = &test->sampler;
    if (!gives_alpha(list->material, image)) {
        list->described->image_without_alpha = true;
        list->described->alpha_image = image->name;
        dp_gltf_warn(gltf, "no-alpha-channel",
                     "%s has no alpha channel, so it counts as opaque; export it with alpha, or give an "
                     "`alpha-image` in a config",
                     image->name);
        if (sampler->wrap_u != DAPPLE_WRAP_BORDER && sampler->wrap_v != DAPPLE_WRAP_BORDER)
            return;
    }
    sampler->last_mip = DP_MIN(sampler->last_mip, image->info.mip_count - 1);
    sampler->first_mip = DP_MIN(sampler->first_mip, sampler->last_mip);
    test->texture =
        dp_alpha_texture(gltf, list->materials->textures, image, target, channel_of(list->material, image),
                         sampler->last_mip + 1, list->material->settings.alpha_tolerance);
}

static void apply_settings(const test_list *list, dapple_material *test) {
    const dapple_material file = *test;
    dp_apply_settings(list->materials->settings, &list->materials->origins[list->index], test);
    /* `blend: auto` promises to leave alone what it does not make a mask, whatever cutoff the masks get. */
    if (list->described->mode == DAPPLE_ALPHA_BLEND && list->material->settings.blend == DAPPLE_BLEND_AUTO) {
        test->transparent_below = file.transparent_below;
        test->opaque_from = file.opaque_from;
    }
}

/* `image` may be NULL. Alpha rises with the factor, so a state that holds at both ends of the
 * factor's range holds between them. */
static void add_image_tests(test_list *list, const dp_sampling *read, dp_scene_image *image,
                            dapple_transcode target, float factor) {
    const dp_value_range range = list->material->motion.factors;
    const float factors[FACTORS] = {factor, DP_MIN(factor, range.low), DP_MAX(factor, range.high)};
    const dapple_filter filters[FILTERS] = {read->sampler.filter, read->min_filter};
    for (int f = 0; f < FILTERS; f++) {
        dp_material_test test = {file_test(list), read->uv_set,
                                 !list->material->settings.ignore_vertex_alpha};
        memcpy(test.material.uv_transform, read->uv_transform, sizeof test.material.uv_transform);
        test.material.sampler = read->sampler;
        test.material.sampler.filter = filters[f];
        apply_settings(list, &test.material);
        if (image)
            attach_image(list, image, target, &test.material);
        for (int i = 0; i < FACTORS; i++) {
            test.material.factor = DP_MAX(factors[i], 0);
            add_test(list, &test);
        }
        if (test.material.sampler.last_mip == 0)
            break;
    }
}

/* A Basis image has a test for each format that the renderer may transcode it to. */
static void add_transcoded_tests(test_list *list, const dp_sampling *read, dp_scene_image *image,
                                 float factor) {
    static const char *const names[] = {NULL, "RGBA8", "BC3", "BC7", "ASTC"};
    const dapple_transcode chosen = list->material->settings.transcode;
    const char *listed = NULL;
    for (dapple_transcode target = DAPPLE_TRANSCODE_RGBA8; target <= DAPPLE_TRANSCODE_ASTC; target++)
        if (chosen ? target == chosen : image->info.transcodes >> target & 1) {
            add_image_tests(list, read, image, target, factor);
            listed =
                listed ? dp_keep_text(list->materials->gltf, "%s, %s", listed, names[target]) : names[target];
        }
    list->described->transcodes = listed;
}

/* By the texture of the material's preferred shading model. */
static void choose_mode(test_list *list, const dp_sampling *read) {
    const dp_gltf_material *material = list->material;
    dapple_scene_material *described = list->described;
    if (material->skip_reason || material->unreadable || !read->image_count ||
        !gives_alpha(material, read->images[0]) || described->file_mode == DAPPLE_ALPHA_MASK)
        return;
    const bool blend = described->file_mode == DAPPLE_ALPHA_BLEND;
    if (!blend || material->settings.blend == DAPPLE_BLEND_MASK) {
        described->mode = DAPPLE_ALPHA_MASK;
        described->cutoff = DP_DEFAULT_CUTOFF;
    }
    const dp_value_range factors = material->motion.factors;
    const float factor = dp_rest_factor(material, described->file_alpha_factor);
    const bool cutoff_moves = material->motion.cutoffs.low < material->motion.cutoffs.high;
    described->maskable = blend && !cutoff_moves && factors.low >= factor && factors.high <= factor;
}

/* A material that became a mask is written with the cutoff that it was baked for. Other materials stay as
 * they are. */
static void note_thresholds(test_list *list) {
    const dapple_material *baked = &list->tests[0].material, file = file_test(list);
    dapple_scene_material *described = list->described;
    if (described->mode == described->file_mode &&
        (baked->transparent_below > file.transparent_below || baked->opaque_from < file.opaque_from))
        dp_gltf_warn(
            list->materials->gltf, "replaced-test",
            "material '%s': the settings replace the file's alpha test, so its micromaps are right only "
            "for a renderer that does the same",
            described->name);
    if (described->mode == DAPPLE_ALPHA_MASK)
        described->cutoff = DP_MIN(DP_MAX(described->cutoff, baked->transparent_below), baked->opaque_from);
}

static void note_motion(const test_list *list) {
    dp_gltf_material *material = list->material;
    const char *reason = material->motion.replaced;
    for (uint32_t t = 0; !reason && t < list->count; t++)
        if (list->tests[t].material.texture)
            reason = material->motion.texture_moves;
    if (!reason && list->tests[0].material.opaque_from == DP_ANY_CUTOFF)
        reason = "a behaviour graph computes its cutoff; give the range as `thresholds` in a config";
    material->unbakeable = material->unbakeable ? material->unbakeable : reason;
}

/* It lists none for a material that stays opaque. */
static void list_tests(test_list *list) {
    dp_gltf_material *material = list->material;
    dp_shading_model models[DP_MAX_MODELS];
    const uint32_t model_count = dp_read_models(list->materials->gltf, material->json, models);
    for (uint32_t m = 0; m < model_count; m++) {
        const dp_sampling read = alpha_sampling(list, models[m].texture_info);
        if (m == 0)
            choose_mode(list, &read);
        if (list->described->mode == DAPPLE_ALPHA_OPAQUE) {
            material->unbakeable = list->described->alpha_image = NULL;
            return;
        }
        const float factor = dp_rest_factor(material, models[m].factor[3]);
        for (uint32_t i = 0; i < DP_MAX(read.image_count, 1); i++) {
            dp_scene_image *image = read.image_count ? read.images[i] : NULL;
            if (image && image->info.transcodes)
                add_transcoded_tests(list, &read, image, factor);
            else
                add_image_tests(list, &read, image, DAPPLE_TRANSCODE_ALL, factor);
        }
    }
    if (!material->skip_reason)
        list->described->base_color[3] = dp_rest_factor(material, models[0].factor[3]);
}

const dp_gltf_material *dp_material_tests(dp_materials *materials, uint32_t index) {
    dp_gltf_material *material = &materials->items[index];
    if (material->tests || dp_failed(materials->gltf))
        return material;
    dp_material_test room[MAX_TESTS];
    test_list list = {materials, index, material, &materials->described[index], room, 0};
    list.described->transmissive |= material->motion.transmits;
    if (dp_may_have_alpha_test(materials, index))
        list_tests(&list);
    if (list.count) {
        note_thresholds(&list);
        note_motion(&list);
    } else {
        room[list.count++] = (dp_material_test){.material = file_test(&list)};
    }
    dp_material_test *tests = dp_keep(materials->gltf, list.count, sizeof *tests);
    if (!dp_failed(materials->gltf)) {
        material->tests = memcpy(tests, list.tests, list.count * sizeof *tests);
        material->test_count = list.count;
    }
    return material;
}

bool dp_has_alpha_test(dp_materials *materials, uint32_t index) {
    const dapple_scene_material *described = &materials->described[index];
    if (described->mode != DAPPLE_ALPHA_OPAQUE || !dp_may_have_alpha_test(materials, index))
        return described->mode != DAPPLE_ALPHA_OPAQUE;
    return dp_material_tests(materials, index)->unreadable || described->mode != DAPPLE_ALPHA_OPAQUE;
}

void dp_make_mask(dp_materials *materials, uint32_t index) {
    materials->items[index].settings.blend = DAPPLE_BLEND_MASK;
    materials->items[index].tests = NULL;
}
