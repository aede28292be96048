/* Buffers and their views, compressed ones too. Bytes are fetched when first asked for. */
#ifndef DP_GLTF_BUFFERS_H
#define DP_GLTF_BUFFERS_H

#include "scene/gltf/uri.h"

typedef struct dp_buffer {
    const json_t *json;
    dp_uri uri;
    uint64_t size;
    bool is_chunk; /* the .glb's own */
    bool fallback; /* room for decompressed views, which need hold nothing */
    const uint8_t *data;
} dp_buffer;

typedef struct dp_buffer_range {
    uint32_t buffer;
    uint64_t offset, size;
} dp_buffer_range;

typedef struct dp_buffer_view {
    const json_t *json;
    dp_buffer_range range;
    uint32_t stride;
    const char *compression; /* the name of its meshopt extension, or NULL */
    dp_buffer_range compressed;
    bool in_old_bake; /* it holds nothing but micromaps that a new bake replaces */
    const uint8_t *data;
} dp_buffer_view;

/* Lists them all, and checks that each view lies within its buffer. */
void dp_read_buffers(dp_gltf *gltf);

/* NULL comes only with a failure. */
const uint8_t *dp_buffer_data(dp_gltf *gltf, uint32_t index);
dp_bytes dp_view_bytes(dp_gltf *gltf, uint32_t index);

/* The bytes that are stored for a view. */
static inline dp_buffer_range dp_stored_range(const dp_buffer_view *view) {
    return view->compression ? view->compressed : view->range;
}

#endif
