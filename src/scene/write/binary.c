#include "base/memory.h"
#include "scene/gltf/buffers.h"
#include "scene/write/output_document.h"

#include <stdlib.h>
#include <string.h>

/* Smaller pieces are gathered, to spare calls to the system. */
#define GATHERED_BYTES ((size_t)1 << 18)

/* The bytes that a view, or its meshopt extension, names. */
typedef struct claim {
    dp_range range;
    uint32_t view;
    bool compressed, obsolete;
} claim;

typedef struct claims {
    const claim *items;
    size_t count;
} claims;

static int by_place(const void *first, const void *second) {
    const claim *a = first, *b = second;
    if (a->range.buffer != b->range.buffer)
        return a->range.buffer < b->range.buffer ? -1 : 1;
    if (a->range.offset != b->range.offset)
        return a->range.offset < b->range.offset ? -1 : 1;
    return (a->view > b->view) - (a->view < b->view);
}

static claims list_claims(dp_gltf *gltf) {
    claim *items = dp_keep(gltf, gltf->view_count, 2 * sizeof *items);
    size_t count = 0;
    for (uint32_t v = 0; items && v < gltf->view_count; v++) {
        const dp_view *view = &gltf->views[v];
        items[count++] = (claim){view->range, v, false, view->obsolete};
        if (view->compression)
            items[count++] = (claim){view->compressed, v, true, view->obsolete};
    }
    if (items)
        qsort(items, count, sizeof *items, by_place);
    return (claims){items, count};
}

/* Takes one buffer's claims off the front. */
static claims take_claims(claims *rest, uint32_t buffer) {
    claims taken = {rest->items, 0};
    while (taken.count < rest->count && taken.items[taken.count].range.buffer == buffer)
        taken.count++;
    *rest = (claims){rest->items + taken.count, rest->count - taken.count};
    return taken;
}

static bool moves_in(dp_draft *draft, const dp_buffer *buffer, claims on) {
    size_t obsolete = 0;
    for (size_t i = 0; i < on.count; i++)
        obsolete += on.items[i].obsolete;
    if (buffer->is_chunk || (obsolete && obsolete == on.count))
        return true;
    /* An extension may give the buffer a meaning of its own, such as a fallback that need not be loaded. */
    if ((!draft->glb && !obsolete) || json_object_get(buffer->json, "extensions"))
        return false;
    return buffer->uri.kind == DP_URI_DATA || dp_may_copy(draft, &buffer->uri);
}

static void move_claim(dp_draft *draft, const claim *moved, uint32_t buffer, uint64_t offset) {
    if (moved->obsolete || (buffer == moved->range.buffer && offset == moved->range.offset))
        return;
    json_t *json = dp_edit_item(draft, "bufferViews", moved->view);
    if (moved->compressed)
        json = dp_edit_object(draft, dp_edit_object(draft, json, "extensions"),
                              draft->gltf->views[moved->view].compression);
    dp_put_number(draft, json, "buffer", buffer);
    if (offset != moved->range.offset)
        dp_put_number(draft, json, "byteOffset", offset);
}

static void take_run(dp_draft *draft, uint32_t buffer, uint64_t from, uint64_t to, claims on) {
    const uint8_t *data = to > from ? dp_buffer_data(draft->gltf, buffer) : NULL;
    const uint64_t start =
        dp_add_piece(draft, (dp_piece){.data = data ? data + from : NULL, .size = to - from});
    for (size_t i = 0; i < on.count; i++)
        move_claim(draft, &on.items[i], draft->buffer, start + on.items[i].range.offset - from);
}

/* Copies all of a buffer but the stretches, between the views that stay, that hold obsolete ones. */
static void take_buffer(dp_draft *draft, uint32_t buffer, claims on) {
    uint64_t from = 0, to = 0;
    size_t first = 0;
    bool cutting = false;
    for (size_t i = 0; i < on.count; i++) {
        const dp_range range = on.items[i].range;
        if (on.items[i].obsolete) {
            cutting = cutting || range.offset + range.size > to;
            continue;
        }
        if (cutting && range.offset > to) {
            take_run(draft, buffer, from, to, (claims){on.items + first, i - first});
            from = range.offset / 4 * 4;
            first = i;
        }
        to = DP_MAX(to, range.offset + range.size);
        cutting = false;
    }
    take_run(draft, buffer, from, cutting ? to : draft->gltf->buffers[buffer].size,
             (claims){on.items + first, on.count - first});
}

