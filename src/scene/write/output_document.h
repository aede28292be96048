/* A glTF file that is being put together: its JSON, and the parts of its one new buffer.
 *
 * Whatever has not changed is shared with the scene's JSON. Accessors and views keep their numbers, as
 * unknown extensions may refer to them, and new ones fill the places of the earlier bake's. Failures go to
 * the scene's document, and after one the pointers here may be NULL, which every call takes. */
#ifndef DP_SCENE_OUTPUT_DOCUMENT_H
#define DP_SCENE_OUTPUT_DOCUMENT_H

#include "scene/io/output.h"
#include "scene/read/scene.h"

typedef struct dp_buffer_part {
    const void *data;
    const char *path; /* of a file that holds the bytes, in place of `data` */
    uint64_t offset, size;
} dp_buffer_part;

typedef struct dp_output_document {
    dp_scene *scene;
    dp_gltf *gltf;
    const char *path;
    bool glb;
    json_t *root;
    uint32_t next_view, next_accessor; /* no place before these is free */

    uint32_t buffer; /* the new buffer's number */
    dp_buffer_part *parts;
    size_t part_count, part_capacity;
    uint64_t size;

    /* Worked out when first needed. */
    const char *scene_folder_uri; /* from the output's folder to the scene's, as a URI */
} dp_output_document;

/* ---- output_document.c: editing ---- */

void dp_output_document_init(dp_output_document *out, dp_scene *scene, const char *path);
void dp_output_document_free(dp_output_document *out);

/* A child of an editable parent, made editable too. An absent one is made. */
json_t *dp_edit_object(dp_output_document *out, json_t *parent, const char *key);
json_t *dp_edit_array(dp_output_document *out, json_t *parent, const char *key);
json_t *dp_edit_at(dp_output_document *out, json_t *array, size_t index);
json_t *dp_edit_item(dp_output_document *out, const char *list, size_t index);
json_t *dp_edit_primitive(dp_output_document *out, const dp_gltf_primitive *primitive);

/* These take over `value`, which is NULL if memory ran out. */
void dp_put(dp_output_document *out, json_t *object, const char *key, json_t *value);
void dp_append(dp_output_document *out, json_t *array, json_t *value);
void dp_put_number(dp_output_document *out, json_t *object, const char *key, uint64_t number);

/* Removes a member that is an empty object or array, which glTF forbids. */
void dp_drop_if_empty(json_t *object, const char *key);

/* Appends to the new buffer at a multiple of 4, and returns that offset. The bytes are read only when
 * the file is written. */
uint64_t dp_add_part(dp_output_document *out, dp_buffer_part part);

/* A view of the new buffer from `offset` to its end so far, and an accessor of single whole numbers. */
uint32_t dp_add_view(dp_output_document *out, uint64_t offset);
uint32_t dp_add_accessor(dp_output_document *out, uint32_t view, uint64_t offset, uint32_t count,
                         uint32_t size);

/* One more accessor of the same bytes. */
uint32_t dp_copy_accessor(dp_output_document *out, const dp_accessor *accessor);

/* Deals with the earlier bake's places that nothing has filled. */
void dp_close_gaps(dp_output_document *out);

/* ---- binary.c: buffers ---- */

/* Decides which buffers move into the new one, and leaves the earlier bake's bytes behind. */
void dp_place_buffers(dp_output_document *out);

/* Describes the new buffer, once it is complete. `uri` is NULL in a .glb. */
void dp_finish_buffer(dp_output_document *out, const char *uri);

/* Writes the parts, and zeros up to `size`. */
dapple_status dp_write_parts(const dp_output_document *out, uint64_t size, dp_output *output,
                             dapple_error *error);

/* ---- resources.c: files that the scene refers to ---- */

/* Whether a file's bytes may be copied into the output. */
bool dp_may_copy(dp_output_document *out, const dp_uri *uri);

/* Makes `owner` refer to the file where it is. */
void dp_refer_to_file(dp_output_document *out, json_t *owner, const dp_uri *uri);

/* Takes images into a .glb, and makes all other URIs resolve from the output. */
void dp_place_resources(dp_output_document *out);

/* ---- materials.c ---- */

/* Writes the alpha modes and factors that the settings changed. */
void dp_place_materials(dp_output_document *out);

/* ---- shared_accessors.c ---- */

/* Some readers make one geometry of all primitives with equal accessors, and give it the first one's
 * micromap. This gives those that differ in their micromap, or in having one, different accessors. */
void dp_separate_primitives(dp_output_document *out, const dapple_set *set);

/* ---- print.c ---- */

/* Appends the JSON: compact for a .glb, and otherwise indented by two spaces. */
void dp_print_document(const dp_output_document *out, dp_text *text);

/* ---- micromaps.c ---- */

/* Replaces the earlier bake, if any, by `set`. */
void dp_place_micromaps(dp_output_document *out, const dapple_set *set);

#endif
