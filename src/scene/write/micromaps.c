#include "base/memory.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/json.h"
#include "scene/read/stored.h"
#include "scene/write/output_document.h"

#include <dapple/fingerprint.h>

#include <inttypes.h>
#include <string.h>

enum {
    GL_ELEMENT_ARRAY_BUFFER = 34963
};

static json_t *edit_primitive(dp_draft *draft, const dp_primitive *primitive) {
    json_t *mesh = dp_edit_item(draft, "meshes", primitive->mesh);
    return dp_edit_at(draft, dp_edit_array(draft, mesh, "primitives"), primitive->number);
}

static void remove_extension(dp_draft *draft, json_t *owner) {
    json_object_del(dp_edit_object(draft, owner, "extensions"), DP_MICROMAP_EXTENSION);
    dp_drop_if_empty(owner, "extensions");
}

static void remove_mention(dp_draft *draft, const char *list) {
    for (size_t i = json_array_size(json_object_get(draft->root, list)); i-- > 0;) {
        const char *name = json_string_value(json_array_get(json_object_get(draft->root, list), i));
        if (name && strcmp(name, DP_MICROMAP_EXTENSION) == 0) {
            json_array_remove(dp_edit_array(draft, draft->root, list), i);
            dp_drop_if_empty(draft->root, list);
        }
    }
}

static void remove_earlier_bake(dp_draft *draft) {
    const dp_primitives *primitives = &draft->scene->primitives;
    for (uint32_t p = 0; p < primitives->count; p++)
        if (dp_stored_attachment(draft->gltf, &primitives->items[p]))
            remove_extension(draft, edit_primitive(draft, &primitives->items[p]));
    if (dp_json_extension(draft->gltf, draft->gltf->root, DP_MICROMAP_EXTENSION))
        remove_extension(draft, draft->root);
    remove_mention(draft, "extensionsUsed");
    remove_mention(draft, "extensionsRequired");
}

static void write_alpha_modes(dp_draft *draft) {
    for (uint32_t m = 0; m < draft->scene->view.material_count; m++) {
        const dapple_scene_material *material = &draft->scene->view.materials[m];
        if (material->mode == material->file_mode)
            continue;
        json_t *json = dp_edit_item(draft, "materials", m);
        dp_put(draft, json, "alphaMode", json_string("MASK"));
        dp_put(draft, json, "alphaCutoff", json_real(material->cutoff));
    }
}

static const dp_primitive *primitive_of(const dp_draft *draft, uint32_t mesh) {
    return &draft->scene->primitives.items[draft->scene->view.mesh_primitives[mesh]];
}

typedef struct copy_check {
    dp_draft *draft;
    bool allowed;
} copy_check;

static void check_copy(void *context, uint32_t view) {
    copy_check *check = context;
    const dp_gltf *gltf = check->draft->gltf;
    const dp_uri *uri = &gltf->buffers[dp_stored_range(&gltf->views[view]).buffer].uri;
    check->allowed = check->allowed && (uri->kind != DP_URI_FILE || dp_may_copy(check->draft, uri));
}

/* The extension covers lists alone. The new list has the same triangles and corners in the same order. */
static bool convert_to_list(dp_draft *draft, const dp_primitive *primitive) {
    copy_check check = {draft, true};
    if (primitive->indices)
        dp_accessor_views(draft->gltf, primitive->indices, check_copy, &check);
    if (!check.allowed) {
        dp_gltf_warn(draft->gltf,
                     "strips and fans whose indices may not be copied are skipped, and have no micromap");
        return false;
    }
    const uint32_t count = 3 * primitive->triangle_count;
    const dp_piece list = {.data = dp_primitive_list(draft->gltf, primitive), .size = UINT64_C(4) * count};
    const uint32_t view = dp_add_view(draft, dp_add_piece(draft, list));
    dp_put_number(draft, dp_edit_item(draft, "bufferViews", view), "target", GL_ELEMENT_ARRAY_BUFFER);
    json_t *json = edit_primitive(draft, primitive);
    dp_put_number(draft, json, "indices", dp_add_accessor(draft, view, 0, count, 4));
    dp_put_number(draft, json, "mode", DP_MODE_TRIANGLES);
    dp_gltf_warn(draft->gltf,
                 "baked strips and fans are converted to triangle lists, as the extension requires");
    return true;
}

static json_t *describe_fingerprint(const dapple_fingerprint *fingerprint) {
    uint64_t words[DP_FINGERPRINT_WORDS];
    char text[DP_FINGERPRINT_DIGITS + 1];
    memcpy(words, fingerprint, sizeof words);
    for (size_t w = 0; w < DP_FINGERPRINT_WORDS; w++)
        snprintf(text + w * DP_WORD_DIGITS, DP_WORD_DIGITS + 1, "%016" PRIx64, words[w]);
    return json_pack("{s{ss}}", "dapple", "fingerprint", text);
}

