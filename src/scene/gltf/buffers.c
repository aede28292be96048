#include "scene/gltf/buffers.h"

#include "base/memory.h"
#include "scene/gltf/json.h"
#include "scene/gltf/meshopt.h"

#include <inttypes.h>

static const char *meshopt_extension(dp_gltf *gltf, const json_t *object) {
    static const char *const names[] = {"KHR_meshopt_compression", "EXT_meshopt_compression"};
    for (size_t i = 0; i < DP_COUNT(names); i++)
        if (dp_json_extension(gltf, object, names[i]))
            return names[i];
    return NULL;
}

static dp_buffer read_buffer(dp_gltf *gltf, uint32_t index) {
    dp_buffer buffer = {.json = dp_list_item(gltf, "buffers", index)};
    dp_json_need(gltf, buffer.json, "byteLength");
    buffer.size = dp_json_size(gltf, buffer.json, "byteLength");
    buffer.uri = dp_uri_read(gltf, buffer.json);
    buffer.is_chunk = index == 0 && !buffer.uri.kind && gltf->binary_chunk.data;
    const char *meshopt = meshopt_extension(gltf, buffer.json);
    if (meshopt)
        buffer.fallback = dp_json_flag(gltf, dp_json_extension(gltf, buffer.json, meshopt), "fallback");
    if (buffer.uri.exists)
        dp_add_dependency(gltf, buffer.uri.path);
    return buffer;
}

static dp_buffer_range read_range(dp_gltf *gltf, const json_t *json) {
    dp_json_need(gltf, json, "buffer");
    dp_json_need(gltf, json, "byteLength");
    const dp_buffer_range range = {dp_json_reference(gltf, json, "buffer", "buffers"),
                                   dp_json_size(gltf, json, "byteOffset"),
                                   dp_json_size(gltf, json, "byteLength")};
    if (!dp_failed(gltf) && range.offset + range.size > gltf->buffers[range.buffer].size)
        dp_damaged(gltf, json, NULL, "ends at byte %" PRIu64 ", past the %" PRIu64 " of buffers[%" PRIu32 "]",
                   range.offset + range.size, gltf->buffers[range.buffer].size, range.buffer);
    return range;
}

static dp_buffer_view read_view(dp_gltf *gltf, uint32_t index) {
    dp_buffer_view view = {.json = dp_list_item(gltf, "bufferViews", index)};
    view.range = read_range(gltf, view.json);
    view.stride = dp_json_count(gltf, view.json, "byteStride", 0);
    if (view.stride > 256)
        dp_damaged(gltf, view.json, "byteStride", "is larger than glTF allows");
    view.compression = meshopt_extension(gltf, view.json);
    if (view.compression) {
        view.compressed = read_range(gltf, dp_json_extension(gltf, view.json, view.compression));
        /* Counted now, so that a file past the limit is refused before any of it is decoded. */
        dp_count_decoded(gltf, view.json, view.range.size);
    }
    return view;
}

void dp_read_buffers(dp_gltf *gltf) {
    const uint32_t buffer_count = dp_list_size(gltf, "buffers");
    const uint32_t view_count = dp_list_size(gltf, "bufferViews");
    gltf->buffers = dp_keep(gltf, buffer_count, sizeof *gltf->buffers);
    gltf->views = dp_keep(gltf, view_count, sizeof *gltf->views);
    for (; gltf->buffer_count < buffer_count && !dp_failed(gltf); gltf->buffer_count++)
        gltf->buffers[gltf->buffer_count] = read_buffer(gltf, gltf->buffer_count);
    for (; gltf->view_count < view_count && !dp_failed(gltf); gltf->view_count++)
        gltf->views[gltf->view_count] = read_view(gltf, gltf->view_count);
}

static dp_bytes fetch(dp_gltf *gltf, const dp_buffer *buffer) {
    dp_bytes bytes = {0};
    dapple_error error;
    if (buffer->is_chunk)
        return gltf->binary_chunk;
    if (buffer->uri.kind == DP_URI_DATA)
        return dp_uri_decode(gltf, buffer->json, &buffer->uri);
    if (buffer->uri.kind == DP_URI_ABSENT)
        dp_damaged(gltf, buffer->json, "uri", "is missing");
    else if (!buffer->uri.exists)
        dp_fail_at(gltf, DAPPLE_ERROR_IO, buffer->json, "uri", "%s", dp_uri_problem(gltf, &buffer->uri));
    else if (dp_keep_file(gltf, buffer->uri.path, SIZE_MAX, &bytes, &error) != DAPPLE_OK)
        dp_fail_at(gltf, error.status, buffer->json, "uri", "%s", error.message);
    return bytes;
}

const uint8_t *dp_buffer_data(dp_gltf *gltf, uint32_t index) {
    dp_buffer *buffer = &gltf->buffers[index];
    if (buffer->data || dp_failed(gltf))
        return buffer->data;
    const dp_bytes bytes = fetch(gltf, buffer);
    if (bytes.size >= buffer->size)
        return buffer->data = bytes.data;
    dp_fail_at(gltf, DAPPLE_ERROR_DATA, buffer->json, "byteLength",
               "is %" PRIu64 ", but %s is cut short at %zu bytes; copy or export it again", buffer->size,
               buffer->uri.path ? buffer->uri.path : "the data", bytes.size);
    return NULL;
}

dp_bytes dp_view_bytes(dp_gltf *gltf, uint32_t index) {
    dp_buffer_view *view = &gltf->views[index];
    const dp_buffer_range stored = dp_stored_range(view);
    const uint8_t *buffer = view->data ? NULL : dp_buffer_data(gltf, stored.buffer);
    if (buffer && view->compression)
        view->data = dp_meshopt_decode(gltf, dp_json_extension(gltf, view->json, view->compression),
                                       (dp_bytes){buffer + stored.offset, stored.size}, view->range.size);
    else if (buffer)
        view->data = buffer + stored.offset;
    return (dp_bytes){view->data, view->data ? view->range.size : 0};
}
