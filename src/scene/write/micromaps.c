#include "base/memory.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/json.h"
#include "scene/gltf/micromap_extension.h"
#include "scene/read/recipe.h"
#include "scene/write/output_document.h"

#include <dapple/fingerprint.h>

#include <string.h>

enum {
    GL_ELEMENT_ARRAY_BUFFER = 34963
};

static void remove_extension(dp_output_document *out, json_t *owner) {
    json_object_del(dp_edit_object(out, owner, "extensions"), DP_MICROMAP_EXTENSION);
    dp_drop_if_empty(owner, "extensions");
}

static void remove_mention(dp_output_document *out, const char *list) {
    for (size_t i = json_array_size(json_object_get(out->root, list)); i-- > 0;) {
        const char *name = json_string_value(json_array_get(json_object_get(out->root, list), i));
        if (name && strcmp(name, DP_MICROMAP_EXTENSION) == 0) {
            json_array_remove(dp_edit_array(out, out->root, list), i);
            dp_drop_if_empty(out->root, list);
        }
    }
}

static void remove_earlier_bake(dp_output_document *out) {
    const dp_gltf_primitives *primitives = &out->scene->primitives;
    for (uint32_t p = 0; p < primitives->count; p++)
        if (dp_stored_attachment(out->gltf, &primitives->items[p]))
            remove_extension(out, dp_edit_primitive(out, &primitives->items[p]));
    if (dp_json_extension(out->gltf, out->gltf->root, DP_MICROMAP_EXTENSION))
        remove_extension(out, out->root);
    remove_mention(out, "extensionsUsed");
    remove_mention(out, "extensionsRequired");
}

typedef struct copy_check {
    dp_output_document *out;
    bool allowed;
} copy_check;

static void check_copy(void *context, uint32_t view) {
    copy_check *check = context;
    const dp_gltf *gltf = check->out->gltf;
    const dp_uri *uri = &gltf->buffers[dp_stored_range(&gltf->views[view]).buffer].uri;
    check->allowed = check->allowed && (uri->kind != DP_URI_FILE || dp_may_copy(check->out, uri));
}

/* The extension covers lists alone. The new list has the same triangles and corners in the same order. */
static bool convert_to_list(dp_output_document *out, const dp_gltf_primitive *primitive) {
    copy_check check = {out, true};
    if (primitive->indices)
        dp_accessor_views(out->gltf, primitive->indices, check_copy, &check);
    if (!check.allowed) {
        dp_gltf_warn(out->gltf, "strips-skipped",
                     "strips and fans whose indices may not be copied are skipped, and have no micromap");
        return false;
    }
    const uint32_t count = 3 * primitive->triangle_count;
    const dp_buffer_part list = {.data = dp_primitive_list(out->gltf, primitive),
                                 .size = UINT64_C(4) * count};
    const uint32_t view = dp_add_view(out, dp_add_part(out, list));
    dp_put_number(out, dp_edit_item(out, "bufferViews", view), "target", GL_ELEMENT_ARRAY_BUFFER);
    json_t *json = dp_edit_primitive(out, primitive);
    dp_put_number(out, json, "indices", dp_add_accessor(out, view, 0, count, 4));
    dp_put_number(out, json, "mode", DP_MODE_TRIANGLES);
    dp_gltf_warn(out->gltf, "strips-converted",
                 "baked strips and fans are converted to triangle lists, as the extension requires");
    return true;
}

static void attach(dp_output_document *out, const dp_gltf_primitive *primitive, const dapple_mesh_map *map,
                   uint32_t accessor) {
    json_t *extensions = dp_edit_object(out, dp_edit_primitive(out, primitive), "extensions");
    json_t *json = dp_edit_object(out, extensions, DP_MICROMAP_EXTENSION);
    dp_put_number(out, json, "micromap", 0);
    dp_put_number(out, json, "micromapIndices", accessor);
    if (map->base_record)
        dp_put_number(out, json, "micromapBaseTriangle", map->base_record);
    if (dapple_fingerprint_recorded(&map->fingerprint))
        dp_put(out, json, "extras", dp_fingerprint_notes(&map->fingerprint));
}