static void keep_buffer(dp_draft *draft, json_t *list, const dp_buffer *buffer, claims on) {
    const size_t number = json_array_size(list);
    dp_append(draft, list, json_incref((json_t *)buffer->json));
    if (buffer->uri.kind == DP_URI_FILE)
        dp_refer_to_file(draft, dp_edit_at(draft, list, number), &buffer->uri);
    for (size_t i = 0; i < on.count; i++)
        move_claim(draft, &on.items[i], (uint32_t)number, on.items[i].range.offset);
}

static json_t *new_buffer(dp_draft *draft, json_t *list) {
    if (draft->buffer == DAPPLE_NONE) {
        draft->buffer = (uint32_t)json_array_size(list);
        dp_append(draft, list, json_pack("{si}", "byteLength", 0));
    }
    return json_array_get(list, draft->buffer);
}

void dp_place_buffers(dp_draft *draft) {
    dp_gltf *gltf = draft->gltf;
    claims rest = list_claims(gltf);
    dp_put(draft, draft->root, "buffers", json_array());
    json_t *list = dp_edit_array(draft, draft->root, "buffers");
    draft->buffer = DAPPLE_NONE;
    if (draft->glb)
        new_buffer(draft, list);
    for (uint32_t b = 0; b < gltf->buffer_count && !dp_failed(gltf); b++) {
        const dp_buffer *buffer = &gltf->buffers[b];
        const claims on = take_claims(&rest, b);
        if (moves_in(draft, buffer, on)) {
            dp_allocated(gltf,
                         json_object_update_missing(new_buffer(draft, list), (json_t *)buffer->json) == 0);
            take_buffer(draft, b, on);
        } else {
            keep_buffer(draft, list, buffer, on);
        }
    }
    new_buffer(draft, list);
}

void dp_finish_buffer(dp_draft *draft, const char *uri) {
    json_t *list = dp_edit_array(draft, draft->root, "buffers");
    if (draft->size == 0 && draft->buffer + 1 == json_array_size(list) &&
        (draft->buffer > 0 || !json_object_get(draft->root, "bufferViews"))) {
        json_array_remove(list, draft->buffer);
        dp_drop_if_empty(draft->root, "buffers");
        return;
    }
    /* Later buffers have been numbered already, and glTF forbids an empty one. */
    draft->size = DP_MAX(draft->size, 1);
    json_t *buffer = json_array_get(list, draft->buffer);
    dp_put_number(draft, buffer, "byteLength", draft->size);
    json_object_del(buffer, "uri");
    if (uri)
        dp_put(draft, buffer, "uri", json_string(uri));
}

typedef struct piece_writer {
    dp_output *output;
    uint8_t *gathered;
    size_t count;
} piece_writer;

static dapple_status flush(piece_writer *writer, dapple_error *error) {
    const size_t count = writer->count;
    writer->count = 0;
    return dp_output_write(writer->output, writer->gathered, count, error);
}

static dapple_status emit(piece_writer *writer, const void *data, size_t size, dapple_error *error) {
    if (size > GATHERED_BYTES - writer->count)
        DP_TRY(flush(writer, error));
    if (size > GATHERED_BYTES)
        return dp_output_write(writer->output, data, size, error);
    memcpy(writer->gathered + writer->count, data, size);
    writer->count += size;
    return DAPPLE_OK;
}

static dapple_status emit_file(piece_writer *writer, const dp_piece *piece, const dapple_host *host,
                               dapple_error *error) {
    dp_file file;
    DP_TRY(dp_file_open(piece->path, SIZE_MAX, host, &file, error));
    dapple_status status;
    if (file.size == piece->size)
        status = emit(writer, file.data, file.size, error);
    else
        status = DP_FAIL(error, DAPPLE_ERROR_IO, "%s: it changed during the bake; bake again", piece->path);
    dp_file_close(&file, host);
    return status;
}

static dapple_status emit_pieces(const dp_draft *draft, uint64_t size, piece_writer *writer,
                                 dapple_error *error) {
    static const uint8_t padding[4] = {0};
    uint64_t at = 0;
    for (size_t i = 0; i < draft->piece_count; i++) {
        const dp_piece *piece = &draft->pieces[i];
        DP_TRY(emit(writer, padding, piece->offset - at, error));
        DP_TRY(piece->path ? emit_file(writer, piece, &draft->gltf->host, error)
                           : emit(writer, piece->data, piece->size, error));
        at = piece->offset + piece->size;
    }
    DP_TRY(emit(writer, padding, size - at, error));
    return flush(writer, error);
}

dapple_status dp_write_pieces(const dp_draft *draft, uint64_t size, dp_output *output, dapple_error *error) {
    piece_writer writer = {.output = output, .gathered = dp_alloc(&draft->gltf->host, GATHERED_BYTES, 1)};
    if (!writer.gathered)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = emit_pieces(draft, size, &writer, error);
    dp_free(&draft->gltf->host, writer.gathered);
    return status;
}