static void attach(dp_draft *draft, const dp_primitive *primitive, const dapple_mesh_map *map,
                   uint32_t accessor) {
    json_t *extensions = dp_edit_object(draft, edit_primitive(draft, primitive), "extensions");
    json_t *json = dp_edit_object(draft, extensions, DP_MICROMAP_EXTENSION);
    dp_put_number(draft, json, "micromap", 0);
    dp_put_number(draft, json, "micromapIndices", accessor);
    if (map->base_record)
        dp_put_number(draft, json, "micromapBaseTriangle", map->base_record);
    if (dapple_fingerprint_recorded(&map->fingerprint))
        dp_put(draft, json, "extras", describe_fingerprint(&map->fingerprint));
}

/* All meshes' indices share one view. */
static void attach_meshes(dp_draft *draft, const dapple_set *set) {
    /* First whether a mesh is attached, then 1 + the place of its indices. */
    uint64_t *places = dp_keep(draft->gltf, set->mesh_count, sizeof *places);
    if (!places)
        return;
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dp_primitive *primitive = primitive_of(draft, m);
        places[m] = set->meshes[m].index_size && primitive->triangle_count &&
                    (primitive->topology == DAPPLE_TRIANGLE_LIST || convert_to_list(draft, primitive));
    }
    const uint64_t start = dp_add_piece(draft, (dp_piece){0});
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_mesh_map *map = &set->meshes[m];
        const dp_piece indices = {.data = map->indices,
                                  .size = (uint64_t)map->triangle_count * map->index_size};
        if (places[m])
            places[m] += dp_add_piece(draft, indices) - start;
    }
    const uint32_t view = draft->size > start ? dp_add_view(draft, start) : DAPPLE_NONE;
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_mesh_map *map = &set->meshes[m];
        if (places[m])
            attach(draft, primitive_of(draft, m), map,
                   dp_add_accessor(draft, view, places[m] - 1, map->triangle_count, map->index_size));
    }
}

static uint32_t add_array(dp_draft *draft, const void *data, uint64_t size) {
    return dp_add_view(draft, dp_add_piece(draft, (dp_piece){.data = data, .size = size}));
}

static void describe_micromap(dp_draft *draft, json_t *json, const dapple_set *set) {
    dp_put_number(draft, json, "data", add_array(draft, set->states, set->state_bytes));
    dp_put_number(draft, json, "triangles",
                  add_array(draft, set->records, set->record_count * sizeof *set->records));
    for (uint32_t u = 0; u < set->usage_count; u++) {
        dp_append(draft, dp_edit_array(draft, json, "usageCounts"), json_integer(set->usage[u].count));
        dp_append(draft, dp_edit_array(draft, json, "usageLevels"), json_integer(set->usage[u].level));
        dp_append(draft, dp_edit_array(draft, json, "usageFormats"), json_integer(set->usage[u].format));
    }
}

/* The extension has no empty micromap, so a set of special indices alone gets a record that none selects. */
static void add_micromap(dp_draft *draft, json_t *extension, const dapple_set *set) {
    static const uint8_t state = DAPPLE_UNKNOWN_OPAQUE;
    static const dapple_record record = {0, 0, DAPPLE_FORMAT_4_STATE};
    static const dapple_usage usage = {1, 0, DAPPLE_FORMAT_4_STATE};
    static const dapple_set placeholder = {&state, 1, &record, 1, 1, &usage, NULL, 0};
    json_t *list = dp_edit_array(draft, extension, "micromaps");
    dp_append(draft, list, json_object());
    json_t *json = json_array_get(list, 0);
    describe_micromap(draft, json, set->record_count ? set : &placeholder);
    if (!set->record_count)
        dp_put(draft, json, "extras", json_pack("{s{sb}}", "dapple", "placeholder", 1));
}

/* Paths in the settings are made relative to the output. */
static void add_notes(dp_draft *draft, json_t *extension) {
    dp_gltf *gltf = draft->gltf;
    dapple_error error;
    char *settings;
    if (!dp_pass(gltf,
                 dapple_settings_write(draft->scene->settings, draft->path, &gltf->host, &settings, &error),
                 &error))
        return;
    dp_put(draft, extension, "extras",
           json_pack("{s{siss+ss}}", "dapple", "version", DP_NOTES_VERSION, "generator", "Dapple ",
                     dapple_version(), "settings", settings));
    dapple_text_destroy(settings, &gltf->host);
}

/* A bake that left every alpha test out is recorded too, so that checking it finds the same. */
static bool has_alpha_tests(const dapple_scene *scene) {
    for (uint32_t p = 0; p < scene->primitive_count; p++)
        if (scene->primitives[p].skipped)
            return true;
    return scene->mesh_count > 0;
}

void dp_place_micromaps(dp_draft *draft, const dapple_set *set) {
    remove_earlier_bake(draft);
    write_alpha_modes(draft);
    if (!has_alpha_tests(&draft->scene->view))
        return;
    attach_meshes(draft, set);
    json_t *extensions = dp_edit_object(draft, draft->root, "extensions");
    json_t *extension = dp_edit_object(draft, extensions, DP_MICROMAP_EXTENSION);
    add_micromap(draft, extension, set);
    add_notes(draft, extension);
    dp_append(draft, dp_edit_array(draft, draft->root, "extensionsUsed"), json_string(DP_MICROMAP_EXTENSION));
}