/* All meshes' indices share one view. */
static void attach_meshes(dp_output_document *out, const dapple_set *set) {
    /* First whether a mesh is attached, then 1 + the place of its indices. */
    uint64_t *places = dp_keep(out->gltf, set->mesh_count, sizeof *places);
    if (!places)
        return;
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dp_gltf_primitive *primitive = dp_mesh_primitive(out->scene, m);
        places[m] = set->meshes[m].index_size && primitive->triangle_count &&
                    (primitive->topology == DAPPLE_TRIANGLE_LIST || convert_to_list(out, primitive));
    }
    dp_separate_primitives(out, set);
    const uint64_t start = dp_add_part(out, (dp_buffer_part){0});
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_mesh_map *map = &set->meshes[m];
        const dp_buffer_part indices = {.data = map->indices,
                                        .size = (uint64_t)map->triangle_count * map->index_size};
        if (places[m])
            places[m] += dp_add_part(out, indices) - start;
    }
    const uint32_t view = out->size > start ? dp_add_view(out, start) : DAPPLE_NONE;
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_mesh_map *map = &set->meshes[m];
        if (places[m])
            attach(out, dp_mesh_primitive(out->scene, m), map,
                   dp_add_accessor(out, view, places[m] - 1, map->triangle_count, map->index_size));
    }
}

static uint32_t add_array(dp_output_document *out, const void *data, uint64_t size) {
    return dp_add_view(out, dp_add_part(out, (dp_buffer_part){.data = data, .size = size}));
}

static void describe_micromap(dp_output_document *out, json_t *json, const dapple_set *set) {
    dp_put_number(out, json, "data", add_array(out, set->states, set->state_bytes));
    dp_put_number(out, json, "triangles",
                  add_array(out, set->records, set->record_count * sizeof *set->records));
    for (uint32_t u = 0; u < set->usage_count; u++) {
        dp_append(out, dp_edit_array(out, json, "usageCounts"), json_integer(set->usage[u].count));
        dp_append(out, dp_edit_array(out, json, "usageLevels"), json_integer(set->usage[u].level));
        dp_append(out, dp_edit_array(out, json, "usageFormats"), json_integer(set->usage[u].format));
    }
}

/* The extension has no empty micromap, so a set of special indices alone gets a record that none selects. */
static void add_micromap(dp_output_document *out, json_t *extension, const dapple_set *set) {
    static const uint8_t state = DAPPLE_UNKNOWN_OPAQUE;
    static const dapple_record record = {0, 0, DAPPLE_FORMAT_4_STATE};
    static const dapple_usage usage = {1, 0, DAPPLE_FORMAT_4_STATE};
    static const dapple_set placeholder = {&state, 1, &record, 1, 1, &usage, NULL, 0};
    json_t *list = dp_edit_array(out, extension, "micromaps");
    dp_append(out, list, json_object());
    json_t *json = json_array_get(list, 0);
    describe_micromap(out, json, set->record_count ? set : &placeholder);
    if (!set->record_count)
        dp_put(out, json, "extras", json_pack("{s{sb}}", "dapple", "placeholder", 1));
}

/* Paths in the settings are made relative to the output. */
static void add_notes(dp_output_document *out, json_t *extension) {
    const char *settings = dp_write_recipe(out->scene, out->path, false);
    dp_put(out, extension, "extras",
           json_pack("{s{siss+ss}}", "dapple", "version", DP_NOTES_VERSION, "generator", "Dapple ",
                     dapple_version(), "settings", settings));
}

/* A bake that left every alpha test out is recorded too, so that checking it finds the same. */
static bool has_alpha_tests(const dapple_scene *scene) {
    for (uint32_t p = 0; p < scene->primitive_count; p++)
        if (scene->primitives[p].skipped)
            return true;
    return scene->mesh_count > 0;
}

void dp_place_micromaps(dp_output_document *out, const dapple_set *set) {
    remove_earlier_bake(out);
    if (!has_alpha_tests(&out->scene->view))
        return;
    attach_meshes(out, set);
    json_t *extensions = dp_edit_object(out, out->root, "extensions");
    json_t *extension = dp_edit_object(out, extensions, DP_MICROMAP_EXTENSION);
    add_micromap(out, extension, set);
    add_notes(out, extension);
    dp_append(out, dp_edit_array(out, out->root, "extensionsUsed"), json_string(DP_MICROMAP_EXTENSION));
}
