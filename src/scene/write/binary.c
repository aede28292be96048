#include "base/memory.h"
#include "scene/gltf/buffers.h"
#include "scene/write/output_document.h"

#include <stdlib.h>
#include <string.h>

/* Smaller parts are gathered into writes of this size, at which a system call costs little beside its copy.
 */
#define GATHERED_BYTES ((size_t)1 << 18)

/* The bytes that a view, or its meshopt extension, names. */
typedef struct used_range {
    dp_buffer_range range;
    uint32_t view;
    bool compressed, in_old_bake;
} used_range;

typedef struct used_ranges {
    const used_range *items;
    size_t count;
} used_ranges;

static int by_place(const void *first, const void *second) {
    const used_range *a = first, *b = second;
    if (a->range.buffer != b->range.buffer)
        return a->range.buffer < b->range.buffer ? -1 : 1;
    if (a->range.offset != b->range.offset)
        return a->range.offset < b->range.offset ? -1 : 1;
    return (a->view > b->view) - (a->view < b->view);
}

static used_ranges list_used_ranges(dp_gltf *gltf) {
    used_range *items = dp_keep(gltf, gltf->view_count, 2 * sizeof *items);
    size_t count = 0;
    for (uint32_t v = 0; items && v < gltf->view_count; v++) {
        const dp_buffer_view *view = &gltf->views[v];
        items[count++] = (used_range){view->range, v, false, view->in_old_bake};
        if (view->compression)
            items[count++] = (used_range){view->compressed, v, true, view->in_old_bake};
    }
    if (items)
        qsort(items, count, sizeof *items, by_place);
    return (used_ranges){items, count};
}

/* Takes one buffer's ranges off the front. */
static used_ranges take_ranges_of(used_ranges *rest, uint32_t buffer) {
    used_ranges taken = {rest->items, 0};
    while (taken.count < rest->count && taken.items[taken.count].range.buffer == buffer)
        taken.count++;
    *rest = (used_ranges){rest->items + taken.count, rest->count - taken.count};
    return taken;
}

static bool joins_new_buffer(dp_output_document *out, const dp_buffer *buffer, used_ranges on) {
    size_t old = 0;
    for (size_t i = 0; i < on.count; i++)
        old += on.items[i].in_old_bake;
    if (buffer->is_chunk || (old && old == on.count))
        return true;
    /* An extension may give the buffer a meaning of its own, such as a fallback that need not be loaded. */
    if ((!out->glb && !old) || json_object_get(buffer->json, "extensions"))
        return false;
    return buffer->uri.kind == DP_URI_DATA || dp_may_copy(out, &buffer->uri);
}

static void move_view(dp_output_document *out, const used_range *moved, uint32_t buffer, uint64_t offset) {
    if (moved->in_old_bake || (buffer == moved->range.buffer && offset == moved->range.offset))
        return;
    json_t *json = dp_edit_item(out, "bufferViews", moved->view);
    if (moved->compressed)
        json = dp_edit_object(out, dp_edit_object(out, json, "extensions"),
                              out->gltf->views[moved->view].compression);
    dp_put_number(out, json, "buffer", buffer);
    if (offset != moved->range.offset)
        dp_put_number(out, json, "byteOffset", offset);
}

static void copy_run(dp_output_document *out, uint32_t buffer, uint64_t from, uint64_t to, used_ranges on) {
    const uint8_t *data = to > from ? dp_buffer_data(out->gltf, buffer) : NULL;
    const uint64_t start =
        dp_add_part(out, (dp_buffer_part){.data = data ? data + from : NULL, .size = to - from});
    for (size_t i = 0; i < on.count; i++)
        move_view(out, &on.items[i], out->buffer, start + on.items[i].range.offset - from);
}

/* Copies a buffer without the old bake: a gap between views that stay is cut out if an old view is in it. */
static void copy_buffer(dp_output_document *out, uint32_t buffer, used_ranges on) {
    uint64_t from = 0, to = 0;
    size_t first = 0;
    bool cutting = false;
    for (size_t i = 0; i < on.count; i++) {
        const dp_buffer_range range = on.items[i].range;
        if (on.items[i].in_old_bake) {
            cutting = cutting || range.offset + range.size > to;
            continue;
        }
        if (cutting && range.offset > to) {
            copy_run(out, buffer, from, to, (used_ranges){on.items + first, i - first});
            from = range.offset / 4 * 4;
            first = i;
        }
        to = DP_MAX(to, range.offset + range.size);
        cutting = false;
    }
    copy_run(out, buffer, from, cutting ? to : out->gltf->buffers[buffer].size,
             (used_ranges){on.items + first, on.count - first});
}

