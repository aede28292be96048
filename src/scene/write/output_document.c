#include "scene/write/output_document.h"

#include "base/align.h"
#include "base/memory.h"
#include "scene/gltf/buffers.h"
#include "scene/io/path.h"

void dp_output_document_init(dp_output_document *out, dp_scene *scene, const char *path) {
    *out = (dp_output_document){.scene = scene,
                                .gltf = &scene->gltf,
                                .path = path,
                                .glb = dp_path_has_extension(path, ".glb"),
                                .root = json_copy(scene->gltf.root)};
    dp_allocated(out->gltf, out->root != NULL);
}

void dp_output_document_free(dp_output_document *out) {
    json_decref(out->root);
    dp_free(&out->gltf->host, out->parts);
}

void dp_put(dp_output_document *out, json_t *object, const char *key, json_t *value) {
    dp_allocated(out->gltf, json_object_set_new_nocheck(object, key, value) == 0);
}

void dp_append(dp_output_document *out, json_t *array, json_t *value) {
    dp_allocated(out->gltf, json_array_append_new(array, value) == 0);
}

void dp_put_number(dp_output_document *out, json_t *object, const char *key, uint64_t number) {
    dp_put(out, object, key, json_integer((json_int_t)number));
}

/* Whatever the output shares with the scene has two references. */
static json_t *edit_member(dp_output_document *out, json_t *parent, const char *key, json_type type) {
    json_t *child = json_object_get(parent, key);
    if (!child || json_typeof(child) != type)
        dp_put(out, parent, key, type == JSON_OBJECT ? json_object() : json_array());
    else if (child->refcount > 1)
        dp_put(out, parent, key, json_copy(child));
    return dp_failed(out->gltf) ? NULL : json_object_get(parent, key);
}

json_t *dp_edit_object(dp_output_document *out, json_t *parent, const char *key) {
    return edit_member(out, parent, key, JSON_OBJECT);
}

json_t *dp_edit_array(dp_output_document *out, json_t *parent, const char *key) {
    return edit_member(out, parent, key, JSON_ARRAY);
}

json_t *dp_edit_at(dp_output_document *out, json_t *array, size_t index) {
    json_t *child = json_array_get(array, index);
    if (child && child->refcount > 1)
        dp_allocated(out->gltf, json_array_set_new(array, index, json_copy(child)) == 0);
    return dp_failed(out->gltf) ? NULL : json_array_get(array, index);
}

json_t *dp_edit_item(dp_output_document *out, const char *list, size_t index) {
    return dp_edit_at(out, dp_edit_array(out, out->root, list), index);
}

json_t *dp_edit_primitive(dp_output_document *out, const dp_gltf_primitive *primitive) {
    json_t *mesh = dp_edit_item(out, "meshes", primitive->mesh);
    return dp_edit_at(out, dp_edit_array(out, mesh, "primitives"), primitive->number);
}

void dp_drop_if_empty(json_t *object, const char *key) {
    const json_t *child = json_object_get(object, key);
    if (child && json_object_size(child) + json_array_size(child) == 0)
        json_object_del(object, key);
}

uint64_t dp_add_part(dp_output_document *out, dp_buffer_part part) {
    part.offset = dp_align(out->size, 4);
    if (part.size && dp_allocated(out->gltf, dp_reserve(&out->gltf->host, &out->parts, &out->part_capacity,
                                                        out->part_count + 1, sizeof part))) {
        out->parts[out->part_count++] = part;
        out->size = part.offset + part.size;
    }
    return part.offset;
}

static bool view_is_free(const dp_gltf *gltf, uint32_t index) {
    return gltf->views[index].in_old_bake;
}

static bool accessor_is_free(const dp_gltf *gltf, uint32_t index) {
    return gltf->accessors[index].in_old_bake;
}

/* The places in one of the root's lists that the earlier bake gives up. */
typedef struct places {
    const char *list;
    uint32_t *next, count;
    bool (*is_free)(const dp_gltf *gltf, uint32_t index);
} places;

static places view_places(dp_output_document *out) {
    return (places){"bufferViews", &out->next_view, out->gltf->view_count, view_is_free};
}

static places accessor_places(dp_output_document *out) {
    return (places){"accessors", &out->next_accessor, out->gltf->accessor_count, accessor_is_free};
}

static bool find_free_place(const dp_output_document *out, places in) {
    while (*in.next < in.count && !in.is_free(out->gltf, *in.next))
        ++*in.next;
    return *in.next < in.count;
}

static uint32_t add_item(dp_output_document *out, places in, json_t *item) {
    json_t *list = dp_edit_array(out, out->root, in.list);
    if (find_free_place(out, in))
        dp_allocated(out->gltf, json_array_set_new(list, *in.next, item) == 0);
    else
        dp_append(out, list, item);
    return (*in.next)++;
}

uint32_t dp_add_view(dp_output_document *out, uint64_t offset) {
    return add_item(out, view_places(out),
                    json_pack("{sIsIsI}", "buffer", (json_int_t)out->buffer, "byteOffset", (json_int_t)offset,
                              "byteLength", (json_int_t)(out->size - offset)));
}

uint32_t dp_add_accessor(dp_output_document *out, uint32_t view, uint64_t offset, uint32_t count,
                         uint32_t size) {
    const dp_component component = size == 1 ? DP_UINT8 : size == 2 ? DP_UINT16 : DP_UINT32;
    return add_item(out, accessor_places(out),
                    json_pack("{sIsIsisIss}", "bufferView", (json_int_t)view, "byteOffset",
                              (json_int_t)offset, "componentType", component, "count", (json_int_t)count,
                              "type", "SCALAR"));
}

uint32_t dp_copy_accessor(dp_output_document *out, const dp_accessor *accessor) {
    return add_item(out, accessor_places(out), json_incref((json_t *)accessor->json));
}

static places trim(dp_output_document *out, places in) {
    while (in.count > *in.next && in.is_free(out->gltf, in.count - 1))
        json_array_remove(dp_edit_array(out, out->root, in.list), --in.count);
    dp_drop_if_empty(out->root, in.list);
    return in;
}

/* Places at the end of a list go. Those before something else are filled with the least that is valid. */
void dp_close_gaps(dp_output_document *out) {
    const places accessors = trim(out, accessor_places(out)), views = trim(out, view_places(out));
    while (find_free_place(out, accessors))
        add_item(out, accessors,
                 json_pack("{sisiss}", "componentType", DP_UINT8, "count", 1, "type", "SCALAR"));
    if (!find_free_place(out, views))
        return;
    const uint64_t offset = dp_add_part(out, (dp_buffer_part){.data = "", .size = 1});
    while (find_free_place(out, views))
        dp_add_view(out, offset);
}
