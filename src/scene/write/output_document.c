#include "scene/write/output_document.h"

#include "base/align.h"
#include "base/memory.h"
#include "scene/gltf/buffers.h"
#include "scene/io/path.h"

void dp_draft_start(dp_draft *draft, dp_scene *scene, const char *path) {
    *draft = (dp_draft){.scene = scene,
                        .gltf = &scene->gltf,
                        .path = path,
                        .glb = dp_path_has_extension(path, ".glb"),
                        .root = json_copy(scene->gltf.root)};
    dp_allocated(draft->gltf, draft->root != NULL);
}

void dp_draft_free(dp_draft *draft) {
    json_decref(draft->root);
    dp_free(&draft->gltf->host, draft->pieces);
}

void dp_put(dp_draft *draft, json_t *object, const char *key, json_t *value) {
    dp_allocated(draft->gltf, json_object_set_new_nocheck(object, key, value) == 0);
}

void dp_append(dp_draft *draft, json_t *array, json_t *value) {
    dp_allocated(draft->gltf, json_array_append_new(array, value) == 0);
}

void dp_put_number(dp_draft *draft, json_t *object, const char *key, uint64_t number) {
    dp_put(draft, object, key, json_integer((json_int_t)number));
}

/* Whatever the draft shares with the scene has two references. */
static json_t *edit_member(dp_draft *draft, json_t *parent, const char *key, json_type type) {
    json_t *child = json_object_get(parent, key);
    if (!child || json_typeof(child) != type)
        dp_put(draft, parent, key, type == JSON_OBJECT ? json_object() : json_array());
    else if (child->refcount > 1)
        dp_put(draft, parent, key, json_copy(child));
    return dp_failed(draft->gltf) ? NULL : json_object_get(parent, key);
}

json_t *dp_edit_object(dp_draft *draft, json_t *parent, const char *key) {
    return edit_member(draft, parent, key, JSON_OBJECT);
}

json_t *dp_edit_array(dp_draft *draft, json_t *parent, const char *key) {
    return edit_member(draft, parent, key, JSON_ARRAY);
}

json_t *dp_edit_at(dp_draft *draft, json_t *array, size_t index) {
    json_t *child = json_array_get(array, index);
    if (child && child->refcount > 1)
        dp_allocated(draft->gltf, json_array_set_new(array, index, json_copy(child)) == 0);
    return dp_failed(draft->gltf) ? NULL : json_array_get(array, index);
}

json_t *dp_edit_item(dp_draft *draft, const char *list, size_t index) {
    return dp_edit_at(draft, dp_edit_array(draft, draft->root, list), index);
}

void dp_drop_if_empty(json_t *object, const char *key) {
    const json_t *child = json_object_get(object, key);
    if (child && json_object_size(child) + json_array_size(child) == 0)
        json_object_del(object, key);
}

uint64_t dp_add_piece(dp_draft *draft, dp_piece piece) {
    piece.offset = dp_align(draft->size, 4);
    if (piece.size &&
        dp_allocated(draft->gltf, dp_reserve(&draft->gltf->host, &draft->pieces, &draft->piece_capacity,
                                             draft->piece_count + 1, sizeof piece))) {
        draft->pieces[draft->piece_count++] = piece;
        draft->size = piece.offset + piece.size;
    }
    return piece.offset;
}

static bool view_is_free(const dp_gltf *gltf, uint32_t index) {
    return gltf->views[index].obsolete;
}

static bool accessor_is_free(const dp_gltf *gltf, uint32_t index) {
    return gltf->accessors[index].obsolete;
}

/* The places in one of the root's lists that the earlier bake gives up. */
typedef struct places {
    const char *list;
    uint32_t *next, count;
    bool (*is_free)(const dp_gltf *gltf, uint32_t index);
} places;

static places view_places(dp_draft *draft) {
    return (places){"bufferViews", &draft->next_view, draft->gltf->view_count, view_is_free};
}

static places accessor_places(dp_draft *draft) {
    return (places){"accessors", &draft->next_accessor, draft->gltf->accessor_count, accessor_is_free};
}

static bool find_free_place(const dp_draft *draft, places in) {
    while (*in.next < in.count && !in.is_free(draft->gltf, *in.next))
        ++*in.next;
    return *in.next < in.count;
}

static uint32_t add_item(dp_draft *draft, places in, json_t *item) {
    json_t *list = dp_edit_array(draft, draft->root, in.list);
    if (find_free_place(draft, in))
        dp_allocated(draft->gltf, json_array_set_new(list, *in.next, item) == 0);
    else
        dp_append(draft, list, item);
    return (*in.next)++;
}

uint32_t dp_add_view(dp_draft *draft, uint64_t offset) {
    return add_item(draft, view_places(draft),
                    json_pack("{sIsIsI}", "buffer", (json_int_t)draft->buffer, "byteOffset",
                              (json_int_t)offset, "byteLength", (json_int_t)(draft->size - offset)));
}

uint32_t dp_add_accessor(dp_draft *draft, uint32_t view, uint64_t offset, uint32_t count, uint32_t size) {
    const dp_component component = size == 1 ? DP_UINT8 : size == 2 ? DP_UINT16 : DP_UINT32;
    return add_item(draft, accessor_places(draft),
                    json_pack("{sIsIsisIss}", "bufferView", (json_int_t)view, "byteOffset",
                              (json_int_t)offset, "componentType", component, "count", (json_int_t)count,
                              "type", "SCALAR"));
}

static places trim(dp_draft *draft, places in) {
    while (in.count > *in.next && in.is_free(draft->gltf, in.count - 1))
        json_array_remove(dp_edit_array(draft, draft->root, in.list), --in.count);
    dp_drop_if_empty(draft->root, in.list);
    return in;
}

/* Places at the end of a list go. Those before something else are filled with the least that is valid. */
void dp_close_gaps(dp_draft *draft) {
    const places accessors = trim(draft, accessor_places(draft)), views = trim(draft, view_places(draft));
    while (find_free_place(draft, accessors))
        add_item(draft, accessors,
                 json_pack("{sisiss}", "componentType", DP_UINT8, "count", 1, "type", "SCALAR"));
    if (!find_free_place(draft, views))
        return;
    const uint64_t offset = dp_add_piece(draft, (dp_piece){.data = "", .size = 1});
    while (find_free_place(draft, views))
        dp_add_view(draft, offset);
}