static void keep_buffer(dp_output_document *out, json_t *list, const dp_buffer *buffer, used_ranges on) {
    const size_t number = json_array_size(list);
    dp_append(out, list, json_incref((json_t *)buffer->json));
    if (buffer->uri.kind == DP_URI_FILE)
        dp_refer_to_file(out, dp_edit_at(out, list, number), &buffer->uri);
    for (size_t i = 0; i < on.count; i++)
        move_view(out, &on.items[i], (uint32_t)number, on.items[i].range.offset);
}

static json_t *new_buffer(dp_output_document *out, json_t *list) {
    if (out->buffer == DAPPLE_NONE) {
        out->buffer = (uint32_t)json_array_size(list);
        dp_append(out, list, json_pack("{si}", "byteLength", 0));
    }
    return json_array_get(list, out->buffer);
}

void dp_place_buffers(dp_output_document *out) {
    dp_gltf *gltf = out->gltf;
    used_ranges rest = list_used_ranges(gltf);
    dp_put(out, out->root, "buffers", json_array());
    json_t *list = dp_edit_array(out, out->root, "buffers");
    out->buffer = DAPPLE_NONE;
    if (out->glb)
        new_buffer(out, list);
    for (uint32_t b = 0; b < gltf->buffer_count && !dp_failed(gltf); b++) {
        const dp_buffer *buffer = &gltf->buffers[b];
        const used_ranges on = take_ranges_of(&rest, b);
        if (joins_new_buffer(out, buffer, on)) {
            dp_allocated(gltf,
                         json_object_update_missing(new_buffer(out, list), (json_t *)buffer->json) == 0);
            copy_buffer(out, b, on);
        } else {
            keep_buffer(out, list, buffer, on);
        }
    }
    new_buffer(out, list);
}

void dp_finish_buffer(dp_output_document *out, const char *uri) {
    json_t *list = dp_edit_array(out, out->root, "buffers");
    if (out->size == 0 && out->buffer + 1 == json_array_size(list) &&
        (out->buffer > 0 || !json_object_get(out->root, "bufferViews"))) {
        json_array_remove(list, out->buffer);
        dp_drop_if_empty(out->root, "buffers");
        return;
    }
    /* Later buffers have been numbered already, and glTF forbids an empty one. */
    out->size = DP_MAX(out->size, 1);
    json_t *buffer = json_array_get(list, out->buffer);
    dp_put_number(out, buffer, "byteLength", out->size);
    json_object_del(buffer, "uri");
    if (uri)
        dp_put(out, buffer, "uri", json_string(uri));
}

typedef struct part_writer {
    dp_output *output;
    uint8_t *gathered;
    size_t count;
} part_writer;

static dapple_status flush(part_writer *writer, dapple_error *error) {
    const size_t count = writer->count;
    writer->count = 0;
    return dp_output_write(writer->output, writer->gathered, count, error);
}

static dapple_status emit(part_writer *writer, const void *data, size_t size, dapple_error *error) {
    if (size > GATHERED_BYTES - writer->count)
        DP_TRY(flush(writer, error));
    if (size > GATHERED_BYTES)
        return dp_output_write(writer->output, data, size, error);
    memcpy(writer->gathered + writer->count, data, size);
    writer->count += size;
    return DAPPLE_OK;
}

static dapple_status emit_file(part_writer *writer, const dp_buffer_part *part, const dapple_host *host,
                               dapple_error *error) {
    dp_file file;
    DP_TRY(dp_file_open(part->path, SIZE_MAX, host, &file, error));
    dapple_status status;
    if (file.size == part->size)
        status = emit(writer, file.data, file.size, error);
    else
        status = DP_FAIL(error, DAPPLE_ERROR_IO, "%s: it changed during the bake; bake again", part->path);
    dp_file_close(&file, host);
    return status;
}

static dapple_status emit_parts(const dp_output_document *out, uint64_t size, part_writer *writer,
                                dapple_error *error) {
    static const uint8_t padding[4] = {0};
    uint64_t at = 0;
    for (size_t i = 0; i < out->part_count; i++) {
        const dp_buffer_part *part = &out->parts[i];
        DP_TRY(emit(writer, padding, part->offset - at, error));
        DP_TRY(part->path ? emit_file(writer, part, &out->gltf->host, error)
                          : emit(writer, part->data, part->size, error));
        at = part->offset + part->size;
    }
    DP_TRY(emit(writer, padding, size - at, error));
    return flush(writer, error);
}

dapple_status dp_write_parts(const dp_output_document *out, uint64_t size, dp_output *output,
                             dapple_error *error) {
    part_writer writer = {.output = output, .gathered = dp_alloc(&out->gltf->host, GATHERED_BYTES, 1)};
    if (!writer.gathered)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = emit_parts(out, size, &writer, error);
    dp_free(&out->gltf->host, writer.gathered);
    return status;
}
